//! Rows of a text file that have more cells than its header.

use super::Builder;
use crate::spelling::{Shape, number};
use crate::{ColumnKind, DecimalMark, Finding};

impl Builder<'_> {
    pub(super) fn note_overflow(&mut self) {
        let (table, region) = (self.grid.table, self.region);
        let width_of = |row: u32| table.row(row as usize).map_or(0, |row| row.width() as u32);
        let width = region.header_rows.clone().map(width_of).max();
        let Some(width) = width.filter(|_| table.separator.is_some()) else { return };
        // Some programs end every row but the header with a separator.
        let narrowest = region.rows.iter().map(|&row| width_of(row)).min().unwrap_or(0);
        let (mut shifted, mut ragged) = (Vec::new(), Vec::new());
        for &row in region.rows.iter().filter(|&&row| width_of(row) > width) {
            let end = width_of(row).min(self.sides.1 + 1);
            let spills = (width..end).any(|column| !self.grid.cell(row, column).stored.is_empty());
            if (spills || width_of(row) > narrowest) && self.is_shifted(row, width) {
                shifted.push(row);
            } else if spills {
                ragged.push(row);
            }
        }
        self.note_rows(Finding::Shifted, &shifted);
        self.note_rows(Finding::Ragged, &ragged);
    }

    /// Whether a number is cut in two, or words have slid into a column of numbers or dates.
    fn is_shifted(&self, row: u32, width: u32) -> bool {
        let columns = self.region.column_indexes.iter().zip(&self.table.columns);
        columns.filter(|(at, _)| **at < width).any(|(&at, column)| {
            let (cell, next) = (self.grid.cell(row, at), self.grid.cell(row, at + 1));
            let digits = next.stored.bytes().take_while(u8::is_ascii_digit).count();
            let is_whole = cell.stored.ends_with(|c: char| c.is_ascii_digit())
                && number::parse(cell)
                    .is_some_and(|it| it.value(DecimalMark::Comma).fract() == 0.0);
            let is_cut = self.grid.table.separator == Some(',')
                && is_whole
                && Shape::of(next) == Shape::Number
                && (digits == 3 || (at + 1 == width && digits == next.stored.len()));
            is_cut
                || (column.kind != ColumnKind::Text
                    && column.kind != ColumnKind::Boolean
                    && Shape::of(cell) == Shape::Word)
        })
    }
}
