//! The manual's `console` examples, run in a scratch copy of the fixtures.

use std::fs;
use std::path::Path;

use crate::support::generated::assert_current;
use crate::support::{Project, SKILTER};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn pages() -> Vec<String> {
    let docs = fs::read_dir(Path::new(ROOT).join("docs")).unwrap();
    let docs = docs.map(|entry| format!("docs/{}", entry.unwrap().file_name().display()));
    docs.filter(|page| page.ends_with(".md"))
        .chain(["README.md".into(), "CONTRIBUTING.md".into()])
        .collect()
}

/// `page` with each `$ command` of its console blocks followed by what it prints.
fn with_real_output(page: &str) -> String {
    let project = Project::new();
    project.link("../bin/skilter", SKILTER).sh(&format!("cp -R '{ROOT}/fixtures' ."));
    let mut in_example = false;
    let mut rewritten = String::new();
    for line in page.split_inclusive('\n') {
        let command = line.strip_prefix("$ ").filter(|_| in_example);
        if line.starts_with("```") {
            in_example = line == "```console\n";
        } else if in_example && command.is_none() {
            continue;
        }
        rewritten += line;
        if let Some(command) = command {
            rewritten +=
                &project.sh(&format!("PATH=$HOME/../bin:$PATH; ({command}) 2>&1 || [ $? = 1 ]"));
        }
    }
    rewritten.replace(project.root.to_str().unwrap(), "/project")
}

#[test]
fn examples_print_what_the_docs_show() {
    for page in pages() {
        assert_current(
            &page,
            &with_real_output(&fs::read_to_string(Path::new(ROOT).join(&page)).unwrap()),
        );
    }
}

#[test]
fn the_example_config_is_valid() {
    let page = fs::read_to_string(Path::new(ROOT).join("docs/configuration.md")).unwrap();
    let block = |language: &str| {
        page.split(&format!("```{language}\n")).nth(1).unwrap().split("```").next().unwrap()
    };
    let project = Project::new();
    project.write("demo/SKILL.md", block("markdown"));
    assert_eq!(project.verdicts(""), [""; 0]);
    assert_eq!(project.write("skilter.toml", block("toml")).verdicts(""), ["error missing-field"]);
}

#[test]
fn links_between_pages_lead_somewhere() {
    let project = Project::with_body("The manual.\n");
    project.sh(&format!("cd '{ROOT}'; cp -R docs examples *.md LICENSE-* \"$OLDPWD/demo\""));
    assert_eq!(project.verdicts("--select links"), [""; 0]);
}

#[test]
fn the_picture_is_of_real_output() {
    let project = Project::new();
    project.sh(&format!("cp -R '{ROOT}/fixtures/broken' skills"));
    let output = project.sh("$SKILTER lint skills/sort-mail skills/Meeting_Notes --target gemini --color always 2>&1 || true");
    assert_current("docs/lint.svg", &anstyle_svg::Term::new().render_svg(&output));
}
