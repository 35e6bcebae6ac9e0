//! Opens the data folder and brings its database up to date.

use std::fs::{DirBuilder, File, OpenOptions};
use std::path::Path;

use sqlx::any::AnyPoolOptions;
use sqlx::migrate::{Migration, MigrationType, Migrator};
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{Any, AnyPool, ConnectOptions, SqlSafeStr, Transaction};

use crate::StoreError;
use crate::blobs::Blobs;

const MIGRATIONS: &[(&str, &str)] = &[
    ("sources", include_str!("../migrations/1_sources.sql")),
    ("index", include_str!("../migrations/2_index.sql")),
    ("approvals", include_str!("../migrations/3_approvals.sql")),
    ("accounts", include_str!("../migrations/4_accounts.sql")),
    ("chats", include_str!("../migrations/5_chats.sql")),
    ("operating", include_str!("../migrations/6_operating.sql")),
    ("dismissals", include_str!("../migrations/7_dismissals.sql")),
    ("notes", include_str!("../migrations/8_notes.sql")),
];

/// `secure_delete` overwrites what is forgotten, and `temp_store` keeps text out of other folders.
const PRAGMAS: &str = "
    PRAGMA busy_timeout = 60000;
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    PRAGMA secure_delete = ON;
    PRAGMA temp_store = MEMORY;
    PRAGMA cache_size = -32000;";

/// All that Lazaret keeps. Clones share one pool of connections.
#[derive(Clone)]
pub struct Store {
    pub(crate) pool: AnyPool,
    pub(crate) blobs: Blobs,
}

impl Store {
    /// Opens the store in `folder`, making both if need be, private to this account.
    pub async fn open(folder: &Path) -> Result<Self, StoreError> {
        let folder = std::path::absolute(folder)?;
        let blobs = Blobs::new(folder.join("files"));
        create_private_folder(blobs.folder())?;
        // SQLite gives its journals the database's permissions, so the file is made here first.
        let database = folder.join("lazaret.db");
        if !database.exists() {
            open_private_file(&database)?;
        }
        // Two first commands at once would otherwise both switch the journal mode and migrate.
        let turn = open_private_file(&folder.join("lazaret.lock"))?;
        turn.lock()?;

        sqlx::any::install_default_drivers();
        let url = SqliteConnectOptions::new().filename(&database).to_url_lossy();
        let pool = AnyPoolOptions::new()
            .test_before_acquire(false)
            .after_connect(|connection, _| {
                Box::pin(async move { sqlx::raw_sql(PRAGMAS).execute(connection).await.map(drop) })
            })
            .connect(url.as_str())
            .await?;
        migrator().run(&pool).await?;
        Ok(Self { pool, blobs })
    }

    /// Starts a transaction that will write. It takes the lock at once, as upgrading can deadlock.
    pub(crate) async fn write(&self) -> Result<Transaction<'static, Any>, StoreError> {
        Ok(self.pool.begin_with("BEGIN IMMEDIATE").await?)
    }

    /// Empties the journal, which still holds the pages that a deletion overwrote.
    pub(crate) async fn purge_journal(&self) -> Result<(), StoreError> {
        sqlx::raw_sql("PRAGMA wal_checkpoint(TRUNCATE)").execute(&self.pool).await?;
        Ok(())
    }
}

fn migrator() -> Migrator {
    let migrations = MIGRATIONS.iter().zip(1..).map(|(&(name, sql), version)| {
        Migration::new(version, name.into(), MigrationType::Simple, sql.into_sql_str(), false)
    });
    Migrator::with_migrations(migrations.collect())
}

fn create_private_folder(path: &Path) -> std::io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

pub(crate) fn open_private_file(path: &Path) -> std::io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).write(true).truncate(false).open(path)
}
