//! Names the cause of invalid YAML in an author's terms, and reads on past it.
//!
//! A parser stops at the first error, often a line away from its cause. So each `key: value` is
//! parsed alone to find the culprits, which are blanked out byte for byte to keep every span
//! true, and then the rest is parsed again.

use super::quoting::needs_quotes;
use super::yaml::{self, Cause, Field, Invalid, Node, Style, Value};
use crate::finding::Repair;
use crate::limits::{ALIAS_BYTES, FRONTMATTER_BYTES, FRONTMATTER_DEPTH};
use crate::text::{self, Span};

/// How many lines are given up on before the frontmatter as a whole is.
const RETRIES: usize = 8;

/// One reason why the frontmatter is not valid YAML.
#[derive(Clone, Debug)]
pub struct Mistake {
    pub span: Span,
    pub message: String,
    pub help: &'static str,
    pub repair: Option<Repair>,
}

impl Mistake {
    pub(super) fn new(span: Span, message: impl Into<String>, help: &'static str) -> Self {
        Self { span, message: message.into(), help, repair: None }
    }

    pub(super) fn repaired(
        mut self,
        title: &'static str,
        safe: bool,
        edits: Vec<(Span, String)>,
    ) -> Self {
        self.repair = Some(Repair::new(title, safe, edits));
        self
    }
}

/// Reads the YAML at `block` in `text` as a map, as far as it can be read.
pub fn read(text: &str, block: Span) -> (Vec<Field>, Vec<Mistake>) {
    if block.len() > FRONTMATTER_BYTES {
        let limit = text::size(FRONTMATTER_BYTES as u64);
        let message = format!("the frontmatter is over {limit}, the most that is read");
        let help = "move long text to the body or to a file of its own";
        return (Vec::new(), vec![Mistake::new(text::line_at(text, block.start), message, help)]);
    }
    match parse_map(&text[..block.end], block.start) {
        Ok(fields) => (fields, Vec::new()),
        Err(invalid) if matches!(invalid.cause, Cause::TooDeep | Cause::AliasBomb) => {
            (Vec::new(), vec![explain(text, &invalid)])
        }
        Err(_) if let Some(at) = text[..block.end].find("\n<<<<<<< ") => {
            let (message, help) =
                ("a merge conflict starts here", "keep one side, and delete the markers");
            (Vec::new(), vec![Mistake::new(text::line_at(text, at + 1), message, help)])
        }
        Err(_) => Recovery::run(&text[..block.end], block.start),
    }
}

fn parse_map(text: &str, start: usize) -> Result<Vec<Field>, Invalid> {
    let syntax = |at, why: String| Err(Invalid { at, cause: Cause::Syntax(why) });
    let banned = |c: char| c.is_control() && !matches!(c, '\n' | '\r' | '\t' | '\u{85}');
    // With no early exit, this scan for their first bytes is vectorised.
    let is_suspect = |byte: u8| (byte < b' ' && byte != b'\n') || matches!(byte, 0x7f | 0xc2);
    if text[start..].bytes().fold(false, |any, byte| any | is_suspect(byte))
        && let Some((at, c)) = text[start..].char_indices().find(|(_, c)| banned(*c))
    {
        return syntax(start + at, format!("it holds the control character U+{:04X}", c as u32));
    }
    match yaml::parse(&text[start..], start)? {
        None | Some(Node { value: Value::Null, .. }) => Ok(Vec::new()),
        Some(Node { value: Value::Map(fields), .. }) => Ok(fields),
        Some(node) => {
            syntax(node.span.start, format!("it is {}, not `key: value` lines", node.type_name()))
        }
    }
}

/// Splits `key: rest`, at any indentation, into the key's span in the line and the rest.
pub(super) fn split_key(line: &str) -> Option<(Span, &str)> {
    let start = line.len() - line.trim_start().trim_start_matches("- ").len();
    let is_key = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_' | '.');
    let end = start + line[start..].find(|c| !is_key(c)).filter(|&len| len > 0)?;
    let rest = line[end..].trim_start_matches(' ').strip_prefix(':')?;
    (!rest.starts_with("//")).then_some((start..end, rest))
}

/// For an unindented field with something else in place of its `: `, the span of that in the line.
fn bad_separator(line: &str) -> Option<Span> {
    const UNMISTAKABLE: [&str; 8] = [
        "name",
        "description",
        "license",
        "compatibility",
        "metadata",
        "allowed-tools",
        "argument-hint",
        "disable-model-invocation",
    ];
    let end = line.find(|c| !matches!(c, 'a'..='z' | '-' | '_')).filter(|&end| end > 1)?;
    let rest = line[end..].trim_start_matches(' ');
    let value = match rest.strip_prefix(['：', '=']) {
        Some(value) => value.trim_start_matches(' '),
        None if UNMISTAKABLE.contains(&&line[..end]) && line[end..].starts_with(' ') => rest,
        None => return None,
    };
    (!rest.starts_with(':')).then_some(end..line.len() - value.len())
}

/// Whether a line looks like frontmatter rather than Markdown.
pub fn is_yaml_like(line: &str) -> bool {
    split_key(line).is_some() || line.starts_with([' ', '\t']) && !line.trim().starts_with("--")
}

struct Recovery<'a> {
    text: &'a str,
    /// `text` with the mistakes blanked out.
    masked: String,
    /// What was meant by each blanked value.
    guesses: Vec<(Span, String)>,
    /// Fields whose whole line was blanked.
    lost: Vec<Field>,
    mistakes: Vec<Mistake>,
    has_anchors: bool,
}

impl<'a> Recovery<'a> {
    fn run(text: &'a str, start: usize) -> (Vec<Field>, Vec<Mistake>) {
        let (guesses, lost, mistakes) = Default::default();
        let (masked, has_anchors) = (text.to_owned(), text.contains(": &") || text.contains("- &"));
        let mut recovery = Self { text, masked, guesses, lost, mistakes, has_anchors };
        let mut next = start;
        while next < text.len() {
            next = recovery.check_entry(next);
        }
        let mut fields = Vec::new();
        for attempt in 0..RETRIES {
            match parse_map(&recovery.masked, start) {
                Ok(read) => {
                    fields = read;
                    break;
                }
                Err(invalid) => {
                    // Later errors are mostly echoes of the line given up on.
                    recovery.mistakes.extend((attempt == 0).then(|| explain(text, &invalid)));
                    recovery.give_up(text::line_at(text, invalid.at));
                }
            }
        }
        fields.iter_mut().for_each(|field| recovery.restore(&mut field.node));
        recovery.lost.retain(|lost| yaml::get(&fields, &lost.key).is_none());
        fields.append(&mut recovery.lost);
        (fields, recovery.mistakes)
    }

    /// Checks the entry whose line starts at `start`, and returns where the next one may start.
    fn check_entry(&mut self, start: usize) -> usize {
        let text = self.text;
        let mut lines = text::lines_from(text, start).peekable();
        let Some((_, line)) = lines.next() else { return text.len() };
        let after_line = start + line.len();
        self.check_indentation(start, line);
        let Some((key, rest)) = split_key(line) else {
            self.check_keyless(start, line);
            return after_line;
        };
        let value_start = after_line - rest.trim_ascii_start().len();
        let name = &line[key.clone()];
        if !rest.is_empty() && !rest.starts_with([' ', '\t', '\r', '\n']) {
            let gap = after_line - rest.len()..after_line - rest.trim_start().len();
            let message = format!("the colon after `{name}` needs an ordinary space after it");
            let mistake = Mistake::new(gap.start - 1..gap.end, message, "write `key: value`");
            self.mistakes.push(mistake.repaired("Add the space", true, vec![(gap, " ".into())]));
            self.give_up(text::line_at(text, start));
            return after_line;
        }
        // With nothing after the colon, the next line decides between text and nested entries.
        let on_next_line = rest.trim().is_empty() || rest.trim().starts_with('#');
        let value_start = match lines.peek() {
            _ if !on_next_line => value_start,
            Some((at, next))
                if next.starts_with(' ')
                    && split_key(next).is_none()
                    && next.trim().starts_with(|c| !matches!(c, '-' | '#')) =>
            {
                at + next.len() - next.trim_start().len()
            }
            _ => return after_line,
        };
        let continues = |line: &str| {
            let indent = line.len() - line.trim_start().len();
            let is_prose = split_key(line).is_none()
                && bad_separator(line).is_none()
                && !line.trim().starts_with(['#', '-']);
            indent > key.start || is_prose
        };
        let end = lines.find(|(_, line)| !continues(line)).map_or(text.len(), |(at, _)| at);
        let alone = " ".repeat(line[..key.start].chars().count()) + &text[start + key.start..end];
        let value = value_start..value_start + text[value_start..end].trim_end().len();
        if self.fails_alone(&alone) {
            self.check_value(name, key.start, value);
        }
        end
    }

    /// Checks a line without `key:`, which may be a field that lost its colon, or a list's item.
    fn check_keyless(&mut self, start: usize, line: &str) {
        let whole = text::line_at(self.text, start);
        if let Some(gap) = bad_separator(line) {
            let (name, is_wide) = (&line[..gap.start], line[gap.clone()].contains('：'));
            let cause = if is_wide { "a full-width colon" } else { "no colon" };
            let gap = start + gap.start..start + gap.end;
            let mistake = Mistake::new(
                gap.clone(),
                format!("`{name}` has {cause} after it"),
                "write `key: value`",
            );
            self.mistakes.push(mistake.repaired(
                "Put in the colon",
                is_wide,
                vec![(gap, ": ".into())],
            ));
            self.give_up(whole);
        } else if let Some(item) = line.trim().strip_prefix("- ").map(str::trim_start)
            && item.starts_with(|c| !matches!(c, '"' | '\'' | '{' | '['))
            && self.fails_alone(line)
        {
            let end = start + line.trim_end().len();
            self.check_value(&text::shortened(item, 40), 0, end - item.len()..end);
        }
    }

    /// An alias needs its anchor, so it cannot be judged alone where the text has anchors.
    fn fails_alone(&self, entry: &str) -> bool {
        yaml::parse(entry, 0).is_err_and(|invalid| {
            !matches!(invalid.cause, Cause::UnknownAlias) || !self.has_anchors
        })
    }

    fn check_indentation(&mut self, start: usize, line: &str) {
        let indent = &line[..line.len() - line.trim_start().len()];
        if line.trim().is_empty() || indent.bytes().all(|byte| byte == b' ') {
            return;
        }
        let span = start..start + indent.len();
        let spaces = indent.chars().map(|c| if c == '\t' { "  " } else { " " }).collect();
        let mistake = bad_indentation(span.clone(), indent);
        self.mistakes.push(mistake.repaired(
            "Indent with spaces",
            false,
            vec![(span.clone(), spaces)],
        ));
        self.blank(span);
    }

    /// Explains a value that does not parse, if its cause is a known one.
    fn check_value(&mut self, key: &str, indent: usize, span: Span) {
        let value = &self.text[span.clone()];
        let later_lines = || text::lines_from(&self.text[..span.end], span.start).skip(1);
        let outdented = |line: &str| line.len() - line.trim_start().len() <= indent;
        let stray = later_lines().find(|(_, line)| !line.trim().is_empty() && outdented(line));
        let tabbed = later_lines().find(|(_, line)| line.starts_with('\t'));
        let (mistake, meant) = if let Some((at, _)) = tabbed {
            (bad_indentation(at..at + 1, "\t"), value)
        } else if let Some((at, _)) = stray {
            let message = format!("this line continues `{key}`, but is not indented");
            let help = "indent it, or start it with `key:` if it is a field of its own";
            let strays = later_lines().filter(|(_, l)| !l.trim().is_empty() && outdented(l));
            let edits = strays.map(|(at, _)| (at..at, " ".repeat(indent + 2))).collect();
            let mistake = Mistake::new(text::line_at(self.text, at), message, help);
            (mistake.repaired("Indent the line", false, edits), value)
        } else if let Some(found) = needs_quotes(self.text, key, span.clone()) {
            found
        } else {
            return;
        };
        self.mistakes.push(mistake);
        self.guesses.push((span.clone(), meant.split_whitespace().collect::<Vec<_>>().join(" ")));
        self.blank(span.clone());
        // A whole character, so that the scalar ends on a boundary of the real text too.
        let first = span.start..self.text.ceil_char_boundary(span.start + 1);
        self.masked.replace_range(first.clone(), &"x".repeat(first.len()));
    }

    fn blank(&mut self, span: Span) {
        let kept = |byte| if matches!(byte, b'\n' | b'\r') { byte as char } else { ' ' };
        let spaces: String = self.text[span.clone()].bytes().map(kept).collect();
        self.masked.replace_range(span, &spaces);
    }

    /// Blanks a line, keeping its field so that no rule calls that missing.
    fn give_up(&mut self, line: Span) {
        let written = &self.text[line.clone()];
        let loosely = || bad_separator(written).map(|gap| (0..gap.start, &written[gap.end..]));
        if let Some((key, rest)) = split_key(written).or_else(loosely) {
            let span = line.end - rest.trim_start().len()..line.end;
            let node =
                Node { value: Value::String(rest.trim().into()), span, style: Style::Guessed };
            let key_span = line.start + key.start..line.start + key.end;
            self.lost.push(Field { key: self.text[key_span.clone()].into(), key_span, node });
        }
        self.blank(line.clone());
        // As a comment, the line cannot become part of a block of text above it.
        if line.len() > 1 {
            self.masked.replace_range(line.start..=line.start, "#");
        }
    }

    fn restore(&self, node: &mut Node) {
        let guess = self.guesses.binary_search_by_key(&node.span.start, |guess| guess.0.start);
        match (&mut node.value, guess) {
            (Value::List(items), _) => items.iter_mut().for_each(|item| self.restore(item)),
            (Value::Map(fields), _) => fields.iter_mut().for_each(|f| self.restore(&mut f.node)),
            (_, Ok(index)) => {
                let (span, meant) = self.guesses[index].clone();
                *node = Node { value: Value::String(meant), span, style: Style::Guessed };
            }
            _ => {}
        }
    }
}

fn bad_indentation(span: Span, indent: &str) -> Mistake {
    let with = if indent.contains('\t') { "a tab" } else { "a no-break or wide space" };
    Mistake::new(span, format!("this line is indented with {with}"), "indent YAML with spaces")
}

/// Words the parser's own error.
fn explain(text: &str, invalid: &Invalid) -> Mistake {
    let (message, help) = match &invalid.cause {
        Cause::Syntax(why) => (
            format!("the frontmatter is not valid YAML: {why}"),
            "write `key: value` lines, with fields of one level lined up",
        ),
        Cause::UnknownAlias => {
            ("`*` here refers to an anchor that is not defined".into(), "put the value in quotes")
        }
        Cause::TooDeep => (
            format!("the frontmatter nests deeper than {FRONTMATTER_DEPTH} levels"),
            "flatten it, or move the data to a file of its own",
        ),
        Cause::AliasBomb => (
            format!("aliases expand to more than {}", text::size(ALIAS_BYTES as u64)),
            "write the values out, without aliases",
        ),
    };
    let span = text.floor_char_boundary(invalid.at)..text.ceil_char_boundary(invalid.at + 1);
    Mistake::new(span, message, help)
}
