//! A project's lock beside this machine's receipts, which say what sync may replace or delete.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::folder::Site;
use super::place;
use crate::digest::Digest;
use crate::error::{Error, Result};
use crate::lock::{Lock, Pin};
use crate::manifest::ChangeKind;
use crate::path::{self, SKILL_FILE};
use crate::state::StateFile;

/// What sync put in one folder, or found there as pinned.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    /// One pin, or the old and the new while the folder is being swapped.
    pub pins: Vec<Pin>,
    /// The folder was there before any pin, so it may be the skill's only source.
    pub found: bool,
}

pub struct Project {
    pub root: PathBuf,
    pub lock: Lock,
    /// By the same keys as the lock's pins.
    pub receipts: BTreeMap<String, Receipt>,
    file: StateFile,
}

impl Project {
    pub fn open(root: &Path) -> Result<Self> {
        let file = StateFile::new("receipts", &root.to_string_lossy())?;
        let receipts = file.read()?.unwrap_or_default();
        Ok(Self { root: root.to_owned(), lock: Lock::read(root)?, receipts, file })
    }

    pub fn save_receipts(&self) -> Result<()> {
        self.file.write(&self.receipts)
    }

    pub fn installed(&self, key: &str) -> &[Pin] {
        self.receipts.get(key).map_or(&[], |receipt| &receipt.pins)
    }

    /// Whether these very bytes have been let into this folder before.
    pub fn approves(&self, key: &str, digest: Digest) -> bool {
        self.installed(key).iter().any(|pin| pin.digest == digest)
    }

    /// The folder of `pin`. One outside the project has to be `chosen` now, or to have been before.
    pub fn locate(&self, key: &str, pin: &Pin, chosen: bool) -> Result<PathBuf> {
        let known = self.installed(key).iter().any(|had| had.upstream == pin.upstream);
        let dir = place::locate(&self.root, key, chosen || known)?;
        if path::split(key).1 != pin.name || !pin.files.contains_key(SKILL_FILE) {
            return Err(Error::refused("its pin is not that of a skill of this name")
                .with_help("delete the entry from skilter.lock"));
        }
        Ok(dir)
    }

    /// Fails if replacing what is at `key` would lose bytes that sync did not put there.
    pub fn check_replaceable(&self, key: &str, site: &Site, force: bool) -> Result<()> {
        let folder = match site {
            Site::Vacant => return Ok(()),
            Site::Foreign => return Err(foreign()),
            Site::Folder(folder) => folder,
        };
        let (installed, pinned) = (self.installed(key), self.lock.synced.get(key));
        let lacks_at_most = |pin: &Pin| {
            folder.drift(&pin.files).iter().all(|change| change.kind == ChangeKind::Removed)
        };
        if installed.iter().any(lacks_at_most) || pinned.is_some_and(|pin| site.holds(&pin.files)) {
            return Ok(());
        }
        // A stranger's lock may claim any folder, so even force stops at one that is no skill.
        let is_skill = !installed.is_empty() || folder.skill.skill_file().is_ok();
        match (pinned.filter(|_| is_skill), installed.last()) {
            (Some(_), _) if force => Ok(()),
            (Some(_), Some(had)) => Err(folder.complaint("it has local changes", &had.files)),
            (Some(pin), None) => Err(folder.complaint(
                "sync did not install it here, and it differs from its pin",
                &pin.files,
            )),
            (None, _) => {
                Err(Error::refused("a local folder of that name wins over the remote skill")
                    .with_help("to take the remote one, move or delete the local one"))
            }
        }
    }
}

fn foreign() -> Error {
    Error::refused("it is a link or a file, which sync leaves alone")
        .with_help("to take the remote skill, move or delete it")
}

/// Checks each pinned skill that `wanted` accepts against the lock, without a remote.
/// Returns its folder as the lock writes it, its pin and the verdict.
pub fn verify(
    root: &Path,
    wanted: impl Fn(&Path, &Pin) -> bool + Sync,
) -> Result<Vec<(String, Pin, Result<()>)>> {
    let project = Project::open(root)?;
    let check = |key: &str, pin: &Pin| {
        let site = Site::read(&project.locate(key, pin, false)?)?;
        let error = match &site {
            _ if site.holds(&pin.files) => return Ok(()),
            Site::Folder(folder) => folder.complaint("it differs from the lock", &pin.files),
            Site::Vacant => Error::refused("it is locked but not installed"),
            Site::Foreign => foreign(),
        };
        let mendable = project.check_replaceable(key, &site, false).is_ok();
        Err(if mendable { error.with_help("run `skilter sync`") } else { error })
    };
    let pins = project.lock.synced.par_iter().filter(|(key, pin)| wanted(&root.join(key), pin));
    let verdict = |(key, pin): (&String, &Pin)| {
        (key.clone(), pin.clone(), check(key, pin).map_err(|error| error.about(key)))
    };
    Ok(pins.map(verdict).collect())
}
