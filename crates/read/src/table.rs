//! A grid of cells, packed so that a million rows cost little more than their text.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{Place, Rect};

/// A sheet or table as the file lays it out. Rows may be short or empty, and none is taken for a header.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Table {
    /// The sheet's name or the table's caption. It may be empty.
    pub name: String,
    /// Where it starts. With [`Place::Cell`], rows and columns count on from that cell.
    pub place: Place,
    /// The whole table is hidden, as a hidden sheet is. Its cells are all [`Sight::Withheld`].
    pub hidden: bool,
    /// How many rows the file itself marks as a header.
    pub header_rows: u32,
    /// Merged cells. The text stands in the first cell of each.
    pub merges: Vec<Merge>,
    /// Each row's box on the page, in formats that fix that.
    pub row_boxes: Vec<Rect>,
    /// What parts the cells of a delimited file. It hints at how the file writes numbers.
    pub separator: Option<char>,
    text: String,
    #[serde(with = "as_lengths")]
    cell_ends: Vec<u32>,
    /// Stops after the last cell that is not plain, visible text.
    cell_marks: Vec<(CellKind, Sight)>,
    #[serde(with = "as_lengths")]
    row_ends: Vec<u32>,
}

/// Cells that are merged into one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "indexes into the table, from 0")]
pub struct Merge {
    pub rows: Range<u32>,
    pub columns: Range<u32>,
}

/// What the file itself says that a cell holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum CellKind {
    /// Text, which may still spell a number or a date.
    #[default]
    Text,
    /// A number with a full stop and no grouping, as in `-1234.5`. The percent or currency sign
    /// that its format shows is kept: `25.6%`, `€1234.5`.
    Number,
    /// An ISO 8601 date, time, or date and time.
    Date,
    /// `TRUE` or `FALSE`.
    Boolean,
    /// An error such as `#DIV/0!`.
    Error,
    /// A formula whose value the file did not save. Its text is empty.
    Uncomputed,
}

/// Whether a person sees a cell. The text of one that they don't is in `Document::hidden` too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Sight {
    /// Seen, or only behind a filter or a collapsed group.
    #[default]
    Seen,
    /// In a row hidden by hand: not text, but a spreadsheet's own SUM counts it.
    HiddenRow,
    /// Hidden in any other way.
    Withheld,
}

/// One cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cell<'a> {
    /// What the file holds there, seen or not. [`Cell::seen`] is the safe way to read it.
    pub stored: &'a str,
    /// What the file says it is.
    pub kind: CellKind,
    /// Whether a person sees it.
    pub sight: Sight,
}

/// One row of a table.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    table: &'a Table,
    first_cell: usize,
    width: usize,
}

impl<'a> Cell<'a> {
    /// A cell of plain, visible text.
    pub fn text(stored: &'a str) -> Self {
        Self { stored, ..Self::default() }
    }

    /// What a person sees in the cell.
    pub fn seen(&self) -> &'a str {
        if self.sight == Sight::Seen { self.stored } else { "" }
    }
}

impl Table {
    /// A table with no rows yet.
    pub fn new(name: impl Into<String>, place: Place) -> Self {
        Self { name: name.into(), place, ..Self::default() }
    }

    /// Makes room for this much more text, in so many cells.
    pub(crate) fn reserve(&mut self, bytes: usize, cells: usize) {
        self.text.reserve(bytes);
        self.cell_ends.reserve(cells);
    }

    /// Adds a cell to the row that [`Table::end_row`] will end.
    #[inline]
    pub fn push_cell(&mut self, cell: Cell<'_>) {
        if (cell.kind, cell.sight) != Default::default() {
            self.cell_marks.resize(self.cell_ends.len(), Default::default());
            self.cell_marks.push((cell.kind, cell.sight));
        }
        self.text.push_str(cell.stored);
        self.cell_ends.push(self.text.len() as u32);
    }

    /// Ends a row.
    #[inline]
    pub fn end_row(&mut self) {
        self.row_ends.push(self.cell_ends.len() as u32);
    }

    /// Adds a whole row.
    pub fn push_row<'a>(&mut self, cells: impl IntoIterator<Item = Cell<'a>>) {
        cells.into_iter().for_each(|cell| self.push_cell(cell));
        self.end_row();
    }

    /// Adds the rows of a table whose cells are all plain text.
    pub(crate) fn append_plain(&mut self, below: &Self) {
        let (bytes, cells) = (self.text.len() as u32, self.cell_ends.len() as u32);
        self.text.push_str(&below.text);
        self.cell_ends.extend(below.cell_ends.iter().map(|end| end.wrapping_add(bytes)));
        self.row_ends.extend(below.row_ends.iter().map(|end| end.wrapping_add(cells)));
    }

    /// How many cells there are in all rows.
    pub(crate) fn cell_count(&self) -> u64 {
        self.cell_ends.len() as u64
    }

    /// How many rows there are, empty ones and headers included.
    pub fn height(&self) -> usize {
        self.row_ends.len()
    }

    /// How many cells the widest row has.
    pub fn width(&self) -> usize {
        self.rows().map(|row| row.width).max().unwrap_or(0)
    }

    /// Whether any cell is not seen.
    pub fn hides_cells(&self) -> bool {
        self.cell_marks.iter().any(|&(_, sight)| sight != Sight::Seen)
    }

    /// One row.
    #[inline]
    pub fn row(&self, index: usize) -> Option<Row<'_>> {
        let cells =
            span(&self.row_ends, index).filter(|cells| cells.end <= self.cell_ends.len())?;
        Some(Row { table: self, first_cell: cells.start, width: cells.len() })
    }

    /// All rows, from the top.
    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        (0..self.height()).filter_map(|index| self.row(index))
    }

    /// Where a person would look for a cell.
    pub fn place_of(&self, row: u32, column: u32) -> Place {
        match &self.place {
            Place::Cell { sheet, row: top, column: left } => Place::Cell {
                sheet: sheet.clone(),
                row: top.saturating_add(row),
                column: left.saturating_add(column),
            },
            place => place.clone(),
        }
    }

    /// All cells' text, seen or not, with nothing between.
    pub(crate) fn stored_text(&self) -> &str {
        &self.text
    }

    /// Lets `edit` change each cell's text. It is told the cell's row and column.
    pub(crate) fn edit_cells(&mut self, mut edit: impl FnMut(&mut String, u32, u32)) {
        let (mut text, mut ends, mut stored) = (String::new(), Vec::new(), String::new());
        for (cells, row) in self.rows().zip(0..) {
            for (cell, column) in cells.cells().zip(0..) {
                cell.stored.clone_into(&mut stored);
                edit(&mut stored, row, column);
                text.push_str(&stored);
                ends.push(text.len() as u32);
            }
        }
        (self.text, self.cell_ends) = (text, ends);
    }

    /// Writes a line for each row in which something is seen.
    pub(crate) fn write_lines(&self, text: &mut String) {
        let rows = self.rows().filter(|row| row.cells().any(|cell| !cell.seen().is_empty()));
        for (index, row) in rows.enumerate() {
            if index > 0 {
                text.push('\n');
            }
            row.write_line(text);
        }
    }
}

impl<'a> Row<'a> {
    /// How many cells it has.
    #[inline]
    pub fn width(&self) -> usize {
        self.width
    }

    /// One cell.
    #[inline]
    pub fn cell(&self, column: usize) -> Option<Cell<'a>> {
        let index = (column < self.width).then_some(self.first_cell + column)?;
        let (kind, sight) = self.table.cell_marks.get(index).copied().unwrap_or_default();
        Some(Cell {
            stored: self.table.text.get(span(&self.table.cell_ends, index)?)?,
            kind,
            sight,
        })
    }

    /// All cells, from the left.
    #[inline]
    pub fn cells(self) -> impl Iterator<Item = Cell<'a>> {
        self.cells_in(0..self.width)
    }

    /// The cells that it has in these columns.
    #[inline]
    pub fn cells_in(self, columns: Range<usize>) -> impl Iterator<Item = Cell<'a>> {
        let Table { text, cell_ends, cell_marks, .. } = self.table;
        let [first, last] =
            [columns.start, columns.end].map(|it| self.first_cell + it.min(self.width));
        let mut start = span(cell_ends, first).map_or(0, |cell| cell.start);
        let mut marks = cell_marks.get(first..).unwrap_or_default().iter();
        cell_ends.get(first..last).unwrap_or_default().iter().map_while(move |&end| {
            let (kind, sight) = marks.next().copied().unwrap_or_default();
            let stored = text.get(std::mem::replace(&mut start, end as usize)..end as usize)?;
            Some(Cell { stored, kind, sight })
        })
    }

    /// What a person sees in the row, on one line with a tab between cells.
    pub fn line(&self) -> String {
        let mut line = String::new();
        self.write_line(&mut line);
        line
    }

    fn write_line(&self, text: &mut String) {
        let mut end = text.len();
        for (column, cell) in self.cells().enumerate() {
            if column > 0 {
                text.push('\t');
            }
            let on_one_line = |c| if matches!(c, '\t' | '\n' | '\r') { ' ' } else { c };
            text.extend(cell.seen().chars().map(on_one_line));
            if !cell.seen().is_empty() {
                end = text.len();
            }
        }
        text.truncate(end);
    }
}

/// The range that ends at `ends[index]` and starts where the one before it ended.
#[inline]
fn span(ends: &[u32], index: usize) -> Option<Range<usize>> {
    let start = index.checked_sub(1).map_or(Some(&0), |before| ends.get(before))?;
    Some(*start as usize..*ends.get(index)? as usize)
}

/// Serialises rising offsets as the steps between them, which nearly all fit in a byte.
mod as_lengths {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};
    use serde_bytes::ByteBuf;

    /// Stands for the next of the long steps.
    const LONG: u8 = u8::MAX;

    pub fn serialize<S: Serializer>(ends: &[u32], serializer: S) -> Result<S::Ok, S::Error> {
        let (mut start, mut long) = (0, Vec::new());
        let steps = ends.iter().map(|&end| {
            let step = end.wrapping_sub(std::mem::replace(&mut start, end));
            if step >= LONG.into() {
                long.push(step);
            }
            step.min(LONG.into()) as u8
        });
        (ByteBuf::from(steps.collect::<Vec<_>>()), long).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u32>, D::Error> {
        let (steps, long) = <(ByteBuf, Vec<u32>)>::deserialize(deserializer)?;
        let (mut end, mut long) = (0_u32, long.into_iter());
        let ends = steps.iter().map(|&step| {
            let step = if step == LONG { long.next().unwrap_or(0) } else { step.into() };
            end = end.saturating_add(step);
            end
        });
        Ok(ends.collect())
    }
}
