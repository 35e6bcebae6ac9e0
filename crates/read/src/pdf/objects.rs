//! Strings and streams of a PDF's dictionaries.

use std::borrow::Cow;
use std::io::{self, Read};

use hayro_interpret::hayro_syntax::object::{self, Dict, Object, Stream};

use crate::{Context, Limit, ReadError};

/// The most that deflate can grow by.
const GREATEST_RATIO: u64 = 1032;

/// PDFDocEncoding from 0x80 to 0xA0. The rest is Latin-1.
const DOC_ENCODING: &str = "•†‡…—–ƒ⁄‹›−‰„“”‘’‚™ﬁﬂŁŒŠŸŽıłœšž\u{fffd}€";

/// The text under `key`, unless it is blank.
pub fn text_of(dict: &Dict<'_>, key: &str) -> Option<String> {
    let text = match dict.get::<Object<'_>>(key)? {
        Object::String(text) => decode(&text),
        Object::Stream(text) => decode(&text.decoded_data().ok()?),
        Object::Array(choices) => {
            let choices = choices.filter_iter::<object::String<'_>>();
            choices.map(|choice| decode(&choice)).collect::<Vec<_>>().join(", ")
        }
        _ => return None,
    };
    (!text.trim().is_empty()).then_some(text)
}

pub fn decode(bytes: &[u8]) -> String {
    if let Some((encoding, _)) = encoding_rs::Encoding::for_bom(bytes) {
        return encoding.decode(bytes).0.into_owned();
    }
    let special = |byte: u8| DOC_ENCODING.chars().nth(byte.checked_sub(0x80)?.into());
    bytes.iter().map(|&byte| special(byte).unwrap_or(byte.into())).collect()
}

/// A date in ISO 8601, from one like `D:20240131093000+01'00'`.
pub fn date_of(dict: &Dict<'_>, key: &str) -> Option<String> {
    let text = text_of(dict, key)?;
    let digits = text.trim_start_matches("D:");
    let date = format!("{}-{}-{}", digits.get(..4)?, digits.get(4..6)?, digits.get(6..8)?);
    Some(match (digits.get(8..10), digits.get(10..12)) {
        (Some(hour), Some(minute)) => format!("{date}T{hour}:{minute}"),
        _ => date,
    })
}

/// A stream's bytes, charged to the file's budget. `None` if they are damaged.
pub fn unpack<'a>(
    stream: &Stream<'a>,
    context: &Context<'_>,
) -> Result<Option<Cow<'a, [u8]>>, ReadError> {
    let limits = &context.options.limits;
    let packed = stream.raw_data();
    // hayro unpacks without a bound, so a stream that could pass the limit is measured first.
    if limits.check(Limit::UnpackedMb, packed.len() as u64 * GREATEST_RATIO).is_err() {
        let most = limits.unpacked_mb.saturating_mul(1_000_000).saturating_add(1);
        let mut unpacked = flate2::read::ZlibDecoder::new(&*packed).take(most);
        limits.check(Limit::UnpackedMb, io::copy(&mut unpacked, &mut io::sink()).unwrap_or(0))?;
    }
    let bytes = stream.decoded_data().ok();
    context.spend_unpacked(bytes.as_ref().map_or(0, |bytes| bytes.len() as u64))?;
    Ok(bytes)
}
