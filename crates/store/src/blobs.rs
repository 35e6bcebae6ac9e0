//! The large values that are kept as files: a revision's, and an upload's until it is read.

use std::fmt;
use std::io::Cursor;

use lazaret_guard::RevisionId;
use tokio::io::AsyncWriteExt;

use crate::storage::{Draft, Durability};
use crate::{NewFile, Origin, Principal, Store, StoreError, UploadId};

/// One of a revision's large values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blob {
    /// The bytes that were given. A member has none: they are inside its file's.
    Original,
    /// What the parser made of them.
    Document,
    /// Typed tables, made on first use.
    Tables,
}

/// A file's name in the storage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FileName {
    Blob(RevisionId, Blob),
    Upload(UploadId),
}

impl FileName {
    fn of_revision(revision: RevisionId) -> [Self; 3] {
        [Blob::Original, Blob::Document, Blob::Tables].map(|blob| Self::Blob(revision, blob))
    }

    pub fn of_files(files: &[NewFile]) -> Vec<Self> {
        let revisions = files.iter().flat_map(|file| &file.revisions);
        revisions.flat_map(|revision| Self::of_revision(revision.id)).collect()
    }

    /// Every name that a revision or an upload with this id can have.
    pub fn all_with(id: i64) -> impl Iterator<Item = Self> {
        Self::of_revision(RevisionId(id)).into_iter().chain([Self::Upload(UploadId(id))])
    }

    pub fn parse(text: &str) -> Option<Self> {
        let RevisionId(id) = text.split_once('.')?.0.parse().ok()?;
        Self::all_with(id).find(|name| name.to_string() == text)
    }

    /// The id of the row that it belongs to.
    pub fn id(self) -> i64 {
        match self {
            Self::Blob(RevisionId(id), _) | Self::Upload(UploadId(id)) => id,
        }
    }
}

impl fmt::Display for FileName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Blob(revision, Blob::Original) => write!(f, "{revision}.original"),
            Self::Blob(revision, Blob::Document) => write!(f, "{revision}.document"),
            Self::Blob(revision, Blob::Tables) => write!(f, "{revision}.tables"),
            Self::Upload(upload) => write!(f, "{upload}.upload"),
        }
    }
}

/// An upload that is still arriving. Dropped before it is queued, it leaves nothing behind.
pub struct UploadDraft {
    pub id: UploadId,
    draft: Draft,
    bytes: u64,
}

impl UploadDraft {
    /// Appends `chunk`, and returns how many bytes there are now.
    pub async fn write(&mut self, chunk: &[u8]) -> Result<u64, StoreError> {
        self.draft.file.write_all(chunk).await?;
        self.bytes += chunk.len() as u64;
        Ok(self.bytes)
    }
}

impl Store {
    /// One of a readable revision's large values, if it has that one.
    pub async fn blob(
        &self,
        principal: Principal,
        revision: RevisionId,
        blob: Blob,
    ) -> Result<Option<Vec<u8>>, StoreError> {
        self.require_readable(principal, revision).await?;
        self.storage.get(&FileName::Blob(revision, blob).to_string()).await
    }

    /// Keeps the typed tables of a readable revision. They go when it does.
    pub async fn keep_tables(
        &self,
        principal: Principal,
        revision: RevisionId,
        bytes: Vec<u8>,
    ) -> Result<(), StoreError> {
        self.require_readable(principal, revision).await?;
        let name = FileName::Blob(revision, Blob::Tables).to_string();
        self.storage.put(vec![(name, Cursor::new(bytes))], Durability::Later).await?;
        // An erasure that came between would otherwise leave these cells behind.
        self.remove_unwanted(vec![revision.0]).await.map(drop)
    }

    /// Moves each file's original and documents into the storage.
    pub(crate) async fn put_blobs(&self, files: &mut [NewFile]) -> Result<(), StoreError> {
        let mut durability = Durability::Later;
        let mut values = Vec::new();
        let mut take = |revision, blob, bytes: &mut Vec<u8>| {
            let name = FileName::Blob(revision, blob).to_string();
            values.push((name, Cursor::new(std::mem::take(bytes))));
        };
        for file in files {
            if let Some(first) = file.revisions.first() {
                take(first.id, Blob::Original, &mut file.original);
                // Only a local file can be read again from where it came.
                if first.manifest.origin != Origin::File {
                    durability = Durability::Now;
                }
            }
            for revision in &mut file.revisions {
                take(revision.id, Blob::Document, &mut revision.document);
            }
        }
        self.settle_storage().await?;
        self.storage.put(values, durability).await
    }

    pub(crate) async fn remove_blobs(&self, revisions: Vec<RevisionId>) -> Result<(), StoreError> {
        self.discard(revisions.into_iter().flat_map(FileName::of_revision).collect()).await
    }

    pub async fn begin_upload(&self) -> Result<UploadDraft, StoreError> {
        self.settle_storage().await?;
        Ok(UploadDraft { id: UploadId::random(), draft: self.storage.draft()?, bytes: 0 })
    }

    /// Makes a draft's bytes durable, and returns how many they are.
    pub(crate) async fn put_upload(&self, upload: UploadDraft) -> Result<u64, StoreError> {
        self.storage.keep(upload.draft, FileName::Upload(upload.id).to_string()).await?;
        Ok(upload.bytes)
    }

    pub(crate) async fn get_upload(&self, upload: UploadId) -> Result<Vec<u8>, StoreError> {
        self.storage.get(&FileName::Upload(upload).to_string()).await?.ok_or(StoreError::Damaged)
    }

    pub(crate) async fn remove_uploads(&self, uploads: Vec<UploadId>) -> Result<(), StoreError> {
        self.discard(uploads.into_iter().map(FileName::Upload).collect()).await
    }

    async fn require_readable(
        &self,
        principal: Principal,
        revision: RevisionId,
    ) -> Result<(), StoreError> {
        let readable = self.still_readable(principal, [revision]).await?;
        readable.contains(&revision).then_some(()).ok_or(StoreError::NotFound)
    }
}
