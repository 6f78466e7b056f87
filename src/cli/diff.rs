//! `skilter diff`.

use std::collections::BTreeMap;

use clap::ValueHint;
use rayon::prelude::*;
use serde::Serialize;

use super::Session;
use super::args::{Format, LoadArgs};
use super::ui::BOLD;
use crate::digest::Digest;
use crate::error::{Error, Result};
use crate::manifest::{self, Change, Record};
use crate::report;
use crate::skill::Skill;
use crate::source::Source;
use crate::text::{self, printable};

/// Show how two sources differ; exits 1 if they do
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  skilter diff demo@1.2.0 skills/demo
  skilter diff hasmcp:PROVIDER_ID skills")]
pub struct Args {
    /// A folder, an archive, NAME@VERSION or a remote
    #[arg(value_hint = ValueHint::AnyPath)]
    old: String,
    /// The same, to compare it with
    #[arg(value_hint = ValueHint::AnyPath)]
    new: String,
    /// How to print the differences
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    load: LoadArgs,
}

/// A skill that is not the same on both sides.
#[derive(Serialize)]
struct Difference {
    name: String,
    /// Null where that side lacks the skill.
    old: Option<Digest>,
    new: Option<Digest>,
    files: Vec<Change>,
    only_line_ends: bool,
    #[serde(skip)]
    text: String,
}

impl Args {
    pub fn run(mut self, session: &Session) -> Result<()> {
        let ui = &session.ui;
        self.load.partly = true;
        // A local side comes first: if it names one skill, only that is wanted of the other side.
        let swapped = matches!(Source::parse(&self.old, &session.config)?, Source::Remote(_));
        let sources = if swapped { [&self.new, &self.old] } else { [&self.old, &self.new] };
        let first = self.load.load(session, &[sources[0].clone()])?;
        let is_remote = matches!(Source::parse(sources[1], &session.config)?, Source::Remote(_));
        let second = if is_remote {
            self.load.skills.extend(named(&first).map(|skill| skill.name().to_owned()));
            let found = self.load.loader(session).load_all(&[sources[1].clone()]);
            ui.report_all(&found.errors);
            found.skills
        } else {
            self.load.load(session, &[sources[1].clone()])?
        };
        if ui.exit_code() > 0 && (first.is_empty() || second.is_empty()) {
            return Ok(());
        }
        let sides = if swapped { [second, first] } else { [first, second] };
        let color = (self.format == Format::Human).then(|| ui.color());
        let compared =
            pair_up(sides).into_par_iter().map(|(name, sides)| compare(name, sides, color));
        let differences: Vec<_> = ui.successes(compared.collect()).into_iter().flatten().collect();
        if !differences.is_empty() {
            ui.answer_no();
        } else if ui.exit_code() == 0 {
            ui.status("Same", format!("{} and {}", self.old, self.new));
        }
        if self.format == Format::Json {
            ui.json(&serde_json::json!({"format": 1, "skills": differences}));
            return Ok(());
        }
        let bold = ui.style(BOLD);
        for Difference { name, old, new, files, only_line_ends, text } in differences {
            let side =
                |digest: Option<Digest>| digest.map_or("absent".into(), |digest| digest.short());
            let (name, old, new) = (printable(&name), side(old), side(new));
            let line = |change: &Change| format!("  {}\n", printable(&change.to_string()));
            let files: String = files.iter().map(line).collect();
            ui.print(format!("{bold}{name}{bold:#} {old} -> {new}\n{files}{text}"));
            if only_line_ends {
                ui.note(format!("only line ends differ; {}", manifest::LINE_END_HELP));
            }
        }
        Ok(())
    }
}

/// The skill that a source named directly, if it holds no other.
fn named(skills: &[Skill]) -> Option<&Skill> {
    skills.first().filter(|skill| skills.len() == 1 && skill.below_source.is_empty())
}

/// Matches skills by name. Two lone skills are a pair whatever their names.
fn pair_up(mut sides: [Vec<Skill>; 2]) -> BTreeMap<String, [Vec<Skill>; 2]> {
    if let ([_], [new]) = (&sides[0][..], &sides[1][..]) {
        return BTreeMap::from([(new.name().to_owned(), sides)]);
    }
    let only = sides.iter().find_map(|skills| named(skills)).map(|skill| skill.name().to_owned());
    let mut pairs: BTreeMap<String, [Vec<Skill>; 2]> = BTreeMap::new();
    for (side, skills) in sides.iter_mut().enumerate() {
        for mut skill in skills.drain(..) {
            let name = skill.name().to_owned();
            skill.release();
            pairs.entry(name).or_default()[side].push(skill);
        }
    }
    pairs.retain(|name, _| only.as_ref().is_none_or(|only| only == name));
    pairs
}

/// `color` is absent if no text is wanted.
fn compare(
    name: String,
    sides: [Vec<Skill>; 2],
    color: Option<bool>,
) -> Result<Option<Difference>> {
    let distinct = |skills: &[Skill]| {
        let mut records = skills.iter().map(Record::of).collect::<Result<Vec<_>>>()?;
        records.sort_by_key(|record| record.digest);
        records.dedup_by_key(|record| record.digest);
        Ok::<_, Error>(records)
    };
    let (olds, news) = (distinct(&sides[0])?, distinct(&sides[1])?);
    if olds.iter().map(|record| record.digest).eq(news.iter().map(|record| record.digest)) {
        return Ok(None);
    } else if let Some(several) = [&olds, &news].into_iter().find(|records| records.len() > 1) {
        let roots: Vec<_> = several.iter().map(|record| &record.root).collect();
        return Err(Error::refused(format!("{} share the name `{name}`", text::listed(&roots, 5)))
            .with_help("name one of them as the source"));
    }
    let (old, new) = (olds.first(), news.first());
    let files =
        manifest::changes(old.map_or(&[], |old| &old.files), new.map_or(&[], |new| &new.files));
    let only_line_ends = old
        .zip(sides[1].first())
        .is_some_and(|(old, new)| old.differs_in_line_ends_only(new, &files));
    let text = match (sides[0].first(), sides[1].first(), color) {
        (Some(old), Some(new), Some(color)) if !only_line_ends => {
            report::diff::render(old, new, &files, color)?
        }
        _ => String::new(),
    };
    let (old, new) = (old.map(|old| old.digest), new.map(|new| new.digest));
    Ok(Some(Difference { name, old, new, files, only_line_ends, text }))
}
