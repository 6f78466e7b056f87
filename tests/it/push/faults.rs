//! Hosts that refuse, throttle, fail, lose replies and redirect.

use std::time::{Duration, Instant};

use super::{Reachable, live, on_each, start};
use crate::hosts::{Anthropic, Fault, HasMcp, Host, OpenAi, Request, Static, TOKEN};
use crate::support::Run;

fn mentions(word: &'static str) -> impl Fn(&Request) -> bool {
    move |request| request.is_write() && String::from_utf8_lossy(&request.body).contains(word)
}

fn redirect(to: String) -> Fault {
    Fault::Reply(307, vec![("location", to)], String::new())
}

fn a_wrong_token_is_named_and_never_shown<S: Reachable>() {
    let (project, host) = start::<S>();
    project.skill("demo", "Hi.\n");
    let push = |token| Run::of(&mut project.command_on(&host, token, "push -v REMOTE")).exits(2);

    let refused = push("revoked-credential").says("401 Unauthorized: ").never_says("revoked");

    let variable = refused.stderr.split("help: set ").nth(1).unwrap().split(' ').next().unwrap();
    push("").says(&format!("{variable} is not set"));
    assert_eq!(host.state().log.len(), 1);
}
on_each!(a_wrong_token_is_named_and_never_shown);

fn a_413_without_json_stops_only_its_skill<S: Reachable>() {
    let (project, host) = start::<S>();
    project.skill("large", "Huge.\n").skill("small", "Tiny.\n");
    host.fail(9, mentions("Huge"), Fault::status(413, "<html><h1>Too large</h1></html>"));

    project.on(&host, "push REMOTE").exits(2).says("large: ").says("413").says(".skillignore");

    assert_eq!(host.take_writes().len(), 2);
    assert_eq!(host.names(), ["small"]);
    assert!(!project.read("skilter.lock").contains("large"));
}
on_each!(a_413_without_json_stops_only_its_skill);

fn a_429_is_waited_out<S: Reachable>() {
    let (project, host) = start::<S>();
    project.skill("demo", "Hi.\n");
    let throttle =
        |seconds: &str| Fault::Reply(429, vec![("retry-after", seconds.into())], "".into());
    host.fail(1, Request::is_write, throttle("1"));
    let began = Instant::now();

    project.on(&host, "push REMOTE").exits(0);

    assert!(began.elapsed() >= Duration::from_secs(1));
    assert_eq!(host.names(), ["demo"]);
    host.fail(1, |_| true, throttle("3600"));
    project.on(&host, "push REMOTE").exits(2).says("run again in 3600 s");
}
on_each!(a_429_is_waited_out);

fn passing_5xx_are_retried<S: Reachable>() {
    let (project, host) = start::<S>();
    project.skill("demo", "Hi.\n");
    host.fail(1, |_| true, Fault::status(503, ""));
    host.fail(1, Request::is_write, Fault::status(500, ""));

    project.on(&host, "push REMOTE").exits(0);

    assert_eq!(host.names(), ["demo"]);
}
on_each!(passing_5xx_are_retried: hasmcp = HasMcp, anthropic = Anthropic, openai = OpenAi, oci = Registry);

#[test]
fn a_lasting_5xx_gives_the_hosts_words_and_loses_nothing() {
    let (project, host) = start::<OpenAi>();
    project.skill("demo", "One.\n").on(&host, "push REMOTE").exits(0);
    let said = format!(r#"{{"error": {{"message": "On fire\u001b[2J, {TOKEN}"}}}}"#);
    host.fail(4, Request::is_write, Fault::status(500, &said));

    project
        .skill("demo", "Two.\n")
        .on(&host, "push REMOTE")
        .exits(2)
        .says("On fire")
        .never_says("\x1b");

    assert!(live(&host, "demo").ends_with("One.\n"));
    project.on(&host, "push REMOTE").exits(0).says("1 updated");
}

fn a_kept_write_is_not_sent_again<S: Reachable>() {
    let (project, host) = start::<S>();
    for (body, fault) in [
        ("One.\n", Fault::LoseReply),
        ("Two.\n", Fault::LoseReply),
        ("Three.\n", Fault::GatewayTimeout),
    ] {
        host.fail(1, Request::is_write, fault);

        project.skill("demo", body).on(&host, "push REMOTE").exits(0);

        assert_eq!(host.take_writes().len(), 1);
        assert_eq!(host.names(), ["demo"]);
        assert!(live(&host, "demo").ends_with(body));
        assert!(project.read("skilter.lock").contains(&project.digest("demo")));
    }
}
on_each!(a_kept_write_is_not_sent_again);

#[test]
fn a_write_in_doubt_is_not_repeated_blindly() {
    let (project, host) = start::<Anthropic>();
    project.skill("demo", "Hi.\n");
    host.fail(1, Request::is_write, Fault::LoseReply);
    host.fail(1, |request| request.path.contains("/versions/"), Fault::status(400, "No."));

    project.on(&host, "push REMOTE").exits(2).says("may have arrived");
    project.on(&host, "push REMOTE").exits(0).says("1 unchanged");

    assert_eq!(host.take_writes().len(), 1);
}

fn an_api_call_follows_no_redirect_elsewhere<S: Reachable>() {
    let (project, host) = start::<S>();
    let other = Host::start(S::default());
    project.skill("demo", "Hi.\n");
    for is_write in [false, true] {
        let to = redirect(format!("{}/v1/skills", other.url));
        host.fail(1, move |request| request.is_write() == is_write, to);

        project.on(&host, "push REMOTE").exits(2).says("redirects to");
    }
    assert!(other.state().log.is_empty());
}
on_each!(an_api_call_follows_no_redirect_elsewhere);

#[test]
fn a_download_follows_a_redirect_without_the_token() {
    let (project, host) = start::<Anthropic>();
    project.skill("demo", "Hi.\n").run("pack --version 1").exits(0);
    project.on(&host, "push REMOTE").exits(0);
    let cdn = Host::start(Static(project.path(".skilter/store/demo/1")));
    let to = redirect(format!("{}/demo-1.zip?signature=s", cdn.url));
    host.fail(1, |request| request.path.ends_with("/content"), to);

    project.on(&host, "push REMOTE").exits(0).says("1 unchanged");

    let headers = cdn.state().log[0].headers.clone();
    assert!(headers.values().all(|value| !value.to_str().unwrap().contains(TOKEN)));
}

#[test]
fn a_listing_that_never_ends_or_is_no_json_writes_nothing() {
    let (project, host) = start::<HasMcp>();
    project.skill("demo", "Hi.\n");
    host.fail(2, |_| true, Fault::status(200, r#"{"nextToken": "again"}"#));
    project.on(&host, "push REMOTE").exits(2).says("repeats itself");
    host.fail(1, |_| true, Fault::status(200, "<html>Sign in</html>"));
    project.on(&host, "push REMOTE").exits(2).says("base URL");

    assert!(host.take_writes().is_empty());
}

#[test]
fn an_oversized_reply_is_refused_unread() {
    use std::io::{BufRead, BufReader, Write};
    let project = crate::support::Project::new();
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let site = format!("site:http://{}", listener.local_addr().unwrap());
    let server = std::thread::spawn(move || {
        let (mut client, _) = listener.accept().unwrap();
        BufReader::new(&client).lines().find(|line| line.as_ref().unwrap().is_empty());
        client.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 999999999\r\n\r\n").unwrap();
        client
    });

    project.run(&format!("manifest {site}")).exits(2).says("is over 100");

    server.join().unwrap();
}

#[test]
fn a_named_remote_sends_its_own_token_after_consent() {
    let (project, host) = start::<OpenAi>();
    project.skill("demo", "Hi.\n");
    project.write("skilter.toml", "[remotes.prod]\nurl = 'openai:'\ntoken-env = 'PROD'\n");
    let push = |args| Run::of(project.command_on(&host, "not-this-one", args).env("PROD", TOKEN));

    push("push prod").exits(2).says("--trust");
    assert!(host.state().log.is_empty());
    push("push prod --trust").exits(0);
}
