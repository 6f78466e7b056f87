//! Where skills are installed, and the fence that keeps a project's files from choosing freely.

use std::path::{Component, Path, PathBuf};

use crate::config::PROJECT_DIR;
use crate::digest::Digest;
use crate::error::{Error, IoContext, Result};
use crate::lock::Upstream;
use crate::path::{self, RelPath};
use crate::remote::{Address, Service};

/// The folder of a project in which each agent looks for skills.
pub const AGENTS: [(&str, &str); 7] = [
    ("agents", ".agents/skills"),
    ("claude-code", ".claude/skills"),
    ("codex", ".agents/skills"),
    ("copilot", ".github/skills"),
    ("cursor", ".cursor/skills"),
    ("gemini", ".gemini/skills"),
    ("opencode", ".opencode/skills"),
];

/// Where skills land by default, which no agent reads.
pub fn holding_area(root: &Path) -> PathBuf {
    root.join(PROJECT_DIR).join("remote")
}

/// The folder for one remote's skills there. Its name is never the server's choice.
pub fn holding_key(address: &Address, upstream: &Upstream) -> String {
    let readable = match (&address.named, &address.service) {
        (Some((name, _)), _) => name,
        (_, Service::McpHttp(url) | Service::SiteUrl(url)) => url.host_str().unwrap_or_default(),
        _ => address.url.split(':').next().unwrap_or_default(),
    };
    let mut label = readable.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-");
    if label != upstream.remote {
        let whole = format!("{}\0{}", upstream.remote, upstream.cwd.as_deref().unwrap_or_default());
        label = format!("{label}-{}", Digest::of(whole.as_bytes()).short());
    }
    format!("{PROJECT_DIR}/remote/{label}")
}

/// How the lock writes `dir`, a folder that the user chose. Only they can choose one outside the
/// project: a link in it cannot.
pub fn key_of(root: &Path, dir: &Path) -> Result<String> {
    let typed = std::path::absolute(dir).or_cannot("open", dir)?;
    let real = resolve(&typed)?;
    let climbs = typed.components().any(|part| part == Component::ParentDir);
    match real.strip_prefix(root) {
        Ok(inside) => Ok(path::slashed(inside)),
        Err(_) if climbs || !typed.starts_with(root) => Ok(path::slashed(&real)),
        Err(_) => Err(leads_out(&path::from_here(&typed), &real)),
    }
}

/// The folder that `key` stands for, with the links above it resolved. It has to be in the project
/// unless `chosen`, and is never in a `.git`.
pub fn locate(root: &Path, key: &str, chosen: bool) -> Result<PathBuf> {
    let (parent, name) = path::split(key);
    let outside = Path::new(key).is_absolute();
    if outside && !chosen {
        return Err(Error::refused("it is outside the project")
            .with_help(format!("if you want it there, run `skilter sync --into {parent}`")));
    }
    RelPath::new(if outside { name } else { key })?;
    let dir = resolve(&root.join(parent))?.join(name);
    let inside = match dir.strip_prefix(root) {
        Ok(inside) => inside,
        Err(_) if outside => &dir,
        Err(_) => return Err(leads_out(parent, dir.parent().unwrap_or(&dir))),
    };
    if enters_git(&path::slashed(inside)) {
        return Err(Error::refused("it is inside .git").with_help("sync it into another folder"));
    }
    Ok(dir)
}

/// Whether `path` has a part that some disk takes for `.git`.
pub fn enters_git(path: &str) -> bool {
    path::folded(path)
        .split('/')
        .any(|part| matches!(part.trim_end_matches(['.', ' ']), ".git" | "git~1"))
}

fn leads_out(typed: &str, real: &Path) -> Error {
    Error::refused(format!("{typed} leads outside the project, through a link"))
        .with_help(format!("if you mean it to, pass --into {}", real.display()))
}

/// `dir` with its links resolved as far as it exists.
fn resolve(dir: &Path) -> Result<PathBuf> {
    match (dir.symlink_metadata(), dir.parent().zip(dir.file_name())) {
        (Err(_), Some((parent, name))) => Ok(resolve(parent)?.join(name)),
        _ => dir.canonicalize().or_cannot("open", dir),
    }
}
