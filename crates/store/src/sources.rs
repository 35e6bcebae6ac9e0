//! Looking sources up, and erasing them.

use lazaret_guard::{Origins, RevisionId, Untrusted};
use lazaret_tables::Conventions;
use sqlx::Row;
use sqlx::any::AnyRow;

use crate::sql::{
    digest, editable, found, list, placeholders, readable, readable_revisions, statement,
};
use crate::{CollectionId, Manifest, Principal, Review, SourceId, Store, StoreError, UserId};

/// A file, page, message, attachment or archive member, at one revision.
#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    pub id: SourceId,
    pub owner: UserId,
    /// Whoever may read this collection may read the source.
    pub collection: CollectionId,
    /// Its collection is marked so that only a local model may see it.
    pub local_model_only: bool,
    /// What its file is known by in the collection: a full path, an upload's name or a URL.
    pub file_key: Untrusted,
    /// The way from the file to this member, as in `!/mail.eml!/scan.pdf`. Empty for the file.
    pub member: Untrusted,
    /// What to call it. A request that named the file in another way puts that name here.
    pub label: Untrusted,
    pub revision: RevisionId,
    /// The revision's number, from 1.
    pub number: u32,
    /// What an editor has settled about its tables. It holds for later revisions too.
    pub conventions: Conventions,
    pub manifest: Manifest,
    pub review: Review,
}

const KEYS_PER_QUERY: usize = 200;

impl Source {
    /// The same source, called by the name that a request gave its file.
    pub fn labelled(self, file_label: &Untrusted) -> Self {
        Self { label: Untrusted::join([file_label, &self.member], ""), ..self }
    }

    pub(crate) fn from_row(row: &AnyRow) -> Result<Self, StoreError> {
        let revision = RevisionId(row.try_get("revision_id")?);
        let text =
            |column| row.try_get(column).map(|text: String| Untrusted::new(text, [revision]));
        let (file_key, member) = (text("file_key")?, text("member")?);
        Ok(Self {
            id: SourceId(row.try_get("id")?),
            owner: UserId(row.try_get("owner_id")?),
            collection: CollectionId(row.try_get("collection_id")?),
            local_model_only: row.try_get::<i64, _>("local_model_only")? != 0,
            label: Untrusted::join([&file_key, &member], ""),
            file_key,
            member,
            revision,
            number: row.try_get::<i64, _>("number")? as u32,
            conventions: serde_json::from_str(row.try_get("conventions")?)?,
            manifest: serde_json::from_str(row.try_get("manifest")?)?,
            review: serde_json::from_str(row.try_get("review")?)?,
        })
    }
}

/// Selects the readable sources that meet `condition`, each file before its members.
pub(crate) fn select(principal: Principal, condition: &str) -> String {
    format!(
        "SELECT s.id, s.owner_id, s.collection_id, s.file_key, s.member, s.conventions, c.local_model_only,
                r.id AS revision_id, r.number, r.manifest, r.review
         FROM sources s JOIN revisions r ON r.source_id = s.id
         JOIN collections c ON c.id = s.collection_id
         WHERE s.collection_id IN {} AND {condition} ORDER BY s.file_key, s.member",
        readable(principal)
    )
}

impl Store {
    /// The present revision of everything in the collections.
    pub async fn sources(
        &self,
        principal: Principal,
        collections: &[CollectionId],
    ) -> Result<Vec<Source>, StoreError> {
        let collections = list(collections.iter().map(|id| id.0));
        let sql = select(
            principal,
            &format!("r.id = s.revision_id AND s.collection_id IN {collections}"),
        );
        statement(sql)
            .fetch_all(&mut *self.connect(principal).await?)
            .await?
            .iter()
            .map(Source::from_row)
            .collect()
    }

    /// The present revision of the named files and their members.
    pub async fn files(
        &self,
        principal: Principal,
        collection: CollectionId,
        file_keys: &[&str],
    ) -> Result<Vec<Source>, StoreError> {
        let mut sources = Vec::new();
        for keys in file_keys.chunks(KEYS_PER_QUERY) {
            let condition = format!(
                "r.id = s.revision_id AND s.collection_id = {} AND s.file_digest IN {}",
                collection.0,
                placeholders(1, keys.len())
            );
            let query = statement(select(principal, &condition));
            let rows = keys
                .iter()
                .fold(query, |query, key| query.bind(digest(key)))
                .fetch_all(&mut *self.connect(principal).await?)
                .await?;
            for row in rows {
                sources.push(Source::from_row(&row)?);
            }
        }
        Ok(sources)
    }

    /// A source as it was at one revision.
    pub async fn revision(
        &self,
        principal: Principal,
        revision: RevisionId,
    ) -> Result<Source, StoreError> {
        let query = statement(select(principal, "r.id = $1")).bind(revision.0);
        Source::from_row(&query.fetch_one(&mut *self.connect(principal).await?).await?)
    }

    /// Those of `revisions` that exist, and that `principal` may read at this moment.
    pub async fn still_readable(
        &self,
        principal: Principal,
        revisions: impl IntoIterator<Item = RevisionId>,
    ) -> Result<Origins, StoreError> {
        let sql =
            format!("SELECT id FROM {} AS readable", readable_revisions(principal, revisions));
        revision_ids(
            statement(sql)
                .persistent(false)
                .fetch_all(&mut *self.connect(principal).await?)
                .await?,
        )
    }

    /// Those of [`Store::still_readable`] that may also go to a model on someone else's machines.
    pub async fn still_free_to_leave(
        &self,
        principal: Principal,
        revisions: impl IntoIterator<Item = RevisionId>,
    ) -> Result<Origins, StoreError> {
        let sql = format!(
            "SELECT r.id FROM revisions r JOIN sources s ON s.id = r.source_id
             JOIN collections c ON c.id = s.collection_id WHERE c.local_model_only = 0 AND r.id IN {}",
            readable_revisions(principal, revisions)
        );
        revision_ids(
            statement(sql)
                .persistent(false)
                .fetch_all(&mut *self.connect(principal).await?)
                .await?,
        )
    }

    /// The present revision of one source.
    pub async fn source(&self, principal: Principal, id: SourceId) -> Result<Source, StoreError> {
        let query = statement(select(principal, "r.id = s.revision_id AND s.id = $1")).bind(id.0);
        Source::from_row(&query.fetch_one(&mut *self.connect(principal).await?).await?)
    }

    /// Says how to read the dates and numbers that a source's tables leave open.
    pub async fn settle(
        &self,
        principal: Principal,
        id: SourceId,
        conventions: Conventions,
    ) -> Result<(), StoreError> {
        let sql = format!(
            "UPDATE sources SET conventions = $2 WHERE id = $1 AND collection_id IN {}",
            editable(principal)
        );
        found(
            statement(sql)
                .bind(id.0)
                .bind(serde_json::to_string(&conventions)?)
                .execute(&mut *self.connect(principal).await?)
                .await?,
        )
    }

    /// Every revision that is kept of one source, the newest first.
    pub async fn history(
        &self,
        principal: Principal,
        id: SourceId,
    ) -> Result<Vec<Source>, StoreError> {
        let rows = statement(select(principal, "s.id = $1"))
            .bind(id.0)
            .fetch_all(&mut *self.connect(principal).await?)
            .await?;
        let mut revisions = rows.iter().map(Source::from_row).collect::<Result<Vec<_>, _>>()?;
        revisions.sort_by_key(|revision| std::cmp::Reverse(revision.number));
        Ok(revisions)
    }
}

pub(crate) fn revision_ids(rows: Vec<AnyRow>) -> Result<Origins, StoreError> {
    rows.iter().map(|row| Ok(RevisionId(row.try_get(0)?))).collect()
}
