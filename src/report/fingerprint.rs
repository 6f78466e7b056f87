//! Names for findings that stay the same when lines move, for baselines and code hosts.

use std::collections::HashMap;

use crate::digest::Digest;
use crate::finding::Finding;

/// Numbers findings that look alike, so that no two in a run share a fingerprint.
#[derive(Default)]
pub struct Fingerprints(HashMap<String, usize>);

impl Fingerprints {
    /// The fingerprint of `finding`, taken to be in the file `path`.
    pub fn next(&mut self, finding: &Finding, path: &str) -> String {
        let unquoted = finding.unquoted.map(|digest| digest.hex()).unwrap_or_default();
        // Only what the message quotes counts. The rest changes with sizes, targets and versions.
        let quoted: String = finding.message.split_inclusive('`').skip(1).step_by(2).collect();
        let gist = [finding.rule, path, &quoted, &unquoted].join("\0");
        let seen = self.0.entry(gist.clone()).or_default();
        *seen += 1;
        Digest::of(format!("{gist}\0{seen}").as_bytes()).hex()[..32].to_owned()
    }
}
