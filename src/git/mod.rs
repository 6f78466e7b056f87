//! Questions for git, asked through its own command.

mod objects;
mod tree;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

pub use tree::GitTree;

use crate::error::{Error, Result};
use crate::limits::SETTINGS_BYTES;
use crate::path;
use crate::tree::Disk;

/// A git work tree.
#[derive(Debug)]
pub struct Repo {
    pub root: PathBuf,
    tracked: OnceLock<Result<Vec<String>>>,
}

impl Repo {
    pub fn at(root: &Path) -> Self {
        Self { root: root.to_owned(), tracked: OnceLock::new() }
    }

    /// The work tree that holds the absolute path `dir`. Starts no process.
    pub fn find(dir: &Path) -> Option<Self> {
        dir.ancestors().find(|dir| dir.join(".git").exists()).map(Self::at)
    }

    /// `.git`, or what stands for it in a submodule or a linked work tree. Starts no process.
    pub fn common_dir(&self) -> PathBuf {
        let pointer = |file: &Path| Disk::load_text(file, SETTINGS_BYTES).ok();
        let usual = self.root.join(".git");
        let Some(own) = usual.is_file().then(|| pointer(&usual)).flatten() else { return usual };
        let own = self.root.join(own.trim_start_matches("gitdir:").trim());
        own.join(pointer(&own.join("commondir")).unwrap_or_default().trim())
    }

    /// `git`, set to run at the root and to take paths literally.
    pub fn command(&self) -> Command {
        let mut git = Command::new("git");
        git.args(["--literal-pathspecs", "-c", "core.fsmonitor=false"]);
        git.current_dir(&self.root).stdin(Stdio::null());
        // A hook's variables describe the repository being committed to, which may be another.
        git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE");
        let current = std::env::current_dir().and_then(std::fs::canonicalize).ok();
        if current.and_then(|dir| Self::find(&dir)).is_none_or(|repo| repo.root != self.root) {
            git.env_remove("GIT_INDEX_FILE");
        }
        git
    }

    /// What `git ARGS` prints.
    pub fn run(&self, args: &[&str]) -> Result<Vec<u8>> {
        let output = self.command().args(args).output().map_err(|cause| {
            Error::failed(format!("cannot run git: {cause}")).with_help("install git")
        })?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let (root, cause) = (self.root.display(), String::from_utf8_lossy(&output.stderr));
        Err(Error::failed(format!("`git {}` failed in {root}: {}", args.join(" "), cause.trim())))
    }

    /// `path` as git writes it: from the root, with `/`.
    pub fn relative(&self, path: &Path) -> String {
        path::slashed(path.strip_prefix(&self.root).unwrap_or(path))
    }

    /// Whether the index has the file at `path`, or any file below it.
    pub fn tracks(&self, path: &Path) -> Result<bool> {
        let tracked = self.tracked.get_or_init(|| {
            let listing = self.run(&["ls-files", "-z"])?;
            let listing = String::from_utf8_lossy(&listing);
            let mut paths: Vec<_> = listing.split_terminator('\0').map(String::from).collect();
            paths.sort_unstable();
            Ok(paths)
        });
        let tracked = tracked.as_ref().map_err(Error::clone)?;
        let file = self.relative(path);
        let folder = format!("{file}/");
        let next = tracked.get(tracked.partition_point(|path| *path < folder));
        Ok(next.is_some_and(|path| path.starts_with(&folder))
            || tracked.binary_search(&file).is_ok())
    }
}

/// The records in the output of a command that was given `-z`.
pub fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    let ends = memchr::memchr_iter(0, output);
    ends.scan(0, |start, end| Some(&output[std::mem::replace(start, end + 1)..end]))
}
