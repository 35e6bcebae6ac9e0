//! Finds the numbers in a text, however they are written.

use std::sync::LazyLock;

use regex::Regex;
use rust_decimal::Decimal;
use unicode_normalization::UnicodeNormalization;

use super::lexicon::{self, CARDINAL, MULTIPLIER, SUFFIX, among};
use super::sign::{self, Sign};
use crate::answer::pattern;

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"[0-9]+(?:[.,'][0-9]+| [0-9]{3}(?-u:\b))*|\p{Han}|[\p{L}--\p{Han}]+(?:'\p{L}+)?|[^\s.-]",
    )
});
static BARE_FRACTION: LazyLock<Regex> = LazyLock::new(|| pattern(r"(^|[\s(|$€£−-])\.([0-9])"));
static DIGIT: LazyLock<Regex> = LazyLock::new(|| pattern(r"\p{Nd}"));

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Number {
    /// What it may mean: `1.234` is one thing in London and another in Berlin.
    pub readings: Vec<Decimal>,
    /// Its groups of digits, if it may be a date, a version or several numbers.
    pub parts: Vec<Number>,
    /// A following `million` or the like.
    pub scale: Option<Decimal>,
    /// After `about` or the like, final zeros are rounding.
    pub hedged: bool,
    pub percent: bool,
    pub sign: Sign,
    /// As in "a loss of 5". `None` where no word points either way.
    pub is_worded_as_negative: Option<bool>,
    /// It is a word for one, which is as often an article or a pronoun.
    idle: bool,
    pub is_a_page: bool,
    pub counts_sources: bool,
    pub has_a_unit: bool,
    /// It is joined to other digits, as the month in `2024-03-05` is.
    pub may_be_a_month: bool,
}

impl Number {
    pub fn is(&self, whole: usize) -> bool {
        self.scale.is_none() && self.readings.contains(&whole.into())
    }

    pub fn value(&self) -> Option<Decimal> {
        self.readings.first()?.checked_mul(self.scale.unwrap_or(Decimal::ONE))
    }

    /// Its value with its sign, if it can be read in one way only.
    pub fn sure_value(&self) -> Option<Decimal> {
        let is_sure = self.readings.iter().all(|it| Some(it) == self.readings.first());
        let value = self.value().filter(|_| is_sure)?.normalize();
        Some(if self.sign == Sign::Minus { -value } else { value })
    }

    pub fn exactly(value: Decimal) -> Self {
        Self { readings: vec![value.abs()], ..Self::default() }
    }

    /// A part of `-5 000` or of "a loss of 5 000" may be either.
    pub fn signed_as_part_of(self, whole: &Self) -> Self {
        let is_negative = matches!(whole.sign, Sign::Minus | Sign::Bracket);
        Self { is_worded_as_negative: whole.is_worded_as_negative.max(Some(is_negative)), ..self }
    }
}

/// The numbers that `text` asserts.
pub(super) fn claims(text: &str) -> Vec<Number> {
    let mut numbers = read(&tokens(&prepared(text)));
    numbers.retain(|number| !number.idle);
    numbers
}

/// Whether `text` speaks of a loss, a fall or an outlay, whose size is given with no minus.
pub(super) fn is_about_a_size(text: &str) -> bool {
    sign::speak_of_a_size(&tokens(&prepared(text)))
}

/// Ready to be cut into [`tokens`].
pub(super) fn prepared(text: &str) -> String {
    sign::marked(&BARE_FRACTION.replace_all(&folded(text), "${1}0.$2"))
}

/// In lower case, with every script's digits as 0 to 9.
fn folded(text: &str) -> String {
    let is_digit = |c: char| DIGIT.is_match(c.encode_utf8(&mut [0; 4]));
    let (mut folded, mut before) = (String::new(), ' ');
    for c in text.chars() {
        match c {
            'ё' | 'Ё' => folded.push('е'),
            '’' | '‘' | 'ʻ' | 'ʼ' => folded.push('\''),
            '\u{a0}' | '\u{202f}' | '\u{2009}' => folded.push(' '),
            '٫' => folded.push('.'),
            '٬' => folded.push(','),
            '²' | '³' if before.is_alphabetic() => {}
            _ if c.is_ascii() || !c.is_numeric() => folded.extend(c.to_lowercase()),
            _ if is_digit(c) => {
                // Unicode keeps each script's digits in order, in runs of ten.
                let run =
                    (0..u32::from(c)).rev().map_while(char::from_u32).take_while(|c| is_digit(*c));
                folded.extend(char::from_digit(run.count() as u32 % 10, 10));
            }
            _ => {
                folded.extend((!before.is_numeric() || before.is_ascii()).then_some('['));
                folded.extend(c.nfkc());
            }
        }
        before = c;
    }
    folded
}

pub(super) fn tokens(prepared: &str) -> Vec<&str> {
    TOKEN.find_iter(prepared).map(|token| token.as_str()).collect()
}

pub(super) fn read(tokens: &[&str]) -> Vec<Number> {
    let is_english = tokens.iter().any(|word| among(lexicon::ENGLISH, word));
    let word = |at: Option<usize>| at.and_then(|at| tokens.get(at)).copied().unwrap_or("\n");
    let wording = sign::Wording::of(tokens);
    let (mut numbers, mut at) = (Vec::<Number>::new(), 0);
    while let Some(rest @ [first, ..]) = tokens.get(at..) {
        let (mut number, mut length) = if is_digits(first) {
            (in_digits(first), 1)
        } else if let Some((value, length)) = in_words(rest, is_english) {
            (Number { idle: value <= 1, ..Number::exactly(value.into()) }, length)
        } else {
            at += 1;
            continue;
        };
        let back = |steps| word(at.checked_sub(steps));
        number.sign = Sign::of(back(if among("$ € £", back(1)) { 2 } else { 1 }));
        number.is_worded_as_negative = wording.around(at);
        let mut unsigned = (1..=3).map(back).filter(|word| Sign::of(word) == Sign::None);
        let before = [(); 2].map(|()| unsigned.next().unwrap_or("\n"));
        let next = word(Some(at + length));
        let is_money = before.iter().any(|word| among("$ € £ usd eur gbp", word));
        let suffix = SUFFIX.get(next).filter(|_| is_money || among("k mn bn tn", next));
        if let Some(scale) = MULTIPLIER.get(next).or(suffix).filter(|_| !among("cent mil", next)) {
            (number.scale, length) = (Some((*scale).into()), length + 1);
        }
        let after = [0, 1].map(|ahead| word(Some(at + length + ahead)));
        let ([previous, _], [next, _]) = (before, after);
        number.hedged = before.iter().any(|word| among(lexicon::HEDGES, word));
        number.percent = among(lexicon::PERCENT, next);
        number.is_a_page = among(lexicon::PAGES, previous)
            || numbers.last().is_some_and(|last| last.is_a_page) && among("and , – to", previous);
        number.counts_sources = after.iter().any(|word| among(lexicon::SOURCES, word));
        number.has_a_unit = is_money || among(lexicon::UNITS, next);
        let beyond = |near, far| if near == "/" || Sign::of(near) == Sign::Dash { far } else { "" };
        let is_joined = is_digits(beyond(back(1), back(2))) || is_digits(beyond(next, after[1]));
        number.may_be_a_month = is_joined && !number.has_a_unit || next == "月";
        numbers.push(number);
        at += length;
    }
    numbers
}

pub(super) fn is_digits(token: &str) -> bool {
    token.starts_with(|c: char| c.is_ascii_digit())
}

fn in_digits(token: &str) -> Number {
    let mut readings: Vec<_> =
        [(',', '.'), ('.', ',')].iter().filter_map(|marks| reading(token, *marks)).collect();
    // Reading 4,000 as four would let an error of a thousand times through.
    if readings.len() == 2 && token.contains(',') {
        readings.truncate(1);
    } else if readings.len() == 2 && token.ends_with(".000") {
        readings.remove(0);
    }
    let parts = if token.contains(' ') {
        let parts = token.split(' ').map(in_digits);
        parts.flat_map(|it| if it.readings.is_empty() { it.parts } else { vec![it] }).collect()
    } else if readings.is_empty() {
        let groups = token.split(['.', ',', '\'']).flat_map(|group| group.as_bytes().chunks(18));
        groups
            .filter_map(|digits| Some(Number::exactly(str::from_utf8(digits).ok()?.parse().ok()?)))
            .map(|part| Number { may_be_a_month: true, ..part })
            .collect()
    } else {
        Vec::new()
    };
    Number { readings, parts, ..Number::default() }
}

fn reading(token: &str, (grouping, point): (char, char)) -> Option<Decimal> {
    let (whole, fraction) = token.split_once(point).unwrap_or((token, ""));
    let groups: Vec<_> = whole.split([grouping, ' ', '\'']).collect();
    let well_grouped = match groups.as_slice() {
        [first, middle @ .., last] => {
            let in_lakhs_or_thousands = middle.iter().all(|group| matches!(group.len(), 2 | 3));
            first.len() <= 3 && !first.starts_with('0') && in_lakhs_or_thousands && last.len() == 3
        }
        _ => true,
    };
    let digits = format!("{}.{fraction}", groups.concat());
    Decimal::from_str_exact(digits.trim_end_matches('.')).ok().filter(|_| well_grouped)
}

/// The number that `words` start with, and how many of them it takes.
fn in_words(words: &[&str], is_english: bool) -> Option<(u64, usize)> {
    // `room` is the least that cannot be added next: after "twenty", that is ten.
    let (mut total, mut group, mut room, mut taken) = (0_u64, 0_u64, u64::MAX, 0);
    for (word, count) in words.iter().take(24).zip(1..) {
        if is_english && among(lexicon::ALSO_ENGLISH, word) {
            break;
        }
        if let Some(&size) = MULTIPLIER.get(word) {
            let is_last = words.get(count).is_none_or(|next| {
                !CARDINAL.contains_key(next) && !among(lexicon::CONNECTORS, next)
            });
            let is_a_scale = size >= 1_000_000 && is_last && total == 0;
            if taken == 0 && !among(lexicon::STAND_ALONE, word) || taken > 0 && is_a_scale {
                break;
            }
            if size >= 1000 {
                (total, group) = (total.checked_add(group.max(1).checked_mul(size)?)?, 0);
            } else {
                group = group - group % size + (group % size).max(1) * size;
            }
            room = size;
        } else if let Some(value) = CARDINAL.get(word).copied().or_else(|| lexicon::compound(word))
        {
            match value {
                20 if group % 100 == 4 && word.starts_with("vingt") => {
                    (group, room) = (group + 76, 20)
                }
                _ if value >= room => break,
                60 if *word == "soixante" => (group, room) = (group + 60, 20),
                100.. => (group, room) = (group.checked_add(value)?, 100),
                _ => (group, room) = (group + value, if value % 10 == 0 { 10 } else { 0 }),
            }
        } else if count == taken + 1
            && taken > 0
            && among(lexicon::CONNECTORS, word)
            && (room >= 100 || *word != "and")
        {
            continue;
        } else {
            break;
        }
        taken = count;
    }
    (taken > 0).then_some((total.checked_add(group)?, taken))
}
