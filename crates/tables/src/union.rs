//! Tables with the same columns, read as one.

use crate::cells::Cells;
use crate::names::Names;
use crate::{Column, ColumnKind, Entry, Finding, Role, TableNotice, TypedTable, units};

/// The columns of several tables read as one. They have no cells of their own.
pub(crate) fn union(parts: &[&Entry]) -> TypedTable {
    let mut table = TypedTable {
        rows: parts.iter().map(|part| part.table.rows).sum(),
        ..TypedTable::default()
    };
    let own = parts.first().into_iter().flat_map(|first| first.own_columns());
    table.columns = own.map(|column| Column { cells: None, ..column.clone() }).collect();
    let mut names = Names::default();
    table.columns.iter().for_each(|column| drop(names.claim(&column.name)));
    let mut added = |name: &str, role| Column {
        cells: None,
        ..Column::new(names.claim(name), ColumnKind::Text, role, Cells::constant("", 0))
    };
    let mut findings = Vec::new();
    let mut columns = Vec::new();
    let mut extra = vec![added("source_table", Role::Source)];
    for (index, column) in table.columns.iter().enumerate() {
        let each: Vec<&Column> =
            parts.iter().filter_map(|part| part.counterpart(&table, column)).collect();
        let any_has =
            |column: &Column| parts.iter().any(|part| part.counterpart(&table, column).is_some());
        let mut units: Vec<String> =
            each.iter().filter_map(|column| column.stated_unit()).map(String::from).collect();
        units.sort();
        units.dedup();
        extra.extend(
            Some(added(&format!("{}_text", column.name), Role::StraysOf(index))).filter(any_has),
        );
        extra.extend(
            Some(added(&format!("{}_unit", column.name), Role::UnitOf(index)))
                .filter(|unit| units.len() > 1 || any_has(unit)),
        );
        let kind = each.iter().map(|column| column.kind).fold(ColumnKind::Empty, wider);
        columns.push(Column {
            kind,
            unit: each.iter().find_map(|column| column.unit.clone()).filter(|_| units.len() == 1),
            ..column.clone()
        });
        let finding = match kind {
            _ if units.len() > 1 => Finding::MixedUnits(units),
            ColumnKind::Text if each.iter().any(|column| column.kind.is_numeric()) => {
                Finding::MostlyText
            }
            _ => continue,
        };
        findings.push((index, finding));
    }
    findings.extend(units::mixed(&columns, |column| {
        let each = parts.iter().filter_map(|it| it.counterpart(&table, column)?.cells.as_deref());
        each.flat_map(units::names_in).collect()
    }));
    let notice = |(index, finding)| TableNotice {
        finding,
        column: Some(index),
        count: 0,
        range: "all its parts".into(),
    };
    table.notices = findings.into_iter().map(notice).collect();
    table.columns = columns.into_iter().chain(extra).collect();
    table
}

fn wider(a: ColumnKind, b: ColumnKind) -> ColumnKind {
    use ColumnKind::{Date, Decimal, Empty, Integer, Text, Timestamp};
    match (a, b) {
        (Empty, kind) | (kind, Empty) => kind,
        _ if a == b => a,
        (Integer | Decimal, Integer | Decimal) => Decimal,
        (Date | Timestamp, Date | Timestamp) => Timestamp,
        _ => Text,
    }
}
