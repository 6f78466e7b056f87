//! `skilter catalog`.

use std::path::{Path, PathBuf};

use clap::{ValueEnum, ValueHint};
use serde_json::json;

use super::Session;
use super::args::SourceArgs;
use super::ui::Ui;
use crate::catalog::{self, Catalog, Plan, Target};
use crate::error::{Error, Result};
use crate::text::printable_json;

/// Print the list of skills for an agent's prompt
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  skilter catalog skills --format xml
  skilter catalog skills --inject AGENTS.md            # keep a marked block current
  skilter catalog skills --inject AGENTS.md --check    # in CI")]
pub struct Args {
    /// How to write the catalog
    #[arg(long, value_enum, default_value = "prompt")]
    format: Format,
    /// Keep the catalog in a marked block of this file, with paths relative to it
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    inject: Option<PathBuf>,
    /// Change nothing, and exit 1 if the block is out of date
    #[arg(long, requires = "inject")]
    check: bool,
    #[command(flatten)]
    source: SourceArgs,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    /// A heading, how to load a skill, and the XML
    Prompt,
    /// Only the <available_skills> block
    Xml,
    /// Each skill's name, description and place
    Json,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<()> {
        let ui = &session.ui;
        if self.inject.is_some() && self.format == Format::Json {
            return Err(Error::failed("--inject writes text for a model")
                .with_help("use --format prompt or xml"));
        }
        let target =
            self.inject.as_ref().map(|file| Target::new(file, &session.config.root)).transpose()?;
        let base = target.as_ref().map(|target| target.dir.as_path());
        let Catalog { items, errors, notes } =
            Catalog::collect(&self.source.load.loader(session), &self.source.sources, base)?;
        notes.iter().for_each(|note| ui.warn(note));
        ui.report_all(&errors);
        let text = match self.format {
            Format::Prompt => catalog::prompt(&items),
            Format::Xml => catalog::xml(&items),
            Format::Json if items.is_empty() => String::new(),
            Format::Json => {
                printable_json(format!("{:#}\n", json!({"format": 1, "skills": items})))
            }
        };
        match target.zip(self.inject.as_deref()) {
            None => ui.print(text),
            Some((target, file)) if errors.iter().all(Error::is_refusal) => {
                self.inject(ui, &target, file, &text)?
            }
            Some((_, file)) => ui.note(format!(
                "{} is unchanged, since not everything could be read",
                file.display()
            )),
        }
        Ok(())
    }

    fn inject(&self, ui: &Ui, target: &Target, file: &Path, text: &str) -> Result<()> {
        let file = file.display();
        match target.plan(text)? {
            Plan::Current => ui.status("Current", file),
            Plan::HasOwnCatalog => {
                ui.note(format!("{file} has a catalog of its own, and is left alone"))
            }
            Plan::Write(_) if self.check => {
                return Err(Error::refused(format!("the catalog in {file} is out of date"))
                    .with_help("run the same command without --check"));
            }
            Plan::Write(text) => {
                target.write(&text)?;
                ui.status("Updated", file);
            }
        }
        Ok(())
    }
}
