//! Takes files in: parses, screens, stores and indexes each one that is new or has changed.

#![expect(clippy::disallowed_methods, reason = "a file's name decides how it is read")]

mod local;
mod prepare;

use std::collections::HashMap;
use std::pin::pin;
use std::time::{Duration, Instant};

use futures::future::join;
use futures::{StreamExt, stream};
use lazaret_guard::Untrusted;
use lazaret_read::{PARSER_VERSION, ReadError};
use lazaret_store::{Blob, CollectionId, Origin, Principal, Source, StoreError};
use secrecy::SecretString;

pub(crate) use local::LocalFile;
pub use local::LocalFiles;
use prepare::Ready;
pub(crate) use prepare::{Part, flatten};

use crate::engine::blocking;
use crate::worker::{WorkerError, cores};
use crate::{Engine, EngineError, Notice, NoticeKind, Progress, Scope, Task};

/// A batch ends at the first of these. They bound memory, and the work that an interruption loses.
const FILES_PER_COMMIT: usize = 128;
const BYTES_PER_COMMIT: usize = 16 << 20;
const TIME_PER_COMMIT: Duration = Duration::from_secs(1);

/// A file's bytes, and what is known of where they came from.
pub struct Incoming {
    /// What the file is known by in its collection. Its end is the name that tells its type.
    pub key: String,
    pub bytes: Vec<u8>,
    pub origin: Origin,
    /// Opens an encrypted PDF. It is not kept.
    pub password: Option<SecretString>,
    /// A web server's word on the type, which counts in place of the name.
    pub content_type: Option<String>,
}

/// Why a file did not become a source.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("there is no such file or folder")]
    Missing,
    #[error("this is not a regular file")]
    NotAFile,
    #[error("it cannot be opened: {0}")]
    Unopened(std::io::ErrorKind),
    #[error(transparent)]
    Unread(#[from] WorkerError),
    #[error("it was not fetched: {0}")]
    Unfetched(#[from] lazaret_fetch::FetchError),
    #[error("the web is turned off here; web.enabled turns it on")]
    WebOff,
}

impl From<ReadError> for Refusal {
    fn from(error: ReadError) -> Self {
        Self::Unread(error.into())
    }
}

impl From<std::io::Error> for Refusal {
    fn from(error: std::io::Error) -> Self {
        match error.kind() {
            std::io::ErrorKind::NotFound => Self::Missing,
            kind => Self::Unopened(kind),
        }
    }
}

/// What is to be stored for one file: nothing, if it is stored already.
type Prepared = Result<Option<Ready>, Refusal>;

/// How many files are read at once: one more than the cores, as each also waits on its worker.
pub(crate) fn files_at_once() -> usize {
    cores() + 1
}

impl Engine {
    /// Brings the store up to date with the files on disk. The scope holds those and nothing else.
    pub async fn take_in(
        &self,
        principal: Principal,
        collection: CollectionId,
        local: LocalFiles,
        progress: &Progress,
    ) -> Result<Scope, EngineError> {
        let mut scope = Scope::empty(principal);
        local.notices().into_iter().for_each(|notice| scope.note(notice));
        let keys: Vec<_> = local.files.iter().map(|file| file.key.as_str()).collect();
        let mut stored = by_file(self.store.files(principal, collection, &keys).await?);

        let jobs = local.files.clone().into_iter().map(|file| {
            let stored = stored.remove(&file.key).unwrap_or_default();
            let (settings, password) = (self.settings.clone(), local.password.clone());
            self.prepare(principal, stored, move || file.load(&settings, password))
        });
        let jobs: Vec<_> = jobs.collect();
        let mut prepared =
            pin!(stream::iter(jobs).buffered(files_at_once()).zip(stream::iter(&local.files)));
        let (mut done, mut accepted, mut batch) = (0, Vec::new(), Vec::new());
        progress.report(Task::Reading, 0, keys.len() as u64);
        // One batch is read while the one before it is stored.
        loop {
            let next_batch = async {
                let (mut next, mut bytes, start) = (Vec::new(), 0, Instant::now());
                while let Some((outcome, file)) = prepared.next().await {
                    match outcome? {
                        Ok(ready) => {
                            bytes += ready.as_ref().map_or(0, Ready::bytes);
                            next.extend(ready);
                            accepted.push(file);
                        }
                        Err(refusal) => scope.note(refused(&file.label, &refusal)),
                    }
                    done += 1;
                    progress.report(Task::Reading, done, keys.len() as u64);
                    let is_late = !next.is_empty() && start.elapsed() > TIME_PER_COMMIT;
                    if is_late || next.len() >= FILES_PER_COMMIT || bytes >= BYTES_PER_COMMIT {
                        break;
                    }
                }
                Ok::<_, EngineError>(next)
            };
            let (kept, next) = join(self.keep(principal, collection, batch), next_batch).await;
            batch = kept.and(next)?;
            if batch.is_empty() {
                break;
            }
        }

        let keys: Vec<_> = accepted.iter().map(|file| file.key.as_str()).collect();
        let sources = self.store.files(principal, collection, &keys).await?;
        let mut sources = by_file(self.under_present_policy(principal, sources).await?);
        for file in accepted {
            let label = Untrusted::new(&file.label, []);
            let parts = sources.remove(&file.key).unwrap_or_default();
            scope.add(parts.into_iter().map(|source| source.labelled(&label)));
        }
        Ok(scope)
    }

    /// Stores one file, and returns it and its members.
    pub async fn add(
        &self,
        principal: Principal,
        collection: CollectionId,
        incoming: Incoming,
    ) -> Result<Result<Vec<Source>, Refusal>, EngineError> {
        let key = incoming.key.clone();
        let stored = self.store.files(principal, collection, &[&key]).await?;
        match self.prepare(principal, stored, move || Ok(incoming)).await? {
            Ok(Some(file)) => self.keep(principal, collection, vec![file]).await?,
            Ok(None) => {}
            Err(refusal) => return Ok(Err(refusal)),
        }
        let sources = self.store.files(principal, collection, &[&key]).await?;
        Ok(Ok(self.under_present_policy(principal, sources).await?))
    }

    async fn keep(
        &self,
        principal: Principal,
        collection: CollectionId,
        ready: Vec<Ready>,
    ) -> Result<(), EngineError> {
        if ready.is_empty() {
            return Ok(());
        }
        let (files, typing): (_, Vec<_>) = ready.into_iter().map(|it| (it.file, it.typing)).unzip();
        self.store.add_files(principal, collection, files).await?;
        for ahead in typing.into_iter().flatten() {
            self.keep_typed(principal, ahead).await?;
        }
        Ok(())
    }

    /// Parses again, from their originals, the files that a better reader has come for.
    /// Returns whether there were any.
    pub(crate) async fn read_again_if_outdated(
        &self,
        principal: Principal,
        sources: &[Source],
        progress: &Progress,
    ) -> Result<bool, EngineError> {
        let files = sources.chunk_by(|a, b| a.file_key.expose() == b.file_key.expose());
        let outdated =
            files.filter(|parts| self.is_outdated(parts)).filter_map(|parts| parts.first());
        let outdated: Vec<_> = outdated.collect();
        for (file, done) in outdated.iter().zip(1..) {
            let bytes = self.store.blob(principal, file.revision, Blob::Original).await?;
            let incoming = Incoming {
                key: file.file_key.expose().to_owned(),
                bytes: bytes.ok_or(StoreError::Damaged)?,
                origin: file.manifest.origin,
                password: None,
                content_type: file.manifest.content_type.clone(),
            };
            // A file that no longer opens, for want of its password, keeps its earlier reading.
            let _refused = self.add(principal, file.collection, incoming).await?;
            progress.report(Task::Reading, done, outdated.len() as u64);
        }
        Ok(!outdated.is_empty())
    }

    fn is_outdated(&self, parts: &[Source]) -> bool {
        parts.iter().any(|Source { manifest, .. }| {
            manifest.parser_version != PARSER_VERSION
                || manifest.wants_ocr() && self.workers.has_ocr()
        })
    }

    pub(crate) async fn prepare(
        &self,
        principal: Principal,
        stored: Vec<Source>,
        load: impl FnOnce() -> Result<Incoming, Refusal> + Send + 'static,
    ) -> Result<Prepared, EngineError> {
        let stored_hash = stored.first().map(|source| source.manifest.content_hash.clone());
        let outdated = self.is_outdated(&stored);
        let mut releases = HashMap::new();
        for source in stored.iter().filter(|_| outdated) {
            let release =
                self.store.release_of(principal, source.id, &source.manifest.content_hash).await?;
            releases.extend(release.map(|release| (source.member.expose().to_owned(), release)));
        }
        let engine = self.clone();
        blocking(move || {
            let incoming = load()?;
            let content_hash = blake3::hash(&incoming.bytes).to_string();
            if stored_hash.as_ref() != Some(&content_hash) {
                releases.clear();
            } else if !outdated {
                return Ok(None);
            }
            prepare::new_file(&engine, incoming, content_hash, &releases).map(Some)
        })
        .await
    }
}

fn by_file(sources: Vec<Source>) -> HashMap<String, Vec<Source>> {
    let mut files = HashMap::<_, Vec<_>>::new();
    for source in sources {
        files.entry(source.file_key.expose().to_owned()).or_default().push(source);
    }
    files
}

fn refused(label: &str, refusal: &Refusal) -> Notice {
    Notice::new(NoticeKind::Unread, refusal.to_string()).about(Untrusted::new(label, []))
}
