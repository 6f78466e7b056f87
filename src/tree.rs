//! Where files come from. Discovery and the file set see the disk, an archive and git's objects
//! through one trait, so each of them yields the same skill.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use bytes::Bytes;

use crate::{platform, text};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    File,
    Dir,
    Link,
    /// A pipe, socket or device.
    Special,
}

#[derive(Clone, Copy, Debug)]
pub struct Meta {
    pub size: u64,
    pub executable: bool,
}

/// A folder's entries.
pub type Entries = Vec<(OsString, Kind)>;

/// A read-only tree of files under absolute paths.
pub trait Tree: Send + Sync {
    fn list(&self, dir: &Path) -> io::Result<Entries>;
    /// What `path` itself is, without following a link.
    fn kind(&self, path: &Path) -> io::Result<Kind>;
    /// The path that `path` leads to through every link.
    fn resolve(&self, path: &Path) -> io::Result<PathBuf>;
    fn meta(&self, file: &Path) -> io::Result<Meta>;
    /// Fails with `FileTooLarge`, before reading, for a file of more than `limit` bytes.
    fn read(&self, file: &Path, limit: u64) -> io::Result<(Bytes, Meta)>;
    /// Only the disk can be written to, and only there can a file be one that git ignores.
    fn is_disk(&self) -> bool {
        false
    }
    /// Whether what lies around a skill is here too, as it is not in an archive.
    fn has_surroundings(&self) -> bool {
        self.is_disk()
    }
}

/// The error for a file of more than `limit` bytes.
fn too_large(limit: u64) -> io::Error {
    let limit = text::size(limit);
    io::Error::new(io::ErrorKind::FileTooLarge, format!("it is over the limit of {limit}"))
}

/// The file system.
pub struct Disk;

impl Disk {
    /// The bytes of the regular file that `path` is or links to.
    pub fn load(path: &Path, limit: u64) -> io::Result<Bytes> {
        Ok(Self.read(&Self.resolve(path)?, limit)?.0)
    }

    /// As [`Self::load`], for a file that has to be UTF-8.
    pub fn load_text(path: &Path, limit: u64) -> io::Result<String> {
        String::from_utf8(Self::load(path, limit)?.into())
            .map_err(|_| io::Error::new(io::ErrorKind::InvalidData, "it is not UTF-8"))
    }
}

impl From<fs::FileType> for Kind {
    fn from(kind: fs::FileType) -> Self {
        match kind {
            _ if kind.is_file() => Self::File,
            _ if kind.is_dir() => Self::Dir,
            _ if kind.is_symlink() => Self::Link,
            _ => Self::Special,
        }
    }
}

impl From<&fs::Metadata> for Meta {
    fn from(metadata: &fs::Metadata) -> Self {
        Self { size: metadata.len(), executable: platform::is_executable(metadata) }
    }
}

impl Tree for Disk {
    fn list(&self, dir: &Path) -> io::Result<Entries> {
        platform::list(dir)
    }

    fn kind(&self, path: &Path) -> io::Result<Kind> {
        Ok(fs::symlink_metadata(path)?.file_type().into())
    }

    fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        fs::canonicalize(path)
    }

    fn meta(&self, file: &Path) -> io::Result<Meta> {
        Ok((&fs::symlink_metadata(file)?).into())
    }

    fn read(&self, file: &Path, limit: u64) -> io::Result<(Bytes, Meta)> {
        let file = platform::open_options(0).read(true).open(file)?;
        let metadata = file.metadata()?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        } else if metadata.len() > limit {
            return Err(too_large(limit));
        }
        // Stopping at the known size saves the read that would only find the end.
        let bytes = platform::read_up_to(&file, metadata.len() as usize)?;
        let meta = Meta { size: bytes.len() as u64, ..(&metadata).into() };
        Ok((bytes.into(), meta))
    }

    fn is_disk(&self) -> bool {
        true
    }
}

/// Files held in memory, each with its executable bit.
pub struct Memory(pub BTreeMap<PathBuf, (Bytes, bool)>);

impl Memory {
    fn below<'a>(&'a self, dir: &'a Path) -> impl Iterator<Item = &'a Path> {
        self.0.range(dir.to_owned()..).map_while(move |(path, _)| path.strip_prefix(dir).ok())
    }
}

impl Tree for Memory {
    fn list(&self, dir: &Path) -> io::Result<Entries> {
        let child = |rest: &Path| {
            let mut parts = rest.iter();
            let name = parts.next()?.to_owned();
            Some((name, if parts.next().is_some() { Kind::Dir } else { Kind::File }))
        };
        let mut entries: Entries = self.below(dir).filter_map(child).collect();
        entries.dedup();
        Ok(entries)
    }

    fn kind(&self, path: &Path) -> io::Result<Kind> {
        let rest = self.below(path).next().ok_or(io::ErrorKind::NotFound)?;
        Ok(if rest.as_os_str().is_empty() { Kind::File } else { Kind::Dir })
    }

    fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        self.kind(path).map(|_| path.to_owned())
    }

    fn meta(&self, file: &Path) -> io::Result<Meta> {
        Ok(self.read(file, u64::MAX)?.1)
    }

    fn read(&self, file: &Path, limit: u64) -> io::Result<(Bytes, Meta)> {
        let (bytes, executable) = self.0.get(file).ok_or(io::ErrorKind::NotFound)?;
        let meta = Meta { size: bytes.len() as u64, executable: *executable };
        if meta.size > limit {
            return Err(too_large(limit));
        }
        Ok((bytes.clone(), meta))
    }
}
