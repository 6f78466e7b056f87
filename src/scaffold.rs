//! The files of a new skill. Whatever the author has to replace starts with `TODO:`.

use serde_json::{Map, Value, json};

use crate::error::Result;
use crate::path::{RelPath, SKILL_FILE};
use crate::skill::File;
use crate::text;

/// A folder that the specification suggests.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Extra {
    /// Code for the agent to run
    Scripts,
    /// Pages for the agent to read when it needs them
    References,
    /// Templates and data
    Assets,
}

/// Each folder's first file: its path, what SKILL.md tells the agent to do with it, and its text.
const STARTERS: [(Extra, &str, &str, &str); 3] = [
    (Extra::Scripts, "scripts/run.sh", "Run", "#!/bin/sh\nset -eu\n\n# TODO: do the work.\n"),
    (
        Extra::References,
        "references/guide.md",
        "For details, read",
        "# Guide\n\nTODO: add what the agent needs only now and then.\n",
    ),
    (Extra::Assets, "assets/template.md", "Start from", "TODO: add what the agent fills in.\n"),
];

/// A skill with a placeholder for each of the `required` fields, which nest with dots.
pub fn files(
    name: &str,
    description: Option<&str>,
    required: &[String],
    extras: &[Extra],
) -> Result<Vec<File>> {
    let description = description.unwrap_or("TODO: say what the skill does, and when to use it.");
    let mut fields = Map::from_iter([("name".into(), json!(name))]);
    fields.insert("description".into(), json!(description));
    required.iter().for_each(|path| require(&mut fields, path));

    let mut page = format!("---\n{}---\n\n# {name}\n\n", yaml(&fields, ""));
    page += "TODO: write the steps for the agent to follow.\n";
    let mut files = Vec::new();
    for (_, path, verb, text) in STARTERS.iter().filter(|starter| extras.contains(&starter.0)) {
        page += &format!("\n{verb} [{path}]({path}).\n");
        files.push(File::without_mode(RelPath::new(*path)?, *text));
    }
    files.push(File::new(RelPath::new(SKILL_FILE)?, page, false));
    Ok(files)
}

fn require(fields: &mut Map<String, Value>, path: &str) {
    let Some((key, rest)) = path.split_once('.') else {
        fields.entry(path).or_insert_with(|| json!(format!("TODO: fill in the {path}.")));
        return;
    };
    if let Value::Object(inner) = fields.entry(key).or_insert_with(|| json!({})) {
        require(inner, rest);
    }
}

fn yaml(fields: &Map<String, Value>, indent: &str) -> String {
    let entry = |(key, value): (&String, &Value)| {
        let value = match value {
            Value::Object(inner) => format!("\n{}", yaml(inner, &format!("{indent}  "))),
            _ => format!(" {}\n", scalar(value.as_str().unwrap_or_default())),
        };
        format!("{indent}{}:{value}", scalar(key))
    };
    fields.iter().map(entry).collect()
}

/// `text` as every YAML reader, of version 1.1 too, takes it back. Only plain words go unquoted.
fn scalar(text: &str) -> String {
    const KEYWORDS: [&str; 9] = ["true", "false", "null", "yes", "no", "on", "off", "y", "n"];
    if text.starts_with(char::is_alphabetic)
        && text.chars().all(|c| c.is_alphanumeric() || " .,-_()/".contains(c))
        && !text.ends_with(' ')
        && !KEYWORDS.iter().any(|word| text.eq_ignore_ascii_case(word))
    {
        return text.into();
    }
    let escaped = |c: char| match c {
        '"' | '\\' | '\n' | '\t' | '\r' => c.escape_default().to_string(),
        '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => {
            format!("\\u{:04x}", u32::from(c))
        }
        _ if c.is_control() || text::is_hidden(c) => format!("\\U{:08x}", u32::from(c)),
        _ => c.into(),
    };
    format!("\"{}\"", text.chars().map(escaped).collect::<String>())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::skill::Skill;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_description_reads_back(
            text in r#"(?s).{0,20}|[a-z :#'"\\\n\x{85}\x{2028}-]{0,12}|yes|No|1e3|~|null"#
        ) {
            let skill = Skill::from_files("demo", files("demo", Some(&text), &[], &[])?)?;
            let document = skill.document()?;
            prop_assert!(document.mistakes.is_empty());
            prop_assert_eq!(skill.description(), &text);
            let end = document.closing.clone().unwrap().start;
            let oracle: serde_yaml::Value = serde_yaml::from_str(&document.text[..end])?;
            prop_assert_eq!(oracle["description"].as_str(), Some(&*text));
        }
    }
}
