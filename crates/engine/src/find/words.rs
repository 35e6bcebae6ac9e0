//! BM25. Its statistics come from the scope alone, so other files never change a result.

use std::collections::BTreeMap;

use lazaret_store::StoreError;

use super::corpus::Corpus;
use super::query::Query;

const SATURATION: f32 = 1.2;
const LENGTH_PENALTY: f32 = 0.6;
/// Passages that are imagined to lack every word. In a scope of two, no word would be rare.
const PRIOR_PASSAGES: f32 = 30.0;

/// Each passage's score as a share of the best. It also gives the query's keywords their weights.
pub(super) async fn score(corpus: &Corpus<'_>, query: &mut Query) -> Result<Vec<f32>, StoreError> {
    let stems: Vec<_> = query.keywords.iter().flat_map(|keyword| keyword.stems.clone()).collect();
    let found = corpus.store.occurrences(corpus.principal, &corpus.revisions(), &stems).await?;
    let total_length: f64 = corpus.lengths.iter().copied().map(f64::from).sum();
    let mean_length = (total_length / corpus.len().max(1) as f64).max(1.0) as f32;
    let mut scores = vec![0.0; corpus.len()];
    for keyword in &mut query.keywords {
        let mut counts = BTreeMap::<usize, f32>::new();
        for (revision, ordinal) in keyword.stems.iter().filter_map(|stem| found.get(stem)).flatten()
        {
            if let Some(number) = corpus.number(*revision, *ordinal) {
                *counts.entry(number).or_default() += 1.0;
            }
        }
        let passages = corpus.len() as f32 + PRIOR_PASSAGES;
        keyword.weight = ((passages + 1.0) / (counts.len() as f32 + 0.5)).ln();
        for (number, count) in counts {
            if let Some((score, length)) = scores.get_mut(number).zip(corpus.lengths.get(number)) {
                let length = 1.0 - LENGTH_PENALTY + LENGTH_PENALTY * *length as f32 / mean_length;
                *score += keyword.weight * count / (count + SATURATION * length);
            }
        }
    }
    let best = scores.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
    scores.iter_mut().for_each(|score| *score /= best);
    Ok(scores)
}
