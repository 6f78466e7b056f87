//! The part of the OCI distribution API that pushing and pulling need, behind a token service as
//! on the hosted registries. Like a real registry, it lets any tag be overwritten.

use std::collections::BTreeMap;
use std::io::Read;

use axum::body::Bytes;
use axum::response::{IntoResponse, Response};
use base64::prelude::*;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{Files, Request, Service, TOKEN, reply, status};

const MANIFEST: &str = "application/vnd.oci.image.manifest.v1+json";
const PAGE: usize = 50;

#[derive(Default)]
pub struct Registry {
    blobs: BTreeMap<(String, String), Bytes>,
    /// Manifests by repository, then by tag and by digest.
    pub manifests: BTreeMap<String, BTreeMap<String, Bytes>>,
    /// Many hosted registries have no catalog.
    pub hides_catalog: bool,
}

impl Service for Registry {
    fn handle(&mut self, request: &Request) -> Response {
        if request.path == "/token" {
            let login = format!("Basic {}", BASE64_STANDARD.encode(format!("ci:{TOKEN}")));
            return match request.header("authorization") {
                Some(sent) if sent == login => reply(200, json!({"token": TOKEN})),
                _ => error(401, "UNAUTHORIZED", "incorrect username or password"),
            };
        }
        if !request.has_bearer() {
            let host = request.header("host").unwrap_or_default();
            let challenge = format!("Bearer realm=\"http://{host}/token\",service=\"stand-in\"");
            let refusal = error(401, "UNAUTHORIZED", "authentication required");
            return ([("www-authenticate", challenge)], refusal).into_response();
        }
        match request.segments().as_slice() {
            ["v2", "_catalog"] if !self.hides_catalog => {
                reply(200, json!({"repositories": page(request, self.manifests.keys())}))
            }
            ["v2", repo @ .., "tags", "list"] => {
                let all = self.manifests.get(&repo.join("/")).into_iter().flat_map(BTreeMap::keys);
                let tags = page(request, all.filter(|tag| !tag.starts_with("sha256:")));
                reply(200, json!({"name": repo.join("/"), "tags": tags}))
            }
            ["v2", repo @ .., "blobs", id] => self.blob(request, repo.join("/"), id),
            ["v2", repo @ .., "manifests", tag] => self.manifest(request, repo.join("/"), tag),
            _ => error(404, "UNSUPPORTED", "not found"),
        }
    }

    fn skills(&self) -> Vec<(String, Files)> {
        let live = |(repo, tags): (&String, &BTreeMap<String, Bytes>)| {
            let manifest: Value = serde_json::from_slice(tags.get("latest")?).ok()?;
            let layer = manifest["layers"][0]["digest"].as_str()?.to_owned();
            let name = repo.rsplit('/').next()?;
            let files = untar(&self.blobs[&(repo.clone(), layer)], name).expect("a skill's layer");
            Some((name.to_owned(), files))
        };
        self.manifests.iter().filter_map(live).collect()
    }
}

impl Registry {
    fn blob(&mut self, request: &Request, repo: String, id: &str) -> Response {
        let location = [("location", format!("/v2/{repo}/blobs/session?state=1"))];
        match (request.method.as_str(), id) {
            ("POST", "uploads") => (status(202), location).into_response(),
            ("PUT", "session") if request.query.get("digest") == Some(&digest(&request.body)) => {
                self.blobs.insert((repo, digest(&request.body)), request.body.clone());
                (status(201), location).into_response()
            }
            ("GET" | "HEAD", _) => match self.blobs.get(&(repo, id.to_owned())) {
                Some(blob) => blob.clone().into_response(),
                None => error(404, "BLOB_UNKNOWN", "blob unknown"),
            },
            _ => error(400, "DIGEST_INVALID", "digest did not match the content"),
        }
    }

    fn manifest(&mut self, request: &Request, repo: String, tag: &str) -> Response {
        if request.method == "PUT" {
            let manifest = request.json().unwrap_or_default();
            let is_held = |blob: &Value| {
                let id = blob["digest"].as_str().unwrap_or_default();
                self.blobs.contains_key(&(repo.clone(), id.to_owned()))
            };
            if tag.contains('+')
                || !is_held(&manifest["config"])
                || !is_held(&manifest["layers"][0])
            {
                return error(400, "MANIFEST_INVALID", "manifest invalid");
            }
            let tags = self.manifests.entry(repo).or_default();
            tags.insert(tag.to_owned(), request.body.clone());
            tags.insert(digest(&request.body), request.body.clone());
            return (status(201), [("location", request.path.clone())]).into_response();
        }
        let accepted = request.header("accept").is_some_and(|types| types.contains(MANIFEST));
        match self.manifests.get(&repo).and_then(|tags| tags.get(tag)) {
            Some(body) if accepted => {
                let headers = [
                    ("content-type", MANIFEST.to_owned()),
                    ("docker-content-digest", digest(body)),
                ];
                (headers, body.clone()).into_response()
            }
            _ => error(404, "MANIFEST_UNKNOWN", "manifest unknown"),
        }
    }
}

fn page<'a>(request: &Request, sorted: impl Iterator<Item = &'a String>) -> Vec<&'a String> {
    sorted.filter(|name| Some(*name) > request.query.get("last")).take(PAGE).collect()
}

fn untar(layer: &[u8], folder: &str) -> std::io::Result<Files> {
    let mut files = Files::new();
    for entry in tar::Archive::new(flate2::read::GzDecoder::new(layer)).entries()? {
        let mut entry = entry?;
        let path = entry.path()?.into_owned();
        let path = path.strip_prefix(folder).map_err(std::io::Error::other)?;
        entry.read_to_end(files.entry(path.to_string_lossy().into()).or_default())?;
    }
    Ok(files)
}

fn digest(bytes: &[u8]) -> String {
    format!("sha256:{}", hex::encode(Sha256::digest(bytes)))
}

fn error(status: u16, code: &str, message: &str) -> Response {
    reply(status, json!({"errors": [{"code": code, "message": message}]}))
}
