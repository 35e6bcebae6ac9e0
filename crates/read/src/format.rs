//! Which reader a file goes to. A new format is one entry in `FILE_TYPES`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::decode::{charset_in, marked_as_utf8};
use crate::package::Package;
use crate::shape::{Shape, describe, is_encrypted_office_file};
use crate::{Context, Document, Limit, ReadError};

/// The kind of file that a document was read from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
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
        extensions: "txt text log rst adoc org srt vtt ics vcf",
        media_types: "text/plain text/calendar",
        shapes: &[Shape::Text],
        read: crate::text::read,
    },
    FileType {
        name: "a web page",
        extensions: "html htm",
        media_types: "text/html",
        shapes: &[Shape::Text],
        read: crate::html::read,
    },
    FileType {
        name: "a web page",
        extensions: "xhtml",
        media_types: "application/xhtml+xml",
        shapes: &[Shape::Text],
        read: crate::html::read_xhtml,
    },
    FileType {
        name: "Markdown",
        extensions: "md markdown mdown mkd mdx",
        media_types: "text/markdown text/x-markdown",
        shapes: &[Shape::Text],
        read: crate::markdown::read,
    },
    FileType {
        name: "source code",
        extensions: "rs py pyi js mjs cjs jsx ts tsx c h cc cpp cxx hpp cs java kt kts scala go rb \
            php swift m pl lua r jl dart ex exs erl hs ml clj zig sh bash zsh ps1 bat sql css scss \
            vue svelte xml yaml yml toml ini cfg conf properties gradle cmake tf proto graphql tex \
            diff patch",
        media_types: "",
        shapes: &[Shape::Text],
        read: crate::text::read_code,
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
    FileType {
        name: "a Word document",
        extensions: "docx docm dotx",
        media_types: "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
        shapes: &[Shape::Zip],
        read: crate::office::docx::read,
    },
    FileType {
        name: "an OpenDocument text",
        extensions: "odt ott",
        media_types: "application/vnd.oasis.opendocument.text",
        shapes: &[Shape::Zip],
        read: crate::office::odt::read,
    },
    FileType {
        name: "a PowerPoint presentation",
        extensions: "pptx pptm ppsx potx",
        media_types: "application/vnd.openxmlformats-officedocument.presentationml.presentation",
        shapes: &[Shape::Zip],
        read: crate::office::pptx::read,
    },
    FileType {
        name: "a workbook",
        extensions: "xlsx xlsm xltx xlsb xls ods",
        media_types: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet \
            application/vnd.ms-excel application/vnd.oasis.opendocument.spreadsheet",
        shapes: &[Shape::Zip, Shape::Compound],
        read: crate::office::workbook::read,
    },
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
    FileType {
        name: "an e-mail",
        extensions: "eml mht mhtml",
        media_types: "message/rfc822",
        shapes: &[Shape::Text],
        read: crate::mail::mime::read,
    },
    FileType {
        name: "an Outlook message",
        extensions: "msg",
        media_types: "application/vnd.ms-outlook",
        shapes: &[Shape::Compound],
        read: crate::mail::outlook::read,
    },
    FileType {
        name: "a mailbox",
        extensions: "mbox mbx",
        media_types: "application/mbox",
        shapes: &[Shape::Text],
        read: crate::mail::mailbox::read,
    },
    FileType {
        name: "a ZIP archive",
        extensions: "zip",
        media_types: "application/zip",
        shapes: &[Shape::Zip],
        read: crate::archive::read,
    },
];

/// Whether a file of this name may be readable. A folder walk skips the others.
pub fn is_supported_name(name: &str) -> bool {
    by_name(name).is_some()
}

/// Whether a file of this name would be read as an image.
pub fn is_image_name(name: &str) -> bool {
    by_name(name).is_some_and(|file_type| file_type.shapes.contains(&Shape::Picture))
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
    match charset_in(content_type) {
        Some(encoding) if file_type.is_some_and(|found| found.shapes == [Shape::Text]) => {
            read_as(file_type, &marked_as_utf8(&encoding.decode(bytes).0), context)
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
    let read = (file_type.read)(bytes, context);
    if matches!(read, Err(ReadError::Damaged { .. })) && Shape::Zip.fits(bytes) {
        Package::open(bytes, context)?.must_be(file_type.name)?;
    }
    read.map(finish)
}

/// What every document goes through, whatever its format.
pub(crate) fn finish(mut document: Document) -> Document {
    crate::invisible::remove(&mut document);
    crate::member::name_apart(&mut document.members);
    document
}

fn by_name(name: &str) -> Option<&'static FileType> {
    let own_name = name.rsplit(['/', '\\']).next()?;
    let extension = match own_name.rsplit_once('.') {
        Some((_, extension)) => extension,
        None if lists("readme license licence copying changelog notice", own_name) => "txt",
        None if lists("makefile dockerfile", own_name) => "sh",
        None => return None,
    };
    FILE_TYPES.iter().find(|file_type| lists(file_type.extensions, extension))
}

fn by_media_type(content_type: &str) -> Option<&'static FileType> {
    let media_type = content_type.split(';').next()?.trim();
    FILE_TYPES.iter().find(|file_type| lists(file_type.media_types, media_type))
}

fn lists(words: &str, wanted: &str) -> bool {
    words.split_whitespace().any(|word| word.eq_ignore_ascii_case(wanted))
}
