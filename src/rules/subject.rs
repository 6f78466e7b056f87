//! What a rule is given, and what it gives back.

use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};
use std::cmp::Reverse;

use crate::config::Config;
use crate::digest::Digest;
use crate::error::{Error, Result};
use crate::finding::{Repair, Severity};
use crate::limits::NOTES_PER_RULE;
use crate::path::SKILL_FILE;
use crate::skill::markdown::{Markdown, is_markdown};
use crate::skill::{Document, File, Skill};
use crate::target::{Quirk, Target};
use crate::text::Span;

/// A skill under lint. Work that several rules need is done once, and only if one of them runs.
pub struct Subject<'a> {
    pub skill: &'a Skill,
    pub config: &'a Config,
    pub targets: &'a [&'static Target],
    document: OnceCell<Option<&'a Document>>,
    texts: OnceCell<Vec<Option<&'a str>>>,
    markdown: Vec<OnceCell<Markdown>>,
    /// What the link rules found, each under its rule's id.
    pub(super) links: OnceCell<Vec<(&'static str, Note)>>,
    errors: RefCell<Vec<Error>>,
}

/// What the rules that compare skills know of each.
pub struct Brief<'a> {
    pub skill: &'a Skill,
    pub name: String,
    pub description_chars: usize,
}

impl<'a> Subject<'a> {
    pub fn new(skill: &'a Skill, config: &'a Config, targets: &'a [&'static Target]) -> Self {
        let (document, texts, links, errors) = Default::default();
        let markdown = skill.files().iter().map(|_| OnceCell::new()).collect();
        Self { skill, config, targets, document, texts, markdown, links, errors }
    }

    /// SKILL.md, unless it cannot be read.
    pub fn document(&self) -> Option<&'a Document> {
        *self.document.get_or_init(|| {
            self.skill.skill_file().ok()?;
            self.or_report(self.skill.document())
        })
    }

    /// The path of SKILL.md, in whatever case it has.
    pub fn skill_file(&self) -> &'a str {
        self.skill.skill_file().map_or(SKILL_FILE, |file| &file.path)
    }

    /// The text that spans in `path` point into.
    pub fn text_of(&self, path: &str) -> Option<&'a str> {
        if path == self.skill_file() {
            return Some(&self.document()?.text);
        }
        let index = self.skill.index_of(path).ok()?;
        match self.texts.get() {
            Some(texts) => texts[index],
            None => self.or_report(self.skill.files()[index].text())?,
        }
    }

    /// Every file, with its text if it has any. Reads them all.
    pub fn files(&self) -> impl Iterator<Item = (&'a File, Option<&'a str>)> {
        let files = self.skill.files();
        let texts =
            self.texts.get_or_init(|| files.iter().map(|f| self.text_of(&f.path)).collect());
        files.iter().zip(texts.iter().copied())
    }

    /// Every text file, with its text.
    pub fn texts(&self) -> impl Iterator<Item = (&'a File, &'a str)> {
        self.files().filter_map(|(file, text)| Some((file, text?)))
    }

    /// Every file that an agent could read as text, in spite of a stray byte. The text of such a
    /// file is owned, and no span can point into it.
    pub fn legible(&self) -> impl Iterator<Item = (&'a File, Cow<'a, str>)> {
        let mended = |file: &'a File| {
            let bytes = file.bytes().ok()?;
            let is_legible = is_markdown(&file.path) || memchr::memchr(0, bytes).is_none();
            is_legible.then(|| Cow::Owned(String::from_utf8_lossy(bytes).into_owned()))
        };
        self.files().filter_map(move |(file, text)| {
            Some((file, text.map(Cow::from).or_else(|| mended(file))?))
        })
    }

    /// The file at `path`, parsed as Markdown.
    pub fn markdown(&self, path: &str) -> Option<&Markdown> {
        let (index, text) = (self.skill.index_of(path).ok()?, self.text_of(path)?);
        let body = if path == self.skill_file() { self.document()?.body } else { 0 };
        Some(self.markdown[index].get_or_init(|| Markdown::parse(text, body)))
    }

    /// Sets a failed read aside for the caller, so that the other checks go on.
    pub fn or_report<T>(&self, result: Result<T>) -> Option<T> {
        let keep = |new: Error| {
            let mut errors = self.errors.borrow_mut();
            // One refusal for being too large stands for those of all the later files.
            let repeats = |old: &Error| {
                old.to_string() == new.to_string() || (old.is_refusal() && new.is_refusal())
            };
            if !errors.iter().any(repeats) {
                errors.push(new);
            }
        };
        result.map_err(keep).ok()
    }

    pub fn into_errors(self) -> Vec<Error> {
        self.errors.into_inner()
    }

    /// Whether any target minds `quirk`.
    pub fn minds(&self, quirk: Quirk) -> bool {
        self.targets.iter().any(|target| target.reaction(quirk).is_some())
    }
}

/// A finding as a rule words it. The linter adds the position, severity and what targets do.
#[derive(Clone, Debug, Default)]
pub struct Note {
    /// A path in the skill; SKILL.md if absent.
    pub file: Option<String>,
    pub span: Option<Span>,
    pub message: String,
    pub help: String,
    pub repair: Option<Repair>,
    pub quirk: Option<Quirk>,
    /// The targets that the quirk touches, where that is not all that mind it.
    pub only: Option<Vec<&'static str>>,
    /// The targets in which this very case is known to work.
    pub works_in: Vec<&'static str>,
    /// In place of the rule's own.
    pub severity: Option<Severity>,
    /// Tells apart faults that read alike because the message may not quote them.
    pub unquoted: Option<Digest>,
}

impl Note {
    pub fn new(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { message: message.into(), help: help.into(), ..Self::default() }
    }

    pub fn at(&mut self, span: &Span) -> &mut Self {
        self.span = Some(span.clone());
        self
    }

    pub fn file(&mut self, path: &str) -> &mut Self {
        self.file = Some(path.to_owned());
        self
    }

    pub fn quirk(&mut self, quirk: Quirk) -> &mut Self {
        self.quirk = Some(quirk);
        self
    }

    pub fn severity(&mut self, severity: Severity) -> &mut Self {
        self.severity = Some(severity);
        self
    }

    /// Offers edits that are certainly what the author meant.
    pub fn fix(&mut self, title: impl Into<String>, edits: Vec<(Span, String)>) -> &mut Self {
        self.repair = Some(Repair::new(title, true, edits));
        self
    }

    /// Offers edits that the author should look at.
    pub fn unsafe_fix(
        &mut self,
        title: impl Into<String>,
        edits: Vec<(Span, String)>,
    ) -> &mut Self {
        self.repair = Some(Repair::new(title, false, edits));
        self
    }
}

/// The notes of one rule on one skill.
#[derive(Default)]
pub struct Notes(pub Vec<Note>);

impl Notes {
    /// Adds a note: the cause in plain words, and what to do.
    pub fn add(&mut self, message: impl Into<String>, help: impl Into<String>) -> &mut Note {
        if self.0.len() >= NOTES_PER_RULE {
            // The lesser ones go, so that a flood of them cannot hide an error.
            self.0.sort_by_key(|note| Reverse(note.severity.unwrap_or(Severity::Error)));
            self.0.truncate(NOTES_PER_RULE / 2);
        }
        self.0.push_mut(Note::new(message, help))
    }
}
