//! Completion and go-to for a skill's own files and their anchors.

use gen_lsp_types::{CompletionItem, CompletionItemKind, Location};
use url::Url;

use super::position::Lines;
use super::workspace::View;
use crate::skill::markdown::{Markdown, is_markdown};
use crate::skill::reference::{Destination, ROOT_VARIABLES, Reference};
use crate::{path, text};

/// Paths after `](` or in backticks, and anchors after a `#` there.
pub fn complete(view: &View, offset: usize) -> Option<Vec<CompletionItem>> {
    let line = &view.lines.text[text::line_at(view.lines.text, offset).start..offset];
    let (before, typed) = line.split_at(line.rfind(['(', '`'])? + 1);
    let in_link = before.ends_with("](");
    let in_code = before.ends_with('`') && before.matches('`').count() % 2 == 1;
    if !is_markdown(&view.file) || !(in_link || in_code) || typed.contains([')', ' ']) {
        return None;
    }
    let reference = Reference::parse(typed)?;
    let item = |label: &str, kind, typed: &str| {
        let text = if in_link { label.chars().map(escaped).collect() } else { label.to_owned() };
        view.completion(label, kind, &(offset - typed.len()..offset), text)
    };
    if let Some((_, typed)) = typed.split_once('#') {
        let (_, markdown) = parse(view, &destination(view, &reference)?)?;
        let anchors = markdown.anchors.iter();
        return Some(anchors.map(|a| item(&a.id, CompletionItemKind::Reference, typed)).collect());
    }
    // Markdown readers start from the file's folder, and agents from the skill's.
    let from = if in_link && !reference.from_root { path::split(&view.file).0 } else { "" };
    let mut starts = ROOT_VARIABLES.iter().chain(&["./"]);
    let typed = starts.find_map(|start| typed.strip_prefix(start)).unwrap_or(typed);
    let others = view.skill.files().iter().filter(|file| *file.path != view.file);
    let paths = others.map(|file| path::relative(from.as_ref(), file.path.as_ref()));
    Some(paths.map(|path| item(&path, CompletionItemKind::File, typed)).collect())
}

/// Where the link, or the path in backticks, at `offset` leads.
pub fn follow(view: &View, offset: usize) -> Option<Location> {
    let (source, markdown) = parse(view, &view.file)?;
    let line = text::line_at(source, offset);
    // A link's span is its destination, which comes after its label.
    let mut links = markdown.links.iter();
    let link = links.find(|link| link.span.end >= offset && link.span.start <= line.end);
    let words = markdown.code_span_at(offset).map(|span| source[span.clone()].split(['`', ' ']));
    let targets = words.into_iter().flatten().chain(link.map(|link| &*link.target));
    let mut references = targets.filter(|target| !target.is_empty()).filter_map(Reference::parse);
    let (file, fragment) =
        references.find_map(|to| Some((destination(view, &to)?, to.fragment)))?;
    let anchor = fragment.and_then(|id| {
        let (text, markdown) = parse(view, &file)?;
        let at = markdown.anchors.iter().find(|anchor| anchor.id.eq_ignore_ascii_case(&id))?.at;
        Some(Lines::new(text).range(&(at..at)))
    });
    // An open file keeps the editor's name for it, which may lead through a link.
    let uri = match view.open.iter().find(|open| open.1 == file) {
        Some(open) => open.0.clone(),
        None => Url::from_file_path(view.dir.join(file)).ok()?.as_str().into(),
    };
    Some(Location { uri, range: anchor.unwrap_or_default() })
}

fn destination(view: &View, reference: &Reference) -> Option<String> {
    match reference.follow(&view.skill, &view.file) {
        Destination::Bundled(path) | Destination::Miscased(path) => {
            view.skill.file(&path).is_some().then_some(path)
        }
        _ => None,
    }
}

fn parse<'a>(view: &'a View, file: &str) -> Option<(&'a str, Markdown)> {
    let text = view.skill.file(file).filter(|_| is_markdown(file))?.text().ok()??;
    let body = if View::is_skill_file(file) { view.skill.document().ok()?.body } else { 0 };
    Some((text, Markdown::parse(text, body)))
}

/// Escapes only what would end a link's destination, so that other scripts stay readable.
fn escaped(c: char) -> String {
    if " ()<>%#?".contains(c) { format!("%{:02X}", u32::from(c)) } else { c.into() }
}
