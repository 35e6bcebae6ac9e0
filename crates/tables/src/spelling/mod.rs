//! How people write numbers, dates and nothing at all.

pub(crate) mod date;
pub(crate) mod number;

use lazaret_read::{Cell, CellKind};

const MISSING: &[&str] = &[
    "-", "--", "---", "–", "—", "−", ".", "..", "...", "…", "?", "n/a", "n.a.", "n.a", "na", "nan",
    "null", "none", "nil", "k.a.", "\\n", "<na>", "nat",
];

const ERRORS: &[&str] = &[
    "#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!", "#SPILL!", "#CALC!",
    "#ERROR!", "#WERT!", "#NV", "#BEZUG!",
];

/// Whether text stands for "no value" in a column of numbers or dates.
pub(crate) fn is_missing(text: &str) -> bool {
    let dash =
        number::unit_named(text.trim_end_matches(['-', ' '])).is_some() && text.ends_with('-');
    dash || MISSING.iter().any(|marker| marker.eq_ignore_ascii_case(text))
}

/// Whether a cell is a spreadsheet's error, in a workbook or saved as text.
#[inline]
pub(crate) fn is_error(cell: Cell<'_>) -> bool {
    cell.kind == CellKind::Error
        || (cell.stored.as_bytes().first() == Some(&b'#') && ERRORS.contains(&cell.stored))
}

pub(crate) fn boolean(text: &str) -> Option<bool> {
    [("true", true), ("false", false)]
        .into_iter()
        .find_map(|(word, value)| text.eq_ignore_ascii_case(word).then_some(value))
}

/// What a cell looks like, which is enough to tell a header from data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Blank,
    Word,
    Year,
    Number,
    Date,
}

impl Shape {
    pub fn of(cell: Cell<'_>) -> Self {
        let text = cell.stored;
        if text.is_empty() || is_error(cell) || is_missing(text) {
            Self::Blank
        } else if text.len() == 4 && text.parse().is_ok_and(|year| (1800..=2100).contains(&year)) {
            Self::Year
        } else if number::parse(cell).is_some() {
            Self::Number
        } else if date::parse(text).is_some() {
            Self::Date
        } else {
            Self::Word
        }
    }

    pub fn is_value(self) -> bool {
        matches!(self, Self::Year | Self::Number | Self::Date)
    }
}
