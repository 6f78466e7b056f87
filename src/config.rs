//! The project's root and its `skilter.toml`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::error::{Error, IoContext, Result};
use crate::limits::SETTINGS_BYTES;
use crate::tree::Disk;
use crate::{stored, text};

pub(crate) const CONFIG_FILE: &str = "skilter.toml";
pub(crate) const LOCK_FILE: &str = "skilter.lock";
/// The project's folder for snapshots and synced copies.
pub(crate) const PROJECT_DIR: &str = ".skilter";

/// The settings of skilter.toml. Paths are globs, relative to that file.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(title = "skilter.toml")]
pub struct Settings {
    /// The agents and hosts in which the skills must work.
    pub(crate) targets: Vec<String>,
    /// Folders that discovery skips.
    pub(crate) exclude: Vec<String>,
    /// Files of the project that a skill may link to, and so bundle.
    pub(crate) shared: Vec<String>,
    /// The level of a rule or of a group of rules.
    pub(crate) rules: BTreeMap<String, Level>,
    pub(crate) fields: Fields,
    /// Levels for part of the project. The last match wins.
    pub(crate) overrides: Vec<Override>,
    /// Names for remotes.
    pub(crate) remotes: BTreeMap<String, RemoteSettings>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Level {
    Off,
    Info,
    Warning,
    Error,
}

/// The team's policy on frontmatter fields.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Fields {
    /// Top-level fields to accept beside the specification's.
    pub known: Vec<String>,
    /// Fields that every skill must have, with dots for nesting.
    pub required: Vec<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Override {
    pub paths: Vec<String>,
    pub rules: BTreeMap<String, Level>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct RemoteSettings {
    /// The remote, written as on the command line.
    pub url: String,
    /// The environment variable that holds its token.
    pub token_env: Option<String>,
    /// The header that carries the token, in place of `Authorization`.
    pub token_header: Option<String>,
}

/// A project: where it is, and how it is set up.
#[derive(Debug, Default)]
pub struct Config {
    /// The nearest folder upwards with a config, a lock or `.git`, else the working folder.
    pub root: PathBuf,
    pub(crate) settings: Settings,
    /// The folder of skilter.toml, from which its globs start.
    base: PathBuf,
    exclude: GlobSet,
    shared: GlobSet,
    overrides: Vec<GlobSet>,
}

impl Config {
    /// Finds the project that `dir` is in, and reads its settings if it has any.
    pub fn find(dir: &Path) -> Result<Self> {
        let dir = fs::canonicalize(dir).or_cannot("open", dir)?;
        let nearest = |names: &[&str]| {
            dir.ancestors()
                .find(|dir| names.iter().any(|name| dir.join(name).symlink_metadata().is_ok()))
        };
        let root = nearest(&[CONFIG_FILE, LOCK_FILE, ".git"]).unwrap_or(&dir).to_owned();
        let base = nearest(&[CONFIG_FILE, ".git"]).unwrap_or(&root).to_owned();
        let file = base.join(CONFIG_FILE);
        if file.symlink_metadata().is_err() {
            return Ok(Self { root, base, ..Self::default() });
        }
        let text = Disk::load_text(&file, SETTINGS_BYTES).or_cannot("read", &file)?;
        Self::parse(root, base, &text).map_err(|error| error.about(file.display()))
    }

    /// The project at `root`, with the settings in `text`.
    pub(crate) fn parse(root: PathBuf, base: PathBuf, text: &str) -> Result<Self> {
        let settings: Settings = toml::from_str(text).map_err(|error| explain(text, &error))?;
        let overrides = settings.overrides.iter().map(|entry| globs(&entry.paths));
        Ok(Self {
            exclude: globs(&settings.exclude)?,
            shared: globs(&settings.shared)?,
            overrides: overrides.collect::<Result<_>>()?,
            root,
            base,
            settings,
        })
    }

    pub(crate) fn excludes(&self, path: &Path) -> bool {
        self.matches(&self.exclude, path)
    }

    pub(crate) fn shares(&self, path: &Path) -> bool {
        self.matches(&self.shared, path)
    }

    /// The rule levels that overrides set for `path`, weakest first.
    pub(crate) fn overrides_for(
        &self,
        path: &Path,
    ) -> impl Iterator<Item = &BTreeMap<String, Level>> {
        let overrides = self.overrides.iter().zip(&self.settings.overrides);
        overrides.filter(|(globs, _)| self.matches(globs, path)).map(|(_, entry)| &entry.rules)
    }

    fn matches(&self, globs: &GlobSet, path: &Path) -> bool {
        !globs.is_empty() && path.strip_prefix(&self.base).is_ok_and(|path| globs.is_match(path))
    }
}

/// Compiles patterns so that `a`, `a/` and `a/**` all mean the folder and everything in it.
fn globs(patterns: &[String]) -> Result<GlobSet> {
    let invalid = |cause: globset::Error| Error::failed(cause.to_string());
    let mut set = GlobSetBuilder::new();
    for pattern in patterns {
        let stem = pattern.trim_start_matches("./").trim_end_matches("/**").trim_matches('/');
        for pattern in [stem, &format!("{stem}/**")] {
            set.add(GlobBuilder::new(pattern).literal_separator(true).build().map_err(invalid)?);
        }
    }
    set.build().map_err(invalid)
}

fn explain(text: &str, error: &toml::de::Error) -> Error {
    let message = error.message();
    // serde words it as: unknown field `given`, expected one of `a`, `b`
    let mut quoted = message.split('`').skip(1).step_by(2);
    let given = quoted.next().filter(|_| message.starts_with("unknown")).unwrap_or_default();
    let line = text::line_at(text, error.span().map_or(0, |span| span.start));
    let in_table = text[..line.start].lines().any(|earlier| earlier.starts_with('['));
    let help = match text[line].split('=').next().unwrap_or_default().trim() {
        key @ ("targets" | "exclude" | "shared") if in_table => {
            format!("move `{key}` above the first [table]")
        }
        _ => text::suggest(given, quoted, "docs/configuration.md describes each setting"),
    };
    Error::failed(stored::toml_message(text, error)).with_help(help)
}
