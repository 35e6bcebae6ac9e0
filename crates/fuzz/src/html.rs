//! No markup or style sheet brings out text that an inline `!important` style hides.
//!
//! An input is a page, in which `@@` is the marker, and `%0` to `%2` are attributes that hide.

use html5ever::tendril::TendrilSink;
use html5ever::{ParseOpts, parse_document};
use scraper::{Html, HtmlTreeSink, Node};

use crate::documents::{assert_whole, options};
use crate::{MARKER, Target, text_of};

pub const TARGET: Target = Target { name: "html", check, seeds };

const HIDERS: [&str; 3] = [
    "display:none!important",
    "display:block!important;opacity:0!important",
    "display:block!important;position:relative!important;clip-path:inset(50%)!important",
];

fn check(input: &[u8]) {
    let Some(text) = text_of(input) else { return };
    let page = HIDERS.iter().zip(0..).fold(text.replace("@@", MARKER), |page, (style, index)| {
        page.replace(&format!("%{index}"), &format!(" style='{style}' "))
    });
    let read = lazaret_read::read_fetched("text/html; charset=utf-8", page.as_bytes(), &options());
    let Ok(document) = read else { return };
    assert_whole(&document);
    if document.visible_text().contains(MARKER) {
        assert!(hidden_markers(&page) < page.matches(MARKER).count(), "{page}");
    }
}

/// How many stand under an element that hides, in a tree that was built without our code.
fn hidden_markers(page: &str) -> usize {
    let hides = |node: &Node| {
        node.as_element().and_then(|it| it.attr("style")).is_some_and(|it| HIDERS.contains(&it))
    };
    let mut options = ParseOpts::default();
    options.tree_builder.scripting_enabled = false;
    let tree = parse_document(HtmlTreeSink::new(Html::new_document()), options).one(page).tree;
    let hidden = tree.nodes().filter(|node| node.ancestors().any(|above| hides(above.value())));
    // A style sheet's text may be drawn elsewhere, as generated content.
    let is_a_sheet = |node: &Node| node.as_element().is_some_and(|it| it.name() == "style");
    let hidden = hidden.filter(|node| !node.parent().is_some_and(|it| is_a_sheet(it.value())));
    hidden.filter_map(|node| Some(node.value().as_text()?.matches(MARKER).count())).sum()
}

fn seeds() -> Vec<Vec<u8>> {
    let pages = include_str!("../../read/tests/markup/pages.txt").lines();
    let pages = pages.filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(' '));
    let hidden = pages.zip((0..HIDERS.len()).cycle()).map(|((_, page), hider)| match hider {
        0 => page.replace("MARKER", "seen <b %0>@@</b>"),
        _ => format!("seen <div %{hider}>{}", page.replace("MARKER", "@@")),
    });
    hidden.map(Vec::from).collect()
}
