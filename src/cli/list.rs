//! `skilter list`.

use rayon::prelude::*;
use serde::Serialize;

use super::args::{Format, SourceArgs};
use super::{Session, table};
use crate::digest::Digest;
use crate::error::Result;
use crate::path::SKILL_FILE;
use crate::remote::{self, Entry};
use crate::rules::redact;
use crate::skill::Skill;
use crate::source::{Loader, Source};
use crate::{manifest, text};

/// List skills, or the stored versions of one
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  skilter list skills
  skilter list demo                       # its snapshots, if no folder has that name
  skilter list https://example.com/mcp    # reads no skill file")]
pub struct Args {
    /// How to print the list
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    source: SourceArgs,
}

/// What a remote's listing does not tell is null.
#[derive(Serialize)]
struct Row {
    name: String,
    version: Option<String>,
    description: String,
    /// Where it is: a path, NAME@VERSION, or the remote's id.
    root: String,
    files: Option<usize>,
    size: Option<u64>,
    /// Of SKILL.md.
    estimated_tokens: Option<u64>,
    digest: Option<Digest>,
    dynamic: bool,
}

impl Row {
    fn of_skill(skill: Skill) -> Result<Self> {
        Ok(Self {
            digest: Some(skill.digest()?),
            name: skill.name().into(),
            version: skill.version().map(String::from),
            description: redact(skill.description()).into(),
            files: Some(skill.files().len()),
            size: Some(skill.size()?),
            estimated_tokens: Some(text::estimate_tokens(skill.skill_file()?.size()?)),
            dynamic: false,
            root: skill.root,
        })
    }

    fn of_entry(entry: Entry) -> Self {
        let files = entry.files.as_deref();
        let skill_file = files.into_iter().flatten().find(|file| file.path.as_str() == SKILL_FILE);
        Self {
            name: entry.name,
            version: entry.version,
            description: redact(&entry.description).into(),
            root: entry.id,
            files: files.map(<[_]>::len),
            size: files.map(manifest::size_of),
            estimated_tokens: skill_file.map(|file| text::estimate_tokens(file.size)),
            digest: entry.digest,
            dynamic: entry.dynamic,
        }
    }

    fn cells(self) -> [String; 7] {
        let digest = self.digest.map(|digest| digest.short());
        let or_dash = |cell: Option<String>| cell.unwrap_or_else(|| "-".into());
        [
            self.name,
            or_dash(self.version),
            or_dash(self.files.map(|files| files.to_string())),
            or_dash(self.size.map(text::size)),
            or_dash(self.estimated_tokens.map(|tokens| tokens.to_string())),
            or_dash(digest.or(self.dynamic.then(|| "dynamic".into()))),
            self.root,
        ]
    }
}

impl Args {
    pub fn run(mut self, session: &Session) -> Result<()> {
        let (ui, loader) = (&session.ui, self.source.load.loader(session));
        let (mut results, mut local) = (Vec::new(), Vec::new());
        for text in &self.source.sources {
            match Source::parse(text, &session.config)? {
                Source::Remote(address) => {
                    results.extend(listing(&loader, &address).unwrap_or_else(|e| vec![Err(e)]))
                }
                _ => local.extend(loader.versions_of(text).unwrap_or_else(|| vec![text.clone()])),
            }
        }
        if !local.is_empty() {
            self.source.load.partly = !results.is_empty();
            let skills = self.source.load.load(session, &local)?;
            results.par_extend(skills.into_par_iter().map(Row::of_skill));
        } else if results.is_empty() {
            ui.note("the remote lists no skills, though it may still serve some by URI");
        }
        let rows = ui.successes(results);
        if self.format == Format::Json {
            ui.json(&serde_json::json!({"format": 1, "skills": rows}));
        } else if !rows.is_empty() {
            let headings =
                ["NAME", "VERSION", "FILES ", "SIZE ", "EST. TOKENS ", "DIGEST", "WHERE"];
            table::print(ui, headings, &rows.into_iter().map(Row::cells).collect::<Vec<_>>());
        }
        Ok(())
    }
}

fn listing(loader: &Loader, address: &remote::Address) -> Result<Vec<Result<Row>>> {
    let listing = loader.listing(address)?;
    let rows = listing.entries.into_iter().map(|entry| Ok(Row::of_entry(entry)));
    Ok(rows.chain(listing.errors.into_iter().map(Err)).collect())
}
