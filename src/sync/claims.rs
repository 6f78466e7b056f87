//! Keeps two synced skills out of one folder, and one from lying inside another.

use std::collections::BTreeMap;

use super::Action;
use super::decide::{Job, Planner};
use crate::error::{Error, Result};
use crate::lock::Upstream;
use crate::path::{self, RelPath, SKILL_FILE};

/// A skill that has or wants a folder.
struct Claim {
    key: String,
    /// Its remote, and its id there.
    origin: (Upstream, String),
    /// The folders of the skills inside it, where its files are known.
    nested: Option<Vec<String>>,
}

/// By the name that each folder has on a disk that ignores case.
type Claims = BTreeMap<String, Vec<Claim>>;

impl Planner<'_> {
    /// Stops each job whose folder is, holds or lies in that of another skill.
    pub fn keep_apart(&self, mut jobs: Vec<Job>) -> Vec<Job> {
        let pinned = self.project.lock.synced.iter().map(|(key, pin)| Claim {
            key: key.clone(),
            origin: (pin.upstream.clone(), pin.id.clone()),
            nested: Some(nested(pin.files.keys())),
        });
        let mut claims = Claims::new();
        for claim in pinned.chain(jobs.iter().filter_map(Claim::of)) {
            let rivals = claims.entry(path::folded(&claim.key).into()).or_default();
            rivals.retain(|rival| (&rival.key, &rival.origin) != (&claim.key, &claim.origin));
            rivals.push(claim);
        }
        for job in &mut jobs {
            if let Err(error) = self.settle_claim(job, &claims) {
                job.step.refuse(error);
            }
        }
        jobs
    }

    fn settle_claim(&self, job: &mut Job, claims: &Claims) -> Result<()> {
        let Some(mine) = Claim::of(job) else { return Ok(()) };
        let pinned_here = job.step.old.as_ref().map(|pin| (pin.upstream.clone(), pin.id.clone()));
        if pinned_here.as_ref() == Some(&mine.origin) {
            return Ok(());
        }
        let folded = path::folded(&mine.key);
        let displaced = pinned_here.filter(|_| job.by_name && self.request.force);
        let mut others = claims.get(&*folded).into_iter().flatten().map(|claim| &claim.origin);
        let is_rival = |other: &&_| **other != mine.origin && Some(*other) != displaced.as_ref();
        if let Some((Upstream { remote, .. }, id)) = others.find(is_rival) {
            let why = format!("{} would share this folder with {id} of {remote}", mine.origin.1);
            let help =
                "sync one of them, by its URI, into another folder, or name it and pass --force";
            return Err(Error::refused(why).with_help(help));
        }
        let next = self.project.lock.synced.range(format!("{}/", mine.key)..).next();
        if let Some((inner, _)) = next.filter(|(key, _)| path::below(key, &mine.key).is_some()) {
            return Err(Error::refused(format!("it would contain the synced skill {inner}"))
                .with_help(format!("first run `skilter sync --remove {inner}`")));
        }
        let mut above = folded.match_indices('/').map(|(end, _)| &folded[..end]);
        if let Some(outer) = above.find_map(|folder| claims.get(folder)?.first()) {
            if !outer.includes(&mine) {
                let why = format!("it would lie inside the skill {}", outer.key);
                return Err(Error::refused(why).with_help("pass --into"));
            }
            job.step.skip(format!("it comes as part of {}", outer.key));
        }
        Ok(())
    }
}

impl Claim {
    fn of(job: &Job) -> Option<Self> {
        let entry = job.entry.as_ref().filter(|_| job.step.action != Action::Failed)?;
        Some(Self {
            key: job.step.key.clone(),
            origin: (job.upstream.clone(), entry.id.clone()),
            nested: entry.files.as_ref().map(|files| nested(files.iter().map(|file| &file.path))),
        })
    }

    fn includes(&self, inner: &Self) -> bool {
        let Some(dir) = path::below(&inner.key, &self.key) else { return false };
        self.origin.0 == inner.origin.0
            && self.nested.as_ref().is_none_or(|nested| nested.iter().any(|known| known == dir))
    }
}

fn nested<'a>(files: impl Iterator<Item = &'a RelPath>) -> Vec<String> {
    files.filter(|file| file.file_name() == SKILL_FILE).map(|file| file.parent().into()).collect()
}
