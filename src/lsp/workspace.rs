//! The files that the editor has open, and the skills around them with unsaved text laid over.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use gen_lsp_types::{CompletionItem, CompletionItemKind, TextEdit, Uri};
use url::Url;

use super::position::Lines;
use crate::config::Config;
use crate::discover;
use crate::error::Result;
use crate::path::{self, RelPath, SKILL_FILE};
use crate::skill::{File, Skill};
use crate::text::Span;

/// An open file.
pub struct Buffer {
    /// With links to its folder resolved, as a skill's are.
    pub path: PathBuf,
    pub version: i32,
    pub text: String,
}

impl Buffer {
    /// `None` for what is not a local file.
    pub fn new(uri: &Uri, version: i32, text: String) -> Option<Self> {
        let path = Url::parse(&uri.0).ok().filter(|url| url.scheme() == "file")?;
        let path = path.to_file_path().ok()?;
        let folder = fs::canonicalize(path.parent()?);
        let path = match (folder, path.file_name()) {
            (Ok(folder), Some(name)) => folder.join(name),
            _ => path,
        };
        Some(Self { path, version, text })
    }
}

/// Only buffers are kept. A skill is listed anew for each question, so no answer is stale.
#[derive(Default)]
pub struct Workspace {
    pub buffers: HashMap<Uri, Buffer>,
}

/// An open file in its skill.
pub struct View<'a> {
    pub config: Config,
    pub skill: Skill,
    pub dir: PathBuf,
    /// The file's path in the skill.
    pub file: String,
    pub lines: Lines<'a>,
    /// The skill's open files, this one too: each with its path in the skill and its text.
    pub open: Vec<(&'a Uri, String, &'a str)>,
}

impl View<'_> {
    pub fn is_skill_file(file: &str) -> bool {
        file.eq_ignore_ascii_case(SKILL_FILE)
    }

    /// An offer to put `text` in place of `span`.
    pub fn completion(
        &self,
        label: &str,
        kind: CompletionItemKind,
        span: &Span,
        text: String,
    ) -> CompletionItem {
        CompletionItem {
            label: label.into(),
            kind: Some(kind),
            filter_text: Some(text.clone()),
            text_edit: Some(TextEdit::new(self.lines.range(span), text).into()),
            ..Default::default()
        }
    }
}

impl Workspace {
    /// `None` for a file that is not open, or not one of a skill's.
    pub fn view(&self, uri: &Uri) -> Result<Option<View<'_>>> {
        let Some(buffer) = self.buffers.get(uri) else { return Ok(None) };
        let Some(folder) = buffer.path.ancestors().skip(1).find(|dir| dir.is_dir()) else {
            return Ok(None);
        };
        let config = Config::find(folder)?;
        let Some((mut skill, dir)) = skill_around(&buffer.path, &config)? else { return Ok(None) };
        let mut open = Vec::new();
        for (uri, Buffer { path, text, .. }) in &self.buffers {
            let inside = path.strip_prefix(&dir).ok().map(path::slashed);
            let Some(file) = inside.and_then(|file| skill.file(&file)) else { continue };
            let file = file.path.clone();
            // The findings of a nested skill's files are that skill's to publish.
            if !skill.is_in_nested_skill(&file) {
                open.push((uri, file.to_string(), text.as_str()));
            }
            skill.set_file(file, text.clone());
        }
        let file = open.iter().find(|open| open.0 == uri).map(|open| open.1.clone());
        let lines = Lines::new(&buffer.text);
        Ok(file.map(|file| View { config, skill, dir, file, lines, open }))
    }
}

fn skill_around(file: &Path, config: &Config) -> Result<Option<(Skill, PathBuf)>> {
    if file.is_file() {
        let skill = discover::on_disk(&file.to_string_lossy(), config)?.skills.pop();
        return Ok(skill.and_then(|skill| skill.dir().map(Path::to_owned).map(|dir| (skill, dir))));
    }
    // A SKILL.md that was never saved is a skill of one file.
    let Some(dir) = file.parent().filter(|_| file.ends_with(SKILL_FILE)) else { return Ok(None) };
    let files = vec![File::new(RelPath::new(SKILL_FILE)?, "", false)];
    let mut skill = Skill::from_files(path::slashed(dir), files)?;
    skill.folder = dir.file_name().map(|name| name.to_string_lossy().into_owned());
    Ok(Some((skill, dir.to_owned())))
}
