//! What this project has seen: a digest in the lock, a snapshot in the store, or a skill in an
//! ancestor commit. The last is why CI needs neither saved state nor `--force`.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::Push;
use super::history::History;
use crate::digest::Digest;
use crate::git::Repo;
use crate::remote::Entry;
use crate::store::{self, Store};

pub(super) struct Seen<'a> {
    project: &'a Path,
    locked: HashSet<Digest>,
    store: &'a Store,
    /// By the root of the work tree.
    histories: Mutex<HashMap<PathBuf, Arc<History>>>,
}

impl<'a> Seen<'a> {
    pub fn new(push: &Push<'a>) -> Self {
        let pushed = push.lock.pushed.values().flat_map(|skills| skills.values());
        let synced = push.lock.synced.values().map(|pin| pin.digest);
        let locked = pushed.map(|record| record.digest).chain(synced).collect();
        Self { project: &push.config.root, locked, store: push.store, histories: Mutex::default() }
    }

    /// Whether the lock or the store has the entry's digest.
    pub fn is_recorded(&self, entry: &Entry) -> bool {
        entry.digest.is_some_and(|digest| self.locked.contains(&digest)) || self.is_packed(entry)
    }

    pub fn is_packed(&self, entry: &Entry) -> bool {
        let is_snapshot = |digest| self.store.digests(&entry.name).contains(&digest);
        store::is_label(&entry.name) && entry.digest.is_some_and(is_snapshot)
    }

    /// The history of the work tree around `dir`, or else of the one around the project.
    pub fn history_of(&self, dir: Option<&Path>) -> Option<Arc<History>> {
        let repo = dir.and_then(Repo::find).or_else(|| Repo::find(self.project))?;
        let mut histories = self.histories.lock().unwrap_or_else(PoisonError::into_inner);
        let history = histories.entry(repo.root.clone());
        Some(history.or_insert_with(|| History::new(repo).into()).clone())
    }
}
