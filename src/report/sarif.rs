//! SARIF 2.1.0, for code scanning.

use serde_json::{Value, json};
use url::Url;

use super::fingerprint::Fingerprints;
use crate::finding::{Edit, Finding, Region, Severity};
use crate::path;
use crate::rules::{RULES, Rule};
use crate::text::printable;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

/// The log of one run. `errors` say what could not be checked.
pub fn render(findings: &[&Finding], errors: &[String]) -> Value {
    let notice = |error: &String| json!({"level": "error", "message": text(&printable(error))});
    let mut fingerprints = Fingerprints::default();
    let results = findings.iter().map(|f| result(f, &fingerprints.next(f, &f.path)));
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "skilter",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": RULES.iter().map(|rule| descriptor(rule)).collect::<Value>(),
            }},
            "invocations": [{
                "executionSuccessful": errors.is_empty(),
                "toolExecutionNotifications": errors.iter().map(notice).collect::<Value>(),
            }],
            "columnKind": "unicodeCodePoints",
            "results": results.collect::<Value>(),
        }],
    })
}

fn descriptor(rule: &Rule) -> Value {
    json!({
        "id": rule.id,
        "shortDescription": text(rule.summary),
        "fullDescription": text(rule.summary),
        "help": text(rule.explanation),
        "defaultConfiguration": {"level": level(rule.severity)},
        "properties": {"tags": [rule.group]},
    })
}

fn result(finding: &Finding, fingerprint: &str) -> Value {
    let artifact = json!({"uri": uri(&finding.path)});
    let location = json!({"artifactLocation": artifact, "region": region(&finding.region)});
    let mut result = json!({
        "ruleId": finding.rule,
        "ruleIndex": RULES.iter().position(|rule| rule.id == finding.rule),
        "level": level(finding.severity),
        "message": text(&super::described(finding, "\n")),
        "locations": [{"physicalLocation": location}],
        "partialFingerprints": {"skilter/v1": fingerprint},
    });
    if let Some(fix) = finding.fix.as_ref().filter(|fix| fix.safe) {
        let replace = |edit: &Edit| {
            let content = json!({"text": edit.text});
            json!({"deletedRegion": deleted(&edit.region), "insertedContent": content})
        };
        let replacements: Value = fix.edits.iter().map(replace).collect();
        result["fixes"] = json!([{
            "description": text(&printable(&fix.title)),
            "artifactChanges": [{"artifactLocation": artifact, "replacements": replacements}],
        }]);
    }
    result
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info => "note",
    }
}

fn region(region: &Region) -> Value {
    json!({
        "startLine": region.line,
        "startColumn": region.column,
        "endLine": region.end_line,
        "endColumn": region.end_column,
    })
}

/// Columns do not count a byte order mark, so only bytes can say to remove one.
fn deleted(edited: &Region) -> Value {
    let has_width = (edited.line, edited.column) != (edited.end_line, edited.end_column);
    if has_width || edited.span.is_empty() {
        return region(edited);
    }
    json!({"byteOffset": edited.span.start, "byteLength": edited.span.len()})
}

fn uri(path: &str) -> String {
    Url::from_file_path(path).map_or_else(|()| path::uri_encoded(path).to_string(), String::from)
}

/// In a message, `{0}` is a placeholder and `[a](b)` a link.
fn text(text: &str) -> Value {
    let mut text = text.replace('{', "{{").replace('}', "}}");
    if text.contains("](") {
        text = text.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]");
    }
    json!({"text": text})
}
