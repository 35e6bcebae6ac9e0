//! The passages of one scope, numbered through, so that each kind of score is a plain list.

use foldhash::HashMap;
use lazaret_guard::RevisionId;
use lazaret_store::{Index, Passage, Principal, Store, StoreError};

use super::language::Language;
use crate::Scope;

pub(super) struct Corpus<'a> {
    pub store: &'a Store,
    pub principal: Principal,
    /// In the scope's order, each with the number of its first passage.
    indexes: Vec<(usize, Index)>,
    starts: HashMap<RevisionId, usize>,
    /// Of each passage, in words.
    pub lengths: Vec<u32>,
    pub languages: Vec<Language>,
}

impl<'a> Corpus<'a> {
    pub async fn of(store: &'a Store, scope: &Scope) -> Result<Self, StoreError> {
        let (indexes, starts, lengths, languages) = Default::default();
        let principal = scope.principal();
        let mut corpus = Self { store, principal, indexes, starts, lengths, languages };
        for index in store.indexes(principal, &scope.revisions()).await? {
            for language in index.contents.languages.iter().map(|code| Language::from_code(code)) {
                if !corpus.languages.contains(&language) {
                    corpus.languages.push(language);
                }
            }
            let start = corpus.lengths.len();
            corpus.lengths.extend(&index.contents.lengths);
            corpus.starts.insert(index.revision, start);
            corpus.indexes.push((start, index));
        }
        Ok(corpus)
    }

    pub fn len(&self) -> usize {
        self.lengths.len()
    }

    pub fn revisions(&self) -> Vec<RevisionId> {
        self.indexes.iter().map(|(_, index)| index.revision).collect()
    }

    /// The revisions that have table rows outside the index, and how many.
    pub fn rows_left_out(&self) -> impl Iterator<Item = (RevisionId, u32)> {
        let counts =
            self.indexes.iter().map(|(_, index)| (index.revision, index.contents.rows_left_out));
        counts.filter(|(_, rows)| *rows > 0)
    }

    pub fn number(&self, revision: RevisionId, ordinal: u32) -> Option<usize> {
        Some(self.starts.get(&revision)? + ordinal as usize)
    }

    /// The index that a passage is in, and its ordinal there.
    pub fn locate(&self, number: usize) -> Option<(&Index, u32)> {
        let after = self.indexes.partition_point(|(start, _)| *start <= number);
        let (start, index) = self.indexes.get(after.checked_sub(1)?)?;
        Some((index, (number - start) as u32))
    }

    /// The passages that should have a vector from an embedder that reads these languages.
    pub fn embeddable(&self, reads: impl Fn(Language) -> bool) -> Vec<usize> {
        let mut numbers = Vec::new();
        for (start, index) in &self.indexes {
            for (code, ordinals) in &index.contents.embeddable {
                if reads(Language::from_code(code)) {
                    numbers.extend(ordinals.iter().map(|ordinal| start + *ordinal as usize));
                }
            }
        }
        numbers
    }

    /// The passages with these numbers, in that order, less any that were erased meanwhile.
    pub async fn fetch(&self, numbers: &[usize]) -> Result<Vec<(usize, Passage)>, StoreError> {
        let located = numbers.iter().filter_map(|number| self.locate(*number));
        let wanted: Vec<_> = located.map(|(index, ordinal)| (index.revision, ordinal)).collect();
        let passages = self.store.passages_at(self.principal, &wanted).await?.into_iter();
        let mut passages: HashMap<_, _> = passages
            .filter_map(|passage| Some((self.number(passage.revision, passage.ordinal)?, passage)))
            .collect();
        Ok(numbers.iter().filter_map(|number| passages.remove_entry(number)).collect())
    }
}

/// The numbers of the `most` highest scores above zero, best first. The earlier wins a tie.
pub(super) fn best(scores: &[f32], most: usize) -> Vec<usize> {
    let mut ranked: Vec<_> = scores.iter().enumerate().filter(|(_, score)| **score > 0.0).collect();
    let order = |a: &(usize, &f32), b: &(usize, &f32)| b.1.total_cmp(a.1).then(a.0.cmp(&b.0));
    if ranked.len() > most {
        ranked.select_nth_unstable_by(most, order);
        ranked.truncate(most);
    }
    ranked.sort_unstable_by(order);
    ranked.into_iter().map(|(number, _)| number).collect()
}
