//! Finds the remote's skills that were this project's, and whose folder is gone.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use futures::{StreamExt, TryStreamExt, stream};

use super::plan::by_name;
use super::seen::Seen;
use super::{Action, Push, Step};
use crate::error::Result;
use crate::path::SKILL_FILE;
use crate::remote::{self, CONCURRENCY, Entry};

/// What `--prune` found.
#[derive(Default)]
pub struct Pruning {
    pub deletions: Vec<Step>,
    /// The names whose folder is gone, but whose content this project has not seen.
    pub kept: Vec<String>,
    /// The remote has other skills, of which a shallow clone cannot tell whose they were.
    pub lacks_history: bool,
}

impl Push<'_> {
    /// The deletions to follow `steps`, which are for every skill in the folders `searched`.
    pub fn prune(&self, steps: &[Step], searched: &[PathBuf]) -> Result<Pruning> {
        let seen = Seen::new(self);
        let present: HashSet<_> = steps.iter().map(|step| &step.name).collect();
        let listed = by_name(remote::block_on(self.remote.find_for_push(&[]))?.entries);
        let (mut candidates, mut pruning) = (Vec::new(), Pruning::default());
        let is_shallow = || {
            let mut histories = searched.iter().filter_map(|dir| seen.history_of(Some(dir)));
            histories.any(|history| history.is_shallow())
        };
        for (name, entries) in listed.into_iter().filter(|(name, _)| !present.contains(name)) {
            let folders = self.folders_gone(&name, searched, &seen)?;
            pruning.lacks_history |=
                folders.is_empty() && self.record(&name).is_none() && is_shallow();
            // Of several with one name, only the lock can tell which is this project's.
            let (only, id) = (entries.len() == 1, self.record(&name).map(|record| &record.id));
            let ours = entries.into_iter().find(|entry| id.map_or(only, |id| *id == entry.id));
            candidates.extend(ours.filter(|_| !folders.is_empty()).map(|entry| (entry, folders)));
        }
        let read = async |(entry, _): &mut (Entry, _)| match self.read_files(entry).await {
            Err(error) if !error.is_refusal() => Err(error),
            _ => Ok(()),
        };
        let reads = stream::iter(&mut candidates).map(read).buffer_unordered(CONCURRENCY);
        remote::block_on(reads.try_collect::<()>())?;

        candidates.sort_by(|(a, _), (b, _)| a.name.cmp(&b.name));
        for (entry, folders) in candidates {
            let name = entry.name.clone();
            if self.was_ours(&entry, &folders, &seen)? {
                let (action, held) = (Action::Delete, Some(entry));
                pruning.deletions.push(Step { name, action, held, error: None, outgoing: None });
            } else {
                pruning.kept.push(name);
            }
        }
        Ok(pruning)
    }

    /// The searched folders that held a skill of this name; none if it is still in any folder.
    fn folders_gone(&self, name: &str, searched: &[PathBuf], seen: &Seen) -> Result<Vec<PathBuf>> {
        let mut known: Vec<_> = self.recorded_folder(name).into_iter().collect();
        let is_searched = |dir: &Path| searched.iter().any(|source| dir.starts_with(source));
        if !known.iter().all(|dir| is_searched(dir)) {
            return Ok(Vec::new());
        }
        let histories = searched.iter().filter_map(|source| seen.history_of(Some(source)));
        for history in histories {
            known.extend(history.folders_named(name)?.map(Path::to_owned));
            for dir in &known {
                if history.is_not_checked_out(dir)? {
                    return Ok(Vec::new());
                }
            }
        }
        // Only a sure "not found" is gone: a folder that cannot be read may still hold the skill.
        let is_gone = |dir: &PathBuf| {
            let found = dir.join(SKILL_FILE).symlink_metadata();
            found.is_err_and(|cause| cause.kind() == std::io::ErrorKind::NotFound)
        };
        if !known.iter().all(is_gone) {
            return Ok(Vec::new());
        }
        known.retain(|dir| is_searched(dir));
        known.sort();
        known.dedup();
        Ok(known)
    }

    /// A skill that was merely synced is in the lock too, and is someone else's to delete.
    fn was_ours(&self, entry: &Entry, folders: &[PathBuf], seen: &Seen) -> Result<bool> {
        let was_pushed = self.record(&entry.name).is_some();
        if (was_pushed && seen.is_recorded(entry)) || seen.is_packed(entry) {
            return Ok(true);
        }
        for dir in folders {
            if let Some(history) = seen.history_of(Some(dir))
                && history.had_as_own(entry, dir, self.config)?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
