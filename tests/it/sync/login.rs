//! What a login leaves behind. The conformance suite in tests/interop checks the flow itself.

use std::collections::HashMap;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::json;
use url::Url;

use super::Server;
use crate::support::Project;

/// A server that is its own issuer. Each grant gives the next token, which is then the only one.
fn protected() -> Server {
    Server::with_routes(|origin, state| {
        state.lock().unwrap().token = Some("0".into());
        let issuer = json!({
            "issuer": origin,
            "authorization_endpoint": format!("{origin}/authorize"),
            "token_endpoint": format!("{origin}/token"),
            "registration_endpoint": format!("{origin}/register"),
            "code_challenge_methods_supported": ["S256"],
        });
        let resource = json!({"resource": format!("{origin}/mcp"), "authorization_servers": [origin], "scopes_supported": ["read"]});
        let grant = async move |form: String| {
            let token = if form.contains("refresh_token=renewal") { "second" } else { "first" };
            state.lock().unwrap().token = Some(token.into());
            Json(json!({"access_token": token, "token_type": "Bearer", "refresh_token": "renewal"}))
        };
        Router::new()
            .route("/.well-known/oauth-protected-resource/mcp", get(Json(resource)))
            .route("/.well-known/oauth-authorization-server", get(Json(issuer)))
            .route("/register", post(Json(json!({"client_id": "cli", "redirect_uris": []}))))
            .route("/token", post(grant))
    })
}

/// Plays the browser, and returns the scopes that were asked for and whether the login worked.
fn log_in(project: &Project, args: &str, state: Option<&str>) -> (String, bool) {
    let mut command = project.command(&format!("login {args} --no-browser"));
    let mut login = command.stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(login.stderr.take().unwrap()).lines().map(Result::unwrap);
    let page = lines.find(|line| line.contains("/authorize?")).unwrap();
    let query: HashMap<_, _> =
        Url::parse(page.trim()).unwrap().query_pairs().into_owned().collect();
    let back =
        format!("{}?code=c&state={}", query["redirect_uri"], state.unwrap_or(&query["state"]));
    let browser = reqwest::Client::builder().no_proxy().build().unwrap();
    tokio::runtime::Runtime::new()
        .unwrap()
        .block_on(async { browser.get(back).send().await })
        .unwrap();
    (query["scope"].clone(), login.wait().unwrap().success())
}

#[test]
fn tokens_are_private_refreshed_and_forgotten() {
    let (server, project) = (protected(), Project::new());
    server.skill("demo", "Body.\n").sync(&project, "demo").exits(2).says("skilter login");

    assert_eq!(log_in(&project, &server.url, None), ("read".into(), true));
    server.sync(&project, "demo").exits(0);
    assert_eq!(project.sh("ls -l $(grep -rl renewal ..) | cut -c1-10"), "-rw-------\n");

    server.state().token = Some("expired".into());
    project.run("sync --check").exits(0);
    server.forget();
    project.run("sync --check").exits(0);
    assert_eq!(server.header("authorization"), ["Bearer second"]);

    project.run(&format!("logout {}", server.url)).exits(0);
    assert_eq!(project.sh("grep -rl renewal .. || true"), "");
    project.run("sync --check").exits(2).says("skilter login");
}

#[test]
fn a_further_login_keeps_the_scopes_granted_before() {
    let (server, project) = (protected(), Project::new());
    log_in(&project, &format!("{} --scope write", server.url), None);
    let again = log_in(&project, &format!("{} --scope admin", server.url), None);
    assert_eq!(again, ("admin read write".into(), true));
}

#[test]
fn a_callback_with_another_state_gets_no_token() {
    let (server, project) = (protected(), Project::new());
    assert!(!log_in(&project, &server.url, Some("forged")).1);
    assert_eq!(server.state().token.as_deref(), Some("0"));
}
