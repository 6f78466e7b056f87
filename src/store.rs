//! The store of immutable snapshots: `STORE/NAME/VERSION/{NAME-VERSION.zip,manifest.json}`.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use crate::config::Config;
use crate::digest::Digest;
use crate::discover::{self, OUTPUT_MARKER};
use crate::error::{Error, IoContext, Result};
use crate::limits::{ARCHIVE_BYTES, SETTINGS_BYTES};
use crate::manifest::{self, Manifest, Record};
use crate::skill::{Origin, Skill};
use crate::tree::{Disk, Kind, Tree};
use crate::{archive, atomic, path, text};

/// Stands for the version packed last, and names the file that holds it.
pub const LATEST: &str = "latest";
const MANIFEST: &str = "manifest.json";
const STAGING: &str = ".staging";

/// A folder of snapshots, which need not exist yet.
#[derive(Clone, Debug)]
pub struct Store {
    pub dir: PathBuf,
}

/// Whether `text` can be a version. The same characters keep a name inside the store.
pub fn is_label(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphanumeric())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '.' | '_' | '+' | '-'))
}

/// Refuses what cannot be a snapshot's version.
pub fn check_version(version: &str) -> Result<()> {
    if is_label(version) && !version.eq_ignore_ascii_case(LATEST) && version.len() <= 128 {
        return Ok(());
    }
    Err(Error::refused(format!("`{version}` cannot be a version"))
        .with_help("start with a letter or digit, go on with those or `._+-`, and avoid `latest`"))
}

impl Store {
    pub fn new(dir: impl Into<PathBuf>) -> Self {
        Self { dir: dir.into() }
    }

    /// The store in `dir` with the names that have a latest snapshot, if `dir` is a store.
    pub fn at(dir: &Path) -> Option<(Self, Vec<String>)> {
        let store = dir.join(OUTPUT_MARKER).exists().then(|| Self::new(dir))?;
        let mut names = store.names().ok()?;
        names.retain(|name| store.latest(name).is_some());
        (!names.is_empty()).then_some((store, names))
    }

    /// The names that have snapshots.
    pub fn names(&self) -> Result<Vec<String>> {
        folders(&self.dir)
    }

    /// The versions of `name`, with numbers in their order of size.
    pub fn versions(&self, name: &str) -> Result<Vec<String>> {
        let mut versions = if is_label(name) { folders(&self.dir.join(name))? } else { Vec::new() };
        versions.sort_by_cached_key(|version| {
            let part = |part: &str| (part.parse::<u64>().ok(), part.to_owned());
            version.split(['.', '-', '+']).map(part).collect::<Vec<_>>()
        });
        Ok(versions)
    }

    /// The version of `name` that was packed last.
    pub fn latest(&self, name: &str) -> Option<String> {
        let version = Disk::load_text(&self.dir.join(name).join(LATEST), SETTINGS_BYTES).ok()?;
        Some(version.trim().to_owned()).filter(|version| is_label(version))
    }

    /// The digests of every snapshot of `name` whose manifest can be read.
    pub fn digests(&self, name: &str) -> Vec<Digest> {
        let versions = self.versions(name).unwrap_or_default();
        versions
            .iter()
            .filter_map(|version| Some(self.record(name, version).ok()?.digest))
            .collect()
    }

    pub fn zip_path(&self, name: &str, version: &str) -> PathBuf {
        self.dir.join(name).join(version).join(zip_name(name, version))
    }

    /// What the snapshot's manifest says, unverified.
    pub fn record(&self, name: &str, version: &str) -> Result<Record> {
        let file = self.dir.join(name).join(version).join(MANIFEST);
        let record = Manifest::read(&file)?.skills.pop().filter(|record| record.name == name);
        record.ok_or_else(|| {
            Error::refused(format!("it does not describe `{name}`")).about(file.display())
        })
    }

    /// Reads a snapshot, and verifies it against its manifest. `version` may be [`LATEST`].
    pub fn read(&self, name: &str, version: &str) -> Result<Skill> {
        let versions = self.versions(name)?;
        let found = if version == LATEST { self.latest(name) } else { Some(version.to_owned()) };
        let Some(found) = found.filter(|found| versions.contains(found)) else {
            let help = match versions.is_empty() {
                true => "make one with `skilter pack`, or name another store with --store".into(),
                false => format!("it has {}", text::listed(&versions, 10)),
            };
            let message =
                format!("there is no snapshot {name}@{version} in {}", self.dir.display());
            return Err(Error::failed(message).with_help(help));
        };
        let label = format!("{name}@{version}");
        let damaged = |why: String| {
            let dir = self.dir.join(name).join(&found);
            Error::refused(format!("the snapshot {name}@{found} is damaged: {why}"))
                .with_help(format!("restore {}, or delete it and pack again", dir.display()))
        };
        // The manifest comes first, since a later format may keep the files in another way.
        let packed = self.record(name, &found)?;
        let zip = self.zip_path(name, &found);
        let (bytes, _) = Disk.read(&zip, ARCHIVE_BYTES).map_err(|cause| match cause.kind() {
            io::ErrorKind::NotFound => damaged("its zip is missing".into()),
            _ => Error::io("read", &zip, &cause),
        })?;
        let mut skill = archive::read_skill(&bytes, &label).map_err(|e| damaged(e.to_string()))?;
        let read = Record::of(&skill)?;
        if packed.files != read.files {
            return Err(damaged(describe(&packed, &read)));
        }
        skill.origin = Origin::Snapshot(found);
        Ok(skill)
    }

    /// Starts a batch of snapshots, waiting for any other that is being written.
    pub fn begin(&self) -> Result<Batch<'_>> {
        fs::create_dir_all(&self.dir).or_cannot("create", &self.dir)?;
        let marker = self.dir.join(OUTPUT_MARKER);
        if !marker.exists() {
            self.check_free_of_skills()?;
        }
        let lock = atomic::lock(&marker)?;
        let staging = self.dir.join(STAGING);
        // Only a killed run leaves one.
        let _ = fs::remove_dir_all(&staging);
        Ok(Batch { store: self, staging, _lock: lock })
    }

    /// Nothing in a store is searched, so making one would hide the skills in its folder.
    fn check_free_of_skills(&self) -> Result<()> {
        let (disk, label): (Arc<dyn Tree>, _) = (Arc::new(Disk), path::slashed(&self.dir));
        let dir = disk.resolve(&self.dir).or_cannot("open", &self.dir)?;
        match discover::in_tree(&disk, &dir, &label, &Config::default()).skills.first() {
            Some(Skill { root, .. }) => {
                Err(Error::failed(format!("{label} cannot be a store: it holds the skill {root}"))
                    .with_help("give --store a folder of its own"))
            }
            None => Ok(()),
        }
    }
}

/// Snapshots being written. They are staged in parallel, flushed together, and then renamed in.
pub struct Batch<'a> {
    store: &'a Store,
    staging: PathBuf,
    _lock: fs::File,
}

/// A snapshot that [`Batch::commit`] will publish, or that the store already has.
#[derive(Debug)]
pub struct Staged {
    pub name: String,
    pub version: String,
    pub digest: Digest,
    pub is_new: bool,
    /// The store has these bytes already, but with other executable bits, which it keeps.
    pub modes_differ: bool,
    moves_latest: bool,
    /// The folder in the staging area that stands for `STORE/NAME`.
    dir: PathBuf,
}

impl Batch<'_> {
    /// Prepares `skill` as `version`, else as its own version, else under its digest.
    /// `slot` tells it from the others of the batch.
    pub fn stage(&self, slot: usize, skill: &Skill, version: Option<&str>) -> Result<Staged> {
        let name = skill.safe_name()?.to_owned();
        if !is_label(&name) {
            return Err(skill.refusal(format!("its name `{name}` is not ASCII")));
        }
        let record = Record { root: name.clone(), ..Record::of(skill)? };
        let version =
            version.or(skill.version()).map_or_else(|| record.digest.short(), String::from);
        check_version(&version).map_err(|error| error.about(&skill.root))?;
        let mut staged = Staged {
            modes_differ: false,
            is_new: !self.store.dir.join(&name).join(&version).exists(),
            moves_latest: self.store.latest(&name).as_ref() != Some(&version),
            digest: record.digest,
            dir: self.staging.join(slot.to_string()),
            name,
            version,
        };
        let (name, version, dir) = (&staged.name, &staged.version, &staged.dir);
        if staged.is_new || staged.moves_latest {
            fs::create_dir_all(dir).or_cannot("create", dir)?;
        }
        if staged.is_new {
            let snapshot = dir.join(version);
            fs::create_dir(&snapshot).or_cannot("create", &snapshot)?;
            let zip = archive::zip(skill, name)?;
            atomic::stage_file(&snapshot.join(zip_name(name, version)), &zip, false)?;
            let json = Manifest::render(vec![record]);
            atomic::stage_file(&snapshot.join(MANIFEST), json.as_bytes(), false)?;
        } else {
            staged.modes_differ =
                self.same_snapshot(skill, &record, version)?.files != record.files;
        }
        if staged.moves_latest {
            atomic::stage_file(&dir.join(LATEST), format!("{version}\n").as_bytes(), false)?;
        }
        Ok(staged)
    }

    /// The record of the snapshot that is there, provided that it has the content of `skill`.
    fn same_snapshot(&self, skill: &Skill, record: &Record, version: &str) -> Result<Record> {
        let name = &record.name;
        let packed = self.store.record(name, version)?;
        if packed.digest == record.digest {
            // Reading the snapshot words the error for a zip that has gone.
            if !self.store.zip_path(name, version).exists() {
                self.store.read(name, version)?;
            }
            return Ok(packed);
        }
        let taken = self.store.versions(name)?;
        let mut next = bump(version);
        while taken.contains(&next) {
            next = bump(&next);
        }
        let changes = describe(&packed, record);
        let why = format!("{name}@{version} is already packed with other content: {changes}");
        let how = format!("set metadata.version to \"{next}\", or pass --version {next}");
        Err(skill.refusal(why).with_help(format!("a version never changes: {how}")))
    }

    /// Publishes the snapshots, each whole or not at all, with a result for each.
    pub fn commit(self, staged: &[Staged]) -> Result<Vec<Result<()>>> {
        if self.staging.exists() {
            atomic::flush_tree(&self.staging)?;
        }
        let publish = |staged: &Staged| {
            let home = self.store.dir.join(&staged.name);
            match Disk.kind(&home) {
                Err(_) => return fs::rename(&staged.dir, &home).or_cannot("create", &home),
                Ok(Kind::Dir) => {}
                Ok(_) => {
                    return Err(Error::failed(format!("{} is not a folder", home.display()))
                        .with_help("move that link or file out of the store"));
                }
            }
            let moves = [(staged.is_new, &*staged.version), (staged.moves_latest, LATEST)];
            moves.into_iter().filter(|(needed, _)| *needed).try_for_each(|(_, entry)| {
                fs::rename(staged.dir.join(entry), home.join(entry)).or_cannot("write to", &home)
            })
        };
        Ok(staged.par_iter().map(publish).collect())
    }
}

impl Drop for Batch<'_> {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.staging);
    }
}

fn zip_name(name: &str, version: &str) -> String {
    format!("{name}-{version}.zip")
}

fn folders(dir: &Path) -> Result<Vec<String>> {
    let entries = Disk.list(dir).unless_absent("list", dir)?.unwrap_or_default();
    let folders = entries.into_iter().filter(|(_, kind)| *kind == Kind::Dir);
    let mut names: Vec<_> = folders.map(|(name, _)| path::slashed(name.as_ref())).collect();
    names.retain(|name| is_label(name));
    names.sort();
    Ok(names)
}

fn describe(old: &Record, new: &Record) -> String {
    let changes = manifest::changes(&old.files, &new.files);
    if changes.is_empty() {
        "a file's mode or size differs".into()
    } else {
        manifest::describe(&changes)
    }
}

/// The version after `version`: its closing number plus one.
fn bump(version: &str) -> String {
    let stem = version.trim_end_matches(|c: char| c.is_ascii_digit());
    match version[stem.len()..].parse::<u32>() {
        Ok(number) => format!("{stem}{}", u64::from(number) + 1),
        Err(_) => format!("{version}.1"),
    }
}
