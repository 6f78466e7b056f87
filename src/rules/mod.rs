//! The rules. Each is a [`Rule`]: its manual page and a pure function of a skill.

mod paths;
mod secrets;
mod subject;

use std::fmt;

use serde::Serialize;

pub use secrets::redact;
pub use subject::{Brief, Note, Notes, Subject};

use crate::finding::Severity;
use crate::target::Target;

/// Every rule, in the order of the manual.
pub static RULES: &[&Rule] = &[&paths::INVALID_PATH];

/// One kind of fault.
pub struct Rule {
    pub id: &'static str,
    pub group: Group,
    /// What a finding is, unless a target or the config says otherwise.
    pub severity: Severity,
    /// One line on what it finds.
    pub summary: &'static str,
    /// Why that matters, and what is let pass.
    pub explanation: &'static str,
    pub bad: &'static [Part],
    pub good: &'static [Part],
    pub check: Check,
}

/// Takes the index of a skill and a note on it.
pub type ReportOn<'a> = &'a mut dyn FnMut(usize, Note);

pub enum Check {
    /// Looks at one skill.
    Each(fn(&Subject, &mut Notes)),
    /// Compares skills with each other.
    Across(fn(&[Brief], &[&'static Target], ReportOn)),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Group {
    Frontmatter,
    Paths,
    Links,
    Safety,
    Content,
}

impl Group {
    pub const ALL: [Self; 5] =
        [Self::Frontmatter, Self::Paths, Self::Links, Self::Safety, Self::Content];

    pub fn id(self) -> &'static str {
        match self {
            Self::Frontmatter => "frontmatter",
            Self::Paths => "paths",
            Self::Links => "links",
            Self::Safety => "safety",
            Self::Content => "content",
        }
    }
}

impl fmt::Display for Group {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.id())
    }
}

/// A piece of an example, which is otherwise a valid skill in the folder `demo`.
///
/// `«x×3»` stands for `xxx`, and `«A9»` for that byte. A path with `«1-3»` stands for three files.
#[derive(Clone, Copy, Debug)]
pub enum Part {
    /// The whole frontmatter.
    Head(&'static str),
    /// Fields after a valid name and description.
    Fields(&'static str),
    Body(&'static str),
    /// A path from the skill's folder, and its text.
    File(&'static str, &'static str),
    /// A symbolic link and its target.
    Link(&'static str, &'static str),
    /// skilter.toml.
    Config(&'static str),
}

impl Rule {
    pub fn named(id: &str) -> Option<&'static Self> {
        RULES.iter().copied().find(|rule| rule.id == id)
    }

    /// Whether `name` is this rule's id or its group's.
    pub fn answers_to(&self, name: &str) -> bool {
        name == self.id || name == self.group.id()
    }
}
