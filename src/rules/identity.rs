//! Rules on `name` and `description`, the two fields by which an agent picks a skill.

use super::Part::{Config, Head};
use super::{Check, Group, Notes, Rule};
use crate::finding::Severity;
use crate::limits::{DESCRIPTION_CHARS, NAME_CHARS};
use crate::skill::Document;
use crate::skill::yaml::{self, Field, Style};
use crate::target::Quirk;
use crate::text::shortened;

/// What is wrong with `name` as a skill's name, if anything.
fn name_fault(name: &str) -> Option<String> {
    let length = name.chars().count();
    Some(match name.chars().find(|c| !matches!(c, 'a'..='z' | '0'..='9' | '-')) {
        Some('“' | '‘') => "has curly quotes, which YAML takes for part of the text".into(),
        Some(' ') => "has a space".into(),
        Some(c) if c.is_ascii_uppercase() => "has a capital letter".into(),
        Some(c) if c.is_ascii() => format!("has the character `{c}`"),
        Some(c) => format!("has the character `{c}` (U+{:04X})", c as u32),
        None if name.is_empty() => "is empty".into(),
        None if name.starts_with('-') || name.ends_with('-') => {
            "starts or ends with a hyphen".into()
        }
        None if name.contains("--") => "has two hyphens in a row".into(),
        None if length > NAME_CHARS => {
            format!("has {length} characters, and the limit is {NAME_CHARS}")
        }
        None => return None,
    })
}

/// The valid name that has the words of `name`, if there is one.
fn tidied(name: &str) -> Option<String> {
    let words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    Some(words.collect::<Vec<_>>().join("-").to_lowercase()).filter(|it| name_fault(it).is_none())
}

fn require(document: &Document, key: &str, help: &str, quirk: Quirk, notes: &mut Notes) {
    // Where nothing could be read, the field may well be there.
    let is_read = !document.fields.is_empty() || document.mistakes.is_empty();
    match (document.field(key), &document.opening) {
        (Some(field), _) if field.is_blank() => {
            notes.add(format!("`{key}` is empty"), help).at(&field.key_span).quirk(quirk);
        }
        (None, Some(opening)) if is_read => {
            let typo = document.fields.iter().find(|field| super::fields::is_typo(&field.key, key));
            let help = typo
                .map_or(help.into(), |field| format!("did you mean `{key}` for `{}`?", field.key));
            notes.add(format!("the frontmatter has no `{key}`"), help).at(opening).quirk(quirk);
        }
        _ => {}
    }
}

pub static MISSING_NAME: Rule = Rule {
    id: "missing-name",
    group: Group::Frontmatter,
    severity: Severity::Error,
    summary: "There is no `name`",
    explanation: "The specification requires it. Some agents fall back on the folder's name, and others drop the skill.",
    bad: &[Head("description: Sorts mail.")],
    good: &[Head("name: demo\ndescription: Sorts mail.")],
    check: Check::Document(|subject, document, notes| {
        let help = format!("add `name: {}`", subject.skill.folder.as_deref().unwrap_or("..."));
        require(document, "name", &help, Quirk::MissingName, notes);
    }),
};

pub static INVALID_NAME: Rule = Rule {
    id: "invalid-name",
    group: Group::Frontmatter,
    severity: Severity::Error,
    summary: "`name` is not lowercase letters, digits and single hyphens",
    explanation: "A name is a string of at most 64 characters that matches `[a-z0-9]+(-[a-z0-9]+)*`. \
        It becomes a folder, a command and part of a URI.",
    bad: &[Head("name: Sort Mail\ndescription: Sorts mail.")],
    good: &[Head("name: demo\ndescription: Sorts mail.")],
    check: Check::Document(|_, document, notes| {
        let Some(Field { node, .. }) = document.field("name").filter(|field| !field.is_blank())
        else {
            return;
        };
        let Some(name) = node.as_str() else {
            let note = notes.add(
                format!("`name` is {}, not a string", node.type_name()),
                "write it as quoted text",
            );
            note.at(&node.span);
            if node.style == Style::Plain {
                note.fix("Quote the name", yaml::quote(&document.text, node.span.clone()));
            }
            return;
        };
        if let Some(fault) = name_fault(name) {
            let mut help =
                format!("use up to {NAME_CHARS} lowercase letters, digits and single hyphens");
            help.extend(tidied(name).map(|name| format!(", as in `{name}`")));
            notes.add(format!("the name `{}` {fault}", shortened(name, 80)), help).at(&node.span);
        }
    }),
};

pub static NAME_MISMATCH: Rule = Rule {
    id: "name-mismatch",
    group: Group::Frontmatter,
    severity: Severity::Error,
    summary: "`name` is not the folder's name",
    explanation: "The specification requires them to be equal, and agents differ on which they use. \
        At a repository's root, where whoever clones names the folder, this is only info.",
    bad: &[Head("name: sort-mail\ndescription: Sorts mail.")],
    good: &[Head("name: demo\ndescription: Sorts mail.")],
    check: Check::Document(|subject, document, notes| {
        let (Some(Field { node, .. }), Some(folder)) =
            (document.field("name"), &subject.skill.folder)
        else {
            return;
        };
        let Some(name) = node.as_str().filter(|name| name != folder && !name.trim().is_empty())
        else {
            return;
        };
        let message =
            format!("the name `{}` differs from the folder's, `{folder}`", shortened(name, 80));
        let note = notes.add(message, "rename one to match the other").at(&node.span);
        if subject.skill.place().is_some_and(|place| place.is_repo_root) {
            note.severity(Severity::Info);
        } else if !document.text[node.span.clone()].contains('\n')
            && name_fault(folder).is_none()
            && matches!(node.style, Style::Plain | Style::Quoted)
        {
            let is_plain = yaml::core_scalar(folder).is_none();
            let written = if is_plain { folder.clone() } else { format!("\"{folder}\"") };
            note.help = format!("rename the folder, or set the name to `{folder}`");
            note.unsafe_fix(
                format!("Set the name to `{folder}`"),
                vec![(node.span.clone(), written)],
            );
        }
    }),
};

pub static RESERVED_NAME: Rule = Rule {
    id: "reserved-name",
    group: Group::Frontmatter,
    severity: Severity::Error,
    summary: "A target reserves the name",
    explanation: "Anthropic's uploads refuse `claude` and `anthropic` in a name, and Claude Code skips a \
        folder called `synced`. Runs only for those targets.",
    bad: &[
        Head("name: claude-notes\ndescription: Keeps notes."),
        Config("targets = [\"claude-ai\"]"),
    ],
    good: &[Head("name: demo\ndescription: Keeps notes."), Config("targets = [\"claude-ai\"]")],
    check: Check::Document(|subject, document, notes| {
        let Some(Field { node, .. }) = document.field("name") else { return };
        let name = node.as_str().unwrap_or_default();
        let vendor = ["claude", "anthropic"].into_iter().find(|word| name.contains(word));
        let synced = Some("synced").filter(|word| name.eq_ignore_ascii_case(word));
        for (word, quirk) in [(vendor, Quirk::VendorInName), (synced, Quirk::SyncedFolder)] {
            if let Some(word) = word.filter(|_| subject.minds(quirk)) {
                let message = format!("the name has the reserved word `{word}`");
                notes.add(message, "rename the skill and its folder").at(&node.span).quirk(quirk);
            }
        }
    }),
};

pub static MISSING_DESCRIPTION: Rule = Rule {
    id: "missing-description",
    group: Group::Frontmatter,
    severity: Severity::Error,
    summary: "There is no `description`",
    explanation: "The description is all that a model sees of a skill until it decides to load it.",
    bad: &[Head("name: demo")],
    good: &[Head("name: demo\ndescription: Sorts mail. Use when the inbox is full.")],
    check: Check::Document(|_, document, notes| {
        let help = "say in `description` what the skill does and when to use it";
        require(document, "description", help, Quirk::MissingDescription, notes);
    }),
};

pub static LONG_DESCRIPTION: Rule = Rule {
    id: "long-description",
    group: Group::Frontmatter,
    severity: Severity::Error,
    summary: "`description` is over 1,024 characters",
    explanation: "Hosts refuse it, and agents cut it or skip the skill. Characters are counted, not \
        bytes, and the line end that closes a `|` or `>` block is one of them.",
    bad: &[Head("name: demo\ndescription: «a×1025»")],
    good: &[Head("name: demo\ndescription: «é×1024»")],
    check: Check::Document(|_, document, notes| {
        let Some(field) = document.field("description") else { return };
        let length = field.node.as_str().map_or(0, |text| text.chars().count());
        if length > DESCRIPTION_CHARS {
            let message = format!(
                "the description has {length} characters, and the limit is {DESCRIPTION_CHARS}"
            );
            let help =
                format!("shorten it by {}: detail can go in the body", length - DESCRIPTION_CHARS);
            notes.add(message, help).at(&field.key_span).quirk(Quirk::LongDescription);
        }
    }),
};

pub static TAG_IN_DESCRIPTION: Rule = Rule {
    id: "tag-in-description",
    group: Group::Frontmatter,
    severity: Severity::Warning,
    summary: "`description` holds something like an XML tag",
    explanation: "Anthropic's uploads refuse it, and VS Code removes it. Runs only for those targets. \
        A `<` or `>` that is no tag, as in `a < b`, passes.",
    bad: &[
        Head("name: demo\ndescription: Wraps a <Panel> element."),
        Config("targets = [\"anthropic\"]"),
    ],
    good: &[
        Head("name: demo\ndescription: Wraps a Panel element."),
        Config("targets = [\"anthropic\"]"),
    ],
    check: Check::Document(|subject, document, notes| {
        let Some(field) = document.field("description").filter(|_| subject.minds(Quirk::Markup))
        else {
            return;
        };
        let tag = field.node.as_str().unwrap_or_default().split('<').skip(1).find_map(|rest| {
            let (inside, _) = rest.split_once('>')?;
            inside.trim_start_matches('/').starts_with(char::is_alphabetic).then_some(inside)
        });
        if let Some(tag) = tag {
            let message = format!("the description holds the tag `<{}>`", shortened(tag, 80));
            notes
                .add(message, "leave out the angle brackets")
                .at(&field.key_span)
                .quirk(Quirk::Markup);
        }
    }),
};
