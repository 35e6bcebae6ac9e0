//! The one way that sources are erased, whatever takes them with it.

use lazaret_guard::RevisionId;
use sqlx::{Any, Transaction};

use crate::database::Reach;
use crate::sources::revision_ids;
use crate::sql::{editable, list, rows_of, statement};
use crate::{Principal, SourceId, Store, StoreError, UploadId, index};

/// A transaction that is erasing things, and the files that must go once it commits.
pub(crate) struct Erasure {
    pub transaction: Transaction<'static, Any>,
    revisions: Vec<RevisionId>,
    uploads: Vec<UploadId>,
}

impl Erasure {
    pub async fn begin(store: &Store, reach: impl Into<Reach>) -> Result<Self, StoreError> {
        Ok(Self {
            transaction: store.write(reach).await?,
            revisions: Vec::new(),
            uploads: Vec::new(),
        })
    }

    /// Erases the sources and the waiting uploads that meet a condition on columns that both have.
    pub async fn all_where(&mut self, condition: &str) -> Result<(), StoreError> {
        let sql = format!("DELETE FROM uploads WHERE {condition} RETURNING id");
        let uploads: Vec<(i64,)> = rows_of(sql).fetch_all(&mut *self.transaction).await?;
        self.uploads.extend(uploads.into_iter().map(|(id,)| UploadId(id)));
        self.sources(&format!("(SELECT id FROM sources WHERE {condition})")).await.map(drop)
    }

    /// Returns how many sources the subquery `doomed` named.
    async fn sources(&mut self, doomed: &str) -> Result<u64, StoreError> {
        let connection = &mut *self.transaction;
        let revisions = format!("SELECT id FROM revisions WHERE source_id IN {doomed}");
        // An answer that quotes a source holds its text, and so may anything written after seeing it.
        for (change, part) in [
            ("answer = NULL, recollection = ''", "quoted"),
            ("recollection = ''", "recollection"),
            ("summary = NULL", "summary"),
        ] {
            let sql = format!(
                "UPDATE messages SET {change} WHERE id IN (SELECT message_id FROM message_origins
                 WHERE part = '{part}' AND revision_id IN ({revisions}))"
            );
            statement(sql).persistent(false).execute(&mut *connection).await?;
        }
        let prompts = format!(
            "DELETE FROM kept_prompts WHERE request_id IN
             (SELECT request_id FROM kept_prompt_origins WHERE revision_id IN ({revisions}))"
        );
        statement(prompts).persistent(false).execute(&mut *connection).await?;
        let rows = statement(revisions).persistent(false).fetch_all(&mut *connection).await?;
        let revisions = Vec::from_iter(revision_ids(rows)?);
        index::remove(connection, &revisions).await?;
        crate::approvals::erase_from(connection, &revisions).await?;
        self.revisions.extend(revisions);
        let sql = format!("DELETE FROM sources WHERE id IN {doomed}");
        Ok(statement(sql).persistent(false).execute(connection).await?.rows_affected())
    }

    pub async fn commit(self, store: &Store) -> Result<(), StoreError> {
        self.transaction.commit().await?;
        store.cache.forget(&self.revisions);
        store.remove_blobs(self.revisions).await?;
        store.remove_uploads(self.uploads).await?;
        store.purge_journal().await
    }
}

impl Store {
    /// Erases the files that hold these sources, with all their members, revisions and text.
    pub async fn forget(
        &self,
        principal: Principal,
        sources: &[SourceId],
    ) -> Result<(), StoreError> {
        let doomed = format!(
            "(SELECT part.id FROM sources named JOIN sources part
                ON part.collection_id = named.collection_id AND part.file_digest = named.file_digest
              WHERE named.id IN {} AND named.collection_id IN {})",
            list(sources.iter().map(|id| id.0)),
            editable(principal)
        );
        let mut erasure = Erasure::begin(self, principal).await?;
        if erasure.sources(&doomed).await? == 0 && !sources.is_empty() {
            return Err(StoreError::NotFound);
        }
        erasure.commit(self).await
    }
}
