//! Reads git's objects through one long-lived `git cat-file`, rather than a process for each.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};
use std::sync::{Mutex, PoisonError};

use super::Repo;

/// A repository's objects. Each process starts when it is first needed.
pub(super) struct Objects {
    repo: Repo,
    sizes: Mutex<Option<CatFile>>,
    contents: Mutex<Option<CatFile>>,
}

impl Objects {
    pub fn new(repo: &Repo) -> Self {
        Self { repo: Repo::at(&repo.root), sizes: Mutex::default(), contents: Mutex::default() }
    }

    pub fn size(&self, id: &[u8]) -> io::Result<u64> {
        self.ask(&self.sizes, "--batch-check", |git| git.header(id))
    }

    /// Fails with `FileTooLarge`, before reading, for more than `limit` bytes.
    pub fn read(&self, id: &[u8], limit: u64) -> io::Result<Vec<u8>> {
        self.ask(&self.contents, "--batch", |git| {
            let size = git.header(id)?;
            if size > limit {
                return Err(io::ErrorKind::FileTooLarge.into());
            }
            // A newline follows the content.
            let mut bytes = vec![0; size as usize + 1];
            git.output.read_exact(&mut bytes)?;
            bytes.pop();
            Ok(bytes)
        })
    }

    /// A failure may leave half a reply in the pipe, so only a process that succeeded is kept.
    fn ask<T>(
        &self,
        slot: &Mutex<Option<CatFile>>,
        mode: &str,
        question: impl FnOnce(&mut CatFile) -> io::Result<T>,
    ) -> io::Result<T> {
        let mut slot = slot.lock().unwrap_or_else(PoisonError::into_inner);
        let mut git = slot.take().map_or_else(|| CatFile::start(&self.repo, mode), Ok)?;
        let answer = question(&mut git)?;
        *slot = Some(git);
        Ok(answer)
    }
}

struct CatFile {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl CatFile {
    fn start(repo: &Repo, mode: &str) -> io::Result<Self> {
        let mut git = repo.command();
        git.args(["cat-file", &format!("{mode}=%(objectsize)")]);
        let mut child = git.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (input, output) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Self { child, input, output: BufReader::new(output) })
    }

    /// Asks for an object, and returns its size.
    fn header(&mut self, id: &[u8]) -> io::Result<u64> {
        self.input.write_all(&[id, b"\n"].concat())?;
        let mut line = String::new();
        self.output.read_line(&mut line)?;
        line.trim_end().parse().map_err(|_| io::Error::other("git lacks the object that holds it"))
    }
}

impl Drop for CatFile {
    fn drop(&mut self) {
        // It only reads, and may be blocked on a reply that nobody wants.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
