//! What a picture does to text that lies on it or under it.

use std::cell::OnceCell;

use image::ImageDecoder;

use super::paint::{OPAQUE, Paint};
use super::parts::Parts;
use crate::colour::Rgb;
use crate::package::Entry;
use crate::swatch;

/// For all of a file's pictures. Further ones are of unknown colours, and the file is still read.
const MOST_DECODED_BYTES: u64 = 1_000_000_000;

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
        const UNKNOWN: Paint = Paint::Varied { opaque: false };
        match self {
            Self::Paint(paint) => paint,
            Self::Picture { name, opacity } => match parts.picture(name) {
                Some((entry, Picture(paint))) => {
                    paint.get_or_init(|| look_at(entry, parts).unwrap_or(UNKNOWN)).faded(opacity)
                }
                None => Paint::Clear,
            },
        }
    }

    pub fn is_opaque(self, parts: &Parts<'_>) -> bool {
        self.paint(parts).is_opaque()
    }
}

fn look_at(entry: &Entry, parts: &Parts<'_>) -> Option<Paint> {
    let bytes = parts.package.read(entry).ok()?;
    let picture = swatch::open(&bytes)?;
    let unseen = (!picture.color_type().has_alpha()).then_some(Paint::Varied { opaque: true });
    if unseen.is_some() && !swatch::may_be_plain(&picture, &bytes) {
        return unseen;
    }
    let decoded = parts.decoded_bytes.get().saturating_add(picture.total_bytes());
    if decoded > MOST_DECODED_BYTES {
        return unseen;
    }
    parts.decoded_bytes.set(decoded);
    let Some(pixels) = swatch::sample(picture, SAMPLES_A_SIDE) else { return unseen };
    Some(Paint::blend(pixels.into_iter().map(|[red, green, blue, alpha]| {
        let alpha = f32::from(alpha) / 255.0;
        Paint::Flat(Rgb::from_bytes([red, green, blue]), if alpha < OPAQUE { alpha } else { 1.0 })
    })))
}
