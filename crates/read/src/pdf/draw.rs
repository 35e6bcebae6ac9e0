//! Draws a whole page, as a viewer shows it.

use std::panic::{AssertUnwindSafe, catch_unwind};

use hayro::RenderCache;
use kurbo::Rect;

use super::raster::Raster;
use crate::ReadError;
use crate::view::{Drawn, LONGEST_SIDE};

/// The page with this number, from 1, and its size in points.
pub(crate) fn draw(bytes: &[u8], number: u32) -> Result<Option<Drawn>, ReadError> {
    let pdf = super::open(bytes, None)?;
    let page = number.checked_sub(1).and_then(|index| pdf.pages().get(index as usize));
    let Some(page) = page else { return Ok(None) };
    let (width, height) = page.render_dimensions();
    let whole = Rect::new(0.0, 0.0, width.into(), height.into());
    let scale = f64::from(LONGEST_SIDE) / whole.size().max_side();
    let render = || Raster::of(page, &RenderCache::new(), whole, scale).colours();
    let picture = catch_unwind(AssertUnwindSafe(render))
        .map_err(|_| ReadError::damaged("this page cannot be drawn"))?;
    Ok(Some((picture.into(), (width, height))))
}
