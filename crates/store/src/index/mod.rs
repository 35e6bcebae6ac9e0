//! What is searched: each revision's passages, with an index of their `words` and their `vectors`.
//!
//! An index never changes, so a process keeps those in use in a `cache`. The database says on
//! every request which of them are present and may be read.

mod cache;
mod listing;
mod passage;
mod sketch;
#[cfg(test)]
mod tests;
mod vectors;
mod words;

use std::collections::BTreeSet;
use std::sync::Arc;

pub(crate) use cache::Cache;
use cache::Cached;
use foldhash::HashMap;
use lazaret_guard::RevisionId;
pub use passage::{NewPassage, Passage, Sentence};
use serde::{Deserialize, Serialize};
pub use sketch::Sketches;
use sqlx::any::AnyRow;
use sqlx::{AnyConnection, Row};
pub use vectors::{Embedder, NewVector, Seat, cosine};
pub use words::Words;

use crate::sql::{list, readable, rows_of, statement};
use crate::{CollectionId, IndexId, Principal, Source, Store, StoreError, TenantId};

/// For more sources than this, it is quicker to go through their collections than to name each.
const MOST_NAMED: usize = 500;

/// One revision's passages. When they are made again, the index gets a new id.
pub struct Index {
    id: IndexId,
    collection: CollectionId,
    pub revision: RevisionId,
    pub contents: Contents,
    pub words: Words,
}

/// What ranking must know of a revision's passages without reading them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Contents {
    /// Of each passage, by its ordinal.
    pub lengths: Vec<u32>,
    pub total_length: u64,
    /// Each language, with the ordinals of its passages that should have a vector.
    pub languages: Vec<(String, Vec<u32>)>,
    /// Rows of long tables that are in no passage.
    pub rows_left_out: u32,
}

impl Contents {
    fn of(passages: &[NewPassage]) -> Self {
        let mut contents = Self::default();
        let mut languages = std::collections::BTreeMap::<_, Vec<_>>::new();
        for (passage, ordinal) in passages.iter().zip(0..) {
            contents.lengths.push(passage.length);
            contents.total_length += u64::from(passage.length);
            contents.rows_left_out += passage.rows_left_out;
            let embeddable = languages.entry(passage.language.clone()).or_default();
            embeddable.extend(passage.wants_vector.then_some(ordinal));
        }
        Self { languages: languages.into_iter().collect(), ..contents }
    }
}

impl Index {
    fn from_row(row: &AnyRow) -> Result<Self, StoreError> {
        Ok(Self {
            id: IndexId(row.try_get(0)?),
            collection: CollectionId(row.try_get(1)?),
            revision: RevisionId(row.try_get(2)?),
            contents: postcard::from_bytes(row.try_get(3)?)?,
            words: Words::from_bytes(row.try_get(4)?)?,
        })
    }
}

impl Cached for Index {
    fn bytes(&self) -> usize {
        // A length, and a place in its language's list.
        self.words.bytes() + self.contents.lengths.len() * size_of::<[u32; 2]>()
    }
}

pub(crate) async fn add(
    connection: &mut AnyConnection,
    tenant: TenantId,
    revision: RevisionId,
    passages: &[NewPassage],
) -> Result<(), StoreError> {
    let id = IndexId::random();
    let index = sqlx::query(
        "INSERT INTO indexes (id, tenant_id, collection_id, revision_id, stamp)
         SELECT $1, s.tenant_id, s.collection_id, r.id, $1
         FROM revisions r JOIN sources s ON s.id = r.source_id WHERE r.id = $2",
    );
    index.bind(id.0).bind(revision.0).execute(&mut *connection).await?;
    sqlx::query(
        "INSERT INTO postings (index_id, tenant_id, contents, words) VALUES ($1, $2, $3, $4)",
    )
    .bind(id.0)
    .bind(tenant.0)
    .bind(postcard::to_stdvec(&Contents::of(passages))?)
    .bind(Words::write(passages.iter().map(|passage| passage.terms.as_str()))?)
    .execute(&mut *connection)
    .await?;
    passage::insert(connection, tenant, revision, passages).await
}

/// The words and vectors go with their index.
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

impl Store {
    /// The same store, keeping so many bytes of indexes in memory between requests.
    pub fn with_index_memory(self, bytes: usize) -> Self {
        Self { cache: Arc::new(Cache::new(bytes)), ..self }
    }

    /// About how many bytes of indexes are in memory now.
    pub fn index_memory(&self) -> usize {
        self.cache.bytes()
    }

    /// The indexes of those `sources` that `principal` may read at this moment, in that order.
    pub async fn indexes(
        &self,
        principal: Principal,
        sources: &[Source],
    ) -> Result<Vec<Arc<Index>>, StoreError> {
        let revisions = sources.iter().map(|source| source.revision);
        let condition = if sources.len() <= MOST_NAMED {
            readable_among(principal, revisions.clone())
        } else {
            let collections = BTreeSet::from_iter(sources.iter().map(|source| source.collection));
            readable_in(principal, collections)
        };
        let ids = present(&mut *self.connect(principal).await?, "id", &condition).await?;
        let revisions: Vec<_> = revisions.filter(|revision| ids.contains_key(revision)).collect();
        let is_present = |_, index: &Index| ids.get(&index.revision) == Some(&index.id.0);
        let load = |revisions| self.load_indexes(principal, revisions);
        let indexes = self.cache.get_or_load(&revisions, is_present, load).await?;
        Ok(indexes.into_iter().flatten().collect())
    }

    async fn load_indexes(
        &self,
        principal: Principal,
        revisions: Vec<RevisionId>,
    ) -> Result<HashMap<RevisionId, Index>, StoreError> {
        let select = statement(format!(
            "SELECT id, collection_id, revision_id, contents, words
             FROM indexes JOIN postings ON index_id = id WHERE {}",
            readable_among(principal, revisions)
        ));
        let rows = select.persistent(false).fetch_all(&mut *self.connect(principal).await?).await?;
        rows.iter().map(|row| Index::from_row(row).map(|index| (index.revision, index))).collect()
    }
}

/// A condition on `indexes`. The plus keeps SQLite from going through whole collections.
fn readable_among(principal: Principal, revisions: impl IntoIterator<Item = RevisionId>) -> String {
    let revisions = list(revisions.into_iter().map(|id| id.0));
    format!("revision_id IN {revisions} AND +collection_id IN {}", readable(principal))
}

/// A condition on `indexes`.
fn readable_in(principal: Principal, collections: BTreeSet<CollectionId>) -> String {
    let collections = list(collections.into_iter().map(|id| id.0));
    format!("collection_id IN {collections} AND collection_id IN {}", readable(principal))
}

/// One column of the indexes that meet a condition. They come as one text, since a row for each
/// would take longer than the search.
async fn present(
    connection: &mut AnyConnection,
    column: &str,
    condition: &str,
) -> Result<HashMap<RevisionId, i64>, StoreError> {
    let sql = format!(
        "SELECT COALESCE(string_agg(revision_id || ',' || {column}, '],['), '')
         FROM indexes WHERE {condition}"
    );
    let (pairs,): (String,) = rows_of(sql).persistent(false).fetch_one(connection).await?;
    if pairs.is_empty() {
        return Ok(HashMap::default());
    }
    let pairs: Vec<(i64, i64)> = serde_json::from_str(&format!("[[{pairs}]]"))?;
    Ok(pairs.into_iter().map(|(revision, value)| (RevisionId(revision), value)).collect())
}
