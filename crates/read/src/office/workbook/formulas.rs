//! A sheet's distinct formulas. One that is filled down a column counts once.

use std::fmt::Write;
use std::io::Cursor;
use std::panic::{AssertUnwindSafe, catch_unwind};

use calamine::{Reader, Xls, Xlsb};
use foldhash::HashSet;

use super::area::{Address, address};
use super::model::Sheet;
use crate::Document;

#[derive(Default)]
pub(super) struct Formulas {
    shapes: HashSet<String>,
    shape: String,
    first: Vec<(Address, String)>,
}

impl Formulas {
    pub fn add(&mut self, at: Address, formula: &str) {
        let formula = formula.trim_start_matches('=');
        self.shape.clear();
        let is_name = |it: char| it.is_ascii_alphanumeric() || it == '$';
        for (index, part) in formula.split('"').enumerate() {
            for token in part.split_inclusive(|it| !is_name(it)) {
                let name = token.trim_end_matches(|it| !is_name(it));
                let after = token.get(name.len()..).unwrap_or_default();
                match address(name)
                    .filter(|_| index % 2 == 0 && !name.trim_start_matches('$').contains('$'))
                {
                    Some((row, column)) => {
                        _ = write!(self.shape, "[{},{column}]{after}", row.wrapping_sub(at.0))
                    }
                    None => self.shape.push_str(token),
                }
            }
            self.shape.push('"');
        }
        if !formula.is_empty() && !self.shapes.contains(&self.shape) {
            self.shapes.insert(self.shape.clone());
            self.first.push((at, format!("={formula}")));
        }
    }
}

impl Sheet {
    pub fn move_formulas(&mut self, document: &mut Document) {
        for (at, text) in std::mem::take(&mut self.formulas).first {
            document.formulas.push(crate::Formula { text, place: self.place(at) });
        }
    }
}

/// The binary formats store formulas compiled. Those that calamine cannot turn back into text are
/// left out, which loses no value of any cell.
pub(super) fn decompile_xls(bytes: &[u8], sheets: &mut [Sheet]) {
    let _ = catch_unwind(AssertUnwindSafe(|| {
        let mut book = Xls::new(Cursor::new(bytes)).ok()?;
        for sheet in sheets {
            let Ok(cells) = book.worksheet_formula(&sheet.name) else { continue };
            let (top, left) = cells.start().unwrap_or_default();
            for (row, column, formula) in cells.used_cells() {
                sheet.formulas.add((top + row as u32, left + column as u32), formula);
            }
        }
        Some(())
    }));
}

pub(super) fn decompile_xlsb(bytes: &[u8], sheets: &mut [Sheet]) {
    let _ = catch_unwind(AssertUnwindSafe(|| {
        let mut book = Xlsb::new(Cursor::new(bytes)).ok()?;
        for sheet in sheets {
            let Ok(mut cells) = book.worksheet_cells_reader(&sheet.name) else { continue };
            while let Ok(Some(cell)) = cells.next_formula() {
                sheet.formulas.add(cell.get_position(), cell.get_value());
            }
        }
        Some(())
    }));
}
