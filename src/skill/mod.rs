//! A skill: its files, its frontmatter and its Markdown, each read once and only on demand.

mod file;
pub(crate) mod frontmatter;
pub(crate) mod markdown;
mod quoting;
pub(crate) mod recover;
pub(crate) mod reference;
pub(crate) mod yaml;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use bytes::Bytes;

pub use file::File;
pub(crate) use file::Reader;
pub use frontmatter::Document;

use crate::digest::Digest;
use crate::error::{Error, IoContext, Result};
use crate::git::Repo;
use crate::path::{self, RelPath, SKILL_FILE};
use crate::tree::Tree;
use crate::{atomic, limits};

/// A folder's worth of files with a SKILL.md at the top, from any source.
///
/// A skill keeps every byte it has read, so a job over many skills drops or
/// [releases](Self::release) each when done with it.
#[derive(Clone)]
pub struct Skill {
    /// Where the skill is, starting with the source as typed.
    pub root: String,
    /// The name of its folder, where it has one that its `name` should equal.
    pub(crate) folder: Option<String>,
    /// The path from its source down to it; empty if the source named this very skill.
    pub(crate) below_source: String,
    pub(crate) origin: Origin,
    /// What the file set passed over.
    pub(crate) left_out: Vec<LeftOut>,
    /// What could not be taken into the file set as it is.
    pub(crate) faults: Vec<Fault>,
    files: Vec<File>,
    document: OnceLock<Box<Document>>,
}

/// Where a skill came from.
#[derive(Clone)]
pub(crate) enum Origin {
    /// A folder on disk, in an archive or in git.
    Folder(Place),
    /// A snapshot in the store, with its version.
    Snapshot(String),
    /// A remote, or anything else that is its own list of files.
    Remote,
}

/// A folder in a tree.
#[derive(Clone)]
pub(crate) struct Place {
    pub tree: Arc<dyn Tree>,
    /// Absolute, with links resolved.
    pub dir: PathBuf,
    /// The work tree around it, unless git ignores the whole skill.
    pub repo: Option<Arc<Repo>>,
    pub is_repo_root: bool,
}

/// A file or folder that is beside the skill's files but not one of them.
#[derive(Clone, Debug)]
pub(crate) struct LeftOut {
    pub path: String,
    pub reason: Reason,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reason {
    Debris,
    Env,
    SkillIgnore,
    GitIgnore,
    /// A store or site that skilter wrote.
    Output,
    /// CI and agent folders, for a skill at a repository's root.
    Repository,
}

impl std::fmt::Display for Reason {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Debris => "debris",
            Self::Env => "may hold secrets",
            Self::SkillIgnore => "listed in .skillignore",
            Self::GitIgnore => "ignored by git",
            Self::Output => "written by skilter",
            Self::Repository => "belongs to the repository",
        })
    }
}

/// An entry of a skill's folder that is not an ordinary file.
#[derive(Clone, Debug)]
pub(crate) struct Fault {
    pub path: String,
    pub kind: FaultKind,
}

#[derive(Clone, Debug)]
pub(crate) enum FaultKind {
    /// Its name or type cannot be carried; the text says why.
    Invalid(String),
    /// A link to something that is neither in the skill nor shared.
    Escapes,
    /// A link to nothing.
    Dangling,
    /// SKILL.md is a link, and was read through it.
    LinkedSkillFile,
    Unreadable(Error),
}

impl Skill {
    /// A skill that is exactly these files, such as one fetched from a remote.
    pub fn from_files(root: impl Into<String>, files: Vec<File>) -> Result<Self> {
        let skill = Self::new(root.into(), Origin::Remote, files);
        if let Some(pair) = skill.files.windows(2).find(|pair| pair[0].path == pair[1].path) {
            return Err(skill.refusal(format!("`{}` is listed twice", pair[0].path)));
        }
        skill.skill_file()?;
        Ok(skill)
    }

    pub(crate) fn new(root: String, origin: Origin, mut files: Vec<File>) -> Self {
        files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        Self {
            root,
            folder: None,
            below_source: String::new(),
            origin,
            left_out: Vec::new(),
            faults: Vec::new(),
            files,
            document: OnceLock::new(),
        }
    }

    /// The files, in bytewise order of path.
    pub fn files(&self) -> &[File] {
        &self.files
    }

    /// The file at `path` from the skill's folder.
    pub fn file(&self, path: &str) -> Option<&File> {
        self.index_of(path).ok().map(|index| &self.files[index])
    }

    /// Whether any file is below the folder `dir`.
    pub(crate) fn has_dir(&self, dir: &str) -> bool {
        let (Ok(next) | Err(next)) = self.index_of(&format!("{dir}/"));
        dir.is_empty() || self.files.get(next).and_then(|f| path::below(&f.path, dir)).is_some()
    }

    /// Where `path` is among the files, or where it would be.
    pub(crate) fn index_of(&self, path: &str) -> Result<usize, usize> {
        self.files.binary_search_by(|file| file.path.as_str().cmp(path))
    }

    /// SKILL.md, or failing that a file so named in another case.
    pub(crate) fn skill_file(&self) -> Result<&File> {
        self.file(SKILL_FILE)
            .or_else(|| self.files.iter().find(|file| file.path.eq_ignore_ascii_case(SKILL_FILE)))
            .ok_or_else(|| self.refusal(format!("it has no readable {SKILL_FILE}")))
    }

    /// SKILL.md, parsed.
    pub fn document(&self) -> Result<&Document> {
        let bytes = self.skill_file()?.bytes()?;
        Ok(self.document.get_or_init(|| Document::parse(bytes).into()))
    }

    /// The name in the frontmatter, else the folder's. Unchecked: see [`Self::safe_name`].
    pub fn name(&self) -> &str {
        let written = self.document().ok().and_then(|document| document.string("name"));
        written.or(self.folder.as_deref()).unwrap_or_default()
    }

    /// The name, once it is known to be fit for a folder or a URL whatever rules are off.
    pub(crate) fn safe_name(&self) -> Result<&str> {
        let name = self.name();
        let plain = name.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '_' | '.'));
        let fits = name.chars().count() <= limits::NAME_CHARS;
        if plain && fits && name.starts_with(char::is_alphanumeric) {
            return Ok(name);
        }
        Err(self
            .refusal(format!("its name `{name}` cannot name a folder"))
            .with_help("use lowercase letters, digits and hyphens"))
    }

    /// The description in the frontmatter; empty if there is none.
    pub fn description(&self) -> &str {
        self.document().ok().and_then(|doc| doc.string("description")).unwrap_or_default()
    }

    /// The snapshot's version, else the one in the frontmatter, as written.
    pub fn version(&self) -> Option<&str> {
        match &self.origin {
            Origin::Snapshot(version) => Some(version),
            _ => self.document().ok()?.version(),
        }
    }

    /// The total size of the files, without reading them.
    pub fn size(&self) -> Result<u64> {
        self.files.iter().map(File::size).sum()
    }

    /// The digest that identifies the skill on every remote. Fails if the file set is incomplete.
    pub fn digest(&self) -> Result<Digest> {
        self.check_whole()?;
        let files = self.files.iter().map(|file| Ok((file.path.as_str(), file.digest()?)));
        Ok(Digest::of_files(files.collect::<Result<Vec<_>>>()?))
    }

    /// Fails if something in the folder belongs to the skill but could not be taken in.
    pub(crate) fn check_whole(&self) -> Result<()> {
        self.faults.iter().try_for_each(|Fault { path, kind }| match kind {
            FaultKind::Dangling | FaultKind::LinkedSkillFile => Ok(()),
            FaultKind::Unreadable(error) => Err(error.clone()),
            FaultKind::Invalid(why) => {
                Err(self.refusal(why).with_help("rename it, or list it in .skillignore"))
            }
            FaultKind::Escapes => Err(self
                .refusal(format!("`{path}` links to something outside the skill"))
                .with_help("copy it in, or match it with `shared` in skilter.toml")),
        })
    }

    pub(crate) fn place(&self) -> Option<&Place> {
        match &self.origin {
            Origin::Folder(place) => Some(place),
            _ => None,
        }
    }

    /// The skill's folder, if it is on disk.
    pub(crate) fn dir(&self) -> Option<&Path> {
        self.place().filter(|place| place.tree.is_disk()).map(|place| place.dir.as_path())
    }

    /// Where the files are on disk that links bring in from outside the skill's folder.
    pub(crate) fn shared_files(&self) -> impl Iterator<Item = &Path> {
        let locations = self.files.iter().filter_map(File::location);
        locations.filter(|file| self.dir().is_some_and(|dir| !file.starts_with(dir)))
    }

    /// Whether `path` is in a skill that is nested in this one.
    pub(crate) fn is_in_nested_skill(&self, path: &str) -> bool {
        let mut folders = path.match_indices('/').map(|(end, _)| &path[..end]);
        folders.any(|folder| self.file(&path::join(folder, SKILL_FILE)).is_some())
    }

    /// The files that git does not track yet; none outside a work tree.
    pub(crate) fn untracked(&self) -> Vec<&str> {
        let Some(Place { repo: Some(repo), dir, .. }) = self.place() else { return Vec::new() };
        let paths = self.files.iter().map(|file| file.path.as_str());
        paths.filter(|path| matches!(repo.tracks(&dir.join(path)), Ok(false))).collect()
    }

    /// Frees the memory of what was read. Files on disk are read and hashed anew when next used.
    pub(crate) fn release(&mut self) {
        self.document.take();
        self.files.iter_mut().for_each(File::release);
    }

    /// Gives one file other bytes, in memory only: an editor's unsaved text, or a fix to try.
    pub(crate) fn set_file(&mut self, path: RelPath, bytes: impl Into<Bytes>) {
        self.document.take();
        match self.index_of(&path) {
            Ok(index) => {
                let executable = self.files[index].is_executable().unwrap_or(false);
                self.files[index] = File::new(path, bytes, executable);
            }
            Err(index) => self.files.insert(index, File::new(path, bytes, false)),
        }
    }

    /// Writes the files under `dir`, a scratch folder for the caller to flush and move into place.
    pub(crate) fn stage(&self, dir: &Path) -> Result<()> {
        let folders: BTreeSet<_> = self.files.iter().map(|file| file.path.parent()).collect();
        for folder in folders.into_iter().map(|folder| dir.join(folder)) {
            fs::create_dir_all(&folder).or_cannot("create", &folder)?;
        }
        self.files.iter().try_for_each(|file| {
            atomic::stage_file(&dir.join(&file.path), file.bytes()?, file.is_executable()?)
        })
    }

    /// An answer of "no" about this skill.
    pub(crate) fn refusal(&self, why: impl Into<String>) -> Error {
        Error::refused(why).about(&self.root)
    }
}
