//! Rules on the names, kinds, number and size of a skill's files.

use std::collections::BTreeMap;

use super::Part::{File, Link};
use super::{Check, Group, Notes, Rule, Subject};
use crate::finding::Severity;
use crate::limits::{PATH_CHARS, SKILL_BYTES, SKILL_FILES};
use crate::path::{self, SKILL_FILE};
use crate::skill::{self, FaultKind};
use crate::target::{Quirk, Target};
use crate::text;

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

pub static CASE_COLLISION: Rule = Rule {
    id: "case-collision",
    group: Group::Paths,
    severity: Severity::Error,
    summary: "Two paths differ only in case or accent encoding",
    explanation: "On macOS and Windows they are one file, so installing the skill loses the other.",
    bad: &[File("notes.md", "One.\n"), File("Notes.md", "Two.\n")],
    good: &[File("notes.md", "One.\n"), File("more-notes.md", "Two.\n")],
    check: Check::Each(|subject, notes| {
        for (first, second) in
            path::collisions(subject.skill.files().iter().map(|file| &*file.path))
        {
            let message =
                format!("`{first}` and `{second}` are the same path on macOS and Windows");
            notes.add(message, "rename or remove one").file(second);
        }
    }),
};

pub static UNPORTABLE_PATH: Rule = Rule {
    id: "unportable-path",
    group: Group::Paths,
    severity: Severity::Warning,
    summary: "Windows cannot create a file's path",
    explanation: "Device names such as `aux` and `con`, the characters `<>:\"|*`, and a closing dot or space \
        make a checkout or an install fail there.",
    bad: &[File("references/aux.md", "Notes.\n")],
    good: &[File("references/auxiliary.md", "Notes.\n")],
    check: Check::Each(|subject, notes| {
        for file in subject.skill.files() {
            if let Some(why) = path::unportable_reason(&file.path) {
                notes.add(why, "rename it").file(&file.path);
            }
        }
    }),
};

fn faults<'a>(subject: &Subject<'a>, is: fn(&FaultKind) -> bool) -> impl Iterator<Item = &'a str> {
    subject.skill.faults.iter().filter(move |fault| is(&fault.kind)).map(|fault| &*fault.path)
}

pub static ESCAPING_SYMLINK: Rule = Rule {
    id: "escaping-symlink",
    group: Group::Paths,
    severity: Severity::Error,
    summary: "A symbolic link leads to something that is not part of the skill",
    explanation: "Following it would publish a file that nobody meant to, so its target is never read. A link to \
        another of the skill's files is fine, and so is one to a file that `shared` matches in skilter.toml.",
    bad: &[Link("note.md", "../private.md"), File("../private.md", "Private.\n")],
    good: &[Link("note.md", "references/note.md"), File("references/note.md", "Public.\n")],
    check: Check::Each(|subject, notes| {
        for path in faults(subject, |kind| matches!(kind, FaultKind::Escapes)) {
            let message = format!("`{path}` links to something that is not part of the skill");
            notes
                .add(message, "copy the file in, or match it with `shared` in skilter.toml")
                .file(path);
        }
    }),
};

pub static DANGLING_SYMLINK: Rule = Rule {
    id: "dangling-symlink",
    group: Group::Paths,
    severity: Severity::Warning,
    summary: "A symbolic link leads nowhere",
    explanation: "The link is left out of the skill. If it is SKILL.md, no agent sees the skill at all.",
    bad: &[Link("note.md", "gone.md")],
    good: &[File("note.md", "Notes.\n")],
    check: Check::Each(|subject, notes| {
        for path in faults(subject, |kind| matches!(kind, FaultKind::Dangling)) {
            notes
                .add(format!("`{path}` is a link to nothing"), "mend the link, or remove it")
                .file(path);
        }
    }),
};

pub static SYMLINKED_SKILL_FILE: Rule = Rule {
    id: "symlinked-skill-file",
    group: Group::Paths,
    severity: Severity::Warning,
    summary: "SKILL.md is a symbolic link",
    explanation: "Codex passes over such a skill without a word. A link to the whole folder works everywhere.",
    bad: &[
        Link("SKILL.md", "../demo.md"),
        File("../demo.md", "---\nname: demo\ndescription: Sorts mail.\n---\nSort it.\n"),
    ],
    good: &[File("SKILL.md", "---\nname: demo\ndescription: Sorts mail.\n---\nSort it.\n")],
    check: Check::Each(|subject, notes| {
        for path in faults(subject, |kind| matches!(kind, FaultKind::LinkedSkillFile)) {
            let help = "make it a regular file, and link to the folder instead";
            notes.add(format!("`{path}` is a symbolic link"), help).quirk(Quirk::LinkedSkillFile);
        }
    }),
};

pub static CRLF_SCRIPT: Rule = Rule {
    id: "crlf-script",
    group: Group::Paths,
    severity: Severity::Warning,
    summary: "A script's `#!` line ends with CRLF",
    explanation: "Linux and macOS take the carriage return for part of the interpreter's name, and cannot start it.",
    bad: &[File("scripts/go.sh", "#!/bin/sh«0D»\necho done«0D»\n")],
    good: &[File("scripts/go.sh", "#!/bin/sh\necho done\n")],
    check: Check::Each(|subject, notes| {
        for (file, script) in subject.texts().filter(|(_, text)| text.starts_with("#!")) {
            let line = text::line_at(script, 0);
            if script[line.end..].starts_with("\r\n") {
                let help =
                    "save it with LF line ends, and keep them with `* -text` in .gitattributes";
                notes.add("the script has CRLF line ends", help).file(&file.path).at(&line);
            }
        }
    }),
};

pub static BINARY_FILE: Rule = Rule {
    id: "binary-file",
    group: Group::Paths,
    severity: Severity::Info,
    summary: "A file is not UTF-8 text",
    explanation: "Skills may bundle any file, but HasMCP takes text only, and a reviewer cannot read it.",
    bad: &[File("assets/logo.png", "«89»PNG«00»")],
    good: &[File("assets/logo.svg", "<svg/>\n")],
    check: Check::Each(|subject, notes| {
        for (file, _) in
            subject.files().filter(|(file, text)| text.is_none() && file.bytes().is_ok())
        {
            let help = "where only text will do, remove it or list it in .skillignore";
            notes
                .add(format!("`{}` is not UTF-8 text", file.path), help)
                .file(&file.path)
                .quirk(Quirk::BinaryFile);
        }
    }),
};

pub static NESTED_SKILL: Rule = Rule {
    id: "nested-skill",
    group: Group::Paths,
    severity: Severity::Info,
    summary: "The skill holds another SKILL.md",
    explanation: "Agents that search in depth see a second skill, and claude.ai and the OpenAI API refuse the upload.",
    bad: &[File(
        "examples/mini/SKILL.md",
        "---\nname: mini\ndescription: An example.\n---\nHello.\n",
    )],
    good: &[File("examples/mini.md", "Hello.\n")],
    check: Check::Each(|subject, notes| {
        let paths = subject.skill.files().iter().map(|file| &file.path);
        for path in paths.filter(|path| !path.parent().is_empty()) {
            // The OpenAI API counts the name in any case.
            let is_exact = path.file_name() == SKILL_FILE;
            let for_openai = subject.targets.iter().any(|target| target.id == "openai");
            if is_exact || (for_openai && path.file_name().eq_ignore_ascii_case(SKILL_FILE)) {
                let help =
                    "to upload the outer skill, move this one out or list it in .skillignore";
                let note =
                    notes.add(format!("`{path}` is a second {SKILL_FILE} inside the skill"), help);
                note.file(path).quirk(Quirk::NestedSkill).only =
                    (!is_exact).then(|| vec!["openai"]);
            }
        }
    }),
};

/// Reports a skill whose files weigh more than the default limit, or than a target's.
fn check_total(
    subject: &Subject,
    notes: &mut Notes,
    default: u64,
    limit_of: fn(&Target) -> Option<u64>,
    weigh: impl Fn(&skill::File) -> u64,
    show: fn(u64) -> String,
) {
    let files = subject.skill.files();
    let total = files.iter().map(&weigh).fold(0, u64::saturating_add);
    let passed = subject
        .targets
        .iter()
        .filter_map(|target| Some((target.id, limit_of(target).filter(|max| total > *max)?)));
    let (ids, limits): (Vec<_>, Vec<_>) = passed.unzip();
    let Some(limit) = limits.into_iter().chain((total > default).then_some(default)).min() else {
        return;
    };
    let mut parts: BTreeMap<&str, u64> = BTreeMap::new();
    for file in files {
        let top = file.path.split_inclusive('/').next().unwrap_or_default();
        let part = parts.entry(top).or_default();
        *part = part.saturating_add(weigh(file));
    }
    let mut parts: Vec<_> = parts.into_iter().collect();
    parts.sort_by_key(|(_, weight)| std::cmp::Reverse(*weight));
    let largest: Vec<_> =
        parts.iter().take(3).map(|(top, weight)| format!("{top} ({})", show(*weight))).collect();
    let help = format!(
        "remove some, or list them in .skillignore; the largest parts are {}",
        text::listed(&largest, 3)
    );
    let note =
        notes.add(format!("the skill has {}, and the limit is {}", show(total), show(limit)), help);
    note.quirk(Quirk::TooLarge).only = Some(ids);
}

pub static TOO_MANY_FILES: Rule = Rule {
    id: "too-many-files",
    group: Group::Paths,
    severity: Severity::Error,
    summary: "The skill has over 512 files",
    explanation: "That is the most that MCP clients must take. Some targets allow fewer: claude.ai takes 200.",
    bad: &[File("data/«1-512».txt", "A row.\n")],
    good: &[File("data/«1-511».txt", "A row.\n")],
    check: Check::Each(|subject, notes| {
        let limit_of = |target: &Target| target.max_files.map(|max| max as u64);
        let show = |number| text::count(number as usize, "file");
        check_total(subject, notes, SKILL_FILES as u64, limit_of, |_| 1, show);
    }),
};

pub static OVERSIZED_SKILL: Rule = Rule {
    id: "oversized-skill",
    group: Group::Paths,
    severity: Severity::Error,
    summary: "The skill's files add up to over 16 MiB",
    explanation: "That is the most that MCP clients must take.",
    bad: &[File("data.bin", "«FF×16777216»")],
    good: &[File("data.bin", "«FF×1024»")],
    check: Check::Each(|subject, notes| {
        let size = |file: &skill::File| subject.or_report(file.size()).unwrap_or(0);
        check_total(subject, notes, SKILL_BYTES, |target| target.max_bytes, size, text::size);
    }),
};
