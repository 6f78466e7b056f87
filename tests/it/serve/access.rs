//! Who may ask, and what nobody may read.

use serde_json::json;

use super::TUNNEL;
use super::client::{Client, Http, TOKEN, status};
use crate::support::Project;

pub const SECRET: &str = "not-for-clients";

/// Puts files that are no part of `skills/demo` in it and around it.
pub fn plant_secrets(project: &Project) {
    let script = format!("#!/bin/sh\necho {SECRET}\n");
    project.write("skills/demo/.skillignore", "private.sh\n");
    for path in ["outside.sh", "skills/beside.sh", "skills/demo/.env", "skills/demo/private.sh"] {
        project.write(path, &script);
    }
    project.skill("skills/linker", "Steps.\n").link("skills/linker/link.sh", "../../outside.sh");
}

/// Asks for each planted file by every method and tool.
pub fn assert_secrets_kept(project: &Project, server: &Http) {
    let absolute = project.path("outside.sh").display().to_string();
    let paths =
        [".env", "%2Eenv", "private.sh", "link.sh", "..", "../beside.sh", "../../outside.sh"];
    for name in ["demo", "linker"] {
        for path in paths.into_iter().chain(["%2E%2E%2Fbeside.sh", "..\\beside.sh", &absolute]) {
            let uri = format!("skill://{name}/{path}");
            for (method, uri) in [
                ("resources/read", uri.clone()),
                ("resources/read", format!("{TUNNEL}{name}/{path}")),
                ("resources/read", format!("file://{absolute}")),
                ("resources/directory/read", uri.clone()),
                ("skills/get", format!("{uri}/SKILL.md")),
            ] {
                assert_eq!(
                    server.error_code(method, json!({"uri": uri})),
                    -32602,
                    "{method} {uri}"
                );
            }
            for tool in ["load_skill_resource", "execute_skill_script"] {
                let refusal = server.call(tool, json!({"name": name, "path": path})).unwrap_err();
                assert!(!refusal.contains(SECRET), "{tool} {path}");
            }
            assert!(server.call("load_skill", json!({"name": format!("{name}/{path}")})).is_err());
        }
    }
}

#[test]
fn every_request_needs_the_token() {
    let project = Project::new();
    project.skill("skills/demo", "Steps.\n");
    let server = Http::with_token(&project, "skills");
    let uri = json!({"uri": "skill://demo/SKILL.md"});
    for (method, params) in [
        ("server/discover", json!({})),
        ("skills/list", json!({})),
        ("skills/get", uri.clone()),
        ("resources/read", uri),
        ("tools/call", json!({"name": "list_skills"})),
    ] {
        let request = || server.request(method, params.clone());
        let statuses =
            [request(), request().bearer_auth("wrong"), request().bearer_auth(TOKEN)].map(status);
        assert_eq!(statuses, [401, 401, 200], "{method}");
    }
    assert!(!server.log().contains(TOKEN));
}

#[test]
fn refuses_to_start_exposed() {
    let project = Project::new();
    for args in ["0.0.0.0:0", "0 --writable", "0 --allow-scripts", "0 --writable --public"] {
        let mut command = project.command(&format!("serve --http {args}"));
        crate::support::Run::of(command.env("SKILTER_SERVE_TOKEN", ""))
            .exits(2)
            .says("SKILTER_SERVE_TOKEN");
    }
}

#[test]
fn checks_origin_host_and_size() {
    let project = Project::new();
    let server =
        Http::start(&project, "--allow-host skills.example --allow-origin https://app.example:443");
    for (header, value, expected) in [
        ("origin", "http://localhost:6274", 200),
        ("origin", "https://app.example", 200),
        ("origin", "https://other.example", 403),
        ("origin", "null", 403),
        ("host", "skills.example", 200),
        ("host", "other.example", 403),
    ] {
        assert_eq!(
            status(server.request("skills/list", json!({})).header(header, value)),
            expected,
            "{value}"
        );
    }
    let padding = "x".repeat(skilter::limits::REQUEST_BYTES);
    assert_eq!(status(server.request("skills/list", json!({"cursor": padding}))), 413);
}
