//! A server run as a child process: its pipes, what it logs, and its end.

use std::collections::VecDeque;
use std::path::Path;
use std::process::Stdio;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rmcp::RoleClient;
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use tokio::io::AsyncReadExt;
use tokio::process::{self, Command};
use tokio::sync::{Notify, watch};
use tokio::time::timeout;
use tokio_util::io::InspectReader;

use crate::error::{Error, Result};
use crate::limits::{CHILD_EXIT, MCP_REPLY_BYTES, STDERR_BYTES, STRAY_LINES};
use crate::platform;
use crate::remote::credential::TOKEN_VARIABLE;

/// The running server. Dropping it kills it, and whatever it started.
pub struct Child {
    process: process::Child,
    stderr: watch::Receiver<VecDeque<u8>>,
}

/// Counts what a server has written since its last reply.
#[derive(Default)]
pub struct Meter {
    bytes: AtomicUsize,
    lines: AtomicUsize,
    /// Rung while that is more than any reply needs.
    pub flood: Notify,
}

impl Meter {
    fn count(&self, chunk: &[u8]) {
        let bytes = self.bytes.fetch_add(chunk.len(), Relaxed);
        let lines = self.lines.fetch_add(memchr::memchr_iter(b'\n', chunk).count(), Relaxed);
        if bytes > MCP_REPLY_BYTES || lines > STRAY_LINES {
            self.flood.notify_waiters();
        }
    }

    pub fn reset(&self) {
        self.bytes.store(0, Relaxed);
        self.lines.store(0, Relaxed);
    }
}

impl Child {
    /// Starts the program in `dir`, with no shell.
    pub fn spawn(
        words: &[String],
        dir: &Path,
        meter: Arc<Meter>,
    ) -> Result<(Self, impl Transport<RoleClient> + use<>)> {
        let program = words.first().map_or("", String::as_str);
        if !dir.is_dir() {
            let why = format!("`{program}` was synced from {}, which is not there", dir.display());
            return Err(Error::failed(why).with_help("create that folder, or sync the skill anew"));
        }
        let mut command = Command::new(program);
        command.args(words.iter().skip(1)).current_dir(dir);
        command.env_remove(TOKEN_VARIABLE).env_remove("SKILTER_SERVE_TOKEN");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        platform::lead_group(command.as_std_mut());
        let mut process = command.kill_on_drop(true).spawn().map_err(|cause| {
            Error::failed(format!("cannot run `{program}`: {cause}"))
                .with_help("check that it is installed and on the PATH")
        })?;
        let pipes = (process.stdin.take(), process.stdout.take(), process.stderr.take());
        let ((Some(stdin), Some(stdout), Some(mut log)), Some(id)) = (pipes, process.id()) else {
            return Err(Error::failed(format!("cannot talk to `{program}`")));
        };

        let (tail, stderr) = watch::channel(VecDeque::new());
        tokio::spawn(async move {
            let mut chunk = [0; STDERR_BYTES];
            while let Ok(length @ 1..) = log.read(&mut chunk).await {
                tail.send_modify(|tail| {
                    tail.extend(&chunk[..length]);
                    tail.drain(..tail.len().saturating_sub(STDERR_BYTES));
                });
            }
        });
        running().push(id);
        tokio::spawn(pass_on_interrupt());
        let stdout = InspectReader::new(stdout, move |chunk| meter.count(chunk));
        let transport = AsyncRwTransport::new(stdout, stdin).with_max_line_length(MCP_REPLY_BYTES);
        Ok((Self { process, stderr }, transport))
    }

    /// Gives the server a moment to end by itself, which closes its stderr.
    pub async fn linger(&self) {
        let mut stderr = self.stderr.clone();
        let _ = timeout(CHILD_EXIT, stderr.wait_for(|_| false)).await;
    }

    /// The end of what the server wrote to stderr.
    pub fn last_words(&self) -> String {
        let tail = Vec::from(self.stderr.borrow().clone());
        let tail = String::from_utf8_lossy(&tail);
        let lines: Vec<_> = tail.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        lines[lines.len().saturating_sub(8)..].join("\n")
    }

    pub fn kill(&self) {
        // The process is not waited for before this, so its id cannot have been reused.
        if let Some(id) = self.process.id() {
            platform::kill_group(id);
        }
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.kill();
        running().retain(|id| Some(*id) != self.process.id());
    }
}

fn running() -> MutexGuard<'static, Vec<u32>> {
    static IDS: Mutex<Vec<u32>> = Mutex::new(Vec::new());
    IDS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A process group of its own keeps a request to stop from the server, so it is passed on.
#[expect(clippy::exit, reason = "stands in for the signal's default action")]
async fn pass_on_interrupt() {
    if let Some(code) = platform::stop_unheeded().await {
        running().iter().copied().for_each(platform::kill_group);
        std::process::exit(code);
    }
}
