//! The passages of one scope, numbered through.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::sync::Arc;

use foldhash::HashMap;
use lazaret_guard::RevisionId;
use lazaret_store::{Index, Passage, Principal, Seat, Store, StoreError};

use super::language::Language;
use crate::Scope;

/// The scores of some passages, by their numbers.
pub(super) type Sparse = BTreeMap<usize, f32>;

pub(super) struct Corpus<'a> {
    pub store: &'a Store,
    pub principal: Principal,
    /// In the scope's order.
    pub indexes: Arc<[Arc<Index>]>,
    /// The number of each index's first passage.
    starts: Vec<usize>,
    passages: usize,
    /// Of a passage, in words.
    pub mean_length: f32,
    pub languages: Vec<Language>,
}

impl<'a> Corpus<'a> {
    pub async fn of(store: &'a Store, scope: &Scope) -> Result<Self, StoreError> {
        let principal = scope.principal();
        let indexes: Arc<[_]> = store.indexes(principal, scope.sources()).await?.into();
        let (mut starts, mut languages) = (Vec::new(), Vec::new());
        let (mut passages, mut total_length) = (0, 0);
        for contents in indexes.iter().map(|index| &index.contents) {
            for language in contents.languages.iter().map(|(code, _)| Language::from_code(code)) {
                if !languages.contains(&language) {
                    languages.push(language);
                }
            }
            starts.push(passages);
            passages += contents.lengths.len();
            total_length += contents.total_length;
        }
        let mean_length = (total_length as f64 / passages.max(1) as f64).max(1.0) as f32;
        Ok(Self { store, principal, indexes, starts, passages, mean_length, languages })
    }

    pub fn len(&self) -> usize {
        self.passages
    }

    /// The revisions that have table rows outside the index, and how many.
    pub fn rows_left_out(&self) -> impl Iterator<Item = (RevisionId, u32)> {
        let counts = self.indexes.iter().map(|it| (it.revision, it.contents.rows_left_out));
        counts.filter(|(_, rows)| *rows > 0)
    }

    pub fn number(&self, seat: Seat) -> Option<usize> {
        Some(self.starts.get(seat.position)? + seat.ordinal as usize)
    }

    pub fn seat(&self, number: usize) -> Option<Seat> {
        let position = self.starts.partition_point(|start| *start <= number).checked_sub(1)?;
        Some(Seat { position, ordinal: (number - self.starts.get(position)?) as u32 })
    }

    /// The index that a passage is in, and its ordinal there.
    pub fn locate(&self, number: usize) -> Option<(&Arc<Index>, u32)> {
        let Seat { position, ordinal } = self.seat(number)?;
        Some((self.indexes.get(position)?, ordinal))
    }

    /// The passages with these numbers, in that order, less any that were erased meanwhile.
    pub async fn fetch(&self, numbers: &[usize]) -> Result<Vec<(usize, Passage)>, StoreError> {
        let place = |number| self.locate(number).map(|(index, ordinal)| (index.revision, ordinal));
        let wanted: Vec<_> = numbers.iter().filter_map(|number| place(*number)).collect();
        let passages = self.store.passages_at(self.principal, &wanted).await?.into_iter();
        let mut passages: HashMap<_, _> =
            passages.map(|passage| ((passage.revision, passage.ordinal), passage)).collect();
        let numbered = |number: &usize| Some((*number, passages.remove(&place(*number)?)?));
        Ok(numbers.iter().filter_map(numbered).collect())
    }
}

/// The numbers of the `most` highest scores above zero, best first. The scores come in the order of
/// their numbers, and the earlier wins a tie.
pub(super) fn best(scores: impl IntoIterator<Item = (usize, f32)>, most: usize) -> Vec<usize> {
    let (mut kept, mut least) = (BinaryHeap::new(), 0.0);
    for (number, score) in scores {
        if score > least {
            // Positive floats are in the order of their bits.
            kept.push((Reverse(score.to_bits()), number));
            if kept.len() > most {
                least = kept.pop().map_or(least, |(Reverse(worst), _)| f32::from_bits(worst));
            }
        }
    }
    kept.into_sorted_vec().into_iter().map(|(_, number)| number).collect()
}

#[cfg(test)]
mod tests {
    use super::best;

    #[test]
    fn the_best_are_positive_and_the_earlier_wins_a_tie() {
        let scores = [0.5, -1.0, 2.0, 0.0, 0.5, 3.0, 0.5, 2.0];
        let best = |most| best(scores.into_iter().enumerate(), most);
        assert_eq!(best(1), [5]);
        assert_eq!(best(4), [5, 2, 7, 0]);
        assert_eq!(best(9), [5, 2, 7, 0, 4, 6]);
    }
}
