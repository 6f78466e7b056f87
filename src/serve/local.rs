//! A source on this machine, and the last good version of each of its skills.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use rayon::prelude::*;

use super::library::Intake;
use super::shelf::{Problem, Served};
use crate::discover::Found;
use crate::error::Result;
use crate::skill::Skill;
use crate::source::Source;
use crate::store::{LATEST, Store};

/// What is known of one skill of a source.
#[derive(Clone, Default)]
pub(super) struct Slot {
    pub good: Option<Arc<Served>>,
    pub problem: Option<Problem>,
}

impl Slot {
    /// Takes in a new version, or notes why it cannot and keeps the old.
    pub fn after(
        old: Option<&Self>,
        subject: &str,
        take_in: impl FnOnce(Option<&Arc<Served>>) -> Result<Arc<Served>>,
    ) -> Self {
        let good = old.and_then(|old| old.good.as_ref());
        match take_in(good) {
            Ok(new) => Self { good: Some(new), problem: None },
            Err(error) => {
                let problem = Problem {
                    subject: subject.into(),
                    error,
                    kept: good.is_some(),
                    is_broad: false,
                };
                Self { good: good.cloned(), problem: Some(problem) }
            }
        }
    }
}

/// A source's skills by where they are in it, and what went wrong with the source itself.
#[derive(Clone, Default)]
pub(super) struct Stock {
    pub slots: BTreeMap<String, Slot>,
    pub problems: Vec<Problem>,
}

/// The paths that may have changed since the last look; all of them, if `None`.
#[derive(Clone, Copy)]
pub(super) struct Changed<'a>(pub Option<&'a BTreeSet<PathBuf>>);

impl Changed<'_> {
    /// Whether `path` changed, or something inside it, or a folder around it.
    fn touches(self, path: &Path) -> bool {
        self.0.is_none_or(|changed| {
            let next = changed.range::<Path, _>((Bound::Included(path), Bound::Unbounded)).next();
            next.is_some_and(|next| next.starts_with(path))
                || path.ancestors().any(|above| changed.contains(above))
        })
    }
}

pub(super) struct Local {
    pub source: Source,
    /// What clients may be told it is.
    label: String,
    /// The file or folder whose changes change it. A fixed snapshot has none.
    pub watched: Option<PathBuf>,
    /// When each `.gitignore` above it last changed. No watch reaches those.
    ignores: Vec<Option<SystemTime>>,
    pub stock: Stock,
}

impl Local {
    pub fn new(source: Source, label: String, intake: &Intake) -> Self {
        let mut local =
            Self { source, label, watched: None, ignores: Vec::new(), stock: Stock::default() };
        local.resolve(intake);
        local
    }

    /// Follows the source's path anew, and returns where it leads if that has to be read again.
    /// Deployments switch a link such as `current`, which no watch on the old target reports.
    pub fn resolve(&mut self, intake: &Intake) -> Option<PathBuf> {
        let typed = match &self.source {
            Source::Path(path) | Source::Archive(path) => PathBuf::from(path),
            Source::Snapshot { name, version } if version == LATEST => {
                intake.loader.store.dir.join(name)
            }
            _ => return None,
        };
        let now = typed.canonicalize().ok()?;
        let changed = |dir: &Path| dir.join(".gitignore").metadata().ok()?.modified().ok();
        let ignores: Vec<_> = now.ancestors().skip(1).map(changed).collect();
        if self.watched.as_ref() == Some(&now) && self.ignores == ignores {
            return None;
        }
        self.ignores = ignores;
        Some(self.watched.insert(now).clone())
    }

    /// Looks again, reading only the skills that changed. Returns the paths that links lead to,
    /// which need watching too.
    pub fn refresh(&mut self, intake: &Intake, changed: Changed) -> Result<Vec<PathBuf>> {
        let is_touched = changed.0.is_none()
            || self.watched.as_deref().is_some_and(|path| changed.touches(path));
        if !is_touched && !matches!(self.source, Source::Path(_)) {
            return Ok(Vec::new());
        }
        if let Some((store, names)) = self.store() {
            self.refresh_store(intake, changed, &store, names);
            return Ok(Vec::new());
        }
        let problem = |error, kept| Problem::broad(&self.label, error, kept);
        let Found { skills, husks, errors } =
            intake.loader.load(&self.source).inspect_err(|error| {
                if self.watched.as_deref().is_some_and(|path| !path.exists()) {
                    self.stock.slots.clear();
                }
                self.stock.problems = vec![problem(error.clone(), !self.stock.slots.is_empty())];
            })?;
        let outside =
            |path: &&Path| self.watched.as_ref().is_none_or(|root| !path.starts_with(root));
        let linked =
            skills.iter().flat_map(|skill| skill.dir().into_iter().chain(skill.shared_files()));
        let linked = linked.filter(outside).map(Into::into).collect();

        let old = &self.stock.slots;
        let look = |skill: Skill| {
            // The root of `NAME@latest` names the version, which is what changes.
            let key =
                if let Source::Snapshot { name, .. } = &self.source { name } else { &skill.root };
            let slot = match old.get(key) {
                Some(slot) if is_current(slot, &skill, changed) => slot.clone(),
                old => Slot::after(old, skill.folder.as_deref().unwrap_or(&self.label), |good| {
                    intake.admit(&skill, good)
                }),
            };
            (key.clone(), slot)
        };
        let slots = skills.into_par_iter().chain(husks).map(look).collect();
        self.stock = Stock {
            slots,
            problems: errors.into_iter().map(|error| problem(error, false)).collect(),
        };
        Ok(linked)
    }

    /// The source as a store of snapshots, with the names in it, if it is one.
    pub fn store(&self) -> Option<(Store, Vec<String>)> {
        Store::at(self.watched.as_ref()?)
    }

    /// A store stands for the latest snapshot of each of its skills.
    fn refresh_store(
        &mut self,
        intake: &Intake,
        changed: Changed,
        store: &Store,
        names: Vec<String>,
    ) {
        let look = |name: String| {
            let slot = match self.stock.slots.get(&name) {
                Some(slot) if !changed.touches(&store.dir.join(&name)) => slot.clone(),
                old => {
                    Slot::after(old, &name, |good| intake.admit(&store.read(&name, LATEST)?, good))
                }
            };
            (name, slot)
        };
        let slots =
            names.into_par_iter().filter(|name| intake.loader.wants(name)).map(look).collect();
        self.stock = Stock { slots, problems: Vec::new() };
    }
}

fn is_current(slot: &Slot, skill: &Skill, changed: Changed) -> bool {
    let Slot { good: Some(good), problem: None } = slot else { return false };
    let Some(dir) = skill.dir().filter(|dir| good.dir.as_deref() == Some(dir)) else {
        return false;
    };
    // An ignore file further up changes the list without touching the folder.
    let served = good.record.files.iter().map(|file| &file.path);
    let same_list = skill.files().iter().map(|file| &file.path).eq(served);
    same_list && !changed.touches(dir) && !skill.shared_files().any(|file| changed.touches(file))
}
