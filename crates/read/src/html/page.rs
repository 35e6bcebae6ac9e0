//! A page as styled boxes and the text in them, in source order.

use std::borrow::Cow;
use std::ops::{Index, IndexMut};
use std::rc::Rc;

use ego_tree::iter::Edge;
use ego_tree::{NodeId, NodeRef};
use html5ever::tree_builder::QuirksMode as HtmlQuirks;
use scraper::{ElementRef, Html, Node};
use selectors::matching::QuirksMode;

use super::attributes::{drawn_text, undrawn_text};
use super::cascade::{Cascade, Look};
use super::css::condition::media_holds;
use super::css::sheet::Sheet;
use super::css::value::{among, parse_text};
use super::paint::Medium;
use super::{attribute, is_svg};
use crate::{HiddenReason, ReadError};

/// Boxes are numbered in source order, and the window is the first.
pub type BoxId = usize;
pub const WINDOW: BoxId = 0;

/// Something kept for each box.
pub struct PerBox<T>(pub Vec<T>);

#[expect(clippy::indexing_slicing, reason = "every `BoxId` is made by pushing its box")]
impl<T> Index<BoxId> for PerBox<T> {
    type Output = T;

    fn index(&self, id: BoxId) -> &T {
        &self.0[id]
    }
}

#[expect(clippy::indexing_slicing, reason = "every `BoxId` is made by pushing its box")]
impl<T> IndexMut<BoxId> for PerBox<T> {
    fn index_mut(&mut self, id: BoxId) -> &mut T {
        &mut self.0[id]
    }
}

pub struct PageBox<'a> {
    /// The window and generated boxes have none.
    pub element: Option<ElementRef<'a>>,
    pub look: Rc<Look>,
    pub parent: BoxId,
    /// The last box inside it, or itself.
    pub last: BoxId,
}

impl PageBox<'_> {
    pub fn tag(&self) -> &str {
        self.element.map_or("", |element| element.value().name())
    }
}

#[derive(Clone, Copy)]
pub enum Item {
    Open(BoxId),
    Close(BoxId),
    LineBreak,
    /// The next of the page's runs.
    Text,
    /// The next of its asides.
    Aside,
}

/// Words that no style could bring on the page.
pub type Aside<'a> = (&'a str, HiddenReason, NodeId);

pub struct Run<'a> {
    pub text: Cow<'a, str>,
    pub within: BoxId,
    pub node: NodeId,
    pub hidden: Option<HiddenReason>,
    /// Where the text runs out of a box that clips it.
    pub clipped_from: Option<usize>,
}

pub struct Page<'a> {
    pub boxes: PerBox<PageBox<'a>>,
    pub items: Vec<Item>,
    pub runs: Vec<Run<'a>>,
    pub asides: Vec<Aside<'a>>,
}

/// An element that is open.
#[derive(Default)]
struct Open<'a> {
    id: BoxId,
    after: Option<Rc<Look>>,
    /// Why nothing inside it is drawn, whatever its style.
    absent: Option<HiddenReason>,
    /// Text directly inside it is drawn, which in SVG it mostly is not.
    draws_text: bool,
    /// The slots of its shadow tree, if it has one. Only children that go in one are drawn.
    slots: Option<Vec<&'a str>>,
}

impl<'a> Page<'a> {
    pub fn new(html: &'a Html) -> Result<Self, ReadError> {
        let quirks = match html.quirks_mode {
            HtmlQuirks::Quirks => QuirksMode::Quirks,
            HtmlQuirks::LimitedQuirks | HtmlQuirks::NoQuirks => QuirksMode::NoQuirks,
        };
        let mut cascade = Cascade::new(style_sheets(html), quirks);
        let window =
            PageBox { element: None, look: Rc::default(), parent: WINDOW, last: BoxId::MAX };
        let elements = html.tree.values().filter(|node| node.is_element()).count();
        let leaves = html.tree.values().len() - elements;
        // With some to spare for generated boxes, since growing would take the memory twice.
        let room = |count: usize| count + count / 8 + 1;
        let mut page = Self {
            boxes: PerBox(Vec::with_capacity(room(elements))),
            items: Vec::with_capacity(room(2 * elements + leaves)),
            runs: Vec::with_capacity(room(leaves)),
            asides: Vec::new(),
        };
        page.boxes.0.push(window);
        let (mut current, mut outer) = (Open::default(), Vec::new());
        for edge in html.tree.root().traverse() {
            match edge {
                Edge::Open(node) => match ElementRef::wrap(node) {
                    Some(element) => {
                        let inner = page.open(element, &current, &mut cascade)?;
                        outer.push(std::mem::replace(&mut current, inner));
                    }
                    None => page.add_leaf(node, &current),
                },
                Edge::Close(node) => {
                    if !node.value().is_element() {
                        continue;
                    }
                    cascade.leave();
                    page.generate(current.after.take(), &current, node.id());
                    page.close(current.id);
                    current = outer.pop().unwrap_or_default();
                }
            }
        }
        Ok(page)
    }

    /// Whether `inner` is `outer`, or inside it.
    pub fn holds(&self, outer: BoxId, inner: BoxId) -> bool {
        (outer..=self.boxes[outer].last).contains(&inner)
    }

    fn open(
        &mut self,
        element: ElementRef<'a>,
        parent: &Open<'a>,
        cascade: &mut Cascade<'a>,
    ) -> Result<Open<'a>, ReadError> {
        let (tag, svg) = (element.value().name(), is_svg(element));
        let medium = match tag {
            _ if parent.id == WINDOW => Medium::Root,
            "rect" | "path" | "circle" | "ellipse" | "polygon" if svg => Medium::SvgShape,
            _ if svg && tag != "foreignObject" => Medium::SvgText,
            _ => Medium::Html,
        };
        let looks = cascade.enter(element, &self.boxes[parent.id].look, medium)?;
        let slot = || attribute(element, "slot").unwrap_or_default();
        let unslotted = parent.slots.as_ref().is_some_and(|slots| !slots.contains(&slot()));
        let open = Open {
            id: self.push_box(Some(element), looks.own, parent.id),
            after: looks.after,
            absent: (parent.absent.or_else(|| why_absent(element)))
                .or((unslotted && !is_shadow_tree(element)).then_some(HiddenReason::NotDisplayed)),
            draws_text: match tag {
                "tspan" | "textPath" | "a" if svg => parent.draws_text,
                _ => !svg || matches!(tag, "text" | "foreignObject"),
            },
            slots: element.child_elements().find(|child| is_shadow_tree(*child)).map(slots_in),
        };
        undrawn_text(element).for_each(|(text, why)| self.push_aside((text, why, element.id())));
        self.generate(looks.before, &open, element.id());
        if tag == "br" {
            self.items.push(Item::LineBreak);
        }
        if let Some(text) = drawn_text(element) {
            self.push_text(format!(" {text} ").into(), open.id, element.id(), open.absent);
        }
        Ok(open)
    }

    fn push_box(
        &mut self,
        element: Option<ElementRef<'a>>,
        look: Rc<Look>,
        parent: BoxId,
    ) -> BoxId {
        let id = self.boxes.0.len();
        self.boxes.0.push(PageBox { element, look, parent, last: id });
        self.items.push(Item::Open(id));
        id
    }

    fn close(&mut self, id: BoxId) {
        self.boxes[id].last = self.boxes.0.len() - 1;
        self.items.push(Item::Close(id));
    }

    /// Adds the box of a `::before` or `::after`.
    fn generate(&mut self, look: Option<Rc<Look>>, parent: &Open<'a>, node: NodeId) {
        let Some(look) = look.filter(|_| parent.absent.is_none()) else { return };
        // Most generated text is an icon or a bullet.
        let words = look.style.content.clone().filter(|text| text.contains(char::is_alphanumeric));
        let id = self.push_box(None, look, parent.id);
        if let Some(words) = words {
            self.push_text(words.into(), id, node, None);
        }
        self.close(id);
    }

    fn add_leaf(&mut self, node: NodeRef<'a, Node>, parent: &Open<'a>) {
        match node.value() {
            Node::Comment(comment) => {
                self.push_aside((comment, HiddenReason::Comment, node.id()));
            }
            Node::Text(_) if self.boxes[parent.id].element.is_some_and(is_not_content) => {}
            Node::Text(text) => {
                let unslotted = parent.slots.as_ref().is_some_and(|slots| !slots.contains(&""));
                let undrawn =
                    (unslotted || !parent.draws_text).then_some(HiddenReason::NotDisplayed);
                self.push_text(
                    Cow::Borrowed(text),
                    parent.id,
                    node.id(),
                    parent.absent.or(undrawn),
                );
            }
            _ => {}
        }
    }

    fn push_text(
        &mut self,
        text: Cow<'a, str>,
        within: BoxId,
        node: NodeId,
        absent: Option<HiddenReason>,
    ) {
        let hidden = absent.or(self.boxes[within].look.paint.undrawn);
        self.runs.push(Run { text, within, node, hidden, clipped_from: None });
        self.items.push(Item::Text);
    }

    fn push_aside(&mut self, aside: Aside<'a>) {
        self.asides.push(aside);
        self.items.push(Item::Aside);
    }
}

/// Code, and the title, which is kept as metadata.
fn is_not_content(element: ElementRef<'_>) -> bool {
    let is_code = |kind: &str| kind.is_empty() || kind.ends_with("script") || kind == "module";
    match element.value().name() {
        "style" => true,
        "script" => attribute(element, "type").is_none_or(is_code),
        "title" => !is_svg(element),
        _ => false,
    }
}

fn why_absent(element: ElementRef<'_>) -> Option<HiddenReason> {
    Some(match element.value().name() {
        "template" if !is_shadow_tree(element) => HiddenReason::UnusedPart,
        "script" | "annotation" | "annotation-xml" => HiddenReason::UnusedPart,
        "mphantom" => HiddenReason::NotDisplayed,
        "iframe" | "video" | "audio" | "canvas" | "meter" | "progress" | "noembed" | "noframes" => {
            HiddenReason::AlternativeText
        }
        "object" if attribute(element, "data").is_some() => HiddenReason::AlternativeText,
        _ if !is_svg(element) => return None,
        "title" | "desc" => HiddenReason::AlternativeText,
        tag if among("svg g a switch text tspan textPath foreignObject", tag) => return None,
        _ => HiddenReason::UnusedPart,
    })
}

fn is_shadow_tree(element: ElementRef<'_>) -> bool {
    element.value().name() == "template"
        && matches!(attribute(element, "shadowrootmode"), Some("open" | "closed"))
}

fn slots_in(shadow_tree: ElementRef<'_>) -> Vec<&str> {
    let slots = shadow_tree.descendent_elements().take(1000).filter(|e| e.value().name() == "slot");
    slots.map(|slot| attribute(slot, "name").unwrap_or_default()).collect()
}

/// The sheets that the page holds and that apply on screen.
fn style_sheets(html: &Html) -> Sheet {
    let mut sheet = Sheet::default();
    let mut inert_depth = 0;
    for edge in html.tree.root().traverse() {
        let (Edge::Open(node) | Edge::Close(node)) = edge;
        let Some(element) = ElementRef::wrap(node) else { continue };
        let applies = || {
            let is_css = |kind: &str| kind.is_empty() || kind.eq_ignore_ascii_case("text/css");
            attribute(element, "type").is_none_or(is_css)
                && media_holds(&parse_text(attribute(element, "media").unwrap_or_default()))
        };
        match (edge, element.value().name()) {
            (Edge::Open(_), "template") if !is_shadow_tree(element) => inert_depth += 1,
            (Edge::Close(_), "template") if !is_shadow_tree(element) => inert_depth -= 1,
            (Edge::Open(_), "style") if inert_depth == 0 && applies() => {
                let texts = node.children().filter_map(|child| child.value().as_text());
                sheet.add(&texts.map(|text| &**text).collect::<String>());
            }
            (Edge::Open(_), "link") if inert_depth == 0 && applies() => {
                let rel = attribute(element, "rel").unwrap_or_default();
                if rel.trim().eq_ignore_ascii_case("stylesheet") {
                    sheet.import(attribute(element, "href").unwrap_or_default());
                }
            }
            _ => {}
        }
    }
    sheet
}
