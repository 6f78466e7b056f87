//! Writing a site's folder. Skills are staged out of sight, flushed together, and then moved in,
//! in an order that a later push can complete from any point.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde_json::{Value as Json, json};

use super::index::{Changes, Index, Layout};
use crate::archive;
use crate::atomic::{self, TEMP_SUFFIX};
use crate::digest::Digest;
use crate::discover::OUTPUT_MARKER;
use crate::error::{Error, IoContext, Result};
use crate::limits::REPLY_BYTES;
use crate::lock::Turn;
use crate::path::{self, RelPath};
use crate::skill::Skill;
use crate::tree::{Disk, Tree};

const TOP: &str = ".well-known";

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

/// Removes the artifacts that `index` does not list, knowing its own by name and content.
fn sweep(dir: &Path, index: &Index) -> Result<()> {
    let urls = index.skills.iter().filter_map(|entry| entry["url"].as_str());
    let listed: HashSet<_> = urls.map(|url| path::split(url).1).collect();
    for (file, _) in Disk.list(dir).or_cannot("list", dir)? {
        let Some(file) = file.to_str().filter(|file| !listed.contains(file)) else { continue };
        let Some((name, _)) = file.rsplit_once('-') else { continue };
        let Ok((bytes, _)) = Disk.read(&dir.join(file), REPLY_BYTES) else { continue };
        let digest = Digest::of(&bytes);
        if ["archive", "skill-md"].iter().any(|kind| artifact_name(name, kind, digest) == file) {
            remove(&dir.join(file), fs::remove_file)?;
        }
    }
    Ok(())
}

impl Draft {
    /// Whether a push to the site in `dir` is under way, or was cut short.
    pub fn exists(dir: &Path) -> bool {
        !temporary_in(&dir.join(TOP)).is_empty()
    }

    pub fn begin(dir: &Path) -> Result<Self> {
        let top = dir.join(TOP);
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
        for layout in [Layout::Artifacts, Layout::Loose] {
            let half_written = temporary_in(&dir.join(layout.dir()));
            half_written.iter().try_for_each(|file| remove(file, fs::remove_file))?;
        }
        let scratch = top.join(format!(".draft{TEMP_SUFFIX}"));
        remove(&scratch, fs::remove_dir_all)?;
        fs::create_dir(&scratch).or_cannot("create", &scratch)?;
        Ok(Self { dir: dir.to_owned(), scratch, changes: BTreeMap::new(), _turn })
    }

    /// Makes the changes visible. A loose folder exists only while the newer index lists its
    /// skill, and an index lists only what exists.
    pub fn publish(self) -> Result<()> {
        let (mut artifacts, mut loose) = (self.read(Layout::Artifacts)?, self.read(Layout::Loose)?);
        let artifact_dir = self.dir.join(Layout::Artifacts.dir());
        let loose_dir = self.dir.join(Layout::Loose.dir());
        if self.changes.is_empty() {
            return sweep(&artifact_dir, &artifacts);
        }
        atomic::flush_tree(&self.scratch)?;
        for marker in [&artifact_dir, &loose_dir].map(|dir| dir.join(OUTPUT_MARKER)) {
            if !marker.exists() {
                atomic::write_file(&marker, b"")?;
            }
        }

        let mut removals = self.entries(|staged| &staged.loose);
        removals.retain(|_, entry| entry.is_none());
        if !removals.is_empty() {
            loose.change(&removals);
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
        artifacts.change(&self.entries(|staged| &staged.artifact));
        self.write(Layout::Artifacts, &artifacts)?;

        for (name, _) in self.changes.iter().filter(|(_, staged)| staged.is_some()) {
            atomic::replace_dir(&self.scratch.join(name), &loose_dir.join(name))?;
        }
        loose.change(&self.entries(|staged| &staged.loose));
        self.write(Layout::Loose, &loose)?;
        sweep(&artifact_dir, &artifacts)
    }

    fn entries<'a>(&'a self, entry: impl Fn(&'a Staged) -> &'a Json) -> Changes<'a> {
        let changes = self.changes.iter();
        changes.map(|(name, staged)| (name.as_str(), staged.as_ref().map(&entry))).collect()
    }

    /// Read anew, since another push may have had its turn since the listing.
    fn read(&self, layout: Layout) -> Result<Index> {
        let file = self.dir.join(layout.index());
        let index = match Disk.read(&file, REPLY_BYTES).unless_absent("read", &file)? {
            Some((bytes, _)) => Index::parse(&bytes, &layout.index())?,
            None => Index::empty(layout),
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

fn temporary_in(dir: &Path) -> Vec<PathBuf> {
    let paths = Disk.list(dir).unwrap_or_default().into_iter().map(|(name, _)| dir.join(name));
    paths.filter(|path| path.to_string_lossy().ends_with(TEMP_SUFFIX)).collect()
}

fn remove<'a>(path: &'a Path, how: impl Fn(&'a Path) -> io::Result<()>) -> Result<()> {
    how(path).unless_absent("remove", path).map(drop)
}
