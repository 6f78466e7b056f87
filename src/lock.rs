//! `skilter.lock`: the skills that were synced into a project, and those pushed from it.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::config::LOCK_FILE;
use crate::digest::Digest;
use crate::error::{Error, IoContext, Result};
use crate::path::RelPath;
use crate::skill::Skill;
use crate::tree::{Disk, Tree};
use crate::{atomic, limits, stored};

const FORMAT: u32 = 1;

/// The content of the lock. Tables are keyed and sorted, so that two branches merge.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Lock {
    /// By the folder that each is installed in, relative to the project unless it is outside.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub synced: BTreeMap<String, Pin>,
    /// By remote, then by the skill's name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub pushed: BTreeMap<String, BTreeMap<String, Pushed>>,
}

/// A skill's files and their digests.
pub type Files = BTreeMap<RelPath, Digest>;

/// Exactly which bytes a synced skill has, and where they came from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pin {
    pub name: String,
    #[serde(flatten)]
    pub upstream: Upstream,
    /// What the remote knows the skill by.
    pub id: String,
    pub digest: Digest,
    /// The remote promises no stable bytes, so these are the ones that arrived.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub dynamic: bool,
    pub files: Files,
}

/// The remote of a pin.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Upstream {
    /// An address, or a name under `[remotes]`.
    pub remote: String,
    /// The folder of the project from which a command or a path in the address starts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cwd: Option<RelPath>,
}

/// What a remote was last seen to hold under one name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pushed {
    pub id: String,
    pub digest: Digest,
    /// The folder that it was pushed from, relative to the project unless it is outside.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub folder: Option<String>,
}

/// The digest of a skill that has these files.
pub fn digest_of(files: &Files) -> Digest {
    Digest::of_files(files.iter().map(|(path, digest)| (path.as_str(), *digest)))
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    format: u32,
    #[serde(flatten)]
    content: T,
}

impl Lock {
    /// Reads the lock of the project at `root`. A project without one has an empty lock.
    pub fn read(root: &Path) -> Result<Self> {
        let file = root.join(LOCK_FILE);
        if file.is_symlink() {
            let why = format!("{} is a link", file.display());
            return Err(Error::failed(why).with_help("put the file itself in its place"));
        }
        match Disk.read(&file, limits::RECORD_BYTES).unless_absent("read", &file)? {
            Some((bytes, _)) => Self::parse(&file, &String::from_utf8_lossy(&bytes)),
            None => Ok(Self::default()),
        }
    }

    /// Reads `text`, which is the content of `file`.
    pub fn parse(file: &Path, text: &str) -> Result<Self> {
        let invalid = |why: String| {
            Error::failed(why)
                .about(file.display())
                .with_help("resolve any merge conflict in it, or restore it from version control")
        };
        let parsed: Versioned<toml::Table> =
            toml::from_str(text).map_err(|cause| invalid(stored::toml_message(text, &cause)))?;
        stored::check_format(file, parsed.format, FORMAT)?;
        let lock: Self = parsed.content.try_into().map_err(|cause| invalid(cause.to_string()))?;
        match lock.synced.iter().find(|(_, pin)| pin.digest != digest_of(&pin.files)) {
            Some((dir, _)) => {
                Err(invalid(format!("the digest of `{dir}` is not that of its files")))
            }
            None => Ok(lock),
        }
    }

    /// The folders that were pushed from, which are this project's own even if they are pinned.
    pub fn own_folders(&self) -> HashSet<&str> {
        let records = self.pushed.values().flat_map(BTreeMap::values);
        records.filter_map(|record| record.folder.as_deref()).collect()
    }

    /// Tells the skills that a search came upon in a synced folder of the project at `root`.
    /// Those are someone else's work, which commands that publish or edit pass over.
    pub fn synced_copies(root: &Path) -> Result<impl Fn(&Skill) -> bool + use<>> {
        let lock = Self::read(root)?;
        let own = lock.own_folders();
        let copies = lock.synced.keys().filter(|dir| !own.contains(dir.as_str()));
        let dirs: HashSet<_> =
            copies.filter_map(|dir| root.join(dir).canonicalize().ok()).collect();
        Ok(move |skill: &Skill| {
            let mut around = skill.dir().into_iter().flat_map(Path::ancestors);
            !skill.below_source.is_empty() && around.any(|dir| dirs.contains(dir))
        })
    }
}

/// The right to change a project's lock and synced skills, which one process has at a time.
pub struct Turn {
    marker: PathBuf,
    _held: fs::File,
}

impl Turn {
    /// Waits for any other process that is changing the project at `root`.
    pub fn wait(root: &Path) -> Result<Self> {
        let marker = root.join(format!(".busy{}", atomic::TEMP_SUFFIX));
        Ok(Self { _held: atomic::lock(&marker)?, marker })
    }

    /// Replaces the lock.
    pub fn write(&self, lock: &Lock) -> Result<()> {
        let versioned = Versioned { format: FORMAT, content: lock };
        let text = toml::to_string(&versioned).map_err(|cause| Error::failed(cause.to_string()))?;
        let text = format!("# Written by skilter. Commit this file.\n{text}");
        atomic::write_file(&self.marker.with_file_name(LOCK_FILE), text.as_bytes())
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        // One that stays behind is taken over by the next run.
        let _ = fs::remove_file(&self.marker);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_survives_a_round_trip() -> Result<()> {
        let root = tempfile::tempdir().or_cannot("create", "a folder".as_ref())?;
        let odd = "a\"]\n[synced.b] # \u{1b}'''".to_owned();
        let files = Files::from([(RelPath::new("a \"b\".md")?, Digest::of(b""))]);
        let digest = digest_of(&files);
        let upstream = Upstream { remote: odd.clone(), cwd: None };
        let pin =
            Pin { name: odd.clone(), upstream, id: odd.clone(), digest, dynamic: true, files };
        let pushed = [(odd.clone(), Pushed { id: odd.clone(), digest, folder: None })].into();
        let lock = Lock { synced: [(odd.clone(), pin)].into(), pushed: [(odd, pushed)].into() };

        Turn::wait(root.path())?.write(&lock)?;

        assert_eq!(Lock::read(root.path())?, lock);
        Ok(())
    }

    #[test]
    fn a_newer_format_is_not_misread() {
        let newer = Lock::parse("lock".as_ref(), "format = 2\nsynced = 7\n");
        assert!(newer.is_err_and(|error| error.to_string().contains("has format 2")));
    }
}
