//! The device that hayro draws a page on. It paints nothing, and writes down a [`Scene`].

use std::ops::Range;
use std::rc::Rc;

use hayro_interpret::font::GlyphRun;
use hayro_interpret::hayro_cmap::WritingMode;
use hayro_interpret::hayro_syntax::object::Dict;
use hayro_interpret::{
    BlendMode, ClipPath, Device, DrawMode, DrawProps, FillRule, Image, ImageDrawProps, Paint,
    SoftMask,
};
use kurbo::{Affine, BezPath, ParamCurve, PathEl, PathSeg, Point, Rect, Shape as _};
use unicode_normalization::UnicodeNormalization;

use super::fonts::{Fonts, UNKNOWN};
use super::geometry::{Area, bounds};
use super::layers::Layers;
use super::objects::text_of;
use super::scene::{Body, Clip, Glyph, Ink, Pen, Run, Scene, Shape};
use crate::HiddenReason;
use crate::colour::Rgb;

/// Forms that draw each other can ask for any number of marks. No real page has this many.
const MOST_MARKS: usize = 2_000_000;

/// A glyph this large, in points, can hide text as a shape does.
const COVERING_EM: f64 = 48.0;

/// An outline of this many ems can rub out or blot the letters. A bold look takes less.
const HEAVY_OUTLINE: f64 = 0.035;

const THICKEST_RULE: f64 = 3.0;
const BULLET_SIZES: Range<f64> = 1.5..7.0;

pub struct Recorder<'r> {
    pub scene: Scene,
    /// Set while drawing what a viewer would leave out.
    pub withheld: Option<HiddenReason>,
    fonts: &'r mut Fonts,
    layers: &'r Layers,
    clip: Rc<Clip>,
    outer_clips: Vec<Rc<Clip>>,
    groups: Vec<Group>,
    spans: Vec<Span>,
    /// The glyph after those that the last alternative text stands for.
    alternative_end: usize,
}

/// What the open transparency groups do, together, to all that is painted in them.
#[derive(Clone, Copy)]
struct Group {
    opacity: f32,
    mixed: bool,
}

/// Marked content.
struct Span {
    first_glyph: usize,
    actual_text: Option<String>,
    is_replaced: bool,
    withheld_before: Option<HiddenReason>,
}

impl<'r> Recorder<'r> {
    pub fn new(page: Rect, fonts: &'r mut Fonts, layers: &'r Layers) -> Self {
        Self {
            scene: Scene { page, ..Scene::default() },
            withheld: None,
            fonts,
            layers,
            clip: Rc::new(Clip { rect: page, areas: Vec::new() }),
            outer_clips: Vec::new(),
            groups: Vec::new(),
            spans: Vec::new(),
            alternative_end: 0,
        }
    }

    pub fn is_full(&self) -> bool {
        self.scene.glyphs.len() + self.scene.shapes.len() > MOST_MARKS
    }

    /// Ends the marked content that a stream left open.
    pub fn end_spans(&mut self) {
        while !self.spans.is_empty() {
            self.end_marked_content();
        }
    }

    /// Records the glyphs from `first` on as one run.
    pub fn end_run(&mut self, first: usize, pen: Pen, ink: Ink, vertical: bool) {
        let glyphs = first..self.scene.glyphs.len();
        self.scene.runs.push(Run {
            glyphs,
            own_shapes: 0,
            shapes_below: self.scene.shapes.len(),
            pen,
            ink,
            clip: Rc::clone(&self.clip),
            vertical,
            withheld: self.withheld,
        });
    }

    fn group(&self) -> Group {
        self.groups.last().copied().unwrap_or(Group { opacity: 1.0, mixed: false })
    }

    fn ink(&self, props: &DrawProps<'_>) -> Ink {
        let group = self.group();
        let plain =
            !group.mixed && props.soft_mask.is_none() && props.blend_mode == BlendMode::Normal;
        let Paint::Color(colour) = &props.paint else { return Ink::Mixed };
        let [red, green, blue, alpha] = colour.to_rgba().components();
        let alpha = alpha * group.opacity;
        if plain || alpha == 0.0 {
            Ink::Flat { colour: Rgb([red, green, blue]), alpha }
        } else {
            Ink::Mixed
        }
    }

    fn add_shape(&mut self, rect: Rect, body: Body, ink: Ink) {
        let rect = rect.intersect(self.clip.rect);
        let ink = match ink {
            Ink::Flat { alpha: 0.0, .. } => return,
            // It covers the rest of its group fully, and what is under the group in part.
            Ink::Flat { .. } if self.group().opacity < 1.0 => Ink::Mixed,
            ink => ink,
        };
        if rect.area() > 0.0 && self.withheld.is_none() && !self.is_full() {
            let white = matches!(ink, Ink::Flat { colour, .. } if colour == Rgb::WHITE);
            let thin = rect.width().min(rect.height()) <= THICKEST_RULE;
            let long = rect.width().max(rect.height()) > THICKEST_RULE;
            if thin && long && !white && matches!(body, Body::Whole) {
                self.scene.rules.push(rect);
            }
            self.scene.shapes.push(Shape { rect, body, ink, clip: Rc::clone(&self.clip) });
        }
    }

    fn add_stroke(&mut self, path: &BezPath, width: f64, ink: Ink) {
        let half = width.max(0.1) / 2.0;
        for segment in path.segments() {
            let hull = segment.to_cubic();
            let line = Rect::from_points(hull.p0, hull.p3).union_pt(hull.p1).union_pt(hull.p2);
            let rect = line.inflate(half, half);
            let straight = matches!(segment, PathSeg::Line(_));
            let body = if straight && line.size().min_side() < 0.3 && width <= THICKEST_RULE {
                Body::Whole
            } else {
                let length = segment.start().distance(segment.end()) + width;
                Body::Part((length * width / rect.area()).min(1.0))
            };
            self.add_shape(rect, body, ink);
        }
    }

    /// Lets `/ActualText` spell what the font could not. Whatever else it says is set aside.
    fn respell(&mut self, first: usize, actual: String) {
        let glyphs = self.scene.glyphs.get_mut(first..).unwrap_or_default();
        let drawn: String = glyphs.iter().map(|glyph| glyph.letter.text.as_str()).collect();
        let letters = |text: &str| {
            let mut letters: Vec<char> =
                text.nfkd().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect();
            letters.sort_unstable();
            letters
        };
        let (said, shown) = (letters(&actual), letters(&drawn));
        let is_cluster = glyphs.len() <= 6
            && !glyphs.iter().any(|glyph| glyph.letter.is_lacking)
            && actual.chars().count() <= 2 + 2 * glyphs.len()
            && shown.iter().all(|letter| said.contains(letter));
        if is_cluster && (drawn.contains(UNKNOWN) || said == shown && !drawn.is_ascii()) {
            // The first glyph that takes room carries the text, and the others only their ink.
            let bearer = glyphs.iter().position(|glyph| glyph.letter.advance > 0.0).unwrap_or(0);
            for (index, glyph) in glyphs.iter_mut().enumerate() {
                let text = if index == bearer { actual.nfkc().collect() } else { String::new() };
                Rc::make_mut(&mut glyph.letter).text = text;
            }
        } else if said != shown && !said.is_empty() && !(glyphs.is_empty() && said.len() <= 3) {
            // Browsers give each character a span of its own.
            match self.scene.alternatives.last_mut().filter(|_| self.alternative_end == first) {
                Some(before) => before.push_str(&actual),
                None => self.scene.alternatives.push(actual),
            }
            self.alternative_end = self.scene.glyphs.len();
        }
    }
}

/// On the page, if anything is stroked.
fn line_width(mode: &DrawMode, props: &DrawProps<'_>) -> Option<f64> {
    let (DrawMode::Stroke(stroke) | DrawMode::FillAndStroke(_, stroke)) = mode else { return None };
    let [a, b, c, d, ..] = props.transform.as_coeffs();
    Some(f64::from(stroke.line_width) * (a * a + b * b).max(c * c + d * d).sqrt())
}

impl<'a> Device<'a> for Recorder<'_> {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, mode: &DrawMode) {
        if self.is_full() {
            return;
        }
        let first = self.scene.glyphs.len();
        for (glyph, letter) in run.glyphs().iter().zip(self.fonts.letters(run, &props.paint)) {
            let transform = props.transform * glyph.transform();
            if transform.is_finite() {
                self.scene.glyphs.push(Glyph::new(letter, transform));
            }
        }
        let pen = match mode {
            DrawMode::Fill(_) | DrawMode::FillAndStroke(..) => Pen::Fill,
            DrawMode::Stroke(_) => Pen::Stroke,
            DrawMode::Invisible => Pen::Lifted,
        };
        let ink = self.ink(&props);
        self.end_run(first, pen, ink, run.writing_mode() == WritingMode::Vertical);

        let glyphs = self.scene.glyphs.get(first..).unwrap_or_default();
        let large =
            glyphs.first().is_some_and(|glyph| glyph.em().0.max(glyph.em().1) > COVERING_EM);
        let em = glyphs.first().map_or(f64::INFINITY, |glyph| glyph.em().1);
        let blot =
            line_width(mode, &props).filter(|width| *width > HEAVY_OUTLINE * em).map(|width| {
                bounds(glyphs.iter().map(|glyph| glyph.rect)).inflate(width / 2.0, width / 2.0)
            });
        let covers =
            glyphs.iter().filter(|glyph| pen == Pen::Fill && (large || glyph.letter.solid));
        let covers: Vec<_> = covers.map(|glyph| glyph.transform * &glyph.letter.outline).collect();
        for outline in &covers {
            self.add_shape(outline.control_box(), Body::Filled(Area::new(outline, false)), ink);
        }
        if let Some(run) = self.scene.runs.last_mut() {
            run.own_shapes = self.scene.shapes.len() - run.shapes_below;
        }
        if let Some(blot) = blot {
            self.add_shape(blot, Body::Part(1.0), ink);
        }
    }

    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'a>, mode: &DrawMode) {
        let (ink, path) = (self.ink(&props), props.transform * path);
        let outer = path.control_box();
        if BULLET_SIZES.contains(&outer.width()) && (outer.width() - outer.height()).abs() < 0.3 {
            self.scene.dots.push(outer);
        }
        if let DrawMode::Fill(rule) | DrawMode::FillAndStroke(rule, _) = mode {
            match thin_boxes(&path) {
                Some(rules) => {
                    rules.iter().for_each(|rule| self.add_shape(*rule, Body::Whole, ink))
                }
                None => {
                    let area = Area::new(&path, *rule == FillRule::EvenOdd);
                    self.add_shape(outer, Body::Filled(area), ink);
                }
            }
        }
        if let Some(width) = line_width(mode, &props) {
            self.add_stroke(&path, width, ink);
        }
    }

    fn draw_rect(&mut self, rect: &Rect, props: DrawProps<'a>, mode: &DrawMode) {
        if matches!(mode, DrawMode::Fill(_)) && keeps_axes(props.transform) {
            let ink = self.ink(&props);
            self.add_shape(props.transform.transform_rect_bbox(*rect), Body::Whole, ink);
        } else {
            self.draw_path(&rect.to_path(0.1), props, mode);
        }
    }

    fn draw_image(&mut self, image: Image<'a, '_>, props: ImageDrawProps<'a>) {
        let pixels = Rect::new(0.0, 0.0, image.width().into(), image.height().into());
        let largest = &mut self.scene.largest_picture_pixels;
        *largest = (pixels.area() as u64).max(*largest);
        let rect = props.transform.transform_rect_bbox(pixels);
        let is_bilevel = match &image {
            Image::Stencil(_) => true,
            Image::Raster(image) => image.stream().dict().get::<u8>("BitsPerComponent") == Some(1),
        };
        // A few pixels, stretched, are only a way to fill a box.
        if is_bilevel && pixels.area() > rect.area() {
            self.scene.bilevel_area += rect.intersect(self.clip.rect).area();
        }
        self.add_shape(rect, Body::Whole, Ink::Picture);
    }

    fn push_clip_rect(&mut self, rect: &Rect) {
        let inner = Clip { rect: self.clip.rect.intersect(*rect), areas: self.clip.areas.clone() };
        self.outer_clips.push(std::mem::replace(&mut self.clip, Rc::new(inner)));
    }

    fn push_clip_path(&mut self, clip: &ClipPath) {
        let rect = clip.path.control_box();
        self.push_clip_rect(&rect);
        if !is_box(&clip.path, rect) {
            let area = Area::new(&clip.path, clip.fill == FillRule::EvenOdd);
            Rc::make_mut(&mut self.clip).areas.push(Rc::new(area));
        }
    }

    fn pop_clip(&mut self) {
        if let Some(outer) = self.outer_clips.pop() {
            self.clip = outer;
        }
    }

    fn push_transparency_group(
        &mut self,
        opacity: f32,
        mask: Option<SoftMask<'a>>,
        blend_mode: BlendMode,
        _isolated: bool,
        _knockout: bool,
    ) {
        let outer = self.group();
        let mixed = outer.mixed || mask.is_some() || blend_mode != BlendMode::Normal;
        self.groups.push(Group { opacity: outer.opacity * opacity, mixed });
    }

    fn pop_transparency_group(&mut self) {
        self.groups.pop();
    }

    fn begin_marked_content(&mut self, tag: &[u8], properties: Option<&Dict<'_>>) {
        // The outermost replacement stands for all that is in it.
        let is_replaced = self.spans.last().is_some_and(|outer| outer.is_replaced);
        let actual_text = properties
            .filter(|_| !is_replaced)
            .and_then(|properties| text_of(properties, "ActualText"));
        self.spans.push(Span {
            first_glyph: self.scene.glyphs.len(),
            is_replaced: is_replaced || actual_text.is_some(),
            actual_text,
            withheld_before: self.withheld,
        });
        if tag == b"OC" && properties.is_some_and(|layer| !self.layers.shows(layer)) {
            self.withheld = Some(HiddenReason::LayerOff);
        }
    }

    fn end_marked_content(&mut self) {
        if let Some(span) = self.spans.pop() {
            self.withheld = span.withheld_before;
            if let Some(actual) = span.actual_text {
                self.respell(span.first_glyph, actual);
            }
        }
    }
}

fn keeps_axes(transform: Affine) -> bool {
    let [a, b, c, d, ..] = transform.as_coeffs();
    b.abs() + c.abs() < 1e-6 || a.abs() + d.abs() < 1e-6
}

/// Whether `path` goes once round the corners of `rect`.
fn is_box(path: &BezPath, rect: Rect) -> bool {
    let mut corners: Vec<Point> = path.iter().filter_map(|element| element.end_point()).collect();
    corners.pop_if(|last| path.elements().first() == Some(&PathEl::MoveTo(*last)));
    let sides = corners.iter().zip(corners.iter().cycle().skip(1));
    let area: f64 = sides.map(|(from, to)| from.to_vec2().cross(to.to_vec2()) / 2.0).sum();
    corners.len() == 4
        && area.abs() > 0.999 * rect.area()
        && path
            .iter()
            .skip(1)
            .all(|element| matches!(element, PathEl::LineTo(_) | PathEl::ClosePath))
}

/// The parts of a path that is nothing but thin bars, which is how many programs draw rules.
fn thin_boxes(path: &BezPath) -> Option<Vec<Rect>> {
    let parts = path.elements().chunk_by(|_, next| !matches!(next, PathEl::MoveTo(_)));
    let thin = |part: &[PathEl]| {
        let corners = part.iter().filter_map(PathEl::end_point);
        let rect = bounds(corners.map(|corner| Rect::from_points(corner, corner)));
        (part.len() <= 6 && rect.size().min_side() <= THICKEST_RULE).then_some(rect)
    };
    parts.map(thin).collect()
}
