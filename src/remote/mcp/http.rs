//! How an MCP server is reached over HTTP, and the headers that prove who is calling.

use std::env;

use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderName, HeaderValue};
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use url::Url;

use crate::error::{Error, Result};
use crate::limits::{MCP_REPLY_BYTES, MCP_REQUESTS};
use crate::remote::consent::TOKEN_VARIABLE;
use crate::remote::{Access, Address};

/// The token and `--header`s meant for `address`. One that only the lock names gets no header
/// but that of its own `token-env`.
pub fn headers(address: &Address, access: &Access) -> Result<HeaderMap> {
    let typed = address.locked.is_none();
    let mut headers = if typed { access.headers.clone() } else { HeaderMap::new() };
    let settings = address.named.as_ref().map(|(_, settings)| settings);
    let own = settings.and_then(|settings| settings.token_env.as_deref());
    let Some(variable) = own.or(typed.then_some(TOKEN_VARIABLE)) else { return Ok(headers) };
    let token = env::var(variable).unwrap_or_default();
    if token.is_empty() && own.is_some() {
        return Err(
            Error::failed(format!("{address} needs a token")).with_help(format!("set {variable}"))
        );
    } else if token.is_empty() {
        return Ok(headers);
    }
    let (name, value) = match settings.and_then(|settings| settings.token_header.as_deref()) {
        Some(name) => header(name, &token),
        None => header(AUTHORIZATION.as_str(), &format!("Bearer {}", token.trim())),
    }
    .map_err(|error| error.about(variable))?;
    headers.entry(name).or_insert(value);
    Ok(headers)
}

/// A header whose value is never shown.
pub fn header(name: &str, value: &str) -> Result<(HeaderName, HeaderValue)> {
    let name = HeaderName::try_from(name.trim());
    let name = name.map_err(|_| Error::failed("the header's name is not valid"))?;
    let mut value = HeaderValue::try_from(value.trim())
        .map_err(|_| Error::failed(format!("the value for {name} cannot be sent in a header")))?;
    value.set_sensitive(true);
    Ok((name, value))
}

pub fn settings(url: &Url, headers: &HeaderMap) -> StreamableHttpClientTransportConfig {
    let mut settings = StreamableHttpClientTransportConfig::with_uri(url.as_str());
    settings
        .custom_headers
        .extend(headers.iter().map(|(name, value)| (name.clone(), value.clone())));
    settings.max_concurrent_requests = MCP_REQUESTS;
    settings.max_json_response_size = MCP_REPLY_BYTES;
    settings.max_sse_event_size = MCP_REPLY_BYTES;
    settings
}

pub fn client() -> Result<reqwest::Client> {
    let builder = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none());
    builder.build().map_err(|cause| Error::failed(format!("cannot set up HTTP: {cause}")))
}
