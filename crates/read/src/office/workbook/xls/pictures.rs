//! Which of a workbook's pictures hide the cells under them. The records are those of [MS-ODRAW].

use image::ImageDecoder;

use crate::office::workbook::biff::Bytes;
use crate::swatch;

const STORE_ENTRY: u16 = 0xf007;
const SAMPLES_A_SIDE: u32 = 48;

/// For each picture in the drawing group, in order, whether nothing shows through it.
pub(super) fn are_opaque(mut group: Bytes<'_>) -> Vec<bool> {
    let mut opaque = Vec::new();
    while !group.0.is_empty() {
        let (header, kind, length) = (group.u16(), group.u16(), group.u32() as usize);
        // A container's records follow it directly.
        let body = Bytes(group.take(if header & 0xf == 0xf { 0 } else { length }));
        if kind == STORE_ENTRY {
            opaque.push(is_opaque(body));
        }
    }
    opaque
}

fn is_opaque(mut entry: Bytes<'_>) -> bool {
    let name_length = usize::from(entry.skip(33).u8());
    let header = entry.skip(2 + name_length).u16();
    let identifiers = 1 + usize::from(header >> 4 & 1);
    swatch::open(entry.skip(6 + 16 * identifiers + 1).0).is_some_and(|picture| {
        !picture.color_type().has_alpha()
            || swatch::sample(picture, SAMPLES_A_SIDE)
                .is_some_and(|pixels| pixels.iter().all(|[.., alpha]| *alpha == u8::MAX))
    })
}
