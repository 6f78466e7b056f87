//! One connection to a server: the handshake, and requests that end in time whatever it does.

use std::collections::HashSet;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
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

use super::child::Child;
use super::ration::Rationed;
use super::watchdog::Watchdog;
use super::{http, oauth};
use crate::config::Config;
use crate::error::{Error, Result};
use crate::limits::{CHILD_EXIT, MCP_ITEMS, MCP_PAGES, MCP_REQUESTS};
use crate::remote::retry::retrying;
use crate::remote::{Access, Address, Service};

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
    watchdog: Watchdog,
    slots: Semaphore,
}

impl Session {
    pub async fn open(
        address: &Address,
        config: &Config,
        access: &Access,
    ) -> Result<Self, Failure> {
        let mut watchdog = Watchdog::new(address.to_string());
        let url = match &address.service {
            Service::McpHttp(url) => url,
            Service::McpStdio(words) => {
                let (child, pipes) =
                    Child::spawn(words, &address.dir(config), watchdog.meter.clone())?;
                watchdog.child = Some(child);
                return Self::shake_hands(pipes, watchdog, access).await;
            }
            _ => return Err(Error::failed(format!("{address} is not an MCP server")).into()),
        };
        watchdog.headers = http::headers(address, access)?;
        let (client, settings) = (http::client(url)?, http::settings(url, &watchdog.headers));
        match oauth::authorised(&client, url, &watchdog.headers).await? {
            Some(client) => {
                let transport =
                    StreamableHttpClientTransport::with_client(Rationed(client), settings);
                Self::shake_hands(transport, watchdog, access).await
            }
            None => {
                let transport =
                    StreamableHttpClientTransport::with_client(Rationed(client), settings);
                Self::shake_hands(transport, watchdog, access).await
            }
        }
    }

    async fn shake_hands(
        transport: impl Transport<RoleClient> + 'static,
        watchdog: Watchdog,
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
        let client = match watchdog.over(info.serve_with_lifecycle(transport, mode), 0).await? {
            Ok(client) => client,
            Err(cause) => return Err(watchdog.explain(&cause, cause.auth_challenge()).await),
        };
        let capabilities = client.peer_info().map(|peer| peer.capabilities.clone());
        let (capabilities, slots) =
            (capabilities.unwrap_or_default(), Semaphore::new(MCP_REQUESTS));
        Ok(Self { client, capabilities, watchdog, slots })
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
            let reply =
                self.watchdog.over(self.client.send_request(request.clone()), bytes).await?;
            let passing =
                reply.as_ref().err().and_then(|cause| http::passing(&self.watchdog.label, cause));
            passing.map_or(Ok(reply), Err)
        };
        match retrying(method != "tools/call", attempt).await.map_err(Error::from)? {
            Ok(result) => Ok(serde_json::to_value(result).unwrap_or_default()),
            Err(ServiceError::McpError(error)) => {
                let said = self.watchdog.quote(&error.message);
                let message = format!("{subject}: the server answered {}: {said}", error.code.0);
                Err(match error.code {
                    ErrorCode::METHOD_NOT_FOUND => Failure::Unsupported(Error::failed(message)),
                    _ if error.data.is_some_and(|data| data[crate::uri::WITHHELD] == true) => {
                        Error::refused(message).into()
                    }
                    ErrorCode::INVALID_PARAMS | ErrorCode::RESOURCE_NOT_FOUND => {
                        Failure::Missing(Error::refused(message))
                    }
                    _ => Error::failed(message).into(),
                })
            }
            Err(cause) => Err(self.watchdog.explain(&cause, cause.auth_challenge()).await),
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
        match &self.watchdog.child {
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
