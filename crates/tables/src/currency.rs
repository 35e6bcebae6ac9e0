//! Amounts whose currency stands in a column of its own.

use crate::cells::{Cells, Datum};
use crate::spelling::number;
use crate::{Column, spaced_words};

/// Words in the headings of numbers that are no money, or are all in one currency.
const OTHER_NUMBERS: &[&str] = &[
    "qty",
    "quantity",
    "units",
    "count",
    "items",
    "hours",
    "days",
    "weight",
    "age",
    "score",
    "rating",
    "menge",
    "anzahl",
    "base",
    "converted",
];

const HEADINGS: &[&str] =
    &["currency", "ccy", "curr", "währung", "devise", "moneda", "moeda", "valuta", "валюта"];

pub(crate) fn names_currencies(column: &Column) -> bool {
    let words = spaced_words(&column.name);
    let last = words.split_whitespace().rfind(|word| *word != "code").unwrap_or_default();
    HEADINGS.contains(&last.trim_end_matches("code"))
}

pub(crate) fn has_several(cells: &Cells) -> bool {
    let mut named = cells.values.iter().filter(|value| *value != Datum::Null);
    named.next().is_some_and(|first| named.any(|other| other != first))
}

/// Whether a currency column may be what gives these numbers their unit.
pub(crate) fn applies_to(column: &Column) -> bool {
    let settles = |word: &str| {
        let unit = number::unit_named(&word.to_uppercase());
        OTHER_NUMBERS.contains(&word) || unit.is_some_and(number::is_currency)
    };
    column.kind.is_numeric()
        && column.unit.is_none()
        && !spaced_words(&column.heading).split_whitespace().any(settles)
}
