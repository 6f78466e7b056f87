//! How two versions of a skill differ, line by line.

use std::time::Duration;

use anstyle::{AnsiColor, Style};
use similar::TextDiff;

use crate::error::Result;
use crate::manifest::Change;
use crate::skill::Skill;
use crate::text::printable;

/// A unified diff of the files in `changes`, safe for a terminal.
pub fn render(old: &Skill, new: &Skill, changes: &[Change], color: bool) -> Result<String> {
    let mut diff = String::new();
    for Change { path, .. } in changes {
        let sides =
            [old, new].map(|skill| skill.file(path).map_or(Ok(Some("")), |file| file.text()));
        let [before, after] = sides;
        let (Some(before), Some(after)) = (before?, after?) else {
            diff += &format!("Binary files a/{path} and b/{path} differ\n");
            continue;
        };
        // Past the deadline the diff is longer than it need be, but still right.
        let lines = TextDiff::configure().timeout(Duration::from_secs(1)).diff_lines(before, after);
        diff +=
            &lines.unified_diff().header(&format!("a/{path}"), &format!("b/{path}")).to_string();
    }
    let styled = |line: &str| {
        let style = match line.bytes().next().filter(|_| color) {
            Some(b'+') => AnsiColor::Green.on_default(),
            Some(b'-') => AnsiColor::Red.on_default(),
            Some(b'@') => AnsiColor::Cyan.on_default(),
            _ => Style::new(),
        };
        let line: Vec<_> = line.split('\t').map(printable).collect();
        format!("{style}{}{style:#}\n", line.join("\t"))
    };
    Ok(diff.split_terminator('\n').map(styled).collect())
}
