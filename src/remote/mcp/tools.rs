//! Servers that offer skills only through the tools `list_skills` and `load_skill`.
//!
//! No specification fixes what these return. Their replies are written for a model, so SKILL.md
//! is rebuilt from the name, the description and the instructions.

use serde_json::{Map, Value as Json, json};

use super::session::Failure;
use super::{Mcp, fetch};
use crate::error::{Error, Result};
use crate::path::{RelPath, SKILL_FILE};
use crate::remote::{Entry, Listing};
use crate::skill::{Document, File, Skill};
use crate::text;

/// Starts the id of a skill that is known only by its name.
pub const ID_PREFIX: &str = "tool:";

impl Mcp {
    /// The description of the tool called `name`, if the server has one.
    pub async fn tool(&self, name: &str) -> Result<Option<&Json>, Failure> {
        let list = || async {
            match self.session.list("tools/list", "tools", json!({})).await {
                Err(Failure::Unsupported(_)) => Ok(Vec::new()),
                pages => pages.map(|pages| pages.items),
            }
        };
        Ok(self.tools.get_or_try_init(list).await?.iter().find(|tool| tool["name"] == name))
    }

    /// The text that a tool returns. An error that the tool reports is a refusal.
    pub async fn call_tool(&self, name: &str, arguments: Json) -> Result<String> {
        let result =
            self.session.ask("tools/call", json!({"name": name, "arguments": arguments})).await?;
        let blocks = result["content"].as_array().into_iter().flatten();
        let texts: Vec<_> = blocks.filter_map(|block| block["text"].as_str()).collect();
        if result["isError"] == true {
            let said = texts.join(" ");
            return Err(Error::refused(format!("{name} failed: {}", text::shortened(&said, 400))));
        }
        match (&texts[..], result.get("structuredContent")) {
            ([], Some(data)) => Ok(data.to_string()),
            ([], None) => Err(Error::refused(format!("{name} returned no text"))),
            _ => Ok(texts.join("\n")),
        }
    }

    pub(super) async fn list_by_tool(&self) -> Result<Listing> {
        let reply = self.call_tool("list_skills", json!({})).await;
        let reply = reply.map_err(Error::into_failure)?;
        let reply: Json = serde_json::from_str(&reply).unwrap_or_default();
        let items = reply.get("skills").unwrap_or(&reply).as_array();
        let items = items.ok_or_else(|| Error::failed("list_skills returned no list of skills"))?;
        let notes = reply["diagnostics"].as_array().into_iter().flatten();
        let notes = notes.map(|note| note.as_str().map_or_else(|| note.to_string(), String::from));
        let mut listing = Listing { notes: notes.collect(), ..Listing::default() };
        for item in items {
            let Some(name) = item["name"].as_str() else {
                listing.errors.push(Error::refused("list_skills returned a skill without a name"));
                continue;
            };
            let location = RelPath::new(SKILL_FILE).ok().zip(item["path"].as_str().map(Into::into));
            listing.entries.push(Entry {
                name: name.to_owned(),
                id: [ID_PREFIX, name].concat(),
                path: name.to_owned(),
                description: item["description"].as_str().unwrap_or_default().to_owned(),
                dynamic: true,
                locations: location.into_iter().collect(),
                ..Entry::default()
            });
        }
        Ok(listing)
    }

    pub(super) async fn load_by_tool(&self, entry: &Entry) -> Result<Skill> {
        let reply = self.call_about("load_skill", &entry.name, None).await?;
        let (instructions, paths) = unwrap_content(&reply);
        let head = File::without_mode(RelPath::new(SKILL_FILE)?, skill_file(entry, instructions));
        let (mut size, mut files) = (head.size()?, vec![head]);
        fetch::check_limits(paths.len(), size)?;
        for path in paths.into_iter().filter(|path| path != SKILL_FILE) {
            let path = RelPath::new(path)?;
            let text = self.call_about("load_skill_resource", &entry.name, Some(&path)).await?;
            size += text.len() as u64;
            files.push(File::without_mode(path, text));
            fetch::check_limits(files.len(), size)?;
        }
        Skill::from_files(&entry.id, files)
    }

    /// Calls a tool about a skill or one of its files, under the names that its schema gives.
    async fn call_about(&self, tool: &str, skill: &str, path: Option<&str>) -> Result<String> {
        let lacking = || Error::refused(format!("the server has no {tool} tool to read it with"));
        let schema = &self.tool(tool).await?.ok_or_else(lacking)?["inputSchema"]["properties"];
        let keys = schema.as_object().into_iter().flat_map(Map::keys);
        let names_file =
            |key: &&String| ["path", "file", "resource"].iter().any(|word| key.contains(word));
        let (for_path, others): (Vec<_>, Vec<_>) = keys.partition(names_file);
        let for_skill =
            others.into_iter().find(|key| key.contains("name") || key.contains("skill"));
        let mut arguments = json!({for_skill.map_or("name", String::as_str): skill});
        if let Some(path) = path {
            arguments[for_path.first().map_or("path", |key| key.as_str())] = path.into();
        }
        self.call_tool(tool, arguments).await
    }
}

/// Takes the instructions and the files' paths out of `<skill_content>`.
fn unwrap_content(reply: &str) -> (&str, Vec<String>) {
    let inner = reply.split_once("<skill_content").and_then(|(_, rest)| rest.split_once('>'));
    let Some((inner, _)) = inner.and_then(|(_, rest)| rest.rsplit_once("</skill_content>")) else {
        return (reply, Vec::new());
    };
    let listed = inner.rsplit_once("<skill_resources>");
    let listed = listed.filter(|(_, list)| list.trim_end().ends_with("</skill_resources>"));
    let (body, list) = listed.unwrap_or((inner, ""));
    // Where the folder is on the server's disk is no part of the skill.
    let body = body.rsplit_once("\nSkill directory:").map_or(body, |(body, _)| body);
    let paths =
        list.split("<file>").filter_map(|file| Some(unescape(file.split_once("</file>")?.0)));
    (body.trim(), paths.collect())
}

fn unescape(xml: &str) -> String {
    let entities =
        [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&apos;", "'"), ("&amp;", "&")];
    entities.iter().fold(xml.to_owned(), |text, (entity, plain)| text.replace(entity, plain))
}

fn skill_file(entry: &Entry, instructions: &str) -> String {
    let body = format!("{}\n", instructions.trim_end());
    if Document::parse(body.as_bytes()).string("name").is_some() {
        return body;
    }
    // A JSON string is a YAML one too.
    let (name, description) = (json!(entry.name), json!(entry.description));
    format!("---\nname: {name}\ndescription: {description}\n---\n{body}")
}
