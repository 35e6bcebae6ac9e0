//! What a picture does to text that lies on it or under it.

use std::cell::OnceCell;
use std::io::Cursor;

use image::{DynamicImage, GenericImageView, ImageDecoder, ImageReader};

use super::paint::{OPAQUE, Paint};
use super::parts::Parts;
use crate::colour::Rgb;
use crate::package::Entry;

/// A picture of one colour packs into less than this, so larger ones need no look.
const LARGEST_FLAT_BYTES: u64 = 40_000;

const LARGEST_DECODED_BYTES: u64 = 64_000_000;

const SAMPLES_A_SIDE: u32 = 48;

/// What has been learnt of a picture. Most are never unpacked.
#[derive(Default)]
pub(super) struct Picture(OnceCell<Paint>);

/// What an area is filled with.
#[derive(Clone, Copy)]
pub(super) enum Fill<'p> {
    Paint(Paint),
    Picture { name: &'p str, opacity: f32 },
}

impl Default for Fill<'_> {
    fn default() -> Self {
        Self::Paint(Paint::Clear)
    }
}

impl Fill<'_> {
    pub fn is_clear(self) -> bool {
        matches!(self, Self::Paint(Paint::Clear))
    }

    /// The fill as a ground for text.
    pub fn paint(self, parts: &Parts<'_>) -> Paint {
        self.examine(parts, LARGEST_FLAT_BYTES)
    }

    pub fn is_opaque(self, parts: &Parts<'_>) -> bool {
        self.examine(parts, LARGEST_DECODED_BYTES).is_opaque()
    }

    fn examine(self, parts: &Parts<'_>, up_to_bytes: u64) -> Paint {
        const UNKNOWN: Paint = Paint::Varied { opaque: false };
        match self {
            Self::Paint(paint) => paint,
            Self::Picture { name, opacity } => match parts.picture(name) {
                Some((entry, Picture(paint))) if entry.stated_bytes <= up_to_bytes => {
                    paint.get_or_init(|| look_at(entry, parts).unwrap_or(UNKNOWN)).faded(opacity)
                }
                Some(_) => UNKNOWN.faded(opacity),
                None => Paint::Clear,
            },
        }
    }
}

fn look_at(entry: &Entry, parts: &Parts<'_>) -> Option<Paint> {
    let bytes = parts.package.read(entry).ok()?;
    let reader = ImageReader::new(Cursor::new(&bytes)).with_guessed_format().ok()?;
    let decoder = reader.into_decoder().ok()?;
    let too_large = decoder.total_bytes() > LARGEST_DECODED_BYTES;
    if !decoder.color_type().has_alpha() && (too_large || bytes.len() as u64 > LARGEST_FLAT_BYTES) {
        return Some(Paint::Varied { opaque: true });
    }
    if too_large {
        return None;
    }
    parts.context.spend_unpacked(decoder.total_bytes()).ok()?;
    let image =
        DynamicImage::from_decoder(decoder).ok().filter(|it| it.width() * it.height() > 0)?;
    let along = |step: u32, side: u32| {
        (u64::from(side) * u64::from(step) / u64::from(SAMPLES_A_SIDE)) as u32
    };
    Some(Paint::blend((0..SAMPLES_A_SIDE * SAMPLES_A_SIDE).map(|sample| {
        let x = along(sample % SAMPLES_A_SIDE, image.width());
        let y = along(sample / SAMPLES_A_SIDE, image.height());
        let [red, green, blue, alpha] = image.get_pixel(x, y).0;
        let alpha = f32::from(alpha) / 255.0;
        Paint::Flat(Rgb::from_bytes([red, green, blue]), if alpha < OPAQUE { alpha } else { 1.0 })
    })))
}
