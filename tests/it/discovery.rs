//! Which folders are skills, and which files are part of one.

use crate::support::{Project, Run, skill_md};

fn column(project: &Project, args: &str, key: &str) -> Vec<String> {
    let manifest = project.run(&format!("manifest {args}")).json();
    let rows = if key == "root" { &manifest["skills"] } else { &manifest["skills"][0]["files"] };
    crate::support::column(rows, &format!("/{key}"))
}

#[test]
fn finds_hidden_nested_and_linked_skills_once_each() {
    let project = Project::new();
    for dir in [
        ".claude/skills/a",
        "skills/b",
        "skills/b/examples/c",
        "node_modules/p/d",
        "build/e",
        ".skilter/f",
        "../far/g",
    ] {
        project.skill(dir, "Go.\n");
    }
    project
        .write(".gitignore", "build/\n")
        .link(".agents/skills/b", "../../skills/b")
        .link("loop", ".");
    project
        .link(".agents/skills/g", "../../../far/g")
        .link("alias/b/SKILL.md", "../../skills/b/SKILL.md");
    assert_eq!(
        column(&project, "", "root"),
        [".agents/skills/g", ".claude/skills/a", "skills/b", "skills/b/examples/c"]
    );
    assert_eq!(column(&project, "skills/b", "path"), ["SKILL.md", "examples/c/SKILL.md"]);
    assert_eq!(
        column(&project, "build/e .agents/skills/g ../far", "root"),
        ["build/e", ".agents/skills/g"]
    );
    assert_eq!(column(&project, "--skill a", "root"), [".claude/skills/a"]);
}

#[test]
fn anything_inside_a_skill_stands_for_it() {
    let project = Project::new();
    project.skill("skills/demo", "Go.\n").write("skills/demo/scripts/go.py", "");
    for source in [
        "skills/demo/scripts/go.py",
        "./skills/demo/SKILL.md",
        "skills/demo/scripts",
        "skills/demo/",
    ] {
        assert_eq!(column(&project, source, "root"), ["skills/demo"], "{source}");
    }
    for (dir, root) in [("skills/demo", "\".\""), ("skills/demo/scripts", "\"..\"")] {
        Run::of(project.command("lint").current_dir(project.path(dir))).exits(0);
        Run::of(project.command("manifest").current_dir(project.path(dir)))
            .says(&format!("\"root\": {root}"));
    }
}

#[test]
fn finding_nothing_is_not_success() {
    let project = Project::new();
    project.write("docs/skill.md", "# About skills\n");
    project.run("lint").exits(2).says("no skill found");
    project.run("lint nowhere").exits(2).says("cannot open nowhere");
    project.write("demo/skill.md", skill_md("demo", "Go.\n"));
    assert_eq!(project.verdicts(""), ["error skill-file-case"]);
    project.run("lint --skill other").exits(2).says("no skill named other");
}

#[test]
fn debris_and_env_files_are_left_out_and_other_dotfiles_kept() {
    let project = Project::with_body("Go.\n");
    let kept = [".config", ".env.example", ".gitignore", "SKILL.md", "metadata.json"];
    let dropped = [
        ".env",
        "scripts/.env.local",
        ".DS_Store",
        "._a",
        "a/__pycache__/b",
        "b.pyc",
        "node_modules/a",
        ".a.swp",
        "a~",
        "skilter.lock",
    ];
    kept.iter()
        .chain(&dropped)
        .filter(|path| **path != "SKILL.md")
        .for_each(|path| _ = project.write(format!("demo/{path}"), "*.json"));
    assert_eq!(column(&project, "demo", "path"), kept);
}

#[test]
fn skillignore_drops_and_brings_back() {
    let project = Project::with_body("Go.\n");
    for path in ["evals/a", "scripts/.env", "scripts/b.pyc", ".env.test", "sub/secret"] {
        project.write(format!("demo/{path}"), "x");
    }
    project
        .write("demo/.skillignore", "\u{feff}evals/\r\n*.md\r\n!scripts/**\r\n!.env.test\r\n")
        .write("demo/sub/.skillignore", "*");
    assert_eq!(
        column(&project, "demo", "path"),
        [".env.test", ".skillignore", "SKILL.md", "scripts/b.pyc"]
    );
    project
        .write("demo/.skillignore", b"\xff\xfee\0")
        .run("pack")
        .exits(2)
        .says("save it as UTF-8");
}

#[test]
fn a_skill_that_git_ignores_keeps_its_files_when_named() {
    let project = Project::with_body("Go.\n");
    project.write("demo/a.txt", "x").write(".gitignore", "*\n").git("init -q");
    project.run("lint").exits(2);
    assert_eq!(column(&project, "demo", "path"), ["SKILL.md", "a.txt"]);
    project.git("add -f demo/SKILL.md");
    assert_eq!(column(&project, "", "path"), ["SKILL.md"]);
}

#[test]
fn a_repository_root_leaves_out_its_ci_agents_and_store() {
    let project = Project::new();
    project
        .write("SKILL.md", skill_md("demo", "Go.\n"))
        .write(".github/ci.yml", "")
        .skill(".claude/skills/dev", "Go.\n");
    project.git("init -q");
    project.run("pack --store out").exits(0).says("git does not track SKILL.md yet");
    assert_eq!(column(&project, "", "path"), ["SKILL.md"]);
    assert_eq!(column(&project, "", "root"), [".", ".claude/skills/dev"]);
}

#[test]
fn links_count_as_bytes_only_within_the_set_or_when_shared() {
    let project = Project::with_body("Go.\n");
    project.write("demo/refs/a.md", "a").write("common/b.md", "b").write("common/.env", "c");
    project
        .link("demo/a.md", "refs/a.md")
        .link("demo/docs", "refs")
        .link("demo/b.md", "../common/b.md")
        .link("demo/all", "../common");
    assert_eq!(project.verdicts(""), ["error escaping-symlink"; 2]);
    project.write("skilter.toml", "shared = ['common/**']");
    assert_eq!(
        column(&project, "", "path"),
        ["SKILL.md", "a.md", "all/b.md", "b.md", "docs/a.md", "refs/a.md"]
    );

    project
        .write("demo/.env", "d")
        .link("demo/x", ".env")
        .link("demo/y", "../common/.env")
        .link("demo/z", ".");
    assert_eq!(
        project.link("demo/zz", "zz").verdicts(""),
        [
            "error escaping-symlink",
            "error escaping-symlink",
            "error escaping-symlink",
            "warning dangling-symlink"
        ]
    );
}

#[test]
fn a_linked_skill_file_is_read_only_within_the_project() {
    let project = Project::new();
    project
        .write("src/demo.md", skill_md("demo", "Go.\n"))
        .link("skills/demo/SKILL.md", "../../src/demo.md");
    assert_eq!(project.verdicts("skills"), ["warning symlinked-skill-file"]);

    project
        .write("../private.md", "top secret")
        .link("far/SKILL.md", "../../private.md")
        .link("gone/SKILL.md", "nothing");
    project
        .run("lint")
        .exits(1)
        .says("escaping-symlink")
        .says("dangling-symlink")
        .says("Checked 1 skill")
        .never_says("top secret");
}

#[test]
fn odd_entries_are_refused_quickly_by_name() {
    use std::os::unix::ffi::OsStrExt;
    let project = Project::with_body("Go.\n");
    project
        .write("demo/a\nb", "")
        .write("demo/c\\d", "")
        .write(std::ffi::OsStr::from_bytes(b"demo/\xff"), "")
        .sh("mkfifo demo/pipe");
    assert_eq!(project.verdicts(""), ["error invalid-path"; 4]);
    project.run("lint").says("a\\nb").says("not UTF-8").says("is a pipe");
    project.run("manifest").exits(1);

    let project = Project::with_body("Go.\n");
    std::fs::File::create(project.path("demo/huge")).unwrap().set_len(20 << 30).unwrap();
    project.run("lint").exits(1).says("oversized-skill");
    project.run("manifest").exits(1).says("demo/huge takes its skill past 64.0 MiB");
}

#[test]
fn paths_that_break_elsewhere() {
    let project = Project::with_body("Go.\n");
    for path in ["Refs/a.md", "refs/b.md", "aux.md", "e\u{301}.md", "é.md"] {
        project.write(format!("demo/{path}"), "x");
    }
    assert_eq!(
        project.verdicts(""),
        ["warning unportable-path", "error case-collision", "error case-collision"]
    );
}

#[test]
fn a_linked_work_tree_has_its_repositorys_excludes() {
    let project = Project::with_body("Sort it.\n");
    for args in ["init -q", "add -A", "commit -qm first", "worktree add -q ../linked"] {
        project.git(args);
    }
    project.write(".git/info/exclude", "private.txt\n").write("../linked/demo/private.txt", "x");
    assert_eq!(project.digest("../linked/demo"), project.digest("demo"));
}
