//! Publishing: a plan as plain data, then its application, the same for every remote.
//!
//! Only content that this project has seen is replaced or deleted: see [`seen`].

mod apply;
mod history;
mod plan;
mod prune;
mod seen;

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::config::Config;
use crate::digest::Digest;
use crate::error::{Error, Result};
use crate::lock::{Lock, Pushed};
use crate::path;
use crate::remote::{Entry, Remote};
use crate::skill::Skill;
use crate::store::Store;

/// A skill that passed lint. It holds no bytes while it waits, so any number can.
pub struct Outgoing {
    skill: Skill,
    name: String,
    digest: Digest,
}

impl Outgoing {
    pub fn new(mut skill: Skill) -> Result<Self> {
        let (name, digest) = (skill.safe_name()?.to_owned(), skill.digest()?);
        skill.release();
        Ok(Self { skill, name, digest })
    }

    /// The skill, read again and known to be the bytes that were linted.
    fn read(&self) -> Result<Skill> {
        let mut skill = self.skill.clone();
        skill.release();
        if skill.digest()? == self.digest {
            return Ok(skill);
        }
        Err(Error::refused("it changed after it was linted").with_help("push again"))
    }
}

/// What is to become, or became, of one skill.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Create,
    Update,
    Delete,
    Unchanged,
    /// The remote holds content that this project has not seen.
    Conflict,
    Failed,
}

pub struct Step {
    pub name: String,
    pub action: Action,
    /// What the remote holds: before the step until it is applied, and then after it.
    pub held: Option<Entry>,
    /// Why the action is a conflict or failed.
    pub error: Option<Error>,
    /// `None` for a deletion.
    outgoing: Option<Outgoing>,
}

impl Step {
    /// The digest of what is sent, or else of what is deleted.
    pub fn digest(&self) -> Option<Digest> {
        self.outgoing.as_ref().map(|outgoing| outgoing.digest).or(self.held_digest())
    }

    fn held_digest(&self) -> Option<Digest> {
        self.held.as_ref()?.digest
    }

    pub fn is_write(&self) -> bool {
        matches!(self.action, Action::Create | Action::Update | Action::Delete)
    }

    fn stop(&mut self, action: Action, error: Error) {
        (self.action, self.error) = (action, Some(error));
    }
}

/// One push to one remote.
pub struct Push<'a> {
    pub remote: &'a dyn Remote,
    /// The remote as it was typed, which is also its key in the lock.
    pub address: &'a str,
    pub config: &'a Config,
    pub store: &'a Store,
    pub lock: &'a Lock,
    /// Replace what this project has not seen, too.
    pub force: bool,
    /// The id to push to, in place of the one in the lock.
    pub id: Option<&'a str>,
    /// Called whenever a skill has been compared or sent.
    pub tick: &'a (dyn Fn() + Sync),
}

impl Push<'_> {
    /// The lock, with what the applied `steps` left on the remote.
    pub fn recorded(&self, steps: &[Step]) -> Lock {
        let mut lock = self.lock.clone();
        let pushed = lock.pushed.entry(self.address.to_owned()).or_default();
        for step in steps.iter().filter(|step| step.error.is_none()) {
            let old = pushed.remove(&step.name);
            if let (Some(outgoing), Some(entry)) = (&step.outgoing, &step.held) {
                let own = outgoing.skill.dir().map(|dir| self.lock_path(dir));
                // A rollback from a snapshot leaves the folder where it was.
                let folder = own.or(old.and_then(|old| old.folder));
                // They differ where the remote writes SKILL.md in its own way.
                let digest = entry.digest.unwrap_or(outgoing.digest);
                let record = Pushed { id: entry.id.clone(), digest, folder };
                pushed.insert(step.name.clone(), record);
            }
        }
        lock.pushed.retain(|_, skills| !skills.is_empty());
        lock
    }

    fn lock_path(&self, dir: &Path) -> String {
        path::join(".", &path::slashed(dir.strip_prefix(&self.config.root).unwrap_or(dir)))
    }

    fn record(&self, name: &str) -> Option<&Pushed> {
        self.lock.pushed.get(self.address)?.get(name)
    }

    /// Where the skill was when it was last pushed here.
    fn recorded_folder(&self, name: &str) -> Option<PathBuf> {
        Some(self.config.root.join(self.record(name)?.folder.as_ref()?))
    }
}
