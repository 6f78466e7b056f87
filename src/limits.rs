//! Every limit on size, nesting and time. docs/limits.md lists them for users.

use std::time::Duration;

pub const MIB: u64 = 1024 * 1024;

// What the specification and the MCP Skills extension allow. Lint reports a skill past these.
pub const NAME_CHARS: usize = 64;
pub const DESCRIPTION_CHARS: usize = 1024;
pub const COMPATIBILITY_CHARS: usize = 500;
pub const PATH_CHARS: usize = 512;
pub const SKILL_FILES: usize = 512;
pub const SKILL_BYTES: u64 = 16 * MIB;

// Hosting services, over HTTP.
pub const REPLY_BYTES: u64 = 100 * MIB;
/// Of the replies that are larger, MCP's too, one arrives at a time.
pub const SMALL_REPLY_BYTES: u64 = 3 * MIB;
pub const PAGES: usize = 2_000;
pub const REDIRECTS: usize = 5;
pub const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// The wait for a reply to begin, or to go on.
pub const SILENCE_TIMEOUT: Duration = Duration::from_secs(60);
/// An upload's size adds to that wait, at this many bytes a second.
pub const SLOWEST_UPLOAD: u64 = 64 * 1024;
pub const TRANSFER_TIMEOUT: Duration = Duration::from_secs(600);
pub const ATTEMPTS: u32 = 4;
pub const THROTTLED_ATTEMPTS: u32 = 6;
/// The pause before the second attempt, which doubles with each.
pub const FIRST_BACKOFF: Duration = Duration::from_millis(250);
/// The longest `Retry-After` that is waited out.
pub const LONGEST_WAIT: Duration = Duration::from_secs(120);

/// Skills handed to a thread at a time. They differ so much in size that longer runs idle a core.
pub const SKILLS_PER_TASK: usize = 4;

// What skilter reads at all, whichever rules are switched off.
pub const READ_BYTES: u64 = 64 * MIB;
pub const FOLDER_DEPTH: usize = 128;
/// The target of a link in git, and the links on the way to one file. Both are as in Linux.
pub const LINK_BYTES: u64 = 4096;
pub const LINK_HOPS: usize = 40;
pub const FRONTMATTER_BYTES: usize = 64 * 1024;
pub const FRONTMATTER_DEPTH: usize = 32;
/// Bytes that aliases may add to a frontmatter.
pub const ALIAS_BYTES: usize = 256 * 1024;
pub const ARCHIVE_BYTES: u64 = 96 * MIB;
pub const ARCHIVE_ENTRIES: usize = 20_000;
/// Applies to what an archive unpacks to beyond `SKILL_BYTES`, so any valid skill reads back.
pub const ARCHIVE_RATIO: u64 = 100;
/// A lock, manifest, baseline or file of state.
pub const RECORD_BYTES: u64 = 128 * MIB;
/// skilter.toml, or a file of patterns to ignore.
pub const SETTINGS_BYTES: u64 = MIB;
/// The largest file that is parsed as Markdown.
pub const MARKDOWN_BYTES: usize = 2 * MIB as usize;
/// Places in one skill that a rule keeps track of, and links that are checked in one file.
pub const NOTES_PER_RULE: usize = 20_000;
/// Findings of one rule and severity in one skill; the last one counts the rest.
pub const FINDINGS_PER_RULE: usize = 100;

// MCP servers, as a client.
/// A file of `SKILL_BYTES` can take six times that as escaped JSON.
pub const MCP_REPLY_BYTES: usize = 100 * MIB as usize;
pub const MCP_PAGES: usize = 2_000;
pub const MCP_ITEMS: usize = 250_000;
/// Requests that await a reply from one server.
pub const MCP_REQUESTS: usize = 32;
/// The wait for a reply, unless SKILTER_TIMEOUT gives another.
pub const MCP_TIMEOUT: Duration = Duration::from_secs(30);
/// Lines that a child process may write without replying.
pub const STRAY_LINES: usize = 10_000;
/// How much of a child's stderr is kept for an error.
pub const STDERR_BYTES: usize = 2048;
/// The time that a child has to end by itself.
pub const CHILD_EXIT: Duration = Duration::from_secs(1);
pub const LOGIN_WAIT: Duration = Duration::from_secs(300);

// Watching files.
/// The pause in writing that ends a batch of changes.
pub const WATCH_QUIET: Duration = Duration::from_millis(80);
/// The longest that a batch waits for that pause.
pub const WATCH_DELAY: Duration = Duration::from_millis(500);
/// Between scans, where the system has no watches left.
pub const WATCH_POLL: Duration = Duration::from_millis(500);

// Serving.
pub const SKILLS_PER_PAGE: usize = 50;
/// Large, because many clients read only the first page of resources.
pub const RESOURCES_PER_PAGE: usize = 1000;
pub const REQUEST_BYTES: usize = MIB as usize;
/// A request to a writable server, which holds the largest skill in base64.
pub const UPLOAD_BYTES: usize = 24 * MIB as usize;
/// How long clients may cache what cannot change while the server runs.
pub const FINAL_TTL_MS: u64 = 60_000;
pub const SPOOL_SEGMENT_BYTES: u64 = 16 * MIB;
pub const SCRIPT_SECONDS: u64 = 30;
/// For each of stdout and stderr.
pub const SCRIPT_OUTPUT_BYTES: u64 = MIB;
pub const SCRIPTS_AT_ONCE: u32 = 4;
/// How long local skills wait, at the start, for the remotes' first listings.
pub const UPSTREAM_START: Duration = Duration::from_secs(3);
/// The least and the most time between two listings of a remote.
pub const UPSTREAM_REST: Duration = Duration::from_secs(1);
pub const UPSTREAM_POLL: Duration = Duration::from_secs(30);
pub const SHUTDOWN_GRACE: Duration = Duration::from_secs(2);
