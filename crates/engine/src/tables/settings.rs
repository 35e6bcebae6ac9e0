//! What an operator can set about tables. docs/tables.md describes each.

use lazaret_tables::{Conventions, DateOrder, DecimalMark};
use serde::Deserialize;

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default)]
pub struct TableSettings {
    /// For dates such as `01/02/2024`, where their column does not settle it.
    pub date_order: Option<DateOrder>,
    /// For numbers such as `1,234`, where their column does not settle it.
    pub decimal_mark: Option<DecimalMark>,
    pub query_seconds: u64,
    /// Besides the tables themselves.
    pub query_mb: u64,
    /// How many rows of a result go to a model or a page.
    pub query_rows: usize,
}

impl Default for TableSettings {
    fn default() -> Self {
        Self {
            date_order: None,
            decimal_mark: None,
            query_seconds: 10,
            query_mb: 1000,
            query_rows: 10_000,
        }
    }
}

impl TableSettings {
    pub(super) fn conventions(&self) -> Conventions {
        Conventions { date_order: self.date_order, decimal_mark: self.decimal_mark }
    }
}
