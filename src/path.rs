//! Paths inside a skill, and what makes one unsafe or unportable.

use std::borrow::{Borrow, Cow};
use std::collections::HashMap;
use std::fmt;
use std::ops::Deref;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, PercentEncode, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::error::{Error, Result};

/// The file that makes a folder a skill.
pub(crate) const SKILL_FILE: &str = "SKILL.md";

/// A relative, `/`-separated path that cannot leave the folder it is joined to. Sorts bytewise.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct RelPath(String);

impl RelPath {
    /// Checks `path`, refusing it with the reason.
    pub fn new(path: impl Into<String>) -> Result<Self> {
        let path = path.into();
        match unsafe_reason(&path) {
            None => Ok(Self(path)),
            Some(reason) => Err(Error::refused(format!("the path `{path}` {reason}"))),
        }
    }

    /// The path as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The last segment.
    pub(crate) fn file_name(&self) -> &str {
        split(self).1
    }

    /// Everything before the last segment; empty at the top.
    pub(crate) fn parent(&self) -> &str {
        split(self).0
    }
}

impl TryFrom<String> for RelPath {
    type Error = Error;

    fn try_from(path: String) -> Result<Self> {
        Self::new(path)
    }
}

impl Deref for RelPath {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Borrow<str> for RelPath {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl AsRef<std::path::Path> for RelPath {
    fn as_ref(&self) -> &std::path::Path {
        self.0.as_ref()
    }
}

impl fmt::Display for RelPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

fn unsafe_reason(path: &str) -> Option<&'static str> {
    let drive = matches!(path.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic());
    if path.starts_with('/') || drive {
        Some("is absolute")
    } else if path.contains('\\') {
        Some("holds a backslash")
    } else if path.contains(char::is_control) {
        Some("holds a control character")
    } else if path.split('/').any(|part| matches!(part, "" | "." | "..")) {
        Some("has an empty, `.` or `..` segment")
    } else {
        None
    }
}

/// Splits a path into its folder, which may be empty, and its last segment.
pub(crate) fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

/// Joins two `/`-separated paths, either of which may be empty or `.`.
pub(crate) fn join(base: &str, rest: &str) -> String {
    match (base, rest) {
        (_, "" | ".") => base.to_owned(),
        ("" | ".", _) => rest.to_owned(),
        _ => [base.trim_end_matches('/'), rest].join("/"),
    }
}

/// The part of `path` below the folder `dir`; the empty folder holds everything.
pub(crate) fn below<'a>(path: &'a str, dir: &str) -> Option<&'a str> {
    if dir.is_empty() { Some(path) } else { path.strip_prefix(dir)?.strip_prefix('/') }
}

/// A path of the operating system, written with `/`.
pub(crate) fn slashed(path: &std::path::Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// As [`slashed`], from the working folder if `path` is below it.
pub(crate) fn from_here(path: &std::path::Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    slashed(path.strip_prefix(here).unwrap_or(path))
}

/// The way from the folder `from` to `to`. Both start at one place, and neither has a `..`.
pub(crate) fn relative(from: &std::path::Path, to: &std::path::Path) -> String {
    let common = from.iter().zip(to).take_while(|(a, b)| a == b).count();
    let up = from.iter().skip(common).map(|_| "..".as_ref());
    join(".", &slashed(&up.chain(to.iter().skip(common)).collect::<std::path::PathBuf>()))
}

/// Escapes a path for a URI, keeping its slashes.
pub fn uri_encoded(path: &str) -> PercentEncode<'_> {
    const KEPT: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    utf8_percent_encode(path, KEPT)
}

/// The form in which two paths are one file on macOS and Windows.
pub(crate) fn folded(path: &str) -> Cow<'_, str> {
    if !path.is_ascii() {
        path.nfc().flat_map(char::to_lowercase).collect::<String>().into()
    } else if path.bytes().any(|byte| byte.is_ascii_uppercase()) {
        path.to_ascii_lowercase().into()
    } else {
        path.into()
    }
}

/// Pairs of files or folders that cannot both exist on every disk: those equal once [`folded`],
/// and a file that another path uses as a folder.
pub(crate) fn collisions<'a>(files: impl IntoIterator<Item = &'a str>) -> Vec<(&'a str, &'a str)> {
    let mut seen = HashMap::new();
    let mut pairs = std::collections::BTreeSet::new();
    for file in files {
        let folders = file.match_indices('/').map(|(end, _)| (&file[..end], true));
        for (path, is_dir) in folders.chain([(file, false)]) {
            let Some(&(first, was_dir)) = seen.get(&folded(path)) else {
                seen.insert(folded(path), (path, is_dir));
                continue;
            };
            if first != path || !(is_dir && was_dir) {
                pairs.insert((first, path));
                break;
            }
        }
    }
    pairs.into_iter().collect()
}

/// Why Windows cannot create `path`, if it cannot.
pub(crate) fn unportable_reason(path: &str) -> Option<String> {
    path.split('/').find_map(|part| {
        let stem = part.split('.').next().unwrap_or(part).as_bytes();
        let is = |names: &[&str], stem: &[u8]| {
            names.iter().any(|name| stem.eq_ignore_ascii_case(name.as_bytes()))
        };
        let device = match stem {
            [port @ .., b'1'..=b'9'] => is(&["com", "lpt"], port),
            _ => is(&["con", "prn", "aux", "nul"], stem),
        };
        if device {
            Some(format!("`{part}` is a device name on Windows"))
        } else if part.ends_with(['.', ' ']) {
            Some(format!("Windows drops the dot or space that ends `{part}`"))
        } else {
            let banned = part.chars().find(|c| matches!(c, '<' | '>' | ':' | '"' | '|' | '*'))?;
            Some(format!("Windows allows no `{banned}` in a name"))
        }
    })
}
