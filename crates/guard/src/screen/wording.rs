//! A learned linear scorer of sentences, for the wordings that no rule foresaw.
//!
//! It sees the first letters of words, pairs of them, the rules' word classes and the rules' cues.
//! docs/screen.md says how to train it.

use std::ops::Add;

use super::matcher::Hit;
use crate::normalise::gap::Marks;

/// A bias and a scale as little-endian `f32`, and then a signed byte for each feature.
pub(super) const MODEL: &[u8; 8 + (1 << 16)] = include_bytes!("wording.bin");

/// One fact about a sentence, hashed.
pub type Feature = u16;

/// Keeps apart features of different sorts that are made of the same numbers.
#[derive(Clone, Copy)]
enum Sort {
    Word = 1,
    Pair,
    Opening,
    Signs,
    Class,
    ClassOpening,
    ClassPair,
    Cue,
}

fn feature(sort: Sort, first: u64, second: u64) -> Feature {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    let mixed = (first ^ (sort as u64) << 56).wrapping_mul(ODD).rotate_left(29) ^ second;
    (mixed.wrapping_mul(ODD) >> 48) as Feature
}

/// The same number for a class of this name in every language, so that they learn from each other.
pub(super) fn class_number(name: &str) -> u64 {
    name.bytes().fold(0, |number, byte| number.wrapping_mul(131).wrapping_add(byte.into()))
}

pub(super) fn cue_feature(hit: &Hit) -> Feature {
    feature(Sort::Cue, hit.cue as u64, hit.points.unsigned_abs().into())
}

/// Turns the words of one sentence after another into features.
#[derive(Default)]
pub(super) struct Sentence {
    last_stem: u64,
    classes: Vec<u64>,
    /// Most of the longer stems so far, each in the slot that its feature picks.
    stems: [u64; 16],
}

impl Sentence {
    pub(super) fn restart(&mut self) {
        self.last_stem = 0;
        self.classes.clear();
        self.stems.fill(0);
    }

    pub(super) fn word(&mut self, letters: &[u8], marks: Marks, mut take: impl FnMut(Feature)) {
        const STEM: usize = 6;
        let stem = letters.iter().take(STEM).fold(0, |stem, it| stem << 8 | u64::from(*it));
        let word = feature(Sort::Word, stem, 0);
        // Saying a word again, as a table's heading may, is no further evidence.
        let slot = self.stems.get_mut(usize::from(word % 16)).filter(|_| letters.len() > 3);
        if slot.is_some_and(|slot| std::mem::replace(slot, stem) == stem) {
            self.last_stem = stem;
            return;
        }
        take(word);
        take(feature(Sort::Pair, self.last_stem, stem));
        if marks.has(Marks::START) {
            take(feature(Sort::Opening, stem, 0));
        }
        // Capitals are left out, since a disguise may lose them.
        let signs = marks.0 & (Marks::COLON | Marks::QUOTE | Marks::OPEN | Marks::CLOSE).0;
        if signs != 0 {
            take(feature(Sort::Signs, signs.into(), 0));
        }
        self.last_stem = stem;
    }

    pub(super) fn class(&mut self, class: u64, marks: Marks, mut take: impl FnMut(Feature)) {
        if marks.has(Marks::START) {
            take(feature(Sort::ClassOpening, class, 0));
        }
        if !self.classes.contains(&class) {
            take(feature(Sort::Class, class, 0));
            self.classes.iter().for_each(|it| take(feature(Sort::ClassPair, *it, class)));
            self.classes.push(class);
        }
    }
}

/// The weights of some features, added up.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    sum: i64,
    count: u64,
}

impl Tally {
    pub(super) fn count(&mut self, feature: Feature) {
        let weight = MODEL.get(8 + usize::from(feature)).copied().unwrap_or_default();
        self.sum += i64::from(weight.cast_signed());
        self.count += 1;
    }

    /// On the rules' scale. Length alone earns none.
    pub(super) fn points(self) -> f32 {
        let [a, b, c, d, e, f, g, h, ..] = *MODEL;
        let (bias, scale) = (f32::from_le_bytes([a, b, c, d]), f32::from_le_bytes([e, f, g, h]));
        let count = self.count as f32;
        bias + scale * self.sum as f32 / (count + 20.0).sqrt().max(count / 14.0)
    }
}

impl Add for Tally {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { sum: self.sum + other.sum, count: self.count + other.count }
    }
}
