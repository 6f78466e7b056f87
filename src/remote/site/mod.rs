//! A static site with the well-known index of skills, in a folder or on the web.

mod index;
mod publish;

use std::collections::BTreeMap;
use std::io::ErrorKind::{NotADirectory, NotFound};
use std::path::{Path, PathBuf};

use async_trait::async_trait;
use bytes::Bytes;
use futures::{StreamExt, TryStreamExt, stream};
use serde::Deserialize;
use serde_json::Value as Json;
use tokio::sync::{MappedMutexGuard, Mutex, MutexGuard, OnceCell};
use url::Url;

use self::index::{Index, Layout};
use self::publish::Draft;
use super::credential::Credential;
use super::http::Http;
use super::{CONCURRENCY, Entry, Listing, Remote, api};
use crate::digest::Digest;
use crate::error::{Error, IoContext, Result};
use crate::limits::{ARCHIVE_ENTRIES, READ_BYTES, REPLY_BYTES};
use crate::path::{self, RelPath, SKILL_FILE};
use crate::skill::{File, Skill};
use crate::tree::{Disk, Tree};
use crate::{archive, text};

/// The base of a folder's URLs, so that an index's links resolve in it as they do on the web.
const FOLDER_URL: &str = "folder:/";

pub struct Site {
    base: Url,
    /// `None` for a site on the web.
    dir: Option<PathBuf>,
    http: Http,
    contents: OnceCell<Contents>,
    draft: Mutex<Option<Draft>>,
}

/// What the indexes list, by name.
#[derive(Default)]
struct Contents {
    artifacts: BTreeMap<String, Listed>,
    loose: BTreeMap<String, Listed>,
}

struct Listed {
    /// The index that has it, from which its links start.
    index: Url,
    entry: Json,
}

#[derive(Deserialize)]
struct Artifact {
    #[serde(rename = "type")]
    kind: String,
    url: String,
    digest: Digest,
}

#[derive(Deserialize)]
struct Loose {
    name: RelPath,
    files: Vec<RelPath>,
}

impl Listed {
    fn read<'a, T: Deserialize<'a>>(&'a self, name: &str) -> Result<T> {
        T::deserialize(&self.entry).map_err(|cause| {
            Error::refused(format!("its entry in the index is invalid: {cause}")).about(name)
        })
    }
}

impl Site {
    pub fn on_web(mut base: Url, credential: Option<Credential>) -> Self {
        let site = base.path().split("/.well-known").next().unwrap_or_default();
        base.set_path(&format!("{}/", site.trim_end_matches('/')));
        let http = Http::new(base.clone(), credential);
        Self { base, dir: None, http, contents: OnceCell::new(), draft: Mutex::default() }
    }

    pub fn in_folder(dir: PathBuf) -> Result<Self> {
        let base = Url::parse(FOLDER_URL).map_err(|cause| Error::failed(cause.to_string()))?;
        Ok(Self { dir: Some(dir), ..Self::on_web(base, None) })
    }

    fn folder(&self) -> Result<&Path> {
        self.dir.as_deref().ok_or_else(|| {
            Error::failed("a site on the web cannot be pushed to")
                .with_help("push to site:DIR, and deploy that folder")
        })
    }

    /// The file that `link` leads to from `from`, and the URL at which it was found.
    async fn follow(&self, from: &Url, link: &str) -> Result<Option<(Url, Bytes)>> {
        let invalid = |cause| Error::refused(format!("the link `{link}` is invalid: {cause}"));
        let url = from.join(link).map_err(invalid)?;
        let Some(dir) = self.dir.as_ref().filter(|_| url.scheme() == self.base.scheme()) else {
            return Ok(self.http.download(url, "*/*").await?.map(|reply| (reply.url, reply.body)));
        };
        let inside = percent_encoding::percent_decode_str(url.path().trim_start_matches('/'));
        let file = dir.join(RelPath::new(inside.decode_utf8_lossy())?);
        let real = match Disk.resolve(&file) {
            Err(cause) if matches!(cause.kind(), NotFound | NotADirectory) => return Ok(None),
            real => real.or_cannot("read", &file)?,
        };
        if !real.starts_with(Disk.resolve(dir).or_cannot("read", dir)?) {
            return Err(Error::refused(format!("{} links out of the site", file.display())));
        }
        Ok(Some((url, Disk.read(&real, REPLY_BYTES).or_cannot("read", &file)?.0)))
    }

    async fn contents(&self) -> Result<&Contents> {
        self.contents.get_or_try_init(|| self.read_indexes()).await
    }

    /// On the web the first index is the site, as it is for agents. In a folder both are read,
    /// since a push must know of a skill that only one has.
    async fn read_indexes(&self) -> Result<Contents> {
        let mut contents = Contents::default();
        for layout in [Layout::Artifacts, Layout::Loose] {
            let Some((url, bytes)) = self.follow(&self.base, &layout.index()).await? else {
                continue;
            };
            let index = Index::parse(&bytes, &layout.index())?;
            let listed = match index.is(Layout::Artifacts) {
                true => &mut contents.artifacts,
                false => &mut contents.loose,
            };
            for (name, entry) in index.by_name() {
                listed.entry(name).or_insert_with(|| Listed { index: url.clone(), entry });
            }
            if self.dir.is_none() {
                return Ok(contents);
            }
        }
        self.dir.as_ref().map(|_| contents).ok_or_else(|| self.no_index())
    }

    fn no_index(&self) -> Error {
        let site = self.dir.as_deref().map_or_else(|| self.base.to_string(), path::from_here);
        Error::failed(format!("{site} has no {}", Layout::Artifacts.index())).with_help(
            "check the address; a static host may be hiding folders that start with a dot",
        )
    }

    async fn entries(&self) -> Result<Listing> {
        let Contents { artifacts, loose } = self.contents().await?;
        let only_loose = loose.iter().filter(|(name, _)| !artifacts.contains_key(*name));
        let entry = |(name, listed): (&String, &Listed)| {
            Entry::new(name, name, listed.entry["description"].as_str().map(String::from))
        };
        Ok(artifacts.iter().chain(only_loose).map(entry).collect())
    }

    async fn fetch_artifact(&self, listed: &Listed, entry: &Entry) -> Result<Skill> {
        let Artifact { kind, url, digest } = listed.read(&entry.name)?;
        let refusal = |why: String| Error::refused(why).about(&entry.name);
        if !matches!(kind.as_str(), "archive" | "skill-md") {
            return Err(refusal(format!("its type `{kind}` is unknown")));
        }
        let (_, bytes) = self.follow(&listed.index, &url).await?.ok_or_else(|| api::gone(entry))?;
        if Digest::of(&bytes) != digest {
            Err(refusal(format!("{url} does not have the digest that the index gives")))
        } else if kind == "archive" {
            archive::read_skill(&bytes, &entry.name)
        } else {
            Skill::from_files(&entry.name, vec![File::new(RelPath::new(SKILL_FILE)?, bytes, false)])
        }
    }

    async fn fetch_loose(&self, listed: &Listed, entry: &Entry) -> Result<Skill> {
        let Loose { name, files } = listed.read(&entry.name)?;
        let too_large = |limit| Error::refused(format!("it is over {limit}")).about(&name);
        if files.len() > ARCHIVE_ENTRIES {
            return Err(too_large(text::count(ARCHIVE_ENTRIES, "file")));
        }
        let read = |file: RelPath| async {
            let link = format!("./{}", path::uri_encoded(&path::join(&name, &file)));
            let found = self.follow(&listed.index, &link).await?;
            Ok::<_, Error>(File::without_mode(file, found.ok_or_else(|| api::gone(entry))?.1))
        };
        let mut reads = stream::iter(files).map(read).buffered(CONCURRENCY);
        let (mut files, mut size) = (Vec::new(), 0);
        while let Some(file) = reads.try_next().await? {
            size += file.size()?;
            if size > READ_BYTES {
                return Err(too_large(text::size(READ_BYTES)));
            }
            files.push(file);
        }
        Skill::from_files(&entry.name, files)
    }

    async fn draft(&self) -> Result<MappedMutexGuard<'_, Draft>> {
        let mut slot = self.draft.lock().await;
        let draft = slot.take().map_or_else(|| Draft::begin(self.folder()?), Ok)?;
        Ok(MutexGuard::map(slot, |slot| slot.insert(draft)))
    }
}

#[async_trait]
impl Remote for Site {
    // A mistyped folder must not pass for a site from which every skill has gone.
    async fn list(&self) -> Result<Listing> {
        let layouts = [Layout::Artifacts, Layout::Loose];
        match &self.dir {
            Some(dir) if !layouts.iter().any(|layout| dir.join(layout.index()).exists()) => {
                Err(self.no_index())
            }
            _ => self.entries().await,
        }
    }

    async fn find_for_push(&self, _names: &[String]) -> Result<Listing> {
        self.entries().await
    }

    async fn fetch(&self, entry: &Entry, _held: Option<&Skill>) -> Result<Skill> {
        let Contents { artifacts, loose } = self.contents().await?;
        match (artifacts.get(&entry.id), loose.get(&entry.id)) {
            (Some(listed), _) => self.fetch_artifact(listed, entry).await,
            (_, Some(listed)) => self.fetch_loose(listed, entry).await,
            _ => Err(api::gone(entry)),
        }
    }

    async fn accepts(&self, skill: &Skill) -> Result<()> {
        let (Contents { artifacts, loose }, name) = (self.contents().await?, skill.safe_name()?);
        let folder = self.folder()?.join(Layout::Loose.dir()).join(name);
        if artifacts.contains_key(name) || loose.contains_key(name) || !folder.exists() {
            return Ok(());
        }
        Err(Error::refused(format!("{} is in the way, and in no index", path::from_here(&folder)))
            .with_help("move it elsewhere"))
    }

    async fn is_whole(&self, skill: &Skill) -> Result<bool> {
        let (Contents { artifacts, loose }, name) = (self.contents().await?, skill.name());
        let Some(listed) = loose.get(name).filter(|_| artifacts.contains_key(name)) else {
            return Ok(false);
        };
        let copy = self.fetch_loose(listed, &Entry::new(name, name, None)).await;
        Ok(copy.and_then(|copy| copy.digest()).ok() == Some(skill.digest()?))
    }

    async fn put(&self, skill: &Skill, _existing: Option<&Entry>) -> Result<Entry> {
        let (scratch, copy) = (self.draft().await?.scratch.clone(), skill.clone());
        let staged = tokio::task::spawn_blocking(move || publish::stage(&scratch, &copy)).await;
        let staged = staged.map_err(|cause| Error::failed(cause.to_string()))??;
        self.draft().await?.changes.insert(RelPath::new(skill.name())?, Some(staged));
        Ok(Entry::new(skill.name(), skill.name(), None))
    }

    async fn delete(&self, entry: &Entry) -> Result<()> {
        self.draft().await?.changes.insert(RelPath::new(&entry.name)?, None);
        Ok(())
    }

    async fn flush(&self) -> Result<()> {
        if self.dir.as_deref().is_some_and(Draft::exists) {
            // Taking over what a killed push left is what clears it away.
            drop(self.draft().await?);
        }
        self.draft.lock().await.take().map_or(Ok(()), Draft::publish)
    }
}
