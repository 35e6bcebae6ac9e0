//! Where text stands, for people and for code.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Where something stands, as a person would look it up.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Place {
    /// The format has no pages. The nearest heading tells the place.
    #[default]
    Flow,
    /// A page, from 1.
    Page(u32),
    /// A slide, from 1.
    Slide(u32),
    /// A line of a text file, from 1.
    Line(u32),
    /// A cell. The sheet's name is the file's own text.
    Cell {
        /// Empty where the file has only one table.
        sheet: String,
        /// From 0.
        row: u32,
        /// From 0.
        column: u32,
    },
}

impl Place {
    /// The page or slide number.
    pub fn page(&self) -> Option<u32> {
        match self {
            Self::Page(number) | Self::Slide(number) => Some(*number),
            Self::Flow | Self::Line(_) | Self::Cell { .. } => None,
        }
    }

    /// A cell's name as a spreadsheet writes it, such as `AB12`.
    pub fn cell_name(row: u32, column: u32) -> String {
        let mut name = (u64::from(row) + 1).to_string();
        let mut rest = u64::from(column) + 1;
        while rest > 0 {
            name.insert(0, char::from(b'A' + ((rest - 1) % 26) as u8));
            rest = (rest - 1) / 26;
        }
        name
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Flow => Ok(()),
            Self::Page(number) => write!(f, "page {number}"),
            Self::Slide(number) => write!(f, "slide {number}"),
            Self::Line(number) => write!(f, "line {number}"),
            Self::Cell { sheet, row, column } if sheet.is_empty() => {
                write!(f, "cell {}", Self::cell_name(*row, *column))
            }
            Self::Cell { sheet, row, column } => {
                write!(f, "{sheet}!{}", Self::cell_name(*row, *column))
            }
        }
    }
}

/// Names one text of a document. Hidden text is numbered apart, so admitting it moves nothing.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[expect(missing_docs, reason = "the fields index `Document::tables`, their rows and cells")]
pub enum Spot {
    /// One of `Document::blocks`.
    Block(u32),
    /// A table's row, as [`Row::line`](crate::Row::line) writes it.
    Row { table: u32, row: u32 },
    /// One cell, seen or not.
    Cell { table: u32, row: u32, column: u32 },
    /// A table's name.
    TableName(u32),
    /// One of `Document::hidden`.
    Hidden(u32),
    /// One of `Document::metadata`.
    Metadata(u32),
    /// One of `Document::formulas`.
    Formula(u32),
    /// The file's name, which the document does not hold.
    Name,
}

/// A box on a page as it is displayed, in points from the top left corner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[expect(missing_docs, reason = "the edges of a box")]
pub struct Rect {
    pub left: f32,
    pub top: f32,
    pub right: f32,
    pub bottom: f32,
}
