//! Copies of served bytes, kept on disk so that they outlive an edit without taking memory.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex};

use super::held;
use crate::error::{Error, Result};
use crate::limits::SPOOL_SEGMENT_BYTES;

/// Appends to temporary files that have no name, so nobody else can open them and a killed server
/// leaves nothing behind. Each is freed when the last extent in it is dropped.
#[derive(Default)]
pub(super) struct Spool(Mutex<Option<Extent>>);

/// Where one file's bytes are.
#[derive(Clone)]
pub(super) struct Extent {
    segment: Arc<Mutex<File>>,
    start: u64,
    len: usize,
}

impl Spool {
    pub fn keep(&self, bytes: &[u8]) -> Result<Extent> {
        let mut last = held(&self.0);
        let (segment, start) = match &*last {
            Some(last) if last.end() < SPOOL_SEGMENT_BYTES => (last.segment.clone(), last.end()),
            _ => (Arc::new(tempfile::tempfile().map_err(failure)?.into()), 0),
        };
        let extent = Extent { segment, start, len: bytes.len() };
        extent.at_start(|file| file.write_all(bytes))?;
        Ok(last.insert(extent).clone())
    }
}

impl Extent {
    pub fn read(&self) -> Result<Vec<u8>> {
        let mut bytes = vec![0; self.len];
        self.at_start(|file| file.read_exact(&mut bytes))?;
        Ok(bytes)
    }

    fn end(&self) -> u64 {
        self.start + self.len as u64
    }

    fn at_start(&self, act: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
        let mut file = held(&self.segment);
        file.seek(SeekFrom::Start(self.start)).and_then(|_| act(&mut file)).map_err(failure)
    }
}

fn failure(cause: io::Error) -> Error {
    Error::io("keep a copy of the skill in", &std::env::temp_dir(), &cause)
}
