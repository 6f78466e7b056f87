//! Following changes on disk.

use std::collections::BTreeSet;
use std::fs;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use serde_json::json;
use skilter::digest::Digest;

use super::access::{SECRET, assert_secrets_kept, plant_secrets};
use super::client::{Client, Events, Http, Piped, eventually};
use crate::support::{Project, skill_md};

const DEMO: &str = "skill://demo/SKILL.md";

#[test]
fn clients_of_both_eras_hear_of_a_change() {
    let project = Project::new();
    project.skill("skills/demo", "One.\n").write("skills/demo/same.md", "Same.\n");
    let uris = [DEMO, "skill://demo/same.md"];
    let listen =
        json!({"notifications": {"resourcesListChanged": true, "resourceSubscriptions": uris}});
    let http = Http::start(&project, "skills");
    let mut old_stream = http.legacy_stream();
    let mut new_stream = Events::of(http.request("subscriptions/listen", listen.clone()));
    new_stream.until("acknowledged");
    let (modern, legacy) = (Piped::modern(&project, "skills"), Piped::legacy(&project, "skills"));
    modern.begin("subscriptions/listen", listen);
    modern.notice("acknowledged");
    legacy.ask("resources/subscribe", json!({"uri": DEMO}));

    project.skill("skills/demo", "Two.\n");
    old_stream.until("resources/list_changed");
    let (_, heard) =
        new_stream.until("resources/updated").split_once("resources/list_changed").unwrap();
    assert!(heard.contains(DEMO) && !heard.contains("same.md"), "{heard}");
    for server in [modern, legacy] {
        server.notice("resources/list_changed");
        server.notice("resources/updated");
        assert!(server.text(DEMO).ends_with("Two.\n"));
    }
}

#[test]
fn a_broken_edit_keeps_the_last_good_version() {
    let project = Project::new();
    project
        .skill("skills/demo", "Good, with a [broken link](references/gone.md).\n")
        .write("skills/demo/a.md", "Old.\n");
    project.write("skills/never/SKILL.md", "No frontmatter.\n");
    let server = Http::start(&project, "skills");
    assert_eq!(server.names(), ["demo"]);
    assert!(server.log().contains("skipping never"), "{}", server.log());
    let before = server.ask("skills/list", json!({}));

    project.write("skills/demo/SKILL.md", "---\nname: de").write("skills/demo/a.md", "New.\n");
    eventually(|| server.log().contains("keeping the last good version of demo"));
    assert_eq!(server.ask("skills/list", json!({})), before);
    assert_eq!(server.text("skill://demo/a.md"), "Old.\n");

    project.skill("skills/demo", "Mended.\n").skill("skills/never", "Good at last.\n");
    eventually(|| {
        server.text("skill://demo/a.md") == "New.\n" && server.names() == ["demo", "never"]
    });
    fs::remove_dir_all(project.path("skills/demo")).unwrap();
    eventually(|| server.names() == ["never"]);
}

#[test]
fn follows_links_ignore_files_and_the_latest_snapshot() {
    let project = Project::new();
    project
        .write("skilter.toml", "shared = [\"common/**\"]\n")
        .write("common/a.md", "One.\n")
        .git("init -q");
    project
        .skill("skills/demo", "Steps.\n")
        .link("skills/demo/a.md", "../../common/a.md")
        .write("skills/demo/b.md", "B.\n");
    project.skill("elsewhere/linked", "One.\n").link("skills/linked", "../elsewhere/linked");
    project.skill("work/packed", "One.\n").run("pack work").exits(0);
    let server = Http::start(&project, "skills packed@latest");

    project.write("common/a.md", "Two.\n");
    eventually(|| server.text("skill://demo/a.md") == "Two.\n");
    project.skill("elsewhere/linked", "Two.\n");
    eventually(|| server.text("skill://linked/SKILL.md").ends_with("Two.\n"));
    project.skill("work/packed", "Two.\n").run("pack work").exits(0);
    eventually(|| server.text("skill://packed/SKILL.md").ends_with("Two.\n"));
    project.write("skills/.gitignore", "b.md\n");
    eventually(|| {
        server.error_code("resources/read", json!({"uri": "skill://demo/b.md"})) == -32602
    });
}

#[test]
fn follows_a_source_that_is_a_switched_link() {
    let project = Project::new();
    project.skill("v1/demo", "One.\n").skill("v2/demo", "Two.\n").link("current", "v1");
    let server = Http::start(&project, "current");
    project.link("next", "v2");
    fs::rename(project.path("next"), project.path("current")).unwrap();
    eventually(|| server.text(DEMO).ends_with("Two.\n"));
    project.skill("v2/demo", "Three.\n");
    eventually(|| server.text(DEMO).ends_with("Three.\n"));
}

#[test]
fn a_store_is_served_as_its_latest_snapshots() {
    let project = Project::new();
    project.skill("work/demo", "One.\n").run("pack work --store shelf").exits(0);
    let server = Http::start(&project, "shelf");
    assert!(server.text(DEMO).ends_with("One.\n"));
    project.skill("work/demo", "Two.\n").skill("work/new", "One.\n");
    project.run("pack work --store shelf").exits(0);
    eventually(|| server.text(DEMO).ends_with("Two.\n") && server.names() == ["demo", "new"]);
}

#[test]
fn of_two_skills_with_one_name_neither_wins() {
    let project = Project::new();
    project.skill("a/demo", "Same.\n").skill("b/demo", "Same.\n");
    let server = Http::start(&project, "a b");
    project.skill("a/demo", "Other.\n");
    eventually(|| server.log().contains("share the name `demo`"));
    assert!(server.text(DEMO).ends_with("Same.\n"));
    assert!(Http::start(&project, "a b").names().is_empty());
}

#[test]
fn bytes_match_their_digests_and_secrets_stay_while_files_change() {
    const VERSIONS: usize = 12;
    let project = Project::new();
    // Written in place and large, so that the server can meet a file half saved.
    let save = |version: usize| {
        let text = format!("Version {version}.\n").repeat(5000);
        project
            .write("skills/demo/data.txt", &text)
            .write("skills/demo/SKILL.md", skill_md("demo", &text));
    };
    save(0);
    plant_secrets(&project);
    let server = Http::with_token(&project, "skills --allow-scripts");
    let entry = || server.ask("skills/get", json!({"uri": DEMO}))["skill"]["resources"].take();
    let done = AtomicBool::new(false);

    let read = || {
        let mut checked = BTreeSet::new();
        while !done.load(Relaxed) {
            let before = entry();
            let by_tool = server
                .call("load_skill_resource", json!({"name": "demo", "path": "data.txt"}))
                .unwrap();
            let replies = [
                (1, server.read(DEMO)),
                (2, server.read("skill://demo/data.txt")),
                (2, by_tool.into()),
            ];
            // No version comes twice, so equal entries mean that it was the published one throughout.
            if before == entry() {
                for (index, bytes) in replies {
                    assert_eq!(before[index]["digest"], Digest::of(&bytes).to_string());
                    assert_eq!(before[index]["size"], bytes.len());
                    assert!(!String::from_utf8_lossy(&bytes).contains(SECRET));
                }
                checked.insert(before.to_string());
            }
        }
        checked.len()
    };
    std::thread::scope(|scope| {
        let readers = [scope.spawn(read), scope.spawn(read)];
        let prober = scope.spawn(|| assert_secrets_kept(&project, &server));
        for version in 1..=VERSIONS {
            std::thread::sleep(Duration::from_millis(60 + 20 * version as u64));
            if version % 4 == 1 {
                // For a moment, a served file is a link to a secret.
                project.sh("ln -sf ../../outside.sh skills/demo/data.txt; sleep 0.15; rm skills/demo/data.txt");
            }
            save(version);
        }
        let last = scope
            .spawn(|| eventually(|| server.text(DEMO).contains(&format!("Version {VERSIONS}."))))
            .join();
        done.store(true, Relaxed);
        last.and(prober.join()).unwrap();
        assert!(readers.map(|reader| reader.join().unwrap()).iter().all(|versions| *versions > 1));
    });
    assert_secrets_kept(&project, &server);
}

#[test]
fn a_file_that_git_comes_to_ignore_is_no_longer_served() {
    let project = Project::new();
    project.skill("skills/demo", "Steps.\n").write("skills/demo/run.log", "private").git("init -q");
    let server = Http::start(&project, "skills");
    assert_eq!(server.text("skill://demo/run.log"), "private");
    project.write(".gitignore", "*.log\n");
    eventually(|| {
        server.send("resources/read", json!({"uri": "skill://demo/run.log"}))["error"].is_object()
    });
}
