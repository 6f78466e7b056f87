//! What git ignores, and what a `.skillignore` says, as a walk descends.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder, Glob, gitconfig_excludes_path};

use crate::error::{Error, IoContext, Result};
use crate::git::Repo;
use crate::limits::SETTINGS_BYTES;
use crate::text::{self, BOM};
use crate::tree::{Disk, Entries, Kind, Tree};

/// Files in gitignore syntax, outermost first.
#[derive(Clone, Default)]
pub struct Layers(Vec<Arc<Gitignore>>);

impl Layers {
    /// The innermost pattern that speaks of `path`.
    pub fn matched(&self, path: &Path, is_dir: bool) -> Match<&Glob> {
        let mut matches = self.0.iter().rev().map(|layer| layer.matched(path, is_dir));
        matches.find(|found| !found.is_none()).unwrap_or(Match::None)
    }

    /// Adds a `.skillignore`. A line that is not understood is an error: it may guard a secret.
    pub fn add_strictly(&mut self, tree: &dyn Tree, dir: &Path, file: &Path) -> Result<()> {
        let read = tree.resolve(file).and_then(|file| tree.read(&file, SETTINGS_BYTES));
        let (bytes, _) = read.or_cannot("read", file)?;
        let invalid = |why: String| Error::failed(why).about(file.display());
        let text = text::as_text(&bytes)
            .ok_or_else(|| invalid("it is not UTF-8 text".into()).with_help("save it as UTF-8"))?;
        let mut builder = GitignoreBuilder::new(dir);
        for line in text.trim_start_matches(BOM).lines() {
            builder.add_line(None, line).map_err(|cause| invalid(cause.to_string()))?;
        }
        self.0.push(builder.build().map_err(|cause| invalid(cause.to_string()))?.into());
        Ok(())
    }

    /// Adds one of git's files, passing over what is missing or malformed as git does.
    fn add(&mut self, dir: &Path, file: &Path) -> Result<()> {
        if !file.is_file() {
            return Ok(());
        }
        let bytes = Disk::load(file, SETTINGS_BYTES).or_cannot("read", file)?;
        let mut builder = GitignoreBuilder::new(dir);
        for line in String::from_utf8_lossy(&bytes).trim_start_matches(BOM).lines() {
            let _ = builder.add_line(None, line);
        }
        let layer = builder
            .build()
            .map_err(|cause| Error::failed(cause.to_string()).about(file.display()))?;
        self.0.extend((!layer.is_empty()).then(|| layer.into()));
        Ok(())
    }
}

/// Git's ignore rules in force in one folder.
#[derive(Clone, Default)]
pub struct GitIgnores {
    pub repo: Option<Arc<Repo>>,
    layers: Layers,
    /// An enclosing folder is ignored, and was entered only for the tracked files in it.
    in_ignored: bool,
    /// A file of rules could not be used, and may have been what keeps a secret out.
    unread: Option<Error>,
}

impl GitIgnores {
    fn of_repo(repo: Repo) -> Self {
        let mut ignores = Self::default();
        let personal = gitconfig_excludes_path().into_iter();
        for file in personal.chain([repo.common_dir().join("info/exclude")]) {
            ignores.add(&repo.root, &file);
        }
        Self { repo: Some(repo.into()), ..ignores }
    }

    fn add(&mut self, dir: &Path, file: &Path) {
        self.unread = self.layers.add(dir, file).err().or(self.unread.take());
    }

    /// The rules that reach `dir` from above; none if git ignores `dir`, which was asked for.
    pub fn above(dir: &Path) -> Self {
        let Some(repo) = Repo::find(dir).filter(|repo| repo.root != dir) else {
            return Self::default();
        };
        let mut current = repo.root.clone();
        let mut ignores = Self::of_repo(repo);
        for part in dir.iter().skip(current.iter().count()) {
            ignores.add(&current, &current.join(".gitignore"));
            current.push(part);
            match ignores.descend(&current) {
                Ok(Some(inside)) => ignores = inside.into_owned(),
                _ => return Self::default(),
            }
        }
        ignores
    }

    /// Takes in the `.git` and `.gitignore` among the entries of `dir`.
    pub fn enter(&self, dir: &Path, entries: &Entries) -> Cow<'_, Self> {
        let mut ignores = Cow::Borrowed(self);
        if entries.iter().any(|(name, _)| name == ".git") {
            ignores = Cow::Owned(Self::of_repo(Repo::at(dir)));
        }
        if entries.iter().any(|(name, kind)| name == ".gitignore" && *kind == Kind::File) {
            ignores.to_mut().add(dir, &dir.join(".gitignore"));
        }
        ignores
    }

    /// The rules for the subfolder `dir`, or `None` if git has nothing to do with it.
    pub fn descend(&self, dir: &Path) -> Result<Option<Cow<'_, Self>>> {
        Ok(if !self.matches(dir, true) {
            Some(Cow::Borrowed(self))
        } else {
            self.tracks(dir)?.then(|| Cow::Owned(Self { in_ignored: true, ..self.clone() }))
        })
    }

    /// Whether git ignores `file` and does not track it. Git itself is asked only on a match.
    pub fn drops(&self, file: &Path) -> Result<bool> {
        self.unread.clone().map_or(Ok(()), Err)?;
        Ok(self.matches(file, false) && !self.tracks(file)?)
    }

    fn matches(&self, path: &Path, is_dir: bool) -> bool {
        self.in_ignored || self.layers.matched(path, is_dir).is_ignore()
    }

    fn tracks(&self, path: &Path) -> Result<bool> {
        self.repo.as_ref().map_or(Ok(false), |repo| repo.tracks(path))
    }
}
