//! OpenAI's Skills API. Names are not unique, and a new version is live only if it asks to be.

use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use super::upload::Upload;
use super::{Files, Request, Service, reply};

const TIME: u64 = 1_798_884_000;

#[derive(Default)]
pub struct OpenAi {
    skills: Vec<Skill>,
    created: usize,
}

struct Skill {
    id: String,
    versions: Vec<Upload>,
    /// The index of the version that callers get.
    default: usize,
}

impl Skill {
    fn view(&self) -> Value {
        let live = &self.versions[self.default];
        json!({
            "object": "skill", "id": self.id, "name": live.name, "description": live.description,
            "default_version": (self.default + 1).to_string(),
            "latest_version": self.versions.len().to_string(), "created_at": TIME,
        })
    }

    fn version_view(&self, index: usize) -> Value {
        let version = &self.versions[index];
        json!({
            "object": "skill.version", "id": format!("{}_v{index}", self.id), "skill_id": self.id,
            "version": (index + 1).to_string(), "name": version.name,
            "description": version.description, "created_at": TIME,
        })
    }

    fn handle(&mut self, request: &Request, route: &[&str]) -> Response {
        let count = self.versions.len();
        let find = |number: &str| (0..count).find(|index| (index + 1).to_string() == number);
        let found = match (request.method.as_str(), route) {
            ("GET", []) => Some(reply(200, self.view())),
            ("POST", []) => {
                let body = request.json().unwrap_or_default();
                body["default_version"].as_str().and_then(find).map(|at| {
                    self.default = at;
                    reply(200, self.view())
                })
            }
            ("GET", ["content"]) => Some(self.versions[self.default].zip().into_response()),
            ("GET", ["versions"]) => {
                let versions = (0..count).map(|index| self.version_view(index));
                Some(page(request, versions.collect()))
            }
            ("GET", ["versions", n]) => find(n).map(|at| reply(200, self.version_view(at))),
            ("GET", ["versions", n, "content"]) => {
                find(n).map(|at| self.versions[at].zip().into_response())
            }
            ("POST", ["versions"]) => Some(match read_skill(request) {
                Ok(upload) => {
                    self.versions.push(upload);
                    let mut parts = request.parts.iter();
                    if parts.any(|part| part.name == "default" && part.bytes == "true") {
                        self.default = count;
                    }
                    reply(200, self.version_view(count))
                }
                Err(message) => error(400, &message),
            }),
            _ => None,
        };
        found.unwrap_or_else(|| error(404, "Not found."))
    }
}

impl Service for OpenAi {
    fn handle(&mut self, request: &Request) -> Response {
        if !request.has_bearer() {
            // The real service quotes part of the key. Quoting all of it is the harder case.
            let sent = request.header("authorization").unwrap_or_default();
            let key = sent.trim_start_matches("Bearer ");
            return error(401, &format!("Incorrect API key provided: {key}."));
        }
        match (request.method.as_str(), request.segments().as_slice()) {
            ("GET", ["v1", "skills"]) => {
                page(request, self.skills.iter().map(Skill::view).collect())
            }
            ("POST", ["v1", "skills"]) => match read_skill(request) {
                Ok(upload) => reply(200, self.insert(upload).view()),
                Err(message) => error(400, &message),
            },
            (method, ["v1", "skills", id, rest @ ..]) => {
                match self.skills.iter().position(|skill| skill.id == *id) {
                    Some(index) if method == "DELETE" && rest.is_empty() => {
                        self.skills.remove(index);
                        reply(200, json!({"object": "skill.deleted", "id": id, "deleted": true}))
                    }
                    Some(index) => self.skills[index].handle(request, rest),
                    None => error(404, "Skill not found."),
                }
            }
            _ => error(404, "Not found."),
        }
    }

    fn skills(&self) -> Vec<(String, Files)> {
        let live = self.skills.iter().map(|s| s.versions[s.default].clone());
        live.map(|upload| (upload.name, upload.files)).collect()
    }
}

impl OpenAi {
    /// Adds a skill as a colleague would in the dashboard, and returns its id.
    pub fn add(&mut self, skill_md: &str) -> String {
        let files = Files::from([("SKILL.md".to_owned(), skill_md.into())]);
        let upload = Upload::new(files).expect("a valid skill");
        self.insert(upload).id.clone()
    }

    fn insert(&mut self, upload: Upload) -> &Skill {
        self.created += 1;
        self.skills.push(Skill {
            id: format!("skill_{:04}", self.created),
            versions: vec![upload],
            default: 0,
        });
        &self.skills[self.skills.len() - 1]
    }
}

fn read_skill(request: &Request) -> Result<Upload, String> {
    let upload = Upload::from_parts(&request.parts, "files")?;
    let names = upload.files.keys().filter_map(|path| path.rsplit('/').next());
    if names.filter(|name| name.eq_ignore_ascii_case("SKILL.md")).count() != 1 {
        return Err("A bundle must hold exactly one SKILL.md.".into());
    }
    if upload.files.len() > 500 || upload.files.values().any(|file| file.len() > 25_000_000) {
        return Err("A skill may hold 500 files of 25 MB each.".into());
    }
    Ok(upload)
}

fn page(request: &Request, mut items: Vec<Value>) -> Response {
    let Some(limit) = request.limit(100) else {
        return error(400, "limit must be from 1 to 100.");
    };
    if request.query.get("order").is_none_or(|order| order == "desc") {
        items.reverse();
    }
    if let Some(after) = request.query.get("after") {
        let Some(index) = items.iter().position(|item| item["id"] == *after) else {
            return error(400, "Unknown cursor.");
        };
        items.drain(..=index);
    }
    let has_more = items.len() > limit;
    items.truncate(limit);
    let id = |item: Option<&Value>| item.map(|item| item["id"].clone());
    let body = json!({
        "object": "list", "first_id": id(items.first()), "last_id": id(items.last()),
        "data": items, "has_more": has_more,
    });
    reply(200, body)
}

fn error(code: u16, message: &str) -> Response {
    let error =
        json!({"message": message, "type": "invalid_request_error", "param": null, "code": null});
    reply(code, json!({"error": error}))
}
