//! Files by name, in a folder or a bucket. Each is there whole or not at all.

pub(crate) mod folder;
mod settings;

use std::error::Error;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures::{Stream, StreamExt, TryStreamExt, stream};
use object_store::buffered::BufWriter;
use object_store::local::LocalFileSystem;
use object_store::path::Path as Key;
use object_store::{ObjectStore, ObjectStoreExt};
pub use settings::{S3Settings, StorageFault, StorageSettings};
use tempfile::{NamedTempFile, TempPath};
use tokio::io::AsyncWriteExt;
use url::Url;

use crate::StoreError;
use crate::store::create_private_folder;

/// The least that S3 takes as a part of a larger file.
const PART_BYTES: usize = 5 << 20;
pub(crate) const REQUESTS_AT_ONCE: usize = 8;

/// When a file must be safe from a power cut. In a bucket, it always is at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Durability {
    Now,
    /// When the system gets to it, which is many times quicker.
    Later,
}

#[derive(Clone)]
pub(crate) struct Storage {
    objects: Arc<dyn ObjectStore>,
    prefix: Key,
    medium: Medium,
}

#[derive(Clone)]
enum Medium {
    Folder(Arc<Path>),
    /// A file waits in `spool` until it has all arrived.
    Bucket {
        spool: Arc<Path>,
    },
}

/// A file that is still being written. Dropped, it leaves nothing behind.
pub(crate) struct Draft {
    pub file: tokio::fs::File,
    path: Option<TempPath>,
}

impl Storage {
    /// The place that `settings` names, or else `files` in the data folder.
    pub fn new(home: &Path, settings: Option<StorageSettings<'_>>) -> Result<Self, StoreError> {
        let Some(StorageSettings { location, s3 }) = settings else {
            return Self::in_folder(home.join("files"));
        };
        match Url::parse(location) {
            Ok(url) if url.scheme() == "s3" => {
                let (client, prefix) = s3.client(&url)?;
                let prefix = Key::from_url_path(prefix).map_err(|_| StorageFault::Location)?;
                let medium = Medium::Bucket { spool: home.into() };
                Ok(Self { objects: Arc::new(client), prefix, medium })
            }
            _ if Path::new(location).is_absolute() => Self::in_folder(location.into()),
            _ => Err(StorageFault::Location.into()),
        }
    }

    fn in_folder(folder: PathBuf) -> Result<Self, StoreError> {
        create_private_folder(&folder)?;
        let objects = LocalFileSystem::new_with_prefix(&folder).map_err(folder_error)?;
        let medium = Medium::Folder(folder.into());
        Ok(Self { objects: Arc::new(objects), prefix: Key::default(), medium })
    }

    /// The part of this storage under `name`.
    pub fn within(self, name: &str) -> Self {
        let medium = match self.medium {
            Medium::Folder(folder) => Medium::Folder(folder.join(name).into()),
            bucket => bucket,
        };
        Self { objects: self.objects, prefix: self.prefix.join(name), medium }
    }

    /// Makes the folder. A bucket has none.
    pub fn create(&self) -> Result<(), StoreError> {
        if let Medium::Folder(path) = &self.medium {
            create_private_folder(path)?;
            path.parent().map_or(Ok(()), folder::sync)?;
        }
        Ok(())
    }

    pub async fn get(&self, name: &str) -> Result<Option<Vec<u8>>, StoreError> {
        let bytes = async { self.objects.get(&self.key(name)).await?.bytes().await };
        Ok(self.if_present(bytes.await)?.map(Vec::from))
    }

    /// A file's size, and its first bytes: all of them, if it is small.
    pub async fn start_of(&self, name: &str) -> Result<Option<(u64, Vec<u8>)>, StoreError> {
        let start = async {
            let file = self.objects.get(&self.key(name)).await?;
            let size = file.meta.size;
            Ok((size, if size < 1 << 20 { file.bytes().await?.into() } else { Vec::new() }))
        };
        self.if_present(start.await)
    }

    /// The first of these bytes of a file: at least one, and a few megabytes at most.
    pub async fn part_of(&self, name: &str, bytes: Range<u64>) -> Result<Vec<u8>, StoreError> {
        let range = bytes.start..bytes.end.min(bytes.start + PART_BYTES as u64);
        let part = self.if_present(self.objects.get_range(&self.key(name), range).await)?;
        part.filter(|part| !part.is_empty()).map(Vec::from).ok_or(StoreError::Damaged)
    }

    /// Waits until all that was put for [`Durability::Later`] is safe.
    pub async fn make_durable(&self) -> Result<(), StoreError> {
        match self.medium.clone() {
            Medium::Folder(path) => blocking(move || folder::sync_contents(&path)).await,
            Medium::Bucket { .. } => Ok(()),
        }
    }

    pub async fn put(
        &self,
        files: Vec<(String, impl Read + Send + 'static)>,
        durability: Durability,
    ) -> Result<(), StoreError> {
        if let Medium::Folder(path) = self.medium.clone() {
            return blocking(move || folder::write(&path, files, durability)).await;
        }
        let sends = Vec::from_iter(files.into_iter().map(|(name, file)| self.send(name, file)));
        stream::iter(sends).buffer_unordered(REQUESTS_AT_ONCE).try_collect().await
    }

    pub fn draft(&self) -> Result<Draft, StoreError> {
        let (file, path) = match &self.medium {
            Medium::Folder(path) => {
                let (file, path) = folder::draft(path)?.into_parts();
                (file, Some(path))
            }
            Medium::Bucket { spool } => (tempfile::tempfile_in(spool)?, None),
        };
        Ok(Draft { file: file.into(), path })
    }

    /// Once this returns, the draft is the file `name`, and survives a power cut.
    pub async fn keep(&self, mut draft: Draft, name: String) -> Result<(), StoreError> {
        draft.file.flush().await?;
        let mut file: File = draft.file.into_std().await;
        if let (Medium::Folder(folder), Some(path)) = (self.medium.clone(), draft.path) {
            let draft = NamedTempFile::from_parts(file, path);
            return blocking(move || folder::keep(draft, &folder.join(name))).await;
        }
        file.rewind()?;
        self.send(name, file).await
    }

    /// A name that is not there is no fault.
    pub async fn remove(&self, names: Vec<String>) -> Result<(), StoreError> {
        let keys = Vec::from_iter(names.iter().map(|name| Ok(self.key(name))));
        let mut removals = self.objects.delete_stream(stream::iter(keys).boxed());
        while let Some(removal) = removals.next().await {
            self.if_present(removal)?;
        }
        Ok(())
    }

    /// The names of the files that were last written before `time`, in milliseconds since 1970.
    pub fn written_before(&self, time: i64) -> impl Stream<Item = Result<String, StoreError>> {
        let files = self.objects.list(Some(&self.prefix)).map_err(|error| self.cause(error));
        files.try_filter_map(move |file| {
            let is_old = file.last_modified.timestamp_millis() < time;
            std::future::ready(Ok(file.location.filename().filter(|_| is_old).map(str::to_owned)))
        })
    }

    async fn send(&self, name: String, mut content: impl Read) -> Result<(), StoreError> {
        let mut writer =
            BufWriter::with_capacity(self.objects.clone(), self.key(&name), PART_BYTES)
                .with_max_concurrency(2);
        let sent = async {
            loop {
                let mut part = Vec::new();
                if content.by_ref().take(PART_BYTES as u64).read_to_end(&mut part)? == 0 {
                    break;
                }
                writer.put(part.into()).await.map_err(|error| self.cause(error))?;
            }
            writer.shutdown().await.map_err(|error| match error.downcast() {
                Ok(error) => self.cause(error),
                Err(_) => StorageFault::Unreachable.into(),
            })
        };
        let sent = sent.await;
        if sent.is_err() {
            // The server would keep the parts that it has, unlisted.
            drop(writer.abort().await);
        }
        sent
    }

    fn key(&self, name: &str) -> Key {
        self.prefix.clone().join(name)
    }

    fn if_present<T>(&self, result: object_store::Result<T>) -> Result<Option<T>, StoreError> {
        match result {
            Ok(value) => Ok(Some(value)),
            Err(object_store::Error::NotFound { .. }) => Ok(None),
            Err(error) => Err(self.cause(error)),
        }
    }

    fn cause(&self, error: object_store::Error) -> StoreError {
        use object_store::Error::{NotFound, PermissionDenied, Unauthenticated};
        match (&self.medium, error) {
            (Medium::Folder(_), error) => folder_error(error),
            (_, PermissionDenied { .. } | Unauthenticated { .. }) => StorageFault::Denied.into(),
            (_, NotFound { .. }) => StorageFault::NoBucket.into(),
            _ => StorageFault::Unreachable.into(),
        }
    }
}

fn folder_error(error: object_store::Error) -> StoreError {
    let mut causes = std::iter::successors(error.source(), |&cause| cause.source());
    let kind = causes.find_map(|cause| cause.downcast_ref().map(io::Error::kind));
    io::Error::from(kind.unwrap_or(io::ErrorKind::Other)).into()
}

async fn blocking(
    work: impl FnOnce() -> io::Result<()> + Send + 'static,
) -> Result<(), StoreError> {
    Ok(tokio::task::spawn_blocking(work).await.map_err(io::Error::from)??)
}
