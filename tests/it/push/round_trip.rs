//! There and back with one digest, for every remote.

use std::any::TypeId;
use std::time::Duration;

use super::{Reachable, live, on_each, start};
use crate::hosts::{HasMcp, Host, Static, TOKEN};
use crate::support::{Project, Run};

fn write_skills(project: &Project, binary: bool) {
    project.skill("skills/mail", "Sort it.\n").skill("skills/post", "Send it.\n");
    project.write("skills/mail/references/café 1+1.md", "Crème\r\n").write("skills/mail/empty", "");
    project
        .write("skills/mail/scripts/go.sh", "#!/bin/sh\n")
        .chmod("skills/mail/scripts/go.sh", 0o755);
    if binary {
        project.write("skills/mail/assets/x.bin", b"\xFF\xFE\x00\x80");
    }
}

fn assert_same(project: &Project, elsewhere: &Project) {
    for name in ["mail", "post"] {
        let (ours, theirs) = (format!("skills/{name}"), format!("agent/{name}"));
        assert_eq!(project.digest(&ours), elsewhere.digest(&theirs));
    }
    elsewhere.sh("test -x agent/mail/scripts/go.sh");
}

fn push_again_change_and_sync<S: Reachable>() {
    let (project, host) = start::<S>();
    write_skills(&project, TypeId::of::<S>() != TypeId::of::<HasMcp>());
    let push =
        |flags| project.on(&host, &format!("push REMOTE skills --format json {flags}")).exits(0);

    assert_eq!(push("--dry-run").actions(), "create mail, create post");
    assert!(host.take_writes().is_empty() && !project.path("skilter.lock").exists());
    assert_eq!(push("").actions(), "create mail, create post");
    for (path, bytes) in &host.skills()[0].1 {
        assert_eq!(*bytes, std::fs::read(project.path("skills/mail").join(path)).unwrap());
    }
    let writes_a_skill = host.take_writes().len() / 2;

    assert_eq!(push("").actions(), "unchanged mail, unchanged post");
    assert!(host.take_writes().is_empty());

    project.skill("skills/post", "Send it today.\n");
    assert_eq!(push("").actions(), "unchanged mail, update post");
    assert_eq!(host.take_writes().len(), writes_a_skill);
    assert_eq!(host.names(), ["mail", "post"]);
    assert!(live(&host, "post").ends_with("today.\n"));

    let elsewhere = Project::new();
    elsewhere.on(&host, "sync REMOTE --all --into agent --yes").exits(0);
    assert_same(&project, &elsewhere);
    elsewhere.on(&host, "lint REMOTE").exits(0);
    elsewhere.on(&host, "list REMOTE").exits(0).says("mail").says("post");
    project.on(&host, "diff REMOTE skills").exits(0);
    project
        .skill("skills/post", "Later.\n")
        .on(&host, "diff REMOTE skills")
        .exits(1)
        .says("+Later.");
    for project in [project, elsewhere] {
        assert_eq!(project.sh(&format!("grep -rl {TOKEN} .. || true")), "");
    }
}
on_each!(push_again_change_and_sync:
    hasmcp = HasMcp, anthropic = Anthropic, openai = OpenAi, oci = Registry);

#[test]
fn a_site_goes_there_and_back() {
    let project = Project::new();
    write_skills(&project, true);
    let push = || project.run("push site:public --format json").exits(0).actions();
    let files = || project.sh("find public -type f -exec ls -i {} + | sort");

    assert_eq!(push(), "create mail, create post");
    let before = files();
    assert_eq!(push(), "unchanged mail, unchanged post");
    assert_eq!(files(), before);
    project.skill("skills/post", "Send it today.\n");
    assert_eq!(push(), "unchanged mail, update post");
    assert_eq!(files().lines().count(), before.lines().count());

    let web = Host::start(Static(project.root.clone()));
    let sync = |site: &str| {
        let elsewhere = Project::new();
        elsewhere.run(&format!("sync site:{site}/public --all --into agent --yes")).exits(0);
        assert_same(&project, &elsewhere);
    };
    sync(&web.url);
    sync(project.root.to_str().unwrap());
    project.sh("rm -r public/.well-known/agent-skills");
    sync(&web.url);
}

fn a_pin_is_restored_from_an_earlier_version<S: Reachable>() {
    let (project, host) = start::<S>();
    let elsewhere = Project::new();
    project.skill("demo", "One.\n").on(&host, "push REMOTE").exits(0);
    elsewhere.on(&host, "sync REMOTE demo --into agent --yes").exits(0);
    project.skill("demo", "Two.\n").on(&host, "push REMOTE").exits(0);

    elsewhere.sh("rm -r agent");
    elsewhere.on(&host, "sync --yes").exits(0);

    assert!(elsewhere.read("agent/demo/SKILL.md").ends_with("One.\n"));
    elsewhere.on(&host, "sync --check").exits(1);
}
on_each!(a_pin_is_restored_from_an_earlier_version:
    anthropic = Anthropic, openai = OpenAi, oci = Registry);

fn a_snapshot_rolls_back<S: Reachable>() {
    let (project, host) = start::<S>();
    for (version, body) in [("1.0", "One.\n"), ("1.1", "Two.\n")] {
        project.skill("demo", body).run(&format!("pack --version {version}")).exits(0);
        project.on(&host, "push REMOTE demo@latest").exits(0);
    }
    project.sh("rm skilter.lock");

    project.on(&host, "push REMOTE demo@1.0").exits(0).says("1 updated");

    assert!(live(&host, "demo").ends_with("One.\n"));
}
on_each!(a_snapshot_rolls_back: hasmcp = HasMcp, anthropic = Anthropic, openai = OpenAi, oci = Registry);

fn every_page_is_read_and_requests_overlap<S: Reachable>() {
    let (project, host) = start::<S>();
    for number in 0..120 {
        project.skill(&format!("skills/s{number}"), "Hi.\n");
    }
    host.state().latency = Duration::from_millis(20);
    project.on(&host, "push REMOTE").exits(0).says("120 created");
    assert!((2..=16).contains(&host.state().most_at_once));
    host.state().latency = Duration::ZERO;
    host.take_writes();

    project.sh("rm skilter.lock");
    project.on(&host, "push REMOTE").exits(0).says("120 unchanged");

    assert!(host.take_writes().is_empty());
    assert_eq!(
        project.on(&host, "manifest REMOTE").json()["skills"].as_array().unwrap().len(),
        120
    );
}
on_each!(every_page_is_read_and_requests_overlap:
    hasmcp = HasMcp, anthropic = Anthropic, openai = OpenAi, oci = Registry);

fn two_pushes_at_once_make_no_duplicate<S: Reachable>() {
    let (project, host) = start::<S>();
    project.skill("demo", "Hi.\n");
    host.state().latency = Duration::from_millis(50);

    let commands = [(); 2].map(|()| project.command_on(&host, TOKEN, "push REMOTE"));
    std::thread::scope(|scope| {
        for mut command in commands {
            scope.spawn(move || Run::of(&mut command).exits(0));
        }
    });

    assert_eq!(host.take_writes().len(), 1);
}
on_each!(two_pushes_at_once_make_no_duplicate);
