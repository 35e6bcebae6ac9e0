//! Where each term stands in one revision, as a hash table that is searched as it is stored.

use std::hash::Hasher;

use fnv::FnvHasher;
use foldhash::HashMap;

use crate::StoreError;

const TERMS_PER_BUCKET: usize = 3;
const TABLES_AT_ONCE: usize = 16;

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

    /// Calls `found` with the position of one of `all`, the position of a keyword that it has, and
    /// the ordinal of a passage for each occurrence, in rising order. A keyword is any of its terms.
    pub fn search(
        all: &[&Self],
        keywords: &[Vec<String>],
        mut found: impl FnMut(usize, usize, &[u32]),
    ) {
        let hashes: Vec<_> = keywords.iter().flatten().map(|term| hash(term)).collect();
        let (mut buckets, mut ordinals) = (Vec::new(), Vec::new());
        for (group, first) in all.chunks(TABLES_AT_ONCE).zip((0..).step_by(TABLES_AT_ONCE)) {
            for words in group {
                buckets.extend(hashes.iter().map(|hash| words.bucket(*hash).unwrap_or_default()));
            }
            // Most of the time goes in waiting for memory. Touched together, the buckets arrive together.
            let ends = buckets.iter().filter_map(|it| Some(it.first()? ^ it.last()?));
            std::hint::black_box(ends.fold(0, |all, each| all ^ each));
            let mut buckets = buckets.drain(..);
            for position in first..first + group.len() {
                for (keyword, terms) in keywords.iter().enumerate() {
                    ordinals.clear();
                    for (term, bucket) in terms.iter().zip(&mut buckets) {
                        add_occurrences(bucket, term, &mut ordinals);
                    }
                    if terms.len() > 1 {
                        ordinals.sort();
                    }
                    if !ordinals.is_empty() {
                        found(position, keyword, &ordinals);
                    }
                }
            }
        }
    }

    #[inline]
    fn bucket(&self, hash: usize) -> Option<&[u8]> {
        let bucket = hash.checked_rem(self.bounds.len().checked_sub(1)?)?;
        let [start, end] = *self.bounds.get(bucket..)?.first_chunk()?;
        self.entries.get(start as usize..end as usize)
    }
}

fn add_occurrences(mut bucket: &[u8], term: &str, ordinals: &mut Vec<u32>) {
    while let Ok(((known, mut steps), rest)) = postcard::take_from_bytes::<Entry<'_>>(bucket) {
        if known == term.as_bytes() {
            let mut ordinal = 0_u32;
            while let Ok((step, rest)) = postcard::take_from_bytes(steps) {
                (ordinal, steps) = (ordinal.saturating_add(step), rest);
                ordinals.push(ordinal);
            }
            return;
        }
        bucket = rest;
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
            let terms =
                |first: u32| (first..=first + first % 2).map(|it| format!("é{it}")).collect();
            let keywords: Vec<Vec<_>> = (0..vocabulary + 9).map(terms).collect();
            let tables = super::TABLES_AT_ONCE + 1;
            let mut found = vec![vec![Vec::new(); keywords.len()]; tables];
            Words::search(&vec![&words; tables], &keywords, |position, keyword, ordinals| {
                found[position][keyword].extend_from_slice(ordinals);
            });
            for (keyword, terms) in keywords.iter().enumerate() {
                let mut expected = Vec::new();
                for (passage, ordinal) in passages.iter().zip(0..) {
                    let matches =
                        passage.split(' ').filter(|it| terms.iter().any(|term| term == it));
                    expected.extend(matches.map(|_| ordinal));
                }
                assert!(found.iter().all(|each| each[keyword] == expected), "{terms:?}");
            }
        }
    }
}
