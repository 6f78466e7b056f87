//! Skills that go to `skilter serve --writable` and come back.

use super::client::{Client, Http, TOKEN, eventually};
use crate::support::{Project, Run};

fn with_token(project: &Project, args: &str) -> Run {
    project.run_with(args, "SKILTER_TOKEN", TOKEN)
}

#[test]
fn every_file_makes_the_round_trip() {
    let (author, host, reader) = (Project::new(), Project::new(), Project::new());
    author
        .skill("demo", "Steps.\r\n")
        .write("demo/assets/café 1.bin", [0, 255, 10])
        .write("demo/empty", "");
    author.write("demo/run.sh", "#!/bin/sh\n").chmod("demo/run.sh", 0o755);
    for number in 0..20 {
        author.skill(&format!("more-{number}"), "Steps.\n");
    }
    let server = Http::with_token(&host, "--writable");
    author.run(&format!("push {}", server.url)).exits(2);
    with_token(&author, &format!("push {}", server.url)).exits(0);
    assert_eq!(host.run("manifest").exits(0).json(), author.run("manifest").exits(0).json());

    let inode = host.sh("ls -di demo");
    with_token(&author, &format!("push {}", server.url)).exits(0);
    assert_eq!(host.sh("ls -di demo"), inode, "an unchanged skill was written again");
    with_token(&reader, &format!("sync {} demo --into back --yes", server.url)).exits(0);
    assert_eq!(reader.digest("back/demo"), author.digest("demo"));
}

#[test]
fn an_edit_on_the_server_is_a_conflict() {
    for flags in ["--writable", "--writable --dynamic"] {
        let (author, host) = (Project::new(), Project::new());
        let server = Http::with_token(&host, flags);
        let push = |options: &str| with_token(&author, &format!("push {} {options}", server.url));
        for body in ["One.\n", "Two.\n"] {
            author.skill("demo", body);
            push("").exits(0);
            assert_eq!(host.digest("demo"), author.digest("demo"));
        }
        host.skill("demo", "Theirs.\n");
        eventually(|| server.text("skill://demo/SKILL.md").ends_with("Theirs.\n"));
        author.skill("demo", "Three.\n");
        push("").exits(1).says("conflict");
        assert!(host.read("demo/SKILL.md").ends_with("Theirs.\n"));
        push("--force").exits(0);
        assert_eq!(host.digest("demo"), author.digest("demo"));
    }
}

#[test]
fn a_read_only_server_says_what_it_lacks() {
    let project = Project::new();
    project.skill("ours/demo", "Steps.\n").write("theirs/.keep", "");
    let server = Http::start(&project, "theirs");
    project.run(&format!("push {} ours", server.url)).exits(2).says("--writable");
    project.run(&format!("push {} ours --prune", server.url)).exits(2).says("no way to delete");
}

#[test]
fn a_credential_in_the_address_stays_out_of_the_lock() {
    let (author, host) = (Project::new(), Project::new());
    let server = Http::with_token(&host, "--writable");
    author.skill("demo", "Steps.\n");
    with_token(&author, &format!("push {}?api_key=hunter2", server.url))
        .exits(2)
        .never_says("hunter2");
    assert!(!author.path("skilter.lock").exists());
}
