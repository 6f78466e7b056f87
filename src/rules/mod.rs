//! The rules. Each is a [`Rule`]: its manual page and a pure function of a skill.

mod across;
mod content;
mod example;
mod fields;
mod file_format;
mod identity;
mod links;
mod paths;
mod safety;
mod scalars;
mod secrets;
mod subject;

use std::fmt;

use serde::Serialize;

pub use example::Part;
pub use secrets::redact;
pub use subject::{Brief, Note, Notes, Subject};

use crate::finding::Severity;
use crate::skill::Document;
use crate::target::Target;

/// Every rule, in the order of the manual.
pub static RULES: &[&Rule] = &[
    &file_format::SKILL_FILE_CASE,
    &file_format::INVALID_ENCODING,
    &file_format::BYTE_ORDER_MARK,
    &file_format::MISSING_FRONTMATTER,
    &file_format::LOOSE_DELIMITER,
    &file_format::INVALID_YAML,
    &file_format::DUPLICATE_KEY,
    &identity::MISSING_NAME,
    &identity::INVALID_NAME,
    &identity::NAME_MISMATCH,
    &identity::RESERVED_NAME,
    &identity::MISSING_DESCRIPTION,
    &identity::LONG_DESCRIPTION,
    &identity::TAG_IN_DESCRIPTION,
    &fields::INVALID_FIELD,
    &fields::MISSING_FIELD,
    &fields::MISSPELLED_FIELD,
    &fields::UNKNOWN_FIELD,
    &fields::NON_STRING_METADATA,
    &scalars::TRUNCATED_VALUE,
    &scalars::AMBIGUOUS_SCALAR,
    &paths::INVALID_PATH,
    &paths::CASE_COLLISION,
    &paths::UNPORTABLE_PATH,
    &paths::ESCAPING_SYMLINK,
    &paths::DANGLING_SYMLINK,
    &paths::SYMLINKED_SKILL_FILE,
    &paths::NESTED_SKILL,
    &paths::CRLF_SCRIPT,
    &paths::BINARY_FILE,
    &paths::TOO_MANY_FILES,
    &paths::OVERSIZED_SKILL,
    &across::DUPLICATE_NAME,
    &links::BROKEN_LINK,
    &links::BROKEN_ANCHOR,
    &links::ESCAPING_LINK,
    &links::WRONG_CASE_REFERENCE,
    &links::EXCLUDED_REFERENCE,
    &links::MISSING_REFERENCE,
    &secrets::EXPOSED_SECRET,
    &safety::HIDDEN_UNICODE,
    &safety::LOAD_TIME_COMMAND,
    &safety::BROAD_TOOL_GRANT,
    &content::EMPTY_BODY,
    &content::UNCLOSED_FENCE,
    &content::SCAFFOLD_PLACEHOLDER,
    &content::LONG_BODY,
    &across::CATALOG_BUDGET,
];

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
    /// Looks at one skill, if its SKILL.md can be read.
    Document(fn(&Subject, &Document, &mut Notes)),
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

impl Rule {
    pub fn named(id: &str) -> Option<&'static Self> {
        RULES.iter().copied().find(|rule| rule.id == id)
    }

    /// Whether `name` is this rule's id or its group's.
    pub fn answers_to(&self, name: &str) -> bool {
        name == self.id || name == self.group.id()
    }
}
