//! What changes a lint run: targets, skilter.toml, comments and flags.

use crate::support::{Project, Run};

#[test]
fn a_finding_says_what_each_target_does() {
    let project = Project::new();
    project.write(
        "demo/SKILL.md",
        "\u{feff}---\nname: demo\ndescription: Sorts.\nmodel: inherit\n---\nGo.\n",
    );
    project.run("lint").exits(0);
    project
        .run("lint --target claude-code,gemini,claude-ai")
        .exits(1)
        .says("works in Claude Code, but Gemini CLI drops the skill")
        .says("but claude.ai refuses the upload");
    assert_eq!(project.verdicts("--target claude-code"), ["warning byte-order-mark"]);
    project.run("lint --target gemeni").exits(2).says("did you mean `gemini`?");
}

#[test]
fn some_faults_exist_only_for_a_target() {
    let cases = [
        ("description: Wrap a <Panel> element", "anthropic", "error tag-in-description"),
        ("version: 2.0.0", "claude-ai", "error unknown-field"),
        ("effort: huge", "claude-code", "warning invalid-field"),
        ("user-invocable: \"yes\"", "copilot", "warning invalid-field"),
        ("argument-hint: [file]", "copilot", "error ambiguous-scalar"),
    ];
    for (fields, target, verdict) in cases {
        let project = Project::with_fields(fields);
        project.run("lint").exits(0);
        assert_eq!(project.verdicts(&format!("--target {target}")), [verdict], "{fields}");
    }
    let project = Project::new();
    project.skill("claude-notes", "Go.\n").run("lint").exits(0);
    assert_eq!(project.verdicts("--target anthropic"), ["error reserved-name"]);
}

#[test]
fn the_config_sets_levels_by_rule_group_and_path() {
    let project = Project::new();
    project
        .skill("skills/demo", "[a](references/a.md)")
        .skill("vendor/other", "[a](references/a.md)");
    project.write("old/x/SKILL.md", "").write(
        "skilter.toml",
        "exclude = ['old']\n[rules]\nlinks = 'warning'\n[[overrides]]\npaths = ['vendor/**']\nrules = { broken-link = 'off' }\n",
    );
    assert_eq!(project.verdicts(""), ["warning broken-link"]);
    project.run("lint").exits(0);
    project.run("lint --strict").exits(1);
    project.run("lint old").exits(1);
    Run::of(project.command("lint --strict").current_dir(project.path("vendor"))).exits(0);
}

#[test]
fn the_config_cannot_excuse_what_a_named_target_refuses() {
    let project = Project::with_fields("requires: jq");
    project
        .write("skilter.toml", "[fields]\nknown = ['requires']\n[rules]\nunknown-field = 'off'\n");
    assert_eq!(project.verdicts(""), [""; 0]);
    project.run("pack --target claude-ai").exits(1).says("refuses the upload");
}

#[test]
fn a_mistake_in_the_config_gets_a_suggestion() {
    let project = Project::with_body("Go.\n");
    let cases = [
        ("\ntarget = ['mcp']", "line 2", "did you mean `targets`?"),
        ("[rules]\nbroken-links = 'off'", "skilter.toml", "did you mean `broken-link`?"),
        ("[rules]\nbroken-link = 'warn'", "line 2", "did you mean `warning`?"),
    ];
    for (config, place, help) in cases {
        project.write("skilter.toml", config).run("lint").exits(2).says(place).says(help);
    }
    project.write("skilter.toml", "\u{feff}targets = ['mcp']\r\n").run("lint").exits(0);
}

#[test]
fn a_comment_allows_a_rule_on_its_line_or_the_next() {
    let body = "<!-- skilter: allow broken-link -->\n[a](references/a.md)\n\n\
        [b](references/b.md) <!-- skilter: allow links -->\n[c](references/c.md)\n";
    let findings = Project::with_body(body).findings("");
    assert_eq!((findings.len(), &findings[0]["line"]), (1, &9.into()));
    let project = Project::with_fields("# skilter: allow unknown-field, binary-file\nrequires: jq");
    assert_eq!(project.write("demo/a.bin", [0]).verdicts(""), [""; 0]);
}

#[test]
fn select_and_ignore_take_rules_and_groups() {
    let project = Project::with_fields("requires: jq");
    project.write("demo/a.md", "[a](references/a.md) [b](#b)");
    assert_eq!(project.verdicts("--select frontmatter"), ["info unknown-field"]);
    assert_eq!(project.verdicts("--select links --ignore broken-link"), ["warning broken-anchor"]);
    project.run("lint --select link").exits(2).says("did you mean `links`?");
}

#[test]
fn output_suits_pipes_and_terminals() {
    let project = Project::with_fields("description: a: b\u{202e}");
    project
        .run("lint")
        .says("Checked 1 skill: 2 errors, 0 warnings; 1 fixable with --fix")
        .never_says("\x1b");
    project.run("lint --color always").says("\x1b[");
    (0..200).for_each(|n| _ = project.write(format!("s{n}/SKILL.md"), ""));
    assert_eq!(project.sh("$SKILTER lint -q 2>&1 | head -c 5"), "error");
}

#[test]
fn a_setting_below_a_table_is_told_where_to_go() {
    let project = Project::with_body("Sort it.\n");
    project.write("skilter.toml", "[rules]\nbroken-link = 'off'\ntargets = ['codex']\n");
    project.run("lint").exits(2).says("line 3").says("above the first [table]");
}
