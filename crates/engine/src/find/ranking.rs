//! From several scores for each passage to one order.

use foldhash::HashMap;
use lazaret_store::{Passage, StoreError};

use super::corpus::{Corpus, Sparse, best};
use super::words::WordScores;

/// Small, so that the first few of each ranking get through, even if the others miss them.
const FUSION_OFFSET: f32 = 4.0;
/// What each score is worth beside the cross-encoder's logit, which alone misjudges tables.
const WORDS_WEIGHT: f32 = 4.0;
const COSINE_WEIGHT: f32 = 8.0;
const GLOSSARY_WEIGHT: f32 = 8.0;
/// What a hit loses for each better one from the same page.
const SAME_PAGE_PENALTY: f32 = 6.0;

/// The scores of the passages in a corpus.
pub(super) struct Scores {
    pub words: WordScores,
    /// By the glossary's words, a list for each of its entries that the question names.
    pub glossary: Vec<Sparse>,
    /// Of the nearest passages, and of the [`Scores::leaders`].
    pub cosines: Sparse,
}

#[derive(Clone)]
pub(super) struct Candidate {
    pub passage: Passage,
    pub words: f32,
    pub glossary: f32,
    pub cosine: f32,
    /// The cross-encoder's, once it has read the passage.
    pub logit: Option<f32>,
}

/// How far down each ranking is looked, to choose `most` candidates.
pub(super) fn fused_depth(most: usize) -> usize {
    most.max(50)
}

impl Scores {
    /// The passages that their words alone may bring among `most` candidates.
    pub fn leaders(&self, most: usize) -> Vec<usize> {
        let by_glossary = self.glossary.iter().flat_map(Sparse::keys).copied();
        self.words.best(fused_depth(most)).into_iter().chain(by_glossary).collect()
    }

    /// The `most` best passages, by reciprocal rank fusion. `fill` adds some that match in no way.
    pub async fn candidates(
        &self,
        corpus: &Corpus<'_>,
        most: usize,
        fill: bool,
    ) -> Result<Vec<Candidate>, StoreError> {
        let entry_weight = (self.glossary.len() as f32).sqrt().recip() * 0.9;
        let depth = fused_depth(most);
        let ranking = |scores: &Sparse| best(scores.clone(), depth);
        let glossary = self.glossary.iter().map(|scores| (ranking(scores), entry_weight));
        let rankings = [(self.words.best(depth), 1.0), (ranking(&self.cosines), 1.0)];
        let fillers = (0..corpus.len()).take(if fill { most } else { 0 });
        let mut fused: Sparse = fillers.map(|number| (number, f32::MIN_POSITIVE)).collect();
        for (ranking, weight) in rankings.into_iter().chain(glossary) {
            for (rank, number) in ranking.into_iter().enumerate() {
                *fused.entry(number).or_default() += weight / (FUSION_OFFSET + rank as f32);
            }
        }
        let numbers = best(fused, most);
        // A passage without a vector is taken to be as close as the others are on average.
        let known: Vec<_> = numbers.iter().filter_map(|number| self.cosines.get(number)).collect();
        let usual = known.iter().copied().sum::<f32>() / known.len().max(1) as f32;
        let candidate = |(number, passage): (usize, Passage)| {
            let glossary = self.glossary.iter().filter_map(|scores| scores.get(&number));
            Candidate {
                passage,
                words: self.words.of(number),
                glossary: glossary.map(|score| score.powi(2)).fold(0.0, f32::max),
                cosine: self.cosines.get(&number).copied().unwrap_or(usual),
                logit: None,
            }
        };
        Ok(corpus.fetch(&numbers).await?.into_iter().map(candidate).collect())
    }
}

impl Candidate {
    pub fn score(&self) -> f32 {
        self.logit.unwrap_or(0.0)
            + WORDS_WEIGHT * self.words
            + COSINE_WEIGHT * self.cosine
            + GLOSSARY_WEIGHT * self.glossary
    }
}

pub(super) fn sort(candidates: &mut [Candidate]) {
    candidates.sort_by(|a, b| b.score().total_cmp(&a.score()));
}

/// Reorders sorted candidates, so that the first few show more pages than one.
pub(super) fn spread_over_pages(candidates: &mut [Candidate]) {
    let mut better = HashMap::<_, f32>::default();
    let mut lowered: Vec<_> = candidates
        .iter()
        .map(|candidate| {
            let Passage { revision, sentences, .. } = &candidate.passage;
            let page = sentences.first().and_then(|sentence| sentence.place.page());
            let count = page.map(|page| better.entry((*revision, page)).or_default());
            let before = count.map_or(0.0, |count| std::mem::replace(count, *count + 1.0));
            (candidate.score() - SAME_PAGE_PENALTY * before, candidate.clone())
        })
        .collect();
    lowered.sort_by(|a, b| b.0.total_cmp(&a.0));
    candidates.iter_mut().zip(lowered).for_each(|(slot, (_, candidate))| *slot = candidate);
}
