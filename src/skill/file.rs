//! One file of a skill, read and hashed at most once.

use std::io;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use bytes::Bytes;

use crate::digest::Digest;
use crate::error::{Error, IoContext, Result};
use crate::limits::READ_BYTES;
use crate::path::RelPath;
use crate::text;
use crate::tree::{Meta, Tree};

/// A file in a skill. Its bytes stay in memory from the first read until it is dropped.
#[derive(Clone)]
pub struct File {
    /// From the skill's folder.
    pub path: RelPath,
    content: Content,
    meta: OnceLock<Meta>,
    digest: OnceLock<Digest>,
}

#[derive(Clone)]
enum Content {
    Held(Bytes),
    Stored { reader: Arc<Reader>, location: PathBuf, bytes: OnceLock<Bytes> },
}

/// Reads the files of one skill, and stops when together they pass the limit.
pub(crate) struct Reader {
    tree: Arc<dyn Tree>,
    read: AtomicU64,
}

impl Reader {
    pub fn new(tree: Arc<dyn Tree>) -> Arc<Self> {
        Arc::new(Self { tree, read: AtomicU64::new(0) })
    }
}

impl File {
    /// A file whose bytes are at hand.
    pub fn new(path: RelPath, bytes: impl Into<Bytes>, executable: bool) -> Self {
        let bytes = bytes.into();
        let meta = Meta { size: bytes.len() as u64, executable };
        Self { path, content: Content::Held(bytes), meta: meta.into(), digest: OnceLock::new() }
    }

    /// A file from a remote that carries no mode: executable if it starts with `#!`.
    pub(crate) fn without_mode(path: RelPath, bytes: impl Into<Bytes>) -> Self {
        let bytes = bytes.into();
        let executable = bytes.starts_with(b"#!");
        Self::new(path, bytes, executable)
    }

    pub(crate) fn stored(path: RelPath, reader: Arc<Reader>, location: PathBuf) -> Self {
        let content = Content::Stored { reader, location, bytes: OnceLock::new() };
        Self { path, content, meta: OnceLock::new(), digest: OnceLock::new() }
    }

    /// Where the bytes are on disk, links resolved.
    pub(crate) fn location(&self) -> Option<&std::path::Path> {
        match &self.content {
            Content::Stored { reader, location, .. } if reader.tree.is_disk() => Some(location),
            _ => None,
        }
    }

    /// The content, read on first use.
    pub fn bytes(&self) -> Result<&Bytes> {
        let (reader, location, cell) = match &self.content {
            Content::Held(bytes) => return Ok(bytes),
            Content::Stored { reader, location, bytes } => (reader, location, bytes),
        };
        if let Some(bytes) = cell.get() {
            return Ok(bytes);
        }
        let room = READ_BYTES.saturating_sub(reader.read.load(Relaxed));
        let (bytes, meta) = reader.tree.read(location, room).map_err(|cause| {
            if cause.kind() != io::ErrorKind::FileTooLarge {
                return Error::io("read", location, &cause);
            }
            let (file, limit) = (location.display(), text::size(READ_BYTES));
            Error::refused(format!("{file} takes its skill past {limit}, the most that is read"))
                .with_help("move large files out of the skill, or list them in .skillignore")
        })?;
        reader.read.fetch_add(meta.size, Relaxed);
        self.meta.get_or_init(|| meta);
        Ok(cell.get_or_init(|| bytes))
    }

    /// Forgets what was read, so that the next use reads the file again.
    pub(super) fn release(&mut self) {
        if let Content::Stored { reader, bytes, .. } = &mut self.content {
            bytes.take();
            reader.read.store(0, Relaxed);
            (self.meta, self.digest) = Default::default();
        }
    }

    /// The content, if this is a text file.
    pub fn text(&self) -> Result<Option<&str>> {
        Ok(text::as_text(self.bytes()?))
    }

    /// The digest of its bytes.
    pub fn digest(&self) -> Result<Digest> {
        let bytes = self.bytes()?;
        Ok(*self.digest.get_or_init(|| Digest::of(bytes)))
    }

    /// The size, without reading the file.
    pub fn size(&self) -> Result<u64> {
        match &self.content {
            // What was read counts, should the file have changed since it was measured.
            Content::Stored { bytes, .. } if let Some(bytes) = bytes.get() => {
                Ok(bytes.len() as u64)
            }
            _ => Ok(self.meta()?.size),
        }
    }

    /// Whether its owner may run it.
    pub fn is_executable(&self) -> Result<bool> {
        Ok(self.meta()?.executable)
    }

    fn meta(&self) -> Result<Meta> {
        match (self.meta.get(), &self.content) {
            (Some(meta), _) => Ok(*meta),
            (None, Content::Held(bytes)) => {
                Ok(Meta { size: bytes.len() as u64, executable: false })
            }
            (None, Content::Stored { reader, location, .. }) => {
                let meta = reader.tree.meta(location).or_cannot("read", location)?;
                Ok(*self.meta.get_or_init(|| meta))
            }
        }
    }
}
