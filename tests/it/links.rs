use crate::support::Project;

#[test]
fn links_that_resolve_have_no_finding() {
    let project = Project::with_body(
        "# Top\n[a](references/my%20guide.md \"Title\") [b](<references/my guide.md>) [c](#top) [n](scripts/go.py:12) [o](#in-html)\n\n<h2 align=\"center\">In HTML</h2>\n\n\
         [d](references/my%20guide.md#set-up--run) [e](references/my%20guide.md#own) [f](references/)\n\
         [g](${CLAUDE_SKILL_DIR}/scripts/go.py#L3) [h]({baseDir}/scripts/go.py) [i](https://example.com/x.md)\n\
         [j](references/my%20guide.md#notes-1) [k][ref] `[l](references/no.md)`\n\n[ref]: ./scripts/go.py\n\n\
         ```md\n[m](references/no.md)\n```\n",
    );
    project.write("demo/scripts/go.py", "print()\n").write(
        "demo/references/my guide.md",
        "# Set `up` & run\n<a id=\"own\"></a>\n## Notes\n## Notes\n[up](../SKILL.md#top) [s](scripts/go.py)\n",
    );
    assert_eq!(project.verdicts(""), [""; 0]);
}

#[test]
fn sure_and_doubtful_links() {
    let cases = [
        ("[a](references/gone.md)", "error broken-link"),
        ("<steps>\n## One\n[a](#one) [b](scripts/gone.py)\n</steps>", "error broken-link"),
        ("<example>\n[a](scripts/gone.py)\n</example>\n\n[a](#x)", "warning broken-anchor"),
        ("![a](assets/gone.png)", "error broken-link"),
        ("[a][b]\n\n[b]: scripts/gone.py", "error broken-link"),
        ("[a](${CLAUDE_SKILL_DIR}/gone.md)", "error broken-link"),
        ("[a](../gone/SKILL.md)", "error broken-link"),
        ("[a](#nowhere)", "warning broken-anchor"),
        ("[a](../shared/rules.md)", "warning escaping-link"),
        ("[a](/Users/me/notes.md)", "warning escaping-link"),
        ("[a](file:///Users/me/notes.md)", "warning escaping-link"),
        ("[a](report.md)", "info missing-reference"),
        ("[a](references/{topic}.md)", "info missing-reference"),
        ("Run `scripts/gone.py --all`.", "info missing-reference"),
    ];
    for (body, verdict) in cases {
        let project = Project::with_body(body);
        project.write("shared/rules.md", "# Rules\n");
        assert_eq!(project.verdicts(""), [verdict], "{body}");
    }
}

#[test]
fn every_markdown_file_is_checked_but_templates_and_copied_pages() {
    let project = Project::with_body("Sort it.\n");
    project.write("demo/assets/template.md", "[a](../docs/adr.md)\n");
    project.write("demo/references/web.md", "[a](/docs/a) [b](/docs/b) [c](guide/c.md)\n");
    project.write("demo/references/steps.md", "Then write [the report](report.md).\n");
    assert_eq!(project.verdicts(""), ["info missing-reference"]);
    project.write("demo/references/guide.md", "\n[next](gone.md)\n");
    project.run("lint").exits(1).says("demo/references/guide.md:2:8").says("`gone.md`");
}

#[test]
fn case_is_checked_in_links_and_in_prose() {
    let project =
        Project::with_body("Read FORMS.md, the project's README.md and [this](Refs/A.md).\n");
    project.write("demo/forms.md", "x").write("demo/readme.md", "x").write("demo/refs/a.md", "x");
    assert_eq!(project.verdicts(""), ["warning wrong-case-reference"; 2]);
    project.run("lint --fix").exits(0);
    assert!(
        project
            .read("demo/SKILL.md")
            .ends_with("Read FORMS.md, the project's README.md and [this](refs/a.md).\n")
    );
}

#[test]
fn repeats_collapse() {
    let project = Project::with_body(&"[a](references/gone.md)\n".repeat(300));
    assert_eq!(project.findings("").len(), 1);
    project.run("lint").says("299 repeats");
    let distinct: String = (0..300).map(|n| format!("[a](references/{n}.md)\n")).collect();
    Project::with_body(&distinct).run("lint").exits(1).says("100 errors").says("200 more");
}

#[test]
fn a_link_out_of_the_skill_is_repeated_when_packing() {
    let project = Project::new();
    project.skill("skills/demo", "[rules](../../shared/rules.md)\n").write("shared/rules.md", "x");
    project.run("pack").exits(0).says("escaping-link");
}
