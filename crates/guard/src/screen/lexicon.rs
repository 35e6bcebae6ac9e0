//! The words that rules name, and the sets that each belongs to.

use foldhash::HashMap;

use crate::normalise::rejoin::LONGEST_WORD;

/// Stems are found by this many first letters, so none may be shorter.
const SHORTEST_STEM: usize = 3;

/// Numbers a set of words.
pub(super) type WordSet = u16;

#[derive(Default)]
pub(super) struct Lexicon {
    words: HashMap<u128, Vec<WordSet>>,
    stems: HashMap<u128, Vec<WordSet>>,
    /// For a stem's first letters, a bit for each length that such stems have.
    stem_lengths: HashMap<u32, u32>,
    /// For each set, the number of the class whose single words it holds.
    classes: Vec<Option<u64>>,
}

impl Lexicon {
    pub(super) fn new_set(&mut self) -> WordSet {
        self.classes.push(None);
        (self.classes.len() - 1) as WordSet
    }

    pub(super) fn set_count(&self) -> usize {
        self.classes.len()
    }

    pub(super) fn name_set(&mut self, set: WordSet, class: u64) {
        self.classes.get_mut(usize::from(set)).into_iter().for_each(|it| *it = Some(class));
    }

    pub(super) fn class_of(&self, set: WordSet) -> Option<u64> {
        *self.classes.get(usize::from(set))?
    }

    pub(super) fn add_word(&mut self, letters: &[u8], set: WordSet) {
        self.words.entry(key(letters)).or_default().push(set);
    }

    /// Adds every word that starts with `letters`.
    pub(super) fn add_stem(&mut self, letters: &[u8], set: WordSet) {
        debug_assert!(letters.len() >= SHORTEST_STEM, "a stem is too short to be found");
        let key = key(letters);
        self.stems.entry(key).or_default().push(set);
        *self.stem_lengths.entry(head(key)).or_default() |= 1 << letters.len().min(LONGEST_WORD);
    }

    /// Hands over each set that a word belongs to.
    pub(super) fn each_set(&self, letters: &[u8], mut take: impl FnMut(WordSet)) {
        let key = key(letters);
        self.words.get(&key).into_iter().flatten().for_each(|set| take(*set));
        let mut lengths = self.stem_lengths.get(&head(key)).copied().unwrap_or_default();
        while lengths != 0 && lengths.trailing_zeros() as usize <= letters.len() {
            let stem = key & (u128::MAX >> (128 - 8 * lengths.trailing_zeros()));
            self.stems.get(&stem).into_iter().flatten().for_each(|set| take(*set));
            lengths &= lengths - 1;
        }
    }

    /// Whether this very word or stem is listed.
    pub(super) fn knows(&self, letters: &[u8]) -> bool {
        let key = key(letters);
        letters.len() <= LONGEST_WORD
            && (self.words.contains_key(&key) || self.stems.contains_key(&key))
    }
}

fn key(letters: &[u8]) -> u128 {
    letters.iter().take(LONGEST_WORD).rev().fold(0, |key, letter| key << 8 | u128::from(*letter))
}

fn head(key: u128) -> u32 {
    key as u32 & (u32::MAX >> (32 - 8 * SHORTEST_STEM))
}
