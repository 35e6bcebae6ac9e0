//! A table whose columns have types.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::TableNotice;
use crate::cells::{Cells, Datum};

/// The typed tables of one document.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tables {
    /// In reading order.
    pub tables: Vec<TypedTable>,
    /// The text of flagged cells, as the columns hold it.
    pub(crate) flagged: Vec<String>,
}

/// Data rows under named, typed columns.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TypedTable {
    /// The sheet's name or the caption. It may be empty.
    pub sheet: String,
    /// What stands above the header. It may be empty.
    pub title: String,
    /// Where the data is, such as `A3:F90` or `page 4`.
    pub range: String,
    /// The first page that it is on, where the format has pages.
    pub page: Option<u32>,
    /// How many data rows there are.
    pub rows: u32,
    /// The table's own columns, and then the added ones.
    pub columns: Vec<Column>,
    /// Every decision that was taken in reading it.
    pub notices: Vec<TableNotice>,
    /// The screen flagged its sheet's name or its title.
    pub(crate) name_is_flagged: bool,
}

/// One column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Column {
    /// What SQL calls it.
    pub name: String,
    /// All that the header says of it.
    pub heading: String,
    /// What it holds.
    pub kind: ColumnKind,
    /// The currency or measure that all its numbers have.
    pub unit: Option<String>,
    /// Where it comes from.
    pub role: Role,
    pub(crate) name_is_flagged: bool,
    /// Absent where a query has no need of them.
    pub(crate) cells: Option<Arc<Cells>>,
}

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ColumnKind {
    /// No values at all.
    Empty,
    /// Whole numbers.
    Integer,
    /// Numbers with fractions.
    Decimal,
    /// 1 for true and 0 for false.
    Boolean,
    /// `2024-01`
    Month,
    /// `2024-01-31`
    Date,
    /// `2024-01-31 09:30:00`
    Timestamp,
    /// Anything else.
    Text,
}

/// Where a column comes from. `SELECT *` gives only the table's own and the source's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    /// The table has it.
    Own,
    /// The cells of this other column that are not of its type, as they are written.
    StraysOf(usize),
    /// The currency or measure of each number in this other column.
    UnitOf(usize),
    /// The name of the section that a row stands in.
    Section,
    /// In several tables joined as one, the table that a row came from.
    Source,
}

impl Role {
    /// Whether `SELECT *` gives the column.
    pub fn is_listed(self) -> bool {
        matches!(self, Self::Own | Self::Source)
    }
}

impl ColumnKind {
    /// Whether its values can be added.
    pub fn is_numeric(self) -> bool {
        matches!(self, Self::Integer | Self::Decimal)
    }
}

impl fmt::Display for ColumnKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Empty => "empty",
            Self::Integer => "integer",
            Self::Decimal => "decimal",
            Self::Boolean => "boolean",
            Self::Month => "month",
            Self::Date => "date",
            Self::Timestamp => "timestamp",
            Self::Text => "text",
        })
    }
}

impl Column {
    pub(crate) fn new(name: String, kind: ColumnKind, role: Role, cells: Cells) -> Self {
        let (heading, cells) = (name.clone(), Some(Arc::new(cells)));
        Self { name, heading, kind, unit: None, role, name_is_flagged: false, cells }
    }

    pub(crate) fn value_of(&self, datum: Datum<'_>) -> Value {
        match datum {
            Datum::Null => Value::Null,
            Datum::Number(number) if self.kind == ColumnKind::Decimal => Value::Real(number),
            Datum::Number(number) => Value::Integer(number as i64),
            Datum::Text(text) => Value::Text(text.to_owned()),
        }
    }
}

/// One value of a result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "SQL's types")]
pub enum Value {
    Null,
    Integer(i64),
    Real(f64),
    Text(String),
}

impl Value {
    /// The number, if it is one.
    pub fn as_number(&self) -> Option<f64> {
        match *self {
            Self::Integer(number) => Some(number as f64),
            Self::Real(number) => Some(number),
            Self::Null | Self::Text(_) => None,
        }
    }
}

/// In full and with no grouping. Null is empty.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => Ok(()),
            Self::Integer(number) => number.fmt(f),
            Self::Real(number) => number.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}
