//! `skilter lsp`.

use crate::config::Config;
use crate::error::Result;
use crate::lint::{Linter, Options};

/// Run the language server, for an editor
#[derive(clap::Args)]
#[command(after_help = "\
Example, for Neovim's init.lua:
  vim.lsp.config('skilter', { cmd = { 'skilter', 'lsp' }, filetypes = { 'markdown' } })
  vim.lsp.enable('skilter')")]
pub struct Args {
    /// Agents or hosts in which the skills must work, beside those in skilter.toml
    #[arg(long = "target", value_name = "T", value_delimiter = ',')]
    targets: Vec<String>,
    /// Some clients add this. There is no other transport.
    #[arg(long, hide = true)]
    stdio: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let options = Options { targets: self.targets, ..Options::default() };
        Linter::new(&Config::default(), &options)?;
        crate::lsp::serve(options)
    }
}
