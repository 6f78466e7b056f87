//! HasMCP's REST API. The requests are documented; the replies follow its sibling routes.

use std::collections::BTreeMap;

use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use super::upload::Upload;
use super::{Files, Request, Service, reply, status};

pub const PROVIDER: &str = "Pr0v1derAAA";
pub const OTHER_PROVIDER: &str = "Pr0v1derBBB";
pub const SERVER: &str = "S3rverAAAAA";

const BODY_LIMIT: usize = 10_000_000;
const PAGE: usize = 50;

pub struct HasMcp {
    skills: BTreeMap<String, Upload>,
    created: usize,
    pub server: Value,
    /// Whether reading the server shows which skills it offers, which the API does not promise.
    pub shows_offered_skills: bool,
}

impl Default for HasMcp {
    fn default() -> Self {
        let server = json!({
            "id": SERVER, "name": "Billing", "version": 7, "instructions": "Be exact.",
            "stateless": true, "addedLater": "kept",
            "providers": [{
                "id": OTHER_PROVIDER, "name": "Ledger",
                "oauth2Config": {"clientSecret": "provider-secret"},
                "tools": [{"id": "T00lAAAAAAA", "name": "getCharge"}],
                "prompts": [{"id": "Pr0mptAAAAA"}],
                "skills": [{"id": "0therSk1llA"}],
            }],
        });
        Self { skills: BTreeMap::new(), created: 0, server, shows_offered_skills: true }
    }
}

impl Service for HasMcp {
    fn handle(&mut self, request: &Request) -> Response {
        if request.body.len() > BODY_LIMIT {
            return (status(413), "Request Entity Too Large").into_response();
        }
        if !request.has_bearer() {
            return error(401, "invalid access token");
        }
        let segments = request.segments();
        let route = segments.strip_prefix(&["api", "v1"]).unwrap_or_default();
        match (request.method.as_str(), route) {
            ("GET", ["providers", PROVIDER, "skills"]) => self.list(request),
            ("POST", ["providers", PROVIDER, "skills"]) => self.save(None, request),
            (method, ["providers", PROVIDER, "skills", id]) if self.skills.contains_key(*id) => {
                match method {
                    "GET" => reply(200, json!({"skill": self.view(id, true)})),
                    "PUT" => self.save(Some(id), request),
                    "DELETE" => {
                        self.skills.remove(*id);
                        status(204).into_response()
                    }
                    _ => error(405, "method not allowed"),
                }
            }
            ("GET", ["servers", SERVER]) => self.show_server(),
            ("PATCH", ["servers", SERVER]) => self.update_server(request),
            _ => error(404, "not found"),
        }
    }

    fn skills(&self) -> Vec<(String, Files)> {
        let skills = self.skills.values().cloned();
        skills.map(|skill| (skill.name, skill.files)).collect()
    }
}

impl HasMcp {
    /// Creates or replaces a skill as someone using the web editor would, and returns its id.
    pub fn edit(&mut self, skill_md: &str) -> String {
        let files = Files::from([("SKILL.md".to_owned(), skill_md.into())]);
        let upload = Upload::new(files).expect("a valid skill");
        let id = self.id_of(&upload.name).unwrap_or_else(|| self.new_id());
        self.skills.insert(id.clone(), upload);
        id
    }

    pub fn id_of(&self, name: &str) -> Option<String> {
        let (id, _) = self.skills.iter().find(|(_, skill)| skill.name == name)?;
        Some(id.clone())
    }

    fn new_id(&mut self) -> String {
        self.created += 1;
        format!("Sk1ll{:06}", self.created)
    }

    // Empty lists and strings are left out of every reply.
    fn view(&self, id: &str, with_files: bool) -> Value {
        let skill = &self.skills[id];
        let mut view = json!({
            "id": id, "providerID": PROVIDER, "name": skill.name, "description": skill.description,
        });
        if with_files {
            let file = |(path, bytes): (&String, &Vec<u8>)| match bytes.as_slice() {
                [] => json!({"path": path}),
                _ => json!({"path": path, "content": String::from_utf8_lossy(bytes)}),
            };
            view["files"] = skill.files.iter().map(file).collect();
        }
        view
    }

    fn list(&self, request: &Request) -> Response {
        let start = request.query.get("token").cloned().unwrap_or_default();
        let mut ids = self.skills.range(start..).map(|(id, _)| id);
        let page: Vec<_> = ids.by_ref().take(PAGE).collect();
        let mut body = json!({});
        if !page.is_empty() {
            body["skills"] = page.iter().map(|id| self.view(id, false)).collect();
        }
        if let Some(next) = ids.next() {
            body["nextToken"] = json!(next);
        }
        reply(200, body)
    }

    fn save(&mut self, id: Option<&str>, request: &Request) -> Response {
        let upload = match read_skill(request) {
            Ok(upload) => upload,
            Err(message) => return error(422, &message),
        };
        if self.id_of(&upload.name).is_some_and(|held| Some(&*held) != id) {
            return error(409, "the provider already has a skill of this name");
        }
        if let Some(id) = id {
            self.skills.insert(id.to_owned(), upload);
            return status(204).into_response();
        }
        let id = self.new_id();
        self.skills.insert(id.clone(), upload);
        reply(201, json!({"skill": self.view(&id, false)}))
    }

    fn show_server(&self) -> Response {
        let mut server = self.server.clone();
        if !self.shows_offered_skills {
            for provider in server["providers"].as_array_mut().into_iter().flatten() {
                provider.as_object_mut().map(|fields| fields.remove("skills"));
            }
        }
        reply(200, json!({"server": server}))
    }

    // The harshest reading of the API: whatever is not sent back is lost.
    fn update_server(&mut self, request: &Request) -> Response {
        let mut sent = request.json().unwrap_or_default()["server"].take();
        if !sent["name"].is_string() {
            return error(400, "name is required");
        }
        match sent["version"].as_u64() {
            Some(version) if self.server["version"] == version => {
                sent["version"] = json!(version + 1);
            }
            _ => return error(409, "version does not match"),
        }
        self.server = sent;
        self.show_server()
    }
}

fn read_skill(request: &Request) -> Result<Upload, String> {
    let body = request.json().ok_or("the body is not JSON")?;
    let mut files = Files::new();
    for file in body["skill"]["files"].as_array().ok_or("no files")? {
        let path = file["path"].as_str().ok_or("a file has no path")?;
        let content = file["content"].as_str().unwrap_or_default();
        if path.chars().count() > 512
            || path.contains(['\\', '?', '#'])
            || path.split('/').any(|part| matches!(part, "" | "." | ".."))
        {
            return Err(format!("invalid path {path:?}"));
        }
        if content.contains('\0') {
            return Err(format!("{path} is not text"));
        }
        files.insert(path.to_owned(), content.into());
    }
    let upload = Upload::new(files)?;
    if upload.files.len() > 512 || upload.size() > 16 << 20 {
        return Err("a skill may hold 512 files and 16 MiB".into());
    }
    Ok(upload)
}

fn error(code: u16, message: &str) -> Response {
    reply(code, json!({"error": {"code": code, "message": message}}))
}
