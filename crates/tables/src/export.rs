//! Tables and results as CSV.

use std::borrow::Cow;

use crate::{Catalog, Entry, Rows, Value};

impl Rows {
    /// The result for a spreadsheet. Text that one would run as a formula gets a `'` before it.
    pub fn to_csv(&self) -> Vec<u8> {
        let header = self.columns.iter().map(|name| inert(name).into_owned()).collect();
        let cell = |value: &Value| match value {
            Value::Text(text) => inert(text).into_owned(),
            value => value.to_string(),
        };
        write(
            std::iter::once(header)
                .chain(self.rows.iter().map(|row| row.iter().map(cell).collect())),
        )
    }
}

impl Catalog {
    /// A whole table for a program to read: every value is exactly as SQL has it.
    pub fn to_csv(&self, entry: &Entry) -> Vec<u8> {
        let columns = &entry.table.columns;
        let cells: Vec<_> = columns.iter().map(|column| self.cells(entry, column)).collect();
        let header = columns.iter().map(|column| column.name.clone()).collect();
        let row = |row| {
            columns
                .iter()
                .zip(&cells)
                .map(|(column, cells)| column.value_of(cells.get(row)).to_string())
                .collect()
        };
        write(std::iter::once(header).chain((0..entry.table.rows).map(row)))
    }
}

fn inert(text: &str) -> Cow<'_, str> {
    let starts_formula = text.starts_with(['\t', '\r', '\n'])
        || text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if starts_formula { format!("'{text}").into() } else { text.into() }
}

/// Text is quoted wherever it holds anything that a spreadsheet in any country parts cells at.
fn write(rows: impl Iterator<Item = Vec<String>>) -> Vec<u8> {
    let mut csv = String::new();
    for row in rows {
        for (column, cell) in row.iter().enumerate() {
            csv.push_str(if column > 0 { "," } else { "" });
            if cell.contains([',', ';', '\t', '"', '\r', '\n'])
                || (cell.is_empty() && row.len() == 1)
            {
                csv.extend(["\"", &cell.replace('"', "\"\""), "\""]);
            } else {
                csv.push_str(cell);
            }
        }
        csv.push('\n');
    }
    csv.into_bytes()
}
