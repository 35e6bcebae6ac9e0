//! Passages, and the index of their words.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use lazaret_guard::RevisionId;
use serde::{Deserialize, Serialize};
use sqlx::any::AnyRow;
use sqlx::{AnyConnection, Row};

use crate::database::Dialect;
use crate::sql::{list, placeholders, readable_revisions, statement};
use crate::{IndexId, NewPassage, Passage, PassageId, Principal, Store, StoreError, TenantId};

const PASSAGES_PER_INSERT: usize = 64;

/// One revision's passages. When they are made again, the index gets a new id.
#[derive(Clone, Debug)]
pub struct Index {
    pub id: IndexId,
    pub revision: RevisionId,
    pub contents: Contents,
}

/// What ranking must know of a revision's passages without reading them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Contents {
    /// Of each passage, by its ordinal.
    pub lengths: Vec<u32>,
    pub languages: BTreeSet<String>,
    /// The ordinals of the passages that should have a vector, by their language.
    pub embeddable: BTreeMap<String, Vec<u32>>,
    /// Rows of long tables that are in no passage.
    pub rows_left_out: u32,
}

/// For each term, the revision and ordinal of a passage, once for each time that it has the term.
pub type Occurrences = HashMap<String, Vec<(RevisionId, u32)>>;

pub(crate) async fn add(
    connection: &mut AnyConnection,
    tenant: TenantId,
    revision: RevisionId,
    passages: &[NewPassage],
) -> Result<(), StoreError> {
    let mut contents = Contents::default();
    for (passage, ordinal) in passages.iter().zip(0..) {
        contents.lengths.push(passage.length);
        contents.languages.insert(passage.language.clone());
        contents.rows_left_out += passage.rows_left_out;
        if passage.wants_vector {
            contents.embeddable.entry(passage.language.clone()).or_default().push(ordinal);
        }
    }
    sqlx::query(
        "INSERT INTO indexes (id, tenant_id, revision_id, contents) VALUES ($1, $2, $3, $4)",
    )
    .bind(IndexId::random().0)
    .bind(tenant.0)
    .bind(revision.0)
    .bind(postcard::to_stdvec(&contents)?)
    .execute(&mut *connection)
    .await?;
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

/// The vectors go with their index.
pub(crate) async fn remove(
    connection: &mut AnyConnection,
    revisions: &[RevisionId],
) -> Result<(), StoreError> {
    let revisions = list(revisions.iter().map(|id| id.0));
    for table in ["passages", "indexes"] {
        let sql = format!("DELETE FROM {table} WHERE revision_id IN {revisions}");
        statement(sql).persistent(false).execute(&mut *connection).await?;
    }
    Ok(())
}

/// Removed passages leave their words in the index until it is merged, which this does now. FTS5's
/// own `secure-delete` would cost 2 ms a passage, each time that a file changes.
pub(crate) async fn purge_removed(connection: &mut AnyConnection) -> Result<(), StoreError> {
    if Dialect::of(connection) == Dialect::Sqlite {
        sqlx::query("INSERT INTO words (words) VALUES ('optimize')").execute(connection).await?;
    }
    Ok(())
}

impl Store {
    /// The indexes of `revisions`, in that order.
    pub async fn indexes(
        &self,
        principal: Principal,
        revisions: &[RevisionId],
    ) -> Result<Vec<Index>, StoreError> {
        let sql = format!(
            "SELECT id, revision_id, contents FROM indexes WHERE revision_id IN {}",
            readable_revisions(principal, revisions.iter().copied())
        );
        let mut indexes = HashMap::new();
        for row in statement(sql).fetch_all(&mut *self.connect(principal).await?).await? {
            let (id, revision) = (IndexId(row.try_get(0)?), RevisionId(row.try_get(1)?));
            let contents = postcard::from_bytes(row.try_get(2)?)?;
            indexes.insert(revision, Index { id, revision, contents });
        }
        Ok(revisions.iter().filter_map(|revision| indexes.remove(revision)).collect())
    }

    /// Where the terms stand in `revisions`. The database's own ranking would count all files.
    pub async fn occurrences(
        &self,
        principal: Principal,
        revisions: &[RevisionId],
        terms: &[String],
    ) -> Result<Occurrences, StoreError> {
        let mut found = Occurrences::new();
        if terms.is_empty() {
            return Ok(found);
        }
        let instances = match self.database.dialect {
            Dialect::Sqlite => "word_instances w CROSS JOIN passages p ON p.id = w.doc",
            Dialect::Postgres => "passages p, string_to_table(p.terms, ' ') AS w (term)",
        };
        let sql = format!(
            "SELECT w.term, p.revision_id, string_agg(CAST(p.ordinal AS TEXT), ' ') FROM {instances}
             WHERE w.term IN {} AND +p.revision_id IN {} GROUP BY w.term, p.revision_id",
            placeholders(1, terms.len()),
            readable_revisions(principal, revisions.iter().copied())
        );
        let query = terms.iter().fold(statement(sql), |query, term| query.bind(term));
        for row in query.persistent(false).fetch_all(&mut *self.connect(principal).await?).await? {
            let revision = RevisionId(row.try_get(1)?);
            let ordinals = row.try_get::<&str, _>(2)?.split(' ').filter_map(|n| n.parse().ok());
            found.entry(row.try_get(0)?).or_default().extend(ordinals.map(|n| (revision, n)));
        }
        Ok(found)
    }

    /// The passages with these ordinals in these revisions, in no order.
    pub async fn passages_at(
        &self,
        principal: Principal,
        places: &[(RevisionId, u32)],
    ) -> Result<Vec<Passage>, StoreError> {
        if places.is_empty() {
            return Ok(Vec::new());
        }
        let pairs = places.iter().map(|(revision, ordinal)| format!("({},{ordinal})", revision.0));
        let sql = format!(
            "WITH wanted (revision_id, ordinal) AS (VALUES {})
             SELECT p.id, p.revision_id, p.ordinal, p.content FROM wanted w CROSS JOIN passages p
             WHERE p.revision_id = w.revision_id AND p.ordinal = w.ordinal AND w.revision_id IN {}",
            pairs.collect::<Vec<_>>().join(","),
            readable_revisions(principal, places.iter().map(|(revision, _)| *revision))
        );
        let rows = statement(sql)
            .persistent(false)
            .fetch_all(&mut *self.connect(principal).await?)
            .await?;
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
        let rows = statement(sql)
            .persistent(false)
            .fetch_all(&mut *self.connect(principal).await?)
            .await?;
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
