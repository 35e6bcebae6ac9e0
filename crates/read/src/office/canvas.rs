//! Filled shapes in paint order, and what they do to text among them.
//!
//! Without the fonts, the place of a line is an estimate. So a shape hides text only where it
//! surely covers it, and counts as its ground wherever it may lie behind it.

use kurbo::{Point, Rect};

use super::paint::Paint;
use super::parts::Parts;
use super::picture::Fill;
use crate::HiddenReason;

/// Each paragraph meets each layer, so only this many of the largest are kept.
const MOST_LAYERS: usize = 1000;

/// How far the estimated height of running text may be off.
const DRIFT: f64 = 0.25;

/// More grounds than this behind one paragraph make a picture.
const MOST_GROUNDS: usize = 8;

/// Where something is drawn, in points.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Position {
    pub bounds: Rect,
    /// Higher is nearer the viewer.
    pub level: (i64, usize),
    /// How much running text of estimated height its place depends on.
    pub after_text: f64,
}

/// A filled shape.
#[derive(Clone, Copy)]
pub(super) struct Layer<'p> {
    pub position: Position,
    /// The part of its bounds that it surely fills.
    pub core: Rect,
    pub fill: Fill<'p>,
    /// False where text flows round it, or where it comes and goes in a show.
    pub covers: bool,
}

#[derive(Default)]
pub(super) struct Canvas<'p> {
    layers: Vec<Layer<'p>>,
}

/// What becomes of text at some position.
pub(super) struct View {
    pub concealed: Option<HiddenReason>,
    /// Each paint that may lie behind it.
    pub behind: Vec<Paint>,
}

impl<'p> Canvas<'p> {
    pub fn new(mut layers: Vec<Layer<'p>>) -> Self {
        layers.retain(|layer| !layer.fill.is_clear());
        layers.sort_by(|a, b| b.position.bounds.area().total_cmp(&a.position.bounds.area()));
        layers.truncate(MOST_LAYERS);
        layers.sort_by_key(|layer| layer.position.level);
        Self { layers }
    }

    /// Looks at `text` on a `page` that has one of the paints `behind`.
    pub fn view(&self, text: Position, page: Rect, behind: Vec<Paint>, parts: &Parts<'_>) -> View {
        let mut view = View { concealed: None, behind };
        if !text.bounds.overlaps(page.inset(-1.0)) {
            view.concealed = Some(HiddenReason::OffPage);
            return view;
        }
        let bounds = text.bounds.intersect(page);
        let mut covers = Vec::new();
        for layer in &self.layers {
            let drift = DRIFT * (layer.position.after_text - text.after_text).abs();
            let reach = layer.position.bounds.inflate(4.0, drift + 8.0);
            if !reach.overlaps(bounds) {
                continue;
            }
            let core = layer.core.inflate(0.0, -drift);
            if layer.position.level > text.level {
                covers.extend(layer.covers.then_some((core, layer.fill)));
            } else if core.contains_rect(bounds) {
                let paint = layer.fill.paint(parts);
                view.behind.iter_mut().for_each(|below| *below = paint.over(*below));
                view.behind.dedup();
            } else if could_back(layer.position.bounds, reach, bounds) {
                view.admit(layer.fill.paint(parts));
            }
        }
        let all_covered = |opaque: &dyn Fn(Fill<'_>) -> bool| {
            samples(bounds).all(|at| covers.iter().any(|it| it.0.contains(at) && opaque(it.1)))
        };
        // Geometry first, since learning whether a picture is opaque may mean decoding it.
        if all_covered(&|_| true) && all_covered(&|fill| fill.is_opaque(parts)) {
            view.concealed = Some(HiddenReason::Covered);
        }
        view
    }
}

impl View {
    fn admit(&mut self, paint: Paint) {
        for mixed in self.behind.clone().into_iter().map(|below| paint.over(below)) {
            if !self.behind.contains(&mixed) {
                self.behind.push(mixed);
            }
        }
        if self.behind.len() > MOST_GROUNDS {
            self.behind = vec![Paint::Varied { opaque: true }];
        }
    }
}

/// A rule or a dot beside text is no ground for it.
fn could_back(shape: Rect, reach: Rect, text: Rect) -> bool {
    shape.height().min(shape.width()) >= 4.0 && reach.intersect(text).area() >= text.area() * 0.15
}

/// Points spread over the part of a paragraph's box that its letters take.
fn samples(bounds: Rect) -> impl Iterator<Item = Point> {
    let margin = (bounds.height() / 4.0).min(4.0);
    let rows = [bounds.y0 + margin, bounds.center().y, bounds.y1 - margin];
    rows.into_iter().flat_map(move |y| {
        [0.05, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9]
            .map(|x| Point::new(bounds.x0 + bounds.width() * x, y))
    })
}

/// The room that a paragraph's text takes, from its letters alone.
#[derive(Clone, Copy, Default)]
pub(super) struct Extent {
    /// The widths of the lines that a break has ended.
    widest: f64,
    ended_lines: f64,
    width: f64,
    column: f64,
    pub points: f64,
}

/// Where a paragraph's lines stand in their column.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Align {
    #[default]
    Start,
    Centre,
    End,
}

impl Align {
    pub fn named(name: &str) -> Self {
        match name {
            "ctr" | "center" | "middle" => Self::Centre,
            "r" | "b" | "right" | "end" | "bottom" => Self::End,
            _ => Self::Start,
        }
    }

    /// How much of the spare room goes before.
    pub fn offset(self, spare: f64) -> f64 {
        match self {
            Self::Start => 0.0,
            Self::Centre => spare / 2.0,
            Self::End => spare,
        }
    }
}

impl Extent {
    /// Lines wrap at the width of `column`.
    pub fn new(column: f64) -> Self {
        Self { column: column.max(1.0), ..Self::default() }
    }

    pub fn add(&mut self, text: &str, points: f32) {
        let points = f64::from(points);
        self.points = self.points.max(points);
        for character in text.chars() {
            self.width += points
                * match character {
                    '\n' => {
                        self.ended_lines += self.wrapped_lines();
                        self.widest = self.widest.max(std::mem::take(&mut self.width));
                        0.0
                    }
                    '\t' => 3.0,
                    ' ' => 0.25,
                    '\u{2e80}'.. => 1.0,
                    // On the narrow side, so that lines are not pushed off a page they fit on.
                    _ => 0.47,
                };
        }
    }

    fn wrapped_lines(&self) -> f64 {
        (self.width / self.column.max(self.points)).ceil().max(1.0)
    }

    pub fn lines(&self) -> f64 {
        self.ended_lines + self.wrapped_lines()
    }

    /// The height of one line at single spacing.
    pub fn line_height(&self) -> f64 {
        self.points * 1.2
    }

    pub fn width(&self) -> f64 {
        self.widest.max(self.width).min(self.column).max(self.points)
    }
}
