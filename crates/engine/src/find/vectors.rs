//! Builds passages' vectors as they are needed, and compares them with a question's.

use std::sync::Arc;
use std::time::Duration;

use foldhash::HashSet;
use lazaret_store::{Embedder, Index, NewVector, Seat, Sketches};
use serde::Serialize;
use tokio::time::{Instant, timeout_at};

use super::corpus::{Corpus, Sparse};
use super::encoders::{EncoderChoice, Encoders};
use super::language::Language;
use super::wording;
use super::words::WordScores;
use crate::engine::blocking;
use crate::{Engine, EngineError, Progress, Scope, Task};

/// How long a question waits for vectors that are not built yet.
pub(super) const PATIENCE: Duration = Duration::from_secs(10);
/// So many are built and stored at a time, and that is all that an interruption loses.
const BATCH_PASSAGES: usize = 96;

/// How many passages can be found by meaning.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Indexed {
    /// All passages. Each can be found by its words.
    pub passages: usize,
    /// Those that have a vector.
    pub vectors: usize,
    /// Those that have none yet, and will get one.
    pub waiting: usize,
}

/// The vectors that a corpus has so far.
pub(super) struct Vectors<'a> {
    corpus: &'a Corpus<'a>,
    encoders: &'a Encoders,
    progress: &'a Progress,
    embedder: Embedder,
    /// For each of the corpus's indexes, how many it should have, and those that it has.
    expected: Vec<usize>,
    sketches: Vec<Arc<Sketches>>,
}

impl<'a> Vectors<'a> {
    pub async fn of(
        corpus: &'a Corpus<'a>,
        encoders: &'a Encoders,
        progress: &'a Progress,
    ) -> Result<Self, EngineError> {
        let expected = |index: &Arc<Index>| embeddable(index, encoders).map(<[u32]>::len).sum();
        let expected = corpus.indexes.iter().map(expected).collect();
        let embedder = embedder(encoders);
        let mut vectors =
            Self { corpus, encoders, progress, embedder, expected, sketches: Vec::new() };
        vectors.refresh().await?;
        Ok(vectors)
    }

    /// Builds what is missing, the highest `promise` first, until the deadline if there is one.
    pub async fn build(
        &mut self,
        promise: &WordScores,
        deadline: Option<Instant>,
    ) -> Result<(), EngineError> {
        let Some((_, first, _)) = self.unfinished().next() else { return Ok(()) };
        let turns = &self.encoders.building;
        let turn =
            turns.get(first.revision.0 as usize % turns.len()).ok_or(EngineError::Internal)?;
        let _turn = match deadline {
            Some(deadline) => timeout_at(deadline, turn.lock()).await.ok(),
            None => Some(turn.lock().await),
        };
        self.refresh().await?;
        let mut missing = self.missing();
        missing.sort_by(|a, b| promise.of(*b).total_cmp(&promise.of(*a)));
        let total = missing.len() as u64;
        for (batch, done) in missing.chunks(BATCH_PASSAGES).zip((0..).step_by(BATCH_PASSAGES)) {
            if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                break;
            }
            self.progress.report(Task::Embedding, done, total);
            self.build_batch(batch).await?;
        }
        self.progress.report(Task::Embedding, total, total);
        self.refresh().await
    }

    /// The cosines with `question` of at least the `most` nearest passages, and of those in `also`.
    pub async fn cosines(
        &self,
        question: &str,
        most: usize,
        also: &[usize],
    ) -> Result<Sparse, EngineError> {
        // The embedder is not loaded until there is a vector to compare with.
        if self.indexed().vectors == 0 {
            return Ok(Sparse::new());
        }
        let question = embed(self.encoders, vec![question.into()], self.progress).await?.concat();
        let corpus @ Corpus { store, principal, .. } = self.corpus;
        let also = also.iter().filter_map(|number| corpus.seat(*number)).collect();
        let cosines = store.cosines(*principal, &self.sketches, &question, most, also).await?;
        let numbered = |(seat, cosine)| Some((corpus.number(seat)?, cosine));
        Ok(cosines.into_iter().filter_map(numbered).collect())
    }

    pub fn indexed(&self) -> Indexed {
        let vectors = self.sketches.iter().map(|sketches| sketches.ordinals().len()).sum();
        let waiting = self.expected.iter().sum::<usize>().saturating_sub(vectors);
        Indexed { passages: self.corpus.len(), vectors, waiting }
    }

    async fn refresh(&mut self) -> Result<(), EngineError> {
        let Corpus { store, principal, indexes, .. } = self.corpus;
        self.sketches = store.sketches(*principal, self.embedder, indexes, &self.expected).await?;
        Ok(())
    }

    /// The indexes that lack vectors: the position of each, and the ordinals that have one.
    fn unfinished(&self) -> impl Iterator<Item = (usize, &Index, &[u32])> {
        let each = self.corpus.indexes.iter().zip(&self.sketches).zip(&self.expected).enumerate();
        each.filter_map(|(position, ((index, sketches), expected))| {
            let built = sketches.ordinals();
            (built.len() < *expected).then_some((position, &**index, built))
        })
    }

    fn missing(&self) -> Vec<usize> {
        let mut numbers = Vec::new();
        for (position, index, built) in self.unfinished() {
            let built: HashSet<_> = built.iter().collect();
            let ordinals = embeddable(index, self.encoders).flatten();
            let seats = ordinals
                .filter(|it| !built.contains(it))
                .map(|&ordinal| Seat { position, ordinal });
            numbers.extend(seats.filter_map(|seat| self.corpus.number(seat)));
        }
        numbers
    }

    async fn build_batch(&self, numbers: &[usize]) -> Result<(), EngineError> {
        let corpus = self.corpus;
        let (mut places, mut texts) = (Vec::new(), Vec::new());
        for (number, passage) in corpus.fetch(numbers).await? {
            if let Some((index, ordinal)) = corpus.locate(number) {
                texts.push(wording::to_embed(&passage, index.contents.lengths.len()));
                places.push((index.clone(), ordinal));
            }
        }
        let embedded = places.into_iter().zip(embed(self.encoders, texts, self.progress).await?);
        let built: Vec<_> = embedded
            .map(|((index, ordinal), values)| NewVector { index, ordinal, values })
            .collect();
        Ok(corpus.store.add_vectors(corpus.principal, self.embedder, &built).await?)
    }
}

/// The ordinals that should have a vector, in each language that the encoders read.
fn embeddable<'a>(index: &'a Index, encoders: &Encoders) -> impl Iterator<Item = &'a [u32]> {
    let languages = index.contents.languages.iter();
    languages.filter(|(code, _)| encoders.read(Language::from_code(code))).map(|(_, it)| &**it)
}

/// The choice is part of the name, since it decides which passages have a vector.
fn embedder(encoders: &Encoders) -> Embedder {
    let reads_all = encoders.choice() == EncoderChoice::Multilingual;
    Embedder::named(&format!("{} {reads_all}", encoders.embedder_name()))
}

/// Vectors of a byte a dimension. Their scale is dropped, since only their direction counts.
pub(super) async fn embed(
    encoders: &Encoders,
    texts: Vec<String>,
    progress: &Progress,
) -> Result<Vec<Vec<i8>>, EngineError> {
    let embedder = encoders.embedder(progress).await?;
    let quantise = |vector: Vec<f32>| {
        let largest =
            vector.iter().fold(f32::MIN_POSITIVE, |largest, value| value.abs().max(largest));
        vector.iter().map(|value| (value / largest * 127.0).round() as i8).collect()
    };
    Ok(blocking(move || embedder.embed(&texts)).await??.into_iter().map(quantise).collect())
}

impl Engine {
    /// What this engine's vectors are stored under.
    pub fn embedder(&self) -> Embedder {
        embedder(&self.encoders)
    }

    /// Builds every vector that the sources in `scope` lack, however long that takes.
    pub async fn index(&self, scope: &Scope, progress: &Progress) -> Result<Indexed, EngineError> {
        self.index_for(scope, None, progress).await
    }

    /// [`Engine::index`], which starts no further batch once it has embedded for `time`.
    pub(crate) async fn index_for(
        &self,
        scope: &Scope,
        time: Option<Duration>,
        progress: &Progress,
    ) -> Result<Indexed, EngineError> {
        let corpus = Corpus::of(&self.store, scope).await?;
        let mut vectors = Vectors::of(&corpus, &self.encoders, progress).await?;
        if vectors.indexed().waiting > 0 {
            self.encoders.fetch(progress).await?;
            vectors.build(&WordScores::default(), time.map(|time| Instant::now() + time)).await?;
        }
        Ok(vectors.indexed())
    }
}
