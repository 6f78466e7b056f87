//! `skilter lsp`, spoken to as an editor would.

use std::io::BufReader;
use std::process::{Child, ChildStdin, ChildStdout, Stdio};

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};
use url::Url;

use crate::support::{Project, skill_md};

const SKILL: &str = "my skills/demo/SKILL.md";
const GUIDE: &str = "my skills/demo/references/the guide.md";

struct Editor {
    project: Project,
    server: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    notifications: Vec<Notification>,
}

impl Editor {
    fn start(config: &str) -> Self {
        let project = Project::new();
        project.write("skilter.toml", config).skill("my skills/demo", "Sort.\n");
        project.write(GUIDE, "# Guide\n\n## Next steps\n").write("my skills/demo/run.sh", "echo\n");
        let mut command = project.command("lsp");
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (input, output) = (server.stdin.take().unwrap(), server.stdout.take().unwrap());
        let output = BufReader::new(output);
        let mut editor = Self { project, server, input, output, notifications: Vec::new() };
        editor.ask("initialize", json!({"capabilities": {}})).unwrap();
        editor.tell("initialized", json!({}));
        editor
    }

    fn uri(&self, file: &str) -> String {
        Url::from_file_path(self.project.path(file)).unwrap().into()
    }

    fn tell(&mut self, method: &str, params: Value) {
        Message::from(Notification::new(method.into(), params)).write(&mut self.input).unwrap();
    }

    fn ask(&mut self, method: &str, params: Value) -> Result<Value, i32> {
        Message::from(Request::new(1.into(), method.into(), params))
            .write(&mut self.input)
            .unwrap();
        loop {
            match Message::read(&mut self.output).unwrap().unwrap() {
                Message::Response(reply) => return reply.response_result.map_err(|e| e.code),
                Message::Notification(notification) => self.notifications.push(notification),
                Message::Request(request) => panic!("{request:?}"),
            }
        }
    }

    fn open(&mut self, file: &str, text: &str) {
        let file =
            json!({"uri": self.uri(file), "languageId": "markdown", "version": 1, "text": text});
        self.tell("textDocument/didOpen", json!({"textDocument": file}));
    }

    fn change(&mut self, file: &str, change: Value) {
        let file = json!({"uri": self.uri(file), "version": 2});
        self.tell(
            "textDocument/didChange",
            json!({"textDocument": file, "contentChanges": [change]}),
        );
    }

    /// What was last published for `file`. Any request is answered after pending findings.
    fn diagnostics(&mut self, file: &str) -> Value {
        assert_eq!(self.ask("no/such/method", json!({})), Err(-32601));
        let mut published = self.notifications.iter().map(|notification| &notification.params);
        published.rfind(|params| params["uri"] == self.uri(file)).unwrap()["diagnostics"].clone()
    }

    /// Opens `text` less its `|`, and asks about the place where that was.
    fn at_cursor(&mut self, method: &str, file: &str, text: &str) -> Value {
        self.open(file, &text.replace('|', ""));
        let before = text.split('|').next().unwrap();
        let character = before.rsplit('\n').next().unwrap().encode_utf16().count();
        let position = json!({"line": before.matches('\n').count(), "character": character});
        let params = json!({"textDocument": {"uri": self.uri(file)}, "position": position});
        self.ask(&format!("textDocument/{method}"), params).unwrap()
    }

    fn offers(&mut self, file: &str, text: &str) -> Vec<String> {
        let items = self.at_cursor("completion", file, text);
        let text = |item: &Value| item["textEdit"]["newText"].as_str().unwrap().to_owned();
        items.as_array().into_iter().flatten().map(text).collect()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

fn range(line: u32, start: u32, end: u32) -> Value {
    json!({"start": {"line": line, "character": start}, "end": {"line": line, "character": end}})
}

#[test]
fn unsaved_text_gets_findings_and_fixes_at_utf16_positions() {
    let mut editor = Editor::start("");
    editor.open(SKILL, &skill_md("demo", "😀é [run](Run.sh)\n").replace('\n', "\r\n"));
    let found = editor.diagnostics(SKILL);
    assert_eq!(found[0]["code"], "wrong-case-reference");
    assert_eq!(found[0]["range"], range(4, 10, 16));

    let context = json!({"diagnostics": found, "only": ["quickfix"]});
    let file = json!({"uri": editor.uri(SKILL)});
    let params = json!({"textDocument": file, "range": range(4, 0, 0), "context": context});
    let actions = editor.ask("textDocument/codeAction", params).unwrap();
    assert_eq!(actions.as_array().unwrap().len(), 1);
    let edit = &actions[0]["edit"]["changes"][editor.uri(SKILL)][0];
    editor.change(SKILL, json!({"range": edit["range"], "text": edit["newText"]}));
    assert_eq!(editor.diagnostics(SKILL), json!([]));

    assert_eq!(editor.ask("shutdown", Value::Null), Ok(Value::Null));
    editor.tell("exit", Value::Null);
    assert!(editor.server.wait().unwrap().success());
}

#[test]
fn an_edit_to_one_file_updates_the_findings_of_another() {
    let mut editor = Editor::start("");
    editor.open(SKILL, &skill_md("demo", "[next](references/the%20guide.md#next-steps)\n"));
    editor.open(GUIDE, "## Next steps\n");
    assert_eq!(editor.diagnostics(SKILL), json!([]));
    editor.change(GUIDE, json!({"text": "## Later\n"}));
    assert_eq!(editor.diagnostics(SKILL)[0]["code"], "broken-anchor");
    editor.tell("textDocument/didClose", json!({"textDocument": {"uri": editor.uri(GUIDE)}}));
    assert_eq!(editor.diagnostics(SKILL), json!([]));
}

#[test]
fn a_skill_that_was_never_saved_is_linted_and_other_markdown_is_not() {
    let mut editor = Editor::start("");
    editor.open("fresh/SKILL.md", &skill_md("other", "Sort.\n"));
    assert_eq!(editor.diagnostics("fresh/SKILL.md")[0]["code"], "name-mismatch");
    editor.project.write("README.md", "");
    editor.open("README.md", "[gone](references/gone.md)");
    assert_eq!(editor.diagnostics("README.md"), json!([]));
}

#[test]
fn fields_are_offered_and_explained_by_target() {
    let mut editor = Editor::start("targets = ['claude-code', 'claude-ai']");
    let keys = editor.offers(SKILL, "---\nname: demo\nde|\n---\n");
    let has = |key: &str| keys.contains(&format!("{key}: "));
    assert!(has("description") && has("effort") && !has("name") && !has("icon"), "{keys:?}");
    assert_eq!(editor.offers(SKILL, "---\nshell: |\n---\n"), ["bash", "powershell"]);
    assert_eq!(editor.offers(SKILL, "---\nname:|\n---\n"), [" demo"]);
    let hover = editor.at_cursor("hover", SKILL, "---\neff|ort: low\n---\n");
    let page = hover["contents"]["value"].as_str().unwrap();
    assert!(
        page.contains("Claude Code") && page.contains("claude.ai refuses the upload"),
        "{page}"
    );
}

#[test]
fn paths_and_anchors_are_offered_and_followed() {
    let mut editor = Editor::start("");
    let page = |body: &str| skill_md("demo", body);
    assert_eq!(editor.offers(SKILL, &page("😀 [a](re|")), ["references/the%20guide.md", "run.sh"]);
    assert_eq!(
        editor.offers(SKILL, &page("[a](references/the%20guide.md#|)")),
        ["guide", "next-steps"]
    );
    assert!(editor.offers(SKILL, &page("Prose (re|")).is_empty());

    let link = page("[ne|xt](references/the%20guide.md#next-steps)");
    let place = editor.at_cursor("definition", SKILL, &link);
    assert_eq!(place, json!({"uri": editor.uri(GUIDE), "range": range(2, 0, 0)}));
    let place = editor.at_cursor("definition", SKILL, &page("Run `sh run|.sh now`."));
    assert_eq!(place["uri"], editor.uri("my skills/demo/run.sh"));
    assert_eq!(editor.offers(GUIDE, "[up](|"), ["../SKILL.md", "../run.sh"]);
}

#[test]
fn any_position_in_odd_text_gets_an_answer() {
    let mut editor = Editor::start("");
    let text = "\u{feff}---\r\nname:é😀\rx: [\n\r\n---\n\r[é](#😀 `\u{0}`](\r\n";
    for text in [text, &text.replace('\0', ""), "", "---"] {
        for at in (0..=text.len()).filter(|at| text.is_char_boundary(*at)) {
            for method in ["completion", "hover", "definition"] {
                editor.at_cursor(method, SKILL, &format!("{}|{}", &text[..at], &text[at..]));
            }
        }
    }
    assert_eq!(editor.ask("textDocument/hover", json!({})), Err(-32602));
}

#[test]
fn a_faulty_config_is_shown_once_and_the_server_recovers() {
    let mut editor = Editor::start("target = []");
    for _ in 0..2 {
        editor.open(SKILL, "");
        assert_eq!(editor.diagnostics(SKILL), json!([]));
    }
    assert_eq!(editor.notifications.iter().filter(|n| n.method == "window/showMessage").count(), 1);
    editor.project.write("skilter.toml", "");
    editor.change(SKILL, json!({"text": "Sort."}));
    assert_eq!(editor.diagnostics(SKILL)[0]["code"], "missing-frontmatter");
}
