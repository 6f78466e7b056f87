//! Findings for a person: the source line, the cause and what to do.

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};
use rayon::prelude::*;

use crate::finding::{Finding, Region, Severity};
use crate::text::{self, printable};

/// Draws each finding as a paragraph. Its prose is wrapped only for a terminal, of `width` columns.
pub fn render(findings: &[&Finding], color: bool, width: Option<usize>) -> String {
    let renderer = if color { Renderer::styled() } else { Renderer::plain() };
    let renderer = renderer.term_width(width.unwrap_or(120));
    let draw = |finding: &&Finding| draw(finding, &renderer, width) + "\n\n";
    if findings.len() < 64 {
        findings.iter().map(draw).collect()
    } else {
        findings.par_iter().map(draw).collect()
    }
}

fn draw(finding: &Finding, renderer: &Renderer, width: Option<usize>) -> String {
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Info => Level::INFO,
    };
    let path = printable(&finding.path);
    let fitted = |prose: &str, indent: usize| match width {
        Some(width) => text::wrapped(&printable(prose), width.saturating_sub(indent).max(30)),
        None => printable(prose).into_owned(),
    };
    let label = format!("{}[{}]: ", finding.severity, finding.rule);
    let title = level.primary_title(fitted(&finding.message, label.len())).id(finding.rule);
    let Region { line, column, .. } = finding.region;
    let place: Element = match &finding.snippet {
        None => Origin::path(&*path).into(),
        Some(snippet) => {
            let underline = AnnotationKind::Primary.span(snippet.span.clone());
            let source = Snippet::source(&snippet.text).path(&*path).line_start(line);
            source.annotation(underline).into()
        }
    };
    let fix = match &finding.fix {
        Some(fix) if fix.safe => " (--fix does this)",
        Some(_) => " (--unsafe-fixes does this)",
        None => "",
    };
    let help =
        Level::HELP.message(fitted(&format!("{}{fix}", finding.help), "1234 = help: ".len()));
    let drawn = renderer.render(&[Group::with_title(title).element(place).element(help)]);
    // The renderer counts columns in the snippet, which may be cut from a longer line.
    let counted = finding
        .snippet
        .as_ref()
        .map_or(column, |snippet| snippet.text[..snippet.span.start].chars().count() + 1);
    drawn.replacen(&format!("{path}:{line}:{counted}"), &format!("{path}:{line}:{column}"), 1)
}
