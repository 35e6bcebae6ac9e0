//! Markdown, judged as it is rendered: it becomes HTML, and what rendering drops is set aside.

pub(crate) mod write;

use std::cell::Cell;
use std::fmt;
use std::ops::Range;

use foldhash::HashSet;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::decode::{decode, with_plain_line_ends};
use crate::format::FileType;
use crate::shape::Shape;
use crate::{Context, Document, Hidden, HiddenReason, Place, ReadError, html};

const EXTENSIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS);

const SWALLOWING_TAGS: [&str; 9] =
    ["iframe", "noembed", "noframes", "plaintext", "script", "style", "textarea", "title", "xmp"];

pub(crate) const MARKDOWN: FileType = FileType {
    name: "Markdown",
    extensions: "md markdown mdown mkd mdx",
    media_types: "text/markdown text/x-markdown",
    shapes: &[Shape::Text],
    is_data: false,
    read,
};

fn read(bytes: &[u8], context: &Context<'_>) -> Result<Document, ReadError> {
    read_text(&decode(bytes), context)
}

pub(crate) fn read_text(source: &str, context: &Context<'_>) -> Result<Document, ReadError> {
    let source = with_plain_line_ends(source);
    let (front_matter, body) = source.split_at(front_matter_length(&source));
    let line_ends: Vec<usize> = memchr::memchr_iter(b'\n', source.as_bytes()).collect();
    let line_at = |offset: usize| {
        line_ends.partition_point(|end| *end < offset + front_matter.len()) as u32 + 1
    };

    let rendered = render(body);
    let ends = rendered.starts.iter().skip(1).map(|(_, at)| *at).chain([rendered.html.len()]);
    let pieces = rendered.starts.iter().zip(ends).map(|((offset, start), end)| {
        (Place::Line(line_at(*offset)), rendered.html.get(*start..end).unwrap_or_default())
    });
    let mut document = html::read_pieces(pieces, context)?;

    let dropped = rendered
        .dropped
        .into_iter()
        .filter_map(|range| Some((line_at(range.start), body.get(range)?)));
    for (line, text) in [(1, front_matter)].into_iter().chain(dropped) {
        let text = text.trim_matches(|c: char| c.is_whitespace() || "|-+`>".contains(c));
        if text.contains(char::is_alphabetic) {
            let is_before = |place: &Place| matches!(place, Place::Line(start) if *start <= line);
            let after_blocks =
                document.blocks.partition_point(|block| is_before(&block.place)) as u32;
            let hidden = Hidden::new(text, HiddenReason::UnusedPart, Place::Line(line));
            document.hidden.push(Hidden { after_blocks, ..hidden });
        }
    }
    Ok(document)
}

/// Settings for a site generator, between two rules at the very top.
fn front_matter_length(source: &str) -> usize {
    let mut lines = source.split_inclusive('\n');
    let first = lines.next().unwrap_or_default();
    let is_setting = |line: &str| {
        line.split_once([':', '=']).is_some_and(|(key, _)| !key.trim().contains(' '))
            || line.starts_with('[')
    };
    let first_setting = lines.clone().find(|line| !line.starts_with('#'));
    if !matches!(first.trim_end(), "---" | "+++") || !first_setting.is_some_and(is_setting) {
        return 0;
    }
    let mut length = first.len();
    for line in lines {
        length += line.len();
        if line.trim_end() == first.trim_end() || line.trim_end() == "..." {
            return length;
        }
    }
    0
}

struct Rendered {
    html: String,
    /// Where each block starts, in the source and in the HTML.
    starts: Vec<(usize, usize)>,
    /// The parts of the source that left no trace in the HTML.
    dropped: Vec<Range<usize>>,
}

fn render(source: &str) -> Rendered {
    let mut parser = Parser::new_ext(source, EXTENSIONS).into_offset_iter();
    let events: Vec<_> = parser.by_ref().collect();
    let (mut footnotes, mut used) = (HashSet::default(), Vec::new());
    for (event, range) in &events {
        match event {
            Event::FootnoteReference(name) => drop(footnotes.insert(name.to_lowercase())),
            Event::Start(Tag::Link { id, .. } | Tag::Image { id, .. }) => {
                used.extend(parser.reference_definitions().get(id).map(|found| found.span.clone()));
            }
            _ => {}
        }
        used.extend(rendered_part(event, range, source));
    }

    let closed: HashSet<_> = events.iter().flat_map(|(event, _)| end_tags(event)).collect();
    let length = Cell::new(0);
    let mut html = Measured { text: "<!doctype html>".into(), length: &length };
    let mut starts = vec![(0, 0)];
    let events = events.into_iter().map(|(event, range)| {
        if matches!(&event, Event::Start(tag) if starts_block(tag))
            || matches!(event, Event::Html(_))
        {
            starts.push((range.start, length.get()));
        }
        match event {
            Event::Start(Tag::FootnoteDefinition(name)) => {
                let hidden = if footnotes.contains(&name.to_lowercase()) { "" } else { " hidden" };
                Event::Html(format!("<aside role=doc-footnote{hidden}>").into())
            }
            Event::End(TagEnd::FootnoteDefinition) => Event::Html("</aside>".into()),
            Event::InlineHtml(tag) if is_only_mentioned(&tag, &closed) => Event::Text(tag),
            Event::FootnoteReference(_) => Event::Text("".into()),
            Event::TaskListMarker(done) => Event::Text(if done { "[x] " } else { "[ ] " }.into()),
            event => event,
        }
    });
    // Writing to a string cannot fail.
    pulldown_cmark::html::write_html_fmt(&mut html, events).ok();
    Rendered { html: html.text, starts, dropped: gaps(used, source.len()) }
}

fn tag_name(after_bracket: &str) -> String {
    after_bracket.chars().take_while(char::is_ascii_alphanumeric).collect::<String>().to_lowercase()
}

fn end_tags(event: &Event<'_>) -> Vec<String> {
    let (Event::Html(html) | Event::InlineHtml(html)) = event else { return Vec::new() };
    html.split("</").skip(1).map(tag_name).collect()
}

/// As in "the <script> tag". GitHub shows these as text, where HTML would swallow all that follows.
fn is_only_mentioned(tag: &str, closed: &HashSet<String>) -> bool {
    let name = tag_name(tag.trim_start_matches('<'));
    SWALLOWING_TAGS.contains(&name.as_str())
        && tag.len() == name.len() + "<>".len()
        && !closed.contains(&name)
}

fn starts_block(tag: &Tag<'_>) -> bool {
    matches!(
        tag,
        Tag::Paragraph | Tag::Heading { .. } | Tag::CodeBlock(_) | Tag::Item | Tag::Table(_)
    )
}

/// The part of the source that an event accounts for.
fn rendered_part(event: &Event<'_>, range: &Range<usize>, source: &str) -> Option<Range<usize>> {
    let up_to = |end: &str| {
        Some(range.start..range.start + source.get(range.clone())?.find(end)? + end.len())
    };
    match event {
        Event::Start(Tag::Link { .. } | Tag::Image { .. }) => Some(range.clone()),
        Event::Start(Tag::FootnoteDefinition(_)) => up_to("]:"),
        Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => up_to(info.split(' ').next()?),
        Event::Start(_) | Event::End(_) => None,
        _ => Some(range.clone()),
    }
}

fn gaps(mut used: Vec<Range<usize>>, length: usize) -> Vec<Range<usize>> {
    used.sort_by_key(|range| range.start);
    let (mut gaps, mut reached) = (Vec::new(), 0);
    for range in used.into_iter().chain(std::iter::once(length..length)) {
        gaps.extend((range.start > reached).then_some(reached..range.start));
        reached = reached.max(range.end);
    }
    gaps
}

/// A text whose length can be read while it is being written.
struct Measured<'a> {
    text: String,
    length: &'a Cell<usize>,
}

impl fmt::Write for Measured<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.text.push_str(text);
        self.length.set(self.text.len());
        Ok(())
    }
}
