//! `--prune` deletes this project's skills whose folder is gone, and nothing else.

use super::{Reachable, on_each, start};
use crate::hosts::{Fault, HasMcp, Host, Request};
use crate::support::{Project, skill_md};

/// Has pushed `a`, `b` and `c`, and then lost the folder of `b`.
fn without_b<S: Reachable>() -> (Project, Host<S>) {
    let (project, host) = start::<S>();
    project.skill("skills/a", "Hi.\n").skill("skills/b", "Hi.\n").skill("other/c", "Hi.\n");
    project.on(&host, "push REMOTE").exits(0);
    project.sh("rm -r skills/b");
    (project, host)
}

fn only_what_left_a_searched_source_goes<S: Reachable>() {
    let (project, host) = without_b::<S>();
    Project::new().skill("theirs", "Hi.\n").on(&host, "push REMOTE").exits(0);
    host.take_writes();
    for args in ["skills/a --prune", "other --prune", "skills", "skills --prune --skill a"] {
        project.on(&host, &format!("push REMOTE {args}")).exits(0);
    }
    let plan = project.on(&host, "push REMOTE skills --prune --dry-run --format json");
    assert_eq!(plan.actions(), "unchanged a, delete b");
    assert!(host.take_writes().is_empty());

    host.fail(1, Request::is_write, Fault::LoseReply);
    project.on(&host, "push REMOTE skills --prune --force").exits(0).says("1 deleted");

    assert_eq!(host.names(), ["a", "c", "theirs"]);
    assert!(!project.read("skilter.lock").contains("skills/b"));
}
on_each!(only_what_left_a_searched_source_goes);

#[test]
fn nothing_goes_after_an_error() {
    let (project, host) = without_b::<HasMcp>();
    project.write("skills/a/SKILL.md", "No frontmatter.\n").skill("skills/d", "Hi.\n");
    project.on(&host, "push REMOTE skills --prune").exits(1).says("nothing after an error");

    project.skill("skills/a", "Mended.\n");
    host.fail(1, Request::is_write, Fault::status(422, "No."));
    project.on(&host, "push REMOTE skills --prune").exits(2).says("nothing after an error");

    assert_eq!(host.names(), ["a", "b", "c", "d"]);
}

#[test]
fn an_edited_or_merely_excluded_skill_stays() {
    let (project, host) = without_b::<HasMcp>();
    host.state().service.edit(&skill_md("b", "Edited on the host.\n"));
    project.write("skilter.toml", "exclude = ['other']\n");

    project.on(&host, "push REMOTE --prune --force").exits(0).says("kept b");

    assert_eq!(host.names(), ["a", "b", "c"]);
}

#[test]
fn a_fresh_clone_prunes_by_history() {
    let (origin, host) = start::<HasMcp>();
    for dir in ["skills/a", "skills/b", "skills/moved", "more/c"] {
        origin.skill(dir, "Hi.\n");
    }
    origin.commit().fresh_clone("").on(&host, "push REMOTE").exits(0);
    origin.sh("rm -r skills/b && mv skills/moved more");
    let clone = origin.commit().fresh_clone("");

    clone.on(&host, "push REMOTE skills/a --prune").exits(0);
    assert_eq!(host.names(), ["a", "b", "c", "moved"]);
    clone.on(&host, "push REMOTE skills --prune").exits(0);
    assert_eq!(host.names(), ["a", "c", "moved"]);

    clone.git("sparse-checkout set skills");
    assert!(!clone.path("more").exists());
    clone.on(&host, "push REMOTE --prune").exits(0);
    assert_eq!(host.names(), ["a", "c", "moved"]);
}

#[test]
fn a_skill_that_was_only_synced_is_not_ours_to_delete() {
    let (project, host) = start::<HasMcp>();
    host.state().service.edit(&skill_md("theirs", "Hi.\n"));
    project.skill("ours", "Hi.\n").on(&host, "sync REMOTE theirs --into agent --yes").exits(0);
    project.commit().sh("rm -r agent");

    project.on(&host, "push REMOTE --prune").exits(0);
    project.sh("rm skilter.lock");
    project.on(&host, "push REMOTE --prune").exits(0);

    assert_eq!(host.names(), ["ours", "theirs"]);
}

#[test]
fn a_shallow_clone_is_told_what_it_cannot_prune() {
    let (origin, host) = start::<HasMcp>();
    origin.skill("skills/a", "Hi.\n").skill("skills/b", "Hi.\n");
    origin.commit().fresh_clone("").on(&host, "push REMOTE").exits(0);
    origin.sh("rm -r skills/b");
    let clone = origin.commit().fresh_clone("--depth 1");
    clone.on(&host, "push REMOTE --prune").exits(0).says("--unshallow");
}

#[test]
fn a_source_folder_that_sync_adopted_is_still_ours() {
    let (project, host) = start::<HasMcp>();
    project.skill("skills/a", "One.\n").on(&host, "push REMOTE").exits(0);
    project.on(&host, "sync REMOTE --all --into skills --yes").exits(0).says("adopted");

    let clone = project.commit().fresh_clone("");
    clone.run("sync --remove a").exits(0).says("unpinned");
    project.skill("skills/a", "Two.\n").on(&host, "push REMOTE").exits(0).says("1 updated");
}
