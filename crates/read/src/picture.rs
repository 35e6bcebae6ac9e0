//! PNG, JPEG and WebP, read by OCR.

use std::io::Cursor;

use image::{DynamicImage, GrayImage, ImageDecoder, ImageReader, Luma};

use crate::format::FileType;
use crate::shape::Shape;
use crate::{Context, Document, Format, Limit, Limits, Place, ReadError, Unread, UnreadCause};

pub(crate) const PICTURE: FileType = FileType {
    name: "a picture",
    extensions: "png jpg jpeg webp",
    media_types: "image/png image/jpeg image/webp",
    shapes: &[Shape::Picture],
    is_data: false,
    read,
};

fn read(bytes: &[u8], context: &Context<'_>) -> Result<Document, ReadError> {
    let decoder = decoder(bytes, &context.options.limits)?;
    let ocr = context.options.ocr.ok_or(ReadError::NeedsOcr)?;
    let picture = upright(decoder)?;
    Ok(crate::pdf::read_scan(&on_paper(picture), ocr).unwrap_or_else(|_| Document {
        unread: vec![Unread { place: Place::Flow, cause: UnreadCause::OcrFailed }],
        ..Document::new(Format::Image)
    }))
}

fn damaged() -> ReadError {
    ReadError::damaged("the picture cannot be decoded")
}

/// Reads the header alone, and refuses a picture that is too large.
pub(crate) fn decoder<'a>(
    bytes: &'a [u8],
    limits: &Limits,
) -> Result<impl ImageDecoder + use<'a>, ReadError> {
    let mut reader =
        ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(|_| damaged())?;
    // Ours is the limit that the user can raise.
    reader.no_limits();
    let decoder = reader.into_decoder().map_err(|_| damaged())?;
    let (width, height) = decoder.dimensions();
    limits.check(Limit::Megapixels, u64::from(width) * u64::from(height))?;
    Ok(decoder)
}

/// The picture the way up that a viewer shows it.
pub(crate) fn upright(mut decoder: impl ImageDecoder) -> Result<DynamicImage, ReadError> {
    let orientation = decoder.orientation().map_err(|_| damaged())?;
    let mut picture = DynamicImage::from_decoder(decoder).map_err(|_| damaged())?;
    picture.apply_orientation(orientation);
    Ok(picture)
}

/// The picture in grey on white, so that what is transparent stays unseen.
fn on_paper(picture: DynamicImage) -> GrayImage {
    let picture = picture.into_luma_alpha8();
    GrayImage::from_fn(picture.width(), picture.height(), |x, y| {
        let [grey, alpha] = picture.get_pixel(x, y).0.map(u16::from);
        Luma([(255 - (255 - grey) * alpha / 255) as u8])
    })
}
