//! What a statement may not do with a table, because the figure would be wrong.

use super::aggregates;
use super::text::Statement;
use crate::{Catalog, Column, ColumnKind, Entry, Finding, Role, TableNotice, currency};

impl Catalog {
    /// Columns that the statement names, and that have no one right reading for what it does.
    pub(super) fn unsettled(
        &self,
        entry: &Entry,
        statement: &Statement<'_>,
    ) -> Vec<(String, String)> {
        let mut unsettled = Vec::new();
        for part in self.sources_of(entry).into_iter().chain([entry]) {
            let columns = &part.table.columns;
            let named = columns.iter().enumerate().filter(|(_, it)| statement.mentions(&it.name));
            let named: Vec<(usize, &Column)> = named.collect();
            for notice in &part.table.notices {
                let touched =
                    named.iter().filter(|(at, _)| notice.column.is_none_or(|it| it == *at));
                for &(_, column) in touched.filter(|&&it| spoils(notice, it, &named, statement)) {
                    let reason = format!("table \"{}\" {}", part.name, notice.describe(columns));
                    unsettled.push((column.name.to_lowercase(), reason));
                }
            }
        }
        unsettled
    }
}

/// Naming the column that tells the rows apart is taken as having dealt with them.
fn spoils(
    notice: &TableNotice,
    (index, column): (usize, &Column),
    named: &[(usize, &Column)],
    statement: &Statement<'_>,
) -> bool {
    let adds_up = || statement.applies(aggregates::NAMES, &column.name);
    let names = |test: &dyn Fn(&Column) -> bool| named.iter().any(|(_, other)| test(other));
    match notice.finding {
        Finding::UnsettledDates { .. } | Finding::UnsettledNumbers { .. } | Finding::Shifted => {
            true
        }
        Finding::MixedUnits(_) => {
            adds_up() && !names(&|other| [Role::Source, Role::UnitOf(index)].contains(&other.role))
        }
        Finding::CurrencyColumn => adds_up() && !names(&currency::names_currencies),
        Finding::UnreadNumbers => adds_up() && !names(&|other| other.role == Role::StraysOf(index)),
        Finding::Uncomputed => adds_up(),
        Finding::InnerTotals => {
            let chooses_rows = statement.mentions("where") || statement.mentions("when");
            column.kind.is_numeric()
                && adds_up()
                && !(chooses_rows && names(&|other| other.kind == ColumnKind::Text))
        }
        Finding::MostlyText => statement.ranks(&column.name),
        _ => false,
    }
}
