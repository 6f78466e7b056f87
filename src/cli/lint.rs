//! `skilter lint`.

use clap::ValueEnum;
use rayon::prelude::*;
use serde::Serialize;

use super::Session;
use super::args::SourceArgs;
use super::ui::{BAD, CAUTION, GOOD, Ui};
use crate::error::Result;
use crate::finding::{Finding, Severity};
use crate::lint::fix::Rewrite;
use crate::lint::{Linter, Options, Report};
use crate::report;
use crate::skill::Skill;
use crate::text::count;

/// Check skills for faults, and fix what can be fixed
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  skilter lint --fix
  skilter lint skills/demo --target claude-code,gemini,claude-ai")]
pub struct Args {
    /// Apply the fixes that are certainly right
    #[arg(long)]
    fix: bool,
    /// Apply those that need a look as well, such as renaming
    #[arg(long)]
    unsafe_fixes: bool,
    /// Print the fixes as a diff and change nothing; exits 1 if there are any
    #[arg(long)]
    diff: bool,
    /// Agents and hosts in which the skills must work; `skilter rules --targets` lists them
    #[arg(long = "target", value_name = "T", value_delimiter = ',')]
    targets: Vec<String>,
    /// Run only these rules or groups
    #[arg(long, value_name = "R", value_delimiter = ',')]
    select: Vec<String>,
    /// Skip these rules or groups
    #[arg(long, value_name = "R", value_delimiter = ',')]
    ignore: Vec<String>,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
    /// How to print the findings
    #[arg(long, value_enum, default_value = "human")]
    format: Format,
    #[command(flatten)]
    source: SourceArgs,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Human,
    Json,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<()> {
        let ui = &session.ui;
        let options = Options {
            targets: self.targets.clone(),
            select: self.select.clone(),
            ignore: self.ignore.clone(),
        };
        let linter = Linter::new(&session.config, &options)?;
        let mut found = self.source.load.find(session, &self.source.sources)?;
        let mut skills = found.skills;
        skills.append(&mut found.husks);
        if self.diff {
            show_diff(ui, &self.fixes(session, &linter, &skills));
            return Ok(());
        } else if self.fix || self.unsafe_fixes {
            apply(ui, &self.fixes(session, &linter, &skills));
        }
        let report = linter.run(&mut skills);
        self.print(ui, &report);
        Ok(())
    }

    /// One rewrite to a file, though a nested skill's files are its parent's too.
    fn fixes(&self, session: &Session, linter: &Linter, skills: &[Skill]) -> Vec<Rewrite> {
        if skills.iter().any(|skill| skill.dir().is_none()) {
            session.ui.note("only skills in folders are fixed, not archives, snapshots or remotes");
        }
        let own = skills.par_iter().filter(|skill| skill.dir().is_some());
        let mut rewrites: Vec<_> =
            own.flat_map_iter(|skill| linter.fix(skill, self.unsafe_fixes)).collect();
        let mut seen = std::collections::HashSet::new();
        rewrites.retain(|rewrite| seen.insert(rewrite.location.clone()));
        rewrites
    }

    fn print(&self, ui: &Ui, report: &Report) {
        #[derive(Serialize)]
        struct Json<'a> {
            format: u32,
            skills: usize,
            findings: &'a [Finding],
        }
        let least = match (ui.verbose, ui.quiet && !self.strict) {
            (true, _) => Severity::Info,
            (_, true) => Severity::Error,
            _ => Severity::Warning,
        };
        let shown: Vec<_> =
            report.findings.iter().filter(|finding| finding.severity >= least).collect();
        match self.format {
            Format::Human => ui.print(report::human::render(&shown, ui.color(), ui.width())),
            Format::Json => {
                ui.json(&Json { format: 1, skills: report.skills, findings: &report.findings })
            }
        }
        report.errors.iter().for_each(|error| ui.report(error));
        if report.count(Severity::Error) > 0 || (self.strict && report.count(Severity::Warning) > 0)
        {
            ui.answer_no();
        }
        if self.format != Format::Json && !ui.quiet {
            summarize(ui, report, &shown);
        }
    }
}

fn show_diff(ui: &Ui, rewrites: &[Rewrite]) {
    for Rewrite { path, before, after, .. } in rewrites {
        ui.print(report::diff::unified(path, path, before, after, ui.color()));
        ui.answer_no();
    }
    ui.status("Would fix", tally(rewrites.iter()));
}

fn apply(ui: &Ui, rewrites: &[Rewrite]) {
    let write = |rewrite: &&Rewrite| rewrite.write().map_err(|error| ui.report(&error)).is_ok();
    let written: Vec<_> = rewrites.par_iter().filter(write).collect();
    if !written.is_empty() {
        ui.status("Fixed", tally(written.into_iter()));
    }
}

fn tally<'a>(rewrites: impl ExactSizeIterator<Item = &'a Rewrite>) -> String {
    let files = count(rewrites.len(), "file");
    format!("{} in {files}", count(rewrites.map(|rewrite| rewrite.fixes).sum(), "finding"))
}

fn summarize(ui: &Ui, report: &Report, shown: &[&Finding]) {
    let [errors, warnings, info] =
        [Severity::Error, Severity::Warning, Severity::Info].map(|s| report.count(s));
    let mut line = format!(
        "{}: {}, {}",
        count(report.skills, "skill"),
        count(errors, "error"),
        count(warnings, "warning")
    );
    if info > 0 {
        line += &format!(", {info} info{}", if ui.verbose { "" } else { " (see -v)" });
    }
    let fixable =
        |safe| shown.iter().filter(|f| f.fix.as_ref().is_some_and(|fix| fix.safe == safe)).count();
    match (fixable(true), fixable(false)) {
        (0, 0) => {}
        (safe, 0) => line += &format!("; {safe} fixable with --fix"),
        (0, more) => line += &format!("; {more} fixable with --unsafe-fixes"),
        (safe, more) => {
            line += &format!("; {safe} fixable with --fix, {more} more with --unsafe-fixes")
        }
    }
    let style = if errors > 0 {
        BAD
    } else if warnings > 0 {
        CAUTION
    } else {
        GOOD
    };
    ui.say(style, "Checked", line);
}
