//! Git's index, or a commit, as a [`Tree`]: what a fresh checkout of it would hold.

use std::io;
use std::path::{Component, Path, PathBuf};

use bytes::Bytes;

use super::Repo;
use super::objects::Objects;
use crate::error::{Error, Result};
use crate::limits::{LINK_BYTES, LINK_HOPS};
use crate::platform;
use crate::tree::{Entries, Kind, Meta, Tree};

/// Files under the paths that they have in the work tree. A submodule is an empty folder.
pub struct GitTree {
    root: PathBuf,
    /// In bytewise order of path, as git lists them.
    entries: Vec<Entry>,
    objects: Objects,
}

struct Entry {
    path: Bytes,
    id: Bytes,
    kind: Kind,
    executable: bool,
}

impl Entry {
    /// Reads `MODE ID STAGE\tPATH` of `ls-files`, or `MODE TYPE ID\tPATH` of `ls-tree`.
    fn parse(listing: &Bytes, record: &[u8]) -> Option<Self> {
        let (head, path) = record.split_at(memchr::memchr(b'\t', record)?);
        let id = head.split(|byte| *byte == b' ').max_by_key(|field| field.len())?;
        let kind = match head.get(..2)? {
            b"12" => Kind::Link,
            b"16" => Kind::Dir,
            _ => Kind::File,
        };
        let (path, id) = (listing.slice_ref(&path[1..]), listing.slice_ref(id));
        Some(Self { path, id, kind, executable: head.starts_with(b"100755") })
    }
}

impl GitTree {
    /// What is staged.
    pub fn index(repo: &Repo) -> Result<Self> {
        let tree = Self::listed(repo, &["ls-files", "--stage", "-z"])?;
        // The index has one entry for each side of a conflict.
        match tree.entries.windows(2).find(|pair| pair[0].path == pair[1].path) {
            None => Ok(tree),
            Some(pair) => Err(Error::failed("it has an unresolved merge conflict")
                .about(String::from_utf8_lossy(&pair[0].path))
                .with_help("resolve it, and mark that with `git add`")),
        }
    }

    /// What the commit `id` holds at or below the paths `within`; everything, if there are none.
    pub fn commit(repo: &Repo, id: &str, within: &[&str]) -> Result<Self> {
        Self::listed(repo, &[&["ls-tree", "-r", "-z", id, "--"], within].concat())
    }

    fn listed(repo: &Repo, args: &[&str]) -> Result<Self> {
        let listing = Bytes::from(repo.run(args)?);
        let entries = super::records(&listing).filter_map(|record| Entry::parse(&listing, record));
        Ok(Self {
            root: repo.root.clone(),
            entries: entries.collect(),
            objects: Objects::new(repo),
        })
    }

    /// Forgets these files.
    pub fn remove<'a>(&mut self, files: impl Iterator<Item = &'a PathBuf>) {
        let mut keys: Vec<_> = files.filter_map(|file| self.key(file).ok()).collect();
        keys.sort_unstable();
        self.entries.retain(|entry| keys.binary_search_by(|key| key[..].cmp(&entry.path)).is_err());
    }

    /// Every symbolic link.
    pub fn links(&self) -> impl Iterator<Item = PathBuf> {
        let links = self.entries.iter().filter(|entry| entry.kind == Kind::Link);
        links.map(|entry| self.root.join(platform::os_string(&entry.path)))
    }

    /// `path` as git writes it.
    fn key(&self, path: &Path) -> io::Result<Vec<u8>> {
        let inside = path.strip_prefix(&self.root).map_err(|_| io::ErrorKind::NotFound)?;
        Ok(inside.iter().map(|part| part.as_encoded_bytes()).collect::<Vec<_>>().join(&b'/'))
    }

    fn entry(&self, path: &Path) -> io::Result<&Entry> {
        let key = self.key(path)?;
        let index = self.entries.binary_search_by(|entry| entry.path[..].cmp(&key));
        Ok(&self.entries[index.map_err(|_| io::ErrorKind::NotFound)?])
    }

    /// The entries below `dir`, each with its path from there.
    fn below(&self, dir: &Path) -> io::Result<impl Iterator<Item = (&[u8], &Entry)>> {
        let mut prefix = self.key(dir)?;
        if !prefix.is_empty() {
            prefix.push(b'/');
        }
        let from = self.entries.partition_point(|entry| entry.path < prefix);
        let entries = self.entries[from..].iter();
        Ok(entries.map_while(move |entry| Some((entry.path.strip_prefix(&prefix[..])?, entry))))
    }

    /// Follows `path` from the folder `at`. Outside the repository there are only names to go by.
    fn follow(&self, mut at: PathBuf, path: &Path, hops: &mut usize) -> io::Result<PathBuf> {
        for part in path.components() {
            match part {
                Component::CurDir => {}
                Component::ParentDir => drop(at.pop()),
                _ => at.push(part),
            }
            if at.starts_with(&self.root) && self.kind(&at)? == Kind::Link {
                *hops = hops.checked_sub(1).ok_or_else(|| io::Error::other("its links loop"))?;
                let target = self.objects.read(&self.entry(&at)?.id, LINK_BYTES)?;
                at.pop();
                at = self.follow(at, Path::new(&platform::os_string(&target)), hops)?;
            }
        }
        Ok(at)
    }
}

impl Tree for GitTree {
    fn list(&self, dir: &Path) -> io::Result<Entries> {
        let child = |(rest, entry): (_, &Entry)| match memchr::memchr(b'/', rest) {
            Some(end) => (&rest[..end], Kind::Dir),
            None => (rest, entry.kind),
        };
        let mut children: Vec<_> = self.below(dir)?.map(child).collect();
        children.dedup();
        // This is how discovery knows a skill at a repository's root.
        if dir == self.root {
            children.push((b".git", Kind::Dir));
        }
        Ok(children.into_iter().map(|(name, kind)| (platform::os_string(name), kind)).collect())
    }

    fn kind(&self, path: &Path) -> io::Result<Kind> {
        if path == self.root || self.below(path)?.next().is_some() {
            return Ok(Kind::Dir);
        }
        Ok(self.entry(path)?.kind)
    }

    fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        let mut hops = LINK_HOPS;
        self.follow(PathBuf::new(), path, &mut hops)
    }

    fn meta(&self, file: &Path) -> io::Result<Meta> {
        let entry = self.entry(file)?;
        Ok(Meta { size: self.objects.size(&entry.id)?, executable: entry.executable })
    }

    fn read(&self, file: &Path, limit: u64) -> io::Result<(Bytes, Meta)> {
        let entry = self.entry(file)?;
        if entry.kind != Kind::File {
            return Err(io::Error::other("it is not a regular file"));
        }
        let bytes = self.objects.read(&entry.id, limit)?;
        let meta = Meta { size: bytes.len() as u64, executable: entry.executable };
        Ok((bytes.into(), meta))
    }

    fn has_surroundings(&self) -> bool {
        true
    }
}
