//! Passages' vectors. Their sketches pick a shortlist from the whole scope, and only then are the
//! vectors themselves compared, so no filter comes after the search to thin its results.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::HashMap;
use lazaret_guard::RevisionId;
use sqlx::{AnyConnection, Row};

use super::sketch::{self, Sketches};
use super::{Index, readable_among};
use crate::database::Dialect;
use crate::sql::{readable, rows_of, statement};
use crate::{CollectionId, IndexId, Principal, Store, StoreError};

/// So many vectors are compared exactly, which in a smaller scope is all of them.
pub(super) const SHORTLIST: usize = 1024;
const VECTORS_PER_INSERT: usize = 128;

/// Names the model that made a vector, so that those of two never meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Embedder(i64);

impl Embedder {
    pub fn named(name: &str) -> Self {
        let [a, b, c, d, e, f, ..] = *blake3::hash(name.as_bytes()).as_bytes();
        Self(i64::from_le_bytes([a, b, c, d, e, f, 0, 0]))
    }
}

pub struct NewVector {
    pub index: Arc<Index>,
    pub ordinal: u32,
    pub values: Vec<i8>,
}

/// A passage, by the position of its index in a list and its ordinal there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Seat {
    pub position: usize,
    pub ordinal: u32,
}

pub fn cosine(one: &[i8], other: &[i8]) -> f32 {
    let dot = |a: &[i8], b: &[i8]| {
        a.iter().zip(b).map(|(a, b)| i32::from(*a) * i32::from(*b)).sum::<i32>() as f32
    };
    dot(one, other) / (dot(one, one) * dot(other, other)).sqrt().max(1.0)
}

impl Store {
    /// What `embedder` has made for each index. One with fewer than its `expected` number of
    /// vectors is looked up afresh, as more may have come.
    pub async fn sketches(
        &self,
        principal: Principal,
        embedder: Embedder,
        indexes: &[Arc<Index>],
        expected: &[usize],
    ) -> Result<Vec<Arc<Sketches>>, StoreError> {
        let is_whole = |position: usize, sketches: &Sketches| {
            indexes.get(position).is_some_and(|index| index.id == sketches.index)
                && sketches.embedder == embedder
                && expected.get(position).is_some_and(|count| sketches.ordinals.len() >= *count)
        };
        let revisions: Vec<_> = indexes.iter().map(|index| index.revision).collect();
        let load = |revisions| self.load_sketches(principal, embedder, revisions);
        let found = self.cache.get_or_load(&revisions, is_whole, load).await?;
        let all = indexes.iter().zip(found).map(|(index, found)| {
            let found = found.filter(|sketches| sketches.index == index.id);
            found.unwrap_or_else(|| Arc::new(Sketches::empty(index.id, embedder)))
        });
        Ok(all.collect())
    }

    async fn load_sketches(
        &self,
        principal: Principal,
        embedder: Embedder,
        revisions: Vec<RevisionId>,
    ) -> Result<HashMap<RevisionId, Sketches>, StoreError> {
        let select = statement(format!(
            "SELECT revision_id, id, ordinals, codes
             FROM indexes LEFT JOIN sketches ON index_id = id AND embedder = {} WHERE {}",
            embedder.0,
            readable_among(principal, revisions)
        ));
        let rows = select.persistent(false).fetch_all(&mut *self.connect(principal).await?).await?;
        let mut all = HashMap::default();
        for row in rows {
            let empty = Sketches::empty(IndexId(row.try_get(1)?), embedder);
            let sketches = all.entry(RevisionId(row.try_get(0)?)).or_insert(empty);
            if let Some(ordinals) = row.try_get::<Option<&[u8]>, _>(2)? {
                sketches.ordinals.extend(postcard::from_bytes::<Vec<u32>>(ordinals)?);
                sketches.codes.extend_from_slice(row.try_get(3)?);
            }
        }
        all.values_mut().for_each(|sketches| sketches.codes.shrink_to_fit());
        Ok(all)
    }

    /// The cosines with `question` of the passages that are nearest to it, well over `most` of
    /// them, and of those in `also` that have a vector.
    pub async fn cosines(
        &self,
        principal: Principal,
        sketches: &[Arc<Sketches>],
        question: &[i8],
        most: usize,
        also: Vec<Seat>,
    ) -> Result<Vec<(Seat, f32)>, StoreError> {
        let (all, asked) = (sketches.to_vec(), question.to_vec());
        let scan = move || sketch::nearest(&all, &asked, SHORTLIST.max(4 * most));
        let nearest = tokio::task::spawn_blocking(scan).await.map_err(std::io::Error::from)?;
        let seats = Vec::from_iter(BTreeSet::from_iter(nearest.into_iter().chain(also)));
        let Some(embedder) = sketches.first().map(|it| it.embedder).filter(|_| !seats.is_empty())
        else {
            return Ok(Vec::new());
        };
        let wanted = seats.iter().enumerate().filter_map(|(number, seat)| {
            Some(format!("({number},{},{})", sketches.get(seat.position)?.index.0, seat.ordinal))
        });
        let wanted = wanted.collect::<Vec<_>>().join(",");
        let select = |value: &str| {
            format!(
                "WITH wanted (number, index_id, ordinal) AS (VALUES {wanted})
                 SELECT w.number, (SELECT {value} FROM vectors v
                   WHERE v.index_id = w.index_id AND v.embedder = {} AND v.ordinal = w.ordinal)
                 FROM wanted w CROSS JOIN indexes i
                 WHERE i.id = w.index_id AND +i.collection_id IN {}",
                embedder.0,
                readable(principal)
            )
        };
        let cosines = compare(&mut *self.connect(principal).await?, select, question).await?;
        let seated =
            |(number, cosine): (i64, Option<f32>)| Some((*seats.get(number as usize)?, cosine?));
        Ok(cosines.into_iter().filter_map(seated).collect())
    }

    /// Whoever may read a source may add its vectors. Those of an erased index are dropped, and so
    /// are those that another request has added meanwhile.
    pub async fn add_vectors(
        &self,
        principal: Principal,
        embedder: Embedder,
        vectors: &[NewVector],
    ) -> Result<(), StoreError> {
        let mut sorted = BTreeMap::<CollectionId, BTreeMap<(RevisionId, IndexId), Vec<_>>>::new();
        for vector in vectors {
            let Index { collection, revision, id, .. } = *vector.index;
            sorted.entry(collection).or_default().entry((revision, id)).or_default().push(vector);
        }
        for (collection, indexes) in sorted {
            let mut transaction = self.write_to(principal, collection.0).await?;
            let condition =
                readable_among(principal, indexes.keys().map(|(revision, _)| *revision));
            let present = super::present(&mut transaction, "id", &condition).await?;
            for ((revision, index), vectors) in indexes {
                if present.get(&revision) != Some(&index.0) {
                    continue;
                }
                let key = format!("{}, {}, {}", principal.tenant.0, index.0, embedder.0);
                for batch in vectors.chunks(VECTORS_PER_INSERT) {
                    insert(&mut transaction, &key, batch).await?;
                }
            }
            transaction.commit().await?;
        }
        Ok(())
    }
}

/// Runs the query that `select` makes around one value of the vector `v`, for its cosine.
async fn compare(
    connection: &mut AnyConnection,
    select: impl Fn(&str) -> String,
    question: &[i8],
) -> Result<Vec<(i64, Option<f32>)>, StoreError> {
    Ok(match Dialect::of(connection) {
        Dialect::Sqlite => {
            let select = rows_of::<(i64, Option<Vec<u8>>)>(select("v.vector")).persistent(false);
            let compare = |vector: Vec<u8>| cosine(question, bytemuck::cast_slice(&vector));
            let rows = select.fetch_all(connection).await?.into_iter();
            rows.map(|(number, vector)| (number, vector.map(compare))).collect()
        }
        Dialect::Postgres => {
            // A vector of zeros has no direction, for which pgvector gives NaN.
            let cosine =
                "COALESCE(NULLIF(1 - (v.vector <=> (SELECT CAST($1 AS halfvec))), 'NaN'), 0)";
            let select = rows_of(select(&format!("CAST({cosine} AS REAL)"))).persistent(false);
            select.bind(serde_json::to_string(question)?).fetch_all(connection).await?
        }
    })
}

/// `key` is the tenant, the index and the embedder.
async fn insert(
    connection: &mut AnyConnection,
    key: &str,
    vectors: &[&NewVector],
) -> Result<(), StoreError> {
    let dialect = Dialect::of(connection);
    let rows = vectors.iter().zip(1..).map(|(NewVector { ordinal, .. }, number)| match dialect {
        Dialect::Sqlite => format!("({key}, {ordinal}, ${number})"),
        Dialect::Postgres => format!("({key}, {ordinal}, CAST(${number} AS halfvec))"),
    });
    let mut insert = rows_of::<(i64,)>(format!(
        "INSERT INTO vectors (tenant_id, index_id, embedder, ordinal, vector) VALUES {}
         ON CONFLICT DO NOTHING RETURNING ordinal",
        rows.collect::<Vec<_>>().join(",")
    ));
    for NewVector { values, .. } in vectors {
        insert = match dialect {
            Dialect::Sqlite => insert.bind(bytemuck::cast_slice::<_, u8>(values).to_vec()),
            Dialect::Postgres => insert.bind(serde_json::to_string(values)?),
        };
    }
    let added = insert.persistent(false).fetch_all(&mut *connection).await?;
    let (mut ordinals, mut codes) = (Vec::new(), Vec::new());
    for vector in vectors.iter().filter(|vector| added.contains(&(vector.ordinal.into(),))) {
        ordinals.push(vector.ordinal);
        codes.extend(sketch::sketch(&vector.values));
    }
    if !ordinals.is_empty() {
        let insert = statement(format!(
            "INSERT INTO sketches (tenant_id, index_id, embedder, ordinals, codes)
             VALUES ({key}, $1, $2)"
        ));
        let insert = insert.persistent(false).bind(postcard::to_stdvec(&ordinals)?).bind(codes);
        insert.execute(connection).await?;
    }
    Ok(())
}
