//! `skilter pack`.

use serde_json::json;

use super::args::{Format, SourceArgs};
use super::{Session, outgoing};
use crate::config::PROJECT_DIR;
use crate::error::{Error, Result};
use crate::lint::{Linter, Options};
use crate::{path, store, sync, text};

/// Lint skills and store each as an immutable, reproducible zip
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  skilter pack skills/demo --version 1.2.0
  skilter pack skills/demo --target claude-ai    # claude.ai has no upload API: upload this zip by hand")]
pub struct Args {
    /// The version [default: metadata.version, else the start of the digest]
    #[arg(long, value_name = "V")]
    version: Option<String>,
    /// Also refuse what these agents or hosts would refuse
    #[arg(long = "target", value_name = "T", value_delimiter = ',')]
    targets: Vec<String>,
    /// How to print the snapshots
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    source: SourceArgs,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<()> {
        let ui = &session.ui;
        let version = self.version.as_deref();
        version.map_or(Ok(()), store::check_version).map_err(Error::into_failure)?;
        let linter =
            Linter::new(&session.config, &Options { targets: self.targets, ..Options::default() })?;
        let skills = self.source.load(session)?;
        let store = self.source.load.loader(session).store;
        if self.source.load.store.is_none() {
            // A stranger's repository may hold a link that leads anywhere.
            let inside = format!("{PROJECT_DIR}/store/NAME");
            sync::locate(&session.config.root, &inside, false).map_err(|error| {
                error.about("the store").with_help("name it with --store").into_failure()
            })?;
        }
        let batch = store.begin()?;
        let staged = outgoing::admit(session, &linter, skills, |slot, skill| {
            batch.stage(slot, &skill, version)
        });
        let results = batch.commit(&staged)?;
        let done = staged.iter().zip(results).filter_map(|(staged, result)| {
            ui.success(result)?;
            Some((staged, path::from_here(&store.zip_path(&staged.name, &staged.version))))
        });
        let done: Vec<_> = done.collect();
        for store::Staged { name, version, .. } in staged.iter().filter(|one| one.modes_differ) {
            let help = "pack another version to change them";
            ui.warn(format!("{name}@{version} keeps its old executable bits; {help}"));
        }
        if self.format == Format::Json {
            let row = |(staged, zip): &(&store::Staged, String)| {
                let store::Staged { name, version, digest, is_new, .. } = staged;
                json!({
                    "name": name, "version": version, "digest": digest, "zip": zip,
                    "created": is_new,
                })
            };
            ui.json(&json!({"format": 1, "skills": done.iter().map(row).collect::<Vec<_>>()}));
            return Ok(());
        }
        let line = |(staged, zip): &(&store::Staged, String)| {
            let verb = if staged.is_new { "packed   " } else { "unchanged" };
            let (name, version, zip) = (&staged.name, &staged.version, text::printable(zip));
            format!("{verb} {name}@{version}  {}  {zip}\n", staged.digest.short())
        };
        ui.print(done.iter().map(line).collect::<String>());
        if !done.is_empty() && linter.targets().iter().any(|target| target.id == "claude-ai") {
            ui.note("claude.ai has no upload API: upload each zip by hand in its settings");
        }
        Ok(())
    }
}
