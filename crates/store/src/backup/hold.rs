//! Keeps every process from removing files while a backup or a restore needs them.

use std::time::Duration;

use super::BackupError;
use crate::database::Reach;
use crate::ids::HoldId;
use crate::sql::{found, now};
use crate::{Store, StoreError};

/// How long erased files outlive a backup that was killed.
const LIFETIME: Duration = Duration::from_secs(120);

#[derive(Clone)]
pub(super) struct Hold {
    store: Store,
    id: HoldId,
}

impl Store {
    /// Runs `work` under a hold, and then removes the files that were erased meanwhile.
    pub(super) async fn holding_files<T>(
        &self,
        work: impl AsyncFnOnce(&Hold) -> Result<T, BackupError>,
    ) -> Result<T, BackupError> {
        let hold = Hold { store: self.clone(), id: HoldId::random() };
        sqlx::query("INSERT INTO file_holds VALUES ($1, $2)")
            .bind(hold.id.0)
            .bind(now() + LIFETIME.as_millis() as i64)
            .execute(&mut *self.connect(Reach::Installation).await?)
            .await?;
        // On a task of its own, since the work blocks. Dropping the set ends it.
        let mut renewal = tokio::task::JoinSet::new();
        renewal.spawn(hold.clone().keep_up());
        let outcome = work(&hold).await;
        drop(renewal);
        // The work stands even if this fails: the hold runs out, and the next sweep tidies up.
        let _ = hold.end().await;
        outcome
    }
}

impl Hold {
    /// Fails if the hold has run out at any time.
    pub async fn confirm(&self) -> Result<(), BackupError> {
        let renewal =
            sqlx::query("UPDATE file_holds SET ends_at = $1 WHERE id = $2 AND ends_at > $3");
        let mut connection = self.store.connect(Reach::Installation).await?;
        let renewal = renewal.bind(now() + LIFETIME.as_millis() as i64).bind(self.id.0).bind(now());
        found(renewal.execute(&mut *connection).await?).map_err(|_| BackupError::Stalled)
    }

    async fn keep_up(self) {
        loop {
            tokio::time::sleep(LIFETIME / 8).await;
            let _ = self.confirm().await;
        }
    }

    async fn end(self) -> Result<(), StoreError> {
        sqlx::query("DELETE FROM file_holds WHERE id = $1 OR ends_at <= $2")
            .bind(self.id.0)
            .bind(now())
            .execute(&mut *self.store.connect(Reach::Installation).await?)
            .await?;
        self.store.remove_discarded().await?;
        self.store.purge_journal().await
    }
}
