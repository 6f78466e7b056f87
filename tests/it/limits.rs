//! Past a limit comes a refusal that names the file, and never a hang or a silent pass.

use axum::Router;
use axum::response::IntoResponse;
use serde_json::{Value, json};
use skilter::limits::SMALL_REPLY_BYTES;

use crate::support::Project;
use crate::sync::server::Server;

/// Each file that is not a skill's own, with a command that reads it.
const READERS: [(&str, &str); 8] = [
    ("skilter.toml", "lint"),
    ("skilter.lock", "sync"),
    ("file.json", "verify --manifest file.json"),
    ("file.json", "lint --baseline file.json"),
    ("file.json", "lint --write-baseline file.json"),
    ("file.md", "catalog --inject file.md"),
    ("file.zip", "lint file.zip"),
    ("demo/.skillignore", "manifest"),
];

#[track_caller]
fn refuses(make: &str, (file, args): (&str, &str), why: &str) {
    let project = Project::with_body("Sort it.\n");
    project.sh(&format!("mkdir .git; touch demo/notes.md; {make} {file}"));
    let run = project.run(args).says(file.rsplit('/').next().unwrap()).says(why);
    assert!(matches!(run.code, Some(1 | 2)), "{run:?}");
}

#[test]
fn a_sparse_file_of_20_gib_is_refused_unread() {
    let sparse = "truncate -s 20G";
    for reader in READERS.into_iter().chain([(".gitignore", "manifest")]) {
        refuses(sparse, reader, "is over");
    }
    refuses(sparse, ("demo/SKILL.md", "pack"), "the most that is read");
}

#[test]
fn a_named_pipe_is_neither_waited_for_nor_replaced() {
    READERS.into_iter().for_each(|reader| refuses("mkfifo", reader, "not a regular file"));
    for command in ["lint", "pack"] {
        refuses("rm demo/SKILL.md; mkfifo", ("demo/SKILL.md", command), "is a pipe");
    }
}

#[test]
fn a_config_that_links_nowhere_is_not_taken_for_none() {
    refuses("ln -s skilter.toml", READERS[0], "symbolic links");
    refuses("ln -s gone", READERS[0], "cannot read");
}

#[test]
fn a_large_reply_is_asked_for_again_whether_json_or_an_event() {
    let (server, size) = (Server::start(), SMALL_REPLY_BYTES as usize);
    server.skill("demo", "Body.\n").file("demo/large.txt", vec![b'x'; size]);
    let origin = server.url.clone();
    let as_events = async move |axum::Json(request): axum::Json<Value>| {
        let client = reqwest::Client::builder().no_proxy().build().unwrap();
        let reply = client.post(origin).json(&request).send().await.unwrap().text().await.unwrap();
        let notice = json!({"jsonrpc": "2.0", "method": "notifications/resources/list_changed"});
        let events = format!("id: 0\ndata:\n\ndata: {notice}\n\ndata: {reply}\n\n");
        ([("content-type", "text/event-stream")], events).into_response()
    };
    let relay = Server::with_routes(|_, _| {
        Router::new().route("/mcp/events", axum::routing::post(as_events))
    });
    for url in [server.url.clone(), format!("{}/events", relay.url)] {
        let project = Project::new();
        server.forget();
        project.run(&format!("sync {url} demo --into skills --yes")).exits(0);
        assert_eq!(project.read("skills/demo/large.txt").len(), size);
        assert_eq!(server.asked("resources/read")[1..], ["skill://demo/large.txt"; 2]);
    }
}
