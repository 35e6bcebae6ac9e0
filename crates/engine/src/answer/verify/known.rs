//! Compares a claimed number with those that a source states: by value, precision and sign.

use std::sync::LazyLock;

use regex::Regex;
use rust_decimal::Decimal;

use super::lexicon::{IMPLIES, MONTH};
use super::numbers::{Number, is_digits, prepared, read, tokens};
use super::sign::{self, Sign};
use crate::answer::pattern;

static SCALE_NOTE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)thousands|millions|billions|000s|'000|тыс|млн|млрд|[$€£(] ?(?:k|m|mn|bn)\b")
});

/// The values that a text states.
#[derive(Clone, Debug, Default)]
pub(super) struct Known {
    values: Vec<(Decimal, Sign)>,
    /// Those that its dates name. They bear out only the month of a date in digits.
    months: Vec<u64>,
    /// It speaks of a loss or a fall, so any of its values may be given with a minus.
    falls: bool,
    /// They stand in a table, or under a note such as "in millions", and may have a scale.
    scalable: bool,
}

impl Known {
    pub fn of(text: &str) -> Self {
        let is_a_row = text.contains('\t');
        let text =
            if is_a_row { prepared(&sign::with_plain_minuses(text)) } else { prepared(text) };
        let tokens = tokens(&text);
        let mut values = Vec::new();
        for number in read(&tokens) {
            let parts = number.parts.iter().flat_map(|part| &part.readings);
            let scaled = number.readings.iter().filter_map(|it| it.checked_mul(number.scale?));
            let all = number.readings.iter().chain(parts).copied().chain(scaled);
            values.extend(all.map(|value| (value, number.sign)));
        }
        let implied = tokens.iter().filter_map(|word| IMPLIES.get(word)).copied();
        values.extend(implied.chain(other_clock(&tokens)).map(|it| (it.into(), Sign::None)));
        Self {
            values,
            months: months(&tokens),
            falls: sign::speak_of_less(&tokens),
            scalable: false,
        }
    }

    #[must_use]
    pub fn under(mut self, caption: &str, is_a_row: bool) -> Self {
        self.scalable = is_a_row || SCALE_NOTE.is_match(caption);
        self.falls |= sign::speak_of_less(&tokens(&prepared(caption)));
        self
    }

    /// Whether `claim` is one of these values, at the precision that it shows.
    pub fn states(&self, claim: &Number) -> bool {
        // A value too large to scale must match as it is written.
        let as_written = |reading: &Decimal| self.candidates(claim).any(|it| it == *reading);
        let has = |it: &Decimal| self.has(*it, claim).unwrap_or_else(|| as_written(it));
        let has_part = |part: &Number| self.states(&part.clone().signed_as_part_of(claim));
        claim.readings.iter().any(has)
            || claim.may_be_a_month && self.months.iter().any(|month| claim.is(*month as usize))
            || !claim.parts.is_empty() && claim.parts.iter().all(has_part)
    }

    /// The values whose sign agrees with the claim's. Words may stand in for a minus on either side.
    fn candidates(&self, claim: &Number) -> impl Iterator<Item = Decimal> {
        let agrees = move |value: &Decimal, sign| match (sign, claim.sign) {
            _ if value.is_zero() => true,
            (Sign::None, Sign::Minus) => self.falls,
            (Sign::Minus, Sign::None | Sign::Dash) => claim.is_worded_as_negative == Some(true),
            _ => true,
        };
        self.values
            .iter()
            .filter(move |(value, sign)| agrees(value, *sign))
            .map(|(value, _)| *value)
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
        let mut known = self.candidates(claim).flat_map(|known| {
            factors.iter().filter_map(move |factor| known.checked_mul((*factor).into()))
        });
        Some(known.any(|known| known.checked_sub(value).is_some_and(|gap| gap.abs() <= slack)))
    }
}

/// A month's name counts only near digits, since "may" and "march" are other words too.
fn months(tokens: &[&str]) -> Vec<u64> {
    let is_dated =
        |at: usize| tokens.iter().take(at + 3).skip(at.saturating_sub(2)).any(|it| is_digits(it));
    let named = tokens.iter().enumerate().filter_map(|(at, word)| Some((at, *MONTH.get(word)?)));
    named.filter(|(at, _)| is_dated(*at)).map(|(_, month)| month).collect()
}

/// The hours of the times in a text, as the other kind of clock shows them.
fn other_clock(tokens: &[&str]) -> Vec<u64> {
    let mut hours = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        let Ok(hour @ 0..=24) = token.parse::<u64>() else { continue };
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

    use super::super::numbers::claims;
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
            ("on 5 March 2024", "on 2024-03-05, 05.03.2024, 3/5/2024 or 2024年3月5日"),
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
            ".30",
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

    #[test]
    fn a_month_bears_out_no_number_but_that_of_a_month() {
        for (source, sentence) in [
            ("Members may borrow books", "They borrow 5 books"),
            ("Members may borrow their books in 2024", "In 05/2024"),
            ("Signed on 12 May 2024", "It has 5 clauses"),
            ("Signed on 12 May 2024", "It lasts 12-5 years"),
        ] {
            assert!(!supports(source, sentence), "{source}: {sentence}");
        }
    }

    #[test]
    fn a_minus_is_kept_as_a_sign_or_in_words() {
        let sources = [
            "-5",
            "Result: −5",
            "it was –5%",
            "2023\t(5)\t9",
            "Net\t$ (5.0)",
            "Net\t5,00-",
            "为-5",
        ];
        for (sentence, is_right) in [
            ("It was -5", true),
            ("It was (5)", true),
            ("It was minus five", true),
            ("It made a loss of $5", true),
            ("The loss, as reported, came to 5", true),
            ("The loss grew to 5", true),
            ("Profit fell by 5%", true),
            ("Profit was 5% lower", true),
            ("The decline amounted to 5%", true),
            ("It was 5 degrees below zero", true),
            ("You paid 5", true),
            ("Убыток составил 5", true),
            ("Der Gewinn ging um 5 % zurück", true),
            ("亏损5", true),
            ("5", false),
            ("It was five", false),
            ("It was +5, a loss", false),
            ("It made a profit of 5", false),
            ("Profit was 5, despite lower sales", false),
            ("The margin fell to 5%", false),
            ("Прибыль — 5", false),
            ("Der Gewinn betrug 5", false),
        ] {
            for source in sources {
                assert_eq!(supports(source, sentence), is_right, "{source}: {sentence}");
            }
        }
        for source in ["3-5", "3 -5", "3% - 5%", "3月-5月", "Form B-5", "four (5) days", "-5 or 5"]
        {
            assert!(supports(source, "It was 5"), "{source}");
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
