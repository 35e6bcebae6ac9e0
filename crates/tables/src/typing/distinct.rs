//! A column's distinct cells, so that each spelling is read only once.

use std::borrow::Cow;

use foldhash::HashMap;
use lazaret_read::{Cell, CellKind, Sight, TextKey};
use unicode_normalization::UnicodeNormalization;

use crate::layout::{Aside, Grid, Region, is_filled};
use crate::spelling::{Shape, is_error, is_missing};

/// Past this many values, new ones are no longer remembered.
const MOST_REMEMBERED: usize = 1 << 16;

pub(super) struct Spelling<'a> {
    /// It is [`Sight::Seen`] if any cell with this text is.
    pub cell: Cell<'a>,
    pub rows: u32,
}

pub(super) struct Distinct<'a> {
    pub spellings: Vec<Spelling<'a>>,
    /// For each data row, the index of its spelling.
    pub codes: Vec<u32>,
    pub has_merges: bool,
}

impl Spelling<'_> {
    /// Whether it says something, where a number or a date is expected.
    pub fn has_content(&self) -> bool {
        let text = self.cell.stored;
        text.ends_with(|c: char| c.is_ascii_digit())
            || !(text.is_empty() || is_error(self.cell) || is_missing(text))
    }
}

impl<'a> Distinct<'a> {
    pub fn of(grid: Grid<'a>, region: &Region, column: u32) -> Self {
        let rows = region.rows.as_slice();
        let mut merged = merged_down(grid, rows, column);
        merged.extend(outlined(grid, region, column));
        let mut known = HashMap::<TextKey<'_>, u32>::default();
        let mut spellings = Vec::<Spelling<'a>>::new();
        let (mut codes, mut mostly_unique) = (Vec::with_capacity(rows.len()), false);
        for &row in rows {
            let mut cell = grid.cell(row, column);
            if !merged.is_empty() && !is_filled(cell) {
                cell = merged.get(&row).copied().unwrap_or(cell);
            }
            let code = if mostly_unique { None } else { known.get(&cell.stored.into()).copied() };
            let spelling = code.and_then(|code| spellings.get_mut(code as usize));
            match code.zip(spelling).filter(|(_, spelling)| spelling.cell.kind == cell.kind) {
                Some((code, spelling)) => {
                    spelling.rows += 1;
                    if cell.sight == Sight::Seen {
                        spelling.cell.sight = Sight::Seen;
                    }
                    codes.push(code);
                }
                None => {
                    if known.len() < MOST_REMEMBERED {
                        known.insert(cell.stored.into(), spellings.len() as u32);
                        mostly_unique =
                            known.len() == MOST_REMEMBERED && codes.len() < 2 * MOST_REMEMBERED;
                        spellings.reserve_exact(if mostly_unique {
                            rows.len() - codes.len()
                        } else {
                            0
                        });
                    }
                    codes.push(spellings.len() as u32);
                    spellings.push(Spelling { cell, rows: 1 });
                }
            }
        }
        Self { spellings, codes, has_merges: !merged.is_empty() }
    }

    /// The share of the cells with content that pass a test, judged on rows spread over the column.
    pub fn share(&self, passes: impl Fn(Cell<'_>) -> bool) -> f64 {
        let judge = |step: usize| {
            let sample = self.codes.iter().step_by(step);
            let sample = sample.filter_map(|&code| self.spellings.get(code as usize));
            sample
                .filter(|spelling| spelling.has_content())
                .fold((0, 0), |(passed, all), spelling| {
                    (passed + u32::from(passes(spelling.cell)), all + 1)
                })
        };
        // An odd step does not fall in with rows that alternate.
        let step = (self.codes.len() / 2000) | 1;
        let (passed, all) = Some(judge(step))
            .filter(|&(_, all)| all >= 50 || step == 1)
            .unwrap_or_else(|| judge(1));
        f64::from(passed) / f64::from(all.max(1))
    }

    pub fn with_content(&self) -> impl Iterator<Item = &Spelling<'a>> {
        self.spellings.iter().filter(|spelling| spelling.has_content())
    }

    /// Those of the data `rows` whose spelling, given with its code, passes a test.
    pub fn rows_where(
        &self,
        rows: &[u32],
        passes: impl Fn(usize, &Spelling<'a>) -> bool,
    ) -> Vec<u32> {
        let passed: Vec<bool> =
            self.spellings.iter().enumerate().map(|(i, s)| passes(i, s)).collect();
        if !passed.contains(&true) {
            return Vec::new();
        }
        let passing =
            rows.iter().zip(&self.codes).filter(|&(_, &c)| passed.get(c as usize) == Some(&true));
        passing.map(|(&row, _)| row).collect()
    }
}

/// The cell that each row takes from a merge above it. A number is not repeated: it would add up.
fn merged_down<'a>(grid: Grid<'a>, rows: &[u32], column: u32) -> HashMap<u32, Cell<'a>> {
    let mut covered = HashMap::default();
    let mut merges: Vec<_> =
        grid.table.merges.iter().filter(|m| m.columns.start == column).collect();
    merges.sort_by_key(|merge| merge.rows.start);
    let (mut done, end) = (0, rows.last().map_or(0, |last| last + 1));
    for merge in merges.into_iter().filter(|merge| rows.binary_search(&merge.rows.start).is_ok()) {
        let cell = grid.cell(merge.rows.start, column);
        if Shape::of(cell) != Shape::Number {
            let below = (merge.rows.start + 1).max(done)..merge.rows.end.min(end);
            done = done.max(below.end);
            covered.extend(below.map(|row| (row, cell)));
        }
    }
    covered
}

/// The group that each row is in, where only a group's first row and its subtotal name it.
fn outlined<'a>(grid: Grid<'a>, region: &Region, column: u32) -> Vec<(u32, Cell<'a>)> {
    let closes_group = |&(total, _): &(u32, Aside)| {
        let label = grid.cell(total, column).stored;
        let above = region.rows.iter().take(region.rows.partition_point(|&row| row < total));
        let mut above = above.rev().map(|&row| grid.cell(row, column));
        above.next().is_some_and(|cell| !is_filled(cell))
            && above
                .find(|&cell| is_filled(cell))
                .is_some_and(|name| Shape::of(name) != Shape::Number && label.contains(name.stored))
    };
    let totals = region.set_aside.iter().filter(|(_, aside)| *aside == Aside::Total);
    if !totals.take(20).any(closes_group) {
        return Vec::new();
    }
    let mut group = Cell::default();
    let inherit = |&row: &u32| {
        let cell = grid.cell(row, column);
        if is_filled(cell) {
            group = cell;
        }
        (!is_filled(cell)).then_some((row, group))
    };
    region.rows.iter().filter_map(inherit).collect()
}

/// Text in the one form in which equal-looking text is equal.
pub(super) fn tidy(cell: Cell<'_>) -> Cow<'_, str> {
    match cell.stored {
        _ if cell.kind == CellKind::Error => "".into(),
        text if text.is_ascii() => text.into(),
        text => {
            text.nfc().map(|c| if matches!(c, '\u{a0}' | '\u{202f}') { ' ' } else { c }).collect()
        }
    }
}
