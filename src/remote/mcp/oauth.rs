//! OAuth for an MCP server: logging in through the browser, and the tokens that this leaves.

use async_trait::async_trait;
use axum::extract::RawQuery;
use reqwest::header::{AUTHORIZATION, HeaderMap};
use rmcp::transport::auth::{
    AuthClient, AuthError, AuthorizationCallback, AuthorizationManager, AuthorizationMetadata,
    CredentialRefreshGuard, CredentialStore, InMemoryCredentialStore, OAuthClientConfig,
    StoredCredentials,
};
use serde::{Deserialize, Serialize};
use tokio::net::TcpListener;
use tokio::sync::mpsc;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use url::Url;

use super::Mcp;
use super::session::Failure;
use crate::config::Config;
use crate::error::{Error, Result};
use crate::limits::{LOGIN_WAIT, SHUTDOWN_GRACE};
use crate::remote::{Access, Address, Service, consent, web_url};
use crate::state::StateFile;

/// How to log in.
#[derive(Default)]
pub struct Options {
    /// A client that was registered beforehand, in place of registering one now.
    pub client_id: Option<String>,
    pub client_secret: Option<String>,
    /// The URL of a client metadata document, for an issuer that takes one as the client's id.
    pub client_metadata_url: Option<String>,
    /// Scopes to ask for beside those that the server wants.
    pub scopes: Vec<String>,
    /// The loopback port that the browser returns to; 0 picks one.
    pub port: u16,
    /// Lets the server name an issuer on a private network.
    pub private: bool,
}

/// What a login leaves on disk. The issuer's endpoints are part of it, so that the server can
/// never steer the refresh token to another.
#[derive(Serialize, Deserialize)]
struct Login {
    issuer: AuthorizationMetadata,
    client_secret: Option<String>,
    private: bool,
    tokens: StoredCredentials,
}

#[derive(Clone)]
struct LoginFile(StateFile);

impl LoginFile {
    fn of(url: &Url) -> Result<Self> {
        StateFile::new("tokens", url.as_str()).map(Self)
    }

    fn read(&self) -> Result<Option<Login>> {
        self.0.read()
    }
}

#[async_trait]
impl CredentialStore for LoginFile {
    async fn load(&self) -> Result<Option<StoredCredentials>, AuthError> {
        Ok(self.read().map_err(store_error)?.map(|login| login.tokens))
    }

    async fn save(&self, tokens: StoredCredentials) -> Result<(), AuthError> {
        let login = self.read().map_err(store_error)?.ok_or(AuthError::AuthorizationRequired)?;
        self.0.write(&Login { tokens, ..login }).map_err(store_error)
    }

    async fn clear(&self) -> Result<(), AuthError> {
        self.0.remove().map(drop).map_err(store_error)
    }

    /// A refresh token may be good for one use only, so processes take turns.
    async fn acquire_refresh_guard(&self) -> Result<Option<CredentialRefreshGuard>, AuthError> {
        Ok(Some(CredentialRefreshGuard::new(self.0.lock().map_err(store_error)?)))
    }
}

fn store_error(error: Error) -> AuthError {
    AuthError::CredentialStoreError(error.to_string())
}

impl From<AuthError> for Error {
    fn from(cause: AuthError) -> Self {
        Self::failed(cause.to_string())
            .with_help("see `skilter login --help`, or give a token in SKILTER_TOKEN")
    }
}

/// `client` with the tokens of a login to `url`, if there was one and `headers` has no token.
pub(super) async fn authorised(
    client: &reqwest::Client,
    url: &Url,
    headers: &HeaderMap,
) -> Result<Option<AuthClient<reqwest::Client>>> {
    let file = LoginFile::of(url)?;
    let Some(login) = file.read()?.filter(|_| !headers.contains_key(AUTHORIZATION)) else {
        return Ok(None);
    };
    let mut manager = manager(url, login.private).await?;
    manager.set_metadata(login.issuer);
    manager.set_credential_store(file);
    let mut registration = OAuthClientConfig::new(login.tokens.client_id, url.as_str());
    registration.client_secret = login.client_secret;
    manager.configure_client(registration)?;
    Ok(Some(AuthClient::new(client.clone(), manager)))
}

async fn manager(url: &Url, private: bool) -> Result<AuthorizationManager, AuthError> {
    if private {
        AuthorizationManager::new_allowing_private_addresses(url.clone()).await
    } else {
        AuthorizationManager::new(url.clone()).await
    }
}

fn url_of(address: &Address) -> Result<&Url> {
    match &address.service {
        Service::McpHttp(url) => Ok(url),
        _ => Err(Error::failed(format!("{address} is not an MCP server over HTTP"))
            .with_help("other remotes take their credentials from the environment")),
    }
}

/// Forgets the login to `address`, and says whether there was one.
pub fn logout(address: &Address) -> Result<bool> {
    LoginFile::of(url_of(address)?)?.0.remove()
}

/// Gets tokens for `address`. `visit` has to bring the user to the page that it is given.
pub async fn login(
    address: &Address,
    config: &Config,
    access: &Access,
    options: Options,
    visit: impl FnOnce(&Url),
) -> Result<()> {
    let url = url_of(address)?;
    consent::require(address, config, access)?;
    let file = LoginFile::of(url)?;
    let challenge = challenge(address, config, access).await;
    let mut manager = manager(url, options.private).await?;
    let found = manager.resolve_metadata_from_challenge(challenge.as_deref()).await?;
    let issuer = found.metadata;
    if found.source.is_discovered() && issuer.code_challenge_methods_supported.is_none() {
        return Err(AuthError::PkceUnsupported.into());
    }
    let endpoints = [&issuer.authorization_endpoint, &issuer.token_endpoint];
    for endpoint in endpoints.into_iter().chain(&issuer.registration_endpoint) {
        web_url(endpoint)?;
    }
    manager.set_metadata(issuer.clone());
    let fresh = InMemoryCredentialStore::new();
    manager.set_credential_store(fresh.clone());

    // Asking for one more scope must not cost those granted before.
    let earlier = file.read()?.filter(|login| login.issuer.issuer == issuer.issuer);
    let mut scopes = manager.select_initial_scopes(&[]).await;
    scopes.extend(earlier.into_iter().flat_map(|login| login.tokens.granted_scopes));
    scopes.extend(options.scopes);
    let mut scopes: Vec<_> = scopes.iter().map(String::as_str).collect();
    scopes.sort_unstable();
    scopes.dedup();

    let cannot_listen = |cause| Error::failed(format!("cannot listen for the browser: {cause}"));
    let listener = TcpListener::bind(("127.0.0.1", options.port)).await.map_err(cannot_listen)?;
    let redirect = format!("http://{}/callback", listener.local_addr().map_err(cannot_listen)?);
    let takes_document = issuer.additional_fields.get("client_id_metadata_document_supported");
    let document = options.client_metadata_url.filter(|_| takes_document == Some(&true.into()));
    let client_secret = match options.client_id.or(document) {
        Some(id) => {
            let mut registration = OAuthClientConfig::new(id, &redirect);
            registration.client_secret.clone_from(&options.client_secret);
            manager.configure_client(registration)?;
            options.client_secret
        }
        None => manager.register_client("skilter", &redirect, &scopes).await?.client_secret,
    };

    visit(&web_url(&manager.get_authorization_url(&scopes).await?)?);
    let query = callback(listener).await?;
    let answer = AuthorizationCallback::from_redirect_url(&format!("{redirect}?{query}"))?;
    let (code, state) = (&answer.code, &answer.csrf_token);
    manager.exchange_code_for_token_with_issuer(code, state, answer.issuer.as_deref()).await?;
    let tokens = fresh.load().await?.ok_or(AuthError::AuthorizationRequired)?;
    file.0.write(&Login { issuer, client_secret, private: options.private, tokens })
}

/// What the server demands for a listing. Under an earlier login, that is the scope it lacks.
async fn challenge(address: &Address, config: &Config, access: &Access) -> Option<String> {
    let list = async {
        let server = Mcp::open(address, config, access).await?;
        let listing = server.listing().await;
        server.session.close().await;
        listing
    };
    match list.await {
        Err(Failure::Unauthorised(_, challenge)) => challenge,
        _ => None,
    }
}

/// Waits for the browser to come back, and returns the query that it brings.
async fn callback(listener: TcpListener) -> Result<String> {
    let (sender, mut queries) = mpsc::channel(1);
    let arrive = async move |RawQuery(query): RawQuery| {
        let _ = sender.try_send(query.unwrap_or_default());
        "You can close this page, and go back to the terminal.\n"
    };
    let app = axum::Router::new().route("/callback", axum::routing::get(arrive));
    let done = CancellationToken::new();
    let server = axum::serve(listener, app).with_graceful_shutdown(done.clone().cancelled_owned());
    let server = tokio::spawn(server.into_future());
    let query = timeout(LOGIN_WAIT, queries.recv()).await;
    // The browser gets its page before the process can end.
    done.cancel();
    let _ = timeout(SHUTDOWN_GRACE, server).await;
    query.ok().flatten().ok_or_else(|| {
        Error::failed("the browser did not come back in time").with_help("log in again")
    })
}
