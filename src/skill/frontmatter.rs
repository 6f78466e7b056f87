//! Splits SKILL.md into frontmatter and body.

use serde_json::{Map, Value as Json};

use super::recover::{self, Mistake};
use super::yaml::{self, Field, Style, Value};
use crate::text::{self, BOM, Span};

/// SKILL.md as far as it can be read, with what stood in the way.
#[derive(Clone, Debug, Default)]
pub struct Document {
    /// The whole file, BOM and line ends as they are. Every span points into it.
    pub text: String,
    /// Where the bytes first stop being UTF-8 text.
    pub(crate) bad_encoding: Option<BadEncoding>,
    /// The opening `---` line, without its line end.
    pub(crate) opening: Option<Span>,
    /// The closing `---` line, without its line end.
    pub(crate) closing: Option<Span>,
    /// The top-level fields, with a guess at any whose YAML is invalid.
    pub(crate) fields: Vec<Field>,
    pub(crate) mistakes: Vec<Mistake>,
    /// Where the Markdown starts.
    pub body: usize,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum BadEncoding {
    Utf16,
    Byte { at: usize, byte: u8 },
}

impl Document {
    /// Reads any bytes. What is wrong with them is for lint to report.
    pub fn parse(bytes: &[u8]) -> Self {
        let mut document = Self::default();
        if let Some(text) = text::as_text(bytes) {
            document.text = text.to_owned();
        } else if let [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [b'-', 0, ..] | [0, b'-', ..] = bytes {
            document.bad_encoding = Some(BadEncoding::Utf16);
            return document;
        } else {
            let valid = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
            let at = valid.find('\0').unwrap_or(valid.len());
            document.bad_encoding = bytes.get(at).map(|&byte| BadEncoding::Byte { at, byte });
            document.text = String::from_utf8_lossy(bytes).replace('\0', "\u{fffd}");
        }
        if let Some(yaml) = document.find_block() {
            (document.fields, document.mistakes) = recover::read(&document.text, yaml.clone());
            document.doubt_closing(yaml);
        }
        document
    }

    /// Where the closing line was forgotten, a rule in the body passes for it, and what breaks the
    /// YAML comes after a blank line and a heading.
    fn doubt_closing(&mut self, yaml: Span) {
        let Some(first) = self.mistakes.first().filter(|_| self.closing.is_some()) else { return };
        let before = &self.text[..first.span.start];
        let heading = ["\n\n#", "\n\r\n#"].iter().find_map(|mark| before.find(mark));
        if let Some(end) = heading.map(|at| at + 1).filter(|end| *end >= yaml.start)
            && text::lines_from(&self.text[..yaml.end], end).all(|(_, line)| {
                recover::split_key(line)
                    .is_none_or(|(key, _)| line[key].starts_with(char::is_uppercase))
            })
        {
            (self.fields, self.mistakes) = recover::read(&self.text, yaml.start..end);
            (self.closing, self.body) = (None, end);
        }
    }

    /// Notes the delimiters and the body, and returns the span of the YAML.
    fn find_block(&mut self) -> Option<Span> {
        let text = &self.text;
        let is_delimiter = |line: &str| line.trim_end() == "---";
        self.body = self.start();
        // Blank lines before the block are a fault of their own, and need not hide the others.
        let mut lines = text::lines_from(text, self.body).skip_while(|(_, l)| l.trim().is_empty());
        let (at, line) = lines.next().filter(|(_, line)| is_delimiter(line.trim_start()))?;
        self.opening = Some(at..text::line_at(text, at).end);
        let start = at + line.len();
        if let Some((at, line)) = lines.clone().find(|(_, line)| is_delimiter(line)) {
            self.closing = Some(text::line_at(text, at));
            self.body = at + line.len();
            return Some(start..at);
        }
        let end = lines.find(|(_, line)| line.trim().is_empty() || !recover::is_yaml_like(line));
        self.body = end.map_or(text.len(), |(at, _)| at);
        Some(start..self.body)
    }

    /// The offset of the first character, past any BOM.
    pub(crate) fn start(&self) -> usize {
        if self.text.starts_with(BOM) { BOM.len() } else { 0 }
    }

    pub(crate) fn field(&self, key: &str) -> Option<&Field> {
        yaml::get(&self.fields, key)
    }

    /// The field at a path such as `metadata.owner`.
    pub(crate) fn nested(&self, path: &str) -> Option<&Field> {
        let mut keys = path.split('.');
        let top = self.field(keys.next()?)?;
        keys.try_fold(top, |field, key| yaml::get(field.node.fields(), key))
    }

    /// The top-level field `key`, if it is a string.
    pub fn string(&self, key: &str) -> Option<&str> {
        self.field(key)?.node.as_str()
    }

    /// `metadata.version`, else a top-level `version`, as written: `1.10` is not `1.1`.
    pub(crate) fn version(&self) -> Option<&str> {
        ["metadata.version", "version"].iter().find_map(|path| {
            let node = &self.nested(path)?.node;
            match &node.value {
                Value::Null => None,
                Value::String(text) if node.style != Style::Guessed => Some(text.as_str()),
                _ => self.text.get(node.span.clone()),
            }
        })
    }

    /// The frontmatter as JSON, unless it is absent or not valid YAML.
    pub fn to_json(&self) -> Option<Map<String, Json>> {
        let on_top = self.text[self.start()..].starts_with("---");
        let end = self.closing.as_ref()?.start;
        let garbled = matches!(self.bad_encoding, Some(BadEncoding::Byte { at, .. }) if at < end);
        let valid = self.mistakes.is_empty() && yaml::duplicates(&self.fields).is_empty();
        (on_top && valid && !garbled).then(|| yaml::to_json(&self.fields))
    }
}
