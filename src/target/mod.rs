//! What each agent and host does with a skill: one table of dated, sourced facts.

mod facts;

pub use facts::{SPEC_FIELDS, TARGETS};

use crate::error::{Error, Result};
use crate::finding::Severity;
use crate::text;

/// An agent or host in which a skill has to work.
#[derive(Debug)]
pub struct Target {
    pub id: &'static str,
    pub title: &'static str,
    pub source: &'static str,
    /// When the facts were compiled.
    pub date: &'static str,
    /// The frontmatter fields that it reads beside the specification's.
    pub fields: &'static [Field],
    /// What it does about each quirk, completing a sentence that starts with its title.
    pub reactions: &'static [(Quirk, Severity, &'static str)],
    /// The quirks that it is known to take in its stride.
    pub tolerates: &'static [Quirk],
    pub max_files: Option<usize>,
    pub max_bytes: Option<u64>,
    /// The characters of names and descriptions that it shows the model, at the least.
    pub catalog_chars: Option<usize>,
    /// The bytes of SKILL.md that it is sure to load.
    pub max_skill_file_bytes: Option<usize>,
}

/// Something about a skill that targets treat differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quirk {
    Bom,
    SpaceAfterOpening,
    SpaceAfterClosing,
    InvalidYaml,
    DuplicateKey,
    MissingName,
    MissingDescription,
    LongDescription,
    MiscasedFile,
    LinkedSkillFile,
    UnknownField,
    ListHint,
    BadValue,
    AmbiguousScalar,
    NonStringMetadata,
    VendorInName,
    SyncedFolder,
    Markup,
    NestedSkill,
    BinaryFile,
    TooLarge,
    LongSkillFile,
    LongCatalog,
    LoadTimeCommand,
}

impl Quirk {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Bom => "a byte order mark",
            Self::SpaceAfterOpening => "space after the opening `---`",
            Self::SpaceAfterClosing => "space after the closing `---`",
            Self::InvalidYaml => "invalid YAML",
            Self::DuplicateKey => "a field given twice",
            Self::MissingName => "no name",
            Self::MissingDescription => "no description",
            Self::LongDescription => "a description over 1,024 characters",
            Self::MiscasedFile => "`skill.md` in lower case",
            Self::LinkedSkillFile => "a SKILL.md that is a link",
            Self::UnknownField => "a field beyond the specification's six",
            Self::ListHint => "`argument-hint: [file]`",
            Self::BadValue => "a wrong value in one of its own fields",
            Self::AmbiguousScalar => "a value that YAML readers disagree on",
            Self::NonStringMetadata => "metadata that is not a string",
            Self::VendorInName => "`claude` or `anthropic` in the name",
            Self::SyncedFolder => "the name `synced`",
            Self::Markup => "a tag in the description",
            Self::NestedSkill => "a second SKILL.md",
            Self::BinaryFile => "a binary file",
            Self::TooLarge => "too many files or bytes",
            Self::LongSkillFile => "a long SKILL.md",
            Self::LongCatalog => "many long descriptions",
            Self::LoadTimeCommand => "a load-time command",
        }
    }
}

/// A frontmatter field.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub key: &'static str,
    pub kind: Kind,
    pub doc: &'static str,
}

/// The values that a field takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    String,
    StringOrList,
    Bool,
    /// Also yes, no, on, off, 1 and 0.
    LooseBool,
    OneOf(&'static [&'static str]),
    Map,
    Unknown,
}

impl Target {
    /// The target with this id, or an error that suggests one.
    pub fn named(id: &str) -> Result<&'static Self> {
        if let Some(target) = TARGETS.iter().find(|target| target.id == id) {
            return Ok(target);
        }
        let ids = TARGETS.each_ref().map(|target| target.id);
        let help = text::suggest(id, ids, &format!("the targets are {}", ids.join(", ")));
        Err(Error::failed(format!("unknown target `{id}`")).with_help(help))
    }

    pub fn reaction(&self, quirk: Quirk) -> Option<(Severity, &'static str)> {
        self.reactions.iter().find(|row| row.0 == quirk).map(|row| (row.1, row.2))
    }

    pub fn field(&self, key: &str) -> Option<&'static Field> {
        self.fields.iter().find(|field| field.key == key)
    }
}

/// The specification's field of this name.
pub fn spec_field(key: &str) -> Option<&'static Field> {
    SPEC_FIELDS.iter().find(|field| field.key == key)
}

/// The targets that read `key` as a field of their own.
pub fn readers(key: &str) -> impl Iterator<Item = &'static Target> {
    TARGETS.iter().filter(move |target| target.field(key).is_some())
}
