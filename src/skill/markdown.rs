//! What lint and editors need from Markdown: links, anchors and code, with their spans.

use std::borrow::Cow;
use std::collections::HashMap;

use memchr::memmem;
use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};
use unicode_properties::{GeneralCategoryGroup, UnicodeGeneralCategory};

use crate::limits::MARKDOWN_BYTES;
use crate::text::{self, BOM, Span};

/// Whether a file is Markdown, by its name.
pub fn is_markdown(path: &str) -> bool {
    let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
    ["md", "markdown"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}

/// A parsed Markdown file.
#[derive(Debug, Default)]
pub struct Markdown {
    pub links: Vec<Link>,
    pub anchors: Vec<Anchor>,
    /// Inline code, with its backticks.
    pub code_spans: Vec<Span>,
    pub code_blocks: Vec<Span>,
    /// The opening line of a fence that runs to the end of the file.
    pub unclosed_fence: Option<Span>,
}

/// A link or image.
#[derive(Debug)]
pub struct Link {
    /// The destination, with Markdown's escapes undone but not the URL's.
    pub target: String,
    /// Where the destination is written; the whole link if it is spelled another way there.
    pub span: Span,
}

/// A place that `#id` leads to: a heading's slug, or an id given in HTML.
#[derive(Debug)]
pub struct Anchor {
    pub id: String,
    pub at: usize,
}

impl Markdown {
    /// Parses `text` as CommonMark with GitHub's tables and footnotes, from the offset `body`.
    /// Past [`MARKDOWN_BYTES`], where the parser's tree could fill the memory, nothing is found.
    pub fn parse(text: &str, body: usize) -> Self {
        let body = if body == 0 && text.starts_with(BOM) { BOM.len() } else { body };
        let source = if text.len() > MARKDOWN_BYTES { "" } else { &text[body..] };
        // Only at the very top is `---` frontmatter, and SKILL.md's is already behind us.
        let has_frontmatter = body <= BOM.len() && source.starts_with("---");
        let mut options = Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES;
        options.set(Options::ENABLE_YAML_STYLE_METADATA_BLOCKS, has_frontmatter);
        let source = without_section_tags(source);
        let mut events = Parser::new_ext(&source, options).into_offset_iter();
        let mut markdown = Self::default();
        let mut heading: Option<String> = None;
        let mut repeats = HashMap::new();
        while let Some((event, span)) = events.next() {
            let span = body + span.start..body + span.end;
            if let (Some(heading), Event::Text(part) | Event::Code(part)) = (&mut heading, &event) {
                *heading += part;
            }
            match event {
                Event::Start(Tag::Link {
                    link_type: LinkType::Email | LinkType::Autolink, ..
                }) => {}
                Event::Start(Tag::Link { dest_url, id, .. } | Tag::Image { dest_url, id, .. }) => {
                    let definition =
                        events.reference_definitions().get(&id).filter(|_| !id.is_empty());
                    let span =
                        definition.map_or(span, |def| body + def.span.start..body + def.span.end);
                    markdown.add_link(text, span, &dest_url);
                }
                Event::Start(Tag::Heading { .. }) => heading = Some(String::new()),
                Event::End(TagEnd::Heading(_)) => {
                    let title = heading.take().unwrap_or_default();
                    markdown.add_heading(&title, span.start, &mut repeats);
                }
                Event::Code(_) => markdown.code_spans.push(span),
                Event::Start(Tag::CodeBlock(kind)) => {
                    let reaches_end = text[span.end..].trim_start().is_empty();
                    if matches!(kind, CodeBlockKind::Fenced(_))
                        && reaches_end
                        && has_open_fence(&text[span.clone()])
                    {
                        markdown.unclosed_fence =
                            Some(span.start..text::line_at(text, span.start).end);
                    }
                    markdown.code_blocks.push(span);
                }
                Event::Html(html) | Event::InlineHtml(html) => markdown.add_ids(&html, span.start),
                _ => {}
            }
        }
        markdown
    }

    pub fn in_code_block(&self, offset: usize) -> bool {
        containing(&self.code_blocks, offset).is_some()
    }

    pub fn code_span_at(&self, offset: usize) -> Option<&Span> {
        containing(&self.code_spans, offset)
    }

    fn add_link(&mut self, text: &str, whole: Span, target: &str) {
        let source = &text[whole.clone()];
        let after_label = source.rfind("](").or_else(|| source.find("]:")).unwrap_or(0);
        let found = source[after_label..].find(target).map(|at| whole.start + after_label + at);
        let span = found.map_or(whole, |start| start..start + target.len());
        self.links.push(Link { target: target.to_owned(), span });
    }

    fn add_heading(&mut self, title: &str, at: usize, repeats: &mut HashMap<String, usize>) {
        // Not GitHub's syntax, but an id that the author gave all the same.
        if let Some((_, id)) = title.strip_suffix('}').and_then(|title| title.rsplit_once("{#")) {
            self.anchors.push(Anchor { id: id.to_owned(), at });
        }
        let slug = slug(title);
        let seen = repeats.entry(slug.clone()).or_default();
        let id = if *seen == 0 { slug } else { format!("{slug}-{seen}") };
        *seen += 1;
        self.anchors.push(Anchor { id, at });
    }

    fn add_ids(&mut self, html: &str, at: usize) {
        for level in ["<h1", "<h2", "<h3", "<h4", "<h5", "<h6"] {
            let titles = html.split(level).skip(1).filter_map(|rest| rest.split(['>', '<']).nth(1));
            self.anchors.extend(titles.map(|title| Anchor { id: slug(title.trim()), at }));
        }
        for attribute in [" id=", " name="] {
            for (start, _) in html.match_indices(attribute) {
                let value = html[start + attribute.len()..].trim_start_matches(['"', '\'']);
                let id = value.split(['"', '\'', '>', ' ']).next().unwrap_or_default();
                self.anchors.push(Anchor { id: id.to_owned(), at });
            }
        }
    }
}

/// Blanks the lines that hold only a tag such as `<instructions>`. To CommonMark what follows one
/// is raw HTML, but an agent reads it as it reads the rest.
fn without_section_tags(source: &str) -> Cow<'_, str> {
    // These hold code or a sample.
    const KEPT: [&str; 12] = [
        "pre", "code", "script", "style", "textarea", "example", "sample", "template", "output",
        "good", "bad", "format",
    ];
    let mut blanked = Cow::Borrowed(source);
    for at in memchr::memchr_iter(b'<', source.as_bytes()) {
        if at > 0 && source.as_bytes()[at - 1] != b'\n' {
            continue;
        }
        let line = text::line_at(source, at);
        let Some(tag) = source[at + 1..line.end].trim_end().strip_suffix('>') else { continue };
        let name = tag.trim_start_matches('/').to_ascii_lowercase();
        let is_plain = name.len() > 2 && name.bytes().all(|b| b.is_ascii_lowercase() || b == b'-');
        if is_plain
            && !KEPT
                .iter()
                .any(|kept| name.split('-').any(|word| word.trim_end_matches('s') == *kept))
        {
            blanked.to_mut().replace_range(line.clone(), &" ".repeat(line.len()));
        }
    }
    blanked
}

fn containing(spans: &[Span], offset: usize) -> Option<&Span> {
    spans.get(spans.partition_point(|span| span.end <= offset)).filter(|span| span.start <= offset)
}

/// GitHub's anchor for a heading.
pub fn slug(title: &str) -> String {
    let mut slug = String::with_capacity(title.len());
    for c in title.chars() {
        match c {
            ' ' => slug.push('-'),
            '-' | '_' | '0'..='9' | 'a'..='z' | 'A'..='Z' => slug.push(c.to_ascii_lowercase()),
            _ if c.is_ascii() => {}
            _ if c.is_alphanumeric()
                || c.general_category_group() == GeneralCategoryGroup::Mark =>
            {
                slug.extend(c.to_lowercase());
            }
            _ => {}
        }
    }
    slug
}

// Parsing costs ten times as much as reading. The two scans below err towards "maybe", so that a
// file is parsed only if there may be something to report.

/// Whatever may be the destination of a link, in code or not.
pub fn rough_targets(text: &str) -> impl Iterator<Item = &str> {
    let bytes = text.as_bytes();
    memchr::memchr_iter(b']', bytes).filter_map(move |at| {
        match bytes.get(at + 1)? {
            b'(' => {}
            b':' => {
                let label = memchr::memrchr2(b'[', b']', &bytes[..at])?;
                let before =
                    text[..label].trim_end_matches([' ', '>', '-', '*']).trim_start_matches(BOM);
                (before.is_empty() || before.ends_with('\n')).then_some(())?;
            }
            _ => return None,
        }
        let rest = text[at + 2..].trim_start();
        let rest = &rest[..rest.floor_char_boundary(256)];
        rest.split([')', ' ', '\t', '\r', '\n']).next()
    })
}

/// Whether a fence is left open, going by lines alone.
pub fn has_open_fence(text: &str) -> bool {
    let mut open: Option<&str> = None;
    let (backticks, tildes) =
        (memmem::find_iter(text.as_bytes(), "```"), memmem::find_iter(text.as_bytes(), "~~~"));
    let mut marks: Vec<_> = backticks.chain(tildes).collect();
    marks.sort_unstable();
    let mut done = 0;
    for at in marks {
        if at < done {
            continue;
        }
        let line = text::line_at(text, at);
        done = line.end;
        let info = text[at..line.end].trim_start_matches(text.as_bytes()[at] as char);
        let fence = &text[at..line.end - info.len()];
        let is_marker = |c: char| c.is_ascii_digit() || " \t>-*+.)".contains(c);
        match open {
            _ if !text[line.start..at].chars().all(is_marker) => {}
            None if !info.contains('`') => open = Some(fence),
            Some(opening) if fence.starts_with(opening) && info.trim().is_empty() => open = None,
            _ => {}
        }
    }
    open.is_some()
}
