//! The manual of rules: its examples hold, and its generated pages are current.

use serde_json::Value;

use crate::support::Project;
use crate::support::generated::assert_current;

/// Undoes the manual's `«x×3»` and `«A9»`.
fn expand(text: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    for (index, piece) in text.split(['«', '»']).enumerate() {
        if index % 2 == 0 {
            bytes.extend(piece.bytes());
            continue;
        }
        let (unit, times) =
            piece.split_once('×').map_or((piece, 1), |(u, n)| (u, n.parse().unwrap()));
        bytes.extend(hex::decode(unit).unwrap_or_else(|_| unit.into()).repeat(times));
    }
    bytes
}

fn paths(pattern: &str) -> Vec<String> {
    match pattern.split(['«', '»']).collect::<Vec<_>>()[..] {
        [head, range, tail] => {
            let last: usize = range.strip_prefix("1-").unwrap().parse().unwrap();
            (1..=last).map(|n| format!("demo/{head}{n}{tail}")).collect()
        }
        _ => vec![format!("demo/{pattern}")],
    }
}

fn lint(example: &Value) -> Vec<Value> {
    let project = Project::new();
    for file in example.as_array().unwrap() {
        for path in paths(file["path"].as_str().unwrap()) {
            match file["link"].as_str() {
                Some(target) => project.link(&path, target),
                None => project.write(&path, expand(file["text"].as_str().unwrap())),
            };
        }
    }
    project.findings("")
}

#[test]
fn each_rule_finds_its_bad_example_and_passes_its_good_one() {
    let manual = Project::new().run("rules --format json").json();
    let rules = manual["rules"].as_array().unwrap();
    let sources = concat!(env!("CARGO_MANIFEST_DIR"), "/src/rules");
    let defined = Project::new().sh(&format!("grep -r ': Rule = Rule {{' '{sources}'"));
    assert_eq!(rules.len(), defined.lines().count(), "a rule is not listed in RULES");
    for rule in rules {
        let is_its = |finding: &Value| finding["rule"] == rule["id"];
        assert!(lint(&rule["bad"]).iter().any(is_its), "{} missed its bad example", rule["id"]);
        assert!(!lint(&rule["good"]).iter().any(is_its), "{} hit its good example", rule["id"]);
    }
}

#[test]
fn generated_pages_are_current() {
    let project = Project::new();
    assert_current("docs/rules.md", &project.run("rules --format markdown").exits(0).stdout);
    assert_current(
        "docs/targets.md",
        &project.run("rules --targets --format markdown").exits(0).stdout,
    );
    let schema = schemars::schema_for!(skilter::config::Settings);
    assert_current(
        "docs/skilter.schema.json",
        &(serde_json::to_string_pretty(&schema).unwrap() + "\n"),
    );
}

#[test]
fn one_rule_is_explained_and_a_typo_gets_a_suggestion() {
    let project = Project::new();
    project.run("rules broken-link").exits(0).says("Bad:").says("references/guide.md");
    project.run("rules links").exits(0).says("broken-anchor").never_says("invalid-yaml");
    project.run("rules broken-lnik").exits(2).says("did you mean `broken-link`?");
}
