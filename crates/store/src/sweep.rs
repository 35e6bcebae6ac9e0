//! Removes the files that no row names any longer, but not from under a backup or a restore.

use std::collections::BTreeSet;
use std::pin::pin;
use std::time::Duration;

use futures::TryStreamExt;

use crate::blobs::FileName;
use crate::database::Reach;
use crate::sql::{list, now, rows_of, statement};
use crate::{Store, StoreError};

/// The uploads that still need their bytes.
pub(crate) const WAITING_UPLOADS: &str =
    "SELECT id FROM uploads WHERE stage IN ('queued', 'reading')";

/// A file is written before its row, so a young one with no row may be about to get it.
const ORPHAN_AGE: Duration = Duration::from_hours(1);
const BATCH: usize = 1000;

impl Store {
    /// Removes the files that a crash left behind, and returns how many there were.
    pub async fn remove_orphans(&self) -> Result<u64, StoreError> {
        self.remove_discarded().await?;
        let old = self.storage.written_before(now() - ORPHAN_AGE.as_millis() as i64);
        let mut batches = pin!(old.try_chunks(BATCH).map_err(|error| error.1));
        let mut removed = 0;
        while let Some(mut names) = batches.try_next().await? {
            let id = |name: &String| FileName::parse(name).map(FileName::id);
            let wanted = self.wanted(names.iter().filter_map(id).collect()).await?;
            names.retain(|name| {
                id(name).map_or(name.ends_with(".draft"), |id| !wanted.contains(&id))
            });
            if self.files_are_held().await? {
                break;
            }
            removed += names.len() as u64;
            self.storage.remove(names).await?;
        }
        Ok(removed)
    }

    /// Removes files whose rows have just gone: now, or when the last hold ends.
    ///
    /// A backup takes its hold before its snapshot, and this looks for holds after the rows went.
    /// So either the hold is seen here, or the snapshot has none of these rows.
    pub(crate) async fn discard(&self, names: Vec<FileName>) -> Result<(), StoreError> {
        if names.is_empty() {
            return Ok(());
        }
        if !self.files_are_held().await? {
            return self.storage.remove(names.iter().map(FileName::to_string).collect()).await;
        }
        self.discard_later(&names).await?;
        // The hold may have ended meanwhile.
        self.remove_discarded().await
    }

    /// Removes files whose rows failed with `error`, and gives that back. A database that went
    /// away may have committed first, so then they are left for the sweep to judge.
    pub(crate) async fn abandon(&self, names: Vec<FileName>, error: StoreError) -> StoreError {
        if error != StoreError::Unreachable {
            let _left_for_the_sweep = self.discard(names).await;
        }
        error
    }

    /// Has these files removed after the last hold, unless a row names them by then.
    pub(crate) async fn discard_later(&self, names: &[FileName]) -> Result<(), StoreError> {
        let mut connection = self.connect(Reach::Installation).await?;
        for names in names.chunks(BATCH) {
            let rows =
                Vec::from_iter(names.iter().map(|name| format!("({})", name.id()))).join(",");
            let sql = format!("INSERT INTO discarded_files VALUES {rows} ON CONFLICT DO NOTHING");
            statement(sql).persistent(false).execute(&mut *connection).await?;
        }
        Ok(())
    }

    pub(crate) async fn remove_discarded(&self) -> Result<(), StoreError> {
        while !self.files_are_held().await? {
            let next = rows_of(format!("SELECT id FROM discarded_files LIMIT {BATCH}"));
            let rows = next.fetch_all(&mut *self.connect(Reach::Installation).await?).await?;
            let ids = Vec::from_iter(rows.into_iter().map(|(id,): (i64,)| id));
            let done = format!("DELETE FROM discarded_files WHERE id IN {}", list(ids.clone()));
            if ids.is_empty() || !self.remove_unwanted(ids).await? {
                break;
            }
            let mut connection = self.connect(Reach::Installation).await?;
            statement(done).persistent(false).execute(&mut *connection).await?;
        }
        Ok(())
    }

    /// Removes the files of those `ids` that have no row, and returns false if a hold forbids it.
    pub(crate) async fn remove_unwanted(&self, mut ids: Vec<i64>) -> Result<bool, StoreError> {
        let wanted = self.wanted(ids.clone()).await?;
        ids.retain(|id| !wanted.contains(id));
        if !ids.is_empty() && self.files_are_held().await? {
            return Ok(false);
        }
        let names = ids.into_iter().flat_map(FileName::all_with).map(|name| name.to_string());
        self.storage.remove(names.collect()).await.map(|()| true)
    }

    /// Those of `ids` that are a revision's or a waiting upload's.
    async fn wanted(&self, ids: Vec<i64>) -> Result<BTreeSet<i64>, StoreError> {
        let ids = list(ids);
        let sql = format!(
            "SELECT id FROM revisions WHERE id IN {ids} UNION {WAITING_UPLOADS} AND id IN {ids}"
        );
        let mut connection = self.connect(Reach::Installation).await?;
        let rows: Vec<(i64,)> = rows_of(sql).persistent(false).fetch_all(&mut *connection).await?;
        Ok(rows.into_iter().map(|(id,)| id).collect())
    }

    /// Whether a backup or a restore is running.
    pub(crate) async fn files_are_held(&self) -> Result<bool, StoreError> {
        let hold = sqlx::query("SELECT id FROM file_holds WHERE ends_at > $1").bind(now());
        Ok(hold.fetch_optional(&mut *self.connect(Reach::Installation).await?).await?.is_some())
    }
}
