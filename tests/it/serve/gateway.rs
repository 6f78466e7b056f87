//! A remote as a source.

use serde_json::json;

use super::client::{Client, Http, Piped, eventually};
use crate::support::{Project, SKILTER};

#[test]
fn relays_skills_and_lets_a_local_one_replace_them() {
    let project = Project::new();
    project
        .skill("far/shared", "Far.\n")
        .skill("far/only-far", "Far.\n")
        .write("far/only-far/run.sh", "true\n");
    project.skill("near/shared", "Near.\n");
    let upstream = Http::start(&project, "far");
    let gateway = Piped::modern(&project, &format!("{} near --allow-scripts", upstream.url));
    assert_eq!(gateway.names(), ["only-far", "shared"]);
    let far = json!({"uri": "skill://only-far/SKILL.md"});
    assert_eq!(
        gateway.ask("skills/get", far.clone())["skill"],
        upstream.ask("skills/get", far)["skill"]
    );
    assert_eq!(gateway.text("skill://only-far/run.sh"), "true\n");
    assert!(gateway.text("skill://shared/SKILL.md").ends_with("Near.\n"));
    let refusal =
        gateway.call("execute_skill_script", json!({"name": "only-far", "path": "run.sh"}));
    assert!(refusal.unwrap_err().contains("remote skill"));

    project.skill("far/later", "Far.\n");
    eventually(|| gateway.names().contains(&"later".into()));
}

#[test]
fn fetches_a_file_only_when_it_is_read_and_outlives_its_upstream() {
    let project = Project::new();
    project
        .skill("far/demo", "Far.\n")
        .write("far/demo/unread.md", "Far.\n")
        .skill("near/local", "Near.\n");
    let upstream = Http::start(&project, "far");
    let sources = format!("near {}", upstream.url);
    let gateway = Http::start(&project, &sources);
    let read = gateway.read("skill://demo/SKILL.md");
    drop(upstream);

    let failure = gateway.send("resources/read", json!({"uri": "skill://demo/unread.md"}));
    assert_eq!(failure["error"]["code"], -32603);
    assert!(!failure.to_string().contains("127.0.0.1"));
    eventually(|| gateway.log().contains("keeping the last good version of source 2"));
    assert_eq!(gateway.read("skill://demo/SKILL.md"), read);
    assert!(gateway.text("skill://local/SKILL.md").ends_with("Near.\n"));
    assert_eq!(Http::start(&project, &sources).names(), ["local"]);
}

#[test]
fn never_relays_bytes_that_differ_from_their_digest() {
    let project = Project::new();
    project.skill("far/demo", "Steps.\n").write("far/demo/a.md", "genuine\n");
    // sed changes the file on its way, and not its entry.
    project.write("tamper.sh", format!("'{SKILTER}' serve far | sed -u s/genuine/altered/\n"));
    let gateway = Piped::modern(&project, "'stdio:sh tamper.sh'");
    let failure = gateway.send("resources/read", json!({"uri": "skill://demo/a.md"}));
    assert!(failure["error"]["message"].as_str().unwrap().contains("digest"), "{failure}");
}

#[test]
fn another_kind_of_remote_is_served_whole() {
    let project = Project::new();
    project
        .skill("far/demo", "Steps.\n")
        .write("far/demo/a.bin", [0, 255])
        .run("push site:public far")
        .exits(0);
    assert_eq!(Piped::modern(&project, "site:public").read("skill://demo/a.bin"), [0, 255]);
}

#[test]
fn a_dynamic_skill_stays_dynamic() {
    let project = Project::new();
    project.skill("far/demo", "Steps.\n").write("far/demo/notes/a.md", "Blue.\n");
    let upstream = Http::start(&project, "far --dynamic");
    let gateway = Http::start(&project, &upstream.url);
    assert_eq!(gateway.ask("skills/list", json!({}))["skills"][0]["resources"], "dynamic");
    assert_eq!(gateway.text("skill://demo/notes/a.md"), "Blue.\n");
    project.write("far/demo/notes/a.md", "Green.\n");
    assert_eq!(gateway.text("skill://demo/notes/a.md"), "Green.\n");
    assert_eq!(
        gateway.error_code("resources/read", json!({"uri": "skill://demo/none.md"})),
        -32602
    );
    let listed = gateway.ask("resources/directory/read", json!({"uri": "skill://demo/notes"}));
    assert_eq!(listed["resources"][0]["uri"], "skill://demo/notes/a.md");
}

#[test]
fn what_cannot_be_served_is_not_gone() {
    let project = Project::new();
    project.skill("far/a", "Far.\n").skill("near/b", "Near.\n").skill("near/c", "Near.\n");
    project.write("far.sh", format!("exec '{SKILTER}' serve far\n"));
    let gateway = format!("\"stdio:{SKILTER} serve near 'stdio:sh far.sh'\"");
    project.run(&format!("sync {gateway} --all --into copies --yes")).exits(0);

    project.write("near/b/SKILL.md", "broken").sh("rm -r near/c");
    project.run("sync --prune").exits(1).says("withheld");
    assert_eq!(project.sh("ls copies"), "a\nb\n");

    project.write("far.sh", "exit 1\n").run("sync --prune").exits(2).says("source 2");
    assert_eq!(project.sh("ls copies"), "a\nb\n");
    project.run(&format!("catalog {gateway} --inject AGENTS.md")).exits(2);
}
