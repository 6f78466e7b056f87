//! A remote as a source, which makes the server a gateway.

use std::sync::{Arc, Mutex, OnceLock};

use futures::{StreamExt, stream};
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use super::library::Intake;
use super::local::{Slot, Stock};
use super::shelf::{Content, Problem, Served};
use super::spool::Extent;
use super::{blocking, held};
use crate::error::{Error, Result};
use crate::limits::{DESCRIPTION_CHARS, SKILL_BYTES, SKILL_FILES, UPSTREAM_POLL, UPSTREAM_REST};
use crate::manifest::{self, Record};
use crate::path::RelPath;
use crate::remote::{self, Address, Entry, Remote};

/// A remote, and what it last listed.
pub(super) struct Upstream {
    link: Arc<Link>,
    /// What clients may be told it is.
    label: String,
    stock: Mutex<Stock>,
    tried: CancellationToken,
    closed: CancellationToken,
}

/// The connection, which is opened again after a failure.
struct Link {
    address: Address,
    intake: Arc<Intake>,
    remote: tokio::sync::Mutex<Option<Arc<dyn Remote>>>,
    /// Asks for a new listing before one is due.
    stale: Notify,
}

/// Fetches the files of one listed skill as they are read, and keeps those that have a digest.
pub(super) struct Relay {
    link: Arc<Link>,
    entry: Entry,
    fetched: Vec<OnceLock<Extent>>,
}

impl Link {
    async fn remote(&self) -> Result<Arc<dyn Remote>> {
        let mut open = self.remote.lock().await;
        if let Some(remote) = &*open {
            return Ok(remote.clone());
        }
        let loader = &self.intake.loader;
        let remote = remote::connect(&self.address, loader.config, &loader.access).await?;
        Ok(open.insert(remote.into()).clone())
    }

    async fn hang_up(&self) {
        let remote = self.remote.lock().await.take();
        if let Some(remote) = remote {
            remote.close().await;
        }
    }
}

impl Upstream {
    pub fn new(address: Address, label: String, intake: Arc<Intake>) -> Arc<Self> {
        let link =
            Arc::new(Link { address, intake, remote: Default::default(), stale: Notify::new() });
        let waiting = Problem::broad(&label, Error::failed("it has not answered yet"), false);
        Arc::new(Self {
            link,
            label,
            stock: Stock { problems: vec![waiting], ..Stock::default() }.into(),
            tried: Default::default(),
            closed: Default::default(),
        })
    }

    pub fn stock(&self) -> Stock {
        held(&self.stock).clone()
    }

    /// Waits for the first listing to succeed or fail.
    pub async fn tried(&self) {
        self.tried.cancelled().await;
    }

    /// A client listed the skills, so the next one should find them fresh. Only an MCP server's
    /// listing is cheap enough for that.
    pub fn was_listed(&self) {
        if self.link.address.is_mcp() {
            self.link.stale.notify_one();
        }
    }

    pub async fn close(&self) {
        self.closed.cancel();
        let _ = tokio::time::timeout(UPSTREAM_REST, self.link.hang_up()).await;
    }

    /// Lists the remote again and again, until closed or `publish` says that nobody is listening.
    pub async fn follow(self: Arc<Self>, publish: impl Fn() -> bool) {
        let following = async {
            loop {
                self.refresh().await;
                self.tried.cancel();
                if !publish() {
                    return;
                }
                tokio::time::sleep(UPSTREAM_REST).await;
                let _ = tokio::time::timeout(UPSTREAM_POLL, self.link.stale.notified()).await;
            }
        };
        self.closed.run_until_cancelled(following).await;
    }

    async fn refresh(&self) {
        let mut stock = self.stock();
        let problem = |error, kept| Problem::broad(&self.label, error, kept);
        let loader = &self.link.intake.loader;
        match async { self.link.remote().await?.find(&loader.only).await }.await {
            Ok(listing) => {
                let look = async |entry: Entry| {
                    let (id, name) = (entry.id.clone(), entry.name.clone());
                    let old = stock.slots.get(&id);
                    let new = self.take_in(entry, old.and_then(|slot| slot.good.clone())).await;
                    (id, Slot::after(old, &name, |_| new))
                };
                let wanted = listing.entries.into_iter().filter(|entry| loader.wants(&entry.name));
                let looks: Vec<_> = wanted.map(look).collect();
                let slots =
                    stream::iter(looks).buffer_unordered(remote::CONCURRENCY).collect().await;
                let problems = listing.errors.into_iter().map(|error| problem(error, false));
                stock = Stock { slots, problems: problems.collect() };
            }
            Err(error) => {
                stock.problems = vec![problem(error, !stock.slots.is_empty())];
                self.link.hang_up().await;
            }
        }
        *held(&self.stock) = stock;
    }

    /// Relays an MCP server's entry. Any other remote's skill is fetched, and linted, whole.
    async fn take_in(&self, mut entry: Entry, old: Option<Arc<Served>>) -> Result<Arc<Served>> {
        let link = &self.link;
        let relayed = link.address.is_mcp()
            && entry.frontmatter.is_some()
            && (entry.dynamic || entry.files.is_some());
        if !relayed {
            if let Some(old) = old.as_ref().filter(|old| entry.digest == Some(old.record.digest)) {
                return Ok(old.clone());
            }
            let mut skill = link.remote().await?.fetch(&entry, None).await?;
            entry.label(&mut skill, &link.address);
            let intake = link.intake.clone();
            return blocking(move || intake.admit(&skill, old.as_ref())).await;
        }
        let root = format!("{}#{}", link.address, entry.path);
        let path = RelPath::new(&entry.path).map_err(|error| error.about(&root))?;
        entry.files.iter_mut().for_each(|files| files.sort_by(|a, b| a.path.cmp(&b.path)));
        let files = entry.files.clone().unwrap_or_default();
        let record = Record {
            name: entry.name.clone(),
            root,
            digest: manifest::digest_of(&files),
            size: manifest::size_of(&files),
            frontmatter: entry.frontmatter.clone(),
            files,
        };
        if record.files.len() > SKILL_FILES
            || record.size > SKILL_BYTES
            || entry.description.chars().count() > DESCRIPTION_CHARS
        {
            return Err(Error::refused("it has more files, bytes or description than a skill may")
                .about(record.root));
        }
        let is_same =
            |old: &Record| old.files == record.files && old.frontmatter == record.frontmatter;
        if let Some(old) = old.filter(|old| is_same(&old.record)) {
            return Ok(old);
        }
        let dynamic = entry.dynamic || link.intake.dynamic;
        let fetched = record.files.iter().map(|_| OnceLock::new()).collect();
        let relay = Relay { link: link.clone(), entry, fetched };
        Served::new(path.to_string(), record, Content::Relayed(Box::new(relay)), dynamic).checked()
    }
}

impl Relay {
    /// `index` is the file's place in the entry's list, which a dynamic skill does not have.
    pub async fn read(&self, path: &str, index: Option<usize>) -> Result<Option<Vec<u8>>> {
        let cell = index.map(|index| &self.fetched[index]);
        if let Some(extent) = cell.and_then(OnceLock::get) {
            return extent.read().map(Some);
        }
        let Some(path) = RelPath::new(path).ok().filter(|_| cell.is_some() || self.entry.dynamic)
        else {
            return Ok(None);
        };
        let fetched = async { self.link.remote().await?.read(&self.entry, &path).await }.await;
        let fetched = fetched.map_err(|error| self.failure(&error))?;
        let fetched = fetched.map(|file| file.bytes().map(|bytes| bytes.to_vec())).transpose()?;
        if let (Some(cell), Some(bytes)) = (cell, &fetched) {
            let _ = cell.set(self.link.intake.spool.keep(bytes)?);
        }
        Ok(fetched)
    }

    /// Asks for the files of a dynamic skill; `None` for one whose entry lists them.
    pub async fn paths(&self) -> Result<Option<Vec<RelPath>>> {
        if !self.entry.dynamic {
            return Ok(None);
        }
        let paths = async { self.link.remote().await?.paths(&self.entry).await }.await;
        paths.map(Some).map_err(|error| self.failure(&error))
    }

    /// Most likely the skill changed upstream. Either way it is no fault of the client's.
    fn failure(&self, error: &Error) -> Error {
        self.link.stale.notify_one();
        Error::failed(format!("cannot relay from {}: {error}", self.link.address))
    }
}
