use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use skilter::config::Config;
use skilter::discover;
use skilter::lint::Linter;
use skilter::skill::{Document, Skill};

use crate::support::{Project, seeded};

#[test]
fn quoting_keeps_the_text_intact() {
    let cases = [
        ("Sort mail: oldest first", "Sort mail: oldest first"),
        (r#"Use on: "sort", don't ask, C:\mail"#, r#"Use on: "sort", don't ask, C:\mail"#),
        ("Sort mail: oldest\n  first", "Sort mail: oldest first"),
        (r#""Say "hi" first""#, r#"Say "hi" first"#),
        (r#""sort" or "file""#, r#""sort" or "file""#),
        ("\n  Sorts an inbox: oldest first", "Sorts an inbox: oldest first"),
        ("'Don't sort'", "Don't sort"),
        ("“Sort: now”", "Sort: now"),
        ("`jq` helper", "`jq` helper"),
        ("Post to the #ops room", "Post to the #ops room"),
    ];
    for (written, meant) in cases {
        let project = Project::with_fields(&format!("description: {written}"));
        project.run("lint --fix --strict").exits(0).says("Fixed 1 finding in 1 file");
        assert_eq!(
            project.run("manifest").json()["skills"][0]["frontmatter"]["description"],
            meant
        );
    }
}

#[test]
fn fixes_keep_comments_order_line_ends_mode_and_prose() {
    let project = Project::new();
    let text = "\u{feff}--- \n# Ours.\ndescription: a: b\nname: demo # keep\n---\nUse `tr -d '\\r'` (see scripts/a.pyc)\n";
    project
        .write("demo/SKILL.md", text.replace('\n', "\r\n"))
        .write("demo/scripts/a.py", "")
        .chmod("demo/SKILL.md", 0o600);
    let diff = project.run("lint --diff").exits(1).says("+description: \"a: b\"\r\n").stdout;
    assert_eq!(project.run("lint --diff --format json").exits(1).json()["files"][0]["diff"], diff);
    project.run("lint --fix").exits(0);
    let fixed =
        text.replace("\u{feff}--- ", "---").replace("a: b", "\"a: b\"").replace('\n', "\r\n");
    assert_eq!(project.read("demo/SKILL.md"), fixed);
    assert_eq!(
        project.sh("ls -A demo; ls -l demo/SKILL.md | cut -c1-10"),
        "SKILL.md\nscripts\n-rw-------\n"
    );
    project.run("lint --diff").exits(0);
}

#[test]
fn a_comment_never_becomes_a_value_and_no_line_is_lost() {
    let cases = [
        (
            "allowed-tools: Bash(git commit: *) # Write, Bash",
            "allowed-tools: \"Bash(git commit: *)\" # Write, Bash",
        ),
        (
            "description: a: b # skilter: allow links",
            "description: \"a: b\" # skilter: allow links",
        ),
        ("description: Sorts mail. #TODO shorten", "description: Sorts mail. #TODO shorten"),
        ("description：整理邮件", "description: 整理邮件"),
    ];
    for (written, fixed) in cases {
        let project = Project::with_fields(written);
        project.run("lint --fix").exits(0);
        assert_eq!(
            project.read("demo/SKILL.md"),
            Project::with_fields(fixed).read("demo/SKILL.md")
        );
    }
    let project = Project::new();
    project
        .write("demo/SKILL.md", "---\nname: demo\nSorts mail\n---\nGo.\n")
        .run("lint --unsafe-fixes");
    assert!(project.read("demo/SKILL.md").contains("Sorts mail"));
}

#[test]
fn unsafe_fixes_wait_to_be_asked_for() {
    let project = Project::new();
    let text = "---\nname: old\nversion: 1.10\n# What it does.\ndescription: Sorts.\ntags:\n- a\n\
        alowed-tools: Read\ndisable-model-invocation: true\n---\nGo.\n";
    project.write("demo/SKILL.md", text).run("lint --fix").exits(1);
    assert_eq!(project.read("demo/SKILL.md"), text.replace("1.10", "\"1.10\""));
    project.run("lint --fix --unsafe-fixes").exits(0);
    let fixed = "---\nname: demo\n# What it does.\ndescription: Sorts.\nallowed-tools: Read\n\
        disable-model-invocation: true\nmetadata:\n  version: \"1.10\"\n  tags:\n  - a\n---\nGo.\n";
    assert_eq!(project.read("demo/SKILL.md"), fixed);
}

#[test]
fn an_archive_and_a_file_that_is_not_utf8_are_left_alone() {
    let project = Project::with_fields("description: a: b");
    let before = project.sh("tar czf demo.tar.gz demo; cksum demo.tar.gz");
    project.run("lint --fix demo.tar.gz").exits(1).says("only skills in folders are fixed");
    assert_eq!(project.sh("cksum demo.tar.gz"), before);

    let latin1 = b"---\nname: demo\ndescription: caf\xe9: b\n---\nGo.\n";
    project.write("demo/SKILL.md", latin1).run("lint --fix demo").exits(1);
    assert_eq!(std::fs::read(project.path("demo/SKILL.md")).unwrap(), latin1);
}

#[test]
fn a_repository_root_is_never_renamed() {
    let project = Project::new();
    project.write("SKILL.md", crate::support::skill_md("demo", "Go.\n")).git("init -q");
    assert_eq!(project.verdicts("--unsafe-fixes"), ["info name-mismatch"]);
}

fn demo(project: &Project) -> Skill {
    let found = discover::on_disk(project.path("demo").to_str().unwrap(), &Config::default());
    found.unwrap().skills.remove(0)
}

/// The skill's SKILL.md after the fix loop.
fn fixed(project: &Project, text: &str, include_unsafe: bool) -> String {
    project.write("demo/SKILL.md", text);
    let config = Config::default();
    let skill = demo(project);
    let rewrites = Linter::new(&config, &Default::default()).unwrap().fix(&skill, include_unsafe);
    rewrites.into_iter().next().map_or(text.to_owned(), |rewrite| rewrite.after)
}

const FIELDS: [&str; 12] = [
    "license: MIT # why",
    "# A comment.",
    "version: 1.10",
    "metadata:\n    seen: 2026-03-04\n    count: 3",
    "argument-hint: [from] [to]",
    "alowed-tools: Read",
    "tags:\n  - a\n  - b",
    "notes: |\n  kept: as is\n\n  # too",
    "compatibility: Needs tool #2",
    "author:me",
    "model: inherit",
    "",
];

#[test]
fn every_fix_converges_and_spares_what_was_right() {
    let project = Project::new();
    project.write("demo/refs/a.md", "x");
    let fields = subsequence(FIELDS.to_vec(), 0..8).prop_shuffle();
    let input = (
        "[A-Z][a-zé\"'\\\\,]{1,8}(: | )[a-z\"'\\\\`*\\[ ]{0,8}[a-z]",
        fields,
        select(&["\n", "\r\n"][..]),
        any::<[bool; 3]>(),
    );
    seeded(300)
        .run(&input, |(description, fields, newline, [bom, loose, include_unsafe])| {
            let opening =
                format!("{}---{}", if bom { "\u{feff}" } else { "" }, if loose { " " } else { "" });
            let right = ["license", "tags", "notes", "model"];
            let meant =
                fields.iter().filter(|field| right.iter().any(|key| field.starts_with(key)));
            let meant = format!(
                "---\nname: demo\n{}---\n",
                meant.map(|f| format!("{f}\n")).collect::<String>()
            );
            let meant = Document::parse(meant.as_bytes()).to_json().unwrap();
            let fields = fields.join("\n");
            let body = "Keep: this #prose [a](Refs/a.md)\n";
            let text =
                format!("{opening}\nname: demo\ndescription: {description}\n{fields}\n---\n{body}")
                    .replace('\n', newline);
            let once = fixed(&project, &text, include_unsafe);
            prop_assert_eq!(&fixed(&project, &once, include_unsafe), &once);

            let after = Document::parse(once.as_bytes());
            let now = after.to_json().expect(&once);
            prop_assert_eq!(after.string("description"), Some(&*description));
            prop_assert_eq!(
                &once[after.body..],
                body.replace("Refs", "refs").replace('\n', newline)
            );
            prop_assert_eq!(once.matches('\r').count() > 0, newline == "\r\n");
            prop_assert_eq!(once.matches("# ").count(), text.matches("# ").count());
            for key in right {
                let moved = now.get(key).or(now.get("metadata").and_then(|moved| moved.get(key)));
                prop_assert_eq!(moved, meant.get(key), "{}", once);
            }
            Ok(())
        })
        .unwrap();
}

#[test]
fn no_input_makes_lint_or_its_fixes_panic() {
    let project = Project::new();
    let pieces = "\n~\r\n~\r~ ~  ~\t~: ~:~- ~#~ #~\"~'~“~”~[~]~{~}~&a~*a~|~>~?~!~\\~é~\u{feff}~\u{a0}~\
                  \u{202e}~\0~---~```~name~description~metadata~x~1.0~](~)~../~a.md~%";
    let pieces = select(pieces.split('~').collect::<Vec<_>>());
    seeded(1500)
        .run(&prop::collection::vec(pieces, 0..30), |pieces| {
            let text = pieces.concat();
            let text = format!("---\n{text}\n---\n{text}");
            let once = fixed(&project, &text, true);
            prop_assert_eq!(&fixed(&project, &once, true), &once);
            let skill = demo(&project);
            let report =
                Linter::new(&Config::default(), &Default::default()).unwrap().check(&skill);
            skilter::report::human::render(
                &report.findings.iter().collect::<Vec<_>>(),
                false,
                Some(80),
            );
            Ok(())
        })
        .unwrap();
}

#[test]
fn a_mistyped_list_or_a_merge_conflict_is_named_and_left_alone() {
    for (fields, cause) in [
        (r#"allowed-tools: ["Read",, "Grep"]"#, "list in `allowed-tools` is malformed"),
        (r#"metadata: {"a": {"b": "c"}"#, "map in `metadata` is malformed"),
        (r#"allowed-tools: "Read", "Write""#, "this quote ends"),
        (r#"description: "Sorts mail","#, "this quote ends"),
        ("<<<<<<< HEAD\nlicense: MIT\n=======\nlicense: ISC\n>>>>>>> other", "merge conflict"),
    ] {
        let project = Project::with_fields(fields);
        project.run("lint --fix").exits(1).says(cause).says("1 error");
        assert!(project.read("demo/SKILL.md").contains(fields));
    }
}

#[test]
fn a_wide_character_after_an_odd_space_is_no_trouble() {
    for space in ['\u{85}', '\u{a0}'] {
        let project = Project::new();
        project.write("demo/SKILL.md", format!("---\nname: {space}日: b\n---\n"));
        project.run("lint").exits(1).says("invalid-yaml");
        project.run("lint --unsafe-fixes --select invalid-yaml").exits(0).says("Fixed 1 finding");
    }
}
