//! Reads and embeds uploads. Any number of processes may do so: the database hands out the jobs.

use std::time::Duration;

use futures::FutureExt;
use lazaret_sandbox::Stop;
use lazaret_store::{ClaimedUpload, Origin, Source, StoreError, Upload, UploadStage};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, timeout};

use crate::intake::files_at_once;
use crate::worker::WorkerError;
use crate::{Engine, EngineError, Incoming, Progress, Refusal, Scope};

/// How often a process looks for what another has done.
pub(crate) const POLL: Duration = Duration::from_millis(500);
/// An upload that has outlived this many workers is taken to be what ends them.
const MOST_ATTEMPTS: i64 = 10;
/// A parser may be killed from outside, as when memory is short, so its file gets a few tries.
const MOST_PARSER_CRASHES: i64 = 3;
/// A long file is embedded for this long at a time, and then other users have their turns.
const SLICE: Duration = Duration::from_secs(3);

impl Engine {
    /// Reads and embeds uploads until `stop` ends. What it holds then passes to another worker.
    pub async fn work_on_uploads(&self, stop: impl Future<Output = ()> + Send + 'static) {
        let stop = stop.shared();
        // Embedding uses every core by itself, and must not hold up reading, which makes a file usable.
        let reading = &[UploadStage::Queued, UploadStage::Reading];
        tokio::join!(
            self.dispatch(reading, files_at_once(), stop.clone()),
            self.dispatch(&[UploadStage::Indexing], 1, stop),
        );
    }

    async fn dispatch(
        &self,
        stages: &[UploadStage],
        at_once: usize,
        stop: impl Future<Output = ()> + Clone + Send + 'static,
    ) {
        let mut running = JoinSet::new();
        while stop.clone().now_or_never().is_none() {
            let woken = self.work_waiting.notified();
            while running.try_join_next().is_some() {}
            if running.len() < at_once {
                match self.store.claim_upload(stages, self.hold()).await {
                    Ok(Some(claimed)) => {
                        running.spawn(self.clone().work(claimed, stop.clone()));
                        continue;
                    }
                    Ok(None) => {}
                    Err(error) => tracing::warn!(cause = %error, "no upload could be claimed"),
                }
            }
            tokio::select! {
                () = stop.clone() => {}
                Some(_) = running.join_next() => {}
                _ = timeout(POLL, woken) => {}
            }
        }
        while running.join_next().await.is_some() {}
    }

    fn hold(&self) -> Duration {
        Duration::from_secs(self.settings.queues.hold_seconds.get().into())
    }

    async fn work(self, claimed: ClaimedUpload, stop: impl Future<Output = ()>) {
        let keep_holding = async {
            loop {
                sleep(self.hold() / 3).await;
                if let Err(StoreError::NotFound) =
                    self.store.hold_upload(&claimed, self.hold()).await
                {
                    break;
                }
            }
        };
        let outcome = tokio::select! {
            done = async { self.under_controls().await?.advance(&claimed).await } => done,
            () = keep_holding => Ok(()),
            () = stop => Ok(()),
        };
        if let Err(error) = outcome {
            tracing::warn!(cause = %error, upload = %claimed.upload.id, "an upload will be tried again");
        }
        self.work_waiting.notify_waiters();
    }

    async fn advance(&self, claimed: &ClaimedUpload) -> Result<(), EngineError> {
        let Upload { id, stage, source, .. } = claimed.upload;
        let failed = |cause: String| (UploadStage::Failed, None, Some(cause));
        let (stage, source, cause) = match stage {
            UploadStage::Indexing if claimed.attempts <= MOST_ATTEMPTS => {
                (self.embed_upload(claimed).await?, source, None)
            }
            UploadStage::Indexing => (UploadStage::Ready, source, None),
            _ if claimed.attempts > MOST_ATTEMPTS => {
                failed("reading it was interrupted too often".into())
            }
            _ => match self.read_upload(claimed).await {
                Ok(sources) => (UploadStage::Indexing, sources.first().map(|file| file.id), None),
                Err(EngineError::Store(StoreError::NotFound)) => {
                    failed("you may no longer add to this collection".into())
                }
                Err(error) if is_final(&error, claimed.attempts) => failed(error.to_string()),
                Err(error) => return Err(error),
            },
        };
        tracing::debug!(upload = %id, ?stage, "an upload moved on");
        Ok(self.store.advance_upload(claimed, stage, source, cause.as_deref()).await?)
    }

    async fn read_upload(&self, claimed: &ClaimedUpload) -> Result<Vec<Source>, EngineError> {
        let Upload { id, collection, name, .. } = &claimed.upload;
        let sealed = claimed.sealed_password.as_ref();
        let incoming = Incoming {
            key: name.clone(),
            bytes: self.store.uploaded_bytes(claimed).await?,
            origin: Origin::Upload,
            content_type: None,
            password: sealed.map(|sealed| self.unseal(&id.to_string(), sealed)).transpose()?,
        };
        Ok(self.add(claimed.principal, *collection, incoming).await??)
    }

    /// Embeds for one slice of time, and returns the stage that the upload is then at.
    async fn embed_upload(&self, claimed: &ClaimedUpload) -> Result<UploadStage, EngineError> {
        let Upload { collection, name, .. } = &claimed.upload;
        let mut scope = Scope::empty(claimed.principal);
        scope.add(self.store.files(claimed.principal, *collection, &[name]).await?);
        match self.index_until(&scope, Some(Instant::now() + SLICE), &Progress::default()).await {
            Ok(indexed) if indexed.waiting > 0 => Ok(UploadStage::Indexing),
            // Without encoders, questions go on by words alone, and say so.
            Ok(_) | Err(EngineError::Encoders(_)) => Ok(UploadStage::Ready),
            Err(error) => Err(error),
        }
    }
}

/// Whether reading the file again would only fail again.
fn is_final(error: &EngineError, attempts: i64) -> bool {
    match error {
        EngineError::Refused(Refusal::Unread(WorkerError::Stopped(
            Stop::Crashed | Stop::NotStarted(_),
        ))) => attempts >= MOST_PARSER_CRASHES,
        error => matches!(error, EngineError::Refused(_) | EngineError::Key(_)),
    }
}
