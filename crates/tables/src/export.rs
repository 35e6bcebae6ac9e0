//! Results as CSV.

use std::borrow::Cow;

use crate::{Rows, Value};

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

fn inert(text: &str) -> Cow<'_, str> {
    let starts_formula = text.starts_with(['\t', '\r', '\n'])
        || text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if starts_formula { format!("'{text}").into() } else { text.into() }
}

/// Text is quoted wherever it holds anything that a spreadsheet in any country parts cells at.
pub(crate) fn write(rows: impl Iterator<Item = Vec<String>>) -> Vec<u8> {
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
