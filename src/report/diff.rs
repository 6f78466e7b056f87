//! How two versions of a skill or of a file differ, line by line.

use std::fmt::Write;
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use similar::TextDiff;

use crate::error::Result;
use crate::manifest::Change;
use crate::rules::redact;
use crate::skill::Skill;
use crate::text::printable;

/// The [`unified`] diff of each file in `changes`.
pub fn render(old: &Skill, new: &Skill, changes: &[Change], color: bool) -> Result<String> {
    let diff = |Change { path, .. }: &Change| {
        let [before, after] =
            [old, new].map(|skill| skill.file(path).map_or(Ok(Some("")), |file| file.text()));
        let (a, b) = (format!("a/{path}"), format!("b/{path}"));
        Ok(match (before?, after?) {
            (Some(before), Some(after)) => unified(&a, &b, before, after, color),
            _ => format!("Binary files {} and {} differ\n", printable(&a), printable(&b)),
        })
    };
    changes.iter().map(diff).collect()
}

/// The diff with its `---` and `+++` lines. Credentials are masked and control characters spelled
/// out; short of those, it is a patch.
pub fn unified(old_path: &str, new_path: &str, old: &str, new: &str, color: bool) -> String {
    let (old, new) = (redact(old), redact(new));
    // Past the deadline the diff is still right, only longer than it need be.
    let diff = TextDiff::configure().timeout(Duration::from_secs(1)).diff_lines(&*old, &*new);
    let patch = diff.unified_diff().header(&printable(old_path), &printable(new_path)).to_string();
    let mut shown = String::with_capacity(patch.len());
    for (index, line) in patch.split_terminator('\n').enumerate() {
        let style = match line.as_bytes().first() {
            _ if !color => Style::new(),
            _ if index < 2 => Style::new().bold(),
            Some(b'+') => AnsiColor::Green.on_default(),
            Some(b'-') => AnsiColor::Red.on_default(),
            Some(b'@') => AnsiColor::Cyan.on_default(),
            _ => Style::new(),
        };
        let (line, end) = line.strip_suffix('\r').map_or((line, "\n"), |line| (line, "\r\n"));
        let line = line.split('\t').map(printable).collect::<Vec<_>>().join("\t");
        let _ = write!(shown, "{style}{line}{style:#}{end}");
    }
    shown
}
