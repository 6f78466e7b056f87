//! Which skills an agent is told about, and the words it is told in.

mod inject;
mod render;

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Map, Value as Json};

pub use inject::{Plan, Target};
pub use render::{escaped, prompt, xml};

use crate::config::Config;
use crate::digest::Digest;
use crate::error::{Error, Result};
use crate::finding::Severity;
use crate::lint::{self, Linter};
use crate::path::{self, SKILL_FILE};
use crate::remote::{Address, Entry, Service};
use crate::rules::Group;
use crate::skill::{Skill, recover, yaml};
use crate::source::{Loader, Source};

/// One skill in a catalog.
#[derive(Clone, Debug, Serialize)]
pub struct Item {
    pub name: String,
    pub description: String,
    /// Its SKILL.md, if that is a file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// Its SKILL.md, if that is an MCP resource.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub uri: Option<String>,
}

/// The skills that a model may choose from.
#[derive(Debug, Default)]
pub struct Catalog {
    /// In order of name.
    pub items: Vec<Item>,
    /// Why others are missing.
    pub errors: Vec<Error>,
    /// What is odd about the listing, in a server's words or in ours.
    pub notes: Vec<String>,
}

/// Keeps from agents the skills that would not load or would leak. A broken link does neither.
pub struct Gate<'a>(Linter<'a>);

impl<'a> Gate<'a> {
    pub fn new(config: &'a Config, target: Option<&str>) -> Result<Self> {
        let targets = target.into_iter().map(Into::into).collect();
        let options =
            lint::Options { targets, ignore: vec![Group::Links.id().into()], ..Default::default() };
        Linter::new(config, &options).map(Self)
    }

    pub fn check(&self, skill: &Skill) -> Result<()> {
        let report = self.0.check(skill);
        let errors = report.findings.iter().filter(|finding| finding.severity == Severity::Error);
        let lines: Vec<_> = errors
            .map(|f| format!("{}:{}: {} [{}]", f.path, f.region.line, f.message, f.rule))
            .collect();
        if !lines.is_empty() {
            return Err(
                Error::refused(lines.join("\n")).with_help("`skilter lint` shows how to mend it")
            );
        }
        report.errors.into_iter().next().map_or(Ok(()), Err)?;
        skill.check_whole()?;
        // Whichever rules are off, an agent can do nothing without these.
        skill.skill_file()?;
        if skill.description().is_empty() {
            return Err(skill.refusal(format!("its {SKILL_FILE} has no description")));
        }
        skill.safe_name().map(drop)
    }
}

/// Whether a frontmatter lets a model pick its skill unasked.
pub fn allows_invocation(frontmatter: &Map<String, Json>) -> bool {
    // Claude Code, whose field this is, takes each of these for true.
    let Some(value) = frontmatter.get("disable-model-invocation") else { return true };
    let written = value.as_str().map_or_else(|| value.to_string(), str::to_lowercase);
    !matches!(written.as_str(), "true" | "yes" | "on" | "1")
}

/// As [`allows_invocation`], also asking the file in which Codex keeps the same setting.
pub fn is_invocable(skill: &Skill) -> bool {
    let sidecar = skill.file("agents/openai.yaml").and_then(|file| file.text().ok()?);
    let codex_forbids = sidecar.is_some_and(|text| {
        let fields = Json::Object(yaml::to_json(&recover::read(text, 0..text.len()).0));
        fields["policy"]["allow_implicit_invocation"] == false
    });
    let frontmatter = skill.document().ok().and_then(|document| document.to_json());
    !codex_forbids && frontmatter.as_ref().is_none_or(allows_invocation)
}

impl Catalog {
    /// Fails if any source does, since a listing that fails is not an empty one.
    /// Paths are relative to the absolute folder `base`, or else absolute.
    pub fn collect(loader: &Loader, sources: &[String], base: Option<&Path>) -> Result<Self> {
        let gate = Gate::new(loader.config, None)?;
        let mut all = Collected::default();
        for text in sources {
            let added = match Source::parse(text, loader.config)? {
                Source::Remote(address) => all.add_remote(loader, &address, base),
                source => all.add_local(loader, &source, &gate, base),
            };
            added.map_err(Error::into_failure)?;
        }
        let Collected { mut catalog, mut items, names } = all;
        let unmatched = loader.unmatched(sources, names.iter().map(String::as_str));
        catalog.notes.extend(unmatched.map(|error| error.to_string()));
        // Agents that look in several folders are often given a copy in each.
        let mut seen = HashSet::new();
        items.retain(|(item, content)| seen.insert((item.name.clone(), *content)));
        catalog.items = items.into_iter().map(|(item, _)| item).collect();
        catalog.items.sort_by(|a, b| a.name.cmp(&b.name));
        let namesakes = catalog.items.chunk_by(|a, b| a.name == b.name).filter(|run| run.len() > 1);
        let clash =
            |run: &[Item]| format!("{} different skills are called `{}`", run.len(), run[0].name);
        catalog.notes.extend(namesakes.map(clash));
        Ok(catalog)
    }
}

#[derive(Default)]
struct Collected {
    catalog: Catalog,
    /// Each with the digest of its SKILL.md, or of its description where that is all that is known.
    items: Vec<(Item, Digest)>,
    /// Of the skills that `--skill` matched, listed or not.
    names: Vec<String>,
}

impl Collected {
    fn add_local(
        &mut self,
        loader: &Loader,
        source: &Source,
        gate: &Gate,
        base: Option<&Path>,
    ) -> Result<()> {
        let found = loader.load(source)?;
        if !loader.only.is_empty() {
            self.names.extend(found.names().map(String::from));
        }
        let item = |skill: Skill| {
            gate.check(&skill)?;
            let item = Item {
                name: skill.name().to_owned(),
                description: skill.description().to_owned(),
                path: location(&skill).map(|file| shown(&file, base)),
                uri: None,
            };
            Ok(is_invocable(&skill).then_some((item, skill.skill_file()?.digest()?)))
        };
        self.catalog.errors.extend(found.errors);
        let items: Vec<Result<_>> =
            found.skills.into_par_iter().chain(found.husks).map(item).collect();
        for item in items {
            match item {
                Ok(item) => self.items.extend(item),
                Err(error) => self.catalog.errors.push(error),
            }
        }
        Ok(())
    }

    /// Takes the listing's word, and reads no skill.
    fn add_remote(
        &mut self,
        loader: &Loader,
        address: &Address,
        base: Option<&Path>,
    ) -> Result<()> {
        let listing = loader.listing(address)?;
        self.catalog.errors.extend(listing.errors);
        self.catalog.notes.extend(listing.notes.iter().map(|note| format!("{address}: {note}")));
        // Only a child process has its paths on this machine.
        let base = base.filter(|_| matches!(address.service, Service::McpStdio(_)));
        for Entry { name, id, description, frontmatter, mut locations, files, .. } in
            listing.entries
        {
            self.names.push(name.clone());
            if frontmatter.as_ref().is_none_or(allows_invocation) {
                let (path, uri) = match locations.remove(SKILL_FILE).filter(|_| address.is_mcp()) {
                    Some(uri) if uri.contains("://") => (None, Some(uri)),
                    file => (file, Some(id).filter(|id| id.ends_with(SKILL_FILE))),
                };
                let path = path.map(|file| shown(file.as_ref(), base));
                let listed = files.iter().flatten().find(|file| file.path.as_str() == SKILL_FILE);
                let content =
                    listed.map_or_else(|| Digest::of(description.as_bytes()), |file| file.digest);
                self.items.push((Item { name, description, path, uri }, content));
            }
        }
        Ok(())
    }
}

/// SKILL.md by way of any link that led to it, as that is the path a team has in common.
fn location(skill: &Skill) -> Option<PathBuf> {
    let (dir, root) = (skill.dir()?, Path::new(&skill.root));
    let is_plain = root.components().all(|part| matches!(part, Component::Normal(_)));
    let as_typed = std::path::absolute(root).ok().filter(|_| is_plain);
    Some(as_typed.as_deref().unwrap_or(dir).join(SKILL_FILE))
}

fn shown(file: &Path, base: Option<&Path>) -> String {
    match base {
        Some(base) if file.is_absolute() => path::relative(base, file),
        _ => path::slashed(file),
    }
}
