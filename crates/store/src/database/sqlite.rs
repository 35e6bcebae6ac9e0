//! The database in the data folder.

use std::io::Write;
use std::path::Path;

use sqlx::any::AnyPoolOptions;
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{AnyConnection, AnyPool, ConnectOptions, Connection};

use super::Dialect;
use super::migrations::{SCHEMA_VERSION, migrator};
use crate::StoreError;
use crate::store::open_private_file;

pub(crate) const SQLITE_FILE: &str = "lazaret.db";
/// Holds the schema's version. Opening the database to ask would change its files.
const FORMAT_FILE: &str = "format";

/// `synchronous` makes a commit outlive a power cut, `secure_delete` overwrites what is
/// forgotten, and `temp_store` keeps text out of other folders. The page cache stays at its
/// default: each connection has its own, and a larger one took memory and saved no time.
const PRAGMAS: &str = "
    PRAGMA busy_timeout = 60000;
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL;
    PRAGMA secure_delete = ON;
    PRAGMA temp_store = MEMORY;";

pub(super) async fn open(folder: &Path) -> Result<AnyPool, StoreError> {
    // SQLite gives its journals the database's permissions, so the file is made here first.
    let database = folder.join(SQLITE_FILE);
    if !database.exists() {
        open_private_file(&database)?;
    }
    // Two first commands at once would otherwise both switch the journal mode and migrate.
    let turn = open_private_file(&folder.join("lazaret.lock"))?;
    turn.lock()?;

    let url = SqliteConnectOptions::new().filename(&database).to_url_lossy();
    let pool = AnyPoolOptions::new()
        .test_before_acquire(false)
        .after_connect(|connection, _| {
            Box::pin(async move { sqlx::raw_sql(PRAGMAS).execute(connection).await.map(drop) })
        })
        .connect(url.as_str())
        .await?;
    if let Err(error) = migrator(Dialect::Sqlite).run(&pool).await {
        // Closing takes away the journal that opening made.
        pool.close().await;
        return Err(error.into());
    }
    if format_of(folder) != Some(SCHEMA_VERSION) {
        writeln!(open_private_file(&folder.join(FORMAT_FILE))?, "{SCHEMA_VERSION}")?;
    }
    Ok(pool)
}

pub(crate) fn refuse_newer_folder(folder: &Path) -> Result<(), StoreError> {
    if format_of(folder) > Some(SCHEMA_VERSION) { Err(StoreError::NewerFormat) } else { Ok(()) }
}

fn format_of(folder: &Path) -> Option<i64> {
    std::fs::read_to_string(folder.join(FORMAT_FILE)).ok()?.trim().parse().ok()
}

/// A throwaway database in `folder`, with the schema as it was at `version`.
pub(crate) async fn scratch(folder: &Path, version: i64) -> Result<AnyConnection, StoreError> {
    let database = folder.join(SQLITE_FILE);
    open_private_file(&database)?;
    let url = SqliteConnectOptions::new().filename(&database).to_url_lossy();
    let mut connection = AnyConnection::connect(url.as_str()).await?;
    sqlx::raw_sql("PRAGMA synchronous = OFF").execute(&mut connection).await?;
    migrate_scratch(&mut connection, version).await?;
    Ok(connection)
}

pub(crate) async fn migrate_scratch(
    connection: &mut AnyConnection,
    version: i64,
) -> Result<(), StoreError> {
    Ok(migrator(Dialect::Sqlite).run_direct(Some(version), connection, false).await?)
}
