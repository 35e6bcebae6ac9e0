//! Sources, revisions and their indexes in a database.
//!
//! Every call takes the [`Principal`] that it acts for, and filters by access in its query.

#![forbid(unsafe_code)]

mod accounts;
mod approvals;
mod audit;
mod backup;
mod blobs;
mod chats;
mod collections;
mod counters;
mod database;
mod dismissals;
mod erase;
mod error;
mod history;
mod ids;
mod index;
mod installation;
mod invitations;
mod jobs;
mod manifest;
mod memories;
mod notes;
mod pages;
mod plans;
mod readership;
mod releases;
mod review;
mod revisions;
mod secret;
mod settings_versions;
mod sources;
mod sql;
mod storage;
mod store;
mod sweep;
mod tenants;
mod tokens;
mod uploads;

pub use accounts::{Account, AccountChange, Identity, NewAccount};
pub use approvals::{Approval, ApprovalRecord, ApprovalStatus, Decision};
pub use audit::{AuditEvent, AuditFilter, AuditKind};
pub use backup::{Backup, BackupError, BackupManifest, Moved, RestoreOptions};
pub use blobs::{Blob, UploadDraft};
pub use chats::{Chat, Message, NewMessage};
pub use collections::{Collection, CollectionChange, CollectionKind, Member, Role};
pub use counters::Window;
pub use database::{PostgresFault, PostgresSettings};
pub use dismissals::Topic;
pub use error::StoreError;
pub use history::Remembered;
pub use ids::*;
pub use index::{
    Contents, Embedder, Index, NewPassage, NewVector, Passage, Seat, Sentence, Sketches, Words,
    cosine,
};
pub use invitations::Invitation;
pub use jobs::{ClaimedUpload, Job, Owners};
pub use manifest::{Manifest, Origin};
pub use memories::Memory;
pub use notes::{NewNote, NoteRecord, NoteState};
pub use plans::Plan;
pub use readership::{NoteTerms, Readership};
pub use releases::Release;
pub use review::{Admission, Cut, Flag, Review, Standing};
pub use revisions::{NewFile, NewRevision};
pub use settings_versions::SettingsVersion;
pub use sources::Source;
pub use storage::{S3Settings, StorageFault, StorageSettings};
pub use store::Store;
pub use tenants::Tenant;
pub use tokens::{ApiToken, Credential, Lifetimes, Power, Session};
pub use uploads::{Upload, UploadStage};
