//! What the files that skilter keeps have in common: a format number, and errors that give a line.

use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, IoContext, Result};
use crate::limits::RECORD_BYTES;
use crate::text::{self, BOM};
use crate::tree::Disk;

/// Refuses a format that is newer than `known`, before the file's other fields are misread.
pub fn check_format(file: &Path, found: u32, known: u32) -> Result<()> {
    if found <= known {
        return Ok(());
    }
    let file = file.display();
    Err(Error::failed(format!("{file} has format {found}, and this skilter reads up to {known}"))
        .with_help("upgrade skilter"))
}

/// Reads the JSON in `file`, which should be a `what`. `help` says how to make one.
pub fn read_json<T: DeserializeOwned>(
    file: &Path,
    known: u32,
    what: &str,
    help: &str,
) -> Result<T> {
    #[derive(Deserialize)]
    struct Header {
        format: u32,
    }
    let invalid = |cause| {
        Error::failed(format!("{} is not a {what}: {cause}", file.display())).with_help(help)
    };
    let text = Disk::load_text(file, RECORD_BYTES)
        .or_cannot("read", file)
        .map_err(|e| e.with_help(help))?;
    let text = text.trim_start_matches(BOM);
    let header: Header = serde_json::from_str(text).map_err(invalid)?;
    check_format(file, header.format, known)?;
    serde_json::from_str(text).map_err(invalid)
}

/// "line 3: what is wrong there", for a `cause` that was met in `text`.
pub fn toml_message(text: &str, cause: &toml::de::Error) -> String {
    let start = text.floor_char_boundary(cause.span().map_or(0, |span| span.start));
    format!("line {}: {}", text::position(text, start).0, cause.message())
}
