//! Spellings of one name, such as `North`, `north` and `NORTH.`, which belong in one group.

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

use crate::cells::{Cells, Datum, Values};

/// Text with more distinct values than this is not a set of categories.
const MOST_CATEGORIES: usize = 50_000;
const LONGEST_NAME: usize = 100;

/// With a capital, each is a billion times as much.
const MILLI_UNITS: [&str; 5] = ["mW", "mWh", "mJ", "mPa", "mHz"];

/// What the spellings of a name share. Prose has none, nor has a code such as `aB3x`.
fn key(text: &str) -> Option<String> {
    let has = |test: fn(char) -> bool| text.chars().any(test);
    let is_code = has(char::is_numeric)
        && !has(char::is_whitespace)
        && has(char::is_lowercase)
        && has(char::is_uppercase);
    if is_code
        || MILLI_UNITS.contains(&text)
        || text.len() > LONGEST_NAME
        || !has(char::is_alphabetic)
    {
        return None;
    }
    let text: String = text.nfkc().collect();
    let words: Vec<&str> = text.trim_end_matches('.').split_whitespace().collect();
    Some(words.join(" ").to_lowercase())
}

impl Cells {
    /// The column with each name in its commonest spelling, if it has any in several.
    pub(crate) fn unified(&self) -> Option<Self> {
        if self.values.len() > MOST_CATEGORIES {
            return None;
        }
        let texts: Vec<&str> = self.values.iter().map(text_of).collect();
        let mut names = HashMap::<String, Vec<usize>>::default();
        for (key, code) in texts.iter().zip(0..).filter_map(|(text, code)| Some((key(text)?, code)))
        {
            names.entry(key).or_default().push(code);
        }
        names.retain(|_, codes| codes.array_windows().any(|&[a, b]| texts.get(a) != texts.get(b)));
        names.values().next()?;
        let mut uses = vec![0_u32; texts.len()];
        for row in 0..self.rows() {
            uses.get_mut(self.code(row)).into_iter().for_each(|count| *count += 1);
        }
        let mut unified = texts.clone();
        for codes in names.values() {
            // A spelling from hidden rows never takes the place of one that is seen.
            let is_seen = |code: usize| self.unseen.binary_search(&(code as u32)).is_err();
            let usual = codes.iter().rev().max_by_key(|&&code| (is_seen(code), uses.get(code)));
            let usual = *texts.get(*usual?)?;
            for &code in codes {
                *unified.get_mut(code)? = usual;
            }
        }
        let mut cells = self.with_values(Values::texts(unified));
        cells.unseen.clone_from(&self.unseen);
        Some(cells)
    }

    /// How the column spells a name, unless it has the name just as it is written.
    pub(crate) fn spelling_of(&self, name: &str) -> Option<&str> {
        let mut texts = self.values.iter().map(text_of);
        if self.values.len() > MOST_CATEGORIES || self.values.iter().any(|it| text_of(it) == name) {
            return None;
        }
        let wanted = key(name)?;
        texts.find(|text| key(text).as_ref() == Some(&wanted))
    }
}

fn text_of(value: Datum<'_>) -> &str {
    value.text().unwrap_or_default()
}
