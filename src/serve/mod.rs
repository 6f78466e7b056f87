//! An MCP server for skills.
//!
//! A [`Provider`] says which skills there are, as a [`Shelf`]. A [`Server`] answers every method and
//! tool from that shelf alone, so what one of them may see, all may. [`Library`] is the provider
//! behind `skilter serve`; `examples/dynamic.rs` shows another.

mod create;
mod handler;
mod http;
mod legacy;
mod library;
mod local;
mod notices;
mod resources;
mod script;
mod shelf;
mod spool;
mod tools;
mod upstream;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use async_trait::async_trait;
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use rmcp::transport::async_rw::AsyncRwTransport;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

pub use http::{Exposure, Listener};
pub(crate) use library::Library;
pub(crate) use shelf::Problem;
pub use shelf::Shelf;

use crate::digest::Digest;
use crate::error::{Error, Result};
use crate::limits::{REQUEST_BYTES, UPLOAD_BYTES};
use crate::skill::Skill;

/// Where a server gets its skills. It asks at every request.
#[async_trait]
pub trait Provider: Send + Sync {
    /// The skills as they are now.
    ///
    /// `about` is what the request names, such as `demo/SKILL.md` or `demo`, and is `None` for a
    /// listing. The shelf may leave out the skills that have nothing to do with it.
    async fn shelf(&self, about: Option<&str>) -> Result<Arc<Shelf>>;

    /// Each new shelf, if the provider can tell when its skills change. Clients are then notified.
    fn changes(&self) -> Option<watch::Receiver<Arc<Shelf>>> {
        None
    }

    /// Stores a skill for `create_skill`, over the one whose digest is `replaces` and no other.
    async fn create(&self, _skill: Skill, _replaces: Option<Digest>) -> Result<()> {
        Err(Error::refused("this server stores no skills"))
    }
}

/// What a server offers beside the Skills extension.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// `list_skills`, `load_skill` and `load_skill_resource`.
    pub tools: bool,
    /// `create_skill`.
    pub writable: bool,
    /// `execute_skill_script`.
    pub scripts: bool,
}

/// Serves one provider's skills, to clients of either protocol era.
pub struct Server {
    provider: Arc<dyn Provider>,
    options: Options,
    log: Box<dyn Fn(&Error) + Send + Sync>,
    /// The client is this machine's user, so replies may name its paths.
    shows_paths: bool,
    /// Replies are the same for everyone, so shared caches may keep them.
    public: bool,
    stopping: CancellationToken,
    scripts: script::Runner,
}

impl Server {
    /// A server that is not yet listening.
    pub fn new(provider: Arc<dyn Provider>, options: Options) -> Self {
        Self {
            provider,
            options,
            log: Box::new(|_| {}),
            shows_paths: false,
            public: false,
            stopping: CancellationToken::new(),
            scripts: script::Runner::new(),
        }
    }

    /// Hands `log` each failure, of which an HTTP client is told only that it happened.
    #[must_use]
    pub fn with_log(self, log: impl Fn(&Error) + Send + Sync + 'static) -> Self {
        Self { log: Box::new(log), ..self }
    }

    /// Serves one client on stdin and stdout, until it hangs up or `stop` resolves.
    pub async fn stdio(self, stop: impl Future<Output = ()>) -> Result<()> {
        let (input, output) = rmcp::transport::io::stdio_pipes();
        let transport =
            AsyncRwTransport::new_server(input, output).with_max_line_length(self.request_bytes());
        let server = Arc::new(Self { shows_paths: true, ..self });
        let session = async {
            match handler::Handler::new(server.clone()).serve(transport).await {
                Ok(session) => drop(session.waiting().await),
                Err(ServerInitializeError::ConnectionClosed(_)) => {}
                Err(cause) => {
                    return Err(Error::failed(format!("the client's opening failed: {cause}")));
                }
            }
            Ok(())
        };
        let ended = tokio::select! {
            ended = session => ended,
            () = stop => Ok(()),
        };
        server.stop().await;
        ended
    }

    /// Ends the streams of notices, and any running script.
    async fn stop(&self) {
        self.stopping.cancel();
        self.scripts.idle().await;
    }

    fn request_bytes(&self) -> usize {
        if self.options.writable { UPLOAD_BYTES } else { REQUEST_BYTES }
    }

    /// What a client is told of `error`. A refusal is about its request; a failure is about the
    /// server, and may name paths and addresses.
    fn explain(&self, error: &Error) -> String {
        if !error.is_refusal() {
            (self.log)(error);
            if !self.shows_paths {
                return "the server could not do this; its log has the cause".into();
            }
        }
        match miette::Diagnostic::help(error) {
            Some(help) => format!("{error}; {help}"),
            None => error.to_string(),
        }
    }
}

/// Locks a mutex whose content a panic elsewhere cannot have left half changed.
fn held<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Does disk work away from the threads that answer requests.
async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let done = tokio::task::spawn_blocking(work).await;
    done.map_err(|cause| Error::failed(cause.to_string()))?
}
