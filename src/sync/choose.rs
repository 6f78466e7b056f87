//! Which skills a request is about, and the folder that each goes to.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use super::decide::{Job, Planner};
use super::folder::Site;
use super::{Step, place};
use crate::error::{Error, Result};
use crate::lock::{Pin, Upstream};
use crate::path::{self, SKILL_FILE};
use crate::remote::{self, Address, Entry, Listing, Remote};
use crate::{text, uri};

impl Planner<'_> {
    /// The pins in the folder that the request names, or all.
    pub fn pins(&self) -> impl Iterator<Item = (&String, &Pin)> {
        self.project.lock.synced.iter().filter(|(key, _)| self.covers(key))
    }

    /// Those of [`Self::pins`] that the request names, or all.
    pub fn named_pins(&self) -> Result<Vec<(&String, &Pin)>> {
        let names = &self.request.names;
        match names.iter().find(|name| !self.pins().any(|(_, pin)| means(name, pin))) {
            Some(name) => Err(self.not_synced(name)),
            None => {
                let is_named = |pin| names.is_empty() || names.iter().any(|name| means(name, pin));
                Ok(self.pins().filter(|(_, pin)| is_named(pin)).collect())
            }
        }
    }

    fn not_synced(&self, name: &str) -> Error {
        let names = self.pins().map(|(_, pin)| pin.name.as_str());
        let help = text::suggest(name, names, "skilter.lock lists the synced skills");
        Error::failed(format!("no synced skill is called `{name}`")).with_help(help)
    }

    fn covers(&self, key: &str) -> bool {
        self.into.as_ref().is_none_or(|into| path::split(key).0 == into)
    }

    /// The job for a pin.
    pub fn pinned(&self, key: &str, pin: &Pin) -> Job {
        Job {
            step: Step {
                old: Some(pin.clone()),
                new: Some(pin.clone()),
                ..Step::new(key, &pin.name, &pin.upstream)
            },
            upstream: pin.upstream.clone(),
            entry: None,
            follows: self.request.update,
            by_name: false,
        }
    }

    /// The steps for a remote that is named on the command line.
    pub fn named_remote(
        &self,
        address: &Address,
        upstream: &Upstream,
        errors: &mut Vec<Error>,
    ) -> Result<Vec<Step>> {
        let pins: Vec<_> = self.pins().filter(|(_, pin)| pin.upstream == *upstream).collect();
        if self.request.all || !self.request.names.is_empty() {
            return self.with_remote(address, &self.request.names, |remote, listing| {
                let jobs = self.choose(address, upstream, &pins, remote, &listing, errors);
                self.carry_out(self.keep_apart(jobs), remote, &listing)
            });
        } else if pins.is_empty() {
            return Err(Error::failed(format!("nothing from {address} is locked")).with_help(
                "name the skills to sync, or pass --all; `skilter list REMOTE` shows them",
            ));
        }
        let jobs = pins.into_iter().map(|(key, pin)| self.pinned(key, pin)).collect();
        Ok(self.locked(jobs, || Ok(address.clone()), errors))
    }

    fn choose(
        &self,
        address: &Address,
        upstream: &Upstream,
        pins: &[(&String, &Pin)],
        remote: &dyn Remote,
        listing: &Listing,
        errors: &mut Vec<Error>,
    ) -> Vec<Job> {
        let request = self.request;
        let (mut entries, mut jobs) = (BTreeMap::new(), Vec::new());
        if request.all {
            entries.extend(listing.entries.iter().map(|entry| (entry.id.clone(), entry.clone())));
            errors.extend(listing.errors.iter().cloned());
            if entries.is_empty() && errors.is_empty() && !request.prune {
                errors.push(
                    Error::failed(format!("{address} lists no skill"))
                        .with_help("a skill that it does not list can be synced by its URI"),
                );
            }
        }
        for name in &request.names {
            match find(name, address, remote, listing) {
                Ok(Some(entry)) => drop(entries.insert(entry.id.clone(), entry)),
                Ok(None) if pins.iter().any(|(_, pin)| means(name, pin)) => {}
                Ok(None) => errors.push(not_found(name, address, listing)),
                Err(error) => errors.push(error),
            }
        }
        let mut keys_of: HashMap<&str, Vec<String>> = HashMap::new();
        for (key, pin) in pins {
            keys_of.entry(&pin.id).or_default().push((*key).clone());
            // A listing may be partial, so what it lacks is asked for by its id.
            let superseded = || entries.values().any(|entry| entry.name == pin.name);
            let is_named = request.names.iter().any(|name| means(name, pin));
            let follows_all = request.all && (request.prune || request.update);
            if !entries.contains_key(&pin.id) && (follows_all || (is_named && !superseded())) {
                jobs.push(Job { follows: true, ..self.pinned(key, pin) });
            }
        }
        let holding = place::holding_key(address, upstream);
        for entry in entries.into_values() {
            let usual = self.into.as_ref().map_or_else(
                || path::join(&holding, &entry.path),
                |into| path::join(into, &entry.name),
            );
            // An update is of the skill wherever it is installed.
            let keys = keys_of.remove(entry.id.as_str()).filter(|_| request.update);
            for key in keys.unwrap_or_else(|| vec![usual]) {
                let old = self.project.lock.synced.get(&key).cloned();
                let step = Step { new: old.clone(), old, ..Step::new(&key, &entry.name, upstream) };
                let (upstream, entry) = (upstream.clone(), Some(entry.clone()));
                jobs.push(Job { step, upstream, entry, follows: true, by_name: !request.all });
            }
        }
        jobs
    }

    /// The steps for `--remove`.
    pub fn removals(&self, errors: &mut Vec<Error>) -> Vec<Step> {
        let mut steps = BTreeMap::new();
        for name in &self.request.remove {
            let folder = self.folder_typed_as(name);
            let is_meant = |(key, pin): &(&String, &Pin)| {
                means(name, pin) || name == *key || folder.as_ref() == Some(key)
            };
            let meant: Vec<_> = self.pins().chain(self.unlocked()).filter(is_meant).collect();
            let origins: BTreeSet<_> =
                meant.iter().map(|(_, pin)| (&pin.upstream, &pin.id)).collect();
            if meant.is_empty() {
                errors.push(self.not_synced(name));
            } else if origins.len() > 1 {
                let keys: Vec<_> = meant.iter().map(|(key, _)| key).collect();
                let error = Error::refused(format!("`{name}` could be {}", text::listed(&keys, 5)));
                errors.push(error.with_help("name its folder"));
            } else {
                steps.extend(meant.into_iter().map(|(key, pin)| (key, self.pinned(key, pin))));
            }
        }
        let remove = |mut job: Job| {
            if let Err(error) = self.locate(&mut job).and_then(|()| self.remove(&mut job.step)) {
                job.step.refuse(error);
            }
            job.step
        };
        steps.into_values().map(remove).collect()
    }

    /// The lock's key for `typed`, if that is a path. Its last part may be gone, or a link.
    fn folder_typed_as(&self, typed: &str) -> Option<String> {
        let path = Some(Path::new(typed)).filter(|_| typed.contains('/'))?;
        let parent = place::key_of(&self.project.root, &Path::new(".").join(path.parent()?));
        Some(path::join(&parent.ok()?, path.file_name()?.to_str()?))
    }

    /// What this machine installed, and the lock no longer has.
    fn unlocked(&self) -> impl Iterator<Item = (&String, &Pin)> {
        let is_unlocked = |key| self.covers(key) && !self.project.lock.synced.contains_key(key);
        let receipts =
            self.project.receipts.iter().filter(move |(key, _)| is_unlocked(key.as_str()));
        receipts.filter_map(|(key, receipt)| Some((key, receipt.pins.last()?)))
    }

    /// Points out the copies that an agent still loads although their pins are gone.
    pub fn orphans(&self) -> impl Iterator<Item = Step> {
        let remains = |(key, pin): &(&String, &Pin)| {
            Site::read(&self.project.root.join(key)).is_ok_and(|site| site.holds(&pin.files))
        };
        self.unlocked().filter(remains).map(|(key, pin)| {
            let mut step = Step::new(key, &pin.name, &pin.upstream);
            step.skip(format!("it is no longer locked; `skilter sync --remove {key}` deletes it"));
            step
        })
    }
}

fn means(name: &str, pin: &Pin) -> bool {
    name == pin.name || name == pin.id
}

/// The one skill that `name` means: an id, a path on the remote or a name.
fn find(
    name: &str,
    address: &Address,
    remote: &dyn Remote,
    listing: &Listing,
) -> Result<Option<Entry>> {
    let means =
        |entry: &&Entry| [&entry.id, &entry.path, &entry.name].iter().any(|known| *known == name);
    match &listing.entries.iter().filter(means).collect::<Vec<_>>()[..] {
        [] => {}
        [entry] => return Ok(Some((*entry).clone())),
        several => {
            let ids: Vec<_> = several.iter().map(|entry| &entry.id).collect();
            return Err(Error::refused(format!("`{name}` could be {}", text::listed(&ids, 5)))
                .with_help("name one of those"));
        }
    }
    if !address.is_mcp() {
        Ok(None)
    } else if name.contains("://") {
        let uri =
            if name.ends_with(SKILL_FILE) { name.to_owned() } else { path::join(name, SKILL_FILE) };
        remote::block_on(remote.get(&uri))
    } else {
        // Only a guess at the URI of a skill that is not listed, so its failure says nothing.
        Ok(remote::block_on(remote.get(&uri::of(name, SKILL_FILE))).unwrap_or(None))
    }
}

fn not_found(name: &str, address: &Address, listing: &Listing) -> Error {
    let in_uri = format!("/{name}/{SKILL_FILE}");
    if let Some(fault) = listing.errors.iter().find(|error| error.to_string().contains(&in_uri)) {
        return fault.clone();
    }
    let names = listing.entries.iter().map(|entry| entry.name.as_str());
    let help = text::suggest(name, names, "`skilter list REMOTE` shows what it has");
    Error::failed(format!("{address} has no skill `{name}`")).with_help(help)
}
