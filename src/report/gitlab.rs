//! GitLab's Code Quality report.

use serde_json::{Value, json};

use super::fingerprint::Fingerprints;
use crate::finding::{Finding, Severity};

pub fn render(findings: &[&Finding]) -> Value {
    let mut fingerprints = Fingerprints::default();
    let issue = |finding: &&Finding| {
        let severity = match finding.severity {
            Severity::Error => "major",
            Severity::Warning => "minor",
            Severity::Info => "info",
        };
        let lines = json!({"begin": finding.region.line, "end": finding.region.end_line});
        json!({
            "check_name": finding.rule,
            "description": super::described(finding, "; "),
            "severity": severity,
            "fingerprint": fingerprints.next(finding, &finding.path),
            "location": {"path": finding.path, "lines": lines},
        })
    };
    findings.iter().map(issue).collect()
}
