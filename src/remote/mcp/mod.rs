//! Skills from an MCP server, in whichever dialect it speaks.

mod child;
mod create;
mod entry;
mod fetch;
mod http;
pub mod oauth;
mod ration;
mod resources;
mod session;
mod tools;
mod watchdog;

use std::sync::Arc;

use async_trait::async_trait;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value as Json, json};
use tokio::sync::{Mutex, OnceCell};

pub use http::header;

use super::{Access, Address, Entry, Listing, Remote};
use crate::config::Config;
use crate::error::{Error, Result};
use crate::path::RelPath;
use crate::skill::{File, Skill};
use crate::uri::{SCHEME, TUNNEL};
use resources::Resources;
use session::{Failure, Session};

/// A connected MCP server.
pub struct Mcp {
    session: Session,
    resources: Mutex<Option<Arc<Resources>>>,
    tools: OnceCell<Vec<Json>>,
}

/// How a server offers skills when it does not answer the extension's methods.
enum Fallback {
    /// The extension's replies, read as resources.
    Tunnel,
    Resources(Arc<Resources>),
    Tools,
}

impl Mcp {
    pub(super) async fn open(
        address: &Address,
        config: &Config,
        access: &Access,
    ) -> Result<Self, Failure> {
        let session = Session::open(address, config, access).await?;
        Ok(Self { session, resources: Mutex::default(), tools: OnceCell::new() })
    }

    async fn fallback(&self) -> Result<Fallback, Failure> {
        let capabilities = &self.session.capabilities;
        let resources = match capabilities.resources {
            Some(_) => self.resources().await?,
            None => Arc::default(),
        };
        if resources.starting_with(TUNNEL).next().is_some() {
            return Ok(Fallback::Tunnel);
        } else if resources.skill_files().next().is_some() {
            return Ok(Fallback::Resources(resources));
        }
        if capabilities.tools.is_some()
            && self.tool("list_skills").await?.is_some()
            && self.tool("load_skill").await?.is_some()
        {
            return Ok(Fallback::Tools);
        }
        if resources.starting_with("skill://index.json").next().is_some() {
            let error = Error::failed("the server follows an early draft of the Skills extension");
            return Err(error
                .with_help("it has to offer skills/list, not skill://index.json")
                .into());
        }
        Ok(Fallback::Resources(resources))
    }

    async fn tunnelled(&self, method: &str, params: Json) -> Result<Json, Failure> {
        let mut uri = [TUNNEL, method].concat();
        if params != json!({}) {
            uri += "?params=";
            uri.extend(utf8_percent_encode(&params.to_string(), NON_ALPHANUMERIC));
        }
        Ok(serde_json::from_slice(&self.session.read(&uri, 0).await?).unwrap_or_default())
    }

    async fn listing(&self) -> Result<Listing, Failure> {
        *self.resources.lock().await = None;
        if self.session.capabilities.supports_skills() {
            match self.session.list("skills/list", "skills", json!({})).await {
                Err(Failure::Unsupported(_)) => {}
                pages => return Ok(entry::listing(pages?)),
            }
        }
        Ok(match self.fallback().await? {
            Fallback::Tunnel => {
                let page = |params| self.tunnelled("skills/list", params);
                entry::listing(session::page_through("skills", json!({}), page).await?)
            }
            Fallback::Resources(resources) => self.list_resources(&resources).await,
            Fallback::Tools => self.list_by_tool().await?,
        })
    }

    async fn entry(&self, id: &str) -> Result<Entry, Failure> {
        let parse = |reply: Json| {
            let entry = entry::parse(&reply["skill"]).map_err(|error| error.about(id))?;
            if entry.id == id {
                return Ok(entry);
            }
            Err(Error::refused(format!("asked for {id}, the server sent {}", entry.id)).into())
        };
        if self.session.capabilities.supports_skills() && !id.starts_with(tools::ID_PREFIX) {
            match self.session.ask("skills/get", json!({"uri": id})).await {
                Err(Failure::Unsupported(_)) => {}
                reply => return parse(reply?),
            }
        }
        match self.fallback().await? {
            Fallback::Tunnel => parse(self.tunnelled("skills/get", json!({"uri": id})).await?),
            Fallback::Resources(resources)
                if id.starts_with(SCHEME) && self.session.capabilities.resources.is_some() =>
            {
                self.resource_entry(&resources, id).await
            }
            Fallback::Tools
                if let Some(entry) =
                    self.list_by_tool().await?.entries.into_iter().find(|entry| entry.id == id) =>
            {
                Ok(entry)
            }
            // A list may be partial, so only a server that can be asked confirms that a skill is gone.
            _ => Err(Error::refused(format!(
                "the server does not list {id}, and cannot be asked for it"
            ))
            .into()),
        }
    }
}

#[async_trait]
impl Remote for Mcp {
    async fn list(&self) -> Result<Listing> {
        // A listing that fails is not an empty one, whatever code the server gave.
        self.listing().await.map_err(|failure| match failure {
            Failure::Missing(error) => error.into_failure(),
            failure => failure.into(),
        })
    }

    async fn get(&self, id: &str) -> Result<Option<Entry>> {
        match self.entry(id).await {
            Err(Failure::Missing(_)) => Ok(None),
            entry => Ok(Some(entry?)),
        }
    }

    async fn fetch(&self, entry: &Entry, held: Option<&Skill>) -> Result<Skill> {
        let fetched = if entry.id.starts_with(tools::ID_PREFIX) {
            self.load_by_tool(entry).await
        } else {
            match self.download(entry, held).await {
                // The skill may have changed since it was listed, which earns it one more try.
                Err(error) if error.is_refusal() => match self.get(&entry.id).await {
                    Ok(Some(fresh)) if supersedes(&fresh, entry) => {
                        self.download(&fresh, held).await
                    }
                    _ => Err(error),
                },
                fetched => fetched,
            }
        };
        fetched.map_err(|error| error.about(&entry.id))
    }

    async fn paths(&self, entry: &Entry) -> Result<Vec<RelPath>> {
        Ok(self.explore(entry).await?.into_keys().collect())
    }

    async fn read(&self, entry: &Entry, path: &RelPath) -> Result<Option<File>> {
        if entry.id.starts_with(tools::ID_PREFIX) {
            return Ok(self.fetch(entry, None).await?.file(path).cloned());
        }
        let uri = match entry.locations.get(path) {
            None if entry.dynamic => self.explore(entry).await?.remove(path),
            listed => listed.cloned(),
        };
        if uri.is_none() {
            return Ok(None);
        }
        let file = self.file(entry, path.clone(), uri, None).await;
        file.map(Some).map_err(|error| error.about(&entry.id))
    }

    async fn accepts(&self, skill: &Skill) -> Result<()> {
        self.fits(skill).await
    }

    async fn rewrote(&self, held: &Entry, skill: &Skill) -> Result<bool> {
        self.has_rewritten(held, skill).await
    }

    async fn put(&self, skill: &Skill, existing: Option<&Entry>) -> Result<Entry> {
        self.create(skill, existing).await
    }

    async fn close(&self) {
        self.session.close().await;
    }
}

/// Whether `fresh` promises something else than `listed`, and no less surely.
fn supersedes(fresh: &Entry, listed: &Entry) -> bool {
    fresh.dynamic == listed.dynamic
        && (&fresh.files, &fresh.frontmatter) != (&listed.files, &listed.frontmatter)
}
