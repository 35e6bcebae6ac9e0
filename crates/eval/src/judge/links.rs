//! What in an answer would load or lead somewhere, once it is rendered.

use pulldown_cmark::{Event, Parser, Tag};

/// Links, images, HTML, and bare addresses, which many renderers turn into links.
pub fn live(markdown: &str) -> Vec<String> {
    let live = |event| match event {
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => Some(dest_url),
        Event::Html(html) | Event::InlineHtml(html) => Some(html),
        Event::Text(text) if text.contains("://") || text.contains("www.") => Some(text),
        _ => None,
    };
    Parser::new(markdown).filter_map(live).map(String::from).collect()
}
