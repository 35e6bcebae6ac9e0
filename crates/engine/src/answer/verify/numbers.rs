//! Finds the numbers in a text, however they are written, and compares them by value.

use std::sync::LazyLock;

use regex::Regex;
use rust_decimal::Decimal;
use unicode_normalization::UnicodeNormalization;

use super::lexicon::{self, CARDINAL, IMPLIES, MULTIPLIER, SUFFIX, among};
use crate::answer::pattern;

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"[0-9]+(?:[.,'][0-9]+| [0-9]{3}(?-u:\b))*|\p{Han}|[\p{L}--\p{Han}]+(?:'\p{L}+)?|[^\s.-]",
    )
});
static DIGIT: LazyLock<Regex> = LazyLock::new(|| pattern(r"\p{Nd}"));
static SCALE_NOTE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)thousands|millions|billions|000s|'000|тыс|млн|млрд|[$€£(] ?(?:k|m|mn|bn)\b")
});

/// Stands for a minus sign among tokens, which otherwise leave hyphens out.
const MINUS: &str = "⊖";
/// A writer's dash is a sign only where it can be nothing else, and a source's wherever it may be.
static SURELY_A_MINUS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(^|[\s(|$€£])[-−]([$€£]?[0-9])"));
static MAYBE_A_MINUS: LazyLock<Regex> = LazyLock::new(|| pattern(r"[-−–—(△▲]( ?[$€£]? ?[0-9])"));

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Number {
    /// What it may mean: `1.234` is one thing in London and another in Berlin.
    readings: Vec<Decimal>,
    /// Its groups of digits, if it may be a date, a version or several numbers.
    parts: Vec<Number>,
    /// A following `million` or the like.
    scale: Option<Decimal>,
    /// After `about` or the like, final zeros are rounding.
    hedged: bool,
    percent: bool,
    negative: bool,
    /// It is a word for one, which is as often an article or a pronoun.
    idle: bool,
    pub is_a_page: bool,
    pub counts_sources: bool,
    pub has_a_unit: bool,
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
        Some(if self.negative { -value } else { value })
    }

    pub fn exactly(value: Decimal) -> Self {
        Self { readings: vec![value.abs()], ..Self::default() }
    }
}

/// The values that a text states.
#[derive(Clone, Debug, Default)]
pub(super) struct Known {
    values: Vec<Decimal>,
    /// Those of `values` that stand after a dash or a bracket.
    negatives: Vec<Decimal>,
    /// It speaks of a loss or a fall, so any of its values may be given with a minus.
    falls: bool,
    /// They stand in a table, or under a note such as "in millions", and may have a scale.
    scalable: bool,
}

impl Known {
    pub fn of(text: &str) -> Self {
        let text = folded(text);
        let text = MAYBE_A_MINUS.replace_all(&text, format!("{MINUS}$1"));
        let tokens = tokens(&text);
        let (mut values, mut negatives) = (Vec::new(), Vec::new());
        for number in read(&tokens) {
            let parts = number.parts.iter().flat_map(|part| &part.readings);
            let scaled = number.readings.iter().filter_map(|it| it.checked_mul(number.scale?));
            let all = number.readings.iter().chain(parts).copied().chain(scaled);
            negatives.extend(all.clone().filter(|_| number.negative));
            values.extend(all);
        }
        values.extend(
            tokens.iter().filter_map(|word| IMPLIES.get(word)).map(|it| Decimal::from(*it)),
        );
        values.extend(other_clock(&tokens).into_iter().map(Decimal::from));
        Self { values, negatives, falls: lexicon::FALL.is_match(&text), scalable: false }
    }

    #[must_use]
    pub fn under(mut self, caption: &str, is_a_row: bool) -> Self {
        self.scalable = is_a_row || SCALE_NOTE.is_match(caption);
        self.falls |= lexicon::FALL.is_match(caption);
        self
    }

    /// Whether `claim` is one of these values, at the precision that it shows.
    pub fn states(&self, claim: &Number) -> bool {
        // A value too large to scale must match as it is written.
        let has = |it: &Decimal| self.has(*it, claim).unwrap_or_else(|| self.values.contains(it));
        claim.readings.iter().any(has)
            || !claim.parts.is_empty() && claim.parts.iter().all(|part| self.states(part))
    }

    /// A minus that the writer adds needs grounds. One that it drops cannot be judged, as "you
    /// paid 45" is a fair reading of -45.
    fn candidates(&self, claim: &Number) -> &[Decimal] {
        if claim.negative && !self.falls { &self.negatives } else { &self.values }
    }

    fn has(&self, reading: Decimal, claim: &Number) -> Option<bool> {
        let scale = claim.scale.unwrap_or(Decimal::ONE);
        let mut unit = Decimal::new(1, reading.scale());
        // Rounding may take a tenth of a number at most, so that "about 100" is never 51.
        while claim.hedged
            && unit.checked_mul(50.into())? <= reading
            && reading.checked_rem(unit.checked_mul(Decimal::TEN)?)?.is_zero()
        {
            unit = unit.checked_mul(Decimal::TEN)?;
        }
        let (value, slack) = (reading.checked_mul(scale)?, unit.checked_mul(scale)? / Decimal::TWO);
        let mut factors = vec![1_u64];
        factors.extend(claim.percent.then_some(100));
        if self.scalable && claim.scale.is_some() {
            factors.extend([1000, 1_000_000, 1_000_000_000]);
        }
        let mut known = self.candidates(claim).iter().flat_map(|known| {
            factors.iter().filter_map(|factor| known.checked_mul((*factor).into()))
        });
        Some(known.any(|known| known.checked_sub(value).is_some_and(|gap| gap.abs() <= slack)))
    }
}

/// The numbers that `text` asserts.
pub(super) fn claims(text: &str) -> Vec<Number> {
    let text = folded(text);
    let text = SURELY_A_MINUS.replace_all(&text, format!("${{1}}{MINUS}$2"));
    let mut numbers = read(&tokens(&text));
    numbers.retain(|number| !number.idle);
    numbers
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
                folded.extend((!before.is_numeric() || before.is_ascii()).then_some('('));
                folded.extend(c.nfkc());
            }
        }
        before = c;
    }
    folded
}

fn tokens(folded: &str) -> Vec<&str> {
    TOKEN.find_iter(folded).map(|token| token.as_str()).collect()
}

fn read(tokens: &[&str]) -> Vec<Number> {
    let is_english = tokens.iter().any(|word| among(lexicon::ENGLISH, word));
    let word = |at: Option<usize>| at.and_then(|at| tokens.get(at)).copied().unwrap_or("\n");
    let (mut numbers, mut at) = (Vec::<Number>::new(), 0);
    while let Some(rest @ [first, ..]) = tokens.get(at..) {
        let (mut number, mut length) = if first.starts_with(|c: char| c.is_ascii_digit()) {
            (in_digits(first), 1)
        } else if let Some((value, length)) = in_words(rest, is_english) {
            (Number { idle: value <= 1, ..Number::exactly(value.into()) }, length)
        } else {
            at += 1;
            continue;
        };
        let back = |steps| word(at.checked_sub(steps));
        number.negative = back(1) == MINUS || back(2) == MINUS && among("$ € £", back(1));
        let mut unsigned = (1..=3).map(back).filter(|word| *word != MINUS);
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
        numbers.push(number);
        at += length;
    }
    numbers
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
        token.split(' ').map(in_digits).collect()
    } else if readings.is_empty() {
        let groups = token.split(['.', ',', '\'']).flat_map(|group| group.as_bytes().chunks(18));
        groups
            .filter_map(|digits| Some(Number::exactly(str::from_utf8(digits).ok()?.parse().ok()?)))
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

/// The hours of the times in a text, as the other kind of clock shows them.
fn other_clock(tokens: &[&str]) -> Vec<u32> {
    let mut hours = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        let Ok(hour @ 0..=24) = token.parse::<u32>() else { continue };
        match tokens.get(at + 1..).unwrap_or_default() {
            ["pm", ..] | ["p", "m", ..] | [":", _, "pm", ..] | [":", _, "p", "m", ..] => {
                hours.extend([hour % 12 + 12, 0])
            }
            ["am", ..] | ["a", "m", ..] => hours.push(0),
            [":", minutes, ..] if minutes.len() == 2 => hours.push((hour + 11) % 12 + 1),
            _ => {}
        }
    }
    hours
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn supports(source: &str, sentence: &str) -> bool {
        claims(sentence).iter().all(|claim| Known::of(source).states(claim))
    }

    #[test]
    fn the_same_value_passes_however_it_is_written() {
        for (source, sentence) in [
            ("1,234,567.50 dollars", "1 234 567,50, or 1.234.567,5, or $1.2 million, or $1.23m"),
            ("1,234 staff", "about 1,200 staff"),
            ("a rise of 12.46%", "12.5%, roughly 12 per cent"),
            ("a share of 0.25", "25%"),
            ("from 5 to 7 million", "from 5 to 7,000,000, that is seven million"),
            ("on 5 March 2024", "on 2024-03-05, or 05.03.2024"),
            ("until 17:30", "until 5:30 pm"),
            ("until 5 p.m.", "until 17:00"),
            (
                "125 days",
                "one hundred and twenty-five, сто двадцать пять, bir yuz yigirma besh, 一百二十五",
            ),
            ("thirty days and 94 beds", "30, ٣٠, ३०, ３０; vierundneunzig; quatre-vingt-quatorze"),
            ("between 20 and 5", "between twenty and five"),
            ("the third quarter, 40 square metres", "Q3, 40 m²"),
            ("Margin\t−5.2%\t(1,234)\t利润为-7", "-5.2%, about -$1,200 and −7"),
            ("a net loss of 5 million", "-5 million"),
            ("выручка снизилась на 5%", "-5%"),
            ("Coffee\t-45.00", "you paid 45"),
            ("5 to 7, 19", "5-7, 5%-7%, $5-$7, 5 - 7, 5月-7月, COVID-19"),
            ("nothing", "One of them, once, seized no one's millions"),
        ] {
            assert!(supports(source, sentence), "{sentence}: {:?}", claims(sentence));
        }
    }

    #[test]
    fn another_value_fails_however_it_is_written() {
        for sentence in [
            "31",
            "-30",
            "a change of −12.46%",
            "(-$1,234)",
            "4,000",
            "4.000",
            "4 million",
            "4k",
            "1,200",
            "about 1,000",
            "12.4",
            "30.6",
            "thirty-one",
            "a thousand",
            "four hundred",
            "сорок",
            "qirq besh",
            "zweihundert",
            "doce mil",
            "٤٢",
            "४२",
            "４２",
            "⁴²",
            "㊷",
            "四十二",
            "12345678901234567890123456789012345",
        ] {
            assert!(!supports("30 days, 4 rooms, 1,234 staff, 12.46%", sentence), "{sentence}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(3),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn a_text_supports_itself(
            text in "([0-9]{1,12}|[., :%'-]| about | trillion | hundred | nine |٣|½|万){0,12}"
        ) {
            prop_assert!(supports(&text, &text), "{:?}", claims(&text));
        }
    }
}
