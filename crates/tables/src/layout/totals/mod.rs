//! Rows that add up other rows, and so must not be added again.
//!
//! A label alone does not make one, since a supplier may be called Total. The sums are checked.

mod unlabelled;

use super::grid::{Area, is_filled};
use super::{Aside, Region};
use crate::DecimalMark;
use crate::spelling::{Shape, number};

const TOTALS: &[&str] = &[
    "total",
    "totals",
    "subtotal",
    "subtotals",
    "sum",
    "summe",
    "gesamt",
    "gesamtergebnis",
    "gesamtsumme",
    "zwischensumme",
    "insgesamt",
    "totaal",
    "subtotaal",
    "totale",
    "totales",
    "totaux",
    "totalt",
    "summa",
    "suma",
    "razem",
    "celkem",
    "toplam",
    "итого",
    "всего",
    "合计",
    "合計",
    "总计",
    "總計",
    "小计",
    "小計",
    "総計",
    "합계",
    "소계",
];

/// Words that may stand beside one of those, and leave the label a plain total.
const QUALIFIERS: &[&str] = &["grand", "sub", "sous", "general", "général", "geral", "overall"];

/// Labels of other summaries. They count only at the foot of a table.
const SUMMARIES: &[&str] =
    &["average", "avg", "mean", "median", "durchschnitt", "mittelwert", "moyenne"];

/// Labels that carry a sum from one page of a ledger to the next.
const CARRIED: &[&str] = &["carried forward", "brought forward", "Übertrag", "c/f", "b/f"];

/// How many earlier breaks in the rows a total may reach back to.
const MOST_STARTS: usize = 64;

/// In a longer table, only a last row with a blank in it is tried as an unlabelled total.
const SHORT_TABLE: usize = 10_000;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Label {
    None,
    Summary,
    /// Such as `Total assets`, but also `Total Gas Ltd`.
    Partial,
    Plain,
}

fn label(text: &str) -> Label {
    let mut words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let listed = |list: &[&str], word: &str| {
        if word.is_ascii() {
            list.iter().any(|known| known.eq_ignore_ascii_case(word))
        } else {
            list.contains(&word.to_lowercase().as_str())
        }
    };
    let Some(first) = words.next().filter(|_| text.len() <= 80) else { return Label::None };
    let ends_with = |end: &&str| {
        let tail = text.len().checked_sub(end.len()).and_then(|at| text.get(at..));
        tail.is_some_and(|tail| tail.eq_ignore_ascii_case(end))
    };
    if CARRIED.iter().any(ends_with) {
        return Label::Partial;
    }
    let (last, only_two) = (words.next_back(), words.next().is_none());
    match (listed(TOTALS, first), last) {
        (true, None) => Label::Plain,
        (false, None) if listed(SUMMARIES, first) => Label::Summary,
        (true, Some(last)) if only_two && listed(QUALIFIERS, last) => Label::Plain,
        (_, Some(last)) if only_two && listed(QUALIFIERS, first) && listed(TOTALS, last) => {
            Label::Plain
        }
        (true, _) => Label::Partial,
        (_, Some(last)) if listed(TOTALS, last) => Label::Partial,
        _ => Label::None,
    }
}

/// Running sums of the number columns, under each decimal mark.
#[derive(Clone)]
struct Sums {
    rows: usize,
    columns: Vec<[f64; 2]>,
}

struct Checker<'a> {
    area: &'a Area<'a>,
    numbers: Vec<u32>,
    /// Columns of words or dates that are nearly always filled.
    descriptive: Vec<u32>,
    width: u32,
}

impl Area<'_> {
    /// Moves a region's total rows out of its data.
    pub(super) fn set_totals_aside(&self, region: &mut Region) {
        let Some(checker) = Checker::new(self, region) else { return };
        checker.find_groups(region);
        let rows = std::mem::take(&mut region.rows);
        let labels: Vec<Label> = checker.labels(&rows);
        let is_candidate = |index: usize, row: u32| {
            labels.get(index) != Some(&Label::None)
                || checker.is_undescribed(row)
                || (index + 1 == rows.len() && (rows.len() < SHORT_TABLE || checker.is_sparse(row)))
        };
        let candidates: Vec<usize> = (0..)
            .zip(&rows)
            .filter(|&(index, &row)| is_candidate(index, row))
            .map(|(i, _)| i)
            .collect();
        if candidates.is_empty() {
            region.rows = rows;
            return;
        }
        let foot =
            labels.iter().rposition(|&label| label == Label::None).map_or(0, |last| last + 1);
        let mut sums = checker.zero();
        let mut starts = vec![sums.clone()];
        for (index, (&row, &label)) in rows.iter().zip(&labels).enumerate() {
            let mut aside = None;
            if candidates.binary_search(&index).is_ok() {
                let below = || checker.sum(rows.iter().zip(&labels).skip(1));
                let adds_up = if index == 0 && label >= Label::Partial {
                    checker.adds_up(row, label, &checker.zero(), &below())
                } else {
                    let mut reach = starts.iter().rev().take(MOST_STARTS).chain(starts.first());
                    reach.any(|start| checker.adds_up(row, label, start, &sums))
                };
                aside = checker.judge(row, label, adds_up, index >= foot && index > 0);
                if checker.betrays_totals(row, label, aside, &sums, index + 1 == rows.len()) {
                    region.inner_totals.push(row);
                }
                if aside.is_none() && label >= Label::Partial && checker.has_numbers(row) {
                    region.doubtful_totals.push(row);
                }
            }
            match aside {
                Some(aside) => region.set_aside.push((row, aside)),
                None => {
                    checker.add(&mut sums, row);
                    region.rows.push(row);
                }
            }
            let breaks = aside.is_some() || self.count(row) == 1 || self.count(row + 1) <= 1;
            if breaks && starts.last().is_some_and(|start| start.rows != sums.rows) {
                starts.push(sums.clone());
            }
        }
        region.inner_totals.extend(checker.balances(region));
        region.inner_totals.sort_unstable();
        region.inner_totals.dedup();
    }
}

impl<'a> Checker<'a> {
    fn new(area: &'a Area<'a>, region: &Region) -> Option<Self> {
        let step = region.rows.len().div_ceil(50).max(1);
        let sample: Vec<u32> = region.rows.iter().copied().step_by(step).collect();
        let (mut numbers, mut descriptive) = (Vec::new(), Vec::new());
        for &column in &region.column_indexes {
            let filled =
                sample.iter().filter(|&&row| is_filled(area.grid.cell(row, column))).count();
            match area.column_shape(&sample, column) {
                Shape::Number => numbers.push(column),
                _ if filled * 2 > sample.len() => descriptive.push(column),
                _ => {}
            }
        }
        let width = region.column_indexes.len() as u32;
        (region.rows.len() > 1).then_some(Self { area, numbers, descriptive, width })
    }

    fn labels(&self, rows: &[u32]) -> Vec<Label> {
        use rayon::prelude::*;
        let of_row = |&row: &u32| {
            // A full row has its label, if any, on the left.
            let reach = if self.area.count(row) < self.width { usize::MAX } else { 2 };
            let texts = self.area.filled(row).take(reach).map(|(_, cell)| cell.stored);
            let worded = texts.filter(|text| text.bytes().any(|byte| byte >= b'A'));
            worded.map(label).max().unwrap_or(Label::None)
        };
        rows.par_iter().with_min_len(4096).map(of_row).collect()
    }

    fn is_blank(&self, row: u32, column: u32) -> bool {
        !is_filled(self.area.grid.cell(row, column))
    }

    /// Whether a row lacks something that describes the others.
    fn is_sparse(&self, row: u32) -> bool {
        self.area.count(row) < self.width
            && self.descriptive.iter().any(|&column| self.is_blank(row, column))
    }

    fn is_undescribed(&self, row: u32) -> bool {
        self.is_sparse(row) && self.descriptive.iter().all(|&column| self.is_blank(row, column))
    }

    fn values(&self, row: u32) -> impl Iterator<Item = Option<[f64; 2]>> {
        self.numbers.iter().map(move |&column| {
            let number = number::parse(self.area.grid.cell(row, column))?;
            Some([DecimalMark::Point, DecimalMark::Comma].map(|mark| number.value(mark)))
        })
    }

    fn has_numbers(&self, row: u32) -> bool {
        self.values(row).any(|value| value.is_some())
    }

    fn zero(&self) -> Sums {
        Sums { rows: 0, columns: vec![[0.0; 2]; self.numbers.len()] }
    }

    fn add(&self, sums: &mut Sums, row: u32) {
        sums.rows += 1;
        for ([point, comma], value) in sums.columns.iter_mut().zip(self.values(row)) {
            let [as_point, as_comma] = value.unwrap_or_default();
            (*point, *comma) = (*point + as_point, *comma + as_comma);
        }
    }

    fn sum<'r>(&self, rows: impl Iterator<Item = (&'r u32, &'r Label)>) -> Sums {
        let mut sums = self.zero();
        rows.filter(|(_, label)| **label < Label::Partial)
            .for_each(|(&row, _)| self.add(&mut sums, row));
        sums
    }

    /// Whether a row holds the sums of the rows between two points. The weaker its label, the
    /// more must agree.
    fn adds_up(&self, row: u32, label: Label, start: &Sums, end: &Sums) -> bool {
        let (mut tried, mut agreed, mut large) = (0, 0, false);
        for ((value, start), end) in self.values(row).zip(&start.columns).zip(&end.columns) {
            let Some(value) = value.filter(|value| *value != [0.0; 2]) else { continue };
            let agrees = value.iter().zip(start).zip(end).any(|((value, start), end)| {
                let rounding = if label >= Label::Partial { 1e-4 } else { 1e-12 };
                (end - start - value).abs() <= value.abs() * rounding
            });
            tried += 1;
            agreed += usize::from(agrees);
            large |=
                agrees && value.iter().any(|value| value.abs() >= 100.0 || value.fract() != 0.0);
        }
        let rows = end.rows - start.rows;
        match label {
            Label::Plain => agreed > 0,
            Label::Partial if self.is_sparse(row) => agreed > 0,
            Label::Partial => agreed > 0 && agreed * 2 >= tried && (rows > 1 || start.rows > 0),
            _ if self.is_undescribed(row) => agreed > 0 && rows > 1 && (large || rows > 2),
            _ if self.is_sparse(row) => agreed > 0 && rows > 2 && large,
            _ => agreed > 1 && agreed == tried && rows > 2 && large,
        }
    }

    /// Beside its label, nothing says what such a row would be a record of.
    fn is_bare(&self, row: u32) -> bool {
        let shapes = || self.area.filled(row).map(|(_, cell)| Shape::of(cell));
        shapes().filter(|shape| matches!(shape, Shape::Word | Shape::Date)).count() == 1
            && (shapes().any(Shape::is_value) || !self.numbers.is_empty())
    }

    fn judge(&self, row: u32, label: Label, adds_up: bool, at_foot: bool) -> Option<Aside> {
        let bare = self.is_bare(row);
        match label {
            _ if adds_up => Some(Aside::Total),
            Label::Plain if bare && (at_foot || self.is_sparse(row)) => Some(Aside::UnevenTotal),
            Label::Partial
                if bare && self.is_sparse(row) && (at_foot || self.descriptive.len() > 2) =>
            {
                Some(Aside::UnevenTotal)
            }
            Label::Summary if bare && at_foot => Some(Aside::Summary),
            _ => None,
        }
    }
}

pub(super) fn names_total(text: &str) -> bool {
    label(text) >= Label::Partial
}
