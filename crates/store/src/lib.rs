//! Sources, revisions and their indexes in a database.
//!
//! Every call takes the [`Principal`] that it acts for, and filters by access in its query.

#![forbid(unsafe_code)]

mod approvals;
mod blobs;
mod database;
mod error;
mod ids;
mod index;
mod manifest;
mod pages;
mod passage;
mod releases;
mod review;
mod revisions;
mod sources;
mod sql;
mod vectors;

pub use approvals::{Approval, Decision};
pub use blobs::Blob;
pub use database::Store;
pub use error::StoreError;
pub use ids::{
    ApprovalId, CollectionId, IndexId, PassageId, Principal, SourceId, TenantId, UserId,
    new_revision_id,
};
pub use index::{Contents, Index, Occurrences};
pub use manifest::{Manifest, Origin};
pub use passage::{NewPassage, Passage, Sentence};
pub use releases::Release;
pub use review::{Admission, Cut, Flag, Review, Standing};
pub use revisions::{NewFile, NewRevision};
pub use sources::Source;
pub use vectors::{NewVector, VectorPack};
