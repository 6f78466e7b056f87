//! `skilter verify`.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use clap::ValueHint;
use rayon::prelude::*;
use serde_json::json;

use super::Session;
use super::args::{Format, SourceArgs};
use crate::config::LOCK_FILE;
use crate::digest::Digest;
use crate::error::{Error, IoContext, Result};
use crate::manifest::{Manifest, Record};
use crate::skill::Skill;
use crate::source::{Loader, Source};
use crate::store::Store;
use crate::{sync, text};

/// Check snapshots and synced skills offline, or any source against a manifest
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  skilter verify                                     # the store, and what sync installed
  skilter verify demo.zip --manifest manifest.json")]
pub struct Args {
    /// Check the sources against this output of `skilter manifest`
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    manifest: Option<PathBuf>,
    /// Pass where there is no snapshot or synced skill yet, as a hook should
    #[arg(long, conflicts_with = "manifest")]
    allow_empty: bool,
    /// How to print the results
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    source: SourceArgs,
}

/// What was checked, and its digest if it holds.
type Verdict = (String, Result<Digest>);

impl Args {
    pub fn run(self, session: &Session) -> Result<()> {
        let (ui, loader) = (&session.ui, self.source.load.loader(session));
        let mut verdicts = Vec::new();
        if let Some(file) = &self.manifest {
            verdicts = against(Manifest::read(file)?, self.source.load(session)?, &loader);
        } else {
            for source in &self.source.sources {
                verdicts.extend(stored(source, &loader, self.allow_empty)?);
            }
        }
        ui.report_all(verdicts.iter().filter_map(|(_, verdict)| verdict.as_ref().err()));
        if self.format == Format::Json {
            let row = |(root, verdict): &Verdict| {
                let (digest, error) =
                    (verdict.as_ref().ok(), verdict.as_ref().err().map(Error::to_string));
                json!({"root": root, "ok": verdict.is_ok(), "digest": digest, "error": error})
            };
            ui.json(&json!({"format": 1, "skills": verdicts.iter().map(row).collect::<Vec<_>>()}));
        }
        let good = verdicts.iter().filter(|(_, verdict)| verdict.is_ok()).count();
        ui.status("Verified", format!("{good} of {}", text::count(verdicts.len(), "skill")));
        Ok(())
    }
}

/// Checks what `source` names against the records that skilter itself keeps.
fn stored(source: &str, loader: &Loader, allow_empty: bool) -> Result<Vec<Verdict>> {
    let named_store = Store::at(source.as_ref()).map(|(store, _)| store);
    let (root, store) = (&loader.config.root, named_store.as_ref().unwrap_or(&loader.store));
    let mut verdicts = Vec::new();
    let mut snapshots = loader.versions_of(source).unwrap_or_default();
    let mut is_project = false;
    match Source::parse(source, loader.config)? {
        Source::Snapshot { .. } => snapshots.push(source.to_owned()),
        Source::Path(path) if snapshots.is_empty() => {
            let path = Path::new(&path).canonicalize().or_cannot("open", path.as_ref())?;
            is_project = source == "." || root.starts_with(&path);
            let named = |dir: &Path| is_project || dir.starts_with(&path) || path.starts_with(dir);
            let pins = sync::verify(root, |dir, pin| named(dir) && loader.wants(&pin.name))?;
            verdicts.extend(
                pins.into_iter().map(|(dir, pin, verdict)| (dir, verdict.map(|()| pin.digest))),
            );
            if is_project || store.dir.canonicalize().is_ok_and(|dir| dir.starts_with(&path)) {
                for name in store.names()?.iter().filter(|name| loader.wants(name)) {
                    let versions = store.versions(name)?;
                    snapshots.extend(versions.iter().map(|version| format!("{name}@{version}")));
                }
            }
        }
        _ => {}
    }
    verdicts.par_extend(snapshots.into_par_iter().map(|label| {
        let (name, version) = label.split_once('@').unwrap_or_default();
        let digest = store.read(name, version).and_then(|skill| skill.digest());
        (label, digest)
    }));
    if verdicts.is_empty() && !(is_project && (allow_empty || root.join(LOCK_FILE).exists())) {
        return Err(Error::failed(format!("{source} has no snapshot or synced skill to verify"))
            .with_help("to check it against a manifest, pass --manifest FILE"));
    }
    Ok(verdicts)
}

fn against(manifest: Manifest, skills: Vec<Skill>, loader: &Loader) -> Vec<Verdict> {
    let mut by_name: HashMap<&str, Vec<&Record>> = HashMap::new();
    manifest.skills.iter().for_each(|record| by_name.entry(&record.name).or_default().push(record));
    // Whoever names single skills asks nothing about the manifest's others.
    let is_lone_archive = matches!(&skills[..], [skill] if skill.dir().is_none());
    let wants_all = !is_lone_archive && skills.iter().all(|skill| !skill.below_source.is_empty());
    let is_lone = skills.len() == 1 && manifest.skills.len() == 1;
    let check = |skill: Skill| {
        let named = by_name.get(skill.name()).map_or(&[][..], Vec::as_slice);
        let digest = skill.digest().ok();
        let fit = |record: &&Record| (Some(record.digest) == digest, record.root == skill.root);
        let record =
            named.iter().copied().max_by_key(fit).or(manifest.skills.first().filter(|_| is_lone));
        let verdict = match record {
            Some(record) => record.check(&skill).map(|()| record.digest),
            None => Err(skill.refusal("it is not in the manifest")),
        };
        (record.map(|record| (&record.name, record.digest)), (skill.root, verdict))
    };
    let (seen, mut verdicts): (HashSet<_>, Vec<_>) = skills.into_par_iter().map(check).unzip();
    for Record { name, digest, root, .. } in &manifest.skills {
        if wants_all && loader.wants(name) && !seen.contains(&Some((name, *digest))) {
            let error = Error::refused("it is in the manifest, but was not found").about(root);
            verdicts.push((root.clone(), Err(error)));
        }
    }
    verdicts
}
