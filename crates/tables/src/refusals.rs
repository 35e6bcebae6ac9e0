//! What a statement or a program may not do with a table, because the figure would be wrong.

use crate::{Catalog, Column, ColumnKind, Entry, Finding, Role, TableNotice, UnitKind};

/// What can be told of a computation from its words. Columns are given by name.
pub(crate) trait Computation {
    fn mentions(&self, column: &str) -> bool;

    /// Whether it may add up or rank the column's values.
    fn adds_up(&self, column: &str) -> bool {
        self.mentions(column)
    }

    /// The same, leaving aside products with another column, such as a quantity's with its price.
    fn adds_up_alone(&self, column: &str) -> bool {
        self.adds_up(column)
    }

    /// Whether it may group or choose rows by the column.
    fn parts_rows_by(&self, column: &str) -> bool {
        self.mentions(column)
    }

    /// Whether it may leave rows out.
    fn chooses_rows(&self) -> bool {
        true
    }

    /// Whether it takes the column's text for numbers in comparing it.
    fn ranks(&self, _column: &str) -> bool {
        false
    }
}

impl Catalog {
    /// The columns that have no one right reading for a computation, each with the reason.
    pub(crate) fn unsettled(&self, entry: &Entry, work: &dyn Computation) -> Vec<(String, String)> {
        let mut unsettled = Vec::new();
        for part in self.sources_of(entry).into_iter().chain([entry]) {
            let columns = &part.table.columns;
            for notice in &part.table.notices {
                let touched = (columns.iter().enumerate())
                    .filter(|(at, _)| notice.column.is_none_or(|it| it == *at));
                for (_, column) in touched.filter(|&it| spoils(notice, it, columns, work)) {
                    let reason = format!("table \"{}\" {}", part.name, notice.describe(columns));
                    unsettled.push((column.name.clone(), reason));
                }
            }
        }
        unsettled
    }
}

/// Using the column that tells the rows apart is taken as having dealt with them.
fn spoils(
    notice: &TableNotice,
    (index, column): (usize, &Column),
    columns: &[Column],
    work: &dyn Computation,
) -> bool {
    let adds_up = || work.adds_up(&column.name);
    let parts_by = |test: &dyn Fn(usize, &Column) -> bool| {
        columns
            .iter()
            .enumerate()
            .any(|(at, other)| test(at, other) && work.parts_rows_by(&other.name))
    };
    match notice.finding {
        Finding::UnsettledDates { .. } | Finding::UnsettledNumbers { .. } | Finding::Shifted => {
            true
        }
        Finding::MixedUnits(_) => {
            adds_up() && !parts_by(&|_, it| [Role::Source, Role::UnitOf(index)].contains(&it.role))
        }
        Finding::UnitColumn(kind, units) => {
            let is_added = match kind {
                UnitKind::Currency => adds_up(),
                UnitKind::Measure => work.adds_up_alone(&column.name),
            };
            is_added && !parts_by(&|at, _| at == units)
        }
        Finding::UnreadNumbers => adds_up() && !parts_by(&|_, it| it.role == Role::StraysOf(index)),
        Finding::Uncomputed => adds_up(),
        Finding::InnerTotals => {
            column.kind.is_numeric()
                && adds_up()
                && !(work.chooses_rows() && parts_by(&|_, it| it.kind == ColumnKind::Text))
        }
        Finding::MostlyText => work.ranks(&column.name),
        _ => false,
    }
}
