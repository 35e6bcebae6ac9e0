//! BM25. Its statistics come from the scope alone, so other files never change a result.

use std::sync::Arc;

use futures::future::try_join_all;
use lazaret_store::{Index, Seat, Words};

use super::corpus::{Corpus, best};
use super::query::Query;
use crate::EngineError;
use crate::engine::blocking;

const SATURATION: f32 = 1.2;
const LENGTH_PENALTY: f32 = 0.6;
/// Passages that are imagined to lack every word. In a scope of two, no word would be rare.
const PRIOR_PASSAGES: f32 = 30.0;
/// Rayon's threads are not used, since a search would wait there behind embedding.
const MOST_THREADS: usize = 4;
const FEWEST_INDEXES_PER_THREAD: usize = 512;

/// The score of every passage in a corpus.
#[derive(Default)]
pub(super) struct WordScores {
    scores: Vec<f32>,
    highest: f32,
}

impl WordScores {
    /// As a share of the best.
    pub fn of(&self, number: usize) -> f32 {
        self.scores.get(number).map_or(0.0, |score| score / self.highest)
    }

    pub fn best(&self, most: usize) -> Vec<usize> {
        best(self.scores.iter().copied().enumerate(), most)
    }
}

/// Scores the corpus, and gives the query's keywords their weights.
pub(super) async fn score(
    corpus: &Corpus<'_>,
    query: &mut Query,
) -> Result<WordScores, EngineError> {
    let keywords: Arc<[_]> = query.keywords.iter().map(|keyword| keyword.stems.clone()).collect();
    let (passages, mean_length, count) = (corpus.len(), corpus.mean_length, keywords.len());
    let share = corpus.indexes.len().div_ceil(MOST_THREADS).max(FEWEST_INDEXES_PER_THREAD);
    let parts = (0..corpus.indexes.len()).step_by(share).map(|position| {
        let (indexes, keywords) = (corpus.indexes.clone(), keywords.clone());
        let start = corpus.number(Seat { position, ordinal: 0 }).unwrap_or(0);
        blocking(move || {
            let part: Vec<_> = indexes.iter().skip(position).take(share).map(Arc::as_ref).collect();
            holders(&part, start as u32, &keywords, mean_length)
        })
    });
    let parts = try_join_all(Vec::from_iter(parts)).await?;
    let (scores, weights) = blocking(move || weigh(&parts, count, passages)).await?;
    query.keywords.iter_mut().zip(weights).for_each(|(keyword, weight)| keyword.weight = weight);
    Ok(scores)
}

/// For each keyword, the number of each passage that has it, with its share of the keyword's weight.
type Holders = Vec<Vec<(u32, f32)>>;

/// `start` is the number of the first index's first passage.
fn holders(
    indexes: &[&Index],
    mut start: u32,
    keywords: &[Vec<String>],
    mean_length: f32,
) -> Holders {
    let (mut words, mut numbering) = (Vec::new(), Vec::new());
    for index in indexes {
        words.push(&index.words);
        numbering.push((start, index.contents.lengths.as_slice()));
        start += index.contents.lengths.len() as u32;
    }
    let mut holders = vec![Vec::new(); keywords.len()];
    let per_word = LENGTH_PENALTY / mean_length;
    Words::search(&words, keywords, |position, keyword, ordinals| {
        let Some(((start, lengths), holders)) =
            numbering.get(position).zip(holders.get_mut(keyword))
        else {
            return;
        };
        holders.extend(ordinals.chunk_by(u32::eq).filter_map(|run| {
            let (ordinal, count) = (*run.first()?, run.len() as f32);
            let length = 1.0 - LENGTH_PENALTY + per_word * *lengths.get(ordinal as usize)? as f32;
            Some((start + ordinal, count / (count + SATURATION * length)))
        }));
    });
    holders
}

/// The passages' scores, and each keyword's weight.
fn weigh(parts: &[Holders], keywords: usize, passages: usize) -> (WordScores, Vec<f32>) {
    let (mut scores, mut weights) = (vec![0.0; passages], Vec::new());
    let mut highest = f32::MIN_POSITIVE;
    for keyword in 0..keywords {
        let holders = parts.iter().filter_map(|part| part.get(keyword));
        let count: usize = holders.clone().map(Vec::len).sum();
        let weight = ((passages as f32 + PRIOR_PASSAGES + 1.0) / (count as f32 + 0.5)).ln();
        for (number, share) in holders.flatten() {
            if let Some(score) = scores.get_mut(*number as usize) {
                *score += weight * share;
                if *score > highest {
                    highest = *score;
                }
            }
        }
        weights.push(weight);
    }
    (WordScores { scores, highest }, weights)
}
