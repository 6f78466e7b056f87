//! What a client is told when one shelf follows another.

use std::sync::Arc;

use rmcp::model::{
    ResourceUpdatedNotification, ResourceUpdatedNotificationParam, ServerNotification as Notice,
};
use tokio::sync::watch;

use super::shelf::Shelf;
use super::{Server, tools};
use crate::uri;

/// One client's view of the changes.
pub(super) struct Follower {
    server: Arc<Server>,
    changes: watch::Receiver<Arc<Shelf>>,
    seen: Arc<Shelf>,
}

impl Follower {
    pub fn new(server: &Arc<Server>) -> Option<Self> {
        let mut changes = server.provider.changes()?;
        let seen = changes.borrow_and_update().clone();
        Some(Self { server: server.clone(), changes, seen })
    }

    /// Waits for the skills to change; `None` once the server stops.
    /// `subscribed` gives the URIs whose files the client follows by then.
    pub async fn next(&mut self, subscribed: impl Fn() -> Vec<String>) -> Option<Vec<Notice>> {
        let changed = self.changes.wait_for(|shelf| !shelf.has_same_skills(&self.seen));
        let new = self.server.stopping.run_until_cancelled(changed).await?.ok()?.clone();
        let old = std::mem::replace(&mut self.seen, new.clone());

        // Also for an edit alone: the extension has no other way to say that digests moved.
        let mut notices = vec![Notice::ResourceListChangedNotification(Default::default())];
        let tools = |shelf| tools::offered(self.server.options, shelf).count();
        if tools(&old) != tools(&new) {
            notices.push(Notice::ToolListChangedNotification(Default::default()));
        }
        let has_changed = |path: String| old.digest(&path) != new.digest(&path);
        for uri in subscribed() {
            if uri::path_of(&uri::native(&uri)).is_some_and(has_changed) {
                let notice =
                    ResourceUpdatedNotification::new(ResourceUpdatedNotificationParam::new(uri));
                notices.push(Notice::ResourceUpdatedNotification(notice));
            }
        }
        Some(notices)
    }
}
