//! Credentials of exact, known shapes: finding them, and masking them wherever text is shown.

use std::borrow::Cow;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};

use super::Part::File;
use super::{Check, Group, Notes, Rule, Subject};
use crate::digest::Digest;
use crate::finding::Severity;
use crate::limits::MIB;
use crate::skill::{LeftOut, Reason};
use crate::text::Span;

struct Shape {
    what: &'static str,
    prefix: &'static str,
    /// What may follow the prefix beside ASCII letters and digits.
    extra: &'static str,
    length: RangeInclusive<usize>,
}

const fn shape(
    what: &'static str,
    prefix: &'static str,
    extra: &'static str,
    length: RangeInclusive<usize>,
) -> Shape {
    Shape { what, prefix, extra, length }
}

const PRIVATE_KEY: &str = "PRIVATE KEY-----";
/// The middle of OpenAI's older keys, whose own prefix ends too many words to search for.
const OPENAI_MARK: &str = "T3BlbkFJ";

const SHAPES: &[Shape] = &[
    shape("a GitHub token", "ghp_", "", 36..=36),
    shape("a GitHub token", "gho_", "", 36..=36),
    shape("a GitHub token", "ghu_", "", 36..=36),
    shape("a GitHub token", "ghs_", "", 36..=36),
    shape("a GitHub token", "ghr_", "", 36..=76),
    shape("a GitHub token", "github_pat_", "_", 82..=82),
    shape("a GitLab token", "glpat-", "_-", 20..=300),
    shape("an AWS access key", "AKIA", "", 16..=16),
    shape("an AWS access key", "ASIA", "", 16..=16),
    shape("an Anthropic API key", "sk-ant-", "_-", 80..=200),
    shape("an OpenAI API key", "sk-proj-", "_-", 48..=300),
    shape("an OpenAI API key", "sk-svcacct-", "_-", 48..=300),
    shape("an OpenAI API key", "sk-admin-", "_-", 48..=300),
    shape("an OpenAI API key", OPENAI_MARK, "", 20..=20),
    shape("a Slack token", "xoxb-", "-", 40..=200),
    shape("a Slack token", "xoxp-", "-", 40..=200),
    shape("a Slack webhook", "hooks.slack.com/services/T", "/", 42..=60),
    shape("a Google API key", "AIza", "_-", 35..=35),
    shape("a Stripe key", "sk_live_", "", 24..=250),
    shape("a Stripe key", "rk_live_", "", 24..=250),
    shape("an npm token", "npm_", "", 36..=36),
    shape("a PyPI token", "pypi-AgEIcHlwaS5vcmc", "_-", 50..=1000),
    shape("a Hugging Face token", "hf_", "", 34..=34),
    // Source code and comments put marks of their own between a key's lines.
    shape("a private key", PRIVATE_KEY, "+/=\\ \t\r\n\"',#>*", 60..=16_000),
];

/// One pass finds every prefix. This automaton is the quickest to build, and its prefilter does the work.
static PREFIXES: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
    let mut builder = AhoCorasick::builder();
    builder.match_kind(MatchKind::LeftmostFirst).kind(Some(AhoCorasickKind::NoncontiguousNFA));
    builder.build(SHAPES.iter().map(|shape| shape.prefix)).ok()
});

/// Each credential in `source`: what it is, where it starts, and its secret part.
fn find(source: &str) -> impl Iterator<Item = (&'static str, usize, Span)> {
    PREFIXES.iter().flat_map(move |prefixes| prefixes.find_iter(source)).filter_map(move |hit| {
        let shape = &SHAPES[hit.pattern().as_usize()];
        let (before, rest) = (&source[..hit.start()], &source.as_bytes()[hit.end()..]);
        let fits =
            |byte: &&u8| byte.is_ascii_alphanumeric() || shape.extra.as_bytes().contains(byte);
        let length = rest.iter().take(shape.length.end() + 1).take_while(fits).count();
        let mut secret = hit.end()..hit.end() + length;
        let mut start = hit.start();
        let body = &source[secret.clone()];
        let is_real = match shape.prefix {
            PRIVATE_KEY => {
                let is_between = |c: char| !c.is_ascii_alphanumeric() && !"+/=".contains(c);
                let longest = body.split(is_between).max_by_key(|line| line.len());
                // A key's header has runs of zero bits, so only words and truncation give a sample away.
                let is_opening =
                    before.rsplit("-----").next().is_some_and(|label| label.starts_with("BEGIN"));
                is_opening
                    && longest?.len() >= 60
                    && variety(body) > 30
                    && rest.get(length) != Some(&b'.')
            }
            OPENAI_MARK => {
                start = start
                    .checked_sub(23)
                    .filter(|&at| source.as_bytes()[at..].starts_with(b"sk-"))?;
                secret.start = start + 3;
                !is_placeholder(body)
            }
            _ => {
                let is_word = before.ends_with(|c: char| c.is_ascii_alphanumeric())
                    && !before.ends_with("\\n");
                let is_upper =
                    !shape.what.contains("AWS") || !body.contains(|c: char| c.is_ascii_lowercase());
                // Inside base64, any short prefix turns up by chance.
                let is_blob =
                    matches!(rest.get(length), Some(b'+' | b'=')) || before.ends_with('+');
                !is_word && is_upper && !is_blob && !is_placeholder(body)
            }
        };
        (is_real && shape.length.contains(&length)).then_some((shape.what, start, secret))
    })
}

/// How many different ASCII characters `text` has.
fn variety(text: &str) -> u32 {
    text.bytes().fold(0_u128, |seen, byte| seen | 1 << (byte & 127)).count_ones()
}

/// Whether a person typed this in place of random characters.
fn is_placeholder(body: &str) -> bool {
    const WORDS: [&str; 11] = [
        "example",
        "your",
        "xxxx",
        "dummy",
        "fake",
        "sample",
        "placeholder",
        "redacted",
        "replace",
        "secret",
        "token",
    ];
    let lower = body.to_ascii_lowercase();
    // Slack's tokens begin with ids, in which runs of digits mean nothing.
    let random =
        lower.trim_start_matches(|c: char| lower.len() > 39 && (c.is_ascii_digit() || c == '-'));
    // Six characters that repeat, or count up as in `abcdef`.
    let steps = |step: u8| {
        let is_run = |run: &[u8]| run.windows(2).all(|pair| pair[0].wrapping_add(step) == pair[1]);
        random.as_bytes().windows(6).any(is_run)
    };
    WORDS.iter().any(|word| lower.contains(word)) || steps(0) || steps(1) || variety(body) < 8
}

/// `text` with each credential's secret part starred out, byte for byte.
pub fn redact(text: &str) -> Cow<'_, str> {
    find(text).fold(text.into(), |mut masked, (_, _, secret)| {
        let stars: String = text[secret.clone()]
            .bytes()
            .map(|b| if b.is_ascii_whitespace() { b as char } else { '*' })
            .collect();
        masked.to_mut().replace_range(secret, &stars);
        masked
    })
}

/// The kind of the first credential in a file of any encoding. One stray byte must not hide a leak.
fn find_in_bytes(bytes: &[u8]) -> Option<&'static str> {
    let is_utf16 = matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]);
    let narrowed =
        is_utf16.then(|| bytes.iter().copied().filter(|byte| *byte != 0).collect::<Vec<_>>());
    let bytes = narrowed.as_deref().unwrap_or(bytes);
    // Only the surroundings of a prefix are decoded: most of these files are large and not text.
    PREFIXES.as_ref()?.find_iter(bytes).take(1000).find_map(|hit| {
        let around = &bytes[hit.start().saturating_sub(64)..bytes.len().min(hit.end() + 4096)];
        find(&String::from_utf8_lossy(around)).next().map(|(what, ..)| what)
    })
}

/// An env file is no part of the skill, but whoever gets the repository or archive has it.
fn check_env_files(subject: &Subject, notes: &mut Notes) {
    let Some(place) = subject.skill.place() else { return };
    let left_out = subject.skill.left_out.iter();
    for LeftOut { path, .. } in left_out.filter(|entry| entry.reason == Reason::Env) {
        let file = place.dir.join(path);
        let is_tracked =
            || place.repo.as_ref().is_some_and(|repo| repo.tracks(&file).unwrap_or(false));
        if place.tree.is_disk() && !is_tracked() {
            continue;
        }
        let bytes = place.tree.read(&file, MIB).map(|(bytes, _)| bytes).unwrap_or_default();
        let holds = find_in_bytes(&bytes);
        let what = holds.map_or("may hold secrets".into(), |what| format!("holds {what}"));
        let help = "take it out with `git rm --cached`, ignore it, and revoke what it held";
        let note = notes
            .add(format!("`{path}` is committed or archived with the skill, and {what}"), help);
        note.file(path).severity = holds.is_none().then_some(Severity::Warning);
    }
}

pub static EXPOSED_SECRET: Rule = Rule {
    id: "exposed-secret",
    group: Group::Safety,
    severity: Severity::Error,
    summary: "A file holds a credential or private key",
    explanation: "Whoever gets the skill gets the credential. Only exact shapes count (GitHub, GitLab, AWS, Anthropic, \
        OpenAI, Slack, Google, Stripe, npm, PyPI, Hugging Face, and PEM keys with a body), placeholders pass, and \
        no finding, diff or list shows the secret. A `.env` that git tracks is reported too, as a warning if it holds no known shape.",
    bad: &[File("scripts/go.sh", "TOKEN=ghp_«q7Zk2Lw9R×4»\n")],
    good: &[File("scripts/go.sh", "TOKEN=ghp_«x×36»\n")],
    check: Check::Each(|subject, notes| {
        let help = "revoke it, and have the skill read it from the environment";
        for (file, source) in subject.texts() {
            for (what, start, secret) in find(source) {
                notes
                    .add(format!("here is {what}"), help)
                    .file(&file.path)
                    .at(&(start..secret.end))
                    .unquoted = Some(Digest::of(source[secret.clone()].as_bytes()));
            }
        }
        for (file, _) in subject.files().filter(|(_, text)| text.is_none()) {
            if let Some(what) = file.bytes().ok().and_then(|bytes| find_in_bytes(bytes)) {
                notes.add(format!("`{}` holds {what}", file.path), help).file(&file.path);
            }
        }
        check_env_files(subject, notes);
    }),
};
