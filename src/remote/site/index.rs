//! A site's `index.json`, in either draft of Agent Skills Discovery. It is kept as it was read,
//! so that other publishers' entries and fields survive a push.

use std::collections::{BTreeMap, HashMap};

use serde_json::{Map, Value as Json, json};

use crate::error::{Error, Result};

const SCHEMA: &str = "https://schemas.agentskills.io/discovery/0.2.0/schema.json";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// Draft 0.2.0: one artifact to a skill, with its digest.
    Artifacts,
    /// Draft 0.1.0, the only one that some agents read: loose files, and no digests.
    Loose,
}

impl Layout {
    pub fn dir(self) -> &'static str {
        match self {
            Self::Artifacts => ".well-known/agent-skills",
            Self::Loose => ".well-known/skills",
        }
    }

    pub fn index(self) -> String {
        format!("{}/index.json", self.dir())
    }
}

pub struct Index {
    fields: Map<String, Json>,
    pub skills: Vec<Json>,
}

/// Changes by name, where `None` removes the skill.
pub type Changes<'a> = BTreeMap<&'a str, Option<&'a Json>>;

fn name_of(entry: &Json) -> Option<&str> {
    entry.get("name")?.as_str()
}

impl Index {
    pub fn empty(layout: Layout) -> Self {
        let schema = (layout == Layout::Artifacts).then(|| ("$schema".to_owned(), json!(SCHEMA)));
        Self { fields: schema.into_iter().collect(), skills: Vec::new() }
    }

    /// Errors start with `label`.
    pub fn parse(bytes: &[u8], label: &str) -> Result<Self> {
        let invalid = |why: String| Error::failed(why).about(label).with_help("mend or remove it");
        let mut fields: Map<String, Json> = serde_json::from_slice(bytes)
            .map_err(|cause| invalid(format!("it is not an index of skills: {cause}")))?;
        if let Some(schema) = fields.get("$schema").filter(|schema| *schema != SCHEMA) {
            return Err(
                invalid(format!("its schema {schema} is unknown")).with_help("upgrade skilter")
            );
        }
        match fields.get_mut("skills").map(Json::take) {
            Some(Json::Array(skills)) => Ok(Self { fields, skills }),
            _ => Err(invalid("it has no list of `skills`".into())),
        }
    }

    /// Whether its entries are those of `layout`, as its schema tells.
    pub fn is(&self, layout: Layout) -> bool {
        self.fields.contains_key("$schema") == (layout == Layout::Artifacts)
    }

    pub fn by_name(&self) -> HashMap<String, Json> {
        let named = |entry: &Json| Some((name_of(entry)?.to_owned(), entry.clone()));
        self.skills.iter().filter_map(named).collect()
    }

    pub fn change(&mut self, changes: &Changes<'_>) {
        self.skills.retain(|entry| name_of(entry).is_none_or(|name| !changes.contains_key(name)));
        self.skills.extend(changes.values().flatten().copied().cloned());
        self.skills.sort_by(|a, b| name_of(a).cmp(&name_of(b)));
    }

    pub fn text(&self) -> String {
        let mut fields = self.fields.clone();
        fields.insert("skills".into(), self.skills.clone().into());
        format!("{:#}\n", Json::Object(fields))
    }
}
