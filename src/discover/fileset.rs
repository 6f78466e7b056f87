//! The one function that decides which files are a skill.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::Match;

use super::ignores::{GitIgnores, Layers};
use super::{Scope, has_marker};
use crate::atomic::TEMP_SUFFIX;
use crate::config::{CONFIG_FILE, LOCK_FILE, PROJECT_DIR};
use crate::error::{Error, Result};
use crate::path::{self, RelPath, SKILL_FILE};
use crate::skill::{Fault, FaultKind, File, LeftOut, Reader, Reason};
use crate::tree::{Entries, Kind};

const SKILL_IGNORE: &str = ".skillignore";

/// Whether a file or folder of this name is clutter that tools and systems leave behind.
pub fn is_debris(name: &str) -> bool {
    matches!(
        name,
        ".git" | ".DS_Store" | "__MACOSX" | "Thumbs.db" | "__pycache__" | "node_modules" | ".venv"
    ) || matches!(name, PROJECT_DIR | CONFIG_FILE | LOCK_FILE)
        || ["._", ".#"].iter().any(|start| name.starts_with(start))
        || [".pyc", ".swp", ".swo", "~", TEMP_SUFFIX].iter().any(|end| name.ends_with(end))
        || (name.starts_with('#') && name.ends_with('#'))
}

fn is_env(name: &str) -> bool {
    let is_template =
        |part: &str| matches!(part, "example" | "sample" | "template" | "tmpl" | "tpl" | "dist");
    name.get(..4).is_some_and(|start| start.eq_ignore_ascii_case(".env"))
        && (name.len() == 4 || name[4..].starts_with('.'))
        && !name.to_ascii_lowercase().split(['.', '-', '_']).any(is_template)
}

fn belongs_to_repository(name: &str) -> bool {
    const CI: [&str; 6] =
        [".github", ".gitlab", ".gitlab-ci.yml", ".circleci", ".forgejo", ".gitea"];
    const AGENTS: [&str; 7] =
        [".claude", ".agents", ".codex", ".copilot", ".cursor", ".gemini", ".opencode"];
    CI.contains(&name) || AGENTS.contains(&name)
}

/// A skill's files, and an account of everything else in its folder.
#[derive(Default)]
pub(super) struct FileSet {
    pub files: Vec<File>,
    pub left_out: Vec<LeftOut>,
    pub faults: Vec<Fault>,
    /// Subfolders that are, or may hold, skills of their own.
    pub further: Vec<(PathBuf, GitIgnores)>,
}

/// Collects the skill in `dir`, whose `entries` and `git` rules the caller has at hand.
pub(super) fn collect(scope: &Scope, dir: &Path, entries: Entries, git: &GitIgnores) -> FileSet {
    let mut walk = Walk {
        scope,
        root: dir,
        is_repo_root: entries.iter().any(|(name, _)| name == ".git"),
        // Outside a work tree, a .gitignore is a file like any other.
        follows_git: git.repo.is_some(),
        reader: Reader::new(scope.tree.clone()),
        links: Vec::new(),
        set: FileSet::default(),
    };
    walk.folder(dir, "", entries, git, &Layers::default(), true);
    walk.resolve_links();
    walk.set.left_out.sort_by(|a, b| a.path.cmp(&b.path));
    walk.set.faults.sort_by(|a, b| a.path.cmp(&b.path));
    walk.set
}

struct Walk<'a> {
    scope: &'a Scope<'a>,
    root: &'a Path,
    is_repo_root: bool,
    follows_git: bool,
    reader: Arc<Reader>,
    links: Vec<(RelPath, PathBuf)>,
    set: FileSet,
}

impl Walk<'_> {
    /// `searching` is whether discovery still needs to hear of skills below `dir`.
    fn folder(
        &mut self,
        dir: &Path,
        prefix: &str,
        entries: Entries,
        git: &GitIgnores,
        own: &Layers,
        searching: bool,
    ) {
        let mut own = Cow::Borrowed(own);
        if entries.iter().any(|(name, _)| name == SKILL_IGNORE) {
            let added = own.to_mut().add_strictly(&**self.scope.tree, dir, &dir.join(SKILL_IGNORE));
            self.note_failure(prefix, added);
        }
        for (name, kind) in entries {
            let (location, text) = (dir.join(&name), name.to_string_lossy());
            let path = path::join(prefix, &text);
            let verdict = self.verdict(&location, &path, kind, git, &own);
            if let Some(Some(reason)) = self.note_failure(&path, verdict) {
                if searching && kind == Kind::Dir && reason != Reason::Debris {
                    self.search(location, git);
                }
                self.set.left_out.push(LeftOut { path, reason });
            } else if matches!(text, Cow::Owned(_)) {
                self.fault(&path, FaultKind::Invalid(format!("the name of `{path}` is not UTF-8")));
            } else if kind == Kind::Dir {
                self.subfolder(&location, &path, git, &own, searching);
            } else {
                self.entry(location, path, kind);
            }
        }
    }

    /// Why an entry is left out, if it is.
    fn verdict(
        &self,
        location: &Path,
        path: &str,
        kind: Kind,
        git: &GitIgnores,
        own: &Layers,
    ) -> Result<Option<Reason>> {
        let (parent, name) = path::split(path);
        let is_dir = kind == Kind::Dir;
        Ok(match own.matched(location, is_dir) {
            _ if path.eq_ignore_ascii_case(SKILL_FILE) => None,
            _ if name == ".git" || name == PROJECT_DIR => Some(Reason::Debris),
            Match::Ignore(_) => Some(Reason::SkillIgnore),
            // `!scripts/**` is not a wish to publish scripts/.env.
            Match::Whitelist(glob) if !is_env(name) || glob.original().contains(".env") => None,
            _ if is_env(name) => Some(Reason::Env),
            _ if is_debris(name) => Some(Reason::Debris),
            _ if self.is_repo_root && parent.is_empty() && belongs_to_repository(name) => {
                Some(Reason::Repository)
            }
            _ if !self.follows_git => None,
            _ if is_dir => git.descend(location)?.is_none().then_some(Reason::GitIgnore),
            _ => git.drops(location)?.then_some(Reason::GitIgnore),
        })
    }

    fn subfolder(
        &mut self,
        dir: &Path,
        path: &str,
        git: &GitIgnores,
        own: &Layers,
        searching: bool,
    ) {
        let listed = self.scope.list(dir);
        let Some(entries) = self.note_failure(path, listed) else { return };
        if has_marker(&entries) {
            return self.set.left_out.push(LeftOut { path: path.into(), reason: Reason::Output });
        }
        let nested = entries.iter().any(|(name, _)| name.eq_ignore_ascii_case(SKILL_FILE));
        if searching && nested {
            self.search(dir.to_owned(), git);
        }
        // A folder that `!` brought back is taken whole, whatever git makes of it.
        let inside = git.descend(dir).ok().flatten().unwrap_or_default();
        let inside = self.scope.enter(&inside, dir, &entries);
        let searching = searching && !nested && !is_debris(path::split(path).1);
        self.folder(dir, path, entries, &inside, own, searching);
    }

    fn search(&mut self, dir: PathBuf, git: &GitIgnores) {
        self.set.further.push((dir, git.clone()));
    }

    fn entry(&mut self, location: PathBuf, path: String, kind: Kind) {
        match (RelPath::new(path), kind) {
            (Ok(path), Kind::File) => self.add(path, location),
            (Ok(path), Kind::Link) => self.links.push((path, location)),
            (Ok(path), _) => {
                let why = format!("`{path}` is a pipe, socket or device, not a file");
                self.fault(&path, FaultKind::Invalid(why));
            }
            (Err(error), _) => {
                let path = location.strip_prefix(self.root).unwrap_or(&location);
                self.fault(&path::slashed(path), FaultKind::Invalid(error.to_string()));
            }
        }
    }

    fn add(&mut self, path: RelPath, location: PathBuf) {
        self.set.files.push(File::stored(path, self.reader.clone(), location));
    }

    /// Gives each link the bytes of its target, if that is in the set or shared.
    fn resolve_links(&mut self) {
        if self.links.is_empty() {
            return;
        }
        let mut regular: Vec<_> = self.set.files.iter().map(|file| file.path.clone()).collect();
        regular.sort_unstable();
        for (path, link) in std::mem::take(&mut self.links) {
            let Ok(target) = self.scope.tree.resolve(&link) else {
                self.fault(&path, FaultKind::Dangling);
                continue;
            };
            let is_skill_file = path.eq_ignore_ascii_case(SKILL_FILE);
            let files = if link.starts_with(&target) {
                None
            } else if let Ok(inside) = target.strip_prefix(self.root) {
                let inside = path::slashed(inside);
                let from = regular.partition_point(|file| **file < *inside);
                let near = regular[from..].iter().take_while(|file| file.starts_with(&inside));
                let hit =
                    |file: &&RelPath| ***file == inside || path::below(file, &inside).is_some();
                Some(near.filter(hit).map(|file| self.root.join(file)).collect())
            } else {
                self.outside(&target, is_skill_file)
            };
            let files: Vec<PathBuf> = files.unwrap_or_default();
            if files.is_empty() {
                self.fault(&path, FaultKind::Escapes);
            } else if is_skill_file {
                self.fault(&path, FaultKind::LinkedSkillFile);
            }
            for file in files {
                let rest = path::slashed(file.strip_prefix(&target).unwrap_or(&file));
                self.entry(file, path::join(&path, &rest), Kind::File);
            }
        }
    }

    /// The files at or below `target`, provided that the skill may bundle every one.
    fn outside(&self, target: &Path, is_skill_file: bool) -> Option<Vec<PathBuf>> {
        let private = |name: &std::ffi::OsStr| {
            name.to_str().is_none_or(|name| is_env(name) || is_debris(name))
        };
        let in_project = self.scope.in_project(target).filter(|rest| !rest.iter().any(private))?;
        match self.scope.tree.kind(target).ok()? {
            Kind::File => {
                let is_document = in_project.extension().is_some_and(|ext| ext == "md");
                let allowed = (is_skill_file && is_document) || self.scope.config.shares(target);
                allowed.then(|| vec![target.to_owned()])
            }
            Kind::Dir if !is_skill_file && self.scope.config.shares(target) => {
                let git = self.scope.ignores_above(target);
                let entries = self.scope.list(target).ok()?;
                let git = self.scope.enter(&git, target, &entries);
                let (links, set) = Default::default();
                let reader = self.reader.clone();
                let mut walk =
                    Walk { root: target, is_repo_root: false, reader, links, set, ..*self };
                walk.folder(target, "", entries, &git, &Layers::default(), false);
                let plain = walk.links.is_empty() && walk.set.faults.is_empty();
                plain.then(|| walk.set.files.iter().map(|file| target.join(&file.path)).collect())
            }
            _ => None,
        }
    }

    fn fault(&mut self, path: &str, kind: FaultKind) {
        self.set.faults.push(Fault { path: path.into(), kind });
    }

    fn note_failure<T>(&mut self, path: &str, result: Result<T, Error>) -> Option<T> {
        result.map_err(|error| self.fault(path, FaultKind::Unreadable(error))).ok()
    }
}
