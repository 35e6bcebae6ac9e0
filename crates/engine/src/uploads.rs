//! Receives uploads, and reads them in the background.

use std::pin::pin;
use std::time::Duration;

use futures::{Stream, StreamExt};
use lazaret_read::Limit;
use lazaret_store::{
    ClaimedUpload, CollectionId, Origin, Principal, Role, Source, StoreError, Upload, UploadStage,
};
use secrecy::SecretString;

use crate::intake::files_at_once;
use crate::{
    Engine, EngineError, Incoming, Meter, Notice, NoticeKind, Progress, Refusal, Scope, counted,
};

/// How long a worker that has died keeps its upload from the others.
const HOLD: Duration = Duration::from_secs(15);
/// How often an idle worker looks for uploads that another replica took in.
const POLL: Duration = Duration::from_secs(1);
/// An upload that has outlived this many workers is taken to be what ends them.
const MOST_ATTEMPTS: i64 = 10;
const MOST_WAITING_FOR_ONE_USER: u64 = 10_000;
const WAIT_FOR_UPLOADS: Duration = Duration::from_secs(10);
const SILENCE_IN_AN_UPLOAD: Duration = Duration::from_secs(60);

impl Engine {
    /// Stores an upload as it arrives, and queues it to be read. `name` is only a label.
    pub async fn upload<Chunk: AsRef<[u8]>, E>(
        &self,
        principal: Principal,
        collection: CollectionId,
        name: &str,
        password: Option<SecretString>,
        body: impl Stream<Item = Result<Chunk, E>>,
    ) -> Result<Upload, EngineError> {
        self.store.collection(principal, collection, Role::Editor).await?;
        if self.store.unread_uploads(principal, None).await? >= MOST_WAITING_FOR_ONE_USER {
            return Err(EngineError::QueueFull);
        }
        if lazaret_read::is_image_name(name) {
            self.spend_one(principal, Meter::Images).await?;
        }
        self.spend_one(principal, Meter::Uploads).await?;

        let mut draft = self.store.begin_upload()?;
        let mut body = pin!(body.map(|chunk| chunk.map_err(|_| EngineError::Interrupted)));
        let silent = |_| EngineError::Interrupted;
        while let Some(chunk) =
            tokio::time::timeout(SILENCE_IN_AN_UPLOAD, body.next()).await.map_err(silent)?
        {
            let bytes = draft.write(chunk?.as_ref()).await?;
            self.settings.limits.check(Limit::FileMb, bytes).map_err(Refusal::from)?;
        }
        let sealed =
            password.map(|password| self.seal(&draft.id.to_string(), &password)).transpose()?;
        let upload = self.store.queue_upload(principal, collection, name, draft, sealed).await?;
        self.work_waiting.notify_waiters();
        Ok(upload)
    }

    /// [`Engine::scope_of`], once the caller's own uploads to these collections have been read.
    pub async fn scope_with_uploads(
        &self,
        principal: Principal,
        collections: &[CollectionId],
        progress: &Progress,
    ) -> Result<Scope, EngineError> {
        let deadline = tokio::time::Instant::now() + WAIT_FOR_UPLOADS;
        let unread = loop {
            let moved_on = self.work_waiting.notified();
            let unread = self.store.unread_uploads(principal, Some(collections)).await?;
            if unread == 0 || tokio::time::Instant::now() >= deadline {
                break unread;
            }
            drop(tokio::time::timeout(POLL, moved_on).await);
        };
        let mut scope = self.scope_of(principal, collections, progress).await?;
        if unread > 0 {
            let detail = format!(
                "left out {} that are still being read",
                counted(unread as usize, "upload")
            );
            scope.note(Notice::new(NoticeKind::Indexing, detail));
        }
        Ok(scope)
    }

    /// Reads and indexes uploads until it is dropped. What it held then passes to another worker.
    pub async fn work_on_uploads(&self) {
        // Embedding uses every core by itself, and must not hold up reading, which makes a file usable.
        let readers =
            (0..files_at_once()).map(|_| self.work(&[UploadStage::Queued, UploadStage::Reading]));
        futures::future::join_all(readers.chain([self.work(&[UploadStage::Indexing])])).await;
    }

    async fn work(&self, stages: &[UploadStage]) {
        loop {
            let waiting = self.work_waiting.notified();
            let worked = match self.store.claim_upload(stages, HOLD).await {
                Ok(Some(claimed)) => self.work_while_holding(&claimed).await.map(|()| true),
                Ok(None) => Ok(false),
                Err(error) => Err(error.into()),
            };
            match worked {
                Ok(true) => self.work_waiting.notify_waiters(),
                Ok(false) => drop(tokio::time::timeout(POLL, waiting).await),
                Err(error) => {
                    tracing::warn!(cause = %error, "an upload will be tried again");
                    tokio::time::sleep(POLL).await;
                }
            }
        }
    }

    async fn work_while_holding(&self, claimed: &ClaimedUpload) -> Result<(), EngineError> {
        let hold = async {
            loop {
                tokio::time::sleep(HOLD / 3).await;
                if let Err(StoreError::NotFound) = self.store.hold_upload(claimed, HOLD).await {
                    return Ok(());
                }
            }
        };
        tokio::select! {
            done = async { self.under_controls().await?.advance(claimed).await } => done,
            lost = hold => lost,
        }
    }

    async fn advance(&self, claimed: &ClaimedUpload) -> Result<(), EngineError> {
        let Upload { id, stage, source, .. } = claimed.upload;
        let failed = |cause: String| (UploadStage::Failed, None, Some(cause));
        let (stage, source, cause) = match stage {
            UploadStage::Indexing => {
                if claimed.attempts <= MOST_ATTEMPTS {
                    self.index_upload(claimed).await?;
                }
                (UploadStage::Ready, source, None)
            }
            _ if claimed.attempts > MOST_ATTEMPTS => {
                failed("reading it was interrupted too often".into())
            }
            _ => match self.read_upload(claimed).await {
                Ok(sources) => (UploadStage::Indexing, sources.first().map(|file| file.id), None),
                Err(EngineError::Store(StoreError::NotFound)) => {
                    failed("you may no longer add to this collection".into())
                }
                Err(error @ (EngineError::Refused(_) | EngineError::WrongKey)) => {
                    failed(error.to_string())
                }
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

    async fn index_upload(&self, claimed: &ClaimedUpload) -> Result<(), EngineError> {
        let Upload { collection, name, .. } = &claimed.upload;
        let mut scope = Scope::empty(claimed.principal);
        scope.add(self.store.files(claimed.principal, *collection, &[name]).await?);
        match self.index(&scope, &Progress::default()).await {
            // Questions go on by words alone, and say so.
            Ok(_) | Err(EngineError::Encoders(_)) => Ok(()),
            Err(error) => Err(error),
        }
    }
}
