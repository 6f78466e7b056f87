//! What the stand-ins check in an uploaded skill. It shares no code with skilter, so that a
//! mistake there cannot hide here.

use std::io::{Cursor, Read, Write};

use super::{Files, Part};

#[derive(Clone)]
pub struct Upload {
    pub name: String,
    pub description: String,
    pub keys: Vec<String>,
    pub files: Files,
}

impl Upload {
    /// Applies the specification's rules for `name` and `description`.
    pub fn new(files: Files) -> Result<Self, String> {
        let text = files.get("SKILL.md").ok_or("SKILL.md is missing")?;
        let text = String::from_utf8_lossy(text).replace("\r\n", "\n");
        let (yaml, _) = text
            .strip_prefix("---\n")
            .and_then(|rest| rest.split_once("\n---"))
            .ok_or("SKILL.md must start with frontmatter")?;
        let fields: serde_yaml::Mapping = serde_yaml::from_str(yaml).map_err(|e| e.to_string())?;
        let field = |key| fields.get(key).and_then(|v| v.as_str()).unwrap_or_default();
        let (name, description) = (field("name"), field("description"));
        let is_word = |word: &str| {
            !word.is_empty() && word.bytes().all(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9'))
        };
        if name.len() > 64 || !name.split('-').all(is_word) {
            return Err(format!("invalid name {name:?}"));
        }
        if !(1..=1024).contains(&description.chars().count()) {
            return Err("the description must have 1 to 1024 characters".into());
        }
        let keys = fields.keys().filter_map(|key| key.as_str());
        Ok(Self {
            name: name.to_owned(),
            description: description.to_owned(),
            keys: keys.map(str::to_owned).collect(),
            files,
        })
    }

    /// Reads loose `files[]` parts, or one zip in a part called `zip_part`. Everything must be
    /// in one folder that is named like the skill.
    pub fn from_parts(parts: &[Part], zip_part: &str) -> Result<Self, String> {
        let parts: Vec<_> = parts.iter().filter(|p| p.filename.is_some()).collect();
        let mut sent = Files::new();
        for part in &parts {
            let filename = part.filename.clone().unwrap_or_default();
            if parts.len() == 1 && part.name == zip_part && filename.ends_with(".zip") {
                sent = unzip(&part.bytes).map_err(|e| e.to_string())?;
            } else if part.name == "files[]" {
                sent.insert(filename.replace("%22", "\""), part.bytes.to_vec());
            } else {
                return Err(format!("unexpected part {:?}", part.name));
            }
        }
        let first = sent.keys().next().ok_or("no files were sent")?;
        let folder = first.split('/').next().unwrap_or_default().to_owned();
        let files = sent
            .into_iter()
            .map(|(path, bytes)| {
                let path = path.strip_prefix(&folder)?.strip_prefix('/')?;
                (!path.contains('\\')).then(|| (path.to_owned(), bytes))
            })
            .collect::<Option<_>>()
            .ok_or("all files must be in one top-level folder")?;
        let upload = Self::new(files)?;
        if upload.name != folder {
            return Err(format!("the folder {folder:?} must match the skill's name"));
        }
        Ok(upload)
    }

    pub fn size(&self) -> usize {
        self.files.values().map(Vec::len).sum()
    }

    pub fn zip(&self) -> Vec<u8> {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (path, bytes) in &self.files {
            let options = zip::write::SimpleFileOptions::default();
            zip.start_file(format!("{}/{path}", self.name), options).expect("a new entry");
            zip.write_all(bytes).expect("room in memory");
        }
        zip.finish().expect("a whole zip").into_inner()
    }
}

fn unzip(bytes: &[u8]) -> std::io::Result<Files> {
    let mut zip = zip::ZipArchive::new(Cursor::new(bytes))?;
    let mut files = Files::new();
    for index in 0..zip.len() {
        let mut entry = zip.by_index(index)?;
        if entry.is_file() {
            let name = String::from_utf8_lossy(entry.name_raw()).into_owned();
            entry.read_to_end(files.entry(name).or_default())?;
        }
    }
    Ok(files)
}
