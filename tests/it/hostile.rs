//! Hostile text stays text, wherever it is written.

use serde_json::json;

use crate::support::Project;
use crate::sync::server::Server;

/// Codes for a terminal, and a new line that poses as a command, a table, an element or a header.
const HOSTILE: &str =
    "x\u{1b}[2J\u{9b}2J\u{7}\u{202e}\r\n::forged::\"]\n[forged]<forged>\r\nForged: 1";

#[test]
fn hostile_text_stays_text() {
    let project = Project::new();
    let quoted =
        json!(HOSTILE).to_string().replace('\u{9b}', "\\x9b").replace('\u{202e}', "\\u202e");
    let skill = |name: &str| format!("---\nname: {name}\ndescription: {quoted}\n---\n");
    project.write(format!("good/{HOSTILE}/demo/SKILL.md"), skill("demo") + "Sort it.\n");
    project.skill("good/plain", "Sort it.\n");
    project.write(format!("bad/{HOSTILE}/SKILL.md"), skill(&quoted) + HOSTILE);
    project
        .write(format!("bad/{HOSTILE}/{HOSTILE}"), "")
        .write("bad/demo/SKILL.md", skill("demo") + HOSTILE);
    let server = Server::start();
    server.file("demo/SKILL.md", skill("demo") + "Sort it.\n").file("demo/\"]'#.md", "");
    server
        .file("named/SKILL.md", skill(&quoted))
        .skill("path", "")
        .file(&format!("path/{HOSTILE}"), "");
    project.write("fails.sh", format!("printf %s '{HOSTILE}' >&2"));

    let mut commands = vec!["list 'stdio:sh fails.sh'".to_owned(), "diff good bad".into()];
    for source in ["good", "bad", &server.url] {
        for (command, formats) in [
            ("lint -v", "human concise json sarif github gitlab"),
            ("manifest", "json mcp sha256sum"),
            ("catalog", "prompt xml json"),
            ("list", "human json"),
            ("pack", "human json"),
            ("push site:public", "human json"),
        ] {
            commands.extend(
                formats.split(' ').map(|format| format!("{command} {source} --format {format}")),
            );
        }
    }
    commands.push(format!("sync {} --all --into agent --yes", server.url));
    for args in commands {
        let run = project.run(&args);
        assert!(matches!(run.code, Some(0..=2)), "{args}: {run:?}");
        let shown = format!("{}{}", run.stdout, run.stderr);
        assert!(!shown.contains(['\u{1b}', '\u{9b}', '\u{7}', '\u{202e}']), "{args}: {shown:?}");
        let is_forged =
            |line: &str| line.trim_start().starts_with("::forged") || line.starts_with("[forged");
        assert!(!shown.split(['\r', '\n']).any(is_forged), "{args}: {shown}");
        if args.starts_with("catalog") && !args.ends_with("json") {
            assert!(!run.stdout.contains("<forged>"), "{args}: {shown}");
        } else if args.ends_with("json") && !run.stdout.is_empty() {
            run.json();
        }
    }

    let manifest = project.run("manifest good --skill demo").json();
    assert_eq!(manifest["skills"][0]["frontmatter"]["description"], HOSTILE);
    let lock: toml::Table = project.read("skilter.lock").parse().unwrap();
    assert!(lock["synced"]["agent/demo"]["files"].get("\"]'#.md").is_some());
    let folder = lock["pushed"]["site:public"]["demo"]["folder"].as_str().unwrap();
    assert_eq!(folder, format!("good/{HOSTILE}/demo"));

    let mut command = project.command(&format!("list {}", server.url));
    crate::support::Run::of(command.args(["--header", &format!("Name: {HOSTILE}")])).exits(2);
    let uri = format!("skill://{HOSTILE}/SKILL.md");
    project.command(&format!("sync {}", server.url)).arg(uri).output().unwrap();
    assert_eq!(server.header("forged"), [""]);
}
