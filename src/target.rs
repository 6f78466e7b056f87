//! What each agent and host does with a skill: one table of dated, sourced facts.
//!
//! Only what a source states is here. Where a target is silent on a quirk, nothing is known
//! against it.

use crate::error::{Error, Result};
use crate::finding::Severity::{self, Error as Fails, Warning as Harms};
use crate::text;

/// An agent or host in which a skill has to work.
#[derive(Debug)]
pub struct Target {
    pub id: &'static str,
    pub title: &'static str,
    pub source: &'static str,
    /// When the facts were compiled.
    pub date: &'static str,
    /// Where the agent looks for a project's skills; hosts have no such folder.
    pub skills_dir: Option<&'static str>,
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

const fn field(key: &'static str, kind: Kind, doc: &'static str) -> Field {
    Field { key, kind, doc }
}

/// The fields of the Agent Skills specification.
pub const SPEC_FIELDS: &[Field] = &[
    field(
        "name",
        Kind::String,
        "The folder's name: up to 64 lowercase letters, digits and hyphens.",
    ),
    field(
        "description",
        Kind::String,
        "What the skill does and when to use it, in up to 1,024 characters.",
    ),
    field("license", Kind::String, "A licence's name, or the bundled file that holds it."),
    field(
        "compatibility",
        Kind::String,
        "What the environment must provide, in up to 500 characters.",
    ),
    field("metadata", Kind::Map, "Anything else, as a map of strings."),
    field("allowed-tools", Kind::StringOrList, "Tools that the skill may use without asking."),
];

const ARGUMENT_HINT: Field = field("argument-hint", Kind::String, "Shown after the slash command.");
const CONTEXT: Field =
    field("context", Kind::OneOf(&["fork"]), "`fork` runs the skill in a subagent.");
const PATHS: Field =
    field("paths", Kind::StringOrList, "Globs of the files that the skill is for.");
const USER_INVOCABLE: Field =
    field("user-invocable", Kind::Bool, "Whether it is offered as a slash command.");
const NO_MODEL: Field =
    field("disable-model-invocation", Kind::Bool, "Only the user may invoke the skill.");

const REFUSES: &str = "refuses the upload";
const DROPS: &str = "drops the skill without a message";
const SKIPS: &str = "skips the skill";

const ANTHROPIC_GUIDE: &str = "https://platform.claude.com/docs/en/build-with-claude/skills-guide";

const UNKNOWN: Target = Target {
    id: "",
    title: "",
    source: "",
    date: "2027-01-02",
    skills_dir: None,
    fields: &[],
    reactions: &[],
    tolerates: &[],
    max_files: None,
    max_bytes: None,
    catalog_chars: None,
    max_skill_file_bytes: None,
};

pub static TARGETS: [Target; 11] = {
    use Quirk::*;
    [
        Target {
            id: "mcp",
            title: "MCP",
            source: "https://github.com/modelcontextprotocol/ext-skills, and its official SDKs",
            reactions: &[
                (AmbiguousScalar, Harms, "clients that read it differently refuse the skill"),
                (NonStringMetadata, Harms, "servers on the official SDKs refuse the skill"),
            ],
            ..UNKNOWN
        },
        Target {
            id: "hasmcp",
            title: "HasMCP",
            source: "https://docs.hasmcp.com/features/agent-skills",
            reactions: &[
                (BinaryFile, Fails, "takes text files only"),
                (LongDescription, Fails, REFUSES),
                (TooLarge, Fails, REFUSES),
            ],
            max_files: Some(crate::limits::SKILL_FILES),
            max_bytes: Some(crate::limits::SKILL_BYTES),
            ..UNKNOWN
        },
        Target {
            id: "anthropic",
            title: "the Claude API",
            source: ANTHROPIC_GUIDE,
            reactions: &[
                (UnknownField, Fails, REFUSES),
                (VendorInName, Fails, REFUSES),
                (Markup, Fails, REFUSES),
                (LongDescription, Fails, REFUSES),
                (TooLarge, Fails, REFUSES),
            ],
            max_bytes: Some(30_000_000),
            ..UNKNOWN
        },
        Target {
            id: "claude-ai",
            title: "claude.ai",
            source: "https://platform.claude.com/docs/en/build-with-claude/skills-guide, and users' reports",
            reactions: &[
                (UnknownField, Fails, REFUSES),
                (VendorInName, Fails, REFUSES),
                (Markup, Fails, REFUSES),
                (LongDescription, Fails, REFUSES),
                (NestedSkill, Fails, REFUSES),
                (TooLarge, Fails, REFUSES),
            ],
            max_files: Some(200),
            max_bytes: Some(30_000_000),
            ..UNKNOWN
        },
        Target {
            id: "openai",
            title: "the OpenAI API",
            source: "https://developers.openai.com/api/docs/guides/tools-skills",
            reactions: &[
                (LongDescription, Fails, REFUSES),
                (NestedSkill, Fails, REFUSES),
                (TooLarge, Fails, REFUSES),
            ],
            max_files: Some(500),
            max_bytes: Some(50_000_000),
            ..UNKNOWN
        },
        Target {
            id: "claude-code",
            title: "Claude Code",
            source: "https://code.claude.com/docs/en/skills",
            date: "2026-08-22",
            skills_dir: Some(".claude/skills"),
            fields: &[
                field("when_to_use", Kind::String, "Added to the description in the listing."),
                ARGUMENT_HINT,
                field("arguments", Kind::StringOrList, "Names for the command's arguments."),
                field("disallowed-tools", Kind::StringOrList, "Tools that the skill may not use."),
                Field { kind: Kind::LooseBool, ..NO_MODEL },
                Field { kind: Kind::LooseBool, ..USER_INVOCABLE },
                field("model", Kind::String, "The model to run with, or `inherit`."),
                field(
                    "effort",
                    Kind::OneOf(&["low", "medium", "high", "xhigh", "max"]),
                    "The effort level.",
                ),
                CONTEXT,
                field("agent", Kind::String, "The kind of subagent, with `context: fork`."),
                field(
                    "background",
                    Kind::LooseBool,
                    "Whether a forked skill runs in the background.",
                ),
                field(
                    "shell",
                    Kind::OneOf(&["bash", "powershell"]),
                    "The shell for load-time commands.",
                ),
                field("hooks", Kind::Map, "Hooks that apply while the skill is active."),
                PATHS,
            ],
            reactions: &[
                (
                    InvalidYaml,
                    Fails,
                    "loads the skill without a description, so the model never picks it",
                ),
                (LongDescription, Harms, "cuts it at 1,536 characters"),
                (BadValue, Harms, "does not document this value"),
                (SyncedFolder, Fails, SKIPS),
                (LoadTimeCommand, Severity::Info, "runs it in a shell as the skill loads"),
            ],
            tolerates: &[Bom, MissingName, MissingDescription],
            ..UNKNOWN
        },
        Target {
            id: "codex",
            title: "Codex",
            source: "https://github.com/openai/codex, codex-rs/skills",
            skills_dir: Some(".agents/skills"),
            reactions: &[
                (Bom, Fails, SKIPS),
                (DuplicateKey, Fails, SKIPS),
                (MissingDescription, Fails, SKIPS),
                (LongDescription, Harms, "cuts it at 1,024 characters"),
                (MiscasedFile, Fails, DROPS),
                (LinkedSkillFile, Fails, DROPS),
                (
                    LongSkillFile,
                    Severity::Info,
                    "cuts it at 8,000 bytes when it comes from a plugin",
                ),
                (LongCatalog, Harms, "may list as few as 8,000 characters"),
            ],
            catalog_chars: Some(8_000),
            max_skill_file_bytes: Some(8_000),
            tolerates: &[SpaceAfterOpening, SpaceAfterClosing, MissingName, UnknownField, ListHint],
            ..UNKNOWN
        },
        Target {
            id: "copilot",
            title: "GitHub Copilot",
            source: "https://github.com/github/copilot-cli, its changelog and users' reports",
            skills_dir: Some(".github/skills"),
            fields: &[ARGUMENT_HINT, USER_INVOCABLE, NO_MODEL, CONTEXT],
            reactions: &[
                (ListHint, Fails, SKIPS),
                (BadValue, Harms, "does not document this value"),
                (LongDescription, Fails, SKIPS),
                (Markup, Harms, "removes it, in VS Code"),
                (LongCatalog, Harms, "lists about 15,000 characters"),
            ],
            catalog_chars: Some(15_000),
            tolerates: &[Bom, UnknownField],
            ..UNKNOWN
        },
        Target {
            id: "cursor",
            title: "Cursor",
            source: "https://cursor.com/docs/skills, as quoted by others",
            skills_dir: Some(".cursor/skills"),
            fields: &[
                PATHS,
                NO_MODEL,
                field("icon", Kind::Unknown, "The skill's icon."),
                field("color", Kind::Unknown, "The skill's colour."),
            ],
            reactions: &[(BadValue, Harms, "does not document this value")],
            ..UNKNOWN
        },
        Target {
            id: "gemini",
            title: "Gemini CLI",
            source: "@google/gemini-cli-core 0.61.0, src/skills",
            skills_dir: Some(".gemini/skills"),
            reactions: &[
                (Bom, Fails, DROPS),
                (SpaceAfterOpening, Fails, DROPS),
                (SpaceAfterClosing, Fails, "loads the skill with an empty body"),
                (MissingName, Fails, DROPS),
                (MissingDescription, Fails, DROPS),
                (MiscasedFile, Fails, DROPS),
            ],
            tolerates: &[LongDescription, UnknownField, ListHint, LinkedSkillFile],
            ..UNKNOWN
        },
        Target {
            id: "opencode",
            title: "OpenCode",
            source: "https://github.com/anomalyco/opencode, packages/opencode/src/skill",
            skills_dir: Some(".opencode/skills"),
            reactions: &[
                (InvalidYaml, Fails, SKIPS),
                (DuplicateKey, Fails, SKIPS),
                (MissingName, Fails, DROPS),
                (MissingDescription, Fails, "never offers the skill"),
                (MiscasedFile, Fails, DROPS),
            ],
            tolerates: &[
                Bom,
                SpaceAfterOpening,
                SpaceAfterClosing,
                LongDescription,
                UnknownField,
                ListHint,
            ],
            ..UNKNOWN
        },
    ]
};

impl Target {
    /// The target with this id, or an error that suggests one.
    pub fn named(id: &str) -> Result<&'static Self> {
        let ids = || TARGETS.iter().map(|target| target.id);
        TARGETS.iter().find(|target| target.id == id).ok_or_else(|| {
            let all = format!("the targets are {}", ids().collect::<Vec<_>>().join(", "));
            Error::failed(format!("unknown target `{id}`")).with_help(text::suggest(
                id,
                ids(),
                &all,
            ))
        })
    }

    pub fn reaction(&self, quirk: Quirk) -> Option<(Severity, &'static str)> {
        self.reactions.iter().find(|row| row.0 == quirk).map(|row| (row.1, row.2))
    }

    pub fn field(&self, key: &str) -> Option<&'static Field> {
        self.fields.iter().find(|field| field.key == key)
    }
}
