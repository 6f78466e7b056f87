//! `skilter lint --watch`: runs a job again whenever something changes that it may depend on.

use std::collections::HashSet;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::Session;
use super::ui::Ui;
use crate::config::{CONFIG_FILE, Config};
use crate::discover::is_debris;
use crate::error::{Error, Result};
use crate::path::SKILL_FILE;
use crate::source::Source;
use crate::watch::Watcher;

const CLEAR_SCREEN: &str = "\x1b[2J\x1b[H";

/// Runs `job` until the process is stopped. It returns the files and folders that it read.
pub fn repeat(
    session: &Session,
    sources: &[String],
    job: impl Fn(&Session) -> Result<Vec<PathBuf>>,
) -> Result<()> {
    let cannot = |why: String| Error::failed(format!("cannot watch {why}"));
    let mut watcher = Watcher::new(None::<&Path>).map_err(|e| cannot(format!("files: {e}")))?;
    for source in sources {
        let (Source::Path(_) | Source::Archive(_)) = Source::parse(source, &session.config)? else {
            return Err(cannot("a snapshot or a remote".into()).with_help("name a folder"));
        };
        watcher
            .add(source.as_ref())
            .map_err(|cause| Error::io("watch", source.as_ref(), &cause))?;
    }
    let mut read = HashSet::new();
    loop {
        if io::stdout().is_terminal() {
            session.ui.print(CLEAR_SCREEN);
        }
        let ui = Ui::new(session.ui.quiet, session.ui.verbose);
        let round = Config::find(Path::new(".")).and_then(|config| job(&Session { config, ui }));
        match round {
            Ok(paths) => read = paths.into_iter().collect(),
            Err(error) => session.ui.report(&error),
        }
        read.extend(sources.iter().filter_map(|source| {
            Path::new(source).canonicalize().ok().filter(|path| path.is_file())
        }));
        read.insert(session.config.root.join(CONFIG_FILE));
        // These may lie outside the sources, or not exist yet.
        read.iter().for_each(|path| drop(watcher.add(path)));
        session.ui.status("Watching", "for changes; press Ctrl-C to stop");
        watcher.find(|changed| changed.iter().any(|path| matters(path, &read)));
    }
}

fn matters(path: &Path, read: &HashSet<PathBuf>) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    if path.ancestors().any(|above| read.contains(above)) {
        return read.contains(path) || !(is_debris(&name) || is_own_output(path));
    }
    // Elsewhere, only what can bring or take a skill.
    name.eq_ignore_ascii_case(SKILL_FILE)
        || name == ".gitignore"
        || path.is_dir()
        || read.iter().any(|known| known.starts_with(path))
}

/// A report that is redirected into a skill must not set off the next one.
fn is_own_output(path: &Path) -> bool {
    let streams = [Handle::stdout(), Handle::stderr()];
    path.is_file()
        && Handle::from_path(path)
            .is_ok_and(|file| streams.iter().flatten().any(|stream| *stream == file))
}
