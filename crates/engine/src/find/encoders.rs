//! The encoders that the settings name, fetched and loaded when a question first needs them.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use lazaret_encode::{Embedder, EncodeError, Hub, Model, Reranker, Suite, Vocabulary};
use serde::Deserialize;
use tokio::sync::Mutex;

use super::language::Language;
use crate::engine::blocking;
use crate::{EngineError, Progress, Settings, Task};

/// After a failure, questions go without the encoders for this long.
const RETRY_AFTER: Duration = Duration::from_secs(300);

/// Which encoders search by meaning.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EncoderChoice {
    /// Other languages are searched by their words.
    #[default]
    English,
    Multilingual,
    /// Everything is searched by its words, and nothing is downloaded.
    Off,
}

pub(crate) struct Encoders {
    choice: EncoderChoice,
    embedder: Slot<Embedder>,
    /// That of the embedder in the settings' own folder.
    fingerprint: OnceLock<String>,
    reranker: Slot<Reranker>,
    /// Questions about the same sources take turns to build their vectors.
    pub(super) building: [Mutex<()>; 16],
}

struct Slot<T> {
    model: Model,
    folder: Option<PathBuf>,
    vocabulary: Arc<Vocabulary>,
    load: Load<T>,
    state: Mutex<State<T>>,
}

type Load<T> = fn(&Path, &Vocabulary) -> Result<T, EncodeError>;

enum State<T> {
    Untried,
    Loaded(Arc<T>),
    Failed(EncodeError, Instant),
}

impl Encoders {
    pub(crate) fn new(settings: &Settings) -> Self {
        let suite = match settings.encoders {
            EncoderChoice::Multilingual => Suite::MULTILINGUAL,
            EncoderChoice::English | EncoderChoice::Off => Suite::ENGLISH,
        };
        let folder = |name| settings.encoder_folder.as_ref().map(|folder| folder.join(name));
        let shared = Arc::default();
        Self {
            choice: settings.encoders,
            embedder: Slot::new(suite.embedder, folder("embedder"), &shared, Embedder::load),
            fingerprint: OnceLock::new(),
            reranker: Slot::new(suite.reranker, folder("reranker"), &shared, Reranker::load),
            building: Default::default(),
        }
    }

    pub(super) fn choice(&self) -> EncoderChoice {
        self.choice
    }

    pub(super) fn read(&self, language: Language) -> bool {
        match self.choice {
            EncoderChoice::English => language == Language::ENGLISH,
            EncoderChoice::Multilingual => true,
            EncoderChoice::Off => false,
        }
    }

    /// What vectors are stored under, so that those of two embedders never meet.
    pub(super) fn embedder_name(&self) -> String {
        let Some(folder) = &self.embedder.folder else { return self.embedder.model.commit.into() };
        if let Some(known) = self.fingerprint.get() {
            return known.clone();
        }
        // Weights that cannot be read make no vectors, and loading them says why.
        let Ok(found) = lazaret_encode::fingerprint(folder) else { return String::new() };
        self.fingerprint.get_or_init(|| found).clone()
    }

    pub(super) async fn embedder(&self, progress: &Progress) -> Result<Arc<Embedder>, EngineError> {
        self.embedder.get(progress).await
    }

    pub(super) async fn reranker(&self, progress: &Progress) -> Result<Arc<Reranker>, EngineError> {
        self.reranker.get(progress).await
    }

    /// Downloads what is missing, one model after the other so that there is one bar to watch.
    pub(super) async fn fetch(&self, progress: &Progress) -> Result<(), EngineError> {
        self.embedder.fetch(progress).await?;
        self.reranker.fetch(progress).await?;
        Ok(())
    }
}

impl<T: Send + Sync + 'static> Slot<T> {
    fn new(model: Model, folder: Option<PathBuf>, shared: &Arc<Vocabulary>, load: Load<T>) -> Self {
        // Nothing says that the models in the settings' own folder split text alike.
        let vocabulary = if folder.is_some() { Arc::default() } else { shared.clone() };
        Self { model, folder, vocabulary, load, state: Mutex::new(State::Untried) }
    }

    async fn fetch(&self, progress: &Progress) -> Result<(), EncodeError> {
        match &mut *self.state.lock().await {
            State::Loaded(_) => Ok(()),
            state => self.locate(state, progress).await.map(drop),
        }
    }

    async fn get(&self, progress: &Progress) -> Result<Arc<T>, EngineError> {
        let mut state = self.state.lock().await;
        if let State::Loaded(encoder) = &*state {
            return Ok(encoder.clone());
        }
        let folder = self.locate(&mut state, progress).await?;
        let (load, vocabulary) = (self.load, self.vocabulary.clone());
        let encoder = Arc::new(blocking(move || load(&folder, &vocabulary)).await??);
        *state = State::Loaded(encoder.clone());
        Ok(encoder)
    }

    /// The model's folder, once what it lacks is downloaded.
    async fn locate(
        &self,
        state: &mut State<T>,
        progress: &Progress,
    ) -> Result<PathBuf, EncodeError> {
        if let Some(folder) = &self.folder {
            return Ok(folder.clone());
        }
        if let State::Failed(error, when) = *state
            && when.elapsed() < RETRY_AFTER
        {
            return Err(error);
        }
        let report = |done, total| progress.report(Task::Downloading, done, total);
        Hub::from_env()?.fetch(&self.model, &report).await.inspect_err(|error| {
            report(0, 0);
            *state = State::Failed(*error, Instant::now());
        })
    }
}
