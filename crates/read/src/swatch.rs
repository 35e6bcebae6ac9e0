//! The colours of a picture that text lies on or under.

use std::io::Cursor;

use image::{DynamicImage, GenericImageView, ImageDecoder, ImageReader};

/// A picture that packs into less than this is cheap to look at.
const SMALL_BYTES: u64 = 40_000;

/// One colour packs into a byte for every 40 to 60 pixels as a JPEG, and less in other formats.
const PIXELS_A_PLAIN_BYTE: u64 = 25;

const LARGEST_DECODED_BYTES: u64 = 100_000_000;

pub(crate) fn open(bytes: &[u8]) -> Option<impl ImageDecoder> {
    ImageReader::new(Cursor::new(bytes)).with_guessed_format().ok()?.into_decoder().ok()
}

/// Photographs are slow to decode, and are told by their size: packed, but not tightly.
pub(crate) fn may_be_plain(picture: &impl ImageDecoder, bytes: &[u8]) -> bool {
    let ((width, height), length) = (picture.dimensions(), bytes.len() as u64);
    let tight = SMALL_BYTES + u64::from(width) * u64::from(height) / PIXELS_A_PLAIN_BYTE;
    length <= tight || length >= picture.total_bytes()
}

/// The pixels at the middles of a square grid's cells, as red, green, blue and alpha.
pub(crate) fn sample(picture: impl ImageDecoder, cells_a_side: u32) -> Option<Vec<[u8; 4]>> {
    if !(1..=LARGEST_DECODED_BYTES).contains(&picture.total_bytes()) {
        return None;
    }
    let image = DynamicImage::from_decoder(picture).ok()?;
    let along = |cell: u32, side: u32| {
        (u64::from(side) * u64::from(2 * cell + 1) / u64::from(2 * cells_a_side)) as u32
    };
    let pixel = |cell| {
        let x = along(cell % cells_a_side, image.width());
        image.get_pixel(x, along(cell / cells_a_side, image.height())).0
    };
    Some((0..cells_a_side * cells_a_side).map(pixel).collect())
}
