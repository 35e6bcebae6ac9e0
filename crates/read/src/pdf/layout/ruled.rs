//! Tables whose cells are boxed in by rules.

use std::collections::BTreeMap;
use std::ops::Range;

use kurbo::{Point, Rect};

use super::grid::{Grid, GridCell, GridRow};
use super::lines::Line;
use super::pieces::{Piece, rows};
use crate::pdf::geometry::{bounds, share};

/// Rules that come this close, in points, meet.
const SLACK: f64 = 2.5;

/// More rules than this one way are a drawing.
const MOST_RULES: usize = 600;

/// A box with more lines than this frames a column of the page.
const TALLEST_CELL: usize = 40;
const TALLEST_CELL_OF_FEW: usize = 12;

/// A level rule at height `at`, or an upright one that far from the left.
#[derive(Clone, Copy)]
pub struct Rule {
    pub at: f64,
    pub from: f64,
    pub to: f64,
}

#[derive(Default)]
pub struct Rules {
    pub level: Vec<Rule>,
    pub upright: Vec<Rule>,
}

impl Rule {
    fn reaches(&self, position: f64) -> bool {
        (self.from - SLACK..=self.to + SLACK).contains(&position)
    }

    fn meets(&self, across: &Self) -> bool {
        self.reaches(across.at) && across.reaches(self.at)
    }
}

impl Rules {
    pub fn new(bars: impl Iterator<Item = Rect>) -> Self {
        let mut rules = Self::default();
        for bar in bars {
            if bar.width() > bar.height() {
                rules.level.push(Rule { at: bar.center().y, from: bar.x0, to: bar.x1 });
            } else {
                rules.upright.push(Rule { at: bar.center().x, from: bar.y0, to: bar.y1 });
            }
        }
        Self { level: joined(rules.level), upright: joined(rules.upright) }
    }

    /// Whether an upright rule stands between two points of one line.
    pub fn parts(&self, left: f64, right: f64, y: f64) -> bool {
        self.upright
            .iter()
            .any(|rule| (left - 1.0..right + 1.0).contains(&rule.at) && rule.reaches(y))
    }

    /// The nearest upright rules on either side of a point.
    pub fn walls(&self, point: Point) -> (Option<f64>, Option<f64>) {
        let walls = self
            .upright
            .iter()
            .filter(|rule| (rule.from..rule.to).contains(&point.y))
            .map(|rule| rule.at);
        let left = walls.clone().filter(|at| *at < point.x).reduce(f64::max);
        (left, walls.filter(|at| *at > point.x).reduce(f64::min))
    }

    /// The sets of rules that hang together.
    fn frames(&self) -> Vec<Self> {
        let (mut level, mut upright) = (self.level.clone(), self.upright.clone());
        let mut frames = Vec::new();
        while let Some(seed) = upright.pop() {
            let (mut frame, mut fresh) = (Self::default(), vec![seed]);
            while !fresh.is_empty() {
                let met: Vec<_> = level
                    .extract_if(.., |rule| fresh.iter().any(|other| rule.meets(other)))
                    .collect();
                frame.upright.append(&mut fresh);
                fresh.extend(
                    upright.extract_if(.., |rule| met.iter().any(|other| rule.meets(other))),
                );
                frame.level.extend(met);
            }
            frames.push(frame);
        }
        frames
    }
}

/// Joins the rules that continue each other.
fn joined(mut rules: Vec<Rule>) -> Vec<Rule> {
    rules.sort_by(|a, b| a.at.total_cmp(&b.at));
    let mut whole = Vec::new();
    for line in rules.chunk_by_mut(|a, b| b.at - a.at < 0.8) {
        line.sort_by(|a, b| a.from.total_cmp(&b.from));
        let mut line = line.to_vec();
        line.dedup_by(|next, rule| {
            let touches = next.from <= rule.to + SLACK;
            rule.to = if touches { rule.to.max(next.to) } else { rule.to };
            touches
        });
        whole.append(&mut line);
    }
    if whole.len() > MOST_RULES { Vec::new() } else { whole }
}

/// Replaces the pieces of each ruled table with one piece that holds the table.
pub fn fold_tables(mut pieces: Vec<Piece>, rules: &Rules) -> Vec<Piece> {
    for frame in rules.frames().into_iter().filter_map(Frame::new) {
        if !frame.is_table(&pieces) {
            continue;
        }
        let inside: Vec<_> =
            pieces.extract_if(.., |piece| frame.cell_of(piece).is_some()).collect();
        let rect = bounds(inside.iter().map(|piece| piece.rect));
        if let Some(&Piece { angle, size, order, .. }) = inside.first() {
            let table = Some(Box::new(frame.grid(inside, angle)));
            pieces.push(Piece { words: Vec::new(), rect, angle, size, order, table });
        }
    }
    pieces
}

struct Frame {
    rules: Rules,
    xs: Vec<f64>,
    ys: Vec<f64>,
}

/// The rows and the columns that a cell takes up, as starts and ends.
type Span = ((usize, usize), (usize, usize));

impl Frame {
    fn new(rules: Rules) -> Option<Self> {
        // The outer rules are often left off.
        let edges = |along: &[Rule], across: &[Rule]| {
            let ends = [
                across.iter().map(|rule| rule.from).reduce(f64::min),
                across.iter().map(|rule| rule.to).reduce(f64::max),
            ];
            let mut edges: Vec<f64> =
                along.iter().map(|rule| rule.at).chain(ends.into_iter().flatten()).collect();
            edges.sort_by(f64::total_cmp);
            edges.dedup_by(|next, edge| *next - *edge < 1.5 * SLACK);
            edges
        };
        let (xs, ys) = (edges(&rules.upright, &rules.level), edges(&rules.level, &rules.upright));
        (xs.len() >= 3 && ys.len() >= 3).then_some(Self { rules, xs, ys })
    }

    fn cell_of(&self, piece: &Piece) -> Option<Span> {
        let Point { x, y } = piece.rect.center();
        let rows = between(&self.ys, &self.rules.level, y, x)?;
        let columns = between(&self.xs, &self.rules.upright, x, y)?;
        piece.table.is_none().then_some(((rows.start, rows.end), (columns.start, columns.end)))
    }

    /// Charts and page borders have rules too. So have tables with several figures to a box, which
    /// are better read by how their text lines up.
    fn is_table(&self, pieces: &[Piece]) -> bool {
        let mut cells: BTreeMap<Span, Vec<&Piece>> = BTreeMap::new();
        for piece in pieces {
            if let Some(span) = self.cell_of(piece) {
                cells.entry(span).or_default().push(piece);
            }
        }
        let spans: Vec<&Span> = cells.keys().collect();
        let full_rows = spans.chunk_by(|a, b| a.0.0 == b.0.0).filter(|row| row.len() >= 2).count();
        let tallest = if full_rows <= 3 { TALLEST_CELL_OF_FEW } else { TALLEST_CELL };
        let is_amount = |piece: &&&Piece| {
            (piece.is_figure() || full_rows <= 3 && piece.words.len() <= 3)
                && piece.texts().any(|text| text.contains(char::is_numeric))
        };
        let amounts = |cell: &Vec<&Piece>| cell.iter().filter(is_amount).count();
        let crowded: usize = cells.values().map(amounts).filter(|count| *count >= 2).sum();
        full_rows >= 2
            && cells.values().all(|cell| cell.len() <= tallest)
            && 4 * crowded <= cells.len()
            && share(cells.keys(), |span| span.0.1 - span.0.0 > 1 && span.1.1 - span.1.0 > 1) < 0.3
    }

    fn grid(&self, pieces: Vec<Piece>, angle: i16) -> Grid {
        let mut cells: BTreeMap<(usize, usize), (Span, Vec<Piece>)> = BTreeMap::new();
        for piece in pieces {
            if let Some(span) = self.cell_of(&piece) {
                cells.entry((span.0.0, span.1.0)).or_insert((span, Vec::new())).1.push(piece);
            }
        }
        // Rows and columns in which no cell starts come from doubled rules, or are empty.
        let starts = |start: fn(&(usize, usize)) -> usize| {
            let mut starts: Vec<usize> = cells.keys().map(start).collect();
            starts.sort_unstable();
            starts.dedup();
            starts
        };
        let (tops, lefts) = (starts(|cell| cell.0), starts(|cell| cell.1));
        let counted = |starts: &[usize], (start, end): (usize, usize)| {
            starts.partition_point(|at| *at < start)..starts.partition_point(|at| *at < end)
        };
        let mut grid = Grid { width: lefts.len(), rows: Vec::new(), angle, is_ruled: true };
        for ((down, across), pieces) in cells.into_values() {
            let lines: Vec<Line> = rows(pieces).iter().map(|row| Line::of(row)).collect();
            let rect = bounds(lines.iter().map(|line| line.rect));
            let text = lines.into_iter().map(|line| line.text).collect::<Vec<_>>().join("\n");
            let down = counted(&tops, down);
            let cell = GridCell { columns: counted(&lefts, across), height: down.len(), text };
            match grid.rows.get_mut(down.start) {
                Some(row) => {
                    row.rect = row.rect.union(rect);
                    row.cells.push(cell);
                }
                None => grid.rows.push(GridRow { rect, cells: vec![cell] }),
            }
        }
        grid
    }
}

/// The nearest `edges` on either side of `position` that have a rule at `along`.
fn between(edges: &[f64], rules: &[Rule], position: f64, along: f64) -> Option<Range<usize>> {
    let next = edges.partition_point(|edge| *edge < position);
    if next == 0 || next == edges.len() {
        return None;
    }
    let is_ruled = |index: &usize| {
        let is_here = |rule: &Rule| {
            edges.get(*index).is_some_and(|edge| (rule.at - edge).abs() < 1.5 * SLACK)
        };
        rules.iter().any(|rule| is_here(rule) && rule.reaches(along))
    };
    let last = edges.len() - 1;
    Some((0..next).rev().find(is_ruled).unwrap_or(0)..(next..last).find(is_ruled).unwrap_or(last))
}
