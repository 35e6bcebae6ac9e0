//! What we know of a revision. Nothing that the source says about itself is here.

use std::collections::BTreeMap;

use jiff::Timestamp;
use lazaret_read::{Format, HiddenReason, ReadError, Unread, UnreadCause};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How a source reached us.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    File,
    Upload,
    Paste,
    /// A saved note.
    Note,
    Web,
    /// A private page, on a host that the operator allowed.
    Intranet,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub origin: Origin,
    /// What the server sent a page as, which tells its type as a name does a file's.
    pub content_type: Option<String>,
    pub added_at: Timestamp,
    /// BLAKE3 of the file. A member has its file's.
    pub content_hash: String,
    /// The file's size. A member has its file's.
    pub bytes: u64,
    pub parser_version: u32,
    pub format: Format,
    pub pages: Option<u32>,
    pub tables: u32,
    /// How many spans were set aside, for each reason.
    pub hidden: BTreeMap<HiddenReason, u32>,
    pub unread: Vec<Unread>,
    pub unchecked_pages: Vec<u32>,
    /// Why a member has no text. A file that cannot be read is not stored at all.
    pub refusal: Option<ReadError>,
}

impl Manifest {
    /// Whether reading it again with OCR would tell more.
    pub fn wants_ocr(&self) -> bool {
        !self.unchecked_pages.is_empty()
            || self.unread.iter().any(|part| part.cause == UnreadCause::NeedsOcr)
            || self.refusal == Some(ReadError::NeedsOcr)
    }
}
