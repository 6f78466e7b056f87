//! The ways of offering skills that no third-party server in tests/interop covers.

use serde_json::{Value, json};

use super::server::Reply;
use super::{DEMO, Server};
use crate::support::Project;

const INSTALL: &str = "--all --into skills --yes --allow-dynamic";

fn without_extension(method: &str, reply: &mut Reply) {
    if let ("server/discover", Ok(found)) = (method, reply) {
        found["capabilities"]["extensions"] = json!({});
    }
}

#[test]
fn a_server_of_the_older_era_is_found_out_and_a_revision_can_be_pinned() {
    let (server, project) = (Server::start(), Project::new());
    server.skill("demo", "Body.\n").sync(&project, "demo --protocol 2025-11-25").exits(0);
    assert!(server.asked("server/discover").is_empty());

    server.twist(|method, _, reply| {
        if method == "server/discover" {
            *reply = Err(-32601);
        }
    });
    project.run("sync --check").exits(0);
    project.run("sync --check --protocol 2026-07-28").exits(2);
    project.run("sync --protocol 2").exits(2).says("2025-11-25");
}

#[test]
fn a_skill_that_the_listing_omits_is_synced_by_its_uri() {
    let (server, project) = (Server::start(), Project::new());
    server.skill("acme/demo", "Body.\n").twist(|method, _, reply| {
        if method == "skills/list" {
            *reply = Ok(json!({"skills": []}));
        }
    });
    server.sync(&project, "demo").exits(2).says("has no skill `demo`");
    server.sync(&project, "skill://acme/demo/SKILL.md --into skills --yes").exits(0);
    project.run("sync --check").exits(0);
}

#[test]
fn a_nested_skill_comes_with_the_outer_one_or_by_itself() {
    let (server, project) = (Server::start(), Project::new());
    server.skill("outer", "Body.\n").skill("outer/inner", "Body.\n");
    server.sync(&project, "inner").exits(0);
    server.sync(&project, "outer").exits(1).says("would contain");
    project.run("sync --remove inner").exits(0);

    server.sync(&project, "--all").exits(0).says("comes as part of");
    server.sync(&project, INSTALL).exits(0);
    assert_eq!(project.sh("ls skills"), "inner\nouter\n");
    project.run("verify").exits(0);
}

#[test]
fn a_dynamic_skill_is_walked_checked_and_measured() {
    let (server, project) = (Server::start(), Project::new());
    server.skill("demo", "Body.\n").file("demo/a/b/c d.md", "Deep.");
    server.twist_entry("demo", |entry| entry["resources"] = json!("dynamic"));

    server.sync(&project, "demo").exits(1).says("--allow-dynamic");
    assert!(server.asked("resources/read").is_empty());
    server.sync(&project, INSTALL).exits(0);
    assert_eq!(project.read("skills/demo/a/b/c d.md"), "Deep.");
    assert!(project.read("skilter.lock").contains("dynamic = true"));

    server.file("demo/a/b/c d.md", "Other.");
    project.sh("rm -r skills");
    project.run("sync").exits(1).says("no longer has the locked bytes");

    server.file("demo/big", vec![0; 16 << 20]);
    project.run("sync --update --yes").exits(1).says("over 16");
    server.twist_entry("demo", |entry| {
        entry["resources"] = json!("dynamic");
        entry["frontmatter"]["description"] = json!("Something else.");
    });
    project.run("sync --update --yes").exits(1).says("`description`");
    assert!(!project.path(DEMO).exists());
}

#[test]
fn plain_resources_count_as_dynamic() {
    let (server, project) = (Server::start(), Project::new());
    server.skill("demo", "Body.\n").file("demo/a/b.md", "B").file("demo-2/stray.md", "");
    server.twist(|method, _, reply| without_extension(method, reply));

    server.sync(&project, "demo").exits(1).says("--allow-dynamic");
    server.sync(&project, INSTALL).exits(0);

    assert_eq!(
        project.sh("find skills -type f | sort"),
        "skills/demo/SKILL.md\nskills/demo/a/b.md\n"
    );
    assert!(server.asked("skills/list").is_empty());
    assert!(server.asked("resources/directory/read").is_empty());
    server.delete("demo/");
    project.run("sync --prune").exits(0).says("removed");
}

#[test]
fn an_early_draft_is_named() {
    let server = Server::start();
    server.file("index.json", "{}").twist(|method, _, reply| without_extension(method, reply));
    server.sync(&Project::new(), "--all").exits(2).says("early draft");
}

fn tool_server(listing: Value) -> Server {
    let content = "<skill_content name=\"demo\">\n# Steps\n\nSkill directory: /srv/demo\n\
        <skill_resources>\n<file>a&amp;b.md</file>\n</skill_resources>\n</skill_content>";
    let server = Server::start();
    server.twist(move |method, params, reply| {
        without_extension(method, reply);
        let tool = |name, properties| json!({"name": name, "inputSchema": {"type": "object", "properties": properties}});
        let text = |text: &str| Ok(json!({"content": [{"type": "text", "text": text}]}));
        *reply = match (method, params["name"].as_str()) {
            ("tools/list", _) => Ok(json!({"tools": [
                tool("list_skills", json!({})),
                tool("load_skill", json!({"name": {}})),
                tool("load_skill_resource", json!({"resource_path": {}, "skill_name": {}})),
            ]})),
            (_, Some("list_skills")) => text(&listing.to_string()),
            (_, Some("load_skill")) if params["arguments"] == json!({"name": "demo"}) => text(content),
            (_, Some("load_skill_resource")) => text(&params["arguments"].to_string()),
            _ => return,
        };
    });
    server
}

#[test]
fn a_skill_is_rebuilt_from_a_server_that_has_only_tools() {
    let project = Project::new();
    let server = tool_server(json!({"skills": [{"name": "demo", "description": "Sorts: mail"}]}));
    server.sync(&project, "demo").exits(1).says("--allow-dynamic");
    server.sync(&project, INSTALL).exits(0);

    assert_eq!(
        project.read(DEMO),
        "---\nname: \"demo\"\ndescription: \"Sorts: mail\"\n---\n# Steps\n"
    );
    assert_eq!(
        project.read("skills/demo/a&b.md"),
        r#"{"skill_name":"demo","resource_path":"a&b.md"}"#
    );
    project.run("sync --check").exits(0);
}

#[test]
fn a_tools_malformed_reply_is_not_an_empty_list_and_its_names_are_not_paths() {
    let project = Project::new();
    tool_server(json!("oops")).sync(&project, INSTALL).exits(2).says("no list of skills");
    tool_server(json!([{"name": "../demo"}]))
        .sync(&project, INSTALL)
        .exits(1)
        .says("cannot name a folder");
    assert_eq!(project.sh("ls"), "");
}

#[test]
fn a_linked_file_that_no_list_names_is_asked_for() {
    let (server, project) = (Server::start(), Project::new());
    server.skill("demo", "[a](a%20b.md) [gone](gone.md)\n").file("demo/a b.md", "A");
    server.twist(|method, _, reply| match reply {
        Ok(list) if method == "resources/list" => {
            list["resources"].as_array_mut().unwrap().truncate(1)
        }
        _ => without_extension(method, reply),
    });
    server.sync(&project, INSTALL).exits(0).says("it has no list of files");
    assert_eq!(project.read("skills/demo/a b.md"), "A");
}
