//! An installed skill as it is on disk, with no ignore file applied.

use std::path::Path;
use std::sync::Arc;

use crate::discover::is_debris;
use crate::error::{Error, IoContext, Result};
use crate::limits::FOLDER_DEPTH;
use crate::lock::Files;
use crate::manifest::{self, Change, ChangeKind};
use crate::path::{self, RelPath};
use crate::skill::{File, Origin, Reader, Skill};
use crate::text;
use crate::tree::{Disk, Kind, Tree};

/// What is at a skill's destination.
pub enum Site {
    Vacant,
    /// A link or a file, which sync never makes and so never touches.
    Foreign,
    Folder(Box<Folder>),
}

pub struct Folder {
    /// The regular files, each read when first needed.
    pub skill: Skill,
    /// Links, repositories and whatever else no skill has.
    others: Vec<RelPath>,
}

impl Site {
    pub fn read(dir: &Path) -> Result<Self> {
        match Disk.kind(dir).unless_absent("read", dir)? {
            None => return Ok(Self::Vacant),
            Some(Kind::Dir) => {}
            Some(_) => return Ok(Self::Foreign),
        }
        let (reader, mut files, mut others) = (Reader::new(Arc::new(Disk)), Vec::new(), Vec::new());
        let mut pending = vec![(String::new(), 0)];
        while let Some((folder, depth)) = pending.pop() {
            let location = dir.join(&folder);
            for (name, kind) in Disk.list(&location).or_cannot("read", &location)? {
                let written = path::join(&folder, &name.to_string_lossy());
                match (RelPath::new(&written).ok().filter(|_| name.to_str().is_some()), kind) {
                    (Some(path), Kind::File) => {
                        files.push(File::stored(path, reader.clone(), location.join(name)))
                    }
                    (Some(_), Kind::Dir) if name != ".git" && depth < FOLDER_DEPTH => {
                        pending.push((written, depth + 1))
                    }
                    (Some(path), _) => others.push(path),
                    (None, _) => {
                        others.push(RelPath::new(path::uri_encoded(&written).to_string())?)
                    }
                }
            }
        }
        let skill = Skill::new(path::from_here(dir), Origin::Remote, files);
        let folder = Folder { skill, others };
        let is_only_debris = folder.extras(&Files::new()).next().is_none();
        Ok(if is_only_debris { Self::Vacant } else { Self::Folder(folder.into()) })
    }

    pub fn skill(&self) -> Option<&Skill> {
        match self {
            Self::Folder(folder) => Some(&folder.skill),
            _ => None,
        }
    }

    /// Whether it is exactly these files, give or take debris.
    pub fn holds(&self, files: &Files) -> bool {
        matches!(self, Self::Folder(folder) if folder.drift(files).is_empty())
    }
}

impl Folder {
    /// How the folder differs from `files`. A file that cannot be read counts as changed.
    pub fn drift(&self, files: &Files) -> Vec<Change> {
        let listed = files.iter().filter_map(|(path, digest)| {
            let kind = match self.skill.file(path) {
                Some(file) if file.digest().ok() == Some(*digest) => return None,
                None if !self.others.contains(path) => ChangeKind::Removed,
                _ => ChangeKind::Changed,
            };
            Some(Change { path: path.clone(), kind })
        });
        let extras =
            self.extras(files).map(|path| Change { path: path.clone(), kind: ChangeKind::Added });
        listed.chain(extras).collect()
    }

    fn extras(&self, files: &Files) -> impl Iterator<Item = &RelPath> {
        // A repository is debris to a skill, but may hold the only copy of someone's history.
        let disposable = |path: &str| path.split('/').any(|part| part != ".git" && is_debris(part));
        let all = self.skill.files().iter().map(|file| &file.path).chain(&self.others);
        all.filter(move |path| !files.contains_key(*path) && !disposable(path))
    }

    /// The refusal for a folder that should be `files` and is not, described as `what`.
    pub fn complaint(&self, what: &str, files: &Files) -> Error {
        let drift = self.drift(files);
        let converted = |change: &Change| {
            let sides = self.skill.file(&change.path).zip(files.get(&change.path));
            sides.is_some_and(|(file, digest)| manifest::only_line_ends_differ(file, *digest))
        };
        if drift.iter().all(converted) {
            let paths: Vec<_> = drift.iter().map(|change| change.path.as_str()).collect();
            let why = format!("only the line ends of {} differ", text::listed(&paths, 5));
            return Error::refused(why).with_help(manifest::LINE_END_HELP);
        }
        let drift: Vec<_> = drift.iter().map(Change::to_string).collect();
        Error::refused(format!("{what}: {}", text::listed(&drift, 5)))
            .with_help("move your changes elsewhere, or discard them with `skilter sync --force`")
    }
}
