//! `skilter new`.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use clap::ValueHint;
use serde_json::json;

use super::Session;
use super::args::Format;
use crate::error::{Error, IoContext, Result};
use crate::finding::Severity;
use crate::lint::{Linter, Options};
use crate::scaffold::{self, Extra};
use crate::skill::Skill;
use crate::{path, text};

/// Start a skill
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  skilter new sort-mail --dir skills --description \"Sorts mail. Use when the inbox is full.\"
  skilter new csv-profile --with scripts,references")]
pub struct Args {
    /// The skill's name and folder: lowercase letters, digits and hyphens
    name: String,
    /// Where to make the skill's folder
    #[arg(long, value_name = "DIR", default_value = ".", value_hint = ValueHint::DirPath)]
    dir: PathBuf,
    /// What the skill does, and when an agent should use it
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    description: Option<String>,
    /// Also make these folders, each with a file to start from
    #[arg(long, value_name = "FOLDER", value_enum, value_delimiter = ',')]
    with: Vec<Extra>,
    /// How to print the files
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<()> {
        let Session { config, ui } = session;
        let root = path::join(&path::slashed(&self.dir), &self.name);
        let required = &config.settings.fields.required;
        let files = scaffold::files(&self.name, self.description.as_deref(), required, &self.with)?;
        let mut skill = Skill::from_files(&root, files)?;
        skill.folder = Some(self.name.clone());
        check(session, &skill)?;

        fs::create_dir_all(&self.dir).or_cannot("create", &self.dir)?;
        let dir = Path::new(&root);
        fs::create_dir(dir).map_err(|cause| match cause.kind() {
            ErrorKind::AlreadyExists => Error::refused(format!("{root} already exists"))
                .with_help("choose another name, or another folder with --dir"),
            _ => Error::io("create", dir, &cause),
        })?;
        skill.stage(dir).inspect_err(|_| drop(fs::remove_dir_all(dir)))?;

        let files = skill.files().iter().map(|file| path::join(&root, &file.path));
        if self.format == Format::Json {
            let files: Vec<_> = files.collect();
            ui.json(&json!({"format": 1, "name": self.name, "root": root, "files": files}));
        } else {
            ui.print(files.map(|file| format!("{}\n", text::printable(&file))).collect::<String>());
            ui.status("Created", format!("{root}: replace each TODO, then run `skilter lint`"));
        }
        Ok(())
    }
}

/// The rules decide what a valid name and description are.
fn check(session: &Session, skill: &Skill) -> Result<()> {
    // Placeholders are meant to be there, even in a project that makes them errors.
    let options = Options { ignore: vec!["scaffold-placeholder".into()], ..Options::default() };
    let report = Linter::new(&session.config, &options)?.check(skill);
    match report.findings.iter().find(|finding| finding.severity == Severity::Error) {
        Some(fault) => Err(Error::failed(&fault.message).with_help(&fault.help)),
        None => skill.safe_name().map(drop).map_err(Error::into_failure),
    }
}
