//! All that a page paints, in the order that it paints it.

use std::ops::Range;
use std::rc::Rc;

use kurbo::{Affine, Rect};

use super::fonts::{EM, Letter};
use super::geometry::{Area, Lies};
use crate::HiddenReason;
use crate::colour::Rgb;

#[derive(Default)]
pub struct Scene {
    pub page: Rect,
    pub glyphs: Vec<Glyph>,
    pub runs: Vec<Run>,
    pub shapes: Vec<Shape>,
    /// Level and upright lines, which may be a table's.
    pub rules: Vec<Rect>,
    /// Small round or square marks, which may be a list's bullets.
    pub dots: Vec<Rect>,
    /// Text that the file offers in place of what it draws.
    pub alternatives: Vec<String>,
    pub largest_picture_pixels: u64,
    /// The area under pictures in plain black and white, which are nearly always scanned print.
    pub bilevel_area: f64,
}

pub struct Glyph {
    pub letter: Rc<Letter>,
    /// From glyph units to the page.
    pub transform: Affine,
    /// The box of what it draws or, if that is nothing, of the room that it takes.
    pub rect: Rect,
}

/// Glyphs that are painted in one go.
pub struct Run {
    pub glyphs: Range<usize>,
    /// How many shapes were painted before it.
    pub shapes_below: usize,
    /// How many of the shapes after those are its own glyphs.
    pub own_shapes: usize,
    pub pen: Pen,
    pub ink: Ink,
    pub clip: Rc<Clip>,
    pub vertical: bool,
    /// Why a viewer does not draw it at all.
    pub withheld: Option<HiddenReason>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pen {
    Fill,
    Stroke,
    Lifted,
}

#[derive(Clone, Copy)]
pub enum Ink {
    Flat {
        colour: Rgb,
        alpha: f32,
    },
    Picture,
    /// A pattern, a soft mask or a blend: only rendering tells the colour.
    Mixed,
}

pub struct Shape {
    /// Its box, as far as the clip lets it show.
    pub rect: Rect,
    pub body: Body,
    pub ink: Ink,
    pub clip: Rc<Clip>,
}

pub enum Body {
    /// All of its box.
    Whole,
    Filled(Area),
    /// This share of its box, as a slanted line does.
    Part(f64),
}

#[derive(Clone, Default)]
pub struct Clip {
    pub rect: Rect,
    pub areas: Vec<Rc<Area>>,
}

impl Scene {
    pub fn glyphs_of(&self, range: &Range<usize>) -> &[Glyph] {
        self.glyphs.get(range.clone()).unwrap_or_default()
    }

    /// Withholds the runs that say all that `form` says, in the same order.
    pub fn withhold_like(&mut self, form: &Self, reason: HiddenReason) {
        let texts = |scene: &Self| -> Vec<String> {
            let runs = scene.runs.iter().map(|run| scene.glyphs_of(&run.glyphs));
            runs.map(|run| run.iter().map(|glyph| glyph.letter.text.as_str()).collect()).collect()
        };
        let (own, unwanted) = (texts(self), texts(form));
        for (start, stretch) in own.windows(unwanted.len().max(1)).enumerate() {
            if stretch == unwanted {
                let runs = self.runs.iter_mut().skip(start).take(stretch.len());
                runs.for_each(|run| run.withheld = Some(reason));
            }
        }
    }

    /// The share of the page under pictures.
    pub fn pictured_share(&self) -> f64 {
        let pictures = self.shapes.iter().filter(|shape| matches!(shape.ink, Ink::Picture));
        pictures.map(|picture| picture.rect.area()).sum::<f64>() / self.page.area()
    }
}

impl Glyph {
    #[inline]
    pub fn new(letter: Rc<Letter>, transform: Affine) -> Self {
        let room = || Rect::new(0.0, 0.0, letter.advance.max(1.0), 0.7 * EM);
        let ink = letter.ink.unwrap_or_else(room);
        let [a, b, c, d, ..] = transform.as_coeffs().map(f64::abs);
        let (width, height) = (ink.width(), ink.height());
        let size = (a * width + c * height, b * width + d * height);
        Self { rect: Rect::from_center_size(transform * ink.center(), size), letter, transform }
    }

    /// The width and height of its em on the page. Slanting adds nothing to the height.
    #[inline]
    pub fn em(&self) -> (f64, f64) {
        let [a, b, ..] = self.transform.as_coeffs();
        let width = (a * a + b * b).sqrt();
        (width * EM, self.transform.determinant().abs() / width.max(f64::MIN_POSITIVE) * EM)
    }
}

impl Clip {
    /// Where `rect` lies against the parts of the clip that are no plain box.
    pub fn holds(&self, rect: Rect) -> Lies {
        self.areas.iter().map(|area| area.holds(rect)).max().unwrap_or(Lies::Inside)
    }
}
