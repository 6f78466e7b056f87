//! `lint --watch`.

use std::fs::File;
use std::process::Child;
use std::time::{Duration, Instant};

use crate::support::Project;

struct Watching(Child);

impl Drop for Watching {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
fn follows_edits_new_skills_and_the_config_but_not_its_own_log() {
    let project = Project::new();
    project.skill("skills/demo", "Sort.\n").write("skilter.toml", "");
    let log = File::create(project.path("skills/demo/log")).unwrap();
    let mut command = project.command("lint skills --watch --format concise");
    let _watching = Watching(command.stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap());
    let shows = |text: &str| {
        let deadline = Instant::now() + Duration::from_secs(20);
        while !project.read("skills/demo/log").contains(text) {
            assert!(
                Instant::now() < deadline,
                "no {text:?} in {}",
                project.read("skills/demo/log")
            );
            std::thread::sleep(Duration::from_millis(20));
        }
    };
    shows("Watching");
    std::thread::sleep(Duration::from_millis(500));
    assert_eq!(project.read("skills/demo/log").matches("Checked 1 skill: 0 errors").count(), 1);
    project.skill("skills/demo", "[gone](references/gone.md)\n");
    shows("error[broken-link]");
    project.skill("skills/more/second", "Sort.\n");
    shows("2 skills");
    project.write("skilter.toml", "oops");
    shows("skilter.toml: line 1");
    project.write("skilter.toml", "rules = { broken-link = 'warning' }");
    shows("warning[broken-link]");
}

#[test]
fn only_files_can_be_watched() {
    Project::new().run("lint --watch demo@1.0").exits(2).says("cannot watch");
}
