//! Builds passages' vectors as they are needed, and compares them with a question's.

use std::time::Duration;

use lazaret_store::NewVector;
use serde::Serialize;
use tokio::time::{Instant, timeout_at};

use super::corpus::Corpus;
use super::encoders::Encoders;
use super::wording;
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

/// One question's use of the vectors.
pub(super) struct Vectors<'a> {
    corpus: &'a Corpus<'a>,
    encoders: &'a Encoders,
    progress: &'a Progress,
    question: Option<&'a str>,
    question_vector: Option<Vec<i8>>,
    /// Each passage's cosine with the question, where it has a vector.
    pub cosines: Vec<Option<f32>>,
}

impl<'a> Vectors<'a> {
    /// Compares `question` with the vectors that are ready.
    pub async fn compare(
        corpus: &'a Corpus<'a>,
        encoders: &'a Encoders,
        question: Option<&'a str>,
        progress: &'a Progress,
    ) -> Result<Self, EngineError> {
        let cosines = vec![None; corpus.len()];
        let mut vectors =
            Self { corpus, encoders, progress, question, question_vector: None, cosines };
        vectors.scan().await?;
        Ok(vectors)
    }

    /// Builds what is missing, the highest `promise` first, until the deadline if there is one.
    pub async fn build(
        &mut self,
        promise: &[f32],
        deadline: Option<Instant>,
    ) -> Result<(), EngineError> {
        let Some((first, _)) = self.missing().first().and_then(|first| self.corpus.locate(*first))
        else {
            return Ok(());
        };
        let turns = &self.encoders.building;
        let turn =
            turns.get(first.revision.0 as usize % turns.len()).ok_or(EngineError::Internal)?;
        let _turn = match deadline {
            Some(deadline) => timeout_at(deadline, turn.lock()).await.ok(),
            None => Some(turn.lock().await),
        };
        self.scan().await?;
        let mut missing = self.missing();
        let promise = |number: &usize| promise.get(*number).copied().unwrap_or(0.0);
        missing.sort_by(|a, b| promise(b).total_cmp(&promise(a)));
        let total = missing.len() as u64;
        for (batch, done) in missing.chunks(BATCH_PASSAGES).zip((0..).step_by(BATCH_PASSAGES)) {
            if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                break;
            }
            self.progress.report(Task::Embedding, done, total);
            self.build_batch(batch).await?;
        }
        self.progress.report(Task::Embedding, total, total);
        Ok(())
    }

    pub fn indexed(&self) -> Indexed {
        let vectors = self.cosines.iter().flatten().count();
        Indexed { passages: self.corpus.len(), vectors, waiting: self.missing().len() }
    }

    fn missing(&self) -> Vec<usize> {
        let mut numbers = self.corpus.embeddable(|language| self.encoders.read(language));
        numbers.retain(|number| self.cosines.get(*number) == Some(&None));
        numbers
    }

    async fn scan(&mut self) -> Result<(), EngineError> {
        let Corpus { store, principal, .. } = *self.corpus;
        let name = self.encoders.embedder_name();
        for pack in store.vectors(principal, &self.corpus.revisions(), &name).await? {
            self.embed_question().await?;
            for (ordinal, vector) in pack.iter() {
                self.note(self.corpus.number(pack.revision, ordinal), vector);
            }
        }
        Ok(())
    }

    async fn build_batch(&mut self, numbers: &[usize]) -> Result<(), EngineError> {
        let corpus = self.corpus;
        let (mut places, mut texts) = (Vec::new(), Vec::new());
        for (number, passage) in corpus.fetch(numbers).await? {
            if let Some((index, ordinal)) = corpus.locate(number) {
                texts.push(wording::to_embed(&passage, index.contents.lengths.len()));
                places.push((number, index.id, ordinal));
            }
        }
        self.embed_question().await?;
        let mut built = Vec::new();
        let embedded = embed(self.encoders, texts, self.progress).await?;
        for ((number, index, ordinal), values) in places.into_iter().zip(embedded) {
            self.note(Some(number), &values);
            built.push(NewVector { index, ordinal, values });
        }
        Ok(corpus
            .store
            .add_vectors(corpus.principal, &self.encoders.embedder_name(), built)
            .await?)
    }

    /// The embedder is not loaded until there is a vector to compare with.
    async fn embed_question(&mut self) -> Result<(), EngineError> {
        if let (Some(question), None) = (self.question, &self.question_vector) {
            let vectors = embed(self.encoders, vec![question.into()], self.progress).await?;
            self.question_vector = vectors.into_iter().next();
        }
        Ok(())
    }

    fn note(&mut self, number: Option<usize>, vector: &[i8]) {
        if let Some(slot) = number.and_then(|number| self.cosines.get_mut(number)) {
            *slot = Some(cosine(self.question_vector.as_deref().unwrap_or_default(), vector));
        }
    }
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

pub(super) fn cosine(one: &[i8], other: &[i8]) -> f32 {
    let dot = |a: &[i8], b: &[i8]| {
        a.iter().zip(b).map(|(a, b)| i32::from(*a) * i32::from(*b)).sum::<i32>() as f32
    };
    dot(one, other) / (dot(one, one) * dot(other, other)).sqrt().max(1.0)
}

impl Engine {
    /// Builds every vector that the sources in `scope` lack, however long that takes.
    pub async fn index(&self, scope: &Scope, progress: &Progress) -> Result<Indexed, EngineError> {
        self.index_until(scope, None, progress).await
    }

    /// [`Engine::index`], which starts no further batch after `deadline`.
    pub(crate) async fn index_until(
        &self,
        scope: &Scope,
        deadline: Option<Instant>,
        progress: &Progress,
    ) -> Result<Indexed, EngineError> {
        let corpus = Corpus::of(&self.store, scope).await?;
        let mut vectors = Vectors::compare(&corpus, &self.encoders, None, progress).await?;
        if vectors.indexed().waiting > 0 {
            self.encoders.fetch(progress).await?;
            vectors.build(&[], deadline).await?;
        }
        Ok(vectors.indexed())
    }
}
