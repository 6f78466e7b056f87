//! A skill as an OCI artifact, in the layout of the community's draft for Agent Skills.

use std::collections::BTreeMap;

use oci_client::annotations as key;
use oci_client::client::{Config, ImageLayer};
use oci_client::manifest::{OCI_IMAGE_MEDIA_TYPE, OciImageManifest, OciManifest};
use serde_json::json;

use crate::error::Result;
use crate::remote::Entry;
use crate::skill::Skill;
use crate::{archive, store};

const ARTIFACT: &str = "application/vnd.agentskills.skill.v1";
const CONFIG: &str = "application/vnd.agentskills.skill.config.v1+json";
const LAYER: &str = "application/vnd.agentskills.skill.content.v1.tar+gzip";
const NAME_KEY: &str = "io.agentskills.skill.name";
/// The skill's own digest. The layer's would change with the compressor.
const DIGEST_KEY: &str = "skilter.digest";

/// What a manifest says of the skill `name`; `None` if it is the manifest of something else.
pub fn entry(name: &str, manifest: OciManifest) -> Option<Entry> {
    let OciManifest::Image(image) = manifest else { return None };
    let layer = image.layers.into_iter().find(|layer| layer.media_type == LAYER)?;
    let mut notes = image.annotations.unwrap_or_default();
    Some(Entry {
        version: notes.remove(key::ORG_OPENCONTAINERS_IMAGE_VERSION),
        digest: notes.get(DIGEST_KEY).and_then(|digest| digest.parse().ok()),
        archive: layer.digest.parse().ok(),
        ..Entry::new(name, name, notes.remove(key::ORG_OPENCONTAINERS_IMAGE_DESCRIPTION))
    })
}

/// The version that `pack` would give the skill.
pub fn version_of(skill: &Skill) -> Result<String> {
    let version = skill.version().map_or(skill.digest()?.short(), String::from);
    store::check_version(&version).map(|()| version)
}

/// A tag cannot hold `+`. Helm spells it `_` too.
pub fn tag_for(version: &str) -> String {
    version.replace('+', "_")
}

pub fn build(skill: &Skill, version: &str) -> Result<(ImageLayer, Config, OciImageManifest)> {
    let (name, description) = (skill.safe_name()?, skill.description());
    let notes = |pairs: &[(&str, &str)]| -> Option<BTreeMap<_, _>> {
        Some(pairs.iter().map(|&(key, value)| (key.into(), value.into())).collect())
    };
    // `oras pull` writes only layers that have a title.
    let title = notes(&[(key::ORG_OPENCONTAINERS_IMAGE_TITLE, &format!("{name}.tar.gz"))]);
    let layer = ImageLayer::new(archive::tar_gz(skill, name)?, LAYER.into(), title);
    let config =
        json!({"schemaVersion": "1", "name": name, "version": version, "description": description});
    let config = Config::new(config.to_string(), CONFIG.into(), None);
    let notes = notes(&[
        (NAME_KEY, name),
        (DIGEST_KEY, &skill.digest()?.to_string()),
        (key::ORG_OPENCONTAINERS_IMAGE_TITLE, name),
        (key::ORG_OPENCONTAINERS_IMAGE_VERSION, version),
        (key::ORG_OPENCONTAINERS_IMAGE_DESCRIPTION, description),
    ]);
    let manifest = OciImageManifest {
        media_type: Some(OCI_IMAGE_MEDIA_TYPE.into()),
        artifact_type: Some(ARTIFACT.into()),
        ..OciImageManifest::build(std::slice::from_ref(&layer), &config, notes)
    };
    Ok((layer, config, manifest))
}
