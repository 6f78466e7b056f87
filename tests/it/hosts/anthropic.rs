//! Anthropic's Skills API. Like the real one, it makes a second skill when a name is posted twice.

use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use super::upload::Upload;
use super::{Files, Request, Service, TOKEN, reply};

const TIME: &str = "2027-01-02T10:00:00Z";
/// A page may be shorter than `limit`, so a client must follow `next_page`.
const PAGE: usize = 50;
const KEYS: [&str; 6] =
    ["name", "description", "license", "compatibility", "metadata", "allowed-tools"];

#[derive(Default)]
pub struct Anthropic {
    skills: Vec<Skill>,
    created: usize,
    /// Ends the listing after this many skills while claiming that there are no more.
    pub listing_stops_at: Option<usize>,
}

struct Skill {
    id: String,
    display_name: String,
    versions: Vec<Upload>,
}

impl Skill {
    fn version_id(&self, index: usize) -> String {
        format!("{}v{index}", self.id.replace("skill", "skver"))
    }

    fn view(&self) -> Value {
        json!({
            "type": "skill", "id": self.id, "display_name": self.display_name,
            "latest_version_id": self.version_id(self.versions.len() - 1),
            "source": {"type": "custom"}, "created_at": TIME, "updated_at": TIME,
        })
    }

    fn version_view(&self, index: usize) -> Value {
        let version = &self.versions[index];
        json!({
            "type": "skill_version", "id": self.version_id(index), "skill_id": self.id,
            "name": version.name, "description": version.description, "created_at": TIME,
        })
    }

    fn handle(&mut self, request: &Request, route: &[&str]) -> Response {
        let count = self.versions.len();
        let find = |id: &str| (0..count).find(|&index| self.version_id(index) == id);
        let found = match (request.method.as_str(), route) {
            ("GET", []) => Some(reply(200, self.view())),
            ("GET", ["versions"]) => {
                let versions = (0..count).rev().map(|index| self.version_view(index));
                Some(page(request, versions.collect()))
            }
            ("GET", ["versions", "latest"]) => Some(reply(200, self.version_view(count - 1))),
            ("GET", ["versions", id]) => find(id).map(|at| reply(200, self.version_view(at))),
            ("GET", ["versions", id, "content"]) => {
                find(id).map(|at| self.versions[at].zip().into_response())
            }
            ("POST", ["versions"]) => Some(match read_skill(request) {
                Ok(upload) if upload.name == self.versions[0].name => {
                    self.versions.push(upload);
                    reply(200, self.version_view(count))
                }
                Ok(_) => error(400, "a skill's name cannot change"),
                Err(message) => error(400, &message),
            }),
            _ => None,
        };
        found.unwrap_or_else(|| error(404, "not found"))
    }
}

impl Service for Anthropic {
    fn handle(&mut self, request: &Request) -> Response {
        if !request.has_bearer() && request.header("x-api-key") != Some(TOKEN) {
            return error(401, "invalid x-api-key");
        }
        if request.header("anthropic-version").is_none() {
            return error(400, "the anthropic-version header is required");
        }
        match (request.method.as_str(), request.segments().as_slice()) {
            ("GET", ["v1", "skills"]) => page(request, self.listing(request)),
            ("POST", ["v1", "skills"]) => self.create(request),
            (method, ["v1", "skills", id, rest @ ..]) => {
                match self.skills.iter().position(|skill| skill.id == *id) {
                    Some(index) if method == "DELETE" && rest.is_empty() => {
                        self.skills.remove(index);
                        reply(200, json!({"type": "skill_deleted", "skill_id": id, "id": id}))
                    }
                    Some(index) => self.skills[index].handle(request, rest),
                    None => error(404, "skill not found"),
                }
            }
            _ => error(404, "not found"),
        }
    }

    fn skills(&self) -> Vec<(String, Files)> {
        let live = self.skills.iter().filter_map(|s| s.versions.last().cloned());
        live.map(|upload| (upload.name, upload.files)).collect()
    }
}

impl Anthropic {
    /// Adds a skill as a colleague would in the console, and returns its id.
    pub fn add(&mut self, display_name: &str, skill_md: &str) -> String {
        let files = Files::from([("SKILL.md".to_owned(), skill_md.into())]);
        let upload = Upload::new(files).expect("a valid skill");
        self.insert(display_name.to_owned(), upload).id.clone()
    }

    fn insert(&mut self, display_name: String, upload: Upload) -> &Skill {
        self.created += 1;
        self.skills.push(Skill {
            id: format!("skill_{:04}", self.created),
            display_name,
            versions: vec![upload],
        });
        &self.skills[self.skills.len() - 1]
    }

    fn listing(&self, request: &Request) -> Vec<Value> {
        let listed = self.skills.iter().take(self.listing_stops_at.unwrap_or(usize::MAX));
        let mut skills: Vec<_> = listed.map(Skill::view).collect();
        skills.push(json!({
            "type": "skill", "id": "pdf", "display_name": "pdf", "latest_version_id": "skver_pdf",
            "source": {"type": "anthropic"}, "created_at": TIME, "updated_at": TIME,
        }));
        if let Some(source) = request.query.get("source") {
            skills.retain(|skill| skill["source"]["type"] == *source);
        }
        skills
    }

    fn create(&mut self, request: &Request) -> Response {
        let upload = match read_skill(request) {
            Ok(upload) => upload,
            Err(message) => return error(400, &message),
        };
        let display_name = match request.parts.iter().find(|p| p.name == "display_name") {
            Some(part) => String::from_utf8_lossy(&part.bytes).into_owned(),
            None => upload.name.clone(),
        };
        reply(200, self.insert(display_name, upload).view())
    }
}

fn read_skill(request: &Request) -> Result<Upload, String> {
    let upload = Upload::from_parts(&request.parts, "files[]")?;
    if let Some(key) = upload.keys.iter().find(|key| !KEYS.contains(&key.as_str())) {
        return Err(format!("unexpected key {key:?} in the frontmatter"));
    }
    if upload.name.contains("anthropic") || upload.name.contains("claude") {
        return Err("the name holds a reserved word".into());
    }
    let is_tag = |rest: &str| rest.starts_with(char::is_alphabetic) && rest.contains('>');
    if upload.description.split('<').skip(1).any(is_tag) {
        return Err("the description cannot contain XML tags".into());
    }
    if upload.size() >= 30_000_000 {
        return Err("a skill must be under 30 MB".into());
    }
    Ok(upload)
}

fn page(request: &Request, items: Vec<Value>) -> Response {
    let Some(limit) = request.limit(1000) else {
        return error(400, "limit must be from 1 to 1000");
    };
    let token = request.query.get("page");
    let start = token.and_then(|token| token.strip_prefix("page+")?.parse().ok());
    if token.is_some() && start.is_none() {
        return error(400, "invalid page token");
    }
    let start = items.len().min(start.unwrap_or(0));
    let end = items.len().min(start + limit.min(PAGE));
    let next = (end < items.len()).then(|| format!("page+{end}"));
    reply(200, json!({"data": items[start..end], "next_page": next}))
}

fn error(code: u16, message: &str) -> Response {
    let kind = match code {
        401 => "authentication_error",
        404 => "not_found_error",
        _ => "invalid_request_error",
    };
    let error = json!({"type": kind, "message": message});
    reply(code, json!({"type": "error", "error": error, "request_id": "req_1"}))
}
