//! Shows SQLite a typed table where it lies, with no copy of its rows.
//!
//! Grouping, ordering and joins are served from rows sorted by counting, which is what makes them fast.

use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;
use lazaret_sandbox::{RowSet, VirtualTable};
use rusqlite::types::ValueRef;
use rusqlite::vtab::{IndexConstraintOp, IndexInfo};

use super::text::quoted;
use crate::cells::{Cells, Datum, Values};
use crate::{ColumnKind, TypedTable};

/// A plan's number: all rows, or those that equal a value in the one column of its order.
const SCAN: i32 = 0;
const LOOK_UP: i32 = 1;

pub(super) struct Scanned {
    pub table: TypedTable,
    /// Rows in the orders asked for so far, such as `2 -0` for column 2 and then 0 descending.
    orders: Mutex<HashMap<String, Arc<[u32]>>>,
}

impl Scanned {
    pub fn new(table: TypedTable) -> Self {
        Self { table, orders: Mutex::default() }
    }

    fn cells(&self, column: usize) -> Option<&Cells> {
        self.table.columns.get(column)?.cells.as_deref()
    }

    fn sorted(&self, order: &str) -> Option<Arc<[u32]>> {
        let mut orders = self.orders.lock().unwrap_or_else(PoisonError::into_inner);
        if !orders.contains_key(order) {
            let mut rows: Vec<u32> = (0..self.table.rows).collect();
            for key in order.split(' ').rev() {
                rows = self
                    .cells(key.trim_start_matches('-').parse().ok()?)?
                    .sort(&rows, key.starts_with('-'));
            }
            orders.insert(order.to_owned(), rows.into());
        }
        orders.get(order).cloned()
    }

    /// At least the rows that equal `wanted`. SQLite checks each again, by its own rules.
    fn look_up(&self, order: &str, wanted: ValueRef<'_>) -> Option<RowSet> {
        let cells = self.cells(order.parse().ok()?)?;
        let wanted = match (wanted, &cells.values) {
            (ValueRef::Null, _) => return Some(RowSet::first(0)),
            (ValueRef::Integer(number), Values::Numbers(_)) => Datum::Number(number as f64),
            (ValueRef::Real(number), Values::Numbers(_)) => Datum::Number(number),
            (ValueRef::Text(text), Values::Texts { .. }) => Datum::Text(str::from_utf8(text).ok()?),
            _ => return Some(RowSet::first(self.table.rows)),
        };
        let rows = self.sorted(order)?;
        let start = rows.partition_point(|&row| cells.get(row).order(&wanted).is_lt());
        let end = rows.partition_point(|&row| cells.get(row).order(&wanted).is_le());
        Some(RowSet::among(rows, start..end))
    }
}

impl VirtualTable for Scanned {
    fn declaration(&self) -> String {
        let columns = self.table.columns.iter().map(|column| {
            let kind = match column.kind {
                ColumnKind::Integer | ColumnKind::Boolean => "INTEGER",
                ColumnKind::Decimal => "REAL",
                _ => "TEXT",
            };
            format!(
                "{} {kind}{}",
                quoted(&column.name),
                if column.role.is_listed() { "" } else { " HIDDEN" }
            )
        });
        format!("CREATE TABLE x({})", columns.collect::<Vec<_>>().join(", "))
    }

    fn plan(&self, request: &mut IndexInfo) {
        let equality = request.constraints().enumerate().find(|(index, constraint)| {
            constraint.is_usable()
                && constraint.column() >= 0
                && constraint.operator() == IndexConstraintOp::SQLITE_INDEX_CONSTRAINT_EQ
                && request.collation(*index).is_ok_and(|name| name.eq_ignore_ascii_case("BINARY"))
        });
        let mut rows = i64::from(self.table.rows) + 1;
        if let Some((index, column)) =
            equality.map(|(index, constraint)| (index, constraint.column()))
        {
            request.constraint_usage(index).set_argv_index(1);
            request.set_idx_num(LOOK_UP);
            request.set_idx_str(&column.to_string());
            rows /= self.cells(column as usize).map_or(1, |cells| cells.values.len().max(1) as i64);
        } else if request.num_of_order_by() > 0 && request.order_bys().all(|key| key.column() >= 0)
        {
            let sign = |descending| if descending { "-" } else { "" };
            let keys = request
                .order_bys()
                .map(|key| format!("{}{}", sign(key.is_order_by_desc()), key.column()));
            let order = keys.collect::<Vec<_>>().join(" ");
            request.set_idx_num(SCAN);
            request.set_idx_str(&order);
            request.set_order_by_consumed(true);
        }
        request.set_estimated_rows(rows.max(1));
        request.set_estimated_cost(rows.max(1) as f64);
    }

    fn rows(
        &self,
        plan: i32,
        order: Option<&str>,
        argument: Option<ValueRef<'_>>,
    ) -> Option<RowSet> {
        match (plan, order, argument) {
            (LOOK_UP, Some(order), Some(wanted)) => self.look_up(order, wanted),
            (_, Some(order), _) => {
                Some(RowSet::among(self.sorted(order)?, 0..self.table.rows as usize))
            }
            _ => Some(RowSet::first(self.table.rows)),
        }
    }

    #[inline]
    fn value(&self, row: u32, column: usize) -> Option<ValueRef<'_>> {
        let column = self.table.columns.get(column)?;
        Some(match column.cells.as_ref()?.get(row) {
            Datum::Null => ValueRef::Null,
            Datum::Number(number) if column.kind == ColumnKind::Decimal => ValueRef::Real(number),
            Datum::Number(number) => ValueRef::Integer(number as i64),
            Datum::Text(text) => ValueRef::Text(text.as_bytes()),
        })
    }
}
