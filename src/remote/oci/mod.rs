//! An OCI registry, with a repository to a skill. Each version has a tag that never moves, and
//! `latest` is the live one.

mod artifact;
mod login;

use std::future::ready;
use std::io;

use async_trait::async_trait;
use base64::prelude::*;
use futures::{StreamExt, stream};
use oci_client::client::{ClientConfig, ClientProtocol};
use oci_client::errors::{DigestError, OciDistributionError, OciErrorCode};
use oci_client::manifest::OCI_IMAGE_MEDIA_TYPE;
use oci_client::secrets::RegistryAuth;
use oci_client::{Client, Reference};
use reqwest::StatusCode;

use self::artifact::{tag_for, version_of};
use super::credential::{Credential, redacted};
use super::retry::{Failure, retrying};
use super::{CONCURRENCY, Entry, Listing, Remote, api, http};
use crate::digest::Digest;
use crate::error::{Error, Result};
use crate::limits::{CONNECT_TIMEOUT, PAGES, TRANSFER_TIMEOUT};
use crate::skill::Skill;
use crate::store::LATEST;
use crate::{archive, path};

pub struct Oci {
    client: Client,
    auth: RegistryAuth,
    registry: String,
    prefix: String,
}

impl Oci {
    /// Opens `host/repo` with `credential` as a bearer token, or else with Docker's credentials.
    pub async fn connect(location: &str, credential: Option<Credential>) -> Result<Self> {
        let url = login::origin(location)?;
        let (registry, prefix) = location.split_once('/').unwrap_or((location, ""));
        let mut config = ClientConfig {
            use_monolithic_push: true,
            connect_timeout: Some(CONNECT_TIMEOUT),
            user_agent: http::USER_AGENT,
            ..ClientConfig::default()
        };
        if url.scheme() == "http" {
            config.protocol = ClientProtocol::Http;
            // A proxy that is never used is the client's only way to switch off the system's.
            (config.http_proxy, config.no_proxy) = (Some(url.into()), Some("*".into()));
        }
        let client = Client::try_from(config).map_err(|cause| {
            Error::failed(format!("cannot set up TLS: {}", http::root_cause(&cause)))
        })?;
        let auth = match credential {
            Some(credential) => RegistryAuth::Bearer(credential.token),
            None => login::from_docker(registry)?,
        };
        let oci = Self { client, auth, registry: registry.into(), prefix: prefix.into() };
        if matches!(oci.auth, RegistryAuth::Basic(..)) {
            login::check_token_service(oci.reference("any", LATEST)?.resolve_registry()).await?;
        }
        Ok(oci)
    }

    fn reference(&self, name: &str, tag: &str) -> Result<Reference> {
        let text = format!("{}/{}:{tag}", self.registry, path::join(&self.prefix, name));
        text.parse().map_err(|cause| Error::refused(format!("`{text}`: {cause}")))
    }

    /// Runs a request with retries. All of them are safe to repeat, being addressed by content.
    async fn call<T, F>(&self, request: impl Fn() -> F) -> Result<T, Failure>
    where
        F: Future<Output = Result<T, OciDistributionError>>,
    {
        let attempt = || async {
            let answer = tokio::time::timeout(TRANSFER_TIMEOUT, request()).await;
            answer.map_err(|_| Failure::silent(&self.registry))?.map_err(|e| self.explain(&e))
        };
        match retrying(true, attempt).await {
            // When logging in fails, even in passing, the client goes on without and gets this.
            Err(failure) if failure.status == Some(StatusCode::UNAUTHORIZED) => {
                retrying(true, attempt).await
            }
            result => result,
        }
    }

    fn explain(&self, cause: &OciDistributionError) -> Failure {
        use {OciDistributionError::*, OciErrorCode::*};
        let (status, said) = match cause {
            UnauthorizedError { .. } | AuthenticationFailure(_) => (401, "not authorized".into()),
            ServerError { code, message, .. } => (*code, format!("{code} {}", message.trim())),
            RegistryError { envelope, .. } => match envelope.errors.first() {
                Some(first) => match first.code {
                    ManifestUnknown | NameUnknown | NotFound => (404, first.message.clone()),
                    Unauthorized | Denied => (403, first.message.clone()),
                    Toomanyrequests => (429, first.message.clone()),
                    _ => (400, first.message.clone()),
                },
                None => (400, cause.to_string()),
            },
            _ => (400, http::root_cause(cause)),
        };
        let secrets = match &self.auth {
            RegistryAuth::Basic(user, password) => {
                vec![BASE64_STANDARD.encode(format!("{user}:{password}")), password.clone()]
            }
            RegistryAuth::Bearer(token) => vec![token.clone()],
            RegistryAuth::Anonymous => Vec::new(),
        };
        let said = redacted(&said, secrets.iter().map(String::as_str));
        let mut error = Error::failed(said).about(&self.registry);
        if let RequestError(cause) = cause {
            return Failure::broken(error, cause);
        } else if matches!(status, 401 | 403) {
            error = error.with_help(format!("run `docker login {}`", self.registry));
        }
        let status = StatusCode::from_u16(status).unwrap_or(StatusCode::BAD_REQUEST);
        Failure::answered(error, status, &Default::default())
    }

    /// What `tag` names in the skill's repository. Something that is no skill is refused.
    async fn tagged(&self, name: &str, tag: &str) -> Result<Option<Entry>> {
        let reference = self.reference(name, tag)?;
        let pulled = self.call(|| self.client.pull_manifest(&reference, &self.auth)).await;
        let Some((manifest, _)) = http::absent_as_none(pulled)? else { return Ok(None) };
        artifact::entry(name, manifest).map(Some).ok_or_else(|| {
            Error::refused(format!("{reference} is not a skill"))
                .with_help("keep skills under a repository prefix of their own")
        })
    }

    /// Whether the skill's version has its tag. A tag that names other content is refused.
    async fn is_tagged(&self, skill: &Skill) -> Result<bool> {
        let (name, version) = (skill.safe_name()?, version_of(skill)?);
        let Some(entry) = self.tagged(name, &tag_for(&version)).await? else { return Ok(false) };
        let digest = match entry.digest {
            Some(digest) => digest,
            None => self.fetch(&entry, None).await?.digest()?,
        };
        if digest == skill.digest()? {
            return Ok(true);
        }
        Err(Error::refused(format!("the registry has other content as version {version}"))
            .with_help("a version's tag never moves, even with --force: raise `metadata.version`"))
    }

    /// The live version of each skill that the registry has.
    async fn latest_of(&self, names: &[String]) -> Result<Listing> {
        let lookups: Vec<_> = names.iter().map(|name| self.tagged(name, LATEST)).collect();
        let (mut found, mut listing) =
            (stream::iter(lookups).buffered(CONCURRENCY), Listing::default());
        while let Some(entry) = found.next().await {
            match entry {
                Err(error) if error.is_refusal() => listing.errors.push(error),
                entry => listing.entries.extend(entry?),
            }
        }
        Ok(listing)
    }

    /// Every item of a sorted list that is paged by its last item.
    async fn paged<F>(&self, page: impl Fn(Option<String>) -> F) -> Result<Vec<String>, Failure>
    where
        F: Future<Output = Result<Vec<String>, OciDistributionError>>,
    {
        let mut all: Vec<String> = Vec::new();
        for _ in 0..PAGES {
            let items = self.call(|| page(all.last().cloned())).await?;
            // A registry that does not page answers with the whole list again.
            if items.is_empty() || items.last() == all.last() {
                return Ok(all);
            }
            all.extend(items);
        }
        Err(api::endless_listing().into())
    }
}

#[async_trait]
impl Remote for Oci {
    async fn list(&self) -> Result<Listing> {
        let any = &self.reference("catalog", LATEST)?;
        let page = |last: Option<String>| async move {
            let page = self.client.catalog(any, &self.auth, None, last.as_deref()).await?;
            Ok(page.repositories)
        };
        let repositories = self.paged(page).await.map_err(|failure| match failure.status {
            Some(status) if status.is_client_error() => failure.error.with_help(format!(
                "run `docker login {}`; if the registry has no catalog, name the skills",
                self.registry
            )),
            _ => failure.error,
        })?;
        let names = repositories.iter().filter_map(|name| path::below(name, &self.prefix));
        let names: Vec<_> = names.filter(|name| !name.contains('/')).map(String::from).collect();
        // What is refused here is an image that shares the prefix.
        Ok(self.latest_of(&names).await?.entries.into_iter().collect())
    }

    async fn find(&self, names: &[String]) -> Result<Listing> {
        if names.is_empty() { self.list().await } else { self.latest_of(names).await }
    }

    async fn get(&self, id: &str) -> Result<Option<Entry>> {
        self.tagged(id, LATEST).await
    }

    async fn versions(&self, entry: &Entry) -> Result<Vec<Entry>> {
        let reference = &self.reference(&entry.id, LATEST)?;
        let page = |last: Option<String>| async move {
            Ok(self.client.list_tags(reference, &self.auth, None, last.as_deref()).await?.tags)
        };
        let tags = self.paged(page).await?;
        let lookups: Vec<_> = tags.iter().rev().map(|tag| self.tagged(&entry.id, tag)).collect();
        let found: Vec<_> = stream::iter(lookups).buffered(CONCURRENCY).collect().await;
        // Signatures have tags too.
        let skills = found.into_iter().filter(|tag| !tag.as_ref().is_err_and(Error::is_refusal));
        skills.filter_map(Result::transpose).collect()
    }

    async fn fetch(&self, entry: &Entry, _held: Option<&Skill>) -> Result<Skill> {
        let reference = self.reference(&entry.id, LATEST)?;
        let layer = entry.archive.ok_or_else(|| api::gone(entry))?;
        let id = layer.to_string();
        let pull = || async {
            let blob = self.call(|| self.client.pull_blob_stream(&reference, id.as_str())).await;
            let blob = blob.map_err(Error::from)?;
            // A wrong digest ends the stream in an error, but is a refusal and no reason to retry.
            let is_mismatch = |e: &io::Error| e.get_ref().is_some_and(|e| e.is::<DigestError>());
            let chunks =
                blob.stream.take_while(|chunk| ready(!chunk.as_ref().is_err_and(is_mismatch)));
            http::read_capped(&self.registry, blob.content_length, chunks).await
        };
        let bytes = tokio::time::timeout(TRANSFER_TIMEOUT, retrying(true, pull)).await;
        let bytes = bytes.map_err(|_| Failure::silent(&self.registry))??;
        if Digest::of(&bytes) != layer {
            let why = "its layer does not have the digest that its manifest gives";
            return Err(Error::refused(why).about(&entry.name));
        }
        let skill = archive::read_skill(&bytes, &entry.name)?;
        if entry.digest.is_some_and(|promised| skill.digest().ok() != Some(promised)) {
            return Err(skill.refusal("its files do not have the digest that its manifest gives"));
        }
        Ok(skill)
    }

    async fn accepts(&self, skill: &Skill) -> Result<()> {
        // `latest` may be someone's image, which the listing leaves out.
        self.tagged(skill.safe_name()?, LATEST).await?;
        self.is_tagged(skill).await.map(drop)
    }

    async fn is_whole(&self, skill: &Skill) -> Result<bool> {
        self.is_tagged(skill).await
    }

    async fn put(&self, skill: &Skill, _existing: Option<&Entry>) -> Result<Entry> {
        let (name, version) = (skill.safe_name()?, version_of(skill)?);
        let tagged = &self.reference(name, &tag_for(&version))?;
        if !self.is_tagged(skill).await? {
            let (layer, config, manifest) = &artifact::build(skill, &version)?;
            let layers = std::slice::from_ref(layer);
            let push = || {
                self.client.push(tagged, layers, config.clone(), &self.auth, Some(manifest.clone()))
            };
            self.call(push).await?;
        }
        // Copied byte for byte, so that both tags have one digest and share any signature.
        let accepted = [OCI_IMAGE_MEDIA_TYPE];
        let pull = || self.client.pull_manifest_raw(tagged, &self.auth, &accepted);
        let (manifest, _) = self.call(pull).await?;
        let latest = self.reference(name, LATEST)?;
        let kind = reqwest::header::HeaderValue::from_static(OCI_IMAGE_MEDIA_TYPE);
        self.call(|| self.client.push_manifest_raw(&latest, manifest.clone(), kind.clone()))
            .await?;
        Ok(Entry { version: Some(version), ..Entry::new(name, name, None) })
    }
}
