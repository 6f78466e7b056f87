//! A config and a lock from someone else's repository, and the credentials that they could reach.

use super::{DEMO, Server, clone_of, synced};
use crate::support::Project;

/// A clone whose lock has the same pin, with one text in place of another.
fn tampered(project: &Project, old: &str, new: &str) -> Project {
    let clone = Project::new();
    clone.write("skilter.lock", project.read("skilter.lock").replace(old, new));
    clone
}

#[test]
fn a_command_in_the_lock_or_the_config_needs_consent() {
    let (server, project) = synced();
    let clone = tampered(&project, &server.url, "stdio:touch ran");
    clone.write("skilter.toml", "[remotes.team]\nurl = \"stdio:touch ran\"\n");
    for args in [
        "sync --yes --force",
        "sync --check",
        "sync --dry-run",
        "sync team --all --yes",
        "lint team",
        "list team",
    ] {
        clone.run(args).exits(2).says("run `touch ran`").says("--trust");
        assert!(!clone.path("ran").exists(), "{args}");
    }

    clone.run("sync --trust").exits(2);
    clone.sh("rm ran");
    clone.run("sync").exits(2).never_says("--trust");
    clone.sh("rm ran");

    clone.write("skilter.toml", "[remotes.team]\nurl = \"stdio:touch ran again\"\n");
    clone.run("lint team").exits(2).says("--trust");
    assert!(!clone.path("ran").exists());
}

#[test]
fn a_command_that_was_typed_is_run_again_from_the_same_folder() {
    let project = Project::new();
    project.write("skilter.toml", "").skill("sub/source/demo", "Body.\n");
    project.sh("cd sub; $SKILTER sync \"stdio:$SKILTER serve source\" demo --into ../skills --yes; rm -r ../skills");
    project.run("sync").exits(0);
    assert!(project.path(DEMO).exists());
    clone_of(&project, "skilter.lock sub").run("sync --yes").exits(2).says("--trust");
}

#[test]
fn a_variable_goes_to_an_origin_only_with_consent() {
    let (server, other, project) = (Server::start(), Server::start(), Project::new());
    server.skill("demo", "Body.\n");
    let config = |url| {
        format!("[remotes.team]\nurl = \"{url}\"\ntoken-env = \"KEY\"\ntoken-header = \"x-key\"\n")
    };
    project.write("skilter.toml", config(&server.url));

    project.run_with("sync team demo --yes", "KEY", "hunter22").exits(2).says("send $KEY to");
    assert!(!server.was_reached());
    project.run_with("sync team demo --trust", "KEY", "hunter22").exits(0);
    project.run_with("sync --check", "KEY", "hunter22").exits(0);
    assert_eq!(server.header("x-key"), ["hunter22"]);
    assert_eq!(server.header("authorization"), [""]);
    assert!(project.path(".skilter/remote/team/demo").exists());
    assert_eq!(project.sh("grep -rl hunter22 .. || true"), "");
    project.run("sync --check").exits(2).says("KEY");

    project.write("skilter.toml", config(&other.url));
    project.run_with("sync --check", "KEY", "hunter22").exits(2).says("--trust");
    project.write("skilter.toml", format!("[remotes.team]\nurl = \"{}\"\n", other.url));
    project.run_with("sync team demo", "SKILTER_TOKEN", "hunter22").exits(2).says("--trust");
    assert!(!other.was_reached());
}

#[test]
fn the_token_and_headers_are_only_for_a_remote_on_the_command_line() {
    let (server, project) = synced();
    let header = "--check --header 'X-Key: hunter33'";
    project.run_with(&format!("sync {header}"), "SKILTER_TOKEN", "hunter22").exits(0);
    assert_eq!([server.header("authorization"), server.header("x-key")], [[""], [""]]);

    server.forget();
    project
        .run_with(&format!("sync {} {header}", server.url), "SKILTER_TOKEN", "hunter22")
        .exits(0);
    assert_eq!(server.header("authorization"), ["Bearer hunter22"]);
    assert_eq!(server.header("x-key"), ["hunter33"]);

    project.run("sync --header hunter33").exits(2).never_says("hunter33");
    project
        .run(&format!("sync {}?api_key=hunter22 demo", server.url))
        .exits(2)
        .never_says("hunter22");
}

#[test]
fn a_redirect_is_followed_only_within_the_origin() {
    let other = Server::start();
    let target = other.url.clone();
    let server = Server::with_routes(|_, _| {
        let moved = async move || axum::response::Redirect::temporary(&target);
        let near = async || axum::response::Redirect::temporary("/mcp");
        axum::Router::new()
            .route("/mcp-old", axum::routing::any(moved))
            .route("/mcp/", axum::routing::any(near))
    });
    Project::new()
        .run(&format!("sync {}-old --all --header 'X-Key: hunter33'", server.url))
        .exits(2);
    assert!(!other.was_reached());
    Project::new().run(&format!("sync {}/ demo", server.skill("demo", "Body.\n").url)).exits(0);
}

#[test]
fn a_lock_writes_nowhere_outside_the_project_or_inside_git() {
    let (_server, project) = synced();
    let elsewhere = Project::new();
    let absolute = format!("{}/demo", elsewhere.root.display());
    for key in [
        "../demo",
        "a/../../demo",
        &absolute,
        "out/demo",
        ".git/hooks/demo",
        ".GIT/demo",
        "hooks/demo",
        "src",
        "",
    ] {
        let clone = tampered(&project, "skills/demo", key);
        clone.write(".git/hooks/keep", "").write("src/main.rs", "");
        clone.link("out", elsewhere.root.to_str().unwrap()).link("hooks", ".git/hooks");

        clone.run("sync --yes --force --trust").exits(1);
        clone.run("sync --remove demo --force").exits(1);

        assert_eq!(clone.sh("find .. -name SKILL.md"), "", "{key}");
        assert!(clone.path("src/main.rs").exists());
    }
    assert_eq!(elsewhere.sh("ls -A"), "");
}

#[test]
fn a_lock_cannot_claim_a_folder_that_is_no_skill() {
    let (_server, project) = synced();
    let clone = clone_of(&project, "skilter.lock");
    clone.write("skills/demo/thesis.md", "Mine.");
    clone.run("sync --yes --force").exits(1);
    clone.run("sync --remove demo --force").exits(1);
    assert_eq!(clone.read("skills/demo/thesis.md"), "Mine.");
}

#[test]
fn links_in_a_project_lead_neither_outside_nor_around_approval() {
    let (server, project, elsewhere) = (Server::start(), Project::new(), Project::new());
    let outside = elsewhere.root.to_str().unwrap();
    server.skill("demo", "Body.\n");
    project.link(".claude", outside).link(".skilter", outside);
    server.sync(&project, "demo --agent claude-code --yes").exits(1).says("outside the project");
    server.sync(&project, "demo").exits(1).says("outside the project");

    project.sh("rm .skilter; mkdir -p .agents/skills");
    project.link(".skilter/remote", "../.agents/skills");
    server.sync(&project, "demo").exits(1).says("approval");

    elsewhere.write("notes", "Mine.");
    project.link("skilter.lock", &format!("{outside}/notes"));
    server.sync(&project, "demo --yes").exits(2);
    assert_eq!(elsewhere.sh("ls -A; cat notes"), "notes\nMine.");
}

#[test]
fn the_user_can_choose_a_folder_outside() {
    let (server, project) = (Server::start(), Project::new());
    server.skill("demo", "First.\n").sync(&project, "demo --into ../home/skills --yes").exits(0);
    server.skill("demo", "Second.\n");
    project.run("sync --update --yes").exits(0);
    assert!(project.read(project.home.join(DEMO)).ends_with("Second.\n"));
    clone_of(&project, "skilter.lock").run("sync --yes").exits(1).says("outside the project");
}
