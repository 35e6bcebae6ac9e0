//! What a file's bytes look like, whatever its name says.

use std::io::Cursor;

use encoding_rs::Encoding;
use infer::MatcherType;

/// How much of a file's start tells text from other data.
const HEAD_BYTES: usize = 8192;

/// PDF viewers look this far for the header.
const PDF_HEADER_BYTES: usize = 1024;

/// The outer form of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Text,
    Pdf,
    /// A ZIP archive, as newer Office files are.
    Zip,
    /// A Compound File, as older Office files and Outlook messages are.
    Compound,
    /// PNG, JPEG or WebP.
    Picture,
}

impl Shape {
    pub fn fits(self, bytes: &[u8]) -> bool {
        match self {
            Self::Text => is_text(bytes),
            Self::Pdf => memchr::memmem::find(head(bytes, PDF_HEADER_BYTES), b"%PDF-").is_some(),
            Self::Zip => bytes.starts_with(b"PK") && infer::archive::is_zip(bytes),
            Self::Compound => bytes.starts_with(b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1"),
            Self::Picture => {
                use infer::image::{is_jpeg, is_png, is_webp};
                is_png(bytes) || is_jpeg(bytes) || is_webp(bytes)
            }
        }
    }
}

/// What the bytes are, in words that fit after "this is".
pub(crate) fn describe(bytes: &[u8]) -> String {
    if bytes.starts_with(b"{\\rtf") {
        return "an RTF document (save it as .docx)".into();
    }
    if is_text(bytes) {
        let is_markup = infer::text::is_html(bytes);
        return if is_markup { "a web page" } else { "text of an unknown kind" }.into();
    }
    if Shape::Compound.fits(bytes) {
        return describe_compound(bytes).into();
    }
    let Some(found) = infer::get(bytes) else { return "binary data of an unknown kind".into() };
    let kind = match found.matcher_type() {
        _ if Shape::Pdf.fits(bytes) => return "a PDF".into(),
        MatcherType::App => "a program",
        MatcherType::Audio => "a sound file",
        MatcherType::Book => "an e-book",
        MatcherType::Doc => "an Office file",
        MatcherType::Font => "a font",
        MatcherType::Image => "an image",
        MatcherType::Video => "a video",
        MatcherType::Archive | MatcherType::Text | MatcherType::Custom => "a file",
    };
    format!("{kind} in {} format", found.extension().to_uppercase())
}

/// Office wraps an encrypted file of any of its newer formats in a Compound File.
pub(crate) fn is_encrypted_office_file(bytes: &[u8]) -> bool {
    Shape::Compound.fits(bytes)
        && cfb::CompoundFile::open(Cursor::new(bytes))
            .is_ok_and(|file| file.is_stream("EncryptedPackage"))
}

fn describe_compound(bytes: &[u8]) -> &'static str {
    let telling_streams = [
        ("WordDocument", "a Word 97-2003 document (save it as .docx)"),
        ("PowerPoint Document", "a PowerPoint 97-2003 presentation (save it as .pptx)"),
        ("Workbook", "an Excel 97-2003 workbook"),
        ("__properties_version1.0", "an Outlook message"),
        ("EncryptedPackage", "a password-protected Office file"),
    ];
    let file = cfb::CompoundFile::open(Cursor::new(bytes)).ok();
    telling_streams
        .into_iter()
        .find(|(stream, _)| file.as_ref().is_some_and(|file| file.is_stream(stream)))
        .map_or("an old Microsoft Office file", |(_, name)| name)
}

fn is_text(bytes: &[u8]) -> bool {
    if Encoding::for_bom(bytes).is_some() {
        return true;
    }
    let head = head(bytes, HEAD_BYTES);
    let count = |wanted: fn(&u8) -> bool| head.iter().copied().filter(wanted).count();
    let (nuls, controls) = (count(|byte| *byte == 0), count(|b| matches!(b, 1..=6 | 14..=25)));
    // Signatures as short as "BM" and "MZ" also start sentences, so one counts only among such bytes.
    let signed = nuls + controls > 0
        && infer::get(head).is_some_and(|found| found.matcher_type() != MatcherType::Text);
    !signed && !head.starts_with(b"%PDF-") && nuls < head.len() && controls <= 2 + head.len() / 50
}

fn head(bytes: &[u8], length: usize) -> &[u8] {
    bytes.get(..length).unwrap_or(bytes)
}
