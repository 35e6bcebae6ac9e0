//! Passages' vectors, packed many to a row, since a search reads all that are in its scope.

use std::collections::BTreeMap;

use lazaret_guard::RevisionId;
use sqlx::Row;
use sqlx::any::AnyRow;

use crate::sql::{readable, readable_revisions, statement};
use crate::{IndexId, Principal, Store, StoreError};

pub struct NewVector {
    pub index: IndexId,
    pub ordinal: u32,
    pub values: Vec<i8>,
}

/// Some of one revision's vectors.
pub struct VectorPack {
    pub revision: RevisionId,
    ordinals: Vec<u32>,
    values: Vec<u8>,
}

impl VectorPack {
    /// Each passage's ordinal and vector.
    pub fn iter(&self) -> impl Iterator<Item = (u32, &[i8])> {
        let dimensions = (self.values.len() / self.ordinals.len().max(1)).max(1);
        self.ordinals.iter().copied().zip(bytemuck::cast_slice(&self.values).chunks(dimensions))
    }

    fn from_row(row: &AnyRow) -> Result<Self, StoreError> {
        Ok(Self {
            revision: RevisionId(row.try_get(0)?),
            ordinals: postcard::from_bytes(row.try_get(1)?)?,
            values: row.try_get(2)?,
        })
    }
}

impl Store {
    /// All that `embedder` has made for `revisions`, a pack at a time.
    pub async fn vectors(
        &self,
        principal: Principal,
        revisions: &[RevisionId],
        embedder: &str,
    ) -> Result<Vec<VectorPack>, StoreError> {
        let sql = format!(
            "SELECT i.revision_id, v.ordinals, v.pack FROM indexes i JOIN vectors v ON v.index_id = i.id
             WHERE v.embedder = $1 AND i.revision_id IN {}",
            readable_revisions(principal, revisions.iter().copied())
        );
        let rows = statement(sql)
            .bind(embedder.to_owned())
            .fetch_all(&mut *self.connect(principal).await?)
            .await?;
        rows.iter().map(VectorPack::from_row).collect()
    }

    /// Whoever may read a source may add its vectors. Those of an erased index are dropped.
    pub async fn add_vectors(
        &self,
        principal: Principal,
        embedder: &str,
        vectors: Vec<NewVector>,
    ) -> Result<(), StoreError> {
        let mut packs = BTreeMap::<IndexId, (Vec<u32>, Vec<u8>)>::new();
        for NewVector { index, ordinal, values } in vectors {
            let (ordinals, pack) = packs.entry(index).or_default();
            ordinals.push(ordinal);
            pack.extend_from_slice(bytemuck::cast_slice(&values));
        }
        let sql = format!(
            "INSERT INTO vectors (tenant_id, index_id, embedder, ordinals, pack)
             SELECT i.tenant_id, i.id, $2, $3, $4 FROM indexes i
             JOIN revisions r ON r.id = i.revision_id JOIN sources s ON s.id = r.source_id
             WHERE i.id = $1 AND s.collection_id IN {}",
            readable(principal)
        );
        let mut transaction = self.write_to(principal, principal.user.0).await?;
        for (index, (ordinals, pack)) in packs {
            let insert = statement(sql.clone()).bind(index.0).bind(embedder);
            insert
                .bind(postcard::to_stdvec(&ordinals)?)
                .bind(pack)
                .execute(&mut *transaction)
                .await?;
        }
        Ok(transaction.commit().await?)
    }
}
