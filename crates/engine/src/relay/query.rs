//! Another program's SQL, which runs on masked tables.

use lazaret_guard::Untrusted;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use super::{LONGEST_LABEL, LONGEST_LIST, LONGEST_NOTICES, Relay, RelayError, Remark, fitting};
use crate::tables::{Audience, Cell};

const MOST_ROWS: usize = 1000;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Rows {
    columns: Vec<String>,
    /// Numbers, text and nulls. `[withheld 1]` stands for hidden or flagged text.
    rows: Vec<Vec<Value>>,
    /// How many rows the statement gave. `rows` may hold only the first of them.
    total_rows: usize,
    sources: Vec<String>,
    notices: Vec<Remark>,
}

impl Relay {
    pub async fn sql(&self, query: String) -> Result<Rows, RelayError> {
        let tables = self.engine.tables(&self.scope, Audience::Model).await?;
        let result = self.engine.sql(&tables, &Untrusted::new(query, []), MOST_ROWS).await?;
        let result = result
            .map_err(|error| RelayError::Sql(self.text(&error.to_string(), LONGEST_NOTICES)))?;
        let read = result.sql.0.origins();
        if !self.clear(read.clone()).await?.covers(read) {
            return Err(RelayError::NoSuchSource);
        }
        let columns = result.columns.iter().map(|name| self.text(name.0.expose(), LONGEST_LABEL));
        let columns = fitting(columns, LONGEST_LIST);
        let cell = |cell: &Cell| match cell {
            Cell::Text(text) => json!(self.text(text.0.expose(), LONGEST_LABEL)),
            other => json!(other),
        };
        let rows = result.rows.iter().map(|row| row.iter().map(cell).collect::<Vec<_>>());
        let rows = fitting(rows, LONGEST_LIST);
        if columns.len() < result.columns.len() || rows.is_empty() && result.total_rows > 0 {
            return Err(RelayError::TooWide);
        }
        let (sources, notices) = (self.labels(&result.sources), self.remarks(&result.notices));
        Ok(Rows { columns, rows, total_rows: result.total_rows, sources, notices })
    }
}
