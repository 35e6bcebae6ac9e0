//! Where a table's header is, and what it calls the columns.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::grid::Area;
use crate::names::Names;
use crate::spelling::{Shape, number};

const MOST_TITLE_ROWS: usize = 30;
const LONGEST_PREAMBLE: u32 = 8;
const MOST_HEADER_ROWS: usize = 4;

/// The rows that head a table. A table with no header has an empty range at its first row.
pub(super) struct Header {
    pub rows: Range<u32>,
    /// The last of the rows gives units, not names.
    pub ends_in_units: bool,
}

impl Area<'_> {
    /// The header of the first table from row `from` on. What it skips is a title.
    pub(super) fn header(&self, from: u32) -> Option<Header> {
        let mut rows = self.marked_header(from).or_else(|| self.likely_header(from))?;
        while (1..MOST_HEADER_ROWS).contains(&rows.len()) && self.refines(rows.end - 1) {
            rows.end += 1;
        }
        let ends_in_units = !rows.is_empty() && self.gives_units(rows.end);
        rows.end += u32::from(ends_in_units);
        Some(Header { rows, ends_in_units })
    }

    fn marked_header(&self, from: u32) -> Option<Range<u32>> {
        let end = self.grid.table.header_rows.min(self.rows.end);
        let width = self.usual_width(from);
        let start = (from..end).find(|&row| self.count(row) > 1 || self.count(row) == width)?;
        // A table whose every row is marked has them marked for their looks.
        (end < self.rows.end || end == 1).then_some(start..end)
    }

    fn likely_header(&self, from: u32) -> Option<Range<u32>> {
        let mut start = self.used_rows(from).next()?;
        for _ in 0..MOST_TITLE_ROWS {
            let Some(next) = self.after_preamble(start) else { break };
            start = next;
        }
        let width = self.usual_width(start);
        let mut candidates = self.run(start).take(MOST_TITLE_ROWS);
        let row = candidates.find(|&row| !self.is_title(row, width)).unwrap_or(start);
        if self.is_data(row) {
            // What looked like titles is a header if it names several columns.
            let named = row > start && self.count(row - 1) > 1 && self.heads_values(row - 1);
            if named {
                return Some(row - 1..row);
            }
            let first = (start..row).rev().take_while(|&above| self.is_short_record(above, row));
            return Some(first.last().map_or(row..row, |first| first..first));
        }
        let groups = (start..row).rev().take(2).take_while(|&above| self.names_groups(above, row));
        Some(groups.last().unwrap_or(row)..row + 1)
    }

    /// Whether a row with few cells has, in each, what the data row `full` has there.
    fn is_short_record(&self, row: u32, full: u32) -> bool {
        self.filled(row).any(|(_, cell)| Shape::of(cell).is_value())
            && self.filled(row).all(|(column, cell)| Shape::of(cell) == self.shape(full, column))
            && self.count(row) > 1
            && !self.is_labelled(row)
    }

    /// How many cells the fuller rows have, from `row` to the next blank one.
    pub(super) fn usual_width(&self, row: u32) -> u32 {
        let counts = self.run(row).take(60).map(|row| self.count(row));
        let mut counts: Vec<u32> = counts.filter(|&count| count > 1).collect();
        counts.sort_unstable();
        let fuller = counts.get(counts.len() * 3 / 4).copied().unwrap_or(1);
        // One row with a cell too many does not set the width.
        let only_the_last =
            counts.len() > 2 && counts.iter().filter(|&&n| n >= fuller).count() == 1;
        if only_the_last { counts.get(counts.len() - 2).copied().unwrap_or(fuller) } else { fuller }
    }

    /// The start of the next run of rows, if the one at `start` only introduces it.
    fn after_preamble(&self, start: u32) -> Option<u32> {
        let length = self.run(start).take(MOST_TITLE_ROWS).count() as u32;
        let next = self.used_rows(start + length).next().filter(|&next| next > start + length)?;
        let width = (start..start + length).map(|row| self.count(row)).max()?;
        let next_width = self.usual_width(next);
        let labelled = (start..start + length).all(|row| self.is_labelled(row));
        let top = (start..start + length).find(|&row| self.count(row) == width)?;
        let has_records = start + length > top + 2 && self.heads_only_values(top);
        let is_table = !labelled && (has_records || length > LONGEST_PREAMBLE);
        let is_lone_header = length == 1 && width > 1 && self.is_data(next) && !labelled;
        let narrow = (width <= 2 && width < next_width) || (labelled && width <= next_width);
        (narrow && !is_table && !is_lone_header).then_some(next)
    }

    /// A line such as `Exported: | today` or `# a comment`.
    pub(super) fn is_labelled(&self, row: u32) -> bool {
        let first = self.first_text(row);
        first.ends_with(':') || first.starts_with("# ") || first.starts_with("```")
    }

    fn is_title(&self, row: u32, width: u32) -> bool {
        let count = self.count(row);
        if width == 1 {
            return self.first_text(row).starts_with("# ");
        }
        if count > 1 && count < width && self.count(row + 1) == count && self.heads_only_values(row)
        {
            return false;
        }
        let next_is_header = || self.count(row + 1) >= width && self.heads_values(row + 1);
        let is_aside = count <= 2 && (self.is_labelled(row) || count < width) && next_is_header();
        let corner_is_blank = self.filled(row).next().is_some_and(|(first, _)| {
            self.filled(row + 1).next().is_some_and(|(below, _)| below < first)
        });
        if width == 2 && corner_is_blank {
            return is_aside;
        }
        count * 2 <= width || is_aside || (count < width && self.is_labelled(row))
    }

    /// Each filled cell's shape, and that of the column below it.
    fn over_columns(&self, row: u32) -> Vec<(Shape, Shape)> {
        let sample = self.sample_below(row);
        let pair = |(column, cell)| (Shape::of(cell), self.column_shape(&sample, column));
        self.filled(row).map(pair).collect()
    }

    /// Whether a row has names where the rows below it have numbers or dates.
    pub(super) fn heads_values(&self, row: u32) -> bool {
        if self.filled(row).any(|(_, cell)| Shape::of(cell) == Shape::Number) {
            return false;
        }
        let pairs = self.over_columns(row);
        let named = |pair: &&(Shape, Shape)| pair.0 == Shape::Word && pair.1.is_value();
        let periods = |pair: &&(Shape, Shape)| pair.0.is_value() && pair.1 == Shape::Number;
        let alike = pairs.iter().any(|&(own, below)| own.is_value() && own == below);
        !alike
            && (pairs.iter().any(|pair| named(&pair)) || pairs.iter().filter(periods).count() > 1)
    }

    /// Whether some column has a name in `row` and nothing but values of one kind below it.
    fn heads_only_values(&self, row: u32) -> bool {
        self.filled(row).any(|(column, cell)| {
            let first = self.shape(row + 1, column);
            let alike =
                |below| self.shape(below, column).is_value() && self.shape(below, column) == first;
            Shape::of(cell) == Shape::Word && self.run(row + 1).take(20).all(alike)
        })
    }

    /// Whether a row looks like those below it, numbers and all.
    pub(super) fn is_data(&self, row: u32) -> bool {
        let pairs = self.over_columns(row);
        let named = pairs.iter().any(|&(own, below)| own == Shape::Word && below.is_value());
        let alike = pairs.iter().any(|&(own, below)| {
            (own.is_value() && own == below) || (own, below) == (Shape::Number, Shape::Year)
        });
        let numbers = self.filled(row).filter_map(|(_, cell)| cell.stored.parse::<i32>().ok());
        let numbers: Vec<i64> = numbers.map(i64::from).collect();
        let counts_up = numbers.len() > 2 && numbers.array_windows().all(|[a, b]| b - a == 1);
        alike && !named && !counts_up
    }

    /// Whether a sparse row gives names to groups of the header's columns.
    fn names_groups(&self, row: u32, header: u32) -> bool {
        let columns: Vec<u32> = self.filled(row).map(|(column, _)| column).collect();
        let left = self.filled(header).next().map(|(column, _)| column);
        match columns.as_slice() {
            _ if self.is_labelled(row) => false,
            &[only] => Some(only) > left && self.merged_columns(row, only).is_some(),
            _ => columns.first().copied() > left || columns.array_windows().any(|[a, b]| b - a > 1),
        }
    }

    /// Whether the row below a header row tells apart columns that it leaves blank or names alike.
    fn refines(&self, row: u32) -> bool {
        let label = |column| self.grid.cell(row, column).stored;
        let mut open = self.filled(row + 1).filter(|&(column, _)| {
            label(column).is_empty() || (column > 0 && label(column) == label(column - 1))
        });
        let merged = self.filled(row).any(|(column, _)| self.merged_columns(row, column).is_some());
        if open.next().is_none() || self.count(row + 1) < 2 || self.gives_units(row + 1) {
            return false;
        }
        let pairs = self.over_columns(row + 1);
        let over_values = pairs.iter().filter(|(_, below)| below.is_value()).count();
        let all_words = pairs.iter().all(|&(own, _)| own == Shape::Word);
        (over_values > 1 && self.heads_values(row + 1)) || (merged && all_words)
    }

    fn gives_units(&self, row: u32) -> bool {
        let is_unit = |text: &str| {
            let bracketed = text.starts_with(['(', '[']) && text.ends_with([')', ']']);
            bracketed || number::unit_named(text.trim_start_matches("in ")).is_some()
        };
        let cells = || self.filled(row).map(|(_, cell)| cell);
        if !cells().any(|cell| is_unit(cell.stored)) || cells().any(|c| Shape::of(c).is_value()) {
            return false;
        }
        let sample = self.sample_below(row);
        self.filled(row).any(|(column, cell)| {
            is_unit(cell.stored) && self.column_shape(&sample, column) == Shape::Number
        })
    }

    /// Each column's name, and all that the header says of it.
    pub(super) fn headings(&self, header: &Header, columns: &[u32]) -> (Vec<String>, Vec<String>) {
        let end = header.rows.end - u32::from(header.ends_in_units);
        let mut paths = vec![Vec::<String>::new(); columns.len()];
        for row in header.rows.start..end {
            let mut group = (String::new(), 0..0);
            for (path, &column) in paths.iter_mut().zip(columns) {
                let label = self.grid.label(row, column);
                if !label.is_empty() {
                    let unmerged =
                        if row + 1 < end { column..u32::MAX } else { column..column + 1 };
                    let spans_unmarked = self.grid.table.merges.is_empty();
                    let own = if spans_unmarked { unmerged } else { column..column + 1 };
                    group = (label, self.merged_columns(row, column).unwrap_or(own));
                }
                if group.1.contains(&column) && path.last() != Some(&group.0) {
                    path.push(group.0.clone());
                }
            }
        }
        let mut uses = HashMap::default();
        for last in paths.iter().filter_map(|path| path.last()) {
            *uses.entry(last.to_lowercase()).or_insert(0) += 1;
        }
        let mut taken = Names::default();
        let name = |(path, position): (&Vec<String>, usize)| match path.last() {
            None => format!("column_{position}"),
            Some(last) if uses.get(&last.to_lowercase()) == Some(&1) => last.clone(),
            Some(_) => path.join(" "),
        };
        let names = paths.iter().zip(1..).map(name).map(|name| taken.claim(&name)).collect();
        let heading = |(mut path, &column): (Vec<String>, &u32)| {
            let unit = self.grid.label(end, column);
            let unit = unit.trim_matches(['(', ')', '[', ']', '-']);
            path.extend((header.ends_in_units && !unit.is_empty()).then(|| format!("({unit})")));
            path.join(" ")
        };
        (names, paths.into_iter().zip(columns).map(heading).collect())
    }

    /// Whether two rows say the same, letter case aside.
    pub(super) fn repeats(&self, row: u32, header: u32) -> bool {
        let first_length = |row| self.grid.cell(row, self.columns.start).stored.len();
        self.count(row) == self.count(header)
            && first_length(row) == first_length(header)
            && self.filled(row).zip(self.filled(header)).all(|((a, first), (b, second))| {
                a == b && first.stored.eq_ignore_ascii_case(second.stored)
            })
    }

    /// Whether nearly all of a row's cells, and at least three, are those of `header`.
    pub(super) fn echoes(&self, row: u32, header: u32) -> bool {
        let same =
            self.filled(row).filter(|&(at, cell)| self.grid.cell(header, at).stored == cell.stored);
        same.count() as u32 >= self.count(row).saturating_sub(1).max(3)
    }

    /// Whether the same name stands on both sides of column `gap`.
    pub(super) fn names_recur(&self, row: u32, gap: u32) -> bool {
        let (left, right): (Vec<_>, Vec<_>) =
            self.filled(row).partition(|&(column, _)| column < gap);
        let left: HashSet<&str> = left.iter().map(|(_, cell)| cell.stored).collect();
        right.iter().any(|(_, cell)| left.contains(cell.stored))
    }
}
