//! Reads and embeds uploads. Any number of processes may do so: the database hands out the jobs.

use std::time::Duration;

use futures::FutureExt;
use lazaret_sandbox::Stop;
use lazaret_store::{ClaimedUpload, Job, Origin, Owners, StoreError, Upload};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use crate::intake::files_at_once;
use crate::worker::WorkerError;
use crate::{Engine, EngineError, Incoming, Progress, Refusal, Scope};

/// How often a process looks for what another has done.
pub(crate) const POLL: Duration = Duration::from_millis(500);
/// How long to wait before trying again what has failed.
const PAUSE: Duration = Duration::from_secs(2);
/// An upload that has outlived this many workers is taken to be what ends them.
const MOST_ATTEMPTS: i64 = 10;
/// A parser may be killed from outside, as when memory is short, so its file gets a few tries.
const MOST_PARSER_CRASHES: i64 = 3;
/// A long file is embedded for this long at a time, and then other users have their turns.
const SLICE: Duration = Duration::from_secs(3);

/// Ends when the process is to stop.
trait Stopping: Future<Output = ()> + Clone + Send + 'static {}

impl<F: Future<Output = ()> + Clone + Send + 'static> Stopping for F {}

impl Engine {
    /// Reads and embeds uploads until `stop` ends. What it holds then passes to another worker.
    pub async fn work_on_uploads(&self, stop: impl Future<Output = ()> + Send + 'static) {
        let stop = stop.shared();
        // Embedding uses every core by itself, and must not hold up reading, which makes a file usable.
        tokio::join!(
            self.dispatch(Job::Read, files_at_once(), stop.clone()),
            self.dispatch(Job::Embed, 1, stop),
        );
    }

    /// Runs `at_once` jobs, and one more for a user who has none, so that no one fills every place.
    async fn dispatch(&self, job: Job, at_once: usize, stop: impl Stopping) {
        let mut running = JoinSet::new();
        while stop.clone().now_or_never().is_none() {
            let (woken, mut pause) = (self.work_waiting.notified(), POLL);
            while running.try_join_next().is_some() {}
            if running.len() <= at_once {
                let owners = if running.len() < at_once { Owners::All } else { Owners::Unserved };
                match self.store.claim_upload(job, owners, self.hold()).await {
                    Ok(Some(claimed)) => {
                        running.spawn(self.clone().work(job, claimed, stop.clone()));
                        continue;
                    }
                    Ok(None) => {}
                    Err(error) => {
                        tracing::warn!(cause = %error, "no upload could be claimed");
                        pause = PAUSE;
                    }
                }
            }
            tokio::select! {
                () = stop.clone() => {}
                Some(_) = running.join_next() => {}
                _ = timeout(pause, woken) => {}
            }
        }
        while running.join_next().await.is_some() {}
    }

    fn hold(&self) -> Duration {
        Duration::from_secs(self.settings.queues.hold_seconds.get().into())
    }

    async fn work(self, job: Job, claimed: ClaimedUpload, stop: impl Stopping) {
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
        let working = async {
            let engine = self.under_controls().await?;
            match job {
                Job::Read => engine.read_upload(&claimed).await,
                Job::Embed => engine.embed_upload(&claimed).await,
            }
        };
        let outcome = tokio::select! {
            done = working => done,
            () = keep_holding => Ok(()),
            () = stop.clone() => return self.give_back(&claimed, Duration::ZERO, stop).await,
        };
        if let Err(error) = outcome {
            tracing::warn!(cause = %error, upload = %claimed.upload.id, "an upload will be tried again");
            // Any other failure counts as an attempt, and the hold runs out.
            if is_an_outage(&error) {
                self.give_back(&claimed, PAUSE, stop).await;
            }
        }
        self.work_waiting.notify_waiters();
    }

    /// It keeps trying, since what failed the job may fail this too.
    async fn give_back(&self, claimed: &ClaimedUpload, pause: Duration, stop: impl Stopping) {
        while let Err(error) = self.store.give_upload_back(claimed, pause).await
            && is_an_outage(&error.into())
            && timeout(PAUSE, stop.clone()).await.is_err()
        {}
    }

    async fn read_upload(&self, claimed: &ClaimedUpload) -> Result<(), EngineError> {
        let cause = match claimed.attempts {
            ..=MOST_ATTEMPTS => match self.read_and_store(claimed).await {
                Err(EngineError::Store(StoreError::NotFound)) => {
                    "you may no longer add to this collection".into()
                }
                Err(error) if is_final(&error, claimed.attempts) => error.to_string(),
                outcome => return outcome,
            },
            _ => "reading it was interrupted too often".into(),
        };
        Ok(self.store.finish_upload(claimed, Err(&cause)).await?)
    }

    async fn read_and_store(&self, claimed: &ClaimedUpload) -> Result<(), EngineError> {
        let Upload { id, collection, name, .. } = &claimed.upload;
        let sealed = claimed.sealed_password.as_ref();
        let incoming = Incoming {
            key: name.clone(),
            bytes: self.store.uploaded_bytes(claimed).await?,
            origin: Origin::Upload,
            content_type: None,
            password: sealed.map(|sealed| self.unseal(&id.to_string(), sealed)).transpose()?,
        };
        let stored = self.store.files(claimed.principal, *collection, &[name]).await?;
        let ready = self.prepare(claimed.principal, stored, move || Ok(incoming)).await??;
        let (file, typing) = ready.map(|ready| (ready.file, ready.typing)).unzip();
        self.store.store_upload(claimed, file).await?;
        for ahead in typing.unwrap_or_default() {
            self.keep_typed(claimed.principal, ahead).await?;
        }
        Ok(())
    }

    async fn embed_upload(&self, claimed: &ClaimedUpload) -> Result<(), EngineError> {
        // Where it cannot be embedded here, questions go on with what there is, and say so.
        if claimed.attempts <= MOST_ATTEMPTS {
            let Upload { collection, name, .. } = &claimed.upload;
            let mut scope = Scope::empty(claimed.principal);
            scope.add(self.store.files(claimed.principal, *collection, &[name]).await?);
            match self.index_for(&scope, Some(SLICE), &Progress::default()).await {
                Ok(indexed) if indexed.waiting > 0 => {
                    return Ok(self.store.give_upload_back(claimed, Duration::ZERO).await?);
                }
                Ok(_) | Err(EngineError::Encoders(_)) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(self.store.finish_upload(claimed, Ok(())).await?)
    }
}

/// Whether the fault is the installation's, so that the upload waits for as long as it lasts.
fn is_an_outage(error: &EngineError) -> bool {
    use StoreError::{Busy, DiskFull, Folder, Postgres, Storage, Unreachable};
    matches!(
        error,
        EngineError::Store(Busy | DiskFull | Folder(_) | Postgres(_) | Storage(_) | Unreachable)
    )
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
