//! Chooses the rules, runs them, and settles each finding's severity.

mod allow;
pub(crate) mod baseline;
pub(crate) mod changed;
mod fix;
mod wording;

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};

use rayon::prelude::*;

use crate::config::{CONFIG_FILE, Config, Level};
use crate::error::{Error, Result};
use crate::finding::{Finding, Severity};
use crate::limits::{FINDINGS_PER_RULE, SKILLS_PER_TASK};
use crate::rules::{Brief, Check, Group, Note, Notes, RULES, Rule, Subject};
use crate::skill::{FaultKind, Origin, Skill};
use crate::target::Target;
use crate::text;
use allow::Allowances;
pub use fix::Rewrite;

/// What a command asks for beside the project's config.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Targets added to the config's. What these refuse, no level in the config can excuse.
    pub targets: Vec<String>,
    /// Rules or groups to run; all, if empty.
    pub select: Vec<String>,
    /// Rules or groups to skip.
    pub ignore: Vec<String>,
}

/// What a run found.
#[derive(Debug, Default)]
pub struct Report {
    /// How many were checked.
    pub skills: usize,
    /// In a stable order: by skill, file and position.
    pub findings: Vec<Finding>,
    /// Files that could not be read, and so were not checked.
    pub errors: Vec<Error>,
}

impl Report {
    /// The number of findings of one severity.
    pub fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.severity == severity).count()
    }

    /// Whether everything was read and no finding is an error.
    pub fn passed(&self) -> bool {
        self.errors.is_empty() && self.count(Severity::Error) == 0
    }

    pub(crate) fn extend(&mut self, other: Self) {
        self.skills += other.skills;
        self.findings.extend(other.findings);
        self.errors.extend(other.errors);
    }

    fn sort(&mut self) {
        self.findings.sort_by(|a, b| {
            let place = |f: &Finding| (f.region.line, f.region.column);
            a.file.cmp(&b.file).then(place(a).cmp(&place(b)))
        });
    }
}

/// The rules and targets in force.
pub struct Linter<'a> {
    config: &'a Config,
    rules: Vec<&'static Rule>,
    /// Those of the options, then the config's.
    targets: Vec<&'static Target>,
    asked_targets: usize,
}

impl<'a> Linter<'a> {
    /// Fails, with a suggestion, on an unknown rule or target.
    pub fn new(config: &'a Config, options: &Options) -> Result<Self> {
        let settings = &config.settings;
        let in_config = |error: Error| error.about(CONFIG_FILE);
        let levels = settings.overrides.iter().map(|entry| &entry.rules).chain([&settings.rules]);
        levels.flat_map(BTreeMap::keys).try_for_each(|name| check_name(name)).map_err(in_config)?;
        options.select.iter().chain(&options.ignore).try_for_each(|name| check_name(name))?;

        let mut targets: Vec<&Target> = Vec::new();
        let mut add = |ids: &[String]| {
            for target in ids.iter().map(|id| Target::named(id)) {
                let target = target?;
                if targets.iter().all(|known| known.id != target.id) {
                    targets.push(target);
                }
            }
            Ok(targets.len())
        };
        let asked_targets = add(&options.targets)?;
        add(&settings.targets).map_err(in_config)?;

        // A rule's own id outranks its group, so `--ignore links --select broken-link` runs it.
        let rank = |names: &[String], rule: &Rule| {
            names.iter().filter(|name| rule.answers_to(name)).map(|name| name == rule.id).max()
        };
        let runs = |rule: &&Rule| match (rank(&options.select, rule), rank(&options.ignore, rule)) {
            (None, ignored) => options.select.is_empty() && ignored.is_none(),
            (selected, ignored) => selected > ignored,
        };
        let rules = RULES.iter().copied().filter(runs).collect();
        Ok(Self { config, rules, targets, asked_targets })
    }

    pub(crate) fn targets(&self) -> &[&'static Target] {
        &self.targets
    }

    /// Checks one skill by itself.
    pub fn check(&self, skill: &Skill) -> Report {
        let subject = Subject::new(skill, self.config, &self.targets);
        let mut report = Report { skills: skill.skill_file().is_ok().into(), ..Report::default() };
        let mut notes = Notes::default();
        for rule in &self.rules {
            match rule.check {
                Check::Each(check) => check(&subject, &mut notes),
                Check::Document(check) if let Some(document) = subject.document() => {
                    check(&subject, document, &mut notes);
                }
                _ => {}
            }
            self.settle(&subject, rule, &mut notes.0, &mut report.findings);
        }
        report.errors = subject.into_errors();
        report.errors.extend(skill.faults.iter().filter_map(|fault| match &fault.kind {
            FaultKind::Unreadable(error) => Some(error.clone()),
            _ => None,
        }));
        report.sort();
        report
    }

    /// Checks the skills in parallel, releasing each when done, and then against each other.
    pub fn run(&self, skills: &mut [Skill]) -> Report {
        let compares =
            skills.len() > 1 && self.rules.iter().any(|r| matches!(r.check, Check::Across(_)));
        let check = |skill: &mut Skill| {
            let report = self.check(skill);
            let brief =
                compares.then(|| (skill.name().to_owned(), skill.description().chars().count()));
            skill.release();
            (report, brief.unwrap_or_default())
        };
        // A lone skill is done before a thread pool would have started.
        let (mut reports, briefs): (Vec<_>, Vec<_>) = match skills {
            [_] => skills.iter_mut().map(check).unzip(),
            _ => skills.par_iter_mut().with_max_len(SKILLS_PER_TASK).map(check).unzip(),
        };
        if compares {
            let brief =
                |(skill, (name, description_chars))| Brief { skill, name, description_chars };
            self.compare(&skills.iter().zip(briefs).map(brief).collect::<Vec<_>>(), &mut reports);
        }
        let mut all = Report::default();
        reports.into_iter().for_each(|report| all.extend(report));
        all
    }

    fn compare(&self, briefs: &[Brief], reports: &mut [Report]) {
        for rule in &self.rules {
            let Check::Across(check) = rule.check else { continue };
            check(briefs, &self.targets, &mut |index, note| {
                let subject = Subject::new(briefs[index].skill, self.config, &self.targets);
                self.settle(&subject, rule, &mut vec![note], &mut reports[index].findings);
                reports[index].sort();
            });
        }
    }

    /// Drains one rule's notes into findings: drops the allowed, collapses repeats, caps the rest.
    fn settle(
        &self,
        subject: &Subject,
        rule: &'static Rule,
        notes: &mut Vec<Note>,
        findings: &mut Vec<Finding>,
    ) {
        if notes.is_empty() {
            return;
        }
        let may_allow =
            rule.group != Group::Safety || !matches!(subject.skill.origin, Origin::Remote);
        let mut allowances = HashMap::new();
        let mut first_with: HashMap<_, usize> = HashMap::new();
        let mut kept: Vec<(Severity, Note, usize)> = Vec::new();
        let (mut rooms, mut over) = ([FINDINGS_PER_RULE; 3], 0);
        for note in notes.drain(..) {
            let file = note.file.clone().unwrap_or_else(|| subject.skill_file().to_owned());
            let Some(severity) = self.severity(subject, rule, &note, &file) else { continue };
            // A finding about a file as a whole is allowed from SKILL.md.
            let commented = if note.span.is_some() { &file } else { subject.skill_file() };
            let comments = allowances
                .entry(commented.to_owned())
                .or_insert_with(|| Allowances::of(subject.text_of(commented).unwrap_or_default()));
            if may_allow && comments.allow(rule, note.span.as_ref().map(|span| span.start)) {
                continue;
            }
            // Each severity has its own room, so that warnings cannot crowd out an error.
            let room = &mut rooms[severity as usize];
            match first_with.entry((file, note.message.clone(), note.unquoted, severity as u8)) {
                Entry::Occupied(index) => {
                    let (_, first, repeats) = &mut kept[*index.get()];
                    *repeats += 1;
                    if let (Some(repair), Some(more)) = (&mut first.repair, note.repair) {
                        repair.absorb(more);
                    }
                }
                Entry::Vacant(_) if *room == 0 => over += 1,
                Entry::Vacant(index) => {
                    *room -= 1;
                    index.insert(kept.len());
                    kept.push((severity, note, 0));
                }
            }
        }
        if let Some((_, last, _)) = kept.last_mut().filter(|_| over > 0) {
            last.help += &format!(" ({over} more in this skill are not shown)");
        }
        for (severity, mut note, repeats) in kept {
            if repeats > 0 {
                note.help += &format!(" (and {} in this file)", text::count(repeats, "repeat"));
            }
            findings.push(wording::finding(subject, rule, severity, note));
        }
    }

    fn severity(
        &self,
        subject: &Subject,
        rule: &Rule,
        note: &Note,
        file: &str,
    ) -> Option<Severity> {
        let raised = |targets| wording::reactions(note, targets).map(|reaction| reaction.1).max();
        let level_in = |levels: &BTreeMap<String, Level>| {
            levels.get(rule.id).or_else(|| levels.get(rule.group.id())).copied()
        };
        let path = subject.skill.place().filter(|_| !self.config.settings.overrides.is_empty());
        let path = path.map(|place| place.dir.join(file));
        let overridden =
            path.iter().flat_map(|path| self.config.overrides_for(path)).filter_map(level_in);
        let configured = match overridden.last().or_else(|| level_in(&self.config.settings.rules)) {
            None => return raised(&self.targets).max(Some(note.severity.unwrap_or(rule.severity))),
            Some(Level::Off) => None,
            Some(Level::Info) => Some(Severity::Info),
            Some(Level::Warning) => Some(Severity::Warning),
            Some(Level::Error) => Some(Severity::Error),
        };
        let refused = raised(&self.targets[..self.asked_targets]);
        configured.max(refused.filter(|severity| *severity == Severity::Error))
    }
}

/// Refuses a name that is neither a rule nor a group.
pub(crate) fn check_name(name: &str) -> Result<()> {
    if RULES.iter().any(|rule| rule.answers_to(name)) || Group::ALL.iter().any(|g| g.id() == name) {
        return Ok(());
    }
    let known = RULES.iter().map(|rule| rule.id).chain(Group::ALL.map(Group::id));
    let help = text::suggest(name, known, "`skilter rules` lists them");
    Err(Error::failed(format!("unknown rule `{name}`")).with_help(help))
}
