//! Which of the contending sentences are quoted.

use std::ops::Range;

use super::contender::{Contender, adjoins, quote, text_of};
use super::passages::size;
use super::search::Quote;
use super::signals::{FITS, Weights};

const MOST_SENTENCES: usize = 3;
/// A further sentence is quoted if its score is this near the best. Scores are log odds.
const RUNNER_UP_MARGIN: f32 = 1.5;
/// The same for a runner-up beside the best, which is read with it as one quote.
const NEIGHBOUR_MARGIN: f32 = 3.0;
const MOST_JOINED_SIZE: usize = 600;

// The question sets have no headings and no tables, so these weights are set by hand.
const LABEL_WEIGHT: f32 = -5.0;
const GLOSSARY_WEIGHT: f32 = 3.0;
const GLOSSARY_ROW_WEIGHT: f32 = 10.0;
/// What the passage's logit is worth beside a sentence's words, before that has a logit of its own.
const PASSAGE_LOGIT_WEIGHT: f32 = 0.7;

fn score(Contender { signals, .. }: &Contender<'_>, weights: &Weights) -> f32 {
    weights.apply(signals)
        + LABEL_WEIGHT * signals.get("label")
        + GLOSSARY_WEIGHT * signals.get("glossary")
        + GLOSSARY_ROW_WEIGHT * signals.get("glossary_row")
}

fn sort_by(contenders: &mut [Contender<'_>], score: impl Fn(&Contender<'_>) -> f32) {
    contenders.sort_by_cached_key(|contender| (-1e4 * score(contender)) as i64);
}

pub(super) fn sort(contenders: &mut [Contender<'_>], weights: &Weights) {
    sort_by(contenders, |contender| score(contender, weights));
}

/// Keeps those that are worth the cross-encoder's time.
pub(super) fn shortlist(contenders: &mut Vec<Contender<'_>>, most: usize) {
    sort_by(contenders, |contender| {
        let passage_logit = contender.signals.get("passage_logit");
        score(contender, &FITS.words.sentence) + PASSAGE_LOGIT_WEIGHT * passage_logit
    });
    contenders.truncate(most);
}

/// The best of sorted contenders, and those that come close to it. Nothing is quoted twice.
pub(super) fn choose(contenders: &[Contender<'_>], weights: &Weights) -> Vec<Quote> {
    let Some((best, others)) = contenders.split_first() else { return Vec::new() };
    let within = |margin: f32| {
        let least = score(best, weights) - margin;
        others.iter().take_while(move |other| score(other, weights) >= least)
    };
    let joined = within(NEIGHBOUR_MARGIN).take(2).find_map(|other| join(best, other));
    let first = (best.passage, joined.unwrap_or(best.span.clone()));
    let runners_up = within(RUNNER_UP_MARGIN).map(|other| (other.passage, other.span.clone()));
    let (mut quoted, mut quotes) = (Vec::new(), Vec::new());
    for (passage, span) in [first].into_iter().chain(runners_up) {
        let texts: Vec<_> = span.clone().map(|index| text_of(passage, index)).collect();
        let fits = quoted.len() + texts.len() <= MOST_SENTENCES;
        if fits && !texts.iter().any(|text| quoted.contains(text)) {
            quoted.extend(texts);
            quotes.extend(quote(passage, span));
        }
    }
    quotes
}

/// The span of both, if they stand together and are short enough to read as one.
fn join(one: &Contender<'_>, other: &Contender<'_>) -> Option<Range<usize>> {
    let passage = one.passage;
    let span = one.span.start.min(other.span.start)..one.span.end.max(other.span.end);
    let together = std::ptr::eq(passage, other.passage)
        && span.len() <= MOST_SENTENCES.min(one.span.len() + other.span.len())
        && (span.start..span.end - 1).all(|index| adjoins(passage, index));
    let length: usize = span.clone().map(|index| size(text_of(passage, index))).sum();
    (together && length <= MOST_JOINED_SIZE).then_some(span)
}
