//! Tables: telling data from layout, and placing cells that span.

use super::attribute;
use super::page::{BoxId, Page, PageBox};
use crate::{Cell, Context, Merge, Place, ReadError, Table};

/// A cell with more paragraphs than this holds a part of the page, not a value.
const MOST_PARAGRAPHS_A_CELL: usize = 4;

/// The widest span that browsers honour.
const WIDEST_SPAN: u32 = 1000;

pub type TableTest = fn(&Page<'_>, BoxId) -> bool;

/// Whether a `table` element holds data, or at least no other table.
pub fn holds_cells(page: &Page<'_>, table: BoxId) -> bool {
    (table + 1..=page.boxes[table].last).all(|id| page.boxes[id].tag() != "table")
        || holds_data(page, table)
}

/// Whether a `table` element holds data, and does not merely arrange the page.
pub fn holds_data(page: &Page<'_>, table: BoxId) -> bool {
    let role = page.boxes[table].element.and_then(|element| attribute(element, "role"));
    if matches!(role, Some("presentation" | "none")) {
        return false;
    }
    let (mut rows, mut cells, mut widest, mut paragraphs) = (0, 0, 0, 0);
    let (mut has_header, mut has_prose) = (false, false);
    let mut id = table + 1;
    while id <= page.boxes[table].last {
        match page.boxes[id].tag() {
            "tr" => (rows, cells) = (rows + 1, 0),
            tag @ ("td" | "th") => {
                (cells, paragraphs) = (cells + 1, 0);
                widest = widest.max(cells);
                has_header |= tag == "th";
            }
            "table" => (id, has_prose) = (page.boxes[id].last, true),
            "h1" | "h2" | "h3" | "pre" => has_prose = true,
            "p" => paragraphs += 1,
            _ => {}
        }
        has_prose |= paragraphs > MOST_PARAGRAPHS_A_CELL;
        id += 1;
    }
    widest > 1 && (has_header || rows > 1 && !has_prose) || has_header && rows > 1 && !has_prose
}

/// A table that is being filled, cell by cell.
pub struct Grid {
    pub id: BoxId,
    pub table: Table,
    column: u32,
    /// For each column, the first row that no cell from above reaches into.
    free_from: Vec<u32>,
    only_headers: bool,
    group_start: u32,
}

impl Grid {
    pub fn new(id: BoxId, place: Place) -> Self {
        Self {
            id,
            table: Table::new("", place),
            column: 0,
            free_from: Vec::new(),
            only_headers: true,
            group_start: 0,
        }
    }

    pub fn add_cell(
        &mut self,
        cell: &PageBox<'_>,
        text: &str,
        context: &Context<'_>,
    ) -> Result<(), ReadError> {
        let row = self.table.height() as u32;
        let start = self.column;
        while self.free_from.get(self.column as usize).is_some_and(|free| *free > row) {
            self.table.push_cell(Cell::default());
            self.column += 1;
        }
        let span = |name| cell.element.and_then(|cell| attribute(cell, name)?.trim().parse().ok());
        let columns = self.column..self.column + span("colspan").unwrap_or(1).clamp(1, WIDEST_SPAN);
        let rows = row..row.saturating_add(
            span("rowspan").map_or(1, |n: u32| n.wrapping_sub(1).saturating_add(1)),
        );
        context.spend_cells((columns.end - start).into())?;
        self.table.push_cell(Cell::text(text));
        columns.clone().skip(1).for_each(|_| self.table.push_cell(Cell::default()));
        self.free_from.resize(self.free_from.len().max(columns.end as usize), 0);
        self.free_from
            .iter_mut()
            .take(columns.end as usize)
            .skip(columns.start as usize)
            .for_each(|free| *free = rows.end);
        self.column = columns.end;
        self.only_headers &= cell.tag() == "th" || text.is_empty();
        if rows.len() > 1 || columns.len() > 1 {
            self.table.merges.push(Merge { rows, columns });
        }
        Ok(())
    }

    pub fn end_row(&mut self, in_head: bool) {
        let continues_header = self.table.header_rows as usize == self.table.height();
        if continues_header && (in_head || self.only_headers && self.column > 0) {
            self.table.header_rows += 1;
        }
        self.table.end_row();
        (self.column, self.only_headers) = (0, true);
    }

    /// No cell spans from one group of rows into the next.
    pub fn end_group(&mut self) {
        let height = self.table.height() as u32;
        let open = self
            .table
            .merges
            .iter_mut()
            .rev()
            .take_while(|merge| merge.rows.start >= self.group_start);
        open.for_each(|merge| merge.rows.end = merge.rows.end.min(height));
        self.free_from.clear();
        self.group_start = height;
    }
}
