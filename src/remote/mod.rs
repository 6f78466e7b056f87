//! Places that hold skills, behind one trait.

mod address;
mod anthropic;
mod api;
pub mod consent;
mod credential;
mod hasmcp;
pub mod http;
pub mod mcp;
mod oci;
mod openai;
pub mod retry;
mod site;
pub mod upload;

use std::collections::BTreeMap;
use std::sync::{Mutex, OnceLock};

use async_trait::async_trait;
use reqwest::header::HeaderMap;
use rmcp::model::ProtocolVersion;
use serde_json::{Map, Value as Json};
use tokio::runtime::Runtime;

pub use address::{Address, Service, is_loopback, web_url};
pub use credential::variable;

use crate::config::Config;
use crate::digest::Digest;
use crate::error::{Error, Result};
use crate::manifest::FileRecord;
use crate::path::{self, RelPath};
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
    /// The digest of the archive that holds it, where the listing gives that.
    pub archive: Option<Digest>,
    /// The remote promises no stable bytes.
    pub dynamic: bool,
    /// Where each file is read from, exactly as the remote spelled it.
    pub locations: BTreeMap<RelPath, String>,
}

impl Entry {
    /// Labels the `skill` that was fetched for this entry as being at `address`.
    pub fn label(&self, skill: &mut Skill, address: &Address) {
        skill.root = format!("{address}#{}", self.path);
        skill.folder = Some(path::split(&self.path).1.to_owned());
        skill.below_source.clone_from(&self.path);
    }

    /// A skill on a remote that has no folders.
    fn new(name: impl Into<String>, id: impl Into<String>, description: Option<String>) -> Self {
        let (name, id, description) = (name.into(), id.into(), description.unwrap_or_default());
        Self { path: name.clone(), name, id, description, ..Self::default() }
    }
}

/// A remote's skills. An entry that is malformed spoils only itself, and is among the errors.
#[derive(Debug, Default)]
pub struct Listing {
    pub entries: Vec<Entry>,
    pub errors: Vec<Error>,
    /// What the remote had to say about its own listing.
    pub notes: Vec<String>,
}

impl FromIterator<Entry> for Listing {
    fn from_iter<I: IntoIterator<Item = Entry>>(entries: I) -> Self {
        Self { entries: entries.into_iter().collect(), ..Self::default() }
    }
}

/// A change to the skills that a HasMCP server offers, by id.
pub struct Offer<'a> {
    pub server: &'a str,
    pub ids: Vec<&'a str>,
    pub withdrawn: Vec<&'a str>,
}

/// A place that holds skills.
#[async_trait]
pub trait Remote: Send + Sync {
    /// Every page of the listing. Reads no skill file.
    async fn list(&self) -> Result<Listing>;

    /// A listing with at least the skills of these names, which even a registry without a
    /// catalog can give. With no names, it has every skill.
    async fn find(&self, _names: &[String]) -> Result<Listing> {
        self.list().await
    }

    /// As [`Self::find`], for a push, to which a remote that does not exist yet is an empty one.
    async fn find_for_push(&self, names: &[String]) -> Result<Listing> {
        self.find(names).await
    }

    /// Every version that the remote keeps of a skill, live or not, each fit for [`Self::fetch`].
    async fn versions(&self, _entry: &Entry) -> Result<Vec<Entry>> {
        Ok(Vec::new())
    }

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

    /// Refuses a skill that [`Self::put`] must not write, whoever insists.
    async fn accepts(&self, _skill: &Skill) -> Result<()> {
        Ok(())
    }

    /// Whether `held`, though its digest differs, is what [`Self::put`] would make of `skill`.
    async fn rewrote(&self, _held: &Entry, _skill: &Skill) -> Result<bool> {
        Ok(false)
    }

    /// For a skill whose content is live: whether all else that [`Self::put`] writes is there too.
    async fn is_whole(&self, _skill: &Skill) -> Result<bool> {
        Ok(true)
    }

    /// Creates the skill, or makes it the content of `existing`.
    /// After an error that [is in doubt](Error::is_in_doubt), look before calling it again.
    async fn put(&self, _skill: &Skill, _existing: Option<&Entry>) -> Result<Entry> {
        Err(Error::failed("this remote cannot be pushed to"))
    }

    async fn delete(&self, _entry: &Entry) -> Result<()> {
        Err(Error::failed("this remote cannot delete a skill"))
    }

    /// Publishes the changes that the remote held back to make them all at once.
    async fn flush(&self) -> Result<()> {
        Ok(())
    }

    /// Changes what a server offers, and says whether there was anything to change.
    async fn offer(&self, _offer: &Offer<'_>) -> Result<bool> {
        Err(Error::failed("this remote has no servers").with_help("--server is for hasmcp:"))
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
    let credential = || credential::Credential::named_by(address);
    Ok(match &address.service {
        Service::McpHttp(_) | Service::McpStdio(_) => {
            Box::new(mcp::Mcp::open(address, config, access).await?)
        }
        Service::HasMcp(provider) => Box::new(hasmcp::HasMcp::connect(provider, credential()?)?),
        Service::Anthropic => Box::new(anthropic::Anthropic::connect(credential()?)?),
        Service::OpenAi => Box::new(openai::OpenAi::connect(credential()?)?),
        Service::SiteDir(dir) => Box::new(site::Site::in_folder(address.dir(config).join(dir))?),
        Service::SiteUrl(url) => Box::new(site::Site::on_web(url.clone(), credential()?)),
        Service::Oci(location) => Box::new(oci::Oci::connect(location, credential()?).await?),
    })
}

/// Opens the remote at `address` for as long as `work` takes, and closes it whatever happens.
pub fn with_open<T>(
    address: &Address,
    config: &Config,
    access: &Access,
    work: impl FnOnce(&dyn Remote) -> Result<T>,
) -> Result<T> {
    let remote = block_on(connect(address, config, access))?;
    let done = work(&*remote);
    block_on(async {
        remote.close().await;
        done
    })
}

/// Does `work` on [`CONCURRENCY`] items at a time, and keeps their order. Each has a thread, since
/// hashing and unpacking would otherwise all fall to the one that polls them.
pub fn each<T: Send, R: Send>(items: Vec<T>, work: impl AsyncFn(T) -> R + Sync) -> Result<Vec<R>> {
    let lanes = items.len().min(CONCURRENCY);
    let mut results = Vec::from_iter(items.iter().map(|_| None));
    let queue = Mutex::new(items.into_iter().zip(&mut results));
    let lane = || {
        while let Some((item, result)) = queue.lock().ok().and_then(|mut queue| queue.next()) {
            *result = Some(block_on(async { Ok(work(item).await) }));
        }
    };
    std::thread::scope(|scope| {
        (1..lanes).for_each(|_| drop(scope.spawn(lane)));
        lane();
    });
    results.into_iter().flatten().collect()
}

/// Runs `future` to its end. The runtime starts on first use, so local commands never pay for it.
pub fn block_on<T>(future: impl Future<Output = Result<T>>) -> Result<T> {
    static RUNTIME: OnceLock<std::io::Result<Runtime>> = OnceLock::new();
    match RUNTIME.get_or_init(Runtime::new) {
        Ok(runtime) => runtime.block_on(future),
        Err(cause) => Err(Error::failed(format!("cannot start the network runtime: {cause}"))),
    }
}
