//! The skills on offer at one moment, each with the bytes that its digests describe.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use rmcp::model::{self, SkillFrontmatter, SkillResource, SkillResources};

use super::spool::{Extent, Spool};
use super::upstream::Relay;
use crate::catalog;
use crate::digest::Digest;
use crate::error::{Error, Result};
use crate::manifest::{FileRecord, Record};
use crate::path::{self, RelPath, SKILL_FILE};
use crate::skill::{Origin, Skill};
use crate::uri;

/// A set of skills that never changes. A change makes a new shelf.
#[derive(Clone, Default)]
pub struct Shelf {
    /// By the path of their URIs.
    pub(super) skills: BTreeMap<String, Arc<Served>>,
    pub(super) problems: Vec<Problem>,
    /// No later shelf will differ, so clients may cache this one.
    pub(super) is_final: bool,
    pub(super) has_dynamic: bool,
}

/// Why something is not on the shelf as its source has it.
#[derive(Clone, Debug)]
pub struct Problem {
    /// A skill's name or a source's number: safe to tell any client.
    pub(crate) subject: String,
    pub(crate) error: Error,
    /// An earlier version is served in the meantime.
    pub kept: bool,
    /// It is not about one skill that is known by name, so it may hide any.
    pub is_broad: bool,
}

impl Problem {
    pub fn broad(subject: &str, error: Error, kept: bool) -> Self {
        Self { subject: subject.into(), error, kept, is_broad: true }
    }
}

/// One version of one skill.
pub(super) struct Served {
    /// Its URI's path, which ends with its name.
    pub path: String,
    pub record: Record,
    /// Its entry promises no digests.
    pub dynamic: bool,
    /// Whether a model may pick it unasked.
    pub invocable: bool,
    /// It is from this machine, not from a remote.
    pub is_local: bool,
    pub dir: Option<PathBuf>,
    content: Content,
    json: OnceLock<Box<str>>,
}

pub(super) enum Content {
    Held(Box<Skill>),
    /// An extent for each of the record's files.
    Spooled(Vec<Extent>),
    Relayed(Box<Relay>),
}

impl Shelf {
    /// A shelf of skills made for one request. Their entries say `"dynamic"`.
    pub fn dynamic(skills: impl IntoIterator<Item = Skill>) -> Result<Arc<Self>> {
        let mut shelf = Self::default();
        for skill in skills {
            shelf.insert(Served::of(&skill, Content::Held(skill.clone().into()), true)?);
        }
        Ok(Arc::new(shelf))
    }

    pub(crate) fn count(&self) -> usize {
        self.skills.len()
    }

    pub(crate) fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// Why a source's skills may be missing, if they may.
    pub(super) fn outage(&self) -> Option<Error> {
        let Problem { subject, .. } = self.problems.iter().find(|problem| problem.is_broad)?;
        Some(Error::refused(format!(
            "the server has trouble with {subject}; its log has the cause"
        )))
    }

    pub(super) fn insert(&mut self, skill: Arc<Served>) {
        self.has_dynamic |= skill.dynamic;
        self.skills.insert(skill.path.clone(), skill);
    }

    pub(super) fn has_same_skills(&self, other: &Self) -> bool {
        self.skills.values().map(Arc::as_ptr).eq(other.skills.values().map(Arc::as_ptr))
    }

    /// Each skill whose folder holds `path`, innermost first, with the rest of the path.
    pub(super) fn around<'a>(
        &'a self,
        path: &'a str,
    ) -> impl Iterator<Item = (&'a Arc<Served>, &'a str)> {
        let within = |(end, _)| Some((self.skills.get(&path[..end])?, &path[end + 1..]));
        path.rmatch_indices('/').filter_map(within)
    }

    /// The bytes of the file at `path`, if a skill has it.
    pub(super) async fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        for (skill, file) in self.around(path) {
            if let Some(bytes) = skill.read(file).await? {
                return Ok(Some(bytes));
            }
        }
        Ok(None)
    }

    pub(super) fn digest(&self, path: &str) -> Option<Digest> {
        self.around(path).find_map(|(skill, file)| Some(skill.file(file)?.1.digest))
    }
}

impl Served {
    /// Copies the bytes that `skill` has read, and so those that were linted, to the spool.
    pub fn spooled(skill: &Skill, spool: &Spool, dynamic: bool) -> Result<Arc<Self>> {
        let extents = skill.files().iter().map(|file| spool.keep(file.bytes()?));
        Self::of(skill, Content::Spooled(extents.collect::<Result<_>>()?), dynamic)
    }

    fn of(skill: &Skill, content: Content, dynamic: bool) -> Result<Arc<Self>> {
        let served = Self {
            invocable: catalog::is_invocable(skill),
            is_local: !matches!(skill.origin, Origin::Remote),
            dir: skill.dir().map(Into::into),
            ..Self::new(skill.name().to_owned(), Record::of(skill)?, content, dynamic)
        };
        served.checked()
    }

    pub fn new(path: String, record: Record, content: Content, dynamic: bool) -> Self {
        let invocable = record.frontmatter.as_ref().is_none_or(catalog::allows_invocation);
        Self {
            path,
            record,
            dynamic,
            invocable,
            is_local: false,
            dir: None,
            content,
            json: OnceLock::new(),
        }
    }

    /// Refuses an invalid entry, whichever lint rules are off: one would fail its whole page.
    pub fn checked(self) -> Result<Arc<Self>> {
        let invalid = |why: String| Error::refused(why).about(&self.record.root);
        if self.description().is_empty() {
            return Err(invalid("its frontmatter has no description".into()));
        }
        self.entry().validate().map_err(|why| invalid(why.to_string()))?;
        Ok(Arc::new(self))
    }

    pub fn uri(&self) -> String {
        uri::of(&self.path, SKILL_FILE)
    }

    pub fn description(&self) -> &str {
        let field = self.record.frontmatter.as_ref().and_then(|fields| fields.get("description"));
        field.and_then(|text| text.as_str()).unwrap_or_default()
    }

    /// What `skills/list` and `skills/get` say of it.
    pub fn entry(&self) -> model::Skill {
        let mut frontmatter = SkillFrontmatter::new(&self.record.name, self.description());
        frontmatter.extra = self.record.frontmatter.clone().unwrap_or_default();
        frontmatter.extra.retain(|key, _| key != "name" && key != "description");
        let resource = |file: &FileRecord| {
            SkillResource::new(uri::of(&self.path, &file.path), file.digest, file.size)
        };
        let resources = match self.dynamic {
            true => SkillResources::Dynamic,
            false => SkillResources::Files(self.record.files.iter().map(resource).collect()),
        };
        model::Skill::new(self.uri(), frontmatter, resources)
    }

    /// The entry as JSON, written once.
    pub fn entry_json(&self) -> &str {
        self.json.get_or_init(|| serde_json::json!(self.entry()).to_string().into())
    }

    fn file(&self, path: &str) -> Option<(usize, &FileRecord)> {
        let index = self.record.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok()?;
        Some((index, &self.record.files[index]))
    }

    pub async fn paths(&self) -> Result<Vec<RelPath>> {
        if let Content::Relayed(relay) = &self.content
            && let Some(paths) = Box::pin(relay.paths()).await?
        {
            return Ok(paths);
        }
        Ok(self.record.files.iter().map(|file| file.path.clone()).collect())
    }

    /// The size of the file at `path`, where that is promised.
    pub fn size(&self, path: &str) -> Option<u64> {
        self.file(path).filter(|_| !self.dynamic).map(|(_, file)| file.size)
    }

    /// The only way to a file's bytes. It looks `path` up, and never joins it to a folder.
    pub async fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let index = self.file(path).map(|(index, _)| index);
        match (&self.content, index) {
            (Content::Relayed(relay), _) => Box::pin(relay.read(path, index)).await,
            (Content::Held(skill), Some(index)) => Ok(Some(skill.files()[index].bytes()?.to_vec())),
            (Content::Spooled(extents), Some(index)) => extents[index].read().map(Some),
            (_, None) => Ok(None),
        }
    }

    /// Where SKILL.md is on this machine.
    pub fn location(&self) -> Option<String> {
        Some(path::slashed(&self.dir.as_ref()?.join(SKILL_FILE)))
    }
}
