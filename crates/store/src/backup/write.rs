//! Writes a backup: the rows as they were at one moment, and then the files that they name.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};
use std::path::Path;

use futures::{StreamExt, TryStreamExt, stream};
use jiff::Timestamp;
use lazaret_guard::RevisionId;
use sqlx::AnyConnection;

use super::archive::Writer;
use super::{BackupError, BackupManifest, Moved, rows};
use crate::blobs::FileName;
use crate::database::{Dialect, SCHEMA_VERSION};
use crate::sql::rows_of;
use crate::storage::REQUESTS_AT_ONCE;
use crate::sweep::WAITING_UPLOADS;
use crate::{Blob, CollectionId, Operator, Principal, Store, StoreError, UploadId};

impl Store {
    /// Writes everything to `out`, while other processes go on using the store.
    pub async fn back_up(
        &self,
        operator: Operator,
        out: impl Write,
        notes_root: Option<&Path>,
    ) -> Result<(BackupManifest, Moved), BackupError> {
        self.holding_files(async |hold| {
            let mut moved = Moved::default();
            let mut snapshot = self.snapshot(operator).await?;
            if Dialect::of(&snapshot) == Dialect::Postgres {
                // Whatever takes the backup from us may be slow.
                let patience = "SET LOCAL idle_in_transaction_session_timeout = 0";
                sqlx::raw_sql(patience).execute(&mut *snapshot).await?;
            }
            let manifest = manifest(&mut snapshot).await?;
            let mut writer = Writer::new(out, &manifest)?;
            rows::export(&mut snapshot, async |page| {
                moved.rows += page.rows();
                writer.page(&page)
            })
            .await?;
            copy_notes(&mut snapshot, notes_root, &mut writer, &mut moved).await?;
            let names = list_files(&mut snapshot).await?;
            snapshot.commit().await?;

            self.copy_files(names, &mut writer, &mut moved).await?;
            if moved.missing_files > 0 {
                hold.confirm().await?;
            }
            writer.finish()?;
            Ok((manifest, moved))
        })
        .await
    }

    async fn copy_files(
        &self,
        names: File,
        writer: &mut Writer<impl Write>,
        moved: &mut Moved,
    ) -> Result<(), BackupError> {
        let starts = stream::iter(BufReader::new(names).lines()).map(async |name| {
            let name = name?;
            let start = self.storage.start_of(&name).await?;
            Ok::<_, BackupError>((name, start))
        });
        let mut starts = std::pin::pin!(starts.buffered(REQUESTS_AT_ONCE));
        while let Some((name, start)) = starts.try_next().await? {
            let Some((size, start)) = start else {
                moved.missing_files += 1;
                continue;
            };
            writer.begin_file(FileName::parse(&name).ok_or(StoreError::Damaged)?, size)?;
            writer.part(&start)?;
            let mut done = start.len() as u64;
            while done < size {
                let part = self.storage.part_of(&name, done..size).await?;
                writer.part(&part)?;
                done += part.len() as u64;
            }
            writer.end_file(size)?;
            moved.files += 1;
        }
        Ok(())
    }
}

async fn manifest(snapshot: &mut AnyConnection) -> Result<BackupManifest, StoreError> {
    let (key_fingerprint, accounts, sources, chats): (_, i64, i64, i64) = sqlx::query_as(
        "SELECT key_fingerprint, (SELECT COUNT(email) FROM users),
           (SELECT COUNT(revision_id) FROM sources), (SELECT COUNT(*) FROM chats WHERE scratch = 0)
         FROM installation",
    )
    .fetch_one(snapshot)
    .await?;
    let [accounts, sources, chats] = [accounts, sources, chats].map(i64::unsigned_abs);
    let (schema, made_at) = (SCHEMA_VERSION, Timestamp::now());
    Ok(BackupManifest { schema, made_at, key_fingerprint, accounts, sources, chats })
}

/// The names of the files that the rows need, a line each. They wait on disk, so that the snapshot
/// can end before the copying starts. Typed tables are left out: they are made again on first use.
async fn list_files(snapshot: &mut AnyConnection) -> Result<File, StoreError> {
    let mut names = BufWriter::new(tempfile::tempfile()?);
    let mut revisions = sqlx::query_as(
        "SELECT r.id, s.member FROM revisions r JOIN sources s ON s.id = r.source_id",
    )
    .fetch(&mut *snapshot);
    while let Some((id, member)) = revisions.try_next().await? {
        if String::is_empty(&member) {
            writeln!(names, "{}", FileName::Blob(RevisionId(id), Blob::Original))?;
        }
        writeln!(names, "{}", FileName::Blob(RevisionId(id), Blob::Document))?;
    }
    drop(revisions);
    let mut uploads = sqlx::query_scalar(WAITING_UPLOADS).fetch(snapshot);
    while let Some(id) = uploads.try_next().await? {
        writeln!(names, "{}", FileName::Upload(UploadId(id)))?;
    }
    let mut names = names.into_inner().map_err(io::Error::from)?;
    names.rewind()?;
    Ok(names)
}

/// The command line's notebooks are its user's own folders, and are left out like their sources.
async fn copy_notes(
    snapshot: &mut AnyConnection,
    notes_root: Option<&Path>,
    writer: &mut Writer<impl Write>,
    moved: &mut Moved,
) -> Result<(), BackupError> {
    let sql = format!(
        "SELECT n.notebook_id, n.file_name, n.state FROM notes n JOIN collections c ON c.id = n.notebook_id
         WHERE n.source_id IS NULL AND n.state <> 'rejected' AND c.owner_id <> {}",
        Principal::LOCAL.user.0
    );
    let mut notes = rows_of::<(i64, String, String)>(sql).fetch(snapshot);
    while let Some((notebook, name, state)) = notes.try_next().await? {
        let notebook = CollectionId(notebook);
        let path = notes_root.map(|root| root.join(notebook.to_string()).join(&name));
        match path.map_or(Err(io::ErrorKind::NotFound.into()), std::fs::read) {
            Ok(text) => {
                writer.note(notebook, &name, &text)?;
                moved.files += 1;
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                moved.missing_notes += u64::from(state == "committed");
            }
            Err(error) => return Err(BackupError::NotesRoot(error.kind())),
        }
    }
    Ok(())
}
