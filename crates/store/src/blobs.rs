//! A revision's large values, kept as files beside the database.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lazaret_guard::RevisionId;

use crate::store::open_private_file;
use crate::{Principal, Store, StoreError, UploadId};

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

impl Blob {
    const ALL: [Self; 3] = [Self::Original, Self::Document, Self::Tables];

    fn extension(self) -> &'static str {
        match self {
            Self::Original => "original",
            Self::Document => "document",
            Self::Tables => "tables",
        }
    }
}

#[derive(Clone)]
pub(crate) struct Blobs {
    folder: Arc<Path>,
}

impl Blobs {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder: folder.into() }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    fn path(&self, revision: RevisionId, blob: Blob) -> PathBuf {
        self.folder.join(format!("{revision}.{}", blob.extension()))
    }

    /// Where an upload waits to be read.
    pub fn upload_path(&self, upload: UploadId) -> PathBuf {
        self.folder.join(format!("{upload}.upload"))
    }

    pub async fn remove_uploads(&self, uploads: Vec<UploadId>) -> Result<(), StoreError> {
        self.blocking(move |blobs| {
            let mut paths = uploads.iter().map(|&upload| blobs.upload_path(upload));
            paths.try_for_each(|path| if_present(std::fs::remove_file(path)).map(drop))
        })
        .await
    }

    /// Writes each value whole or not at all.
    pub async fn put(&self, values: Vec<(RevisionId, Blob, Vec<u8>)>) -> Result<(), StoreError> {
        self.blocking(move |blobs| {
            values.into_iter().try_for_each(|(revision, blob, bytes)| {
                let draft = blobs.folder.join(format!("{:016x}.draft", fastrand::u64(..)));
                let written = open_private_file(&draft)?
                    .write_all(&bytes)
                    .and_then(|()| std::fs::rename(&draft, blobs.path(revision, blob)));
                written.inspect_err(|_| drop(std::fs::remove_file(&draft)))
            })
        })
        .await
    }

    pub async fn remove(&self, revisions: Vec<RevisionId>) -> Result<(), StoreError> {
        self.blocking(move |blobs| {
            let mut all = revisions.iter().flat_map(|&id| Blob::ALL.map(|blob| (id, blob)));
            all.try_for_each(|(id, blob)| {
                if_present(std::fs::remove_file(blobs.path(id, blob))).map(drop)
            })
        })
        .await
    }

    async fn blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(Self) -> io::Result<T> + Send + 'static,
    ) -> Result<T, StoreError> {
        let blobs = self.clone();
        Ok(tokio::task::spawn_blocking(move || work(blobs)).await.map_err(io::Error::from)??)
    }
}

fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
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
        self.blobs
            .blocking(move |blobs| if_present(std::fs::read(blobs.path(revision, blob))))
            .await
    }

    /// Keeps the typed tables of a readable revision. They go when it does.
    pub async fn keep_tables(
        &self,
        principal: Principal,
        revision: RevisionId,
        bytes: Vec<u8>,
    ) -> Result<(), StoreError> {
        self.require_readable(principal, revision).await?;
        self.blobs.put(vec![(revision, Blob::Tables, bytes)]).await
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
