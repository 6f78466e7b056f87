//! Carries a plan out. A write whose reply was lost is looked for before it is sent again.

use futures::{StreamExt, stream};

use super::plan::{ByName, by_name};
use super::{Action, Push, Step};
use crate::error::{Error, Result};
use crate::limits::ATTEMPTS;
use crate::remote::retry::backoff;
use crate::remote::{self, CONCURRENCY, Entry, Offer};

impl Push<'_> {
    /// Applies the steps, and notes in each how it went. After any failure the deletions are
    /// dropped from them. An error means that the remote published nothing of it.
    pub fn apply(&self, steps: &mut Vec<Step>) -> Result<()> {
        remote::block_on(async {
            let is_upload = |step: &&mut Step| step.is_write() && step.outgoing.is_some();
            self.upload(steps.iter_mut().filter(is_upload).collect()).await;
            if steps.iter().any(|step| step.error.is_some()) {
                steps.retain(|step| step.action != Action::Delete);
            }
            let deletions = steps.iter_mut().filter(|step| step.action == Action::Delete);
            let delete = async |step: &mut Step| {
                if let Some(entry) = &step.held
                    && let Err(error) = self.remote.delete(entry).await
                {
                    step.stop(Action::Failed, error);
                }
                (self.tick)();
            };
            stream::iter(deletions).for_each_concurrent(CONCURRENCY, delete).await;
            self.remote.flush().await
        })
    }

    /// Makes `server` offer what the applied `steps` left on the remote, and says whether that took
    /// a change. With no steps, it only shows that the server can be read.
    pub fn offer(&self, server: &str, steps: &[Step]) -> Result<bool> {
        let ids = |deleted: bool| {
            let done = steps.iter().filter(|step| step.error.is_none());
            let picked = done.filter(|step| (step.action == Action::Delete) == deleted);
            picked.filter_map(|step| Some(step.held.as_ref()?.id.as_str())).collect()
        };
        let offer = Offer { server, ids: ids(false), withdrawn: ids(true) };
        remote::block_on(self.remote.offer(&offer))
    }

    /// Works in rounds, so that one listing serves every write that is in doubt.
    async fn upload(&self, mut pending: Vec<&mut Step>) {
        for round in 1..=ATTEMPTS {
            let sends = stream::iter(&mut pending).map(|step| self.send(step));
            sends.buffer_unordered(CONCURRENCY).collect::<()>().await;
            pending.retain(|step| step.error.as_ref().is_some_and(Error::is_in_doubt));
            if pending.is_empty() {
                return;
            }
            tokio::time::sleep(backoff(round)).await;
            let names: Vec<_> = pending.iter().map(|step| step.name.clone()).collect();
            let listed =
                self.remote.find_for_push(&names).await.map(|listing| by_name(listing.entries));
            let looks = stream::iter(&mut pending).map(|step| self.recover(step, &listed));
            looks.buffer_unordered(CONCURRENCY).collect::<()>().await;
            pending.retain(|step| step.is_write() && step.error.is_some());
        }
        pending.into_iter().for_each(|step| step.action = Action::Failed);
    }

    async fn send(&self, step: &mut Step) {
        let Some(outgoing) = &step.outgoing else { return };
        let put = async { self.remote.put(&outgoing.read()?, step.held.as_ref()).await };
        match put.await {
            Ok(entry) => (step.held, step.error) = (Some(entry), None),
            Err(error) if error.is_in_doubt() => {
                step.error = Some(error);
                return;
            }
            Err(error) => step.stop(Action::Failed, error),
        }
        (self.tick)();
    }

    /// Finishes a step whose write was in doubt, unless the remote is as it was before.
    async fn recover(&self, step: &mut Step, listed: &Result<ByName>) {
        let digest = |entry: &Option<Entry>| entry.as_ref().map(|entry| entry.digest);
        match self.look(step, listed).await {
            Ok(now) if digest(&now) == Some(step.digest()) => (step.held, step.error) = (now, None),
            Ok(now) if digest(&now) == digest(&step.held) => return,
            Ok(_) => {
                let error = Error::refused("conflict: it changed on the remote during this push");
                step.stop(Action::Conflict, error.with_help("push again to see how"));
            }
            Err(error) => {
                let help = "a reply was lost, and the skill may have arrived: push again to finish";
                step.stop(Action::Failed, error.with_help(help));
            }
        }
        (self.tick)();
    }

    async fn look(&self, step: &Step, listed: &Result<ByName>) -> Result<Option<Entry>> {
        let mut now = self.choose(&step.name, listed.as_ref().map_err(Error::clone)?).await?;
        if let Some(entry) = now.as_mut().filter(|entry| entry.digest.is_none()) {
            self.read_files(entry).await?;
        }
        Ok(now)
    }
}
