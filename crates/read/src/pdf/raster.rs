//! Renders a part of a page, to look for text where the order of painting leaves a doubt.

use hayro::vello_cpu::color::palette::css::WHITE;
use hayro::vello_cpu::{Pixmap, RasterizerSettings, RenderContext, Resources, TargetInit};
use hayro::{RenderCache, RenderSettings};
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::{InterpreterSettings, TransformExt};
use image::{GrayImage, Luma, RgbImage};
use kurbo::{Affine, PathEl, Point, Rect};

use super::geometry::share;
use super::scene::Glyph;
use crate::colour::Rgb;

const MOST_PIXELS: f64 = 16e6;
const LONGEST_SIDE: f64 = 16_000.0;

/// Smoothed edges pale a thin stroke by about this much.
const SMOOTHING_LOSS: f32 = 1.25;

pub struct Raster {
    pixmap: Pixmap,
    pub from_page: Affine,
}

impl Raster {
    /// `scale` is in pixels a point, and gives way on a very large region.
    pub fn of<'a>(page: &'a Page<'a>, cache: &RenderCache<'a>, region: Rect, scale: f64) -> Self {
        let largest =
            (MOST_PIXELS / region.area()).sqrt().min(LONGEST_SIDE / region.size().max_side());
        let scale = scale.min(largest);
        let from_page = Affine::translate(-region.origin().to_vec2()).then_scale(scale);
        let [width, height] =
            [region.width(), region.height()].map(|side| ((side * scale) as u16).max(1));
        let mut canvas = RenderContext::new(width, height);
        hayro::render_into(
            page,
            cache,
            &InterpreterSettings::default(),
            // Hinting would move glyphs off their outlines, and the cache draws those outside too.
            &RenderSettings { hinting: false, glyph_caching: false, ..Default::default() },
            &mut canvas,
            from_page * page.initial_transform(true).to_kurbo(),
        );
        canvas.flush();
        let mut pixmap = Pixmap::new(width, height);
        let paper =
            RasterizerSettings { target_init: TargetInit::Clear(WHITE), ..Default::default() };
        canvas.render_with(&mut pixmap, &mut Resources::default(), paper);
        Self { pixmap, from_page }
    }

    /// All of it, in colour.
    pub fn colours(&self) -> RgbImage {
        let pixels = self.pixmap.data().iter().flat_map(|pixel| [pixel.r, pixel.g, pixel.b]);
        let (width, height) = (self.pixmap.width().into(), self.pixmap.height().into());
        RgbImage::from_raw(width, height, pixels.collect()).unwrap_or_default()
    }

    /// The part under a box of the page, in grey.
    pub fn grey(&self, rect: Rect) -> GrayImage {
        let rect = self.pixels_under(rect, 0.0);
        GrayImage::from_fn(rect.width() as u32, rect.height() as u32, |x, y| {
            let pixel = self.pixmap.sample(rect.x0 as u16 + x as u16, rect.y0 as u16 + y as u16);
            let [r, g, b] = [pixel.r, pixel.g, pixel.b].map(u16::from);
            Luma([((54 * r + 183 * g + 19 * b) >> 8) as u8])
        })
    }

    /// The mean colour under a box of the page.
    pub fn mean(&self, rect: Rect) -> Rgb {
        let rect = self.pixels_under(rect, 0.5);
        let mut sample = Sample::default();
        for y in rect.y0 as u16..rect.y1 as u16 {
            (rect.x0 as u16..rect.x1 as u16).for_each(|x| sample.add(self.colour(x, y)));
        }
        sample.mean()
    }

    /// Whether the pixels follow the outlines of most of the glyphs, with a correlation of at least
    /// `fit`, and in a colour that can be made out. `None` if their shapes are unknown.
    pub fn shows(&self, glyphs: &[Glyph], fit: f32) -> Option<bool> {
        let tested: Vec<bool> =
            glyphs.iter().filter_map(|glyph| self.shows_one(glyph, fit)).collect();
        (!tested.is_empty()).then(|| share(tested, |shown| shown) >= 0.5)
    }

    fn shows_one(&self, glyph: &Glyph, fit: f32) -> Option<bool> {
        let edges = edges(&(self.from_page * glyph.transform * &glyph.letter.outline));
        let rect = self.pixels_under(glyph.rect, 1.5);
        let (mut inside, mut outside) = (Sample::default(), Sample::default());
        let mut crossings = Vec::new();
        for y in rect.y0 as u16..rect.y1 as u16 {
            let level = f64::from(y) + 0.5;
            let crossed = edges.iter().filter(|(from, to)| (from.y <= level) != (to.y <= level));
            crossings.clear();
            crossings.extend(crossed.map(|(from, to)| {
                let x = from.x + (to.x - from.x) * (level - from.y) / (to.y - from.y);
                (x, if to.y > from.y { 1 } else { -1 })
            }));
            for x in rect.x0 as u16..rect.x1 as u16 {
                let passed = crossings.iter().filter(|(at, _)| *at < f64::from(x) + 0.5);
                let winding: i32 = passed.map(|(_, way)| way).sum();
                let side = if winding == 0 { &mut outside } else { &mut inside };
                side.add(self.colour(x, y));
            }
        }
        if inside.count < 3.0 || outside.count < 3.0 {
            return None;
        }
        let (ink, ground) = (inside.mean(), outside.mean());
        let distance: f32 = ink.0.iter().zip(ground.0).map(|(a, b)| (a - b).powi(2)).sum();
        let between = distance * inside.count * outside.count / (inside.count + outside.count);
        let correlation = (between / (between + inside.scatter() + outside.scatter())).sqrt();
        let mut unsmoothed = ink;
        for (channel, ground) in unsmoothed.0.iter_mut().zip(ground.0) {
            *channel = (ground + (*channel - ground) * SMOOTHING_LOSS).clamp(0.0, 1.0);
        }
        Some(correlation >= fit && unsmoothed.legible_on(ground))
    }

    fn colour(&self, x: u16, y: u16) -> Rgb {
        let pixel = self.pixmap.sample(x, y);
        Rgb::from_bytes([pixel.r, pixel.g, pixel.b])
    }

    fn pixels_under(&self, rect: Rect, margin: f64) -> Rect {
        let all = Rect::new(0.0, 0.0, self.pixmap.width().into(), self.pixmap.height().into());
        self.from_page.transform_rect_bbox(rect).inflate(margin, margin).round().intersect(all)
    }
}

fn edges(outline: &kurbo::BezPath) -> Vec<(Point, Point)> {
    let mut edges = Vec::new();
    let (mut start, mut at) = (Point::ZERO, Point::ZERO);
    kurbo::flatten(outline, 0.2, |element| {
        let to = element.end_point().unwrap_or(start);
        if let PathEl::MoveTo(_) = element {
            edges.push((at, start));
            start = to;
        } else {
            edges.push((at, to));
        }
        at = to;
    });
    edges.push((at, start));
    edges
}

#[derive(Default)]
struct Sample {
    count: f32,
    sums: [f64; 3],
    squares: f64,
}

impl Sample {
    fn add(&mut self, colour: Rgb) {
        self.count += 1.0;
        for (sum, channel) in self.sums.iter_mut().zip(colour.0.map(f64::from)) {
            *sum += channel;
            self.squares += channel * channel;
        }
    }

    fn mean(&self) -> Rgb {
        Rgb(self.sums.map(|sum| sum as f32 / self.count))
    }

    /// The sum of the squared distances from the mean.
    fn scatter(&self) -> f32 {
        let of_mean = self.sums.iter().map(|sum| sum * sum).sum::<f64>() / f64::from(self.count);
        (self.squares - of_mean).max(0.0) as f32
    }
}
