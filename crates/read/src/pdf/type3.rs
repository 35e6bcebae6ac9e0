//! Type 3 fonts, whose glyphs are small pages that have to be run to learn what they draw.

use hayro_interpret::font::{GlyphRun, Type3Glyph};
use hayro_interpret::{
    BlendMode, CacheKey, ClipPath, Device, DrawMode, DrawProps, Image, ImageDrawProps, Paint,
    SoftMask,
};
use kurbo::{Affine, BezPath, Rect};

use super::fonts::{EM, Letter, spelled};

pub fn traced<'a>(glyph: &Type3Glyph<'a>, paint: &Paint<'a>) -> Letter {
    let mut tracer = Tracer { given: paint.cache_key(), ..Tracer::default() };
    glyph.interpret(&mut tracer, Affine::IDENTITY, Affine::IDENTITY, paint);
    let advance = glyph.advance_width().map_or(0.0, f64::from);
    let letter = Letter::new(spelled(glyph.as_unicode()), advance, tracer.outline, tracer.ink);
    Letter { coloured: tracer.coloured, ..letter }
}

#[derive(Default)]
struct Tracer {
    given: u128,
    outline: BezPath,
    ink: Option<Rect>,
    coloured: bool,
}

impl Tracer {
    fn mark(&mut self, rect: Rect) {
        self.ink = Some(self.ink.map_or(rect, |ink| ink.union(rect)));
    }
}

impl<'a> Device<'a> for Tracer {
    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'a>, mode: &DrawMode) {
        let path = props.transform * path;
        self.mark(path.control_box());
        self.coloured |= props.paint.cache_key() != self.given;
        if matches!(mode, DrawMode::Fill(_)) {
            self.outline.extend(path);
        }
    }

    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, _: &DrawMode) {
        self.coloured = true;
        for glyph in run.glyphs() {
            let em = Rect::new(0.0, 0.0, EM / 2.0, 0.7 * EM);
            self.mark((props.transform * glyph.transform()).transform_rect_bbox(em));
        }
    }

    fn draw_image(&mut self, image: Image<'a, '_>, props: ImageDrawProps<'a>) {
        let pixels = Rect::new(0.0, 0.0, image.width().into(), image.height().into());
        self.mark(props.transform.transform_rect_bbox(pixels));
        self.coloured |= matches!(image, Image::Raster(_));
    }

    fn push_clip_path(&mut self, _: &ClipPath) {}
    fn pop_clip(&mut self) {}
    fn push_transparency_group(
        &mut self,
        _: f32,
        _: Option<SoftMask<'a>>,
        _: BlendMode,
        _: bool,
        _: bool,
    ) {
    }
    fn pop_transparency_group(&mut self) {}
}
