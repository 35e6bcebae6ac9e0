//! Turns a sheet into tables.

use std::ops::Range;

use super::area::COLUMNS;
use super::model::{Book, Entry, Sheet};
use super::sight::{Judge, Verdict};
use crate::office::flow::Flow;
use crate::{Cell, Hidden, HiddenReason, Merge, ReadError, Sight, Table};

/// Cells beyond so many empty columns or rows get a table of their own, so that the gap costs nothing.
const WIDEST_GAP: u32 = 100;
const TALLEST_GAP: u32 = 10_000;

/// Adds a sheet's cells, notes and formulas to the document.
pub(super) fn write(book: &Book, mut sheet: Sheet, flow: &mut Flow<'_>) -> Result<(), ReadError> {
    sheet.sort();
    let bands = column_bands(&sheet.entries);
    for columns in &bands {
        let mut writer = Writer {
            judge: Judge::new(book, &sheet),
            sheet: &sheet,
            columns,
            flow,
            verdict: Verdict::default(),
            aside: Vec::new(),
        };
        let own: Vec<_>;
        let mut entries = sheet.entries.as_slice();
        if bands.len() > 1 {
            own = entries.iter().filter(|entry| columns.contains(&entry.at.1)).copied().collect();
            entries = &own;
        }
        entries
            .chunk_by(|a, b| b.at.0 - a.at.0 <= TALLEST_GAP)
            .try_for_each(|it| writer.table(it))?;
    }
    sheet.move_formulas(&mut flow.document);
    flow.place = sheet.place((0, 0));
    sheet.notes.into_iter().try_for_each(|note| flow.keep(note))
}

fn column_bands(entries: &[Entry]) -> Vec<Range<u32>> {
    let mut used = vec![false; COLUMNS as usize];
    for entry in entries {
        used.get_mut(entry.at.1 as usize).into_iter().for_each(|used| *used = true);
    }
    let used: Vec<_> =
        (0..).zip(used).filter_map(|(column, used)| used.then_some(column)).collect();
    let bands = used.chunk_by(|a: &u32, b| b - a <= WIDEST_GAP);
    bands.filter_map(|band| Some(*band.first()?..band.last()? + 1)).collect()
}

struct Writer<'s, 'f, 'a> {
    judge: Judge<'s>,
    sheet: &'s Sheet,
    columns: &'s Range<u32>,
    flow: &'f mut Flow<'a>,
    verdict: Verdict,
    /// What the current row hides: one text for each reason, with the first column that has it.
    aside: Vec<(HiddenReason, u32, String)>,
}

impl Writer<'_, '_, '_> {
    fn table(&mut self, entries: &[Entry]) -> Result<(), ReadError> {
        let top = entries.first().map_or(0, |entry| entry.at.0);
        let mut table = Table::new(&self.sheet.name, self.sheet.place((top, self.columns.start)));
        table.hidden = self.sheet.hidden;
        for cells in entries.chunk_by(|a, b| a.at.0 == b.at.0) {
            let (row, last) = cells.last().map_or((0, 0), |entry| entry.at);
            let skipped = row - top - table.height() as u32;
            self.flow.context.spend_cells((skipped + last + 1 - self.columns.start).into())?;
            (0..skipped).for_each(|_| table.end_row());
            self.row(row, cells, &mut table)?;
        }
        let rows = top..top + table.height() as u32;
        let own =
            self.sheet.merges.iter().filter(|it| {
                rows.contains(&it.rows.start) && self.columns.contains(&it.columns.start)
            });
        let within = |span: &Range<u32>, all: &Range<u32>| {
            span.start - all.start..span.end.min(all.end) - all.start
        };
        table.merges = own
            .map(|it| Merge {
                rows: within(&it.rows, &rows),
                columns: within(&it.columns, self.columns),
            })
            .collect();
        self.flow.document.push_table(table);
        Ok(())
    }

    fn row(&mut self, row: u32, cells: &[Entry], table: &mut Table) -> Result<(), ReadError> {
        self.judge.advance_to(row);
        let mut next = self.columns.start;
        let mut bytes = 0;
        for entry in cells {
            let column = entry.at.1;
            let gap = Cell {
                sight: if table.hidden { Sight::Withheld } else { Sight::Seen },
                ..Cell::default()
            };
            (next..column).for_each(|_| table.push_cell(gap));
            next = column + 1;
            self.judge.judge(entry, &mut self.verdict);
            let Verdict { text, kind, unseen, aside } = &self.verdict;
            let sight = match unseen {
                None => Sight::Seen,
                Some(HiddenReason::HiddenRow) => Sight::HiddenRow,
                Some(_) => Sight::Withheld,
            };
            // One shared string can fill any number of cells, so what comes out is paid for too.
            bytes += text.len() + aside.iter().map(|it| it.1.len()).sum::<usize>();
            if bytes > 1 << 20 {
                self.flow.context.spend_unpacked(std::mem::take(&mut bytes) as u64)?;
            }
            table.push_cell(Cell { stored: text, kind: *kind, sight });
            let hidden = unseen
                .iter()
                .map(|reason| (*reason, text))
                .chain(aside.iter().map(|it| (it.0, &it.1)));
            for (reason, text) in hidden {
                match self.aside.iter_mut().find(|it| it.0 == reason) {
                    Some((.., joined)) => joined.extend(["\t", text]),
                    None => self.aside.push((reason, column, text.clone())),
                }
            }
        }
        table.end_row();
        for (reason, column, text) in self.aside.drain(..) {
            self.flow.keep(Hidden::new(text, reason, self.sheet.place((row, column))))?;
        }
        self.flow.context.spend_unpacked(bytes as u64)
    }
}
