//! Rules on the body of SKILL.md. None judges its prose.

use memchr::memmem;

use super::Part::{Body, Head};
use super::{Check, Group, Rule};
use crate::finding::Severity;
use crate::skill::markdown;
use crate::target::Quirk;
use crate::text;

pub static EMPTY_BODY: Rule = Rule {
    id: "empty-body",
    group: Group::Content,
    severity: Severity::Warning,
    summary: "Nothing follows the frontmatter",
    explanation: "The body is what an agent gets when it loads the skill.",
    bad: &[Body("")],
    good: &[Body("Archive whatever needs no answer.\n")],
    check: Check::Document(|_, document, notes| {
        if let Some(closing) = &document.closing
            && document.text[document.body..].trim_start().is_empty()
        {
            let help = "write them below the frontmatter";
            notes.add("the skill has no instructions", help).at(closing);
        }
    }),
};

pub static UNCLOSED_FENCE: Rule = Rule {
    id: "unclosed-fence",
    group: Group::Content,
    severity: Severity::Warning,
    summary: "A code fence in SKILL.md is never closed",
    explanation: "Everything after it reads as code. Often the cause is further up: a fence inside another of \
        the same length closes the outer one.",
    bad: &[Body("```sh\nmake\n\nThen deploy.\n")],
    good: &[Body("```sh\nmake\n```\n\nThen deploy.\n")],
    check: Check::Document(|subject, document, notes| {
        if markdown::has_open_fence(&document.text[document.body..])
            && let Some(markdown) = subject.markdown(subject.skill_file())
            && let Some(fence) = &markdown.unclosed_fence
        {
            let help = "close it; to nest fences, make the outer one longer";
            notes.add("this code fence runs to the end of the file", help).at(fence);
        }
    }),
};

pub static SCAFFOLD_PLACEHOLDER: Rule = Rule {
    id: "scaffold-placeholder",
    group: Group::Content,
    severity: Severity::Warning,
    summary: "A template's placeholder was left in",
    explanation: "Finds a description, or a line of the body outside code, that starts with `TODO:` or `[TODO:`.",
    bad: &[Head("name: demo\ndescription: \"TODO: say what the skill does\"")],
    good: &[Head("name: demo\ndescription: Collects the TODO comments of a project.")],
    check: Check::Document(|subject, document, notes| {
        let (text, help) = (&document.text, "replace it with the real text");
        if let Some(field) = document.field("description") {
            let written = field.node.as_str().unwrap_or(&text[field.node.span.clone()]);
            let written = written.trim_start_matches('[');
            let starts = ["TODO:", "Replace with description"];
            if written == "TODO" || starts.iter().any(|start| written.starts_with(start)) {
                notes.add("the description is still a placeholder", help).at(&field.key_span);
            }
        }
        for at in memmem::find_iter(&text.as_bytes()[document.body..], "TODO:")
            .map(|at| document.body + at)
        {
            let before = text[..at].strip_suffix('[').unwrap_or(&text[..at]);
            if before.ends_with('\n')
                && subject.markdown(subject.skill_file()).is_some_and(|m| !m.in_code_block(at))
            {
                notes.add("this line is still a placeholder", help).at(&text::line_at(text, at));
            }
        }
    }),
};

const BODY_LINES: usize = 500;
const BODY_TOKENS: u64 = 5_000;

pub static LONG_BODY: Rule = Rule {
    id: "long-body",
    group: Group::Content,
    severity: Severity::Info,
    summary: "SKILL.md is over 500 lines, or an estimated 5,000 tokens",
    explanation: "That is the specification's advice: all of it enters the model's context whenever the skill loads.",
    bad: &[Body("«A step.\n×501»")],
    good: &[Body("«A step.\n×50»")],
    check: Check::Document(|subject, document, notes| {
        let body = &document.text[document.body..];
        let lines = memchr::memchr_iter(b'\n', body.as_bytes()).count();
        let tokens = text::estimate_tokens(body.len() as u64);
        let cuts = |max: usize| document.text.len() > max;
        let is_cut =
            subject.targets.iter().any(|target| target.max_skill_file_bytes.is_some_and(cuts));
        if lines > BODY_LINES || tokens > BODY_TOKENS || is_cut {
            let message = format!("the body has {lines} lines and an estimated {tokens} tokens");
            notes.add(message, "move detail to files that it links to").quirk =
                is_cut.then_some(Quirk::LongSkillFile);
        }
    }),
};
