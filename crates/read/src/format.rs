//! Which reader a file goes to. A new format is a file with a [`FileType`], and a line in `formats!`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::decode::{charset_in, marked_as_utf8};
use crate::package::Package;
use crate::shape::{Shape, describe, is_encrypted_office_file};
use crate::{Context, Document, Limit, ReadError};

macro_rules! formats {
    ($($(#[$attribute:meta])* $format:ident: $($($path:ident)::+),+;)+) => {
        /// The kind of file that a document was read from.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
        #[serde(rename_all = "snake_case")]
        #[expect(missing_docs, reason = "the names are the formats")]
        pub enum Format {
            $($(#[$attribute])* $format),+
        }

        const FILE_TYPES: &[Known] = &[$($((Format::$format, &crate::$($path)::+)),+),+];
    };
}

// Stored documents know a format by its position here, so a new one goes last.
formats! {
    Pdf: pdf::PDF;
    Docx: office::docx::DOCX;
    Odt: office::odt::ODT;
    Pptx: office::pptx::PPTX;
    Workbook: office::workbook::WORKBOOK, office::workbook::XLS;
    Csv: delimited::CSV;
    Html: html::HTML, html::XHTML;
    Markdown: markdown::MARKDOWN;
    #[default]
    Text: text::TEXT;
    Json: json::JSON;
    Code: text::CODE;
    Mail: mail::mime::EML, mail::outlook::MSG;
    Mailbox: mail::mailbox::MBOX;
    Zip: archive::ZIP;
    Image: picture::PICTURE;
    Notebook: notebook::NOTEBOOK;
}

type Known = (Format, &'static FileType);

/// A type of file that can be read.
pub(crate) struct FileType {
    /// What messages call it.
    pub name: &'static str,
    /// In lower case, with spaces between.
    pub extensions: &'static str,
    /// What a web server calls it, with spaces between.
    pub media_types: &'static str,
    /// The bytes must have one of these shapes.
    pub shapes: &'static [Shape],
    /// Its tables are all that such a file is.
    pub is_data: bool,
    /// The document's format is set afterwards, and characters that draw nothing are taken out.
    pub read: fn(&[u8], &Context<'_>) -> Result<Document, ReadError>,
}

impl Format {
    /// Whether its tables are all that such a file is, as with CSV and unlike PDF.
    pub fn is_data(self) -> bool {
        FILE_TYPES.iter().any(|(format, file_type)| *format == self && file_type.is_data)
    }
}

/// Whether a file of this name may be readable. A folder walk skips the others.
pub fn is_supported_name(name: &str) -> bool {
    by_name(name).is_some()
}

/// Whether a file of this name would be read as an image.
pub fn is_image_name(name: &str) -> bool {
    by_name(name).is_some_and(|(_, file_type)| file_type.shapes.contains(&Shape::Picture))
}

/// The usual extension for a media type such as `text/html`, if that type can be read.
pub fn extension_for(media_type: &str) -> Option<&'static str> {
    by_media_type(media_type)?.1.extensions.split(' ').next()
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
        Some(encoding) if file_type.is_some_and(|(_, found)| found.shapes == [Shape::Text]) => {
            read_as(file_type, &marked_as_utf8(&encoding.decode(bytes).0), context)
        }
        _ => read_as(file_type, bytes, context),
    }
}

fn read_as(
    file_type: Option<Known>,
    bytes: &[u8],
    context: &Context<'_>,
) -> Result<Document, ReadError> {
    if bytes.is_empty() {
        return Err(ReadError::Empty);
    }
    let limits = &context.options.limits;
    limits.check(Limit::FileMb, bytes.len() as u64)?;
    let (format, file_type) =
        file_type.ok_or_else(|| ReadError::Unsupported { found: describe(bytes) })?;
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
    read.map(|document| finish(Document { format, ..document }))
}

/// What every document goes through, whatever its format.
pub(crate) fn finish(mut document: Document) -> Document {
    crate::invisible::remove(&mut document);
    crate::member::name_apart(&mut document.members);
    document
}

fn by_name(name: &str) -> Option<Known> {
    let own_name = name.rsplit(['/', '\\']).next()?;
    let extension = match own_name.rsplit_once('.') {
        Some((_, extension)) => extension,
        None if lists("readme license licence copying changelog notice", own_name) => "txt",
        None if lists("makefile dockerfile", own_name) => "sh",
        None => return None,
    };
    FILE_TYPES.iter().copied().find(|(_, file_type)| lists(file_type.extensions, extension))
}

fn by_media_type(content_type: &str) -> Option<Known> {
    let media_type = content_type.split(';').next()?.trim();
    FILE_TYPES.iter().copied().find(|(_, file_type)| lists(file_type.media_types, media_type))
}

fn lists(words: &str, wanted: &str) -> bool {
    words.split_whitespace().any(|word| word.eq_ignore_ascii_case(wanted))
}
