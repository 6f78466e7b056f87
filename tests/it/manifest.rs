use serde_json::json;

use crate::support::Project;

#[test]
fn sha256sum_checks_the_listing_and_reproduces_the_digest() {
    let project = Project::new();
    project.skill("demo", "# Demo\n").write("demo/a b/é.bin", [0xff, 0]).write("demo/a-b", "x");
    project.sh("cd demo; $SKILTER manifest --format sha256sum | sha256sum -c");
    let sum = project.sh("$SKILTER manifest demo --format sha256sum | sha256sum");
    assert_eq!(project.digest("demo"), format!("sha256:{}", &sum[..64]));

    project.skill("more/other", "# Other\n");
    let checked = project.sh("$SKILTER manifest --format sha256sum | sha256sum -c");
    assert_eq!(checked.matches(": OK").count(), 4);
}

#[test]
fn json_and_mcp_forms() {
    let project = Project::new();
    let text = "---\nname: billing\ndescription: Fixture billing.\n---\n# Steps\n";
    let digest = "sha256:2e5bcc56306784259bad53d1eec87cd2a0e60b3a35116299c1cef8a0b623c416";
    project.write("skills/billing/SKILL.md", text);
    let frontmatter = json!({"name": "billing", "description": "Fixture billing."});

    let manifest = project.run("manifest ./skills/").exits(0).json();
    let files = json!([{"path": "SKILL.md", "size": 60, "digest": digest, "executable": false}]);
    let skill = json!({"name": "billing", "root": "skills/billing", "size": 60, "files": files,
        "digest": project.digest("skills"), "frontmatter": frontmatter});
    assert_eq!(manifest, json!({"format": 1, "skills": [skill]}));

    let uri = "skill://billing/SKILL.md";
    let resources = json!([{"uri": uri, "size": 60, "digest": digest}]);
    let entry = json!({"uri": uri, "frontmatter": frontmatter, "resources": resources});
    assert_eq!(project.run("manifest skills --format mcp").json(), json!({"skills": [entry]}));
}

#[test]
fn needs_no_clean_lint() {
    let project = Project::new();
    project.write("demo/SKILL.md", "---\nname: demo\ndescription: a: b\n---\n");
    assert!(project.run("manifest").exits(0).json()["skills"][0]["frontmatter"].is_null());
}

#[test]
fn modes_are_listed_but_are_no_part_of_the_digest() {
    let project = Project::new();
    project.skill("demo", "# Demo\n").write("demo/go.sh", "#!/bin/sh\n");
    let before = project.digest("demo");
    project.chmod("demo/go.sh", 0o700);
    assert_eq!(project.run("manifest").json()["skills"][0]["files"][1]["executable"], true);
    assert_eq!(project.digest("demo"), before);
}

#[test]
fn a_skill_with_an_escaping_link_has_no_digest_and_stops_no_other() {
    let project = Project::new();
    project.skill("demo", "# Demo\n").skill("other", "# Other\n").write("private.md", "secret");
    project.link("demo/note.md", "../private.md");
    let run = project.run("manifest").exits(1).says("`note.md` links to something outside");
    assert_eq!(run.json()["skills"].as_array().unwrap().len(), 1);
}

#[test]
fn ignored_clutter_leaves_the_digest_that_of_a_fresh_clone() {
    let project = Project::new();
    project.skill("demo", "# Demo\n").write(".gitignore", "*.log\nout/\n");
    project.write("demo/kept.log", "x").write("demo/out/kept.txt", "x");
    project.git("init -q");
    project.git("add -f .");
    project.git("commit -qm first");
    project.write("demo/run.log", "x").write("demo/out/more.txt", "x");
    project.git("clone -q . ../clone");
    assert_eq!(project.digest("demo"), project.digest("../clone/demo"));
    project.run("manifest demo").says("out/kept.txt").says("kept.log").never_says("run.log");
}
