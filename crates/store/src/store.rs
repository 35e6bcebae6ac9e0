//! The store's two halves: a database, and the large values beside it.

use std::fs::{DirBuilder, File, OpenOptions};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use crate::database::{self, Database};
use crate::index::Cache;
use crate::storage::Storage;
use crate::{PostgresSettings, StorageSettings, StoreError};

/// All that Lazaret keeps. Clones share one pool of connections.
#[derive(Clone)]
pub struct Store {
    pub(crate) database: Database,
    pub(crate) storage: Storage,
    pub(crate) storage_is_settled: Arc<AtomicBool>,
    pub(crate) cache: Arc<Cache>,
}

impl Store {
    /// Opens the store in `folder`, making both if need be, private to this account. With
    /// `postgres`, the database is there and not in the folder, and with `storage` the files are.
    pub async fn open(
        folder: &Path,
        postgres: Option<PostgresSettings<'_>>,
        storage: Option<StorageSettings<'_>>,
    ) -> Result<Self, StoreError> {
        let folder = std::path::absolute(folder)?;
        database::refuse_newer_folder(&folder)?;
        let storage = Storage::new(&folder, storage)?;
        create_private_folder(&folder)?;
        let database = Database::open(&folder, postgres).await?;
        let (storage_is_settled, cache) = Default::default();
        Self { database, storage, storage_is_settled, cache }.with_own_storage().await
    }

    /// Whether `folder` holds a database.
    pub fn is_in(folder: &Path) -> bool {
        folder.join(database::SQLITE_FILE).exists()
    }
}

pub(crate) fn create_private_folder(path: &Path) -> std::io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

pub(crate) fn open_private_file(path: &Path) -> std::io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).write(true).truncate(false).open(path)
}
