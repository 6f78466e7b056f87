//! The extension as plain resources under `mcp-extensions://`, for clients that cannot call it.

use percent_encoding::percent_decode_str;
use rmcp::ErrorData;
use rmcp::model::{
    Resource, ResourceContents, ResourceTemplate, SKILLS_EXTENSION_ID, Skill, SkillResources,
};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::resources;
use super::shelf::{Served, Shelf};
use crate::uri::{SCHEME, TUNNEL, native};

const MANIFEST: &str = "manifest.json";
const LIST: &str = "skills/list";
const GET: &str = "skills/get";
const JSON: &str = "application/json";

/// A resource whose content is the result of a method.
pub(super) enum Call {
    Manifest,
    List { cursor: Option<String> },
    Get { uri: String },
}

impl Call {
    pub fn parse(uri: &str) -> Result<Option<Self>, ErrorData> {
        #[derive(Deserialize)]
        struct Params {
            cursor: Option<String>,
            uri: Option<String>,
        }
        let Some(rest) = uri.strip_prefix(TUNNEL) else { return Ok(None) };
        let (route, params) = rest.split_once("?params=").unwrap_or((rest, "{}"));
        let params: Params =
            serde_json::from_slice(&percent_decode_str(params).collect::<Vec<_>>())
                .map_err(|why| ErrorData::invalid_params(format!("invalid params: {why}"), None))?;
        Ok(match route {
            MANIFEST => Some(Self::Manifest),
            LIST => Some(Self::List { cursor: params.cursor }),
            GET => Some(Self::Get { uri: native(&params.uri.unwrap_or_default()) }),
            _ => None,
        })
    }
}

fn prefixed(uri: &str) -> String {
    uri.replacen(SCHEME, TUNNEL, 1)
}

fn template(method: &str) -> String {
    format!("{TUNNEL}{method}?params={{params}}")
}

pub(super) fn entry(skill: &Served) -> Skill {
    let mut entry = skill.entry();
    entry.uri = prefixed(&entry.uri);
    if let SkillResources::Files(files) = &mut entry.resources {
        files.iter_mut().for_each(|file| file.uri = prefixed(&file.uri));
    }
    entry
}

pub(super) fn skill_file(skill: &Served) -> Resource {
    let mut resource = resources::skill_file(skill);
    resource.uri = prefixed(&resource.uri);
    resource
}

pub(super) fn routes() -> [Resource; 2] {
    [
        (MANIFEST, "How to call the Skills extension through resources"),
        (LIST, "The skills and their files"),
    ]
    .map(|(route, about)| {
        Resource::new([TUNNEL, route].concat(), route).with_description(about).with_mime_type(JSON)
    })
}

pub(super) fn templates() -> [ResourceTemplate; 2] {
    [GET, LIST].map(|method| {
        ResourceTemplate::new(template(method), method)
            .with_description(format!("The result of {method}, for params as percent-encoded JSON"))
            .with_mime_type(JSON)
    })
}

pub(super) fn manifest(shelf: &Shelf) -> Json {
    let list = [TUNNEL, LIST].concat();
    let files = shelf.skills.values().map(|skill| prefixed(&skill.uri()));
    json!({
        "name": SKILLS_EXTENSION_ID,
        "methods": [GET, LIST],
        "resources": files.chain([list.clone()]).collect::<Json>(),
        "resourceTemplates": [template(GET), template(LIST)],
        "methodResources": {
            GET: {
                "uriTemplate": template(GET),
                "inputSchema": {"type": "object", "properties": {"uri": {"type": "string"}}, "required": ["uri"]},
            },
            LIST: {
                "uri": list,
                "uriTemplate": template(LIST),
                "inputSchema": {"type": "object", "properties": {"cursor": {"type": "string"}}},
            },
        },
    })
}

pub(super) fn contents(uri: String, result: &Json) -> ResourceContents {
    ResourceContents::text(result.to_string(), uri).with_mime_type(JSON)
}
