//! The cells of a table that may be used.

use std::ops::Range;

use lazaret_read::{Cell, CellKind, Sight, Table};
use rayon::prelude::*;

use crate::spelling::Shape;

/// A table in which withheld cells are blank, unless they were released.
#[derive(Clone, Copy)]
pub(crate) struct Grid<'a> {
    pub table: &'a Table,
    pub released: bool,
}

impl<'a> Grid<'a> {
    /// A cell without the spaces around it.
    #[inline(always)]
    pub fn cell(&self, row: u32, column: u32) -> Cell<'a> {
        self.usable(
            self.table
                .row(row as usize)
                .and_then(|row| row.cell(column as usize))
                .unwrap_or_default(),
        )
    }

    #[inline]
    fn usable(&self, mut cell: Cell<'a>) -> Cell<'a> {
        if self.released {
            cell.sight = Sight::Seen;
        } else if cell.sight == Sight::Withheld {
            return Cell { sight: Sight::Withheld, ..Cell::default() };
        }
        let ends = (cell.stored.as_bytes().first(), cell.stored.as_bytes().last());
        if !matches!(ends, (Some(b'!'..=b'~'), Some(b'!'..=b'~'))) {
            cell.stored = cell.stored.trim();
        }
        cell
    }

    /// What a person sees in a cell, on one line. Names are made only of this.
    pub fn label(&self, row: u32, column: u32) -> String {
        self.cell(row, column).seen().split_whitespace().collect::<Vec<_>>().join(" ")
    }
}

#[inline]
pub(crate) fn is_filled(cell: Cell<'_>) -> bool {
    !cell.stored.is_empty() || cell.kind == CellKind::Uncomputed
}

/// A rectangle of a grid.
pub(super) struct Area<'a> {
    pub grid: Grid<'a>,
    pub rows: Range<u32>,
    pub columns: Range<u32>,
    counts: Vec<u32>,
}

impl<'a> Area<'a> {
    pub fn new(grid: Grid<'a>, rows: Range<u32>, columns: Range<u32>) -> Self {
        let mut area = Self { grid, rows, columns, counts: Vec::new() };
        let rows = area.rows.clone().into_par_iter().with_min_len(4096);
        area.counts = rows.map(|row| area.filled(row).count() as u32).collect();
        area
    }

    /// How many of a row's cells are filled.
    #[inline]
    pub fn count(&self, row: u32) -> u32 {
        let index = row.checked_sub(self.rows.start);
        index.and_then(|index| self.counts.get(index as usize)).copied().unwrap_or(0)
    }

    /// A row's filled cells, with their columns.
    #[inline]
    pub fn filled(&self, row: u32) -> impl Iterator<Item = (u32, Cell<'a>)> + use<'a> {
        let (grid, Range { start, end }) = (self.grid, self.columns.clone());
        let row = grid.table.row(row as usize).into_iter();
        let cells =
            row.flat_map(move |row| (start..).zip(row.cells_in(start as usize..end as usize)));
        cells
            .map(move |(column, cell)| (column, grid.usable(cell)))
            .filter(|&(_, cell)| is_filled(cell))
    }

    pub fn first_text(&self, row: u32) -> &'a str {
        self.filled(row).next().map_or("", |(_, cell)| cell.stored)
    }

    /// The rows from `row` on that are not blank.
    pub fn used_rows(&self, row: u32) -> impl Iterator<Item = u32> {
        (row..self.rows.end).filter(|&row| self.count(row) > 0)
    }

    /// The rows from `row` to the next blank one.
    pub fn run(&self, row: u32) -> impl Iterator<Item = u32> {
        (row..self.rows.end).take_while(|&row| self.count(row) > 0)
    }

    /// The first few rows under `row`, which show what its columns hold.
    pub fn sample_below(&self, row: u32) -> Vec<u32> {
        let run: Vec<u32> = self.run(row + 1).take(20).collect();
        if run.is_empty() { self.used_rows(row + 1).take(5).collect() } else { run }
    }

    pub fn shape(&self, row: u32, column: u32) -> Shape {
        Shape::of(self.grid.cell(row, column))
    }

    /// What most of a column's cells look like in these rows.
    pub fn column_shape(&self, rows: &[u32], column: u32) -> Shape {
        let shapes: Vec<Shape> = rows.iter().map(|&row| self.shape(row, column)).collect();
        let count = |wanted| shapes.iter().filter(|&&shape| shape == wanted).count();
        let [words, years, numbers, dates] =
            [Shape::Word, Shape::Year, Shape::Number, Shape::Date].map(count);
        match words + years + numbers + dates {
            0 => Shape::Blank,
            all if dates * 2 > all => Shape::Date,
            all if words * 2 > all => Shape::Word,
            _ if numbers == 0 && years > 0 => Shape::Year,
            _ => Shape::Number,
        }
    }

    /// The columns of the merge that starts at this cell, if it spans several.
    pub fn merged_columns(&self, row: u32, column: u32) -> Option<Range<u32>> {
        let mut merges = self.grid.table.merges.iter();
        let merge =
            merges.find(|merge| (merge.rows.start, merge.columns.start) == (row, column))?;
        (merge.columns.len() > 1).then(|| merge.columns.clone())
    }
}
