//! What is particular to HasMCP: text only, mirrored skills, and `--server`.

use serde_json::{Value, json};

use super::start;
use crate::hosts::{Fault, HasMcp, Host, OTHER_PROVIDER, PROVIDER, Request, SERVER};
use crate::support::skill_md;

fn is_patch(request: &Request) -> bool {
    request.method == "PATCH"
}

fn offered(host: &Host<HasMcp>) -> Value {
    host.state().service.server["providers"][1]["skills"].clone()
}

fn ids(host: &Host<HasMcp>, names: &[&str]) -> Value {
    names.iter().map(|name| json!({"id": host.state().service.id_of(name)})).collect()
}

#[test]
fn the_hosts_rules_are_checked_before_anything_is_sent() {
    let (project, host) = start::<HasMcp>();
    project.skill("demo", "Hi.\n").write("demo/logo.png", b"\x89PNG\0");

    project.on(&host, "push REMOTE").exits(1).says("logo.png");

    assert!(host.take_writes().is_empty());
}

#[test]
fn a_server_offers_the_skills_and_loses_nothing() {
    let (project, host) = start::<HasMcp>();
    project.skill("a", "Hi.\n").skill("b", "Hi.\n");
    let push = |flags| project.on(&host, &format!("push -v REMOTE --server {SERVER} {flags}"));
    push("--dry-run").exits(0);
    assert!(host.take_writes().is_empty());

    push("").exits(0).says("Offered").never_says("provider-secret");

    let expected = json!({
        "id": SERVER, "name": "Billing", "version": 8, "instructions": "Be exact.",
        "stateless": true, "addedLater": "kept",
        "providers": [
            {
                "id": OTHER_PROVIDER, "tools": [{"id": "T00lAAAAAAA"}],
                "prompts": [{"id": "Pr0mptAAAAA"}], "skills": [{"id": "0therSk1llA"}],
            },
            {"id": PROVIDER, "skills": ids(&host, &["a", "b"])},
        ],
    });
    assert_eq!(host.state().service.server, expected);
    host.take_writes();
    push("").exits(0);
    push("a").exits(0);
    assert!(host.take_writes().is_empty());

    project.sh("rm -r b");
    push("--prune").exits(0);
    assert_eq!(offered(&host), ids(&host, &["a"]));
}

#[test]
fn a_stale_version_or_a_lost_reply_starts_again_from_the_read() {
    let (project, host) = start::<HasMcp>();
    host.fail(1, is_patch, Fault::status(409, "version does not match"));
    host.fail(1, is_patch, Fault::LoseReply);

    project.skill("a", "Hi.\n").on(&host, &format!("push REMOTE --server {SERVER}")).exits(0);

    assert_eq!(offered(&host), ids(&host, &["a"]));
    assert_eq!(host.take_writes().iter().filter(|request| is_patch(request)).count(), 2);
}

#[test]
fn a_selection_that_cannot_be_confirmed_fails_loudly() {
    for fault in [None, Some(Fault::LoseReply)] {
        let (project, host) = start::<HasMcp>();
        host.state().service.shows_offered_skills = false;
        fault.into_iter().for_each(|fault| host.fail(1, is_patch, fault));

        let push = project.skill("a", "Hi.\n").on(&host, &format!("push REMOTE --server {SERVER}"));

        push.exits(2).says("does not show");
    }
}

#[test]
fn an_unknown_server_stops_the_push_before_it_writes() {
    let (project, host) = start::<HasMcp>();
    project.skill("a", "Hi.\n").on(&host, "push REMOTE --server Missing0000").exits(2).says("404");
    assert!(host.take_writes().is_empty());
}

#[test]
fn a_mirrored_skill_is_overridden_by_a_new_one_and_only_with_force() {
    let (project, host) = start::<HasMcp>();
    let mirrored = json!({"id": "M1rr0redAAA", "name": "demo"});
    let (listing, one) = (json!({"skills": [mirrored]}), json!({"skill": mirrored}));
    host.fail(2, |r| r.path.ends_with("M1rr0redAAA"), Fault::status(200, &one.to_string()));
    host.fail(2, |r| !r.is_write(), Fault::status(200, &listing.to_string()));
    project.write("demo/SKILL.md", skill_md("demo", "Ours.\n"));

    project.on(&host, "push REMOTE").exits(1).says("mirrors");
    project.on(&host, "push REMOTE --force").exits(0);

    assert_eq!(host.take_writes()[0].method, "POST");
}
