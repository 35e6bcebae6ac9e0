//! Uploads as durable jobs: stored before they are acknowledged, and read by whichever worker is free.

use std::time::Duration;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::blobs::{FileName, UploadDraft};
use crate::database::Reach;
use crate::sql::{editable, found, from_word, now, owned_by, rows_of, statement, time, word};
use crate::{CollectionId, Principal, SourceId, Store, StoreError, TenantId, UploadId, UserId};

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

/// An upload that this worker holds.
pub struct ClaimedUpload {
    pub upload: Upload,
    /// Who sent it. All that follows is done with their access as it is now.
    pub principal: Principal,
    pub sealed_password: Option<Vec<u8>>,
    /// How often it has been claimed, this time included.
    pub attempts: i64,
}

type UploadRow = (i64, i64, String, i64, String, Option<String>, Option<i64>, i64);

const COLUMNS: &str = "id, collection_id, name, bytes, stage, cause, source_id, created_at";
const UNFINISHED: &str = "stage IN ('queued', 'reading', 'indexing')";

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
            "SELECT COUNT(*) FROM uploads WHERE stage IN ('queued', 'reading') AND {} {among}",
            owned_by(principal)
        );
        let (count,): (i64,) = rows_of(sql).fetch_one(&mut *self.connect(principal).await?).await?;
        Ok(count.unsigned_abs())
    }

    /// Takes an upload that nobody holds and that is at one of `stages`. Whoever has the fewest in
    /// hand goes first, so one user's thousand files do not hold up another's one. Two uploads of
    /// one name are read in the order that they came.
    pub async fn claim_upload(
        &self,
        stages: &[UploadStage],
        hold: Duration,
    ) -> Result<Option<ClaimedUpload>, StoreError> {
        let stages = stages.iter().map(|stage| Ok(format!("'{}'", word(stage)?)));
        let stages = stages.collect::<Result<Vec<_>, StoreError>>()?.join(",");
        let next = format!(
            "SELECT u.id FROM uploads u LEFT JOIN (
               SELECT owner_id, COUNT(*) AS held FROM uploads
               WHERE {UNFINISHED} AND held_until >= $1 GROUP BY owner_id
             ) busy ON busy.owner_id = u.owner_id
             WHERE u.stage IN ({stages}) AND u.held_until < $1 AND NOT EXISTS (
               SELECT 1 FROM uploads e WHERE e.collection_id = u.collection_id AND e.name = u.name
               AND e.stage IN ('queued', 'reading') AND (e.created_at, e.id) < (u.created_at, u.id))
             ORDER BY COALESCE(busy.held, 0), u.created_at LIMIT 1"
        );
        loop {
            let next: Option<(i64,)> = rows_of(next.clone())
                .bind(now())
                .fetch_optional(&mut *self.connect(Reach::Installation).await?)
                .await?;
            let Some((id,)) = next else { return Ok(None) };
            let claim = rows_of(format!(
                "UPDATE uploads SET held_until = $2, attempts = attempts + 1,
                   stage = CASE stage WHEN 'queued' THEN 'reading' ELSE stage END
                 WHERE id = $1 AND held_until < $3 AND stage IN ({stages})
                 RETURNING tenant_id, owner_id, sealed_password, attempts"
            ));
            let claim = claim.bind(id).bind(now() + hold.as_millis() as i64).bind(now());
            // Another worker was quicker if no row comes back.
            if let Some((tenant, user, sealed_password, attempts)) =
                claim.fetch_all(&mut *self.connect(Reach::Installation).await?).await?.pop()
            {
                let principal = Principal { tenant: TenantId(tenant), user: UserId(user) };
                let upload = self.upload(principal, UploadId(id)).await?;
                return Ok(Some(ClaimedUpload { upload, principal, sealed_password, attempts }));
            }
        }
    }

    /// Keeps a claim for longer. It fails if the upload is gone, or another worker has taken it over.
    pub async fn hold_upload(
        &self,
        claimed: &ClaimedUpload,
        hold: Duration,
    ) -> Result<(), StoreError> {
        let update =
            sqlx::query("UPDATE uploads SET held_until = $1 WHERE id = $2 AND attempts = $3");
        let update = update.bind(now() + hold.as_millis() as i64).bind(claimed.upload.id.0);
        found(
            update
                .bind(claimed.attempts)
                .execute(&mut *self.connect(claimed.principal).await?)
                .await?,
        )
    }

    pub async fn uploaded_bytes(&self, claimed: &ClaimedUpload) -> Result<Vec<u8>, StoreError> {
        self.get_upload(claimed.upload.id).await
    }

    /// Gives a claim up with the upload at a later stage, where its own copy of the bytes is not needed.
    pub async fn advance_upload(
        &self,
        claimed: &ClaimedUpload,
        stage: UploadStage,
        source: Option<SourceId>,
        cause: Option<&str>,
    ) -> Result<(), StoreError> {
        let update = statement(
            "UPDATE uploads SET stage = $1, source_id = $2, cause = $3, sealed_password = NULL,
               held_until = 0, attempts = 0 WHERE id = $4 AND attempts = $5"
                .into(),
        );
        let update = update.bind(word(stage)?).bind(source.map(|id| id.0)).bind(cause);
        found(
            update
                .bind(claimed.upload.id.0)
                .bind(claimed.attempts)
                .execute(&mut *self.connect(claimed.principal).await?)
                .await?,
        )?;
        self.remove_uploads(vec![claimed.upload.id]).await
    }
}
