//! The URIs of skills and their files in MCP.

use percent_encoding::percent_decode_str;

use crate::path;

pub const SCHEME: &str = "skill://";

/// Takes the place of [`SCHEME`] where a server offers the extension as plain resources.
pub const TUNNEL: &str = "mcp-extensions://io.modelcontextprotocol/skills/";

/// In the data of skilter's error for an unknown URI: the skill is there, but not fit to serve.
pub const WITHHELD: &str = "skilter/withheld";

/// The URI of a file or folder of the skill at `skill_path`.
pub fn of(skill_path: &str, file: &str) -> String {
    format!("{SCHEME}{}", path::uri_encoded(&path::join(skill_path, file)))
}

/// The unescaped path of a `skill://` URI.
pub fn path_of(uri: &str) -> Option<String> {
    Some(percent_decode_str(uri.strip_prefix(SCHEME)?).decode_utf8().ok()?.into_owned())
}

/// The `skill://` form of a URI in either form.
pub fn native(uri: &str) -> String {
    uri.strip_prefix(TUNNEL).map_or_else(|| uri.to_owned(), |rest| [SCHEME, rest].concat())
}
