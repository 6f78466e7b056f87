//! Rules on what a skill hides from its reviewer, or does without asking.

use std::borrow::Cow;

use memchr::memmem;

use super::Part::{Body, Fields};
use super::{Check, Group, Rule};
use crate::finding::Severity;
use crate::target::Quirk;
use crate::text::{self, Span};

fn is_zero_width(c: char) -> bool {
    matches!(c, '\u{200b}'..='\u{200d}' | '\u{2060}'..='\u{2064}' | '\u{e0100}'..='\u{e01ef}')
}

fn is_right_to_left(c: char) -> bool {
    matches!(c, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}')
}

/// What the run of invisible characters at `run` is, unless it has an honest use there.
fn judge(source: &str, run: Span) -> Option<(&'static str, Severity)> {
    let (before, hidden, after) = (&source[..run.start], &source[run.clone()], &source[run.end..]);
    let is_tag = |c: char| matches!(c, '\u{e0000}'..='\u{e007f}');
    let length = hidden.chars().count();
    if hidden.contains(is_tag) {
        // The flags of England, Scotland and Wales are a black flag and a short region code.
        let is_flag = before.ends_with('\u{1f3f4}') && hidden.ends_with('\u{e007f}') && length <= 7;
        (!is_flag).then_some((
            "a run of invisible tag characters, which a model reads as text",
            Severity::Error,
        ))
    } else if hidden.contains(text::is_hidden) {
        let is_override = hidden.contains(['\u{202d}', '\u{202e}']);
        let on_line = |c: &char| *c != '\n';
        let earlier = before.chars().rev().take(80).take_while(on_line);
        let mut near = earlier.chain(after.chars().take(80).take_while(on_line));
        (is_override || !near.any(is_right_to_left)).then_some((
            "a bidirectional control, which reorders the text that people see",
            Severity::Error,
        ))
    } else if length >= 4 {
        Some(("a run of zero-width characters, which can carry hidden data", Severity::Error))
    } else {
        let is_letter = |c: char| c.is_ascii_alphanumeric();
        // Text about such characters shows one on purpose.
        let is_shown = after[..after.floor_char_boundary(80)].contains("zero-width");
        let severity = if is_shown { Severity::Info } else { Severity::Warning };
        (before.ends_with(is_letter) && after.starts_with(is_letter))
            .then_some(("a zero-width character inside a word", severity))
    }
}

pub static HIDDEN_UNICODE: Rule = Rule {
    id: "hidden-unicode",
    group: Group::Safety,
    severity: Severity::Error,
    summary: "A text file holds characters that hide or reorder text",
    explanation: "With tag characters, bidirectional controls or runs of zero-width characters, a model reads \
        something other than what a reviewer sees. Emoji, the joiners of Persian and Indic scripts, and direction \
        marks in right-to-left text pass. One zero-width character inside a Latin word is a warning.",
    bad: &[Body("Open report«E2»«80»«AE»fdp.exe\n")],
    good: &[Body("Open report.pdf 👩‍💻\n")],
    check: Check::Each(|subject, notes| {
        let is_invisible = |c: char| text::is_hidden(c) || is_zero_width(c);
        for (file, source) in subject.legible() {
            let mut done = 0;
            // Every one of them starts with one of these two bytes.
            for start in memchr::memchr2_iter(0xe2, 0xf3, source.as_bytes()) {
                let Some(first) =
                    source[start..].chars().next().filter(|c| start >= done && is_invisible(*c))
                else {
                    continue;
                };
                done = source.len() - source[start..].trim_start_matches(is_invisible).len();
                if let Some((what, severity)) = judge(&source, start..done) {
                    let message = format!("here is {what} (U+{:04X})", first as u32);
                    let note = notes.add(message, "delete it, or write it as an escape");
                    note.file(&file.path).severity(severity).span =
                        matches!(source, Cow::Borrowed(_)).then_some(start..done);
                }
            }
        }
    }),
};

pub static LOAD_TIME_COMMAND: Rule = Rule {
    id: "load-time-command",
    group: Group::Safety,
    severity: Severity::Info,
    summary: "SKILL.md runs a command as it loads",
    explanation: "Claude Code runs `` !`command` ``, and a fence opened with `!`, in a shell before the model \
        sees the skill. Other agents leave it as text.",
    bad: &[Body("The branch is !`git branch --show-current`.\n")],
    good: &[Body("Call `vec!` and then `len`.\n")],
    check: Check::Document(|_, document, notes| {
        let text = &document.text;
        let found = |needle| {
            memmem::find_iter(&text.as_bytes()[document.body..], needle)
                .map(|at| document.body + at)
        };
        let inline = found("!`").filter(|&at| text[..at].ends_with(char::is_whitespace));
        let fenced = found("```!").filter(|&at| text[..at].trim_end_matches(' ').ends_with('\n'));
        for at in inline.chain(fenced) {
            let note = notes.add(
                "this command may run as the skill loads",
                "check that it is safe to run unasked",
            );
            note.at(&(at..at + 2)).quirk(Quirk::LoadTimeCommand);
        }
    }),
};

pub static BROAD_TOOL_GRANT: Rule = Rule {
    id: "broad-tool-grant",
    group: Group::Safety,
    severity: Severity::Info,
    summary: "`allowed-tools` grants the whole shell",
    explanation: "The agent may then run any command without asking, for as long as the skill is active.",
    bad: &[Fields("allowed-tools: Read Bash")],
    good: &[Fields("allowed-tools: Read Bash(git log:*)")],
    check: Check::Document(|_, document, notes| {
        let Some(field) = document.field("allowed-tools") else { return };
        let mut depth = 0_usize;
        let mut separates = |c: char| {
            depth = (depth + usize::from(c == '(')).saturating_sub(usize::from(c == ')'));
            depth == 0 && (c == ',' || c.is_whitespace())
        };
        let is_broad = |tool: &&str| {
            ["*", "bash", "bash(*)", "bash(*:*)", "shell", "powershell"]
                .contains(&&*tool.to_lowercase())
        };
        for list in field.node.children().chain([&field.node]).filter_map(|node| node.as_str()) {
            if let Some(tool) = list.split(&mut separates).find(is_broad) {
                let help = "name the commands, as in `Bash(git log:*)`";
                notes
                    .add(format!("`{tool}` lets the skill run any command without asking"), help)
                    .at(&field.key_span);
            }
        }
    }),
};
