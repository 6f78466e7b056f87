//! What counts as seen without a lock: the store, and git's history.

use super::{Reachable, live, on_each, start};
use crate::hosts::{HasMcp, Host};
use crate::support::{Project, skill_md};

fn ci_needs_no_state<S: Reachable>() {
    let (origin, host) = start::<S>();
    let from_ci = || origin.fresh_clone("").on(&host, "push REMOTE skills --format json").exits(0);
    origin.skill("skills/a", "Zero.\n").skill("skills/b", "Hi.\n").commit();
    assert_eq!(from_ci().actions(), "create a, create b");
    let older = origin.fresh_clone("");

    for body in ["One.\n", "Two.\n", "Three.\n"] {
        origin.git("checkout -qB topic");
        origin.skill("skills/a", "A draft.\n").commit().skill("skills/a", body).commit();
        origin.git("checkout -q main");
        origin.git("merge -q --no-ff -m merge topic");
        assert_eq!(from_ci().actions(), "update a, unchanged b");
        assert!(live(&host, "a").ends_with(body));
    }

    older.on(&host, "push REMOTE skills").exits(1).says("a: conflict").says("--force");
    assert!(live(&host, "a").ends_with("Three.\n"));
}
on_each!(ci_needs_no_state: hasmcp = HasMcp, anthropic = Anthropic, openai = OpenAi, oci = Registry);

#[test]
fn an_edit_on_the_host_is_a_conflict_that_force_settles() {
    let (project, host) = start::<HasMcp>();
    project.skill("a", "One.\n").skill("b", "One.\n").commit().on(&host, "push REMOTE").exits(0);
    host.state().service.edit(&skill_md("a", "Edited on the host.\n"));
    project.skill("b", "Two.\n");

    let push = project.on(&host, "push REMOTE --format json").exits(1).says("in SKILL.md");

    assert_eq!(push.actions(), "conflict a, update b");
    assert!(live(&host, "a").ends_with("host.\n"));
    project.on(&host, "push REMOTE").exits(1);
    project.on(&host, "push REMOTE --force").exits(0);
    assert!(live(&host, "a").ends_with("One.\n"));
}

#[test]
fn another_teams_skill_is_a_conflict_with_or_without_commits() {
    let (project, host) = start::<HasMcp>();
    host.state().service.edit(&skill_md("demo", "Theirs.\n"));
    project.skill("demo", "Ours.\n").on(&host, "push REMOTE").exits(1).says("conflict");
    project.git("init -q");
    project.on(&host, "push REMOTE --dry-run").exits(1).says("conflict");
    assert!(host.take_writes().is_empty());
}

#[test]
fn a_shallow_clone_is_told_to_fetch_history() {
    let (origin, host) = start::<HasMcp>();
    push_fresh(origin.skill("demo", "One.\n").commit(), &host);
    let shallow = origin.skill("demo", "Two.\n").commit().fresh_clone("--depth 1");

    shallow.on(&host, "push REMOTE").exits(1).says("git fetch --unshallow");

    shallow.git("fetch -q --unshallow");
    shallow.on(&host, "push REMOTE").exits(0);
}

#[test]
fn a_commit_on_another_branch_is_no_ancestor() {
    let (origin, host) = start::<HasMcp>();
    origin.skill("demo", "One.\n").commit().git("checkout -qb topic");
    push_fresh(origin.skill("demo", "Topic.\n").commit(), &host);
    origin.git("checkout -q main");

    origin.on(&host, "push REMOTE").exits(1);
}

#[track_caller]
fn push_fresh(origin: &Project, host: &Host<HasMcp>) -> String {
    origin.fresh_clone("").on(host, "push REMOTE --format json").exits(0).actions()
}

#[test]
fn history_follows_a_move_and_applies_the_file_set() {
    let (origin, host) = start::<HasMcp>();
    origin.skill("old/demo", "One.\n").write("old/demo/.skillignore", "notes.md\n");
    origin.write("old/demo/notes.md", "Private.\n").write("old/demo/go.bat", "echo hi\n");
    push_fresh(origin.write(".gitattributes", "*.bat eol=crlf\n").commit(), &host);
    assert_eq!(host.skills()[0].1["go.bat"], b"echo hi\r\n");

    origin.git("mv old new");
    origin.skill("new/demo", "Two.\n").commit();

    assert_eq!(push_fresh(&origin, &host), "update demo");
}

#[test]
fn history_includes_shared_files() {
    let (origin, host) = start::<HasMcp>();
    origin.write("skilter.toml", "shared = ['common/**']\n").write("common/rules.md", "One.\n");
    origin.skill("demo", "Hi.\n").link("demo/rules.md", "../common/rules.md").commit();
    push_fresh(origin.write("common/rules.md", "Two.\n").commit(), &host);

    assert_eq!(
        push_fresh(origin.write("common/rules.md", "Three.\n").commit(), &host),
        "update demo"
    );
}

#[test]
fn a_skill_at_the_root_has_a_history_too() {
    let (origin, host) = start::<HasMcp>();
    origin.write("SKILL.md", skill_md("demo", "One.\n")).write(".github/ci.yml", "on: push\n");
    push_fresh(origin.commit(), &host);

    origin.write("SKILL.md", skill_md("demo", "Two.\n")).commit();

    assert_eq!(push_fresh(&origin, &host), "update demo");
    assert_eq!(host.skills()[0].1.len(), 1);
}
