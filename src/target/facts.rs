//! The table itself. Only what a source states is here: where a target is silent on a quirk,
//! nothing is known against it.

use super::{Field, Kind, Quirk, Target};
use crate::finding::Severity::{self, Error as Fails, Warning as Harms};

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
