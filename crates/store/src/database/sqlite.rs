//! The database in the data folder.

use std::path::Path;

use sqlx::any::AnyPoolOptions;
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{AnyPool, ConnectOptions};

use super::Dialect;
use super::migrations::migrator;
use crate::StoreError;
use crate::store::open_private_file;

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
    let database = folder.join("lazaret.db");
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
    migrator(Dialect::Sqlite).run(&pool).await?;
    Ok(pool)
}
