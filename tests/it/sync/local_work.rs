//! Nothing that a person made is lost.

use std::process::Stdio;
use std::time::Duration;

use super::{DEMO, Server, clone_of, synced};
use crate::support::{Project, skill_md};

#[test]
fn an_edit_survives_everything_but_force() {
    let (server, project) = synced();
    project.write(DEMO, skill_md("demo", "Mine.\n"));
    server.skill("demo", "Second.\n");
    let lock = project.read("skilter.lock");

    for args in ["sync", "sync --update --yes", "sync --remove demo", "sync --check", "verify"] {
        project.run(args).exits(1).says("changed SKILL.md");
    }
    server.sync(&project, "--all --into skills --yes").exits(1).says("changed SKILL.md");
    assert!(project.read(DEMO).ends_with("Mine.\n"));
    assert_eq!(project.read("skilter.lock"), lock);

    project.run("sync --update --yes --force").exits(0);
    assert!(project.read(DEMO).ends_with("Second.\n"));
}

#[test]
fn an_edit_made_during_the_download_survives() {
    let (server, project) = synced();
    let file = project.path("skills/demo/late.md");
    server.skill("demo", "Second.\n").twist(move |method, _, _| {
        if method == "resources/read" {
            std::fs::write(&file, "Mine.").unwrap();
        }
    });
    project.run("sync --update --yes").exits(1).says("added late.md");
    assert_eq!(project.read("skills/demo/late.md"), "Mine.");
}

#[test]
fn an_extra_file_is_drift_and_debris_is_not() {
    let (server, project) = synced();
    project.write("skills/demo/__pycache__/a.pyc", "").write("skills/demo/.DS_Store", "");
    project.run("verify").exits(0);

    server.delete("demo");
    for extra in ["todo.md", ".env", ".git/HEAD", "new\nline"] {
        project.write(format!("skills/demo/{extra}"), "Mine.");
        project.run("sync --prune").exits(1).says("added");
        assert_eq!(project.read(format!("skills/demo/{extra}")), "Mine.");
        project.sh("cd skills/demo; rm -rf todo.md .env .git new?line");
    }
    project.link("skills/demo/shortcut", "notes.md");
    project.run("sync --prune").exits(1).says("added shortcut");
    project.run("sync --prune --force").exits(0);
}

#[test]
fn a_missing_file_is_put_back() {
    let (server, project) = synced();
    project.sh("rm skills/demo/notes.md");
    project.run("verify").exits(1).says("removed notes.md").says("run `skilter sync`");
    project.run("sync").exits(0).says("restored");
    assert_eq!(server.asked("resources/read"), ["skill://demo/notes.md"]);
}

#[test]
fn a_local_skill_wins() {
    let (server, project) = (Server::start(), Project::new());
    server.skill("demo", "Remote.\n").skill("other", "Remote.\n");
    project.skill("skills/demo", "Mine.\n");

    server.sync(&project, "--all --into skills --yes").exits(0).says("local folder");
    server.sync(&project, "demo --into skills --yes --force").exits(1).says("local folder");

    assert!(project.read(DEMO).ends_with("Mine.\n"));
    assert!(
        project.path("skills/other").exists() && !project.read("skilter.lock").contains("demo")
    );
}

#[test]
fn a_link_at_the_destination_is_left_alone() {
    let (server, project) = synced();
    project.sh("mv skills/demo source");
    project.link("skills/demo", "../source").link("more/demo", "../source");
    server.skill("demo", "Second.\n");

    project.run("sync --update --yes --force").exits(1).says("a link");
    server.sync(&project, "demo --into more --yes --force").exits(1).says("a link");
    project.run("sync --remove demo").exits(0).says("unpinned");

    assert!(project.path("skills/demo").is_symlink());
    assert!(project.read("source/SKILL.md").ends_with("First.\n"));
}

#[test]
fn the_served_folder_itself_is_never_written_or_removed() {
    let project = Project::new();
    project.skill("skills/demo", "First.\n");
    let sync =
        format!("sync 'stdio:{} serve skills' --all --into skills --yes", crate::support::SKILTER);
    let inode = || project.sh("ls -di skills/demo");
    let before = inode();

    project.run(&sync).exits(0).says("adopted");
    project.skill("skills/demo", "Second.\n");
    project.run("sync --force").exits(1).says("no longer has the locked bytes");
    project.run("sync --update").exits(0).says("adopted");
    project.run("sync --remove demo --force").exits(0).says("unpinned");

    assert!(project.read(DEMO).ends_with("Second.\n"));
    assert_eq!(inode(), before);
}

#[test]
fn syncs_at_once_all_end_up_in_the_lock() {
    let (server, project) = (Server::start(), Project::new());
    let names = ["a", "b", "c", "a", "b", "c"];
    let start = |name| {
        server.skill(name, "Body.\n");
        let mut command =
            project.command(&format!("sync {} {name} --into skills --yes -q", server.url));
        command.stdout(Stdio::null()).spawn().unwrap()
    };
    for mut run in names.map(start) {
        assert!(run.wait().unwrap().success());
    }
    assert_eq!(project.run("sync --check").exits(0).stdout.matches("unchanged").count(), 3);
}

#[test]
fn a_pin_moved_by_a_pull_is_an_update_and_not_an_edit() {
    let (server, project) = synced();
    project.git("init -qb main; echo skills >.gitignore; git add -A");
    project.git("commit -qm one");
    let teammate = Project::new();
    teammate.git(&format!("clone -q '{}' .", project.root.display()));
    teammate.run("sync --yes").exits(0);

    server.skill("demo", "Second.\n");
    project.run("sync --update --yes").exits(0);
    project.git("commit -qam two");
    teammate.git("pull -q");

    teammate.run("sync").exits(1).says("approval").never_says("local changes");
    teammate.run("sync --yes").exits(0).says("updated");
    assert!(teammate.read(DEMO).ends_with("Second.\n"));

    project.run("sync --remove demo").exits(0);
    project.git("commit -qam three");
    teammate.git("pull -q");
    teammate.run("sync").exits(0).says("no longer locked");
    teammate.run("sync --remove demo").exits(0);
    assert!(!teammate.path(DEMO).exists());
}

#[test]
fn converted_line_ends_are_named_and_the_advice_mends_them() {
    let (_server, project) = synced();
    project.git("init -qb main; git add -A");
    project.git("commit -qm one");
    let checkout = || {
        let clone = Project::new();
        clone.git(&format!("clone -q -c core.autocrlf=true '{}' .", project.root.display()));
        clone
    };
    for args in ["verify", "sync"] {
        checkout()
            .run(args)
            .exits(1)
            .says("only the line ends")
            .says("`* -text` to .gitattributes");
    }

    project.write(".gitattributes", "* -text\n").git("add -A");
    project.git("commit -qm two");
    checkout().run("verify").exits(0);
}

#[test]
fn a_differing_copy_that_this_machine_did_not_install_needs_force() {
    let (_server, project) = synced();
    let clone = clone_of(&project, "skilter.lock");
    clone.skill("skills/demo", "Mine.\n");
    clone.run("sync --yes").exits(1).says("did not install");
    clone.run("sync --yes --force").exits(0);
    clone.run("verify").exits(0);
}

#[test]
fn a_killed_update_leaves_whole_skills_and_the_next_run_finishes() {
    let (server, project) = synced();
    for round in 0..24_u64 {
        let text = format!("Round {round}.\n");
        server.skill("demo", &text).file("demo/notes.md", text);
        let mut command = project.command("sync --update --yes -q");
        let mut run = command.stdout(Stdio::null()).spawn().unwrap();
        std::thread::sleep(Duration::from_millis(round * 2));
        run.kill().unwrap();
        run.wait().unwrap();

        assert!(round == 0 || project.read(DEMO).ends_with(&project.read("skills/demo/notes.md")));
        project.run("sync --update --yes").exits(0);
        assert_eq!(
            project.sh("ls -A . skills"),
            ".:\n.skilter\nskills\nskilter.lock\n\nskills:\ndemo\n"
        );
    }
    project.run("sync --check").exits(0);
}
