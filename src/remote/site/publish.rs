//! Writing a site's folder. Skills are staged out of sight, flushed together, and then moved in,
//! in an order that a later push can complete from any point.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde_json::{Value as Json, json};

use super::index::{Changes, Index, Layout};
use crate::digest::Digest;
use crate::discover::OUTPUT_MARKER;
use crate::error::{Error, IoContext, Result};
use crate::limits::REPLY_BYTES;
use crate::lock::Turn;
use crate::path::RelPath;
use crate::skill::Skill;
use crate::tree::{Disk, Tree};
use crate::{archive, atomic};

/// Changes to a site that are not visible yet. One process has a site's draft at a time.
pub struct Draft {
    dir: PathBuf,
    pub scratch: PathBuf,
    /// By name, where `None` removes the skill.
    pub changes: BTreeMap<RelPath, Option<Staged>>,
    _turn: Turn,
}

/// A skill in the scratch folder, with its entry for each index.
pub struct Staged {
    file: String,
    artifact: Json,
    loose: Json,
}

/// Writes the skill under `scratch` in both layouts.
pub fn stage(scratch: &Path, skill: &Skill) -> Result<Staged> {
    let (name, description) = (skill.safe_name()?, skill.description());
    // A zip, because the `skills` CLI cuts a tar's long paths short. It allows no wrapper folder.
    let (kind, bytes) = match skill.files() {
        [only] => ("skill-md", only.bytes()?.clone()),
        _ => ("archive", archive::zip(skill, "")?.into()),
    };
    let digest = Digest::of(&bytes);
    let file = artifact_name(name, kind, digest);
    atomic::stage_file(&scratch.join(&file), &bytes, false)?;
    skill.stage(&scratch.join(name))?;
    let files: Vec<_> = skill.files().iter().map(|file| &file.path).collect();
    Ok(Staged {
        artifact: json!({
            "name": name, "type": kind, "description": description, "url": file, "digest": digest,
        }),
        loose: json!({"name": name, "description": description, "files": files}),
        file,
    })
}

/// Named for its content, so that no cache can pair an index with another version's bytes.
fn artifact_name(name: &str, kind: &str, digest: Digest) -> String {
    format!("{name}-{}.{}", digest.short(), if kind == "archive" { "zip" } else { "md" })
}

/// The artifact of an entry, if its name shows that it was written here.
fn own_artifact(entry: &Json) -> Option<RelPath> {
    let field = |key: &str| entry[key].as_str();
    let file = artifact_name(field("name")?, field("type")?, field("digest")?.parse().ok()?);
    RelPath::new(file).ok().filter(|file| field("url") == Some(file))
}

impl Draft {
    pub fn begin(dir: &Path) -> Result<Self> {
        let top = dir.join(".well-known");
        for folder in
            [top.clone(), dir.join(Layout::Artifacts.dir()), dir.join(Layout::Loose.dir())]
        {
            if folder.is_symlink() {
                return Err(Error::failed(format!("{} is a link", folder.display()))
                    .with_help("a site is written inside its own folder only: remove the link"));
            }
            fs::create_dir_all(&folder).or_cannot("create", &folder)?;
        }
        let _turn = Turn::wait(&top)?;
        let scratch = top.join(format!(".draft{}", atomic::TEMP_SUFFIX));
        remove(&scratch, fs::remove_dir_all)?;
        fs::create_dir(&scratch).or_cannot("create", &scratch)?;
        Ok(Self { dir: dir.to_owned(), scratch, changes: BTreeMap::new(), _turn })
    }

    /// Makes the changes visible. A loose folder exists only while the newer index lists its
    /// skill, and an index lists only what exists.
    pub fn publish(self) -> Result<()> {
        if self.changes.is_empty() {
            return Ok(());
        }
        let (mut artifacts, mut loose) = (self.read(Layout::Artifacts)?, self.read(Layout::Loose)?);
        let artifact_dir = self.dir.join(Layout::Artifacts.dir());
        let loose_dir = self.dir.join(Layout::Loose.dir());
        atomic::flush_tree(&self.scratch)?;
        for marker in [&artifact_dir, &loose_dir].map(|dir| dir.join(OUTPUT_MARKER)) {
            if !marker.exists() {
                atomic::write_file(&marker, b"")?;
            }
        }

        let mut removals = self.entries(|staged| &staged.loose);
        removals.retain(|_, entry| entry.is_none());
        if !loose.change(&removals).is_empty() {
            self.write(Layout::Loose, &loose)?;
        }
        for (name, staged) in &self.changes {
            let Some(Staged { file, .. }) = staged else {
                remove(&loose_dir.join(name), fs::remove_dir_all)?;
                continue;
            };
            let dest = artifact_dir.join(file);
            fs::rename(self.scratch.join(file), &dest).or_cannot("create", &dest)?;
        }
        let old = artifacts.change(&self.entries(|staged| &staged.artifact));
        self.write(Layout::Artifacts, &artifacts)?;

        for (name, _) in self.changes.iter().filter(|(_, staged)| staged.is_some()) {
            atomic::replace_dir(&self.scratch.join(name), &loose_dir.join(name))?;
        }
        loose.change(&self.entries(|staged| &staged.loose));
        self.write(Layout::Loose, &loose)?;

        let live: BTreeSet<_> = artifacts.skills.iter().filter_map(own_artifact).collect();
        let mut stale = old.iter().filter_map(own_artifact).filter(|file| !live.contains(file));
        stale.try_for_each(|file| remove(&artifact_dir.join(file.file_name()), fs::remove_file))
    }

    fn entries<'a>(&'a self, entry: impl Fn(&'a Staged) -> &'a Json) -> Changes<'a> {
        let changes = self.changes.iter();
        changes.map(|(name, staged)| (name.as_str(), staged.as_ref().map(&entry))).collect()
    }

    /// Read anew, since another push may have had its turn since the listing.
    fn read(&self, layout: Layout) -> Result<Index> {
        let file = self.dir.join(layout.index());
        let index = match Disk.read(&file, REPLY_BYTES) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Index::empty(layout),
            read => Index::parse(&read.or_cannot("read", &file)?.0, &layout.index())?,
        };
        if index.is(layout) {
            return Ok(index);
        }
        Err(Error::failed(format!("{} is in the format of the other draft", file.display()))
            .with_help("draft 0.2.0 belongs in agent-skills/, and draft 0.1.0 in skills/"))
    }

    fn write(&self, layout: Layout, index: &Index) -> Result<()> {
        atomic::write_file(&self.dir.join(layout.index()), index.text().as_bytes())
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        // One that stays behind is cleared by the next push.
        let _ = fs::remove_dir_all(&self.scratch);
    }
}

fn remove<'a>(path: &'a Path, how: impl Fn(&'a Path) -> io::Result<()>) -> Result<()> {
    match how(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed.or_cannot("remove", path),
    }
}
