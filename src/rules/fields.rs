//! Rules on which fields the frontmatter has, and on their types.

use super::Part::{Config, Fields};
use super::{Check, Group, Notes, Rule, Subject};
use crate::finding::Severity;
use crate::limits::COMPATIBILITY_CHARS;
use crate::skill::Document;
use crate::skill::yaml::{self, Field, Node, Style, Value};
use crate::target::{self, Kind, Quirk, SPEC_FIELDS, TARGETS, Target};
use crate::text::{self, Span};

/// What `kind` asks for, if `node` is something else.
fn mismatch(kind: Kind, node: &Node) -> Option<String> {
    let is_any = |words: &[&str]| node.as_str().is_some_and(|text| words.contains(&text));
    let fits = match (kind, &node.value) {
        (Kind::Unknown, _) | (Kind::Map, Value::Map(_)) => true,
        (Kind::String | Kind::StringOrList, Value::String(_)) => true,
        (Kind::StringOrList, Value::List(items)) => {
            items.iter().all(|item| item.as_str().is_some())
        }
        (Kind::Bool | Kind::LooseBool, Value::Bool(_)) => true,
        (Kind::LooseBool, Value::Number(Some(number))) => number.as_u64().is_some_and(|n| n < 2),
        (Kind::LooseBool, _) => is_any(&["yes", "no", "on", "off", "true", "false"]),
        (Kind::OneOf(words), _) => is_any(words),
        _ => false,
    };
    (!fits && node.style != Style::Guessed).then(|| match kind {
        Kind::Map => "a map of `key: value` lines".into(),
        Kind::Bool | Kind::LooseBool => "`true` or `false`".into(),
        Kind::OneOf(words) => format!("`{}`", words.join("` or `")),
        Kind::StringOrList => "a string or a list of strings".into(),
        _ => "a string".into(),
    })
}

fn check_spec_field(document: &Document, field: &Field, kind: Kind, notes: &mut Notes) {
    let Field { key, key_span, node } = field;
    let length = node.as_str().filter(|_| key == "compatibility").map(|text| text.chars().count());
    if matches!(node.value, Value::Null) {
        if key != "description" {
            let note = notes.add(format!("`{key}` has no value"), "fill it in, or remove it");
            note.at(key_span).severity(Severity::Warning);
        }
    } else if let Some(wanted) = mismatch(kind, node) {
        let message = format!("`{key}` is {}, but must be {wanted}", node.type_name());
        let note = notes.add(message, format!("write it as {wanted}")).at(key_span);
        if kind == Kind::String && node.style == Style::Plain {
            note.fix("Quote the value", yaml::quote(&document.text, node.span.clone()));
        } else if let ([prose], Kind::String) = (node.fields(), kind)
            && prose.is_prose()
            && prose.node.style == Style::Plain
        {
            note.help =
                "`: ` in unquoted text starts a nested field: put the text in quotes".into();
            note.fix("Quote the value", yaml::quote(&document.text, node.span.clone()));
        }
    } else if let Some(length) = length.filter(|length| !(1..=COMPATIBILITY_CHARS).contains(length))
    {
        let message =
            format!("`{key}` has {length} characters, but must have 1 to {COMPATIBILITY_CHARS}");
        notes.add(message, "state briefly what the skill needs, or remove the field").at(key_span);
    }
}

pub static INVALID_FIELD: Rule = Rule {
    id: "invalid-field",
    group: Group::Frontmatter,
    severity: Severity::Error,
    summary: "A field has a value that it does not take",
    explanation: "`description`, `license` and `compatibility` (up to 500 characters) are strings, `metadata` \
        is a map, and `allowed-tools` is a string or, as several agents allow, a list. An empty optional field \
        is a warning, and so is a wrong value in one of a target's own fields.",
    bad: &[Fields("metadata: billing team")],
    good: &[Fields("metadata:\n  owner: billing team")],
    check: Check::Document(|subject, document, notes| {
        for field in document.fields.iter().filter(|field| field.key != "name") {
            if let Some(spec) = target::spec_field(&field.key) {
                check_spec_field(document, field, spec.kind, notes);
            } else if !super::scalars::is_bracketed_hint(field) {
                let objects = |target: &&Target| {
                    Some((target.id, mismatch(target.field(&field.key)?.kind, &field.node)?))
                };
                let (ids, wanted): (Vec<_>, Vec<_>) =
                    subject.targets.iter().filter_map(objects).unzip();
                if let Some(wanted) = wanted.first() {
                    let message = format!("`{}` should be {wanted}", field.key);
                    let note = notes.add(message, "correct the value").at(&field.key_span);
                    note.quirk(Quirk::BadValue).severity(Severity::Warning).only = Some(ids);
                }
            }
        }
    }),
};

pub static MISSING_FIELD: Rule = Rule {
    id: "missing-field",
    group: Group::Frontmatter,
    severity: Severity::Error,
    summary: "A field that the project requires is absent or empty",
    explanation: "For a team's own policy: list the fields under `[fields] required` in skilter.toml.",
    bad: &[Fields("license: MIT"), Config("[fields]\nrequired = [\"metadata.owner\"]")],
    good: &[
        Fields("metadata:\n  owner: billing"),
        Config("[fields]\nrequired = [\"metadata.owner\"]"),
    ],
    check: Check::Document(|subject, document, notes| {
        let Some(opening) = &document.opening else { return };
        for path in &subject.config.settings.fields.required {
            if document.nested(path).is_none_or(Field::is_blank) {
                notes
                    .add(format!("skilter.toml requires `{path}`"), "add it to the frontmatter")
                    .at(opening);
            }
        }
    }),
};

/// Whether `key` is surely a slip for `known`.
pub(super) fn is_typo(key: &str, known: &str) -> bool {
    let plain = |key: &str| key.to_lowercase().replace(['_', '-', ' '], "");
    // Short optional keys, such as `agent` and `model`, have too many real words for neighbours.
    let slips = match known {
        _ if known.len() >= 9 => 2,
        "name" | "license" | "metadata" => 1,
        _ => 0,
    };
    // Each slip changes at most two of the letters in use, which is far quicker to count.
    let letters = |key: &str| {
        let letters = key.bytes().filter(u8::is_ascii_alphabetic);
        letters.fold(0_u32, |used, letter| used | 1 << (letter & 31))
    };
    key.len().abs_diff(known.len()) <= 3
        && (letters(key) ^ letters(known)).count_ones() as usize <= 2 * slips
        && strsim::damerau_levenshtein(&plain(key), &plain(known)) <= slips
}

fn is_declared(subject: &Subject, key: &str) -> bool {
    let fields = &subject.config.settings.fields;
    fields.known.iter().chain(&fields.required).any(|path| path.split('.').next() == Some(key))
}

/// The field that `key`, which no one knows, was meant to be.
fn intended(subject: &Subject, document: &Document, key: &str) -> Option<&'static str> {
    let known =
        || SPEC_FIELDS.iter().chain(TARGETS.iter().flat_map(|t| t.fields)).map(|field| field.key);
    if known().any(|known| known == key) || is_declared(subject, key) {
        return None;
    }
    known().find(|known| is_typo(key, known) && document.field(known).is_none())
}

pub static MISSPELLED_FIELD: Rule = Rule {
    id: "misspelled-field",
    group: Group::Frontmatter,
    severity: Severity::Warning,
    summary: "A key is a slip for a known field",
    explanation: "Agents ignore keys that they do not know, so the setting silently has no effect.",
    bad: &[Fields("alowed-tools: Read")],
    good: &[Fields("allowed-tools: Read")],
    check: Check::Document(|subject, document, notes| {
        let mut offered = Vec::new();
        for Field { key, key_span, .. } in &document.fields {
            let Some(meant) = intended(subject, document, key) else { continue };
            let note =
                notes.add(format!("no agent reads `{key}`"), format!("did you mean `{meant}`?"));
            note.at(key_span).quirk(Quirk::UnknownField);
            if !offered.contains(&meant) {
                note.unsafe_fix(
                    format!("Rename it to `{meant}`"),
                    vec![(key_span.clone(), meant.into())],
                );
                offered.push(meant);
            }
        }
    }),
};

pub static UNKNOWN_FIELD: Rule = Rule {
    id: "unknown-field",
    group: Group::Frontmatter,
    severity: Severity::Info,
    summary: "A field is not one of the specification's six",
    explanation: "Agents ignore it or give it a meaning of their own, but Anthropic's uploads refuse it. \
        A field that a chosen target reads, or that `[fields] known` lists, passes unless another target refuses it.",
    bad: &[Fields("version: 2.0.0")],
    good: &[Fields("metadata:\n  version: 2.0.0")],
    check: Check::Document(|subject, document, notes| {
        for (index, Field { key, key_span, .. }) in document.fields.iter().enumerate() {
            if target::spec_field(key).is_some() || intended(subject, document, key).is_some() {
                continue;
            }
            let readers: Vec<_> = target::readers(key).collect();
            let is_read = subject.targets.iter().any(|target| target.field(key).is_some());
            if (is_read || is_declared(subject, key)) && !subject.minds(Quirk::UnknownField) {
                continue;
            }
            let titles: Vec<_> = readers.iter().map(|target| target.title).collect();
            let help = match key.as_str() {
                _ if !titles.is_empty() => {
                    format!("it has an effect only in {}", text::listed(&titles, 5))
                }
                "tools" => "did you mean `allowed-tools`? If not, move it under `metadata`".into(),
                _ => "move it under `metadata`".into(),
            };
            let note = notes.add(format!("`{key}` is not a field of the specification"), help);
            note.at(key_span).quirk(Quirk::UnknownField).works_in =
                readers.iter().map(|t| t.id).collect();
            // Moving a field that an agent reads would switch it off, and some are safety settings.
            let may_move = readers.is_empty() && !document.fields[index].is_prose();
            if may_move
                && index < MOVABLE_FIELDS
                && let Some(edits) = move_under_metadata(document, index)
            {
                note.unsafe_fix("Move it under `metadata`", edits);
            }
        }
    }),
};

/// Each move takes a pass of the fix loop, so only this many fields are offered one.
const MOVABLE_FIELDS: usize = 40;

/// The edits that move the field at `index`, unless its YAML is too unusual to edit.
fn move_under_metadata(document: &Document, index: usize) -> Option<Vec<(Span, String)>> {
    let (text, fields) = (&document.text, &document.fields);
    let closing = document.closing.as_ref()?.start;
    let starts_line = |field: &Field| text[..field.key_span.start].ends_with('\n');
    let has_alias = text[..closing].contains(" &");
    if !document.mistakes.is_empty() || has_alias || !fields.iter().all(starts_line) {
        return None;
    }
    // An entry's lines, less the comments that introduce the next.
    let extent = |index: usize| -> Span {
        let start = fields[index].key_span.start;
        let next = fields.get(index + 1).map_or(closing, |next| next.key_span.start);
        let own = text::lines_from(&text[..next], start).filter(|(_, line)| !line.starts_with('#'));
        start..own.last().map_or(next, |(at, line)| at + line.len())
    };
    let newline = if text[..closing].ends_with("\r\n") { "\r\n" } else { "\n" };
    let (at, header, indent) = match fields.iter().position(|field| field.key == "metadata") {
        None => (closing, format!("metadata:{newline}"), 2),
        Some(metadata) => {
            let node = &fields[metadata].node;
            let first = node.fields().first().filter(|_| node.style == Style::Block)?;
            if yaml::get(node.fields(), &fields[index].key).is_some() {
                return None;
            }
            let indent = first.key_span.start - text::line_at(text, first.key_span.start).start;
            (extent(metadata).end, String::new(), indent)
        }
    };
    let entry = extent(index);
    let indented = |line: &str| " ".repeat(if line.trim().is_empty() { 0 } else { indent }) + line;
    let moved =
        header + &text[entry.clone()].split_inclusive('\n').map(indented).collect::<String>();
    let mut edits = vec![(at..at, moved), (entry, String::new())];
    edits.sort_by_key(|(span, _)| (span.start, span.end));
    Some(edits)
}

pub static NON_STRING_METADATA: Rule = Rule {
    id: "non-string-metadata",
    group: Group::Frontmatter,
    severity: Severity::Info,
    summary: "A value under `metadata` is not a string",
    explanation: "The specification asks for strings. Agents put up with other values, and some vendors rely \
        on them, but MCP servers built on the official SDKs refuse the skill.",
    bad: &[Fields("metadata:\n  priority: 3")],
    good: &[Fields("metadata:\n  priority: \"3\"")],
    check: Check::Document(|_, document, notes| {
        let entries = document.field("metadata").map_or(&[][..], |field| field.node.fields());
        for Field { key, key_span, node } in
            entries.iter().filter(|field| field.node.as_str().is_none())
        {
            let message = format!("`metadata.{key}` is {}, not a string", node.type_name());
            let note = notes
                .add(message, "write it as quoted text")
                .at(key_span)
                .quirk(Quirk::NonStringMetadata);
            if node.style == Style::Plain && matches!(node.value, Value::Number(_)) {
                note.unsafe_fix("Quote the value", yaml::quote(&document.text, node.span.clone()));
            }
        }
    }),
};
