//! Judges the links of one Markdown file: which are surely broken, and which only look it.

use std::collections::{HashMap, HashSet};

use super::{
    BROKEN_ANCHOR, BROKEN_LINK, CASE_HELP, ESCAPING_LINK, OWN_FOLDERS, Survey,
    WRONG_CASE_REFERENCE, is_placeholder, left_out, not_bundled,
};
use crate::limits::NOTES_PER_RULE;
use crate::path;
use crate::rules::Subject;
use crate::skill::markdown::{self, Link};
use crate::skill::reference::{Destination, Reference};
use crate::text::{self, Span};

pub(super) fn check(subject: &Subject, path: &str, source: &str, survey: &mut Survey) {
    let needs_a_look = |target| {
        Reference::parse(target).is_some_and(|reference| {
            reference.fragment.is_some()
                || !matches!(reference.follow(subject.skill, path), Destination::Bundled(_))
        })
    };
    // A nested skill answers for its own pages.
    if !markdown::rough_targets(source).any(needs_a_look) || subject.skill.is_in_nested_skill(path)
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
    let links: Vec<_> = links.take(NOTES_PER_RULE).collect();
    let is_skill_file = path == subject.skill_file();
    let is_borrowed = !is_skill_file && (is_template(path) || is_web_copy(&links));
    let mut page =
        Page { subject, path, source, is_skill_file, is_borrowed, anchors: HashMap::new() };
    for (link, reference, destination) in links {
        page.check(link, &reference, destination, survey);
    }
}

fn is_template(path: &str) -> bool {
    let path = path.to_lowercase();
    ["template", "example", "sample", "assets/", "fixture", "output"]
        .iter()
        .any(|word| path.contains(word))
}

/// A copy of a web page gives itself away by its links to a site's root or pages.
fn is_web_copy(links: &[(&Link, Reference, Destination)]) -> bool {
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
    links.iter().filter(is_web).count() >= 2
}

struct Page<'a, 's> {
    subject: &'a Subject<'s>,
    path: &'a str,
    source: &'a str,
    is_skill_file: bool,
    /// Its links may have been written for another place: it is a template, a sample or a copy.
    is_borrowed: bool,
    /// The anchors of each file linked to so far.
    anchors: HashMap<String, HashSet<String>>,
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
                let is_sure = reference.from_root
                    || (self.is_own(&path) && !self.may_be_output(link, reference));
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

    /// Whether a bare file name stands on a line that speaks of making a file.
    fn may_be_output(&self, link: &Link, reference: &Reference) -> bool {
        let before = &self.source[..link.span.start];
        let near = &before[before.ceil_char_boundary(before.len().saturating_sub(200))..];
        let line = near.rsplit('\n').next().unwrap_or_default().to_lowercase();
        !reference.path.trim_start_matches("./").contains('/')
            && ["write ", "writes ", "create", "generate", "save", "produce"]
                .iter()
                .any(|verb| line.contains(verb))
    }

    fn missing(&self, link: &Link, is_sure: bool, survey: &mut Survey) {
        if !is_sure || self.is_borrowed {
            return self.doubt(link, survey);
        }
        let written = link.target.split('#').next().unwrap_or_default();
        let name = written.rsplit(['/', '\\']).next().unwrap_or_default();
        let mut files = self.subject.skill.files().iter();
        let moved = files.find(|file| file.path.file_name() == name && name != path::SKILL_FILE);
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
            let target = text::shortened(&link.target, 200);
            let message = format!("the link to `{target}` matches no heading in {page}");
            // Comparing is slow, so a page with very many anchors or faults gets fewer hints.
            let ids = markdown.anchors.iter().take(200).map(|anchor| &*anchor.id);
            let near = ids.filter(|id| id.len() < 200);
            let near = near.take_while(|_| survey.0.len() < 1000);
            let near = text::closest(&text::shortened(&wanted, 200), near);
            let help = near.map_or("correct the anchor, or add the heading".into(), |id| {
                format!("did you mean `#{id}`?")
            });
            survey.add(&BROKEN_ANCHOR, self.path, &link.span, message, help);
        }
    }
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
    let note = survey.add(&WRONG_CASE_REFERENCE, file, span, message, CASE_HELP);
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
