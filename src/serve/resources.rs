//! The shelf as the protocol shows it: pages, folders and file contents.

use std::collections::BTreeMap;
use std::ops::Bound;

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use rmcp::ErrorData;
use rmcp::model::{DIRECTORY_MIME_TYPE, Resource, ResourceContents};

use super::shelf::{Served, Shelf};
use crate::error::Result;
use crate::path::{self, SKILL_FILE};
use crate::{text, uri};

const CURSOR_TAG: &str = "after:";

/// Some items, and the cursor for those after them.
pub(super) type Page<T> = (Vec<T>, Option<String>);

/// A cursor holds the last key given out, so any replica can go on from it, even after a change.
pub(super) fn page<'a, T>(
    items: &'a BTreeMap<String, T>,
    cursor: Option<&str>,
    size: usize,
) -> Result<Page<&'a T>, ErrorData> {
    let decode = |cursor| {
        let text = String::from_utf8(BASE64_URL_SAFE_NO_PAD.decode(cursor).ok()?).ok()?;
        Some(text.strip_prefix(CURSOR_TAG)?.to_owned())
    };
    let unknown = || ErrorData::invalid_params("unknown cursor; list again from the start", None);
    let start = match cursor {
        None => Bound::Unbounded,
        Some(cursor) => Bound::Excluded(decode(cursor).ok_or_else(unknown)?),
    };
    let mut rest = items.range((start, Bound::Unbounded));
    let page: Vec<_> = rest.by_ref().take(size).collect();
    let last = page.last().filter(|_| rest.next().is_some());
    let next = last.map(|(key, _)| BASE64_URL_SAFE_NO_PAD.encode([CURSOR_TAG, key].concat()));
    Ok((page.into_iter().map(|(_, item)| item).collect(), next))
}

pub(super) fn skill_file(skill: &Served) -> Resource {
    let mut resource = Resource::new(skill.uri(), &skill.record.name)
        .with_description(skill.description())
        .with_mime_type(mime_type(SKILL_FILE, true));
    resource.size = skill.size(SKILL_FILE);
    resource
}

/// What is directly inside the folder `dir`, by name. Empty if there is no such folder.
pub(super) async fn children(shelf: &Shelf, dir: &str) -> Result<BTreeMap<String, Resource>> {
    let inside = format!("{dir}/");
    let mut skills: Vec<_> = shelf.around(&inside).map(|(skill, _)| skill).collect();
    let below =
        shelf.skills.range(inside.clone()..).take_while(|(path, _)| path.starts_with(&inside));
    skills.extend(below.map(|(_, skill)| skill));
    let mut children = BTreeMap::new();
    for skill in skills {
        for file in skill.paths().await? {
            let path = path::join(&skill.path, &file);
            let Some(rest) = path::below(&path, dir) else { continue };
            let name = rest.split('/').next().unwrap_or(rest);
            children.entry(name.to_owned()).or_insert_with(|| {
                let mut child = Resource::new(uri::of(dir, name), name);
                if name != rest {
                    return child.with_mime_type(DIRECTORY_MIME_TYPE);
                }
                child.size = skill.size(&file);
                child.mime_type = mime_guess::from_path(name).first_raw().map(Into::into);
                child
            });
        }
    }
    Ok(children)
}

pub(super) fn contents(uri: String, path: &str, bytes: &[u8]) -> ResourceContents {
    match text::as_text(bytes) {
        Some(text) => ResourceContents::text(text, uri).with_mime_type(mime_type(path, true)),
        None => ResourceContents::blob(BASE64_STANDARD.encode(bytes), uri)
            .with_mime_type(mime_type(path, false)),
    }
}

fn mime_type(path: &str, is_text: bool) -> &'static str {
    // By its extension alone, TypeScript would be a video.
    let plausible = |guess: &&str| !(is_text && guess.starts_with("video/"));
    let fallback = if is_text { "text/plain" } else { "application/octet-stream" };
    mime_guess::from_path(path).first_raw().filter(plausible).unwrap_or(fallback)
}
