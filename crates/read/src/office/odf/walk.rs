//! OpenDocument's blocks: paragraphs, lists, sections and tables.

use foldhash::HashMap;

use super::styles::is_true;
use super::{Styles, signed, words};
use crate::office::flow::{Flow, Grid, Veil, WIDEST_SPAN};
use crate::office::numerals;
use crate::office::page::{Column, Pages};
use crate::office::parts::Parts;
use crate::office::xml::Node;
use crate::{BlockKind, Cell, HiddenReason, ReadError};

const LEVELS: usize = 10;

/// What some content inherits from all that encloses it.
#[derive(Clone, Copy)]
pub(in crate::office) struct Scope<'p> {
    pub styles: &'p Styles<'p>,
    pub veil: Option<Veil<'p>>,
    pub kind: BlockKind,
    pub column: Column,
    /// The list's style, and how many lists enclose the content.
    pub list: (&'p str, usize),
}

/// One pass through some text.
pub(in crate::office) struct Walk<'w, 'p> {
    pub parts: &'p Parts<'p>,
    pub flow: &'w mut Flow<'p>,
    pub pages: Pages<'p>,
    /// Whether the file notes where its pages began.
    pub records_pages: bool,
    /// The last number at each level of each list style.
    counts: HashMap<&'p str, [u32; LEVELS]>,
    /// The number that the next paragraph starts with.
    pub(super) label: String,
    /// The tracked deletions, by id, and the one that the text is now inside.
    pub(super) deletions: HashMap<&'p str, Node<'p>>,
    pub(super) deleting: Option<Veil<'p>>,
    pub(super) waiting_notes: Vec<(Node<'p>, Scope<'p>)>,
}

impl<'w, 'p> Walk<'w, 'p> {
    pub fn new(parts: &'p Parts<'p>, flow: &'w mut Flow<'p>, pages: Pages<'p>) -> Self {
        let (counts, deletions) = Default::default();
        Self {
            parts,
            flow,
            pages,
            records_pages: false,
            counts,
            label: String::new(),
            deletions,
            deleting: None,
            waiting_notes: Vec::new(),
        }
    }

    pub fn turn_page(&mut self) {
        self.pages.turn();
        if let Some(number) = self.pages.number.filter(|_| self.records_pages) {
            self.flow.place = crate::Place::Page(number);
        }
    }

    pub fn blocks(&mut self, parent: Node<'p>, scope: Scope<'p>) -> Result<(), ReadError> {
        for node in parent.children() {
            self.block(node, scope)?;
            if !self.flow.in_cell() {
                self.write_notes()?;
            }
        }
        Ok(())
    }

    fn write_notes(&mut self) -> Result<(), ReadError> {
        let y = self.pages.y;
        for (note, scope) in std::mem::take(&mut self.waiting_notes) {
            self.label = format!("[{}] ", note.child("text:note-citation").text());
            let column = self.pages.paper.column();
            self.blocks(
                note.child("text:note-body"),
                Scope { kind: BlockKind::Footnote, column, ..scope },
            )?;
        }
        self.pages.y = y;
        Ok(())
    }

    pub(super) fn block(&mut self, node: Node<'p>, mut scope: Scope<'p>) -> Result<(), ReadError> {
        match node.name() {
            "text:p" | "text:h" => return self.paragraph(node, scope),
            "text:list" => return self.list(node, scope),
            "table:table" => return self.table(node, scope),
            "text:section" => {
                let display = node.get("text:display");
                let hidden = display == "none"
                    || display == "condition" && is_true(node.get("text:condition"));
                scope.veil = scope.veil.or(hidden.then_some(HiddenReason::NotDisplayed.into()));
                return self
                    .blocks(node, self.filled(scope, "section", node.get("text:style-name")));
            }
            "text:index-body" | "text:index-title" | "text:numbered-paragraph" => {
                return self.blocks(node, scope);
            }
            "text:soft-page-break" if !self.flow.in_cell() => self.turn_page(),
            "text:change-start" | "text:change-end" => self.mark_change(node),
            "text:tracked-changes" => {
                for region in node.children() {
                    let Some(deletion) = region.child("text:deletion").present() else { continue };
                    self.deletions.insert(
                        region.attribute("text:id").unwrap_or(region.get("xml:id")),
                        deletion,
                    );
                    self.flow.set_aside(
                        &words(deletion),
                        signed(deletion, HiddenReason::TrackedDeletion),
                    )?;
                }
            }
            "text:user-field-decls" => {
                for field in node.children() {
                    self.flow
                        .set_aside(field.get("office:string-value"), HiddenReason::UnusedPart)?;
                }
            }
            name if name.starts_with("draw:") => return self.shape(node, self.pages.y, scope),
            _ if node.child("text:index-body").exists() => {
                return self.blocks(node.child("text:index-body"), scope);
            }
            _ => self.flow.set_aside(&words(node), HiddenReason::NotDisplayed)?,
        }
        Ok(())
    }

    pub(super) fn mark_change(&mut self, mark: Node<'p>) {
        if let Some(deletion) = self.deletions.get(mark.get("text:change-id")) {
            self.deleting = mark
                .is("text:change-start")
                .then(|| signed(*deletion, HiddenReason::TrackedDeletion));
        }
    }

    pub(super) fn filled(&self, mut scope: Scope<'p>, family: &str, style: &str) -> Scope<'p> {
        let fill = scope.styles.fill(&scope.styles.chain(family, style));
        scope.column.ground = fill.paint(self.parts).over(scope.column.ground);
        scope
    }

    fn list(&mut self, list: Node<'p>, mut scope: Scope<'p>) -> Result<(), ReadError> {
        let (style, depth) =
            (list.attribute("text:style-name").unwrap_or(scope.list.0), scope.list.1);
        if depth == 0
            && !list.is_set("text:continue-numbering")
            && list.attribute("text:continue-list").is_none()
        {
            self.counts.remove(style);
        }
        scope.list = (style, depth + 1);
        for item in list.children() {
            if item.is("text:list-item") && !item.first().is("text:list") {
                self.count(
                    scope.styles.get("text:list-style", style),
                    depth,
                    item.number("text:start-value"),
                );
            }
            self.blocks(item, scope)?;
        }
        Ok(())
    }

    /// Counts an item of a list or outline `style`, and makes its number the next label.
    pub(super) fn count(&mut self, style: Node<'p>, depth: usize, restart: Option<u32>) {
        let level = |depth: usize| {
            style
                .children()
                .find(|it| it.number("text:level") == Some(depth + 1))
                .unwrap_or_default()
        };
        let counts = self.counts.entry(style.get("style:name")).or_default();
        let own = level(depth);
        let first_shown =
            (depth + 1).saturating_sub(own.number("text:display-levels").unwrap_or(1));
        let mut numbers = Vec::new();
        for (index, count) in counts.iter_mut().enumerate() {
            let start = || level(index).number("text:start-value").unwrap_or(1);
            *count = match *count {
                _ if index > depth => 0,
                _ if index == depth && restart.is_some() => restart.unwrap_or(1),
                0 => start(),
                count => count.saturating_add((index == depth).into()),
            };
            if (first_shown..=depth).contains(&index) {
                numbers.push(numerals::write(*count, level(index).get("style:num-format")));
            }
        }
        // A label has a look of its own, so only the few signs round a number are taken as seen.
        let sign = |name| own.get(name).chars().take(12).collect::<String>();
        if !own.get("style:num-format").is_empty() {
            self.label = format!(
                "{}{}{} ",
                sign("style:num-prefix"),
                numbers.join("."),
                sign("style:num-suffix")
            );
        }
    }

    fn table(&mut self, table: Node<'p>, mut scope: Scope<'p>) -> Result<(), ReadError> {
        let style = table.get("table:style-name");
        let hidden = scope.styles.chain("table", style).get("table:display") == "false";
        scope.veil = scope.veil.or(hidden.then_some(HiddenReason::NotDisplayed.into()));
        scope = self.filled(scope, "table", style);
        let mut grid = Grid::new("", self.flow);
        self.rows(table, &mut grid, scope)?;
        self.flow.table(grid, scope.kind)
    }

    fn rows(
        &mut self,
        group: Node<'p>,
        grid: &mut Grid,
        scope: Scope<'p>,
    ) -> Result<(), ReadError> {
        for row in group.children() {
            match row.name() {
                "table:table-header-rows" | "table:table-rows" | "table:table-row-group" => {
                    self.rows(row, grid, scope)?
                }
                "table:table-row" => {
                    self.cells(row, grid, scope)?;
                    grid.end_row(group.is("table:table-header-rows"), self.flow)?;
                }
                "text:soft-page-break" if !self.flow.in_cell() => self.turn_page(),
                _ => self.flow.set_aside(&words(row), HiddenReason::AlternativeText)?,
            }
        }
        Ok(())
    }

    fn cells(&mut self, row: Node<'p>, grid: &mut Grid, scope: Scope<'p>) -> Result<(), ReadError> {
        let style = row.get("table:style-name");
        let flat = scope
            .styles
            .chain("table-row", style)
            .length("style:row-height")
            .is_some_and(|it| it < 3.0);
        let (top, mut bottom) = (self.pages.y, self.pages.y);
        let width = scope.column.width / row.children().count().max(1) as f64;
        for (cell, index) in row.children().zip(0_u32..) {
            let mut inner = self.filled(
                self.filled(scope, "table-row", style),
                "table-cell",
                cell.get("table:style-name"),
            );
            inner.column = Column {
                left: scope.column.left + width * f64::from(index),
                width,
                ..inner.column
            };
            let covered = (!cell.is("table:table-cell")).then_some(HiddenReason::Covered);
            inner.veil =
                scope.veil.or(covered.or(flat.then_some(HiddenReason::Clipped)).map(Veil::from));
            let count = |name| cell.number(name).unwrap_or(1);
            grid.merge(count("table:number-rows-spanned"), count("table:number-columns-spanned"));
            self.pages.y = top;
            self.flow.open_cell();
            self.blocks(cell, inner)?;
            let text = self.flow.close_cell();
            let times = count("table:number-columns-repeated").clamp(1, WIDEST_SPAN);
            self.flow.context.spend_unpacked(u64::from(times) * (text.len() as u64 + 8))?;
            (0..times).for_each(|_| grid.push(Cell::text(&text)));
            bottom = bottom.max(self.pages.y);
        }
        self.pages.y = bottom;
        Ok(())
    }
}
