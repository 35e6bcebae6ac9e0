//! A statement's result, on its way to a person.

use lazaret_guard::{Origins, Untrusted};
use lazaret_tables::{Rows, Value};
use schemars::JsonSchema;
use serde::Serialize;

use super::TableSet;
use crate::{Notice, Shown};

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct QueryResult {
    pub columns: Vec<Shown>,
    pub rows: Vec<Vec<Cell>>,
    /// How many rows the statement gave. `rows` may hold only the first of them.
    pub total_rows: usize,
    pub sql: Shown,
    /// The sources whose tables it read.
    pub sources: Vec<Shown>,
    /// Those that touch the tables and columns that it read.
    pub notices: Vec<Notice>,
}

/// One value of a result.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Cell {
    Null,
    Integer(i64),
    Real(f64),
    Text(Shown),
}

impl Cell {
    pub(super) fn new(value: Value, origins: &Origins) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Integer(number) => Self::Integer(number),
            Value::Real(number) => Self::Real(number),
            Value::Text(text) => Self::Text(Untrusted::new(text, origins.iter().copied()).into()),
        }
    }

    fn value(&self) -> Value {
        match self {
            Self::Null => Value::Null,
            Self::Integer(number) => Value::Integer(*number),
            Self::Real(number) => Value::Real(*number),
            Self::Text(text) => Value::Text(text.0.expose().to_owned()),
        }
    }

    pub fn as_number(&self) -> Option<f64> {
        match *self {
            Self::Integer(number) => Some(number as f64),
            Self::Real(number) => Some(number),
            Self::Null | Self::Text(_) => None,
        }
    }

    /// The value in full. Null is empty.
    pub fn shown(&self) -> Shown {
        match self {
            Self::Text(text) => text.clone(),
            other => Shown::plain(other.value().to_string()),
        }
    }
}

impl QueryResult {
    pub(super) fn new(tables: &TableSet, sql: &Untrusted, rows: Rows) -> Self {
        let read = || rows.reads.keys().filter_map(|&entry| tables.catalog.entries().get(entry));
        let (sources, mut origins) = (tables.labels(read()), tables.origins(read()));
        origins.extend(sql.origins());
        let notices = tables.notices(tables.catalog.remarks_on(&rows), &origins);
        let shown = |text: &str| Shown(Untrusted::new(text, origins.iter().copied()));
        let cells =
            |row: Vec<Value>| row.into_iter().map(|value| Cell::new(value, &origins)).collect();
        Self {
            columns: rows.columns.iter().map(|name| shown(name)).collect(),
            rows: rows.rows.into_iter().map(cells).collect(),
            total_rows: rows.total,
            sql: shown(sql.expose()),
            sources,
            notices,
        }
    }

    /// The rows as a CSV file, in which no text is a formula to a spreadsheet.
    pub fn to_csv(&self) -> Vec<u8> {
        let columns = self.columns.iter().map(|name| name.0.expose().to_owned()).collect();
        let rows = self.rows.iter().map(|row| row.iter().map(Cell::value).collect()).collect();
        Rows { columns, rows, ..Rows::default() }.to_csv()
    }
}
