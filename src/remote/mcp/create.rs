//! Pushing to a server through its `create_skill` tool.
//!
//! No specification fixes that tool's arguments. skilter's own takes every file; for any other,
//! the input schema says where each part of a skill goes, and a part with no place is refused.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Map, Value as Json, json};

use super::Mcp;
use crate::error::{Error, Result};
use crate::path::SKILL_FILE;
use crate::remote::upload::Upload;
use crate::remote::{Entry, Remote};
use crate::skill::{File, Skill};
use crate::{text, uri};

const TOOL: &str = "create_skill";

impl Mcp {
    async fn schema(&self) -> Result<Schema<'_>> {
        let lacking = || {
            Error::failed(format!("the server has no {TOOL} tool"))
                .with_help("if it is `skilter serve`, start it with --writable")
        };
        let root = &self.tool(TOOL).await?.ok_or_else(lacking)?["inputSchema"];
        Ok(Schema { root, node: root })
    }

    /// Refuses a skill that the tool cannot take whole.
    pub(super) async fn fits(&self, skill: &Skill) -> Result<()> {
        let schema = self.schema().await?;
        if schema.is_skilters() { Ok(()) } else { by_schema(schema, skill, false).map(drop) }
    }

    pub(super) async fn create(&self, skill: &Skill, existing: Option<&Entry>) -> Result<Entry> {
        let (schema, name) = (self.schema().await?, skill.name());
        let arguments = match schema.is_skilters() {
            true => json!(Upload::of(skill, existing.and_then(|entry| entry.digest))?),
            false => by_schema(schema, skill, existing.is_some())?,
        };
        let sent = self.call_tool(TOOL, arguments).await;
        sent.map_err(|error| if error.is_refusal() { error } else { error.in_doubt() })?;
        let expected = Entry::new(name, uri::of(name, SKILL_FILE), None);
        if schema.is_skilters() {
            return Ok(Entry { digest: Some(skill.digest()?), ..expected });
        }
        // What it made of the skill is what the next push may replace.
        let listed = self.list().await?.entries.into_iter().find(|entry| entry.name == name);
        let mut entry = listed.unwrap_or(expected);
        if entry.digest.is_none() {
            entry.digest = self.fetch(&entry, None).await.and_then(|stored| stored.digest()).ok();
        }
        Ok(entry)
    }

    /// Whether `held` is `skill` but for how SKILL.md is laid out, which another's tool may redo.
    pub(super) async fn has_rewritten(&self, held: &Entry, skill: &Skill) -> Result<bool> {
        if !self.schema().await.is_ok_and(|schema| !schema.is_skilters()) {
            return Ok(false);
        }
        let Ok(stored) = self.fetch(held, Some(skill)).await else { return Ok(false) };
        let meaning = |skill: &Skill| {
            let document = skill.document()?;
            let others = skill.files().iter().filter(|file| file.path.as_str() != SKILL_FILE);
            let others = others
                .map(|file| Ok((file.path.clone(), file.digest()?)))
                .collect::<Result<Vec<_>>>()?;
            let body = document.text[document.body..].trim().to_owned();
            Ok::<_, Error>((document.to_json(), body, others))
        };
        Ok(meaning(&stored)? == meaning(skill)?)
    }
}

/// A part of a JSON schema.
#[derive(Clone, Copy)]
struct Schema<'a> {
    root: &'a Json,
    node: &'a Json,
}

impl<'a> Schema<'a> {
    /// `node`, past the wrappers that generators put around optional and named types.
    fn at(self, node: &'a Json) -> Self {
        let mut choices = node["anyOf"].as_array().into_iter().flatten();
        let node = choices.find(|choice| choice["type"] != "null").unwrap_or(node);
        let named = node["$ref"].as_str().and_then(|to| self.root.pointer(to.strip_prefix('#')?));
        Self { node: named.unwrap_or(node), ..self }
    }

    /// The first of `names` that is a property here.
    fn property(self, names: &[&'static str]) -> Option<(&'static str, Self)> {
        names.iter().find_map(|name| Some((*name, self.at(self.node["properties"].get(name)?))))
    }

    fn key(self, names: &[&'static str]) -> Option<&'static str> {
        self.property(names).map(|(name, _)| name)
    }

    fn is_skilters(self) -> bool {
        self.key(&["files"]).and(self.key(&["replaces"])).is_some()
    }

    fn is(self, kind: &str) -> bool {
        let declared = &self.node["type"];
        declared == kind || declared.as_array().is_some_and(|kinds| kinds.contains(&kind.into()))
    }
}

fn by_schema(schema: Schema, skill: &Skill, replace: bool) -> Result<Json> {
    let no_place = |what: &str| {
        Error::refused(format!("the server's {TOOL} has no place for {what}"))
            .with_help("nothing was sent; push to a server that takes the whole skill")
    };
    let document = skill.document()?;
    let mut arguments = Map::new();
    let mut set = |key: Option<&str>, value: Json| {
        key.map(|key| arguments.insert(key.into(), value)).is_some()
    };
    set(schema.key(&["name", "skill_name"]), skill.name().into());
    set(schema.key(&["overwrite", "replace", "force"]), replace.into());
    // A tool that asks for the description writes the frontmatter itself.
    let writes_frontmatter = set(schema.key(&["description"]), skill.description().into());
    let whole = schema
        .key(&["skill_md"])
        .or(schema.key(&["content", "skill_content", "markdown"]).filter(|_| !writes_frontmatter));
    let body = schema.key(&["instructions", "body", "content", "skill_content", "markdown"]);
    let mut placed = set(whole, document.text.as_str().into());
    if !placed && writes_frontmatter && set(body, document.text[document.body..].into()) {
        placed = true;
        for (field, value) in document.to_json().unwrap_or_default() {
            let spellings = [field.clone(), field.replace('-', "_")];
            let key = spellings.iter().find(|key| schema.node["properties"].get(key).is_some());
            if field != "name" && !set(key.map(String::as_str), value) {
                return Err(no_place(&format!("the frontmatter's `{field}`")));
            }
        }
    }
    let files: Vec<_> =
        skill.files().iter().filter(|file| !placed || file.path.as_str() != SKILL_FILE).collect();
    let carrier = schema.property(&["files", "resources"]);
    let (mut carried, mut dropped) = (Vec::new(), Vec::new());
    for file in files {
        match carrier.map(|(_, carrier)| part(carrier, file)).transpose()?.flatten() {
            Some(part) => carried.push((file.path.to_string(), part)),
            None => dropped.push(file.path.as_str()),
        }
    }
    if !dropped.is_empty() {
        return Err(no_place(&text::listed(&dropped, 5)));
    }
    if let Some((key, carrier)) = carrier {
        let parts = carried.into_iter();
        let value = match carrier.is("object") {
            true => parts.collect(),
            false => parts.map(|(_, part)| part).collect(),
        };
        set(Some(key), value);
    }
    let mut required =
        schema.node["required"].as_array().into_iter().flatten().filter_map(Json::as_str);
    match required.find(|key| !arguments.contains_key(*key)) {
        Some(key) => Err(Error::refused(format!(
            "the server's {TOOL} needs `{key}`, which skilter cannot fill in"
        ))),
        None => Ok(arguments.into()),
    }
}

/// `file` as a value of the map, or an item of the list, that `carrier` describes.
fn part(carrier: Schema, file: &File) -> Result<Option<Json>> {
    let text = file.text()?;
    if carrier.is("object") {
        let values = &carrier.node["additionalProperties"];
        let takes_text = values.get("type").is_none_or(|kind| kind == "string");
        return Ok(text.filter(|_| takes_text).map(Into::into));
    }
    let item = carrier.at(&carrier.node["items"]);
    let (Some(path), Some(content)) =
        (item.key(&["path", "filename", "name"]), item.key(&["content", "text"]))
    else {
        return Ok(None);
    };
    let encodings =
        item.property(&["encoding"]).and_then(|(_, encoding)| encoding.node["enum"].as_array());
    if encodings.is_some_and(|known| known.contains(&"base64".into())) {
        let encoded = BASE64_STANDARD.encode(file.bytes()?);
        return Ok(Some(json!({path: file.path, content: encoded, "encoding": "base64"})));
    }
    Ok(text.map(|text| json!({path: file.path, content: text})))
}
