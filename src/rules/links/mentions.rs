//! Files that SKILL.md names outside links: in prose, or in backticks.

use super::{
    CASE_HELP, OWN_FOLDERS, Survey, WRONG_CASE_REFERENCE, is_placeholder, left_out, not_bundled,
};
use crate::rules::Subject;
use crate::skill::Reason;
use crate::skill::reference::{Destination, ROOT_VARIABLES, Reference};
use crate::text::Span;

/// Names that every project has, so that a mention is seldom of the skill's own.
const COMMONPLACE: [&str; 8] = [
    "readme.md",
    "skill.md",
    "agents.md",
    "claude.md",
    "changelog.md",
    "contributing.md",
    "license.txt",
    "security.md",
];

/// The spans of the words with an extension, such as `a/b.md`, from `start` on.
fn file_names(text: &str, start: usize) -> impl Iterator<Item = Span> {
    let bytes = text.as_bytes();
    let in_path =
        |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.' | b'/');
    let mut done = start;
    memchr::memchr_iter(b'.', &bytes[start..]).filter_map(move |dot| {
        let dot = start + dot;
        if dot < done || !bytes.get(dot + 1)?.is_ascii_alphabetic() {
            return None;
        }
        let first = dot - bytes[done..dot].iter().rev().take_while(in_path).count();
        done = dot + bytes[dot..].iter().take_while(in_path).count();
        Some(first..first + text[first..done].trim_end_matches(['.', '-', '_']).len())
    })
}

pub(super) fn check(subject: &Subject, survey: &mut Survey) {
    let Some(document) = subject.document() else { return };
    let (text, file, skill) = (&document.text, subject.skill_file(), subject.skill);
    for mut span in file_names(text, document.body) {
        let mut is_rooted = false;
        if text[span.clone()].starts_with('/') {
            is_rooted =
                ROOT_VARIABLES.iter().any(|variable| text[..=span.start].ends_with(variable));
            span.start += usize::from(is_rooted);
        }
        let written = &text[span.clone()];
        let path = written.strip_prefix("./").unwrap_or(written);
        let in_own_folder =
            is_rooted || path.split_once('/').is_some_and(|(top, _)| OWN_FOLDERS.contains(&top));
        let could_be_miscased =
            || skill.files().iter().any(|file| file.path.eq_ignore_ascii_case(path));
        if !(in_own_folder || could_be_miscased()) || skill.file(path).is_some() {
            continue;
        }
        let is_commonplace = COMMONPLACE.iter().any(|name| name.eq_ignore_ascii_case(path));
        let is_partial = text[span.end..].starts_with(['{', '<', '*', '$', '[']);
        let Some(reference) = Reference::parse(path).filter(|_| !is_commonplace && !is_partial)
        else {
            continue;
        };
        let Some(markdown) = subject.markdown(file) else { return };
        let next_link = markdown.links.partition_point(|link| link.span.end <= span.start);
        let is_target =
            markdown.links.get(next_link).is_some_and(|link| link.span.start <= span.start);
        // A link's text is only a label.
        let is_label = text[span.end..].trim_start_matches(['`', '*']).starts_with("](");
        if is_target
            || is_label
            || text[..span.start].ends_with("](")
            || markdown.in_code_block(span.start)
        {
            continue;
        }
        let in_backticks = markdown.code_span_at(span.start).is_some();
        match reference.follow(skill, file) {
            Destination::Miscased(actual) => {
                let message = format!("`{written}` is in the wrong case for `{actual}`");
                survey.add(&WRONG_CASE_REFERENCE, file, &span, message, CASE_HELP);
            }
            // What git ignores, like an env file, is often what the skill tells its user to create.
            Destination::LeftOut(reason @ Reason::SkillIgnore) if in_backticks => {
                left_out(survey, file, &span, written, reason);
            }
            Destination::Missing(_) if in_backticks && !is_placeholder(written) => {
                not_bundled(survey, file, &span, written);
            }
            _ => {}
        }
    }
}
