//! Whether the sources cover a question at all.

use lazaret_store::cosine;

use super::contender::Contender;
use super::encoders::Encoders;
use super::query::Query;
use super::ranking::Candidate;
use super::signals::{FITS, Signals};
use super::{vectors, wording};
use crate::{EngineError, Progress};

/// A passage with this logit is on the subject, and nothing more need be measured.
const CERTAIN_LOGIT: f32 = 3.0;
/// A table that the glossary led to is nearer the subject than its figures make it look.
const GLOSSARY_WEIGHT: f32 = 4.0;
/// The weights are fitted on about this many passages. Among fewer, a chance likeness is rarer.
const FITTED_PASSAGES: f32 = 300.0;
/// How much lower the bar can be, at the same rate of error, for each factor of e fewer.
const LENIENCY: f32 = 1.3;

pub(super) struct Cover {
    pub covered: bool,
    pub signals: Signals,
}

impl Cover {
    /// By how much of the question the best passage and sentence have in its own words.
    pub fn by_words(contenders: &[Contender<'_>]) -> Self {
        let signals = highest_of(contenders, ["passage_keywords", "related_words", "glossary"]);
        let evidence = FITS.words.cover.apply(&signals) + GLOSSARY_WEIGHT * signals.get("glossary");
        Self { covered: evidence >= 0.0, signals }
    }

    /// The cross-encoder doubts an answer in other words than the question's, so vectors are asked.
    pub async fn by_meaning(
        query: &Query,
        candidates: &[Candidate],
        contenders: &[Contender<'_>],
        passages_in_scope: usize,
        encoders: &Encoders,
        progress: &Progress,
    ) -> Result<Self, EngineError> {
        let mut signals = highest_of(contenders, ["logit", "glossary"]);
        signals.set("passage_logit", highest(candidates.iter().filter_map(|each| each.logit)));
        if signals.get("passage_logit") >= CERTAIN_LOGIT {
            signals.set("certain", true);
            return Ok(Self { covered: true, signals });
        }
        let passages = candidates.iter().take(3).map(|each| wording::whole(&each.passage, ""));
        let sentences = contenders.iter().take(6).map(|each| each.wording.clone());
        let passage_count = passages.len();
        let texts = [query.text.clone()].into_iter().chain(passages).chain(sentences).collect();
        let embedded = vectors::embed(encoders, texts, progress).await?;
        let (question, others) = embedded.split_first().ok_or(EngineError::Internal)?;
        let cosines: Vec<_> = others.iter().map(|other| cosine(question, other)).collect();
        let (of_passages, of_sentences) = cosines.split_at(passage_count);
        signals.set("passage_cosine", highest(of_passages.iter().copied()));
        signals.set("cosine", highest(of_sentences.iter().copied()));
        let evidence = FITS.encoders.cover.apply(&signals)
            + GLOSSARY_WEIGHT * signals.get("glossary")
            + LENIENCY * (FITTED_PASSAGES / passages_in_scope.max(1) as f32).ln().max(0.0);
        Ok(Self { covered: evidence >= 0.0, signals })
    }
}

fn highest_of<const N: usize>(contenders: &[Contender<'_>], names: [&'static str; N]) -> Signals {
    let mut signals = Signals::default();
    for name in names {
        signals.set(name, highest(contenders.iter().map(|each| each.signals.get(name))));
    }
    signals
}

fn highest(values: impl Iterator<Item = f32>) -> f32 {
    values.reduce(f32::max).unwrap_or(0.0)
}
