//! Passages, and the index of their words.

use lazaret_guard::RevisionId;
use sqlx::any::AnyRow;
use sqlx::{AnyConnection, Row};

use crate::sql::{list, placeholders, readable_revisions, statement};
use crate::{NewPassage, Passage, PassageId, Principal, Store, StoreError, TenantId};

const PASSAGES_PER_INSERT: usize = 64;

pub(crate) async fn add(
    connection: &mut AnyConnection,
    tenant: TenantId,
    revision: RevisionId,
    passages: &[NewPassage],
) -> Result<(), StoreError> {
    let mut ordinals = 0_i64..;
    for batch in passages.chunks(PASSAGES_PER_INSERT) {
        let mut insert = statement(format!(
            "INSERT INTO passages (tenant_id, revision_id, ordinal, terms, content) VALUES {}",
            placeholders(batch.len(), 5)
        ));
        for (passage, ordinal) in batch.iter().zip(&mut ordinals) {
            insert = insert.bind(tenant.0).bind(revision.0).bind(ordinal);
            insert = insert.bind(&passage.terms).bind(postcard::to_stdvec(passage)?);
        }
        insert.execute(&mut *connection).await?;
    }
    Ok(())
}

pub(crate) async fn remove(
    connection: &mut AnyConnection,
    revisions: &[RevisionId],
) -> Result<(), StoreError> {
    let revisions = list(revisions.iter().map(|id| id.0));
    let sql = format!("DELETE FROM passages WHERE revision_id IN {revisions}");
    statement(sql).persistent(false).execute(connection).await?;
    Ok(())
}

impl Store {
    /// The passages of `revisions` that have any of the terms, best first.
    pub async fn search_words(
        &self,
        principal: Principal,
        revisions: &[RevisionId],
        terms: &[String],
        limit: usize,
    ) -> Result<Vec<Passage>, StoreError> {
        if terms.is_empty() {
            return Ok(Vec::new());
        }
        let phrases: Vec<_> =
            terms.iter().map(|term| format!("\"{}\"", term.replace('"', "\"\""))).collect();
        let sql = format!(
            "SELECT p.id, p.revision_id, p.ordinal, p.content
             FROM words CROSS JOIN passages p ON p.id = words.rowid
             WHERE words MATCH $1 AND p.revision_id IN {} ORDER BY bm25(words) LIMIT {limit}",
            readable_revisions(principal, revisions.iter().copied())
        );
        let rows = statement(sql).bind(phrases.join(" OR ")).fetch_all(&self.pool).await?;
        rows.iter().map(passage_from_row).collect()
    }

    /// All passages of a revision, in reading order.
    pub async fn passages_of(
        &self,
        principal: Principal,
        revision: RevisionId,
    ) -> Result<Vec<Passage>, StoreError> {
        let sql = format!(
            "SELECT id, revision_id, ordinal, content FROM passages
             WHERE revision_id IN {} ORDER BY ordinal",
            readable_revisions(principal, [revision])
        );
        let rows = statement(sql).persistent(false).fetch_all(&self.pool).await?;
        rows.iter().map(passage_from_row).collect()
    }
}

fn passage_from_row(row: &AnyRow) -> Result<Passage, StoreError> {
    let content: NewPassage = postcard::from_bytes(row.try_get("content")?)?;
    let ordinal = row.try_get::<i64, _>("ordinal")? as u32;
    Ok(content.stored(
        PassageId(row.try_get("id")?),
        RevisionId(row.try_get("revision_id")?),
        ordinal,
    ))
}
