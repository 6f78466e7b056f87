//! What a fetched skill would bring to this machine, for a person to judge before it is let in.

use serde::Serialize;
use serde_json::Value as Json;

use super::place;
use crate::error::{Error, Result};
use crate::finding::{Finding, Severity};
use crate::lint::Linter;
use crate::path::{self, SKILL_FILE};
use crate::rules::{Group, Rule};
use crate::skill::{File, Skill};

const SCRIPT_ENDINGS: [&str; 13] =
    ["sh", "bash", "zsh", "py", "js", "mjs", "cjs", "ts", "rb", "pl", "ps1", "bat", "cmd"];

#[derive(Debug, Default, Serialize)]
pub struct Review {
    pub files: usize,
    pub size: u64,
    pub scripts: Vec<String>,
    /// `allowed-tools`, as written.
    pub tools: Option<String>,
    /// `hooks`, as written.
    pub hooks: Option<String>,
    pub nested: Vec<String>,
    /// Errors, warnings, and everything about safety.
    pub findings: Vec<Finding>,
}

impl Review {
    pub fn of(skill: &Skill, linter: &Linter) -> Result<Self> {
        let paths = |keep: fn(&File) -> bool| {
            let kept = skill.files().iter().filter(|file| keep(file));
            kept.map(|file| file.path.to_string()).collect()
        };
        let document = skill.document()?;
        let fields = document.to_json();
        // Where the YAML is broken, a lenient agent may still act on the field.
        let field = |key: &str| match fields.as_ref().and_then(|fields| fields.get(key)) {
            Some(Json::String(text)) => Some(text.clone()),
            Some(value) => Some(value.to_string()),
            None => Some(document.text.get(document.field(key)?.node.span.clone())?.to_owned()),
        };
        let mut findings = linter.check(skill).findings;
        findings.retain(|finding| finding.severity > Severity::Info || is_safety(finding));
        Ok(Self {
            files: skill.files().len(),
            size: skill.size()?,
            scripts: paths(is_script),
            tools: field("allowed-tools"),
            hooks: field("hooks"),
            nested: paths(|file| {
                !file.path.parent().is_empty()
                    && file.path.file_name().eq_ignore_ascii_case(SKILL_FILE)
            }),
            findings,
        })
    }

    pub fn is_unsafe(&self) -> bool {
        self.findings.iter().filter(|f| f.severity == Severity::Error).any(is_safety)
    }
}

fn is_safety(finding: &Finding) -> bool {
    Rule::named(finding.rule).is_some_and(|rule| rule.group == Group::Safety)
}

fn is_script(file: &File) -> bool {
    let ending = file.path.rsplit_once('.').map_or("", |(_, ending)| ending);
    file.is_executable().unwrap_or(false)
        || file.path.starts_with("scripts/")
        || SCRIPT_ENDINGS.contains(&ending)
}

/// Refuses paths that would overwrite each other on some disk, or plant a repository's hooks.
pub fn check_paths(skill: &Skill) -> Result<()> {
    let mut paths = skill.files().iter().map(|file| file.path.as_str());
    let why = if let Some((a, b)) = path::collisions(paths.clone()).first() {
        format!("`{a}` and `{b}` collide on some disks")
    } else if let Some(path) = paths.clone().find(|path| place::enters_git(path)) {
        format!("`{path}` is inside .git")
    } else if let Some(why) = paths.find_map(path::unportable_reason).filter(|_| cfg!(windows)) {
        why
    } else if skill.file(SKILL_FILE).is_none() {
        format!("it has no file named exactly {SKILL_FILE}")
    } else {
        return Ok(());
    };
    Err(Error::refused(why).with_help("ask the skill's author to rename it"))
}
