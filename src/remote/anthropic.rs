//! Anthropic's Skills API.

use std::collections::HashMap;

use async_trait::async_trait;
use futures::{StreamExt, TryStreamExt, stream};
use reqwest::Method;
use reqwest::multipart::Form;
use serde::Deserialize;
use tokio::sync::Mutex;

use super::api::{self, Endpoint, FileParts};
use super::credential::Credential;
use super::http::Http;
use super::{CONCURRENCY, Entry, Listing, Remote};
use crate::error::{Error, Result};
use crate::skill::Skill;

pub const ENDPOINT: Endpoint = Endpoint {
    base: "https://api.anthropic.com",
    base_variable: "ANTHROPIC_BASE_URL",
    token_variable: "ANTHROPIC_API_KEY",
    token_header: Some("x-api-key"),
};

pub struct Anthropic {
    http: Http,
    /// By skill and version id. A version never changes, so each is asked for once.
    described: Mutex<HashMap<Head, Entry>>,
}

/// A skill as listed. Its `display_name` is a label that anyone may edit: the name is on the version.
#[derive(Clone, PartialEq, Eq, Hash, Deserialize)]
struct Head {
    id: String,
    latest_version_id: String,
}

#[derive(Deserialize)]
struct Version {
    id: String,
    name: String,
    description: Option<String>,
}

#[derive(Deserialize)]
struct Page<T> {
    data: Vec<T>,
    next_page: Option<String>,
}

impl Version {
    fn entry(self, skill_id: &str) -> Entry {
        Entry { version: Some(self.id), ..Entry::new(self.name, skill_id, self.description) }
    }
}

impl Anthropic {
    pub fn connect(credential: Option<Credential>) -> Result<Self> {
        let http = ENDPOINT
            .open(credential)?
            .with_header("anthropic-version", "2026-10-21")
            .with_header_from("anthropic-workspace-id", "ANTHROPIC_WORKSPACE_ID")?;
        Ok(Self { http, described: Mutex::default() })
    }

    async fn describe(&self, head: Head) -> Result<Option<Entry>> {
        if let Some(entry) = self.described.lock().await.get(&head) {
            return Ok(Some(entry.clone()));
        }
        let url =
            self.http.url(&["v1", "skills", &head.id, "versions", &head.latest_version_id])?;
        let entry = self.http.get::<Version>(url).await?.map(|version| version.entry(&head.id));
        self.described.lock().await.extend(entry.clone().map(|entry| (head, entry)));
        Ok(entry)
    }
}

#[async_trait]
impl Remote for Anthropic {
    // One version that cannot be read fails it all: a skill of unknown name would be created twice.
    async fn list(&self) -> Result<Listing> {
        let mut url = self.http.url(&["v1", "skills"])?;
        url.set_query(Some("source=custom&limit=1000"));
        let split = |page: Page<Head>| (page.data, page.next_page);
        let heads = api::pages(&self.http, url, "page", split).await?;
        let entries = stream::iter(heads).map(|head| self.describe(head)).buffered(CONCURRENCY);
        Ok(entries.try_collect::<Vec<_>>().await?.into_iter().flatten().collect())
    }

    async fn get(&self, id: &str) -> Result<Option<Entry>> {
        match self.http.get(self.http.url(&["v1", "skills", id])?).await? {
            Some(head) => self.describe(head).await,
            None => Ok(None),
        }
    }

    async fn versions(&self, entry: &Entry) -> Result<Vec<Entry>> {
        let url = self.http.url(&["v1", "skills", &entry.id, "versions"])?;
        let split = |page: Page<Version>| (page.data, page.next_page);
        let versions = api::pages(&self.http, url, "page", split).await?;
        Ok(versions.into_iter().map(|version| version.entry(&entry.id)).collect())
    }

    async fn fetch(&self, entry: &Entry, _held: Option<&Skill>) -> Result<Skill> {
        let version = entry.version.as_deref().unwrap_or_default();
        let url = self.http.url(&["v1", "skills", &entry.id, "versions", version, "content"])?;
        api::download(&self.http, url, entry).await
    }

    async fn put(&self, skill: &Skill, existing: Option<&Entry>) -> Result<Entry> {
        let upload = FileParts::new(skill)?;
        let url = match existing {
            Some(entry) => self.http.url(&["v1", "skills", &entry.id, "versions"])?,
            None => self.http.url(&["v1", "skills"])?,
        };
        let body = |request: reqwest::RequestBuilder| request.multipart(upload.form(Form::new()));
        let reply = self.http.write(Method::POST, url, body).await?;
        let entry = match existing {
            Some(entry) => self.http.parse(&reply).map(|new: Version| new.entry(&entry.id)),
            None => self.http.parse(&reply).map(|head: Head| Entry {
                version: Some(head.latest_version_id),
                ..Entry::new(skill.name(), head.id, None)
            }),
        };
        entry.map_err(Error::in_doubt)
    }

    async fn delete(&self, entry: &Entry) -> Result<()> {
        self.http.delete(self.http.url(&["v1", "skills", &entry.id])?).await
    }
}
