//! Gives one column its type and its values.

use jiff::civil::{DateTime, Time};
use lazaret_read::{Cell, CellKind, Sight};

use super::distinct::{Distinct, Spelling, tidy};
use super::settle::{self, Evidence, Grounds};
use crate::cells::{Cells, Values};
use crate::spelling::date::{self, Dated};
use crate::spelling::number::{self, Number};
use crate::spelling::{boolean, is_error};
use crate::{Basis, ColumnKind, Conventions, DateOrder, DecimalMark, Finding};

/// A longer cell among numbers is a remark, and no figure that was misspelt.
const LONGEST_FIGURE: usize = 24;

/// What a column's cells may mean, before the rest of the table has had its say.
pub(super) struct Reading<'a> {
    pub cells: Distinct<'a>,
    heading: &'a str,
    meaning: Meaning,
}

enum Meaning {
    Text(Option<Finding>),
    Booleans,
    Numbers(Vec<Option<Number>>, Evidence<DecimalMark>),
    Dates(Vec<Option<Dated>>, Evidence<DateOrder>),
}

/// What the whole table says.
pub(super) struct Surroundings<'a> {
    pub rows: &'a [u32],
    pub conventions: Conventions,
    pub separator: Option<char>,
    pub marks: Evidence<DecimalMark>,
    pub orders: Evidence<DateOrder>,
}

/// A column, ready but for its name.
pub(super) struct Typed {
    pub kind: ColumnKind,
    pub unit: Option<&'static str>,
    pub cells: Cells,
    pub strays: Option<Cells>,
    pub units: Option<Cells>,
    /// Each with its rows, or with none where it is about them all.
    pub findings: Vec<(Finding, Vec<u32>)>,
}

impl<'a> Reading<'a> {
    pub fn new(cells: Distinct<'a>, heading: &'a str) -> Self {
        Self { meaning: meaning(&cells, heading), cells, heading }
    }

    pub fn marks(&self) -> Evidence<DecimalMark> {
        if let Meaning::Numbers(_, marks) = self.meaning { marks } else { Evidence::None }
    }

    pub fn orders(&self) -> Evidence<DateOrder> {
        if let Meaning::Dates(_, orders) = self.meaning { orders } else { Evidence::None }
    }

    pub fn typed(&self, around: &Surroundings<'_>) -> Typed {
        let mut typed = match &self.meaning {
            Meaning::Text(finding) => self.text(finding.clone(), around),
            Meaning::Booleans => self.booleans(around),
            Meaning::Numbers(numbers, own) => self.numbers(numbers, *own, around),
            Meaning::Dates(dates, own) => self.dates(dates, *own, around),
        };
        let rows =
            |test: fn(Cell<'_>) -> bool| self.cells.rows_where(around.rows, |_, s| test(s.cell));
        typed.note_rows(Finding::Errors, rows(is_error));
        typed.note_rows(Finding::Uncomputed, rows(|cell| cell.kind == CellKind::Uncomputed));
        typed.note_if(self.cells.has_merges, Finding::MergedDown);
        typed
    }

    /// The text of the spellings that `keep` accepts, by code.
    fn texts(&self, keep: impl Fn(usize, &Spelling<'_>) -> bool) -> Cells {
        let spellings = || self.cells.spellings.iter().enumerate();
        let texts =
            spellings().map(|(code, s)| if keep(code, s) { tidy(s.cell) } else { "".into() });
        let mut cells = Cells::new(&self.cells.codes, Values::texts(texts));
        let unseen = spellings().filter(|(_, s)| s.cell.sight == Sight::HiddenRow);
        cells.unseen = unseen.map(|(code, _)| code as u32).collect();
        cells
    }

    fn text(&self, finding: Option<Finding>, around: &Surroundings<'_>) -> Typed {
        let is_empty =
            self.cells.spellings.iter().all(|s| s.cell.stored.is_empty() || is_error(s.cell));
        let kind = if is_empty { ColumnKind::Empty } else { ColumnKind::Text };
        let mut typed = Typed::new(kind, self.texts(|_, spelling| !is_error(spelling.cell)));
        if let Some(unified) = finding.is_none().then(|| typed.cells.unified()).flatten() {
            let differs =
                |code, _: &Spelling<'_>| unified.values.get(code) != typed.cells.values.get(code);
            let rows = self.cells.rows_where(around.rows, differs);
            typed.note_rows(Finding::NearlyEqual, rows);
            typed.cells = unified;
        }
        typed.findings.extend(finding.map(|finding| (finding, Vec::new())));
        typed
    }

    /// A column of `values`, in which whatever has content and was not read is a stray.
    fn valued(&self, kind: ColumnKind, values: Values, around: &Surroundings<'_>) -> Typed {
        let is_null = |code| values.get(code) == crate::cells::Datum::Null;
        let is_stray = |code, spelling: &Spelling<'_>| is_null(code) && spelling.has_content();
        let strays = self.cells.rows_where(around.rows, is_stray);
        let gaps = self.cells.rows_where(around.rows, |code, spelling| {
            let cell = spelling.cell;
            is_null(code)
                && !spelling.has_content()
                && !is_error(cell)
                && cell.kind != CellKind::Uncomputed
        });
        let stray_texts = (!strays.is_empty()).then(|| self.texts(is_stray));
        let mut typed = Typed {
            strays: stray_texts,
            ..Typed::new(kind, Cells::new(&self.cells.codes, values))
        };
        typed.note_rows(Finding::Strays, strays);
        typed.note_rows(Finding::Gaps, gaps);
        typed
    }

    fn booleans(&self, around: &Surroundings<'_>) -> Typed {
        let values =
            self.cells.spellings.iter().map(|s| boolean(s.cell.stored).map_or(f64::NAN, f64::from));
        self.valued(ColumnKind::Boolean, Values::Numbers(values.collect()), around)
    }

    /// The digits and marks of the first spelling that passes a test.
    fn example<T>(&self, readings: &[Option<T>], test: impl Fn(&T) -> bool) -> Option<String> {
        let mut pairs = self.cells.spellings.iter().zip(readings);
        let (spelling, _) = pairs.find(|(_, reading)| reading.as_ref().is_some_and(&test))?;
        let word = spelling
            .cell
            .stored
            .split(' ')
            .find(|word| word.contains(|c: char| c.is_ascii_digit()));
        let marks =
            word.unwrap_or_default().chars().filter(|c| c.is_ascii_digit() || ".,/-".contains(*c));
        Some(marks.collect())
    }

    fn numbers(
        &self,
        numbers: &[Option<Number>],
        own: Evidence<DecimalMark>,
        around: &Surroundings<'_>,
    ) -> Typed {
        let mut settled = None;
        if let Some(example) = self.example(numbers, Number::is_ambiguous) {
            let custom =
                settle::customary_mark(&self.cells, numbers, self.heading, around.separator);
            let setting = around.conventions.decimal_mark;
            settled = Grounds { own, setting, table: around.marks, custom }.settle();
            if settled.is_none() {
                return self.text(Some(Finding::UnsettledNumbers { example }), around);
            }
        } else if own == Evidence::For(DecimalMark::Comma) {
            settled = Some((DecimalMark::Comma, Basis::OwnValues));
        }
        let mark = settled.map_or(DecimalMark::Point, |(mark, _)| mark);
        let values: Vec<f64> =
            numbers.iter().map(|n| n.map_or(f64::NAN, |n| n.value(mark))).collect();
        let whole = values
            .iter()
            .all(|&value| value.is_nan() || (value.abs() < 9e15 && value == (value as i64) as f64));
        let kind = if whole { ColumnKind::Integer } else { ColumnKind::Decimal };
        let mut typed = self.valued(kind, Values::Numbers(values), around);
        let noteworthy =
            settled.filter(|&settled| settled != (DecimalMark::Point, Basis::OwnValues));
        typed
            .findings
            .extend(noteworthy.map(|(mark, basis)| (Finding::Numbers(mark, basis), Vec::new())));
        typed.note_if(own == Evidence::Conflicting, Finding::MixedSpellings);
        let is_unread = |code, spelling: &Spelling<'_>| {
            let text = spelling.cell.stored;
            matches!(numbers.get(code), Some(None))
                && text.len() <= LONGEST_FIGURE
                && text.contains(|c: char| c.is_ascii_digit())
                && !is_error(spelling.cell)
        };
        typed.note_rows(Finding::UnreadNumbers, self.cells.rows_where(around.rows, is_unread));
        typed.set_units(numbers, mark);
        typed
    }

    fn dates(
        &self,
        dates: &[Option<Dated>],
        own: Evidence<DateOrder>,
        around: &Surroundings<'_>,
    ) -> Typed {
        let all = || dates.iter().flatten();
        let mut settled = None;
        if let Some(example) = self.example(dates, Dated::is_ambiguous) {
            let dotted = all().all(|date| date.dotted || !date.is_ambiguous());
            let (setting, custom) =
                (around.conventions.date_order, dotted.then_some(DateOrder::DayFirst));
            settled = Grounds { own, setting, table: around.orders, custom }.settle();
            if settled.is_none() {
                return self.text(Some(Finding::UnsettledDates { example }), around);
            }
        }
        // `24/01/31` is a date day first too, so nothing but the setting can tell.
        let year_first = around.conventions.date_order == Some(DateOrder::YearFirst);
        if year_first && all().any(|date| date.short_year) {
            settled = Some((DateOrder::YearFirst, Basis::Setting));
        }
        let order = match (settled, own) {
            (Some((order, _)), _) | (None, Evidence::For(order)) => order,
            _ => DateOrder::DayFirst,
        };
        let kind = if all().all(|date| date.whole_month) {
            ColumnKind::Month
        } else if all()
            .filter_map(|date| date.value(order))
            .all(|moment| moment.time() == Time::midnight())
        {
            ColumnKind::Date
        } else {
            ColumnKind::Timestamp
        };
        let text = |date: &Option<Dated>| Some(iso(date.as_ref()?.value(order)?, kind));
        let mut typed = self.valued(
            kind,
            Values::texts(dates.iter().map(|date| text(date).unwrap_or_default())),
            around,
        );
        typed
            .findings
            .extend(settled.map(|(order, basis)| (Finding::Dates(order, basis), Vec::new())));
        typed.note_if(own == Evidence::Conflicting, Finding::MixedSpellings);
        typed.note_if(all().any(|date| date.short_year), Finding::ShortYears);
        let rows = |test: fn(&Dated, &str) -> bool| {
            self.cells.rows_where(around.rows, |code, spelling| {
                dates
                    .get(code)
                    .and_then(Option::as_ref)
                    .is_some_and(|date| test(date, spelling.cell.stored))
            })
        };
        typed.note_rows(Finding::ShiftedToUtc, rows(|date, _| date.shifted));
        typed.note_rows(Finding::DatesFromNumbers, rows(|_, text| text.parse::<f64>().is_ok()));
        typed
    }
}

fn iso(moment: DateTime, kind: ColumnKind) -> String {
    match kind {
        ColumnKind::Month => moment.strftime("%Y-%m").to_string(),
        ColumnKind::Date => moment.date().to_string(),
        _ => format!("{} {}", moment.date(), moment.time()),
    }
}

fn meaning(cells: &Distinct<'_>, heading: &str) -> Meaning {
    if cells.share(|cell| boolean(cell.stored).is_some()) > 0.9 {
        return Meaning::Booleans;
    }
    let spelt_dates = cells.share(|cell| date::parse(cell.stored).is_some());
    let as_date =
        |cell: Cell<'_>| date::parse(cell.stored).or_else(|| date::from_number(cell.stored));
    let expects_dates = spelt_dates > 0.5 || names_dates(heading);
    if expects_dates && (spelt_dates > 0.5 || cells.share(|cell| as_date(cell).is_some()) > 0.9) {
        let dates: Vec<_> = cells.spellings.iter().map(|spelling| as_date(spelling.cell)).collect();
        let orders = settle::order_of(&dates);
        return Meaning::Dates(dates, orders);
    }
    let share = cells.share(|cell| number::parse(cell).is_some());
    if share <= 0.5 {
        return Meaning::Text((share >= 0.2).then_some(Finding::MostlyText));
    }
    let numbers: Vec<_> =
        cells.spellings.iter().map(|spelling| number::parse(spelling.cell)).collect();
    let whole =
        |number: &Number| number.unit.is_none() && number.value(DecimalMark::Point).fract() == 0.0;
    let only_digits = || numbers.iter().flatten().all(whole);
    if cells.with_content().any(|s| number::is_identifier(s.cell.stored)) && only_digits() {
        return Meaning::Text(Some(Finding::Identifiers));
    }
    // Beside `536379`, `C536379` is a code of the same sort and no slip of the pen.
    let is_code = |text: &str| {
        text.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'-')
            && text.bytes().any(|byte| byte.is_ascii_uppercase())
            && text.bytes().any(|byte| byte.is_ascii_digit())
    };
    let mut unread = cells.spellings.iter().zip(&numbers).filter(|(_, number)| number.is_none());
    if unread.any(|(spelling, _)| is_code(spelling.cell.stored)) && only_digits() {
        return Meaning::Text(Some(Finding::MostlyText));
    }
    let marks = settle::mark_of(cells, &numbers);
    Meaning::Numbers(numbers, marks)
}

/// Whether a heading promises dates, as `Order date` does and `Sales to date` does not.
fn names_dates(heading: &str) -> bool {
    let heading = heading.to_lowercase();
    let words: Vec<&str> = heading.split([' ', '_', '-', '.']).collect();
    match words.as_slice() {
        [.., "to", "date"] => false,
        [.., "date" | "datum" | "fecha" | "дата" | "timestamp"]
        | [_, .., "at"]
        | ["date", "of", ..] => true,
        _ => false,
    }
}

impl Typed {
    fn new(kind: ColumnKind, cells: Cells) -> Self {
        Self { kind, unit: None, cells, strays: None, units: None, findings: Vec::new() }
    }

    fn note_if(&mut self, applies: bool, finding: Finding) {
        self.findings.extend(applies.then(|| (finding, Vec::new())));
    }

    fn note_rows(&mut self, finding: Finding, rows: Vec<u32>) {
        self.findings.extend((!rows.is_empty()).then_some((finding, rows)));
    }

    fn set_units(&mut self, numbers: &[Option<Number>], mark: DecimalMark) {
        let all = || numbers.iter().flatten();
        let mut units: Vec<&str> = Vec::new();
        for unit in all().filter_map(|number| number.unit) {
            units.extend((!units.contains(&unit)).then_some(unit));
        }
        let has_percents = units.contains(&"%");
        self.note_if(has_percents, Finding::Percents);
        // Beside `5%`, a bare 0.07 is a fraction too. A bare 7 may be anything.
        if has_percents
            && all().any(|number| number.unit.is_none() && number.value(mark).abs() > 1.0)
        {
            units.push("none");
        }
        if let [only] = units.as_slice() {
            self.unit = Some(only);
        } else if !units.is_empty() {
            let each = numbers.iter().map(|number| number.and_then(|n| n.unit).unwrap_or_default());
            self.units = Some(self.cells.with_values(Values::texts(each)));
            self.note_if(true, Finding::MixedUnits(units.into_iter().map(String::from).collect()));
        }
    }
}
