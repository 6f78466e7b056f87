//! Where a registry is, and the credentials that Docker holds for it.

use docker_credential::{CredentialRetrievalError, DockerCredential};
use oci_client::secrets::RegistryAuth;
use url::Url;

use crate::error::{Error, Result};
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
