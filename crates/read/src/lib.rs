//! Reads documents as a person sees them, and sets hidden text aside.
//!
//! Bytes go in and a serialisable [`Document`] comes out. Nothing here touches a file or the network.
//!
//! ```
//! let document = lazaret_read::read("note.txt", b"The office closes at five.", &Default::default())?;
//! assert_eq!(document.visible_text(), "The office closes at five.");
//! # Ok::<(), lazaret_read::ReadError>(())
//! ```

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod archive;
mod colour;
mod decode;
mod delimited;
mod document;
mod error;
mod format;
mod hidden;
mod html;
mod invisible;
mod json;
mod mail;
mod markdown;
mod member;
mod notebook;
mod ocr;
mod office;
mod options;
mod package;
mod pdf;
mod picture;
mod place;
mod shape;
mod swatch;
mod table;
mod terminal;
mod text;
mod text_key;
mod versions;
mod view;

pub use archive::is_litter;
pub use document::{
    Block, BlockKind, Document, Field, Formula, Link, Member, TextBox, Unread, UnreadCause,
};
pub use error::{Limit, ReadError};
pub use format::{Format, extension_for, is_image_name, is_supported_name};
pub use hidden::{Hidden, HiddenReason};
pub use markdown::write::escape_markdown;
pub use ocr::{Ocr, OcrFailed, OcrWord};
pub use options::{Limits, Options};
pub use place::{Place, Rect, Spot};
pub use table::{Cell, CellKind, Merge, Row, Sight, Table};
pub use text_key::TextKey;
pub use view::{View, view};

use options::Context;

/// Changes whenever the same bytes may give another document, so that stored ones are read again.
pub const PARSER_VERSION: u32 = 1;

/// Reads one file. Its `name` and its bytes must agree on a supported format.
pub fn read(name: &str, bytes: &[u8], options: &Options<'_>) -> Result<Document, ReadError> {
    format::read(name, bytes, &Context::new(options))
}

/// Reads a fetched page or file by its `Content-Type` header, the charset included.
pub fn read_fetched(
    content_type: &str,
    bytes: &[u8],
    options: &Options<'_>,
) -> Result<Document, ReadError> {
    format::read_typed(content_type, bytes, &Context::new(options))
}
