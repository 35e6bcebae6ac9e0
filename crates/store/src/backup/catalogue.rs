//! The tables, as the database itself lists them, so that a new one cannot be forgotten.

use sqlx::AnyConnection;

use super::BackupError;
use crate::database::Dialect;

/// These describe one database and its processes, and not what is kept in it.
const LEFT_OUT: [&str; 4] = ["_sqlx_migrations", "discarded_files", "file_holds", "installation"];

/// Each table's columns with their types, and then the tables that each refers to.
const SQLITE: [&str; 2] = [
    "SELECT t.name, c.name, lower(c.type) FROM pragma_table_list t, pragma_table_info(t.name) c
     WHERE t.schema = 'main' AND t.type = 'table' AND t.name NOT GLOB 'sqlite_*'
     ORDER BY t.name, c.cid",
    "SELECT t.name, k.\"table\" FROM pragma_table_list t, pragma_foreign_key_list(t.name) k
     WHERE t.schema = 'main'",
];
const POSTGRES: [&str; 2] = [
    "SELECT t.relname::text, c.attname::text, format_type(c.atttypid, NULL)
     FROM pg_class t JOIN pg_attribute c ON c.attrelid = t.oid
     WHERE t.relnamespace = current_schema()::regnamespace AND t.relowner = current_user::regrole
       AND t.relkind IN ('r', 'p') AND NOT t.relispartition
       AND c.attnum > 0 AND NOT c.attisdropped AND c.attgenerated = ''
     ORDER BY t.relname, c.attnum",
    "SELECT child.relname::text, parent.relname::text FROM pg_constraint k
     JOIN pg_class child ON child.oid = k.conrelid JOIN pg_class parent ON parent.oid = k.confrelid
     WHERE k.contype = 'f' AND k.connamespace = current_schema()::regnamespace",
];

pub(super) struct Table {
    pub name: String,
    pub columns: Vec<(String, Kind)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Integer,
    Text,
    Bytes,
    /// pgvector's, of whole numbers. SQLite and the backup have a byte for each.
    Vector,
}

impl Kind {
    fn named(name: &str) -> Result<Self, BackupError> {
        match name {
            "bigint" | "integer" => Ok(Self::Integer),
            "text" => Ok(Self::Text),
            "blob" | "bytea" => Ok(Self::Bytes),
            "halfvec" => Ok(Self::Vector),
            _ => Err(BackupError::ForeignTable),
        }
    }
}

/// The tables that a backup holds, each after those that it refers to.
pub(super) async fn tables(connection: &mut AnyConnection) -> Result<Vec<Table>, BackupError> {
    let [columns, references] = match Dialect::of(connection) {
        Dialect::Sqlite => SQLITE,
        Dialect::Postgres => POSTGRES,
    };
    let mut columns: Vec<(String, String, String)> =
        sqlx::query_as(columns).fetch_all(&mut *connection).await?;
    columns.retain(|(table, ..)| !LEFT_OUT.contains(&table.as_str()));
    let references: Vec<(String, String)> =
        sqlx::query_as(references).fetch_all(connection).await?;

    let mut waiting: Vec<Table> = Vec::new();
    for (table, column, kind) in columns {
        let column = (column, Kind::named(&kind)?);
        match waiting.last_mut().filter(|last| last.name == table) {
            Some(last) => last.columns.push(column),
            None => waiting.push(Table { name: table, columns: vec![column] }),
        }
    }
    let mut ordered = Vec::new();
    while !waiting.is_empty() {
        let is_waiting = |name: &String| waiting.iter().any(|table| table.name == *name);
        let is_ready = |table: &Table| {
            !references.iter().any(|(child, parent)| *child == table.name && is_waiting(parent))
        };
        let next = waiting.iter().position(is_ready).ok_or(BackupError::ForeignTable)?;
        ordered.push(waiting.remove(next));
    }
    Ok(ordered)
}

pub(super) fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}
