//! Byte offsets to the protocol's positions and back. Its columns count UTF-16 units.

use gen_lsp_types::{Position, Range};

use crate::text::Span;

/// A text with the start of each line.
pub struct Lines<'a> {
    pub text: &'a str,
    starts: Vec<usize>,
}

impl<'a> Lines<'a> {
    /// In the protocol, a `\r` by itself ends a line too.
    pub fn new(text: &'a str) -> Self {
        let ends = memchr::memchr2_iter(b'\n', b'\r', text.as_bytes());
        let starts = ends.filter(|&at| !text[at..].starts_with("\r\n")).map(|at| at + 1);
        Self { text, starts: [0].into_iter().chain(starts).collect() }
    }

    pub fn position(&self, offset: usize) -> Position {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.starts.partition_point(|start| *start <= offset) - 1;
        let character = self.text[self.starts[line]..offset].encode_utf16().count();
        Position { line: line as u32, character: character as u32 }
    }

    pub fn range(&self, span: &Span) -> Range {
        Range { start: self.position(span.start), end: self.position(span.end) }
    }

    /// A position past the end of its line, or of the text, means that end.
    pub fn offset(&self, position: Position) -> usize {
        let Some(&start) = self.starts.get(position.line as usize) else { return self.text.len() };
        let mut units = 0;
        let stop = self.text[start..].find(|c: char| {
            units += c.len_utf16();
            units > position.character as usize || matches!(c, '\n' | '\r')
        });
        stop.map_or(self.text.len(), |at| start + at)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_utf16_units_after_every_kind_of_line_end() {
        let text = "a\r\né😀x\rb\nc";
        let lines = Lines::new(text);
        for (letter, line, character) in [('x', 1, 3), ('b', 2, 0), ('c', 3, 0)] {
            let (offset, position) = (text.find(letter).unwrap(), Position { line, character });
            assert_eq!(lines.position(offset), position);
            assert_eq!(lines.offset(position), offset);
        }
        assert_eq!(lines.offset(Position { line: 0, character: 9 }), 1);
        assert_eq!(lines.offset(Position { line: 1, character: 2 }), text.find('😀').unwrap());
        assert_eq!(lines.offset(Position { line: 9, character: 0 }), text.len());
    }
}
