//! What lint reports, as plain data: findings, and the text edits that fix them.

use std::fmt;

use serde::Serialize;

use crate::digest::Digest;
use crate::text::{self, Span};

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Worth knowing; counted, and shown on request.
    Info,
    /// Very likely a mistake.
    Warning,
    /// Breaks the specification, stops the skill from loading, or leaks something.
    Error,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Info => "info",
            Self::Warning => "warning",
            Self::Error => "error",
        })
    }
}

/// One fault in one place.
#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    /// The id that `skilter rules` knows it by.
    pub rule: &'static str,
    /// After the config and the targets have had their say.
    pub severity: Severity,
    /// The cause, in plain words.
    pub message: String,
    /// What to do.
    pub help: String,
    /// The skill's root, starting with the source as typed.
    pub skill: String,
    /// The file, starting with the source as typed.
    pub path: String,
    /// Line 1, column 1 for a file as a whole.
    #[serde(flatten)]
    pub region: Region,
    /// Absent where the fault needs a person.
    pub fix: Option<Fix>,
    /// The file's path inside the skill.
    #[serde(skip)]
    pub(crate) file: String,
    /// Absent where the finding is about a file as a whole.
    #[serde(skip)]
    pub(crate) snippet: Option<Snippet>,
    /// The digest of a credential, so that accepting one in a baseline does not accept the next.
    #[serde(skip)]
    pub(crate) unquoted: Option<Digest>,
}

/// A stretch of a file. Lines and columns count from 1, in characters, and the end is exclusive.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Region {
    /// Where it starts.
    pub line: usize,
    /// In `line`.
    pub column: usize,
    /// Where it ends.
    pub end_line: usize,
    /// In `end_line`.
    pub end_column: usize,
    /// The same stretch in bytes.
    #[serde(skip)]
    pub span: Span,
}

impl Region {
    pub(crate) fn new(text: &str, span: Span) -> Self {
        let (line, column) = text::position(text, span.start);
        let (end_line, end_column) = text::position(text, span.end);
        Self { line, column, end_line, end_column, span }
    }
}

/// The source line of a finding, with any credential masked, and the part to underline.
#[derive(Clone, Debug)]
pub(crate) struct Snippet {
    pub text: String,
    pub span: Span,
}

/// Edits to the finding's file that remove the fault.
#[derive(Clone, Debug, Serialize)]
pub struct Fix {
    /// What it does, for a menu.
    pub title: String,
    /// Whether the edits are certainly what the author meant.
    pub safe: bool,
    /// In file order, and never overlapping.
    pub edits: Vec<Edit>,
}

/// Text to put in place of a region.
#[derive(Clone, Debug, Serialize)]
pub struct Edit {
    /// Empty to insert.
    #[serde(flatten)]
    pub region: Region,
    /// Empty to delete.
    pub text: String,
}

/// A [`Fix`] as a rule proposes it: byte spans, each with its replacement.
#[derive(Clone, Debug)]
pub(crate) struct Repair {
    title: String,
    safe: bool,
    edits: Vec<(Span, String)>,
}

impl Repair {
    pub fn new(title: impl Into<String>, safe: bool, edits: Vec<(Span, String)>) -> Self {
        Self { title: title.into(), safe, edits }
    }

    /// Takes on the edits of a later repeat of the same fault, while they are few enough to locate.
    pub fn absorb(&mut self, later: Self) {
        let follows =
            |last: &(Span, _)| later.edits.first().is_some_and(|next| last.0.end < next.0.start);
        if self.safe == later.safe
            && self.edits.len() < 100
            && self.edits.last().is_some_and(follows)
        {
            self.edits.extend(later.edits);
        }
    }

    /// Works out lines and columns in `source`, the file to be fixed.
    pub fn locate(self, source: &str) -> Fix {
        let edit = |(span, text)| Edit { region: Region::new(source, span), text };
        Fix {
            title: self.title,
            safe: self.safe,
            edits: self.edits.into_iter().map(edit).collect(),
        }
    }
}

/// Applies each fix that does not touch an earlier one, and says how many those were.
pub(crate) fn apply(text: &str, mut fixes: Vec<&Fix>) -> (String, usize) {
    fixes.sort_by_key(|fix| fix.edits.first().map(|edit| edit.region.span.start));
    let (mut fixed, mut done, mut applied) = (String::with_capacity(text.len()), 0, 0);
    for fix in fixes {
        if fix.edits.first().is_none_or(|edit| applied > 0 && edit.region.span.start <= done) {
            continue;
        }
        for edit in &fix.edits {
            fixed += &text[done..edit.region.span.start];
            fixed += &edit.text;
            done = edit.region.span.end;
        }
        applied += 1;
    }
    (fixed + &text[done..], applied)
}
