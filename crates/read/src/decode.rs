//! Bytes to text.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;

/// The detector is slow, and this much after the first non-ASCII byte settles its guess.
const SAMPLE_BYTES: usize = 1 << 18;

/// Decodes a file that does not name its encoding. A byte order mark wins over the guess.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(bytes) {
        return text.trim_start_matches('\u{feff}').into();
    }
    let sample = bytes.get(..Encoding::ascii_valid_up_to(bytes) + SAMPLE_BYTES).unwrap_or(bytes);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(sample, sample.len() == bytes.len());
    detector.guess(None, Utf8Detection::Allow).decode(bytes).0
}

/// The encoding that a `Content-Type` value names.
pub(crate) fn charset_in(content_type: &str) -> Option<&'static Encoding> {
    let content_type = content_type.to_ascii_lowercase();
    let label = content_type.split_once("charset")?.1.trim_start_matches([' ', '=', '"', '\'']);
    Encoding::for_label_no_replacement(label.split([';', ' ', '"', '\'']).next()?.as_bytes())
}

/// Decodes by a declared encoding. A file that was saved again as UTF-8 often still declares its
/// old one, so UTF-8 that is valid and not plain ASCII wins.
pub(crate) fn decode_declared<'a>(
    bytes: &'a [u8],
    declared: Option<&'static Encoding>,
) -> Cow<'a, str> {
    let declared = declared.filter(|_| bytes.is_ascii() || str::from_utf8(bytes).is_err());
    declared.map_or_else(|| decode(bytes), |encoding| encoding.decode(bytes).0)
}

/// The text with every line ending in `\n`, and without NULs.
pub(crate) fn with_plain_line_ends(text: &str) -> Cow<'_, str> {
    if memchr::memchr2(b'\r', 0, text.as_bytes()).is_none() {
        return text.into();
    }
    text.replace('\0', "").replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n").into()
}

/// The text as UTF-8 with a byte order mark, which overrules whatever the text itself declares.
pub(crate) fn marked_as_utf8(text: &str) -> Vec<u8> {
    if text.is_empty() { Vec::new() } else { format!("\u{feff}{text}").into_bytes() }
}
