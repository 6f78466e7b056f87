//! Compares a pin, a folder and a remote, and settles what happens to each skill.

use std::collections::HashMap;
use std::path::PathBuf;

use rayon::prelude::*;

use super::folder::Site;
use super::project::Project;
use super::{Action, Request, Review, Step, place, review};
use crate::config::Config;
use crate::error::{Error, Result};
use crate::lint::{Linter, Options};
use crate::lock::{Files, Pin, Upstream};
use crate::remote::{self, Access, Address, Entry, Listing, Remote};
use crate::skill::Skill;
use crate::{manifest, path};

pub struct Planner<'a> {
    pub request: &'a Request,
    pub config: &'a Config,
    pub access: &'a Access,
    pub project: &'a Project,
    /// The request's folder, as the lock would write it.
    pub into: Option<String>,
}

/// A step that is still being worked out.
pub struct Job {
    pub step: Step,
    pub upstream: Upstream,
    /// Absent until the pin's skill has been looked up.
    pub entry: Option<Entry>,
    /// Takes what the remote has now, and not only what is pinned.
    pub follows: bool,
    pub by_name: bool,
}

/// What the remote had for a job.
enum Answer {
    /// The folder is as pinned, and nothing newer is wanted or on offer.
    Nothing,
    Gone,
    Skill(Box<(Entry, Skill, Site)>),
}

impl Step {
    pub(super) fn new(key: &str, name: &str, upstream: &Upstream) -> Self {
        Self {
            key: key.to_owned(),
            name: name.to_owned(),
            remote: upstream.remote.clone(),
            // Until the folder is seen to hold the pin.
            action: Action::Installed,
            old: None,
            new: None,
            changes: Vec::new(),
            incoming: None,
            outgoing: None,
            needs_approval: false,
            remark: None,
            error: None,
            dir: PathBuf::new(),
        }
    }

    pub(super) fn skip(&mut self, why: String) {
        self.action = Action::Skipped;
        self.remark = Some(why);
    }
}

impl Job {
    fn is_stopped(&self) -> bool {
        matches!(self.step.action, Action::Skipped | Action::Failed)
    }

    fn is_intact(&self) -> bool {
        matches!(self.step.action, Action::Unchanged | Action::Adopted)
    }

    fn attempt(mut self, work: impl FnOnce(&mut Self) -> Result<()>) -> Self {
        if !self.is_stopped()
            && let Err(error) = work(&mut self)
        {
            self.step.refuse(error);
        }
        self
    }
}

impl Planner<'_> {
    /// The steps for pins of one remote, which is reached only if some pin needs it.
    pub fn locked(
        &self,
        jobs: Vec<Job>,
        address: impl FnOnce() -> Result<Address>,
        errors: &mut Vec<Error>,
    ) -> Vec<Step> {
        let needs_remote = |job: &Job| {
            !job.is_stopped() && (job.follows || self.request.prune || !job.is_intact())
        };
        let (mut open, done): (Vec<_>, Vec<_>) =
            self.inspect(jobs).into_iter().partition(needs_remote);
        let mut steps: Vec<_> = done.into_iter().map(|job| job.step).collect();
        if !open.is_empty() {
            let names: Vec<_> = open.iter().map(|job| job.step.name.clone()).collect();
            let consult = |remote: &dyn Remote, listing| {
                self.consult(std::mem::take(&mut open), remote, &listing)
            };
            match address().and_then(|address| self.with_remote(&address, &names, consult)) {
                Ok(more) => steps.extend(more),
                Err(error) => errors.push(error),
            }
        }
        steps.extend(open.into_iter().map(|job| Step { action: Action::Failed, ..job.step }));
        steps
    }

    /// The steps for jobs whose remote is already open.
    pub fn carry_out(
        &self,
        jobs: Vec<Job>,
        remote: &dyn Remote,
        listing: &Listing,
    ) -> Result<Vec<Step>> {
        self.consult(self.inspect(jobs), remote, listing)
    }

    /// Hands `work` the remote and a listing that has `names`, or everything if there are none.
    pub fn with_remote<T>(
        &self,
        address: &Address,
        names: &[String],
        work: impl FnOnce(&dyn Remote, Listing) -> Result<T>,
    ) -> Result<T> {
        remote::with_open(address, self.config, self.access, |remote| {
            work(remote, remote::block_on(remote.find(names))?)
        })
    }

    pub fn locate(&self, job: &mut Job) -> Result<()> {
        let Step { key, name, old, dir, .. } = &mut job.step;
        if path::split(key).1 != name && job.entry.is_some() {
            return Err(Error::refused(format!("its name `{name}` cannot name a folder")));
        }
        *dir = match old {
            Some(pin) => self.project.locate(key, pin, self.into.is_some())?,
            None => place::locate(&self.project.root, key, self.into.is_some())?,
        };
        Ok(())
    }

    /// Finds each job's folder, and sees whether it holds its pin.
    fn inspect(&self, jobs: Vec<Job>) -> Vec<Job> {
        let inspect = |job: &mut Job| {
            self.locate(job)?;
            let Some(pin) = &job.step.old else { return Ok(()) };
            let site = Site::read(&job.step.dir)?;
            if site.holds(&pin.files) {
                job.step.action = self.kept(&job.step.key, pin);
            } else if !job.follows {
                self.project.check_replaceable(&job.step.key, &site, self.request.force)?;
            }
            Ok(())
        };
        jobs.into_par_iter().map(|job| job.attempt(inspect)).collect()
    }

    fn kept(&self, key: &str, pin: &Pin) -> Action {
        if self.project.approves(key, pin.digest) { Action::Unchanged } else { Action::Adopted }
    }

    fn consult(&self, jobs: Vec<Job>, remote: &dyn Remote, listing: &Listing) -> Result<Vec<Step>> {
        let listed: HashMap<_, _> =
            listing.entries.iter().map(|entry| (entry.id.as_str(), entry)).collect();
        let ask = async |job: Job| {
            let answer = if job.is_stopped() {
                Ok(Answer::Nothing)
            } else {
                self.ask(&job, remote, &listed).await
            };
            (job, answer)
        };
        let answers = remote::each(jobs, ask)?;
        // The project's settings may be a stranger's, so they get no say in what is safe.
        let defaults = Config::default();
        let linter = Linter::new(&defaults, &Options::default())?;
        let settle = |(job, answer): (Job, Result<Answer>)| {
            let settle = |job: &mut Job| match answer? {
                Answer::Nothing => Ok(()),
                Answer::Gone if self.request.prune => self.remove(&mut job.step),
                Answer::Gone => {
                    Err(Error::refused(format!("{} no longer has it", job.step.remote))
                        .with_help("`skilter sync --prune` removes it here too"))
                }
                Answer::Skill(fetched) => self.take(job, *fetched, &linter),
            };
            job.attempt(settle).step
        };
        Ok(answers.into_par_iter().map(settle).collect())
    }

    async fn ask(
        &self,
        job: &Job,
        remote: &dyn Remote,
        listed: &HashMap<&str, &Entry>,
    ) -> Result<Answer> {
        let old = job.step.old.as_ref();
        let id = old.map_or("", |pin| &pin.id);
        let entry = match job.entry.as_ref().or(listed.get(id).copied()) {
            Some(entry) => Some(entry.clone()),
            None => remote.get(id).await?,
        };
        let Some(entry) = entry else { return Ok(Answer::Gone) };
        let old = old.filter(|pin| pin.id == entry.id && pin.upstream == job.upstream);
        let unmoved = old.is_some_and(|pin| entry.digest == Some(pin.digest));
        if job.is_intact() && (!job.follows || unmoved) {
            return Ok(Answer::Nothing);
        }
        let pinned = old.filter(|_| !job.follows);
        let accepts_dynamic = self.request.allow_dynamic || old.is_some_and(|pin| pin.dynamic);
        if entry.dynamic && pinned.is_none() && !accepts_dynamic {
            return Err(Error::refused(
                "it is dynamic: the server publishes no digests to check it against",
            )
            .with_help("pass --allow-dynamic to pin the bytes that arrive"));
        }
        let site = Site::read(&job.step.dir)?;
        let skill = match pinned {
            Some(pin) => fetch_pinned(remote, &entry, pin, site.skill()).await?,
            None => remote.fetch(&entry, site.skill()).await?,
        };
        Ok(Answer::Skill((entry, skill, site).into()))
    }

    /// Settles what to do with the skill that was fetched for `job`.
    fn take(
        &self,
        job: &mut Job,
        (entry, mut skill, site): (Entry, Skill, Site),
        linter: &Linter,
    ) -> Result<()> {
        skill.root.clone_from(&job.step.key);
        skill.folder = Some(job.step.name.clone());
        review::check_paths(&skill)?;
        if skill.safe_name()? != job.step.name {
            return Err(Error::refused(format!("its SKILL.md calls it `{}`", skill.name()))
                .with_help("ask its author to make the two names agree"));
        }
        let files = skill.files().iter().map(|file| Ok((file.path.clone(), file.digest()?)));
        let files = files.collect::<Result<Files>>()?;
        let (name, upstream, digest) =
            (job.step.name.clone(), job.upstream.clone(), skill.digest()?);
        let pin = match &job.step.old {
            Some(old) if !job.follows => old.clone(),
            _ => Pin { name, upstream, id: entry.id, digest, dynamic: entry.dynamic, files },
        };
        let (step, project) = (&mut job.step, self.project);
        let installed =
            project.installed(&step.key).last().filter(|_| !matches!(site, Site::Vacant));
        let before = installed.or(step.old.as_ref());
        step.changes = before.map(|before| changes(&before.files, &pin.files)).unwrap_or_default();
        if site.holds(&pin.files) {
            let is_pinned = step.old.as_ref() == Some(&pin);
            step.action = if is_pinned { self.kept(&step.key, &pin) } else { Action::Adopted };
            step.new = Some(pin);
            return Ok(());
        }
        match project.check_replaceable(&step.key, &site, self.request.force) {
            Err(local) if step.old.is_none() && !job.by_name => {
                step.skip(local.to_string());
                return Ok(());
            }
            verdict => verdict?,
        }
        let approved = project.approves(&step.key, digest);
        let review = Review::of(&skill, linter)?;
        let is_unsafe = review.is_unsafe();
        step.incoming = Some((skill, review));
        if is_unsafe && !approved && !self.request.allow_unsafe {
            return Err(Error::refused("it has safety errors")
                .with_help("if you have read them and want it anyway, pass --allow-unsafe"));
        }
        step.action = match (approved, step.changes.is_empty()) {
            (true, _) => Action::Restored,
            (false, true) => Action::Installed,
            (false, false) => Action::Updated,
        };
        step.needs_approval =
            !approved && !step.dir.starts_with(place::holding_area(&project.root));
        if pin.dynamic {
            step.remark = Some(
                "it has no list of files, so any that the server does not show is missing".into(),
            );
        }
        step.outgoing = site.skill().cloned();
        step.new = Some(pin);
        Ok(())
    }

    pub fn remove(&self, step: &mut Step) -> Result<()> {
        let site = Site::read(&step.dir)?;
        let found = self.project.receipts.get(&step.key).is_some_and(|receipt| receipt.found)
            || self.project.lock.own_folders().contains(step.key.as_str());
        if matches!(site, Site::Foreign) || (found && !matches!(site, Site::Vacant)) {
            step.action = Action::Unpinned;
            step.remark = Some("it may be the skill's source, so it stays".into());
        } else {
            self.project.check_replaceable(&step.key, &site, self.request.force)?;
            step.action = Action::Removed;
        }
        step.new = None;
        Ok(())
    }
}

/// Exactly the pinned bytes: those that are `live`, or an earlier version that the remote keeps.
async fn fetch_pinned(
    remote: &dyn Remote,
    live: &Entry,
    pin: &Pin,
    held: Option<&Skill>,
) -> Result<Skill> {
    let attempt = async |entry: &Entry| -> Result<Option<Skill>> {
        if entry.digest.is_some_and(|digest| digest != pin.digest) {
            return Ok(None);
        }
        let skill = remote.fetch(entry, held).await?;
        Ok((skill.digest()? == pin.digest).then_some(skill))
    };
    if let Some(skill) = attempt(live).await? {
        return Ok(skill);
    }
    for version in remote.versions(live).await? {
        if let Some(skill) = attempt(&version).await? {
            return Ok(skill);
        }
    }
    Err(Error::refused(format!("{} no longer has the locked bytes", pin.upstream.remote))
        .with_help("`skilter sync --update` shows what changed and moves the pin"))
}

fn changes(old: &Files, new: &Files) -> Vec<manifest::Change> {
    manifest::changes_between(
        [old, new].map(|files| files.iter().map(|(path, digest)| (path, *digest))),
    )
}
