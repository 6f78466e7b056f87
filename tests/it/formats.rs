//! The report formats of `lint`, and baselines.

use serde_json::{Value, json};

use crate::support::Project;

/// Has a meaning in one format or another: a terminal escape, a line end, separators, a link.
const HOSTILE: &str = "a\u{1b}[2J\n::error::b,c%0A{0}[d](e)";

fn broken() -> Project {
    let project = Project::new();
    project.skill("skills/demo", "é [guide](references/gone.md)\n");
    project
}

/// A skill with hostile text in its path and, through its name, in a message.
fn hostile() -> Project {
    let project = Project::new();
    let page = format!("---\nname: {}\ndescription: Sorts mail.\n---\nSort.\n", json!(HOSTILE));
    project.write(format!("{HOSTILE}/demo/SKILL.md"), page);
    project
}

fn token(letter: &str) -> String {
    format!("ghp_{letter}7Kq2Zr9XwLm4Tb8Nc3Vd6Hf1Js5Pg0YuEaR")
}

#[test]
fn each_format_gives_the_rule_and_the_place() {
    let project = broken();
    let lint = |format: &str| project.run(&format!("lint --format {format}")).exits(1);
    let finding = &lint("json").json()["findings"][0];
    let (column, end) = (&finding["column"], &finding["end_column"]);

    let start = format!("skills/demo/SKILL.md:5:{column}: error[broken-link]: ");
    assert!(lint("concise").stdout.starts_with(&start));

    let place = format!("file=skills/demo/SKILL.md,line=5,endLine=5,col={column},endColumn={end}");
    lint("github").says(&format!("::error title=skilter (broken-link),{place}::"));

    let issue = &lint("gitlab").json()[0];
    assert_eq!([&issue["check_name"], &issue["severity"]], ["broken-link", "major"]);
    let lines = json!({"begin": 5, "end": 5});
    assert_eq!(issue["location"], json!({"path": "skills/demo/SKILL.md", "lines": lines}));

    let run = &lint("sarif").json()["runs"][0];
    let result = &run["results"][0];
    let index = result["ruleIndex"].as_u64().unwrap() as usize;
    assert_eq!(run["tool"]["driver"]["rules"][index]["id"], "broken-link");
    let region = json!({"startLine": 5, "startColumn": column, "endLine": 5, "endColumn": end});
    let place = json!({"artifactLocation": {"uri": "skills/demo/SKILL.md"}, "region": region});
    assert_eq!(result["locations"][0]["physicalLocation"], place);
}

#[test]
fn a_clean_run_is_still_a_valid_report() {
    let project = Project::new();
    project.skill("demo", "Sort.\n");
    assert_eq!(project.run("lint --format gitlab").exits(0).json(), json!([]));
    assert_eq!(project.run("lint --format sarif").exits(0).json()["runs"][0]["results"], json!([]));
    assert_eq!(project.run("lint --format github").exits(0).stdout, "");
    let failed = project.run("lint demo missing --format sarif").exits(2).json();
    assert_eq!(failed["runs"][0]["invocations"][0]["executionSuccessful"], false);
}

#[test]
fn hostile_text_stays_text() {
    let project = hostile();
    let lint = |format: &str| {
        let run = project.run(&format!("lint --select invalid-name --format {format}"));
        run.exits(1).never_says("\u{1b}")
    };
    assert_eq!(lint("concise").stdout.lines().count(), 1);

    let command = lint("github").stdout;
    assert_eq!(command.lines().count(), 1);
    assert!(command.contains(r"\n%3A%3Aerror%3A%3Ab%2Cc%250A{0}[d](e)/demo/SKILL.md,line=2,"));

    assert_eq!(lint("gitlab").json()[0]["location"]["path"], format!("{HOSTILE}/demo/SKILL.md"));

    let result = &lint("sarif").json()["runs"][0]["results"][0];
    let uri = "a%1B%5B2J%0A%3A%3Aerror%3A%3Ab%2Cc%250A%7B0%7D%5Bd%5D%28e%29/demo/SKILL.md";
    assert_eq!(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], uri);
    assert!(result["message"]["text"].as_str().unwrap().contains(r"{{0}}\[d\](e)"), "{result}");
}

#[test]
fn no_format_or_baseline_holds_a_credential() {
    let (project, token) = (Project::new(), token("A"));
    let page =
        format!("---\nname: demo\ndescription: Use: {token}\n---\n[x](references/{token}.md)");
    project.write("demo/SKILL.md", page);
    for format in ["concise", "sarif", "github", "gitlab"] {
        let run = project.run(&format!("lint --format {format}")).exits(1);
        run.says("exposed-secret").never_says(&token);
    }
    project.run("lint --write-baseline accepted.json").exits(0);
    assert!(!project.read("accepted.json").contains("ghp_"));
}

#[test]
fn fingerprints_are_distinct_and_survive_moved_lines() {
    let project = Project::new();
    let fingerprints = |above: &str| {
        project.skill("demo", &format!("{above}[a](references/1.md) [b](references/2.md)\n"));
        let issues = project.run("lint --format gitlab").json();
        issues.as_array().unwrap().iter().map(|i| i["fingerprint"].clone()).collect::<Vec<Value>>()
    };
    let before = fingerprints("");
    assert_ne!(before[0], before[1]);
    assert_eq!(before, fingerprints("More.\n\n"));
}

#[test]
fn a_baseline_hides_old_findings_wherever_they_move_and_no_new_one() {
    let project = broken();
    project.write("skilter.toml", "").run("lint --write-baseline accepted.json").exits(0);
    project.skill("skills/demo", "# Moved\n\nSee the [guide](references/gone.md).\n");
    project.run("lint --baseline accepted.json").exits(0).says("1 in the baseline");
    project.sh("cd skills/demo && $SKILTER lint --baseline ../../accepted.json");

    project.skill("skills/demo", "[guide](references/gone.md) [new](references/new.md)\n");
    let run = project.run("lint --baseline accepted.json --format concise");
    run.exits(1).says("references/new.md").never_says("references/gone.md");
}

#[test]
fn an_accepted_credential_does_not_excuse_another() {
    let project = Project::new();
    let script = |text: String| project.skill("demo", "Sort.\n").write("demo/run.sh", text);
    script(token("A")).run("lint --write-baseline accepted.json").exits(0);
    script(format!("\n{}", token("A"))).run("lint --baseline accepted.json").exits(0);
    for text in [format!("{}\n{}", token("A"), token("B")), token("B")] {
        script(text).run("lint --baseline accepted.json").exits(1).says("exposed-secret");
    }
}

#[test]
fn a_baseline_of_format_1_still_opens() {
    let project = broken();
    project.write("accepted.json", include_str!("../format-1/baseline.json"));
    project.run("lint --baseline accepted.json").exits(0);
}

#[test]
fn a_bad_baseline_is_refused_and_no_other_file_is_replaced() {
    let project = broken();
    project.write("new.json", r#"{"format": 2, "findings": {}}"#);
    project.run("lint --baseline new.json").exits(2).says("upgrade skilter");
    project.run("lint --baseline missing.json").exits(2).says("--write-baseline");
    project.run("lint --write-baseline skills/demo/SKILL.md").exits(2).says("not a baseline");
    assert!(project.read("skills/demo/SKILL.md").starts_with("---"));
    project.run("lint skills missing --write-baseline partial.json").exits(2);
    assert!(!project.path("partial.json").exists());
}
