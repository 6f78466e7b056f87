//! Finds the skills that a commit or a branch touches, as git holds them.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::config::Config;
use crate::discover::{self, Found};
use crate::error::{Error, IoContext, Result};
use crate::finding::{Finding, Severity};
use crate::git::{self, GitTree, Repo};
use crate::skill::reference::{Reference, normalize};
use crate::tree::{Disk, Kind, Tree};
use crate::{path, platform};

/// Paths that differ from a commit, with the tree in which to read the skills around them.
pub struct Changes {
    repo: Repo,
    /// The working folder, from which paths are shown.
    here: PathBuf,
    /// Absolute. A rename counts as both of its paths.
    paths: BTreeSet<PathBuf>,
    tree: Arc<dyn Tree>,
}

impl Changes {
    /// What is staged; with `since`, also what was committed after the branch left that revision.
    pub fn find(since: Option<&str>, config: &Config) -> Result<Self> {
        let here = fs::canonicalize(".").or_cannot("open", Path::new("."))?;
        let repo = Repo::find(&here).ok_or_else(|| {
            Error::failed(format!("{} is not in a git work tree", here.display()))
                .with_help("without --staged and --since, lint checks the files on disk")
        })?;
        let base = since.map(|revision| merge_base(&repo, revision)).transpose()?;
        let diff = |option| differing(&repo, base.as_deref(), option);
        let (index, paths) =
            rayon::join(|| GitTree::index(&repo), || diff("--ita-visible-in-index"));
        let (mut index, mut paths) = (index?, paths?);
        // `git add -N` leaves an empty file in the index, which the commit will not hold.
        if paths.iter().any(|path| index.meta(path).is_ok_and(|meta| meta.size == 0)) {
            let real = diff("--ita-invisible-in-index")?;
            index.remove(paths.difference(&real));
            paths = real;
        }
        // A shared file is part of each skill that links to it. A deleted one leaves them dangling.
        if paths.iter().any(|path| config.shares(path)) {
            let touched: BTreeSet<_> = paths.iter().flat_map(|path| path.ancestors()).collect();
            let leads_there = |link: &PathBuf| {
                index.resolve(link).ok().is_none_or(|target| touched.contains(&*target))
            };
            let links: Vec<_> = index.links().filter(leads_there).collect();
            paths.extend(links);
        }
        Ok(Self { repo, here, paths, tree: Arc::new(index) })
    }

    /// Keeps the changes that are at or below one of `sources`.
    pub fn keep_within(&mut self, sources: &[String]) -> Result<()> {
        let mut within = Vec::new();
        for source in sources.iter().map(Path::new) {
            let dir = self.tree.resolve(&self.here.join(source)).or_else(|_| Disk.resolve(source));
            let dir = dir.or_cannot("open", source)?;
            // A file stands for the skill around it.
            let is_skill = |dir: &&Path| self.tree.kind(&dir.join(path::SKILL_FILE)).is_ok();
            let around = dir.ancestors().find(is_skill).filter(|_| dir.is_file());
            within.push(around.unwrap_or(&dir).to_owned());
        }
        self.paths.retain(|path| within.iter().any(|dir| path.starts_with(dir)));
        Ok(())
    }

    /// Goes by the `files` that a hook runner chose, and by deletions, which runners leave out.
    ///
    /// A file that has not changed means a run over files rather than a commit, so of the disk.
    pub fn choose(&mut self, files: &[String]) {
        let files: BTreeSet<_> = files.iter().map(|file| self.here.join(file)).collect();
        let is_commit = files.is_subset(&self.paths);
        self.paths.retain(|path| !matches!(self.tree.kind(path), Ok(Kind::File)));
        self.paths.extend(files);
        if !is_commit {
            self.tree = Arc::new(Disk);
        }
    }

    /// The touched skills.
    pub fn skills(&self, config: &Config) -> Found {
        self.skills_in(&self.tree, config)
    }

    /// The same skills as they are on disk, where they can be fixed.
    pub fn skills_on_disk(&self, config: &Config) -> Found {
        self.skills_in(&(Arc::new(Disk) as _), config)
    }

    /// A path that only may be a bundled file surely is one, if this very change removes the file.
    pub fn blame_removals(&self, findings: &mut [Finding]) {
        let was_removed = |finding: &Finding| {
            let reference = Reference::parse(finding.message.split('`').nth(1)?)?;
            let dir = self.tree.resolve(&self.here.join(&finding.skill)).ok()?;
            let bases = [path::split(&finding.file).0, ""];
            let files = bases.map(|base| dir.join(normalize(base, &reference.path)));
            Some(
                files.iter().any(|file| self.paths.contains(file) && self.tree.kind(file).is_err()),
            )
        };
        for finding in findings.iter_mut().filter(|finding| finding.rule == "missing-reference") {
            if was_removed(finding) == Some(true) {
                finding.severity = Severity::Error;
                finding.message += ", since this change removes it";
                finding.help = "put the file back, or update what refers to it".into();
            }
        }
    }

    fn skills_in(&self, tree: &Arc<dyn Tree>, config: &Config) -> Found {
        let root = &self.repo.root;
        let mut found = discover::holding(tree, root, self.paths.iter().map(AsRef::as_ref), config);
        for skill in found.skills.iter_mut().chain(&mut found.husks) {
            skill.root = path::relative(&self.here, &root.join(&skill.root));
        }
        found
    }
}

/// Where HEAD's history left `revision`, so that later commits to that are not counted.
fn merge_base(repo: &Repo, revision: &str) -> Result<String> {
    let base = repo.run(&["merge-base", "--end-of-options", revision, "HEAD"]).map_err(|_| {
        Error::failed(format!("git finds no commit that `{revision}` and HEAD share")).with_help(
            "check the name; in a shallow clone, get the history with `git fetch --unshallow`",
        )
    })?;
    Ok(String::from_utf8_lossy(&base).trim().to_owned())
}

/// The paths at which the index differs from `base`, else from HEAD, or from nothing before that.
fn differing(repo: &Repo, base: Option<&str>, option: &str) -> Result<BTreeSet<PathBuf>> {
    let diff = ["diff", "--cached", "--name-only", "--no-renames", "-z", option];
    let listing = repo.run(&[&diff, base.as_slice(), &["--"]].concat())?;
    Ok(git::records(&listing).map(|path| repo.root.join(platform::os_string(path))).collect())
}
