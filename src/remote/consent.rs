//! Consent to run a command, or to send a variable, that only the project's files name.

use super::credential::{TOKEN_VARIABLE, variable};
use super::{Access, Address, Service};
use crate::config::Config;
use crate::error::{Error, Result};
use crate::state::StateFile;

/// Fails unless the user typed, or has agreed to, everything that reaching `address` does.
pub(super) fn require(address: &Address, config: &Config, access: &Access) -> Result<()> {
    let typed = address.named.is_none() && address.locked.is_none();
    let Some(deed) = deed(address, config, access).filter(|_| !typed) else { return Ok(()) };
    let record = record(&deed, config)?;
    if record.read::<String>()?.is_some() {
        return Ok(());
    }
    let question = format!("This project's files ask to {deed}. Allow it from now on?");
    if access.trust || access.ask.is_some_and(|ask| ask(&question)) {
        return record.write(&deed);
    }
    Err(Error::failed(format!("{address} needs your consent to {deed}"))
        .with_help("if you trust this project, run again with --trust"))
}

/// Notes that the user typed `address`, so that a lock which repeats it need not ask.
pub fn remember(address: &Address, config: &Config) -> Result<()> {
    match deed(address, config, &Access::default()).filter(|_| address.named.is_none()) {
        Some(deed) => record(&deed, config)?.write(&deed),
        None => Ok(()),
    }
}

/// What reaching `address` does with the user's authority, in full: consent is to these words.
fn deed(address: &Address, config: &Config, access: &Access) -> Option<String> {
    if let Service::McpStdio(words) = &address.service {
        let dir = address.dir(config);
        let command = shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default();
        return Some(format!("run `{command}` in {}", dir.display()));
    }
    let (_, settings) = address.named.as_ref()?;
    let mut sent: Vec<_> = settings.token_env.iter().map(|name| format!("${name}")).collect();
    if matches!(address.service, Service::McpHttp(_)) && address.locked.is_none() {
        if sent.is_empty() && variable(TOKEN_VARIABLE).is_some() {
            sent.push(format!("${TOKEN_VARIABLE}"));
        }
        sent.extend(access.headers.keys().map(|name| format!("your {name} header")));
    }
    (!sent.is_empty()).then(|| format!("send {} to {}", sent.join(" and "), address.url))
}

/// Consent holds in one project only, since a command means something else in another.
fn record(deed: &str, config: &Config) -> Result<StateFile> {
    StateFile::new("consents", &format!("{}\0{deed}", config.root.display()))
}
