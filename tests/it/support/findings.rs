//! Lint's JSON, in a form that is short to assert on.

use serde_json::Value;

use super::Project;

impl Project {
    /// A project whose `demo/SKILL.md` has a valid name and then `fields`.
    pub fn with_fields(fields: &str) -> Self {
        let project = Self::new();
        let description =
            if fields.contains("escription") { "" } else { "description: Sorts mail.\n" };
        project.write(
            "demo/SKILL.md",
            format!("---\nname: demo\n{description}{fields}\n---\nSort it.\n"),
        );
        project
    }

    pub fn with_body(body: &str) -> Self {
        let project = Self::new();
        project.skill("demo", body);
        project
    }

    #[track_caller]
    pub fn findings(&self, args: &str) -> Vec<Value> {
        let report = self.run(&format!("lint --format json {args}")).json();
        report["findings"].as_array().unwrap().clone()
    }

    /// Each finding as `severity rule`.
    #[track_caller]
    pub fn verdicts(&self, args: &str) -> Vec<String> {
        let verdict = |f: &Value| {
            format!("{} {}", f["severity"].as_str().unwrap(), f["rule"].as_str().unwrap())
        };
        self.findings(args).iter().map(verdict).collect()
    }
}
