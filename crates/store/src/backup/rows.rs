//! Moves a table's rows out of and into either database, a page at a time.

use futures::TryStreamExt;
use serde::{Deserialize, Serialize};
use sqlx::any::{AnyArguments, AnyRow};
use sqlx::query::Query;
use sqlx::{Any, AnyConnection, Row};

use super::BackupError;
use super::catalogue::{Kind, Table, quoted, tables};
use crate::StoreError;
use crate::sql::statement;

const PAGE_BYTES: usize = 2 << 20;
/// SQLite looks each parameter up among all the others, so more would be slower.
const VALUES_AT_ONCE: usize = 300;

/// Old backups hold these two types, so neither may change, but for new kinds of value at the end.
#[derive(Serialize, Deserialize)]
pub(super) struct Page {
    pub table: String,
    columns: Vec<String>,
    /// Row after row.
    values: Vec<Value>,
}

#[derive(Serialize, Deserialize)]
enum Value {
    Null,
    Integer(i64),
    Text(String),
    Bytes(#[serde(with = "serde_bytes")] Vec<u8>),
}

impl Page {
    pub fn rows(&self) -> u64 {
        (self.values.len() / self.columns.len().max(1)) as u64
    }
}

impl Value {
    fn read(row: &AnyRow, at: usize, kind: Kind) -> Result<Self, StoreError> {
        let value = match kind {
            Kind::Integer => row.try_get::<Option<_>, _>(at)?.map(Self::Integer),
            Kind::Text => row.try_get::<Option<_>, _>(at)?.map(Self::Text),
            Kind::Bytes => row.try_get::<Option<_>, _>(at)?.map(Self::Bytes),
            Kind::Vector => {
                let list = row.try_get::<Option<String>, _>(at)?;
                let numbers =
                    list.map(|list| serde_json::from_str::<Vec<i8>>(&list)).transpose()?;
                numbers.map(|numbers| Self::Bytes(bytemuck::cast_slice(&numbers).to_vec()))
            }
        };
        Ok(value.unwrap_or(Self::Null))
    }

    fn bind(
        self,
        insert: Query<'static, Any, AnyArguments>,
        kind: Kind,
    ) -> Result<Query<'static, Any, AnyArguments>, StoreError> {
        Ok(match (self, kind) {
            (Self::Null, Kind::Integer) => insert.bind(None::<i64>),
            (Self::Null, Kind::Text | Kind::Vector) => insert.bind(None::<String>),
            (Self::Null, Kind::Bytes) => insert.bind(None::<Vec<u8>>),
            (Self::Integer(number), _) => insert.bind(number),
            (Self::Text(text), _) => insert.bind(text),
            (Self::Bytes(bytes), Kind::Vector) => {
                insert.bind(serde_json::to_string(bytemuck::cast_slice::<u8, i8>(&bytes))?)
            }
            (Self::Bytes(bytes), _) => insert.bind(bytes),
        })
    }

    fn size(&self) -> usize {
        size_of::<Self>()
            + match self {
                Self::Null | Self::Integer(_) => 0,
                Self::Text(text) => text.len(),
                Self::Bytes(bytes) => bytes.len(),
            }
    }
}

/// Gives `take` every row that a backup holds, in an order in which they can be inserted.
pub(super) async fn export(
    connection: &mut AnyConnection,
    mut take: impl AsyncFnMut(Page) -> Result<(), BackupError>,
) -> Result<(), BackupError> {
    for Table { name, columns } in tables(connection).await? {
        let selected = columns.iter().map(|(name, kind)| match kind {
            Kind::Vector => format!("CAST({} AS TEXT)", quoted(name)),
            _ => quoted(name),
        });
        let sql = format!("SELECT {} FROM {}", Vec::from_iter(selected).join(","), quoted(&name));
        let page = |values| Page {
            table: name.clone(),
            columns: columns.iter().map(|(name, _)| name.clone()).collect(),
            values,
        };
        let (mut values, mut size) = (Vec::new(), 0);
        let mut rows = statement(sql).fetch(&mut *connection);
        while let Some(row) = rows.try_next().await? {
            for (at, (_, kind)) in columns.iter().enumerate() {
                let value = Value::read(&row, at, *kind)?;
                size += value.size();
                values.push(value);
            }
            if size >= PAGE_BYTES {
                take(page(std::mem::take(&mut values))).await?;
                size = 0;
            }
        }
        if !values.is_empty() {
            take(page(values)).await?;
        }
    }
    Ok(())
}

/// Fills a database's tables, which it has emptied.
pub(super) struct Import<'a> {
    connection: &'a mut AnyConnection,
    tables: Vec<Table>,
    pub rows: u64,
}

impl<'a> Import<'a> {
    pub async fn begin(connection: &'a mut AnyConnection) -> Result<Self, BackupError> {
        let tables = tables(connection).await?;
        for table in tables.iter().rev() {
            statement(format!("DELETE FROM {}", quoted(&table.name)))
                .execute(&mut *connection)
                .await?;
        }
        Ok(Self { connection, tables, rows: 0 })
    }

    pub async fn add(&mut self, page: Page) -> Result<(), BackupError> {
        // Names in the file reach a statement only if the database has them too.
        let table = self.tables.iter().find(|table| table.name == page.table);
        let known = &table.ok_or(BackupError::ForeignTable)?.columns;
        let kind_of = |name: &String| known.iter().find(|it| it.0 == *name).map(|it| it.1);
        let kinds: Option<Vec<_>> = page.columns.iter().map(kind_of).collect();
        let kinds = kinds.filter(|kinds| !kinds.is_empty()).ok_or(BackupError::ForeignTable)?;
        let names = Vec::from_iter(page.columns.iter().map(|name| quoted(name))).join(",");
        let start = format!("INSERT INTO {} ({names}) VALUES", quoted(&page.table));

        let mut left = page.rows() as usize;
        self.rows += page.rows();
        let mut values = page.values.into_iter().zip(kinds.iter().cycle());
        while left > 0 {
            let rows = left.min(VALUES_AT_ONCE.div_ceil(kinds.len()));
            let mut insert = statement(format!("{start} {}", placeholders(rows, &kinds)));
            for (value, &kind) in values.by_ref().take(rows * kinds.len()) {
                insert = value.bind(insert, kind)?;
            }
            insert.execute(&mut *self.connection).await?;
            left -= rows;
        }
        Ok(())
    }
}

fn placeholders(rows: usize, kinds: &[Kind]) -> String {
    let row = |row: usize| {
        let cells = kinds.iter().zip(row * kinds.len() + 1..).map(|(kind, number)| match kind {
            Kind::Vector => format!("CAST(${number} AS halfvec)"),
            _ => format!("${number}"),
        });
        format!("({})", Vec::from_iter(cells).join(","))
    };
    Vec::from_iter((0..rows).map(row)).join(",")
}
