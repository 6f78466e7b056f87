//! `skilter manifest`.

use clap::ValueEnum;
use rayon::prelude::*;
use serde_json::{Value as Json, json};

use super::Session;
use super::args::SourceArgs;
use crate::error::Result;
use crate::limits::SKILLS_PER_TASK;
use crate::manifest::{Manifest, Record};
use crate::text::printable;

/// Print each skill's files and digests
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  skilter manifest skills > manifest.json
  skilter manifest skills/demo --format sha256sum | sha256sum    # the skill's digest")]
pub struct Args {
    /// How to print the manifest
    #[arg(long, value_enum, default_value = "json")]
    format: Format,
    #[command(flatten)]
    source: SourceArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// What `skilter verify --manifest` reads
    Json,
    /// The entries that `skills/list` would return
    Mcp,
    /// What `sha256sum -c` reads: inside the skill if there is one, else from here
    Sha256sum,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<()> {
        let ui = &session.ui;
        let skills = self.source.load(session)?;
        let alone = skills.len() == 1;
        let skills = skills.into_par_iter().with_max_len(SKILLS_PER_TASK);
        let records = ui.successes(skills.map(|skill| Record::of(&skill)).collect());
        match self.format {
            Format::Json => ui.print(Manifest::render(records)),
            Format::Mcp => {
                let entries: Json = records.iter().map(|record| record.mcp_entry()).collect();
                ui.json(&json!({"skills": entries}));
            }
            Format::Sha256sum => {
                let lines = records.iter().map(|record| {
                    record.checksums(&printable(if alone { "" } else { &record.root }))
                });
                ui.print(lines.collect::<String>());
            }
        }
        Ok(())
    }
}
