//! `lint --staged`, `--since` and `--pre-commit`, against real git.

use crate::support::{Project, Run};

const BODY: &str = "Read the [guide](references/guide.md), then run [it](scripts/run.sh).\n";
const BROKEN: &str = "[gone](references/gone.md)\n";

/// A valid skill and one that was already broken, staged but not committed.
fn staged() -> Project {
    let project = Project::new();
    project.skill("skills/demo", BODY).skill("skills/old", BROKEN).write("docs/notes.md", "Notes.");
    project.write("skills/demo/references/guide.md", "# Guide\n");
    project.write("skills/demo/scripts/run.sh", "echo\n");
    project
        .sh("git init -qb main && git config user.name T && git config user.email t@example.com");
    project.git("add -A");
    project
}

fn committed() -> Project {
    let project = staged();
    project.git("commit -qm first");
    project
}

fn lint(project: &Project) -> Run {
    project.run("lint --staged --format concise").never_says("skills/old")
}

#[test]
fn works_before_the_first_commit() {
    staged().run("lint --staged").exits(1).says("skills/old/SKILL.md").says("2 skills");
}

#[test]
fn renames_and_deletions_count() {
    for change in ["mv skills/demo/references/guide.md docs", "rm -q skills/demo/scripts/run.sh"] {
        let project = committed();
        project.git(change);
        lint(&project).exits(1).says("skills/demo/SKILL.md:5:").says("broken-link");
    }
}

#[test]
fn a_doubtful_reference_is_an_error_once_its_file_is_removed() {
    let project = staged();
    project.skill("skills/demo", "Run `scripts/run.sh -v`, which writes `scripts/log.txt`.\n");
    project.sh("git add -A; git commit -qm first; git rm -q skills/demo/scripts/run.sh");
    lint(&project).exits(1).says("`scripts/run.sh`").says("removes it").never_says("log.txt");
}

#[test]
fn nothing_an_unrelated_change_and_a_removed_skill_all_pass() {
    let project = committed();
    lint(&project).exits(0);
    project.write("docs/notes.md", "More.").git("add -A");
    lint(&project).exits(0);
    project.git("rm -qr skills/demo");
    assert_eq!(project.run("lint --staged --format json").exits(0).json()["skills"], 0);
}

#[test]
fn the_index_is_linted_and_not_the_disk() {
    let project = committed();
    project.skill("skills/demo", BROKEN).git("add -A");
    project.write("skills/demo/references/gone.md", "Never added.");
    lint(&project).exits(1);
    project.git("add -N .");
    lint(&project).exits(1);
    project.git("add -A");
    project.write("skills/demo/SKILL.md", "An unstaged mess.");
    lint(&project).exits(0);
}

#[test]
fn a_subfolder_sees_the_whole_commit_and_sources_narrow_it() {
    let project = committed();
    project.git("rm -q skills/demo/scripts/run.sh");
    let from = |dir: &str, args: &str| {
        let mut command = project.command(&format!("lint --staged --format concise {args}"));
        Run::of(command.current_dir(project.path(dir)))
    };
    assert!(from("docs", "").exits(1).stdout.starts_with("../skills/demo/SKILL.md:"));
    assert!(from("skills/demo", "").exits(1).stdout.starts_with("SKILL.md:"));
    from("docs", "../skills/demo").exits(1);
    from("", "skills/demo/SKILL.md").exits(1);
    from("", "docs").exits(0);
    from("", "--skill old").exits(0);
    from("", "skils").exits(2);
}

#[test]
fn as_a_hook_it_sees_what_each_kind_of_commit_holds_in_a_linked_worktree_too() {
    let project = committed();
    project.write(".git/hooks/pre-commit", "#!/bin/sh\nexec \"$SKILTER\" lint --staged\n");
    project.chmod(".git/hooks/pre-commit", 0o755).git("worktree add -q ../linked");
    for dir in [".", "../linked"] {
        project.sh(&format!(
            "cd {dir}/skills; rm demo/scripts/run.sh; echo more >>../docs/notes.md
            git commit -qam all 2>&1 | grep broken-link
            git commit -qm named demo 2>&1 | grep broken-link
            git commit -qm unrelated ../docs"
        ));
    }
}

#[test]
fn the_index_gives_the_same_findings_as_a_checkout() {
    let project = staged();
    project.write("skilter.toml", "exclude = ['vendor']\nshared = ['common']\n");
    project.skill(".", "Sort.\n").write(".skillignore", "/skills\n/vendor\n");
    project.skill("vendor/theirs", BROKEN).skill("skills/demo/nested", BROKEN);
    project.write("common/a.md", BROKEN).link("skills/demo/shared", "../../common");
    project.link("skills/demo/out", "../../docs/notes.md").link("skills/demo/loop", "loop");
    project.link("skills/demo/same.md", "references/../references/guide.md");
    project.link("skills/demo/root", "/").link(".claude/skills/demo", "../../skills/demo");
    project.write("skills/demo/caf\u{e9} \"x\".md", BROKEN).write("skills/demo.md", "Beside.");
    project.skill("skills/far", "[a](../gone/SKILL.md) [b](../demo/SKILL.md)\n");
    project.write("skills/demo/__init__.py", "").git("add -A");
    let on_disk = project.run("lint --format json").exits(1).json();
    assert_eq!(project.run("lint --staged --format json").exits(1).json(), on_disk);
}

#[test]
fn a_shared_file_belongs_to_the_skills_that_link_to_it() {
    let project = staged();
    project.write("skilter.toml", "shared = ['common']\n").write("common/a.md", "Fine.\n");
    project.link("skills/demo/a.md", "../../common/a.md").sh("git add -A; git commit -qm first");
    project.write("common/a.md", BROKEN).git("add -A");
    lint(&project).exits(1).says("skills/demo/a.md:1:");
}

#[test]
fn fixes_go_to_the_disk_and_the_commit_is_blocked_until_they_are_staged() {
    let project = committed();
    project
        .write("skills/demo/SKILL.md", "---\nname: demo\ndescription: Use when: full\n---\nGo\n");
    project.git("add -A");
    project.run("lint --staged --fix").exits(1).says("git add");
    project.git("add -A");
    lint(&project).exits(0);
}

#[test]
fn since_lints_what_the_branch_changed_and_not_what_main_did() {
    let project = committed();
    project.sh("git branch topic; echo >>skills/old/SKILL.md; git commit -qam main");
    project.sh("git checkout -q topic");
    project.run("lint --since main").exits(0);
    project.sh("git rm -q skills/demo/scripts/run.sh; git commit -qm topic");
    project.run("lint --since main").exits(1).says("scripts/run.sh").never_says("skills/old");
    project.run("lint --since=--help").exits(2).says("git fetch");
    Project::new().run("lint --staged").exits(2).says("not in a git work tree");
}

#[test]
fn pre_commit_mode_goes_by_the_named_files_and_by_deletions() {
    let project = committed();
    project.run("lint --pre-commit").exits(0);
    project.run("lint --pre-commit docs/notes.md skills/old/SKILL.md").exits(1);
    // The runner's own `exclude` left this file out.
    project.sh("echo >>skills/old/SKILL.md; git add -A");
    project.run("lint --pre-commit").exits(0);
    project.git("rm -q skills/demo/scripts/run.sh");
    project.run("lint --pre-commit").exits(1).never_says("skills/old");
}

#[test]
fn an_unstaged_fix_blocks_the_commit_even_for_a_warning() {
    let project = Project::with_fields("metadata:\n  seen: 2026-03-04");
    project.git("init -q");
    project.git("add .");
    project.run("lint --staged --fix").exits(1).says("git add");
}
