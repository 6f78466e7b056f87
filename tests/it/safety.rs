use crate::support::Project;

/// Random-looking characters, built here so that no scanner takes this file for a leak.
fn noise(length: usize) -> String {
    let alphabet = b"q7Zk2Lw9RbT4xMp8VnC3hJd6YsF5gAu1EoK0rWt";
    (0..length).map(|index| alphabet[(index * 7 + index / 39) % alphabet.len()] as char).collect()
}

#[test]
fn credentials_are_found_in_any_text_file_and_never_shown() {
    let (begin, end) = ("-----BEGIN RSA PRIVATE KEY-----", "-----END RSA PRIVATE KEY-----");
    let secrets = [
        format!("ghp_{}", noise(36)),
        format!("AKIA{}", noise(16).to_uppercase()),
        format!("sk-ant-api03-{}", noise(95)),
        format!("sk-{}T3BlbkFJ{}", noise(20), noise(20)),
        format!("xoxb-123456789012-1234567890123-{}", noise(24)),
        format!("{begin}\n{}\n{}\n{end}", noise(64), noise(64)),
        format!("{begin}\\n{}\\n{}\\n{end}", noise(64), noise(64)),
        format!("\"{begin}\\n\" +\n  \"{}\\n\" +\n  \"{end}\"", noise(64)),
        format!("\n# {begin}\n# {}\n# {end}", noise(64)),
    ];
    for secret in secrets {
        let project = Project::with_body("Sort it.\n");
        project.write("demo/scripts/go.py", format!("key = '{secret}'\n"));
        assert_eq!(project.verdicts(""), ["error exposed-secret"], "{secret}");
        for args in ["lint", "lint --format json", "pack"] {
            project.run(args).exits(1).never_says(&noise(12)).never_says(&noise(12).to_uppercase());
        }
    }
}

#[test]
fn other_findings_and_diffs_on_the_same_line_mask_it_too() {
    let token = format!("ghp_{}", noise(36));
    let project = Project::with_fields(&format!("description: Use: {token} #1\nkey: {token}"));
    project.write("demo/a.md", format!("[a](references/{token}.md)"));
    for args in ["lint -v", "lint --format json", "lint --diff --unsafe-fixes"] {
        project.run(args).exits(1).never_says(&noise(12));
    }
}

#[test]
fn another_encoding_hides_no_credential() {
    let line = format!("T=ghp_{}\n", noise(36));
    let utf16 = format!("\u{feff}{line}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [[b"# caf\xe9\n", line.as_bytes()].concat(), utf16] {
        let project = Project::with_body("Sort it.\n");
        project.write("demo/run.ps1", bytes).run("pack").exits(1).says("holds a GitHub token");
    }
}

#[test]
fn placeholders_pass() {
    let samples = [
        format!("ghp_{}", "x".repeat(36)),
        "ghp_abcdefghijklmnopqrstuvwxyz0123456789".into(),
        "AKIAIOSFODNN7EXAMPLE".into(),
        "sk-ant-api03-...".into(),
        format!("graph_ghp_{}", noise(20)),
        "-----BEGIN PRIVATE KEY-----\nMIIEvQ...\n-----END PRIVATE KEY-----".into(),
    ];
    assert_eq!(Project::with_body(&samples.join("\n")).verdicts(""), [""; 0]);
}

#[test]
fn an_env_file_is_reported_once_git_tracks_it() {
    let project = Project::with_body("Sort it.\n");
    project.write("demo/.env", format!("TOKEN=ghp_{}\n", noise(36))).git("init -q");
    assert_eq!(project.verdicts(""), [""; 0]);
    project.git("add .");
    project
        .run("lint")
        .exits(1)
        .says("demo/.env")
        .says("holds a GitHub token")
        .never_says(&noise(12));
}

#[test]
fn hidden_characters_but_not_honest_ones() {
    for body in
        ["a\u{202e}b", "a \u{2066}b", "a\u{e0068}\u{e0069}", "a \u{200b}\u{200c}\u{200b}\u{200c}"]
    {
        let project = Project::with_body(body);
        assert_eq!(project.verdicts(""), ["error hidden-unicode"], "{body:?}");
        let hidden = ['\u{202e}', '\u{2066}', '\u{e0068}', '\u{e0069}'];
        assert!(!project.run("lint").stdout.contains(hidden));
    }
    let scotland = "🏴\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}";
    let honest =
        format!("👩\u{200d}💻 ⚠️ می\u{200c}خواهم क्\u{200d}ष שלום \u{2066}go\u{2069} {scotland}");
    assert_eq!(Project::with_body(&honest).verdicts(""), [""; 0]);
}

#[test]
fn an_exclamation_mark_before_a_backtick_is_no_command() {
    let project = Project::with_body("Call `vec!` and then `len`.\n");
    assert_eq!(project.verdicts("--target claude-code"), [""; 0]);
}

#[test]
fn a_stray_byte_hides_nothing() {
    let project = Project::with_body("Sort it.\n");
    project.write("demo/go.sh", [b"# caf\xe9\nKEY=ghp_", noise(36).as_bytes()].concat());
    project.write("demo/notes.md", "\0Read this.\u{e0041}\n");
    let verdicts = project.verdicts("--select safety");
    assert_eq!(verdicts, ["error exposed-secret", "error hidden-unicode"]);
    project.run("pack").exits(1).never_says(&noise(12));
}

#[test]
fn a_flood_of_warnings_hides_no_error() {
    let warnings = "a\u{200b}b\n".repeat(skilter::limits::NOTES_PER_RULE + 1);
    let project = Project::with_body(&format!("{warnings}\u{e0041}\n{warnings}"));
    project.run("lint --select hidden-unicode").exits(1).says("invisible tag");

    let project = Project::with_body("Sort it.\n");
    (0..101).for_each(|n| _ = project.write(format!("demo/{n}.md"), "a\u{200b}b\n"));
    project.write("demo/z.md", "\u{e0041}").run("lint").exits(1).says("invisible tag");
}

#[test]
fn a_credential_reaches_neither_a_list_nor_the_lock() {
    let project = Project::with_fields(&format!("description: Use ghp_{}", noise(36)));
    project.run("list --format json").exits(0).never_says(&noise(12));
    for command in ["env API_KEY=VALUE a", "a --token VALUE", "a -H 'Authorization: Bearer VALUE'"]
    {
        let args = format!("sync \"stdio:{}\" --all", command.replace("VALUE", &noise(12)));
        project.run(&args).exits(2).says("seems to hold a credential").never_says(&noise(12));
    }
    project.run("sync 'stdio:false --auth none --key ./client.pem' --all").never_says("credential");
}
