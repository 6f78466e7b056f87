//! Rules on valid YAML that does not mean what it seems to.

use super::Part::{Fields, Head};
use super::{Check, Group, Note, Notes, Rule};
use crate::finding::{Repair, Severity};
use crate::skill::Document;
use crate::skill::yaml::{self, Field, Node, Style, Value};
use crate::target::{Kind, Quirk, TARGETS};
use crate::text::{self, Span, shortened};

/// Calls `visit` with every unquoted scalar and the top-level key that it is under.
fn each_plain(document: &Document, mut visit: impl FnMut(&str, &Node)) {
    fn walk(key: &str, node: &Node, visit: &mut dyn FnMut(&str, &Node)) {
        match node.style {
            Style::Plain => visit(key, node),
            Style::Indirect => {}
            _ => node.children().for_each(|child| walk(key, child, visit)),
        }
    }
    document.fields.iter().for_each(|field| walk(&field.key, &field.node, &mut visit));
}

fn offer_quotes(note: &mut Note, text: &str, span: Span, safe: bool) {
    note.repair = Some(Repair::new("Quote the value", safe, yaml::quote(text, span)));
}

/// Valid YAML in which a description loses its first word, or its later lines.
fn check_description(document: &Document, notes: &mut Notes) {
    let Some(index) = document.fields.iter().position(|field| field.key == "description") else {
        return;
    };
    let (text, Field { key_span, node, .. }) = (&document.text, &document.fields[index]);
    let lead =
        text.get(key_span.end..node.span.start).unwrap_or_default().trim_start_matches([':', ' ']);
    let is_bare = node.as_str().is_some_and(|value| text.get(node.span.clone()) == Some(value));
    if is_bare
        && lead.starts_with(['!', '&'])
        && !lead.starts_with("!!")
        && !text[..document.body].contains(" *")
    {
        let whole = node.span.start - lead.len()..node.span.end;
        let message = format!(
            "YAML takes `{}` for syntax, and leaves it out of the description",
            lead.trim()
        );
        offer_quotes(
            notes.add(message, "put the whole value in quotes").at(&whole),
            text,
            whole,
            false,
        );
    }
    if let Some(next) = document.fields.get(index + 1).filter(|next| next.is_prose()) {
        let message =
            format!("`{}:` starts a new field, so the description ends before it", next.key);
        notes
            .add(message, "write the description as an indented block after `description: >-`")
            .at(&next.key_span);
    }
}

/// In double quotes, `C:\temp\new` is valid YAML with a tab and a line break in it.
fn check_windows_paths(document: &Document, notes: &mut Notes) {
    for Field { key, node, .. } in &document.fields {
        let written = &document.text.as_bytes()[node.span.clone()];
        let is_path = |near: &[u8]| match near {
            [b' ' | b'"', b'A'..=b'Z', b':', b'\\', next] => next.is_ascii_alphanumeric(),
            _ => false,
        };
        if node.style == Style::Quoted
            && written.starts_with(b"\"")
            && let Some(at) = written.windows(5).position(is_path)
        {
            let message =
                format!("in double quotes, YAML turns part of a path in `{key}` into an escape");
            let start = node.span.start + at + 3;
            notes
                .add(message, "use single quotes, or double each backslash")
                .at(&(start..start + 2));
        }
    }
}

/// An item that is indented too far is valid YAML: more text of the item above it.
fn check_items(document: &Document, notes: &mut Notes) {
    let text = &document.text;
    each_plain(document, |key, node| {
        let mut later = text::lines_from(&text[..node.span.end], node.span.start).skip(1);
        if text[..node.span.start].ends_with("- ")
            && let Some((at, _)) = later.find(|(_, line)| line.trim_start().starts_with("- "))
        {
            let message = format!("this item of `{key}` is read as part of the one above");
            notes.add(message, "line its `-` up with the others").at(&text::line_at(text, at));
        }
    });
}

pub static TRUNCATED_VALUE: Rule = Rule {
    id: "truncated-value",
    group: Group::Frontmatter,
    severity: Severity::Warning,
    summary: "YAML silently drops part of a value",
    explanation: "A `#` after a space starts a YAML comment, so the rest of the text is lost without any error. \
        `C#` is fine, and so is what reads as a comment, such as `license: MIT # for now`. A description \
        also loses a first word that starts with `!` or `&`, and an unindented line such as `Use when: ...`. \
        In double quotes, `C:\\temp` loses its `\\t` to a tab, and a list loses an item that is indented too far.",
    bad: &[Head("name: demo\ndescription: Post to the #ops room")],
    good: &[Head("name: demo\ndescription: \"Post to the #ops room\"")],
    check: Check::Document(|_, document, notes| {
        check_description(document, notes);
        check_windows_paths(document, notes);
        check_items(document, notes);
        let text = &document.text;
        let blocks = document.fields.iter().filter(|field| field.node.style == Style::Block);
        let inner = blocks.flat_map(|field| field.node.fields());
        for Field { key, key_span, node } in document.fields.iter().chain(inner) {
            let kept = match (&node.value, node.style) {
                (Value::Null, Style::Plain) => "",
                (_, Style::Plain) => &text[node.span.clone()],
                _ => continue,
            };
            let end = if kept.is_empty() { key_span.end } else { node.span.end };
            let line_end = text::line_at(text, end).end.max(end);
            let rest = text[end..line_end].trim_end();
            let opening = if kept.is_empty() { ": #" } else { " #" };
            let Some(comment) = rest.strip_prefix(opening) else { continue };
            let is_glued = comment.starts_with(char::is_alphanumeric);
            let is_whole = kept.ends_with(['.', '!', '?']);
            let is_mid_sentence = key == "description" && !kept.is_empty() && !is_whole;
            if (!is_glued && !is_mid_sentence) || comment.trim_start().starts_with("skilter:") {
                continue;
            }
            let stop = end + rest.len();
            let lost = stop - comment.len() - 1..stop;
            let message = format!(
                "` #` starts a comment, so `{key}` is read as \"{}\"",
                shortened(kept, 120)
            );
            let note = notes.add(message, "put the whole value in quotes").at(&lost);
            let start = if kept.is_empty() { lost.start } else { node.span.start };
            let is_prose = matches!(key.as_str(), "description" | "compatibility");
            offer_quotes(note, text, start..stop, is_glued && is_prose && !is_whole);
        }
    }),
};

/// `argument-hint: [file]`, which is meant as text.
pub(super) fn is_bracketed_hint(field: &Field) -> bool {
    field.key == "argument-hint" && field.node.style == Style::Flow
}

fn digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// `2026-01-31`, with or without a time after it.
fn is_date(text: &str) -> bool {
    let Some((date, time)) = text.split_at_checked(10) else { return false };
    date.split('-').all(digits)
        && date.split('-').map(str::len).eq([4, 2, 2])
        && time.chars().all(|c| c.is_ascii_digit() || " T:.+-Z".contains(c))
}

/// How YAML readers disagree on the plain scalar `written`, and whether quoting is surely right.
fn ambiguity(key: &str, written: &str, value: &Value) -> Option<(String, bool)> {
    let is_text = matches!(key, "metadata" | "version");
    match value {
        Value::Number(None) => Some(("is a number that JSON cannot hold".into(), is_text)),
        Value::Number(Some(number)) => {
            // JavaScript has one kind of number, so this is what it makes of the text.
            let read = number.as_f64()?.to_string();
            let is_octal = written.len() > 1 && written.starts_with('0') && digits(written);
            (read != written && (is_text || is_octal))
                .then(|| (format!("is read as the number {read}"), is_text))
        }
        Value::String(_) if written.len() > 35 => None,
        Value::String(_) => {
            let is_bool =
                ["yes", "no", "on", "off"].iter().any(|word| written.eq_ignore_ascii_case(word));
            let takes_it =
                || TARGETS.iter().any(|t| t.field(key).is_some_and(|f| f.kind == Kind::LooseBool));
            let is_number = written.contains([':', '_']) && written.split([':', '_']).all(digits);
            let (kind, safe) = match () {
                _ if is_date(written) => ("a date", true),
                _ if is_number => ("a number", is_text),
                _ if is_bool && !takes_it() => ("a boolean", is_text),
                _ => return None,
            };
            Some((format!("is text to some YAML readers and {kind} to others"), safe))
        }
        _ => None,
    }
}

pub static AMBIGUOUS_SCALAR: Rule = Rule {
    id: "ambiguous-scalar",
    group: Group::Frontmatter,
    severity: Severity::Warning,
    summary: "An unquoted value changes with whoever reads it",
    explanation: "`1.10` becomes 1.1, and `argument-hint: [file]` a list. Dates, `no`, `010` and `1:30` are \
        typed one way by YAML 1.1 readers and another by YAML 1.2, which breaks JSON output and MCP's checks.",
    bad: &[Fields("metadata:\n  version: 1.10")],
    good: &[Fields("metadata:\n  version: \"1.10\"")],
    check: Check::Document(|_, document, notes| {
        let (text, help) = (&document.text, "put it in quotes");
        each_plain(document, |key, node| {
            let written = &text[node.span.clone()];
            if let Some((how, safe)) = ambiguity(key, written, &node.value) {
                let note = notes.add(format!("`{written}` {how}"), help).at(&node.span);
                offer_quotes(note.quirk(Quirk::AmbiguousScalar), text, node.span.clone(), safe);
            }
        });
        for Field { key, node, .. } in
            document.fields.iter().filter(|field| is_bracketed_hint(field))
        {
            let written = &text[node.span.clone()];
            let message =
                format!("`{key}: {}` is {}, not text", shortened(written, 80), node.type_name());
            let note = notes.add(message, help).at(&node.span).quirk(Quirk::ListHint);
            offer_quotes(note, text, node.span.clone(), !written.contains('\n'));
        }
    }),
};
