//! Baselines: the findings that a project has accepted for now, so that only new ones fail.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::error::{IoContext, Result};
use crate::finding::Finding;
use crate::report::fingerprint::Fingerprints;
use crate::rules::redact;
use crate::{atomic, path, stored};

const FORMAT: u32 = 1;

/// Accepted findings. It holds no message or source text, which could quote a credential.
#[derive(Debug, Serialize, Deserialize)]
pub struct Baseline {
    format: u32,
    findings: Vec<Entry>,
}

/// Only the fingerprint is compared; the rest is for whoever reviews the file.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Entry {
    path: String,
    rule: String,
    fingerprint: String,
}

impl Baseline {
    /// Accepts `findings`, of the project at `root`.
    pub fn of(findings: &[Finding], root: &Path) -> Self {
        let mut findings: Vec<_> = entries(findings, root).collect();
        findings.sort_unstable();
        Self { format: FORMAT, findings }
    }

    pub fn read(file: &Path) -> Result<Self> {
        stored::read_json(
            file,
            FORMAT,
            "baseline",
            "make one with `skilter lint --write-baseline FILE`",
        )
    }

    /// Replaces nothing but another baseline: a forgotten FILE makes the next argument the file.
    pub fn write(&self, file: &Path) -> Result<()> {
        if fs::metadata(file).is_ok_and(|old| old.len() > 0) {
            Self::read(file).map_err(|e| e.with_help("name another file, or delete this one"))?;
        }
        let json = serde_json::to_string_pretty(self).map_err(std::io::Error::from);
        atomic::write_file(file, (json.or_cannot("write", file)? + "\n").as_bytes())
    }

    /// Removes the accepted ones from `findings`, and says how many those were.
    pub fn hide(&self, findings: &mut Vec<Finding>, root: &Path) -> usize {
        let accepted: HashSet<_> = self.findings.iter().map(|entry| &entry.fingerprint).collect();
        let is_new = entries(findings, root).map(|entry| !accepted.contains(&entry.fingerprint));
        let mut is_new = is_new.collect::<Vec<_>>().into_iter();
        let before = findings.len();
        findings.retain(|_| is_new.next().unwrap_or(true));
        before - findings.len()
    }
}

fn entries(findings: &[Finding], root: &Path) -> impl Iterator<Item = Entry> {
    let mut fingerprints = Fingerprints::default();
    findings.iter().map(move |finding| {
        // From the project's root, so that neither the working folder nor SOURCE matters.
        let dir = fs::canonicalize(&finding.skill).ok();
        let inside = dir.as_ref().and_then(|dir| dir.strip_prefix(root).ok()).map(path::slashed);
        let path = path::join(inside.as_ref().unwrap_or(&finding.skill), &finding.file);
        let fingerprint = fingerprints.next(finding, &path);
        Entry { path: redact(&path).into_owned(), rule: finding.rule.into(), fingerprint }
    })
}
