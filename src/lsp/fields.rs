//! Completion and hover in frontmatter, from the table of targets.

use gen_lsp_types::{
    CompletionItem, CompletionItemKind, Contents, Documentation, Hover, MarkupContent, MarkupKind,
};

use super::workspace::View;
use crate::skill::Document;
use crate::target::{self, Field, Kind, Quirk, SPEC_FIELDS, TARGETS, Target};
use crate::text;

/// The frontmatter's keys or a key's values, if `offset` is in it.
pub fn complete(view: &View, targets: &[&Target], offset: usize) -> Option<Vec<CompletionItem>> {
    let document = frontmatter_at(view, offset)?;
    let line = text::line_at(view.lines.text, offset);
    let typed = &view.lines.text[line.start..offset];
    if typed.starts_with([' ', '\t', '#']) {
        return Some(Vec::new());
    }
    if let Some((key, value)) = typed.split_once(':') {
        let span = offset - value.trim_start().len()..offset;
        let space = if value.is_empty() { " " } else { "" };
        let values = match offered(targets).find(|field| field.key == key)?.kind {
            Kind::OneOf(values) => values.to_vec(),
            Kind::Bool | Kind::LooseBool => vec!["true", "false"],
            _ if key == "name" => view.skill.folder.as_deref().into_iter().collect(),
            _ => Vec::new(),
        };
        let item = |value| {
            view.completion(value, CompletionItemKind::Value, &span, format!("{space}{value}"))
        };
        return Some(values.into_iter().map(item).collect());
    }
    let colon = view.lines.text[offset..line.end.max(offset)].find(':');
    let span = line.start..offset + colon.unwrap_or(0);
    let is_taken = |key| document.field(key).is_some_and(|set| set.key_span.start != line.start);
    let mut items: Vec<CompletionItem> = Vec::new();
    for field in offered(targets).filter(|field| !is_taken(field.key)) {
        if items.iter().all(|item| item.label != field.key) {
            let text = format!("{}{}", field.key, if colon.is_some() { "" } else { ": " });
            items.push(CompletionItem {
                detail: Some(readers(field.key)),
                documentation: Some(Documentation::MarkupContent(page(field, targets))),
                sort_text: Some(format!("{:02}", items.len())),
                ..view.completion(field.key, CompletionItemKind::Property, &span, text)
            });
        }
    }
    Some(items)
}

/// What the key at `offset` is for, and who reads it.
pub fn hover(view: &View, targets: &[&Target], offset: usize) -> Option<Hover> {
    let mut written = frontmatter_at(view, offset)?.fields.iter();
    let written = written.find(|set| (set.key_span.start..=set.key_span.end).contains(&offset))?;
    let field = offered(targets).chain(offered(&[])).find(|field| field.key == written.key)?;
    let contents = Contents::MarkupContent(page(field, targets));
    Some(Hover { contents, range: Some(view.lines.range(&written.key_span)) })
}

fn frontmatter_at<'a>(view: &'a View, offset: usize) -> Option<&'a Document> {
    let document = view.skill.document().ok().filter(|_| View::is_skill_file(&view.file))?;
    let end = document.closing.as_ref().map_or(document.body + 1, |line| line.start);
    (document.opening.as_ref()?.end < offset && offset < end).then_some(document)
}

/// The specification's fields, then those of the targets; with no target, every agent's.
fn offered(targets: &[&Target]) -> impl Iterator<Item = &'static Field> {
    let is_aim = |known: &&Target| targets.is_empty() || targets.iter().any(|t| t.id == known.id);
    SPEC_FIELDS.iter().chain(TARGETS.iter().filter(is_aim).flat_map(|target| target.fields))
}

fn readers(key: &str) -> String {
    if target::spec_field(key).is_some() {
        return "Agent Skills specification".into();
    }
    text::listed(&target::readers(key).map(|target| target.title).collect::<Vec<_>>(), usize::MAX)
}

fn page(field: &Field, targets: &[&Target]) -> MarkupContent {
    let mut value = format!("**{}** ({})\n\n{}", field.key, readers(field.key), field.doc);
    if let Kind::OneOf(values) = field.kind {
        value += &format!("\n\nValues: `{}`.", values.join("`, `"));
    }
    let strangers = targets.iter().filter(|target| target.field(field.key).is_none());
    for target in strangers.filter(|_| target::spec_field(field.key).is_none()) {
        let does = target.reaction(Quirk::UnknownField).map_or("is not known to read it", |r| r.1);
        value += &format!("\n\nWith this field, {} {does}.", target.title);
    }
    MarkupContent { kind: MarkupKind::Markdown, value }
}
