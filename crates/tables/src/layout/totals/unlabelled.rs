//! Totals that no label gives away, and that only their arithmetic shows.
//!
//! That may be chance, so most stay in the table, and a sum over all its rows is refused.

use super::{Checker, Label, SHORT_TABLE, Sums, names_total};
use crate::{Aside, Region, spaced_words};

/// How the lines start that are worked out from a total above them.
const BALANCES: &[&str] = &[
    " net ",
    " gross profit ",
    " gross margin ",
    " operating income ",
    " operating profit ",
    " profit ",
    " ebit ",
    " ebitda ",
    " balance ",
    " amount due ",
    " difference ",
    " surplus ",
    " saldo ",
    " gewinn ",
    " average ",
    " maximum ",
    " minimum ",
    " count ",
];

/// How far from the rows' sum a total may be that was rounded, or typed before the last change.
const STALE: f64 = 0.2;
const EXACT: f64 = 1e-9;

impl Checker<'_> {
    /// Finds the subtotals of a table that is all groups, each with its sum below or above it.
    pub(super) fn find_groups(&self, region: &mut Region) {
        let Some((_, but_last)) =
            region.rows.split_last().filter(|_| region.rows.len() < SHORT_TABLE)
        else {
            return;
        };
        let in_either_order = |rows: &[u32]| {
            self.subtotals(rows.iter().copied())
                .or_else(|| self.subtotals(rows.iter().copied().rev()))
        };
        let Some(mut found) = in_either_order(&region.rows).or_else(|| in_either_order(but_last))
        else {
            return;
        };
        found.sort_unstable();
        let stands_out = |&row: &u32| {
            self.is_sparse(row) || self.area.filled(row).any(|(_, cell)| names_total(cell.stored))
        };
        if found.iter().all(stands_out) {
            region.rows.retain(|row| found.binary_search(row).is_err());
            region.set_aside.extend(found.into_iter().map(|row| (row, Aside::Total)));
        } else {
            region.inner_totals = found;
        }
    }

    fn subtotals(&self, rows: impl Iterator<Item = u32>) -> Option<Vec<u32>> {
        let (mut sums, mut found) = (self.zero(), Vec::new());
        for row in rows {
            if self.is_near(row, &sums, 1.0, EXACT) {
                found.push(row);
                sums = self.zero();
            } else {
                self.add(&mut sums, row);
            }
        }
        let is_telling = found.len() > 1 && found.iter().any(|&row| self.reaches(row, 25.0));
        (sums.rows == 0 && is_telling).then_some(found)
    }

    /// Whether a row shows that the data holds totals. `sums` are those of the data above it.
    pub(super) fn betrays_totals(
        &self,
        row: u32,
        label: Label,
        aside: Option<Aside>,
        sums: &Sums,
        is_last: bool,
    ) -> bool {
        let is_closing = || {
            self.area.filled(row).any(|(_, cell)| spaced_words(cell.stored).contains(" balance "))
        };
        match aside {
            // A pivot table's groups stand among their rows, and so multiply its total.
            Some(Aside::UnevenTotal) => {
                [2.0, 3.0, 4.0].iter().any(|&times| self.is_near(row, sums, times, EXACT))
            }
            None if is_last && label >= Label::Partial => {
                self.is_bare(row) && self.is_near(row, sums, 1.0, STALE)
            }
            None if is_last => {
                self.is_whole(row, sums) || (is_closing() && self.is_near(row, sums, 1.0, EXACT))
            }
            _ => false,
        }
    }

    /// Data rows that are worked out from others: a whole at the top, or a balance after a total.
    pub(super) fn balances(&self, region: &Region) -> Vec<u32> {
        let totals = region.set_aside.iter().filter(|(_, aside)| *aside == Aside::Total);
        let first_total = totals.map(|&(row, _)| row).min().unwrap_or(u32::MAX);
        let is_balance = |&row: &u32| {
            let words = spaced_words(self.area.first_text(row));
            BALANCES.iter().any(|start| words.starts_with(start))
                && self.is_bare(row)
                && self.has_numbers(row)
        };
        let later = region.rows.iter().copied().filter(|&row| row > first_total);
        let whole = region.rows.split_first().filter(|&(&first, others)| {
            let unlabelled = others.iter().map(|row| (row, &Label::None));
            others.len() < SHORT_TABLE && self.is_whole(first, &self.sum(unlabelled))
        });
        later.filter(is_balance).chain(whole.map(|(&first, _)| first)).collect()
    }

    /// Whether a row such as `World` or `All regions` is the sum of all the others.
    fn is_whole(&self, row: u32, others: &Sums) -> bool {
        let words = spaced_words(self.area.first_text(row));
        let says_all =
            [" all ", " alle ", " overall "].iter().any(|start| words.starts_with(start));
        (says_all || (others.rows > 2 && self.reaches(row, 1000.0)))
            && self.is_bare(row)
            && self.is_near(row, others, 1.0, EXACT)
    }

    fn reaches(&self, row: u32, size: f64) -> bool {
        self.values(row).flatten().any(|[value, _]| value.abs() >= size)
    }

    /// Whether the `sums` of several rows are about so many times a row's numbers, in most columns.
    fn is_near(&self, row: u32, sums: &Sums, times: f64, tolerance: f64) -> bool {
        let near = |(value, sum): (&f64, &f64)| {
            *value != 0.0 && (value * times - sum).abs() <= sum.abs() * tolerance
        };
        let agrees =
            |(value, sum): (Option<[f64; 2]>, &[f64; 2])| Some(value?.iter().zip(sum).any(near));
        let votes = self.values(row).zip(&sums.columns).filter_map(agrees);
        sums.rows > 1 && votes.map(|agrees| if agrees { 1 } else { -1 }).sum::<i32>() > 0
    }
}
