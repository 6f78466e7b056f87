//! Following files on disk: paths in, settled batches of changed paths out.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use notify::{
    Config, Event, EventKindMask, PollWatcher, RecommendedWatcher, RecursiveMode, Watcher as _,
};

use crate::limits::{WATCH_DELAY, WATCH_POLL, WATCH_QUIET};

/// Folders that change all the time and never hold a skill.
const NOISY: [&str; 2] = [".git", "node_modules"];

/// Reports changes to some files and folder trees. As an iterator it blocks for each batch.
///
/// Reported paths are canonical up to the watched path. Links below it are not followed.
pub struct Watcher {
    backend: Box<dyn notify::Watcher + Send>,
    roots: BTreeSet<PathBuf>,
    sender: Sender<notify::Result<Event>>,
    events: Receiver<notify::Result<Event>>,
}

impl Watcher {
    /// Starts watching `paths`, which must exist.
    pub fn new(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> io::Result<Self> {
        let (sender, events) = mpsc::channel();
        let backend = RecommendedWatcher::new(sender.clone(), config());
        let backend: Box<dyn notify::Watcher + Send> = match backend {
            Ok(native) => Box::new(native),
            Err(_) => poller(&sender)?,
        };
        let mut watcher = Self { backend, roots: BTreeSet::new(), sender, events };
        for path in paths {
            watcher.add(path.as_ref())?;
        }
        Ok(watcher)
    }

    /// Watches `path` too, unless it is covered already.
    pub fn add(&mut self, path: &Path) -> io::Result<()> {
        let root = path.canonicalize()?;
        if self.root_of(&root).is_some() {
            return Ok(());
        }
        self.roots.retain(|below| !below.starts_with(&root));
        self.roots.insert(root.clone());
        if attach(&mut *self.backend, &root).is_err() {
            // The system's watches are few, and shared with editors; polling always works.
            self.backend = poller(&self.sender)?;
            for root in &self.roots {
                attach(&mut *self.backend, root).map_err(io::Error::other)?;
            }
        }
        Ok(())
    }

    /// The paths that changed, once the writing has paused. Empty if nothing did within `timeout`.
    ///
    /// Where the system lost events, the batch holds the watched paths themselves.
    pub fn wait(&mut self, timeout: Duration) -> BTreeSet<PathBuf> {
        let mut changed = BTreeSet::new();
        let mut until = Instant::now() + timeout;
        let mut latest = None;
        while let Some(left) = until.checked_duration_since(Instant::now())
            && let Ok(event) = self.events.recv_timeout(left)
        {
            let paths: Vec<_> = match event {
                Ok(event) if !event.need_rescan() => {
                    event.paths.into_iter().filter(|path| self.matters(path)).collect()
                }
                _ => self.roots.iter().cloned().collect(),
            };
            if !paths.is_empty() {
                changed.extend(paths);
                let now = Instant::now();
                until = (now + WATCH_QUIET).min(*latest.get_or_insert(now + WATCH_DELAY));
            }
        }
        for root in self.roots.intersection(&changed) {
            // A watch stays with the folder it was set on, not with one that took its place.
            // If none did yet, the parent's watch reports when one does.
            let _ = self.backend.unwatch(root);
            let _ = attach(&mut *self.backend, root);
        }
        changed
    }

    fn root_of<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        path.ancestors().find(|above| self.roots.contains(*above))
    }

    fn matters(&self, path: &Path) -> bool {
        let below = self.root_of(path).and_then(|root| path.strip_prefix(root).ok());
        below.is_some_and(|below| !below.iter().any(|part| NOISY.iter().any(|name| part == *name)))
    }
}

impl Iterator for Watcher {
    type Item = BTreeSet<PathBuf>;

    fn next(&mut self) -> Option<Self::Item> {
        std::iter::repeat_with(|| self.wait(WATCH_POLL)).find(|changed| !changed.is_empty())
    }
}

fn config() -> Config {
    Config::default()
        .with_event_kinds(EventKindMask::CORE)
        .with_follow_symlinks(false)
        .with_poll_interval(WATCH_POLL)
}

fn poller(sender: &Sender<notify::Result<Event>>) -> io::Result<Box<PollWatcher>> {
    let poller = PollWatcher::new(sender.clone(), config());
    poller.map(Box::new).map_err(io::Error::other)
}

/// Editors and git replace files and folders whole, which only the parent's watch sees.
fn attach(backend: &mut dyn notify::Watcher, root: &Path) -> notify::Result<()> {
    if let Some(parent) = root.parent() {
        // The parent may be unreadable, and edits inside the root are seen without it.
        let _ = backend.watch(parent, RecursiveMode::NonRecursive);
    }
    if root.is_dir() {
        backend.watch(root, RecursiveMode::Recursive)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    const PATIENCE: Duration = Duration::from_secs(10);

    fn sees(watcher: &mut Watcher, path: &Path) -> bool {
        std::iter::repeat_with(|| watcher.wait(PATIENCE))
            .take_while(|changed| !changed.is_empty())
            .any(|changed| changed.contains(path))
    }

    #[test]
    fn reports_edits_but_not_reads_neighbours_or_git() -> io::Result<()> {
        let dir = tempfile::tempdir()?;
        let root = dir.path().canonicalize()?.join("skills");
        fs::create_dir_all(root.join(".git"))?;
        fs::write(root.join("read.md"), "x")?;
        let mut watcher = Watcher::new([&root])?;
        fs::read(root.join("read.md"))?;
        fs::write(root.join(".git/index"), "x")?;
        fs::write(dir.path().join("neighbour"), "x")?;
        fs::write(root.join("a.md"), "x")?;
        assert_eq!(watcher.wait(PATIENCE), BTreeSet::from([root.join("a.md")]));
        Ok(())
    }

    #[test]
    fn follows_a_folder_that_was_replaced() -> io::Result<()> {
        let dir = tempfile::tempdir()?;
        let root = dir.path().canonicalize()?.join("skills");
        fs::create_dir(&root)?;
        let mut watcher = Watcher::new([&root])?;
        fs::remove_dir(&root)?;
        fs::create_dir(&root)?;
        assert!(sees(&mut watcher, &root));
        fs::write(root.join("a.md"), "x")?;
        assert!(sees(&mut watcher, &root.join("a.md")));
        Ok(())
    }
}
