//! Finds the tables in a grid: their titles, headers, data rows, totals and notes.

mod grid;
mod header;
mod totals;

use std::ops::Range;

use lazaret_read::{Place, Table};

use self::grid::Area;
pub(crate) use self::grid::{Grid, is_filled};
use self::header::Header;
use crate::spelling::Shape;

/// How many times a sheet is cut into tables that stand side by side.
const MOST_CUTS: u32 = 8;

const NOTE_OPENINGS: &[&str] = &[
    "source:",
    "sources:",
    "note:",
    "notes:",
    "quelle:",
    "generated ",
    "exported ",
    "printed ",
    "page ",
    "* ",
    "†",
    "```",
    "# ",
];

/// One table within a grid. Rows and columns are the grid's, from 0.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Region {
    /// What stands above the header. It may be empty.
    pub title: String,
    /// Empty where the table has no header.
    pub header_rows: Range<u32>,
    /// The columns' names: none empty, and no two alike.
    pub columns: Vec<String>,
    /// All that the header says of each column, with its group and unit.
    pub headings: Vec<String>,
    /// Where each column is.
    pub column_indexes: Vec<u32>,
    /// The data rows, rising.
    pub rows: Vec<u32>,
    /// The rows that are neither header, data nor blank, rising.
    pub set_aside: Vec<(u32, Aside)>,
    /// Data rows that are labelled like totals, but add nothing up.
    pub doubtful_totals: Vec<u32>,
    /// Rows which show that totals remain among the data, with no label to tell them by.
    pub inner_totals: Vec<u32>,
}

/// Why a row is not data.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize,
)]
pub enum Aside {
    /// It stands above the header.
    Title,
    /// It says what the header says.
    RepeatedHeader,
    /// It names the rows after it.
    Section,
    /// It is the sum of other rows.
    Total,
    /// It is laid out as a total, though the rows do not add up to it.
    UnevenTotal,
    /// It is an average or the like.
    Summary,
    /// It is a remark below the table.
    Note,
}

/// The tables in a grid, in reading order. Withheld cells count as blank.
pub fn outline(table: &Table) -> Vec<Region> {
    outline_of_first(table, u32::MAX)
}

/// The same for a grid's first rows, at the cost of only those.
pub fn outline_of_first(table: &Table, rows: u32) -> Vec<Region> {
    Grid { table, released: false }.area(rows).regions(0)
}

impl<'a> Grid<'a> {
    fn area(self, most_rows: u32) -> Area<'a> {
        let rows = self.table.rows().take(most_rows as usize);
        let (height, width) =
            rows.fold((0, 0), |(height, width), row| (height + 1, row.width().max(width)));
        Area::new(self, 0..height, 0..width as u32)
    }

    pub(crate) fn regions(self) -> Vec<Region> {
        self.area(u32::MAX).regions(0)
    }

    /// Whether the first row is a header, by the file's word or by what stands below it.
    pub(crate) fn opens_with_header(self) -> bool {
        let area = self.area(u32::MAX);
        area.heads_values(0) || (self.table.header_rows > 0 && !area.is_data(0))
    }
}

impl Area<'_> {
    fn regions(&self, cuts: u32) -> Vec<Region> {
        let (mut regions, mut from) = (Vec::new(), self.rows.start);
        while let Some(header) = self.header(from) {
            let end = self.end_of_body(from, &header).max(from + 1);
            let columns = self.used_columns(header.rows.start..end);
            match self.gap(&header, &columns, end).filter(|_| cuts < MOST_CUTS) {
                Some(gap) => {
                    for side in [self.columns.start..gap, gap + 1..self.columns.end] {
                        regions.extend(Area::new(self.grid, from..end, side).regions(cuts + 1));
                    }
                }
                None => regions.push(self.region(from, &header, columns, end)),
            }
            from = end;
        }
        regions
    }

    fn used_columns(&self, rows: Range<u32>) -> Vec<u32> {
        let mut used = std::collections::BTreeSet::new();
        for row in rows {
            if used.len() == self.columns.len() {
                break;
            }
            used.extend(self.filled(row).map(|(column, _)| column));
        }
        used.into_iter().collect()
    }

    /// Where the next table starts, with its title.
    fn end_of_body(&self, from: u32, header: &Header) -> u32 {
        let mut rows = self.used_rows(header.rows.end).skip(1);
        let after_blank = |row: u32| self.count(row - 1) == 0;
        rows.find(|&row| after_blank(row) && self.starts_table(row, from, header))
            .unwrap_or(self.rows.end)
    }

    fn starts_table(&self, row: u32, from: u32, current: &Header) -> bool {
        let Some(top) = self.used_rows(row).take(6).find(|&row| self.count(row) > 1) else {
            return false;
        };
        let titled = top > row;
        if titled && is_note(self.first_text(row)) {
            return false;
        }
        if current.rows.clone().any(|header| self.repeats(top, header)) {
            // A printed report repeats its title on each page. Another title means another table.
            let words = |row| self.first_text(row).split("Page").next().unwrap_or_default();
            let known = |row| (from..current.rows.start).any(|title| words(title) == words(row));
            return titled && !known(row);
        }
        if self.count(top + 1) < 2 || self.is_labelled(top) {
            return false;
        }
        let all_words = |row| self.filled(row).all(|(_, cell)| Shape::of(cell) == Shape::Word);
        let wider = self.count(top) > self.usual_width(current.rows.start);
        let first_data = self.used_rows(current.rows.end).next().unwrap_or(top);
        self.heads_values(top)
            || (all_words(top) && self.heads_values(top + 1))
            || (all_words(top) && (titled || wider) && !all_words(first_data))
            || (all_words(top) && wider && titled)
    }

    /// An empty column with a table of its own on each side.
    fn gap(&self, header: &Header, columns: &[u32], end: u32) -> Option<u32> {
        if !matches!(self.grid.table.place, Place::Cell { .. }) {
            return None;
        }
        let rows = header.rows.start..end;
        let used = |column| rows.clone().filter(move |&row| is_filled(self.grid.cell(row, column)));
        let extent = |column| (used(column).next(), used(column).next_back());
        let first = *columns.first()?;
        columns.array_windows().find_map(|&[_, left, right, _]| {
            if right - left < 2 {
                return None;
            }
            let sample: Vec<u32> = used(right).skip(1).take(20).collect();
            let name = |column| self.grid.cell(header.rows.start, column).stored;
            let has_own_labels = name(right) == name(first)
                || matches!(self.column_shape(&sample, right), Shape::Word | Shape::Date);
            let unbroken = sample.array_windows().all(|[above, below]| below - above == 1);
            let apart = right - left > 2
                || extent(first) != extent(right)
                || self.names_recur(header.rows.start, right);
            let starts_lower = used(right).next().is_some_and(|top| {
                top >= header.rows.end
                    && self.shape(top, right) == Shape::Word
                    && self.column_shape(&sample, right).is_value()
            });
            ((has_own_labels && unbroken && apart) || starts_lower).then_some(left + 1)
        })
    }

    fn region(&self, from: u32, header: &Header, column_indexes: Vec<u32>, end: u32) -> Region {
        let (columns, headings) = self.headings(header, &column_indexes);
        let titles = self.used_rows(from).take_while(|&row| row < header.rows.start);
        let mut region = Region {
            header_rows: header.rows.clone(),
            set_aside: titles.map(|row| (row, Aside::Title)).collect(),
            rows: (header.rows.end..end).filter(|&row| self.count(row) > 0).collect(),
            columns,
            headings,
            column_indexes,
            ..Region::default()
        };
        let title = region.set_aside.first().into_iter().flat_map(|&(row, _)| {
            self.filled(row).map(move |(column, _)| self.grid.label(row, column))
        });
        region.title = title.collect::<Vec<_>>().join(" ").trim().to_owned();
        self.set_notes_aside(&mut region);
        self.set_labels_aside(&mut region);
        self.set_totals_aside(&mut region);
        region.set_aside.sort_unstable();
        region
    }

    fn set_notes_aside(&self, region: &mut Region) {
        let width = region.columns.len() as u32;
        let sample: Vec<u32> = region.rows.iter().copied().take(20).collect();
        let is_remark = |row: u32| match self.count(row) {
            1 => width > 1 && self.filled(row).all(|(_, cell)| Shape::of(cell) == Shape::Word),
            2 => {
                (width > 2 || self.count(row - 1) == 0)
                    && self.is_labelled(row)
                    && !totals::names_total(self.first_text(row))
            }
            _ => false,
        };
        let remarks = region.rows.iter().skip(1).rev().take_while(|&&row| is_remark(row)).count();
        let plainly_note = |&row: &u32| {
            let text = self.first_text(row);
            let among_values =
                self.filled(row).all(|(column, _)| self.column_shape(&sample, column).is_value());
            let is_sentence = text.split(' ').count() > 5 && text.ends_with('.');
            self.count(row - 1) == 0
                || self.is_labelled(row)
                || totals::names_total(self.first_text(row - 1))
                || is_note(text)
                || is_sentence
                || among_values
        };
        let first_remark = region.rows.len() - remarks;
        if let Some(offset) = region.rows.iter().skip(first_remark).position(plainly_note) {
            let notes = region.rows.drain(first_remark + offset..);
            region.set_aside.extend(notes.map(|row| (row, Aside::Note)));
        }
    }

    /// Sets aside repeated headers, and lone cells that name a section.
    fn set_labels_aside(&self, region: &mut Region) {
        let (header, width) = (region.header_rows.clone(), region.columns.len());
        let merged: foldhash::HashSet<u32> = (self.grid.table.merges.iter())
            .filter(|merge| merge.columns.len() * 2 > width)
            .map(|merge| merge.rows.start)
            .collect();
        let is_lone = |row: u32| {
            self.count(row) == 1 && self.filled(row).all(|(_, cell)| Shape::of(cell) == Shape::Word)
        };
        // Qualtrics writes two more rows of header: the questions, and their identifiers.
        let is_survey = self.first_text(header.end + 1).starts_with("{\"ImportId\"");
        // Near the top, a row that says most of what the header says is an earlier draft of it.
        let repeats = |row: u32| {
            let is_near = row < header.end + 2;
            let is_like =
                |header| self.repeats(row, header) || (is_near && self.echoes(row, header));
            width > 1 && (header.clone().any(is_like) || (is_near && is_survey))
        };
        let is_section = |row: u32| {
            let after_break = row > 0 && self.count(row - 1) == 0;
            width > 1
                && is_lone(row)
                && (merged.contains(&row)
                    || (after_break && width > 2 && self.count(row + 1) > 0)
                    || self.used_rows(row + 1).next().is_some_and(repeats))
        };
        let mut labels = Vec::new();
        region.rows.retain(|&row| {
            let aside = if repeats(row) { Aside::RepeatedHeader } else { Aside::Section };
            let is_label = aside == Aside::RepeatedHeader || is_section(row);
            labels.extend(is_label.then_some((row, aside)));
            !is_label
        });
        // The first section's name has the header above it, not a blank row.
        let has_sections = labels.iter().any(|&(_, aside)| aside == Aside::Section);
        if has_sections && region.rows.first().is_some_and(|&row| row == header.end && is_lone(row))
        {
            labels.push((region.rows.remove(0), Aside::Section));
        }
        region.set_aside.extend(labels);
    }
}

fn is_note(text: &str) -> bool {
    NOTE_OPENINGS.iter().any(|opening| {
        text.get(..opening.len()).is_some_and(|start| start.eq_ignore_ascii_case(opening))
    })
}
