//! Servers that lie, break the rules, hang, die or flood.

use serde_json::{Value, json};

use super::server::{BUSY, FORBIDDEN, SILENCE};
use super::{DEMO, Server, synced};
use crate::support::Project;

/// A server with a skill `bad` to spoil, and one on each side of it.
fn server() -> Server {
    let server = Server::start();
    server
        .skill("a", "Body.\n")
        .skill("bad", "Body.\n")
        .file("bad/x.md", "X")
        .skill("c", "Body.\n");
    server
}

#[track_caller]
fn spoils_only_itself(server: &Server, message: &str) {
    let project = Project::new();
    server.sync(&project, "--all --into skills --yes").exits(1).says(message);
    assert_eq!(
        project.sh("find .. -type f -not -path '../home/*' | sort"),
        "../project/skills/a/SKILL.md\n../project/skills/c/SKILL.md\n../project/skilter.lock\n"
    );
    assert!(!project.read("skilter.lock").contains("/bad"));
}

#[track_caller]
fn refuses(twist: impl Fn(&mut Value) + Send + 'static, message: &str) -> Server {
    let server = server();
    server.twist_entry("bad", twist);
    spoils_only_itself(&server, message);
    Project::new().run(&format!("lint {}", server.url)).exits(1).says(message);
    server
}

#[test]
fn a_skill_file_at_odds_with_its_entry_stops_the_other_files_being_read() {
    let other = format!("sha256:{}", "0".repeat(64));
    for server in [
        refuses(
            move |entry| entry["resources"][0]["digest"] = json!(other),
            "the digest of SKILL.md",
        ),
        refuses(|entry| entry["resources"][0]["size"] = json!(3), "the size of SKILL.md"),
        refuses(
            |entry| entry["frontmatter"]["description"] = json!("A"),
            "`description` in the frontmatter",
        ),
        refuses(
            |entry| entry["frontmatter"]["license"] = json!("MIT"),
            "`license` in the frontmatter",
        ),
    ] {
        assert!(!server.asked("resources/read").contains(&"skill://bad/x.md".into()));
    }
}

#[test]
fn a_supporting_file_at_odds_with_its_entry() {
    refuses(
        |entry| entry["resources"][1]["digest"] = entry["resources"][0]["digest"].clone(),
        "the digest of x.md",
    );
    refuses(|entry| entry["resources"][1]["uri"] = json!("skill://bad/absent.md"), "absent.md");
}

#[test]
fn paths_that_climb_out() {
    for path in [
        "../x", "%2e%2e/x", "..%2Fx", "a%2Fb", "/x", "..%5Cx", "a/./b", "x%00", "x?y", "C:x", "%ff",
    ] {
        refuses(
            move |entry| entry["resources"][1]["uri"] = json!(format!("skill://bad/{path}")),
            "is malformed",
        );
    }
    refuses(
        |entry| entry["resources"][1]["uri"] = json!("skill://a/SKILL.md"),
        "outside the skill",
    );
    for root in ["../../bad", "%2e%2e/bad", "a%2F..%2F..%2Fbad"] {
        refuses(
            move |entry| entry["uri"] = json!(format!("skill://{root}/SKILL.md")),
            "is malformed",
        );
    }
}

#[test]
fn paths_that_collide_or_plant_a_repository() {
    spoils_only_itself(server().file("bad/X.md", "Y"), "collide");
    spoils_only_itself(server().file("bad/x.md/y", "Y"), "collide");
    spoils_only_itself(server().file("bad/\u{e9}", "Y").file("bad/e\u{301}", "Y"), "collide");
    spoils_only_itself(server().file("bad/.GIT/config", "Y"), "inside .git");
    spoils_only_itself(server().skill("Bad", "Body.\n"), "would share");
}

#[test]
fn malformed_entries() {
    refuses(|entry| *entry = json!(7), "no `uri`");
    refuses(|entry| entry["resources"] = json!(null), "early draft");
    refuses(|entry| entry["resources"] = json!([]), "its own SKILL.md");
    refuses(|entry| entry["resources"][1] = entry["resources"][0].clone(), "twice");
    refuses(|entry| entry["resources"][1]["digest"] = json!("md5:1"), "hex digits");
    let server = refuses(|entry| entry["frontmatter"]["name"] = json!("c"), "end in its name");

    server.sync(&Project::new(), "a").exits(0);
    server.sync(&Project::new(), "bad").exits(1).says("end in its name");
}

#[test]
fn a_skill_over_the_limits_is_declined_unread() {
    let server = refuses(|entry| entry["resources"][1]["size"] = json!(u64::MAX), "over 16");
    assert!(server.asked("resources/read").iter().all(|uri| !uri.contains("bad")));
    let many = |entry: &mut Value| {
        let file = |n| json!({"uri": format!("skill://bad/{n}"), "size": 0, "digest": entry["resources"][0]["digest"]});
        let files: Vec<_> = (0..511).map(file).collect();
        entry["resources"].as_array_mut().unwrap().extend(files);
    };
    refuses(many, "over 512 files");
}

#[test]
fn paging_follows_an_empty_cursor() {
    let (server, project) = (server(), Project::new());
    server.twist(|method, params, reply| {
        if let ("skills/list", Ok(page)) = (method, reply) {
            let rest = page["skills"].as_array_mut().unwrap().split_off(1);
            match params.get("cursor") {
                None => page["nextCursor"] = json!(""),
                Some(_) => page["skills"] = rest.into(),
            }
        }
    });
    assert_eq!(server.sync(&project, "--all").exits(0).stdout.lines().count(), 3);
}

#[test]
fn endless_paging_is_cut_short() {
    for (step, message) in [(0, "repeats a page"), (1, "past 2000 pages")] {
        let (server, mut cursor) = (Server::start(), 0);
        server.skill("a", "Body.\n").skill("c", "Body.\n").twist(move |method, _, reply| {
            if let ("skills/list", Ok(page)) = (method, reply) {
                cursor += step;
                page["nextCursor"] = json!(cursor.to_string());
            }
        });
        spoils_only_itself(&server, message);
    }
}

#[test]
fn a_file_that_changed_since_the_listing_gets_one_refresh() {
    let (server, project) = synced();
    server.skill("demo", "Second.\n").twist(|method, _, reply| {
        if let ("skills/list", Ok(page)) = (method, reply) {
            page["skills"][0]["resources"][0]["size"] = json!(1);
            page["skills"][0]["resources"][0]["digest"] =
                json!(format!("sha256:{}", "1".repeat(64)));
        }
    });
    project.run("sync --update --yes").exits(0);
    assert_eq!(server.asked("skills/get").len(), 1);
    assert!(project.read(DEMO).ends_with("Second.\n"));
    project.run("verify").exits(0);
}

#[test]
fn a_file_that_never_comes_stops_no_other_skill() {
    let (server, project) = (server(), Project::new());
    server.twist(|_, params, reply| {
        if params["uri"] == "skill://bad/x.md" {
            *reply = Err(SILENCE);
        }
    });
    let args = format!("sync {} --all --into skills --yes", server.url);
    project.run_with(&args, "SKILTER_TIMEOUT", "2").exits(2).says("no reply in 2 s");
    assert_eq!(project.sh("ls skills"), "a\nc\n");
    project.run_with(&args, "SKILTER_TIMEOUT", "2s").exits(2).says("whole number of seconds");
}

#[test]
fn a_busy_server_is_asked_again() {
    let (server, mut refusals) = (server(), 0..3);
    server.twist(move |method, _, reply| {
        if method == "resources/read" && refusals.next().is_some() {
            *reply = Err(BUSY);
        }
    });
    server.sync(&Project::new(), "--all").exits(0);
    assert_eq!(server.asked("resources/read").len(), 4 + 3);
}

#[test]
fn a_servers_words_stay_text_and_quote_no_token() {
    let server = server();
    server.twist(|method, _, reply| {
        if method == "skills/list" {
            *reply = Err(-32602);
        }
    });
    let args = format!("sync {} --all", server.url);
    let run = Project::new().run_with(&args, "SKILTER_TOKEN", "hunter22").exits(2);
    run.says("[2J for Bearer ***").never_says("\u{1b}").never_says("hunter22");
}

#[test]
fn a_child_that_hangs_dies_or_floods_is_explained_and_leaves_no_process() {
    for (ending, timeout, message) in [
        ("wait", "1", "no reply in 1 s"),
        ("exit 3", "60", "stopped"),
        ("yes", "60", "floods"),
        ("cat /dev/zero", "60", "floods"),
    ] {
        let project = Project::new();
        let script =
            format!("sleep 99 >/dev/null & echo $! $$ >pids; echo out of cheese >&2; {ending}");
        project.write("server.sh", script);

        let run = project.run_with("sync 'stdio:sh server.sh' --all", "SKILTER_TIMEOUT", timeout);

        run.exits(2).says(message).says("out of cheese");
        let running = "for pid in $(cat pids); do ps -o stat= -p $pid; done | grep -qv Z";
        project
            .sh(&format!("for try in 1 2 3 4 5; do {running} || exit 0; sleep 0.2; done; exit 1"));
    }
}

#[test]
fn a_refusal_after_the_handshake_says_how_to_log_in() {
    let server = server();
    server.twist(|method, _, reply| {
        if method == "skills/list" {
            *reply = Err(FORBIDDEN);
        }
    });
    server.sync(&Project::new(), "--all").exits(2).says("skilter login");
}

#[test]
fn a_server_that_is_not_there_is_named_in_plain_words() {
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let run = Project::new().run(&format!("list http://127.0.0.1:{port}/mcp"));
    run.exits(2).says("Connection refused").never_says("rmcp");
}

#[test]
fn a_faulty_entry_is_in_lints_reports() {
    let (server, project) = (server(), Project::new());
    server.twist_entry("bad", |entry| entry["resources"][0]["size"] = json!(3));
    let report =
        |format| project.run(&format!("lint {} --format {format}", server.url)).exits(1).json();
    assert!(report("json")["errors"][0].as_str().unwrap().contains("the size of SKILL.md"));
    let run = &report("sarif")["runs"][0]["invocations"][0];
    assert_eq!(run["executionSuccessful"], false);
    assert!(run["toolExecutionNotifications"].to_string().contains("the size of SKILL.md"));
}

#[test]
fn a_request_to_stop_ends_the_server_too() {
    let project = Project::new();
    project.write("deaf.sh", "exec 3>alive; exec sleep 20\n");
    // The pipe opens once the server runs, and closes when it ends.
    let code = project.sh(
        "mkfifo alive; $SKILTER sync 'stdio:sh deaf.sh' --all & exec 4<alive; sleep 0.2; kill $!
        timeout 10 cat <&4; wait $! || echo $?",
    );
    assert_eq!(code, "143\n");
}
