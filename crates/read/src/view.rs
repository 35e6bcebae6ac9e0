//! Draws a page or a picture afresh, so that a person can look at a file without opening it.

use image::DynamicImage;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use serde::{Deserialize, Serialize};

use crate::picture::{decoder, upright};
use crate::{Format, Limits, ReadError};

/// Sharp on a dense screen, at the width of a reading pane.
pub(crate) const LONGEST_SIDE: u32 = 1800;

/// A picture, and the size of what it shows.
pub(crate) type Drawn = (DynamicImage, (f32, f32));

/// Pixels alone: nothing else of the file is in it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct View {
    /// The picture.
    #[serde(with = "serde_bytes")]
    pub png: Vec<u8>,
    /// The page's width and height, in the units of its boxes.
    pub size: (f32, f32),
}

/// Draws one page of a PDF, counting from 1, or an image as its only page. Other pages are `None`.
pub fn view(
    format: Format,
    bytes: &[u8],
    page: u32,
    limits: &Limits,
) -> Result<Option<View>, ReadError> {
    let drawn = match (format, page) {
        (Format::Pdf, _) => crate::pdf::draw(bytes, page)?,
        (Format::Image, 1) => Some(shrunk(upright(decoder(bytes, limits)?)?)),
        _ => None,
    };
    let Some((picture, size)) = drawn else { return Ok(None) };
    let mut png = Vec::new();
    let encoder = PngEncoder::new_with_quality(&mut png, CompressionType::Fast, FilterType::Up);
    picture.write_with_encoder(encoder).map_err(|_| ReadError::damaged("it cannot be drawn"))?;
    Ok(Some(View { png, size }))
}

fn shrunk(picture: DynamicImage) -> Drawn {
    let size = (picture.width() as f32, picture.height() as f32);
    let fits = picture.width().max(picture.height()) <= LONGEST_SIDE;
    (if fits { picture } else { picture.thumbnail(LONGEST_SIDE, LONGEST_SIDE) }, size)
}
