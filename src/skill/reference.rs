//! Where a link or a path written in one of a skill's files leads. Goes by the file set and never
//! by the disk's own idea of case, so the answer is the same everywhere.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;

use super::{Reason, Skill};
use crate::path;

/// Ways of writing the skill's own folder.
pub const ROOT_VARIABLES: [&str; 7] = [
    "${CLAUDE_SKILL_DIR}/",
    "$CLAUDE_SKILL_DIR/",
    "{baseDir}/",
    "${SKILL_DIR}/",
    "$SKILL_DIR/",
    "{skill_path}/",
    "<skill-dir>/",
];

/// A link's destination, taken apart.
#[derive(Debug)]
pub struct Reference<'a> {
    /// Without root variable, query or fragment, and percent-decoded. Empty for the file itself.
    pub path: Cow<'a, str>,
    pub fragment: Option<Cow<'a, str>>,
    /// It starts with one of the [`ROOT_VARIABLES`].
    pub from_root: bool,
}

/// What is at the end of a reference. Paths are from the skill's folder.
#[derive(Debug, PartialEq, Eq)]
pub enum Destination {
    /// A file or folder of the skill.
    Bundled(String),
    /// The same, but written in another case.
    Miscased(String),
    /// Something in the folder that the file set left out.
    LeftOut(Reason),
    /// A path that starts with `..`.
    Outside(String),
    Absolute,
    Missing(String),
}

impl<'a> Reference<'a> {
    /// `None` for a URL with a scheme or host.
    pub fn parse(target: &'a str) -> Option<Self> {
        let target = target.strip_prefix("file://").unwrap_or(target);
        let is_scheme = |c: char| c.is_ascii_alphanumeric() || matches!(c, '+' | '-');
        let scheme = target.find(|c| !is_scheme(c)).filter(|&end| target[end..].starts_with(':'));
        if scheme.is_some_and(|end| end > 1)
            || target.starts_with("//")
            || target.starts_with("www.")
        {
            return None;
        }
        let rooted = ROOT_VARIABLES.iter().find_map(|variable| target.strip_prefix(variable));
        let rest = rooted.unwrap_or(target);
        let decode = |part| percent_decode_str(part).decode_utf8_lossy();
        let (path, fragment) =
            rest.split_once('#').map_or((rest, None), |(p, f)| (p, Some(decode(f))));
        let path = path.split('?').next().unwrap_or_default();
        // `run.py:12` is how agents cite a line.
        let is_line = |line: &str| line.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-');
        let path = decode(
            path.rsplit_once(':').filter(|(_, line)| is_line(line)).map_or(path, |(file, _)| file),
        );
        Some(Self { path, fragment, from_root: rooted.is_some() })
    }

    /// Follows the reference from the file `from`. Agents are told to resolve paths from the
    /// skill's folder, and Markdown does from the file's, so either will do.
    pub fn follow(&self, skill: &Skill, from: &str) -> Destination {
        if self.path.is_empty() && !self.from_root {
            return Destination::Bundled(from.to_owned());
        } else if self.path.starts_with(['/', '~']) || self.path.get(1..2) == Some(":") {
            return Destination::Absolute;
        }
        let base = if self.from_root { "" } else { path::split(from).0 };
        let near = normalize(base, &self.path);
        if is_bundled(skill, &near) {
            return Destination::Bundled(near);
        }
        let from_top = normalize("", &self.path);
        if is_bundled(skill, &from_top) {
            return Destination::Bundled(from_top);
        } else if path::below(&near, "..").is_some() || near == ".." {
            return Destination::Outside(near);
        }
        let left_out = |path: &str| {
            let mut entries = skill.left_out.iter();
            entries.find(|entry| path == entry.path || path::below(path, &entry.path).is_some())
        };
        if let Some(entry) = left_out(&near).or_else(|| left_out(&from_top)) {
            return Destination::LeftOut(entry.reason);
        }
        let recased = recase(skill, &near).or_else(|| recase(skill, &from_top));
        recased
            .map_or(Destination::Missing(near), |actual| Destination::Miscased(actual.to_owned()))
    }
}

/// Links that escape or dangle have findings of their own, so they count as being there.
fn is_bundled(skill: &Skill, path: &str) -> bool {
    skill.file(path).is_some()
        || skill.has_dir(path)
        || skill.faults.iter().any(|fault| fault.path == path)
}

/// The file or folder that `path` would open on a disk that ignores case.
fn recase<'a>(skill: &'a Skill, path: &str) -> Option<&'a str> {
    let (wanted, depth) = (path::folded(path), path.split('/').count());
    skill.files().iter().find_map(|file| {
        let end = file.path.match_indices('/').nth(depth - 1).map_or(file.path.len(), |(at, _)| at);
        let start = &file.path[..end];
        let same = if start.is_ascii() {
            start.eq_ignore_ascii_case(&wanted)
        } else {
            path::folded(start) == wanted
        };
        same.then_some(start)
    })
}

/// Joins and settles `.` and `..`, keeping those that climb out.
pub(crate) fn normalize(base: &str, relative: &str) -> String {
    let mut parts: Vec<&str> = Vec::new();
    for part in base.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}
