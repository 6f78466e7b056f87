//! Workflow commands, which GitHub Actions turns into annotations.

use crate::finding::{Finding, Region, Severity};
use crate::text::printable;

pub fn render(findings: &[&Finding]) -> String {
    findings.iter().map(|finding| command(finding)).collect()
}

fn command(finding: &Finding) -> String {
    let level = match finding.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info => "notice",
    };
    let Region { line, column, end_line, end_column, .. } = finding.region;
    let path = printable(&finding.path);
    let mut place = format!("file={},line={line},endLine={end_line}", property(&path));
    // GitHub takes columns only within one line.
    if line == end_line && column < end_column {
        place += &format!(",col={column},endColumn={end_column}");
    }
    // The log shows the message alone, so that repeats the place.
    let message = data(&format!("{path}:{line}:{column}: {}", super::described(finding, "\n")));
    format!("::{level} title=skilter ({}),{place}::{message}\n", finding.rule)
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
