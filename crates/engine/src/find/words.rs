//! BM25. Its statistics come from the scope alone, so other files never change a result.

use std::sync::Arc;

use lazaret_store::Index;

use super::corpus::{Corpus, best};
use super::query::Query;
use crate::EngineError;
use crate::engine::blocking;

const SATURATION: f32 = 1.2;
const LENGTH_PENALTY: f32 = 0.6;
/// Passages that are imagined to lack every word. In a scope of two, no word would be rare.
const PRIOR_PASSAGES: f32 = 30.0;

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
    let keywords: Vec<_> = query.keywords.iter().map(|keyword| keyword.stems.clone()).collect();
    let (indexes, passages, mean_length) =
        (corpus.indexes.clone(), corpus.len(), corpus.mean_length);
    let (scores, weights) = blocking(move || {
        let (mut scores, mut weights) = (vec![0.0; passages], Vec::new());
        let mut holders = Vec::new();
        for stems in keywords {
            holders.clear();
            find_holders(&indexes, &stems, mean_length, &mut holders);
            let imagined = passages as f32 + PRIOR_PASSAGES;
            let weight = ((imagined + 1.0) / (holders.len() as f32 + 0.5)).ln();
            for (number, share) in &holders {
                if let Some(score) = scores.get_mut(*number as usize) {
                    *score += weight * share;
                }
            }
            weights.push(weight);
        }
        let highest = scores.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
        (WordScores { scores, highest }, weights)
    })
    .await?;
    query.keywords.iter_mut().zip(weights).for_each(|(keyword, weight)| keyword.weight = weight);
    Ok(scores)
}

/// Adds the number of each passage that has one of `stems`, with its share of the keyword's weight.
fn find_holders(
    indexes: &[Arc<Index>],
    stems: &[String],
    mean_length: f32,
    holders: &mut Vec<(u32, f32)>,
) {
    let mut start = 0;
    for Index { words, contents, .. } in indexes.iter().map(Arc::as_ref) {
        for run in words.occurrences(stems).chunk_by(u32::eq) {
            let Some(&ordinal) = run.first() else { continue };
            let Some(&length) = contents.lengths.get(ordinal as usize) else { continue };
            let length = 1.0 - LENGTH_PENALTY + LENGTH_PENALTY * length as f32 / mean_length;
            let count = run.len() as f32;
            holders.push((start + ordinal, count / (count + SATURATION * length)));
        }
        start += contents.lengths.len() as u32;
    }
}
