//! A compact XML tree of bounded depth, whose names carry fixed prefixes whatever the file chose.

mod namespaces;
mod parser;

use std::str::FromStr;

pub(super) use parser::Parser;

/// The name that text nodes have.
const TEXT: u32 = 0;

/// One XML file.
#[derive(Default)]
pub(super) struct Tree {
    names: Vec<Box<str>>,
    /// In document order, so that a node's descendants follow it.
    nodes: Vec<Stored>,
    attributes: Vec<Attribute>,
    text: String,
    /// Words that stand only in an alternative which the application passes over.
    pub unchosen: Vec<String>,
}

#[derive(Clone, Copy)]
struct Stored {
    name: u32,
    after_descendants: u32,
    /// An element's attributes, or a text node's bytes.
    span: (u32, u32),
}

struct Attribute {
    name: u32,
    value: (u32, u32),
}

/// An element or a text. A missing node answers like an empty one, so that look-ups chain.
#[derive(Clone, Copy)]
pub(super) struct Node<'t> {
    tree: &'t Tree,
    index: u32,
}

static EMPTY: Tree = Tree {
    names: Vec::new(),
    nodes: Vec::new(),
    attributes: Vec::new(),
    text: String::new(),
    unchosen: Vec::new(),
};

impl Tree {
    pub fn root(&self) -> Node<'_> {
        Node { tree: self, index: 0 }
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    fn name(&self, id: u32) -> &str {
        self.names.get(id as usize).map_or("", |name| name)
    }

    fn slice(&self, (start, end): (u32, u32)) -> &str {
        self.text.get(start as usize..end as usize).unwrap_or_default()
    }
}

impl Default for Node<'_> {
    fn default() -> Self {
        EMPTY.root()
    }
}

impl<'t> Node<'t> {
    fn stored(self) -> Option<&'t Stored> {
        self.tree.nodes.get(self.index as usize)
    }

    fn end(self) -> u32 {
        self.stored().map_or(0, |node| node.after_descendants)
    }

    pub fn exists(self) -> bool {
        self.stored().is_some()
    }

    pub fn present(self) -> Option<Self> {
        self.exists().then_some(self)
    }

    pub fn or(self, other: Self) -> Self {
        self.present().unwrap_or(other)
    }

    /// Such as `w:p`. The prefix of an unknown namespace is `?`.
    pub fn name(self) -> &'t str {
        self.stored().map_or("", |node| self.tree.name(node.name))
    }

    pub fn local_name(self) -> &'t str {
        self.name().split_once(':').map_or("", |(_, local)| local)
    }

    pub fn is(self, name: &str) -> bool {
        self.name() == name
    }

    /// The characters of a text node.
    pub fn characters(self) -> Option<&'t str> {
        self.stored().filter(|node| node.name == TEXT).map(|node| self.tree.slice(node.span))
    }

    /// The text at the start of an element.
    pub fn text(self) -> &'t str {
        self.nodes().next().and_then(Self::characters).unwrap_or_default()
    }

    /// The elements and texts directly inside.
    pub fn nodes(self) -> impl Iterator<Item = Self> + Clone {
        let end = self.end();
        let at = move |index| (index < end).then_some(Self { index, ..self });
        std::iter::successors(at(self.index + 1), move |node| at(node.end()))
    }

    /// The elements directly inside.
    pub fn children(self) -> impl Iterator<Item = Self> + Clone {
        self.nodes().filter(|node| node.stored().is_some_and(|node| node.name != TEXT))
    }

    pub fn all(self, name: &str) -> impl Iterator<Item = Self> + Clone {
        self.nodes().filter(move |node| node.is(name))
    }

    pub fn child(self, name: &str) -> Self {
        self.all(name).next().unwrap_or_default()
    }

    pub fn first(self) -> Self {
        self.children().next().unwrap_or_default()
    }

    /// The elements and texts at any depth inside.
    pub fn descendants(self) -> impl Iterator<Item = Self> + Clone {
        (self.index + 1..self.end()).map(move |index| Self { index, ..self })
    }

    pub fn find_all(self, name: &str) -> impl Iterator<Item = Self> + Clone {
        self.descendants().filter(move |node| node.is(name))
    }

    pub fn find(self, name: &str) -> Self {
        self.find_all(name).next().unwrap_or_default()
    }

    pub fn attributes(self) -> impl Iterator<Item = (&'t str, &'t str)> {
        let span = self.stored().filter(|node| node.name != TEXT).map_or((0, 0), |node| node.span);
        let attributes = self.tree.attributes.get(span.0 as usize..span.1 as usize);
        let pair = |it: &Attribute| (self.tree.name(it.name), self.tree.slice(it.value));
        attributes.unwrap_or_default().iter().map(pair)
    }

    pub fn attribute(self, name: &str) -> Option<&'t str> {
        self.attributes().find(|(found, _)| *found == name).map(|(_, value)| value)
    }

    /// An attribute, empty where it is missing.
    pub fn get(self, name: &str) -> &'t str {
        self.attribute(name).unwrap_or_default()
    }

    pub fn number<T: FromStr>(self, name: &str) -> Option<T> {
        self.attribute(name)?.trim().parse().ok()
    }

    pub fn flag(self, name: &str) -> Option<bool> {
        self.attribute(name).map(|value| !matches!(value.trim(), "0" | "false" | "off" | "f"))
    }

    pub fn is_set(self, name: &str) -> bool {
        self.flag(name) == Some(true)
    }

    /// The words of Office's text elements inside, a line a paragraph, however they are formatted.
    pub fn words(self) -> String {
        let mut words = String::new();
        for node in self.descendants() {
            match node.local_name() {
                "t" | "delText" => words.push_str(node.text()),
                "p" | "br" if !words.is_empty() && !words.ends_with('\n') => words.push('\n'),
                _ => {}
            }
        }
        words.truncate(words.trim_end().len());
        words
    }
}
