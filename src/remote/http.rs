//! The one HTTP layer: time-outs, bounded concurrency, capped replies, redirects and credentials.

use std::collections::HashMap;
use std::fmt::Display;
use std::time::Duration;

use bytes::{Bytes, BytesMut};
use futures::{Stream, StreamExt};
use reqwest::header::{CONTENT_LENGTH, HeaderMap, HeaderValue, LOCATION};
use reqwest::{Client, ClientBuilder, Method, Request, RequestBuilder, Response, StatusCode};
use serde::de::DeserializeOwned;
use serde_json::Value as Json;
use tokio::sync::{Mutex, Semaphore};
use tokio::time::timeout;
use url::{Origin, Url};

use super::credential::{Credential, header_value, redacted, variable};
use super::retry::{Failure, retrying};
use super::{CONCURRENCY, is_loopback, web_url};
use crate::error::{Error, Result};
use crate::limits::{
    CONNECT_TIMEOUT, REDIRECTS, REPLY_BYTES, SILENCE_TIMEOUT, SLOWEST_UPLOAD, SMALL_REPLY_BYTES,
    TRANSFER_TIMEOUT,
};
use crate::text;

pub const USER_AGENT: &str = concat!("skilter/", env!("CARGO_PKG_VERSION"));

/// A client for the origin of `url`, with the system's proxies and certificates.
/// It follows no redirect, since it could not tell which headers are credentials.
pub fn client_builder(url: &Url) -> ClientBuilder {
    let mut builder = Client::builder()
        .user_agent(USER_AGENT)
        .connect_timeout(CONNECT_TIMEOUT)
        .redirect(reqwest::redirect::Policy::none());
    if is_local(url) {
        builder = builder.no_proxy();
    }
    if url.scheme() == "http" {
        // Loading the system's certificates takes longer than a loopback request.
        builder = builder.tls_certs_only([]);
    }
    builder
}

fn is_local(url: &Url) -> bool {
    url.host_str().is_some_and(is_loopback)
}

/// Requests to one service.
pub struct Http {
    base: Url,
    credential: Option<Credential>,
    /// Sent to the origin of `base` only.
    headers: HeaderMap,
    clients: Mutex<HashMap<Origin, Client>>,
    slots: Semaphore,
}

/// A successful answer.
pub struct Reply {
    /// Where it came from, after redirects.
    pub url: Url,
    pub body: Bytes,
}

impl Http {
    pub fn new(base: Url, credential: Option<Credential>) -> Self {
        let headers = credential.iter().map(|c| (c.header.clone(), c.value.clone())).collect();
        let slots = Semaphore::new(CONCURRENCY);
        Self { base, credential, headers, clients: Mutex::default(), slots }
    }

    #[must_use]
    pub fn with_header(mut self, name: &'static str, value: &'static str) -> Self {
        self.headers.insert(name, HeaderValue::from_static(value));
        self
    }

    /// Adds the header `name` if the environment variable `source` is set.
    pub fn with_header_from(mut self, name: &'static str, source: &str) -> Result<Self> {
        if let Some(value) = variable(source) {
            self.headers.insert(name, header_value(source, &value)?);
        }
        Ok(self)
    }

    /// The URL below the base. Each segment stays one segment, whatever id a host made up.
    pub fn url(&self, segments: &[&str]) -> Result<Url> {
        if let Some(odd) = segments.iter().find(|segment| matches!(**segment, "" | "." | "..")) {
            return Err(Error::failed(format!("`{odd}` cannot be an id")));
        }
        let mut url = self.base.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().extend(segments);
        }
        Ok(url)
    }

    /// Reads a JSON answer; `None` if the host says that there is no such thing.
    pub async fn get<T: DeserializeOwned>(&self, url: Url) -> Result<Option<T>> {
        let reply = self.send(Method::GET, url, false, |request| request).await;
        absent_as_none(reply)?.map(|reply| self.parse(&reply)).transpose()
    }

    /// As [`Self::get`], for something that has to exist.
    pub async fn require<T: DeserializeOwned>(&self, url: Url) -> Result<T> {
        let reply = self.send(Method::GET, url, false, |request| request).await;
        self.parse(&reply.map_err(|failure| failure.error)?)
    }

    /// Reads a file, following redirects to other origins without the credential.
    pub async fn download(&self, url: Url, accept: &str) -> Result<Option<Reply>> {
        let reply = self.send(Method::GET, url, true, |request| request.header("accept", accept));
        absent_as_none(reply.await)
    }

    /// Sends a change. One that may have been carried out is not repeated: its error is
    /// [in doubt](Error::is_in_doubt), and the caller looks before it sends again.
    pub async fn write(
        &self,
        method: Method,
        url: Url,
        body: impl Fn(RequestBuilder) -> RequestBuilder,
    ) -> Result<Reply, Failure> {
        self.send(method, url, false, body).await
    }

    /// What is gone already counts as deleted, which makes this safe to repeat.
    pub async fn delete(&self, url: Url) -> Result<()> {
        absent_as_none(self.send(Method::DELETE, url, false, |request| request).await).map(drop)
    }

    pub fn parse<T: DeserializeOwned>(&self, reply: &Reply) -> Result<T> {
        serde_json::from_slice(&reply.body).map_err(|cause| {
            self.error(&reply.url, format!("gave an answer of an unknown shape: {cause}"))
                .with_help("check the remote's base URL")
        })
    }

    async fn send(
        &self,
        method: Method,
        url: Url,
        may_leave: bool,
        body: impl Fn(RequestBuilder) -> RequestBuilder,
    ) -> Result<Reply, Failure> {
        let _slot = self.slots.acquire().await;
        let attempt = || async {
            let mut url = self.check_hop(&self.base, url.as_str())?;
            let mut at_home = true;
            for _ in 0..=REDIRECTS {
                at_home &= url.origin() == self.base.origin();
                let client = self.client(&url).await?;
                let headers = if at_home { self.headers.clone() } else { HeaderMap::new() };
                let request = body(client.request(method.clone(), url.clone()).headers(headers));
                let request = request.build().map_err(|cause| self.broken(&url, cause))?;
                let response = self.execute(&client, request).await?;
                let location = response.headers().get(LOCATION).and_then(|to| to.to_str().ok());
                let Some(location) = location.filter(|_| response.status().is_redirection()) else {
                    return self.read(response, at_home).await;
                };
                let next = self.check_hop(&url, location)?;
                if method != Method::GET || !(may_leave || next.origin() == url.origin()) {
                    let error = self.error(&url, format!("redirects to {}", shown(&next)));
                    let help =
                        "credentials follow no redirect: if you trust it, make it the base URL";
                    return Err(error.with_help(help).into());
                }
                url = next;
            }
            Err(self.error(&url, format!("redirects more than {REDIRECTS} times")).into())
        };
        retrying(matches!(method, Method::GET | Method::DELETE), attempt).await
    }

    /// Resolves where a host points, which is neither plain http nor, from outside, this machine.
    fn check_hop(&self, from: &Url, to: &str) -> Result<Url> {
        let next = from.join(to).map_err(|_| self.error(from, "points to an invalid URL"))?;
        if is_local(&next) && !is_local(from) {
            return Err(self.error(from, "points to an address on this machine"));
        }
        web_url(next.as_str())
    }

    async fn client(&self, url: &Url) -> Result<Client, Failure> {
        let mut clients = self.clients.lock().await;
        if let Some(client) = clients.get(&url.origin()) {
            return Ok(client.clone());
        }
        let client = client_builder(url).timeout(TRANSFER_TIMEOUT).build();
        let client = client.map_err(|cause| self.broken(url, cause))?;
        Ok(clients.entry(url.origin()).or_insert(client).clone())
    }

    async fn execute(&self, client: &Client, request: Request) -> Result<Response, Failure> {
        let url = request.url().clone();
        let declared = request.headers().get(CONTENT_LENGTH).and_then(|n| n.to_str().ok());
        let held = || Some(request.body()?.as_bytes()?.len() as u64);
        let size = declared.and_then(|n| n.parse().ok()).or_else(held).unwrap_or(0);
        let patience = SILENCE_TIMEOUT + Duration::from_secs(size / SLOWEST_UPLOAD);
        match timeout(patience, client.execute(request)).await {
            Ok(response) => response.map_err(|cause| self.broken(&url, cause)),
            Err(_) => Err(Failure::silent(shown(&url))),
        }
    }

    async fn read(&self, response: Response, at_home: bool) -> Result<Reply, Failure> {
        let (url, status) = (response.url().clone(), response.status());
        let headers = response.headers().clone();
        let body = read_capped(shown(&url), response.content_length(), response.bytes_stream());
        if status.is_success() {
            return Ok(Reply { body: body.await?, url });
        }
        let said = host_message(&body.await.unwrap_or_default());
        let error = self.error(&url, format!("answered {}{said}", status_line(status)));
        let error = match (status.as_u16(), self.credential.as_ref().filter(|_| at_home)) {
            (401 | 403, Some(Credential { variable, .. })) => error
                .with_help(format!("set {variable} to a valid token with the right to do this")),
            (401 | 403, None) => error.with_help("no credential was sent to this origin"),
            (404, _) => error.with_help("check the id and the remote's base URL"),
            (413, _) => error.with_help("move large files out, or list them in .skillignore"),
            _ => error,
        };
        Err(Failure::answered(error, status, &headers))
    }

    fn broken(&self, url: &Url, cause: reqwest::Error) -> Failure {
        Failure::broken(self.error(url, format!("gave no answer: {}", root_cause(&cause))), &cause)
    }

    /// Hosts quote the token back in their messages, so it is struck out before any is cut short.
    fn error(&self, url: &Url, what: impl Display) -> Error {
        let message = format!("{} {what}", shown(url));
        Error::failed(redacted(&message, self.credential.iter().map(|c| c.token.as_str())))
    }
}

/// The innermost error, which is the one that says "connection refused" or names a certificate.
pub fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}

/// Held while a reply of more than [`SMALL_REPLY_BYTES`] arrives.
pub static LARGE_REPLY: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());

/// Collects a body of at most [`REPLY_BYTES`], which `origin` said would be `declared` long.
pub async fn read_capped<E: std::error::Error + 'static>(
    origin: impl Display,
    declared: Option<u64>,
    chunks: impl Stream<Item = Result<Bytes, E>>,
) -> Result<Bytes, Failure> {
    let mut chunks = std::pin::pin!(chunks);
    let (mut body, mut alone) = (BytesMut::new(), None);
    while declared.unwrap_or(0).max(body.len() as u64) <= REPLY_BYTES {
        if alone.is_none() && body.len() as u64 > SMALL_REPLY_BYTES {
            alone = Some(LARGE_REPLY.lock().await);
        }
        match timeout(SILENCE_TIMEOUT, chunks.next()).await {
            Ok(Some(Ok(chunk))) => body.extend_from_slice(&chunk),
            Ok(None) => return Ok(body.freeze()),
            Ok(Some(Err(cause))) => {
                let message = format!("the answer of {origin} broke off: {}", root_cause(&cause));
                return Err(Failure::cut_off(Error::failed(message)));
            }
            Err(_) => return Err(Failure::silent(origin)),
        }
    }
    Err(Error::failed(format!("the answer of {origin} is over {}", text::size(REPLY_BYTES))).into())
}

/// The query is left out, since a signed link holds its secret there.
fn shown(url: &Url) -> String {
    format!("{}{}", url.origin().ascii_serialization(), url.path())
}

fn status_line(status: StatusCode) -> String {
    let reason = status.canonical_reason().unwrap_or_default();
    format!("{} {reason}", status.as_u16()).trim_end().to_owned()
}

/// The message in an error's body, after a colon. A proxy's HTML page adds nothing to its status.
fn host_message(body: &[u8]) -> String {
    let message = match serde_json::from_slice::<Json>(body) {
        Ok(json) => ["/error/message", "/message", "/error"]
            .iter()
            .find_map(|pointer| json.pointer(pointer)?.as_str().map(String::from)),
        Err(_) => text::as_text(body).map(|text| text.trim().to_owned()),
    };
    let message = message.filter(|text| !text.is_empty() && !text.starts_with('<'));
    message.map(|text| format!(": {text}")).unwrap_or_default()
}

pub fn absent_as_none<T>(result: Result<T, Failure>) -> Result<Option<T>> {
    match result {
        Err(failure) if failure.status == Some(StatusCode::NOT_FOUND) => Ok(None),
        result => Ok(Some(result?)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(base: &str) -> Http {
        Http::new(base.parse().unwrap(), None)
    }

    #[test]
    fn an_id_stays_one_segment() {
        let http = at("https://example.com/v1/");
        let url = http.url(&["skills", "a/../b?c#d"]).unwrap();
        assert_eq!(url.path(), "/v1/skills/a%2F..%2Fb%3Fc%23d");
        assert!(http.url(&["skills", ".."]).is_err());
    }

    #[test]
    fn a_host_cannot_point_to_plain_http_or_to_this_machine() {
        let http = at("https://example.com");
        assert!(http.check_hop(&http.base, "https://cdn.example.com/a.zip").is_ok());
        assert!(http.check_hop(&http.base, "http://example.com/a.zip").is_err());
        assert!(http.check_hop(&http.base, "https://localhost/a.zip").is_err());
    }
}
