//! How a remote is written, and what that means.

use std::fmt;
use std::net::IpAddr;
use std::path::PathBuf;

use url::Url;

use crate::config::{Config, RemoteSettings};
use crate::error::{Error, Result};
use crate::rules;

/// The service that a remote speaks, with what it needs to be reached.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Service {
    /// An MCP server over streamable HTTP.
    McpHttp(Url),
    /// An MCP server as a child process: the program and its arguments.
    McpStdio(Vec<String>),
    /// A HasMCP provider, by id.
    HasMcp(String),
    Anthropic,
    OpenAi,
    SiteDir(String),
    SiteUrl(Url),
    /// `host/repo`, under which each skill has a repository.
    Oci(String),
}

/// A remote, as named on the command line, in skilter.toml or in the lock.
#[derive(Clone, Debug)]
pub struct Address {
    pub service: Service,
    /// The address itself, as written.
    pub url: String,
    /// Its name and settings under `[remotes]`, if it was given by that name.
    pub named: Option<(String, RemoteSettings)>,
    /// The folder that it starts from, if the lock gave it and not the command line.
    pub locked: Option<PathBuf>,
}

impl Address {
    /// Reads `text` as a remote, or returns `None` if it is not written like one.
    pub fn parse(text: &str, config: &Config) -> Result<Option<Self>> {
        let named = config.settings.remotes.get(text).map(|entry| (text.to_owned(), entry.clone()));
        let url = named.as_ref().map_or(text, |(_, entry)| &entry.url).to_owned();
        match Service::parse(&url)? {
            None if named.is_some() => Err(not_a_remote(&url).about(format!("[remotes.{text}]"))),
            service => Ok(service.map(|service| Self { service, url, named, locked: None })),
        }
    }

    /// Reads `text`, which has to be a remote.
    pub fn require(text: &str, config: &Config) -> Result<Self> {
        Self::parse(text, config)?.ok_or_else(|| not_a_remote(text))
    }

    /// The folder from which a command or a relative path in the address starts.
    pub fn dir(&self, config: &Config) -> PathBuf {
        match (&self.named, &self.locked) {
            (Some(_), _) => config.root.clone(),
            (None, Some(dir)) => dir.clone(),
            (None, None) => std::fs::canonicalize(".").unwrap_or_default(),
        }
    }

    pub fn is_mcp(&self) -> bool {
        matches!(self.service, Service::McpHttp(_) | Service::McpStdio(_))
    }

    /// Refuses an address that would take a credential into the lock. A name takes only itself.
    pub fn check_fit_for_lock(&self) -> Result<()> {
        if self.named.is_some() || !holds_credential(self) {
            return Ok(());
        }
        let why = "the remote's address seems to hold a credential, and would go into the lock";
        let help = "pass it in SKILTER_TOKEN or --header, or export it for a command to inherit; \
            if it is none, name the remote under [remotes] in skilter.toml";
        Err(Error::failed(why).with_help(help))
    }

    /// The lint target whose rules a push to this remote must meet.
    pub fn target(&self) -> Option<&'static str> {
        match self.service {
            Service::McpHttp(_) | Service::McpStdio(_) => Some("mcp"),
            Service::HasMcp(_) => Some("hasmcp"),
            Service::Anthropic => Some("anthropic"),
            Service::OpenAi => Some("openai"),
            Service::SiteDir(_) | Service::SiteUrl(_) | Service::Oci(_) => None,
        }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.named.as_ref().map_or(&self.url, |(name, _)| name))
    }
}

impl Service {
    fn parse(text: &str) -> Result<Option<Self>> {
        let Some((scheme, rest)) = text.split_once(':') else { return Ok(None) };
        let expected = |form: &str| Error::failed(format!("`{text}` is not of the form `{form}`"));
        Ok(Some(match scheme {
            "http" | "https" => Self::McpHttp(web_url(text)?),
            "stdio" => {
                let words = shlex::split(rest).filter(|words| !words.is_empty());
                Self::McpStdio(words.ok_or_else(|| expected("stdio:COMMAND ARGS"))?)
            }
            "hasmcp" if rest.is_empty() => return Err(expected("hasmcp:PROVIDER_ID")),
            "hasmcp" => Self::HasMcp(rest.to_owned()),
            "anthropic" | "openai" if !rest.is_empty() => {
                return Err(expected(&format!("{scheme}:")));
            }
            "anthropic" => Self::Anthropic,
            "openai" => Self::OpenAi,
            "site" if rest.is_empty() => return Err(expected("site:DIR")),
            "site" if rest.contains("://") => Self::SiteUrl(web_url(rest)?),
            "site" => Self::SiteDir(rest.to_owned()),
            "oci" => {
                let repo = rest.strip_prefix("//").map(|repo| repo.trim_end_matches('/'));
                let repo = repo.filter(|repo| !repo.is_empty());
                Self::Oci(repo.ok_or_else(|| expected("oci://host/repo"))?.into())
            }
            _ => return Ok(None),
        }))
    }
}

fn holds_credential(address: &Address) -> bool {
    const ENDINGS: [&str; 8] =
        ["token", "key", "secret", "auth", "authorization", "password", "sig", "signature"];
    let names_one = |key: &str| ENDINGS.iter().any(|ending| key.to_lowercase().ends_with(ending));
    let is_named = match &address.service {
        Service::McpHttp(url) | Service::SiteUrl(url) => {
            url.query_pairs().any(|(key, _)| names_one(&key))
        }
        Service::McpStdio(words) => {
            let flags = words.windows(2).filter(|pair| pair[0].starts_with("--"));
            let flags = flags.map(|pair| (&*pair[0], &*pair[1]));
            let mut pairs =
                words.iter().filter_map(|word| word.split_once(['=', ':'])).chain(flags);
            // A mode, a path, a variable or the next flag is no secret.
            let is_literal = |value: &str| {
                value.len() >= 8 && !value.contains('$') && !value.starts_with(['-', '/', '.', '~'])
            };
            pairs.any(|(key, value)| names_one(key) && is_literal(value))
        }
        _ => false,
    };
    is_named || rules::redact(&address.url) != address.url
}

fn not_a_remote(text: &str) -> Error {
    let error = Error::failed(format!("`{text}` is not a remote"));
    if std::path::Path::new(text).is_dir() {
        return error.with_help(format!(
            "the remote comes first; for a static site in that folder, write site:{text}"
        ));
    }
    error.with_help(
        "write https://HOST/mcp, stdio:COMMAND, hasmcp:PROVIDER_ID, anthropic:, openai:, site:DIR, \
         oci://HOST/REPO, or a name under [remotes] in skilter.toml",
    )
}

/// Parses a URL that is safe to send a credential to and to print: https, or http on loopback.
pub fn web_url(text: &str) -> Result<Url> {
    let url = Url::parse(text).map_err(|cause| Error::failed(format!("invalid URL: {cause}")))?;
    let host = url.host_str().unwrap_or_default();
    if !url.username().is_empty() || url.password().is_some() {
        Err(Error::failed(format!("the URL of {host} holds a user name or password"))
            .with_help("pass credentials in an environment variable, so that no lock records them"))
    } else if url.scheme() == "https" || (url.scheme() == "http" && is_loopback(host)) {
        Ok(url)
    } else {
        Err(Error::failed(format!("{}://{host} is not encrypted", url.scheme()))
            .with_help("use https; plain http is for loopback only"))
    }
}

/// Whether `host`, without a port, is this machine.
pub fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host == "localhost" || address.is_ok_and(|address| address.is_loopback())
}
