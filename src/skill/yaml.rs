//! YAML 1.2 with spans, typed by the core schema. The only importer of the YAML parser.

use std::collections::{HashMap, HashSet};

use granit_parser::{ErrorKind, Event, Options, Parser, ScalarStyle, StructureStyle, Tag};
use serde_json::{Map, Number, Value as Json};

use crate::limits::{ALIAS_BYTES, FRONTMATTER_DEPTH};
use crate::text::Span;

/// A value and where it is written.
#[derive(Clone, Debug)]
pub struct Node {
    pub value: Value,
    pub span: Span,
    pub style: Style,
}

#[derive(Clone, Debug)]
pub enum Value {
    Null,
    Bool(bool),
    /// `None` for infinities and NaN, which JSON lacks.
    Number(Option<Number>),
    String(String),
    List(Vec<Node>),
    Map(Vec<Field>),
}

/// How a value is written, which decides how it can be edited.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Plain,
    Quoted,
    /// `|`, `>`, or an indented list or map.
    Block,
    /// `[a]` or `{a: b}`.
    Flow,
    /// Through an alias, or with an anchor or tag.
    Indirect,
    /// Not valid YAML; the value is a guess at what was meant.
    Guessed,
}

/// An entry of a map.
#[derive(Clone, Debug)]
pub struct Field {
    /// A key that is not a string counts as its source text.
    pub key: String,
    pub key_span: Span,
    pub node: Node,
}

/// Why a text is not YAML that skilter reads.
#[derive(Debug)]
pub struct Invalid {
    pub at: usize,
    pub cause: Cause,
}

#[derive(Debug)]
pub enum Cause {
    Syntax(String),
    UnknownAlias,
    TooDeep,
    AliasBomb,
}

impl Node {
    pub fn as_str(&self) -> Option<&str> {
        match &self.value {
            Value::String(text) => Some(text),
            _ => None,
        }
    }

    /// The entries, if this is a map.
    pub fn fields(&self) -> &[Field] {
        match &self.value {
            Value::Map(fields) => fields,
            _ => &[],
        }
    }

    /// "a list", "a number" and so on.
    pub fn type_name(&self) -> &'static str {
        match self.value {
            Value::Null => "null",
            Value::Bool(_) => "a boolean",
            Value::Number(_) => "a number",
            Value::String(_) => "a string",
            Value::List(_) => "a list",
            Value::Map(_) => "a map",
        }
    }

    pub fn children(&self) -> impl Iterator<Item = &Node> {
        let items = if let Value::List(items) = &self.value { &items[..] } else { &[] };
        items.iter().chain(self.fields().iter().map(|field| &field.node))
    }

    pub fn to_json(&self) -> Json {
        match &self.value {
            Value::Null | Value::Number(None) => Json::Null,
            Value::Bool(value) => (*value).into(),
            Value::Number(Some(number)) => number.clone().into(),
            Value::String(text) => text.as_str().into(),
            Value::List(items) => items.iter().map(Self::to_json).collect(),
            Value::Map(fields) => to_json(fields).into(),
        }
    }

    /// Roughly the bytes that a copy takes, and how deep it nests.
    fn weight(&self) -> (usize, usize) {
        let keys: usize = self.fields().iter().map(|field| field.key.len()).sum();
        let own = 8 + keys + self.as_str().map_or(0, str::len);
        let children = self.children().map(Self::weight);
        children.fold((own, 0), |(size, depth), child| (size + child.0, depth.max(child.1 + 1)))
    }
}

impl Field {
    /// Whether the key is several words, and so more likely a sentence with a colon in it.
    pub fn is_prose(&self) -> bool {
        self.key.contains(' ')
    }

    /// Whether the value is null, or a string with nothing to read.
    pub fn is_blank(&self) -> bool {
        matches!(self.node.value, Value::Null)
            || self.node.as_str().is_some_and(|text| text.trim().is_empty())
    }
}

pub fn to_json(fields: &[Field]) -> Map<String, Json> {
    fields.iter().map(|field| (field.key.clone(), field.node.to_json())).collect()
}

/// The entry named `key`; the last, as lenient parsers have it, if there are several.
pub fn get<'a>(fields: &'a [Field], key: &str) -> Option<&'a Field> {
    fields.iter().rfind(|field| field.key == key)
}

/// Every entry, at any depth, that repeats an earlier key of its map.
pub fn duplicates(fields: &[Field]) -> Vec<&Field> {
    fn collect<'a>(fields: &'a [Field], found: &mut Vec<&'a Field>) {
        let mut seen = HashSet::with_capacity(fields.len());
        found.extend(fields.iter().filter(|field| !seen.insert(&field.key)));
    }
    let mut found = Vec::new();
    collect(fields, &mut found);
    let mut nodes: Vec<_> = fields.iter().map(|field| &field.node).collect();
    while let Some(node) = nodes.pop() {
        collect(node.fields(), &mut found);
        nodes.extend(node.children());
    }
    found
}

/// Parses `text`, which starts at `offset` in its file. An empty document is `None`.
pub fn parse(text: &str, offset: usize) -> Result<Option<Node>, Invalid> {
    let mut options = Options::default();
    options.emit_comments = false;
    let mut builder = Builder { text, offset, ..Builder::default() };
    for event in Parser::new_from_str_with_options(text, options) {
        let (event, span) = event.map_err(|error| Invalid {
            at: offset + text.floor_char_boundary(error.marker().byte_offset().unwrap_or(0)),
            cause: match error.kind() {
                ErrorKind::UnknownAnchor => Cause::UnknownAlias,
                ErrorKind::RecursionLimitExceeded => Cause::TooDeep,
                _ => Cause::Syntax(error.info()),
            },
        })?;
        let span = span.byte_range().unwrap_or_default();
        let span = offset + span.start..offset + span.end.max(span.start);
        builder.take(event, span.clone()).map_err(|cause| Invalid { at: span.start, cause })?;
    }
    Ok(builder.root)
}

#[derive(Default)]
struct Builder<'a> {
    text: &'a str,
    offset: usize,
    open: Vec<Open>,
    anchors: HashMap<usize, Node>,
    copied: usize,
    root: Option<Node>,
}

/// A list or map whose end has not come yet.
struct Open {
    node: Node,
    anchor: usize,
    key: Option<(String, Span)>,
}

impl Builder<'_> {
    fn take(&mut self, event: Event<'_>, span: Span) -> Result<(), Cause> {
        match event {
            Event::DocumentStart { .. } if self.root.is_some() => {
                Err(Cause::Syntax("a second YAML document starts here".into()))
            }
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let plain = matches!(style, ScalarStyle::Plain { .. });
                let style = match style {
                    _ if anchor_id != 0 || tag.is_some() => Style::Indirect,
                    ScalarStyle::Plain { .. } => Style::Plain,
                    ScalarStyle::Literal { .. } | ScalarStyle::Folded { .. } => Style::Block,
                    _ => Style::Quoted,
                };
                let typed = tag.as_deref().map_or(plain, |tag: &Tag| {
                    tag.core_suffix().is_some_and(|suffix| suffix != "str")
                });
                let typed = typed.then(|| core_scalar(&value)).flatten();
                let value = typed.unwrap_or_else(|| Value::String(value.into_owned()));
                self.add(Node { value, span, style }, anchor_id)
            }
            Event::SequenceStart { style, anchor_id, .. } => {
                self.start(Value::List(Vec::new()), style, span, anchor_id)
            }
            Event::MappingStart { style, anchor_id, .. } => {
                self.start(Value::Map(Vec::new()), style, span, anchor_id)
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                let Some(Open { mut node, anchor, .. }) = self.open.pop() else { return Ok(()) };
                let last = node.children().last().filter(|_| node.style != Style::Flow);
                node.span.end = last.map_or(span.end, |last| last.span.end).max(node.span.start);
                self.add(node, anchor)
            }
            Event::Alias { anchor_id, .. } => {
                // An anchor that is still open is one that would contain itself.
                let node = self.anchors.get(&anchor_id).ok_or(Cause::AliasBomb)?.clone();
                self.charge(&node)?;
                self.add(Node { span, style: Style::Indirect, ..node }, 0)
            }
            _ => Ok(()),
        }
    }

    fn start(
        &mut self,
        value: Value,
        style: StructureStyle,
        span: Span,
        anchor: usize,
    ) -> Result<(), Cause> {
        if self.open.len() >= FRONTMATTER_DEPTH {
            return Err(Cause::TooDeep);
        }
        let style = if matches!(style, StructureStyle::Flow) { Style::Flow } else { Style::Block };
        self.open.push(Open { node: Node { value, span, style }, anchor, key: None });
        Ok(())
    }

    fn charge(&mut self, copy: &Node) -> Result<(), Cause> {
        let (size, depth) = copy.weight();
        self.copied += size;
        if self.copied > ALIAS_BYTES {
            Err(Cause::AliasBomb)
        } else if self.open.len() + depth > FRONTMATTER_DEPTH {
            Err(Cause::TooDeep)
        } else {
            Ok(())
        }
    }

    fn add(&mut self, node: Node, anchor: usize) -> Result<(), Cause> {
        if anchor != 0 {
            self.charge(&node)?;
            self.anchors.insert(anchor, node.clone());
        }
        let Some(parent) = self.open.last_mut() else {
            self.root = Some(node);
            return Ok(());
        };
        match (&mut parent.node.value, parent.key.take()) {
            (Value::List(items), _) => items.push(node),
            (Value::Map(fields), Some((key, key_span))) => {
                fields.push(Field { key, key_span, node });
            }
            _ => {
                let written = node.span.start - self.offset..node.span.end - self.offset;
                let key = match node.value {
                    Value::String(key) => key,
                    _ => self.text.get(written).unwrap_or_default().to_owned(),
                };
                parent.key = Some((key, node.span));
            }
        }
        Ok(())
    }
}

/// What the core schema makes of a plain scalar, unless that is a string.
pub fn core_scalar(text: &str) -> Option<Value> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let radix = |prefix, radix| {
        let digits = text.strip_prefix(prefix).filter(|digits| !digits.starts_with('+'))?;
        u64::from_str_radix(digits, radix).ok()
    };
    Some(match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" | "True" | "TRUE" => Value::Bool(true),
        "false" | "False" | "FALSE" => Value::Bool(false),
        ".nan" | ".NaN" | ".NAN" => Value::Number(None),
        _ if matches!(unsigned, ".inf" | ".Inf" | ".INF") => Value::Number(None),
        // Rust's number syntax is the core schema's, but for the words `inf` and `nan`.
        _ if !unsigned.starts_with(|c: char| c.is_ascii_digit() || c == '.') => return None,
        _ if let Ok(number) = text.parse::<i64>() => Value::Number(Some(number.into())),
        _ if let Some(number) = text.parse().ok().or(radix("0x", 16)).or(radix("0o", 8)) => {
            Value::Number(Some(number.into()))
        }
        _ => Value::Number(Number::from_f64(text.parse().ok()?)),
    })
}

/// Insertions that turn the bare text at `span` into a quoted string with the same characters.
pub fn quote(text: &str, span: Span) -> Vec<(Span, String)> {
    let value = &text[span.clone()];
    let single = value.contains(['"', '\\']) && !value.contains('\'');
    let mark = if single { "'" } else { "\"" };
    let escapes = value.match_indices(['"', '\\']).filter(|_| !single);
    let inserts = [(span.start, mark)].into_iter();
    let inserts = inserts.chain(escapes.map(|(at, _)| (span.start + at, "\\")));
    inserts.chain([(span.end, mark)]).map(|(at, text)| (at..at, text.to_owned())).collect()
}
