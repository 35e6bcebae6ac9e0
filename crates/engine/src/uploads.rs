//! Receives uploads, and queues them to be read.

use std::pin::pin;
use std::time::Duration;

use futures::{Stream, StreamExt};
use lazaret_read::Limit;
use lazaret_store::{CollectionId, Job, Principal, Role, Upload};
use secrecy::SecretString;

use crate::jobs::POLL;
use crate::{Engine, EngineError, Meter, Notice, NoticeKind, Progress, Refusal, Scope, counted};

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
        if self.store.unread_uploads(principal, None).await?
            >= self.settings.queues.uploads_for_a_user
        {
            return Err(EngineError::QueueFull);
        }
        if self.store.backlog(Job::Read).await? >= self.settings.queues.uploads {
            return Err(EngineError::Overloaded);
        }
        if lazaret_read::is_image_name(name) {
            self.spend_one(principal, Meter::Images).await?;
        }
        self.spend_one(principal, Meter::Uploads).await?;

        let mut draft = self.store.begin_upload().await?;
        let mut body = pin!(body.map(|chunk| chunk.map_err(|_| EngineError::Interrupted)));
        let silent = |_| EngineError::Interrupted;
        while let Some(chunk) =
            tokio::time::timeout(SILENCE_IN_AN_UPLOAD, body.next()).await.map_err(silent)?
        {
            let bytes = draft.write(chunk?.as_ref()).await?;
            self.settings.limits.check(Limit::FileMb, bytes).map_err(Refusal::from)?;
        }
        let sealed = match password {
            Some(password) => Some(self.seal(&draft.id.to_string(), &password).await?),
            None => None,
        };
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
}
