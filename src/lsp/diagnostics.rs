//! Findings as diagnostics, and their fixes as code actions.

use gen_lsp_types::{
    CodeAction, CodeActionKind, CodeActionParams, Diagnostic, DiagnosticSeverity, TextEdit, Uri,
    WorkspaceEdit,
};

use super::position::Lines;
use super::workspace::View;
use crate::finding::{self, Finding, Severity};
use crate::lint::Linter;
use crate::text::Span;

/// The kind of action that editors can run on save.
pub const FIX_ALL: &str = "source.fixAll.skilter";

/// The findings of each open file of the view's skill.
pub fn of_open_files(view: &View, linter: &Linter) -> Vec<(Uri, Vec<Diagnostic>)> {
    let findings = linter.check(&view.skill).findings;
    let of_file = |file: &str, text| {
        let lines = Lines::new(text);
        // A fault in a file as a whole, such as its name, would go unseen until that was opened.
        let shown_here = |finding: &&Finding| {
            finding.file == file || (finding.snippet.is_none() && View::is_skill_file(file))
        };
        findings.iter().filter(shown_here).map(|finding| diagnostic(finding, &lines)).collect()
    };
    view.open.iter().map(|(uri, file, text)| ((*uri).clone(), of_file(file, text))).collect()
}

fn diagnostic(finding: &Finding, lines: &Lines) -> Diagnostic {
    Diagnostic {
        range: lines.range(&finding.region.span),
        severity: Some(match finding.severity {
            Severity::Error => DiagnosticSeverity::Error,
            Severity::Warning => DiagnosticSeverity::Warning,
            Severity::Info => DiagnosticSeverity::Hint,
        }),
        code: Some(finding.rule.to_owned().into()),
        code_description: None,
        source: Some("skilter".into()),
        message: format!("{}\nhelp: {}", finding.message, finding.help).into(),
        tags: None,
        related_information: None,
        data: None,
    }
}

/// A quick fix for each finding on the lines asked about, and one action for all the safe fixes.
pub fn actions(view: &View, linter: &Linter, params: &CodeActionParams) -> Vec<CodeAction> {
    let wanted = |kind: &str| {
        let covers = |asked: &CodeActionKind| kind.starts_with(&asked.to_string());
        params.context.only.as_ref().is_none_or(|only| only.iter().any(covers))
    };
    let action = |title: &str, kind: &'static str, edits: Vec<(&Span, &str)>| {
        let edit = |(span, text): (_, &str)| TextEdit::new(view.lines.range(span), text.into());
        let changes = [(params.text_document.uri.clone(), edits.into_iter().map(edit).collect())];
        CodeAction {
            title: title.into(),
            kind: Some(CodeActionKind::new(kind)),
            edit: Some(WorkspaceEdit { changes: Some(changes.into()), ..Default::default() }),
            ..Default::default()
        }
    };
    let findings = linter.check(&view.skill).findings;
    let here = findings.iter().filter(|finding| finding.file == view.file);
    let fixable = here.filter_map(|finding| Some((finding, finding.fix.as_ref()?)));

    let mut actions = Vec::new();
    for (finding, fix) in fixable.clone().filter(|_| wanted("quickfix")) {
        let diagnostic = diagnostic(finding, &view.lines);
        let (found, asked) = (diagnostic.range, params.range);
        if found.start.line <= asked.end.line && asked.start.line <= found.end.line {
            let edits = fix.edits.iter().map(|edit| (&edit.region.span, &*edit.text)).collect();
            actions.push(CodeAction {
                diagnostics: Some(vec![diagnostic]),
                is_preferred: Some(fix.safe),
                ..action(&fix.title, "quickfix", edits)
            });
        }
    }
    let safe: Vec<_> = fixable.map(|(_, fix)| fix).filter(|fix| fix.safe).collect();
    if !safe.is_empty() && wanted(FIX_ALL) {
        let (fixed, _) = finding::apply(view.lines.text, safe);
        let whole = 0..view.lines.text.len();
        actions.push(action("Apply skilter's safe fixes", FIX_ALL, vec![(&whole, &fixed)]));
    }
    actions
}
