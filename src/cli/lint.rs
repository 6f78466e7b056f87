//! `skilter lint`.

use std::path::PathBuf;

use clap::{ValueEnum, ValueHint};
use rayon::prelude::*;
use serde::Serialize;
use serde_json::json;

use super::args::SourceArgs;
use super::ui::{BAD, CAUTION, GOOD, Ui};
use super::{Session, watch};
use crate::discover::Found;
use crate::error::{Error, Result};
use crate::finding::{Finding, Severity};
use crate::lint::baseline::Baseline;
use crate::lint::changed::Changes;
use crate::lint::{Linter, Options, Report, Rewrite};
use crate::lock::Lock;
use crate::report;
use crate::skill::Skill;
use crate::text::count;

/// Check skills for faults, and fix what can be fixed
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  skilter lint --fix
  skilter lint skills/demo --target claude-code,gemini,claude-ai
  skilter lint --since origin/main --format github")]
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
    /// Lint the skills that the next commit touches, as it will hold them
    #[arg(long, group = "scope")]
    staged: bool,
    /// As --staged, for all that was committed or staged since the branch left REF
    #[arg(long, value_name = "REF", group = "scope")]
    since: Option<String>,
    /// For the pre-commit framework: lint the skills that hold the named files or lost one
    #[arg(long, group = "scope")]
    pre_commit: bool,
    /// Lint again whenever a file changes
    #[arg(long, group = "scope")]
    watch: bool,
    /// Hide the findings that this file accepts
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    baseline: Option<PathBuf>,
    /// Accept the present findings, and record them in this file
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    #[arg(group = "scope", conflicts_with_all = ["baseline", "diff"])]
    write_baseline: Option<PathBuf>,
    /// How to print the findings
    #[arg(long, value_enum, default_value = "human")]
    format: Format,
    #[command(flatten)]
    source: SourceArgs,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Human,
    Concise,
    Json,
    Sarif,
    Github,
    Gitlab,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<()> {
        if self.watch {
            return watch::repeat(session, &self.source.sources, |session| self.lint(session));
        }
        self.lint(session).map(drop)
    }

    /// One run. For `--watch`, returns the files and folders that it depended on.
    fn lint(&self, session: &Session) -> Result<Vec<PathBuf>> {
        let Session { config, ui } = session;
        let options = Options {
            targets: self.targets.clone(),
            select: self.select.clone(),
            ignore: self.ignore.clone(),
        };
        let linter = Linter::new(config, &options)?;
        let mut baseline = self.baseline.as_deref().map(Baseline::read).transpose()?;
        let changes = self.changes(session)?;
        let narrowed = |mut found: Found| {
            self.source.load.loader(session).narrow(&mut found);
            ui.report_all(&found.errors);
            found
        };
        let found = match &changes {
            Some(changes) => narrowed(changes.skills(config)),
            None => self.source.load.find(session, &self.source.sources)?,
        };
        let (mut skills, unread) = (found.skills, found.errors);
        skills.extend(found.husks);
        if skills.is_empty() && (self.staged || self.since.is_some()) {
            ui.note("no skill has changed; an edit counts once it is staged with `git add`");
        }
        let read = if self.watch { self.inputs(&skills) } else { Vec::new() };

        if self.diff || self.fix || self.unsafe_fixes {
            let on_disk = changes.as_ref().map(|changes| narrowed(changes.skills_on_disk(config)));
            let fixable = on_disk.as_ref().map_or(&skills, |found| &found.skills);
            let rewrites = self.fixes(session, &linter, fixable)?;
            if self.diff {
                show_diff(ui, &rewrites, self.format);
                return Ok(read);
            }
            apply(ui, &rewrites);
            if changes.is_some() && !rewrites.is_empty() {
                ui.note("the commit gets these fixes once you stage them with `git add`");
                ui.answer_no();
            }
        }

        let mut report = linter.run(&mut skills);
        if let Some(changes) = &changes {
            changes.blame_removals(&mut report.findings);
        }
        if let Some(file) = &self.write_baseline {
            report.errors.drain(..).for_each(|error| ui.report(&error));
            if ui.exit_code() != 0 {
                return Err(Error::failed("no baseline is written when something was not checked")
                    .with_help("mend the errors above, and run again"));
            }
            baseline.insert(Baseline::of(&report.findings, &config.root)).write(file)?;
            ui.status("Wrote", file.display());
        }
        let accepted = baseline.map_or(0, |known| known.hide(&mut report.findings, &config.root));
        self.print(ui, &report, &unread, accepted);
        if !self.watch {
            // The process ends here, which frees them faster.
            std::mem::forget((skills, report));
        }
        Ok(read)
    }

    /// What git says has changed, if that is to choose the skills.
    fn changes(&self, session: &Session) -> Result<Option<Changes>> {
        if !self.staged && !self.pre_commit && self.since.is_none() {
            return Ok(None);
        }
        // pre-commit sets this for a push, and for `run --from-ref`.
        let pushed = std::env::var("PRE_COMMIT_FROM_REF").ok().filter(|_| self.pre_commit);
        let mut changes = Changes::find(self.since.clone().or(pushed).as_deref(), &session.config)?;
        // A commit is of the whole repository, whichever folder it is made from.
        let named = if self.source.sources == ["."] { &[] } else { &self.source.sources[..] };
        if self.pre_commit {
            changes.choose(named);
        } else if !named.is_empty() {
            changes.keep_within(named)?;
        }
        Ok(Some(changes))
    }

    /// The skills' folders, the shared files that they link to, and the baseline.
    fn inputs(&self, skills: &[Skill]) -> Vec<PathBuf> {
        let baseline = self.baseline.iter().flat_map(|file| file.canonicalize());
        let read = skills.iter().flat_map(|skill| skill.shared_files().chain(skill.dir()));
        baseline.chain(read.map(PathBuf::from)).collect()
    }

    /// One rewrite to a file, though a nested skill's files are its parent's too.
    fn fixes(&self, session: &Session, linter: &Linter, skills: &[Skill]) -> Result<Vec<Rewrite>> {
        if skills.iter().any(|skill| skill.dir().is_none()) {
            session.ui.note("only skills in folders are fixed, not archives, snapshots or remotes");
        }
        let is_copy = Lock::synced_copies(&session.config.root)?;
        if skills.iter().any(&is_copy) {
            session.ui.note("what sync installed is fixed only when it is named");
        }
        let own = skills.par_iter().filter(|skill| skill.dir().is_some() && !is_copy(skill));
        let mut rewrites: Vec<_> =
            own.flat_map_iter(|skill| linter.fix(skill, self.unsafe_fixes)).collect();
        let mut seen = std::collections::HashSet::new();
        rewrites.retain(|rewrite| seen.insert(rewrite.location.clone()));
        Ok(rewrites)
    }

    fn print(&self, ui: &Ui, report: &Report, unread: &[Error], accepted: usize) {
        #[derive(Serialize)]
        struct Json<'a> {
            format: u32,
            skills: usize,
            findings: &'a [Finding],
            errors: &'a [String],
        }
        // A report for a program is data, which `-q` does not shorten.
        let is_document = matches!(self.format, Format::Json | Format::Sarif | Format::Gitlab);
        let least = match (ui.verbose, ui.quiet && !self.strict && !is_document) {
            (true, _) => Severity::Info,
            (_, true) => Severity::Error,
            _ => Severity::Warning,
        };
        let shown: Vec<_> =
            report.findings.iter().filter(|finding| finding.severity >= least).collect();
        ui.report_all(&report.errors);
        let errors: Vec<_> = unread.iter().chain(&report.errors).map(Error::to_string).collect();
        match self.format {
            Format::Human => ui.print(report::human::render(&shown, ui.color(), ui.width())),
            Format::Concise => ui.print(report::concise::render(&shown)),
            Format::Sarif => ui.json(&report::sarif::render(&shown, &errors)),
            Format::Github => ui.print(report::github::render(&shown)),
            Format::Gitlab => ui.json(&report::gitlab::render(&shown)),
            Format::Json => ui.json(&Json {
                format: 1,
                skills: report.skills,
                findings: &report.findings,
                errors: &errors,
            }),
        }
        if report.count(Severity::Error) > 0 || (self.strict && report.count(Severity::Warning) > 0)
        {
            ui.answer_no();
        }
        if !is_document && !ui.quiet {
            summarize(ui, report, &shown, accepted);
        }
    }
}

fn show_diff(ui: &Ui, rewrites: &[Rewrite], format: Format) {
    let diff = |Rewrite { path, before, after, .. }: &Rewrite, color| {
        report::diff::unified(path, path, before, after, color)
    };
    if format == Format::Json {
        let row = |one: &Rewrite| json!({"path": one.path, "diff": diff(one, false)});
        ui.json(&json!({"format": 1, "files": rewrites.iter().map(row).collect::<Vec<_>>()}));
    } else {
        ui.print(rewrites.iter().map(|rewrite| diff(rewrite, ui.color())).collect::<String>());
    }
    if !rewrites.is_empty() {
        ui.answer_no();
    }
    ui.status("Would fix", tally(rewrites.iter()));
}

fn apply(ui: &Ui, rewrites: &[Rewrite]) {
    let write = |rewrite: &&Rewrite| ui.success(rewrite.write()).is_some();
    let written: Vec<_> = rewrites.par_iter().filter(write).collect();
    if !written.is_empty() {
        ui.status("Fixed", tally(written.into_iter()));
    }
}

fn tally<'a>(rewrites: impl ExactSizeIterator<Item = &'a Rewrite>) -> String {
    let files = count(rewrites.len(), "file");
    format!("{} in {files}", count(rewrites.map(|rewrite| rewrite.fixes).sum(), "finding"))
}

fn summarize(ui: &Ui, report: &Report, shown: &[&Finding], accepted: usize) {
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
    if accepted > 0 {
        line += &format!(", {accepted} in the baseline");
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
