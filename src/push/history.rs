//! Looks for a remote's content among the ancestors of HEAD.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crate::config::{Config, LOCK_FILE};
use crate::error::{Error, Result};
use crate::git::{self, GitTree, Repo};
use crate::lock::Lock;
use crate::manifest::{self, FileRecord};
use crate::remote::Entry;
use crate::skill::{File, Skill};
use crate::tree::Tree;
use crate::{discover, path};

/// The past of one work tree. Each question to git is asked once, and only if it is needed.
pub(super) struct History {
    repo: Repo,
    /// Every folder that ever had a SKILL.md, by its last segment.
    folders: OnceLock<Result<HashMap<String, BTreeSet<PathBuf>>>>,
    absent: OnceLock<Result<Vec<PathBuf>>>,
    shallow: OnceLock<bool>,
}

impl History {
    pub fn new(repo: Repo) -> Self {
        Self { repo, folders: OnceLock::new(), absent: OnceLock::new(), shallow: OnceLock::new() }
    }

    pub fn is_shallow(&self) -> bool {
        let ask = || self.repo.run(&["rev-parse", "--is-shallow-repository"]);
        *self.shallow.get_or_init(|| ask().is_ok_and(|answer| answer.starts_with(b"true")))
    }

    /// Whether `held` was once the content of `skill`, in its folder or in one that it moved from.
    pub fn had(&self, held: &Entry, skill: &Skill, config: &Config) -> Result<bool> {
        let own = skill.dir().filter(|dir| dir.starts_with(&self.repo.root));
        // A change to a linked file is a change to the skill.
        let in_repo = |file: &&Path| own.is_some() && file.starts_with(&self.repo.root);
        let linked: Vec<_> = skill.shared_files().filter(in_repo).collect();
        let earlier = self.folders_named(&held.name)?.filter(|dir| Some(*dir) != own);
        for dir in own.into_iter().chain(earlier) {
            if self.commit_with(held, dir, &linked, config)?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether `held` was once in `dir` as this project's own skill, and not as a synced copy.
    pub fn had_as_own(&self, held: &Entry, dir: &Path, config: &Config) -> Result<bool> {
        let Some(commit) = self.commit_with(held, dir, &[], config)? else { return Ok(false) };
        let file = config.root.join(LOCK_FILE);
        let show = format!("{commit}:{}", self.repo.relative(&file));
        let Ok(text) = self.repo.run(&["cat-file", "blob", &show]) else { return Ok(true) };
        let lock = Lock::parse(&file, &String::from_utf8_lossy(&text));
        Ok(lock.is_ok_and(|lock| lock.synced.values().all(|pin| Some(pin.digest) != held.digest)))
    }

    /// The folders of this name that ever held a skill.
    pub fn folders_named(&self, name: &str) -> Result<impl Iterator<Item = &Path>> {
        let folders = self.folders.get_or_init(|| {
            let log = "--no-literal-pathspecs log --format= --name-only -z --root --no-renames \
                --no-follow --no-show-signature --full-history --ignore-missing HEAD -- */SKILL.md";
            let log = self.repo.run(&log.split(' ').collect::<Vec<_>>())?;
            let mut folders = HashMap::<_, BTreeSet<_>>::new();
            for file in git::records(&log).map(String::from_utf8_lossy) {
                let dir = path::split(&file).0;
                let name = path::split(dir).1.to_owned();
                folders.entry(name).or_default().insert(self.repo.root.join(dir));
            }
            Ok(folders)
        });
        let named = folders.as_ref().map_err(Error::clone)?.get(name);
        Ok(named.into_iter().flatten().map(PathBuf::as_path))
    }

    /// Whether `dir` is missing only because this checkout is sparse, or lacks a submodule.
    pub fn is_not_checked_out(&self, dir: &Path) -> Result<bool> {
        let absent = self.absent.get_or_init(|| {
            let index = self.repo.run(&["ls-files", "-t", "--stage", "-z"])?;
            let records = git::records(&index).map(String::from_utf8_lossy);
            let absent = records.filter_map(|record| {
                let (head, path) = record.split_once('\t')?;
                let path = self.repo.root.join(path);
                let is_submodule = head.contains(" 160000 ") && !path.join(".git").exists();
                (head.starts_with('S') || is_submodule).then_some(path)
            });
            Ok(absent.collect())
        });
        let absent = absent.as_ref().map_err(Error::clone)?;
        Ok(absent.iter().any(|path| path.starts_with(dir) || dir.starts_with(path)))
    }

    /// The newest commit in which the skill in `dir` is what the remote holds.
    fn commit_with(
        &self,
        held: &Entry,
        dir: &Path,
        linked: &[&Path],
        config: &Config,
    ) -> Result<Option<String>> {
        let paths = [dir].into_iter().chain(linked.iter().copied());
        let paths: Vec<_> = paths.map(|path| path::join(".", &self.repo.relative(path))).collect();
        let paths: Vec<_> = paths.iter().map(String::as_str).collect();
        let list = ["rev-list", "--full-history", "--ignore-missing", "HEAD", "--"];
        let commits = self.repo.run(&[&list[..], &paths].concat())?;
        let stands_alone = linked.is_empty() && config.settings.shared.is_empty();
        for commit in String::from_utf8_lossy(&commits).lines() {
            let tree =
                GitTree::commit(&self.repo, commit, if stands_alone { &paths } else { &[] })?;
            let tree: Arc<dyn Tree> = Arc::new(tree);
            let found = discover::one(&tree, dir, paths[0], config).unwrap_or_default();
            let files = held.files.as_deref().unwrap_or_default();
            if found.skills.iter().any(|skill| checks_out_as(skill, files)) {
                return Ok(Some(commit.to_owned()));
            }
        }
        Ok(None)
    }
}

/// Whether a checkout of the committed skill can have these files. Git may convert line ends on
/// the way, and put a large file in the place of its LFS pointer.
fn checks_out_as(committed: &Skill, files: &[FileRecord]) -> bool {
    let is_pointer = |file: &File, record: &FileRecord| {
        file.text().ok().flatten().is_some_and(|text| {
            text.starts_with("version https://git-lfs.github.com/spec/")
                && text.contains(&format!("\noid {}\n", record.digest))
        })
    };
    let matches = |record: &FileRecord| {
        committed.file(&record.path).is_some_and(|file| {
            file.digest().is_ok_and(|digest| digest == record.digest)
                || manifest::only_line_ends_differ(file, record.digest)
                || is_pointer(file, record)
        })
    };
    committed.files().len() == files.len() && files.iter().all(matches)
}
