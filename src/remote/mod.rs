//! Places that hold skills, behind one trait.

mod address;
pub mod consent;
pub mod mcp;
pub mod upload;

use std::collections::BTreeMap;
use std::sync::OnceLock;

use async_trait::async_trait;
use reqwest::header::HeaderMap;
use rmcp::model::ProtocolVersion;
use serde_json::{Map, Value as Json};
use tokio::runtime::Runtime;

pub use address::{Address, Service, is_loopback, web_url};

use crate::config::Config;
use crate::digest::Digest;
use crate::error::{Error, Result};
use crate::manifest::FileRecord;
use crate::path::RelPath;
use crate::skill::{File, Skill};

/// How many skills are sent or fetched at once.
pub const CONCURRENCY: usize = 16;

/// What a remote says of one skill, without reading its files.
#[derive(Clone, Debug, Default)]
pub struct Entry {
    pub name: String,
    /// What the remote knows it by: a URI, an id or a reference.
    pub id: String,
    /// Its `/`-separated path on the remote, which ends with the name. Not yet checked for safety.
    pub path: String,
    pub description: String,
    pub version: Option<String>,
    pub frontmatter: Option<Map<String, Json>>,
    /// The files, where the listing gives their digests.
    pub files: Option<Vec<FileRecord>>,
    /// The skill's digest, where the listing gives it or its files'.
    pub digest: Option<Digest>,
    /// The remote promises no stable bytes.
    pub dynamic: bool,
    /// Where each file is read from, exactly as the remote spelled it.
    pub locations: BTreeMap<RelPath, String>,
}

/// A remote's skills. An entry that is malformed spoils only itself, and is among the errors.
#[derive(Debug, Default)]
pub struct Listing {
    pub entries: Vec<Entry>,
    pub errors: Vec<Error>,
}

/// A place that holds skills.
#[async_trait]
pub trait Remote: Send + Sync {
    /// Every page of the listing. Reads no skill file.
    async fn list(&self) -> Result<Listing>;

    /// Asks for one skill by [`Entry::id`], which a listing may omit.
    /// `None` is the remote's word that it has no such skill.
    async fn get(&self, id: &str) -> Result<Option<Entry>> {
        Ok(self.list().await?.entries.into_iter().find(|entry| entry.id == id))
    }

    /// The skill's files, verified against whatever the entry promised.
    /// Those that `held` already has need not be fetched again.
    async fn fetch(&self, entry: &Entry, held: Option<&Skill>) -> Result<Skill>;

    /// The paths of the skill's files, for an entry that does not list them.
    async fn paths(&self, entry: &Entry) -> Result<Vec<RelPath>> {
        Ok(self.fetch(entry, None).await?.files().iter().map(|file| file.path.clone()).collect())
    }

    /// One verified file of the skill, if it has one at `path`.
    async fn read(&self, entry: &Entry, path: &RelPath) -> Result<Option<File>> {
        Ok(self.fetch(entry, None).await?.file(path).cloned())
    }

    /// Creates the skill, or makes it the content of `existing`.
    async fn put(&self, _skill: &Skill, _existing: Option<&Entry>) -> Result<Entry> {
        Err(Error::failed("this remote cannot be pushed to"))
    }

    async fn delete(&self, _entry: &Entry) -> Result<()> {
        Err(Error::failed("this remote cannot delete a skill"))
    }

    /// Ends the session, and any child process.
    async fn close(&self) {}
}

/// What the person at the command line gave for reaching remotes.
#[derive(Clone, Debug, Default)]
pub struct Access {
    /// Consent to the commands and variables that the project's files name.
    pub trust: bool,
    /// Puts a yes-or-no question to the person, where there is one to ask.
    pub ask: Option<fn(&str) -> bool>,
    /// For an MCP server that is named on the command line.
    pub headers: HeaderMap,
    /// The MCP revision to speak, in place of the newest that the server knows.
    pub protocol: Option<ProtocolVersion>,
}

/// Opens the remote at `address`.
pub async fn connect(
    address: &Address,
    config: &Config,
    access: &Access,
) -> Result<Box<dyn Remote>> {
    consent::require(address, config, access)?;
    Ok(match &address.service {
        Service::McpHttp(_) | Service::McpStdio(_) => {
            Box::new(mcp::Mcp::open(address, config, access).await?)
        }
        _ => return Err(Error::failed(format!("{address} is not supported"))),
    })
}

/// Runs `future` to its end. The runtime starts on first use, so local commands never pay for it.
pub fn block_on<T>(future: impl Future<Output = Result<T>>) -> Result<T> {
    static RUNTIME: OnceLock<std::io::Result<Runtime>> = OnceLock::new();
    match RUNTIME.get_or_init(Runtime::new) {
        Ok(runtime) => runtime.block_on(future),
        Err(cause) => Err(Error::failed(format!("cannot start the network runtime: {cause}"))),
    }
}
