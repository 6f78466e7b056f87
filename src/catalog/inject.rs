//! Keeps a catalog between two marker lines of a file, and every other byte as it is.

use std::path::{Path, PathBuf};

use crate::atomic;
use crate::error::{Error, IoContext, Result};
use crate::limits::READ_BYTES;
use crate::text::{self, BOM, Span};
use crate::tree::Disk;

const START: &str = "<!-- skilter:catalog:start -->";
const END: &str = "<!-- skilter:catalog:end -->";

/// A file to keep a catalog in. It need not exist yet.
pub struct Target {
    /// The absolute folder that the catalog's paths start from.
    pub dir: PathBuf,
    file: PathBuf,
}

/// What bringing a [`Target`] up to date takes.
#[derive(Debug, PartialEq, Eq)]
pub enum Plan {
    Current,
    /// It lists skills by other means, and is left alone.
    HasOwnCatalog,
    /// Its new text.
    Write(String),
}

impl Target {
    /// Follows a link, as from CLAUDE.md to AGENTS.md, unless it leaves the `project`.
    pub fn new(typed: &Path, project: &Path) -> Result<Self> {
        let dir =
            typed.parent().filter(|dir| !dir.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let dir = dir.canonicalize().or_cannot("open", dir)?;
        if !typed.is_symlink() {
            return Ok(Self { dir, file: typed.into() });
        }
        let file = typed.canonicalize().or_cannot("follow", typed)?;
        if !file.starts_with(project) || file.iter().any(|part| part == ".git") {
            return Err(Error::failed(format!(
                "{} links to {}, outside the project's files",
                typed.display(),
                file.display()
            ))
            .with_help("name that file itself if it is the one you mean"));
        }
        Ok(Self { dir, file })
    }

    pub fn plan(&self, catalog: &str) -> Result<Plan> {
        let old = Disk::load_text(&self.file, READ_BYTES)
            .unless_absent("read", &self.file)?
            .unwrap_or_default();
        let block = block(&old).map_err(|error| error.about(self.file.display()))?;
        let Span { start, end } = block.clone().unwrap_or(old.len()..old.len());
        let (before, after) = (&old[..start], &old[end..]);
        let opens_catalog = |line: &str| {
            line.contains("<available_skills>") && !line.contains("`<available_skills>`")
        };
        if before.lines().chain(after.lines()).any(opens_catalog) {
            return Ok(Plan::HasOwnCatalog);
        }
        let inserted = match block {
            Some(_) => catalog.to_owned(),
            None if catalog.is_empty() => String::new(),
            None if old.is_empty() => format!("{START}\n{catalog}{END}\n"),
            None => format!(
                "{}\n{START}\n{catalog}{END}\n",
                if old.ends_with('\n') { "" } else { "\n" }
            ),
        };
        let line_end = if before.contains("\r\n") { "\r\n" } else { "\n" };
        let new = [before, &inserted.replace('\n', line_end), after].concat();
        Ok(if new == old { Plan::Current } else { Plan::Write(new) })
    }

    pub fn write(&self, text: &str) -> Result<()> {
        atomic::write_file(&self.file, text.as_bytes())
    }
}

/// What lies between the marker lines.
fn block(text: &str) -> Result<Option<Span>> {
    let lines = text::lines_from(text, 0)
        .map(|(at, line)| (line.trim_start_matches(BOM).trim_end(), at..at + line.len()));
    let markers: Vec<_> = lines.filter(|(line, _)| [START, END].contains(line)).collect();
    match &markers[..] {
        [] => Ok(None),
        [(START, start), (END, end)] => Ok(Some(start.end..end.start)),
        _ => Err(Error::failed("the catalog's markers do not pair up")
            .with_help(format!("keep one `{START}` and, after it, one `{END}`"))),
    }
}
