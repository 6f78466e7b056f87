//! `skilter push`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anstyle::Style;
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;

use super::args::{Format, SourceArgs};
use super::ui::{BAD, CAUTION, GOOD, Ui};
use super::{Session, outgoing};
use crate::config::Config;
use crate::error::{Error, IoContext, Result};
use crate::lint::{Linter, Options};
use crate::lock::{Lock, Turn};
use crate::push::{Action, Outgoing, Push, Step};
use crate::remote::{self, Address, Service};
use crate::source::Source;
use crate::{path, sync, text};

/// Lint skills and publish them to a host, a static site or a registry
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  skilter push site:public skills
  skilter push anthropic: skills --dry-run
  skilter push hasmcp:PROVIDER_ID skills --prune --server SERVER_ID
  skilter push oci://registry.example.com/team demo@1.1.0    # a rollback

claude.ai has no upload API: `skilter pack --target claude-ai` makes its zip.")]
pub struct Args {
    /// hasmcp:PROVIDER_ID, anthropic:, openai:, site:DIR, oci://HOST/REPO, an MCP server, or a name
    /// under [remotes]
    remote: String,
    /// Print the plan and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Also replace content that this project has not seen
    #[arg(long)]
    force: bool,
    /// Delete this project's skills whose folder is gone from a SOURCE
    #[arg(long)]
    prune: bool,
    /// Offer the pushed skills on this HasMCP server
    #[arg(long, value_name = "ID")]
    server: Option<String>,
    /// Push one skill to this id, where its name is ambiguous or not listed
    #[arg(long, value_name = "ID")]
    id: Option<String>,
    /// How to print the plan or its outcome
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    source: SourceArgs,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<()> {
        let config = &session.config;
        let address = Address::require(&self.remote, config)?;
        address.check_fit_for_lock()?;
        self.check(&address, config)?;
        let targets = address.target().map(String::from).into_iter().collect();
        let linter = Linter::new(config, &Options { targets, ..Options::default() })?;
        let skills = self.source.load(session)?;
        let skills = outgoing::admit(session, &linter, skills, |_, skill| Outgoing::new(skill));
        if skills.is_empty() {
            self.print_json(&session.ui, &[], None);
            return Ok(());
        } else if self.id.is_some() && skills.len() > 1 {
            return Err(Error::failed("--id is for one skill").with_help("name only its folder"));
        }
        // Held to the end, since two pushes at once could each create the same skill.
        let turn = (!self.dry_run).then(|| Turn::wait(&config.root)).transpose()?;
        let lock = Lock::read(&config.root)?;
        let loader = self.source.load.loader(session);
        let progress = Progress::new(&session.ui);
        remote::with_open(&address, config, &loader.access, |remote| {
            let push = Push {
                remote,
                address: &self.remote,
                config,
                store: &loader.store,
                lock: &lock,
                force: self.force,
                id: self.id.as_deref(),
                tick: &|| progress.0.inc(1),
            };
            self.push(session, &push, skills, turn, &progress)
        })
    }

    /// Refuses what this remote cannot do, before any work.
    fn check(&self, address: &Address, config: &Config) -> Result<()> {
        let refusal = |why: &str, help: &str| Err(Error::failed(why).with_help(help));
        match &address.service {
            Service::HasMcp(_) => Ok(()),
            _ if self.server.is_some() => refusal("--server is for hasmcp:", "leave it out"),
            Service::SiteUrl(_) => refusal(
                "a site on the web cannot be pushed to",
                "push to site:DIR, and deploy that folder",
            ),
            Service::Oci(_) if self.prune => refusal(
                "--prune is not for a registry, whose versions are kept",
                "delete a skill's repository with the registry's own tools",
            ),
            _ if self.prune && address.is_mcp() => refusal(
                "--prune is not for an MCP server, which has no way to delete a skill",
                "delete its folder on the server",
            ),
            // skilter.toml may be a stranger's, and cannot choose just any folder.
            Service::SiteDir(dir) if address.named.is_some() => {
                let parts: Vec<_> = dir.split('/').filter(|part| *part != ".").collect();
                let top = path::join(&parts.join("/"), ".well-known");
                sync::locate(&config.root, &top, false).map(drop).map_err(|error| {
                    let help = format!("if you want it there, run `skilter push site:{dir}`");
                    Error::failed(format!(
                        "{address} has to be a folder inside the project: {error}"
                    ))
                    .with_help(help)
                })
            }
            _ => Ok(()),
        }
    }

    fn push(
        &self,
        session: &Session,
        push: &Push,
        skills: Vec<Outgoing>,
        turn: Option<Turn>,
        progress: &Progress,
    ) -> Result<()> {
        let ui = &session.ui;
        let offer = |steps: &[Step]| self.server.as_ref().map(|server| push.offer(server, steps));
        offer(&[]).transpose()?;
        let mut steps = progress.during("Comparing", skills.len(), || push.plan(skills))?;
        report_errors(ui, &steps);
        if self.prune {
            steps.extend(self.deletions(session, push, &steps));
        }
        if self.format == Format::Human {
            ui.print(steps.iter().map(|step| line(ui, step)).collect::<String>());
        }
        let Some(turn) = turn else {
            self.print_json(ui, &steps, None);
            ui.status("Dry run:", format!("{} on {}", summary(&steps, "to "), self.remote));
            return Ok(());
        };

        let planned = steps.len();
        let writes: Vec<_> = steps.iter().map(Step::is_write).collect();
        let count = writes.iter().filter(|is_write| **is_write).count();
        progress.during("Pushing", count, || push.apply(&mut steps))?;
        let attempted = steps.iter().zip(writes).filter_map(|(step, write)| write.then_some(step));
        report_errors(ui, attempted);
        if steps.len() < planned {
            ui.warn(NOTHING_PRUNED);
        }
        let lock = push.recorded(&steps);
        if lock != *push.lock {
            ui.success(turn.write(&lock));
        }
        let offered = offer(&steps).and_then(|done| ui.success(done));
        self.print_json(ui, &steps, offered);
        ui.status("Finished:", format!("{} on {}", summary(&steps, ""), self.remote));
        if let (Some(server), Some(true)) = (&self.server, offered) {
            ui.status("Offered", format!("on the server {server}"));
        }
        Ok(())
    }

    fn deletions(&self, session: &Session, push: &Push, steps: &[Step]) -> Vec<Step> {
        let ui = &session.ui;
        if !self.source.load.skills.is_empty() {
            ui.warn("--prune deletes nothing with --skill");
            return Vec::new();
        } else if ui.exit_code() != 0 {
            ui.warn(NOTHING_PRUNED);
            return Vec::new();
        }
        let pruning = self.searched(&session.config).and_then(|dirs| push.prune(steps, &dirs));
        let pruning = ui.success(pruning).unwrap_or_default();
        if !pruning.kept.is_empty() {
            let kept = text::listed(&pruning.kept, 10);
            ui.warn(format!("kept {kept}: the remote holds content that is not this project's"));
        }
        if pruning.lacks_history {
            ui.warn(
                "this clone is shallow, so --prune may miss skills: run `git fetch --unshallow`",
            );
        }
        pruning.deletions
    }

    /// The sources that are paths on disk. Only there can a skill be missed.
    fn searched(&self, config: &Config) -> Result<Vec<PathBuf>> {
        let mut dirs = Vec::new();
        for source in &self.source.sources {
            if let Source::Path(path) = Source::parse(source, config)? {
                dirs.push(std::fs::canonicalize(&path).or_cannot("open", path.as_ref())?);
            }
        }
        Ok(dirs)
    }

    fn print_json(&self, ui: &Ui, steps: &[Step], server_changed: Option<bool>) {
        let row = |step: &Step| {
            json!({
                "name": step.name,
                "action": step.action,
                "digest": step.digest(),
                "id": step.held.as_ref().map(|entry| &entry.id),
                "error": step.error.as_ref().map(Error::to_string),
            })
        };
        if self.format == Format::Json {
            ui.json(&json!({
                "format": 1,
                "remote": self.remote,
                "dry_run": self.dry_run,
                "skills": steps.iter().map(row).collect::<Vec<_>>(),
                "server_changed": server_changed,
            }));
        }
    }
}

const NOTHING_PRUNED: &str = "--prune deletes nothing after an error";

fn report_errors<'a>(ui: &Ui, steps: impl IntoIterator<Item = &'a Step>) {
    let errors = steps.into_iter().filter_map(|step| Some(step.error.clone()?.about(&step.name)));
    errors.for_each(|error| ui.report(&error));
}

/// The action as a plan says it and as an outcome does, and its colour.
fn wording(action: Action) -> (&'static str, &'static str, Style) {
    match action {
        Action::Create => ("create", "created", GOOD),
        Action::Update => ("update", "updated", GOOD),
        Action::Delete => ("delete", "deleted", CAUTION),
        Action::Unchanged => ("unchanged", "unchanged", Style::new()),
        Action::Conflict => ("conflict", "in conflict", BAD),
        Action::Failed => ("failed", "failed", BAD),
    }
}

fn line(ui: &Ui, step: &Step) -> String {
    let (verb, _, style) = wording(step.action);
    let (style, name) = (ui.style(style), text::printable(&step.name));
    let digest = step.digest().map(|digest| digest.short()).unwrap_or_default();
    format!("{style}{verb:9}{style:#} {digest}  {name}\n")
}

/// "2 created and 1 unchanged", or with `to` in front of the verbs, "2 to create and 1 unchanged".
fn summary(steps: &[Step], to: &str) -> String {
    let mut counts = BTreeMap::new();
    for step in steps {
        let (verb, outcome, _) = wording(step.action);
        let word =
            if step.is_write() && !to.is_empty() { [to, verb].concat() } else { outcome.into() };
        *counts.entry((step.action, word)).or_insert(0) += 1;
    }
    let counts: Vec<_> =
        counts.iter().map(|((_, word), count)| format!("{count} {word}")).collect();
    text::listed(&counts, usize::MAX)
}

/// A bar on stderr, which draws only on a terminal.
struct Progress(ProgressBar);

impl Progress {
    fn new(ui: &Ui) -> Self {
        let style = ProgressStyle::with_template("{msg:9} [{bar:30}] {pos}/{len}");
        let style = style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("=> ");
        Self(if ui.quiet { ProgressBar::hidden() } else { ProgressBar::new(0) }.with_style(style))
    }

    fn during<T>(&self, label: &'static str, count: usize, work: impl FnOnce() -> T) -> T {
        self.0.reset();
        self.0.set_length(count as u64);
        self.0.set_message(label);
        let result = work();
        self.0.finish_and_clear();
        result
    }
}
