//! Inline `skilter: allow RULE` comments.

use crate::rules::Rule;
use crate::text::{self, Span};

const MARKER: &str = "skilter: allow ";

/// The comments of one file, each with the lines it covers and the rules it names.
pub struct Allowances<'a>(Vec<(Span, Vec<&'a str>)>);

impl<'a> Allowances<'a> {
    /// A comment covers its own line and, if it stands alone, the next that is not blank.
    pub fn of(source: &'a str) -> Self {
        let mut found = Vec::new();
        let mut from = 0;
        while let Some(at) = memchr::memmem::find(&source.as_bytes()[from..], MARKER.as_bytes()) {
            let at = from + at;
            let mut lines = text::line_at(source, at);
            from = lines.end;
            let before = source[lines.start..at].trim_end();
            let Some(code) = ["#", "<!--", "//"].iter().find_map(|open| before.strip_suffix(open))
            else {
                continue;
            };
            let names =
                source[at + MARKER.len()..lines.end].split([',', ' ']).filter(|n| !n.is_empty());
            let names = names.map(|name| name.trim_end_matches("-->")).collect();
            if code.trim().is_empty() {
                let next = source.len() - source[lines.end..].trim_start().len();
                lines.end = text::line_at(source, next).end.max(lines.end);
            }
            found.push((lines, names));
        }
        Self(found)
    }

    /// Whether a comment allows `rule` at `offset`, or anywhere for a finding about the whole file.
    pub fn allow(&self, rule: &Rule, offset: Option<usize>) -> bool {
        let from = offset.map_or(0, |at| self.0.partition_point(|(lines, _)| lines.end < at));
        let mut near = self.0[from..]
            .iter()
            .take_while(|(lines, _)| offset.is_none_or(|at| lines.start <= at));
        near.any(|(_, names)| names.iter().any(|name| rule.answers_to(name)))
    }
}
