//! Arguments that several commands share.

use std::ffi::OsStr;
use std::path::PathBuf;

use clap::builder::TypedValueParser;
use clap::error::ErrorKind;
use clap::{Args, ValueEnum, ValueHint};
use reqwest::header::{HeaderName, HeaderValue};
use rmcp::model::ProtocolVersion;

use super::Session;
use super::ui::Ui;
use crate::config::PROJECT_DIR;
use crate::discover::Found;
use crate::error::Result;
use crate::remote::{Access, mcp};
use crate::skill::Skill;
use crate::source::Loader;
use crate::store::Store;

/// The choice of output for a command that has no formats of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Human,
    Json,
}

/// How to reach remotes.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Remotes")]
pub struct AccessArgs {
    /// Consent to the commands and credentials that the project's files name
    #[arg(long)]
    pub trust: bool,
    /// A header for an MCP server that is named here (repeatable)
    #[arg(long = "header", value_name = "NAME: VALUE", value_parser = HeaderParser)]
    pub headers: Vec<(HeaderName, HeaderValue)>,
    /// The MCP revision to speak [default: the newest that the server knows]
    #[arg(long, value_name = "REVISION", value_parser = protocol)]
    pub protocol: Option<ProtocolVersion>,
}

/// A parser of its own, since clap's error would repeat the value, which is a credential.
#[derive(Clone)]
struct HeaderParser;

impl TypedValueParser for HeaderParser {
    type Value = (HeaderName, HeaderValue);

    fn parse_ref(
        &self,
        _: &clap::Command,
        _: Option<&clap::Arg>,
        text: &OsStr,
    ) -> Result<Self::Value, clap::Error> {
        let parts = text.to_str().and_then(|text| text.split_once(':'));
        parts.and_then(|(name, value)| mcp::header(name, value).ok()).ok_or_else(|| {
            clap::Error::raw(ErrorKind::InvalidValue, "--header takes 'NAME: VALUE', on one line\n")
        })
    }
}

fn protocol(text: &str) -> Result<ProtocolVersion, String> {
    let known = ProtocolVersion::KNOWN_VERSIONS;
    known.iter().find(|version| version.as_str() == text).cloned().ok_or_else(|| {
        let known: Vec<_> = known.iter().map(ProtocolVersion::as_str).collect();
        format!("the revisions are {}", known.join(", "))
    })
}

impl AccessArgs {
    pub fn access(&self) -> Access {
        Access {
            trust: self.trust,
            ask: Some(|question| Ui::default().confirm(question) == Some(true)),
            headers: self.headers.iter().cloned().collect(),
            protocol: self.protocol.clone(),
        }
    }
}

/// How to read sources.
#[derive(Args, Clone, Debug, Default)]
pub struct LoadArgs {
    /// Only the skill of this name (repeatable)
    #[arg(long = "skill", value_name = "NAME")]
    pub skills: Vec<String>,
    /// A name may be missing from these sources, since the command has others.
    #[arg(skip)]
    pub partly: bool,
    /// The store of snapshots [default: .skilter/store in the project]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub store: Option<PathBuf>,
    #[command(flatten)]
    pub access: AccessArgs,
}

impl LoadArgs {
    pub fn loader<'a>(&self, session: &'a Session) -> Loader<'a> {
        let default = || session.config.root.join(PROJECT_DIR).join("store");
        Loader {
            config: &session.config,
            store: Store::new(self.store.clone().unwrap_or_else(default)),
            access: self.access.access(),
            only: self.skills.clone(),
        }
    }

    /// What `sources` hold, with their errors reported. Finding nothing at all is an error.
    pub fn find(&self, session: &Session, sources: &[String]) -> Result<Found> {
        let loader = self.loader(session);
        let found = loader.load_all(sources);
        session.ui.report_all(&found.errors);
        if found.is_empty() {
            return Err(loader.nothing_in(sources));
        } else if found.errors.is_empty() && !self.partly {
            session.ui.report_all(&loader.unmatched(sources, found.names()));
        }
        Ok(found)
    }

    /// As [`Self::find`], for a command that needs a SKILL.md that it can read.
    pub fn load(&self, session: &Session, sources: &[String]) -> Result<Vec<Skill>> {
        let found = self.find(session, sources)?;
        for husk in &found.husks {
            match husk.check_whole() {
                Err(error) => session.ui.report(&error),
                Ok(()) => {
                    session.ui.warn(format!("{}: its SKILL.md is a dangling link", husk.root))
                }
            }
        }
        if found.skills.is_empty() && session.ui.exit_code() == 0 {
            return Err(self.loader(session).nothing_in(sources));
        }
        Ok(found.skills)
    }
}

/// The skills that a command works on. Flatten it last: it ends with a help heading.
#[derive(Args, Clone, Debug)]
pub struct SourceArgs {
    /// A folder, a file in a skill, an archive, NAME@VERSION or a remote
    #[arg(value_name = "SOURCE", default_value = ".", value_hint = ValueHint::AnyPath)]
    pub sources: Vec<String>,
    #[command(flatten)]
    pub load: LoadArgs,
}

impl SourceArgs {
    pub fn load(&self, session: &Session) -> Result<Vec<Skill>> {
        self.load.load(session, &self.sources)
    }
}
