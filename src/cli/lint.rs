//! `skilter lint`.

use serde_json::json;

use super::Session;
use super::args::{Format, SourceArgs};
use crate::error::Result;
use crate::lint::{Linter, Options};
use crate::report;

/// Check skills for faults
#[derive(clap::Args)]
pub struct Args {
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    source: SourceArgs,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<()> {
        let linter = Linter::new(&session.config, &Options::default())?;
        let mut found = self.source.load.find(session, &self.source.sources)?;
        found.skills.append(&mut found.husks);
        let report = linter.run(&mut found.skills);
        let ui = &session.ui;
        match self.format {
            Format::Json => {
                ui.json(&json!({"format": 1, "skills": report.skills, "findings": report.findings}))
            }
            Format::Human => ui.print(report::human::render(
                &report.findings.iter().collect::<Vec<_>>(),
                ui.color(),
                ui.width(),
            )),
        }
        if !report.passed() {
            ui.answer_no();
        }
        Ok(())
    }
}
