//! Dates as people write them.

use jiff::SignedDuration;
use jiff::civil::{Date, DateTime, Time};

use crate::DateOrder;

const LONGEST: usize = 64;

/// A two-digit year below this is in the 2000s.
const CENTURY_PIVOT: i16 = 50;

/// English, German, French, Spanish, Italian, Portuguese, Dutch and Russian.
const MONTHS: [&str; 12] = [
    "january januar jänner janvier enero gennaio janeiro januari январь января",
    "february februar février febrero febbraio fevereiro februari февраль февраля",
    "march märz mrz mars marzo março maart mrt март марта",
    "april avril abril aprile апрель апреля",
    "may mai mayo maggio maio mei май мая",
    "june juni juin junio giugno junho июнь июня",
    "july juli juillet julio luglio julho июль июля",
    "august août agosto augustus август августа",
    "september septembre septiembre settembre setembro сентябрь сентября",
    "october oktober octobre octubre ottobre outubro октябрь октября",
    "november novembre noviembre novembro ноябрь ноября",
    "december dezember décembre diciembre dicembre dezembro декабрь декабря",
];

const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday montag dienstag \
    mittwoch donnerstag freitag samstag sonntag";

const FILLERS: &[&str] = &["st", "nd", "rd", "th", "er", "of", "de", "at", "t", "г"];

/// The moments that a text may mean.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Dated {
    /// Where the spelling itself fixes the order.
    fixed: Option<DateTime>,
    day_first: Option<DateTime>,
    month_first: Option<DateTime>,
    year_first: Option<DateTime>,
    /// It names a month and no day.
    pub whole_month: bool,
    pub short_year: bool,
    /// It had an offset, and is now in UTC.
    pub shifted: bool,
    /// Written `1.2.2024`, as only those do who put the day first.
    pub dotted: bool,
}

impl Dated {
    pub fn certain(moment: DateTime) -> Self {
        Self { fixed: Some(moment), ..Self::default() }
    }

    /// The one order in which it is a date at all.
    pub fn demands(&self) -> Option<DateOrder> {
        match (self.day_first, self.month_first, self.year_first) {
            (Some(_), None, _) => Some(DateOrder::DayFirst),
            (None, Some(_), _) => Some(DateOrder::MonthFirst),
            (None, None, Some(_)) => Some(DateOrder::YearFirst),
            _ => None,
        }
    }

    pub fn is_ambiguous(&self) -> bool {
        self.demands().is_none() && self.day_first != self.month_first
    }

    pub fn value(&self, order: DateOrder) -> Option<DateTime> {
        let asked = match order {
            DateOrder::DayFirst => self.day_first,
            DateOrder::MonthFirst => self.month_first,
            DateOrder::YearFirst => self.year_first,
        };
        self.fixed.or(asked).or(self.day_first).or(self.month_first).or(self.year_first)
    }
}

/// A run of digits.
#[derive(Clone, Copy)]
struct Part {
    value: i16,
    digits: usize,
}

pub(crate) fn parse(text: &str) -> Option<Dated> {
    if text.len() > LONGEST || !text.bytes().any(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let (day_text, time, offset) = split_time(text)?;
    let (parts, month) = parts(day_text)?;
    let at = |year: Part, month: i16, day: i16| {
        let year = match year.digits {
            4 => year.value,
            2 => year.value + if year.value < CENTURY_PIVOT { 2000 } else { 1900 },
            _ => return None,
        };
        let date = Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok()?;
        date.to_datetime(time).checked_sub(offset).ok()
    };
    let mut dated = Dated { shifted: !offset.is_zero(), ..Dated::default() };
    dated.short_year = parts.iter().all(|part| part.digits < 4);
    match (parts.as_slice(), month) {
        (&[year], Some(month)) if year.digits == 4 => {
            (dated.fixed, dated.whole_month) = (at(year, month, 1), true);
        }
        (&[year, day], Some(month)) if year.digits == 4 => dated.fixed = at(year, month, day.value),
        (&[day, year], Some(month)) => dated.fixed = at(year, month, day.value),
        (&[year, month, day], None) if year.digits == 4 => {
            dated.fixed = at(year, month.value, day.value);
        }
        (&[first, second, last], None) => {
            // `1.2.10` is a version and `9-3-12` a score.
            let padded = first.digits == 2 && second.digits == 2;
            if dated.short_year && !padded && !day_text.contains('/') {
                return None;
            }
            dated.day_first = at(last, second.value, first.value);
            dated.month_first = at(last, first.value, second.value);
            dated.year_first = at(first, second.value, last.value).filter(|_| dated.short_year);
            dated.dotted = day_text.contains('.');
        }
        _ => return None,
    }
    dated.value(DateOrder::DayFirst).map(|_| dated)
}

/// The runs of digits, and the month if a word names it.
fn parts(mut text: &str) -> Option<(Vec<Part>, Option<i16>)> {
    let (mut parts, mut month, mut punctuated) = (Vec::with_capacity(3), None, false);
    while let Some(first) = text.chars().next() {
        if "-/., '\u{a0}年月日년월일".contains(first) {
            punctuated |= !matches!(first, ' ' | ',' | '\u{a0}');
            text = text.get(first.len_utf8()..)?;
            continue;
        }
        let is_digit = first.is_ascii_digit();
        let belongs = |c: char| if is_digit { c.is_ascii_digit() } else { c.is_alphabetic() };
        let (run, rest) =
            text.split_at_checked(text.find(|c| !belongs(c)).unwrap_or(text.len()))?;
        text = rest;
        if is_digit {
            parts.push(Part {
                value: run.parse().ok().filter(|_| run.len() < 5)?,
                digits: run.len(),
            });
            continue;
        }
        let word = run.to_lowercase();
        let starts = |names: &str| word.len() > 2 && names.split(' ').any(|n| n.starts_with(&word));
        match MONTHS.iter().zip(1..).find(|(names, _)| starts(names)) {
            Some((_, number)) if month.is_none() => month = Some(number),
            None if starts(WEEKDAYS) || FILLERS.contains(&word.as_str()) => {}
            _ => return None,
        }
    }
    (punctuated || month.is_some()).then_some((parts, month))
}

/// The text before any time of day, that time, and its offset from UTC.
fn split_time(text: &str) -> Option<(&str, Time, SignedDuration)> {
    let Some((head, _)) = text.split_once(':') else {
        return Some((text, Time::midnight(), SignedDuration::ZERO));
    };
    let day_text = head.trim_end_matches(|c: char| c.is_ascii_digit());
    let rest = text.get(day_text.len()..)?;
    let length = rest.find(|c: char| !c.is_ascii_digit() && !":.".contains(c));
    let (clock, rest) = rest.split_at_checked(length.unwrap_or(rest.len()))?;
    let (clock, fraction) = clock.split_once('.').unwrap_or((clock, "0"));
    let mut fields = clock.split(':').map(|field| field.parse::<i8>().ok());
    let (mut hour, minute) = (fields.next()??, fields.next()??);
    let second = fields.next().unwrap_or(Some(0))?;
    let nanoseconds = fraction.bytes().chain([b'0'; 9]).take(9).try_fold(0, |sum, byte| {
        byte.is_ascii_digit().then(|| sum * 10 + i32::from(byte - b'0'))
    })?;
    let rest = rest.trim().to_ascii_lowercase().replace('.', "");
    let mut zone = rest.as_str();
    for (suffix, hours) in [("am", 0), ("pm", 12)] {
        if let Some(after) = zone.strip_prefix(suffix) {
            (hour, zone) = (hour % 12 + hours, after.trim_start());
        }
    }
    Some((day_text, Time::new(hour, minute, second, nanoseconds).ok()?, offset(zone)?))
}

fn offset(zone: &str) -> Option<SignedDuration> {
    let zone = zone.trim_start_matches("utc").trim_start_matches("gmt").trim_start_matches('z');
    if zone.is_empty() {
        return Some(SignedDuration::ZERO);
    }
    let digits = zone.strip_prefix(['+', '-'])?.replace(':', "");
    let value = i64::from(digits.parse::<u16>().ok()?);
    let minutes = if digits.len() > 2 { value / 100 * 60 + value % 100 } else { value * 60 };
    Some(SignedDuration::from_mins(if zone.starts_with('-') { -minutes } else { minutes }))
}

/// A date kept as a number: a spreadsheet's day count, `20240131`, or Unix seconds or milliseconds.
pub(crate) fn from_number(text: &str) -> Option<Dated> {
    let value: f64 = text.parse().ok()?;
    let (epoch, seconds) = match value {
        20_000.0..80_000.0 => (jiff::civil::date(1899, 12, 30), value * 86_400.0),
        19_000_101.0..21_000_101.0 => (Date::strptime("%Y%m%d", text).ok()?, 0.0),
        5e8..4e9 => (jiff::civil::date(1970, 1, 1), value),
        5e11..4e12 => (jiff::civil::date(1970, 1, 1), value / 1000.0),
        _ => return None,
    };
    let since = SignedDuration::from_secs(seconds.round() as i64);
    epoch.to_datetime(Time::midnight()).checked_add(since).ok().map(Dated::certain)
}
