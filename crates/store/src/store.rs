//! The store's two halves: a database, and the large values beside it.

use std::fs::{DirBuilder, File, OpenOptions};
use std::path::Path;
use std::sync::Arc;

use crate::blobs::Blobs;
use crate::database::Database;
use crate::index::Cache;
use crate::{PostgresSettings, StoreError};

/// All that Lazaret keeps. Clones share one pool of connections.
#[derive(Clone)]
pub struct Store {
    pub(crate) database: Database,
    pub(crate) blobs: Blobs,
    pub(crate) cache: Arc<Cache>,
}

impl Store {
    /// Opens the store in `folder`, making both if need be, private to this account. With
    /// `postgres`, the database is there and not in the folder.
    pub async fn open(
        folder: &Path,
        postgres: Option<PostgresSettings<'_>>,
    ) -> Result<Self, StoreError> {
        let folder = std::path::absolute(folder)?;
        let blobs = Blobs::new(folder.join("files"));
        create_private_folder(blobs.folder())?;
        Ok(Self {
            database: Database::open(&folder, postgres).await?,
            blobs,
            cache: Arc::default(),
        })
    }
}

fn create_private_folder(path: &Path) -> std::io::Result<()> {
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
