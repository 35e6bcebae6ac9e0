//! What ties a database to its files and its key, so that a process with others is refused.

use std::io::Cursor;
use std::sync::atomic::Ordering;

use crate::database::Reach;
use crate::ids::InstallationId;
use crate::storage::Durability;
use crate::{StorageFault, Store, StoreError};

/// An empty file, which shows that this is the place.
const MARKER: &str = "installation";

impl Store {
    /// Narrows the storage to a folder named after this installation. Two installations can then
    /// be given one bucket, and neither takes the other's files for orphans.
    pub(crate) async fn with_own_storage(mut self) -> Result<Self, StoreError> {
        let mut connection = self.connect(Reach::Installation).await?;
        let (id, has_files): (i64, i64) = loop {
            let row = sqlx::query_as("SELECT id, has_files FROM installation");
            if let Some(row) = row.fetch_optional(&mut *connection).await? {
                break row;
            }
            sqlx::query("INSERT INTO installation (id) VALUES ($1) ON CONFLICT DO NOTHING")
                .bind(InstallationId::random().0)
                .execute(&mut *connection)
                .await?;
        };
        self.storage = self.storage.within(&InstallationId(id).to_string());
        if has_files == 1 {
            self.require_marker().await?;
        }
        Ok(self)
    }

    /// The first process to come here decides where the files are. Any other must agree.
    pub async fn settle_storage(&self) -> Result<(), StoreError> {
        if self.storage_is_settled.load(Ordering::Relaxed) {
            return Ok(());
        }
        let mut transaction = self.write(Reach::Installation).await?;
        let claim = sqlx::query("UPDATE installation SET has_files = 1 WHERE has_files = 0");
        if claim.execute(&mut *transaction).await?.rows_affected() == 1 {
            self.storage.create()?;
            self.storage.put(vec![(MARKER.into(), Cursor::new([]))], Durability::Now).await?;
        }
        transaction.commit().await?;
        self.require_marker().await
    }

    async fn require_marker(&self) -> Result<(), StoreError> {
        self.storage.get(MARKER).await?.ok_or(StorageFault::Elsewhere)?;
        self.storage_is_settled.store(true, Ordering::Relaxed);
        Ok(())
    }

    /// The fingerprint of the key that the secrets here are encrypted under, once there is one.
    pub async fn key_fingerprint(&self) -> Result<Option<String>, StoreError> {
        let query = sqlx::query_scalar("SELECT key_fingerprint FROM installation");
        Ok(query.fetch_one(&mut *self.connect(Reach::Installation).await?).await?)
    }

    /// Records a key as this installation's, unless another is.
    pub async fn offer_key(&self, fingerprint: &str) -> Result<(), StoreError> {
        sqlx::query("UPDATE installation SET key_fingerprint = $1 WHERE key_fingerprint IS NULL")
            .bind(fingerprint)
            .execute(&mut *self.connect(Reach::Installation).await?)
            .await?;
        Ok(())
    }
}
