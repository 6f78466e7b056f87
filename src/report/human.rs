//! Findings for a person: the source line, the cause and what to do.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use rayon::prelude::*;

use crate::finding::{Finding, Severity};
use crate::text::printable;

/// Draws each finding as a paragraph, `width` columns wide.
pub fn render(findings: &[&Finding], color: bool, width: usize) -> String {
    let renderer = if color { Renderer::styled() } else { Renderer::plain() }.term_width(width);
    let draw = |finding: &&Finding| draw(finding, &renderer) + "\n\n";
    if findings.len() < 64 {
        findings.iter().map(draw).collect()
    } else {
        findings.par_iter().map(draw).collect()
    }
}

fn draw(finding: &Finding, renderer: &Renderer) -> String {
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Info => Level::INFO,
    };
    let path = printable(&finding.path);
    let title = level.primary_title(printable(&finding.message)).id(finding.rule);
    // The snippet may be cut from a longer line, so it cannot be left to work out the column.
    let mut origin = Origin::path(path);
    if finding.snippet.is_some() {
        origin = origin.line(finding.region.line).char_column(finding.region.column);
    }
    let source = finding.snippet.as_ref().map(|snippet| {
        Snippet::source(&snippet.text)
            .line_start(finding.region.line)
            .annotation(AnnotationKind::Primary.span(snippet.span.clone()))
    });
    let fix = match &finding.fix {
        Some(fix) if fix.safe => " (--fix does this)",
        Some(_) => " (--unsafe-fixes does this)",
        None => "",
    };
    let help = Level::HELP.message(format!("{}{fix}", printable(&finding.help)));
    renderer.render(&[Group::with_title(title).element(origin).elements(source).element(help)])
}
