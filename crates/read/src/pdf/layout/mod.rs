//! Makes paragraphs and tables, in reading order, of the words that are seen on each page.
//!
//! Words join into [`pieces`]. [`furniture`] and [`ruled`] tables are taken out, [`columns`] orders
//! the rest, and each column is parted into [`aligned`] tables and [`paragraphs`].

mod aligned;
mod blocks;
mod columns;
mod furniture;
mod grid;
mod hyphens;
mod lines;
mod paragraphs;
mod pieces;
mod ruled;

use kurbo::{Affine, Rect};
use rayon::prelude::*;

use self::grid::Grid;
use self::lines::Line;
pub use self::lines::join;
use self::pieces::Piece;
use super::geometry::Bands;
use super::scan::Found;
use super::script::runs_right_to_left;
use crate::{Document, Hidden, HiddenReason, Place, UnreadCause};

/// A word that is seen.
pub struct Word {
    pub text: String,
    /// Its box on the page turned by [`upright`], so that the word runs from left to right.
    pub rect: Rect,
    /// In degrees, clockwise. Text that runs downwards has 90.
    pub angle: i16,
    pub size: f64,
    /// The thickness of its strokes in thousandths of its size, or 0 if unknown.
    pub stem: f64,
    /// The file puts a space after it.
    pub spaced: bool,
}

/// One page, read but not yet laid out.
pub struct Sheet {
    pub place: Place,
    pub hidden: Vec<Hidden>,
    pub unread: Option<UnreadCause>,
    /// Its text layer was taken on trust.
    pub unchecked: bool,
    bounds: Rect,
    found: Vec<Word>,
    pieces: Vec<Piece>,
    rules: Vec<Rect>,
}

/// A page's content, in reading order.
enum Part {
    Paragraph(Vec<Line>),
    Furniture(Line),
    Table(Grid),
}

/// Turns the page so that text at `angle` runs from left to right.
pub fn upright(angle: i16) -> Affine {
    if angle == 0 { Affine::IDENTITY } else { Affine::rotate(-f64::from(angle).to_radians()) }
}

fn on_page(rect: Rect, angle: i16) -> Rect {
    upright(-angle).transform_rect_bbox(rect)
}

impl Word {
    pub fn on_page(&self) -> Rect {
        on_page(self.rect, self.angle)
    }
}

impl Sheet {
    pub fn new(place: Place, bounds: Rect) -> Self {
        let (hidden, found, pieces, rules) = Default::default();
        Self { place, hidden, unread: None, unchecked: false, bounds, found, pieces, rules }
    }

    pub fn unread(place: Place, cause: UnreadCause) -> Self {
        Self { unread: Some(cause), ..Self::new(place, Rect::ZERO) }
    }

    /// Keeps what OCR found, to be laid out with the page's own words.
    pub fn add_found(&mut self, found: Vec<Found>) {
        let found = found.into_iter().filter(|found| !found.is_noise());
        let (faint, plain): (Vec<_>, Vec<_>) = found.partition(|found| found.is_faint);
        let faint = join(faint.iter().map(|found| &found.word));
        self.hidden.push(Hidden::new(faint, HiddenReason::LowContrast, self.place.clone()));
        self.found.extend(plain.into_iter().map(|found| found.word));
    }

    /// Takes the page's words in the order of painting, and its level and upright lines.
    pub fn set_words(&mut self, words: impl IntoIterator<Item = Word>, rules: Vec<Rect>) {
        self.pieces = pieces::gather(words.into_iter().chain(self.found.drain(..)), &rules);
        self.rules = rules;
    }

    /// Browsers draw a list's bullets as shapes. Puts one in front of each line that has such a dot.
    pub fn mark_bullets(&mut self, dots: &[Rect]) {
        if dots.is_empty() {
            return;
        }
        let bands = Bands::new(dots.iter().copied());
        for piece in self.pieces.iter_mut().filter(|piece| piece.angle == 0 && !piece.is_figure()) {
            let (Rect { x0, y0, y1, .. }, size) = (piece.rect, piece.size);
            let room =
                Rect::new(x0 - 1.5 * size, y0 + 0.2 * size, x0 - 0.2 * size, y1 - 0.05 * size);
            let mut near = bands.near(room).filter_map(|index| dots.get(index));
            if let Some(dot) = near.find(|dot| room.contains_rect(**dot)) {
                let rect = Rect::new(dot.x0, y0, dot.x1, y1);
                piece.rect.x0 = dot.x0;
                piece.words.insert(
                    0,
                    Word { text: "•".into(), rect, angle: 0, size, stem: 0.0, spaced: true },
                );
            }
        }
    }

    /// The angles at which text runs, the commonest first.
    fn angles(&self) -> Vec<i16> {
        if let Some(first) = self.pieces.first()
            && self.pieces.iter().all(|piece| piece.angle == first.angle)
        {
            return vec![first.angle];
        }
        let mut counts = std::collections::BTreeMap::<i16, usize>::new();
        for piece in &self.pieces {
            *counts.entry(piece.angle).or_default() += piece.length();
        }
        let mut angles: Vec<i16> = counts.keys().copied().collect();
        angles.sort_by_key(|angle| std::cmp::Reverse(counts.get(angle)));
        angles
    }

    fn parts(&mut self, margins: furniture::Margins) -> Vec<Part> {
        let mut parts: Vec<Part> = margins.head.into_iter().map(Part::Furniture).collect();
        for angle in self.angles() {
            let pieces: Vec<_> = self.pieces.extract_if(.., |piece| piece.angle == angle).collect();
            let turned = self.rules.iter().map(|rule| upright(angle).transform_rect_bbox(*rule));
            let rules = ruled::Rules::new(turned.filter(|_| angle % 90 == 0));
            let from_right = runs_right_to_left(pieces.iter().flat_map(Piece::texts));
            for column in columns::in_order(ruled::fold_tables(pieces, &rules), from_right) {
                for stretch in aligned::find_tables(pieces::rows(column), &rules) {
                    match stretch {
                        aligned::Stretch::Table(grid) => parts.push(Part::Table(grid)),
                        aligned::Stretch::Text(rows) => {
                            let lines = rows.iter().map(|row| Line::of(row)).collect();
                            parts.extend(paragraphs::of(lines).into_iter().map(Part::Paragraph));
                        }
                    }
                }
            }
        }
        parts.extend(margins.foot.into_iter().map(Part::Furniture));
        paragraphs::join_across_columns(parts)
    }
}

/// Adds the pages' content to `document`.
pub fn compose(mut sheets: Vec<Sheet>, document: &mut Document) {
    let margins = furniture::take(&mut sheets);
    let parts = sheets.par_iter_mut().zip(margins).map(|(sheet, margins)| sheet.parts(margins));
    let parts: Vec<Vec<Part>> = parts.collect();
    blocks::write(sheets, parts, document);
}
