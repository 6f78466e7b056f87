//! Frontmatter values against serde_yaml's.

use proptest::prelude::*;
use serde_json::{Value, json};
use skilter::skill::Document;

use crate::support::seeded;

fn ours(yaml: &str) -> Option<Value> {
    Document::parse(format!("---\n{yaml}---\n").as_bytes()).to_json().map(Value::Object)
}

fn theirs(yaml: &str) -> Option<Value> {
    serde_json::to_value(serde_yaml::from_str::<serde_yaml::Value>(yaml).ok()?).ok()
}

#[test]
fn generated_documents_read_the_same() {
    // Text of digits alone is left to the two tests below.
    let text = "[a-z :#'\"\\\\\\n\\[\\]{},&*!|>é技-]{0,12}".prop_map(Value::from);
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        (-1e9..1e9).prop_map(Value::from),
        text
    ];
    let map = |inner| {
        prop::collection::btree_map("[a-z][a-z -]{0,5}", inner, 1..5).prop_map(|map| json!(map))
    };
    let value = leaf.prop_recursive(4, 30, 4, move |inner| {
        prop_oneof![prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from), map(inner)]
    });
    seeded(1000)
        .run(&map(value.boxed()), |document| {
            for yaml in [serde_yaml::to_string(&document).unwrap(), format!("{document}\n")] {
                prop_assert_eq!(ours(&yaml), theirs(&yaml), "{}", yaml);
                prop_assert_eq!(ours(&yaml.replace('\n', "\r\n")), theirs(&yaml), "{}", yaml);
            }
            Ok(())
        })
        .unwrap();
}

#[test]
fn tricky_values_read_the_same() {
    let values = [
        "yes",
        "No",
        "on",
        "~",
        "",
        "NULL",
        "True",
        "2026-03-04",
        "1:30",
        "1_000",
        "1.10",
        "1e3",
        ".5",
        "5.",
        "+1",
        "-0x1z",
        "0x1F",
        "0o17",
        "9007199254740993",
        "18446744073709551615",
        ".inf",
        "-.inf",
        ".nan",
        "inf",
        "1.2.3",
        "!!str 5",
        "!!int \"5\"",
        "&a [1]\ny: *a",
        ">-\n  a\n\n  b",
        "|+\n  a\n",
        "'a''b'",
        "\"\\u00e9\\n\"",
        "a # b",
        "[a, {b: c}]",
    ];
    for value in values {
        let yaml = format!("x: {value}\n");
        assert!(theirs(&yaml).is_some(), "{value}");
        assert_eq!(ours(&yaml), theirs(&yaml), "{value}");
    }
}

#[test]
fn where_serde_yaml_departs_from_the_core_schema() {
    let cases = [
        ("010", json!(10), json!("010")),
        ("0b11", json!("0b11"), json!(3)),
        ("-0x1F", json!("-0x1F"), json!(-31)),
    ];
    for (value, core, other) in cases {
        let yaml = format!("x: {value}\n");
        assert_eq!(
            (ours(&yaml), theirs(&yaml)),
            (Some(json!({"x": core})), Some(json!({"x": other})))
        );
    }
}
