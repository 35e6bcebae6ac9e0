//! The only way to a connection, which is the same for SQLite and PostgreSQL.

mod migrations;
mod postgres;
mod sqlite;
#[cfg(test)]
pub(crate) mod tests;

use std::path::Path;

pub(crate) use migrations::SCHEMA_VERSION;
pub use postgres::{PostgresFault, PostgresSettings};
pub(crate) use sqlite::{SQLITE_FILE, migrate_scratch, refuse_newer_folder, scratch};
use sqlx::pool::PoolConnection;
use sqlx::{Any, AnyPool, Transaction};

use crate::{Operator, Principal, Store, StoreError, TenantId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    Sqlite,
    Postgres,
}

/// Whose rows a connection can touch, whatever its queries say. PostgreSQL enforces it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reach {
    Tenant(TenantId),
    /// For signing in, operating, handing out jobs and backing up.
    Installation,
}

impl From<Principal> for Reach {
    fn from(principal: Principal) -> Self {
        Self::Tenant(principal.tenant)
    }
}

impl From<Operator> for Reach {
    fn from(_: Operator) -> Self {
        Self::Installation
    }
}

#[derive(Clone)]
pub(crate) struct Database {
    pool: AnyPool,
    pub dialect: Dialect,
}

impl Database {
    /// Connects, and brings the schema up to date.
    pub async fn open(
        folder: &Path,
        postgres: Option<PostgresSettings<'_>>,
    ) -> Result<Self, StoreError> {
        sqlx::any::install_default_drivers();
        Ok(match postgres {
            Some(settings) => {
                Self { pool: postgres::open(settings).await?, dialect: Dialect::Postgres }
            }
            None => Self { pool: sqlite::open(folder).await?, dialect: Dialect::Sqlite },
        })
    }
}

impl Dialect {
    pub fn of(connection: &sqlx::AnyConnection) -> Self {
        match connection.backend_name() {
            <sqlx::Postgres as sqlx::Database>::NAME => Self::Postgres,
            _ => Self::Sqlite,
        }
    }
}

impl Store {
    /// A connection for statements that each stand alone.
    pub(crate) async fn connect(
        &self,
        reach: impl Into<Reach>,
    ) -> Result<PoolConnection<Any>, StoreError> {
        match self.database.dialect {
            Dialect::Sqlite => Ok(self.database.pool.acquire().await?),
            Dialect::Postgres => postgres::connect(&self.database.pool, reach.into()).await,
        }
    }

    /// A transaction that only reads, and sees everything as it was at one moment.
    pub(crate) async fn snapshot(
        &self,
        reach: impl Into<Reach>,
    ) -> Result<Transaction<'static, Any>, StoreError> {
        let begin = match self.database.dialect {
            Dialect::Sqlite => "BEGIN",
            Dialect::Postgres => "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
        };
        self.begin(reach.into(), begin.into()).await
    }

    /// A transaction that writes while no other in its reach does, so what it has checked stays
    /// true until it commits. Erasing, sharing and the note gate need that.
    pub(crate) async fn write(
        &self,
        reach: impl Into<Reach>,
    ) -> Result<Transaction<'static, Any>, StoreError> {
        self.take_turn(reach.into(), None).await
    }

    /// A transaction that adds to the one thing with the id `subject`. On PostgreSQL it runs beside
    /// those for other things, though never beside a [`Store::write`].
    pub(crate) async fn write_to(
        &self,
        reach: impl Into<Reach>,
        subject: i64,
    ) -> Result<Transaction<'static, Any>, StoreError> {
        self.take_turn(reach.into(), Some(subject)).await
    }

    async fn take_turn(
        &self,
        reach: Reach,
        subject: Option<i64>,
    ) -> Result<Transaction<'static, Any>, StoreError> {
        let begin = match self.database.dialect {
            // The lock is taken at once, as upgrading it can deadlock.
            Dialect::Sqlite => "BEGIN IMMEDIATE".into(),
            Dialect::Postgres => postgres::begin_in_turn(reach, subject),
        };
        self.begin(reach, begin).await
    }

    async fn begin(
        &self,
        reach: Reach,
        statement: String,
    ) -> Result<Transaction<'static, Any>, StoreError> {
        let statement = sqlx::SqlSafeStr::into_sql_str(sqlx::AssertSqlSafe(statement));
        Ok(Transaction::begin(self.connect(reach).await?, Some(statement)).await?)
    }

    /// Empties SQLite's journal, which still holds the pages that a deletion overwrote. That
    /// would hold up every writer until a backup has read its rows, so a backup does it at its end.
    pub(crate) async fn purge_journal(&self) -> Result<(), StoreError> {
        if self.database.dialect == Dialect::Sqlite && !self.files_are_held().await? {
            sqlx::raw_sql("PRAGMA wal_checkpoint(TRUNCATE)").execute(&self.database.pool).await?;
        }
        Ok(())
    }
}
