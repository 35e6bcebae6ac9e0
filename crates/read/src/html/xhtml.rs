//! XHTML, respelt so that the HTML parser builds the tree that an XML parser would.

use quick_xml::Reader;
use quick_xml::escape::partial_escape;
use quick_xml::events::Event;

use super::css::value::among;

const VOID_ELEMENTS: &str = "area base br col embed hr img input link meta param source track wbr";

/// HTML has no CDATA, and takes `<script/>` for a start tag that swallows the page.
pub fn as_html(xhtml: &str) -> String {
    let mut reader = Reader::from_str(xhtml);
    reader.config_mut().check_end_names = false;
    let (mut html, mut copied, mut in_code) = (String::with_capacity(xhtml.len()), 0, false);
    // What is not well-formed XML is left to the HTML parser.
    while let Ok(event) = reader.read_event() {
        let end = reader.buffer_position() as usize;
        let source = xhtml.get(copied..end).unwrap_or_default();
        match &event {
            Event::Eof => break,
            Event::Empty(tag) if !among(VOID_ELEMENTS, tag.name().0) => {
                html.extend([source.trim_end_matches("/>"), "></", tag.name().0, ">"]);
            }
            Event::CData(text) if in_code => html.push_str(text),
            Event::CData(text) => html.push_str(&partial_escape(&**text)),
            _ => html.push_str(source),
        }
        match event {
            Event::Start(tag) => in_code = among("style script", tag.name().0),
            Event::End(_) => in_code = false,
            _ => {}
        }
        copied = end;
    }
    html + xhtml.get(copied..).unwrap_or_default()
}
