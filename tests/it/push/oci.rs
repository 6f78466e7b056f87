//! What is particular to a registry: tags, logins, and the lack of a catalog.

use super::{live, start};
use crate::hosts::{Fault, Host, Registry, Static, TOKEN};
use crate::support::{Project, Run};

fn versioned(version: &str, body: &str) -> String {
    format!(
        "---\nname: demo\ndescription: Sorts mail.\nmetadata:\n  version: '{version}'\n---\n{body}"
    )
}

fn tags(host: &Host<Registry>) -> Vec<String> {
    let tags = host.state().service.manifests["team/demo"].clone().into_keys();
    tags.filter(|tag| !tag.starts_with("sha256:")).collect()
}

#[test]
fn a_versions_tag_never_moves() {
    let (project, host) = start::<Registry>();
    project.write("demo/SKILL.md", versioned("1.0+b", "One.\n")).on(&host, "push REMOTE").exits(0);
    assert_eq!(tags(&host), ["1.0_b", "latest"]);
    host.take_writes();

    project.write("demo/SKILL.md", versioned("1.0+b", "Two.\n"));
    for flag in ["", "--force", "--dry-run"] {
        project.on(&host, &format!("push REMOTE {flag}")).exits(1).says("never moves");
    }

    assert!(host.take_writes().is_empty());
}

#[test]
fn the_same_content_gains_a_new_versions_tag() {
    let (project, host) = start::<Registry>();
    project.skill("demo", "Hi.\n");
    for version in ["1", "2"] {
        project.run(&format!("pack --version {version}")).exits(0);
        project.on(&host, "push REMOTE demo@latest").exits(0);
    }
    assert_eq!(tags(&host), ["1", "2", "latest"]);
}

#[test]
fn named_skills_need_no_catalog() {
    let (project, host) = start::<Registry>();
    host.state().service.hides_catalog = true;
    project.skill("demo", "Hi.\n").on(&host, "push REMOTE").exits(0);
    let elsewhere = Project::new();

    elsewhere.on(&host, "sync REMOTE --all").exits(2).says("name the skills");
    elsewhere.on(&host, "sync REMOTE demo").exits(0);
    elsewhere.on(&host, "catalog REMOTE --skill demo").exits(0).says("name=\"demo\"");
    elsewhere.on(&host, "manifest REMOTE --skill demo").exits(0).says(&project.digest("demo"));
}

#[test]
fn a_wrong_password_is_not_shown() {
    let (project, host) = start::<Registry>();
    let mut push = project.skill("demo", "Hi.\n").command_on(&host, "revoked", "push REMOTE");
    Run::of(&mut push).exits(2).says("docker login").never_says("revoked");
}

#[test]
fn lost_replies_and_throttling_are_outlasted_but_a_413_is_not() {
    let (project, host) = start::<Registry>();
    host.fail(1, |request| request.method == "POST", Fault::status(429, ""));
    host.fail(1, |r| r.is_write() && r.path.contains("/manifests/"), Fault::LoseReply);
    project.skill("demo", "One.\n").on(&host, "push REMOTE").exits(0);

    host.fail(1, |request| request.method == "PUT", Fault::status(413, "Too large"));
    project.skill("demo", "Two.\n").on(&host, "push REMOTE").exits(2).says("413");

    assert!(live(&host, "demo").ends_with("One.\n"));
}

#[test]
fn a_redirected_layer_gets_no_token_and_is_verified() {
    let (project, host) = start::<Registry>();
    project.skill("demo", "Hi.\n").on(&host, "push REMOTE").exits(0);
    let storage = Host::start(Static(project.root.clone()));
    let to = vec![("location", format!("{}/demo/SKILL.md", storage.url))];
    host.fail(9, |r| r.path.contains("/blobs/"), Fault::Reply(307, to, String::new()));

    project.on(&host, "manifest REMOTE").exits(1).says("digest");

    let headers = storage.state().log[0].headers.clone();
    assert!(headers.values().all(|value| !value.to_str().unwrap().contains(TOKEN)));
}

#[test]
fn an_image_of_the_same_name_is_left_alone() {
    let (project, host) = start::<Registry>();
    let config = r#"{"mediaType": "application/json", "digest": "sha256:0", "size": 2}"#;
    let image = format!(r#"{{"schemaVersion": 2, "config": {config}, "layers": []}}"#);
    let tags = [("latest".to_owned(), image.into())];
    host.state().service.manifests.insert("team/demo".into(), tags.into());

    project.skill("demo", "Hi.\n").on(&host, "push REMOTE --force").exits(1).says("not a skill");

    assert!(host.take_writes().is_empty());
}

#[test]
fn the_login_goes_to_no_unencrypted_token_service() {
    let (project, host) = start::<Registry>();
    let challenge = format!("Bearer realm=\"{}/token\"", host.url.replace("http:", "ftp:"));
    let answer = Fault::Reply(401, vec![("www-authenticate", challenge)], String::new());
    host.fail(9, |request| request.path == "/v2/", answer);

    project.skill("demo", "Hi.\n").on(&host, "push REMOTE").exits(2).says("is not encrypted");

    assert!(host.state().log.iter().all(|request| request.header("authorization").is_none()));
}
