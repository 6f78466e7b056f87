//! Tokens from the environment, and keeping them out of messages.

use reqwest::header::{AUTHORIZATION, HeaderName, HeaderValue};

use super::Address;
use crate::error::{Error, Result};
use crate::text;

/// The bearer token for an MCP server that is named on the command line.
pub const TOKEN_VARIABLE: &str = "SKILTER_TOKEN";

/// An environment variable, unless it is unset or blank.
pub fn variable(name: &str) -> Option<String> {
    let value = std::env::var(name).ok()?;
    Some(value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// A token from the environment. It has no `Debug`, so that it cannot be printed by accident.
#[derive(Clone)]
pub struct Credential {
    pub variable: String,
    pub token: String,
    pub header: HeaderName,
    pub value: HeaderValue,
}

impl Credential {
    /// The token that the remote's `token-env` names, if it has that setting.
    pub fn named_by(address: &Address) -> Result<Option<Self>> {
        let Some((_, settings)) = &address.named else { return Ok(None) };
        let read = |name| Self::from_env(name, settings.token_header.as_deref());
        settings.token_env.as_deref().map(read).transpose()
    }

    /// Reads the token in `name`, to be sent as it is in `header`, or else as a bearer token.
    pub fn from_env(name: &str, header: Option<&str>) -> Result<Self> {
        let token = variable(name).ok_or_else(|| {
            Error::failed(format!("{name} is not set")).with_help("set it to the remote's token")
        })?;
        let header = header.map_or(Ok(AUTHORIZATION), |header| {
            header.parse().map_err(|_| Error::failed(format!("`{header}` is not a header's name")))
        })?;
        let bare = token.strip_prefix("Bearer ").unwrap_or(&token).to_owned();
        let value = if header == AUTHORIZATION { format!("Bearer {bare}") } else { token };
        Ok(Self { value: header_value(name, &value)?, variable: name.into(), token: bare, header })
    }
}

/// `value` for a header that is never shown. Errors name the `variable` that it came from.
pub fn header_value(variable: &str, value: &str) -> Result<HeaderValue> {
    let mut value = HeaderValue::from_str(value).map_err(|_| {
        Error::failed(format!("{variable} holds a character that a header cannot carry"))
    })?;
    value.set_sensitive(true);
    Ok(value)
}

/// A host's words without the `secrets`, and no longer than a message should be.
pub fn redacted<'a>(message: &str, secrets: impl IntoIterator<Item = &'a str>) -> String {
    let secrets = secrets.into_iter().filter(|secret| !secret.is_empty());
    let message = secrets.fold(message.to_owned(), |text, secret| text.replace(secret, "***"));
    text::shortened(&message, 500).into_owned()
}
