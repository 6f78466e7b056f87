//! Findings, diffs and the manual as text, one file a format. Each format escapes by its own rules.

pub(crate) mod concise;
pub(crate) mod diff;
pub(crate) mod fingerprint;
pub(crate) mod github;
pub(crate) mod gitlab;
pub mod human;
pub(crate) mod manual;
pub(crate) mod sarif;

use crate::finding::Finding;
use crate::text::printable;

/// The cause and the way out, for a format that has one field for both.
fn described(finding: &Finding, separator: &str) -> String {
    format!("{}{separator}help: {}", printable(&finding.message), printable(&finding.help))
}
