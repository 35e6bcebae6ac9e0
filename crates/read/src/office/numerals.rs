//! The ways in which lists and notes write their numbers.

/// A style of numbering.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Numerals {
    Decimal,
    TwoDigits,
    Ordinal,
    Letters(&'static str),
    Roman,
    Han,
}

const LATIN: &str = "abcdefghijklmnopqrstuvwxyz";
const CYRILLIC: &str = "абвгдежзиклмнопрстуфхцчшщыэюя";

/// Writes `number` in the style that Word, DrawingML or OpenDocument calls `style`.
pub(super) fn write(number: u32, style: &str) -> String {
    let starts = |names: &[&str]| names.iter().any(|name| style.starts_with(name));
    let numerals = match style {
        "" | "none" => return String::new(),
        "decimalZero" => Numerals::TwoDigits,
        "ordinal" => Numerals::Ordinal,
        "a" | "A" | "lowerLetter" | "upperLetter" => Numerals::Letters(LATIN),
        "i" | "I" | "lowerRoman" | "upperRoman" => Numerals::Roman,
        "chicago" => Numerals::Letters("*†‡§"),
        _ if starts(&["alpha"]) => Numerals::Letters(LATIN),
        _ if starts(&["roman"]) => Numerals::Roman,
        _ if starts(&["russian", "а", "А"]) => Numerals::Letters(CYRILLIC),
        _ if starts(&["chineseCounting", "japaneseCounting", "taiwaneseCounting", "一"]) => {
            Numerals::Han
        }
        _ => Numerals::Decimal,
    };
    let written = numerals.write(number);
    let capital = starts(&["upper", "A", "I", "А", "alphaUc", "romanUc", "russianUpper"]);
    if capital { written.to_uppercase() } else { written }
}

impl Numerals {
    fn write(self, number: u32) -> String {
        match (self, number) {
            (Self::TwoDigits, _) => format!("{number:02}"),
            (Self::Ordinal, _) => match (number % 10, number % 100 / 10 == 1) {
                (1, false) => format!("{number}st"),
                (2, false) => format!("{number}nd"),
                (3, false) => format!("{number}rd"),
                _ => format!("{number}th"),
            },
            (Self::Letters(alphabet), 1..800) => {
                let (index, count) = (number as usize - 1, alphabet.chars().count());
                let letter = alphabet.chars().nth(index % count).unwrap_or_default();
                letter.to_string().repeat(index / count + 1)
            }
            (Self::Roman, 1..4000) => roman(number),
            (Self::Han, 1..100) => {
                let digit =
                    |value: u32| "一二三四五六七八九".chars().nth(value.checked_sub(1)? as usize);
                let tens = digit(number / 10).filter(|_| number >= 20);
                [tens, (number >= 10).then_some('十'), digit(number % 10)]
                    .iter()
                    .flatten()
                    .collect()
            }
            _ => number.to_string(),
        }
    }
}

fn roman(mut number: u32) -> String {
    let values = [1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1];
    let mut written = String::new();
    for (value, sign) in values.into_iter().zip("m cm d cd c xc l xl x ix v iv i".split(' ')) {
        written.push_str(&sign.repeat((number / value) as usize));
        number %= value;
    }
    written
}
