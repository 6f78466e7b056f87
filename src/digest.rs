//! SHA-256 digests of files and of whole skills.

use std::fmt::{self, Write};
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

use crate::error::{Error, Result};

/// A SHA-256 digest, written `sha256:` and 64 lowercase hex digits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Digest([u8; 32]);

impl Digest {
    /// The digest of `bytes`.
    pub fn of(bytes: &[u8]) -> Self {
        Self(Sha256::digest(bytes).into())
    }

    /// A skill's digest: that of the [`checksums`] of its files, given in any order.
    pub(crate) fn of_files<'a>(files: impl IntoIterator<Item = (&'a str, Digest)>) -> Self {
        Self::of(checksums(files).as_bytes())
    }

    /// The 64 digits, without `sha256:`.
    pub fn hex(&self) -> String {
        let mut digits = [0; 64];
        // Cannot fail: the buffer is twice the digest's length.
        let _ = hex::encode_to_slice(self.0, &mut digits);
        String::from_utf8_lossy(&digits).into_owned()
    }

    /// The first 12 hex digits.
    pub(crate) fn short(&self) -> String {
        hex::encode(&self.0[..6])
    }
}

/// The text that `sha256sum` prints for these files, in bytewise order of path.
pub(crate) fn checksums<'a>(files: impl IntoIterator<Item = (&'a str, Digest)>) -> String {
    let mut files: Vec<_> = files.into_iter().collect();
    files.sort_unstable();
    files.iter().fold(String::new(), |mut text, (path, digest)| {
        let _ = writeln!(text, "{}  {path}", digest.hex());
        text
    })
}

impl FromStr for Digest {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut bytes = [0; 32];
        text.strip_prefix("sha256:")
            .filter(|digits| !digits.contains(char::is_uppercase))
            .and_then(|digits| hex::decode_to_slice(digits, &mut bytes).ok())
            .map(|()| Self(bytes))
            .ok_or_else(|| {
                Error::refused(format!("`{text}` is not `sha256:` and 64 lowercase hex digits"))
            })
    }
}

impl TryFrom<String> for Digest {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Digest> for String {
    fn from(digest: Digest) -> Self {
        ["sha256:", &digest.hex()].concat()
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "sha256:{}", self.hex())
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
