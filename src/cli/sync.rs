//! `skilter sync`.

use std::path::PathBuf;

use clap::ValueHint;
use clap::builder::PossibleValuesParser;
use serde_json::{Value as Json, json};

use super::Session;
use super::args::{AccessArgs, Format};
use super::ui::{BOLD, CAUTION, Ui};
use crate::error::{Error, Result};
use crate::finding::Severity;
use crate::remote::Address;
use crate::report;
use crate::sync::{self, AGENTS, Action, Request, Review, Step};
use crate::text::{self, printable};

/// Install skills from a remote, verified and pinned in skilter.lock
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  skilter sync https://skills.example.com/mcp billing --agent claude-code
  skilter sync             # restore exactly what is locked
  skilter sync --update    # show what changed upstream, and move the pins")]
pub struct Args {
    /// An MCP server or any other remote [default: those in the lock]
    remote: Option<String>,
    /// A skill's name or URI [default: those in the lock]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// The same as NAME, and needs no REMOTE for a skill in the lock (repeatable)
    #[arg(long = "skill", value_name = "NAME", conflicts_with = "remove")]
    skills: Vec<String>,
    /// Every skill that the remote lists
    #[arg(long, requires = "remote", conflicts_with = "names")]
    all: bool,
    /// Install as DIR/NAME [default: under .skilter/remote, where no agent looks]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    into: Option<PathBuf>,
    /// Install into this agent's folder in the project
    #[arg(long, value_name = "NAME", conflicts_with = "into")]
    #[arg(value_parser = PossibleValuesParser::new(AGENTS.map(|(name, _)| name)))]
    agent: Option<String>,
    /// Approve what is installed for an agent, without asking
    #[arg(short, long)]
    yes: bool,
    /// Show what changed upstream, and move the pins
    #[arg(long)]
    update: bool,
    /// Change nothing, and exit 1 if the files or the remote differ from the lock
    #[arg(long, conflicts_with_all = ["update", "prune", "force"])]
    check: bool,
    /// Remove the skills that their remote confirms gone
    #[arg(long)]
    prune: bool,
    /// Remove this synced skill and its pin, by name or folder (repeatable)
    #[arg(long, value_name = "NAME", conflicts_with_all = ["remote", "update", "check", "prune"])]
    remove: Vec<String>,
    /// Discard local changes to synced skills
    #[arg(long)]
    force: bool,
    /// Show what would be done
    #[arg(long)]
    dry_run: bool,
    /// Accept a skill that has no digests, and pin the bytes that arrive
    #[arg(long)]
    allow_dynamic: bool,
    /// Accept a skill with safety errors
    #[arg(long)]
    allow_unsafe: bool,
    /// How to print the outcome
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    access: AccessArgs,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<()> {
        let Session { config, ui } = session;
        let agent = AGENTS.iter().find(|(name, _)| Some(*name) == self.agent.as_deref());
        let request = Request {
            remote: self.remote.map(|remote| Address::require(&remote, config)).transpose()?,
            all: self.all && self.skills.is_empty(),
            names: [self.names, self.skills].concat(),
            into: self.into.or(agent.map(|(_, dir)| config.root.join(dir))),
            update: self.update || self.check,
            prune: self.prune,
            remove: self.remove,
            force: self.force,
            allow_dynamic: self.allow_dynamic,
            allow_unsafe: self.allow_unsafe,
            dry_run: self.dry_run || self.check,
        };
        let mut plan = sync::plan(&request, config, &self.access.access())?;
        for step in &mut plan.steps {
            let asks = step.needs_approval && !self.yes && !request.dry_run;
            show(ui, step, asks);
            if asks {
                approve(ui, step);
            }
        }
        let applied = if request.dry_run { Ok(()) } else { plan.apply() };

        ui.report_all(plan.errors.iter().chain(plan.steps.iter().flat_map(|step| &step.error)));
        applied?;
        if self.format == Format::Json {
            let skills: Vec<_> = plan.steps.iter().map(to_json).collect();
            let errors: Vec<_> = plan.errors.iter().map(Error::to_string).collect();
            let dry_run = request.dry_run;
            ui.json(&json!({"format": 1, "dry_run": dry_run, "skills": skills, "errors": errors}));
        } else {
            let lines = plan.steps.iter().filter_map(|step| line(step, request.dry_run));
            ui.print(lines.collect::<String>());
        }
        for step in &plan.steps {
            step.remark.iter().for_each(|remark| ui.note(format!("{}: {remark}", step.key)));
        }
        let differs = |step: &Step| !step.is_settled() && step.action != Action::Failed;
        if plan.steps.is_empty() && plan.errors.is_empty() {
            ui.note("nothing is locked; `skilter sync REMOTE NAME` adds a skill");
        } else if self.check && plan.steps.iter().any(differs) {
            ui.report(
                &Error::refused("the files or the remote differ from the lock")
                    .with_help("`skilter sync` restores the files, and --update moves the pins"),
            );
        }
        Ok(())
    }
}

/// Shows what a skill changes and brings. Someone who is about to be asked sees it despite `-q`.
fn show(ui: &Ui, step: &Step, asks: bool) {
    let Some((skill, review)) = &step.incoming else { return };
    if ui.quiet && !asks && step.action != Action::Failed {
        return;
    }
    if step.action == Action::Updated {
        let changes: Vec<_> = step.changes.iter().map(ToString::to_string).collect();
        ui.say(BOLD, "Changes", format!("in {}: {}", step.key, text::listed(&changes, usize::MAX)));
        let diff =
            step.outgoing.as_ref().map(|old| report::diff::render(old, skill, &step.changes, true));
        ui.eprint(&diff.and_then(Result::ok).unwrap_or_default());
    }
    if step.needs_approval {
        ui.say(CAUTION, "Review", format!("{} from {}\n{}", step.key, step.remote, brings(review)));
    }
    // The copy under .skilter is only for looking at, so its lesser faults can wait for lint.
    let matters = |severity| severity == Severity::Error || step.needs_approval || ui.verbose;
    ui.findings(
        &review.findings.iter().filter(|finding| matters(finding.severity)).collect::<Vec<_>>(),
    );
}

fn brings(review: &Review) -> String {
    let list = |paths: &[String]| (!paths.is_empty()).then(|| text::listed(paths, 30));
    let notable = [
        ("scripts", list(&review.scripts)),
        ("tool grants", review.tools.clone()),
        ("hooks", review.hooks.clone()),
        ("nested skills", list(&review.nested)),
    ];
    let lines = notable
        .iter()
        .filter_map(|(label, what)| Some(format!("\n{label}: {}", printable(what.as_ref()?))));
    let size = format!("{}, {}", text::count(review.files, "file"), text::size(review.size));
    match lines.collect::<String>() {
        lines if lines.is_empty() => size + "; no scripts, tool grants, hooks or nested skills",
        lines => size + &lines,
    }
}

fn approve(ui: &Ui, step: &mut Step) {
    match ui.confirm(&format!("Let agents load {}?", step.name)) {
        Some(true) => {}
        Some(false) => step.refuse(Error::refused("it was not approved")),
        None => step.refuse(
            Error::refused("it needs your approval")
                .with_help("if you accept what it brings, pass --yes"),
        ),
    }
}

fn line(step: &Step, dry_run: bool) -> Option<String> {
    let (done, to_do) = match step.action {
        Action::Failed => return None,
        Action::Unchanged => ("unchanged", "unchanged"),
        Action::Skipped => ("skipped", "skipped"),
        Action::Adopted => ("adopted", "would adopt"),
        Action::Installed => ("installed", "would install"),
        Action::Updated => ("updated", "would update"),
        Action::Restored => ("restored", "would restore"),
        Action::Removed => ("removed", "would remove"),
        Action::Unpinned => ("unpinned", "would unpin"),
    };
    let (verb, width) = if dry_run { (to_do, 13) } else { (done, 9) };
    let digest = step.new.as_ref().or(step.old.as_ref()).map(|pin| pin.digest.short());
    let (name, digest) = (printable(&step.name), digest.unwrap_or_else(|| "-".into()));
    Some(format!("{verb:width$} {name}  {digest}  {}\n", printable(&step.key)))
}

fn to_json(step: &Step) -> Json {
    let pin = step.new.as_ref();
    json!({
        "name": step.name,
        "path": step.key,
        "remote": step.remote,
        "action": step.action,
        "id": pin.map(|pin| &pin.id),
        "digest": pin.map(|pin| pin.digest),
        "previous_digest": step.old.as_ref().map(|pin| pin.digest),
        "dynamic": pin.is_some_and(|pin| pin.dynamic),
        "changes": step.changes,
        "review": step.incoming.as_ref().map(|(_, review)| review),
        "message": step.error.as_ref().map(Error::to_string).or(step.remark.clone()),
    })
}
