//! Turns a rule's note into a finding: where it is, how it is shown, and what targets do about it.

use crate::finding::{Finding, Region, Severity, Snippet};
use crate::path;
use crate::rules::{Note, Rule, Subject, redact};
use crate::target::Target;
use crate::text::{self, BOM, Span};

/// How much of a long line is kept on each side of a finding's start, in bytes.
const CONTEXT: usize = 200;

/// The targets that mind the note's quirk, each with how much and what it does.
pub fn reactions<'a>(
    note: &'a Note,
    targets: &'a [&'static Target],
) -> impl Iterator<Item = (&'static Target, Severity, &'static str)> + 'a {
    let touched = |target: &&&Target| note.only.as_ref().is_none_or(|ids| ids.contains(&target.id));
    targets.iter().filter(touched).filter_map(|target| {
        let (severity, does) = target.reaction(note.quirk?)?;
        Some((*target, severity, does))
    })
}

/// "works in A, but B drops the skill and C refuses the upload".
fn verdict(note: &Note, targets: &[&'static Target]) -> Option<String> {
    let minded: Vec<_> =
        reactions(note, targets).map(|(t, _, does)| format!("{} {does}", t.title)).collect();
    let works = |target: &&&Target| {
        note.works_in.contains(&target.id)
            || note.quirk.is_some_and(|q| target.tolerates.contains(&q))
    };
    let works: Vec<_> = targets.iter().filter(works).map(|target| target.title).collect();
    let all = |items: &[&str]| text::listed(items, usize::MAX);
    let minded = all(&minded.iter().map(String::as_str).collect::<Vec<_>>());
    match (minded.is_empty(), works.is_empty()) {
        (true, _) => None,
        (_, true) => Some(minded),
        _ => Some(format!("works in {}, but {minded}", all(&works))),
    }
}

pub fn finding(subject: &Subject, rule: &'static Rule, severity: Severity, note: Note) -> Finding {
    let mut message = note.message.clone();
    if let Some(verdict) = verdict(&note, subject.targets) {
        message = format!("{message}; {verdict}");
    }
    let file = note.file.unwrap_or_else(|| subject.skill_file().to_owned());
    let source = note.span.as_ref().and_then(|_| subject.text_of(&file)).unwrap_or_default();
    // Where bytes had to be replaced, offsets in the text are not those of the file.
    let is_faithful = || {
        file != subject.skill_file() || subject.document().is_some_and(|d| d.bad_encoding.is_none())
    };
    let is_editable = subject.skill.place().is_some_and(|place| place.tree.has_surroundings());
    let fix =
        note.repair.filter(|_| is_editable && is_faithful()).map(|repair| repair.locate(source));
    Finding {
        rule: rule.id,
        severity,
        message: redact(&message).into_owned(),
        help: redact(&note.help).into_owned(),
        skill: subject.skill.root.clone(),
        path: path::join(&subject.skill.root, &file),
        region: Region::new(source, note.span.clone().unwrap_or_default()),
        fix: fix.filter(|fix| fix.edits.iter().all(|edit| redact(&edit.text) == edit.text)),
        snippet: note.span.map(|span| snippet(source, span)),
        unquoted: note.unquoted,
        file,
    }
}

fn snippet(source: &str, span: Span) -> Snippet {
    let line = text::line_at(source, span.start);
    // Masking keeps lengths, and comes before cutting so that no cut leaves part of a credential.
    let window = |reach: usize| {
        let start = source.floor_char_boundary(span.start.saturating_sub(reach)).max(line.start);
        let start = if start == 0 && source.starts_with(BOM) { BOM.len() } else { start };
        start..source.floor_char_boundary(span.start + reach).min(line.end).max(start)
    };
    let (wide, shown) = (window(10 * CONTEXT), window(CONTEXT));
    let masked = redact(&source[wide.clone()]);
    let within = |at: usize| at.clamp(shown.start, shown.end) - shown.start;
    Snippet {
        text: text::defused(&masked[shown.start - wide.start..shown.end - wide.start]),
        span: within(span.start)..within(span.end),
    }
}
