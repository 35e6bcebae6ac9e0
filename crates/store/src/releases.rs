//! Who let a source through, and on what terms.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sqlx::Row;

use crate::sql::{editable, readable, statement};
use crate::{NewPassage, Principal, Review, Source, SourceId, Store, StoreError, UserId, index};

/// A person's decision about one content of one source.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Release {
    pub by: UserId,
    pub at: Timestamp,
    /// Whether hidden text is admitted.
    pub hidden: bool,
    /// Whether the flagged spans are admitted too.
    pub flagged: bool,
    /// Hashes of the findings that the person was shown. It covers no others.
    pub findings: BTreeSet<String>,
}

impl Store {
    /// The release of a source's present content, if there is one.
    pub async fn release_of(
        &self,
        principal: Principal,
        source: SourceId,
        content_hash: &str,
    ) -> Result<Option<Release>, StoreError> {
        let sql = format!(
            "SELECT l.terms FROM releases l JOIN sources s ON s.id = l.source_id
             WHERE s.id = $1 AND l.content_hash = $2 AND s.collection_id IN {}",
            readable(principal)
        );
        let row = statement(sql)
            .bind(source.0)
            .bind(content_hash)
            .fetch_optional(&mut *self.connect(principal).await?)
            .await?;
        row.map(|row| Ok(serde_json::from_str(row.try_get(0)?)?)).transpose()
    }

    /// Records a release, or with `None` takes it back, together with all that follows from it.
    pub async fn set_release(
        &self,
        principal: Principal,
        source: &Source,
        release: Option<&Release>,
        review: &Review,
        passages: &[NewPassage],
    ) -> Result<(), StoreError> {
        let mut transaction = self.write_to(principal, source.collection.0).await?;
        require_current(&mut transaction, source, editable(principal)).await?;
        sqlx::query("DELETE FROM releases WHERE source_id = $1 AND content_hash = $2")
            .bind(source.id.0)
            .bind(&source.manifest.content_hash)
            .execute(&mut *transaction)
            .await?;
        if let Some(release) = release {
            sqlx::query("INSERT INTO releases VALUES ($1, $2, $3, $4)")
                .bind(principal.tenant.0)
                .bind(source.id.0)
                .bind(&source.manifest.content_hash)
                .bind(serde_json::to_string(release)?)
                .execute(&mut *transaction)
                .await?;
        }
        replace_review(&mut transaction, principal, source, review, passages).await?;
        Ok(transaction.commit().await?)
    }

    /// Stores what a new policy makes of a revision. Any reader may be the first to need that.
    pub async fn renew_review(
        &self,
        principal: Principal,
        source: &Source,
        review: &Review,
        passages: &[NewPassage],
    ) -> Result<(), StoreError> {
        let mut transaction = self.write_to(principal, source.collection.0).await?;
        require_current(&mut transaction, source, readable(principal)).await?;
        replace_review(&mut transaction, principal, source, review, passages).await?;
        Ok(transaction.commit().await?)
    }
}

async fn require_current(
    connection: &mut sqlx::AnyConnection,
    source: &Source,
    collections: String,
) -> Result<(), StoreError> {
    let sql = format!(
        "SELECT id FROM sources WHERE id = $1 AND revision_id = $2 AND collection_id IN {collections}"
    );
    statement(sql).bind(source.id.0).bind(source.revision.0).fetch_one(connection).await?;
    Ok(())
}

async fn replace_review(
    connection: &mut sqlx::AnyConnection,
    principal: Principal,
    source: &Source,
    review: &Review,
    passages: &[NewPassage],
) -> Result<(), StoreError> {
    sqlx::query("UPDATE revisions SET review = $1 WHERE id = $2")
        .bind(serde_json::to_string(review)?)
        .bind(source.revision.0)
        .execute(&mut *connection)
        .await?;
    index::remove(connection, &[source.revision]).await?;
    index::add(connection, principal.tenant, source.revision, passages).await
}
