//! One connection to a server: the handshake, and requests that end in time whatever it does.

use std::collections::HashSet;
use std::env;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use reqwest::header::HeaderMap;
use rmcp::model::{
    ClientConfig, ClientRequest, CustomRequest, ErrorCode, Implementation, ProtocolVersion,
    ServerCapabilities,
};
use rmcp::service::{ClientLifecycleMode, ClientServiceExt, RunningService};
use rmcp::transport::{StreamableHttpClientTransport, Transport};
use rmcp::{RoleClient, ServiceError};
use serde_json::{Value as Json, json};
use tokio::sync::Semaphore;
use tokio::time::timeout;

use super::child::{Child, Meter};
use super::{http, oauth};
use crate::config::Config;
use crate::error::{Error, Result};
use crate::limits::{CHILD_EXIT, MCP_ITEMS, MCP_PAGES, MCP_REQUESTS, MCP_TIMEOUT, SLOWEST_UPLOAD};
use crate::remote::retry::retrying;
use crate::remote::{Access, Address, Service};
use crate::text;

/// Why a request has no result.
#[derive(Clone)]
pub enum Failure {
    /// The server lacks the method.
    Unsupported(Error),
    /// The server has no such skill or file.
    Missing(Error),
    /// The server wants authorisation, with the challenge that it sent.
    Unauthorised(Error, Option<String>),
    Other(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        use Failure::*;
        let (Unsupported(error) | Missing(error) | Unauthorised(error, _) | Other(error)) = failure;
        error
    }
}

/// The items of a paged list, with the reason if it was cut short.
#[derive(Default)]
pub struct Pages {
    pub items: Vec<Json>,
    pub cut: Option<Error>,
}

pub struct Session {
    client: RunningService<RoleClient, ClientConfig>,
    pub capabilities: ServerCapabilities,
    watch: Watch,
    slots: Semaphore,
}

/// Keeps an eye on the server while a reply is awaited, and words its failures.
#[derive(Default)]
struct Watch {
    label: String,
    child: Option<Child>,
    meter: Arc<Meter>,
    /// The credentials sent, which a server may quote back.
    headers: HeaderMap,
    replies: AtomicUsize,
    /// Why nothing more is worth asking.
    broken: OnceLock<Error>,
}

impl Session {
    pub async fn open(
        address: &Address,
        config: &Config,
        access: &Access,
    ) -> Result<Self, Failure> {
        let mut watch = Watch { label: address.to_string(), ..Watch::default() };
        let url = match &address.service {
            Service::McpHttp(url) => url,
            Service::McpStdio(words) => {
                let (child, pipes) =
                    Child::spawn(words, &address.dir(config), watch.meter.clone())?;
                watch.child = Some(child);
                return Self::shake_hands(pipes, watch, access).await;
            }
            _ => return Err(Error::failed(format!("{address} is not an MCP server")).into()),
        };
        watch.headers = http::headers(address, access)?;
        let (client, settings) = (http::client(url)?, http::settings(url, &watch.headers));
        match oauth::authorised(&client, url, &watch.headers).await? {
            Some(client) => {
                let transport = StreamableHttpClientTransport::with_client(client, settings);
                Self::shake_hands(transport, watch, access).await
            }
            None => {
                let transport = StreamableHttpClientTransport::with_client(client, settings);
                Self::shake_hands(transport, watch, access).await
            }
        }
    }

    async fn shake_hands(
        transport: impl Transport<RoleClient> + 'static,
        watch: Watch,
        access: &Access,
    ) -> Result<Self, Failure> {
        let mut info = ClientConfig::default();
        info.client_info = Implementation::new("skilter", env!("CARGO_PKG_VERSION"));
        let mode = match access.protocol.clone() {
            None => ClientLifecycleMode::Auto {
                preferred_versions: vec![ProtocolVersion::LATEST],
                legacy_version: Some(ProtocolVersion::LATEST_WITH_INITIALIZE),
            },
            Some(version) if version.has_initialize() => {
                info.protocol_version = version;
                ClientLifecycleMode::Initialize
            }
            Some(version) => ClientLifecycleMode::Discover { preferred_versions: vec![version] },
        };
        let client = match watch.over(info.serve_with_lifecycle(transport, mode), 0).await? {
            Ok(client) => client,
            Err(cause) => return Err(watch.explain(&cause, cause.auth_challenge()).await),
        };
        let capabilities = client.peer_info().map(|peer| peer.capabilities.clone());
        let (capabilities, slots) =
            (capabilities.unwrap_or_default(), Semaphore::new(MCP_REQUESTS));
        Ok(Self { client, capabilities, watch, slots })
    }

    /// The result of one request. It stays JSON, so that a malformed part spoils only itself.
    pub async fn ask(&self, method: &str, params: Json) -> Result<Json, Failure> {
        self.ask_for(method, params, 0).await
    }

    async fn ask_for(&self, method: &str, params: Json, bytes: u64) -> Result<Json, Failure> {
        let _slot = self.slots.acquire().await;
        let subject = params["uri"].as_str().unwrap_or(method).to_owned();
        let request = ClientRequest::CustomRequest(CustomRequest::new(method, Some(params)));
        let attempt = || async {
            let reply = self.watch.over(self.client.send_request(request.clone()), bytes).await?;
            let passing =
                reply.as_ref().err().and_then(|cause| http::passing(&self.watch.label, cause));
            passing.map_or(Ok(reply), Err)
        };
        match retrying(method != "tools/call", attempt).await.map_err(Error::from)? {
            Ok(result) => Ok(serde_json::to_value(result).unwrap_or_default()),
            Err(ServiceError::McpError(error)) => {
                let said = self.watch.quote(&error.message);
                let message = format!("{subject}: the server answered {}: {said}", error.code.0);
                Err(match error.code {
                    ErrorCode::METHOD_NOT_FOUND => Failure::Unsupported(Error::failed(message)),
                    ErrorCode::INVALID_PARAMS | ErrorCode::RESOURCE_NOT_FOUND => {
                        Failure::Missing(Error::refused(message))
                    }
                    _ => Error::failed(message).into(),
                })
            }
            Err(cause) => Err(self.watch.explain(&cause, cause.auth_challenge()).await),
        }
    }

    /// The bytes of a resource, allowing time for about `size` of them.
    pub async fn read(&self, uri: &str, size: u64) -> Result<Vec<u8>, Failure> {
        let mut result = self.ask_for("resources/read", json!({"uri": uri}), size).await?;
        let content = match result.get_mut("contents").and_then(Json::as_array_mut) {
            Some(contents) if contents.len() == 1 => contents.pop(),
            Some(contents) => contents.drain(..).find(|content| content["uri"] == uri),
            None => None,
        };
        let mut content = content.unwrap_or_default();
        let bytes = match content.get_mut("text").map(Json::take) {
            Some(Json::String(text)) => Some(text.into_bytes()),
            _ => content["blob"].as_str().and_then(|blob| BASE64_STANDARD.decode(blob).ok()),
        };
        Ok(bytes.ok_or_else(|| Error::refused(format!("{uri} came as neither text nor base64")))?)
    }

    /// Every item under `key` in the pages of `method`.
    pub async fn list(&self, method: &str, key: &str, params: Json) -> Result<Pages, Failure> {
        page_through(key, params, |params| self.ask(method, params)).await
    }

    pub async fn close(&self) {
        self.client.cancellation_token().cancel();
        match &self.watch.child {
            Some(child) => {
                child.linger().await;
                child.kill();
            }
            // Lets the transport end a legacy session.
            None => drop(timeout(CHILD_EXIT, self.closed()).await),
        }
    }

    async fn closed(&self) {
        while !self.client.is_transport_closed() {
            tokio::time::sleep(Duration::from_millis(1)).await;
        }
    }
}

/// Follows a list's cursors. An empty cursor is one like any other; only its absence ends the list.
pub async fn page_through<F: Future<Output = Result<Json, Failure>>>(
    key: &str,
    mut params: Json,
    page: impl Fn(Json) -> F,
) -> Result<Pages, Failure> {
    let (mut items, mut cursors) = (Vec::new(), HashSet::new());
    loop {
        let mut result = page(params.clone()).await?;
        let Some(Json::Array(more)) = result.get_mut(key).map(Json::take) else {
            return Err(Error::failed(format!("the server's reply has no list of {key}")).into());
        };
        items.extend(more);
        let why = match result["nextCursor"].as_str() {
            None => return Ok(Pages { items, cut: None }),
            Some(cursor) if !cursors.insert(cursor.to_owned()) => "repeats a page".to_owned(),
            _ if cursors.len() >= MCP_PAGES => format!("goes on past {MCP_PAGES} pages"),
            _ if items.len() > MCP_ITEMS => format!("goes on past {MCP_ITEMS} items"),
            Some(cursor) => {
                params["cursor"] = cursor.into();
                continue;
            }
        };
        let cut = Error::refused(format!("the server's list of {key} {why}, so it may lack some"))
            .with_help("tell whoever runs it; a skill can still be synced by its URI");
        return Ok(Pages { items, cut: Some(cut) });
    }
}

fn patience() -> Duration {
    let seconds = env::var("SKILTER_TIMEOUT").ok().and_then(|text| text.parse::<u32>().ok());
    seconds.map_or(MCP_TIMEOUT, |seconds| Duration::from_secs(seconds.into()))
}

impl Watch {
    /// Awaits a reply of about `bytes`, unless the server falls silent or floods first.
    async fn over<T>(&self, reply: impl Future<Output = T>, bytes: u64) -> Result<T> {
        if let Some(error) = self.broken.get() {
            return Err(error.clone());
        }
        let patience = patience() + Duration::from_secs(bytes / SLOWEST_UPLOAD);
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
    async fn explain(
        &self,
        cause: &(dyn std::error::Error + Sync),
        challenge: Option<&str>,
    ) -> Failure {
        let mut why = cause.to_string();
        // The outer errors name rmcp's types, and the innermost says what happened.
        let mut source = cause.source();
        while let Some(inner) = source {
            (why, source) = (inner.to_string(), inner.source());
        }
        if let Some(child) = &self.child {
            child.linger().await;
            let error =
                self.failed(&format!("the server stopped or is not MCP ({})", self.quote(&why)));
            let error = error.with_help("run the command by itself to see what it needs");
            return self.broken.get_or_init(|| error).clone().into();
        }
        if challenge.is_none() && !why.contains("HTTP 401") && !why.contains("HTTP 403") {
            let error = self.failed(&self.quote(&why));
            return error.with_help("check that an MCP server is at that address").into();
        }
        let error =
            self.failed(&format!("access is denied ({})", self.quote(challenge.unwrap_or(&why))));
        let help = format!("run `skilter login {}`, or give SKILTER_TOKEN or --header", self.label);
        Failure::Unauthorised(error.with_help(help), challenge.map(str::to_owned))
    }

    fn failed(&self, why: &str) -> Error {
        let stderr = self.child.as_ref().map(Child::last_words).filter(|words| !words.is_empty());
        let stderr = stderr.map(|words| format!("; its stderr ends:\n{words}")).unwrap_or_default();
        Error::failed(format!("{}: {why}{stderr}", self.label))
    }

    /// The server's words, without any credential and cut to a readable length.
    fn quote(&self, words: &str) -> String {
        let secrets =
            self.headers.values().filter_map(|value| value.to_str().ok()?.rsplit(' ').next());
        let secrets = secrets.filter(|secret| secret.len() > 3);
        let words = secrets.fold(words.to_owned(), |words, secret| words.replace(secret, "***"));
        text::shortened(&words, 400).into_owned()
    }
}
