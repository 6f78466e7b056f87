//! HasMCP's REST API. Its requests are documented and its answers are not, so only `id` and
//! `name` are required of them.

mod server;

use std::collections::HashSet;

use async_trait::async_trait;
use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value as Json, json};
use tokio::sync::Mutex;
use url::Url;

use super::api::{self, Endpoint};
use super::credential::Credential;
use super::http::Http;
use super::{Entry, Listing, Offer, Remote};
use crate::error::{Error, Result};
use crate::path::RelPath;
use crate::skill::{File, Skill};

pub const ENDPOINT: Endpoint = Endpoint {
    base: "https://app.hasmcp.com/api/v1",
    base_variable: "HASMCP_BASE_URL",
    token_variable: "HASMCP_ACCESS_TOKEN",
    token_header: None,
};

pub struct HasMcp {
    http: Http,
    provider: String,
    /// The ids of skills that came without files. Those mirror another server and are read-only,
    /// but a new skill of the same name takes their place.
    mirrored: Mutex<HashSet<String>>,
}

#[derive(Deserialize)]
struct Held {
    id: String,
    name: String,
    description: Option<String>,
    files: Option<Vec<HeldFile>>,
}

/// Empty strings and lists are left out of answers.
#[derive(Deserialize)]
struct HeldFile {
    path: String,
    content: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a skill with an id and a name")]
enum Answer {
    Wrapped { skill: Held },
    Bare(Held),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Page {
    #[serde(alias = "data")]
    skills: Option<Vec<Held>>,
    next_token: Option<String>,
}

impl Held {
    fn entry(self) -> Entry {
        Entry::new(self.name, self.id, self.description)
    }
}

impl Answer {
    fn skill(self) -> Held {
        let (Self::Wrapped { skill } | Self::Bare(skill)) = self;
        skill
    }
}

impl HasMcp {
    pub fn connect(provider: &str, credential: Option<Credential>) -> Result<Self> {
        let http = ENDPOINT.open(credential)?;
        Ok(Self { http, provider: provider.to_owned(), mirrored: Mutex::default() })
    }

    fn url(&self, id: Option<&str>) -> Result<Url> {
        self.http.url(&[&["providers", &self.provider, "skills"], id.as_slice()].concat())
    }

    async fn read(&self, id: &str) -> Result<Option<Held>> {
        Ok(self.http.get(self.url(Some(id))?).await?.map(Answer::skill))
    }
}

#[async_trait]
impl Remote for HasMcp {
    async fn list(&self) -> Result<Listing> {
        let split = |page: Page| {
            (page.skills.into_iter().flatten().map(Held::entry).collect(), page.next_token)
        };
        Ok(api::pages(&self.http, self.url(None)?, "token", split).await?.into_iter().collect())
    }

    async fn get(&self, id: &str) -> Result<Option<Entry>> {
        Ok(self.read(id).await?.map(Held::entry))
    }

    async fn fetch(&self, entry: &Entry, _held: Option<&Skill>) -> Result<Skill> {
        let held = self.read(&entry.id).await?.ok_or_else(|| api::gone(entry))?;
        let files = held.files.unwrap_or_default();
        if files.iter().all(|file| file.content.is_none()) {
            self.mirrored.lock().await.insert(entry.id.clone());
            let message = format!("`{}` has no files in HasMCP: it mirrors a server", entry.name);
            return Err(Error::refused(message).with_help("read it from that MCP server"));
        }
        let file = |file: HeldFile| {
            let path = RelPath::new(file.path).map_err(|error| error.about(&entry.name))?;
            Ok(File::without_mode(path, file.content.unwrap_or_default()))
        };
        Skill::from_files(&entry.name, files.into_iter().map(file).collect::<Result<_>>()?)
    }

    async fn put(&self, skill: &Skill, existing: Option<&Entry>) -> Result<Entry> {
        let file = |file: &File| match file.text()? {
            Some(content) => Ok(json!({"path": file.path, "content": content})),
            None => Err(Error::refused(format!("HasMCP takes text only, unlike `{}`", file.path))),
        };
        let files: Vec<Json> = skill.files().iter().map(file).collect::<Result<_>>()?;
        let body = json!({"skill": {"files": files}});
        let mirrored = self.mirrored.lock().await;
        let existing = existing.filter(|entry| !mirrored.contains(&entry.id));
        drop(mirrored);
        let method = if existing.is_some() { Method::PUT } else { Method::POST };
        let url = self.url(existing.map(|entry| entry.id.as_str()))?;
        let reply = self.http.write(method, url, |request| request.json(&body)).await?;
        match existing {
            Some(entry) => Ok(entry.clone()),
            None => Ok(self.http.parse::<Answer>(&reply).map_err(Error::in_doubt)?.skill().entry()),
        }
    }

    async fn delete(&self, entry: &Entry) -> Result<()> {
        self.http.delete(self.url(Some(&entry.id))?).await
    }

    async fn offer(&self, offer: &Offer<'_>) -> Result<bool> {
        server::offer(&self.http, &self.provider, offer).await
    }
}
