//! Rules on Markdown links. One survey of the skill serves them all.

use std::collections::HashSet;

use super::Part::{Body, File};
use super::{Check, Group, Note, Notes, Rule, Subject, mentions};
use crate::finding::Severity;
use crate::path;
use crate::skill::markdown::{self, Link};
use crate::skill::reference::{Destination, Reference};
use crate::text::{self, Span};

/// Folders that by convention hold a skill's own files.
pub(super) const OWN_FOLDERS: [&str; 8] =
    ["references", "scripts", "assets", "templates", "examples", "reference", "resources", "rules"];

/// The notes of every link rule, each under its rule's id.
#[derive(Default)]
pub(super) struct Survey(Vec<(&'static str, Note)>);

impl Survey {
    pub fn add(
        &mut self,
        rule: &Rule,
        file: &str,
        span: &Span,
        message: String,
        help: impl Into<String>,
    ) -> &mut Note {
        self.0.push_mut((rule.id, Note::new(message, help))).1.file(file).at(span)
    }
}

fn report(rule: &Rule, subject: &Subject, notes: &mut Notes) {
    let survey = subject.links.get_or_init(|| {
        let mut survey = Survey::default();
        let pages = subject.skill.files().iter().filter(|file| markdown::is_markdown(&file.path));
        pages.for_each(|page| check_page(subject, &page.path, &mut survey));
        mentions::check(subject, &mut survey);
        survey.0
    });
    notes.0.extend(survey.iter().filter(|(id, _)| *id == rule.id).map(|(_, note)| note.clone()));
}

fn check_page(subject: &Subject, path: &str, survey: &mut Survey) {
    let needs_a_look = |target| {
        Reference::parse(target).is_some_and(|reference| {
            reference.fragment.is_some()
                || !matches!(reference.follow(subject.skill, path), Destination::Bundled(_))
        })
    };
    // A nested skill answers for its own pages.
    let is_nested = || {
        path.match_indices('/')
            .any(|(at, _)| subject.skill.file(&path::join(&path[..at], path::SKILL_FILE)).is_some())
    };
    if !subject.text_of(path).is_some_and(|text| markdown::rough_targets(text).any(needs_a_look))
        || is_nested()
    {
        return;
    }
    let Some(markdown) = subject.markdown(path) else { return };
    let mut seen = HashSet::new();
    let links =
        markdown.links.iter().filter(|link| seen.insert(link.span.start)).filter_map(|link| {
            let reference = Reference::parse(&link.target)?;
            let destination = reference.follow(subject.skill, path);
            Some((link, reference, destination))
        });
    let links: Vec<_> = links.collect();
    let is_skill_file = path == subject.skill_file();
    let mut page = Page {
        subject,
        path,
        is_skill_file,
        is_borrowed: !is_skill_file && is_borrowed(path, &links),
        anchors: Default::default(),
    };
    for (link, reference, destination) in links {
        page.check(link, &reference, destination, survey);
    }
}

/// Whether the page's links were written for another place: it is a template or sample, or a copy
/// of a web page, which gives itself away by links to a site's root or pages.
fn is_borrowed(path: &str, links: &[(&Link, Reference, Destination)]) -> bool {
    let path = path.to_lowercase();
    let is_web = |(_, reference, destination): &&(_, Reference, _)| match destination {
        Destination::Absolute => true,
        Destination::Missing(_) | Destination::Outside(_) => {
            let name = path::split(&reference.path).1;
            reference.path.contains('/')
                && !name.is_empty()
                && (!name.contains('.') || name.ends_with(".html"))
        }
        _ => false,
    };
    ["template", "example", "sample", "assets/", "fixture", "output"]
        .iter()
        .any(|word| path.contains(word))
        || links.iter().filter(is_web).count() >= 2
}

pub(super) fn is_placeholder(path: &str) -> bool {
    path.contains(['{', '}', '<', '>', '$', '*', '[', ']', '|', '…'])
        || ["...", "path/to", "YYYY", "XXX", "NNN"].iter().any(|mark| path.contains(mark))
}

struct Page<'a, 's> {
    subject: &'a Subject<'s>,
    path: &'a str,
    is_skill_file: bool,
    is_borrowed: bool,
    /// The anchors of each file linked to so far.
    anchors: std::collections::HashMap<String, HashSet<String>>,
}

impl Page<'_, '_> {
    fn check(
        &mut self,
        link: &Link,
        reference: &Reference,
        destination: Destination,
        survey: &mut Survey,
    ) {
        let (file, span, target) = (self.path, &link.span, text::shortened(&link.target, 200));
        let escape = |survey: &mut Survey, how: &str| {
            let help =
                "it breaks once the skill is installed alone: bundle the file, or link to its URL";
            survey.add(&ESCAPING_LINK, file, span, format!("the link to `{target}` {how}"), help);
        };
        match destination {
            Destination::Bundled(page) => self.check_anchor(link, reference, page, survey),
            Destination::Miscased(actual) => {
                miscased(self.subject, survey, file, span, &link.target, &actual)
            }
            Destination::LeftOut(reason) => left_out(survey, file, span, &target, reason),
            _ if is_placeholder(&reference.path) => self.doubt(link, survey),
            Destination::Absolute => {
                let on_a_machine = ["~", "/Users/", "/home/", "/mnt/"]
                    .iter()
                    .any(|start| reference.path.starts_with(start));
                let is_own =
                    self.subject.skill.file(reference.path.trim_start_matches('/')).is_some();
                if !self.is_borrowed && (on_a_machine || is_own || !reference.path.starts_with('/'))
                {
                    escape(survey, "is an absolute path");
                } else {
                    self.doubt(link, survey);
                }
            }
            Destination::Outside(path) => match self.exists_outside(&path) {
                Some(false) => {
                    self.missing(link, self.is_skill_file || self.names_own_folder(&path), survey)
                }
                _ if self.is_borrowed => {}
                _ => escape(survey, "leaves the skill"),
            },
            Destination::Missing(path) => {
                let is_sure = reference.from_root || self.is_own(&path);
                if is_sure || reference.path.contains(['.', '/']) {
                    self.missing(link, is_sure, survey);
                }
            }
        }
    }

    /// Unknown for a skill that came without its surroundings.
    fn exists_outside(&self, path: &str) -> Option<bool> {
        let place = self.subject.skill.place().filter(|place| place.tree.has_surroundings())?;
        let climbs = path.split('/').take_while(|part| *part == "..").count();
        let Some(mut dir) = place.dir.ancestors().nth(climbs).map(std::path::Path::to_owned) else {
            return Some(false);
        };
        dir.extend(path.split('/').skip(climbs));
        Some(place.tree.resolve(&dir).is_ok())
    }

    fn names_own_folder(&self, path: &str) -> bool {
        path.ends_with(path::SKILL_FILE) || path.split('/').any(|part| OWN_FOLDERS.contains(&part))
    }

    /// Whether a path that is not there was surely meant to be one of the skill's files.
    fn is_own(&self, path: &str) -> bool {
        let path = path.replace('\\', "/");
        let Some((top, rest)) = path.split_once('/') else { return false };
        let is_file = path::split(rest).1.contains('.');
        let in_own_folder = OWN_FOLDERS.contains(&top) || self.subject.skill.has_dir(top);
        in_own_folder && (is_file || (self.is_skill_file && self.subject.skill.has_dir(top)))
    }

    fn missing(&self, link: &Link, is_sure: bool, survey: &mut Survey) {
        if !is_sure || self.is_borrowed {
            return self.doubt(link, survey);
        }
        let name = link
            .target
            .split('#')
            .next()
            .unwrap_or_default()
            .rsplit(['/', '\\'])
            .next()
            .unwrap_or_default();
        let moved = self
            .subject
            .skill
            .files()
            .iter()
            .find(|file| file.path.file_name() == name && name != path::SKILL_FILE);
        let help = moved.map_or("add the file, or correct the link".into(), |file| {
            format!("did you mean `{}`?", file.path)
        });
        let message =
            format!("the link to `{}` leads to no file", text::shortened(&link.target, 200));
        survey.add(&BROKEN_LINK, self.path, &link.span, message, help);
    }

    fn doubt(&self, link: &Link, survey: &mut Survey) {
        if !self.is_borrowed {
            not_bundled(survey, self.path, &link.span, &link.target);
        }
    }

    fn check_anchor(
        &mut self,
        link: &Link,
        reference: &Reference,
        page: String,
        survey: &mut Survey,
    ) {
        // GitHub keeps an emoji's invisible selector in a slug, and authors do not.
        let plain = |id: &str| {
            id.trim_start_matches("user-content-").to_lowercase().replace('\u{fe0f}', "")
        };
        let Some(wanted) = reference.fragment.as_deref().map(plain) else { return };
        let is_line = wanted
            .strip_prefix('l')
            .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        let is_exempt = matches!(&*wanted, "" | "top")
            || is_line
            || is_placeholder(&wanted)
            || self.is_borrowed;
        if is_exempt || !markdown::is_markdown(&page) {
            return;
        }
        let Some(markdown) = self.subject.markdown(&page) else { return };
        let ids = self
            .anchors
            .entry(page.clone())
            .or_insert_with(|| markdown.anchors.iter().map(|a| plain(&a.id)).collect());
        if !ids.contains(&wanted) {
            let message = format!(
                "the link to `{}` matches no heading in {page}",
                text::shortened(&link.target, 200)
            );
            let near = markdown
                .anchors
                .iter()
                .take(200)
                .map(|anchor| &*anchor.id)
                .filter(|id| id.len() < 200);
            let near = text::closest(&text::shortened(&wanted, 200), near)
                .filter(|_| survey.0.len() < 1000);
            let help = near.map_or("correct the anchor, or add the heading".into(), |id| {
                format!("did you mean `#{id}`?")
            });
            survey.add(&BROKEN_ANCHOR, self.path, &link.span, message, help);
        }
    }
}

pub(super) fn not_bundled(survey: &mut Survey, file: &str, span: &Span, written: &str) {
    let message = format!("`{}` is not a file of the skill", text::shortened(written, 200));
    survey.add(
        &MISSING_REFERENCE,
        file,
        span,
        message,
        "if it is meant to be one, add it or correct the path",
    );
}

pub(super) fn left_out(
    survey: &mut Survey,
    file: &str,
    span: &Span,
    written: &str,
    reason: crate::skill::Reason,
) {
    let message = format!("`{written}` is in the folder, but left out of the skill ({reason})");
    survey.add(
        &EXCLUDED_REFERENCE,
        file,
        span,
        message,
        "bring it back with `!` in .skillignore, or drop the reference",
    );
}

fn miscased(
    subject: &Subject,
    survey: &mut Survey,
    file: &str,
    span: &Span,
    written: &str,
    actual: &str,
) {
    let message = format!("the link to `{written}` is in the wrong case for `{actual}`");
    let note = survey.add(
        &WRONG_CASE_REFERENCE,
        file,
        span,
        message,
        "match the file's case, or it is not found on Linux",
    );
    if subject.text_of(file).and_then(|text| text.get(span.clone())) != Some(written) {
        return;
    }
    // From the end, segments pair up until the link's `..` or variable.
    let path = written.split(['#', '?']).next().unwrap_or_default().trim_end_matches('/');
    let mut end = span.start + path.len();
    let mut edits = Vec::new();
    for (part, right) in path.rsplit('/').zip(actual.rsplit('/')) {
        let decoded = percent_encoding::percent_decode_str(part).decode_utf8_lossy();
        if path::folded(&decoded) != path::folded(right) {
            break;
        } else if decoded != right {
            let right =
                if decoded == part { right.into() } else { path::uri_encoded(right).to_string() };
            edits.insert(0, (end - part.len()..end, right));
        }
        end = end.saturating_sub(part.len() + 1);
    }
    if !edits.is_empty() {
        note.fix("Match the file's case", edits);
    }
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
