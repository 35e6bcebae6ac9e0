//! One read-only statement over the tables of a catalog.
//!
//! The database is a new, empty one in memory that is shown those tables and nothing else. Its
//! authorizer, and no look at the text, refuses all but reading them.

mod aggregates;
mod comparisons;
mod computation;
mod error;
mod functions;
mod scan;
mod text;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use rusqlite::Connection;
use rusqlite::config::DbConfig;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::types::ValueRef;
use serde::{Deserialize, Serialize};

pub use self::error::SqlError;
use self::scan::Scanned;
use self::text::Statement;
pub use self::text::quoted;
use crate::refusals::Computation;
use crate::{Catalog, Column, Entry, Remark, TypedTable, Value};

const LONGEST_STATEMENT: usize = 100_000;
const LONGEST_VALUE: i32 = 10_000_000;
/// SQLite's own limit.
const MOST_COLUMNS: usize = 2000;
const MOST_NAMES_LISTED: usize = 40;

/// A statement with all that it needs to run, in this process or another.
#[derive(Serialize, Deserialize)]
pub struct Query {
    sql: String,
    tables: Vec<Offered>,
    /// For the message that a table does not exist.
    all_names: Vec<String>,
}

/// A table that the statement names, with the cells of only those columns that it may read.
#[derive(Serialize, Deserialize)]
struct Offered {
    entry: usize,
    names: Vec<String>,
    table: TypedTable,
    /// The columns on which the statement would give a wrong result, each with the reason.
    unsettled: Vec<(String, String)>,
}

/// What a statement may use.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct QueryLimits {
    /// How long it may run.
    pub time: Duration,
    /// How many rows are kept. The rest are only counted.
    pub rows: usize,
}

/// A statement's result.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rows {
    /// The columns' names.
    pub columns: Vec<String>,
    /// The rows, up to the limit.
    pub rows: Vec<Vec<Value>>,
    /// How many there were in all.
    pub total: usize,
    /// Each of the catalog's entries that was read, and the names of the columns read in it.
    pub reads: BTreeMap<usize, BTreeSet<String>>,
}

impl Catalog {
    /// Packs a statement with the tables that it names.
    pub fn query(&self, sql: &str) -> Result<Query, SqlError> {
        if sql.len() > LONGEST_STATEMENT {
            return Err(SqlError::TooBig);
        }
        let statement = Statement::new(sql);
        let takes_all = statement.takes_all_columns();
        let offer = |(index, entry): (usize, &Entry)| {
            let names = std::iter::once(&entry.name).chain(&entry.aliases);
            let names: Vec<String> =
                names.filter(|name| statement.mentions(name)).cloned().collect();
            names.first()?;
            let with_cells = |column: &Column| {
                let needed =
                    (takes_all && column.role.is_listed()) || statement.mentions(&column.name);
                Column { cells: needed.then(|| self.cells(entry, column)), ..column.clone() }
            };
            let columns = entry.table.columns.iter().map(with_cells).collect();
            let table = TypedTable { rows: entry.table.rows, columns, ..TypedTable::default() };
            let mut unsettled = self.unsettled(entry, &statement);
            unsettled.retain(|(name, _)| statement.mentions(name));
            Some(Offered { entry: index, names, table, unsettled })
        };
        let tables: Vec<Offered> = self.entries().iter().enumerate().filter_map(offer).collect();
        if let Some(wide) = tables.iter().find(|it| it.table.columns.len() > MOST_COLUMNS) {
            return Err(SqlError::TooWide { columns: wide.table.columns.len() });
        }
        let columns: Vec<&Column> = tables.iter().flat_map(|it| &it.table.columns).collect();
        let sql = statement.mended(&comparisons::mend(&statement, &columns)?);
        let all_names = self
            .entries()
            .iter()
            .take(MOST_NAMES_LISTED)
            .map(|entry| quoted(&entry.name))
            .collect();
        Ok(Query { sql, tables, all_names })
    }

    /// The notices that touch a result.
    pub fn remarks_on(&self, rows: &Rows) -> Vec<Remark> {
        let about = |(&index, columns): (&usize, &BTreeSet<String>)| {
            Some(self.remarks(self.entries().get(index)?, |column| {
                columns.contains(&column.name.to_lowercase())
            }))
        };
        let mut remarks: Vec<Remark> = rows.reads.iter().filter_map(about).flatten().collect();
        remarks.sort();
        remarks.dedup();
        remarks
    }
}

type Reads = Arc<Mutex<BTreeMap<usize, BTreeSet<String>>>>;

impl Query {
    /// Runs the statement. It bounds time, but memory only by the process that it runs in.
    pub fn run(self, limits: QueryLimits) -> Result<Rows, SqlError> {
        self.attempt(limits).map_err(|error| match error {
            SqlError::NoSuchTable { name, .. } => {
                SqlError::NoSuchTable { name, known: self.all_names }
            }
            SqlError::NoSuchColumn { name, .. } => {
                let columns = self.tables.iter().flat_map(|offered| &offered.table.columns);
                let known =
                    columns.take(MOST_NAMES_LISTED).map(|column| quoted(&column.name)).collect();
                SqlError::NoSuchColumn { name, known }
            }
            error => error,
        })
    }

    fn attempt(&self, limits: QueryLimits) -> Result<Rows, SqlError> {
        let reads = Reads::default();
        let database = self.database(limits, reads.clone())?;
        let mut statement = database.prepare(&self.sql)?;
        if !statement.readonly() || statement.is_explain() != 0 {
            return Err(SqlError::NotAllowed);
        }
        let reads = reads.lock().unwrap_or_else(PoisonError::into_inner).clone();
        for offered in &self.tables {
            let is_read = |name: &str| {
                reads.get(&offered.entry).is_some_and(|read| read.contains(&name.to_lowercase()))
            };
            if let Some((_, reason)) = offered.unsettled.iter().find(|(name, _)| is_read(name)) {
                return Err(SqlError::Unsettled(reason.clone()));
            }
        }
        let columns: Vec<String> = statement.column_names().map(text::unmended).collect();
        let mut result = Rows { columns, reads, ..Rows::default() };
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            if result.total < limits.rows {
                let values = (0..result.columns.len()).map(|column| row.get_ref(column).map(value));
                result.rows.push(values.collect::<Result<_, _>>()?);
            }
            result.total += 1;
        }
        Ok(result)
    }

    fn database(&self, limits: QueryLimits, reads: Reads) -> rusqlite::Result<Connection> {
        let mut database = Connection::open_in_memory()?;
        database.execute_batch("PRAGMA temp_store = MEMORY; PRAGMA query_only = ON")?;
        // Otherwise a misspelt "column" would come back as text.
        database.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
        database.set_db_config(DbConfig::SQLITE_DBCONFIG_DEFENSIVE, true)?;
        database.set_limit(Limit::SQLITE_LIMIT_ATTACHED, 0)?;
        database.set_limit(Limit::SQLITE_LIMIT_LENGTH, LONGEST_VALUE)?;
        functions::register(&database)?;
        aggregates::register(&database)?;
        let mut entries = BTreeMap::new();
        for offered in &self.tables {
            let table = Arc::new(Scanned::new(offered.table.clone()));
            for name in &offered.names {
                lazaret_sandbox::show_table(&database, name, table.clone())?;
                entries.insert(name.to_ascii_lowercase(), offered.entry);
            }
        }
        let deadline = Instant::now().checked_add(limits.time);
        database.progress_handler(
            10_000,
            Some(move || deadline.is_some_and(|end| Instant::now() > end)),
        )?;
        database.authorizer(Some(move |request: AuthContext<'_>| {
            if is_allowed(&request.action, &entries, &reads) {
                Authorization::Allow
            } else {
                Authorization::Deny
            }
        }))?;
        Ok(database)
    }
}

fn is_allowed(action: &AuthAction<'_>, entries: &BTreeMap<String, usize>, reads: &Reads) -> bool {
    match *action {
        AuthAction::Select | AuthAction::Recursive => true,
        AuthAction::Function { function_name } => {
            !["load_extension", "fts3_tokenizer"].contains(&function_name)
                && !function_name.starts_with("sqlite_")
        }
        AuthAction::Read { table_name, column_name } => {
            let table_name = table_name.to_ascii_lowercase();
            let Some(&entry) = entries.get(&table_name) else {
                // Counting the rows of a WITH table is reported as a read of no column.
                let built_in = ["sqlite_", "pragma_", "dbstat"]
                    .iter()
                    .any(|start| table_name.starts_with(start));
                return column_name.is_empty() && !built_in;
            };
            let mut reads = reads.lock().unwrap_or_else(PoisonError::into_inner);
            reads.entry(entry).or_default().insert(column_name.to_lowercase());
            true
        }
        _ => false,
    }
}

fn value(value: ValueRef<'_>) -> Value {
    match value {
        ValueRef::Integer(number) => Value::Integer(number),
        ValueRef::Real(number) if number.is_finite() => Value::Real(functions::tidy(number) + 0.0),
        ValueRef::Null | ValueRef::Real(_) => Value::Null,
        ValueRef::Text(text) | ValueRef::Blob(text) => {
            Value::Text(String::from_utf8_lossy(text).into())
        }
    }
}
