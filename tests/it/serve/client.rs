//! `skilter serve` as a child process, and a bare-bones client that shows what is on the wire.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use crate::support::{Project, column};

pub const TOKEN: &str = "a-token-for-tests";
const MODERN: &str = "2026-07-28";
const PATIENCE: Duration = Duration::from_secs(20);

/// Waits until `done` holds.
#[track_caller]
pub fn eventually(mut done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !done() {
        assert!(start.elapsed() < PATIENCE, "it never happened");
        std::thread::sleep(Duration::from_millis(20));
    }
}

fn lines(stream: impl Read + Send + 'static) -> Receiver<String> {
    let (sender, receiver) = mpsc::channel();
    let mut lines = BufReader::new(stream).lines().map_while(Result::ok);
    std::thread::spawn(move || lines.try_for_each(|line| sender.send(line)));
    receiver
}

fn modern(method: &str, mut params: Value) -> Value {
    params["_meta"] = json!({
        "io.modelcontextprotocol/protocolVersion": MODERN,
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
}

fn initialize() -> Value {
    let client = json!({"name": "test", "version": "1"});
    json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client})
}

/// What tests ask of a server, over either transport.
pub trait Client {
    /// The whole reply.
    fn send(&self, method: &str, params: Value) -> Value;

    #[track_caller]
    fn ask(&self, method: &str, params: Value) -> Value {
        let mut reply = self.send(method, params);
        assert!(reply["result"].is_object(), "{reply}");
        reply["result"].take()
    }

    fn error_code(&self, method: &str, params: Value) -> Value {
        self.send(method, params)["error"]["code"].take()
    }

    fn names(&self) -> Vec<String> {
        column(&self.ask("skills/list", json!({}))["skills"], "/frontmatter/name")
    }

    fn tools(&self) -> Vec<String> {
        column(&self.ask("tools/list", json!({}))["tools"], "/name")
    }

    #[track_caller]
    fn read(&self, uri: &str) -> Vec<u8> {
        let content = &self.ask("resources/read", json!({"uri": uri}))["contents"][0];
        match content["text"].as_str() {
            Some(text) => text.into(),
            None => BASE64_STANDARD.decode(content["blob"].as_str().unwrap()).unwrap(),
        }
    }

    #[track_caller]
    fn text(&self, uri: &str) -> String {
        String::from_utf8(self.read(uri)).unwrap()
    }

    /// A tool's text, as an error if it reports one.
    #[track_caller]
    fn call(&self, tool: &str, arguments: Value) -> Result<String, String> {
        let result = self.ask("tools/call", json!({"name": tool, "arguments": arguments}));
        let text = result["content"][0]["text"].as_str().unwrap().to_owned();
        if result["isError"] == true { Err(text) } else { Ok(text) }
    }
}

pub struct Http {
    pub url: String,
    pub child: Child,
    pub token: Option<&'static str>,
    log: Arc<Mutex<String>>,
    client: reqwest::Client,
}

impl Http {
    pub fn start(project: &Project, args: &str) -> Self {
        Self::spawn(project.command(&format!("serve {args} --http 0")), None)
    }

    pub fn with_token(project: &Project, args: &str) -> Self {
        Self::spawn(project.command(&format!("serve {args} --http 0")), Some(TOKEN))
    }

    pub fn spawn(mut command: Command, token: Option<&'static str>) -> Self {
        command.envs(token.map(|token| ("SKILTER_SERVE_TOKEN", token)));
        let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
        let (stderr, log) = (lines(child.stderr.take().unwrap()), Arc::<Mutex<String>>::default());
        let written = log.clone();
        std::thread::spawn(move || {
            stderr.iter().for_each(|line| *written.lock().unwrap() += &(line + "\n"))
        });
        let client = reqwest::Client::builder()
            .no_proxy()
            .tls_certs_only([])
            .timeout(PATIENCE)
            .build()
            .unwrap();
        let mut server = Self { url: String::new(), child, token, log, client };
        eventually(|| {
            server.log().contains("listening on ") || server.child.try_wait().unwrap().is_some()
        });
        let log = server.log();
        server.url =
            log.lines().find_map(|line| line.strip_prefix("listening on ")).expect(&log).into();
        server
    }

    pub fn log(&self) -> String {
        self.log.lock().unwrap().clone()
    }

    fn post(&self, message: &Value) -> reqwest::RequestBuilder {
        self.client
            .post(&self.url)
            .header("accept", "application/json, text/event-stream")
            .json(message)
    }

    /// A modern request, without the token.
    pub fn request(&self, method: &str, params: Value) -> reqwest::RequestBuilder {
        let name = params["uri"].as_str().or(params["name"].as_str()).unwrap_or_default();
        self.post(&modern(method, params.clone()))
            .header("mcp-protocol-version", MODERN)
            .header("mcp-method", method)
            .header("mcp-name", format!("=?base64?{}?=", BASE64_STANDARD.encode(name)))
    }

    /// Opens a legacy session, and returns its stream of notices.
    pub fn legacy_stream(&self) -> Events {
        let opening =
            json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": initialize()});
        let session =
            wait(async { self.post(&opening).send().await }).unwrap().headers()["mcp-session-id"]
                .clone();
        let opened = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
        assert_eq!(status(self.post(&opened).header("mcp-session-id", &session)), 202);
        Events::of(
            self.client
                .get(&self.url)
                .header("accept", "text/event-stream")
                .header("mcp-session-id", session),
        )
    }
}

impl Client for Http {
    fn send(&self, method: &str, params: Value) -> Value {
        let request = self
            .token
            .iter()
            .fold(self.request(method, params), |request, token| request.bearer_auth(token));
        wait(async { request.send().await.unwrap().json().await.unwrap() })
    }
}

impl Drop for Http {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn wait<T>(future: impl Future<Output = T>) -> T {
    static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());
    RUNTIME.block_on(future)
}

pub fn status(request: reqwest::RequestBuilder) -> u16 {
    wait(async { request.send().await.unwrap().status().as_u16() })
}

/// A stream of server-sent events.
pub struct Events(reqwest::Response, String);

impl Events {
    pub fn of(request: reqwest::RequestBuilder) -> Self {
        Self(wait(async { request.send().await.unwrap() }), String::new())
    }

    /// Reads on until `text` has come, and returns all that has.
    pub fn until(&mut self, text: &str) -> &str {
        while !self.1.contains(text) {
            self.1 += str::from_utf8(&wait(self.0.chunk()).unwrap().unwrap()).unwrap();
        }
        &self.1
    }
}

pub struct Piped {
    pub child: Child,
    lines: Receiver<String>,
    notices: Mutex<String>,
    legacy: bool,
}

impl Piped {
    pub fn modern(project: &Project, args: &str) -> Self {
        Self::spawn(project.command(&format!("serve {args}")))
    }

    pub fn legacy(project: &Project, args: &str) -> Self {
        let mut server = Self::modern(project, args);
        server.legacy = true;
        server.ask("initialize", initialize());
        server.write(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        server
    }

    pub fn spawn(mut command: Command) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        Self {
            lines: lines(child.stdout.take().unwrap()),
            child,
            notices: Mutex::default(),
            legacy: false,
        }
    }

    fn write(&self, message: &Value) {
        self.child.stdin.as_ref().unwrap().write_all(format!("{message}\n").as_bytes()).unwrap();
    }

    /// Sends a request whose reply is not waited for.
    pub fn begin(&self, method: &str, params: Value) {
        let mut request = modern(method, params);
        request["id"] = "begun".into();
        self.write(&request);
    }

    /// Waits for a notice that holds `text`.
    pub fn notice(&self, text: &str) {
        let mut notices = self.notices.lock().unwrap();
        while !notices.contains(text) {
            *notices += &self.lines.recv_timeout(PATIENCE).unwrap();
        }
    }
}

impl Client for Piped {
    fn send(&self, method: &str, params: Value) -> Value {
        self.write(&match self.legacy {
            true => json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}),
            false => modern(method, params),
        });
        loop {
            let line = self.lines.recv_timeout(PATIENCE).unwrap();
            let message: Value = serde_json::from_str(&line).unwrap();
            if message.get("method").is_none() {
                return message;
            }
            *self.notices.lock().unwrap() += &line;
        }
    }
}

impl Drop for Piped {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
