//! The command line: arguments, one file a command, and all terminal output.

mod args;
mod catalog;
mod diff;
mod lint;
mod list;
mod login;
mod lsp;
mod man;
mod manifest;
mod new;
mod outgoing;
mod pack;
mod push;
mod rules;
mod serve;
mod sync;
mod table;
mod ui;
mod verify;
mod watch;

use std::path::Path;
use std::process::ExitCode;

use clap::{ColorChoice, CommandFactory, Parser, Subcommand};

use crate::config::Config;
use crate::error::Result;
use ui::Ui;

/// Lint, pack, publish, sync and serve Agent Skills
#[derive(Parser)]
#[command(version, max_term_width = 100)]
#[command(after_help = "Exit codes: 0 nothing wrong, 1 an answer of \"no\", 2 could not run.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print errors and data only
    #[arg(short, long, global = true, conflicts_with = "verbose", help_heading = "Output")]
    quiet: bool,
    /// Print more, such as findings of the level info
    #[arg(short, long, global = true, help_heading = "Output")]
    verbose: bool,
    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN", default_value_t, help_heading = "Output")]
    color: ColorChoice,
}

#[derive(Subcommand)]
enum Command {
    New(new::Args),
    Lint(lint::Args),
    Rules(rules::Args),
    Manifest(manifest::Args),
    Pack(pack::Args),
    List(list::Args),
    Diff(diff::Args),
    Verify(verify::Args),
    Push(push::Args),
    Serve(serve::Args),
    Catalog(catalog::Args),
    Sync(sync::Args),
    Login(login::Login),
    Logout(login::Logout),
    Lsp(lsp::Args),
    Man(man::Args),
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  source <(skilter completions bash)")]
    Completions {
        shell: clap_complete::Shell,
    },
}

/// What every command is given.
struct Session {
    config: Config,
    ui: Ui,
}

/// Runs the command in the process's arguments.
pub fn run() -> ExitCode {
    let cli = Cli::parse();
    match cli.color {
        ColorChoice::Always => anstream::ColorChoice::Always.write_global(),
        ColorChoice::Never => anstream::ColorChoice::Never.write_global(),
        ColorChoice::Auto => {}
    }
    let mut session = Session { config: Config::default(), ui: Ui::new(cli.quiet, cli.verbose) };
    if let Err(error) = dispatch(cli.command, &mut session) {
        session.ui.report(&error);
    }
    session.ui.exit_code().into()
}

fn dispatch(command: Command, session: &mut Session) -> Result<()> {
    // The start of a shell or an editor must not fail on the config of whichever folder it opens in.
    if !matches!(command, Command::Completions { .. } | Command::Lsp(_) | Command::Man(_)) {
        session.config = Config::find(Path::new("."))?;
    }
    match command {
        Command::New(args) => args.run(session),
        Command::Lint(args) => args.run(session),
        Command::Manifest(args) => args.run(session),
        Command::Pack(args) => args.run(session),
        Command::Rules(args) => args.run(session),
        Command::List(args) => args.run(session),
        Command::Diff(args) => args.run(session),
        Command::Verify(args) => args.run(session),
        Command::Push(args) => args.run(session),
        Command::Serve(args) => args.run(session),
        Command::Catalog(args) => args.run(session),
        Command::Sync(args) => args.run(session),
        Command::Login(args) => args.run(session),
        Command::Logout(args) => args.run(session),
        Command::Lsp(args) => args.run(),
        Command::Man(args) => args.run(session),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "skilter", &mut script);
            session.ui.print(script);
            Ok(())
        }
    }
}
