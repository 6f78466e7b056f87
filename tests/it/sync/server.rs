//! An MCP server on loopback whose every reply a test can rewrite.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard};

use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router, routing};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use skilter::digest::Digest;
use skilter::path::uri_encoded;
use skilter::skill::Document;
use tokio::runtime::Runtime;

use crate::support::{Project, Run, skill_md};

/// A result, or an error's code. [`SILENCE`] is never answered, and the next two are statuses.
pub type Reply = Result<Value, i32>;
pub const SILENCE: i32 = 0;
pub const BUSY: i32 = 429;
pub const FORBIDDEN: i32 = 403;
type Twist = Box<dyn FnMut(&str, &Value, &mut Reply) + Send>;

#[derive(Default)]
pub struct State {
    files: BTreeMap<String, Vec<u8>>,
    twist: Option<Twist>,
    requests: Vec<(Value, HeaderMap)>,
    /// The bearer token to demand.
    pub token: Option<String>,
}

pub struct Server {
    pub url: String,
    state: Arc<Mutex<State>>,
    _runtime: Runtime,
}

impl Server {
    pub fn start() -> Self {
        Self::with_routes(|_, _| Router::new())
    }

    /// `routes` is given the origin, and adds to what is served there.
    pub fn with_routes(routes: impl FnOnce(&str, Arc<Mutex<State>>) -> Router) -> Self {
        let runtime = Runtime::new().unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let origin = format!("http://{}", listener.local_addr().unwrap());
        let state = Arc::new(Mutex::new(State::default()));
        let shared = state.clone();
        let handle = async move |headers, Json(request)| {
            let response = shared.lock().unwrap().respond(request, headers);
            match response {
                Some(response) => response,
                None => std::future::pending().await,
            }
        };
        let app = routes(&origin, state.clone()).route("/mcp", routing::post(handle));
        runtime.spawn(axum::serve(listener, app).into_future());
        Self { url: origin + "/mcp", state, _runtime: runtime }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn file(&self, path: &str, bytes: impl Into<Vec<u8>>) -> &Self {
        self.state().files.insert(format!("skill://{}", uri_encoded(path)), bytes.into());
        self
    }

    pub fn skill(&self, path: &str, body: &str) -> &Self {
        self.file(&format!("{path}/SKILL.md"), skill_md(path.rsplit('/').next().unwrap(), body))
    }

    pub fn delete(&self, path: &str) -> &Self {
        self.state().files.retain(|uri, _| !uri.starts_with(&format!("skill://{path}")));
        self
    }

    /// Lets `twist` see each method and its parameters, and change the reply.
    pub fn twist(&self, twist: impl FnMut(&str, &Value, &mut Reply) + Send + 'static) -> &Self {
        self.state().twist = Some(Box::new(twist));
        self
    }

    /// Rewrites the entry of the skill `name`, wherever it is sent.
    pub fn twist_entry(&self, name: &'static str, twist: impl Fn(&mut Value) + Send + 'static) {
        self.twist(move |method, _, reply| {
            let entries = match (method, reply) {
                ("skills/list", Ok(list)) => list["skills"].as_array_mut().unwrap(),
                ("skills/get", Ok(one)) => std::slice::from_mut(&mut one["skill"]),
                _ => return,
            };
            entries
                .iter_mut()
                .filter(|entry| entry["frontmatter"]["name"] == name)
                .for_each(&twist);
        });
    }

    pub fn sync(&self, project: &Project, args: &str) -> Run {
        project.run(&format!("sync {} {args}", self.url))
    }

    /// The URI in each request of `method` so far.
    pub fn asked(&self, method: &str) -> Vec<String> {
        let state = self.state();
        let requests = state.requests.iter().filter(|(request, _)| request["method"] == method);
        requests
            .map(|(request, _)| request["params"]["uri"].as_str().unwrap_or("").into())
            .collect()
    }

    /// The values that the header `name` had so far, with "" for a request without it.
    pub fn header(&self, name: &str) -> Vec<String> {
        let value = |(_, headers): &(Value, HeaderMap)| {
            headers.get(name).map_or("", |value| value.to_str().unwrap()).to_owned()
        };
        Vec::from_iter(self.state().requests.iter().map(value).collect::<BTreeSet<_>>())
    }

    pub fn was_reached(&self) -> bool {
        !self.state().requests.is_empty()
    }

    pub fn forget(&self) {
        self.state().requests.clear();
    }
}

impl State {
    fn respond(&mut self, request: Value, headers: HeaderMap) -> Option<Response> {
        let sent = headers.get("authorization").map(|value| value.to_str().unwrap().to_owned());
        self.requests.push((request.clone(), headers));
        if self.token.as_ref().is_some_and(|token| sent != Some(format!("Bearer {token}"))) {
            let challenge = [("www-authenticate", "Bearer realm=\"skills\"")];
            return Some((StatusCode::UNAUTHORIZED, challenge).into_response());
        }
        let Some(id) = request.get("id") else { return Some(StatusCode::ACCEPTED.into_response()) };
        let (method, params) = (request["method"].as_str().unwrap(), &request["params"]);
        let mut reply = self.answer(method, params["uri"].as_str().unwrap_or(""));
        if let Some(twist) = &mut self.twist {
            twist(method, params, &mut reply);
        }
        let message = match reply {
            Ok(result) => json!({"jsonrpc": "2.0", "id": id, "result": result}),
            Err(SILENCE) => return None,
            Err(FORBIDDEN) => return Some(StatusCode::FORBIDDEN.into_response()),
            Err(BUSY) => {
                return Some(
                    (StatusCode::TOO_MANY_REQUESTS, [("retry-after", "0")]).into_response(),
                );
            }
            Err(code) => {
                let message = format!("no \u{1b}[2J for {}", sent.unwrap_or_default());
                json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}})
            }
        };
        Some(Json(message).into_response())
    }

    fn answer(&self, method: &str, uri: &str) -> Reply {
        let skills = json!({"io.modelcontextprotocol/skills": {"directoryRead": true}});
        let capabilities = json!({"resources": {}, "tools": {}, "extensions": skills});
        Ok(match method {
            "server/discover" => json!({
                "resultType": "complete", "ttlMs": 0, "cacheScope": "private",
                "supportedVersions": ["2026-07-28"], "capabilities": capabilities,
            }),
            "initialize" => json!({
                "protocolVersion": "2025-11-25", "capabilities": capabilities,
                "serverInfo": {"name": "../chosen-by-the-server", "version": "1"},
            }),
            "skills/list" => {
                json!({"skills": self.files.keys().filter_map(|uri| self.entry(uri)).collect::<Value>()})
            }
            "skills/get" => json!({"skill": self.entry(uri).ok_or(-32602)?}),
            "resources/list" => {
                json!({"resources": self.files.keys().map(|uri| json!({"uri": uri, "name": uri})).collect::<Value>()})
            }
            "resources/read" => {
                let blob = BASE64_STANDARD.encode(self.files.get(uri).ok_or(-32602)?);
                json!({"contents": [{"uri": uri, "blob": blob}]})
            }
            "resources/directory/read" => {
                let below =
                    self.files.keys().filter_map(|file| file.strip_prefix(&format!("{uri}/")));
                let names: BTreeSet<_> =
                    below.filter_map(|rest| rest.split_inclusive('/').next()).collect();
                let child = |name: &str| match name.strip_suffix('/') {
                    Some(dir) => {
                        json!({"uri": format!("{uri}/{dir}"), "name": dir, "mimeType": "inode/directory"})
                    }
                    None => json!({"uri": format!("{uri}/{name}"), "name": name}),
                };
                json!({"resources": names.into_iter().map(child).collect::<Value>()})
            }
            _ => return Err(-32601),
        })
    }

    fn entry(&self, uri: &str) -> Option<Value> {
        let root = uri.strip_suffix("SKILL.md")?;
        let frontmatter = Document::parse(self.files.get(uri)?).to_json();
        let files = self.files.iter().filter(|(file, _)| file.starts_with(root));
        let resources = files.map(
            |(uri, bytes)| json!({"uri": uri, "size": bytes.len(), "digest": Digest::of(bytes)}),
        );
        Some(
            json!({"uri": uri, "frontmatter": frontmatter, "resources": resources.collect::<Value>()}),
        )
    }
}
