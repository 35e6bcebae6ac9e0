//! Web pages, as a desktop browser with scripts off draws them.
//!
//! `parse` builds the tree, and `page` turns it into boxes, each styled by `cascade`. `paint` says
//! whether a style leaves a readable mark. `flow`, `sight` and `overlap` estimate where text falls
//! and what hides it there. `blocks` gathers the result.

mod attributes;
mod blocks;
mod cascade;
mod css;
mod effects;
mod flow;
mod grid;
mod overlap;
mod page;
mod paint;
mod parse;
mod properties;
mod rules;
mod sight;
mod style;
mod xhtml;

use std::borrow::Cow;

use encoding_rs::Encoding;
use html5ever::ns;
use scraper::ElementRef;

use crate::decode::{charset_in, decode_declared};
use crate::format::FileType;
use crate::shape::Shape;
use crate::{Context, Document, Format, Place, ReadError};

/// How far into a page its encoding is looked for.
const DECLARATION_BYTES: usize = 8192;

pub(crate) const HTML: FileType = FileType {
    name: "a web page",
    extensions: "html htm",
    media_types: "text/html",
    shapes: &[Shape::Text],
    is_data: false,
    read,
};

fn read(bytes: &[u8], context: &Context<'_>) -> Result<Document, ReadError> {
    read_text(&text_of(bytes), context)
}

pub(crate) const XHTML: FileType = FileType {
    name: "a web page",
    extensions: "xhtml",
    media_types: "application/xhtml+xml",
    shapes: &[Shape::Text],
    is_data: false,
    read: read_xhtml,
};

fn read_xhtml(bytes: &[u8], context: &Context<'_>) -> Result<Document, ReadError> {
    read_text(&xhtml::as_html(&text_of(bytes)), context)
}

/// Reads a page as a spreadsheet program does, to which even a table of one column holds data.
pub(crate) fn read_as_sheets(bytes: &[u8], context: &Context<'_>) -> Result<Document, ReadError> {
    read_tree(&parse::Tree::parse([(Place::Flow, &*text_of(bytes))])?, grid::holds_cells, context)
}

pub(crate) fn read_text(html: &str, context: &Context<'_>) -> Result<Document, ReadError> {
    read_pieces([(Place::Flow, html)], context)
}

/// Reads a page that comes in pieces. What starts in a piece gets that piece's place.
pub(crate) fn read_pieces<'a>(
    pieces: impl IntoIterator<Item = (Place, &'a str)>,
    context: &Context<'_>,
) -> Result<Document, ReadError> {
    read_tree(&parse::Tree::parse(pieces)?, grid::holds_data, context)
}

fn read_tree(
    tree: &parse::Tree,
    is_data: grid::TableTest,
    context: &Context<'_>,
) -> Result<Document, ReadError> {
    let mut page = page::Page::new(&tree.html)?;
    sight::judge(&mut page);
    let mut document = Document::new(Format::Html);
    for element in page.boxes.0.iter().filter_map(|page_box| page_box.element) {
        match element.value().name() {
            "title" if !is_svg(element) => {
                document.push_metadata("title", &element.text().collect::<String>())
            }
            "base" => {
                document.push_metadata("base", attribute(element, "href").unwrap_or_default())
            }
            "meta" if attribute(element, "name") == Some("author") => {
                document.push_metadata("author", attribute(element, "content").unwrap_or_default());
            }
            _ => {}
        }
    }
    blocks::gather(&page, tree, is_data, document, context)
}

fn text_of(bytes: &[u8]) -> Cow<'_, str> {
    let head = String::from_utf8_lossy(bytes.get(..DECLARATION_BYTES).unwrap_or(bytes))
        .to_ascii_lowercase();
    let mut declarations = head
        .split("<meta")
        .skip(1)
        .filter_map(|tag| charset_in(tag.split('>').next()?.trim_end_matches('/')));
    decode_declared(bytes, declarations.next().map(Encoding::output_encoding))
}

#[inline]
fn attribute<'a>(element: ElementRef<'a>, name: &str) -> Option<&'a str> {
    let mut attributes = element.value().attrs.iter();
    attributes.find_map(|(found, value)| (&*found.local == name).then_some(&**value))
}

fn is_svg(element: ElementRef<'_>) -> bool {
    element.value().name.ns == ns!(svg)
}
