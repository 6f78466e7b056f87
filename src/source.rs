//! Any SOURCE to skills: a folder, an archive, a snapshot or a remote.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use crate::config::Config;
use crate::digest::Digest;
use crate::discover::{self, Found};
use crate::error::{Error, Result};
use crate::limits::ARCHIVE_BYTES;
use crate::remote::{self, Access, Address, Entry, Listing, Remote};
use crate::skill::Skill;
use crate::store::{self, Store};
use crate::tree::{Disk, Memory, Tree};
use crate::{archive, text};

/// What a SOURCE on the command line stands for.
#[derive(Clone, Debug)]
pub enum Source {
    /// A skill, a tree to search, or something inside a skill.
    Path(String),
    Archive(String),
    Snapshot {
        name: String,
        version: String,
    },
    Remote(Address),
}

/// Loads sources.
#[derive(Clone)]
pub struct Loader<'a> {
    pub config: &'a Config,
    pub store: Store,
    pub access: Access,
    /// The names to keep; all, if empty.
    pub only: Vec<String>,
}

impl Source {
    /// A path that exists wins over the other readings.
    pub fn parse(text: &str, config: &Config) -> Result<Self> {
        let path = Path::new(text);
        let lowercase = text.to_lowercase();
        let is_archive =
            [".zip", ".skill", ".tar.gz", ".tgz"].iter().any(|end| lowercase.ends_with(end));
        if path.symlink_metadata().is_ok() {
            let kind = if is_archive && !path.is_dir() { Self::Archive } else { Self::Path };
            return Ok(kind(text.to_owned()));
        }
        Ok(match (Address::parse(text, config)?, text.split_once('@')) {
            (Some(address), _) => Self::Remote(address),
            (_, Some((name, version))) if store::is_label(name) && store::is_label(version) => {
                Self::Snapshot { name: name.into(), version: version.into() }
            }
            _ => Self::Path(text.to_owned()),
        })
    }
}

impl Loader<'_> {
    /// The skills of every source, each once. A source that fails is among the errors.
    pub fn load_all(&self, sources: &[String]) -> Found {
        let mut all = Found::default();
        for text in sources {
            match Source::parse(text, self.config).and_then(|source| self.load(&source)) {
                Ok(found) => all.extend(found),
                Err(error) => all.errors.push(error),
            }
        }
        if sources.len() > 1 {
            all.drop_repeats();
        }
        all
    }

    /// The skills of one source. Files on disk are listed, but not read until they are used.
    pub fn load(&self, source: &Source) -> Result<Found> {
        let mut found = match source {
            Source::Path(path) if let Some((store, names)) = Store::at(path.as_ref()) => {
                let latest = names.into_par_iter().filter(|name| self.wants(name)).map(|name| {
                    let mut skill = store.read(&name, store::LATEST)?;
                    skill.below_source = name;
                    Ok(skill)
                });
                latest.collect::<Vec<_>>().into_iter().collect()
            }
            Source::Path(path) => discover::on_disk(path, self.config)?,
            Source::Archive(path) => unpack(path)?,
            Source::Snapshot { name, version } => {
                Found { skills: vec![self.store.read(name, version)?], ..Found::default() }
            }
            Source::Remote(address) => return self.download(address),
        };
        self.narrow(&mut found);
        Ok(found)
    }

    /// Keeps only the skills that were asked for, by their name or their folder's.
    pub fn narrow(&self, found: &mut Found) {
        if !self.only.is_empty() {
            let keep = |mut skill: Skill| {
                let by_folder = skill.folder.as_ref().is_some_and(|folder| self.wants(folder));
                let wanted = by_folder || self.wants(skill.name());
                skill.release();
                wanted.then_some(skill)
            };
            for skills in [&mut found.skills, &mut found.husks] {
                *skills = std::mem::take(skills).into_par_iter().filter_map(keep).collect();
            }
        }
    }

    pub fn wants(&self, name: &str) -> bool {
        self.only.is_empty() || self.only.iter().any(|wanted| wanted == name)
    }

    /// The error for the names that were asked for, and are not among those `found` in `sources`.
    pub fn unmatched<'n>(
        &self,
        sources: &[String],
        found: impl Iterator<Item = &'n str>,
    ) -> Option<Error> {
        if self.only.is_empty() {
            return None;
        }
        let found: HashSet<_> = found.collect();
        let missing: Vec<_> =
            self.only.iter().filter(|name| !found.contains(name.as_str())).collect();
        let (names, sources) = (text::listed(&missing, 5), text::listed(sources, 5));
        let error = Error::failed(format!("no skill named {names} in {sources}"));
        (!missing.is_empty()).then(|| error.with_help("`skilter list` shows the names"))
    }

    /// `NAME@VERSION` for each snapshot, if `text` is no path but a name in the store.
    pub fn versions_of(&self, text: &str) -> Option<Vec<String>> {
        let versions = self.store.versions(text).ok().filter(|_| !Path::new(text).exists())?;
        (!versions.is_empty())
            .then(|| versions.iter().map(|version| format!("{text}@{version}")).collect())
    }

    /// Opens a remote for as long as `work` takes, with its listing of the skills that are wanted.
    fn with_listing<T>(
        &self,
        address: &Address,
        work: impl FnOnce(&dyn Remote, Listing) -> Result<T>,
    ) -> Result<T> {
        remote::with_open(address, self.config, &self.access, |remote| {
            let mut listing = remote::block_on(remote.find(&self.only))?;
            listing.entries.retain(|entry| self.wants(&entry.name));
            work(remote, listing)
        })
    }

    /// What a remote lists of the skills that are wanted. Reads none of their files.
    pub fn listing(&self, address: &Address) -> Result<Listing> {
        self.with_listing(address, |_, listing| Ok(listing))
    }

    fn download(&self, address: &Address) -> Result<Found> {
        self.with_listing(address, |remote, listing| {
            let fetched = remote::each(listing.entries, async |entry: Entry| {
                let mut skill = remote.fetch(&entry, None).await?;
                entry.label(&mut skill, address);
                Ok(skill)
            })?;
            Ok(listing.errors.into_iter().map(Err).chain(fetched).collect())
        })
    }

    /// The error for sources in which nothing was found.
    pub fn nothing_in(&self, sources: &[String]) -> Error {
        self.unmatched(sources, std::iter::empty()).unwrap_or_else(|| {
            Error::failed(format!("no skill found in {}", text::listed(sources, 5))).with_help(
                "a skill is a folder with a SKILL.md; name one that git ignores directly, or \
                 start one with `skilter new NAME`",
            )
        })
    }
}

/// Searches an archive as if it were unpacked.
fn unpack(typed: &str) -> Result<Found> {
    let file = Path::new(typed);
    let bytes = Disk::load(file, ARCHIVE_BYTES).map_err(|cause| match cause.kind() {
        std::io::ErrorKind::FileTooLarge => {
            Error::refused(format!("{typed} is over {}", text::size(ARCHIVE_BYTES)))
        }
        _ => Error::io("read", file, &cause),
    })?;
    let (label, top) = (typed.trim_start_matches("./"), Path::new("/"));
    let held = |file: &crate::skill::File| {
        Ok((top.join(&file.path), (file.bytes()?.clone(), file.is_executable()?)))
    };
    let files = archive::read(&bytes, label)?.iter().map(held).collect::<Result<_>>()?;
    let tree: Arc<dyn Tree> = Arc::new(Memory(files));
    Ok(discover::in_tree(&tree, top, label, &Config::default()))
}

/// Where a skill was found, under which name and with which content.
pub struct Identity<'a> {
    pub root: &'a str,
    pub name: &'a str,
    pub digest: Digest,
}

/// Leaves one item to a name: identical copies count once, and different ones are all refused.
pub fn one_per_name<T>(
    items: Vec<T>,
    identify: impl Fn(&T) -> Identity<'_>,
) -> (Vec<T>, Vec<Error>) {
    let mut groups: Vec<Vec<T>> = Vec::new();
    let mut index_of = HashMap::new();
    for item in items {
        let index = *index_of.entry(identify(&item).name.to_owned()).or_insert(groups.len());
        if index == groups.len() {
            groups.push(Vec::new());
        }
        groups[index].push(item);
    }
    let (mut kept, mut errors) = (Vec::new(), Vec::new());
    for mut group in groups {
        let copies: Vec<_> = group.iter().map(&identify).collect();
        if copies.iter().all(|copy| copy.digest == copies[0].digest) {
            kept.push(group.swap_remove(0));
            continue;
        }
        let roots = text::listed(&copies.iter().map(|copy| copy.root).collect::<Vec<_>>(), 5);
        let message = format!("{roots} differ, but share the name `{}`", copies[0].name);
        errors
            .push(Error::refused(message).with_help("rename one, or name only one as the source"));
    }
    (kept, errors)
}
