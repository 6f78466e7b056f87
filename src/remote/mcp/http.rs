//! How an MCP server is reached over HTTP, and the headers that prove who is calling.

use reqwest::StatusCode;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue, RETRY_AFTER};
use reqwest::redirect::Policy;
use rmcp::transport::streamable_http_client::{
    StreamableHttpClientTransportConfig, StreamableHttpError,
};
use url::Url;

use crate::error::{Error, Result};
use crate::limits::{MCP_REPLY_BYTES, MCP_REQUESTS, REDIRECTS};
use crate::remote::credential::{Credential, TOKEN_VARIABLE, variable};
use crate::remote::http::client_builder;
use crate::remote::{Access, Address, retry};

/// The token and `--header`s meant for `address`. One that only the lock names gets no header
/// but that of its own `token-env`.
pub fn headers(address: &Address, access: &Access) -> Result<HeaderMap> {
    let typed = address.locked.is_none();
    let mut headers = if typed { access.headers.clone() } else { HeaderMap::new() };
    let general = || {
        (typed && variable(TOKEN_VARIABLE).is_some())
            .then(|| Credential::from_env(TOKEN_VARIABLE, None))
    };
    if let Some(token) = Credential::named_by(address).transpose().or_else(general).transpose()? {
        headers.entry(token.header).or_insert(token.value);
    }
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

/// Follows only the redirects that keep both the request and its origin, such as to `/mcp/`.
pub fn client(url: &Url) -> Result<reqwest::Client> {
    let origin = url.origin();
    let policy = Policy::custom(move |hop| {
        let kept = matches!(hop.status().as_u16(), 307 | 308) && hop.url().origin() == origin;
        if kept && hop.previous().len() <= REDIRECTS { hop.follow() } else { hop.stop() }
    });
    let client = client_builder(url).redirect(policy).build();
    client.map_err(|cause| Error::failed(format!("cannot set up HTTP: {cause}")))
}

/// The failure to retry, if `cause` is a server's word that it is busy or briefly down.
pub fn passing(label: &str, cause: &(dyn std::error::Error + 'static)) -> Option<retry::Failure> {
    let mut causes = std::iter::successors(Some(cause), |cause| cause.source());
    let failure: &StreamableHttpError<reqwest::Error> =
        causes.find_map(|cause| cause.downcast_ref())?;
    let StreamableHttpError::HttpStatus(answer) = failure else { return None };
    let status = StatusCode::from_u16(answer.status).ok()?;
    let wait = answer.retry_after.iter().filter_map(|wait| Some((RETRY_AFTER, wait.parse().ok()?)));
    let error = Error::failed(format!("{label}: HTTP {status}"));
    Some(retry::Failure::answered(error, status, &wait.collect())).filter(retry::Failure::may_pass)
}
