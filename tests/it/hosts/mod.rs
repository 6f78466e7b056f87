//! Loopback stand-ins for the hosting services, written from their documentation.
//!
//! Each enforces its service's documented rules. This module adds what they share: the server,
//! a log of requests, latency and injected faults.

mod anthropic;
mod hasmcp;
mod openai;
mod registry;
mod upload;

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::extract::{DefaultBodyLimit, FromRequest, Multipart, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use serde_json::Value;

pub use anthropic::Anthropic;
pub use hasmcp::{HasMcp, OTHER_PROVIDER, PROVIDER, SERVER};
pub use openai::OpenAi;
pub use registry::Registry;

/// The only credential that the stand-ins accept.
pub const TOKEN: &str = "stand-in-credential-7f3a9c";

/// A skill's files by path.
pub type Files = BTreeMap<String, Vec<u8>>;

/// One service's routes and state.
pub trait Service: Send + 'static {
    fn handle(&mut self, request: &Request) -> Response;

    /// Each skill's name and live files. A name held twice appears twice.
    fn skills(&self) -> Vec<(String, Files)>;
}

#[derive(Clone)]
pub struct Request {
    pub method: String,
    pub path: String,
    pub query: HashMap<String, String>,
    pub headers: HeaderMap,
    pub body: Bytes,
    pub parts: Vec<Part>,
}

#[derive(Clone)]
pub struct Part {
    pub name: String,
    pub filename: Option<String>,
    pub bytes: Bytes,
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn is_write(&self) -> bool {
        !matches!(self.method.as_str(), "GET" | "HEAD")
    }

    fn has_bearer(&self) -> bool {
        self.header("authorization") == Some(&format!("Bearer {TOKEN}"))
    }

    fn segments(&self) -> Vec<&str> {
        self.path.trim_matches('/').split('/').collect()
    }

    fn json(&self) -> Option<Value> {
        serde_json::from_slice(&self.body).ok()
    }

    /// The `limit` parameter, unless it is outside `1..=most`.
    fn limit(&self, most: usize) -> Option<usize> {
        let limit = self.query.get("limit").map_or(Ok(20), |n| n.parse());
        limit.ok().filter(|n| (1..=most).contains(n))
    }

    async fn read(request: axum::extract::Request) -> Option<Self> {
        let (head, body) = request.into_parts();
        let body = axum::body::to_bytes(body, usize::MAX).await.ok()?;
        let query = head.uri.query().unwrap_or_default().as_bytes();
        let mut request = Self {
            method: head.method.to_string(),
            path: head.uri.path().to_owned(),
            query: url::form_urlencoded::parse(query).into_owned().collect(),
            headers: head.headers.clone(),
            body: body.clone(),
            parts: Vec::new(),
        };
        let whole = axum::extract::Request::from_parts(head, Body::from(body));
        if let Ok(mut form) = Multipart::from_request(whole, &()).await {
            while let Some(field) = form.next_field().await.ok()? {
                request.parts.push(Part {
                    name: field.name()?.to_owned(),
                    filename: field.file_name().map(str::to_owned),
                    bytes: field.bytes().await.ok()?,
                });
            }
        }
        Some(request)
    }
}

/// What to do in place of answering properly.
#[derive(Clone)]
pub enum Fault {
    /// Answer with this status, headers and body, and change nothing.
    Reply(u16, Vec<(&'static str, String)>, String),
    /// Carry the request out, then close the connection without a word.
    LoseReply,
    /// Carry the request out, then answer 504, as a gateway that gave up waiting would.
    GatewayTimeout,
}

impl Fault {
    pub fn status(status: u16, body: &str) -> Self {
        Self::Reply(status, Vec::new(), body.to_owned())
    }
}

type Matcher = Box<dyn Fn(&Request) -> bool + Send>;

pub struct Shared<S> {
    pub service: S,
    pub log: Vec<Request>,
    pub latency: Duration,
    pub most_at_once: usize,
    in_flight: usize,
    faults: Vec<(Matcher, Fault, usize)>,
}

/// A service listening on a loopback port until it is dropped.
pub struct Host<S> {
    pub url: String,
    shared: Arc<Mutex<Shared<S>>>,
    _runtime: tokio::runtime::Runtime,
}

impl<S: Service> Host<S> {
    pub fn start(service: S) -> Self {
        let shared = Arc::new(Mutex::new(Shared {
            service,
            log: Vec::new(),
            latency: Duration::ZERO,
            most_at_once: 0,
            in_flight: 0,
            faults: Vec::new(),
        }));
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()
            .expect("a runtime");
        let bind = tokio::net::TcpListener::bind("127.0.0.1:0");
        let listener = runtime.block_on(bind).expect("a free port");
        let url = format!("http://{}", listener.local_addr().expect("an address"));
        let router = axum::Router::new()
            .fallback(answer::<S>)
            .layer(DefaultBodyLimit::disable())
            .with_state(shared.clone());
        runtime.spawn(axum::serve(listener, router).into_future());
        Self { url, shared, _runtime: runtime }
    }

    pub fn state(&self) -> MutexGuard<'_, Shared<S>> {
        self.shared.lock().expect("no handler panicked")
    }

    /// Meets the next `times` requests that `matches` picks with `fault`.
    pub fn fail(
        &self,
        times: usize,
        matches: impl Fn(&Request) -> bool + Send + 'static,
        fault: Fault,
    ) {
        self.state().faults.push((Box::new(matches), fault, times));
    }

    /// The writes received since the last call, which also empties the log.
    pub fn take_writes(&self) -> Vec<Request> {
        let log = std::mem::take(&mut self.state().log);
        log.into_iter().filter(Request::is_write).collect()
    }

    pub fn skills(&self) -> Vec<(String, Files)> {
        let mut skills = self.state().service.skills();
        skills.sort();
        skills
    }

    pub fn names(&self) -> Vec<String> {
        self.skills().into_iter().map(|(name, _)| name).collect()
    }
}

async fn answer<S: Service>(
    State(shared): State<Arc<Mutex<Shared<S>>>>,
    request: axum::extract::Request,
) -> Response {
    let Some(request) = Request::read(request).await else {
        return StatusCode::BAD_REQUEST.into_response();
    };
    let lock = || shared.lock().expect("no handler panicked");
    let (response, latency) = {
        let mut shared = lock();
        shared.in_flight += 1;
        shared.most_at_once = shared.most_at_once.max(shared.in_flight);
        (shared.respond(request), shared.latency)
    };
    if !latency.is_zero() {
        tokio::time::sleep(latency).await;
    }
    lock().in_flight -= 1;
    // Unwinding drops the connection's task, and skips the panic message.
    response.unwrap_or_else(|| std::panic::resume_unwind(Box::new(())))
}

impl<S: Service> Shared<S> {
    fn respond(&mut self, request: Request) -> Option<Response> {
        let fault =
            self.faults.iter_mut().find(|(matches, _, left)| *left > 0 && matches(&request)).map(
                |(_, fault, left)| {
                    *left -= 1;
                    fault.clone()
                },
            );
        self.log.push(request.clone());
        if let Some(Fault::Reply(code, headers, body)) = fault {
            let headers = axum::response::AppendHeaders(headers);
            return Some((status(code), headers, body).into_response());
        }
        let response = self.service.handle(&request);
        match fault {
            Some(Fault::LoseReply) => None,
            Some(_) => Some(status(504).into_response()),
            None => Some(response),
        }
    }
}

fn status(code: u16) -> StatusCode {
    StatusCode::from_u16(code).expect("a valid status")
}

fn reply(code: u16, body: Value) -> Response {
    (status(code), axum::Json(body)).into_response()
}

/// A static host, or the far end of a redirect: serves the files under a folder.
pub struct Static(pub std::path::PathBuf);

impl Service for Static {
    fn handle(&mut self, request: &Request) -> Response {
        let path = percent_encoding::percent_decode_str(&request.path[1..]).decode_utf8_lossy();
        match std::fs::read(self.0.join(&*path)) {
            Ok(bytes) => bytes.into_response(),
            Err(_) => StatusCode::NOT_FOUND.into_response(),
        }
    }

    fn skills(&self) -> Vec<(String, Files)> {
        Vec::new()
    }
}
