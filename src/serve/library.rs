//! The provider behind `skilter serve`: any mix of sources, kept current.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};

use async_trait::async_trait;
use tokio::sync::watch;

use super::local::{Changed, Local, Stock};
use super::shelf::{Problem, Served, Shelf};
use super::spool::Spool;
use super::upstream::Upstream;
use super::{Provider, blocking, create, held};
use crate::catalog::Gate;
use crate::digest::Digest;
use crate::error::{Error, Result};
use crate::limits::{MCP_TIMEOUT, UPSTREAM_START, WATCH_POLL};
use crate::manifest::FileRecord;
use crate::path::SKILL_FILE;
use crate::skill::Skill;
use crate::source::{self, Identity, Loader, Source};
use crate::text;
use crate::watch::Watcher;

/// Serves folders, archives, snapshots and remotes, and follows their changes.
#[derive(Clone)]
pub struct Library(Arc<Inner>);

struct Inner {
    intake: Arc<Intake>,
    /// Held for the whole of a refresh, so that shelves are published in order.
    locals: Mutex<Vec<Local>>,
    upstreams: Vec<Arc<Upstream>>,
    /// Where new skills go: the first source that is a folder of skills.
    home: Option<PathBuf>,
    /// Folders written for clients, and not yet on the shelf.
    created: Mutex<BTreeSet<PathBuf>>,
    shelf: watch::Sender<Arc<Shelf>>,
}

/// The one way onto the shelf for a skill whose bytes are at hand.
pub(super) struct Intake {
    pub loader: Loader<'static>,
    pub spool: Spool,
    pub dynamic: bool,
    gate: Gate<'static>,
}

impl Intake {
    /// Lints and spools `skill`, unless it is just what `old` is.
    pub fn admit(&self, skill: &Skill, old: Option<&Arc<Served>>) -> Result<Arc<Served>> {
        if let Some(old) = old.filter(|old| is_same(old, skill)) {
            return Ok(old.clone());
        }
        self.gate.check(skill)?;
        Served::spooled(skill, &self.spool, self.dynamic)
    }
}

fn is_same(served: &Served, skill: &Skill) -> bool {
    let files = skill.files().iter().map(|file| FileRecord::of(file).ok());
    served.dir.as_deref() == skill.dir()
        && skill.check_whole().is_ok()
        && files.eq(served.record.files.iter().cloned().map(Some))
}

impl Library {
    /// Loads `sources` and starts following them. Fails if one on this machine cannot be opened.
    ///
    /// If `dynamic`, entries promise no digests and folders are read again at each request.
    pub async fn open(loader: Loader<'static>, sources: &[String], dynamic: bool) -> Result<Self> {
        let gate = Gate::new(loader.config, Some("mcp"))?;
        let intake = Arc::new(Intake { loader, spool: Spool::default(), dynamic, gate });
        let (mut locals, mut upstreams) = (Vec::new(), Vec::new());
        for (index, text) in sources.iter().enumerate() {
            let label = format!("source {}", index + 1);
            match Source::parse(text, intake.loader.config)? {
                Source::Remote(address) => {
                    upstreams.push(Upstream::new(address, label, intake.clone()))
                }
                source => locals.push(Local::new(source, label, &intake)),
            }
        }
        // Before the first read, so that no edit falls between the two.
        let mut watcher = Watcher::new(locals.iter().filter_map(|local| local.watched.as_ref()))
            .map_err(|cause| {
                Error::failed(format!("cannot watch {}: {cause}", text::listed(sources, 5)))
            })?;
        for local in &mut locals {
            match local.refresh(&intake, Changed(None)) {
                Err(error) if !error.is_refusal() => return Err(error),
                linked => watch_all(&mut watcher, &linked.unwrap_or_default()),
            }
        }
        let folders = locals
            .iter()
            .filter(|local| matches!(local.source, Source::Path(_)) && local.store().is_none());
        let home = folders
            .filter_map(|local| local.watched.clone())
            .find(|dir| dir.is_dir() && !dir.join(SKILL_FILE).exists());
        let inner = Arc::new(Inner {
            intake,
            locals: locals.into(),
            upstreams,
            home,
            created: Mutex::default(),
            shelf: Default::default(),
        });

        let weak = Arc::downgrade(&inner);
        std::thread::spawn(move || follow(&weak, watcher));
        for upstream in &inner.upstreams {
            let weak = Arc::downgrade(&inner);
            tokio::spawn(upstream.clone().follow(move || {
                let Some(inner) = weak.upgrade() else { return false };
                tokio::task::spawn_blocking(move || inner.publish(&held(&inner.locals)));
                true
            }));
        }
        let first_listings =
            futures::future::join_all(inner.upstreams.iter().map(|upstream| upstream.tried()));
        // A slow remote must not hold up local skills. Without any, there is nothing to hold up.
        let patience = if held(&inner.locals).is_empty() { MCP_TIMEOUT } else { UPSTREAM_START };
        let _ = tokio::time::timeout(patience, first_listings).await;
        inner.publish(&held(&inner.locals));
        Ok(Self(inner))
    }

    /// The folder that `create_skill` would put a new skill in.
    pub fn home(&self) -> Result<&Path> {
        self.0.home.as_deref().ok_or_else(|| {
            Error::failed("no source is a folder that new skills could be put in")
                .with_help("serve the folder that holds the skills, not a skill itself")
        })
    }

    /// Ends the sessions with remotes, and their child processes.
    pub async fn close(&self) {
        futures::future::join_all(self.0.upstreams.iter().map(|upstream| upstream.close())).await;
    }

    fn store(&self, skill: Skill, replaces: Option<Digest>) -> Result<()> {
        let Inner { intake, locals, created, shelf, .. } = &*self.0;
        let name = skill.safe_name()?.to_owned();
        if !intake.loader.wants(&name) {
            return Err(skill.refusal("this server is limited to other skills"));
        }
        intake.gate.check(&skill)?;
        Shelf::dynamic([skill.clone()])?;
        let home = self.home()?;
        let served = shelf.borrow().skills.get(&name).cloned();
        let (dest, replaces) = match served {
            None => (home.join(&name), replaces),
            // A local skill takes the place of a remote one, which stays as it is.
            Some(served) if !served.is_local => (home.join(&name), None),
            Some(served) => match served.dir.as_ref().filter(|dir| dir.starts_with(home)) {
                Some(dir) => (dir.clone(), replaces),
                None => return Err(skill.refusal("it is served from a source that is read-only")),
            },
        };
        create::write(&skill, &dest, replaces, intake.loader.config)?;
        // A push sends many at once, and one search of the sources serves all that wait for it.
        held(created).insert(dest);
        let mut locals = held(locals);
        let created = std::mem::take(&mut *held(created));
        if !created.is_empty() {
            self.0.refresh(&mut locals, Changed(Some(&created)));
        }
        let served = shelf.borrow().skills.get(&name).map(|served| served.record.digest);
        if served != Some(skill.digest()?) {
            let why = "it was stored, but the server's settings keep it from being served";
            return Err(skill.refusal(why));
        }
        Ok(())
    }
}

#[async_trait]
impl Provider for Library {
    async fn shelf(&self, about: Option<&str>) -> Result<Arc<Shelf>> {
        if about.is_none() {
            self.0.upstreams.iter().for_each(|upstream| upstream.was_listed());
        }
        if self.0.intake.dynamic {
            let (inner, about) = (self.0.clone(), about.map(str::to_owned));
            blocking(move || {
                inner.reread(about.as_deref());
                Ok(())
            })
            .await?;
        }
        Ok(self.0.shelf.borrow().clone())
    }

    fn changes(&self) -> Option<watch::Receiver<Arc<Shelf>>> {
        Some(self.0.shelf.subscribe())
    }

    async fn create(&self, skill: Skill, replaces: Option<Digest>) -> Result<()> {
        let library = self.clone();
        blocking(move || library.store(skill, replaces)).await
    }
}

fn follow(library: &Weak<Inner>, mut watcher: Watcher) {
    loop {
        let mut changed = watcher.wait(WATCH_POLL);
        let Some(library) = library.upgrade() else { return };
        let mut locals = held(&library.locals);
        let moved: Vec<_> =
            locals.iter_mut().filter_map(|local| local.resolve(&library.intake)).collect();
        watch_all(&mut watcher, &moved);
        changed.extend(moved);
        if !changed.is_empty() {
            let linked = library.refresh(&mut locals, Changed(Some(&changed)));
            watch_all(&mut watcher, &linked);
        }
    }
}

fn watch_all(watcher: &mut Watcher, paths: &[PathBuf]) {
    // One that has gone since it was read is dropped at the next refresh.
    paths.iter().for_each(|path| drop(watcher.add(path)));
}

impl Inner {
    /// Returns the paths outside the sources that links lead to.
    fn refresh(&self, locals: &mut [Local], changed: Changed) -> Vec<PathBuf> {
        // A source that fails has noted that in its stock.
        let linked = locals
            .iter_mut()
            .flat_map(|local| local.refresh(&self.intake, changed).unwrap_or_default());
        let linked = linked.collect();
        self.publish(locals);
        linked
    }

    /// Reads from disk what a request is about, without waiting to be told of a change.
    fn reread(&self, about: Option<&str>) {
        let name = about.map(|path| path.split('/').next().unwrap_or(path));
        let served = name.and_then(|name| self.shelf.borrow().skills.get(name).cloned());
        let mut changed = BTreeSet::new();
        if let Some(served) = served {
            let Some(dir) = &served.dir else { return };
            let on_disk = create::on_disk(dir, "", self.intake.loader.config);
            if on_disk.is_some_and(|skill| is_same(&served, &skill)) {
                return;
            }
            changed.insert(dir.clone());
        }
        let mut locals = held(&self.locals);
        if about.is_none() {
            let folders = locals.iter().flat_map(|local| local.stock.slots.values());
            changed.extend(folders.filter_map(|slot| slot.good.as_ref()?.dir.clone()));
        }
        self.refresh(&mut locals, Changed(Some(&changed)));
    }

    fn publish(&self, locals: &[Local]) {
        let old = self.shelf.borrow().clone();
        let remotes: Vec<_> = self.upstreams.iter().map(|upstream| upstream.stock()).collect();
        let mut shelf = assemble(locals.iter().map(|local| &local.stock).collect(), &remotes, &old);
        shelf.is_final = remotes.is_empty() && locals.iter().all(|local| local.watched.is_none());
        let texts = |shelf: &Shelf| {
            shelf.problems.iter().map(|problem| problem.error.to_string()).collect::<Vec<_>>()
        };
        if !shelf.has_same_skills(&old) || texts(&shelf) != texts(&old) {
            self.shelf.send_replace(Arc::new(shelf));
        }
    }
}

/// Settles which skill has each name and URI.
fn assemble(locals: Vec<&Stock>, remotes: &[Stock], old: &Shelf) -> Shelf {
    let good = |stock: &Stock| {
        stock.slots.values().filter_map(|slot| slot.good.clone()).collect::<Vec<_>>()
    };
    let mut shelf = Shelf::default();
    for stock in locals.iter().copied().chain(remotes) {
        shelf.problems.extend(stock.problems.iter().cloned());
        shelf.problems.extend(stock.slots.values().filter_map(|slot| slot.problem.clone()));
    }

    let all: Vec<_> = locals.into_iter().flat_map(good).collect();
    let names: HashSet<_> = all.iter().map(|skill| skill.record.name.clone()).collect();
    let (unique, clashes) = source::one_per_name(all, |skill| Identity {
        root: &skill.record.root,
        name: &skill.record.name,
        digest: skill.record.digest,
    });
    unique.into_iter().for_each(|skill| shelf.insert(skill));
    // Editing one of two identical copies makes a clash, which is a broken edit like any other.
    let clashed = |skill: &&Arc<Served>| {
        names.contains(&skill.path) && !shelf.skills.contains_key(&skill.path)
    };
    let kept: Vec<_> =
        old.skills.values().filter(|skill| skill.is_local).filter(clashed).cloned().collect();
    let clash = |error| Problem::broad("a name that two skills share", error, !kept.is_empty());
    shelf.problems.extend(clashes.into_iter().map(clash));
    kept.into_iter().for_each(|skill| shelf.insert(skill));

    // A URI's first segment belongs to one source, so no skill's files can hide another's.
    let mut owners = HashMap::new();
    for (index, stock) in remotes.iter().enumerate() {
        for skill in good(stock).into_iter().filter(|skill| !names.contains(&skill.record.name)) {
            let first = skill.path.split('/').next().unwrap_or_default();
            if !names.contains(first) && *owners.entry(first.to_owned()).or_insert(index) == index {
                shelf.insert(skill);
            } else {
                let error =
                    Error::refused(format!("another source already serves skill://{first}"))
                        .about(&skill.record.root);
                let subject = skill.path.clone();
                shelf.problems.push(Problem { subject, error, kept: false, is_broad: false });
            }
        }
    }
    shelf
}
