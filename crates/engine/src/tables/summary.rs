//! Each table's columns, types, profile and notices.

use lazaret_guard::Untrusted;
use lazaret_tables::{Column, ColumnKind, Entry};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Cell, TableSet};
use crate::{Notice, Shown};

const COMMONEST: usize = 3;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct TableSummary {
    /// What SQL calls it.
    pub name: Shown,
    pub aliases: Vec<Shown>,
    /// Several, where it is their tables of one shape read as one.
    pub sources: Vec<Shown>,
    /// The tables that it is made of, in that case.
    pub parts: Vec<Shown>,
    pub sheet: Option<Shown>,
    pub title: Option<Shown>,
    pub range: Option<Shown>,
    pub page: Option<u32>,
    pub rows: u32,
    pub columns: Vec<ColumnSummary>,
    pub notices: Vec<Notice>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ColumnSummary {
    pub name: Shown,
    /// All that the header says, where that is more than the name.
    pub heading: Option<Shown>,
    #[serde(rename = "type")]
    #[schemars(with = "String")]
    pub kind: ColumnKind,
    pub unit: Option<Shown>,
    /// `SELECT *` leaves it out.
    pub added: bool,
    pub empty: u32,
    pub distinct: u32,
    pub min: Option<Cell>,
    pub max: Option<Cell>,
    /// Values, each with its count.
    pub commonest: Vec<(Cell, u32)>,
}

impl TableSet {
    /// Profiles every table, which reads all its rows.
    pub fn summaries(&self) -> Vec<TableSummary> {
        self.catalog.entries().par_iter().map(|entry| self.summary(entry, COMMONEST)).collect()
    }

    pub(super) fn summary(&self, entry: &Entry, commonest: usize) -> TableSummary {
        let (table, origins) = (&entry.table, self.origins([entry]));
        let shown = |text: &str| Shown(Untrusted::new(text, origins.iter().copied()));
        let if_any = |text: &str| (!text.is_empty()).then(|| shown(text));
        let column = |column: &Column| {
            let profile = self.catalog.profile(entry, column, commonest);
            let cell = |value| Cell::new(value, &origins);
            let (min, max) = profile.range.map(|(min, max)| (cell(min), cell(max))).unzip();
            ColumnSummary {
                name: shown(&column.name),
                heading: if_any(&column.heading).filter(|_| column.heading != column.name),
                kind: column.kind,
                unit: column.unit.as_deref().map(shown),
                added: !column.role.is_listed(),
                empty: profile.empty,
                distinct: profile.distinct,
                min,
                max,
                commonest: profile
                    .commonest
                    .into_iter()
                    .map(|(value, count)| (cell(value), count))
                    .collect(),
            }
        };
        let is_union = entry.source().is_none();
        let parts = self.catalog.sources_of(entry).into_iter().filter(|_| is_union);
        let mut remarks = self.catalog.remarks(entry, |_| true);
        // A part's notices stand with the part.
        remarks.retain(|remark| remark.source == entry.source());
        TableSummary {
            name: shown(&entry.name),
            aliases: entry.aliases.iter().map(|alias| shown(alias)).collect(),
            sources: self.labels([entry]),
            parts: parts.map(|part| shown(&part.name)).collect(),
            sheet: if_any(&table.sheet),
            title: if_any(&table.title),
            range: if_any(&table.range),
            page: table.page,
            rows: table.rows,
            columns: table.columns.par_iter().map(column).collect(),
            notices: self.notices(remarks, &origins),
        }
    }
}
