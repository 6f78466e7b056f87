//! A catalog as text for a model.

use super::Item;
use crate::text;

const INTRODUCTION: &str = "\
## Available Agent Skills

Each skill below is a set of instructions for one kind of task. When a description fits your task,
load that skill first and follow it. If you have a `load_skill` tool, call it with the skill's name.
Otherwise read the SKILL.md at its `path`; the files it mentions are relative to that file's folder.

";

/// Text for an XML element or attribute, on one line so that it cannot pass for Markdown either.
pub fn escaped(text: &str) -> String {
    let line = |line: &str| {
        let line = line
            .replace('&', "&amp;")
            .replace('<', "&lt;")
            .replace('>', "&gt;")
            .replace('"', "&quot;");
        // XML has no way to write most control characters, nor these two.
        text::printable(&line.replace('\t', "&#9;").replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}"))
            .into_owned()
    };
    text.lines().map(line).collect::<Vec<_>>().join("&#10;")
}

/// The `<available_skills>` block, or nothing if there are none.
pub fn xml(items: &[Item]) -> String {
    let element = |item: &Item| {
        let path = item.path.as_ref().or(item.uri.as_ref());
        let path = path.map(|path| format!(" path=\"{}\"", escaped(path))).unwrap_or_default();
        // Quotes are common in descriptions, and read better as they are.
        let description = escaped(item.description.trim()).replace("&quot;", "\"");
        format!("  <skill name=\"{}\"{path}>{description}</skill>\n", escaped(&item.name))
    };
    match items {
        [] => String::new(),
        _ => format!(
            "<available_skills>\n{}</available_skills>\n",
            items.iter().map(element).collect::<String>()
        ),
    }
}

/// The block under a heading and instructions, or nothing if there are no skills.
pub fn prompt(items: &[Item]) -> String {
    if items.is_empty() { String::new() } else { [INTRODUCTION, &xml(items)].concat() }
}
