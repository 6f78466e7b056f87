//! The gate that `pack` and `push` put skills through before anything leaves the folder.

use rayon::prelude::*;

use super::Session;
use crate::digest::Digest;
use crate::error::{Error, Result};
use crate::finding::Severity;
use crate::limits::SKILLS_PER_TASK;
use crate::lint::{Linter, Report};
use crate::lock::Lock;
use crate::skill::{Reason, Skill};
use crate::source::{self, Identity};
use crate::text;

struct Candidate<T> {
    root: String,
    name: String,
    digest: Digest,
    /// `None` once refused.
    prepared: Option<T>,
}

impl<T> Candidate<T> {
    fn identity(&self) -> Identity<'_> {
        Identity { root: &self.root, name: &self.name, digest: self.digest }
    }
}

/// Lints the skills in parallel and hands each that passes, with its index, to `prepare`, which
/// sees the very bytes that were linted. Reports what is refused, left out or untracked, and
/// returns one result to a name.
pub fn admit<T: Send>(
    session: &Session,
    linter: &Linter,
    skills: Vec<Skill>,
    prepare: impl Fn(usize, Skill) -> Result<T> + Sync,
) -> Vec<T> {
    let ui = &session.ui;
    let Some(is_copy) = ui.success(Lock::synced_copies(&session.config.root)) else {
        return Vec::new();
    };
    let copies: Vec<_> = skills.iter().filter(|s| is_copy(s)).map(|s| s.root.as_str()).collect();
    if !copies.is_empty() {
        ui.note(format!("passed over what sync installed: {}", text::listed(&copies, 5)));
    }
    let examine = |(index, skill): (usize, Skill)| {
        let report = linter.check(&skill);
        let (root, name, digest) = (skill.root.clone(), skill.name().to_owned(), skill.digest());
        let notes = notes(&skill, ui.verbose);
        let prepared =
            if report.passed() { prepare(index, skill) } else { Err(refusal(&skill, &report)) };
        (report, notes, root, name, digest, prepared)
    };
    let skills = skills.into_par_iter().with_max_len(SKILLS_PER_TASK).enumerate();
    let own = skills.filter(|(_, skill)| !is_copy(skill));
    let examined: Vec<_> = own.map(examine).collect();
    let mut candidates = Vec::new();
    for (report, notes, root, name, digest, prepared) in examined {
        // Harmless in the repository, these start to matter at just this step.
        let late = ["escaping-link", "excluded-reference", "scaffold-placeholder"];
        let breaks_now = |rule| !ui.quiet && late.contains(&rule);
        let shown =
            report.findings.iter().filter(|f| f.severity == Severity::Error || breaks_now(f.rule));
        ui.findings(&shown.collect::<Vec<_>>());
        ui.report_all(&report.errors);
        let subject = if root == "." { &name } else { &root };
        notes.iter().for_each(|note| ui.note(format!("{subject}: {note}")));
        let prepared = ui.success(prepared);
        candidates.extend(digest.map(|digest| Candidate { root, name, digest, prepared }));
    }
    // Of identical copies, one that passed should stand for all.
    candidates.sort_by_key(|candidate| candidate.prepared.is_none());
    let (kept, clashes) = source::one_per_name(candidates, Candidate::identity);
    ui.report_all(&clashes);
    kept.into_iter().filter_map(|candidate| candidate.prepared).collect()
}

fn refusal(skill: &Skill, report: &Report) -> Error {
    let errors = text::count(report.count(Severity::Error) + report.errors.len(), "error");
    skill.refusal(format!("refused, with {errors}"))
}

fn notes(skill: &Skill, verbose: bool) -> Vec<String> {
    let most = if verbose { usize::MAX } else { 8 };
    let mut left_out: Vec<_> = skill.left_out.iter().collect();
    // What may hold secrets is named first, and debris last.
    left_out.sort_by_key(|entry| (entry.reason == Reason::Debris, entry.reason));
    let left_out: Vec<_> =
        left_out.iter().map(|entry| format!("{} ({})", entry.path, entry.reason)).collect();
    let untracked = skill.untracked();
    let left_out =
        (!left_out.is_empty()).then(|| format!("left out {}", text::listed(&left_out, most)));
    let untracked = (!untracked.is_empty())
        .then(|| format!("git does not track {} yet", text::listed(&untracked, most)));
    left_out.into_iter().chain(untracked).collect()
}
