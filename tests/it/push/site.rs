//! What is particular to a static site: two indexes that others share, and a folder to stay in.

use serde_json::{Value, json};

use crate::support::{Project, skill_md};

const NEW: &str = "public/.well-known/agent-skills";
const OLD: &str = "public/.well-known/skills";

fn index(project: &Project, dir: &str) -> Value {
    serde_json::from_str(&project.read(format!("{dir}/index.json"))).unwrap()
}

fn names(project: &Project, dir: &str) -> Vec<String> {
    let skills = index(project, dir)["skills"].as_array().unwrap().clone();
    skills.iter().map(|skill| skill["name"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn others_entries_and_fields_survive_a_push_and_a_prune() {
    let project = Project::new();
    let schema = "https://schemas.agentskills.io/discovery/0.2.0/schema.json";
    let theirs = json!({"name": "theirs", "type": "from-the-future", "extra": [1]});
    let foreign = json!({"$schema": schema, "owner": "us", "skills": [theirs]});
    project.write(format!("{NEW}/index.json"), foreign.to_string());
    project.write(
        format!("{OLD}/index.json"),
        r#"{"skills": [{"name": "old", "files": ["SKILL.md"]}]}"#,
    );
    project.skill(&format!("{OLD}/old"), "Hi.\n");
    project
        .skill("skills/a", "Hi.\n")
        .skill("skills/b", "Hi.\n")
        .write("skills/b/more.md", "More.\n");
    project.run("push site:public skills").exits(0);
    assert_eq!(index(&project, NEW)["skills"][0]["type"], "skill-md");
    assert_eq!(index(&project, NEW)["skills"][1]["type"], "archive");

    project.sh("rm -r skills/b");
    project.run("push site:public --prune").exits(0).says("1 deleted");

    assert_eq!(
        (names(&project, NEW), names(&project, OLD)),
        (vec!["a".into(), "theirs".into()], vec!["a".into(), "old".into()])
    );
    assert_eq!(index(&project, NEW)["owner"], "us");
    assert_eq!(index(&project, NEW)["skills"][1], theirs);
    assert_eq!(project.sh("find public -name 'b*' -o -name '*tmp'"), "");
    assert!(project.path(format!("{OLD}/old/SKILL.md")).exists());
}

#[test]
fn another_projects_skill_is_a_conflict() {
    let (ours, theirs) = (Project::new(), Project::new());
    theirs.skill("demo", "Theirs.\n").run("push site:public").exits(0);
    let push = format!("push site:{}", theirs.path("public").display());

    ours.skill("demo", "Ours.\n").skill("more", "Hi.\n").run(&push).exits(1).says("conflict");

    assert_eq!(theirs.read(format!("{OLD}/demo/SKILL.md")), skill_md("demo", "Theirs.\n"));
    assert_eq!(names(&theirs, NEW), ["demo", "more"]);
}

#[test]
fn a_push_that_was_cut_short_is_finished_by_the_next() {
    let project = Project::new();
    project.skill("demo", "Hi.\n").run("push site:public").exits(0);
    let tree = || project.sh("cd public && find . -type f | sort | xargs cat");
    let whole = tree();
    for lost in [format!("{OLD}/index.json"), format!("{OLD}/demo"), NEW.to_owned()] {
        project.sh(&format!("rm -r {lost} skilter.lock"));
        project.write("public/.well-known/.draft.skilter-tmp/demo/SKILL.md", "Half");

        project.run("push site:public").exits(0).says("1 updated");

        assert_eq!(tree(), whole);
    }
}

#[test]
fn what_a_killed_push_left_goes_even_if_nothing_changed() {
    let project = Project::new();
    project.skill("demo", "One.\n").run("push site:public").exits(0);
    project.sh(&format!("mkdir ../old && cp {NEW}/demo-*.md ../old"));
    project.write(format!("{NEW}/theirs-0123456789ab.md"), "Not listed, and not ours.\n");
    project.skill("demo", "Two.\n").run("push site:public").exits(0);
    let files = || project.sh("find public | sort");
    let clean = files();
    project.write(format!("{OLD}/.index.json.skilter-tmp"), "{");
    project.sh(&format!("cp ../old/* {NEW} && mkdir public/.well-known/.draft.skilter-tmp"));

    project.run("push site:public").exits(0).says("1 unchanged");

    assert_eq!(files(), clean);
    assert!(clean.contains("theirs-"));
}

#[test]
fn what_is_not_understood_is_not_overwritten() {
    let project = Project::new();
    project.skill("skills/demo", "Hi.\n");
    for text in ["<html>", r#"{"$schema": "9.0", "skills": []}"#, r#"{"skills": []}"#] {
        project.write(format!("{NEW}/index.json"), text);
        project.run("push site:public skills --force").exits(2).says("index.json");
        assert_eq!(project.read(format!("{NEW}/index.json")), text);
    }
    project.sh("rm -r public");
    project.write(format!("{OLD}/demo/notes.txt"), "Mine.\n");
    project.run("push site:public skills").exits(1).says("in the way");
}

#[test]
fn a_tampered_artifact_is_refused_and_force_mends_it() {
    let project = Project::new();
    project.skill("demo", "Hi.\n").run("push site:public").exits(0);
    project.sh(&format!("echo more | tee -a {NEW}/demo-*.md"));

    project.run("sync site:public demo").exits(1).says("digest");
    project.run("push site:public").exits(1).says("--force");
    project.run("push site:public --force").exits(0);
    project.run("sync site:public demo").exits(0);
}

#[test]
fn an_index_cannot_reach_outside_its_site() {
    let project = Project::new();
    project.skill("private", "Mine.\n").link(&format!("{OLD}/linked"), "../../../private");
    let entries = json!({"skills": [
        {"name": "linked", "files": ["SKILL.md"]},
        {"name": "climbs", "files": ["../../../../private/SKILL.md"]},
    ]});
    project.write(format!("{OLD}/index.json"), entries.to_string());

    project
        .run("manifest site:public")
        .exits(1)
        .says("links out")
        .says("`..`")
        .never_says("sha256");
}

#[test]
fn the_config_cannot_put_a_site_outside_the_project() {
    let project = Project::new();
    project.skill("demo", "Hi.\n").link("out", "../home").git("init -q");
    let absolute = project.home.display().to_string();
    for dir in ["../home", "out", ".git/hooks", &absolute] {
        project.write("skilter.toml", format!("[remotes.web]\nurl = 'site:{dir}'\n"));
        project.run("push web --trust").exits(2);
    }
    assert_eq!(project.sh("find .. -name .well-known"), "");

    project.write("skilter.toml", "[remotes.web]\nurl = 'site:./public/'\n");
    project.sh("cd demo && $SKILTER push web");
    assert_eq!(names(&project, NEW), ["demo"]);
}

#[test]
fn a_missing_site_is_not_an_empty_one() {
    Project::new().run("sync site:typo --all --prune").exits(2).says("has no .well-known");
}

#[test]
fn a_mistyped_folder_is_no_empty_site_when_skills_are_named() {
    for command in ["list", "catalog"] {
        Project::new()
            .run(&format!("{command} site:typo --skill demo"))
            .exits(2)
            .says("index.json");
    }
}
