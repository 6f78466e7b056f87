//! What is generated from the command line's definition: help, man pages and completions.

use crate::support::Project;
use crate::support::generated::assert_current;

#[test]
fn every_command_has_a_man_page_and_an_example() {
    let project = Project::new();
    project.run("man pages").exits(0);
    let help = project.run("--help").exits(0).stdout;
    let listing = help.split("Commands:\n").nth(1).unwrap().split("\n\n").next().unwrap();
    let names = listing.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let commands: Vec<_> = names.filter(|name| !matches!(*name, "" | "help")).collect();
    assert!(commands.contains(&"lint"));
    for command in commands {
        project.run(&format!("{command} --help")).exits(0).says("Example");
        assert!(project.read(format!("pages/skilter-{command}.1")).contains("Example"));
    }
}

#[test]
fn the_completions_in_the_repository_are_current() {
    let files = [
        ("bash", "skilter.bash"),
        ("zsh", "_skilter"),
        ("fish", "skilter.fish"),
        ("powershell", "_skilter.ps1"),
    ];
    for (shell, name) in files {
        let script = Project::new().run(&format!("completions {shell}")).exits(0).stdout;
        assert_current(&format!("completions/{name}"), &script);
    }
}
