//! Rules that compare skills with each other.

use std::collections::BTreeMap;
use std::path::Path;

use super::Part::{File, Head};
use super::{Brief, Check, Group, Note, ReportOn, Rule};
use crate::digest::Digest;
use crate::finding::Severity;
use crate::target::Quirk;
use crate::{path, text};

/// The indices of the skills, grouped by `key`.
fn grouped<'a>(
    briefs: &'a [Brief],
    key: fn(&'a Brief) -> &'a str,
) -> BTreeMap<&'a str, Vec<usize>> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (index, brief) in briefs.iter().enumerate() {
        groups.entry(key(brief)).or_default().push(index);
    }
    groups
}

/// The plugin, agent folder or repository that gives the skill's name a namespace of its own.
fn namespace<'a>(brief: &Brief<'a>) -> Option<&'a Path> {
    let place = brief.skill.place()?;
    place.dir.ancestors().find(|dir| {
        let markers = [".claude-plugin", ".codex-plugin", "plugin.json", ".git"];
        dir.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
            || markers.iter().any(|marker| place.tree.kind(&dir.join(marker)).is_ok())
    })
}

pub static DUPLICATE_NAME: Rule = Rule {
    id: "duplicate-name",
    group: Group::Paths,
    severity: Severity::Warning,
    summary: "Two different skills have one name",
    explanation: "An agent loads one and hides the other, and `pack` and `push` refuse both. Identical copies \
        pass. Skills of separate plugins, agent folders or repositories seldom meet, so there it is info.",
    bad: &[
        Head("name: demo\ndescription: Sorts mail."),
        File(
            "../old/demo/SKILL.md",
            "---\nname: demo\ndescription: Sorts files.\n---\nSort them.\n",
        ),
    ],
    good: &[
        Head("name: demo\ndescription: Sorts mail."),
        File(
            "../old/files/SKILL.md",
            "---\nname: files\ndescription: Sorts files.\n---\nSort them.\n",
        ),
    ],
    check: Check::Across(|briefs, _, report| {
        for group in grouped(briefs, |brief| &brief.name).into_values().filter(|g| g.len() > 1) {
            compare_namesakes(briefs, group, report);
        }
    }),
};

fn compare_namesakes(briefs: &[Brief], group: Vec<usize>, report: ReportOn) {
    struct Seen<'a> {
        root: &'a str,
        digest: Option<Digest>,
        space: Option<&'a Path>,
    }
    // Two different skills of a namespace are enough: any third differs from one of them.
    let mut seen: Vec<Seen> = Vec::new();
    for index in group {
        let brief = &briefs[index];
        // A copy is read, so that its bytes are freed at once.
        let skill = brief.skill.clone();
        let (digest, space) = (skill.digest().ok(), namespace(brief));
        let differing = || seen.iter().filter(|other| other.digest != digest);
        let near = differing().find(|other| other.space == space);
        if let Some(Seen { root, .. }) = near.or_else(|| differing().next()) {
            let message =
                format!("{root} is a different skill with the same name, `{}`", brief.name);
            let mut note = Note::new(message, "rename one, or make them identical");
            let field = skill.document().ok().and_then(|document| document.field("name"));
            note.span = field.map(|field| field.node.span.clone());
            note.severity = near.is_none().then_some(Severity::Info);
            report(index, note);
        }
        let neighbours = || seen.iter().filter(|other| other.space == space);
        if neighbours().count() < 2 && neighbours().all(|other| other.digest != digest) {
            seen.push(Seen { root: &brief.skill.root, digest, space });
        }
    }
}

/// The budget where no target states one: the larger of the two that agents are known to have.
const CATALOG_CHARS: usize = 15_000;

pub static CATALOG_BUDGET: Rule = Rule {
    id: "catalog-budget",
    group: Group::Content,
    severity: Severity::Info,
    summary: "The skills of one folder overflow an agent's listing",
    explanation: "An agent shows the model every name and description up to a budget, and shortens or drops the \
        rest. The budget is 15,000 characters unless a target has a smaller one.",
    bad: &[File(
        "../more-«1-16»/SKILL.md",
        "---\nname: more\ndescription: «a×1000»\n---\nSort it.\n",
    )],
    good: &[File(
        "../more-«1-16»/SKILL.md",
        "---\nname: more\ndescription: «a×200»\n---\nSort it.\n",
    )],
    check: Check::Across(|briefs, targets, report| {
        let budget =
            targets.iter().filter_map(|target| target.catalog_chars).min().unwrap_or(CATALOG_CHARS);
        for group in grouped(briefs, |brief| path::split(&brief.skill.root).0).into_values() {
            let total: usize =
                group.iter().map(|&i| briefs[i].name.len() + briefs[i].description_chars).sum();
            if total > budget {
                let skills = text::count(group.len(), "skill");
                let message = format!(
                    "the names and descriptions of the {skills} in this folder come to {total} characters"
                );
                let help = format!("install fewer together, or shorten them to {budget} in all");
                let mut note = Note::new(message, help);
                let passed = targets
                    .iter()
                    .filter(|target| target.catalog_chars.is_some_and(|max| total > max));
                note.quirk(Quirk::LongCatalog).only =
                    Some(passed.map(|target| target.id).collect());
                report(group[0], note);
            }
        }
    }),
};
