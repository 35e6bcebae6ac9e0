//! Where each term stands in one revision, as a hash table that is searched as it is stored.

use std::hash::Hasher;

use fnv::FnvHasher;
use foldhash::HashMap;

use crate::StoreError;

const TERMS_PER_BUCKET: usize = 3;

/// A term, and the steps from each passage that has it to the next, in postcard's form.
type Entry<'a> = (&'a [u8], &'a [u8]);

pub struct Words {
    /// Where each bucket starts in `entries`, and where the last one ends.
    bounds: Vec<u32>,
    entries: Vec<u8>,
}

impl Words {
    /// The stored form for these passages, each given as terms with spaces between.
    pub(super) fn write<'a>(
        passages: impl Iterator<Item = &'a str>,
    ) -> Result<Vec<u8>, StoreError> {
        let mut terms = HashMap::<&str, (u32, Vec<u8>)>::default();
        for (passage, ordinal) in passages.zip(0..) {
            for term in passage.split_ascii_whitespace() {
                let (last, steps) = terms.entry(term).or_default();
                postcard::to_io(&(ordinal - std::mem::replace(last, ordinal)), steps)?;
            }
        }
        let buckets = terms.len() / TERMS_PER_BUCKET + 1;
        let mut terms: Vec<_> =
            terms.iter().map(|(term, (_, steps))| (hash(term) % buckets, *term, steps)).collect();
        terms.sort_unstable_by_key(|(bucket, ..)| *bucket);
        let (mut bounds, mut entries) = (Vec::new(), Vec::new());
        for (bucket, term, steps) in terms {
            bounds.resize(bucket + 1, entries.len());
            entries = postcard::to_extend(&(term, steps), entries)?;
        }
        bounds.resize(buckets + 1, entries.len());
        Ok([postcard::to_stdvec(&bounds)?, entries].concat())
    }

    pub(super) fn from_bytes(bytes: &[u8]) -> Result<Self, StoreError> {
        let (bounds, entries) = postcard::take_from_bytes(bytes)?;
        Ok(Self { bounds, entries: entries.to_vec() })
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(self.bounds.as_slice()) + self.entries.len()
    }

    /// The ordinal of a passage, once for each time that it has one of `terms`, in rising order.
    pub fn occurrences(&self, terms: &[String]) -> Vec<u32> {
        let mut ordinals = Vec::new();
        for mut steps in terms.iter().filter_map(|term| self.steps(term)) {
            ordinals.reserve(steps.len());
            let mut ordinal = 0_u32;
            while let Ok((step, rest)) = postcard::take_from_bytes(steps) {
                (ordinal, steps) = (ordinal.saturating_add(step), rest);
                ordinals.push(ordinal);
            }
        }
        if terms.len() > 1 {
            ordinals.sort();
        }
        ordinals
    }

    fn steps(&self, term: &str) -> Option<&[u8]> {
        let bucket = hash(term).checked_rem(self.bounds.len().checked_sub(1)?)?;
        let [start, end] = *self.bounds.get(bucket..)?.first_chunk()?;
        let mut rest = self.entries.get(start as usize..end as usize)?;
        loop {
            let ((found, steps), after) = postcard::take_from_bytes::<Entry<'_>>(rest).ok()?;
            if found == term.as_bytes() {
                return Some(steps);
            }
            rest = after;
        }
    }
}

/// Part of the stored form, so it is the same on every machine and in every release.
fn hash(term: &str) -> usize {
    let mut hasher = FnvHasher::default();
    hasher.write(term.as_bytes());
    hasher.finish() as u32 as usize
}

#[cfg(test)]
mod tests {
    use super::Words;

    #[test]
    fn every_occurrence_is_found_and_no_other() {
        let mut random = fastrand::Rng::with_seed(1);
        for (count, vocabulary) in [(0, 1), (1, 1), (5, 3), (700, 400)] {
            let mut passage = |_| {
                let terms =
                    (0..random.usize(..9)).map(|_| format!("é{} ", random.u32(..vocabulary)));
                terms.collect::<String>()
            };
            let passages: Vec<_> = (0..count).map(&mut passage).collect();
            let stored = Words::write(passages.iter().map(String::as_str)).unwrap();
            let words = Words::from_bytes(&stored).unwrap();
            for number in 0..vocabulary + 9 {
                let terms =
                    Vec::from_iter((number..=number + number % 2).map(|it| format!("é{it}")));
                let mut expected = Vec::new();
                for (passage, ordinal) in passages.iter().zip(0..) {
                    expected.extend(
                        passage
                            .split(' ')
                            .filter(|it| terms.iter().any(|term| term == it))
                            .map(|_| ordinal),
                    );
                }
                assert_eq!(words.occurrences(&terms), expected);
            }
        }
    }
}
