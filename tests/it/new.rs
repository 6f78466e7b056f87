//! `skilter new`.

use crate::support::{Project, Run};

#[test]
fn a_new_skill_has_no_errors_and_its_placeholders_are_pointed_out() {
    let project = Project::new();
    project.write("skilter.toml", "[fields]\nrequired = ['license', 'metadata.owner']\n");
    project.run("new demo --dir skills --with scripts,references,assets").exits(0);
    project.sh("skills/demo/scripts/run.sh");
    let report = project.run("lint --format json").exits(0).json();
    let findings = report["findings"].as_array().unwrap();
    assert!(!findings.is_empty());
    assert!(findings.iter().all(|finding| finding["rule"] == "scaffold-placeholder"), "{report}");
}

#[test]
fn names_and_descriptions_that_yaml_could_misread_come_back_as_given() {
    let project = Project::new();
    let cases = [
        ("123", "Use when: it's \"urgent\" # really"),
        ("no", "- a\n---\nname: other"),
        ("1e3", "C:\\temp, *stars* & `ticks`, 日本語 😀 "),
    ];
    for (name, description) in cases {
        Run::of(project.command("new --description").args([description, name])).exits(0);
        let manifest = project.run(&format!("manifest {name}")).exits(0).json();
        assert_eq!(manifest["skills"][0]["frontmatter"]["name"], name);
        assert_eq!(manifest["skills"][0]["frontmatter"]["description"], description);
    }
    project.run("lint").exits(0);
}

#[test]
fn nothing_is_overwritten() {
    let project = Project::new();
    project.write("demo/SKILL.md", "mine").write("file", "mine").link("link", "nowhere");
    for name in ["demo", "file", "link"] {
        project.run(&format!("new {name}")).exits(1).says("already exists");
    }
    assert_eq!(project.read("demo/SKILL.md"), "mine");
}

#[test]
fn a_skill_that_would_be_invalid_is_not_made() {
    let project = Project::new();
    let long = format!("demo --description {}", "x".repeat(1025));
    for args in ["Bad_Name", "../up", "a/b", "''", "demo --description ''", &long] {
        project.run(&format!("new --dir skills {args}")).exits(2).says("help:");
    }
    project.run("new 'Sort Mail'").exits(2).says("as in `sort-mail`");
    assert!(!project.path("skills").exists());
}
