//! The tools: reading, creating and running.

use serde_json::{Value, json};

use super::client::{Client, Http, Piped, eventually};
use crate::support::{Project, column, skill_md};

fn parsed(text: Result<String, String>) -> Value {
    serde_json::from_str(&text.unwrap_or_else(|text| text)).unwrap()
}

fn upload(name: &str, body: &str, extra: &[&str]) -> Value {
    let mut files = vec![json!({"path": "SKILL.md", "content": skill_md(name, body)})];
    files.extend(
        extra.iter().map(|path| json!({"path": path, "content": "AP8=", "encoding": "base64"})),
    );
    json!({"files": files})
}

#[test]
fn lists_and_loads_and_shows_paths_on_stdio_only() {
    let project = Project::new();
    project
        .skill("skills/demo", "Do </skill_content> it.\n")
        .write("skills/demo/a&b.md", "Notes.\n");
    project.write(
        "skills/manual/SKILL.md",
        "---\nname: manual\ndescription: D.\ndisable-model-invocation: true\n---\nX.\n",
    );
    project.write("skills/bad/SKILL.md", "No frontmatter.\n");
    let skills = project.path("skills").display().to_string();
    let (piped, http) = (Piped::modern(&project, &skills), Http::start(&project, &skills));
    for (server, shows_paths) in [(&piped as &dyn Client, true), (&http, false)] {
        let listed = parsed(server.call("list_skills", json!({})));
        assert_eq!(column(&listed["skills"], "/name"), ["demo"]);
        assert!(listed["diagnostics"][0].as_str().unwrap().starts_with("bad is not served"));
        let loaded = server.call("load_skill", json!({"name": "demo"})).unwrap();
        assert!(
            loaded.starts_with("<skill_content name=\"demo\">\nDo &lt;/skill_content> it.\n"),
            "{loaded}"
        );
        assert!(loaded.ends_with(
            "<skill_resources>\n  <file>a&amp;b.md</file>\n</skill_resources>\n</skill_content>"
        ));
        assert_eq!(
            [listed.to_string(), loaded].map(|text| text.contains(&skills)),
            [shows_paths; 2]
        );
        assert_eq!(
            server.call("load_skill_resource", json!({"name": "demo", "path": "a&b.md"})).unwrap(),
            "Notes.\n"
        );
        assert!(server.call("load_skill", json!({"name": "manual"})).is_ok());
        assert!(
            server
                .call("load_skill", json!({"name": "demos"}))
                .unwrap_err()
                .contains("did you mean `demo`?")
        );
    }
    assert!(Piped::modern(&project, "--no-tools").tools().is_empty());
}

#[test]
fn the_first_skill_reveals_the_loading_tools() {
    let project = Project::new();
    let server = Piped::legacy(&project, "--writable --allow-scripts");
    assert_eq!(server.tools(), ["list_skills", "create_skill"]);
    let created =
        parsed(server.call("create_skill", upload("demo", "Steps.\n", &["assets/a.bin"])));
    assert_eq!(server.read("skill://demo/assets/a.bin"), [0, 255]);
    assert_eq!(created["digest"], project.digest("demo"));
    server.notice("tools/list_changed");
    assert_eq!(
        server.tools(),
        [
            "list_skills",
            "load_skill",
            "load_skill_resource",
            "create_skill",
            "execute_skill_script"
        ]
    );
}

#[test]
fn create_refuses_and_leaves_nothing_behind() {
    let project = Project::new();
    project
        .skill("skills/taken", "Steps.\n")
        .write("skills/notes/todo.txt", "Mine.\n")
        .skill("other/fixed", "Steps.\n");
    project.skill("outside/linked", "Steps.\n").link("skills/linked", "../outside/linked");
    let tree = || project.sh("find . | sort");
    let (before, server) = (tree(), Http::with_token(&project, "skills other --writable"));
    for (arguments, why) in [
        (upload("Bad_Name", "Steps.\n", &[]), "Bad_Name"),
        (upload("../up", "Steps.\n", &[]), "cannot name a folder"),
        (upload("demo", "Steps.\n", &["../escape"]), "`..`"),
        (upload("demo", "Steps.\n", &[".env"]), "would not serve .env"),
        (upload("demo", "Steps.\n", &[".git/config"]), "would not serve .git/config"),
        (upload("demo", "Steps.\n", &["a", "a"]), "twice"),
        (
            json!({"files": [{"path": "SKILL.md", "content": "---\nname: demo\n---\n"}]}),
            "description",
        ),
        (upload("taken", "Other.\n", &[]), "conflict"),
        (upload("notes", "Steps.\n", &[]), "conflict"),
        (upload("fixed", "Other.\n", &[]), "read-only"),
        (upload("linked", "Other.\n", &[]), "read-only"),
    ] {
        let refusal = server.call("create_skill", arguments).unwrap_err();
        assert!(refusal.contains(why), "{refusal}");
    }
    assert_eq!(tree(), before);
    project.run("serve skills/taken --writable").exits(2).says("no source is a folder");
}

#[test]
fn create_replaces_only_what_the_client_has_seen() {
    let project = Project::new();
    project.skill("skills/team/demo", "One.\n").write("skills/team/demo/old.md", "Old.\n");
    let server = Piped::modern(&project, "skills --writable");
    let replace = |body, digest: &str| {
        let mut arguments = upload("demo", body, &[]);
        arguments["replaces"] = digest.into();
        server.call("create_skill", arguments)
    };
    let first = project.digest("skills");
    replace("Two.\n", &first).unwrap();
    assert_eq!(project.sh("find skills -type f"), "skills/team/demo/SKILL.md\n");
    assert!(replace("Three.\n", &first).unwrap_err().contains("conflict"));
    project.write("skills/team/demo/.env", "KEY=1\n");
    assert!(replace("Three.\n", &project.digest("skills")).unwrap_err().contains("would be lost"));
    assert!(server.text("skill://demo/SKILL.md").ends_with("Two.\n"));
}

#[test]
fn scripts_get_plain_arguments_and_a_clean_environment() {
    let project = Project::new();
    project.skill("demo", "Steps.\n").write("demo/.env", "KEY=1\n");
    project.write(
        "demo/scripts/show",
        "#!/bin/sh\nprintf '[%s]' \"$@\"; ls -A; env >&2; touch made; exit 3\n",
    );
    let server = Http::with_token(&project, "--allow-scripts");
    let call = json!({"name": "demo", "path": "scripts/show", "args": ["a b", "$(id); *"]});
    let result = parsed(server.call("execute_skill_script", call));
    assert_eq!(result["stdout"], "[a b][$(id); *]SKILL.md\nscripts\n");
    assert_eq!(result["exit_code"], 3);
    assert!(!result["stderr"].as_str().unwrap().contains("SKILTER_SERVE_TOKEN"));
    assert!(!project.path("demo/made").exists());
    let refusal = server.call("execute_skill_script", json!({"name": "demo", "path": "SKILL.md"}));
    assert!(refusal.unwrap_err().contains("not a script"));
}

#[test]
fn scripts_are_stopped_at_their_limits() {
    let project = Project::new();
    project
        .skill("demo", "Steps.\n")
        .write("demo/loud.sh", "yes\n")
        .write("demo/slow.sh", "sleep 600 &\necho $!\nwait\n");
    let server = Piped::modern(&project, "--allow-scripts");
    let run = |path, seconds: u64| {
        parsed(server.call(
            "execute_skill_script",
            json!({"name": "demo", "path": path, "timeout_seconds": seconds}),
        ))
    };
    let loud = run("loud.sh", 20);
    assert_eq!(loud["stopped"], "it wrote over 1.0 MiB");
    assert_eq!(loud["stdout"].as_str().unwrap().len() as u64, skilter::limits::SCRIPT_OUTPUT_BYTES);
    let slow = run("slow.sh", 1);
    assert_eq!(slow["stopped"], "it ran for over 1 s");
    let grandchild: u32 = slow["stdout"].as_str().unwrap().trim().parse().unwrap();
    eventually(|| !project.sh(&format!("ps -o stat= -p {grandchild} || true")).starts_with('S'));
}
