//! The fix loop: apply, lint again, and stop when nothing more changes.

use std::collections::BTreeMap;
use std::path::PathBuf;

use bytes::Bytes;

use super::Linter;
use crate::atomic;
use crate::error::{Error, Result};
use crate::finding::{self, Finding, Fix};
use crate::limits::READ_BYTES;
use crate::path::{self, RelPath};
use crate::skill::Skill;
use crate::tree::Disk;

/// Fixes that touch each other take a pass each.
const PASSES: usize = 100;

/// A file's text before and after its fixes.
#[derive(Debug)]
pub struct Rewrite {
    /// The path as findings show it.
    pub path: String,
    /// The file on disk, links resolved.
    pub location: PathBuf,
    /// The text that was read.
    pub before: String,
    /// The text to write.
    pub after: String,
    /// How many findings that mends.
    pub fixes: usize,
}

impl Rewrite {
    /// Replaces the file in one step, unless someone has changed it since it was read.
    pub fn write(&self) -> Result<()> {
        atomic::write_if(&self.location, self.after.as_bytes(), || {
            let current = Disk::load(&self.location, READ_BYTES).unwrap_or_default();
            if [&self.before, &self.after].iter().any(|text| text.as_bytes() == current) {
                return Ok(());
            }
            Err(Error::failed(format!("{} changed while it was being fixed", self.path))
                .with_help("run again"))
        })
    }
}

impl Linter<'_> {
    /// Works out the fixed text of each of the skill's files on disk. Writes nothing.
    pub fn fix(&self, original: &Skill, include_unsafe: bool) -> Vec<Rewrite> {
        let mut skill = original.clone();
        let mut rewrites: BTreeMap<RelPath, Rewrite> = BTreeMap::new();
        let yaml_faults = |findings: &[Finding]| {
            findings.iter().filter(|f| matches!(f.rule, "invalid-yaml" | "duplicate-key")).count()
        };
        let mut findings = self.check(&skill).findings;
        for _ in 0..PASSES {
            let mut by_file: BTreeMap<&str, Vec<&Fix>> = BTreeMap::new();
            for finding in &findings {
                if let Some(fix) = finding.fix.as_ref().filter(|fix| fix.safe || include_unsafe) {
                    by_file.entry(&finding.file).or_default().push(fix);
                }
            }
            let rewrite = |(file, fixes): (&str, Vec<&Fix>)| {
                let (on_disk, current) = (original.file(file)?, skill.file(file)?.text().ok()??);
                let (after, fixes) = finding::apply(current, fixes);
                let (path, location) =
                    (path::join(&skill.root, file), on_disk.location()?.to_owned());
                let rewrite = Rewrite { path, location, before: current.to_owned(), after, fixes };
                (rewrite.before != rewrite.after).then(|| (on_disk.path.clone(), rewrite))
            };
            let pass: Vec<_> = by_file.into_iter().filter_map(rewrite).collect();
            if pass.is_empty() {
                break;
            }
            for (file, rewrite) in &pass {
                skill.set_file(file.clone(), Bytes::copy_from_slice(rewrite.after.as_bytes()));
            }
            let next = self.check(&skill).findings;
            if yaml_faults(&next) > yaml_faults(&findings) {
                break;
            }
            findings = next;
            for (file, mut rewrite) in pass {
                if let Some(earlier) = rewrites.remove(&file) {
                    (rewrite.before, rewrite.fixes) =
                        (earlier.before, earlier.fixes + rewrite.fixes);
                }
                rewrites.insert(file, rewrite);
            }
        }
        rewrites.into_values().collect()
    }
}
