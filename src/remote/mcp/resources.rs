//! Servers that offer skills as plain `skill://` resources, with or without FastMCP's `_manifest`.

use std::collections::BTreeMap;
use std::sync::Arc;

use futures::{StreamExt, stream};
use serde::Deserialize;
use serde_json::json;

use super::Mcp;
use super::entry;
use super::session::{Failure, Pages};
use crate::digest::Digest;
use crate::error::{Error, Result};
use crate::limits::MCP_REQUESTS;
use crate::manifest::FileRecord;
use crate::path::{self, RelPath};
use crate::remote::{Entry, Listing};
use crate::uri::SCHEME;

/// What `resources/list` returned.
#[derive(Default)]
pub struct Resources {
    descriptions: BTreeMap<String, String>,
    cut: Option<Error>,
}

#[derive(Deserialize)]
struct Manifest {
    files: Vec<ManifestFile>,
}

#[derive(Deserialize)]
struct ManifestFile {
    path: RelPath,
    size: u64,
    hash: Digest,
}

impl Resources {
    pub fn starting_with(&self, start: &str) -> impl Iterator<Item = &String> + use<'_> {
        let start = start.to_owned();
        let from = self.descriptions.range(start.clone()..).map(|(uri, _)| uri);
        from.take_while(move |uri| uri.starts_with(&start))
    }

    /// Every URI in the folder `root`, which takes a whole list to know.
    pub fn below(&self, root: &str) -> Result<impl Iterator<Item = &String> + use<'_>> {
        self.cut.clone().map_or(Ok(self.starting_with(&format!("{root}/"))), Err)
    }

    fn has_manifest(&self, root: &str) -> bool {
        self.descriptions.contains_key(&manifest_uri(root))
    }

    /// The SKILL.md of each skill. One inside a skill with a manifest is only a file of that one.
    pub fn skill_files(&self) -> impl Iterator<Item = &String> {
        self.starting_with(SCHEME).filter(|uri| {
            uri.strip_suffix("/SKILL.md").is_some_and(|root| {
                let mut outer = root.match_indices('/').map(|(end, _)| &root[..end]);
                self.has_manifest(root) || !outer.any(|outer| self.has_manifest(outer))
            })
        })
    }
}

fn manifest_uri(root: &str) -> String {
    format!("{root}/_manifest")
}

impl Mcp {
    /// The server's resources, asked for once for each listing.
    pub(super) async fn resources(&self) -> Result<Arc<Resources>, Failure> {
        let mut known = self.resources.lock().await;
        if let Some(resources) = &*known {
            return Ok(resources.clone());
        }
        let pages = match self.session.list("resources/list", "resources", json!({})).await {
            Err(Failure::Unsupported(_)) => Pages::default(),
            pages => pages?,
        };
        let described = pages.items.iter().filter_map(|item| {
            let description = item["description"].as_str().unwrap_or_default();
            Some((item["uri"].as_str()?.to_owned(), description.to_owned()))
        });
        let resources = Resources { descriptions: described.collect(), cut: pages.cut };
        Ok(known.insert(resources.into()).clone())
    }

    pub(super) async fn list_resources(&self, resources: &Resources) -> Listing {
        let mut listing =
            Listing { errors: Vec::from_iter(resources.cut.clone()), ..Listing::default() };
        let entries: Vec<_> =
            resources.skill_files().map(|uri| self.resource_entry(resources, uri)).collect();
        let mut entries = stream::iter(entries).buffered(MCP_REQUESTS);
        while let Some(entry) = entries.next().await {
            match entry {
                Ok(entry) => listing.entries.push(entry),
                Err(failure) => listing.errors.push(failure.into()),
            }
        }
        listing
    }

    /// The entry for the SKILL.md at `uri`, listed or not.
    pub(super) async fn resource_entry(
        &self,
        resources: &Resources,
        uri: &str,
    ) -> Result<Entry, Failure> {
        let mut entry = entry::dynamic(uri).map_err(|error| error.about(uri))?;
        match resources.descriptions.get(uri) {
            Some(description) => entry.description.clone_from(description),
            // Reading it is the only way to ask whether it exists.
            None => drop(self.session.read(uri, 0).await?),
        }
        let root = path::split(uri).0;
        if !resources.has_manifest(root) {
            return Ok(entry);
        }
        let manifest =
            serde_json::from_slice::<Manifest>(&self.session.read(&manifest_uri(root), 0).await?);
        let locate = |ManifestFile { path, size, hash }| {
            let uri = format!("{root}/{}", path::uri_encoded(&path));
            (FileRecord { path, size, digest: hash, executable: false }, uri)
        };
        manifest
            .map_err(|cause| Error::refused(cause.to_string()))
            .and_then(|manifest| {
                entry::with_files(entry, manifest.files.into_iter().map(locate).collect())
            })
            .map_err(|error| error.about(format!("{} is malformed", manifest_uri(root))).into())
    }
}
