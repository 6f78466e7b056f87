//! Where a registry is, and the credentials that Docker holds for it.

use docker_credential::{CredentialRetrievalError, DockerCredential};
use http_auth::ChallengeParser;
use oci_client::secrets::RegistryAuth;
use reqwest::header::WWW_AUTHENTICATE;
use reqwest::redirect::Policy;
use url::Url;

use crate::error::{Error, Result};
use crate::limits::{REDIRECTS, SILENCE_TIMEOUT};
use crate::remote::http::{client_builder, root_cause};
use crate::remote::retry::{Failure, retrying};
use crate::remote::{is_loopback, web_url};

/// The registry of `host/repo`, which speaks plain http on loopback as it does for Docker.
pub fn origin(location: &str) -> Result<Url> {
    let registry = location.split('/').next().unwrap_or_default();
    let url = web_url(&format!("https://{registry}"))?;
    let host = url.host_str().unwrap_or_default();
    if is_loopback(host) {
        web_url(&format!("http://{registry}"))
    } else if registry.contains(['.', ':']) {
        Ok(url)
    } else {
        // The client would take it for an account on Docker Hub.
        Err(Error::failed(format!("`{registry}` is not a registry's host"))
            .with_help("write oci://HOST/REPO with the host in full, or with its port"))
    }
}

pub fn from_docker(registry: &str) -> Result<RegistryAuth> {
    use CredentialRetrievalError::*;
    let server = if registry == "docker.io" { "https://index.docker.io/v1/" } else { registry };
    match docker_credential::get_credential(server) {
        Ok(DockerCredential::UsernamePassword(user, password)) => {
            Ok(RegistryAuth::Basic(user, password))
        }
        // Azure's registry, which issues these, takes one as the password of this user.
        Ok(DockerCredential::IdentityToken(token)) => {
            Ok(RegistryAuth::Basic("00000000-0000-0000-0000-000000000000".into(), token))
        }
        // A helper also fails when it merely holds nothing for the registry.
        Err(NoCredentialConfigured | ConfigNotFound | ConfigReadError | HelperFailure { .. }) => {
            Ok(RegistryAuth::Anonymous)
        }
        Err(cause) => Err(Error::failed(format!("cannot read Docker's credentials: {cause}"))
            .with_help(format!("run `docker login {registry}`"))),
    }
}

/// Refuses a registry whose token service is not safe to send a login to. The OCI client would
/// send it to whatever URL the registry names.
pub async fn check_token_service(registry: &str) -> Result<()> {
    let mut url = origin(registry)?;
    url.set_path("/v2/");
    let broken = |cause| Failure::broken(Error::failed(root_cause(&cause)).about(registry), &cause);
    let client = client_builder(&url).redirect(Policy::limited(REDIRECTS)).timeout(SILENCE_TIMEOUT);
    let client = client.build().map_err(broken)?;
    let ask = || async { client.get(url.clone()).send().await.map_err(broken) };
    let answer = retrying(true, ask).await?;
    let header = answer.headers().get(WWW_AUTHENTICATE).and_then(|value| value.to_str().ok());
    check_realms(header.unwrap_or_default())
        .map_err(|error| error.about(format!("the token service of {registry}")))
}

fn check_realms(header: &str) -> Result<()> {
    let challenges = ChallengeParser::new(header).flatten();
    let bearers = challenges.filter(|challenge| challenge.scheme.eq_ignore_ascii_case("bearer"));
    bearers
        .flat_map(|challenge| challenge.params)
        .filter(|(key, _)| key.eq_ignore_ascii_case("realm"))
        .try_for_each(|(_, realm)| web_url(&realm.to_unescaped()).map(drop))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_login_goes_over_plain_http_on_loopback_only() {
        assert!(check_realms(r#"Bearer service="a",realm="http://example.com/token""#).is_err());
        assert!(check_realms(r#"Bearer realm="https://example.com/token""#).is_ok());
        assert!(check_realms(r#"Bearer realm="http://127.0.0.1:5000/token""#).is_ok());
        assert!(check_realms(r#"Basic realm="Registry Realm""#).is_ok());
    }
}
