//! Carries out a plan so that, wherever it is stopped, each folder is whole and the next run can
//! finish: stage, flush, note the intent, swap, and then write the lock.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::{fs, io};

use rayon::prelude::*;

use super::folder::Site;
use super::project::{Project, Receipt};
use super::{Action, Plan, Step, place};
use crate::atomic::{self, TEMP_SUFFIX};
use crate::config::PROJECT_DIR;
use crate::error::{Error, IoContext, Result};

impl Step {
    fn writes(&self) -> bool {
        matches!(self.action, Action::Installed | Action::Updated | Action::Restored)
    }

    fn parent(&self) -> &Path {
        self.dir.parent().unwrap_or(&self.dir)
    }
}

impl Plan {
    /// Applies every step that has not been refused. One that fails says so, and stops no other.
    pub fn apply(&mut self) -> Result<()> {
        let Self { steps, project, turn, force, .. } = self;
        let turn = turn.as_ref().ok_or_else(|| Error::failed("a dry run cannot be applied"))?;
        let (lock, receipts) = (project.lock.clone(), project.receipts.clone());
        let mut scratch = Scratch::new(&project.root, steps);
        let mut moves = Vec::new();
        for (index, step) in steps.iter_mut().enumerate() {
            if step.writes() || (step.action == Action::Removed && step.dir.exists()) {
                match scratch.beside(step.parent()) {
                    Ok(area) => moves.push((step, area.join(index.to_string()))),
                    Err(error) => step.refuse(error),
                }
            }
        }
        moves.par_iter_mut().filter(|(step, _)| step.writes()).for_each(|(step, slot)| {
            if let Some(Err(error)) = step.incoming.as_ref().map(|(skill, _)| skill.stage(slot)) {
                step.refuse(error);
            }
        });
        if moves.iter().any(|(step, _)| step.writes()) {
            scratch.flush()?;
            // Should the run end between a swap and the lock, either version is known to be ours.
            for (step, _) in moves.iter().filter(|(step, _)| step.writes()) {
                project.receipts.entry(step.key.clone()).or_default().pins.extend(step.new.clone());
            }
            project.save_receipts()?;
        }
        let noted = std::mem::replace(&mut project.receipts, receipts);
        for (step, slot) in moves.into_iter().filter(|(step, _)| step.action != Action::Failed) {
            if let Err(error) = swap(project, step, &slot, *force) {
                step.refuse(error);
            }
        }
        steps.iter().for_each(|step| record(project, step));
        if project.lock != lock {
            turn.write(&project.lock)?;
        }
        if project.receipts != noted {
            project.save_receipts()?;
        }
        Ok(())
    }
}

fn swap(project: &Project, step: &Step, slot: &Path, force: bool) -> Result<()> {
    // Someone may have edited it while files were fetched, or a question waited for its answer.
    project.check_replaceable(&step.key, &Site::read(&step.dir)?, force)?;
    if step.writes() {
        return atomic::replace_dir(slot, &step.dir);
    }
    fs::rename(&step.dir, slot).or_cannot("remove", &step.dir)?;
    let holding = place::holding_area(&project.root);
    let emptied = step.parent().ancestors().take_while(|dir| dir.starts_with(&holding));
    let _ = emptied.into_iter().try_for_each(fs::remove_dir);
    Ok(())
}

fn record(project: &mut Project, step: &Step) {
    match (&step.new, step.action) {
        (_, Action::Skipped | Action::Failed) => {}
        (None, _) => {
            project.lock.synced.remove(&step.key);
            project.receipts.remove(&step.key);
        }
        (Some(pin), _) => {
            let had = project.receipts.get(&step.key);
            let found = !step.writes() && had.map_or(step.old.is_none(), |receipt| receipt.found);
            project.lock.synced.insert(step.key.clone(), pin.clone());
            project.receipts.insert(step.key.clone(), Receipt { pins: vec![pin.clone()], found });
        }
    }
}

/// The folders in which skills are staged, and removed skills die. They last for one run.
struct Scratch {
    /// In the project, where no agent looks.
    usual: Option<PathBuf>,
    /// The one to use for each folder of skills.
    areas: HashMap<PathBuf, PathBuf>,
}

impl Scratch {
    /// Clears away whatever a killed run left.
    fn new(root: &Path, steps: &[Step]) -> Self {
        let usual = place::locate(root, &format!("{PROJECT_DIR}/staging"), false).ok();
        let parents: BTreeSet<_> =
            steps.iter().map(Step::parent).filter(|dir| dir.is_absolute()).collect();
        for leftover in parents.into_iter().map(Self::fallback).chain(usual.clone()) {
            let _ = fs::remove_dir_all(leftover);
        }
        Self { usual, areas: HashMap::new() }
    }

    fn fallback(parent: &Path) -> PathBuf {
        parent.join(format!(".staging{TEMP_SUFFIX}"))
    }

    /// A folder from which a rename reaches `parent`.
    fn beside(&mut self, parent: &Path) -> Result<&Path> {
        if !self.areas.contains_key(parent) {
            fs::create_dir_all(parent).or_cannot("create", parent)?;
            let fallback = Self::fallback(parent);
            // Only trying tells: two mounts of one disk look alike, yet no rename crosses them.
            let reaches = |usual: &&PathBuf| {
                let probe = usual.join("probe");
                let tried: io::Result<()> = fs::create_dir_all(&probe)
                    .and_then(|()| fs::rename(&probe, &fallback))
                    .and_then(|()| fs::remove_dir(&fallback));
                tried.is_ok()
            };
            let area = self.usual.as_ref().filter(reaches).unwrap_or(&fallback);
            fs::create_dir_all(area).or_cannot("write to", parent)?;
            self.areas.insert(parent.to_owned(), area.clone());
        }
        Ok(&self.areas[parent])
    }

    fn flush(&self) -> Result<()> {
        let areas: BTreeSet<_> = self.areas.values().collect();
        areas.into_iter().try_for_each(|area| atomic::flush_tree(area))
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        for area in self.areas.values().chain(&self.usual) {
            let _ = fs::remove_dir_all(area);
        }
    }
}
