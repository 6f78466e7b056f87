//! Compares the outgoing skills with what the remote holds.

use std::collections::HashMap;

use rayon::prelude::*;

use super::seen::Seen;
use super::{Action, Outgoing, Push, Step};
use crate::error::{Error, Result};
use crate::manifest::{self, Record};
use crate::remote::{self, Entry};
use crate::text;

/// A listing by name.
pub(super) type ByName = HashMap<String, Vec<Entry>>;

pub(super) fn by_name(entries: Vec<Entry>) -> ByName {
    let mut named = ByName::new();
    for entry in entries {
        named.entry(entry.name.clone()).or_default().push(entry);
    }
    named
}

impl Push<'_> {
    /// A step for each skill. Nothing is written.
    pub fn plan(&self, skills: Vec<Outgoing>) -> Result<Vec<Step>> {
        let seen = &Seen::new(self);
        let names: Vec<_> = skills.iter().map(|skill| skill.name.clone()).collect();
        let listed = &by_name(remote::block_on(self.remote.find_for_push(&names))?.entries);
        let mut steps = remote::each(skills, async |outgoing: Outgoing| {
            let name = outgoing.name.clone();
            let mut step =
                Step { name, action: Action::Create, held: None, error: None, outgoing: None };
            if let Err(error) = self.compare(&mut step, &outgoing, listed, seen).await {
                step.stop(Action::Failed, error);
            }
            (self.tick)();
            Step { outgoing: Some(outgoing), ..step }
        })?;
        let unseen = steps.par_iter_mut().filter(|step| step.action == Action::Conflict);
        unseen.for_each(|step| match self.settle(step, seen) {
            Ok(None) => step.action = Action::Update,
            Ok(Some(conflict)) => step.stop(Action::Conflict, conflict),
            Err(error) => step.stop(Action::Failed, error),
        });
        steps.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(steps)
    }

    /// Leaves as a conflict whatever only git's history can settle.
    async fn compare(
        &self,
        step: &mut Step,
        outgoing: &Outgoing,
        listed: &ByName,
        seen: &Seen<'_>,
    ) -> Result<()> {
        let skill = outgoing.read()?;
        step.held = self.choose(&step.name, listed).await?;
        if let Some(held) = &mut step.held {
            let may_replace = |held: &Entry| self.force || seen.is_recorded(held);
            let is_same = |held: &Entry| held.digest == Some(outgoing.digest);
            if held.digest.is_none() || !(is_same(held) || may_replace(held)) {
                match self.read_files(held).await {
                    // What cannot be read has not been seen, but can be replaced.
                    Err(error) if error.is_refusal() && self.force => {}
                    Err(error) if error.is_refusal() => {
                        return Err(
                            error.with_help("pass --force to replace what the remote holds")
                        );
                    }
                    read => read?,
                }
            }
            let is_live = is_same(held) || self.remote.rewrote(held, &skill).await?;
            if is_live && self.remote.is_whole(&skill).await? {
                step.action = Action::Unchanged;
                return Ok(());
            }
            let allowed = is_same(held) || may_replace(held);
            step.action = if allowed { Action::Update } else { Action::Conflict };
        }
        self.remote.accepts(&skill).await
    }

    /// The remote's skill of this name: the one whose id is known, else the only one.
    pub(super) async fn choose(&self, name: &str, listed: &ByName) -> Result<Option<Entry>> {
        let candidates = listed.get(name).map_or(&[][..], Vec::as_slice);
        if let Some(id) = self.id.or(self.record(name).map(|record| &*record.id)) {
            let known = match candidates.iter().find(|entry| entry.id == id) {
                Some(entry) => Some(entry.clone()),
                // An id that is the name has been looked up already. Others a listing may omit.
                None if id == name => None,
                None => self.remote.get(id).await?.filter(|entry| entry.name == name),
            };
            if known.is_some() {
                return Ok(known);
            } else if self.id.is_some() {
                return Err(Error::refused(format!("no skill of this name has the id `{id}`"))
                    .with_help(format!("`skilter list {}` shows what is there", self.address)));
            }
        }
        if candidates.len() > 1 {
            let ids: Vec<_> = candidates.iter().map(|entry| &entry.id).collect();
            let message = format!("its name is ambiguous: {}", text::listed(&ids, 10));
            return Err(Error::refused(message)
                .with_help("push it alone with --id ID, which the lock then remembers"));
        }
        Ok(candidates.first().cloned())
    }

    /// Fills in the entry's files and digest, fetching the skill unless the listing gave them.
    pub(super) async fn read_files(&self, entry: &mut Entry) -> Result<()> {
        if entry.files.is_none() || entry.digest.is_none() {
            let record = Record::of(&self.remote.fetch(entry, None).await?)?;
            (entry.files, entry.digest) = (Some(record.files), Some(record.digest));
        }
        Ok(())
    }

    /// The conflict, unless an ancestor commit has what the remote holds.
    fn settle(&self, step: &Step, seen: &Seen<'_>) -> Result<Option<Error>> {
        let (Some(outgoing), Some(held)) = (&step.outgoing, &step.held) else { return Ok(None) };
        let history = seen.history_of(outgoing.skill.dir());
        if let Some(history) = &history
            && history.had(held, &outgoing.skill, self.config)?
        {
            return Ok(None);
        }
        let ours = Record::of(&outgoing.read()?)?.files;
        let changes = manifest::changes(held.files.as_deref().unwrap_or_default(), &ours);
        let paths: Vec<_> = changes.iter().map(|change| change.path.as_str()).collect();
        let (address, name, paths) = (self.address, &step.name, text::listed(&paths, 5));
        let message =
            format!("conflict: {address} holds content that this project has not seen, in {paths}");
        let help = if history.is_some_and(|history| history.is_shallow()) {
            "this clone is shallow, so an earlier commit may have it: run `git fetch --unshallow` \
             (in GitHub Actions, set `fetch-depth: 0`)"
                .to_owned()
        } else {
            let (address, root) = (quoted(address), quoted(&outgoing.skill.root));
            format!(
                "pull any newer commit, or compare with `skilter diff {address} {root} --skill \
                 {name}`; --force replaces it"
            )
        };
        Ok(Some(Error::refused(message).with_help(help)))
    }
}

fn quoted(word: &str) -> String {
    shlex::try_quote(word).map_or_else(|_| word.to_owned(), String::from)
}
