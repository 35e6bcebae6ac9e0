//! From a document's grids to typed tables, with a notice of each decision.

mod column;
mod distinct;
mod duplicates;
mod overflow;
mod settle;

use std::collections::BTreeMap;

use foldhash::HashSet;
use lazaret_read::{Cell, Document, Format, Sight, Spot};
use rayon::prelude::*;

use self::column::{Reading, Surroundings, Typed};
use self::distinct::{Distinct, tidy};
use self::duplicates::duplicates;
use self::settle::Evidence;
use crate::cells::{Cells, Values};
use crate::layout::Grid;
use crate::names::Names;
use crate::notice::Locator;
use crate::{
    Aside, Column, ColumnKind, Conventions, Finding, Region, Role, TableNotice, Tables, TypedTable,
    stitch, units,
};

/// What bears on typing, besides the document.
#[derive(Clone, Copy, Debug, Default, Hash)]
pub struct Typing<'a> {
    /// For spellings that a table does not settle.
    pub conventions: Conventions,
    /// Hidden cells and sheets count like the rest.
    pub hidden_released: bool,
    /// Where the screen flagged text. Equal text is flagged wherever else it stands.
    pub flagged: &'a [Spot],
}

impl Tables {
    /// Changes whenever the same document may give other tables, so that kept ones are made again.
    pub const VERSION: u32 = 3;

    /// Finds and types every table of a document.
    pub fn of(document: &Document, typing: Typing<'_>) -> Self {
        let flagged = flagged_text(document, typing.flagged);
        let mut tables = Vec::new();
        for whole in stitch::wholes(document) {
            let grid = Grid { table: &whole.table, released: typing.hidden_released };
            let page =
                |&(index, row): &(u32, u32)| Some((row, document.table(index)?.place.page()?));
            let pages: Vec<_> =
                whole.parts.iter().filter(|_| whole.parts.len() > 1).filter_map(page).collect();
            let locator = Locator { table: grid.table, pages: &pages };
            let regions = grid.regions();
            for region in &regions {
                let mut builder = Builder::new(grid, region, locator, &flagged);
                builder.add_columns(typing.conventions);
                builder.note_layout();
                builder.note_sight();
                builder.note_counted(Finding::Continued, pages.len(), pages.len() > 1);
                builder.note_counted(Finding::OneOfSeveral, regions.len(), regions.len() > 1);
                let broken = document.unread.len();
                builder.note_counted(
                    Finding::BrokenRecords,
                    broken,
                    broken > 0 && document.format == Format::Json,
                );
                let is_named =
                    |&(index, _): &(u32, u32)| typing.flagged.contains(&Spot::TableName(index));
                builder.table.name_is_flagged |= whole.parts.iter().any(is_named);
                tables.push(builder.table);
            }
        }
        Self { tables, flagged: flagged.into_iter().collect() }
    }
}

fn flagged_text(document: &Document, spots: &[Spot]) -> HashSet<String> {
    let cells = spots.iter().filter_map(|&spot| match spot {
        Spot::Cell { table, row, column } => {
            document.table(table)?.row(row as usize)?.cell(column as usize)
        }
        _ => None,
    });
    cells.map(|cell| tidy(Cell::text(cell.stored.trim())).into_owned()).collect()
}

struct Builder<'a> {
    grid: Grid<'a>,
    region: &'a Region,
    locator: Locator<'a>,
    flagged: &'a HashSet<String>,
    /// The region's first and last column.
    sides: (u32, u32),
    table: TypedTable,
}

impl<'a> Builder<'a> {
    fn new(
        grid: Grid<'a>,
        region: &'a Region,
        locator: Locator<'a>,
        flagged: &'a HashSet<String>,
    ) -> Self {
        let sides = ends(&region.column_indexes).unwrap_or_default();
        let last = region.rows.last().copied().unwrap_or(region.header_rows.end.saturating_sub(1));
        let table = TypedTable {
            sheet: grid.table.name.clone(),
            title: region.title.clone(),
            range: locator.block((region.header_rows.start, last), sides),
            page: grid.table.place.page(),
            rows: region.rows.len() as u32,
            ..TypedTable::default()
        };
        let mut builder = Self { grid, region, locator, flagged, sides, table };
        let mut titles = region.set_aside.iter().filter(|(_, aside)| *aside == Aside::Title);
        builder.table.name_is_flagged = titles.next().is_some_and(|&(row, _)| {
            (0..grid.table.row(row as usize).map_or(0, |row| row.width() as u32))
                .any(|column| builder.is_flagged(row, column))
        });
        builder
    }

    fn is_flagged(&self, row: u32, column: u32) -> bool {
        !self.flagged.is_empty()
            && self.flagged.contains(tidy(self.grid.cell(row, column)).as_ref())
    }

    fn add_columns(&mut self, conventions: Conventions) {
        let (grid, region) = (self.grid, self.region);
        let readings: Vec<Reading<'_>> = (region.column_indexes.par_iter().zip(&region.columns))
            .with_max_len(1)
            .map(|(&column, name)| Reading::new(Distinct::of(grid, region, column), name))
            .collect();
        let around = Surroundings {
            rows: &region.rows,
            conventions,
            separator: grid.table.separator,
            marks: readings.iter().map(Reading::marks).fold(Evidence::None, Evidence::and),
            orders: readings.iter().map(Reading::orders).fold(Evidence::None, Evidence::and),
        };
        let (typed, duplicates): (Vec<Typed>, _) = rayon::join(
            || readings.par_iter().with_max_len(1).map(|reading| reading.typed(&around)).collect(),
            || duplicates(&readings, &region.rows),
        );
        let mut names = Names::default();
        region.columns.iter().for_each(|name| drop(names.claim(name)));
        let mut added = Vec::new();
        let headers = region.columns.iter().zip(&region.headings).zip(&region.column_indexes);
        for (index, ((typed, reading), ((name, heading), &at))) in
            typed.into_iter().zip(&readings).zip(headers).enumerate()
        {
            // A group's name heads the columns to its right as well.
            let name_is_flagged = region.header_rows.clone().any(|row| {
                let heads = |column| heading.contains(&grid.label(row, column));
                !self.flagged.is_empty()
                    && (self.sides.0..=at)
                        .any(|column| self.is_flagged(row, column) && heads(column))
            });
            for (cells, suffix, role) in [
                (typed.strays, "text", Role::StraysOf(index)),
                (typed.units, "unit", Role::UnitOf(index)),
            ] {
                added.extend(cells.map(|cells| Column {
                    name_is_flagged,
                    ..Column::new(
                        names.claim(&format!("{name}_{suffix}")),
                        ColumnKind::Text,
                        role,
                        cells,
                    )
                }));
            }
            self.table.columns.push(Column {
                heading: heading.clone(),
                unit: typed.unit.map(String::from),
                name_is_flagged,
                ..Column::new(name.clone(), typed.kind, Role::Own, typed.cells)
            });
            let mut findings = typed.findings;
            if !self.flagged.is_empty() {
                let rows = reading
                    .cells
                    .rows_where(&region.rows, |_, s| self.flagged.contains(tidy(s.cell).as_ref()));
                findings.extend((!rows.is_empty()).then_some((Finding::Flagged, rows)));
            }
            findings
                .into_iter()
                .for_each(|(finding, rows)| self.note_column(finding, index, &rows));
        }
        self.table.columns.extend(added);
        let sections = self.sections();
        self.table.columns.extend(sections.map(|cells| {
            Column::new(names.claim("section"), ColumnKind::Text, Role::Section, cells)
        }));
        self.note_rows(Finding::Duplicates, &duplicates);
        let names_in =
            |column: &'_ Column| column.cells.iter().flat_map(|it| units::names_in(it)).collect();
        for (index, finding) in units::mixed(&self.table.columns, names_in) {
            self.note_column(finding, index, &[]);
        }
    }

    /// For each row, the section heading above it, if the table has any.
    fn sections(&self) -> Option<Cells> {
        let headings = self.region.set_aside.iter().filter(|(_, aside)| *aside == Aside::Section);
        let headings: Vec<u32> = headings.map(|&(row, _)| row).collect();
        headings.first()?;
        let text = |&row: &u32| {
            let mut cells = (self.sides.0..=self.sides.1).map(|column| self.grid.cell(row, column));
            cells.find(|cell| !cell.seen().is_empty()).map(tidy).unwrap_or_default()
        };
        let codes: Vec<u32> = self
            .region
            .rows
            .iter()
            .map(|row| headings.partition_point(|heading| heading < row) as u32)
            .collect();
        Some(Cells::new(
            &codes,
            Values::texts(std::iter::once("".into()).chain(headings.iter().map(text))),
        ))
    }

    fn note_layout(&mut self) {
        let region = self.region;
        let mut by_reason = BTreeMap::<Aside, Vec<u32>>::new();
        region
            .set_aside
            .iter()
            .for_each(|&(row, aside)| by_reason.entry(aside).or_default().push(row));
        by_reason
            .into_iter()
            .for_each(|(aside, rows)| self.note_rows(Finding::SetAside(aside), &rows));
        self.note_rows(Finding::DoubtfulTotals, &region.doubtful_totals);
        let header: Vec<u32> = region.header_rows.clone().collect();
        self.note_counted(Finding::NoHeader, 0, header.is_empty());
        if header.len() > 1 {
            self.note_rows(Finding::TallHeader, &header);
        }
        self.note_rows(Finding::InnerTotals, &region.inner_totals);
        self.note_overflow();
    }

    fn note_sight(&mut self) {
        let Some((first, last)) = ends(&self.region.rows)
            .filter(|_| !self.grid.released && self.grid.table.hides_cells())
        else {
            return;
        };
        let (mut hidden, mut withheld, mut count) = (Vec::new(), Vec::new(), 0);
        for (index, row) in
            (first..=last).filter_map(|index| Some((index, self.grid.table.row(index as usize)?)))
        {
            let with = |sight| {
                row.cells().filter(|cell| cell.sight == sight && !cell.stored.is_empty()).count()
            };
            let is_data = self.region.rows.binary_search(&index).is_ok();
            hidden.extend((is_data && with(Sight::HiddenRow) > 0).then_some(index));
            withheld.extend((with(Sight::Withheld) > 0).then_some(index));
            count += with(Sight::Withheld);
        }
        self.note_rows(Finding::HiddenRows, &hidden);
        if count > 0 {
            let range = self.locator.list(&withheld, self.sides);
            self.table.notices.push(TableNotice {
                finding: Finding::Withheld,
                column: None,
                count,
                range,
            });
        }
    }

    /// With no `rows`, the notice is about the whole column.
    fn note_column(&mut self, finding: Finding, index: usize, rows: &[u32]) {
        let at = self.region.column_indexes.get(index).map_or(self.sides, |&at| (at, at));
        let range = match ends(&self.region.rows).filter(|_| rows.is_empty()) {
            Some(all) => self.locator.block(all, at),
            None => self.locator.list(rows, at),
        };
        self.table.notices.push(TableNotice {
            finding,
            column: Some(index),
            count: rows.len(),
            range,
        });
    }

    fn note_rows(&mut self, finding: Finding, rows: &[u32]) {
        if !rows.is_empty() {
            let range = self.locator.list(rows, self.sides);
            self.table.notices.push(TableNotice {
                finding,
                column: None,
                count: rows.len(),
                range,
            });
        }
    }

    fn note_counted(&mut self, finding: Finding, count: usize, applies: bool) {
        let range = self.table.range.clone();
        self.table.notices.extend(applies.then_some(TableNotice {
            finding,
            column: None,
            count,
            range,
        }));
    }
}

fn ends(rising: &[u32]) -> Option<(u32, u32)> {
    Some((*rising.first()?, *rising.last()?))
}
