//! What the hosting APIs have in common: their settings, paging, and skills as forms and zips.

use std::collections::HashSet;

use bytes::Bytes;
use reqwest::multipart::{Form, Part};
use serde::de::DeserializeOwned;
use url::Url;

use super::credential::{Credential, variable};
use super::http::Http;
use super::{Entry, web_url};
use crate::error::{Error, Result};
use crate::limits::PAGES;
use crate::skill::{File, Skill};
use crate::{archive, path};

/// Where an API is, and which variables say otherwise and hold its token.
pub struct Endpoint {
    pub base: &'static str,
    pub base_variable: &'static str,
    pub token_variable: &'static str,
    /// The header for the token, where it is not a bearer token.
    pub token_header: Option<&'static str>,
}

impl Endpoint {
    pub fn url(&self) -> Result<Url> {
        let base = variable(self.base_variable);
        web_url(base.as_deref().unwrap_or(self.base)).map_err(|e| e.about(self.base_variable))
    }

    /// A client that sends `credential`, or else the token in the API's usual variable.
    pub fn open(&self, credential: Option<Credential>) -> Result<Http> {
        let usual = || Credential::from_env(self.token_variable, self.token_header);
        Ok(Http::new(self.url()?, Some(credential.map_or_else(usual, Ok)?)))
    }
}

/// Every item of a listing. `split` gives a page's items, and the value of the query parameter
/// `cursor` that asks for the next page.
pub async fn pages<P: DeserializeOwned, T>(
    http: &Http,
    first: Url,
    cursor: &str,
    split: impl Fn(P) -> (Vec<T>, Option<String>),
) -> Result<Vec<T>> {
    let (mut all, mut seen, mut url) = (Vec::new(), HashSet::new(), first.clone());
    loop {
        let (items, next) = split(http.require(url).await?);
        all.extend(items);
        let Some(next) = next.filter(|next| !next.is_empty()) else { return Ok(all) };
        url = first.clone();
        url.query_pairs_mut().append_pair(cursor, &next);
        if !seen.insert(next) || seen.len() >= PAGES {
            return Err(endless_listing());
        }
    }
}

pub fn endless_listing() -> Error {
    Error::failed(format!("the remote's listing repeats itself or passes {PAGES} pages"))
}

/// A skill as the vendors' SDKs upload it: one `files[]` part a file, below the skill's name.
pub struct FileParts(Vec<(String, Bytes)>);

impl FileParts {
    pub fn new(skill: &Skill) -> Result<Self> {
        let name = skill.safe_name()?;
        let part = |file: &File| {
            Ok((path::join(name, &file.path).replace('"', "%22"), file.bytes()?.clone()))
        };
        skill.files().iter().map(part).collect::<Result<_>>().map(Self)
    }

    /// Appends the files to the text `fields`.
    pub fn form(&self, fields: Form) -> Form {
        self.0.iter().fold(fields.percent_encode_noop(), |form, (path, bytes)| {
            let kind = mime_guess::from_path(path).first_or_octet_stream();
            let plain = || Part::stream(bytes.clone()).file_name(path.clone());
            form.part("files[]", plain().mime_str(kind.as_ref()).unwrap_or_else(|_| plain()))
        })
    }
}

/// Downloads the zip of one version. A form carries no modes, so scripts are known by their `#!`.
pub async fn download(http: &Http, url: Url, entry: &Entry) -> Result<Skill> {
    let reply = http.download(url, "application/binary").await?.ok_or_else(|| gone(entry))?;
    let unpacked = archive::read_skill(&reply.body, &entry.name)?;
    let with_mode = |file: &File| match file.is_executable()? {
        true => Ok(file.clone()),
        false => Ok(File::without_mode(file.path.clone(), file.bytes()?.clone())),
    };
    Skill::from_files(&entry.name, unpacked.files().iter().map(with_mode).collect::<Result<_>>()?)
}

pub fn gone(entry: &Entry) -> Error {
    Error::refused(format!("`{}` is listed, but its files are gone from the remote", entry.name))
}
