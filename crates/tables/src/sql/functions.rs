//! Functions of one row: mathematics, parts of dates, and letter case beyond ASCII.

use jiff::ToSpan;
use jiff::civil::Date;
use rusqlite::functions::{Context, FunctionFlags};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, Result};
use rust_decimal::{Decimal, RoundingStrategy};

use super::error::{NOT_A_NUMBER, failure};

pub(super) const FLAGS: FunctionFlags = FunctionFlags::SQLITE_UTF8
    .union(FunctionFlags::SQLITE_DETERMINISTIC)
    .union(FunctionFlags::SQLITE_INNOCUOUS);

type Named<In, Out> = (&'static str, fn(In) -> Out);

const MATHEMATICS: [Named<f64, f64>; 6] = [
    ("sqrt", f64::sqrt),
    ("exp", f64::exp),
    ("ln", f64::ln),
    ("log", f64::log10),
    ("log10", f64::log10),
    ("log2", f64::log2),
];

const WHOLE: [Named<f64, f64>; 4] =
    [("floor", f64::floor), ("ceil", f64::ceil), ("ceiling", f64::ceil), ("trunc", f64::trunc)];

const DATE_PARTS: [Named<Date, i16>; 4] = [
    ("year", Date::year),
    ("quarter", |date| i16::from(date.month() + 2) / 3),
    ("month", |date| date.month().into()),
    ("day", |date| date.day().into()),
];

pub(super) fn register(database: &Connection) -> Result<()> {
    let first = |context: &Context<'_>| number(context.get_raw(0));
    for (name, function) in MATHEMATICS {
        database.create_scalar_function(name, 1, FLAGS, move |context| {
            Ok(first(context)?.map(function).filter(|value| value.is_finite()))
        })?;
    }
    for (name, function) in WHOLE {
        database.create_scalar_function(name, 1, FLAGS, move |context| {
            Ok(first(context)?.map(|value| function(tidy(value)) as i64))
        })?;
    }
    for name in ["pow", "power"] {
        database.create_scalar_function(name, 2, FLAGS, move |context| {
            Ok(first(context)?
                .zip(number(context.get_raw(1))?)
                .map(|(base, power)| base.powf(power)))
        })?;
    }
    for arguments in [1, 2] {
        database.create_scalar_function("round", arguments, FLAGS, move |context| {
            let places = if arguments == 2 { number(context.get_raw(1))? } else { Some(0.0) };
            Ok(first(context)?.zip(places).map(|(value, places)| round(value, places as i32)))
        })?;
    }
    for (name, part) in DATE_PARTS {
        database.create_scalar_function(name, 1, FLAGS, move |context| {
            Ok(date(context.get_raw(0)).map(part))
        })?;
    }
    for (name, case) in
        [("lower", str::to_lowercase as fn(&str) -> String), ("upper", str::to_uppercase)]
    {
        database.create_scalar_function(name, 1, FLAGS, move |context| {
            Ok(match context.get_raw(0) {
                ValueRef::Text(text) => case(&String::from_utf8_lossy(text)).into(),
                _ => context.get::<rusqlite::types::Value>(0)?,
            })
        })?;
    }
    database.create_scalar_function("date_trunc", 2, FLAGS, |context| {
        let unit = context.get::<String>(0)?.to_lowercase();
        date(context.get_raw(1)).map(|date| start_of(&unit, date)).transpose()
    })
}

/// SQLite counts any text as 0. Here text that is not a number is an error.
#[inline]
pub(super) fn number(value: ValueRef<'_>) -> Result<Option<f64>> {
    match value {
        ValueRef::Null => Ok(None),
        ValueRef::Integer(number) => Ok(Some(number as f64)),
        ValueRef::Real(number) => Ok(Some(number)),
        ValueRef::Text(text) | ValueRef::Blob(text) => {
            let number = str::from_utf8(text).ok().and_then(|text| text.parse::<f64>().ok());
            number
                .filter(|number| number.is_finite())
                .map(Some)
                .ok_or_else(|| failure(NOT_A_NUMBER))
        }
    }
}

/// Drops the noise in a float's last digits, as a spreadsheet does, but never a cent.
pub(super) fn tidy(value: f64) -> f64 {
    if value.abs() < 1e12 { format!("{value:.14e}").parse().unwrap_or(value) } else { value }
}

/// Rounds the number as it is written, halves away from zero: 1.005 gives 1.01.
fn round(value: f64, places: i32) -> f64 {
    let shift = 10_f64.powi(-places.clamp(-20, 0));
    let Ok(decimal) = tidy(value / shift).to_string().parse::<Decimal>() else { return value };
    let rounded = decimal
        .round_dp_with_strategy(places.max(0) as u32, RoundingStrategy::MidpointAwayFromZero);
    rounded.to_string().parse::<f64>().map_or(value, |rounded| rounded * shift)
}

fn date(value: ValueRef<'_>) -> Option<Date> {
    let text = value.as_str().ok()?;
    text.get(..10).map_or_else(|| format!("{text}-01").parse(), str::parse).ok()
}

fn start_of(unit: &str, date: Date) -> Result<String> {
    let start = match unit {
        "year" => Ok(date.first_of_year()),
        "quarter" => Date::new(date.year(), (date.month() - 1) / 3 * 3 + 1, 1),
        "month" => Ok(date.first_of_month()),
        "week" => date.checked_sub(i32::from(date.weekday().to_monday_zero_offset()).days()),
        "day" => Ok(date),
        _ => return Err(rusqlite::Error::InvalidQuery),
    };
    start.map(|start| start.to_string()).map_err(|_| rusqlite::Error::InvalidQuery)
}
