//! Uploads: stored before they are acknowledged, and followed until they are ready.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::blobs::{FileName, UploadDraft};
use crate::jobs::UNREAD;
use crate::sql::{editable, from_word, now, owned_by, rows_of, time};
use crate::{ClaimedUpload, CollectionId, Principal, SourceId, Store, StoreError, UploadId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum UploadStage {
    Queued,
    Reading,
    /// It answers word searches already, and its vectors are being built.
    Indexing,
    Ready,
    Failed,
}

#[derive(Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Upload {
    pub id: UploadId,
    pub collection: CollectionId,
    pub name: String,
    pub bytes: u64,
    pub stage: UploadStage,
    /// Why it failed.
    pub cause: Option<String>,
    /// What it became, once it is read.
    pub source: Option<SourceId>,
    #[schemars(with = "String")]
    pub created_at: Timestamp,
}

type UploadRow = (i64, i64, String, i64, String, Option<String>, Option<i64>, i64);

const COLUMNS: &str = "id, collection_id, name, bytes, stage, cause, source_id, created_at";

fn upload(
    (id, collection, name, bytes, stage, cause, source, at): UploadRow,
) -> Result<Upload, StoreError> {
    Ok(Upload {
        id: UploadId(id),
        collection: CollectionId(collection),
        name,
        bytes: bytes.unsigned_abs(),
        stage: from_word(stage)?,
        cause,
        source: source.map(SourceId),
        created_at: time(at),
    })
}

impl Store {
    /// Once this returns, the upload survives a crash.
    pub async fn queue_upload(
        &self,
        principal: Principal,
        collection: CollectionId,
        name: &str,
        draft: UploadDraft,
        sealed_password: Option<Vec<u8>>,
    ) -> Result<Upload, StoreError> {
        let (id, bytes) = (draft.id, self.put_upload(draft).await?);
        let sql = format!(
            "INSERT INTO uploads
               (id, tenant_id, owner_id, collection_id, name, bytes, sealed_password, stage, created_at)
             SELECT $1, $2, $3, id, $5, $6, $7, 'queued', $8 FROM collections
             WHERE id = $4 AND id IN {} RETURNING {COLUMNS}",
            editable(principal)
        );
        let insert = rows_of(sql).bind(id.0).bind(principal.tenant.0).bind(principal.user.0);
        let insert = insert.bind(collection.0).bind(name).bind(bytes as i64).bind(sealed_password);
        let inserted = async {
            let rows = insert.bind(now()).fetch_all(&mut *self.connect(principal).await?).await;
            rows?.pop().ok_or(StoreError::NotFound)
        };
        match inserted.await {
            Ok(row) => upload(row),
            Err(error) => Err(self.abandon(vec![FileName::Upload(id)], error).await),
        }
    }

    pub async fn upload(&self, principal: Principal, id: UploadId) -> Result<Upload, StoreError> {
        let sql =
            format!("SELECT {COLUMNS} FROM uploads WHERE id = $1 AND {}", owned_by(principal));
        upload(rows_of(sql).bind(id.0).fetch_one(&mut *self.connect(principal).await?).await?)
    }

    /// What `principal` has sent to a collection in the last week, the latest first.
    pub async fn uploads(
        &self,
        principal: Principal,
        collection: CollectionId,
    ) -> Result<Vec<Upload>, StoreError> {
        let sql = format!(
            "SELECT {COLUMNS} FROM uploads WHERE collection_id = $1 AND {} ORDER BY created_at DESC, id",
            owned_by(principal)
        );
        rows_of(sql)
            .bind(collection.0)
            .fetch_all(&mut *self.connect(principal).await?)
            .await?
            .into_iter()
            .map(upload)
            .collect()
    }

    /// How many of `principal`'s uploads into these collections are not read yet. `None` means any.
    pub async fn unread_uploads(
        &self,
        principal: Principal,
        collections: Option<&[CollectionId]>,
    ) -> Result<u64, StoreError> {
        let among = collections.map_or_else(String::new, |ids| {
            format!("AND collection_id IN {}", crate::sql::list(ids.iter().map(|id| id.0)))
        });
        let sql = format!(
            "SELECT COUNT(*) FROM uploads WHERE {UNREAD} AND {} {among}",
            owned_by(principal)
        );
        let (count,): (i64,) = rows_of(sql).fetch_one(&mut *self.connect(principal).await?).await?;
        Ok(count.unsigned_abs())
    }

    pub async fn uploaded_bytes(&self, claimed: &ClaimedUpload) -> Result<Vec<u8>, StoreError> {
        self.get_upload(claimed.upload.id).await
    }
}
