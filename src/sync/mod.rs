//! Installs skills from remotes and pins them: first a [`Plan`], which changes nothing, then its
//! application.

mod apply;
mod choose;
mod claims;
mod decide;
mod folder;
mod place;
mod project;
mod review;

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Serialize;

pub use place::{AGENTS, locate};
pub use project::verify;
pub use review::Review;

use crate::config::{Config, LOCK_FILE};
use crate::error::{Error, Result};
use crate::lock::{Pin, Turn, Upstream};
use crate::manifest::Change;
use crate::path::{self, RelPath};
use crate::remote::{Access, Address, Service, consent};
use crate::skill::Skill;
use decide::{Job, Planner};
use project::Project;

/// What to sync. The default restores everything that is locked.
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub remote: Option<Address>,
    /// Skills of that remote, or else of the lock, by name or by id.
    pub names: Vec<String>,
    pub all: bool,
    /// The folder to install into; without names, the only one whose pins are looked at.
    pub into: Option<PathBuf>,
    /// Moves the pins to what their remotes have now.
    pub update: bool,
    /// Removes the skills that their remotes confirm gone.
    pub prune: bool,
    /// Synced skills to remove, by name or by folder, in place of anything else.
    pub remove: Vec<String>,
    /// Discards local changes.
    pub force: bool,
    pub allow_dynamic: bool,
    pub allow_unsafe: bool,
    /// The plan will not be applied, so it need not wait for other runs.
    pub dry_run: bool,
}

/// What happens to one skill.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Unchanged,
    /// The folder already has the right bytes, and is now known to.
    Adopted,
    Installed,
    /// The pin moves, or the folder follows a pin that moved.
    Updated,
    /// The folder is put back as it was installed.
    Restored,
    Removed,
    /// The pin goes and the folder stays, since sync did not create it.
    Unpinned,
    /// Something else has its place; `remark` says what.
    Skipped,
    /// `error` says why, unless its whole remote failed.
    Failed,
}

/// The plan for one skill.
pub struct Step {
    /// Its folder, as the lock writes it.
    pub key: String,
    pub name: String,
    pub remote: String,
    pub action: Action,
    /// The pin before and after.
    pub old: Option<Pin>,
    pub new: Option<Pin>,
    /// How the new files differ from those that were installed or pinned.
    pub changes: Vec<Change>,
    /// The files to install, and what they bring.
    pub incoming: Option<(Skill, Review)>,
    /// The files that those replace.
    pub outgoing: Option<Skill>,
    /// An agent will load bytes that nobody has approved on this machine.
    pub needs_approval: bool,
    pub remark: Option<String>,
    pub error: Option<Error>,
    dir: PathBuf,
}

impl Step {
    /// Leaves this skill as it is, for the reason given.
    pub fn refuse(&mut self, error: Error) {
        self.action = Action::Failed;
        self.error = Some(error.about(&self.key));
        self.new.clone_from(&self.old);
    }

    /// Whether the folder and the pin are as the lock has them.
    pub fn is_settled(&self) -> bool {
        matches!(self.action, Action::Unchanged | Action::Adopted | Action::Skipped)
            && self.old == self.new
    }
}

/// What a sync would do.
pub struct Plan {
    /// In order of folder.
    pub steps: Vec<Step>,
    /// Faults of a whole remote, and of names that lead to no folder.
    pub errors: Vec<Error>,
    project: Project,
    force: bool,
    turn: Option<Turn>,
}

/// Works out what `request` takes, fetching and verifying whatever has to be installed.
pub fn plan(request: &Request, config: &Config, access: &Access) -> Result<Plan> {
    let turn = (!request.dry_run).then(|| Turn::wait(&config.root)).transpose()?;
    let project = Project::open(&config.root)?;
    let into = request.into.as_deref().map(|dir| place::key_of(&config.root, dir)).transpose()?;
    let planner = Planner { request, config, access, project: &project, into };
    let mut errors = Vec::new();
    let mut steps = match &request.remote {
        _ if !request.remove.is_empty() => planner.removals(&mut errors),
        Some(address) => {
            let upstream = upstream_of(address, config)?;
            let steps = planner.named_remote(address, &upstream, &mut errors)?;
            if !request.dry_run {
                consent::remember(address, config)?;
            }
            steps
        }
        None => {
            let mut groups: BTreeMap<&Upstream, Vec<Job>> = BTreeMap::new();
            for (key, pin) in planner.named_pins()? {
                groups.entry(&pin.upstream).or_default().push(planner.pinned(key, pin));
            }
            let group = |(upstream, jobs)| {
                planner.locked(jobs, || address_of(upstream, config), &mut errors)
            };
            groups.into_iter().flat_map(group).chain(planner.orphans()).collect()
        }
    };
    steps.sort_by(|a, b| a.key.cmp(&b.key));
    Ok(Plan { steps, errors, project, force: request.force, turn })
}

/// How the lock writes an address from the command line.
fn upstream_of(address: &Address, config: &Config) -> Result<Upstream> {
    address.check_fit_for_lock()?;
    let relative = address.named.is_none()
        && matches!(address.service, Service::McpStdio(_) | Service::SiteDir(_));
    let dir = address.dir(config);
    let dir = dir.strip_prefix(&config.root).ok().filter(|_| relative);
    let cwd = dir.and_then(|dir| RelPath::new(path::slashed(dir)).ok());
    Ok(Upstream { remote: address.to_string(), cwd })
}

fn address_of(upstream: &Upstream, config: &Config) -> Result<Address> {
    let dir = upstream.cwd.as_ref().map_or(config.root.clone(), |cwd| config.root.join(cwd));
    let address = Address::require(&upstream.remote, config).map_err(|e| e.about(LOCK_FILE))?;
    Ok(Address { locked: Some(dir), ..address })
}
