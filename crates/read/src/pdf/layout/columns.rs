//! The order of reading: down each column, wherever a gutter parts the page.
//!
//! Tables have upright blanks too. What tells a gutter is prose beside it, lines that are not level
//! across it, and a file that paints one side before the other.

use std::ops::Range;

use kurbo::Rect;

use super::pieces::{Piece, row_bounds};
use crate::pdf::geometry::{bounds, median, share};
use crate::pdf::script::is_unspaced;

/// In ems.
const NARROWEST_GUTTER: f64 = 0.6;

/// A blank of this many ems across the whole width may end a set of columns.
const SECTION_GAP: f64 = 1.1;

const DEEPEST_NESTING: u32 = 32;
const MOST_BLANKS_TRIED: usize = 60;

/// Pieces that no level blank parts, from the left.
type Strip = Vec<Piece>;

/// An upright blank.
struct Blank {
    left: f64,
    right: f64,
    strips: Range<usize>,
}

/// Parts the pieces into stretches that are each one column wide, in reading order.
pub fn in_order(pieces: Vec<Piece>, from_right: bool) -> Vec<Vec<Piece>> {
    let mut columns = Vec::new();
    let mut regions = vec![(pieces, 0)];
    while let Some((pieces, depth)) = regions.pop() {
        let em = median(pieces.iter().map(|piece| piece.size));
        let mut strips = strips(pieces);
        let mut blanks = if depth < DEEPEST_NESTING { blanks(&strips, em) } else { Vec::new() };
        blanks.truncate(MOST_BLANKS_TRIED);
        let Some((x, range)) = blanks.iter().find_map(|blank| gutter(&strips, blank, em)) else {
            columns.push(strips.into_iter().flatten().collect());
            continue;
        };
        let below = strips.drain(range.end..).flatten().collect();
        let beside = strips.drain(range.start..).flatten();
        let (first, second) = beside.partition(|piece| (piece.rect.x0 < x) != from_right);
        let above = strips.into_iter().flatten().collect();
        let parts: [Vec<Piece>; 4] = [below, second, first, above];
        regions.extend(
            parts.into_iter().filter(|part| !part.is_empty()).map(|part| (part, depth + 1)),
        );
    }
    columns
}

fn strips(mut pieces: Vec<Piece>) -> Vec<Strip> {
    pieces.sort_by(|a, b| a.rect.y0.total_cmp(&b.rect.y0));
    let mut strips: Vec<Strip> = Vec::new();
    let mut bottom = f64::NEG_INFINITY;
    for piece in pieces {
        // Tightly set lines overlap a little.
        let (top, end) = (piece.rect.y0 + 0.2 * piece.size, piece.rect.y1);
        match strips.last_mut().filter(|_| top < bottom) {
            Some(strip) => strip.push(piece),
            None => strips.push(vec![piece]),
        }
        bottom = bottom.max(end);
    }
    strips.iter_mut().for_each(|strip| strip.sort_by(|a, b| a.rect.x0.total_cmp(&b.rect.x0)));
    strips
}

/// The blanks that have text on both sides somewhere, the tallest first.
fn blanks(strips: &[Strip], em: f64) -> Vec<Blank> {
    let narrowest = NARROWEST_GUTTER * em;
    let free: Vec<Vec<(f64, f64)>> =
        strips.iter().map(|strip| free_spans(strip, narrowest)).collect();
    let narrowed = |blank: &Blank, strip: usize| {
        let spans = free.get(strip)?.iter();
        let shared = spans.map(|(left, right)| (left.max(blank.left), right.min(blank.right)));
        // Columns are flush on the left more often than on the right.
        shared.rev().find(|(left, right)| right - left >= narrowest)
    };
    let (mut open, mut closed) = (Vec::<Blank>::new(), Vec::new());
    for (index, spans) in free.iter().enumerate() {
        closed.extend(open.extract_if(.., |blank| {
            let Some(span) = narrowed(blank, index) else { return true };
            ((blank.left, blank.right), blank.strips.end) = (span, index + 1);
            false
        }));
        for &(left, right) in spans.iter().filter(|span| span.0.is_finite() && span.1.is_finite()) {
            let is_new = !open.iter().any(|blank| blank.left < right && left < blank.right);
            if is_new && open.len() < MOST_BLANKS_TRIED {
                open.push(Blank { left, right, strips: index..index + 1 });
            }
        }
    }
    closed.append(&mut open);
    for blank in &mut closed {
        while let Some(span) = narrowed(blank, blank.strips.start.wrapping_sub(1)) {
            (blank.left, blank.right) = span;
            blank.strips.start -= 1;
        }
    }
    let height =
        |blank: &Blank| extent(strips.get(blank.strips.clone()).unwrap_or_default()).height();
    closed.sort_by_cached_key(|blank| -(height(blank) as i64));
    closed
}

fn free_spans(strip: &Strip, narrowest: f64) -> Vec<(f64, f64)> {
    let mut spans = Vec::new();
    let mut reach = f64::NEG_INFINITY;
    for piece in strip {
        if piece.rect.x0 - reach >= narrowest {
            spans.push((reach, piece.rect.x0));
        }
        reach = reach.max(piece.rect.x1);
    }
    spans.push((reach, f64::INFINITY));
    spans
}

fn extent(strips: &[Strip]) -> Rect {
    bounds(strips.iter().map(|strip| row_bounds(strip)))
}

/// Where the blank stands and along which strips it is a gutter, if it is one.
fn gutter(strips: &[Strip], blank: &Blank, em: f64) -> Option<(f64, Range<usize>)> {
    let x = f64::midpoint(blank.left, blank.right);
    let along = strips.get(blank.strips.clone())?;
    let has_figures = |strip: &Strip| {
        share(strip.iter().filter(|piece| piece.rect.x0 > x), Piece::is_figure) > 0.8
            && strip.len() > 2
    };
    let close = |a: &Strip, b: &Strip| {
        row_bounds(b).y0 - row_bounds(a).y1 < SECTION_GAP * em && has_figures(a) == has_figures(b)
    };
    let mut sections: Vec<&[Strip]> = along.chunk_by(close).collect();
    let mut range = blank.strips.clone();
    // A title, a header or a table may happen to leave the gutter free.
    let is_stranger = |section: &[Strip]| match Sides::of(section, x) {
        Some(sides) => !sides.are_columns() && (sides.is_tabular() || sides.lines() <= 2),
        None => section.iter().flatten().count() <= 2,
    };
    while let [first, _, ..] = sections.as_slice()
        && is_stranger(first)
        && first.iter().flatten().any(|piece| piece.rect.x0 > x)
    {
        range.start += sections.remove(0).len();
    }
    let has_table = |section: &&[Strip]| {
        Sides::of(section, x).is_some_and(|sides| sides.is_tabular() && !sides.are_columns())
    };
    sections.truncate(sections.iter().position(has_table).unwrap_or(sections.len()).max(1));
    while let [_, .., last] = sections.as_slice()
        && is_stranger(last)
    {
        sections.pop();
    }
    range.end = range.start + sections.iter().map(|section| section.len()).sum::<usize>();
    Sides::of(strips.get(range.clone())?, x)?.are_columns().then_some((x, range))
}

/// What stands on either side of a blank.
struct Sides<'p> {
    left: Side<'p>,
    right: Side<'p>,
}

struct Side<'p> {
    all: Vec<&'p Piece>,
    /// Of each line, the piece nearest the blank, from the top.
    nearest: Vec<&'p Piece>,
    width: f64,
}

impl<'p> Sides<'p> {
    fn of(strips: &'p [Strip], x: f64) -> Option<Self> {
        let (left, right) = strips.iter().flatten().partition(|piece| piece.rect.x0 < x);
        Some(Self { left: Side::of(left, x)?, right: Side::of(right, x)? })
    }

    fn lines(&self) -> usize {
        self.left.nearest.len().max(self.right.nearest.len())
    }

    fn is_tabular(&self) -> bool {
        self.lines() >= 3
            && (self.left.has_figures() || self.right.has_figures())
            && self.are_level()
    }

    fn are_columns(&self) -> bool {
        let (left, right) = (&self.left, &self.right);
        let has_table = |side: &Side<'_>| side.nearest.iter().any(|piece| piece.table.is_some());
        if has_table(left) || has_table(right) {
            return true;
        }
        let crossings = self.crossings();
        let is_painted_apart = crossings <= 2.max(self.lines() / 12) && self.lines() >= 2;
        let is_balanced = left.width.min(right.width) > 0.6 * left.width.max(right.width);
        match (left.is_prose(), right.is_prose()) {
            // Cells of prose are painted one by one, and columns whole or line by line.
            (true, true) => {
                is_painted_apart
                    || !self.are_level()
                    || crossings >= self.lines()
                    || !self.start_together()
            }
            _ if right.has_figures() && self.are_level() => false,
            (true, false) | (false, true) if is_painted_apart => {
                is_balanced
                    || !self.are_level()
                    || left.is_prose()
                    || !left.has_figures() && left.width > 6.0 * left.em()
            }
            (true, false) | (false, true) => {
                is_balanced
                    && !self.are_level()
                    && self.lines() >= 6
                    && crossings <= self.lines() / 3
            }
            (false, false) => {
                is_painted_apart
                    && !right.has_figures()
                    && left.nearest.len().min(right.nearest.len()) >= 2
                    && left.width.min(right.width) > 4.0 * left.em()
                    && (!self.are_level()
                        || self.is_one_list()
                        || is_balanced && self.lines() >= 12)
            }
        }
    }

    /// Whether each side is a single stack of lines, as two addresses are.
    fn is_one_list(&self) -> bool {
        [&self.left, &self.right].iter().all(|side| side.all.len() == side.nearest.len())
    }

    /// How often the painting goes from one side to the other.
    fn crossings(&self) -> usize {
        let left = self.left.all.iter().map(|piece| (piece.order, false));
        let mut sides: Vec<_> =
            left.chain(self.right.all.iter().map(|piece| (piece.order, true))).collect();
        sides.sort_unstable();
        sides.chunk_by(|a, b| a.1 == b.1).count() - 1
    }

    /// Whether the lines of the side with fewer are level with lines of the other.
    fn are_level(&self) -> bool {
        let (left, right) = (&self.left.nearest, &self.right.nearest);
        let (few, many) = if left.len() < right.len() { (left, right) } else { (right, left) };
        share(few, |piece| is_level_with(piece, many)) > 0.6
    }

    /// Whether paragraphs start at the same heights on both sides, as a table's cells do.
    fn start_together(&self) -> bool {
        let (left, right) = (self.left.starts(), self.right.starts());
        left.len() >= 2 && share(&left, |piece| is_level_with(piece, &right)) > 0.7
    }
}

/// `others` go from the top.
fn is_level_with(piece: &Piece, others: &[&Piece]) -> bool {
    let slack = 0.25 * piece.size;
    let first = others.partition_point(|other| other.rect.y1 < piece.rect.y1 - slack);
    others.get(first).is_some_and(|other| other.rect.y1 < piece.rect.y1 + slack)
}

impl<'p> Side<'p> {
    fn of(mut all: Vec<&'p Piece>, x: f64) -> Option<Self> {
        all.sort_by(|a, b| a.rect.y1.total_cmp(&b.rect.y1));
        let distance = |piece: &Piece| (piece.rect.center().x - x).abs();
        let lines = all.chunk_by(|a, b| b.rect.y1 - a.rect.y1 < 0.4 * b.size);
        // A bullet or a number in front of a line is not the line.
        let nearest = |line: &[&'p Piece]| match line {
            [a, b]
                if a.length().min(b.length()) <= 4
                    && a.length().max(b.length()) > 20
                    && a.rect.x0 > x =>
            {
                Some(if a.length() > b.length() { *a } else { *b })
            }
            _ => line.iter().copied().min_by(|a, b| distance(a).total_cmp(&distance(b))),
        };
        let nearest: Vec<_> = lines.filter_map(nearest).collect();
        let width = bounds(nearest.iter().map(|piece| piece.rect)).width();
        let width = if share(&nearest, |piece| piece.length() > 20) > 0.5 {
            width
        } else {
            bounds(all.iter().map(|piece| piece.rect)).width()
        };
        (!all.is_empty()).then_some(Self { all, nearest, width })
    }

    fn em(&self) -> f64 {
        median(self.nearest.iter().map(|piece| piece.size))
    }

    fn has_figures(&self) -> bool {
        share(&self.nearest, |piece| piece.is_figure()) > 0.5
    }

    /// Whether many lines fill the width and run on into the next.
    fn is_prose(&self) -> bool {
        let mut widths: Vec<f64> = self.nearest.iter().map(|piece| piece.rect.width()).collect();
        widths.sort_by(f64::total_cmp);
        let measure = widths.get(widths.len() * 4 / 5).copied().unwrap_or(0.0);
        let is_full = |piece: &Piece| {
            let has_words =
                piece.words.len() >= 3 || piece.texts().any(|text| text.starts_with(is_unspaced));
            piece.rect.width() > (0.75 * measure).max(8.0 * piece.size) && has_words
        };
        let full = self.nearest.iter().filter(|piece| is_full(piece)).count();
        let goes_on = |piece: &Piece| {
            piece.texts().next().is_some_and(|text| {
                text.starts_with(|first: char| first.is_alphabetic() && !first.is_uppercase())
            })
        };
        let pairs = self.nearest.iter().zip(self.nearest.iter().skip(1));
        let run_on = pairs.filter(|(line, next)| is_full(line) && goes_on(next)).count();
        let is_sentence = |piece: &&&Piece| {
            piece.words.len() >= 5 && piece.texts().last().is_some_and(|text| text.ends_with('.'))
        };
        let sentences = self.nearest.iter().filter(is_sentence).count();
        full >= 2 && 5 * full >= 2 * self.nearest.len() && 4 * (run_on + sentences) >= full
    }

    /// The lines that follow a blank.
    fn starts(&self) -> Vec<&'p Piece> {
        let pairs = self.nearest.iter().zip(self.nearest.iter().skip(1));
        let apart = pairs.filter(|(line, next)| next.rect.y0 - line.rect.y1 > 0.5 * line.size);
        apart.map(|(_, next)| *next).collect()
    }
}
