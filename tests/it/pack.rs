//! Snapshots: writing them, and reading them back with `list`, `diff` and `verify`.

use std::io::Write;

use proptest::prelude::*;
use serde_json::json;
use skilter::path::RelPath;
use skilter::skill::{File, Skill};
use skilter::{archive, manifest::Record};

use crate::support::{Project, seeded, skill_md};

const ZIP: &str = ".skilter/store/demo/1.0.0/demo-1.0.0.zip";

fn versioned() -> Project {
    let project = Project::with_fields("metadata:\n  version: 1.0.0");
    project.write("demo/scripts/go.sh", "#!/bin/sh\n").chmod("demo/scripts/go.sh", 0o750);
    project
        .write("demo/assets/é x.bin", [0xff, 0xfe, 0, 0x80])
        .write("demo/notes.md", "one\ntwo\n");
    project
}

#[test]
fn a_zip_is_the_same_whatever_the_time_umask_and_zone() {
    let project = versioned();
    project.sh("TZ=UTC $SKILTER pack --store a
        find demo -exec touch -t 200101010101 {} +; chmod -R go-rwx demo
        umask 077; TZ=Asia/Tokyo $SKILTER pack \"$PWD/demo\" --store b
        diff -r a b");
}

#[test]
fn a_version_never_changes() {
    let project = versioned();
    project.run("pack").exits(0).says(ZIP);
    project.run("pack").exits(0).says("unchanged demo@1.0.0");
    project
        .chmod("demo/notes.md", 0o755)
        .run("pack")
        .exits(0)
        .says("keeps its old executable bits");
    let packed = project.digest("demo");
    project.write("demo/notes.md", "other");
    project.run("pack").exits(1).says("changed notes.md").says("--version 1.0.1");
    assert_eq!(project.digest("demo@1.0.0"), packed);

    project.run("pack --version 1.0.1").exits(0);
    assert_eq!(project.digest("demo@latest"), project.digest("demo"));
    project.run("pack demo@1.0.0").exits(0).says("unchanged");
    assert_eq!(project.digest("demo@latest"), packed);
    assert_eq!(project.digest(".skilter/store"), packed);
    project.run("lint demo@2").exits(2).says("it has 1.0.0 and 1.0.1");
    for version in ["latest", "../x"] {
        project.run(&format!("pack --version {version}")).exits(2).says("cannot be a version");
    }
}

#[test]
fn without_a_version_the_digest_is_one() {
    let project = Project::with_body("Go.\n");
    let packed = project.run("pack --format json").exits(0).json();
    assert_eq!(packed["skills"][0]["version"], project.digest("demo")[7..19]);
}

#[test]
fn private_files_stay_out() {
    let project = versioned();
    project.write("demo/.env", "KEY=1").write("demo/.env.example", "KEY=").write("private.md", "x");
    project.run("pack").exits(0).says("left out .env (may hold secrets)");
    project.run(&format!("manifest {ZIP}")).says("\".env.example\"").never_says("\".env\"");
    project
        .link("demo/note.md", "../private.md")
        .run("pack --version 2")
        .exits(1)
        .says("escaping-symlink");
    assert!(!project.path(".skilter/store/demo/2").exists());
}

#[test]
fn one_bad_skill_stops_no_other_and_a_name_means_one_skill() {
    let project = Project::new();
    project
        .skill("a/same", "Go.\n")
        .skill("b/same", "Go.\n")
        .skill("a/clash", "One.\n")
        .skill("b/clash", "Two.\n");
    project.write("bad/SKILL.md", "no frontmatter");
    let run = project
        .run("pack --format json")
        .exits(1)
        .says("a/clash and b/clash differ")
        .says("bad: refused");
    assert_eq!(run.json()["skills"].as_array().unwrap().len(), 1);
    assert_eq!(project.sh("ls .skilter/store"), "same\n");
}

#[test]
fn the_top_folder_is_the_name_and_never_an_unchecked_one() {
    let project = Project::new();
    project
        .write("skilter.toml", "[rules]\nfrontmatter = 'off'")
        .write("work/SKILL.md", skill_md("demo", "Go.\n"));
    project.run("pack --version 1.0.0").exits(0);
    project.run(&format!("manifest {ZIP}")).says(".zip/demo\"");
    project
        .write("work/SKILL.md", skill_md("../../x", "Go.\n"))
        .run("pack")
        .exits(1)
        .says("cannot name a folder");
}

#[test]
fn claude_ai_refusals_come_before_the_upload() {
    let project = versioned();
    project.run("pack --target claude-ai").exits(0).says("no upload API");
    project.skill("demo/examples/mini", "Go.\n");
    project
        .run("pack --target claude-ai --version 2")
        .exits(1)
        .says("second SKILL.md")
        .says("mini@2");

    let project = Project::with_body("Go.\n");
    (0..200).for_each(|n| _ = project.write(format!("demo/data/{n}"), "x"));
    project
        .run("pack --target claude-ai")
        .exits(1)
        .says("201 files, and the limit is 200")
        .says("data/ (200 files)");
}

#[test]
fn list_shows_skills_and_versions() {
    let project = versioned();
    project.sh("$SKILTER pack; $SKILTER pack --version 1.10.0; $SKILTER pack --version 1.2.0");
    let short = &project.digest("demo")[7..19];
    project.run("list").exits(0).says("EST. TOKENS").says(short);
    let listed = project.run("list --format json").json();
    assert_eq!(
        json!([listed["skills"][0]["files"], listed["skills"][0]["version"]]),
        json!([4, "1.0.0"])
    );
    assert_eq!(
        project.sh("mv demo work; $SKILTER list demo | awk 'NR > 1 { print $2 }'"),
        "1.0.0\n1.2.0\n1.10.0\n"
    );
}

#[test]
fn diff_names_files_and_then_lines() {
    let project = versioned();
    project.run("pack").exits(0);
    project.run("diff demo@latest ./demo").exits(0);
    project
        .write("demo/notes.md", "one\n2\x1b\n")
        .write("demo/new.md", "x\n")
        .sh("rm demo/assets/*");
    let run = project.run("diff demo@latest demo").exits(1);
    run.says("removed assets/é x.bin\n  added new.md\n  changed notes.md")
        .says("-two\n+2\\u{1b}\n")
        .says("Binary files");
    let files = &project.run("diff demo@latest demo --format json").json()["skills"][0]["files"];
    assert_eq!(files[1], json!({"path": "new.md", "change": "added"}));
}

#[test]
fn verify_catches_a_damaged_snapshot_and_so_does_reading_it() {
    let project = versioned();
    project.run("verify").exits(2).says("no snapshot");
    project.sh("$SKILTER pack; echo more >> demo/notes.md; $SKILTER pack --version 2");
    project.run("verify").exits(0).says("2 of 2");
    project.sh(&format!("cp .skilter/store/demo/2/demo-2.zip {ZIP}"));
    project.run("verify").exits(1).says("demo@1.0.0 is damaged: changed notes.md").says("1 of 2");
    project.run("lint demo@1.0.0").exits(1).says("damaged");
    project.run("verify demo@2").exits(0);
    project.sh("mv .skilter/store elsewhere");
    project.run("verify elsewhere").exits(1).says("1 of 2");
}

#[test]
fn verify_against_a_manifest() {
    let project = versioned();
    project.skill("other", "Go.\n").sh("$SKILTER manifest > m.json; $SKILTER pack");
    project.run(&format!("verify {ZIP} --manifest m.json")).exits(0);
    project.write("demo/notes.md", "one\r\ntwo\r\n");
    project
        .run("verify --manifest m.json")
        .exits(1)
        .says("only line ends differ")
        .says(".gitattributes");
    project.run("diff demo@latest demo").exits(1).says("only line ends differ");
    project.write("demo/extra", "").sh("rm -r other");
    project
        .run("verify --manifest m.json")
        .exits(1)
        .says("added extra")
        .says("other: it is in the manifest");
    project
        .write("m.json", r#"{"format": 2, "new": []}"#)
        .run("verify --manifest m.json")
        .exits(2)
        .says("upgrade skilter");
}

fn zip_of(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn archives_of_every_layout_give_the_same_digest() {
    let project = Project::with_body("Go.\n");
    project.write("demo/scripts/go.py", "x").sh("tar czf a.tar.gz demo; tar czf b.tgz -C demo .");
    let text = project.read("demo/SKILL.md");
    project.write(
        "c.skill",
        zip_of(&[
            ("demo/SKILL.md", text.as_bytes()),
            ("demo\\scripts\\go.py", b"x"),
            ("__MACOSX/demo/._x", b""),
        ]),
    );
    for source in ["a.tar.gz", "b.tgz", "c.skill"] {
        assert_eq!(project.digest(source), project.digest("demo"), "{source}");
        project.run(&format!("lint {source}")).exits(0);
    }
    project.write("d.zip", zip_of(&[("SKILL.md", text.as_bytes()), (".env", b"KEY=1")]));
    assert_eq!(project.verdicts("d.zip"), ["warning exposed-secret"]);
}

#[test]
fn reading_an_archive_is_guarded() {
    let project = Project::with_body("Go.\n");
    let mut twice = zip_of(&[("a1", b"1"), ("a2", b"2")]);
    (1..twice.len()).for_each(|at| {
        if &twice[at - 1..=at] == b"a2" {
            twice[at] = b'1'
        }
    });
    let cases = [
        (zip_of(&[("../a", b"")]), "`..` segment"),
        (zip_of(&[("/a", b"")]), "is absolute"),
        (zip_of(&[("a", b""), ("a/b", b"")]), "claim the path"),
        (twice, "same path"),
        (zip_of(&[("a", &vec![0; 40 << 20])]), "unpacks to more than 32.0 MiB"),
        (zip_of(&[("a", b"text")])[..40].to_vec(), "damaged"),
    ];
    for (bytes, cause) in cases {
        project.write("x.zip", bytes).run("lint x.zip").exits(1).says("x.zip: ").says(cause);
    }
    project.link("demo/a", "SKILL.md").sh("tar czf x.tgz demo");
    project.run("lint x.tgz").exits(1).says("`demo/a` is a link");
}

#[test]
fn pack_then_read_is_identity() {
    let files = prop::collection::btree_map(
        "([a-zé ]{1,60}/){0,3}[a-z#]{1,9}\\.x",
        (prop::collection::vec(any::<u8>(), 0..300), any::<bool>()),
        0..6,
    );
    seeded(100)
        .run(&files, |mut files| {
            files.insert("SKILL.md".into(), (skill_md("demo", "").into(), false));
            let files = files.into_iter().map(|(path, (bytes, executable))| {
                File::new(RelPath::new(path).unwrap(), bytes, executable)
            });
            let skill = Skill::from_files("demo", files.collect()).unwrap();
            for bytes in [
                archive::zip(&skill, "demo"),
                archive::zip(&skill, ""),
                archive::tar_gz(&skill, "demo"),
            ] {
                let read = archive::read_skill(&bytes.unwrap(), "demo").unwrap();
                prop_assert_eq!(
                    Record::of(&read).unwrap().files,
                    Record::of(&skill).unwrap().files
                );
            }
            Ok(())
        })
        .unwrap();
}

#[test]
fn a_store_neither_hides_skills_nor_follows_a_link_out() {
    let project = Project::new();
    project.skill("skills/demo", "Steps.\n").git("init -q");
    for dir in [".", "skills", "skills/demo"] {
        project.run(&format!("pack --store {dir}")).exits(2).says("holds the skill skills/demo");
    }
    for (link, target) in
        [(".skilter", ".git"), (".skilter", "../home"), (".skilter/store/demo", "../../../home")]
    {
        project.link(link, target).run("pack").exits(2);
        project.sh("rm -r .skilter; test ! -e .git/store; test -z \"$(ls ../home)\"");
    }
}
