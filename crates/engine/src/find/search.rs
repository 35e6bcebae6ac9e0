//! One question's way from a scope to hits and quotes.

use std::time::Duration;

use lazaret_guard::{RevisionId, Untrusted};
use lazaret_store::{Passage, Sentence};
use tokio::time::Instant;

use super::contender::{Contender, contenders, quote};
use super::corpus::{Corpus, Sparse};
use super::cover::Cover;
use super::encoders::{EncoderChoice, Encoders};
use super::language::Language;
use super::passages::SEARCHED_ROWS;
use super::query::Query;
use super::ranking::{self, Candidate, Scores};
use super::signals::{FITS, Fit, Signals};
use super::vectors::{Indexed, PATIENCE, Vectors};
use super::{glossary, quotes, wording, words};
use crate::engine::blocking;
use crate::{Engine, EngineError, Notice, NoticeKind, Progress, Scope, Work};

/// The sentences of this many passages compete to be quoted.
const QUOTED_PASSAGES: usize = 5;

/// Whether a question waits for vectors that are not built yet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Patience {
    #[default]
    Wait,
    Quick,
}

impl Patience {
    pub fn unless_quick(quick: bool) -> Self {
        if quick { Self::Quick } else { Self::Wait }
    }
}

#[derive(Clone, Debug)]
pub struct Hit {
    pub passage: Passage,
}

/// A table row or a sentence that answers, with the sentence before if it leans on that.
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
    pub explanation: Explanation,
}

/// What the quotes were chosen by.
#[derive(Clone, Debug, Default)]
pub struct Explanation {
    /// What tells whether the sources cover the question.
    pub cover: Signals,
    /// The sentences that competed, best first.
    pub sentences: Vec<(Quote, Signals)>,
    /// How long it took to have the candidates' text, before any was reranked.
    pub retrieval: Duration,
}

impl Patience {
    /// How many passages the cross-encoder reads, and then how many sentences.
    fn depth(self) -> (usize, usize) {
        match self {
            Self::Wait => (14, 12),
            Self::Quick => (6, 8),
        }
    }
}

impl Quote {
    pub fn new(passage: &Passage, sentence: &Sentence) -> Option<Self> {
        let text = passage.text.slice(sentence.range.clone())?;
        let is_header = wording::is_header(passage, text.expose());
        Some(Self {
            revision: passage.revision,
            text,
            heading: passage.heading.clone(),
            header: if is_header { Untrusted::default() } else { passage.header.clone() },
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
        patience: Patience,
        progress: &Progress,
    ) -> Result<Found, EngineError> {
        if query.trim().is_empty() {
            return Err(EngineError::EmptyQuestion);
        }
        let place = self.place_for(Work::Search, scope.principal()).await?;
        let is_hurried = place.waited_long && patience == Patience::Wait;
        let patience = if is_hurried { Patience::Quick } else { patience };
        let started = Instant::now();
        let corpus = Corpus::of(&self.store, scope).await?;
        let mut query = Query::new(query, &corpus.languages);
        let words = words::score(&corpus, &mut query).await?;
        let glossary = glossary::consult(&corpus, &mut query).await?;
        let scores = Scores { words, glossary, cosines: Sparse::new() };
        let encoders = &*self.encoders;
        let retrieval = Duration::ZERO;
        let mut search =
            Search { corpus, query, scores, encoders, top, patience, progress, started, retrieval };
        let mut found = search.run().await?;
        if is_hurried {
            let detail = "the server is busy, so the search was a quick one";
            found.notices.push(Notice::new(NoticeKind::Incomplete, detail));
        }
        found.explanation.retrieval = search.retrieval;
        found.notices.extend(search.corpus.rows_left_out().filter_map(|(revision, rows)| {
            let detail = format!(
                "only a table's first {SEARCHED_ROWS} rows are searched, which leaves out {rows}; \
                 `lazaret sql` reads them all"
            );
            Some(Notice::new(NoticeKind::LongTable, detail).about(&scope.source(revision)?.label))
        }));
        Ok(found)
    }
}

struct Search<'a> {
    corpus: Corpus<'a>,
    query: Query,
    scores: Scores,
    encoders: &'a Encoders,
    top: usize,
    patience: Patience,
    progress: &'a Progress,
    started: Instant,
    retrieval: Duration,
}

impl Search<'_> {
    async fn run(&mut self) -> Result<Found, EngineError> {
        if !self.suits_the_encoders().await? {
            return self.by_words().await;
        }
        match self.by_meaning().await {
            Err(error @ EngineError::Encoders(_)) => {
                let detail = format!("{error}; only the question's own words were searched for");
                let notices = vec![Notice::new(NoticeKind::WordsOnly, detail)];
                Ok(Found { notices, ..self.by_words().await? })
            }
            outcome => outcome,
        }
    }

    /// Encoders that don't know a language would spoil what its words find.
    async fn suits_the_encoders(&self) -> Result<bool, EngineError> {
        let known = self.corpus.languages.iter().filter(|each| self.encoders.read(**each)).count();
        if known == 0 || self.encoders.choice() == EncoderChoice::Multilingual {
            return Ok(known > 0);
        }
        if !self.query.may_be_english || known == self.corpus.languages.len() {
            return Ok(self.query.may_be_english);
        }
        let leader = self.corpus.fetch(&self.scores.words.best(1)).await?;
        Ok(leader.iter().all(|(_, passage)| {
            let language = Language::from_code(&passage.language);
            let matched = self.query.share(self.query.matches(passage.text.expose(), language));
            self.encoders.read(language) || matched < 0.5
        }))
    }

    async fn by_words(&mut self) -> Result<Found, EngineError> {
        self.scores.cosines.clear();
        let most = (2 * self.top).max(QUOTED_PASSAGES);
        let mut candidates = self.candidates(most, false).await?;
        ranking::sort(&mut candidates);
        let mut contenders = self.contenders(&candidates);
        quotes::sort(&mut contenders, &FITS.words.sentence);
        let found = conclude(&contenders, Cover::by_words(&contenders), &FITS.words);
        let ranked = candidates.len();
        Ok(Found { hits: self.hits(candidates, ranked), ..found })
    }

    async fn by_meaning(&mut self) -> Result<Found, EngineError> {
        self.encoders.fetch(self.progress).await?;
        let (passages, sentences) = self.patience.depth();
        let most = passages.max(self.top);
        let reranker = self.encoders.reranker(self.progress);
        let (_, (cosines, indexed)) = futures::try_join!(reranker, self.compare_vectors(most))?;
        self.scores.cosines = cosines;

        let mut candidates = self.candidates(most, true).await?;
        let reranked = passages.min(candidates.len());
        let (read, _) = candidates.split_at_mut(reranked);
        let texts = read.iter().map(|each| wording::whole(&each.passage, &self.query.text));
        let logits = self.rerank(texts.collect()).await?;
        read.iter_mut().zip(logits).for_each(|(candidate, logit)| candidate.logit = Some(logit));
        ranking::sort(read);

        let mut contenders = self.contenders(read);
        quotes::shortlist(&mut contenders, sentences);
        let texts = contenders.iter().map(|contender| contender.wording.clone());
        let logits = self.rerank(texts.collect()).await?;
        for (contender, logit) in contenders.iter_mut().zip(logits) {
            contender.signals.set("logit", logit);
        }
        quotes::sort(&mut contenders, &FITS.encoders.sentence);
        let Self { query, corpus, encoders, progress, .. } = &*self;
        let cover =
            Cover::by_meaning(query, read, &contenders, corpus.len(), encoders, progress).await?;
        let found = conclude(&contenders, cover, &FITS.encoders);
        let notices = unfinished(indexed);
        Ok(Found {
            hits: self.hits(candidates, reranked),
            notices: Vec::from_iter(notices),
            ..found
        })
    }

    async fn compare_vectors(&self, most: usize) -> Result<(Sparse, Indexed), EngineError> {
        let deadline = Instant::now() + PATIENCE;
        let mut vectors = Vectors::of(&self.corpus, self.encoders, self.progress).await?;
        if self.patience == Patience::Wait {
            vectors.build(&self.scores.words, Some(deadline)).await?;
        }
        let (depth, leaders) = (ranking::fused_depth(most), self.scores.leaders(most));
        Ok((vectors.cosines(&self.query.text, depth, &leaders).await?, vectors.indexed()))
    }

    async fn candidates(&mut self, most: usize, fill: bool) -> Result<Vec<Candidate>, EngineError> {
        let candidates = self.scores.candidates(&self.corpus, most, fill).await?;
        self.retrieval = self.started.elapsed();
        Ok(candidates)
    }

    async fn rerank(&self, texts: Vec<String>) -> Result<Vec<f32>, EngineError> {
        let reranker = self.encoders.reranker(self.progress).await?;
        let question = self.query.text.clone();
        Ok(blocking(move || reranker.score(&question, &texts)).await??)
    }

    fn contenders<'c>(&self, candidates: &'c [Candidate]) -> Vec<Contender<'c>> {
        contenders(&self.query, candidates.get(..QUOTED_PASSAGES).unwrap_or(candidates))
    }

    /// Only the first `ranked` candidates have scores that can be compared.
    fn hits(&self, mut candidates: Vec<Candidate>, ranked: usize) -> Vec<Hit> {
        ranking::spread_over_pages(candidates.split_at_mut(ranked).0);
        candidates.into_iter().take(self.top).map(|each| Hit { passage: each.passage }).collect()
    }
}

/// Quotes from sorted contenders, unless the sources don't cover the question.
fn conclude(
    contenders: &[Contender<'_>],
    Cover { covered, signals: cover }: Cover,
    fit: &Fit,
) -> Found {
    let explained = |each: &Contender<'_>| {
        Some((quote(each.passage, each.span.clone())?, each.signals.clone()))
    };
    Found {
        quotes: if covered { quotes::choose(contenders, &fit.sentence) } else { Vec::new() },
        explanation: Explanation {
            cover,
            sentences: contenders.iter().filter_map(explained).collect(),
            ..Explanation::default()
        },
        ..Found::default()
    }
}

fn unfinished(Indexed { vectors, waiting, .. }: Indexed) -> Option<Notice> {
    let detail = format!(
        "{waiting} of {} passages are not indexed by meaning yet, and were searched by their words; \
         each question indexes more, and `lazaret index` does the rest",
        vectors + waiting
    );
    (waiting > 0).then(|| Notice::new(NoticeKind::Indexing, detail))
}
