//! Positions in text, and small pieces of wording that several modules share.

use std::borrow::Cow;
use std::ops::Range;

use crate::limits::MIB;

/// A range of bytes in a file's text.
pub type Span = Range<usize>;

pub const BOM: &str = "\u{feff}";

/// The bytes as text, if they are UTF-8 without NUL: the test for "text file" everywhere.
pub fn as_text(bytes: &[u8]) -> Option<&str> {
    simdutf8::compat::from_utf8(bytes).ok().filter(|_| memchr::memchr(0, bytes).is_none())
}

/// The line that holds `offset`, without its line end.
pub fn line_at(text: &str, offset: usize) -> Span {
    let bytes = text.as_bytes();
    let start = memchr::memrchr(b'\n', &bytes[..offset]).map_or(0, |at| at + 1);
    let end = memchr::memchr(b'\n', &bytes[offset..]).map_or(text.len(), |at| offset + at);
    start..start + text[start..end].trim_end_matches('\r').len()
}

/// Each line with its line end, and the offset at which it starts.
pub fn lines_from(text: &str, start: usize) -> impl Iterator<Item = (usize, &str)> + Clone {
    text[start..].split_inclusive('\n').scan(start, |next, line| {
        *next += line.len();
        Some((*next - line.len(), line))
    })
}

/// The line and column of `offset`, from 1 and in characters. Editors hide a BOM, so it is skipped.
pub fn position(text: &str, offset: usize) -> (usize, usize) {
    let before = text[..offset].trim_start_matches(BOM);
    let start = memchr::memrchr(b'\n', before.as_bytes()).map_or(0, |at| at + 1);
    let line = memchr::memchr_iter(b'\n', &before.as_bytes()[..start]).count();
    (line + 1, before[start..].chars().count() + 1)
}

/// Whether `c` reorders the text around it, or is an invisible tag character.
pub fn is_hidden(c: char) -> bool {
    matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{e0000}'..='\u{e007f}')
}

/// Whether a terminal would act on `c` or hide it.
fn acts(c: char) -> bool {
    c.is_control() || is_hidden(c) || matches!(c, '\u{2028}' | '\u{2029}')
}

/// Puts visible marks of the same length in place of what a terminal would act on, but for tabs.
pub fn defused(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        match c.len_utf8() {
            _ if c == '\t' || !acts(c) => safe.push(c),
            3 => safe.push(char::REPLACEMENT_CHARACTER),
            length => safe += &"????"[..length],
        }
    }
    safe
}

/// Spells out the characters that a terminal would act on or hide, line breaks included.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(acts) {
        return text.into();
    }
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if acts(c) { safe.extend(c.escape_default()) } else { safe.push(c) }
    }
    safe.into()
}

/// Serialised JSON of the same value, with escapes for what a terminal would act on or hide.
pub fn printable_json(json: String) -> String {
    // The serialiser has dealt with what is below DEL. These are the first bytes of the rest.
    let bytes = json.as_bytes();
    let mut suspects =
        memchr::memchr3_iter(0xc2, 0xe2, 0xf3, bytes).chain(memchr::memchr(0x7f, bytes));
    if !suspects.any(|at| json[at..].starts_with(acts)) {
        return json;
    }
    let mut safe = String::with_capacity(json.len());
    for c in json.chars() {
        if c > '~' && acts(c) {
            safe.extend(c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        } else {
            safe.push(c);
        }
    }
    safe
}

/// At most `chars` characters of `text`, with an ellipsis where it was cut.
pub fn shortened(text: &str, chars: usize) -> Cow<'_, str> {
    match text.char_indices().nth(chars) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}

/// The candidate that `word` is most likely a typo of.
pub fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let scored = candidates.into_iter().map(|known| (strsim::jaro_winkler(&word, known), known));
    scored.filter(|(score, _)| *score > 0.8).max_by(|a, b| a.0.total_cmp(&b.0)).map(|best| best.1)
}

/// "did you mean" the closest candidate, or else `otherwise`.
pub fn suggest<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
    otherwise: &str,
) -> String {
    closest(word, candidates).map_or(otherwise.into(), |known| format!("did you mean `{known}`?"))
}

/// "1 skill", "2 skills".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "a, b and c", naming at most `most` and counting the rest.
pub fn listed<T: AsRef<str>>(items: &[T], most: usize) -> String {
    let mut shown: Vec<Cow<str>> = items.iter().take(most).map(|i| i.as_ref().into()).collect();
    if items.len() > most {
        shown.push(format!("{} more", items.len() - most).into());
    }
    match shown.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => shown.concat(),
    }
}

/// A size for people: "812 B", "3.4 KiB", "16.0 MiB".
pub fn size(bytes: u64) -> String {
    match bytes {
        ..1024 => format!("{bytes} B"),
        1024..MIB => format!("{:.1} KiB", bytes as f64 / 1024.0),
        _ => format!("{:.1} MiB", bytes as f64 / MIB as f64),
    }
}

/// Breaks prose at spaces into lines of at most `width` characters.
pub fn wrapped(prose: &str, width: usize) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in prose.split(' ') {
        match lines.last_mut().filter(|line| line.chars().count() + word.chars().count() < width) {
            Some(line) => *line += &format!(" {word}"),
            None => lines.push(word.into()),
        }
    }
    lines.join("\n")
}

/// A rough count of the tokens in so many bytes of text. Always shown as an estimate.
pub fn estimate_tokens(bytes: u64) -> u64 {
    bytes.div_ceil(4)
}
