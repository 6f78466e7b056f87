//! What is kept for the user on this machine, out of reach of a project's files.

use std::path::PathBuf;
use std::{env, fs};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::atomic;
use crate::digest::Digest;
use crate::error::{Error, IoContext, Result};
use crate::limits::RECORD_BYTES;
use crate::tree::Disk;

/// One JSON file in the user's state folder, which only they can read.
#[derive(Clone, Debug)]
pub struct StateFile(PathBuf);

impl StateFile {
    /// The file about `subject`, among those of one `kind`.
    pub fn new(kind: &str, subject: &str) -> Result<Self> {
        let usual = || Some(dirs::state_dir().or_else(dirs::data_local_dir)?.join("skilter"));
        let chosen = env::var_os("SKILTER_STATE_DIR").filter(|dir| !dir.is_empty());
        let dir = chosen.map(PathBuf::from).or_else(usual).ok_or_else(|| {
            Error::failed("there is no home folder to keep state in")
                .with_help("set SKILTER_STATE_DIR")
        })?;
        let name = Digest::of(subject.as_bytes()).hex() + ".json";
        Ok(Self(dir.join(kind).join(name)))
    }

    pub fn read<T: DeserializeOwned>(&self) -> Result<Option<T>> {
        let Some(bytes) = Disk::load(&self.0, RECORD_BYTES).unless_absent("read", &self.0)? else {
            return Ok(None);
        };
        // The parser's message is left out, since it could quote a token.
        serde_json::from_slice(&bytes).map(Some).map_err(|_| {
            Error::failed(format!("{} is damaged", self.0.display())).with_help("delete it")
        })
    }

    pub fn write(&self, value: &impl Serialize) -> Result<()> {
        let dir = self.0.parent().unwrap_or(&self.0);
        fs::create_dir_all(dir).map_err(|cause| {
            Error::io("create", dir, &cause).with_help("set SKILTER_STATE_DIR to a writable folder")
        })?;
        let bytes = serde_json::to_vec(value).map_err(|cause| Error::failed(cause.to_string()))?;
        atomic::write_with_mode(&self.0, &bytes, 0o600)
    }

    /// Deletes the file, and says whether there was one.
    pub fn remove(&self) -> Result<bool> {
        Ok(fs::remove_file(&self.0).unless_absent("remove", &self.0)?.is_some())
    }

    /// Waits for other processes that are changing the file.
    pub fn lock(&self) -> Result<fs::File> {
        atomic::lock(&self.0.with_extension("lock"))
    }
}
