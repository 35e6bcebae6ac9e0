//! What a user should know about how a table was read.

use lazaret_read::{Place, Table};
use serde::{Deserialize, Serialize};

use crate::{Aside, Column, DateOrder, DecimalMark, Role, UnitKind};

/// One decision or doubt, and the cells that it is about. It holds no text of the table's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TableNotice {
    /// What it is.
    pub finding: Finding,
    /// The column that it touches. With none, it touches every figure from the table.
    pub column: Option<usize>,
    /// How many cells or rows it is about.
    pub count: usize,
    /// Where they are, such as `B2:B9`.
    pub range: String,
}

/// What settled how to read a column that could be read two ways.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "`TableNotice::describe` words each")]
pub enum Basis {
    OwnValues,
    Setting,
    OtherColumns,
    Custom,
}

/// A decision or a doubt.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "`TableNotice::describe` words each")]
pub enum Finding {
    /// The example is digits and punctuation.
    UnsettledDates {
        example: String,
    },
    UnsettledNumbers {
        example: String,
    },
    MixedUnits(Vec<String>),
    Dates(DateOrder, Basis),
    Numbers(DecimalMark, Basis),
    MixedSpellings,
    ShortYears,
    DatesFromNumbers,
    ShiftedToUtc,
    Percents,
    Identifiers,
    MostlyText,
    Strays,
    UnreadNumbers,
    Errors,
    Uncomputed,
    Gaps,
    NearlyEqual,
    /// The column with this index puts the rows in several units.
    UnitColumn(UnitKind, usize),
    MergedDown,
    SetAside(Aside),
    DoubtfulTotals,
    InnerTotals,
    NoHeader,
    TallHeader,
    Ragged,
    Shifted,
    Duplicates,
    HiddenRows,
    Withheld,
    Flagged,
    Continued,
    OneOfSeveral,
    BrokenRecords,
}

/// The sorts of notice, gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Concern {
    /// It can be read two ways.
    Ambiguous,
    /// Something is hidden or flagged.
    Withheld,
    /// The data has a flaw that may bear on a figure.
    Quality,
    /// How it was read.
    Decision,
}

impl Finding {
    /// Its sort.
    pub fn concern(&self) -> Concern {
        match self {
            Self::UnsettledDates { .. }
            | Self::UnsettledNumbers { .. }
            | Self::MixedUnits(_)
            | Self::UnitColumn(..)
            | Self::DoubtfulTotals
            | Self::InnerTotals
            | Self::Shifted
            | Self::UnreadNumbers
            | Self::Dates(_, Basis::OtherColumns | Basis::Custom)
            | Self::Numbers(_, Basis::OtherColumns | Basis::Custom) => Concern::Ambiguous,
            Self::HiddenRows | Self::Withheld | Self::Flagged => Concern::Withheld,
            Self::MixedSpellings
            | Self::MostlyText
            | Self::Strays
            | Self::Errors
            | Self::Uncomputed
            | Self::Gaps
            | Self::NearlyEqual
            | Self::Ragged
            | Self::Duplicates
            | Self::BrokenRecords
            | Self::SetAside(Aside::UnevenTotal) => Concern::Quality,
            _ => Concern::Decision,
        }
    }
}

impl TableNotice {
    /// The notice in words, for a table with these columns.
    pub fn describe(&self, columns: &[Column]) -> String {
        let added = |role: fn(usize) -> Role| {
            let added = columns.iter().find(|column| Some(column.role) == self.column.map(role));
            added.map_or("", |column| column.name.as_str())
        };
        let counted =
            |noun: &str| format!("{} {noun}{}", self.count, if self.count == 1 { "" } else { "s" });
        let (cells, rows) = (counted("cell"), counted("row"));
        let words = match &self.finding {
            Finding::UnsettledDates { example } => format!(
                "dates such as {example} can be read day first or month first, and nothing in the \
                 table says which; use --date-order day-first or month-first (tables.date_order)"
            ),
            Finding::UnsettledNumbers { example } => format!(
                "in numbers such as {example} the mark can group thousands or start a fraction, and \
                 nothing in the table says which; use --decimal-mark point or comma \
                 (tables.decimal_mark)"
            ),
            Finding::MixedUnits(units) => format!(
                "mixed currencies or units ({}) cannot be added up together; group or filter by \"{}\"",
                units.join(", "),
                added(Role::UnitOf)
            ),
            Finding::Dates(order, basis) => {
                let order = match order {
                    DateOrder::DayFirst => "day",
                    DateOrder::MonthFirst => "month",
                    DateOrder::YearFirst => "year",
                };
                format!("dates were read {order} first{}", basis.describe("--date-order"))
            }
            Finding::Numbers(mark, basis) => {
                let mark = if *mark == DecimalMark::Point { "point" } else { "comma" };
                format!(
                    "numbers were read with a decimal {mark}{}",
                    basis.describe("--decimal-mark")
                )
            }
            Finding::MixedSpellings => {
                "spellings are mixed; each value was read the one way it can be".into()
            }
            Finding::ShortYears => "two-digit years were read as 1950 to 2049".into(),
            Finding::DatesFromNumbers => format!("serial numbers were read as dates in {cells}"),
            Finding::ShiftedToUtc => format!("times with an offset were moved to UTC in {cells}"),
            Finding::Percents => "percents are fractions here: 25% is 0.25".into(),
            Finding::Identifiers => {
                "kept as text, since a number would lose leading zeros or digits".into()
            }
            Finding::MostlyText => {
                "holds both numbers and other text, so it sorts and compares as text; if it is meant as numbers, empty the other cells".into()
            }
            Finding::Strays => format!(
                "{cells} not of the column's type counted as empty; \"{}\" has the text",
                added(Role::StraysOf)
            ),
            Finding::UnreadNumbers => format!(
                "{cells} with digits but no plain number, which a sum would miss; correct the file, or leave such rows out with WHERE \"{}\" IS NULL",
                added(Role::StraysOf)
            ),
            Finding::InnerTotals => "some rows seem to be totals or balances of others, so a sum of \
                all would count twice; choose the rows by name with WHERE".into(),
            Finding::Shifted => format!(
                "{rows} with more cells than the header, and values in the wrong columns; in the file, put quotes around the value that holds a separator"
            ),
            Finding::Errors => format!("{cells} with a spreadsheet error counted as empty"),
            Finding::Uncomputed => format!(
                "{cells} with a formula and no saved value, which a sum would miss; open and save the file to compute them"
            ),
            Finding::Gaps => format!("{cells} with no value, which sums and averages skip"),
            Finding::NearlyEqual => {
                format!(
                    "{cells} differing from others only in letter case, spaces or a full stop, read as the commonest spelling"
                )
            }
            Finding::UnitColumn(kind, units) => format!(
                "its rows are in several {}, which cannot be added up together; group or filter by \"{}\"",
                if *kind == UnitKind::Currency { "currencies" } else { "units" },
                columns.get(*units).map_or("", |column| column.name.as_str())
            ),
            Finding::MergedDown => "merged cells and names of groups were repeated in each row that they cover".into(),
            Finding::SetAside(aside) => {
                format!("left out {}", counted(aside.noun())) + aside.remark()
            }
            Finding::DoubtfulTotals => {
                format!("kept {rows} labelled as a total but not the sum of other rows")
            }
            Finding::NoHeader => "no header was found, so the columns are numbered".into(),
            Finding::TallHeader => format!("the header takes {rows}"),
            Finding::Ragged => format!(
                "{rows} with more cells than the header; if a value holds an unquoted separator, the cells after it are in the wrong columns"
            ),
            Finding::Duplicates => format!("kept {} of an earlier row", counted("exact duplicate")),
            Finding::HiddenRows => {
                format!("counted {}, as a spreadsheet does", counted("hidden row"))
            }
            Finding::Withheld => {
                format!("left out {} until the source is released", counted("hidden cell"))
            }
            Finding::Flagged => {
                format!("{cells} flagged by the screen; a model sees a token in place of the text")
            }
            Finding::Continued => format!("joined from its parts on {}", counted("page")),
            Finding::OneOfSeveral => format!("one of {} on its sheet", counted("table")),
            Finding::BrokenRecords => format!("left out {} of broken JSON", counted("line")),
        };
        let column = self.column.and_then(|column| columns.get(column));
        let column =
            column.map(|column| format!("column \"{}\" ", column.name)).unwrap_or_default();
        format!("{column}({}): {words}", self.range)
    }
}

impl Basis {
    fn describe(self, flag: &str) -> String {
        match self {
            Self::OwnValues => ", as the column's other values show".into(),
            Self::Setting => ", as the setting says".into(),
            Self::OtherColumns => format!(", like the table's other columns; {flag} changes that"),
            Self::Custom => format!(", as is usual for such a column; {flag} changes that"),
        }
    }
}

impl Aside {
    fn noun(self) -> &'static str {
        match self {
            Self::Title => "title row",
            Self::RepeatedHeader => "repeated header",
            Self::Section => "section heading",
            Self::Total | Self::UnevenTotal => "total row",
            Self::Summary => "summary row",
            Self::Note => "note",
        }
    }

    fn remark(self) -> &'static str {
        match self {
            Self::Total => ", so that sums do not double",
            Self::UnevenTotal => " that the other rows do not add up to",
            _ => "",
        }
    }
}

/// Names a table's cells as a person would look them up.
#[derive(Clone, Copy)]
pub(crate) struct Locator<'a> {
    pub table: &'a Table,
    /// For a table that runs over pages, the first row on each and the page's number.
    pub pages: &'a [(u32, u32)],
}

impl Locator<'_> {
    const LISTED: usize = 3;

    /// A rectangle, from its first cell to its last.
    pub fn block(&self, rows: (u32, u32), columns: (u32, u32)) -> String {
        let name = |row, column| match self.table.place_of(row, column) {
            Place::Cell { row, column, .. } => Some(Place::cell_name(row, column)),
            _ => None,
        };
        if let Some((first, last)) = name(rows.0, columns.0).zip(name(rows.1, columns.1)) {
            return if first == last { first } else { format!("{first}:{last}") };
        }
        match (self.on_page(rows.0), self.on_page(rows.1)) {
            ((place, first), (other, last)) if place == other && first == last => {
                format!("{place}row {first}")
            }
            ((place, first), (other, last)) if place == other => {
                format!("{place}rows {first}-{last}")
            }
            ((place, first), (other, last)) => format!("{place}row {first} to {other}row {last}"),
        }
    }

    /// The first few runs among some rising rows.
    pub fn list(&self, rows: &[u32], columns: (u32, u32)) -> String {
        let mut runs = rows.chunk_by(|row, next| row + 1 == *next);
        let block = |run: &[u32]| Some(self.block((*run.first()?, *run.last()?), columns));
        let listed: Vec<String> = runs.by_ref().take(Self::LISTED).filter_map(block).collect();
        listed.join(", ") + if runs.next().is_some() { " and more" } else { "" }
    }

    fn on_page(&self, row: u32) -> (String, u32) {
        match (self.pages.iter().rfind(|&&(first, _)| first <= row), &self.table.place) {
            (Some(&(first, page)), _) => (format!("page {page}, "), row - first + 1),
            (None, Place::Flow) => (String::new(), row + 1),
            (None, place) => (format!("{place}, "), row + 1),
        }
    }
}
