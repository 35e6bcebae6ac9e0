//! Word documents.

mod fields;
mod lists;
mod paragraph;
mod shapes;
mod styles;
mod table;

use foldhash::{HashMap, HashSet};
use kurbo::Size;

use self::fields::Fields;
use self::lists::Lists;
use self::styles::{Look, Styles};
use super::flow::{Flow, Veil};
use super::page::{Column, Layers, Pages, Paper};
use super::paint::{Paint, points};
use super::parts::{Part, Parts};
use super::unused;
use super::xml::Node;
use crate::format::FileType;
use crate::shape::Shape;
use crate::{BlockKind, Context, Document, Format, HiddenReason, Place, ReadError};

pub(crate) const DOCX: FileType = FileType {
    name: "a Word document",
    extensions: "docx docm dotx",
    media_types: "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    shapes: &[Shape::Zip],
    is_data: false,
    read,
};

fn read(bytes: &[u8], context: &Context<'_>) -> Result<Document, ReadError> {
    let parts = Parts::open(bytes, context)?;
    let mut document = Document::new(Format::Docx);
    let main = parts.get(&parts.main_part(&mut document)?)?;
    if !main.root().is("w:document") {
        return Err(ReadError::damaged("its main part is not a Word document"));
    }
    let styles = Styles::new(&parts, main)?;
    let walk = |layers| Walk::new(&parts, main, &styles, document.clone(), layers)?.whole();
    let (mut document, layers) = walk(Layers::default())?;
    if !layers.is_empty() {
        context.discard(document);
        document = walk(layers)?.0;
    }
    unused::set_aside(&parts, &mut document)?;
    Ok(document)
}

/// What some content inherits from all that encloses it.
#[derive(Clone, Copy)]
struct Scope<'p> {
    part: &'p Part,
    veil: Option<Veil<'p>>,
    /// What its paragraphs are, unless they are headings or list items of the body.
    kind: BlockKind,
    column: Column,
    /// From the table's style.
    table_look: Look,
    /// From the shape's style.
    shape_colour: Option<Paint>,
}

/// One pass through the document.
struct Walk<'p> {
    parts: &'p Parts<'p>,
    main: &'p Part,
    styles: &'p Styles<'p>,
    flow: Flow<'p>,
    pages: Pages<'p>,
    lists: Lists<'p>,
    fields: Fields,
    /// The sections that have not begun, the next one last.
    sections: Vec<Node<'p>>,
    /// Word notes where its pages began. Other programs do not, and then no page is named.
    records_pages: bool,
    page_is_blank: bool,
    /// The footnotes and endnotes not yet referred to, by element name and id.
    notes: HashMap<(&'p str, &'p str), (&'p Part, Node<'p>)>,
    note_counts: [u32; 2],
    waiting_notes: Vec<(String, Node<'p>, Scope<'p>)>,
    note_label: String,
    comments: HashMap<&'p str, Node<'p>>,
}

/// A measure in twentieths of a point.
fn twips(node: Node<'_>, name: &str) -> Option<f64> {
    points(node.attribute(name)?, 0.05)
}

/// An on-or-off property, which is on when it has no value.
fn switch(node: Node<'_>) -> Option<bool> {
    node.present().map(|node| node.flag("w:val").unwrap_or(true))
}

fn deletion(change: Node<'_>) -> Veil<'_> {
    signed(change, HiddenReason::TrackedDeletion)
}

fn signed(node: Node<'_>, reason: HiddenReason) -> Veil<'_> {
    Veil { reason, author: node.attribute("w:author"), date: node.attribute("w:date") }
}

fn paper(section: Node<'_>) -> Paper {
    let side = |name, usual| twips(section.child("w:pgSz"), name).unwrap_or(usual);
    let margin = |name| twips(section.child("w:pgMar"), name).map_or(72.0, f64::abs);
    let size = Size::new(side("w:w", 612.0), side("w:h", 792.0));
    Paper::new(size, ["w:left", "w:top", "w:right", "w:bottom"].map(margin))
}

/// The `name` elements in `parent`, through the content controls that may wrap them.
fn unwrapped<'p>(parent: Node<'p>, name: &str) -> Vec<Node<'p>> {
    let inside = |node: Node<'p>| match node.name() {
        "w:sdt" | "w:sdtContent" | "w:customXml" => unwrapped(node, name),
        found => Vec::from_iter((found == name).then_some(node)),
    };
    parent.children().flat_map(inside).collect()
}

fn sections_of(body: Node<'_>) -> Vec<Node<'_>> {
    let paragraphs = unwrapped(body, "w:p").into_iter();
    let inner = paragraphs.filter_map(|it| it.child("w:pPr").child("w:sectPr").present());
    inner.chain([body.child("w:sectPr")]).collect()
}

impl<'p> Walk<'p> {
    fn new(
        parts: &'p Parts<'p>,
        main: &'p Part,
        styles: &'p Styles<'p>,
        document: Document,
        layers: Layers<'p>,
    ) -> Result<Self, ReadError> {
        let body = main.root().child("w:body");
        let mut sections = sections_of(body);
        sections.reverse();
        let paper = paper(sections.pop().unwrap_or_default());
        let mut notes = HashMap::default();
        for kind in ["footnotes", "endnotes"] {
            let part = parts.related(main, kind)?;
            notes
                .extend(part.root().children().map(|it| ((it.name(), it.get("w:id")), (part, it))));
        }
        let comments = parts.related(main, "comments")?.root().children();
        Ok(Self {
            parts,
            main,
            styles,
            flow: Flow::new(document, parts.context),
            pages: Pages::new(parts, paper, styles.page_colour(main, parts), layers),
            lists: Lists::new(parts.related(main, "numbering")?.root(), styles),
            fields: Fields::new(body),
            sections,
            records_pages: body.find("w:lastRenderedPageBreak").exists(),
            page_is_blank: true,
            notes,
            note_counts: [0; 2],
            waiting_notes: Vec::new(),
            note_label: String::new(),
            comments: comments.map(|comment| (comment.get("w:id"), comment)).collect(),
        })
    }

    fn scope(&self, part: &'p Part, kind: BlockKind) -> Scope<'p> {
        let column = self.pages.paper.column();
        Scope { part, veil: None, kind, column, table_look: Look::default(), shape_colour: None }
    }

    fn whole(mut self) -> Result<(Document, Layers<'p>), ReadError> {
        let body = self.main.root().child("w:body");
        self.name_page();
        for block in body.children() {
            self.block(block, self.scope(self.main, BlockKind::Paragraph))?;
            self.write_notes()?;
        }
        if let Some(last) = self.pages.number.filter(|_| self.records_pages) {
            self.parts.context.options.limits.check(crate::Limit::Pages, last.into())?;
            self.flow.document.pages = Some(last);
        }
        let one_page =
            self.pages.number == Some(1) && self.pages.y < self.pages.paper.text.center().y;
        self.flow.place = Place::Flow;
        self.pages.number = None;
        let after_body = self.flow.document.blocks.len();
        self.furniture(body, "w:headerReference", one_page)?;
        self.flow.move_to_start(after_body);
        self.furniture(body, "w:footerReference", one_page)?;

        let mut left_over: Vec<_> = self.notes.drain().collect();
        left_over.sort_by_key(|(key, _)| *key);
        for (_, (_, note)) in left_over {
            self.flow.set_aside(&note.words(), HiddenReason::UnusedPart)?;
        }
        for comment in self.parts.related(self.main, "comments")?.root().children() {
            if self.comments.contains_key(comment.get("w:id")) {
                self.flow.set_aside(&comment.words(), signed(comment, HiddenReason::Comment))?;
            }
        }
        for variable in self.styles.settings.child("w:docVars").children() {
            self.flow.set_aside(variable.get("w:val"), HiddenReason::UnusedPart)?;
        }
        Ok((self.flow.document, self.pages.found))
    }

    fn blocks(&mut self, parent: Node<'p>, scope: Scope<'p>) -> Result<(), ReadError> {
        parent.children().try_for_each(|block| self.block(block, scope))
    }

    fn block(&mut self, node: Node<'p>, scope: Scope<'p>) -> Result<(), ReadError> {
        match node.name() {
            "w:p" => self.paragraph(node, scope),
            "w:tbl" => self.table(node, scope),
            "w:sdt" | "w:sdtContent" | "w:customXml" | "w:ins" | "w:moveTo" => {
                self.blocks(node, scope)
            }
            "w:del" | "w:moveFrom" => {
                self.blocks(node, Scope { veil: Some(deletion(node)), ..scope })
            }
            "w:altChunk" => self.imported(node, scope),
            _ => self.flow.set_aside(&node.words(), HiddenReason::NotDisplayed),
        }
    }

    /// A file of another format that Word shows as part of the document.
    fn imported(&mut self, node: Node<'p>, scope: Scope<'p>) -> Result<(), ReadError> {
        let name = scope.part.target(node.get("r:id"));
        let bytes = self.parts.bytes(name)?;
        let name = if name.ends_with(".mht") { "page.eml" } else { name };
        match crate::format::read(name, &bytes, &self.parts.context.nested()?) {
            Ok(inner) => return self.flow.splice(inner, scope.veil),
            Err(error @ ReadError::TooLarge { .. }) => return Err(error),
            Err(_) => self.flow.damaged_here(),
        }
        Ok(())
    }

    fn name_page(&mut self) {
        if let Some(number) = self.pages.number.filter(|_| self.records_pages) {
            self.flow.place = Place::Page(number);
        }
    }

    fn turn_page(&mut self) {
        self.pages.turn();
        self.page_is_blank = true;
        self.name_page();
    }

    fn next_section(&mut self) {
        let section = self.sections.pop().unwrap_or_default();
        self.pages.paper = paper(section);
        if !matches!(section.child("w:type").get("w:val"), "continuous" | "nextColumn") {
            self.turn_page();
        }
    }

    /// Notes follow the block that refers to them, so that they stay on its page.
    fn write_notes(&mut self) -> Result<(), ReadError> {
        let y = self.pages.y;
        for (label, note, scope) in std::mem::take(&mut self.waiting_notes) {
            self.note_label = label;
            self.blocks(note, scope)?;
        }
        self.pages.y = y;
        Ok(())
    }

    /// Reads, once each, the headers or footers that some page shows.
    fn furniture(
        &mut self,
        body: Node<'p>,
        reference: &str,
        one_page: bool,
    ) -> Result<(), ReadError> {
        let has_even = switch(self.styles.settings.child("w:evenAndOddHeaders")) == Some(true);
        let mut current = HashMap::default();
        let (mut read, mut texts) = (HashSet::default(), HashSet::default());
        for section in sections_of(body) {
            current.extend(section.all(reference).map(|it| (it.get("w:type"), it.get("r:id"))));
            let has_first = switch(section.child("w:titlePg")) == Some(true);
            let shown = [
                ("first", has_first),
                ("default", !(has_first && one_page)),
                ("even", has_even && !one_page),
            ];
            for (kind, _) in shown.into_iter().filter(|(_, shown)| *shown) {
                let Some(id) = current.get(kind).filter(|id| read.insert(**id)) else { continue };
                let part = self.parts.follow(self.main, id)?;
                self.pages.paper = paper(section);
                let is_header = part.root().is("w:hdr");
                self.pages.y = if is_header { 36.0 } else { self.pages.paper.text.y1 };
                self.fields = Fields::new(part.root());
                let first = self.flow.document.blocks.len();
                self.blocks(part.root(), self.scope(part, BlockKind::Furniture))?;
                let added = self.flow.document.blocks.split_off(first);
                let new = added.into_iter().filter(|block| texts.insert(block.text.clone()));
                self.flow.document.blocks.extend(new);
            }
        }
        Ok(())
    }
}
