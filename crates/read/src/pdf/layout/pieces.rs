//! Words that stand close together on one line: a line of a column, or a line of a cell.

use kurbo::Rect;

use super::grid::Grid;
use super::{Word, upright};
use crate::pdf::geometry::{bounds, share, shared_height, shared_width};

/// A gap of this many ems is more than a space.
const WIDE_GAP: f64 = 0.85;

/// Columns of figures are set closer than that.
const WIDE_GAP_BETWEEN_FIGURES: f64 = 0.45;

const WIDEST_JUSTIFIED_GAP: f64 = 7.0;

/// This many dots lead the eye along a line, where fewer are an ellipsis.
const LEADER_DOTS: usize = 5;

pub struct Piece {
    pub words: Vec<Word>,
    /// Turned upright, as its words are.
    pub rect: Rect,
    pub angle: i16,
    pub size: f64,
    /// Its place in the order of painting.
    pub order: usize,
    /// A ruled table takes its place in the reading order as one piece, with no words of its own.
    pub table: Option<Box<Grid>>,
}

/// The pieces on one line, from the left.
pub type Row = Vec<Piece>;

impl Piece {
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.words.iter().map(|word| word.text.as_str())
    }

    /// In bytes.
    pub fn length(&self) -> usize {
        self.texts().map(str::len).sum()
    }

    pub fn is_figure(&self) -> bool {
        !self.words.is_empty() && self.texts().all(is_figure)
    }

    /// Its text, if it is one word.
    pub fn sole_word(&self) -> Option<&str> {
        if let [word] = self.words.as_slice() { Some(&word.text) } else { None }
    }

    pub fn absorb(&mut self, other: Self) {
        self.rect = self.rect.union(other.rect);
        self.size = self.size.max(other.size);
        self.words.extend(other.words);
    }
}

/// A number, or what a table has in place of one or beside one.
pub fn is_figure(text: &str) -> bool {
    let letters = text.chars().filter(|letter| letter.is_alphabetic()).take(3).count();
    letters == 0
        || letters <= 2
            && text.starts_with(|first: char| !first.is_alphabetic())
            && text.contains(char::is_numeric)
        || ["n/a", "(na)", "n.a.", "nm", "n/m"].iter().any(|none| text.eq_ignore_ascii_case(none))
}

pub fn is_currency(text: &str) -> bool {
    matches!(text, "$" | "€" | "£" | "¥" | "₹" | "US$" | "$(")
}

pub fn row_bounds(row: &[Piece]) -> Rect {
    bounds(row.iter().map(|piece| piece.rect))
}

/// `words` come in the order of painting. No piece reaches across one of the `rules`.
pub fn gather(words: impl Iterator<Item = Word>, rules: &[Rect]) -> Vec<Piece> {
    let mut pieces: Vec<Piece> = Vec::new();
    let mut walls = (None, Vec::new());
    let words = without_leaders(words.collect());
    let lines = words.chunk_by(|a, b| {
        a.angle == b.angle && on_one_line(a.rect, b.rect) && a.rect.x0 < b.rect.x0
    });
    let widest_spaces = lines.flat_map(|line| std::iter::repeat_n(widest_space(line), line.len()));
    let widest_spaces: Vec<f64> = widest_spaces.collect();
    for (word, widest_space) in words.into_iter().zip(widest_spaces) {
        if walls.0 != Some(word.angle) && word.angle % 90 == 0 {
            let turned = rules.iter().map(|rule| upright(word.angle).transform_rect_bbox(*rule));
            walls =
                (Some(word.angle), turned.filter(|rule| rule.height() > rule.width()).collect());
            walls.1.sort_by(|a: &Rect, b| a.center().x.total_cmp(&b.center().x));
        }
        match pieces.last_mut().filter(|piece| continues(piece, &word, widest_space, &walls.1)) {
            Some(piece) => {
                piece.rect = piece.rect.union(word.rect);
                piece.size = piece.size.max(word.size);
                piece.words.push(word);
            }
            None => {
                let (rect, angle, size, order) = (word.rect, word.angle, word.size, pieces.len());
                pieces.push(Piece { words: vec![word], rect, angle, size, order, table: None });
            }
        }
    }
    pieces
}

/// In ems. Justifying a narrow column stretches all the spaces of a line alike, and far.
fn widest_space(line: &[Word]) -> f64 {
    let gap = |(a, b): (&Word, &Word)| (b.rect.x0 - a.rect.x1) / a.size;
    let mut gaps = line.iter().zip(line.iter().skip(1)).map(gap);
    let first = gaps.next().unwrap_or(0.0);
    let is_justified = (WIDE_GAP..WIDEST_JUSTIFIED_GAP).contains(&first)
        && gaps.all(|gap| (gap - first).abs() < 0.06)
        && (line.len() > 2
            || line
                .first()
                .is_some_and(|word| word.spaced && word.text.starts_with(char::is_lowercase)))
        && line.iter().any(|word| word.text.len() > 1 && word.text.starts_with(char::is_lowercase))
        && share(line, |word| is_figure(&word.text)) < 0.5;
    if is_justified { first + 0.1 } else { WIDE_GAP }
}

fn continues(piece: &Piece, word: &Word, widest_space: f64, walls: &[Rect]) -> bool {
    let Some(last) = piece.words.last() else { return false };
    let (gap, size) = (-shared_width(piece.rect, word.rect), last.size.max(word.size));
    if piece.angle != word.angle || !on_one_line(last.rect, word.rect) || gap > widest_space * size
    {
        return false;
    }
    let is_number = |text: &str| text.contains(char::is_numeric) && is_figure(text);
    if is_number(&last.text)
        && (is_currency(&word.text) && piece.is_figure()
            || gap > WIDE_GAP_BETWEEN_FIGURES * size && is_number(&word.text))
    {
        return false;
    }
    let from = piece.rect.x1.min(word.rect.x1) - 0.5;
    let after = walls.iter().skip(walls.partition_point(|wall| wall.center().x < from));
    let middle = word.rect.center().y;
    !after
        .take_while(|wall| wall.center().x < from + gap + 1.0)
        .any(|wall| (wall.y0..wall.y1).contains(&middle))
}

fn on_one_line(a: Rect, b: Rect) -> bool {
    let (low, high) = (a.height().min(b.height()), a.height().max(b.height()));
    shared_height(a, b) > 0.45 * low && high < 2.4 * low
}

fn without_leaders(mut words: Vec<Word>) -> Vec<Word> {
    let is_dot = |sign| matches!(sign, '.' | '·' | '…');
    let is_dots = |word: &Word| word.text.chars().all(is_dot);
    for stretch in words.chunk_by_mut(|a, b| a.text.ends_with(is_dot) && is_dots(b)) {
        let dots = |word: &Word| word.text.chars().rev().take_while(|sign| is_dot(*sign)).count();
        if stretch.iter().map(dots).sum::<usize>() >= LEADER_DOTS {
            for word in stretch {
                let width = (dots(word) as f64 * 0.27 * word.size).min(word.rect.width());
                word.text.truncate(word.text.trim_end_matches(is_dot).len());
                let most = word.text.chars().count() as f64 * word.size;
                word.rect.x1 = (word.rect.x1 - width).min(word.rect.x0 + most);
            }
        }
    }
    words.retain(|word| !word.text.is_empty());
    words
}

/// Sorts pieces into lines, from the top.
pub fn rows(mut pieces: Vec<Piece>) -> Vec<Row> {
    // A drop capital belongs to the first of the lines that it stands beside.
    let level = |piece: &Piece| piece.rect.y0 + (piece.rect.height() / 2.0).min(8.0);
    pieces.sort_by(|a, b| level(a).total_cmp(&level(b)));
    let mut rows: Vec<(Rect, Row)> = Vec::new();
    for piece in pieces {
        let joins = |(line, row): &&mut (Rect, Row)| {
            let is_table = |piece: &Piece| piece.table.is_some();
            let low = line.height().min(piece.rect.height());
            shared_height(*line, piece.rect) > 0.5 * low
                && !is_table(&piece)
                && !row.first().is_some_and(is_table)
        };
        match rows.last_mut().filter(joins) {
            Some((line, row)) => {
                // The widest piece sets the line, and not a raised mark or a large initial.
                if piece.rect.width() > line.width() {
                    *line = piece.rect;
                }
                row.push(piece);
            }
            None => rows.push((piece.rect, vec![piece])),
        }
    }
    let from_left = |(_, mut row): (Rect, Row)| {
        row.sort_by(|a, b| a.rect.x0.total_cmp(&b.rect.x0));
        row
    };
    rows.into_iter().map(from_left).collect()
}
