//! Puts a backup in: its files beside those that are there, and then its rows in one transaction.
//! Until that commits, every other process sees the store as it was.

use std::io;
use std::path::Path;

use sqlx::AnyConnection;

use super::archive::{Backup, Entry, Section};
use super::catalogue::{quoted, tables};
use super::rows::{self, Import};
use super::{BackupError, Moved};
use crate::blobs::FileName;
use crate::database::{self, Dialect, SCHEMA_VERSION};
use crate::sql::statement;
use crate::storage::{Durability, folder};
use crate::store::create_private_folder;
use crate::sweep::WAITING_UPLOADS;
use crate::{Operator, Store, StoreError};

const FILES_AT_ONCE: usize = 256;
/// A new store starts with one row in each of these.
const SEEDED: [&str; 3] = ["collections", "tenants", "users"];
/// A server that nobody has used yet writes to these.
const HOUSEKEEPING: [&str; 3] = ["audit_events", "counters", "invitations"];

#[derive(Clone, Copy)]
pub struct RestoreOptions<'a> {
    /// Whether data that is there may be erased.
    pub replace: bool,
    pub notes_root: Option<&'a Path>,
    /// A private folder, in which an older release's rows are brought up to date.
    pub scratch: &'a Path,
}

impl Store {
    /// Makes the store what `backup` holds. If this fails, the store is what it was.
    pub async fn restore(
        &self,
        operator: Operator,
        backup: &Backup,
        options: RestoreOptions<'_>,
    ) -> Result<Moved, BackupError> {
        if !options.replace {
            require_empty(&mut *self.connect(operator).await?).await?;
        }
        self.holding_files(async |hold| {
            let files = self.put_files(backup, options.notes_root).await?;
            hold.confirm().await?;
            let mut transaction = self.write(operator).await?;
            shut_out_writers(&mut transaction).await?;
            if !options.replace {
                require_empty(&mut transaction).await?;
            }
            let discard = format!(
                "INSERT INTO discarded_files SELECT id FROM revisions UNION {WAITING_UPLOADS}
                 ON CONFLICT DO NOTHING"
            );
            statement(discard).execute(&mut *transaction).await?;
            let rows = replace_rows(&mut transaction, backup, options.scratch).await?;
            sqlx::query("UPDATE installation SET key_fingerprint = $1")
                .bind(backup.manifest.key_fingerprint.clone())
                .execute(&mut *transaction)
                .await?;
            if Dialect::of(&transaction) == Dialect::Postgres {
                // The planner would otherwise take the tables to be as they were.
                let names = table_names(&mut transaction).await?;
                statement(format!("ANALYZE {names}")).execute(&mut *transaction).await?;
            }
            transaction.commit().await?;
            Ok(Moved { rows, files, ..Moved::default() })
        })
        .await
    }

    /// A file's content never changes, so one that is written over stays the same.
    async fn put_files(&self, backup: &Backup, notes: Option<&Path>) -> Result<u64, BackupError> {
        let (mut batch, mut count) = (Vec::new(), 0);
        let visit = async |entry| {
            match entry {
                Entry::Rows(_) => return Ok(()),
                Entry::File(name, content) => batch.push((name, content)),
                Entry::Note(path, text) => {
                    let path = notes.ok_or(BackupError::NoNotesRoot)?.join(path);
                    put_note(&path, text).map_err(|error| BackupError::NotesRoot(error.kind()))?;
                }
            }
            count += 1;
            if batch.len() == FILES_AT_ONCE {
                self.put_batch(std::mem::take(&mut batch)).await?;
            }
            Ok(())
        };
        backup.each(visit).await?;
        self.put_batch(batch).await?;
        self.storage.make_durable().await?;
        Ok(count)
    }

    async fn put_batch(&self, files: Vec<(FileName, Section)>) -> Result<(), StoreError> {
        self.settle_storage().await?;
        // If the rows never come, these go again.
        self.discard_later(&Vec::from_iter(files.iter().map(|(name, _)| *name))).await?;
        let files = files.into_iter().map(|(name, content)| (name.to_string(), content));
        self.storage.put(files.collect(), Durability::Later).await
    }
}

/// A note that is there stays as it is: its owner may have edited it.
fn put_note(path: &Path, mut text: Section) -> io::Result<()> {
    let Some(notebook) = path.parent().filter(|_| !path.exists()) else { return Ok(()) };
    create_private_folder(notebook)?;
    let mut draft = folder::draft(notebook)?;
    io::copy(&mut text, &mut draft)?;
    folder::keep(draft, path)
}

async fn require_empty(connection: &mut AnyConnection) -> Result<(), BackupError> {
    let mut tables = tables(connection).await?;
    tables.retain(|table| !HOUSEKEEPING.contains(&table.name.as_str()));
    for table in tables {
        let seeded = u8::from(SEEDED.contains(&table.name.as_str()));
        let sql = format!("SELECT 1 FROM {} LIMIT 1 OFFSET {seeded}", quoted(&table.name));
        if statement(sql).fetch_optional(&mut *connection).await?.is_some() {
            return Err(BackupError::NotEmpty);
        }
    }
    Ok(())
}

/// SQLite has one writer anyway. On PostgreSQL a lone statement takes no turn, so it needs a lock.
async fn shut_out_writers(transaction: &mut AnyConnection) -> Result<(), BackupError> {
    if Dialect::of(transaction) == Dialect::Postgres {
        let lock = format!("LOCK TABLE {} IN EXCLUSIVE MODE", table_names(transaction).await?);
        statement(lock).execute(transaction).await?;
    }
    Ok(())
}

async fn table_names(connection: &mut AnyConnection) -> Result<String, BackupError> {
    let tables = tables(connection).await?;
    Ok(Vec::from_iter(tables.iter().map(|table| quoted(&table.name))).join(","))
}

/// An older release's rows go into a database of their own schema first, and through the same
/// migrations as a data folder's would.
async fn replace_rows(
    transaction: &mut AnyConnection,
    backup: &Backup,
    scratch: &Path,
) -> Result<u64, BackupError> {
    if backup.manifest.schema == SCHEMA_VERSION {
        return import(transaction, backup).await;
    }
    let scratch = tempfile::tempdir_in(scratch).map_err(StoreError::from)?;
    let mut old = database::scratch(scratch.path(), backup.manifest.schema).await?;
    import(&mut old, backup).await?;
    database::migrate_scratch(&mut old, SCHEMA_VERSION).await?;
    let mut import = Import::begin(transaction).await?;
    rows::export(&mut old, async |page| import.add(page).await).await?;
    Ok(import.rows)
}

async fn import(connection: &mut AnyConnection, backup: &Backup) -> Result<u64, BackupError> {
    let mut import = Import::begin(connection).await?;
    let visit = async |entry| match entry {
        Entry::Rows(page) => import.add(page.page()?).await,
        _ => Ok(()),
    };
    backup.each(visit).await?;
    Ok(import.rows)
}
