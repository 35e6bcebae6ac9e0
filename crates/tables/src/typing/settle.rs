//! Settles spellings that can be read two ways, or finds that nothing does.

use super::distinct::Distinct;
use crate::spelling::date::Dated;
use crate::spelling::number::Number;
use crate::{Basis, DateOrder, DecimalMark};

/// The readings that some values force.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Evidence<T> {
    #[default]
    None,
    For(T),
    Conflicting,
}

impl<T: Copy + PartialEq> Evidence<T> {
    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::None, evidence) | (evidence, Self::None) => evidence,
            (a, b) if a == b => a,
            _ => Self::Conflicting,
        }
    }

    fn gather(demands: impl Iterator<Item = T>) -> Self {
        demands.map(Self::For).fold(Self::None, Self::and)
    }
}

/// All that bears on how to read one column.
pub(super) struct Grounds<T> {
    pub own: Evidence<T>,
    pub setting: Option<T>,
    pub table: Evidence<T>,
    pub custom: Option<T>,
}

impl<T: Copy + PartialEq> Grounds<T> {
    pub fn settle(&self) -> Option<(T, Basis)> {
        match (self.own, self.setting, self.table) {
            (Evidence::For(reading), ..) => Some((reading, Basis::OwnValues)),
            (_, Some(reading), _) => Some((reading, Basis::Setting)),
            (Evidence::Conflicting, ..) => None,
            (_, _, Evidence::For(reading)) => Some((reading, Basis::OtherColumns)),
            _ => self.custom.map(|reading| (reading, Basis::Custom)),
        }
    }
}

pub(super) fn order_of(dates: &[Option<Dated>]) -> Evidence<DateOrder> {
    Evidence::gather(dates.iter().flatten().filter_map(Dated::demands))
}

pub(super) fn mark_of(cells: &Distinct<'_>, numbers: &[Option<Number>]) -> Evidence<DecimalMark> {
    let own = Evidence::gather(numbers.iter().flatten().filter_map(Number::demands));
    if own != Evidence::None || !has_bare_number(cells, numbers) {
        return own;
    }
    // Who writes 1.5 as `1,500` writes 7 as `7,000`. Beside a bare 7, it is fifteen hundred.
    Evidence::gather(ambiguous(cells, numbers).filter_map(|text| {
        let digits = text.trim_end_matches(|c: char| !c.is_ascii_digit());
        let mark = if digits.contains(',') { DecimalMark::Point } else { DecimalMark::Comma };
        digits.ends_with('0').then_some(mark)
    }))
}

/// Headings of what is counted, and so has no fraction.
const COUNTS: &[&str] = &[
    "attendance",
    "population",
    "enrollment",
    "enrolment",
    "votes",
    "number of",
    "headcount",
    "employees",
    "students",
    "visitors",
    "inhabitants",
    "einwohner",
    "anzahl",
];

/// Words that give a count a fraction after all.
const SCALES: &[&str] =
    &["thousand", "million", "mio", "tsd", "000", "%", "per", "av", "mean", "rat", "dens", "grow"];

/// People are counted whole, and programs write three decimals after a point. Nothing else is
/// taken for granted.
pub(super) fn customary_mark(
    cells: &Distinct<'_>,
    numbers: &[Option<Number>],
    heading: &str,
    separator: Option<char>,
) -> Option<DecimalMark> {
    let heading = heading.to_lowercase();
    let says = |words: &[&str]| words.iter().any(|word| heading.contains(word));
    if says(COUNTS) && !says(SCALES) && ambiguous(cells, numbers).all(|text| text.contains(',')) {
        return Some(DecimalMark::Point);
    }
    // A price may have three decimals, as fuel does, but not one of ten euros or more.
    let english_price = |text: &str| text.starts_with('€') && text.contains(',');
    if ambiguous(cells, numbers).all(english_price)
        && numbers.iter().flatten().any(|number| number.value(DecimalMark::Comma) >= 10.0)
    {
        return Some(DecimalMark::Point);
    }
    let only_points = ambiguous(cells, numbers).all(|text| !text.contains(','));
    (only_points && separator == Some(',') && !has_bare_number(cells, numbers))
        .then_some(DecimalMark::Point)
}

fn ambiguous<'a>(
    cells: &Distinct<'a>,
    numbers: &[Option<Number>],
) -> impl Iterator<Item = &'a str> {
    let pairs = cells.spellings.iter().zip(numbers);
    pairs
        .filter(|(_, n)| n.is_some_and(|n| n.is_ambiguous()))
        .map(|(spelling, _)| spelling.cell.stored)
}

/// A whole number from 1 to 999 that is written as text, with no mark.
fn has_bare_number(cells: &Distinct<'_>, numbers: &[Option<Number>]) -> bool {
    cells.spellings.iter().zip(numbers).any(|(spelling, number)| {
        number.is_some_and(|number| (1.0..1000.0).contains(&number.value(DecimalMark::Point).abs()))
            && spelling.cell.kind == lazaret_read::CellKind::Text
            && !spelling.cell.stored.contains(['.', ','])
    })
}
