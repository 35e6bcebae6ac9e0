//! Excel's number formats, as far as they change what a value means or whether it shows.

use std::fmt::Write;

use super::condition::Comparison;
use super::dates::{Epoch, Shows};
use crate::CellKind;
use crate::colour::Rgb;

/// Excel refuses longer codes.
const LONGEST_CODE: usize = 255;

/// Words beside a number, up to this many, are its unit. More are a sentence.
const LONGEST_UNIT_WORDS: usize = 2;

#[derive(Default)]
pub(super) struct NumberFormat {
    numbers: Vec<Section>,
    text: Option<Section>,
}

/// The part of a format for one kind of value.
#[derive(Default)]
pub(super) struct Section {
    pub colour: Option<Rgb>,
    condition: Option<(Comparison, f64)>,
    pieces: Vec<Piece>,
    shows: Shows,
    percent: bool,
    currency: String,
    form: Form,
}

#[derive(PartialEq)]
enum Piece {
    Literal(String),
    /// `0` if padded, or else `#` or `?`.
    Digit {
        padded: bool,
    },
    /// A decimal point, grouping comma, fraction bar or exponent.
    Arithmetic,
    /// `General` or `@`.
    Whole,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Form {
    #[default]
    Quantity,
    Date,
    /// A postcode, telephone or part number, whose zeros and dashes belong to it.
    Code,
    Sentence,
    /// Shows its own words, or nothing, in the place of the value.
    Replacement,
}

impl NumberFormat {
    /// `indexed` gives the colour that `[Color n]` means.
    pub fn parse(code: &str, indexed: &dyn Fn(u32) -> Option<Rgb>) -> Self {
        if code.is_empty() {
            return Self::default();
        }
        let mut rest = code.get(..code.floor_char_boundary(LONGEST_CODE * 4)).unwrap_or_default();
        let mut numbers = Vec::new();
        let has_text = loop {
            let (section, has_text, next) = Section::parse(rest, indexed);
            numbers.push(section);
            match next {
                Some(next) if numbers.len() < 4 => rest = next,
                _ => break has_text || numbers.len() == 4,
            }
        };
        Self { text: numbers.pop_if(|_| has_text), numbers }
    }

    pub fn for_number(&self, value: f64) -> Option<&Section> {
        let count = self.numbers.len();
        let applies = |(index, section): &(usize, &Section)| match (section.condition, index) {
            (Some((comparison, bound)), _) => comparison.holds(value.partial_cmp(&bound)),
            (None, _) if index + 1 == count => true,
            (None, 0) => value > 0.0 || value == 0.0 && count == 2,
            (None, _) => value < 0.0,
        };
        self.numbers.iter().enumerate().find(applies).map(|(_, section)| section)
    }

    pub fn for_text(&self) -> Option<&Section> {
        self.text.as_ref()
    }
}

impl Section {
    /// Returns the section, whether it has an `@`, and the code after its semicolon.
    fn parse<'c>(
        mut code: &'c str,
        indexed: &dyn Fn(u32) -> Option<Rgb>,
    ) -> (Self, bool, Option<&'c str>) {
        let mut section = Self::default();
        let (mut has_text, mut has_m) = (false, false);
        let next = loop {
            let mut characters = code.chars();
            let Some(first) = characters.next() else { break None };
            let word = |word: &str| {
                code.get(..word.len())
                    .filter(|it| it.eq_ignore_ascii_case(word))
                    .and(code.get(word.len()..))
            };
            if let Some(rest) = word("General").or(word("Standard")) {
                section.pieces.push(Piece::Whole);
                code = rest;
                continue;
            }
            if let Some(rest) = word("AM/PM").or(word("A/P")) {
                section.shows.time = true;
                code = rest;
                continue;
            }
            let rest = characters.as_str();
            match first.to_ascii_lowercase() {
                ';' => break Some(rest),
                '"' | '[' => {
                    let (inside, after) =
                        rest.split_once(if first == '"' { '"' } else { ']' }).unwrap_or((rest, ""));
                    if first == '"' {
                        section.literal(inside)
                    } else {
                        section.bracket(inside, indexed)
                    }
                    characters = after.chars();
                }
                '\\' => section.literal(characters.next().unwrap_or(' ').encode_utf8(&mut [0; 4])),
                '_' | '*' => drop(characters.next()),
                '0' | '#' | '?' => section.pieces.push(Piece::Digit { padded: first == '0' }),
                'e' if rest.starts_with(['+', '-']) && section.has_digits() => {
                    section.pieces.push(Piece::Arithmetic)
                }
                '.' | ',' | '/' => section.pieces.push(Piece::Arithmetic),
                '%' => section.percent = true,
                '@' => {
                    has_text = true;
                    section.pieces.push(Piece::Whole);
                }
                'y' | 'd' | 'e' => section.shows.date = true,
                'h' | 's' => section.shows.time = true,
                'm' => has_m = true,
                _ => section.literal(first.encode_utf8(&mut [0; 4])),
            }
            code = characters.as_str();
        };
        section.shows.date |= has_m && !section.shows.time;
        section.settle();
        (section, has_text, next)
    }

    fn literal(&mut self, text: &str) {
        match self.pieces.last_mut() {
            Some(Piece::Literal(last)) => last.push_str(text),
            _ => self.pieces.push(Piece::Literal(text.into())),
        }
    }

    fn bracket(&mut self, inside: &str, indexed: &dyn Fn(u32) -> Option<Rgb>) {
        let lower = inside.to_ascii_lowercase();
        let names = ["black", "white", "red", "green", "blue", "yellow", "magenta", "cyan"];
        if let Some(currency) = inside.strip_prefix('$') {
            self.currency = currency.split('-').next().unwrap_or_default().trim().into();
        } else if let Some((comparison, bound)) = Comparison::strip(inside) {
            self.condition = bound.trim().parse().ok().map(|bound| (comparison, bound));
        } else if let Some(index) = lower.strip_prefix("color") {
            self.colour = index.trim().parse::<u8>().ok().and_then(|index| indexed(index.into()));
        } else if names.contains(&lower.as_str()) || lower.starts_with('#') {
            self.colour = crate::office::paint::named_colour(&lower.replace("green", "lime"));
        } else if lower.chars().all(|letter| matches!(letter, 'h' | 'm' | 's')) {
            self.shows = Shows { date: false, time: true, elapsed: true };
        }
    }

    fn has_digits(&self) -> bool {
        self.pieces.iter().any(|piece| matches!(piece, Piece::Digit { .. } | Piece::Whole))
    }

    fn literals(&self) -> impl Iterator<Item = &str> {
        self.pieces.iter().filter_map(|piece| {
            if let Piece::Literal(text) = piece { Some(text.as_str()) } else { None }
        })
    }

    fn settle(&mut self) {
        if self.currency.split_whitespace().count() > LONGEST_UNIT_WORDS {
            let sentence = std::mem::take(&mut self.currency);
            self.literal(&sentence);
        }
        let sign = self
            .literals()
            .map(|it| it.trim_matches([' ', '\u{a0}', '(', ')', '-', '+']))
            .find(|it| is_currency(it));
        if let Some(sign) = sign.filter(|_| self.currency.is_empty()) {
            self.currency = sign.into();
        }
        let words = self
            .literals()
            .flat_map(str::split_whitespace)
            .filter(|it| it.contains(char::is_alphabetic))
            .count();
        let zeros = self.pieces.iter().filter(|it| **it == Piece::Digit { padded: true }).count();
        let is_split = self.pieces.windows(3).any(|it| matches!(it, [Piece::Digit { .. }, Piece::Literal(text), Piece::Digit { .. }] if text.contains('-')));
        let is_whole =
            !self.pieces.contains(&Piece::Arithmetic) && !self.percent && self.currency.is_empty();
        self.form = if self.shows != Shows::default() {
            Form::Date
        } else if !self.has_digits() {
            Form::Replacement
        } else if words > LONGEST_UNIT_WORDS {
            Form::Sentence
        } else if is_whole && (zeros > 1 || is_split) {
            Form::Code
        } else {
            Form::Quantity
        };
    }

    /// The words that stand in the place of the value, if it is not shown itself.
    pub fn replacement(&self) -> Option<String> {
        (self.form == Form::Replacement).then(|| self.literals().collect::<String>().trim().into())
    }

    /// Writes a text, or a number as a text, with the format's words round it.
    pub fn write_text(&self, text: &str, out: &mut String) {
        let mut text = Some(text);
        for piece in &self.pieces {
            match piece {
                Piece::Literal(literal) => out.push_str(literal),
                Piece::Whole | Piece::Digit { .. } => out.extend(text.take()),
                Piece::Arithmetic => {}
            }
        }
        out.extend(text);
    }

    pub fn write_number(&self, value: f64, epoch: Epoch, out: &mut String) -> CellKind {
        match self.form {
            Form::Date if epoch.write(value, self.shows, out).is_some() => {
                return if self.shows.elapsed { CellKind::Text } else { CellKind::Date };
            }
            Form::Code if (0.0..1e15).contains(&value) && value.fract() == 0.0 => {
                self.write_code(value as u64, out);
                return CellKind::Text;
            }
            Form::Sentence => {
                let mut number = String::new();
                self.write_quantity(value, "", &mut number);
                self.write_text(&number, out);
                return CellKind::Text;
            }
            _ => self.write_quantity(value, &self.currency, out),
        }
        CellKind::Number
    }

    fn write_quantity(&self, value: f64, currency: &str, out: &mut String) {
        out.extend((value < 0.0).then_some('-'));
        out.push_str(currency);
        write_digits(value.abs() * if self.percent { 100.0 } else { 1.0 }, out);
        out.extend(self.percent.then_some('%'));
    }

    /// Fills the places from the right. The leftmost takes all the digits that remain.
    fn write_code(&self, value: u64, out: &mut String) {
        let mut digits = value.to_string();
        let first = self.pieces.iter().position(|piece| matches!(piece, Piece::Digit { .. }));
        let mut backwards = String::new();
        for (index, piece) in self.pieces.iter().enumerate().rev() {
            match piece {
                Piece::Literal(text) => backwards.extend(text.chars().rev()),
                Piece::Digit { padded } => backwards.extend(digits.pop().or(padded.then_some('0'))),
                Piece::Arithmetic | Piece::Whole => {}
            }
            if Some(index) == first {
                backwards.extend(digits.drain(..).rev());
            }
        }
        out.extend(backwards.trim().chars().rev());
    }
}

fn is_currency(text: &str) -> bool {
    let is_sign = |it| matches!(it, '$' | '¢'..='¥' | '\u{20a0}'..='\u{20c0}' | '฿' | '￥' | '￡' | '円' | '元');
    let names =
        "kr zł Kč Ft lei руб р лв грн USD EUR GBP CHF JPY CNY CAD AUD NZD SEK NOK DKK PLN INR BRL";
    text.contains(is_sign) && text.chars().count() <= 4
        || names.split(' ').any(|name| name == text.trim_end_matches('.'))
}

/// Writes a number to the 15 significant digits that a spreadsheet keeps.
pub(super) fn write_digits(value: f64, out: &mut String) {
    let start = out.len();
    if value.fract() == 0.0 && value.abs() < 1e15 {
        let _ = write!(out, "{}", value as i64);
        return;
    }
    let _ = write!(out, "{value}");
    if out.len() - start > 15 {
        out.truncate(start);
        let rounded = format!("{value:.14e}").parse().unwrap_or(value);
        let _ = if (1e-30..1e30).contains(&value.abs()) {
            write!(out, "{rounded}")
        } else {
            write!(out, "{rounded:e}")
        };
    }
}

/// A value that a chart has saved together with its format.
pub(in crate::office) fn plotted_value(value: f64, code: &str) -> String {
    let mut text = String::new();
    match NumberFormat::parse(code, &|_| None).for_number(value) {
        Some(section) if section.form != Form::Sentence => {
            section.write_number(value, Epoch::default(), &mut text);
        }
        _ => write_digits(value, &mut text),
    }
    text
}
