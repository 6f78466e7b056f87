//! Tools, for agents that do not know the Skills extension.

use std::fmt::Write;
use std::sync::Arc;

use rmcp::model::{CallToolResult, ContentBlock, JsonObject, Tool, ToolAnnotations};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::shelf::{Problem, Served, Shelf};
use super::{Options, Server, resources, script};
use crate::catalog::{Item, escaped};
use crate::error::{Error, Result};
use crate::path::{self, SKILL_FILE};
use crate::remote::upload::Upload;
use crate::skill::Document;
use crate::{text, uri};

#[derive(Clone, Copy)]
pub(super) enum Kind {
    List,
    Load,
    Resource,
    Create,
    Script,
}

#[derive(Deserialize, JsonSchema)]
struct List {}

#[derive(Deserialize, JsonSchema)]
struct Load {
    /// The skill's name, from list_skills.
    name: String,
}

#[derive(Deserialize, JsonSchema)]
struct Resource {
    /// The skill's name.
    name: String,
    /// The file, as listed under <skill_resources>.
    path: String,
}

pub(super) fn enabled(options: Options) -> impl Iterator<Item = Kind> {
    let all = [Kind::List, Kind::Load, Kind::Resource, Kind::Create, Kind::Script];
    all.into_iter().filter(move |tool| match tool {
        Kind::List | Kind::Load | Kind::Resource => options.tools,
        Kind::Create => options.writable,
        Kind::Script => options.scripts,
    })
}

/// While there are no skills, the tools that need one would only cost the model tokens.
pub(super) fn offered(options: Options, shelf: &Shelf) -> impl Iterator<Item = Kind> + use<> {
    let stocked = !shelf.skills.is_empty();
    enabled(options).filter(move |tool| stocked || matches!(tool, Kind::List | Kind::Create))
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::List => "list_skills",
            Self::Load => "load_skill",
            Self::Resource => "load_skill_resource",
            Self::Create => "create_skill",
            Self::Script => "execute_skill_script",
        }
    }

    pub fn describe(self) -> Tool {
        let about = match self {
            Self::List => "List the skills, each with its name and when to use it.",
            Self::Load => "Load a skill's instructions, and the list of its other files.",
            Self::Resource => "Read one of the files that a skill lists.",
            Self::Create => {
                "Create a skill from its files, or replace one. SKILL.md must open with YAML \
                 frontmatter that has a name and a description."
            }
            Self::Script => {
                "Run a script that a skill lists, in a temporary copy of the skill's folder."
            }
        };
        let tool = Tool::new(self.name(), about, JsonObject::new());
        let tool = match self {
            Self::List => tool.with_input_schema::<List>(),
            Self::Load => tool.with_input_schema::<Load>(),
            Self::Resource => tool.with_input_schema::<Resource>(),
            Self::Create => tool.with_input_schema::<Upload>(),
            Self::Script => tool.with_input_schema::<script::Call>(),
        };
        let changes_things = matches!(self, Self::Create | Self::Script);
        tool.annotate(ToolAnnotations::new().read_only(!changes_things))
    }

    pub async fn call(self, server: &Server, arguments: JsonObject) -> Result<CallToolResult> {
        match self {
            Self::List => Ok(list(server, &*server.provider.shelf(None).await?)),
            Self::Load => {
                let Load { name } = parse(arguments)?;
                load(server, &*named(server, &name).await?).await
            }
            Self::Resource => {
                let Resource { name, path } = parse(arguments)?;
                let skill = named(server, &name).await?;
                let bytes = read(&skill, &path).await?;
                let uri = uri::of(&skill.path, &path);
                let content = match text::as_text(&bytes) {
                    Some(text) => ContentBlock::text(text),
                    None => ContentBlock::resource(resources::contents(uri, &path, &bytes)),
                };
                Ok(CallToolResult::success(vec![content]))
            }
            Self::Create => {
                let upload: Upload = parse(arguments)?;
                let replaces = upload.replaces.as_deref().map(str::parse).transpose()?;
                let skill = upload.into_skill()?;
                let uri = uri::of(skill.name(), SKILL_FILE);
                let created = json!({"name": skill.name(), "uri": uri, "digest": skill.digest()?});
                server.provider.create(skill, replaces).await?;
                Ok(CallToolResult::structured(created))
            }
            Self::Script => {
                let call: script::Call = parse(arguments)?;
                let skill = named(server, &call.name).await?;
                let run =
                    server.stopping.run_until_cancelled(server.scripts.run(&skill, call)).await;
                run.ok_or_else(|| Error::refused("the server is stopping"))?
            }
        }
    }
}

fn parse<T: DeserializeOwned>(arguments: JsonObject) -> Result<T> {
    serde_json::from_value(arguments.into())
        .map_err(|why| Error::refused(format!("invalid arguments: {why}")))
}

/// The skill of that name, or of that URI where an upstream server has a name twice.
async fn named(server: &Server, name: &str) -> Result<Arc<Served>> {
    let by_uri = uri::path_of(name);
    let wanted = by_uri.as_deref().map_or(name, |path| path::split(path).0);
    let shelf = server.provider.shelf(Some(wanted)).await?;
    if let Some(skill) = shelf.skills.get(wanted) {
        return Ok(skill.clone());
    }
    let namesakes: Vec<_> =
        shelf.skills.values().filter(|skill| skill.record.name == name).collect();
    match namesakes[..] {
        [skill] => Ok(skill.clone()),
        [] => {
            let names = shelf.skills.values().map(|skill| skill.record.name.as_str());
            let help =
                text::suggest(&text::shortened(name, 100), names, "list_skills has the names");
            Err(Error::refused(format!("no skill is named `{name}`")).with_help(help))
        }
        _ => {
            let uris: Vec<_> = namesakes.iter().map(|skill| skill.uri()).collect();
            Err(Error::refused(format!("several skills are named `{name}`"))
                .with_help(format!("give one of {} as the name", text::listed(&uris, 10))))
        }
    }
}

pub(super) async fn read(skill: &Served, path: &str) -> Result<Vec<u8>> {
    skill.read(path.trim_start_matches("./")).await?.ok_or_else(|| {
        Error::refused(format!("`{}` has no file `{path}`", skill.record.name))
            .with_help("load_skill lists its files")
    })
}

fn list(server: &Server, shelf: &Shelf) -> CallToolResult {
    let item = |skill: &Arc<Served>| Item {
        name: skill.record.name.clone(),
        description: skill.description().to_owned(),
        path: skill.location().filter(|_| server.shows_paths),
        uri: Some(skill.uri()),
    };
    let diagnostic = |Problem { subject, error, kept, .. }: &Problem| {
        let state = if *kept { "is served as it last was" } else { "is not served" };
        match server.shows_paths {
            true => format!("{subject} {state}: {error}"),
            false => format!("{subject} {state}: the server's log has the cause"),
        }
    };
    let skills: Vec<_> = shelf.skills.values().filter(|skill| skill.invocable).map(item).collect();
    let diagnostics: Vec<_> = shelf.problems.iter().map(diagnostic).collect();
    CallToolResult::structured(json!({"skills": skills, "diagnostics": diagnostics}))
}

async fn load(server: &Server, skill: &Served) -> Result<CallToolResult> {
    let document = Document::parse(&read(skill, SKILL_FILE).await?);
    // The instructions stay as written, short of closing the tag around them.
    let body =
        document.text[document.body..].trim().replace("</skill_content", "&lt;/skill_content");
    let mut reply = format!("<skill_content name=\"{}\">\n{body}\n\n", escaped(&skill.record.name));
    let dir = skill.dir.as_deref().filter(|_| server.shows_paths).map(path::slashed);
    let dir = dir.unwrap_or_else(|| uri::of(&skill.path, ""));
    let _ = writeln!(reply, "Skill directory: {}", escaped(&dir));
    reply += "Relative paths start there. Read such a file with load_skill_resource.\n";
    reply += "<skill_resources>\n";
    for file in skill.paths().await?.iter().filter(|file| file.as_str() != SKILL_FILE) {
        let _ = writeln!(reply, "  <file>{}</file>", escaped(file));
    }
    reply += "</skill_resources>\n</skill_content>";
    Ok(CallToolResult::success(vec![ContentBlock::text(reply)]))
}
