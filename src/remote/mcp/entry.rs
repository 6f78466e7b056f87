//! Reads a server's entries, and turns their URIs into paths that are safe to use.

use std::collections::{BTreeMap, HashSet};

use percent_encoding::percent_decode_str;
use serde::Deserialize;
use serde_json::{Map, Value as Json};

use super::session::Pages;
use crate::digest::Digest;
use crate::error::{Error, Result};
use crate::manifest::{self, FileRecord};
use crate::path::{self, RelPath, SKILL_FILE};
use crate::remote::{Entry, Listing};
use crate::uri;

#[derive(Deserialize)]
struct Resource {
    uri: String,
    size: u64,
    digest: Digest,
}

/// The entries among `pages`. One that is repeated counts once.
pub fn listing(pages: Pages) -> Listing {
    let mut listing = Listing::default();
    let mut seen = HashSet::new();
    let is_new = |item: &&Json| seen.insert(Digest::of(item.to_string().as_bytes()));
    for item in pages.items.iter().filter(is_new) {
        match parse(item) {
            Ok(entry) => listing.entries.push(entry),
            Err(error) => listing.errors.push(error),
        }
    }
    listing.errors.extend(pages.cut);
    listing
}

/// One entry of `skills/list` or `skills/get`.
pub fn parse(item: &Json) -> Result<Entry> {
    let uri = item["uri"].as_str();
    let malformed = |error: Error| {
        let subject = uri.or(item["name"].as_str()).unwrap_or("an entry");
        error.about(format!("{subject} is malformed")).with_help(
            "tell whoever runs the server; it may follow an early draft of the Skills extension",
        )
    };
    uri.ok_or_else(|| Error::refused("it has no `uri`"))
        .and_then(|uri| describe(dynamic(uri)?, item))
        .map_err(malformed)
}

fn describe(mut entry: Entry, item: &Json) -> Result<Entry> {
    let frontmatter = item["frontmatter"].as_object();
    let field = |key| frontmatter.and_then(|fields| fields.get(key)?.as_str());
    let (Some(name), Some(description)) = (field("name"), field("description")) else {
        return Err(Error::refused("its `frontmatter` lacks a name or a description"));
    };
    if name != entry.name {
        return Err(Error::refused(format!("its URI does not end in its name, `{name}`")));
    }
    entry.description = description.to_owned();
    entry.version = item["frontmatter"]["metadata"]["version"].as_str().map(str::to_owned);
    entry.frontmatter = frontmatter.cloned();
    let resources = match &item["resources"] {
        Json::String(word) if word == "dynamic" => return Ok(entry),
        list @ Json::Array(_) => Vec::<Resource>::deserialize(list),
        _ => return Err(Error::refused("its `resources` is neither a list nor \"dynamic\"")),
    };
    let root = root(&entry).to_owned();
    let locate = |Resource { uri, size, digest }| {
        let outside = || Error::refused(format!("{uri} is outside the skill"));
        let path = below(&uri, &root).ok_or_else(outside)??;
        Ok((FileRecord { path, size, digest, executable: false }, uri))
    };
    let resources =
        resources.map_err(|cause| Error::refused(format!("in `resources`: {cause}")))?;
    with_files(entry, resources.into_iter().map(locate).collect::<Result<_>>()?)
}

/// The entry for a SKILL.md of which nothing but the URI is known.
pub fn dynamic(uri: &str) -> Result<Entry> {
    let id = uri::native(uri);
    let folder = id.split_once("://").and_then(|(_, rest)| rest.strip_suffix("/SKILL.md"));
    let folder = folder.ok_or_else(|| Error::refused("its URI is not that of a SKILL.md"))?;
    let path = decode(folder.strip_prefix('/').unwrap_or(folder))?;
    Ok(Entry {
        name: path.file_name().to_owned(),
        id,
        path: path.to_string(),
        dynamic: true,
        locations: [(RelPath::new(SKILL_FILE)?, uri.to_owned())].into(),
        ..Entry::default()
    })
}

/// Makes `entry` promise exactly these files, each with its URI.
pub fn with_files(entry: Entry, mut files: Vec<(FileRecord, String)>) -> Result<Entry> {
    files.sort_by(|(a, _), (b, _)| a.path.cmp(&b.path));
    if let Some(pair) = files.windows(2).find(|pair| pair[0].0.path == pair[1].0.path) {
        return Err(Error::refused(format!("`{}` is listed twice", pair[0].0.path)));
    }
    let locations: BTreeMap<_, _> =
        files.iter().map(|(file, uri)| (file.path.clone(), uri.clone())).collect();
    if !locations.contains_key(SKILL_FILE) {
        return Err(Error::refused(format!("it does not list its own {SKILL_FILE}")));
    }
    let files: Vec<_> = files.into_iter().map(|(file, _)| file).collect();
    let digest = Some(manifest::digest_of(&files));
    Ok(Entry { files: Some(files), digest, dynamic: false, locations, ..entry })
}

/// The URI of the skill's folder, as the server spells it.
pub fn root(entry: &Entry) -> &str {
    path::split(entry.locations.get(SKILL_FILE).unwrap_or(&entry.id)).0
}

/// The path of `uri` in the folder `root`, if it is written as being there.
pub fn below(uri: &str, root: &str) -> Option<Result<RelPath>> {
    path::below(uri, root).map(decode)
}

/// Undoes percent-encoding once, refusing whatever could then mean another place.
fn decode(encoded: &str) -> Result<RelPath> {
    let decoded = percent_decode_str(encoded).decode_utf8().ok();
    let same_depth = |path: &str| path.matches('/').count() == encoded.matches('/').count();
    match decoded.filter(|path| same_depth(path) && !encoded.contains(['?', '#'])) {
        Some(path) => RelPath::new(path),
        None => Err(Error::refused(format!("`{encoded}` is not a plain path"))),
    }
}

/// The first field whose value differs.
pub fn differing_field<'a>(a: &'a Map<String, Json>, b: &'a Map<String, Json>) -> Option<&'a str> {
    let agree = |key| a.get(key).zip(b.get(key)).is_some_and(|(a, b)| same(a, b));
    a.keys().chain(b.keys()).map(String::as_str).find(|key| !agree(*key))
}

/// Equality of JSON in which 1000 is 1000.0, since servers write whole numbers either way.
fn same(a: &Json, b: &Json) -> bool {
    match (a, b) {
        (Json::Number(a), Json::Number(b)) if a.is_f64() || b.is_f64() => a.as_f64() == b.as_f64(),
        (Json::Array(a), Json::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b))
        }
        (Json::Object(a), Json::Object(b)) => differing_field(a, b).is_none(),
        _ => a == b,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;

    #[test]
    fn numbers_compare_by_value_and_nothing_else_is_coerced() {
        assert!(same(&json!({"a": [1000], "b": null}), &json!({"b": null, "a": [1000.0]})));
        assert!(!same(&json!(true), &json!(1)));
        assert!(!same(&json!("010"), &json!(10)));
        assert!(!same(&json!({"a": null}), &json!({})));
        assert!(!same(&json!(9007199254740993_u64), &json!(9007199254740992_u64)));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_decoded_path_stays_in_its_folder(uri in r"(a|\.|/|\\|%2[eEfF5]|%5[cC]|%00|:){1,8}") {
            if let Ok(path) = decode(&uri) {
                let plain = |part| matches!(part, std::path::Component::Normal(_));
                prop_assert!(std::path::Path::new(path.as_str()).components().all(plain));
                prop_assert!(!path.contains(['\\', '\0']));
            }
        }
    }
}
