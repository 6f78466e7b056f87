//! Rules on the names, kinds, number and size of a skill's files.

use super::Part::File;
use super::{Check, Group, Rule};
use crate::finding::Severity;
use crate::limits::PATH_CHARS;
use crate::skill::FaultKind;

pub static INVALID_PATH: Rule = Rule {
    id: "invalid-path",
    group: Group::Paths,
    severity: Severity::Error,
    summary: "A file's path cannot be served or uploaded",
    explanation: "A path becomes part of a URI, so it must be UTF-8 of at most 512 characters, \
        without `\\`, `?`, `#` or control characters. Pipes, sockets and devices are not files.",
    bad: &[File("references/c#.md", "Notes.\n")],
    good: &[File("references/csharp.md", "Notes.\n")],
    check: Check::Each(|subject, notes| {
        let help = "rename it, or list it in .skillignore";
        for fault in &subject.skill.faults {
            if let FaultKind::Invalid(why) = &fault.kind {
                notes.add(why, help).file(&fault.path);
            }
        }
        for path in subject.skill.files().iter().map(|file| &file.path) {
            if let Some(c) = path.chars().find(|c| matches!(c, '?' | '#')) {
                notes.add(format!("the path `{path}` holds `{c}`"), help).file(path);
            } else if path.chars().count() > PATH_CHARS {
                notes.add(format!("the path is over {PATH_CHARS} characters"), help).file(path);
            }
        }
    }),
};
