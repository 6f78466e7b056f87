//! Ends the wait for a server that hangs, floods or dies, and words what went wrong.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use reqwest::header::HeaderMap;
use rmcp::service::{ClientInitializeError, ServiceError};
use rmcp::transport::streamable_http_client::StreamableHttpError;
use tokio::time::timeout;

use super::child::{Child, Meter};
use super::session::Failure;
use crate::error::{Error, Result};
use crate::limits::{MCP_TIMEOUT, SLOWEST_UPLOAD};
use crate::remote::credential::redacted;
use crate::remote::variable;

/// Keeps an eye on the server while a reply is awaited.
#[derive(Default)]
pub struct Watchdog {
    pub label: String,
    pub child: Option<Child>,
    pub meter: Arc<Meter>,
    /// The credentials sent, which a server may quote back.
    pub headers: HeaderMap,
    replies: AtomicUsize,
    /// Why nothing more is worth asking.
    broken: OnceLock<Error>,
}

fn patience() -> Result<Duration> {
    let Some(text) = variable("SKILTER_TIMEOUT") else { return Ok(MCP_TIMEOUT) };
    let seconds = text.parse::<u32>().ok().filter(|seconds| *seconds > 0).ok_or_else(|| {
        Error::failed(format!("SKILTER_TIMEOUT is `{text}`"))
            .with_help("set it to a whole number of seconds, from 1")
    })?;
    Ok(Duration::from_secs(seconds.into()))
}

impl Watchdog {
    pub fn new(label: String) -> Self {
        Self { label, ..Self::default() }
    }

    /// Awaits a reply of about `bytes`, unless the server falls silent or floods first.
    pub async fn over<T>(&self, reply: impl Future<Output = T>, bytes: u64) -> Result<T> {
        if let Some(error) = self.broken.get() {
            return Err(error.clone());
        }
        let patience = patience()? + Duration::from_secs(bytes / SLOWEST_UPLOAD);
        let replies = self.replies.load(Relaxed);
        self.meter.reset();
        let (error, fatal) = tokio::select! {
            reply = timeout(patience, reply) => {
                if let Ok(reply) = reply {
                    self.replies.fetch_add(1, Relaxed);
                    self.meter.reset();
                    return Ok(reply);
                }
                let error = self.failed(&format!("no reply in {} s", patience.as_secs()));
                let error = error.with_help("if it is only slow, raise SKILTER_TIMEOUT (seconds)");
                // One stuck file is no reason to give up on a server that answers for others.
                (error, self.replies.load(Relaxed) == replies)
            }
            () = self.meter.flood.notified() => {
                let error = self.failed("it floods its output without replying");
                (error.with_help("a server may write only MCP messages to stdout"), true)
            }
        };
        if fatal {
            self.child.iter().for_each(Child::kill);
            let _ = self.broken.set(error.clone());
        }
        Err(error)
    }

    /// Words a failure of the transport.
    pub async fn explain(
        &self,
        cause: &(dyn std::error::Error + Sync + 'static),
        challenge: Option<&str>,
    ) -> Failure {
        let why = innermost(cause);
        if let Some(child) = &self.child {
            child.linger().await;
            let error =
                self.failed(&format!("the server stopped or is not MCP ({})", self.quote(&why)));
            let error = error.with_help("run the command by itself to see what it needs");
            return self.broken.get_or_init(|| error).clone().into();
        }
        if challenge.is_none() && !why.contains("HTTP 401") && !why.contains("HTTP 403") {
            let error = self.failed(&self.quote(&why));
            return error
                .with_help("check that an MCP server is there; its path is often /mcp")
                .into();
        }
        let error =
            self.failed(&format!("access is denied ({})", self.quote(challenge.unwrap_or(&why))));
        let label = &self.label;
        let help = if self.headers.is_empty() {
            format!(
                "run `skilter login {label}`, or name the remote on the command line with SKILTER_TOKEN or --header"
            )
        } else {
            "the server refused the credentials that were sent: check them".into()
        };
        Failure::Unauthorised(error.with_help(help), challenge.map(str::to_owned))
    }

    fn failed(&self, why: &str) -> Error {
        let stderr = self.child.as_ref().map(Child::last_words).filter(|words| !words.is_empty());
        let stderr = stderr.map(|words| format!("; its stderr ends:\n{words}")).unwrap_or_default();
        Error::failed(format!("{}: {why}{stderr}", self.label))
    }

    /// The server's words, without any credential and cut to a readable length.
    pub fn quote(&self, words: &str) -> String {
        let secrets =
            self.headers.values().filter_map(|value| value.to_str().ok()?.rsplit(' ').next());
        redacted(words, secrets.filter(|secret| secret.len() > 3))
    }
}

/// The outer errors name rmcp's types, and some hide their cause from `source`.
fn innermost(error: &(dyn std::error::Error + 'static)) -> String {
    use ClientInitializeError::{LegacyFallbackFailed, TransportError};
    let inner: Option<&(dyn std::error::Error + 'static)> =
        match (error.downcast_ref(), error.downcast_ref()) {
            (Some(LegacyFallbackFailed { fallback, .. }), _) => Some(&**fallback),
            (Some(TransportError { error, .. }), _)
            | (_, Some(ServiceError::TransportSend(error))) => Some(error),
            _ if let Some(StreamableHttpError::<reqwest::Error>::Client(cause)) =
                error.downcast_ref() =>
            {
                Some(cause)
            }
            _ => error.source(),
        };
    inner.map_or_else(|| error.to_string(), innermost)
}
