//! Explains a value that YAML rejects but that would be text if it were quoted, and quotes it.

use super::recover::{Mistake, split_key};
use super::yaml;
use crate::text::{self, Span};

/// The mistake in the value of `key` at `span`, with the text that was meant.
pub(super) fn needs_quotes<'a>(
    text: &'a str,
    key: &str,
    mut span: Span,
) -> Option<(Mistake, &'a str)> {
    // In prose, ` # ` may be text. It is a comment there only if set well apart, or a directive.
    let written =
        Some(&text[span.clone()]).filter(|value| !value.contains('\n')).unwrap_or_default();
    let openers: &[&str] = if key == "description" { &["  # ", " # skilter:"] } else { &[" # "] };
    if let Some(comment) = openers.iter().filter_map(|opener| written.find(opener)).min() {
        span.end = span.start + written[..comment].trim_end().len();
    }
    let value = &text[span.clone()];
    let first = value.chars().next()?;
    let at = |offset: usize, len: usize| span.start + offset..span.start + offset + len;
    let closer = match first {
        '“' => Some('”'),
        '‘' => Some('’'),
        '"' | '\'' => Some(first),
        _ => None,
    };
    let inner = closer.and_then(|closer| value[first.len_utf8()..].strip_suffix(closer));
    let colon = value
        .match_indices(':')
        .map(|(at, _)| at)
        .find(|at| value[at + 1..].chars().next().is_none_or(|next| next.is_ascii_whitespace()));
    let mut safe = !value.contains(|c: char| c.is_control() && !c.is_ascii_whitespace());
    let is_prose = matches!(key, "description" | "compatibility" | "argument-hint" | "when_to_use");
    let (place, message, wrapped) = match (first, inner) {
        ('“' | '‘', Some(_)) => {
            let message = format!("curly quotes do not quote in YAML, so `{key}` is read unquoted");
            (at(0, first.len_utf8()), message, true)
        }
        ('"' | '\'', _) if let Some(inside) = stray_quote(value, first) => {
            // In `"Say "hi" first"` the outer quotes wrap the text; in `"a" or "b"` they are text.
            let wrapped = inner.is_some() && !value[inside + 1..].starts_with([' ', ',', '.']);
            safe &= !(wrapped && (value.contains('\\') || value.contains("''")));
            // A comma there is JSON's habit, or parts the items of a list.
            safe &= value[inside + 1..]
                .strip_prefix(',')
                .is_none_or(|more| is_prose && !more.is_empty());
            (at(inside, 1), format!("this quote ends `{key}` before its text does"), wrapped)
        }
        ('"', Some(_)) if let Some(backslash) = value.find('\\') => {
            safe &= !value.contains("\\\"") && !value.contains("\\\\");
            let message = format!("in double quotes, a backslash in `{key}` starts an escape");
            (at(backslash, 1), message, true)
        }
        ('"' | '\'', None) => {
            let message = format!("the quote that opens `{key}` is never closed");
            return Some((Mistake::new(at(0, 1), message, "close it with the same quote"), value));
        }
        ('[' | '{', _) if !is_prose && value.contains([',', ':']) => {
            let kind = if first == '[' { "list" } else { "map" };
            let help = "check its brackets, commas and quotes; if it is text, put it in quotes";
            let message = format!("the {kind} in `{key}` is malformed");
            return Some((Mistake::new(at(0, 1), message, help), value));
        }
        ('|' | '>', _) if value.lines().next().is_some_and(|head| head.trim().len() <= 3) => {
            return None;
        }
        ('`' | '@' | '*' | '[' | '{' | '%' | '!' | '&' | '|' | '>' | ',' | ']' | '}', _)
        | ('-' | '?', _)
            if !matches!(first, '-' | '?') || value[1..].starts_with(' ') =>
        {
            // A list that is only left open was hardly meant as text.
            safe &= !matches!((first, value.contains([']', '}'])), ('[' | '{', false));
            let name = if first == '`' { "a backtick".into() } else { format!("`{first}`") };
            (at(0, 1), format!("`{key}` starts with {name}, which YAML reads as syntax"), false)
        }
        _ => {
            let colon = colon?;
            let line = text::line_at(value, colon);
            let is_field = |key: Span| !value[line.clone()][key].contains(char::is_uppercase);
            if line.start > 0 && split_key(&value[line.clone()]).is_some_and(|k| is_field(k.0)) {
                let message = format!("this line is indented under the text of `{key}`");
                let help = "line it up with the other fields, or quote the whole text";
                return Some((Mistake::new(at(colon, 1), message, help), value.lines().next()?));
            }
            let message = format!("`: ` in the unquoted value of `{key}` starts a nested field");
            (at(colon, 1), message, false)
        }
    };
    let mark = if wrapped { first.len_utf8() } else { 0 };
    let meant = span.start + mark..span.end - mark;
    let mut edits = yaml::quote(text, meant.clone());
    edits.first_mut()?.0.start = span.start;
    edits.last_mut()?.0.end = span.end;
    let mistake = Mistake::new(place, message, "put the whole value in straight quotes");
    Some((mistake.repaired("Quote the value", safe, edits), &text[meant]))
}

/// Where a quoted value closes, if more text follows.
fn stray_quote(value: &str, quote: char) -> Option<usize> {
    let mut chars = value.char_indices().skip(1).peekable();
    while let Some((at, c)) = chars.next() {
        let doubled = c == '\'' && chars.peek().is_some_and(|next| next.1 == '\'');
        if (quote == '"' && c == '\\') || (quote == '\'' && doubled) {
            chars.next();
        } else if c == quote {
            return chars.peek().map(|_| at);
        }
    }
    None
}
