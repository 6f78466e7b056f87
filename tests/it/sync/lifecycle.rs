//! Adding, restoring, updating, checking and removing.

use serde_json::json;

use super::{DEMO, Server, clone_of, synced};
use crate::support::Project;

#[test]
fn a_skill_lands_where_no_agent_looks_and_a_second_sync_reads_no_file() {
    let (server, project) = (Server::start(), Project::new());
    server.skill("acme/demo", "Body.\n").file("acme/demo/a.md", "A").skill("other", "Body.\n");

    let done = server.sync(&project, "demo --format json").exits(0).json();

    let path = done["skills"][0]["path"].as_str().unwrap();
    assert!(path.starts_with(".skilter/remote/127-0-0-1-") && path.ends_with("/acme/demo"));
    assert_eq!(done["skills"][0]["digest"], project.digest(path));
    assert_eq!(
        server.asked("resources/read"),
        ["skill://acme/demo/SKILL.md", "skill://acme/demo/a.md"]
    );

    let lock = project.read("skilter.lock");
    server.forget();
    server.sync(&project, "demo").exits(0).says("unchanged");
    assert_eq!(server.asked("resources/read"), [""; 0]);
    assert_eq!(project.read("skilter.lock"), lock);
    assert_eq!(project.sh("ls -A . .skilter"), ".:\n.skilter\nskilter.lock\n\n.skilter:\nremote\n");
}

#[test]
fn the_skill_flag_narrows_a_remote_and_the_lock() {
    let (server, project) = (Server::start(), Project::new());
    server.skill("a", "Old.\n").skill("b", "Old.\n").skill("c", "Old.\n");
    server.sync(&project, "--all --skill a --skill b --into skills --yes").exits(0);
    server.skill("a", "New.\n").skill("b", "New.\n");

    project.run("sync --update --skill a --yes").exits(0);

    assert_eq!(project.sh("cd skills; tail -qn1 */SKILL.md"), "New.\nOld.\n");
    project.run("sync --skill c").exits(2).says("no synced skill is called `c`");
}

#[test]
fn bytes_dotfiles_and_scripts_arrive_as_they_are() {
    let (server, project) = (Server::start(), Project::new());
    server.skill("demo", "Body.\n").file("demo/assets/x.bin", *b"\xff\xfe\x00\x80");
    server.file("demo/.config", "a\r\n").file("demo/metadata.json", "{}").file("demo/.env", "A=1");
    server.file("demo/.skillignore", "*.json").file("demo/old.pyc", "listed debris");
    server.file("demo/scripts/go.sh", "#!/bin/sh\necho ran\n");

    server.sync(&project, "demo --agent claude-code --yes").exits(0);

    let dir = project.path(".claude/skills/demo");
    assert_eq!(std::fs::read(dir.join("assets/x.bin")).unwrap(), b"\xff\xfe\x00\x80");
    assert_eq!(project.read(dir.join(".config")), "a\r\n");
    assert_eq!(project.sh(".claude/skills/demo/scripts/go.sh"), "ran\n");
    assert_eq!(
        project.sh("find .claude -type f -perm -u+x -o -type l"),
        ".claude/skills/demo/scripts/go.sh\n"
    );
    project.run("verify").exits(0);
    for file in ["metadata.json", ".env", "old.pyc"] {
        project.write(dir.join(file), "changed");
        project.run("verify").exits(1).says(file);
    }
}

#[test]
fn approval_shows_what_a_skill_brings_and_is_of_one_digest() {
    let (server, project) = (Server::start(), Project::new());
    let head =
        "---\nname: demo\ndescription: D.\nallowed-tools: Bash(git:*)\nhooks: {Stop: ./x}\n---\n";
    server.file("demo/SKILL.md", format!("{head}One.\n")).file("demo/scripts/go.py", "1");
    server.skill("demo/inner", "Body.\n");

    let asked = server.sync(&project, "demo --into skills -q").exits(1).says("--yes");
    asked.says("scripts/go.py").says("Bash(git:*)").says("Stop").says("inner/SKILL.md");
    assert!(!project.path("skills").exists() && !project.path("skilter.lock").exists());

    server.sync(&project, "demo --into skills --yes").exits(0);
    project.sh("rm -r skills");
    project.run("sync").exits(0).says("restored");

    server.file("demo/SKILL.md", format!("{head}Two.\n"));
    project.run("sync --update").exits(1).says("approval");
    assert!(project.read(DEMO).ends_with("One.\n"));
}

#[test]
fn safety_errors_need_their_own_flag_whatever_the_config_or_the_skill_says() {
    let (server, project) = (Server::start(), Project::new());
    project.write("skilter.toml", "[rules]\nsafety = \"off\"\n");
    server.skill("demo", "<!-- skilter: allow hidden-unicode -->\nRead \u{202e}this\u{e0041}.\n");

    server.sync(&project, "demo --into skills --yes").exits(1).says("hidden-unicode");
    assert!(!project.path(DEMO).exists());
    server.sync(&project, "demo --into skills --yes --allow-unsafe").exits(0);
}

#[test]
fn restoring_gives_the_locked_bytes_or_fails() {
    let (server, project) = synced();
    let clone = clone_of(&project, "skilter.lock");
    clone.run("verify").exits(1).says("not installed");
    clone.run("sync").exits(1).says("approval");
    clone.run("sync --yes").exits(0);
    assert_eq!(clone.digest("skills"), project.digest("skills"));

    server.skill("demo", "Second.\n");
    let late = clone_of(&project, "skilter.lock");
    late.run("sync --yes").exits(1).says("no longer has the locked bytes");
    assert!(!late.path(DEMO).exists());
    assert_eq!(late.read("skilter.lock"), project.read("skilter.lock"));
}

#[test]
fn committed_copies_need_no_remote() {
    let (server, project) = synced();
    let clone = clone_of(&project, "skilter.lock skills");
    clone.run("sync").exits(0).says("adopted");
    clone.run("verify").exits(0);
    assert!(!server.was_reached());
}

#[test]
fn an_update_shows_the_diff_and_fetches_only_what_changed() {
    let (server, project) = synced();
    let lock = project.read("skilter.lock");
    server.skill("demo", "Second.\n").file("demo/new.md", "New.\n");
    project.run("sync").exits(0).says("unchanged");
    project.run("sync --check").exits(1).says("would update");
    project.run("sync --update --dry-run").exits(0).says("+Second.");
    assert_eq!(project.read("skilter.lock"), lock);
    assert!(project.read(DEMO).ends_with("First.\n"));

    server.forget();
    project.run("sync --update --yes").exits(0).says("-First.\n+Second.").says("added new.md");
    assert_eq!(server.asked("resources/read"), ["skill://demo/SKILL.md", "skill://demo/new.md"]);
    project.run("sync --check").exits(0);

    server.delete("demo/notes.md");
    server.sync(&project, "demo --update --yes").exits(0).says("removed notes.md");
    assert_eq!(project.sh("ls skills/demo"), "SKILL.md\nnew.md\n");
}

#[test]
fn only_what_the_remote_confirms_gone_is_pruned() {
    let (server, project) = synced();
    server.twist(|method, _, reply| {
        if method == "skills/list" {
            *reply = Ok(json!({"skills": []}));
        }
    });
    project.run("sync --prune").exits(0).says("unchanged");
    assert_eq!(server.asked("skills/get"), ["skill://demo/SKILL.md"]);

    server.delete("demo").twist(|method, _, reply| {
        if method == "skills/get" {
            *reply = Err(-32603);
        }
    });
    project.run("sync --prune").exits(2);
    server.twist(|_, _, _| {});
    project.run("sync --update").exits(1).says("--prune");
    project.run("sync --prune --dry-run").exits(0).says("would remove");
    assert!(project.path(DEMO).exists());

    project.run("sync --prune").exits(0).says("removed");
    assert!(!project.path("skills/demo").exists());
    assert!(!project.read("skilter.lock").contains("demo"));
}

#[test]
fn one_skill_is_removed_without_its_remote() {
    let (server, project) = synced();
    server.skill("other", "Body.\n").sync(&project, "other").exits(0);
    server.forget();

    project.run("sync --remove dmeo").exits(2).says("did you mean `demo`");
    project.run("sync --remove other").exits(0);
    assert!(project.path(DEMO).exists() && !project.path(".skilter/remote").exists());
    project.run("sync --remove ./skills/demo/").exits(0);
    assert!(!project.path("skills/demo").exists() && !server.was_reached());
}

#[test]
fn skills_of_one_name_are_kept_apart() {
    let (first, project) = synced();
    let second = Server::start();
    second.skill("demo", "Rival.\n");
    second.sync(&project, "--all --into skills --yes --force").exits(1).says(&first.url);
    assert!(project.read(DEMO).ends_with("First.\n"));

    second.skill("acme/demo", "Third.\n");
    second.sync(&project, "demo").exits(1).says("skill://acme/demo/SKILL.md");
    second.sync(&project, "--all --into more --yes").exits(1).says("would share");
    assert!(!project.path("more").exists());

    first.sync(&project, "--all").exits(0);
    second.sync(&project, "--all").exits(0);
    assert_eq!(project.sh("find .skilter -name SKILL.md").lines().count(), 3);
    project.run("sync --remove demo").exits(1).says("name its folder");
}

#[test]
fn pack_passes_over_synced_skills_unless_they_are_named() {
    let (_server, project) = synced();
    project.skill("skills/own", "Mine.\n");
    project.run("pack").exits(0).says("own@").never_says("demo@");
    project.run("pack skills/demo").exits(0).says("demo@");
}

#[test]
fn a_lock_of_the_first_format_is_read_and_a_later_one_is_not() {
    let project = Project::new();
    project.write("skilter.lock", include_str!("../../format-1/skilter.lock"));
    project.skill("skills/demo", "First.\n").write("skills/demo/notes.md", "Notes.\n");
    project.run("sync").exits(0).says("adopted");

    project.write("skilter.lock", "format = 2\n");
    project.run("sync").exits(2).says("upgrade skilter");
    project.write("skilter.lock", "format = 1\n<<<<<<< HEAD\n");
    project.run("sync").exits(2).says("line 2").says("merge conflict");
}
