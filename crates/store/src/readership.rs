//! Whether text may pass from a collection into a notebook: only if that gives it no new reader.

use std::collections::{BTreeMap, BTreeSet};

use lazaret_guard::note::{Catalogue, Entry};
use lazaret_guard::{Origins, RevisionId};
use sqlx::AnyConnection;

use crate::sql::{editable, list, readable, rows_of, word};
use crate::{
    CollectionId, CollectionKind, Manifest, Origin, Principal, Review, Role, Store, StoreError,
    UserId,
};

/// Who may read a collection. It counts suspended users, who may come back.
#[derive(Clone, Debug, Default)]
pub struct Readership {
    pub users: BTreeSet<UserId>,
    local_model_only: bool,
}

/// Where a note is to go, and what it was written from.
#[derive(Clone, Copy)]
pub struct NoteTerms<'a> {
    pub notebook: CollectionId,
    /// Who could read the notebook when the request began.
    pub readers: &'a BTreeSet<UserId>,
    pub sources: &'a Origins,
}

impl Readership {
    async fn of(
        connection: &mut AnyConnection,
        collection: CollectionId,
    ) -> Result<Self, StoreError> {
        let select = sqlx::query_as(
            "SELECT owner_id, local_model_only FROM collections WHERE id = $1
             UNION ALL SELECT user_id, 0 FROM members WHERE collection_id = $1",
        );
        let rows: Vec<(i64, i64)> = select.bind(collection.0).fetch_all(connection).await?;
        Ok(Self {
            users: rows.iter().map(|(user, _)| UserId(*user)).collect(),
            local_model_only: rows.iter().any(|(_, local)| *local != 0),
        })
    }

    /// Those of `collections` that all these readers, and the models that they may use, can read.
    async fn covered_by(
        &self,
        connection: &mut AnyConnection,
        collections: BTreeSet<CollectionId>,
    ) -> Result<BTreeSet<CollectionId>, StoreError> {
        let mut covering = BTreeSet::new();
        for collection in collections {
            let theirs = Self::of(connection, collection).await?;
            if self.users.is_subset(&theirs.users)
                && (self.local_model_only || !theirs.local_model_only)
            {
                covering.insert(collection);
            }
        }
        Ok(covering)
    }
}

impl Store {
    /// Who reads a notebook that `principal` may write to, and which of `collections` suit it.
    pub async fn readership(
        &self,
        principal: Principal,
        notebook: CollectionId,
        collections: BTreeSet<CollectionId>,
    ) -> Result<(Readership, BTreeSet<CollectionId>), StoreError> {
        self.notebook(principal, notebook, Role::Editor).await?;
        let connection = &mut *self.connect(principal).await?;
        let readership = Readership::of(connection, notebook).await?;
        let suited = readership.covered_by(connection, collections).await?;
        Ok((readership, suited))
    }

    /// The facts that the note gate decides on.
    pub async fn note_catalogue(
        &self,
        principal: Principal,
        terms: NoteTerms<'_>,
    ) -> Result<Catalogue, StoreError> {
        Ok(catalogue(&mut *self.connect(principal).await?, principal, terms).await?.0)
    }
}

/// The catalogue, and the collections that hold the private sources in it.
pub(crate) async fn catalogue(
    connection: &mut AnyConnection,
    principal: Principal,
    terms: NoteTerms<'_>,
) -> Result<(Catalogue, BTreeSet<CollectionId>), StoreError> {
    let sql = format!("SELECT id FROM collections WHERE id = $1 AND id IN {}", editable(principal));
    let writable: Option<(i64,)> =
        rows_of(sql).bind(terms.notebook.0).fetch_optional(&mut *connection).await?;
    let readership = Readership::of(connection, terms.notebook).await?;
    let sql = format!(
        "SELECT r.id, r.tenant_id, s.collection_id, s.revision_id, r.manifest, r.review,
           (SELECT COUNT(*) FROM collections c WHERE c.id = s.collection_id AND c.id IN {})
         FROM revisions r JOIN sources s ON s.id = r.source_id WHERE r.id IN {}",
        readable(principal),
        list(terms.sources.iter().map(|id| id.0))
    );
    let rows: Vec<SourceRow> = rows_of(sql).persistent(false).fetch_all(&mut *connection).await?;
    let collections = rows.iter().map(|row| CollectionId(row.2)).collect();
    let suited = readership.covered_by(connection, collections).await?;

    let (mut sources, mut private) = (BTreeMap::new(), BTreeSet::new());
    for (revision, tenant, collection, present, manifest, review, ways_to_read) in rows {
        let is_public = serde_json::from_str::<Manifest>(&manifest)?.origin == Origin::Web;
        private.extend((!is_public).then_some(CollectionId(collection)));
        let entry = Entry {
            tenant,
            is_readable: ways_to_read > 0,
            // A page is cited as it was when fetched, and any later question may fetch it again.
            is_current: is_public || present == Some(revision),
            is_held: !serde_json::from_str::<Review>(&review)?.standing.may_reach_a_model(),
            suits_notebook: is_public || suited.contains(&CollectionId(collection)),
        };
        sources.insert(RevisionId(revision), entry);
    }
    let has_new_readers = !readership.users.is_subset(terms.readers);
    Ok((Catalogue { may_write: writable.is_some(), has_new_readers, sources }, private))
}

type SourceRow = (i64, i64, i64, Option<i64>, String, String, i64);

/// Refuses a new member of a collection who may not read all that its notes were written from.
pub(crate) async fn admit_member(
    connection: &mut AnyConnection,
    collection: CollectionId,
    member: UserId,
) -> Result<(), StoreError> {
    if Readership::of(connection, collection).await?.users.contains(&member) {
        return Ok(());
    }
    let kind = sqlx::query_scalar("SELECT kind FROM collections WHERE id = $1").bind(collection.0);
    let kind: String = kind.fetch_one(&mut *connection).await?;
    if kind == word(CollectionKind::Folder)? {
        return Err(StoreError::PrivateFolder);
    }
    // The notebook itself is no obstacle: the member is about to read it.
    let select = sqlx::query_scalar(
        "SELECT DISTINCT o.collection_id FROM note_origins o JOIN notes n ON n.id = o.note_id
         WHERE n.notebook_id = $1 AND o.collection_id <> $1",
    );
    let origins: Vec<i64> = select.bind(collection.0).fetch_all(&mut *connection).await?;
    for origin in origins {
        if !Readership::of(connection, CollectionId(origin)).await?.users.contains(&member) {
            return Err(StoreError::NotShareable);
        }
    }
    Ok(())
}
