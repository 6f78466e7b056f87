//! Frontmatter as people really write and save it.

use serde_json::json;

use crate::support::{Project, skill_md};

#[test]
fn invalid_yaml_names_its_cause_on_the_right_line() {
    let cases = [
        ("description: Sort mail: oldest first", 3, 23, "`: ` in the unquoted value"),
        ("description: Use when:", 3, 22, "`: ` in the unquoted value"),
        (
            "description:\n  Sorts an inbox\n  by age: oldest first",
            5,
            9,
            "`: ` in the unquoted value",
        ),
        ("description: \"Say \"hi\" first\"", 3, 19, "this quote ends `description`"),
        ("description: 'Don't sort'", 3, 18, "this quote ends `description`"),
        ("description: \"Sort mail\nlicense: MIT", 3, 14, "never closed"),
        ("description: \"In C:\\Users\"", 3, 20, "backslash"),
        ("description: Sort mail\nby sender", 4, 1, "is not indented"),
        ("description: Sort mail\n  license: MIT", 4, 10, "indented under the text"),
        ("metadata:\n\towner: me", 5, 1, "with a tab"),
        ("description: `jq` helper", 3, 14, "starts with a backtick"),
        ("description: @mentions helper", 3, 14, "starts with `@`"),
        ("description: *Bold* helper", 3, 14, "starts with `*`"),
        ("argument-hint: [from] [to]", 4, 16, "starts with `[`"),
        ("description: “Sort mail: oldest first”", 3, 14, "curly quotes"),
        ("description:Sorts mail", 3, 12, "needs an ordinary space"),
        ("description:\u{a0}Sorts mail", 3, 12, "needs an ordinary space"),
        ("description：整理邮件", 3, 12, "full-width colon"),
        ("description Sorts mail", 3, 12, "has no colon"),
        ("license = MIT", 4, 8, "has no colon"),
        ("paths:\n  - *.ts", 5, 5, "starts with `*`"),
        ("metadata:\n  note: a: b", 5, 10, "unquoted value of `note`"),
        ("description: a\u{1b}b", 3, 15, "control character"),
    ];
    for (fields, line, column, cause) in cases {
        let findings = Project::with_fields(fields).findings("--ignore unknown-field");
        let [finding] = &findings[..] else { panic!("{fields}: {findings:#?}") };
        let place = json!([finding["rule"], finding["line"], finding["column"]]);
        assert_eq!(place, json!(["invalid-yaml", line, column]), "{fields}");
        assert!(finding["message"].as_str().unwrap().contains(cause), "{fields}: {finding}");
    }
}

#[test]
fn one_fault_does_not_hide_the_next() {
    let project = Project::new();
    project.write("demo/SKILL.md", "---\nname: Demo\ndescription: a: b\nalowed-tools: `x`\n---\n");
    let expected = [
        "error invalid-name",
        "error name-mismatch",
        "error invalid-yaml",
        "warning misspelled-field",
        "error invalid-yaml",
        "warning empty-body",
    ];
    assert_eq!(project.verdicts(""), expected);

    project.write("demo/SKILL.md", "---\nname: other\ndescription: Sorts.\n\n# Title\n");
    assert_eq!(project.verdicts(""), ["error invalid-yaml", "error name-mismatch"]);
    project.run("lint").says("never closed");
    project.write(
        "demo/SKILL.md",
        "---\nname: demo\ndescription: Sorts.\n\n# Title\nGo on.\n\n---\nMore.\n",
    );
    project.run("lint").says("never closed").says("1 error");
}

#[test]
fn valid_yaml_has_no_finding() {
    let cjk = format!("description: {}", "技".repeat(609));
    let cases = [
        "description: >-\n  Sort mail\n  by sender",
        "description: |\n  Sort: mail\n  ---x",
        "description:\n  Sort mail\n  by sender",
        "description: Cut at --- marks",
        "description: \"Cut at --- marks, or #tags\"",
        "description: Writes C# code",
        "description: Trier le café ⚠️",
        "metadata: {owner: me}",
        "license: MIT # for now",
        "allowed-tools:\n  - Read\n  - Bash(git log:*)",
        &cjk,
    ];
    for fields in cases {
        assert_eq!(Project::with_fields(fields).verdicts(""), [""; 0], "{fields}");
    }
}

#[test]
fn values_that_change_meaning() {
    let cases: [(&str, &[&str]); 14] = [
        ("allowed-tools:\n  - Read\n   - Write", &["warning truncated-value"]),
        (r#"description: "Cleans C:\temp\new""#, &["warning truncated-value"]),
        (r#"description: "Cleans C:\\temp. Steps:\none""#, &[]),
        ("description: !important sorts mail", &["warning truncated-value"]),
        (
            "description: Sorts.\nUse when: asked",
            &["info unknown-field", "warning truncated-value"],
        ),
        ("description: Post to the #ops room", &["warning truncated-value"]),
        ("description: Counts the # of mails", &["warning truncated-value"]),
        ("argument-hint: [file]", &["info unknown-field", "warning ambiguous-scalar"]),
        ("metadata:\n  seen: 2026-03-04", &["warning ambiguous-scalar"]),
        ("metadata:\n  version: 1.10", &["info non-string-metadata", "warning ambiguous-scalar"]),
        ("metadata:\n  needs: [jq]", &["info non-string-metadata"]),
        ("metadata:\n  count: 3", &["info non-string-metadata"]),
        ("description: 12", &["error invalid-field"]),
        ("description: a\ndescription: b", &["error duplicate-key"]),
    ];
    for (fields, expected) in cases {
        assert_eq!(Project::with_fields(fields).verdicts(""), expected, "{fields}");
    }
    Project::with_fields("description: Post to the #ops room")
        .run("lint")
        .says("read as \"Post to the\"");
    let dated = Project::with_fields("metadata:\n  seen: 2026-03-04\n  version: 1.10");
    assert_eq!(
        dated.run("manifest").json()["skills"][0]["frontmatter"]["metadata"]["seen"],
        "2026-03-04"
    );
    dated.run("pack").exits(0).says("demo@1.10");
}

#[test]
fn a_long_description_is_measured_in_characters() {
    let long = Project::with_fields(&format!("description: {}", "a".repeat(1025)));
    long.run("lint").exits(1).says("has 1025 characters, and the limit is 1024");
    Project::with_fields(&format!("description: {}", "😀".repeat(1024))).run("lint").exits(0);
}

#[test]
fn a_miscased_key_is_suggested() {
    let project = Project::new();
    project.write("demo/SKILL.md", "---\nName: demo\nDescription: Sorts mail.\n---\nSort it.\n");
    project
        .run("lint")
        .exits(1)
        .says("did you mean `name` for `Name`?")
        .says("did you mean `description`?");
    assert_eq!(Project::with_fields("agents: [a]").verdicts(""), ["info unknown-field"]);
}

#[test]
fn files_as_people_save_them_read_the_same_or_name_the_cause() {
    let clean = "---\nname: demo\ndescription: |\n  Trier le café,\n  技能 и прочее\nlicense: MIT\n---\nSort it.\n";
    let project = Project::new();
    let read = |text: &str| {
        project.write("demo/SKILL.md", text);
        (project.run("manifest").json()["skills"][0]["frontmatter"].clone(), project.verdicts(""))
    };
    let (expected, _) = read(clean);
    assert_eq!(expected["description"], "Trier le café,\n技能 и прочее\n");
    let variants: [(String, &[&str]); 4] = [
        (clean.replace('\n', "\r\n"), &[]),
        (clean.replace("MIT", "MIT  ").replace("demo", "demo "), &[]),
        (format!("\u{feff}{clean}"), &["warning byte-order-mark"]),
        (clean.replace("---\n", "--- \n"), &["warning loose-delimiter"; 2]),
    ];
    for (text, verdicts) in variants {
        assert_eq!(
            read(&text),
            (expected.clone(), verdicts.iter().map(|v| v.to_string()).collect()),
            "{text:?}"
        );
    }

    let utf16: Vec<u8> =
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    project.write("demo/SKILL.md", utf16).run("lint").exits(1).says("UTF-16").says("1 error");
    project.write("demo/SKILL.md", clean.replace('\n', "\r")).run("lint").exits(1).says("lone CR");
    project
        .write("demo/SKILL.md", format!("\n{clean}"))
        .run("lint")
        .exits(1)
        .says("blank space comes before");
}

#[test]
fn a_stray_byte_is_located_and_the_run_goes_on() {
    let project = Project::new();
    project.write("demo/SKILL.md", [skill_md("other", "Hi ").as_bytes(), b"\xa9\n"].concat());
    assert_eq!(project.verdicts(""), ["error name-mismatch", "error invalid-encoding"]);
    project.run("lint").says("demo/SKILL.md:5:4").says("0xA9");
}

#[test]
fn size_depth_and_aliases_have_limits() {
    let bomb: String = (1..12)
        .map(|n| format!("a{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(9)))
        .collect();
    let cases = [
        (format!("x: {}", "[".repeat(50_000)), "nests deeper than 32"),
        (format!("x: {}", "a".repeat(70_000)), "over 64.0 KiB"),
        (format!("a0: &a0 x\n{bomb}"), "aliases expand"),
        ("x: &x [*x]".into(), "aliases expand"),
    ];
    for (fields, cause) in cases {
        Project::with_fields(&fields).run("lint").exits(1).says(cause).says("1 error");
    }
}
