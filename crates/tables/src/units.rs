//! Numbers whose currency or measure stands in another column, or in their heading.

use crate::cells::{Cells, Datum};
use crate::spelling::{is_missing, number};
use crate::{Column, ColumnKind, Finding, Role, spaced_words};

const MOST_NAMES: usize = 200;
const LONGEST_NAME: usize = 60;

/// The last words of headings. Every list here is in lower case.
const CURRENCY_HEADINGS: &str =
    "currency currencycode ccy curr währung devise moneda moeda valuta валюта";
const MEASURE_HEADINGS: &str = "uom measureunit mengeneinheit maßeinheit измерения изм";

/// These may also head a department or a flat, so the values must bear them out.
const LOOSE_HEADINGS: &str = "unit units measure measurement um scale einheit me unité unidad \
    unidade unità eenheid enhet jednostka birim ед единица 单位 単位";

/// Measures beyond those that a number may end in.
const MEASURES: &str = "kgs kilo kilos kilogram kilograms kilogramm gram grams gramm gr mcg µg \
    μg ton tons tonne tonnes kt mt pound pounds ounce ounces litre litres liter liters ltr cl dl hl \
    gal gallon gallons bbl metre metres meter meters kilometres kilometers mile miles inch inches \
    feet yd yards sqm sqft m² m³ acre acres hectares wh gwh twh gw mj gj tj mmol mol iu minutes \
    seconds percent кг г т л мл м км";
const SCALES: &str = "thousand thousands million millions billion billions mio mln bn ths";

/// What is a unit only under a heading that says so.
const COUNTED: &str = "each ea pc piece pieces unit units item items box boxes case cases pack \
    packs pallet pallets carton cartons bag bags bottle bottles roll rolls dozen pair pairs set sets \
    cup cups tsp tbsp number count index persons people hour hr day week weeks month months year \
    years in s w stk stück std шт";

/// No other kind of column has one of these as a whole value.
const PIECES: &str = "each pcs pieces stk stück шт";

const LINKS: &str = "per of metric us fl sq square cubic current constant";

/// Words in the headings of numbers that a currency column says nothing about.
const NOT_MONEY: &str = "qty quantity units count items hours days weight age score rating menge \
    anzahl base converted";

/// The same for a column of measures.
const MONEY: &str = "price cost costs revenue sales spend tax vat discount fee margin profit \
    preis kosten betrag umsatz prix precio importe montant цена стоимость";

/// Beside a column with one of the first headings, one with the second holds money.
const QUANTITIES: &str = "qty quantity weight volume menge gewicht quantité cantidad количество";
const LINE_TOTALS: &str = "amount total subtotal value net gross summe сумма";

/// What the values of a column are the names of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum UnitKind {
    /// Such as `EUR`.
    Currency,
    /// Such as `kg`, `boxes` or `millions`.
    Measure,
}

/// The first distinct values of a column, which are enough to tell whether they are units.
pub(crate) fn names_in(cells: &Cells) -> impl Iterator<Item = String> {
    cells.values.iter().take(MOST_NAMES).filter_map(|value| match value {
        Datum::Null => None,
        Datum::Number(code) => Some(code.to_string()),
        Datum::Text(text) => Some(text.chars().take(LONGEST_NAME).collect()),
    })
}

/// Each column of numbers whose rows another column puts in several units.
pub(crate) fn mixed(
    columns: &[Column],
    names_in: impl Fn(&Column) -> Vec<String>,
) -> Vec<(usize, Finding)> {
    let own = || columns.iter().enumerate().filter(|(_, column)| column.role == Role::Own);
    let numbers: Vec<_> = own().filter(|(_, it)| may_take_unit(it)).collect();
    let mut findings = Vec::new();
    for (units, column) in own().filter(|(_, it)| it.kind == ColumnKind::Text || is_label(it)) {
        let names = names_in(column);
        let Some(kind) = kind_of(column, &names) else { continue };
        let governed = governed(column, &names, kind, &numbers).into_iter();
        findings.extend(governed.map(|index| (index, Finding::UnitColumn(kind, units))));
    }
    findings
}

fn may_take_unit(column: &Column) -> bool {
    column.kind.is_numeric() && column.unit.is_none() && !is_label(column)
}

/// Its numbers name things, and measure nothing.
fn is_label(column: &Column) -> bool {
    let name = spaced_words(&column.name);
    name.ends_with(" id ")
        || name.ends_with(" code ")
        || lists("year month week no nr line", name.trim())
}

/// What kind of unit a column names, if it names more than one.
fn kind_of(column: &Column, names: &[String]) -> Option<UnitKind> {
    let texts = || names.iter().map(String::as_str).filter(|text| !is_missing(text));
    let first = texts().next()?;
    texts().find(|other| *other != first)?;
    let name = spaced_words(&column.name);
    let last = name.split_whitespace().rfind(|word| !lists("code id name type", word));
    let is_headed = |headings| last.is_some_and(|last| lists(headings, last));
    if is_headed(CURRENCY_HEADINGS) || texts().all(is_currency) {
        return Some(UnitKind::Currency);
    }
    let is_loose = is_headed(LOOSE_HEADINGS)
        || name.starts_with(" unit ")
        || texts().any(|text| lists(PIECES, &text.to_lowercase()));
    // Capitals that stand alone are more often sizes, grades or blocks than litres and tonnes.
    let is_telling = |text: &str| text.chars().count() > 1 || !text.starts_with(char::is_uppercase);
    let names_measures = is_headed(MEASURE_HEADINGS)
        || if is_loose {
            texts().any(|text| is_telling(text) && is_measure(text, COUNTED))
        } else {
            texts().all(|text| is_measure(text, "")) && texts().any(is_telling)
        };
    names_measures.then_some(UnitKind::Measure)
}

fn is_currency(text: &str) -> bool {
    number::unit_named(&text.to_uppercase()).is_some_and(number::is_currency)
}

/// Whether all the words of a text, as in `mg/dl` or `EUR million`, go to name a unit.
fn is_measure(text: &str, also: &str) -> bool {
    let is_unit = |word: &str| {
        number::is_measure(word)
            || is_currency(word)
            || [MEASURES, SCALES, also].iter().any(|it| lists(it, word))
    };
    let words = spaced_words(text);
    let is_link =
        |word: &&str| !also.is_empty() && (lists(LINKS, word) || word.parse::<u32>().is_ok());
    let mut words = words.split_whitespace().filter(|word| !is_link(word)).peekable();
    is_unit(text) || (words.peek().is_some() && words.all(is_unit))
}

/// Which of the `numbers` the column `units` speaks of.
fn governed(
    units: &Column,
    names: &[String],
    kind: UnitKind,
    numbers: &[(usize, &Column)],
) -> Vec<usize> {
    let those = |test: &dyn Fn(&Column) -> bool| -> Vec<usize> {
        numbers.iter().filter(|(_, column)| test(column)).map(|&(index, _)| index).collect()
    };
    let says = |column: &Column, test: &dyn Fn(&str) -> bool| {
        spaced_words(&column.heading).split_whitespace().any(test)
    };
    if kind == UnitKind::Currency {
        return those(&|it| !says(it, &|word| lists(NOT_MONEY, word) || is_currency(word)));
    }
    // `weight_unit` speaks of `weight` alone.
    let name = spaced_words(&units.name);
    let named = those(&|it| name.starts_with(&spaced_words(&it.name)));
    if !named.is_empty() {
        return named;
    }
    let has_quantity = !those(&|it| says(it, &|word| lists(QUANTITIES, word))).is_empty();
    let is_money = |word: &str| lists(MONEY, word) || (has_quantity && lists(LINE_TOTALS, word));
    // `EUR million` and `thousands` do speak of money.
    let scales = |name: &String| {
        spaced_words(name).split_whitespace().any(|word| is_currency(word) || lists(SCALES, word))
    };
    let scales_money = names.iter().any(scales);
    those(&|it| {
        let is_quantity = says(it, &|word| lists(QUANTITIES, word));
        in_heading(it).is_none() && (is_quantity || scales_money || !says(it, &is_money))
    })
}

/// The unit that a heading ends in, as `Weight (kg)` does.
fn in_heading(column: &Column) -> Option<&'static str> {
    let mut words =
        column.heading.rsplit([' ', '_', '(', ')', '[', ']']).filter(|it| !it.is_empty());
    let last = words.next()?;
    words.next().and(number::unit_named(last))
}

impl Column {
    /// The unit of all its numbers, whether they say so or its heading does.
    pub(crate) fn stated_unit(&self) -> Option<&str> {
        self.unit.as_deref().or_else(|| in_heading(self).filter(|_| self.kind.is_numeric()))
    }
}

fn lists(words: &str, wanted: &str) -> bool {
    words.split_ascii_whitespace().any(|word| word == wanted)
}
