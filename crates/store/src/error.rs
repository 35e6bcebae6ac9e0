//! Why the store failed, without the database's own words, which may quote a value.

use std::io;

use sqlx::migrate::MigrateError;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StoreError {
    /// Someone else's thing gives this too, so that ids cannot be probed.
    #[error("it does not exist, or is not yours")]
    NotFound,
    #[error("it already exists")]
    Conflict,
    #[error("something else still depends on it")]
    InUse,
    #[error("the server must keep one operator who can sign in")]
    LastOperator,
    #[error("a note in this notebook was written from a source that they may not read")]
    NotShareable,
    #[error("a notebook in a folder is private")]
    PrivateFolder,
    #[error("the data folder cannot be used: {0}")]
    Folder(io::ErrorKind),
    #[error("the system gives no random numbers")]
    NoRandomness,
    #[error("the disk is full")]
    DiskFull,
    #[error("the database is busy; try again")]
    Busy,
    #[error("the data folder was written by a newer release of Lazaret")]
    NewerFormat,
    #[error("the data folder is damaged")]
    Damaged,
    #[error("the database failed with code {0}")]
    Database(u32),
    #[error("the database cannot be reached")]
    Unreachable,
}

impl From<io::Error> for StoreError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => Self::DiskFull,
            kind => Self::Folder(kind),
        }
    }
}

impl From<sqlx::Error> for StoreError {
    fn from(error: sqlx::Error) -> Self {
        match error {
            sqlx::Error::RowNotFound => Self::NotFound,
            sqlx::Error::PoolTimedOut => Self::Busy,
            sqlx::Error::Database(error) if error.is_unique_violation() => Self::Conflict,
            sqlx::Error::Database(error) if error.is_foreign_key_violation() => Self::NotFound,
            sqlx::Error::Database(error) => {
                let code: u32 = error.code().and_then(|code| code.parse().ok()).unwrap_or_default();
                // The low byte of an extended code is SQLite's primary result code.
                match code & 0xff {
                    5 | 6 => Self::Busy,
                    11 | 26 => Self::Damaged,
                    13 => Self::DiskFull,
                    _ => Self::Database(code),
                }
            }
            sqlx::Error::ColumnDecode { .. } | sqlx::Error::Decode(_) => Self::Damaged,
            _ => Self::Unreachable,
        }
    }
}

impl From<MigrateError> for StoreError {
    fn from(error: MigrateError) -> Self {
        match error {
            MigrateError::VersionMissing(_) => Self::NewerFormat,
            MigrateError::Execute(error) | MigrateError::ExecuteMigration(error, _) => error.into(),
            _ => Self::Damaged,
        }
    }
}

impl From<serde_json::Error> for StoreError {
    fn from(_: serde_json::Error) -> Self {
        Self::Damaged
    }
}

impl From<postcard::Error> for StoreError {
    fn from(_: postcard::Error) -> Self {
        Self::Damaged
    }
}
