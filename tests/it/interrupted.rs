//! Each command that writes, killed at a seeded random moment or run twice at once.

use std::collections::BTreeMap;
use std::process::{Child, Stdio};
use std::time::Instant;

use crate::support::{Project, seeded};

const TEMP_SUFFIX: &str = ".skilter-tmp";

/// The project's files and their bytes, in groups that have to change together.
type Units = BTreeMap<String, BTreeMap<String, Vec<u8>>>;

fn units(project: &Project) -> Units {
    let mut units = Units::new();
    let entries = walkdir::WalkDir::new(&project.root).into_iter().map(Result::unwrap);
    for file in entries.filter(|entry| entry.file_type().is_file()) {
        let path = file.path().strip_prefix(&project.root).unwrap().to_str().unwrap();
        let depth = match path.split('/').next() {
            Some("agent") => 2,
            Some(".skilter" | "public") => 4,
            _ => usize::MAX,
        };
        let unit = path.split('/').take(depth).collect::<Vec<_>>().join("/");
        units.entry(unit).or_default().insert(path.into(), std::fs::read(file.path()).unwrap());
    }
    units
}

fn write_skills(project: &Project, version: u8) {
    for name in ["a", "b", "c"] {
        project.skill(&format!("skills/{name}"), &format!("Version {version}.\n"));
        project.write(format!("skills/{name}/notes.md"), format!("Notes {version}.\n"));
    }
}

/// A project in which `args` has run, and whose skills have changed since.
fn outdated(args: &str) -> Project {
    let project = Project::new();
    write_skills(&project, 1);
    project.run(args).exits(0);
    write_skills(&project, 2);
    project
}

fn survives(project: &Project, args: &str) {
    project.sh("mkdir ../saved; cp -R ../project ../home ../saved");
    let restore = || project.sh("find . ../home -mindepth 1 -delete; cp -R ../saved/* ..");
    let start = || -> Child {
        project.command(args).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    };
    let (old, began) = (units(project), Instant::now());
    assert!(start().wait().unwrap().success());
    let (duration, new) = (began.elapsed(), units(project));
    assert_ne!(old, new);

    let kill = |moment| {
        restore();
        let mut run = start();
        std::thread::sleep(duration.mul_f64(moment));
        run.kill().unwrap();
        run.wait().unwrap();
        let now = units(project);
        let is_scratch = |unit: &str| unit.contains(TEMP_SUFFIX) || unit.contains("staging");
        for unit in old.keys().chain(now.keys()).filter(|unit| !is_scratch(unit)) {
            assert!([old.get(unit), new.get(unit)].contains(&now.get(unit)), "{unit} is torn");
        }
        project.run(args).exits(0);
        assert!(units(project) == new, "the next run did not finish the job");
        Ok(())
    };
    seeded(12).run(&proptest::strategy::Strategy::no_shrink(0.3..1.0), kill).unwrap();

    restore();
    assert!([start(), start()].iter_mut().all(|run| run.wait().unwrap().success()));
    assert!(units(project) == new, "two runs at once did not do the job");
}

#[test]
fn pack() {
    survives(&outdated("pack"), "pack");
}

#[test]
fn push() {
    survives(&outdated("push site:public"), "push site:public");
}

#[test]
fn sync() {
    let args =
        format!("sync 'stdio:{} serve skills' --all --into agent --yes", crate::support::SKILTER);
    survives(&outdated(&args), &args);
}

#[test]
fn fix() {
    let project = Project::new();
    for name in ["a", "b", "c"] {
        let text = format!("---\nname: {name}\ndescription: Sorts: mail\n---\nSort it.\n");
        project.write(format!("{name}/SKILL.md"), text);
    }
    survives(&project, "lint --fix");
}

#[test]
fn a_read_only_leftover_does_not_stop_the_next_fix() {
    let (project, temp) =
        (Project::with_fields("description: a: b"), format!("demo/.SKILL.md{TEMP_SUFFIX}"));
    project.write(&temp, "half").chmod(&temp, 0o444).chmod("demo/SKILL.md", 0o444);
    project.run("lint --fix").exits(0);
    assert_eq!(project.sh("ls -A demo"), "SKILL.md\n");
}
