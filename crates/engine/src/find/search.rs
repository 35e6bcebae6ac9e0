//! Ranks the passages in a scope, and picks the sentences that answer.

#![expect(
    clippy::disallowed_methods,
    reason = "ranking reads text, and nothing here generates any"
)]

use std::cmp::Reverse;

use lazaret_guard::{RevisionId, Untrusted};
use lazaret_store::{Passage, Sentence};

use super::terms::terms;
use crate::{Engine, EngineError, Notice, Progress, Scope};

const MOST_QUOTES: usize = 3;

/// Whether a question waits for vectors that are not built yet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Patience {
    #[default]
    Wait,
    Quick,
}

#[derive(Clone, Debug)]
pub struct Hit {
    pub passage: Passage,
}

/// A sentence or table row that answers.
#[derive(Clone, Debug)]
pub struct Quote {
    pub revision: RevisionId,
    pub text: Untrusted,
    pub heading: Untrusted,
    /// A table row's header. Empty for prose.
    pub header: Untrusted,
    pub sentence: Sentence,
}

#[derive(Clone, Debug, Default)]
pub struct Found {
    /// Best first.
    pub hits: Vec<Hit>,
    /// Best first. None, when the sources don't cover the question.
    pub quotes: Vec<Quote>,
    pub notices: Vec<Notice>,
}

impl Quote {
    pub fn new(passage: &Passage, sentence: &Sentence) -> Option<Self> {
        Some(Self {
            revision: passage.revision,
            text: passage.text.slice(sentence.range.clone())?,
            heading: passage.heading.clone(),
            header: passage.header.clone(),
            sentence: sentence.clone(),
        })
    }
}

impl Engine {
    /// The `top` passages for `query`, from every source in `scope`, held ones included.
    pub async fn find(
        &self,
        scope: &Scope,
        query: &str,
        top: usize,
        _patience: Patience,
        _progress: &Progress,
    ) -> Result<Found, EngineError> {
        if query.trim().is_empty() {
            return Err(EngineError::EmptyQuestion);
        }
        let wanted = terms(query);
        let passages =
            self.store.search_words(scope.principal(), &scope.revisions(), &wanted, top).await?;
        let mut quotes: Vec<_> = passages
            .iter()
            .flat_map(|passage| passage.sentences.iter().filter_map(|s| Quote::new(passage, s)))
            .collect();
        quotes.sort_by_cached_key(|quote| {
            let present = terms(quote.text.expose());
            Reverse(wanted.iter().filter(|term| present.contains(term)).count())
        });
        quotes.truncate(MOST_QUOTES);
        let hits = passages.into_iter().map(|passage| Hit { passage }).collect();
        Ok(Found { hits, quotes, notices: Vec::new() })
    }
}
