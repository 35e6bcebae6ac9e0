//! Copies a whole installation into one file, and back into either database and any storage.
//!
//! Both directions block on the file, so they are for a command and not for a server's tasks.

mod archive;
mod catalogue;
mod hold;
mod restore;
mod rows;
#[cfg(test)]
mod tests;
mod write;

use std::io;

pub use archive::Backup;
use jiff::Timestamp;
pub use restore::RestoreOptions;
use serde::{Deserialize, Serialize};

use crate::StoreError;

/// What a backup says of itself.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BackupManifest {
    /// The last migration that its rows had been through.
    schema: i64,
    pub made_at: Timestamp,
    /// That of the key which its secrets are encrypted under. The key itself is not in it.
    pub key_fingerprint: Option<String>,
    pub accounts: u64,
    pub sources: u64,
    pub chats: u64,
}

/// What a backup or a restore moved.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Moved {
    pub rows: u64,
    pub files: u64,
    /// Files that a row names, and that were already gone.
    pub missing_files: u64,
    /// Notes in folders whose files were not found. Their owners may have moved them.
    pub missing_notes: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BackupError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("the backup cannot be read or written: {0}")]
    File(io::ErrorKind),
    #[error("this is not a Lazaret backup; if it is compressed or encrypted, undo that first")]
    NotABackup,
    #[error("the backup is cut short or damaged")]
    Damaged,
    #[error("the backup was written by a newer release of Lazaret")]
    Newer,
    #[error("there is data here already; restore somewhere empty, or erase it with --replace")]
    NotEmpty,
    #[error("the backup holds notebooks that are folders; set notes_root to where they go")]
    NoNotesRoot,
    #[error("notes_root cannot be used: {0}")]
    NotesRoot(io::ErrorKind),
    #[error("the database has a table of a shape that Lazaret did not make, and cannot copy")]
    ForeignTable,
    #[error("it stood still for so long that files may have been erased under it; run it again")]
    Stalled,
}

impl From<io::Error> for BackupError {
    fn from(error: io::Error) -> Self {
        Self::File(error.kind())
    }
}

impl From<sqlx::Error> for BackupError {
    fn from(error: sqlx::Error) -> Self {
        Self::Store(error.into())
    }
}
