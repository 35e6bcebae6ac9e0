//! Backups that no command can make: of other schemas, and with rows that do not fit.

use std::fs::File;

use sqlx::AnyConnection;

use super::archive::Writer;
use super::*;
use crate::database::tests::Scratch;
use crate::database::{self, Reach, SCHEMA_VERSION};
use crate::{Operator, Principal, Store};

const MEMORY: &str = "INSERT INTO memories VALUES (7, 1, 1, 'From before.', 0)";
/// The migration that brought memories.
const OLD_SCHEMA: i64 = 5;

/// The backup of a database at `schema`, after `sql`, which says that its schema is `claimed`.
async fn backup_of(schema: i64, sql: &'static str, claimed: i64) -> Result<Backup, BackupError> {
    let (folder, file) = (tempfile::tempdir()?, tempfile::tempfile()?);
    let mut connection = database::scratch(folder.path(), schema).await?;
    run(&mut connection, sql).await;
    let manifest = BackupManifest {
        schema: claimed,
        made_at: Timestamp::UNIX_EPOCH,
        key_fingerprint: None,
        accounts: 0,
        sources: 0,
        chats: 0,
    };
    let mut writer = Writer::new(&file, &manifest)?;
    rows::export(&mut connection, async |page| writer.page(&page)).await?;
    writer.finish()?;
    Backup::verify(file)
}

async fn run(connection: &mut AnyConnection, sql: &'static str) {
    sqlx::raw_sql(sql).execute(connection).await.unwrap();
}

async fn restore(store: &Store, backup: &Backup) -> Result<Moved, BackupError> {
    let scratch = tempfile::tempdir()?;
    let options = RestoreOptions { replace: true, notes_root: None, scratch: scratch.path() };
    store.restore(Operator::LOCAL, backup, options).await
}

async fn memories(store: &Store) -> Vec<String> {
    store.memories(Principal::LOCAL).await.unwrap().into_iter().map(|it| it.text).collect()
}

#[tokio::test]
async fn an_older_backup_is_migrated_and_a_newer_one_is_refused() {
    let scratch = Scratch::new().await;
    let old = backup_of(OLD_SCHEMA, MEMORY, OLD_SCHEMA).await.unwrap();
    restore(&scratch.store, &old).await.unwrap();
    assert_eq!(memories(&scratch.store).await, ["From before."]);
    let newer = backup_of(SCHEMA_VERSION, MEMORY, SCHEMA_VERSION + 1).await;
    assert_eq!(newer.err(), Some(BackupError::Newer));
}

#[tokio::test]
async fn a_restore_that_fails_among_the_rows_leaves_the_old_ones() {
    let scratch = Scratch::new().await;
    scratch.store.remember(Principal::LOCAL, "Still here.").await.unwrap();
    let sql =
        "CREATE TABLE unknown (id BIGINT REFERENCES memories); INSERT INTO unknown VALUES (NULL)";
    let backup = backup_of(SCHEMA_VERSION, sql, SCHEMA_VERSION).await.unwrap();
    assert_eq!(restore(&scratch.store, &backup).await.err(), Some(BackupError::ForeignTable));
    assert_eq!(memories(&scratch.store).await, ["Still here."]);
}

#[tokio::test]
async fn a_table_that_is_added_later_is_copied_after_the_one_it_refers_to() {
    let (from, to) = (Scratch::new().await, Scratch::new().await);
    let connect = async |store: &Store| store.connect(Reach::Installation).await.unwrap();
    let added = "CREATE TABLE added (memory BIGINT REFERENCES memories, \"order\" TEXT)";
    for store in [&from.store, &to.store] {
        run(&mut *connect(store).await, added).await;
    }
    for sql in [MEMORY, "INSERT INTO added VALUES (7, NULL), (NULL, 'Это ''так''')"] {
        run(&mut *connect(&from.store).await, sql).await;
    }
    let file: File = tempfile::tempfile().unwrap();
    from.store.back_up(Operator::LOCAL, &file, None).await.unwrap();
    restore(&to.store, &Backup::verify(file).unwrap()).await.unwrap();
    let rows = sqlx::query_as("SELECT * FROM added ORDER BY memory IS NULL");
    let rows: Vec<(Option<i64>, Option<String>)> =
        rows.fetch_all(&mut *connect(&to.store).await).await.unwrap();
    assert_eq!(rows, [(Some(7), None), (None, Some("Это 'так'".into()))]);
}
