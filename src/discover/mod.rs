//! Finds the skills in a tree. One parallel walk both finds them and lists their files.

mod fileset;
mod ignores;

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

pub(crate) use fileset::is_debris;
use ignores::GitIgnores;

use crate::config::{Config, PROJECT_DIR};
use crate::error::{Error, IoContext, Result};
use crate::git::Repo;
use crate::limits::{FOLDER_DEPTH, SKILL_BYTES, SKILLS_PER_TASK};
use crate::path::{self, SKILL_FILE};
use crate::skill::{Document, FaultKind, Origin, Place, Skill};
use crate::tree::{Disk, Entries, Kind, Tree};

/// Marks a folder that skilter wrote, such as a store or a site. Nothing in it is a source.
pub(crate) const OUTPUT_MARKER: &str = ".skilter-output";

/// Skills, with the errors met on the way to them.
#[derive(Default)]
pub struct Found {
    /// In order of path.
    pub skills: Vec<Skill>,
    /// Folders whose SKILL.md is no file, or a link that may not be followed. Only lint wants them.
    pub(crate) husks: Vec<Skill>,
    /// What could not be searched.
    pub errors: Vec<Error>,
}

impl FromIterator<Result<Skill>> for Found {
    fn from_iter<I: IntoIterator<Item = Result<Skill>>>(results: I) -> Self {
        let mut found = Self::default();
        for result in results {
            match result {
                Ok(skill) => found.skills.push(skill),
                Err(error) => found.errors.push(error),
            }
        }
        found
    }
}

impl Found {
    /// Whether the search met nothing at all, not even an error.
    pub(crate) fn is_empty(&self) -> bool {
        self.skills.is_empty() && self.husks.is_empty() && self.errors.is_empty()
    }

    /// What each skill goes by: its name, and its folder's.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        let all = self.skills.iter().chain(&self.husks);
        all.flat_map(|skill| skill.folder.as_deref().into_iter().chain([skill.name()]))
    }

    pub(crate) fn extend(&mut self, other: Self) {
        self.skills.extend(other.skills);
        self.husks.extend(other.husks);
        self.errors.extend(other.errors);
    }

    /// Keeps one of each skill that several paths or links lead to: the real one if it is here.
    pub(crate) fn drop_repeats(&mut self) {
        let is_linked = |skill: &Skill| {
            skill.faults.iter().any(|fault| matches!(fault.kind, FaultKind::LinkedSkillFile))
        };
        let mut seen = HashSet::new();
        let mut keep = vec![true; self.skills.len()];
        for linked in [false, true] {
            for (skill, keep) in self.skills.iter().zip(&mut keep) {
                if is_linked(skill) == linked
                    && let Some(file) = skill.skill_file().ok().and_then(|file| file.location())
                {
                    *keep = seen.insert(file.as_os_str());
                }
            }
        }
        let mut keep = keep.into_iter();
        self.skills.retain(|_| keep.next().unwrap_or(true));
    }
}

/// Finds the skills at a path on disk: a skill, a tree to search, or anything inside a skill.
pub fn on_disk(typed: &str, config: &Config) -> Result<Found> {
    let tree: Arc<dyn Tree> = Arc::new(Disk);
    let path = Path::new(typed);
    let mut label = path::slashed(path);
    while let Some(rest) = label.strip_prefix("./").filter(|rest| !rest.starts_with('/')) {
        label = if rest.is_empty() { "." } else { rest }.to_owned();
    }
    label.truncate(label.trim_end_matches('/').len().max(1));
    if path.is_dir() {
        let found = in_tree(&tree, &tree.resolve(path).or_cannot("open", path)?, &label, config);
        if !found.is_empty() {
            return Ok(found);
        }
        label += "/.";
    } else {
        tree.kind(path).or_cannot("open", path)?;
    }
    // The path is no skill and holds none, so look for one around it.
    let mut label = path::split(&label).0.to_owned();
    let folder = Path::new(if label.is_empty() { "." } else { &label });
    for dir in tree.resolve(folder).or_cannot("open", folder)?.ancestors() {
        if let Some(skill) = one(&tree, dir, if label.is_empty() { "." } else { &label }, config) {
            return Ok(skill);
        } else if dir.join(".git").exists() {
            break;
        }
        label = match path::split(&label) {
            (_, "" | "." | "..") => path::join(&label, ".."),
            (parent, _) => parent.to_owned(),
        };
    }
    Ok(Found::default())
}

/// Finds every skill at or below `dir`, and shows their paths as starting with `label`.
pub(crate) fn in_tree(tree: &Arc<dyn Tree>, dir: &Path, label: &str, config: &Config) -> Found {
    search(Scope::new(tree, dir, label, config))
}

/// As [`in_tree`], for only the skills that hold one of the absolute `paths`, which need not exist.
pub(crate) fn holding<'p>(
    tree: &Arc<dyn Tree>,
    dir: &Path,
    paths: impl IntoIterator<Item = &'p Path>,
    config: &Config,
) -> Found {
    let on_the_way: HashSet<_> = paths.into_iter().flat_map(Path::ancestors).collect();
    if !on_the_way.contains(dir) {
        return Found::default();
    }
    search(Scope { only: Some(&on_the_way), ..Scope::new(tree, dir, ".", config) })
}

fn search(scope: Scope) -> Found {
    let Scope { tree, dir, .. } = scope;
    let Walked { mut found, mut links } = scope.walk(dir, &scope.ignores_above(dir));
    // Links come last, so that a skill is known by its real path where the walk reaches that.
    let mut followed: HashSet<PathBuf> = HashSet::new();
    if !links.is_empty() {
        followed.extend(found.skills.iter().filter_map(|skill| Some(skill.place()?.dir.clone())));
        links.sort_unstable_by(|a, b| b.cmp(a));
    }
    while let Some((link, label)) = links.pop() {
        let Ok(target) = tree.resolve(&link) else { continue };
        let is_dir = tree.kind(&target).is_ok_and(|kind| kind == Kind::Dir);
        if is_dir && !link.starts_with(&target) && followed.insert(target.clone()) {
            let linked = Scope { dir: &target, label: &label, ..scope.clone() };
            let walked = linked.walk(&target, &linked.ignores_above(&target));
            found.extend(walked.found);
            links.extend(walked.links);
        }
    }
    found.drop_repeats();
    found.skills.sort_by(|a, b| a.root.cmp(&b.root));
    found.husks.sort_by(|a, b| a.root.cmp(&b.root));
    found.husks.dedup_by(|a, b| a.root == b.root);
    found
}

/// The skill in `dir` itself, without those nested in it; `None` if `dir` is no skill.
pub(crate) fn one(tree: &Arc<dyn Tree>, dir: &Path, label: &str, config: &Config) -> Option<Found> {
    let scope = Scope::new(tree, dir, label, config);
    let entries = scope.list(dir).ok()?;
    let above = scope.ignores_above(dir);
    let git = scope.enter(&above, dir, &entries);
    Some(scope.skill(dir, entries, &git).ok()?.0)
}

/// One search: where it started, and how its paths are shown.
#[derive(Clone)]
struct Scope<'a> {
    tree: &'a Arc<dyn Tree>,
    dir: &'a Path,
    label: &'a str,
    config: &'a Config,
    /// The source, which `dir` and `label` leave when a link is followed.
    source: (&'a Path, &'a str),
    /// The folders and links to search, where that is not all of them.
    only: Option<&'a HashSet<&'a Path>>,
}

#[derive(Default)]
struct Walked {
    found: Found,
    /// Links that may lead to more skills, each with its path as shown.
    links: Vec<(PathBuf, String)>,
}

impl Walked {
    fn merge(mut self, other: Self) -> Self {
        self.found.extend(other.found);
        self.links.extend(other.links);
        self
    }
}

type Subfolders = Vec<(PathBuf, GitIgnores)>;

impl<'a> Scope<'a> {
    fn new(tree: &'a Arc<dyn Tree>, dir: &'a Path, label: &'a str, config: &'a Config) -> Self {
        Self { tree, dir, label, config, source: (dir, label), only: None }
    }

    fn walk(&self, dir: &Path, above: &GitIgnores) -> Walked {
        let mut walked = Walked::default();
        let entries = match self.list(dir) {
            Ok(entries) if has_marker(&entries) && dir != self.dir => return walked,
            Ok(entries) => entries,
            Err(error) => {
                walked.found.errors.push(error);
                return walked;
            }
        };
        let git = self.enter(above, dir, &entries);
        let mut subfolders = Subfolders::new();
        match self.skill(dir, entries, &git) {
            Ok(skill) => (walked.found, subfolders) = skill,
            Err(entries) => {
                for (name, kind) in entries {
                    let path = dir.join(name);
                    if kind == Kind::Dir {
                        subfolders.push((path, git.clone().into_owned()));
                    } else if kind == Kind::Link
                        && self.wants(&path)
                        && !git.drops(&path).unwrap_or(true)
                    {
                        walked.links.push((path.clone(), self.shown(&path)));
                    }
                }
            }
        }
        // Most skills have none, and a lone skill then never starts the thread pool.
        if subfolders.is_empty() {
            return walked;
        }
        let descend = |(dir, git): (PathBuf, GitIgnores)| match git.descend(&dir) {
            Ok(Some(inside)) => self.walk(&dir, &inside),
            _ => Walked::default(),
        };
        let subfolders = subfolders.into_par_iter().with_max_len(8 * SKILLS_PER_TASK);
        let below = subfolders.filter(|(dir, _)| self.wants(dir)).map(descend);
        walked.merge(below.reduce(Walked::default, Walked::merge))
    }

    /// The skill in `dir` and where to search on, or the entries back if there is none.
    fn skill(
        &self,
        dir: &Path,
        entries: Entries,
        git: &GitIgnores,
    ) -> Result<(Found, Subfolders), Entries> {
        let candidates = entries
            .iter()
            .filter(|(name, kind)| name.eq_ignore_ascii_case(SKILL_FILE) && *kind != Kind::Dir);
        let Some((name, _)) = candidates.min() else { return Err(entries) };
        let (file, named) = (dir.join(name), dir == self.dir);
        let ignored = git.drops(&file).unwrap_or(false);
        if !named && (ignored || (name != SKILL_FILE && !self.reads_like_a_skill(&file))) {
            return Err(entries);
        }
        let git = if ignored { &GitIgnores::default() } else { git };
        let is_repo_root = entries.iter().any(|(name, _)| name == ".git");
        let set = fileset::collect(self, dir, entries, git);
        let (tree, repo) = (self.tree.clone(), git.repo.clone());
        let place = Place { tree, dir: dir.to_owned(), repo, is_repo_root };
        let mut skill = Skill::new(self.shown(dir), Origin::Folder(place), set.files);
        skill.folder = dir.file_name().map(|name| name.to_string_lossy().into_owned());
        skill.below_source = match self.source.1 {
            "." if skill.root != "." => skill.root.clone(),
            label => path::below(&skill.root, label).unwrap_or_default().to_owned(),
        };
        (skill.left_out, skill.faults) = (set.left_out, set.faults);
        let mut found = Found::default();
        let list = if skill.skill_file().is_ok() { &mut found.skills } else { &mut found.husks };
        list.push(skill);
        Ok((found, set.further))
    }

    /// Tells a miscased SKILL.md from a page about skills that happens to be called skill.md.
    fn reads_like_a_skill(&self, file: &Path) -> bool {
        self.tree.read(file, SKILL_BYTES).is_ok_and(|(bytes, _)| {
            let document = Document::parse(&bytes);
            document.field("name").is_some() && document.field("description").is_some()
        })
    }

    fn wants(&self, path: &Path) -> bool {
        if self.only.is_some_and(|only| !only.contains(path)) {
            return false;
        }
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let skipped = matches!(&*name, ".git" | "node_modules" | "__MACOSX" | PROJECT_DIR);
        // Naming an excluded folder asks for what is in it.
        let excluded = self.config.excludes(path) && !self.config.excludes(self.source.0);
        !skipped && !excluded && !name.ends_with(crate::atomic::TEMP_SUFFIX)
    }

    fn shown(&self, path: &Path) -> String {
        path::join(self.label, &path::slashed(path.strip_prefix(self.dir).unwrap_or(path)))
    }

    fn list(&self, dir: &Path) -> Result<Entries> {
        // Each level takes at least two bytes, so short paths need no counting.
        let below = dir.as_os_str().len().saturating_sub(self.dir.as_os_str().len());
        if below > 2 * FOLDER_DEPTH && dir.iter().count() > self.dir.iter().count() + FOLDER_DEPTH {
            let message = format!("folders nest more than {FOLDER_DEPTH} deep");
            return Err(Error::refused(message).about(self.shown(dir)).with_help("flatten them"));
        }
        self.tree.list(dir).or_cannot("list", dir)
    }

    fn ignores_above(&self, dir: &Path) -> GitIgnores {
        if self.tree.is_disk() { GitIgnores::above(dir) } else { GitIgnores::default() }
    }

    fn enter<'g>(&self, git: &'g GitIgnores, dir: &Path, entries: &Entries) -> Cow<'g, GitIgnores> {
        if self.tree.is_disk() { git.enter(dir, entries) } else { Cow::Borrowed(git) }
    }

    /// `path` from the root of the project, taken as the source's repository or else the source.
    fn in_project<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        let source = self.source.0;
        let repo = Repo::find(source).map(|repo| repo.root);
        let config = Some(&*self.config.root).filter(|root| source.starts_with(root));
        let roots = [Some(source), repo.as_deref(), config];
        roots.into_iter().find_map(|root| path.strip_prefix(root?).ok())
    }
}

fn has_marker(entries: &Entries) -> bool {
    entries.iter().any(|(name, _)| name == OUTPUT_MARKER)
}
