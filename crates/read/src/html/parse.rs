//! HTML source to a tree, within bounds.

use std::cell::Cell;

use ego_tree::NodeId;
use html5ever::tendril::TendrilSink;
use html5ever::tree_builder::{Tracer, TreeBuilderOpts};
use html5ever::{ParseOpts, parse_document};
use scraper::{Html, HtmlTreeSink, Node};

use crate::{Place, ReadError};

/// The parser searches the open elements at most tags, so its time grows with their square.
const MOST_OPEN_ELEMENTS: usize = 10_000;

const MOST_NODES_RESERVED: usize = 4_000_000;

/// The bounds are checked each time that this much was parsed.
const STEP_BYTES: usize = 4096;

pub struct Tree {
    pub html: Html,
    /// The place of the nodes that were made after each of these.
    places: Vec<(NodeId, Place)>,
}

impl Tree {
    /// Parses the pieces as one text.
    pub fn parse<'a>(
        pieces: impl IntoIterator<Item = (Place, &'a str)>,
    ) -> Result<Self, ReadError> {
        let pieces: Vec<_> = pieces.into_iter().collect();
        let tags =
            pieces.iter().map(|(_, text)| memchr::memchr_iter(b'<', text.as_bytes()).count());
        // An element has two tags and a text beside it. A tree that grew would take its memory twice.
        let nodes = (tags.sum::<usize>() * 5 / 4).min(MOST_NODES_RESERVED);
        let tree = ego_tree::Tree::with_capacity(Node::Document, nodes);
        let html = Html { tree, ..Html::new_document() };
        let tree_builder = TreeBuilderOpts { scripting_enabled: false, ..Default::default() };
        let options = ParseOpts { tree_builder, ..Default::default() };
        let mut parser = parse_document(HtmlTreeSink::new(html), options);
        let (mut places, mut parsed) = (Vec::new(), 0);
        for (place, mut rest) in pieces {
            let newest =
                parser.tokenizer.sink.sink.0.borrow().tree.nodes().next_back().map(|n| n.id());
            places.extend(newest.map(|node| (node, place)));
            while !rest.is_empty() {
                let (step, after) = rest.split_at(rest.floor_char_boundary(STEP_BYTES));
                parser.process(step.into());
                (rest, parsed) = (after, parsed + step.len());
                let open = Counter::default();
                parser.tokenizer.sink.trace_handles(&open);
                // Formatting tags that are left open are copied into every later paragraph.
                let nodes = parser.tokenizer.sink.sink.0.borrow().tree.nodes().len();
                if open.0.get() > MOST_OPEN_ELEMENTS || nodes > parsed + 100_000 {
                    return Err(ReadError::damaged("it leaves thousands of elements open at once"));
                }
            }
        }
        Ok(Self { html: parser.finish(), places })
    }

    pub fn place_of(&self, node: NodeId) -> Place {
        let before = self.places.partition_point(|(newest, _)| *newest < node);
        let found = before.checked_sub(1).and_then(|index| self.places.get(index));
        found.map(|(_, place)| place.clone()).unwrap_or_default()
    }
}

#[derive(Default)]
struct Counter(Cell<usize>);

impl Tracer for Counter {
    type Handle = NodeId;

    fn trace_handle(&self, _: &NodeId) {
        self.0.set(self.0.get() + 1);
    }
}
