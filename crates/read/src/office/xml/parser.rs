//! Builds a [`Tree`] from bytes as they are unpacked.

use encoding_rs::{Decoder, UTF_8};
use foldhash::HashMap;
use quick_xml::escape::{resolve_xml_entity, unescape};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Error, Reader};

use super::namespaces::{UNKNOWN, prefix_of};
use super::{Attribute, Node, Stored, TEXT, Tree};
use crate::{Context, ReadError};

/// Readers recurse over the tree, so its depth bounds their stack.
const DEEPEST: usize = 200;

type Take<'a> = &'a mut dyn FnMut(Node<'_>) -> Result<(), ReadError>;

/// Takes bytes through [`Parser::feed`]. The tree's memory counts as unpacked bytes.
pub(in crate::office) struct Parser<'a> {
    context: &'a Context<'a>,
    decoder: Decoder,
    unparsed: String,
    retry_at: usize,
    tree: Tree,
    paid_bytes: usize,
    open: Vec<Open>,
    names: Names,
    /// The text node that further characters join.
    in_text: bool,
    streamed: Option<(u32, Take<'a>)>,
}

struct Open {
    role: Role,
    before: Mark,
    bindings: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Element,
    /// `mc:AlternateContent`, which its chosen branch replaces.
    Alternatives {
        chosen: bool,
    },
    ChosenBranch,
    OtherBranch,
}

/// The size of the tree at some moment.
#[derive(Clone, Copy)]
struct Mark {
    nodes: usize,
    attributes: usize,
    text: usize,
}

#[derive(Default)]
struct Names {
    ids: HashMap<Box<str>, u32>,
    /// Names as written, for attributes and for elements, while the bindings stay the same.
    resolved: [HashMap<Box<str>, u32>; 2],
    bound: HashMap<Box<str>, Vec<&'static str>>,
    bindings: Vec<Box<str>>,
}

const ALTERNATIVES: u32 = 1;
const CHOICE: u32 = 2;
const FALLBACK: u32 = 3;

fn malformed<E>(_: E) -> ReadError {
    ReadError::damaged("its XML is malformed")
}

impl<'a> Parser<'a> {
    pub fn new(context: &'a Context<'a>) -> Self {
        let (mut tree, mut names) = (Tree::default(), Names::default());
        for name in ["#text", "mc:AlternateContent", "mc:Choice", "mc:Fallback"] {
            names.intern(name, &mut tree);
        }
        Self {
            context,
            decoder: UTF_8.new_decoder(),
            unparsed: String::new(),
            retry_at: 0,
            tree,
            paid_bytes: 0,
            open: Vec::new(),
            names,
            in_text: false,
            streamed: None,
        }
    }

    /// Hands each element of this name to `take` and then forgets it.
    pub fn streaming(mut self, name: &str, take: Take<'a>) -> Self {
        self.streamed = Some((self.names.intern(name, &mut self.tree), take));
        self
    }

    pub fn feed(&mut self, bytes: &[u8]) -> Result<(), ReadError> {
        self.unparsed.reserve(self.decoder.max_utf8_buffer_length(bytes.len()).unwrap_or(0));
        let _ = self.decoder.decode_to_string(bytes, &mut self.unparsed, false);
        if self.unparsed.len() >= self.retry_at {
            self.parse_up_to(self.unparsed.rfind('<').unwrap_or(0))?;
            // Doubling keeps one endless comment from being scanned anew for every piece.
            self.retry_at = self.unparsed.len() * 2;
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Tree, ReadError> {
        self.parse_up_to(self.unparsed.len())?;
        if self.open.is_empty() { Ok(self.tree) } else { Err(malformed(())) }
    }

    fn parse_up_to(&mut self, end: usize) -> Result<(), ReadError> {
        let mut unparsed = std::mem::take(&mut self.unparsed);
        let parsed = self.parse(unparsed.get(..end).unwrap_or_default())?;
        unparsed.drain(..unparsed.floor_char_boundary(parsed));
        self.unparsed = unparsed;
        self.pay()
    }

    fn pay(&mut self) -> Result<(), ReadError> {
        let bytes = size_of_val(self.tree.nodes.as_slice())
            + size_of_val(self.tree.attributes.as_slice())
            + self.tree.names.len() * 128;
        let owed = bytes.saturating_sub(self.paid_bytes);
        self.paid_bytes += owed;
        self.context.spend_unpacked(owed as u64)
    }

    /// Returns how much was parsed, which is less than all where a comment or CDATA runs on.
    fn parse(&mut self, xml: &str) -> Result<usize, ReadError> {
        let mut reader = Reader::from_str(xml);
        reader.config_mut().check_end_names = false;
        reader.config_mut().allow_unmatched_ends = true;
        loop {
            let position = reader.buffer_position() as usize;
            match reader.read_event() {
                Ok(Event::Start(tag)) => self.start(&tag)?,
                Ok(Event::End(_)) => self.end()?,
                Ok(Event::Empty(tag)) => self.start(&tag).and_then(|()| self.end())?,
                Ok(Event::Text(text)) if text.contains('\r') => self.text(&text.xml10_content()),
                Ok(Event::Text(text)) => self.text(&text),
                Ok(Event::CData(text)) => self.text(&text),
                Ok(Event::GeneralRef(name)) => match name.resolve_char_ref() {
                    Ok(Some(character)) => self.text(character.encode_utf8(&mut [0; 4])),
                    _ => self.text(resolve_xml_entity(&name).unwrap_or_default()),
                },
                Ok(Event::Eof) => return Ok(xml.len()),
                Ok(_) => {}
                Err(Error::Syntax(_)) => return Ok(position),
                Err(error) => return Err(malformed(error)),
            }
        }
    }

    fn start(&mut self, tag: &BytesStart<'_>) -> Result<(), ReadError> {
        if self.open.len() >= DEEPEST {
            return Err(ReadError::damaged("its XML is nested more than 200 levels deep"));
        }
        self.in_text = false;
        let (before, bindings) = (self.mark(), self.names.bindings.len());
        let has_attributes = !tag.attributes_raw().is_empty();
        if has_attributes && tag.attributes_raw().contains("xmlns") {
            self.names.bind(tag);
        }
        let name = self.names.resolve(tag.name().0, true, &mut self.tree);
        let role = self.role_of(name, tag);
        self.open.push(Open { role, before, bindings });
        if role != Role::Element {
            return Ok(());
        }
        if has_attributes {
            for attribute in tag.attributes().with_checks(false) {
                let attribute = attribute.map_err(malformed)?;
                let name = self.names.resolve(attribute.key.0, false, &mut self.tree);
                let value = if attribute.value.bytes().any(|byte| byte == b'&') {
                    self.store(&unescape(&attribute.value).map_err(malformed)?)
                } else {
                    self.store(&attribute.value)
                };
                self.tree.attributes.push(Attribute { name, value });
            }
        }
        let span = (before.attributes as u32, self.tree.attributes.len() as u32);
        self.tree.nodes.push(Stored { name, after_descendants: before.nodes as u32 + 1, span });
        Ok(())
    }

    fn role_of(&mut self, name: u32, tag: &BytesStart<'_>) -> Role {
        match (name, self.open.last_mut().map(|parent| &mut parent.role)) {
            (ALTERNATIVES, Some(_)) => Role::Alternatives { chosen: false },
            (_, Some(Role::Alternatives { chosen })) => {
                let needs = tag.try_get_attribute("Requires").ok().flatten();
                let understood = needs.is_some_and(|needs| {
                    needs.value.split_whitespace().all(|it| self.names.prefix(it) != UNKNOWN)
                });
                if !*chosen && (name == FALLBACK || name == CHOICE && understood) {
                    *chosen = true;
                    Role::ChosenBranch
                } else {
                    Role::OtherBranch
                }
            }
            _ => Role::Element,
        }
    }

    fn end(&mut self) -> Result<(), ReadError> {
        let Open { role, before, bindings } = self.open.pop().ok_or_else(|| malformed(()))?;
        self.in_text = false;
        self.names.unbind(bindings);
        let after = self.tree.nodes.len() as u32;
        match (role, self.tree.nodes.get_mut(before.nodes)) {
            (Role::Element, Some(node)) => {
                node.after_descendants = after;
                let name = node.name;
                if let Some((_, take)) = self.streamed.as_mut().filter(|it| it.0 == name)
                    && !self.open.iter().any(|open| open.role == Role::OtherBranch)
                {
                    take(Node { tree: &self.tree, index: before.nodes as u32 })?;
                    self.forget_since(before);
                }
            }
            (Role::OtherBranch, _) => {
                let words = self.words_since(before.nodes);
                self.forget_since(before);
                let alternatives = self.open.last().map_or(0, |open| open.before.nodes);
                if !words.is_empty() && words != self.words_since(alternatives) {
                    self.tree.unchosen.push(words);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn words_since(&self, first: usize) -> String {
        let nodes = (first..self.tree.nodes.len())
            .map(|index| Node { tree: &self.tree, index: index as u32 });
        nodes.filter(|node| matches!(node.name(), "w:t" | "a:t")).map(Node::text).collect()
    }

    fn text(&mut self, text: &str) {
        if self.open.is_empty() {
            return;
        }
        let span = self.store(text);
        let after_descendants = self.tree.nodes.len() as u32 + 1;
        match self.tree.nodes.last_mut() {
            Some(node) if self.in_text => node.span.1 = span.1,
            _ => self.tree.nodes.push(Stored { name: TEXT, after_descendants, span }),
        }
        self.in_text = true;
    }

    fn store(&mut self, text: &str) -> (u32, u32) {
        let start = self.tree.text.len() as u32;
        self.tree.text.push_str(text);
        (start, self.tree.text.len() as u32)
    }

    fn mark(&self) -> Mark {
        let Tree { nodes, attributes, text, .. } = &self.tree;
        Mark { nodes: nodes.len(), attributes: attributes.len(), text: text.len() }
    }

    fn forget_since(&mut self, mark: Mark) {
        self.tree.nodes.truncate(mark.nodes);
        self.tree.attributes.truncate(mark.attributes);
        self.tree.text.truncate(mark.text);
    }
}

impl Names {
    fn intern(&mut self, name: &str, tree: &mut Tree) -> u32 {
        *self.ids.entry(name.into()).or_insert_with(|| {
            tree.names.push(name.into());
            tree.names.len() as u32 - 1
        })
    }

    fn prefix(&self, written: &str) -> &'static str {
        self.bound.get(written).and_then(|stack| stack.last()).unwrap_or(&UNKNOWN)
    }

    fn resolved(&mut self, is_element: bool) -> &mut HashMap<Box<str>, u32> {
        let [attributes, elements] = &mut self.resolved;
        if is_element { elements } else { attributes }
    }

    fn resolve(&mut self, written: &str, is_element: bool, tree: &mut Tree) -> u32 {
        if let Some(id) = self.resolved(is_element).get(written) {
            return *id;
        }
        let name = match written.split_once(':') {
            Some(("xml", _)) => written.to_owned(),
            Some((prefix, local)) => [self.prefix(prefix), local].join(":"),
            None if is_element => [self.prefix(""), written].join(":"),
            None => written.to_owned(),
        };
        let id = self.intern(&name, tree);
        self.resolved(is_element).insert(written.into(), id);
        id
    }

    fn bind(&mut self, tag: &BytesStart<'_>) {
        for attribute in tag.attributes().with_checks(false).map_while(Result::ok) {
            let key = attribute.key.0;
            if let Some(written) = key.strip_prefix("xmlns:").or((key == "xmlns").then_some("")) {
                let prefix = prefix_of(&unescape(&attribute.value).unwrap_or_default());
                if prefix != self.prefix(written) {
                    self.bound.entry(written.into()).or_default().push(prefix);
                    self.bindings.push(written.into());
                    self.resolved = Default::default();
                }
            }
        }
    }

    fn unbind(&mut self, keep: usize) {
        if self.bindings.len() > keep {
            for written in self.bindings.drain(keep..) {
                self.bound.get_mut(&written).and_then(Vec::pop);
            }
            self.resolved = Default::default();
        }
    }
}
