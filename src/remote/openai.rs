//! OpenAI's Skills API.

use async_trait::async_trait;
use reqwest::Method;
use reqwest::multipart::Form;
use serde::Deserialize;

use super::api::{self, Endpoint, FileParts};
use super::credential::Credential;
use super::http::Http;
use super::{Entry, Listing, Remote};
use crate::error::{Error, Result};
use crate::skill::Skill;

pub const ENDPOINT: Endpoint = Endpoint {
    base: "https://api.openai.com/v1",
    base_variable: "OPENAI_BASE_URL",
    token_variable: "OPENAI_API_KEY",
    token_header: None,
};

pub struct OpenAi(Http);

/// A skill, with the version that callers get, or one version of a skill.
#[derive(Deserialize)]
struct Item {
    id: String,
    skill_id: Option<String>,
    name: String,
    description: Option<String>,
    #[serde(alias = "default_version")]
    version: String,
}

#[derive(Deserialize)]
struct Page {
    data: Vec<Item>,
    has_more: bool,
}

impl Item {
    fn entry(self) -> Entry {
        let id = self.skill_id.unwrap_or(self.id);
        Entry { version: Some(self.version), ..Entry::new(self.name, id, self.description) }
    }
}

impl OpenAi {
    pub fn connect(credential: Option<Credential>) -> Result<Self> {
        let http = ENDPOINT.open(credential)?;
        let http = http.with_header_from("openai-organization", "OPENAI_ORG_ID")?;
        http.with_header_from("openai-project", "OPENAI_PROJECT_ID").map(Self)
    }

    /// Every item at `route`, newest first.
    async fn items(&self, route: &[&str]) -> Result<Vec<Entry>> {
        let mut url = self.0.url(route)?;
        url.set_query(Some("limit=100&order=desc"));
        let split = |page: Page| {
            let last = page.data.last().filter(|_| page.has_more).map(|item| item.id.clone());
            (page.data.into_iter().map(Item::entry).collect(), last)
        };
        api::pages(&self.0, url, "after", split).await
    }
}

#[async_trait]
impl Remote for OpenAi {
    async fn list(&self) -> Result<Listing> {
        Ok(self.items(&["skills"]).await?.into_iter().collect())
    }

    async fn get(&self, id: &str) -> Result<Option<Entry>> {
        Ok(self.0.get(self.0.url(&["skills", id])?).await?.map(Item::entry))
    }

    async fn versions(&self, entry: &Entry) -> Result<Vec<Entry>> {
        self.items(&["skills", &entry.id, "versions"]).await
    }

    async fn fetch(&self, entry: &Entry, _held: Option<&Skill>) -> Result<Skill> {
        let version = entry.version.as_deref().unwrap_or_default();
        let url = self.0.url(&["skills", &entry.id, "versions", version, "content"])?;
        api::download(&self.0, url, entry).await
    }

    async fn put(&self, skill: &Skill, existing: Option<&Entry>) -> Result<Entry> {
        let upload = FileParts::new(skill)?;
        let url = match existing {
            Some(entry) => self.0.url(&["skills", &entry.id, "versions"])?,
            None => self.0.url(&["skills"])?,
        };
        // Without `default`, callers would go on getting the old version.
        let fields = || existing.map_or_else(Form::new, |_| Form::new().text("default", "true"));
        let reply = self.0.write(Method::POST, url, |post| post.multipart(upload.form(fields())));
        self.0.parse(&reply.await?).map(Item::entry).map_err(Error::in_doubt)
    }

    async fn delete(&self, entry: &Entry) -> Result<()> {
        self.0.delete(self.0.url(&["skills", &entry.id])?).await
    }
}
