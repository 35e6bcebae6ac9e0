//! Which reader a file goes to. A new format is one entry in `FILE_TYPES`.

use serde::{Deserialize, Serialize};

use crate::shape::{Shape, describe, is_encrypted_office_file};
use crate::{Context, Document, Limit, ReadError};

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

type Reader = fn(&[u8], &Context<'_>) -> Result<Document, ReadError>;

/// A type of file that can be read.
struct FileType {
    /// What messages call it.
    name: &'static str,
    /// In lower case, with spaces between.
    extensions: &'static str,
    /// What a web server calls it, with spaces between.
    media_types: &'static str,
    /// The bytes must have one of these shapes.
    shapes: &'static [Shape],
    read: Reader,
}

const FILE_TYPES: &[FileType] = &[
    // Plain text and markup
    FileType {
        name: "text",
        extensions: "txt text log rst adoc org srt vtt",
        media_types: "text/plain",
        shapes: &[Shape::Text],
        read: crate::text::read,
    },
    // PDF and pictures
    FileType {
        name: "PDF",
        extensions: "pdf",
        media_types: "application/pdf",
        shapes: &[Shape::Pdf],
        read: crate::pdf::read,
    },
    FileType {
        name: "a picture",
        extensions: "png jpg jpeg webp",
        media_types: "image/png image/jpeg image/webp",
        shapes: &[Shape::Picture],
        read: crate::picture::read,
    },
    // Office files

    // Tables and data
    FileType {
        name: "CSV",
        extensions: "csv tsv tab psv",
        media_types: "text/csv text/tab-separated-values application/csv",
        shapes: &[Shape::Text],
        read: crate::delimited::read,
    },
    FileType {
        name: "JSON",
        extensions: "json jsonl ndjson",
        media_types: "application/json application/jsonl application/x-ndjson",
        shapes: &[Shape::Text],
        read: crate::json::read,
    },
    // Mail and archives
];

/// Whether a file of this name may be readable. A folder walk skips the others.
pub fn is_supported_name(name: &str) -> bool {
    by_name(name).is_some()
}

/// The usual extension for a media type such as `text/html`, if that type can be read.
pub fn extension_for(media_type: &str) -> Option<&'static str> {
    by_media_type(media_type)?.extensions.split(' ').next()
}

pub(crate) fn read(name: &str, bytes: &[u8], context: &Context<'_>) -> Result<Document, ReadError> {
    read_as(by_name(name), bytes, context)
}

/// Reads what came with a `Content-Type` header, whose charset then counts.
pub(crate) fn read_typed(
    content_type: &str,
    bytes: &[u8],
    context: &Context<'_>,
) -> Result<Document, ReadError> {
    let file_type = by_media_type(content_type);
    match crate::decode::charset_in(content_type) {
        Some(encoding) if file_type.is_some_and(|found| found.shapes == [Shape::Text]) => {
            // The byte order mark overrules whatever the text itself declares.
            let text = format!("\u{feff}{}", encoding.decode(bytes).0);
            read_as(file_type, if bytes.is_empty() { bytes } else { text.as_bytes() }, context)
        }
        _ => read_as(file_type, bytes, context),
    }
}

fn read_as(
    file_type: Option<&FileType>,
    bytes: &[u8],
    context: &Context<'_>,
) -> Result<Document, ReadError> {
    if bytes.is_empty() {
        return Err(ReadError::Empty);
    }
    let limits = &context.options.limits;
    limits.check(Limit::FileMb, bytes.len() as u64)?;
    let file_type = file_type.ok_or_else(|| ReadError::Unsupported { found: describe(bytes) })?;
    if is_encrypted_office_file(bytes) {
        return Err(ReadError::PasswordProtected);
    }
    match file_type.shapes.iter().find(|shape| shape.fits(bytes)) {
        Some(Shape::Picture) => limits.check(Limit::ImageMb, bytes.len() as u64)?,
        Some(_) => {}
        None => {
            return Err(ReadError::Misnamed {
                named: file_type.name.into(),
                found: describe(bytes),
            });
        }
    }
    (file_type.read)(bytes, context)
}

fn by_name(name: &str) -> Option<&'static FileType> {
    let (_, extension) = name.rsplit_once('.')?;
    FILE_TYPES.iter().find(|file_type| lists(file_type.extensions, extension))
}

fn by_media_type(content_type: &str) -> Option<&'static FileType> {
    let media_type = content_type.split(';').next()?.trim();
    FILE_TYPES.iter().find(|file_type| lists(file_type.media_types, media_type))
}

fn lists(words: &str, wanted: &str) -> bool {
    words.split_whitespace().any(|word| word.eq_ignore_ascii_case(wanted))
}
