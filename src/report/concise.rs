//! One line a finding, in the shape that compilers use and editors can jump to.

use crate::finding::Finding;
use crate::text::printable;

pub fn render(findings: &[&Finding]) -> String {
    let line = |Finding { path, region, severity, rule, message, .. }: &&Finding| {
        let (path, message) = (printable(path), printable(message));
        format!("{path}:{}:{}: {severity}[{rule}]: {message}\n", region.line, region.column)
    };
    findings.iter().map(line).collect()
}
