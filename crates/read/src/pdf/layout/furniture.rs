//! Running headers, footers and page numbers, known by their coming back on other pages.

use std::ops::RangeInclusive;

use foldhash::{HashMap, HashSet};
use kurbo::Rect;
use rayon::prelude::*;

use super::lines::Line;
use super::pieces::{Piece, row_bounds, rows};
use super::{Sheet, upright};
use crate::pdf::geometry::median;

/// The share of a page's height, at the top and at the bottom, where furniture may stand.
const MARGIN: f64 = 0.14;
const MOST_LINES: usize = 3;

/// Courts count 25 or 28 lines to a page.
const COUNTED_LINES: RangeInclusive<usize> = 22..=32;

/// With more pieces than this, a line that comes back is a table's header.
const MOST_PIECES: usize = 3;

#[derive(Default)]
pub struct Margins {
    pub head: Vec<Line>,
    pub foot: Vec<Line>,
}

/// One of a page's outermost lines.
struct Candidate {
    line: Line,
    pieces: Vec<Piece>,
    /// The blank between it and the next line inwards, in ems.
    clearance: f64,
}

/// What a line has in common with its fellows on other pages.
#[derive(PartialEq, Eq, Hash)]
enum Likeness {
    Text(String),
    /// A number that is this much more than the page's, and the words around it.
    Numbered(i64, String),
    /// Such a number, standing apart from the rest of the line.
    Folio(i64),
}

/// Takes the furniture off each sheet.
pub fn take(sheets: &mut [Sheet]) -> Vec<Margins> {
    // A title that comes back, as on slides, is larger than furniture is.
    let sizes = sheets.iter().flat_map(|sheet| &sheet.pieces).map(|piece| piece.size);
    let largest = (1.3 * median(sizes)).max(12.5);
    let line_numbers: Vec<Option<Line>> = sheets.par_iter_mut().map(line_numbers).collect();
    let edges: Vec<[Vec<Candidate>; 2]> = sheets.par_iter_mut().map(candidates).collect();
    let mut pages_with: HashMap<(usize, Likeness), usize> = HashMap::default();
    for (page, edges) in edges.iter().enumerate() {
        for (side, edge) in edges.iter().enumerate() {
            let all: HashSet<_> = edge.iter().flat_map(|line| line.likenesses(page)).collect();
            all.into_iter().for_each(|like| *pages_with.entry((side, like)).or_default() += 1);
        }
    }
    let enough = if sheets.len() <= 4 { 2 } else { 3 };

    let settle = |(page, (sheet, edges)): (usize, (&mut Sheet, [Vec<Candidate>; 2]))| {
        let has_body = !sheet.pieces.is_empty();
        let mut taken = [Vec::new(), Vec::new()];
        for (side, (edge, taken)) in edges.into_iter().zip(&mut taken).enumerate() {
            let comes_back = |line: &Candidate| {
                let count = |like| pages_with.get(&(side, like)).copied().unwrap_or(0);
                line.likenesses(page).into_iter().any(|like| count(like) >= enough)
            };
            let is_furniture = |line: &&Candidate| {
                line.pieces.len() <= MOST_PIECES
                    && line.line.size <= largest
                    && (is_page_number(&line.line.text) || has_body && comes_back(line))
            };
            let alike: Vec<_> = edge.iter().take_while(is_furniture).collect();
            let count = alike.iter().rposition(|line| line.clearance > 0.6).map_or(0, |at| at + 1);
            let mut edge = edge.into_iter();
            taken.extend(edge.by_ref().take(count).map(|candidate| candidate.line));
            sheet.pieces.extend(edge.flat_map(|candidate| candidate.pieces));
        }
        let [head, mut foot] = taken;
        foot.reverse();
        Margins { head, foot }
    };
    let mut margins: Vec<Margins> = sheets.iter_mut().zip(edges).enumerate().map(settle).collect();
    margins
        .iter_mut()
        .zip(line_numbers)
        .for_each(|(margins, numbers)| margins.foot.extend(numbers));
    margins
}

/// Takes out the numbers that count the lines of a transcript or a pleading, from 1 on each page.
fn line_numbers(sheet: &mut Sheet) -> Option<Line> {
    let number = |piece: &Piece| piece.sole_word()?.parse::<usize>().ok();
    let text_start =
        sheet.pieces.iter().filter(|piece| number(piece).is_none()).map(|piece| piece.rect.x0);
    let text_start = text_start.fold(f64::INFINITY, f64::min);
    let is_counter = |piece: &Piece| piece.rect.x1 < text_start && number(piece).is_some();
    let counters: Vec<&Piece> = sheet.pieces.iter().filter(|piece| is_counter(piece)).collect();
    // A ranking is numbered too, but has several cells to a line and no sentences running on.
    let runs_on = |piece: &Piece| {
        piece.texts().next().is_some_and(|text| text.starts_with(char::is_lowercase))
    };
    let is_counted = COUNTED_LINES.contains(&counters.len())
        && counters.iter().map(|piece| number(piece)).eq((1..=counters.len()).map(Some))
        && sheet.pieces.len() < 3 * counters.len()
        && sheet.pieces.iter().any(runs_on);
    is_counted.then(|| {
        let counters: Vec<Piece> = sheet.pieces.extract_if(.., |piece| is_counter(piece)).collect();
        let text = counters.iter().flat_map(Piece::texts).collect::<Vec<_>>().join(" ");
        Line { text, ..Line::of(&counters) }
    })
}

/// Takes out the lines in the top and the bottom margin, each from the outside in.
fn candidates(sheet: &mut Sheet) -> [Vec<Candidate>; 2] {
    // A table that is turned on its side leaves the furniture upright.
    let angles = sheet.angles();
    let angle = if angles.contains(&0) { 0 } else { angles.first().copied().unwrap_or(0) };
    let page = upright(angle).transform_rect_bbox(sheet.bounds);
    [false, true].map(|is_foot| {
        let inset = |rect: Rect| if is_foot { page.y1 - rect.y1 } else { rect.y0 - page.y0 };
        let in_margin =
            |piece: &mut Piece| piece.angle == angle && inset(piece.rect) < MARGIN * page.height();
        let mut lines = rows(sheet.pieces.extract_if(.., in_margin).collect());
        if is_foot {
            lines.reverse();
        }
        sheet.pieces.extend(lines.drain(lines.len().min(MOST_LINES)..).flatten());
        let body = sheet.pieces.iter().filter(|piece| piece.angle == angle);
        let mut next = body.map(|piece| inset(piece.rect)).fold(f64::INFINITY, f64::min);
        let candidate = |pieces: Vec<Piece>| {
            let (line, rect) = (Line::of(&pieces), row_bounds(&pieces));
            let blank = std::mem::replace(&mut next, inset(rect)) - inset(rect) - rect.height();
            Candidate { clearance: blank / line.size, line, pieces }
        };
        let mut candidates: Vec<_> = lines.into_iter().rev().map(candidate).collect();
        candidates.reverse();
        candidates
    })
}

impl Candidate {
    fn likenesses(&self, page: usize) -> Vec<Likeness> {
        let text = &self.line.text;
        let offset = |digits: &str| Some(i64::from(digits.parse::<u32>().ok()?) - page as i64);
        let numbers =
            || text.split(|sign: char| !sign.is_ascii_digit()).filter(|digits| !digits.is_empty());
        let mut likenesses = vec![Likeness::Text(text.clone())];
        for number in numbers().take(12) {
            let around = text.replace(number, "").replace(|sign: char| sign.is_ascii_digit(), "");
            likenesses.extend(offset(number).map(|offset| Likeness::Numbered(offset, around)));
        }
        let ends = [self.pieces.first(), self.pieces.last()].into_iter().flatten();
        let mut folios: Vec<&str> = ends.filter_map(Piece::sole_word).collect();
        if self.clearance > 1.2 {
            folios.extend(text.rsplit(' ').next());
        }
        likenesses.extend(folios.into_iter().filter_map(offset).map(Likeness::Folio));
        likenesses
    }
}

/// Such as `7`, `- 7 -`, `xii` or `Page 7 of 20`.
fn is_page_number(text: &str) -> bool {
    let is_number = |word: &str| {
        word.len() <= 3 && word.bytes().all(|byte| byte.is_ascii_digit())
            || word.len() <= 5 && word.bytes().all(|byte| b"ivx".contains(&byte))
    };
    let words: Vec<&str> =
        text.split([' ', '-', '–', '—']).filter(|word| !word.is_empty()).collect();
    match words.as_slice() {
        [number] => is_number(number),
        [page, number] | [page, number, "of" | "/", _] => {
            page.eq_ignore_ascii_case("page") && is_number(number)
        }
        [number, "of" | "/", last] => is_number(number) && is_number(last),
        _ => false,
    }
}
