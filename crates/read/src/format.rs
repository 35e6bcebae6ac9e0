//! Which reader a file goes to.

use serde::{Deserialize, Serialize};

use crate::{Context, Document, ReadError, text};

/// The kind of file that a document was read from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the names are the formats")]
pub enum Format {
    Pdf,
    Docx,
    Odt,
    Pptx,
    Workbook,
    Csv,
    Html,
    Markdown,
    #[default]
    Text,
    Json,
    Code,
    Mail,
    Mailbox,
    Zip,
    Image,
}

pub(crate) fn read(name: &str, bytes: &[u8], context: &Context<'_>) -> Result<Document, ReadError> {
    let extension = name.rsplit_once('.').map(|(_, extension)| extension.to_lowercase());
    match extension.as_deref().unwrap_or_default() {
        "txt" => text::read(bytes, context),
        _ => Err(ReadError::Unsupported { found: "a file of an unknown type".into() }),
    }
}
