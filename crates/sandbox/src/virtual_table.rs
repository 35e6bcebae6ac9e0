//! A safe way to show SQLite a read-only table that lives in Rust's memory.
//!
//! It is here because SQLite takes the layout of two structs on trust, and `unsafe` has one home.

use std::borrow::Cow;
use std::ffi::{CStr, CString, c_int};
use std::ops::Range;
use std::sync::Arc;

use rusqlite::types::{ToSqlOutput, ValueRef};
use rusqlite::vtab::{Context, Filters, IndexInfo, Module, VTab, VTabConnection, VTabCursor};
use rusqlite::{Connection, Error, Result, ffi};

/// Rows that SQLite reads where they lie. Where a method gives `None`, the statement fails.
pub trait VirtualTable: Send + Sync + 'static {
    /// A `CREATE TABLE` statement with its columns.
    fn declaration(&self) -> String;

    /// Says how it would serve a request, in the request's plan number, text and first argument.
    fn plan(&self, request: &mut IndexInfo);

    /// The rows that a plan selects.
    fn rows(&self, plan: i32, text: Option<&str>, argument: Option<ValueRef<'_>>)
    -> Option<RowSet>;

    /// One cell.
    fn value(&self, row: u32, column: usize) -> Option<ValueRef<'_>>;
}

/// Some rows of a table, in order.
#[derive(Default)]
pub struct RowSet {
    order: Option<Arc<[u32]>>,
    positions: Range<usize>,
}

impl RowSet {
    /// The first `count` rows.
    pub fn first(count: u32) -> Self {
        Self { order: None, positions: 0..count as usize }
    }

    /// A part of a list of rows.
    pub fn among(order: Arc<[u32]>, positions: Range<usize>) -> Self {
        Self { order: Some(order), positions }
    }

    #[inline]
    fn current(&self) -> Option<u32> {
        let position = self.positions.start;
        self.order.as_ref().map_or(Some(position as u32), |order| order.get(position).copied())
    }
}

/// Makes `table` readable under `name`.
pub fn show_table<T: VirtualTable>(database: &Connection, name: &str, table: Arc<T>) -> Result<()> {
    database.create_module(
        name,
        const { &Module::<Shown<T>>::eponymous_only_module() },
        Some(table),
    )
}

#[repr(C)]
struct Shown<T> {
    base: ffi::sqlite3_vtab,
    table: Arc<T>,
}

#[repr(C)]
struct Cursor<T> {
    base: ffi::sqlite3_vtab_cursor,
    table: Arc<T>,
    rows: RowSet,
}

// SAFETY: `Shown` is `repr(C)`, and its first field is the `sqlite3_vtab`.
unsafe impl<'a, T: VirtualTable> VTab<'a> for Shown<T> {
    type Aux = Arc<T>;
    type Cursor = Cursor<T>;

    fn connect(
        _: &mut VTabConnection,
        table: Option<&Arc<T>>,
        _module: &[u8],
        _database: &[u8],
        _name: &[u8],
        _arguments: &[&[u8]],
    ) -> Result<(Cow<'static, CStr>, Self)> {
        let table = table.ok_or(Error::InvalidQuery)?.clone();
        let declaration = CString::new(table.declaration())?;
        Ok((declaration.into(), Self { base: ffi::sqlite3_vtab::default(), table }))
    }

    fn best_index(&self, request: &mut IndexInfo) -> Result<bool> {
        self.table.plan(request);
        Ok(true)
    }

    fn open(&'a mut self) -> Result<Cursor<T>> {
        let base = ffi::sqlite3_vtab_cursor::default();
        Ok(Cursor { base, table: self.table.clone(), rows: RowSet::default() })
    }
}

// SAFETY: `Cursor` is `repr(C)`, and its first field is the `sqlite3_vtab_cursor`.
unsafe impl<T: VirtualTable> VTabCursor for Cursor<T> {
    fn filter(&mut self, plan: c_int, text: Option<&str>, arguments: &Filters<'_>) -> Result<()> {
        let argument = arguments.iter().next();
        self.rows = self.table.rows(plan, text, argument).ok_or(Error::InvalidQuery)?;
        Ok(())
    }

    fn next(&mut self) -> Result<()> {
        self.rows.positions.start += 1;
        Ok(())
    }

    fn eof(&self) -> bool {
        self.rows.positions.is_empty()
    }

    fn column(&self, context: &mut Context, column: c_int) -> Result<()> {
        match self.rows.current().and_then(|row| self.table.value(row, column as usize)) {
            Some(value) => context.set_result(ToSqlOutput::Borrowed(value)),
            None => Err(Error::InvalidQuery),
        }
    }

    fn rowid(&self) -> Result<i64> {
        self.rows.current().map(|row| i64::from(row) + 1).ok_or(Error::InvalidQuery)
    }
}
