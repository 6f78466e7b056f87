//! Fetches a skill's files, and checks each against what its entry promised.

use std::collections::{BTreeMap, BTreeSet};

use futures::{StreamExt, TryStreamExt, stream};
use serde_json::json;

use super::{Mcp, entry};
use crate::error::{Error, Result};
use crate::limits::{MCP_REQUESTS, SKILL_BYTES, SKILL_FILES};
use crate::manifest::{self, FileRecord};
use crate::path::{self, RelPath, SKILL_FILE};
use crate::remote::Entry;
use crate::skill::markdown::{Link, Markdown};
use crate::skill::reference::{Destination, Reference};
use crate::skill::{Document, File, Skill};
use crate::text;

impl Mcp {
    /// The whole skill. Nothing else is asked for until SKILL.md has passed its checks.
    pub(super) async fn download(&self, entry: &Entry, held: Option<&Skill>) -> Result<Skill> {
        if let Some(files) = &entry.files {
            check_limits(files.len(), manifest::size_of(files))?;
        }
        let head = self.file(entry, RelPath::new(SKILL_FILE)?, None, held).await?;
        let mut locations = match entry.files {
            Some(_) => entry.locations.clone(),
            None => self.explore(entry).await?,
        };
        locations.remove(SKILL_FILE);
        let (mut size, mut files) = (head.size()?, vec![head]);
        let rest = locations.into_iter().map(|(path, uri)| self.file(entry, path, Some(uri), held));
        let mut rest = stream::iter(rest.collect::<Vec<_>>()).buffer_unordered(MCP_REQUESTS);
        check_limits(files.len(), size)?;
        while let Some(file) = rest.try_next().await? {
            size += file.size()?;
            files.push(file);
            check_limits(files.len(), size)?;
        }
        let mut skill = Skill::from_files(&entry.id, files)?;
        if entry.files.is_none() {
            self.add_linked(entry, &mut skill).await?;
        }
        Ok(skill)
    }

    /// Asks for the files that SKILL.md links to and no list names, since a list may be partial.
    async fn add_linked(&self, entry: &Entry, skill: &mut Skill) -> Result<()> {
        let document = skill.document()?;
        let links = Markdown::parse(&document.text, document.body).links;
        let missing = |link: &Link| match Reference::parse(&link.target)?.follow(skill, SKILL_FILE)
        {
            Destination::Missing(path) => RelPath::new(path).ok(),
            _ => None,
        };
        let missing: BTreeSet<_> = links.iter().filter_map(missing).take(SKILL_FILES).collect();
        for path in missing {
            let uri = format!("{}/{}", entry::root(entry), path::uri_encoded(&path));
            // Servers word an absence in many ways, and lint reports the link that stays broken.
            if let Ok(bytes) = self.session.read(&uri, 0).await {
                let files = [skill.files(), &[File::without_mode(path, bytes)]].concat();
                *skill = Skill::from_files(&entry.id, files)?;
                check_limits(skill.files().len(), skill.size()?)?;
            }
        }
        Ok(())
    }

    /// One verified file, from `held` if that has the promised bytes. `uri` overrides the entry's.
    pub(super) async fn file(
        &self,
        entry: &Entry,
        path: RelPath,
        uri: Option<String>,
        held: Option<&Skill>,
    ) -> Result<File> {
        let promise = entry.files.iter().flatten().find(|file| file.path == path);
        let have = held.and_then(|skill| skill.file(&path));
        let file = match have.zip(promise).filter(|(file, promise)| check(file, promise).is_ok()) {
            Some((file, _)) => File::without_mode(path, file.bytes()?.clone()),
            None => {
                let unlisted = || Error::refused(format!("it lists no file `{path}`"));
                let uri = uri.as_ref().or(entry.locations.get(&path)).ok_or_else(unlisted)?;
                let bytes = self.session.read(uri, promise.map_or(0, |file| file.size)).await?;
                File::without_mode(path, bytes)
            }
        };
        promise.map_or(Ok(()), |promise| check(&file, promise))?;
        if file.path.as_str() == SKILL_FILE {
            check_frontmatter(&file, entry)?;
        }
        Ok(file)
    }

    /// The files of a skill that lists none: by reading its folders, else among the resources.
    pub(super) async fn explore(&self, entry: &Entry) -> Result<BTreeMap<RelPath, String>> {
        let root = entry::root(entry);
        let mut files = BTreeMap::new();
        if !self.session.capabilities.supports_directory_read() {
            for uri in self.resources().await?.below(root)? {
                files.extend(entry::below(uri, root).transpose()?.map(|path| (path, uri.clone())));
                check_limits(files.len(), 0)?;
            }
            return Ok(files);
        }
        let (mut folders, mut met) = (vec![root.to_owned()], 0);
        while let Some(folder) = folders.pop() {
            let read =
                self.session.list("resources/directory/read", "resources", json!({"uri": folder}));
            let pages = read.await?;
            pages.cut.map_or(Ok(()), Err)?;
            for child in pages.items {
                let uri = child["uri"].as_str().unwrap_or_default();
                let outside = || Error::refused(format!("`{uri}` is outside {folder}"));
                entry::below(uri, &folder).ok_or_else(outside)??;
                if child["mimeType"] == "inode/directory" {
                    folders.push(uri.to_owned());
                    met += 1;
                } else {
                    files.insert(entry::below(uri, root).ok_or_else(outside)??, uri.to_owned());
                }
                check_limits(files.len().max(met), 0)?;
            }
        }
        Ok(files)
    }
}

pub fn check_limits(files: usize, bytes: u64) -> Result<()> {
    let over = match (files > SKILL_FILES, bytes > SKILL_BYTES) {
        (true, _) => format!("{SKILL_FILES} files"),
        (_, true) => text::size(SKILL_BYTES),
        _ => return Ok(()),
    };
    Err(Error::refused(format!("it is over {over}, the limit of a skill in MCP"))
        .with_help("ask its author to split it"))
}

fn check(file: &File, promise: &FileRecord) -> Result<()> {
    let (path, size, digest) = (&file.path, file.size()?, file.digest()?);
    let (what, found, promised) = if size != promise.size {
        ("size", size.to_string(), promise.size.to_string())
    } else if digest != promise.digest {
        ("digest", digest.to_string(), promise.digest.to_string())
    } else {
        return Ok(());
    };
    Err(at_odds(format!("the {what} of {path} is {found}, but its entry says {promised}")))
}

/// A matching digest does not prove the listed frontmatter, which is what a person chose by.
fn check_frontmatter(file: &File, entry: &Entry) -> Result<()> {
    let Some(listed) = &entry.frontmatter else { return Ok(()) };
    let Some(written) = Document::parse(file.bytes()?).to_json() else {
        return Err(at_odds(format!("the frontmatter of {SKILL_FILE} is not valid YAML")));
    };
    entry::differing_field(listed, &written).map_or(Ok(()), |field| {
        Err(at_odds(format!(
            "`{field}` in the frontmatter of {SKILL_FILE} is not what its entry says"
        )))
    })
}

fn at_odds(message: String) -> Error {
    Error::refused(message).with_help("try again, and if it persists tell whoever runs the server")
}
