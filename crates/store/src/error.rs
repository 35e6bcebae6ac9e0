//! Why the store failed, without the database's own words, which may quote a value.

use std::io;

use sqlx::error::DatabaseError;
use sqlx::migrate::MigrateError;
use sqlx::sqlite::SqliteError;

use crate::{PostgresFault, StorageFault};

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
    #[error("the data folder or the storage folder cannot be used: {0}")]
    Folder(io::ErrorKind),
    #[error("the system gives no random numbers")]
    NoRandomness,
    #[error("the disk is full")]
    DiskFull,
    #[error("the database is busy; try again")]
    Busy,
    #[error("the data was written by a newer release of Lazaret")]
    NewerFormat,
    #[error("the stored data is damaged")]
    Damaged,
    #[error("the database failed with code {}", .0.escape_ascii().to_string().trim_end())]
    Database([u8; 5]),
    #[error(transparent)]
    Postgres(#[from] PostgresFault),
    #[error(transparent)]
    Storage(#[from] StorageFault),
    #[error("text may not hold a NUL character")]
    NulCharacter,
    #[error("the database cannot be reached")]
    Unreachable,
}

impl StoreError {
    fn by_code(error: &dyn DatabaseError) -> Self {
        let code = error.code().unwrap_or_default();
        let other =
            || Self::Database(std::array::from_fn(|at| code.bytes().nth(at).unwrap_or(b' ')));
        if error.try_downcast_ref::<SqliteError>().is_some() {
            // The low byte of an extended code is the primary result code.
            return match code.parse::<u32>().unwrap_or_default() & 0xff {
                5 | 6 => Self::Busy,
                11 | 26 => Self::Damaged,
                13 => Self::DiskFull,
                _ => other(),
            };
        }
        match &*code {
            "22021" => Self::NulCharacter,
            "28000" | "28P01" => PostgresFault::SignIn.into(),
            "3D000" => PostgresFault::NoDatabase.into(),
            "42501" => PostgresFault::Privilege.into(),
            "40001" | "40P01" | "53300" | "55P03" | "57014" => Self::Busy,
            "53100" => Self::DiskFull,
            // It is shutting down or starting, has become a standby, or has ended the session.
            "25006" | "25P03" | "57P01" | "57P02" | "57P03" => Self::Unreachable,
            "XX001" | "XX002" => Self::Damaged,
            _ => other(),
        }
    }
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
            sqlx::Error::Database(error) => Self::by_code(&*error),
            sqlx::Error::Configuration(_) => PostgresFault::Url.into(),
            sqlx::Error::Tls(_) => PostgresFault::Tls.into(),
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
