//! The text of a line.

use kurbo::Rect;

use super::Word;
use super::pieces::{Piece, row_bounds};
use crate::pdf::geometry::{median, share, shared_height, shared_width};
use crate::pdf::script::{is_right_to_left, is_unspaced, reading_order, runs_right_to_left};
use crate::pdf::words::WORD_GAP;

const RAISED: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹";

pub struct Line {
    pub text: String,
    /// Turned upright, as its words are.
    pub rect: Rect,
    pub angle: i16,
    /// That of most of its text.
    pub size: f64,
    /// That of its lighter words, so that a line is bold only if nearly all of it is.
    pub stem: f64,
    pub first_word_width: f64,
    pub from_right: bool,
    /// It starts with a footnote's raised number.
    pub is_marked: bool,
}

impl Line {
    pub fn of(row: &[Piece]) -> Self {
        let mut words: Vec<&Word> = row.iter().flat_map(|piece| &piece.words).collect();
        words.sort_by(|a, b| a.rect.x0.total_cmp(&b.rect.x0));
        let is_mixed =
            words.iter().any(|word| !word.text.is_ascii() && word.text.contains(is_right_to_left));
        let mut from_right = false;
        if is_mixed {
            let texts: Vec<&str> = words.iter().map(|word| word.text.as_str()).collect();
            from_right = runs_right_to_left(texts.iter().copied());
            let order = reading_order(&texts, from_right);
            words = order.into_iter().filter_map(|index| words.get(index).copied()).collect();
        }
        let text = join(words.iter().copied());
        let longest = words.iter().max_by_key(|word| word.text.len());
        let weighed = words.iter().filter(|word| word.text.len() > 2 || words.len() <= 2);
        let mut stems: Vec<f64> = weighed.map(|word| word.stem).collect();
        stems.sort_by(f64::total_cmp);
        Self {
            text: if from_right { unmirrored(text) } else { text },
            rect: row_bounds(row),
            angle: longest.map_or(0, |word| word.angle),
            size: longest.map_or(0.0, |word| word.size),
            stem: stems.get(stems.len() / 4).copied().unwrap_or(0.0),
            first_word_width: words.first().map_or(0.0, |word| {
                if word.text.starts_with(is_unspaced) { word.size } else { word.rect.width() }
            }),
            from_right,
            is_marked: matches!(words.as_slice(), [mark, word, ..] if is_mark(mark, word)),
        }
    }
}

/// The words' text, with a space wherever a person sees one.
pub fn join<'w>(words: impl Iterator<Item = &'w Word> + Clone) -> String {
    let gap = |(a, b): (&Word, &Word)| -shared_width(a.rect, b.rect) / a.size.max(b.size);
    let pairs = words.clone().zip(words.clone().skip(1));
    let is_lone_letter = |word: &Word| {
        let mut letters = word.text.chars();
        !word.spaced && letters.next().is_some_and(char::is_alphabetic) && letters.next().is_none()
    };
    // Letters that are spaced out for effect still make words.
    let is_spaced_out =
        words.clone().nth(3).is_some() && share(words.clone(), is_lone_letter) > 0.7;
    let tracking = if is_spaced_out { median(pairs.clone().map(gap)).clamp(0.0, 0.6) } else { 0.0 };

    let mut text = words.clone().next().map(|word| word.text.clone()).unwrap_or_default();
    for (a, b) in pairs {
        let is_level = shared_height(a.rect, b.rect) > 0.0;
        let is_apart = if a.text.ends_with(is_unspaced) && b.text.starts_with(is_unspaced) {
            is_level && gap((a, b)) > if a.spaced { 0.3 } else { 0.7 }
        } else {
            let (first, second) = if a.text.ends_with(is_right_to_left) { (b, a) } else { (a, b) };
            gap((a, b)) > tracking + WORD_GAP
                || !is_level
                || first.spaced && gap((a, b)) > 0.005
                || second.rect.x1 < first.rect.x1 - first.size
                || a.text.ends_with(char::is_numeric)
                    && b.text.starts_with(char::is_numeric)
                    && (a.size - b.size).abs() > 0.5
        };
        if is_apart {
            text.push(' ');
        }
        // A footnote's number must not pass for more digits of the figure before it.
        if a.text.ends_with(char::is_numeric) && is_mark(b, a) {
            text.extend(
                b.text.chars().filter_map(|digit| RAISED.chars().nth(digit.to_digit(10)? as usize)),
            );
        } else {
            text.push_str(&b.text);
        }
    }
    text
}

/// Fonts name a bracket by its shape, which in right-to-left text is that of the other one.
fn unmirrored(text: String) -> String {
    let opens_a_word = |bracket: char| {
        text.split(' ').filter(|word| word.len() > 1 && word.starts_with(bracket)).count()
    };
    let closes_a_word = |bracket: char| {
        text.split(' ').filter(|word| word.len() > 1 && word.ends_with(bracket)).count()
    };
    if opens_a_word(')') + closes_a_word('(') <= opens_a_word('(') + closes_a_word(')') {
        return text;
    }
    let other = |sign| match sign {
        '(' => ')',
        ')' => '(',
        sign => sign,
    };
    text.chars().map(other).collect()
}

/// Whether `mark` is a small number that is raised beside `word`.
fn is_mark(mark: &Word, word: &Word) -> bool {
    mark.size < 0.85 * word.size
        && (0.2..0.8).contains(&((word.rect.y1 - mark.rect.y1) / word.size))
        && mark.text.len() <= 3
        && mark.text.bytes().all(|byte| byte.is_ascii_digit())
}
