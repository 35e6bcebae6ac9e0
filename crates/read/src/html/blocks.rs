//! Gathers a judged page into blocks, tables and hidden text.

use foldhash::HashSet;

use super::attribute;
use super::grid::{Grid, TableTest};
use super::page::{BoxId, Item, Page, PageBox, Run};
use super::parse::Tree;
use super::style::Display;

use crate::{Block, BlockKind, Context, Document, Hidden, HiddenReason, Link, Place, ReadError};

/// In a layout table, cells with less text than this stay on one line, as a label and its value do.
const LONGEST_JOINED_CELL: usize = 80;

const MOST_LINKS: usize = 500;

/// What the boxes around a text make of it.
#[derive(Clone, Copy)]
struct Setting {
    kind: BlockKind,
    lists: u8,
    in_menu: bool,
    in_article: bool,
}

struct Gatherer<'p, 'a> {
    page: &'p Page<'a>,
    tree: &'p Tree,
    is_data: TableTest,
    context: &'p Context<'p>,
    document: Document,
    setting: Setting,
    outer: Vec<Setting>,
    /// For each open list, its next number if it has numbers.
    numbers: Vec<Option<i64>>,
    /// The number that the next block starts with.
    marker: Option<i64>,
    text: String,
    place: Place,
    /// The link that is open, with the text seen in it so far.
    link: Option<Link>,
    grid: Option<Grid>,
    /// Tables that are open inside the grid, and are flattened into its cell.
    inner_tables: usize,
    /// Hidden text that may still go on.
    aside: Option<Hidden>,
    /// Tooltips and the like, which wait for their block so as not to come before it.
    notes: Vec<Hidden>,
    noted: HashSet<&'a str>,
}

pub fn gather(
    page: &Page<'_>,
    tree: &Tree,
    is_data: TableTest,
    document: Document,
    context: &Context<'_>,
) -> Result<Document, ReadError> {
    let mut gatherer = Gatherer {
        page,
        tree,
        is_data,
        context,
        document,
        setting: Setting {
            kind: BlockKind::Paragraph,
            lists: 0,
            in_menu: false,
            in_article: false,
        },
        outer: Vec::new(),
        numbers: Vec::new(),
        marker: None,
        text: String::new(),
        place: Place::Flow,
        link: None,
        grid: None,
        inner_tables: 0,
        aside: None,
        notes: Vec::new(),
        noted: HashSet::default(),
    };
    let (mut runs, mut asides) = (page.runs.iter(), page.asides.iter());
    for item in &page.items {
        match item {
            Item::Open(id) => gatherer.open(*id),
            Item::Close(id) => gatherer.close(*id)?,
            Item::Text => runs.next().into_iter().for_each(|run| gatherer.write(run)),
            Item::LineBreak => gatherer.break_line(),
            Item::Aside => {
                let Some((text, reason, node)) = asides.next() else { continue };
                if text.contains(char::is_alphanumeric) && gatherer.noted.insert(text) {
                    gatherer.notes.push(Hidden::new(text.trim(), *reason, tree.place_of(*node)));
                }
            }
        }
    }
    gatherer.end_aside();
    gatherer.end_block();
    Ok(gatherer.document)
}

impl Gatherer<'_, '_> {
    fn open(&mut self, id: BoxId) {
        let this = &self.page.boxes[id];
        self.separate(this);
        self.outer.push(self.setting);
        let Some(element) = this.element else { return };
        let (tag, setting) = (this.tag(), &mut self.setting);
        let role = attribute(element, "role").unwrap_or_default();
        setting.in_article |= matches!(tag, "main" | "article" | "section") || role == "main";
        setting.in_menu |= tag == "nav"
            || matches!(tag, "header" | "footer") && !setting.in_article
            || matches!(
                role,
                "navigation" | "menu" | "menubar" | "banner" | "contentinfo" | "search"
            );
        // A menu that is never closed does not swallow the page.
        setting.in_menu &= tag != "main";
        let number = |name| attribute(element, name).and_then(|number| number.trim().parse().ok());
        match tag {
            _ if matches!(role, "doc-footnote" | "doc-endnote" | "doc-endnotes") => {
                setting.kind = BlockKind::Footnote;
            }
            _ if role == "heading" => {
                setting.kind =
                    BlockKind::Heading(number("aria-level").unwrap_or(2).clamp(1, 6) as u8);
            }
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => {
                setting.kind = BlockKind::Heading(tag.trim_start_matches('h').parse().unwrap_or(1));
            }
            "pre" | "xmp" | "listing" | "plaintext" => setting.kind = BlockKind::Code,
            _ => {}
        }
        match tag {
            "ul" | "ol" | "menu" => {
                setting.lists = setting.lists.saturating_add(1);
                self.numbers.push((tag == "ol").then(|| number("start").unwrap_or(1)));
            }
            "li" if this.look.style.display != Display::None => {
                if setting.kind != BlockKind::Footnote {
                    setting.kind = BlockKind::ListItem(setting.lists.saturating_sub(1));
                }
                if let Some(Some(next)) = self.numbers.last_mut() {
                    let own = number("value").unwrap_or(*next);
                    (self.marker, *next) = (Some(own), own.saturating_add(1));
                }
            }
            "a" if !setting.in_menu && self.document.links.len() < MOST_LINKS => {
                let href =
                    attribute(element, "href").map(str::trim).filter(|href| !href.starts_with('#'));
                self.link = href.map(|href| Link { text: String::new(), href: href.into() });
            }
            "table" if self.grid.is_some() => self.inner_tables += 1,
            "table" if (self.is_data)(self.page, id) => {
                self.end_block();
                self.grid = Some(Grid::new(id, self.tree.place_of(element.id())));
            }
            // Without these, 10² would read as 102.
            "sup" if self.text.ends_with(|c: char| c.is_ascii_digit()) => {
                let first = element.text().next().unwrap_or_default();
                let raised_number = first.starts_with(|c: char| c.is_ascii_digit());
                self.text
                    .extend((raised_number && this.look.paint.undrawn.is_none()).then_some('^'));
            }
            _ => {}
        }
    }

    fn close(&mut self, id: BoxId) -> Result<(), ReadError> {
        let this = &self.page.boxes[id];
        self.separate(this);
        self.setting = self.outer.pop().unwrap_or(self.setting);
        let tag = this.tag();
        match tag {
            "ul" | "ol" | "menu" => drop(self.numbers.pop()),
            "li" => self.marker = None,
            "a" => {
                let link = self.link.take().filter(|link| !link.text.is_empty());
                self.document
                    .links
                    .extend(link.map(|link| Link { text: link.text.trim().into(), ..link }));
            }
            "table" if self.inner_tables > 0 => {
                self.inner_tables -= 1;
                return Ok(());
            }
            _ => {}
        }
        let Some(grid) = self.grid.as_mut().filter(|_| self.inner_tables == 0) else {
            return Ok(());
        };
        let has_place = this.look.style.display != Display::None;
        match tag {
            "td" | "th" if has_place => {
                grid.add_cell(this, self.text.trim(), self.context)?;
                self.text.clear();
            }
            "caption" => grid.table.name = std::mem::take(&mut self.text).trim().into(),
            "tr" if has_place => grid.end_row(self.page.boxes[this.parent].tag() == "thead"),
            "thead" | "tbody" | "tfoot" => grid.end_group(),
            _ if id == grid.id => self.end_table(),
            _ => {}
        }
        Ok(())
    }

    fn end_table(&mut self) {
        let Some(Grid { table, .. }) = self.grid.take() else { return };
        self.document
            .push_block(Block::new(BlockKind::Paragraph, &table.name).at(table.place.clone()));
        let mut lines = String::new();
        if self.setting.in_menu {
            table.write_lines(&mut lines);
            self.document.push_block(Block::new(BlockKind::Navigation, lines).at(table.place));
        } else if table.rows().any(|row| row.cells().any(|cell| !cell.stored.is_empty())) {
            self.document.push_table(table);
        }
        self.end_block();
    }

    /// Parts the text on both sides of a box's edge, as far as the box does.
    fn separate(&mut self, this: &PageBox<'_>) {
        let (style, parent) = (&this.look.style, &self.page.boxes[this.parent].look.style);
        let is_short_cell = style.display == Display::Cell && self.text.len() < LONGEST_JOINED_CELL;
        match style.display {
            Display::None => self.end_aside(),
            Display::Contents => {}
            Display::Inline | Display::InlineBlock | Display::InlineFlex => {
                let set_apart =
                    style.margin.left.length.pixels + style.margin.right.length.pixels > 2.0;
                if style.is_out_of_flow()
                    || parent.lays_out_items()
                    || set_apart
                    || matches!(this.tag(), "button" | "rt" | "textarea")
                {
                    self.space();
                }
            }
            // A box that shows nothing of its own may sit in the middle of a sentence.
            _ if style.is_out_of_flow() && this.look.paint.undrawn.is_some() => self.end_aside(),
            _ if is_short_cell || self.grid.is_some() => {
                self.space();
                self.end_aside();
            }
            _ => {
                self.end_aside();
                self.end_block();
            }
        }
    }

    fn write(&mut self, run: &Run<'_>) {
        let style = &self.page.boxes[run.within].look.style.text;
        let blank = run.text.trim_ascii().is_empty();
        if let Some(reason) = run.hidden.filter(|_| !blank) {
            return self.set_aside(&run.text, run, reason);
        } else if let Some(aside) = self.aside.as_mut().filter(|_| blank) {
            push_collapsed(&mut aside.text, " ");
        } else {
            self.end_aside();
        }
        self.link.iter_mut().for_each(|link| push_collapsed(&mut link.text, &run.text));
        if self.text.is_empty() {
            self.place = self.tree.place_of(run.node);
        }
        let (shown, clipped) = run.text.split_at(run.clipped_from.unwrap_or(run.text.len()));
        if style.keeps_spaces && run.hidden.is_none() {
            self.text.push_str(shown);
        } else if style.keeps_lines && run.hidden.is_none() {
            for (index, line) in shown.split('\n').enumerate() {
                self.text.extend((index > 0).then_some('\n'));
                push_collapsed(&mut self.text, line);
            }
        } else {
            push_collapsed(&mut self.text, shown);
        }
        if !clipped.is_empty() {
            self.set_aside(clipped, run, HiddenReason::Clipped);
        }
    }

    fn set_aside(&mut self, text: &str, run: &Run<'_>, reason: HiddenReason) {
        if self.aside.as_ref().is_some_and(|aside| aside.reason != reason) {
            self.end_aside();
        }
        let aside =
            self.aside.get_or_insert_with(|| Hidden::new("", reason, self.tree.place_of(run.node)));
        push_collapsed(&mut aside.text, text);
    }

    fn space(&mut self) {
        push_collapsed(&mut self.text, " ");
    }

    fn break_line(&mut self) {
        self.aside.iter_mut().for_each(|aside| push_collapsed(&mut aside.text, " "));
        self.text.truncate(self.text.trim_end_matches(' ').len());
        // Two breaks in a row are how old pages and mail end a paragraph.
        if self.text.ends_with('\n') && self.grid.is_none() && self.setting.kind != BlockKind::Code
        {
            self.end_block();
        } else if !self.text.is_empty() {
            self.text.push('\n');
        }
    }

    fn end_aside(&mut self) {
        if let Some(mut aside) = self.aside.take() {
            aside.text.truncate(aside.text.trim_end().len());
            self.notes.push(aside);
        }
    }

    fn end_block(&mut self) {
        let Setting { kind, in_menu, .. } = self.setting;
        let text = if kind == BlockKind::Code {
            self.text.trim_end().trim_start_matches('\n')
        } else {
            self.text.trim()
        };
        if !text.is_empty() {
            let text = self
                .marker
                .take()
                .map_or_else(|| text.into(), |number| format!("{number}. {text}"));
            let is_title = kind == BlockKind::Heading(1);
            let kind = if in_menu && !is_title { BlockKind::Navigation } else { kind };
            self.document.push_block(Block::new(kind, text).at(self.place.clone()));
        }
        for note in self.notes.drain(..) {
            // A tooltip often only repeats its link.
            let repeats = note.reason == HiddenReason::AlternativeText
                && text.len() < 4000
                && text.contains(&note.text);
            if !repeats {
                self.document.push_hidden(note);
            }
        }
        self.text.clear();
    }
}

/// Appends text with each run of white space made one space.
fn push_collapsed(to: &mut String, text: &str) {
    let is_space = |c: char| c.is_ascii_whitespace();
    let space =
        |to: &mut String| to.extend((!to.is_empty() && !to.ends_with(is_space)).then_some(' '));
    if text.starts_with(is_space) {
        space(to);
    }
    for (index, word) in text.split_ascii_whitespace().enumerate() {
        to.extend((index > 0).then_some(' '));
        to.push_str(word);
    }
    if text.ends_with(is_space) {
        space(to);
    }
}
