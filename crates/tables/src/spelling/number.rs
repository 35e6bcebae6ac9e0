//! Numbers as people write them.

use std::borrow::Cow;

use lazaret_read::{Cell, CellKind};
use unicode_normalization::UnicodeNormalization;

use crate::DecimalMark;

/// A whole number with more digits is an identifier, and a float would change it.
const MOST_DIGITS: usize = 15;
const LONGEST: usize = 64;

/// Each spelling of a currency, and the one that stands for it.
const CURRENCY_SIGNS: &[(&str, &str)] = &[
    ("$", "$"),
    ("US$", "$"),
    ("USD", "$"),
    ("€", "€"),
    ("EUR", "€"),
    ("Euro", "€"),
    ("£", "£"),
    ("GBP", "£"),
    ("₹", "₹"),
    ("INR", "₹"),
    ("Rs", "Rs"),
    ("Rs.", "Rs"),
    ("₽", "₽"),
    ("RUB", "₽"),
    ("руб", "₽"),
    ("руб.", "₽"),
    ("R$", "BRL"),
    ("C$", "CAD"),
    ("CA$", "CAD"),
    ("A$", "AUD"),
    ("AU$", "AUD"),
    ("NZ$", "NZD"),
    ("HK$", "HKD"),
    ("S$", "SGD"),
    ("zł", "PLN"),
    ("Kč", "CZK"),
    ("Fr.", "CHF"),
    ("kr.", "kr"),
    ("円", "¥"),
    ("元", "CNY"),
    ("Rp", "IDR"),
];

const CURRENCIES: &[&str] = &[
    "¥", "₩", "₺", "₪", "₫", "₴", "₦", "₱", "฿", "¢", "kr", "AED", "ARS", "AUD", "BGN", "BRL",
    "CAD", "CHF", "CLP", "CNY", "COP", "CZK", "DKK", "EGP", "HKD", "HUF", "IDR", "ILS", "ISK",
    "JPY", "KES", "KRW", "MXN", "MYR", "NGN", "NOK", "NZD", "PHP", "PKR", "PLN", "RON", "SAR",
    "SEK", "SGD", "THB", "TRY", "TWD", "UAH", "VND", "ZAR",
];

const MEASURES: &[&str] = &[
    "%", "mg", "g", "kg", "t", "lb", "lbs", "oz", "mm", "cm", "m", "km", "mi", "ft", "ml", "l",
    "L", "m2", "km2", "m3", "ha", "ms", "sec", "min", "h", "hrs", "hours", "days", "kWh", "MWh",
    "kW", "MW", "km/h", "mph", "°C", "°F", "pcs", "KB", "MB", "GB", "TB",
];

/// Words that multiply, and whether they do so only beside a currency (`5m` may be metres).
const MAGNITUDES: &[(&str, i32, bool)] = &[
    ("thousand", 3, false),
    ("million", 6, false),
    ("billion", 9, false),
    ("trillion", 12, false),
    ("bn", 9, false),
    ("k", 3, true),
    ("K", 3, true),
    ("m", 6, true),
    ("M", 6, true),
    ("B", 9, true),
];

/// A number under each decimal mark. It is NaN under one that its spelling rules out.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Number {
    point: f64,
    comma: f64,
    pub unit: Option<&'static str>,
}

impl Number {
    fn either_way(value: f64) -> Self {
        Self { point: value, comma: value, unit: None }
    }

    /// The one mark under which it is a number at all.
    pub fn demands(&self) -> Option<DecimalMark> {
        match (self.point.is_nan(), self.comma.is_nan()) {
            (false, true) => Some(DecimalMark::Point),
            (true, false) => Some(DecimalMark::Comma),
            _ => None,
        }
    }

    pub fn is_ambiguous(&self) -> bool {
        self.demands().is_none() && self.point != self.comma
    }

    pub fn value(&self, mark: DecimalMark) -> f64 {
        match self.demands().unwrap_or(mark) {
            DecimalMark::Point => self.point,
            DecimalMark::Comma => self.comma,
        }
    }
}

pub(crate) fn is_currency(unit: &str) -> bool {
    !MEASURES.contains(&unit)
}

/// Whether this is a measure's sign, in any letter case.
pub(crate) fn is_measure(text: &str) -> bool {
    MEASURES.iter().any(|measure| measure.eq_ignore_ascii_case(text))
}

/// The usual spelling of a currency or measure.
pub(crate) fn unit_named(text: &str) -> Option<&'static str> {
    let sign = CURRENCY_SIGNS.iter().find(|(spelling, _)| spelling.eq_ignore_ascii_case(text));
    let listed = || CURRENCIES.iter().chain(MEASURES).find(|unit| **unit == text).copied();
    sign.map(|&(_, unit)| unit).or_else(listed)
}

/// Digits that name something, such as `007`, and would lose by being a number.
pub(crate) fn is_identifier(text: &str) -> bool {
    let digits = text.strip_prefix('+').unwrap_or(text);
    let telephone = digits.len() < text.len() && digits.len() > 9;
    (telephone || digits.len() > MOST_DIGITS || (digits.len() > 1 && digits.starts_with('0')))
        && digits.bytes().all(|byte| byte.is_ascii_digit())
}

pub(crate) fn parse(cell: Cell<'_>) -> Option<Number> {
    let number = plain(cell.stored).or_else(|| adorned(cell.stored))?;
    match cell.kind {
        CellKind::Number if number.point.is_nan() => None,
        CellKind::Number => Some(Number { comma: number.point, ..number }),
        _ => Some(number),
    }
}

/// The commonest case, `-1234.56`, in one pass.
fn plain(text: &str) -> Option<Number> {
    let digits = text.strip_prefix('-').unwrap_or(text);
    if digits.is_empty() || digits.len() > MOST_DIGITS {
        return None;
    }
    let (mut whole, mut divisor) = (0_u64, 0_u64);
    for byte in digits.bytes() {
        match byte {
            b'0'..=b'9' => (whole, divisor) = (whole * 10 + u64::from(byte - b'0'), divisor * 10),
            b'.' if divisor == 0 => divisor = 1,
            _ => return None,
        }
    }
    let signed = if digits.len() < text.len() { 0.0 - whole as f64 } else { whole as f64 };
    match divisor {
        0 => Some(Number::either_way(signed)),
        1 | 1000 => None,
        _ => Some(Number { point: signed / divisor as f64, comma: f64::NAN, unit: None }),
    }
}

fn adorned(text: &str) -> Option<Number> {
    if text.len() > LONGEST {
        return None;
    }
    let text: Cow<'_, str> = if text.is_ascii() { text.into() } else { narrowed(text).into() };
    let text = without_footnote(&text).trim_start_matches('\'');
    let (before, rest) = text.split_at_checked(text.find(|c: char| c.is_ascii_digit())?)?;
    let bare_fraction = matches!(before.trim_start_matches(['-', '+', '$', '(']), "." | ",");
    let (before, rest) =
        if bare_fraction { text.split_at_checked(before.len() - 1)? } else { (before, rest) };
    let length = rest.find(|c: char| !c.is_ascii_digit() && !".,' ".contains(c));
    let (digits, after) = rest.split_at_checked(length.unwrap_or(rest.len()))?;
    // Prices in whole units are written `12,-`.
    let (digits, after) = match (digits.strip_suffix([',', '.']), after.strip_prefix('-')) {
        (Some(digits), Some(after)) => (digits, after),
        _ => (digits.trim_end(), after),
    };
    let (exponent, after) = exponent(after);
    let Affixes { negative, unit, power } = Affixes::read(before, after)?;
    let value = |mark, group| {
        let digits = ungrouped(digits, mark, group)?;
        let value: f64 = format!("{digits}e{}", exponent + power).parse().ok()?;
        value.is_finite().then_some(if negative { 0.0 - value } else { value })
    };
    let point = value('.', ',');
    // Where these currencies are at home, the decimal mark is a point.
    let settled = point.is_some() && matches!(unit, Some("$" | "£" | "₹" | "¥"));
    let comma = value(',', '.').filter(|comma| !settled || Some(*comma) == point);
    point.or(comma)?;
    Some(Number { point: point.unwrap_or(f64::NAN), comma: comma.unwrap_or(f64::NAN), unit })
}

/// Full-width digits, fixed spaces and typographic signs in their plain forms.
fn narrowed(text: &str) -> String {
    let footnote = |c: char| "¹²³⁴⁵⁶⁷⁸⁹⁰".contains(c);
    let bare = text.trim_end_matches(footnote);
    let text = if bare.ends_with(|c: char| c.is_ascii_digit()) { bare } else { text };
    let plain = |c| match c {
        '−' | '–' | '‐' | '‒' => '-',
        '’' => '\'',
        c => c,
    };
    text.nfkc().map(plain).collect()
}

fn without_footnote(text: &str) -> &str {
    let cited = text.strip_suffix(']').and_then(|text| text.rsplit_once('['));
    cited.map_or(text, |(number, _)| number).trim_end_matches(['*', '†', '‡', ' '])
}

fn exponent(after: &str) -> (i32, &str) {
    let power = after.strip_prefix(['e', 'E']).and_then(|power| power.parse::<i16>().ok());
    power.map_or((0, after), |power| (power.into(), ""))
}

/// What stands around the digits.
struct Affixes {
    negative: bool,
    unit: Option<&'static str>,
    power: i32,
}

impl Affixes {
    fn read(before: &str, after: &str) -> Option<Self> {
        let brackets = before.matches('(').count();
        let minuses = before.matches('-').count() + after.matches('-').count();
        if brackets != after.matches(')').count() || brackets + minuses > 1 {
            return None;
        }
        let mut unit = match before.trim_matches(['(', '-', '+', ' ']) {
            "" => None,
            // A code with a hyphen after it, such as `PHP-12`, is a name.
            code if before.ends_with('-')
                && !before.ends_with(" -")
                && code.len() == 3
                && code.is_ascii() =>
            {
                return None;
            }
            sign => Some(unit_named(sign).filter(|unit| is_currency(unit) || *unit == "%")?),
        };
        let mut power = 0;
        for word in after.split([')', '-', ' ']).filter(|word| !word.is_empty()) {
            let magnitude = MAGNITUDES
                .iter()
                .find(|&&(name, _, needs_money)| name == word && (!needs_money || unit.is_some()));
            match magnitude {
                Some(&(_, magnitude, _)) if power == 0 => power = magnitude,
                _ if unit.is_none() || unit == unit_named(word) => unit = Some(unit_named(word)?),
                _ => return None,
            }
        }
        let power = if unit == Some("%") { power - 2 } else { power };
        Some(Self { negative: brackets + minuses == 1, unit, power })
    }
}

/// The digits with a point and no grouping, if the groups are where groups belong.
fn ungrouped(digits: &str, mark: char, group: char) -> Option<String> {
    let (whole, fraction) = digits.split_once(mark).unwrap_or((digits, "0"));
    let groups: Vec<&str> = whole.split([group, ' ', '\'']).collect();
    let well_grouped = match groups.as_slice() {
        [first, middle @ .., last] => {
            // India groups by two above the thousands.
            let all = |length| middle.iter().all(|group| group.len() == length);
            (1..=3).contains(&first.len())
                && !first.starts_with('0')
                && last.len() == 3
                && (all(3) || (all(2) && group == ','))
        }
        _ => true,
    };
    let whole = groups.concat();
    let all_digits = whole.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit());
    (well_grouped && all_digits && !fraction.is_empty()).then(|| format!("0{whole}.{fraction}"))
}
