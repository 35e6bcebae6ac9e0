//! Serial numbers as ISO 8601 dates and times.

use std::fmt::Write;

use jiff::SignedDuration;
use jiff::civil::{Date, DateTime, Time, date};

const DAY_ZERO: Date = date(1899, 12, 30);
const DAY_MILLISECONDS: i64 = 86_400_000;

/// The day from which a workbook counts.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Epoch {
    /// Excel's usual one, which takes 1900 for a leap year.
    #[default]
    Excel1900,
    Excel1904,
    OpenDocument,
}

/// What a date format shows.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Shows {
    pub date: bool,
    pub time: bool,
    /// Hours that run on past 24.
    pub elapsed: bool,
}

impl Epoch {
    pub fn excel(from_1904: bool) -> Self {
        if from_1904 { Self::Excel1904 } else { Self::Excel1900 }
    }

    /// The serial number of an ISO 8601 date or time.
    pub fn serial(self, text: &str) -> Option<f64> {
        let text = text.trim().trim_end_matches('Z');
        let days = |span: SignedDuration| span.as_secs_f64() / 86_400.0;
        let Ok(moment) = text.parse::<DateTime>() else {
            let time = text.parse().map(|time| Time::midnight().duration_until(time));
            return time.or_else(|_| text.parse()).ok().map(days);
        };
        let serial = days(DateTime::from(DAY_ZERO).duration_until(moment));
        Some(match self {
            Self::Excel1904 => serial - 1462.0,
            Self::Excel1900 if serial < 61.0 => serial - 1.0,
            _ => serial,
        })
    }

    /// Writes nothing and returns `None` if `serial` is no date.
    pub fn write(self, serial: f64, shows: Shows, out: &mut String) -> Option<()> {
        if !(-700_000.0..3_000_000.0).contains(&serial) {
            return None;
        }
        let total = (serial * DAY_MILLISECONDS as f64).round() as i64;
        if shows.elapsed {
            out.extend((total < 0).then_some('-'));
            return write_time(total.abs(), out);
        }
        if shows.date {
            let days = match (self, total.div_euclid(DAY_MILLISECONDS)) {
                (Self::Excel1904, days) => days + 1462,
                (Self::Excel1900, days @ 1..60) => days + 1,
                (_, days) => days,
            };
            let day = DAY_ZERO.checked_add(SignedDuration::from_hours(days * 24)).ok()?;
            write!(out, "{day}").ok()?;
            out.extend(shows.time.then_some('T'));
        }
        if shows.time { write_time(total.rem_euclid(DAY_MILLISECONDS), out) } else { Some(()) }
    }
}

fn write_time(milliseconds: i64, out: &mut String) -> Option<()> {
    let seconds = milliseconds / 1000;
    write!(out, "{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60).ok()?;
    match milliseconds % 1000 {
        0 => Some(()),
        fraction => write!(out, ".{fraction:03}").ok(),
    }
}
