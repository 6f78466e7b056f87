//! `skilter man`.

use std::fs;
use std::path::PathBuf;

use clap::{CommandFactory, ValueHint};

use super::{Cli, Session};
use crate::error::{IoContext, Result};

/// Write the man pages: skilter.1, and one for each command
#[derive(clap::Args)]
#[command(after_help = "Example:\n  skilter man ~/.local/share/man/man1 && man skilter-lint")]
pub struct Args {
    /// The folder to write them into
    #[arg(value_hint = ValueHint::DirPath)]
    dir: PathBuf,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<()> {
        fs::create_dir_all(&self.dir).or_cannot("create", &self.dir)?;
        clap_mangen::generate_to(Cli::command(), &self.dir).or_cannot("write to", &self.dir)?;
        session.ui.status("Wrote", format!("the man pages to {}", self.dir.display()));
        Ok(())
    }
}
