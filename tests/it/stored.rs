//! What earlier versions stored still opens, and a digest is the same through every source.

use proptest::prelude::*;

use crate::support::{Project, SKILTER, seeded};

/// The digest of the skill in tests/format-1, whose files are never written anew.
const DIGEST: &str = "sha256:bd17374ae8e4dd23af375ba81696fe6c5e844bd417b2a87ae0f208b604e291a2";

fn format_1() -> Project {
    let project = Project::new();
    project.sh(&format!("cp -R '{}/tests/format-1/.' .", env!("CARGO_MANIFEST_DIR")));
    project.skill("skills/demo", "First.\n").write("skills/demo/notes.md", "Notes.\n");
    project
}

#[test]
fn a_snapshot_manifest_and_lock_of_format_1_open() {
    let project = format_1();
    assert_eq!(project.digest("demo@latest --store store"), DIGEST);
    project.run("verify --store store").exits(0).says("2 of 2");
    project.run("verify skills --manifest manifest.json").exits(0);
    project.run("pack skills/demo --store store --version 1.0").exits(0).says("unchanged");
}

#[test]
fn a_later_format_asks_for_an_upgrade_whatever_else_it_changes() {
    for (file, args) in [
        ("store/demo/1.0/manifest.json", "lint demo@1.0 --store store"),
        ("store/demo/1.0/manifest.json", "pack skills/demo --store store --version 1.0"),
        ("manifest.json", "verify skills --manifest manifest.json"),
        ("baseline.json", "lint --baseline baseline.json"),
    ] {
        let project = format_1();
        project.write(file, r#"{"format": 2, "skills": 7}"#).sh("rm store/demo/1.0/*.zip");
        project.run(args).exits(2).says("upgrade skilter");
    }
}

#[test]
fn the_digest_is_the_same_through_every_source() {
    let path = "([a-c é]{1,2}d/){0,2}[a-c%+é日][a-c %+&]{0,3}\\.(txt|bin)";
    let content =
        prop_oneof![any::<Vec<u8>>(), "\u{feff}?(#!)?[aé\r\n]{0,20}".prop_map(String::into_bytes)];
    let files = prop::collection::btree_map(path, content, 0..6);
    let property = |files: std::collections::BTreeMap<String, Vec<u8>>| {
        let project = Project::with_body("Sort it.\r\n");
        for (path, bytes) in files {
            project.write(format!("demo/{path}"), bytes);
        }
        let digest = project.digest("demo");
        project
            .sh("$SKILTER pack --version 1; $SKILTER push site:public; tar czf demo.tar.gz demo");
        let server = format!("'stdio:{SKILTER} serve demo'");
        project.run(&format!("sync {server} demo --into agent --yes")).exits(0);
        let zip = ".skilter/store/demo/1/demo-1.zip";
        for source in ["demo@1", zip, "demo.tar.gz", "site:public", &server, "agent"] {
            prop_assert_eq!(&project.digest(source), &digest, "{}", source);
        }
        Ok(())
    };
    seeded(12).run(&files, property).unwrap();
}
