//! Streamable HTTP at `/mcp`: who may connect, and how the server stops.

use std::net::SocketAddr;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use axum::body::Body;
use axum::extract::Request;
use axum::http::{HeaderMap, StatusCode, header, request::Parts};
use axum::response::{IntoResponse, Response};
use axum::serve::ListenerExt;
use rmcp::RoleServer;
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use tokio::net::TcpListener;

use super::handler::Handler;
use super::shelf::Served;
use super::{Options, Server};
use crate::digest::Digest;
use crate::error::{Error, Result};
use crate::limits::SHUTDOWN_GRACE;

const LOOPBACK_HOSTS: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];

/// Who may reach a server over HTTP.
#[derive(Clone, Default)]
pub struct Exposure {
    /// The bearer token that every request must carry.
    pub token: Option<String>,
    /// Anyone may read, from any address, unless there is a token.
    pub public: bool,
    /// `Host` values to accept beside loopback's. Off loopback, none means any.
    pub hosts: Vec<String>,
    /// `Origin` values to accept beside loopback's.
    pub origins: Vec<String>,
}

/// A bound address whose exposure has been checked.
pub struct Listener {
    socket: TcpListener,
    address: SocketAddr,
    exposure: Exposure,
}

impl Listener {
    /// Binds `HOST:PORT`, or a bare port on loopback, unless that would expose too much.
    pub async fn bind(address: &str, exposure: Exposure, options: Options) -> Result<Self> {
        let cannot = |cause| {
            Error::failed(format!("cannot listen on {address}: {cause}")).with_help(
                "give HOST:PORT with a free port, such as 127.0.0.1:8080; port 0 picks one",
            )
        };
        let port = address.trim_start_matches(':').parse::<u16>();
        let full = port.map_or(address.to_owned(), |port| format!("127.0.0.1:{port}"));
        let resolved: Vec<_> = tokio::net::lookup_host(full).await.map_err(cannot)?.collect();
        exposure.check(&resolved, options)?;
        let socket = TcpListener::bind(&*resolved).await.map_err(cannot)?;
        Ok(Self { address: socket.local_addr().map_err(cannot)?, socket, exposure })
    }

    /// The address for clients, with the port that was picked.
    pub fn url(&self) -> String {
        format!("http://{}/mcp", self.address)
    }
}

impl Exposure {
    fn check(&self, addresses: &[SocketAddr], options: Options) -> Result<()> {
        if self.token.is_some() {
            Ok(())
        } else if options.writable || options.scripts {
            Err(Error::failed("over HTTP, --writable and --allow-scripts need a token")
                .with_help("set SKILTER_SERVE_TOKEN to a long random value"))
        } else if !self.public && addresses.iter().any(|address| !address.ip().is_loopback()) {
            Err(Error::failed("off loopback, anyone on the network could read the skills")
                .with_help("set SKILTER_SERVE_TOKEN, or pass --public if that is what you want"))
        } else {
            Ok(())
        }
    }

    fn config(&self, address: SocketAddr) -> StreamableHttpServerConfig {
        let local = |scheme| LOOPBACK_HOSTS.map(|host| format!("{scheme}://{host}:*"));
        let origins = ["http", "https"].into_iter().flat_map(local).chain(self.origins.clone());
        let config = StreamableHttpServerConfig::default()
            .with_json_response(true)
            .with_allowed_origins(origins);
        if self.hosts.is_empty() && !address.ip().is_loopback() {
            return config.disable_allowed_hosts();
        }
        let own = LOOPBACK_HOSTS.map(String::from).into_iter().chain([address.to_string()]);
        config.with_allowed_hosts(self.hosts.iter().cloned().chain(own))
    }
}

impl Server {
    /// Serves until `stop` resolves, and then lets the requests under way finish.
    pub async fn http(self, listener: Listener, stop: impl Future<Output = ()>) -> Result<()> {
        let Listener { socket, address, exposure } = listener;
        exposure.check(&[address], self.options)?;
        let config = exposure.config(address).with_max_request_body_bytes(self.request_bytes());
        let streams = config.cancellation_token.clone();
        let server = Arc::new(Self { public: exposure.public && exposure.token.is_none(), ..self });
        let shared = server.clone();
        let handler = move || Ok(Handler::new(shared.clone()));
        let endpoint = Arc::new(Endpoint {
            service: StreamableHttpService::new(handler, sessions(), config),
            token: exposure.token.map(|token| Digest::of(token.as_bytes())),
        });
        let answer =
            axum::routing::any(async move |request: Request| endpoint.answer(request).await);
        // Without this, each streamed reply waits 40 ms for a delayed acknowledgement.
        let socket = socket.tap_io(|stream| drop(stream.set_nodelay(true)));
        let serving = axum::serve(socket, axum::Router::new().route("/mcp", answer))
            .with_graceful_shutdown(server.stopping.clone().cancelled_owned());
        let serving = tokio::spawn(serving.into_future());
        stop.await;
        server.stop().await;
        // A legacy client's stream of notices never ends by itself.
        let _ = tokio::time::timeout(SHUTDOWN_GRACE, serving).await;
        streams.cancel();
        Ok(())
    }
}

/// Legacy sessions that forget each reply once it is sent. rmcp would keep them all for a minute,
/// so that a broken stream can be resumed, and memory would grow with the bytes served.
fn sessions() -> Arc<LocalSessionManager> {
    let mut sessions = LocalSessionManager::default();
    sessions.session_config.completed_cache_ttl = Duration::ZERO;
    sessions.session_config.sse_retry = None;
    sessions.into()
}

struct Endpoint {
    service: StreamableHttpService<Handler, LocalSessionManager>,
    /// Digests are compared, so the time that takes says nothing about the token.
    token: Option<Digest>,
}

impl Endpoint {
    async fn answer(&self, mut request: Request) -> Response {
        if self.token.is_some() && self.token != bearer(request.headers()) {
            let challenge = [(header::WWW_AUTHENTICATE, "Bearer")];
            let help = "send the server's token as `Authorization: Bearer TOKEN`\n";
            return (StatusCode::UNAUTHORIZED, challenge, help).into_response();
        }
        let lists =
            request.headers().get("mcp-method").is_some_and(|method| method == "skills/list");
        let splice = lists.then(Splice::default);
        if let Some(splice) = &splice {
            request.extensions_mut().insert(splice.clone());
        }
        let response = self.service.handle(request).await.map(Body::new);
        match splice.as_ref().and_then(|splice| splice.0.get()) {
            Some(page) => Splice::apply(response, page).await,
            None => response,
        }
    }
}

fn bearer(headers: &HeaderMap) -> Option<Digest> {
    let (scheme, token) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| Digest::of(token.trim().as_bytes()))
}

/// Carries a page of skills past rmcp, which would copy, check and serialise each entry again at
/// every request. The handler answers with an empty list, into which the ready JSON is put.
#[derive(Clone, Default)]
pub(super) struct Splice(Arc<OnceLock<Vec<Arc<Served>>>>);

impl Splice {
    pub fn of(context: &RequestContext<RoleServer>) -> Option<&Self> {
        context.extensions.get::<Parts>()?.extensions.get()
    }

    pub fn fill(&self, page: Vec<Arc<Served>>) {
        self.0.get_or_init(|| page);
    }

    async fn apply(response: Response, page: &[Arc<Served>]) -> Response {
        // Inside a JSON string the quotes would be escaped, so only the key itself matches.
        const OPENING: &[u8] = br#""skills":["#;
        let (head, body) = response.into_parts();
        let body = axum::body::to_bytes(body, usize::MAX).await.unwrap_or_default();
        let Some(at) = memchr::memmem::find(&body, OPENING) else {
            return (head, body).into_response();
        };
        let (before, after) = body.split_at(at + OPENING.len());
        let entries = page.iter().flat_map(|skill| [b",", skill.entry_json().as_bytes()]).skip(1);
        let pieces: Vec<_> = [before].into_iter().chain(entries).chain([after]).collect();
        Response::from_parts(head, pieces.concat().into())
    }
}
