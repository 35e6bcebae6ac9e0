//! The engine's long-lived parts.

use std::sync::Arc;

use lazaret_read::Document;
use lazaret_store::{Blob, Principal, Source, Store, StoreError};
use tokio::sync::Notify;

use crate::answer::LazyModels;
use crate::controls::Live;
use crate::find::Encoders;
use crate::queues::Lines;
use crate::worker::Workers;
use crate::{EngineError, Settings};

/// The one object behind every door. Clones share everything.
#[derive(Clone)]
pub struct Engine {
    pub(crate) settings: Arc<Settings>,
    pub(crate) store: Store,
    pub(crate) workers: Arc<Workers>,
    pub(crate) fetcher: Arc<lazaret_fetch::Fetcher>,
    pub(crate) encoders: Arc<Encoders>,
    pub(crate) models: Arc<LazyModels>,
    pub(crate) live: Arc<Live>,
    /// Wakes the workers that read uploads.
    pub(crate) work_waiting: Arc<Notify>,
    /// Where a server's users wait for the processor.
    pub(crate) lines: Option<Arc<Lines>>,
}

impl Engine {
    /// Opens the data folder. Encoders and models wait until something needs them.
    pub async fn open(settings: Settings) -> Result<Self, EngineError> {
        let workers = Arc::new(Workers::new(&settings));
        let encoders = Arc::new(Encoders::new(&settings));
        let fetcher = Arc::new(settings.web.fetcher());
        let store = Store::open(&settings.home, settings.postgres(), settings.storage()).await?;
        let store = store.with_index_memory(settings.index_memory_mb.saturating_mul(1 << 20));
        Ok(Self {
            settings: Arc::new(settings),
            store,
            workers,
            fetcher,
            encoders,
            models: Arc::default(),
            live: Arc::default(),
            work_waiting: Arc::default(),
            lines: None,
        })
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// For what needs no decision but the store's own check of access.
    pub fn store(&self) -> &Store {
        &self.store
    }

    /// A source's whole document, hidden and flagged text included. Its review says what may be used.
    pub(crate) async fn document(
        &self,
        principal: Principal,
        source: &Source,
    ) -> Result<Document, EngineError> {
        let bytes = self.store.blob(principal, source.revision, Blob::Document).await?;
        let bytes = bytes.ok_or(StoreError::Damaged)?;
        Ok(blocking(move || postcard::from_bytes(&bytes)).await?.map_err(StoreError::from)?)
    }
}

/// Runs work that would hold up other requests on a thread of its own.
pub(crate) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, EngineError> {
    tokio::task::spawn_blocking(work).await.map_err(|_| EngineError::Internal)
}
