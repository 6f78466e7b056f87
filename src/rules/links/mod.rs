//! Rules on Markdown links. One survey of the skill serves them all.

mod mentions;
mod page;

use super::Part::{Body, File};
use super::{Check, Group, Note, Notes, Rule, Subject};
use crate::finding::Severity;
use crate::limits::{MARKDOWN_BYTES, NOTES_PER_RULE};
use crate::skill::{Reason, markdown};
use crate::text::{self, Span};

/// Folders that by convention hold a skill's own files.
const OWN_FOLDERS: [&str; 8] =
    ["references", "scripts", "assets", "templates", "examples", "reference", "resources", "rules"];

const CASE_HELP: &str = "match the file's case, or it is not found on Linux";

/// The notes of every link rule, each under its rule's id.
#[derive(Default)]
struct Survey(Vec<(&'static str, Note)>);

impl Survey {
    pub fn add(
        &mut self,
        rule: &Rule,
        file: &str,
        span: &Span,
        message: String,
        help: impl Into<String>,
    ) -> &mut Note {
        if self.0.len() >= NOTES_PER_RULE {
            // The lesser ones go, so that a flood of them cannot hide an error.
            self.0.sort_by_key(|(id, _)| *id != BROKEN_LINK.id);
            self.0.truncate(NOTES_PER_RULE / 2);
        }
        self.0.push_mut((rule.id, Note::new(message, help))).1.file(file).at(span)
    }
}

fn report(rule: &Rule, subject: &Subject, notes: &mut Notes) {
    let survey = subject.links.get_or_init(|| {
        let mut survey = Survey::default();
        let pages = subject.skill.files().iter().filter(|file| markdown::is_markdown(&file.path));
        for (path, source) in
            pages.filter_map(|page| Some((&page.path, subject.text_of(&page.path)?)))
        {
            if source.len() > MARKDOWN_BYTES {
                let limit = text::size(MARKDOWN_BYTES as u64);
                let message = format!("the file is over {limit}, so its links are not checked");
                survey.add(&MISSING_REFERENCE, path, &(0..0), message, "split it");
                continue;
            }
            page::check(subject, path, source, &mut survey);
            if **path == *subject.skill_file() {
                mentions::check(subject, &mut survey);
            }
        }
        survey.0
    });
    notes.0.extend(survey.iter().filter(|(id, _)| *id == rule.id).map(|(_, note)| note.clone()));
}

fn is_placeholder(path: &str) -> bool {
    path.contains(['{', '}', '<', '>', '$', '*', '[', ']', '|', '…'])
        || ["...", "path/to", "YYYY", "XXX", "NNN"].iter().any(|mark| path.contains(mark))
}

fn not_bundled(survey: &mut Survey, file: &str, span: &Span, written: &str) {
    let message = format!("`{}` is not a file of the skill", text::shortened(written, 200));
    let help = "if it is meant to be one, add it or correct the path";
    survey.add(&MISSING_REFERENCE, file, span, message, help);
}

fn left_out(survey: &mut Survey, file: &str, span: &Span, written: &str, reason: Reason) {
    let message = format!("`{written}` is in the folder, but left out of the skill ({reason})");
    let help = "bring it back with `!` in .skillignore, or drop the reference";
    survey.add(&EXCLUDED_REFERENCE, file, span, message, help);
}

pub static BROKEN_LINK: Rule = Rule {
    id: "broken-link",
    group: Group::Links,
    severity: Severity::Error,
    summary: "A Markdown link leads to a bundled file that is not there",
    explanation: "The agent will try to read it, and fail. Every Markdown file is checked, and a path may start from \
        the file, from the skill's folder, or with `${CLAUDE_SKILL_DIR}` or `{baseDir}`. Links in code, templates \
        and copied web pages pass, and a doubtful one is `missing-reference`.",
    bad: &[Body("See [the guide](references/guide.md).\n")],
    good: &[
        Body("See [the guide](references/guide.md).\n"),
        File("references/guide.md", "# Guide\n"),
    ],
    check: Check::Each(|subject, notes| report(&BROKEN_LINK, subject, notes)),
};

pub static BROKEN_ANCHOR: Rule = Rule {
    id: "broken-anchor",
    group: Group::Links,
    severity: Severity::Warning,
    summary: "A link's `#anchor` matches no heading",
    explanation: "Usually the section was renamed or removed. Anchors are GitHub's slugs, and ids given in HTML.",
    bad: &[Body("See [set-up](#setup).\n\n## Set up\n")],
    good: &[Body("See [set-up](#set-up).\n\n## Set up\n")],
    check: Check::Each(|subject, notes| report(&BROKEN_ANCHOR, subject, notes)),
};

pub static ESCAPING_LINK: Rule = Rule {
    id: "escaping-link",
    group: Group::Links,
    severity: Severity::Warning,
    summary: "A link leads out of the skill",
    explanation: "It works in the repository, and breaks once the skill is packed or installed alone. To share a \
        file between skills, symlink it into each and match it with `shared` in skilter.toml.",
    bad: &[Body("Follow [the rules](../rules.md).\n"), File("../rules.md", "# Rules\n")],
    good: &[Body("Follow [the rules](rules.md).\n"), File("rules.md", "# Rules\n")],
    check: Check::Each(|subject, notes| report(&ESCAPING_LINK, subject, notes)),
};

pub static WRONG_CASE_REFERENCE: Rule = Rule {
    id: "wrong-case-reference",
    group: Group::Links,
    severity: Severity::Warning,
    summary: "A bundled file is named in the wrong case",
    explanation: "It opens on macOS and Windows, and not on Linux, where hosted agents run. Links are checked in \
        every Markdown file, and can be fixed; names in prose are checked in SKILL.md.",
    bad: &[Body("To fill in a form, read FORMS.md.\n"), File("forms.md", "# Forms\n")],
    good: &[Body("To fill in a form, read forms.md.\n"), File("forms.md", "# Forms\n")],
    check: Check::Each(|subject, notes| report(&WRONG_CASE_REFERENCE, subject, notes)),
};

pub static EXCLUDED_REFERENCE: Rule = Rule {
    id: "excluded-reference",
    group: Group::Links,
    severity: Severity::Warning,
    summary: "A reference leads to a file that is left out of the skill",
    explanation: "The file is on the author's disk, but git or .skillignore keeps it from everyone else.",
    bad: &[
        Body("See [the draft](draft.md).\n"),
        File("draft.md", "# Draft\n"),
        File(".skillignore", "draft.md\n"),
    ],
    good: &[Body("See [the draft](draft.md).\n"), File("draft.md", "# Draft\n")],
    check: Check::Each(|subject, notes| report(&EXCLUDED_REFERENCE, subject, notes)),
};

pub static MISSING_REFERENCE: Rule = Rule {
    id: "missing-reference",
    group: Group::Links,
    severity: Severity::Info,
    summary: "A path that may be meant as a bundled file is not one",
    explanation: "For a path such as `scripts/x.py` in backticks, and for a link that may be a placeholder or a \
        file that the skill is about to write. About half of these are real faults.",
    bad: &[Body("Run `scripts/sort.py --all`.\n")],
    good: &[Body("Run `scripts/sort.py --all`.\n"), File("scripts/sort.py", "print()\n")],
    check: Check::Each(|subject, notes| report(&MISSING_REFERENCE, subject, notes)),
};
