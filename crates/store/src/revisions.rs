//! Stores a file's new revision together with its index, so that neither is ever there alone.

use std::collections::HashSet;

use lazaret_guard::RevisionId;
use sqlx::{AnyConnection, Row};

use crate::blobs::FileName;
use crate::sources::revision_ids;
use crate::sql::{digest, editable, list, statement};
use crate::{
    ClaimedUpload, CollectionId, Manifest, NewPassage, Origin, Principal, Review, SourceId, Store,
    StoreError, index,
};

/// A file that was just read.
pub struct NewFile {
    pub key: String,
    pub original: Vec<u8>,
    /// The file itself, and then its members.
    pub revisions: Vec<NewRevision>,
}

/// One source in a [`NewFile`].
pub struct NewRevision {
    pub id: RevisionId,
    pub member: String,
    pub manifest: Manifest,
    pub review: Review,
    pub document: Vec<u8>,
    pub passages: Vec<NewPassage>,
}

impl Store {
    /// Makes each file's revisions the present ones, in one transaction.
    pub async fn add_files(
        &self,
        principal: Principal,
        collection: CollectionId,
        files: Vec<NewFile>,
    ) -> Result<(), StoreError> {
        self.add_files_of(principal, collection, files, None).await
    }

    /// [`Store::add_files`], whose transaction also ends the reading of `upload`.
    pub(crate) async fn add_files_of(
        &self,
        principal: Principal,
        collection: CollectionId,
        mut files: Vec<NewFile>,
        upload: Option<&ClaimedUpload>,
    ) -> Result<(), StoreError> {
        // The values go first: a row must never name a file that is not there.
        let stored = async {
            self.put_blobs(&mut files).await?;
            self.commit_files(principal, collection, &files, upload).await
        };
        match stored.await {
            Ok(unwanted) => self.remove_blobs(unwanted).await,
            Err(error) => Err(self.abandon(FileName::of_files(&files), error).await),
        }
    }

    /// Returns the revisions whose large values are no longer wanted.
    async fn commit_files(
        &self,
        principal: Principal,
        collection: CollectionId,
        files: &[NewFile],
        upload: Option<&ClaimedUpload>,
    ) -> Result<Vec<RevisionId>, StoreError> {
        let mut transaction = self.write_to(principal, collection.0).await?;
        let sql =
            format!("SELECT id FROM collections WHERE id = $1 AND id IN {}", editable(principal));
        statement(sql).bind(collection.0).fetch_one(&mut *transaction).await?;
        let mut unwanted = Vec::new();
        for file in files {
            let present = present_revisions(&mut transaction, collection, &file.key).await?;
            if is_already_stored(&present, file) {
                unwanted.extend(file.revisions.iter().map(|revision| revision.id));
                continue;
            }
            if !present.is_empty() {
                unwanted.extend(supersede(&mut transaction, &present).await?);
            }
            for revision in &file.revisions {
                insert(&mut transaction, principal, collection, &file.key, revision).await?;
            }
        }
        if let Some(upload) = upload {
            upload.was_read(&mut transaction).await?;
        }
        transaction.commit().await?;
        Ok(unwanted)
    }
}

async fn present_revisions(
    connection: &mut AnyConnection,
    collection: CollectionId,
    key: &str,
) -> Result<Vec<(RevisionId, Manifest)>, StoreError> {
    let rows = sqlx::query(
        "SELECT r.id, r.manifest FROM sources s JOIN revisions r ON r.id = s.revision_id
         WHERE s.collection_id = $1 AND s.file_digest = $2",
    );
    let rows = rows.bind(collection.0).bind(digest(key)).fetch_all(connection).await?;
    let revision = |row: &sqlx::any::AnyRow| {
        Ok((RevisionId(row.try_get(0)?), serde_json::from_str(row.try_get(1)?)?))
    };
    rows.iter().map(revision).collect()
}

/// Two commands may read the same new file at once. The later must not pull it from under the first.
fn is_already_stored(present: &[(RevisionId, Manifest)], file: &NewFile) -> bool {
    let reading = |manifest: &Manifest| {
        (manifest.content_hash.clone(), manifest.parser_version, manifest.wants_ocr())
    };
    let stored: HashSet<_> = present.iter().map(|(_, manifest)| reading(manifest)).collect();
    stored == file.revisions.iter().map(|revision| reading(&revision.manifest)).collect()
}

/// Takes old revisions out of the index. A local file's are erased too, unless something cites
/// them: its history is its owner's business, and a file that changes daily would fill the disk.
async fn supersede(
    connection: &mut AnyConnection,
    present: &[(RevisionId, Manifest)],
) -> Result<Vec<RevisionId>, StoreError> {
    let revisions: Vec<_> = present.iter().map(|(id, _)| *id).collect();
    index::remove(connection, &revisions).await?;
    let sql = format!(
        "UPDATE sources SET revision_id = NULL WHERE revision_id IN {}",
        list(revisions.iter().map(|id| id.0))
    );
    statement(sql).persistent(false).execute(&mut *connection).await?;
    let local = present.iter().filter(|(_, manifest)| manifest.origin == Origin::File);
    let sql = format!(
        "DELETE FROM revisions WHERE id IN {}
         AND NOT EXISTS (SELECT 1 FROM message_origins WHERE revision_id = revisions.id)
         RETURNING id",
        list(local.map(|(id, _)| id.0))
    );
    Ok(Vec::from_iter(revision_ids(statement(sql).persistent(false).fetch_all(connection).await?)?))
}

pub(crate) async fn insert(
    connection: &mut AnyConnection,
    principal: Principal,
    collection: CollectionId,
    key: &str,
    revision: &NewRevision,
) -> Result<(), StoreError> {
    let source = sqlx::query(
        "INSERT INTO sources VALUES ($1, $2, $3, $4, $5, $6, $7, 1, '{}', $8, $9)
         ON CONFLICT (collection_id, file_digest, member_digest)
         DO UPDATE SET revision_id = $7, revision_count = sources.revision_count + 1
         RETURNING id, revision_count",
    )
    .bind(SourceId::random().0)
    .bind(principal.tenant.0)
    .bind(principal.user.0)
    .bind(collection.0)
    .bind(key)
    .bind(&revision.member)
    .bind(revision.id.0)
    .bind(digest(key))
    .bind(digest(&revision.member))
    .fetch_one(&mut *connection)
    .await?;
    let (source, number): (i64, i64) = (source.try_get(0)?, source.try_get(1)?);
    if number > 1 {
        sqlx::query("DELETE FROM releases WHERE source_id = $1 AND content_hash <> $2")
            .bind(source)
            .bind(&revision.manifest.content_hash)
            .execute(&mut *connection)
            .await?;
    }
    sqlx::query("INSERT INTO revisions VALUES ($1, $2, $3, $4, $5, $6)")
        .bind(revision.id.0)
        .bind(principal.tenant.0)
        .bind(source)
        .bind(number)
        .bind(serde_json::to_string(&revision.manifest)?)
        .bind(serde_json::to_string(&revision.review)?)
        .execute(&mut *connection)
        .await?;
    index::add(connection, principal.tenant, revision.id, &revision.passages).await
}
