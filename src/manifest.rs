//! A skill's files with their digests, in each form that skilter prints, and the changes between two.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json, json};

use crate::digest::{self, Digest};
use crate::error::{Error, Result};
use crate::path::{self, RelPath, SKILL_FILE};
use crate::skill::{File, Skill};
use crate::{stored, text, uri};

const FORMAT: u32 = 1;

/// The document that `skilter manifest` prints and a snapshot keeps.
#[derive(Debug, Deserialize)]
pub struct Manifest {
    /// In the order in which they were found.
    pub skills: Vec<Record>,
}

/// One skill in a manifest.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    /// From the frontmatter, else the folder's.
    pub name: String,
    /// Where it was found.
    pub root: String,
    /// That of `files`.
    pub digest: Digest,
    /// Of all the files, in bytes.
    pub size: u64,
    /// Absent where it does not parse.
    pub frontmatter: Option<Map<String, Json>>,
    /// In bytewise order of path.
    pub files: Vec<FileRecord>,
}

/// One file in a manifest.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileRecord {
    /// From the skill's folder.
    pub path: RelPath,
    /// In bytes.
    pub size: u64,
    /// Of its bytes.
    pub digest: Digest,
    /// No part of the skill's digest.
    #[serde(default)]
    pub executable: bool,
}

impl Manifest {
    /// The manifest of `skills` as indented JSON, which is how it is printed and stored.
    pub fn render(skills: Vec<Record>) -> String {
        // Records are written out in parallel, and then moved in by two levels.
        let entry = |record: Record| {
            let json =
                text::printable_json(serde_json::to_string_pretty(&record).unwrap_or_default());
            let mut entry = String::with_capacity(2 * json.len());
            entry.extend(json.lines().flat_map(|line| ["\n    ", line]));
            entry
        };
        let entries: Vec<_> = skills.into_par_iter().map(entry).collect();
        let head = format!("{{\n  \"format\": {FORMAT},\n  \"skills\": [");
        let mut parts = vec![&*head];
        parts.extend(entries.iter().flat_map(|entry| [",", entry]).skip(1));
        parts.push("\n  ]\n}\n");
        parts.concat()
    }

    /// Reads a manifest, and checks each skill's digest against its own list of files.
    pub fn read(file: &Path) -> Result<Self> {
        let help = "write one with `skilter manifest > FILE`";
        let manifest: Self = stored::read_json(file, FORMAT, "manifest", help)?;
        match manifest.skills.iter().find(|skill| skill.digest != digest_of(&skill.files)) {
            None => Ok(manifest),
            Some(Record { name, .. }) => {
                Err(Error::refused(format!("the digest of `{name}` is not that of its files"))
                    .about(file.display()))
            }
        }
    }
}

impl FileRecord {
    /// Reads and hashes `file`.
    pub fn of(file: &File) -> Result<Self> {
        let digest = file.digest()?;
        Ok(Self {
            path: file.path.clone(),
            size: file.size()?,
            digest,
            executable: file.is_executable()?,
        })
    }
}

/// The digest of a skill that has these files.
pub(crate) fn digest_of(files: &[FileRecord]) -> Digest {
    Digest::of_files(files.iter().map(|file| (file.path.as_str(), file.digest)))
}

/// The total size of these files. A remote may claim any, so the sum saturates.
pub(crate) fn size_of(files: &[FileRecord]) -> u64 {
    files.iter().map(|file| file.size).fold(0, u64::saturating_add)
}

impl Record {
    /// Reads and hashes every file of `skill`.
    pub fn of(skill: &Skill) -> Result<Self> {
        let digest = skill.digest()?;
        Ok(Self {
            name: skill.name().to_owned(),
            root: skill.root.clone(),
            digest,
            size: skill.size()?,
            frontmatter: skill.document()?.to_json(),
            files: skill.files().iter().map(FileRecord::of).collect::<Result<_>>()?,
        })
    }

    /// Refuses `skill`, naming the files, unless it has this record's digest.
    pub fn check(&self, skill: &Skill) -> Result<()> {
        let changes = changes(&self.files, &Self::of(skill)?.files);
        if changes.is_empty() {
            Ok(())
        } else if self.differs_in_line_ends_only(skill, &changes) {
            Err(skill
                .refusal(format!("only line ends differ: {}", describe(&changes)))
                .with_help(LINE_END_HELP))
        } else {
            Err(skill.refusal(format!("it differs from the manifest: {}", describe(&changes))))
        }
    }

    /// Whether converted line ends explain all the `changes` from this record to `skill`.
    pub(crate) fn differs_in_line_ends_only(&self, skill: &Skill, changes: &[Change]) -> bool {
        changes.iter().all(|Change { path, .. }| {
            let sides = skill.file(path).zip(self.files.iter().find(|file| file.path == *path));
            sides.is_some_and(|(file, record)| only_line_ends_differ(file, record.digest))
        })
    }

    /// What `sha256sum` prints for the files, with `prefix` before each path.
    pub(crate) fn checksums(&self, prefix: &str) -> String {
        let paths: Vec<_> = self.files.iter().map(|file| path::join(prefix, &file.path)).collect();
        digest::checksums(paths.iter().zip(&self.files).map(|(path, file)| (&**path, file.digest)))
    }

    /// The entry that `skills/list` returns for this skill.
    pub(crate) fn mcp_entry(&self) -> Json {
        let resource = |file: &FileRecord| {
            let uri = uri::of(&self.name, &file.path);
            json!({"uri": uri, "size": file.size, "digest": file.digest})
        };
        json!({
            "uri": uri::of(&self.name, SKILL_FILE),
            "frontmatter": self.frontmatter,
            "resources": self.files.iter().map(resource).collect::<Json>(),
        })
    }
}

/// How one file differs between two versions of a skill.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Change {
    pub path: RelPath,
    #[serde(rename = "change")]
    pub kind: ChangeKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ChangeKind {
    Added,
    Removed,
    Changed,
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = match self.kind {
            ChangeKind::Added => "added",
            ChangeKind::Removed => "removed",
            ChangeKind::Changed => "changed",
        };
        write!(f, "{verb} {}", self.path)
    }
}

/// The files whose bytes differ, in order of path. Modes are no part of a skill's identity.
pub(crate) fn changes(old: &[FileRecord], new: &[FileRecord]) -> Vec<Change> {
    changes_between([old, new].map(|files| files.iter().map(|file| (&file.path, file.digest))))
}

/// As [`changes`], for the old and the new paths and digests.
pub(crate) fn changes_between<'a>(
    versions: [impl Iterator<Item = (&'a RelPath, Digest)>; 2],
) -> Vec<Change> {
    let mut sides: BTreeMap<&RelPath, [Option<Digest>; 2]> = BTreeMap::new();
    for (side, files) in versions.into_iter().enumerate() {
        for (path, digest) in files {
            sides.entry(path).or_default()[side] = Some(digest);
        }
    }
    let change = |(path, sides): (&RelPath, [Option<Digest>; 2])| {
        let kind = match sides {
            [None, _] => ChangeKind::Added,
            [_, None] => ChangeKind::Removed,
            [old, new] if old != new => ChangeKind::Changed,
            _ => return None,
        };
        Some(Change { path: path.clone(), kind })
    };
    sides.into_iter().filter_map(change).collect()
}

/// "changed a, added b and 3 more".
pub(crate) fn describe(changes: &[Change]) -> String {
    text::listed(&changes.iter().map(Change::to_string).collect::<Vec<_>>(), 10)
}

/// Advice for when [`only_line_ends_differ`].
pub(crate) const LINE_END_HELP: &str =
    "git may have converted them: add `* -text` to .gitattributes, and check the files out again";

/// Whether `file` would have the digest `expected` with all its line ends LF, or all CRLF.
pub(crate) fn only_line_ends_differ(file: &File, expected: Digest) -> bool {
    let Ok(Some(text)) = file.text() else { return false };
    let lf = text.replace("\r\n", "\n");
    [&lf, &lf.replace('\n', "\r\n")].iter().any(|text| Digest::of(text.as_bytes()) == expected)
}
