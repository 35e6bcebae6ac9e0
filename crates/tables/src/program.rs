//! Tables for a program to read, under the same refusals as in SQL.

use crate::refusals::Computation;
use crate::{Catalog, Column, Entry, export};

/// Fills a column that the program must not add up. No sum can be made of it, not even 0.
const WITHHELD: &str = "withheld";

/// A program's text, in lower case. It may reach a column without naming it, as `sum()` of a whole
/// table does, so it is taken to add up all of them.
struct Program(String);

impl Computation for Program {
    /// The name stands in quotes, or after a point as an attribute does.
    fn mentions(&self, column: &str) -> bool {
        self.0.match_indices(&column.to_lowercase()).any(|(at, name)| {
            let after = self.0.get(at + name.len()..).unwrap_or_default();
            match self.0.get(..at).and_then(|before| before.chars().next_back()) {
                Some(quote @ ('"' | '\'')) => after.starts_with([quote, ' ']),
                Some('.') => !after.starts_with(|c: char| c.is_alphanumeric() || "_(".contains(c)),
                _ => false,
            }
        })
    }

    fn adds_up(&self, _: &str) -> bool {
        true
    }
}

impl Catalog {
    /// A whole table as CSV for `program`, with every value exactly as SQL has it.
    ///
    /// A column whose sum SQL would refuse is refused with the same reason if the program names it,
    /// and is blanked with a word if it does not.
    pub fn to_csv(&self, entry: &Entry, program: &str) -> Result<Vec<u8>, String> {
        let program = Program(program.to_lowercase());
        let unsettled = self.unsettled(entry, &program);
        if let Some((_, reason)) = unsettled.iter().find(|(name, _)| program.mentions(name)) {
            return Err(reason.clone());
        }
        let columns = &entry.table.columns;
        let cells_of = |column: &Column| {
            let is_settled = unsettled.iter().all(|(name, _)| *name != column.name);
            is_settled.then(|| self.cells(entry, column))
        };
        let cells: Vec<_> = columns.iter().map(cells_of).collect();
        let header = columns.iter().map(|column| column.name.clone()).collect();
        let row = |row| {
            let values = columns.iter().zip(&cells).map(|(column, cells)| match cells {
                Some(cells) => column.value_of(cells.get(row)).to_string(),
                None => WITHHELD.into(),
            });
            values.collect()
        };
        Ok(export::write(std::iter::once(header).chain((0..entry.table.rows).map(row))))
    }
}
