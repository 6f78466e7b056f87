//! `skilter serve`: what it says on the wire.

mod access;
pub mod client;
mod gateway;
mod push;
mod reload;
mod tools;

use serde_json::{Value, json};

use crate::support::{Project, column, skill_md};
use client::{Client, Http, Piped};

const TUNNEL: &str = "mcp-extensions://io.modelcontextprotocol/skills/";

#[test]
fn lists_what_the_manifest_says_over_both_transports() {
    let project = Project::new();
    project.skill("skills/demo", "Steps.\n").skill("skills/deep/er/other", "Steps.\n");
    project.write("skills/demo/assets/café 1.bin", [0, 159, 146, 150]);
    let expected = project.run("manifest skills/demo skills/deep --format mcp").exits(0).json();
    let (http, modern, legacy) = (
        Http::start(&project, "skills"),
        Piped::modern(&project, "skills"),
        Piped::legacy(&project, "skills"),
    );
    for server in [&http as &dyn Client, &modern, &legacy] {
        assert_eq!(server.ask("skills/list", json!({}))["skills"], expected["skills"]);
        assert_eq!(
            server.ask("skills/get", json!({"uri": "skill://demo/SKILL.md"}))["skill"],
            expected["skills"][0]
        );
        assert_eq!(server.read("skill://demo/assets/caf%C3%A9%201.bin"), [0, 159, 146, 150]);
        let listed = server.ask("resources/directory/read", json!({"uri": "skill://demo"}));
        assert_eq!(
            column(&listed["resources"], "/uri"),
            ["skill://demo/SKILL.md", "skill://demo/assets"]
        );
        assert_eq!(column(&listed["resources"], "/mimeType"), ["text/markdown", "inode/directory"]);
    }
    assert_eq!(legacy.ask("skills/list", json!({})).get("ttlMs"), None);
}

#[test]
fn a_cursor_works_on_another_replica() {
    let project = Project::new();
    for number in 100..200 {
        project.skill(&format!("skills/s{number}"), "Steps.\n");
    }
    let first = Http::start(&project, "skills").ask("skills/list", json!({}));
    let second =
        Http::start(&project, "skills").ask("skills/list", json!({"cursor": first["nextCursor"]}));
    let names = [&first, &second].map(|page| column(&page["skills"], "/frontmatter/name"));
    assert_eq!(
        names,
        [100..150, 150..200].map(|page| page.map(|n| format!("s{n}")).collect::<Vec<_>>())
    );
    assert_eq!(second.get("nextCursor"), None);
}

#[test]
fn errors_have_the_codes_of_their_era() {
    let project = Project::new();
    project.skill("demo", "Steps.\n").write("demo/notes.md", "Notes.\n");
    for (server, not_found) in
        [(Piped::modern(&project, ""), -32602), (Piped::legacy(&project, ""), -32002)]
    {
        assert_eq!(
            server.error_code("resources/read", json!({"uri": "skill://demo/none.md"})),
            not_found
        );
        for (method, params) in [
            ("skills/list", json!({"cursor": "nonsense"})),
            ("skills/get", json!({"uri": "skill://none/SKILL.md"})),
            ("skills/get", json!({"uri": "skill://demo/notes.md"})),
            ("resources/directory/read", json!({"uri": "skill://demo/notes.md"})),
            ("tools/call", json!({"name": "create_skill"})),
            ("tools/call", json!({"name": "execute_skill_script"})),
        ] {
            assert_eq!(server.error_code(method, params), -32602, "{method}");
        }
    }
}

#[test]
fn older_clients_reach_the_extension_through_resources() {
    let project = Project::new();
    project.skill("demo", "Steps.\n");
    let server = Piped::legacy(&project, "");
    let json = |route: &str| {
        serde_json::from_str::<Value>(&server.text(&format!("{TUNNEL}{route}"))).unwrap()
    };
    let file = format!("{TUNNEL}demo/SKILL.md");
    let listed = column(&server.ask("resources/list", json!({}))["resources"], "/uri");
    assert_eq!(
        listed,
        [
            "skill://demo/SKILL.md",
            &file,
            &format!("{TUNNEL}manifest.json"),
            &format!("{TUNNEL}skills/list")
        ]
    );
    let entry = &json("skills/list")["skills"][0];
    assert_eq!(entry["resources"][0]["uri"], file);
    assert_eq!(
        json("skills/get?params=%7B%22uri%22:%22skill://demo/SKILL.md%22%7D")["skill"],
        *entry
    );
    assert_eq!(json("manifest.json")["methodResources"]["skills/list"]["uri"], listed[3]);
    assert_eq!(server.text(&file), skill_md("demo", "Steps.\n"));
    let modern = Piped::modern(&project, "").ask("resources/list", json!({}));
    assert_eq!(column(&modern["resources"], "/uri"), ["skill://demo/SKILL.md"]);
}

#[test]
fn serves_a_mix_of_sources_and_caches_only_what_is_fixed() {
    let project = Project::new();
    project
        .skill("a/packed", "As packed.\n")
        .skill("a/zipped", "Zipped.\n")
        .skill("b/plain", "Plain.\n");
    project.skill("b/unwanted", "Steps.\n").run("pack a --version 1").exits(0);
    project.skill("a/packed", "Edited since.\n");
    let sources = "packed@1 .skilter/store/zipped/1/zipped-1.zip b --skill packed --skill zipped --skill plain";
    let server = Http::start(&project, sources);
    assert_eq!(server.names(), ["packed", "plain", "zipped"]);
    assert!(server.text("skill://packed/SKILL.md").ends_with("As packed.\n"));
    assert_eq!(
        server.error_code("resources/read", json!({"uri": "skill://unwanted/SKILL.md"})),
        -32602
    );
    let hints = |server: Http| {
        let result = server.ask("resources/read", json!({"uri": "skill://packed/SKILL.md"}));
        json!([result["ttlMs"], result["cacheScope"]])
    };
    assert_eq!(hints(server), json!([0, "private"]));
    assert_eq!(hints(Http::start(&project, "packed@1 --public")), json!([60_000, "public"]));
    assert_eq!(hints(Http::with_token(&project, "packed@latest --public")), json!([0, "private"]));
    assert_eq!(hints(Http::start(&project, "packed@1 --public --dynamic")), json!([0, "private"]));
}

#[test]
fn dynamic_skills_are_read_at_each_request() {
    let project = Project::new();
    project.skill("skills/demo", "Blue.\n");
    let server = Http::start(&project, "skills --dynamic");
    assert_eq!(server.ask("skills/list", json!({}))["skills"][0]["resources"], "dynamic");
    project.skill("skills/demo", "Green.\n");
    assert!(server.text("skill://demo/SKILL.md").ends_with("Green.\n"));
    project.write("skills/demo/new.md", "New.\n");
    assert_eq!(server.text("skill://demo/new.md"), "New.\n");
    project.skill("skills/other", "Steps.\n");
    assert!(server.call("load_skill", json!({"name": "other"})).is_ok());
    project.write("skills/demo/SKILL.md", "---\nname: demo\ndescription: Reworded.\n---\nSteps.\n");
    assert_eq!(
        server.ask("skills/list", json!({}))["skills"][0]["frontmatter"]["description"],
        "Reworded."
    );
}

#[test]
fn stops_cleanly() {
    let project = Project::new();
    project.skill("demo", "Steps.\n");
    project.run("serve").exits(0).says("Serving 1 skill");
    project.run("serve missing").exits(2).says("missing");

    let listen = json!({"notifications": {"resourcesListChanged": true}});
    let mut piped = Piped::modern(&project, "");
    piped.begin("subscriptions/listen", listen.clone());
    piped.notice("acknowledged");
    piped.child.stdin.take();
    assert!(piped.child.wait().unwrap().success());

    let mut server = Http::start(&project, "");
    let mut events = client::Events::of(server.request("subscriptions/listen", listen));
    events.until("acknowledged");
    project.sh(&format!("kill -TERM {}", server.child.id()));
    events.until("\"result\"");
    assert!(server.child.wait().unwrap().success());
}
