//! Rules on whether SKILL.md can be found, decoded and parsed at all.

use super::Part::{Fields, File, Head};
use super::{Check, Group, Rule};
use crate::finding::Severity;
use crate::path::SKILL_FILE;
use crate::skill::frontmatter::BadEncoding;
use crate::skill::yaml;
use crate::target::Quirk;
use crate::text::{self, BOM};

pub static SKILL_FILE_CASE: Rule = Rule {
    id: "skill-file-case",
    group: Group::Frontmatter,
    severity: Severity::Error,
    summary: "SKILL.md is named in another case",
    explanation: "`skill.md` works on macOS and Windows, and is invisible to agents on Linux.",
    bad: &[File("skill.md", "---\nname: demo\ndescription: Sorts mail.\n---\nSort it.\n")],
    good: &[File("SKILL.md", "---\nname: demo\ndescription: Sorts mail.\n---\nSort it.\n")],
    check: Check::Each(|subject, notes| {
        let name = subject.skill_file();
        if name != SKILL_FILE {
            let help = format!("rename it, with `git mv {name} {SKILL_FILE}` if git tracks it");
            notes
                .add(format!("the file is named `{name}`, not `{SKILL_FILE}`"), help)
                .quirk(Quirk::MiscasedFile);
        }
    }),
};

pub static INVALID_ENCODING: Rule = Rule {
    id: "invalid-encoding",
    group: Group::Frontmatter,
    severity: Severity::Error,
    summary: "SKILL.md is not UTF-8",
    explanation: "Agents read UTF-8 only. Windows PowerShell's `>` writes UTF-16, and older editors Latin-1.",
    bad: &[Head("name: demo\ndescription: Orders a caf«E9».")],
    good: &[Head("name: demo\ndescription: Orders a café.")],
    check: Check::Document(|_, document, notes| {
        let help = "save the file as UTF-8";
        match document.bad_encoding {
            None => {}
            Some(BadEncoding::Utf16) => drop(notes.add("the file is UTF-16, not UTF-8", help)),
            Some(BadEncoding::Byte { at, byte }) => {
                let message = format!("the byte 0x{byte:02X} is not UTF-8 text");
                notes.add(message, help).at(&(at..at + char::REPLACEMENT_CHARACTER.len_utf8()));
            }
        }
    }),
};

pub static BYTE_ORDER_MARK: Rule = Rule {
    id: "byte-order-mark",
    group: Group::Frontmatter,
    severity: Severity::Warning,
    summary: "SKILL.md starts with a byte order mark",
    explanation: "Some Windows editors write this invisible character. Several agents then see no \
        frontmatter, and drop the skill.",
    bad: &[File(
        "SKILL.md",
        "«EF»«BB»«BF»---\nname: demo\ndescription: Sorts mail.\n---\nSort it.\n",
    )],
    good: &[Head("name: demo\ndescription: Sorts mail.")],
    check: Check::Document(|_, document, notes| {
        if document.start() > 0 {
            let message = "an invisible byte order mark (BOM) comes before the frontmatter";
            let note = notes.add(message, "save the file as UTF-8 without a BOM");
            note.at(&(0..BOM.len()))
                .quirk(Quirk::Bom)
                .fix("Remove the BOM", vec![(0..BOM.len(), String::new())]);
        }
    }),
};

pub static MISSING_FRONTMATTER: Rule = Rule {
    id: "missing-frontmatter",
    group: Group::Frontmatter,
    severity: Severity::Error,
    summary: "SKILL.md does not start with `---`",
    explanation: "The frontmatter has to open on the very first line. Even a blank line before it hides the skill.",
    bad: &[File("SKILL.md", "# Sort mail\n")],
    good: &[Head("name: demo\ndescription: Sorts mail.")],
    check: Check::Document(|_, document, notes| {
        let (text, start) = (&document.text, document.start());
        let first = text::line_at(text, start);
        if let Some(opening) = &document.opening {
            let dashes = opening.start + text[opening.clone()].find('-').unwrap_or(0);
            if dashes > start {
                let note = notes.add("blank space comes before the opening `---`", "remove it");
                note.at(&(dashes..dashes + 3))
                    .fix("Remove the blank space", vec![(start..dashes, String::new())]);
            }
        } else if !matches!(document.bad_encoding, Some(BadEncoding::Utf16)) {
            let template =
                "start the file with `---`, `name: ...`, `description: ...` and `---`, a line each";
            let (message, help) = match &text[start..first.end.max(start)] {
                _ if text[start..].trim().is_empty() => ("the file is empty", template),
                line if line.starts_with("---\r") => {
                    ("lines end with a lone CR", "save the file with LF or CRLF line ends")
                }
                line if line.starts_with(['-', '—', '–']) && !line.starts_with("- ") => (
                    "the first line is not exactly `---`",
                    "open the frontmatter with three hyphens on a line of their own",
                ),
                _ => ("the file does not start with frontmatter", template),
            };
            notes.add(message, help).at(&(start..first.end.max(start)));
        }
    }),
};

pub static LOOSE_DELIMITER: Rule = Rule {
    id: "loose-delimiter",
    group: Group::Frontmatter,
    severity: Severity::Warning,
    summary: "Blank space follows a `---`",
    explanation: "Some agents match the delimiters exactly, and then drop the skill or its body.",
    bad: &[File("SKILL.md", "---« ×2»\nname: demo\ndescription: Sorts mail.\n---\nSort it.\n")],
    good: &[Head("name: demo\ndescription: Sorts mail.")],
    check: Check::Document(|_, document, notes| {
        let delimiters = [
            ("opening", &document.opening, Quirk::SpaceAfterOpening),
            ("closing", &document.closing, Quirk::SpaceAfterClosing),
        ];
        for (which, line, quirk) in delimiters {
            let Some(line) = line else { continue };
            let space = line.start + document.text[line.clone()].trim_end().len()..line.end;
            if !space.is_empty() {
                let note =
                    notes.add(format!("trailing space follows the {which} `---`"), "remove it");
                note.at(&space).quirk(quirk).fix("Remove the space", vec![(space, String::new())]);
            }
        }
    }),
};

pub static INVALID_YAML: Rule = Rule {
    id: "invalid-yaml",
    group: Group::Frontmatter,
    severity: Severity::Error,
    summary: "The frontmatter is not valid YAML, or is never closed",
    explanation: "Lenient agents repair some of these and strict ones drop the skill, so it works \
        for its author and vanishes for others. The usual cause is `: ` in an unquoted description.",
    bad: &[Head("name: demo\ndescription: Sort mail: oldest first")],
    good: &[Head("name: demo\ndescription: \"Sort mail: oldest first\"")],
    check: Check::Document(|_, document, notes| {
        if let (Some(opening), None) = (&document.opening, &document.closing) {
            let help = "end it with exactly `---`, unindented, on a line of its own";
            notes.add("the frontmatter that opens here is never closed", help).at(opening);
        }
        for mistake in &document.mistakes {
            let note = notes.add(&mistake.message, mistake.help).at(&mistake.span);
            note.repair.clone_from(&mistake.repair);
            // Several agents repair an unquoted colon, so their reaction would be misreported.
            note.quirk = (!mistake.message.starts_with("`: `")).then_some(Quirk::InvalidYaml);
        }
    }),
};

pub static DUPLICATE_KEY: Rule = Rule {
    id: "duplicate-key",
    group: Group::Frontmatter,
    severity: Severity::Error,
    summary: "A field is given twice",
    explanation: "YAML forbids it. Some agents take the last value, and others skip the skill.",
    bad: &[Fields("license: MIT\nlicense: Apache-2.0")],
    good: &[Fields("license: MIT OR Apache-2.0")],
    check: Check::Document(|_, document, notes| {
        for field in yaml::duplicates(&document.fields) {
            let note =
                notes.add(format!("`{}` is given more than once", field.key), "keep one of them");
            note.at(&field.key_span).quirk(Quirk::DuplicateKey);
        }
    }),
};
