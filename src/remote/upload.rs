//! The arguments of skilter's own `create_skill` tool, which `push` writes and `serve` reads.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::digest::Digest;
use crate::error::{Error, Result};
use crate::path::RelPath;
use crate::skill::{File, Skill};

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Upload {
    /// Every file of the skill, SKILL.md among them.
    files: Vec<Part>,
    /// To overwrite a skill, the digest that it has now. A refusal gives it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replaces: Option<String>,
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[schemars(inline)]
struct Part {
    /// From the skill's folder, with `/`.
    path: String,
    content: String,
    #[serde(default)]
    encoding: Encoding,
    #[serde(default)]
    executable: bool,
}

#[derive(Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
enum Encoding {
    #[default]
    Text,
    Base64,
}

impl Upload {
    /// All in base64, whose size is bounded where that of escaped text is not.
    pub fn of(skill: &Skill, replaces: Option<Digest>) -> Result<Self> {
        let part = |file: &File| {
            let executable = file.is_executable()?;
            let (path, content) = (file.path.to_string(), BASE64_STANDARD.encode(file.bytes()?));
            Ok(Part { path, content, encoding: Encoding::Base64, executable })
        };
        Ok(Self {
            files: skill.files().iter().map(part).collect::<Result<_>>()?,
            replaces: replaces.map(Into::into),
        })
    }

    pub fn into_skill(self) -> Result<Skill> {
        let file = |Part { path, content, encoding, executable }| {
            let bytes = match encoding {
                Encoding::Text => content.into_bytes(),
                Encoding::Base64 => BASE64_STANDARD.decode(content).map_err(|why| {
                    Error::refused(format!("the content of `{path}` is not base64: {why}"))
                })?,
            };
            Ok(File::new(RelPath::new(path)?, bytes, executable))
        };
        let files = self.files.into_iter().map(file).collect::<Result<_>>()?;
        let mut skill = Skill::from_files("the skill", files)?;
        skill.root = skill.safe_name()?.to_owned();
        skill.folder = Some(skill.root.clone());
        Ok(skill)
    }
}
