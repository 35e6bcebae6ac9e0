//! Tables that are known by how their text lines up.

use std::ops::Range;

use super::grid::{Grid, GridCell, GridRow};
use super::lines::Line;
use super::paragraphs::is_marker;
use super::pieces::{Piece, Row, is_currency, row_bounds};
use super::ruled::Rules;
use crate::pdf::geometry::{bounds, median, share};

/// A blank of this many ems ends a table.
const WIDEST_ROW_GAP: f64 = 3.0;

/// So many lines in a row with one piece each end it too.
const MOST_LONE_LINES: usize = 6;

pub enum Stretch {
    Text(Vec<Row>),
    Table(Grid),
}

/// A column's left and right edge.
type Column = (f64, f64);

/// Parts the lines of one column of the page into tables and the text between them.
pub fn find_tables(rows: Vec<Row>, rules: &Rules) -> Vec<Stretch> {
    let mut rows: Vec<Row> = rows.into_iter().map(|row| cells_of(row, rules)).collect();
    let mut tables = Vec::new();
    let (mut at, mut taken) = (0, 0);
    while at < rows.len() {
        if let Some(table) = rows.get_mut(at).and_then(|row| row.first_mut()?.table.take()) {
            tables.push((at..at + 1, *table));
            (at, taken) = (at + 1, at + 1);
            continue;
        }
        let range = reach(&rows, at, taken);
        at = range.end.max(at + 1);
        if let Some(grid) = rows.get(range.clone()).and_then(|rows| grid_of(rows, rules)) {
            tables.push((range, grid));
            taken = at;
        }
    }
    let mut stretches = Vec::new();
    for (range, grid) in tables.into_iter().rev() {
        stretches.extend([Stretch::Text(rows.split_off(range.end)), Stretch::Table(grid)]);
        rows.truncate(range.start);
    }
    stretches.push(Stretch::Text(rows));
    stretches.reverse();
    stretches
}

/// Joins the pieces of a line that no table would part.
fn cells_of(row: Row, rules: &Rules) -> Row {
    let gaps = || row.iter().zip(row.iter().skip(1)).map(|(a, b)| b.rect.x0 - a.rect.x1);
    let is_listed = matches!(row.as_slice(), [marker, text] if !text.is_figure() && marker.sole_word().is_some_and(|word| is_marker(word) || is_section_number(word)));
    let is_justified = row.len() >= 3
        && row.iter().all(|piece| piece.words.len() == 1 && !piece.is_figure())
        && gaps().fold(0.0, f64::max) - gaps().fold(f64::INFINITY, f64::min) < 0.3;
    let mut cells: Row = Vec::new();
    for piece in row {
        let belongs = |cell: &&mut Piece| {
            let is_close = piece.rect.x0 - cell.rect.x1 < 0.4 * piece.size
                && !(cell.is_figure() && piece.texts().next().is_some_and(is_currency))
                && !rules.parts(cell.rect.x1, piece.rect.x0, piece.rect.center().y);
            let is_sign = cell.sole_word().is_some_and(is_currency)
                && piece.is_figure()
                && !piece.sole_word().is_some_and(is_currency)
                || cell.is_figure()
                    && matches!(piece.sole_word(), Some(")" | "%" | ")%" | "%)"))
                    && piece.rect.x0 - cell.rect.x1 < 1.5 * piece.size;
            is_listed || is_justified || is_close || is_sign
        };
        match cells.last_mut().filter(belongs) {
            Some(cell) => cell.absorb(piece),
            None => cells.push(piece),
        }
    }
    cells
}

fn is_section_number(word: &str) -> bool {
    word.split('.').all(|part| part.len() <= 2 && part.bytes().all(|byte| byte.is_ascii_digit()))
}

/// The rows that could be a table with the one at `first`. None comes before `earliest`.
fn reach(rows: &[Row], first: usize, earliest: usize) -> Range<usize> {
    let Some(row @ [.., _, last]) = rows.get(first).map(Vec::as_slice) else { return first..first };
    let (mut extent, mut values_start) = (row_bounds(row), last.rect.x0);
    let (mut end, mut bottom, mut has_amounts) = (first + 1, extent.y1, false);
    for (index, row) in rows.iter().enumerate().skip(first) {
        let (Some(lead), rect) = (row.first(), row_bounds(row)) else { break };
        let gap = (rect.y0 - bottom) / lead.size;
        if lead.table.is_some() || gap > WIDEST_ROW_GAP || index >= end + MOST_LONE_LINES {
            break;
        }
        let is_label = lead.rect.x0 < extent.x0 + 0.25 * extent.width();
        if let Some(second) = row.get(1) {
            // After the figures and a blank, names of columns start another table.
            let values =
                || row.iter().skip(usize::from(is_label)).map(|piece| cell_of(piece, 0..0));
            let is_header =
                values().all(|cell| !cell.is_amount() && cell.text.contains(char::is_alphanumeric));
            if is_header && has_amounts && (gap > 1.2 || index > end && !is_label) {
                break;
            }
            has_amounts |= values().any(|cell| cell.is_amount());
            (extent, end) = (extent.union(rect), index + 1);
            values_start = if is_label && has_amounts {
                second.rect.x1
            } else {
                values_start.max(second.rect.x0)
            };
        } else if is_label && lead.rect.x1 > values_start {
            break;
        } else if index == end && gap < 0.4 && (!is_label || starts_small(lead)) {
            end += 1;
        }
        bottom = rect.y1;
    }
    // A name over several columns stands alone on its line.
    let is_overhead =
        |index: &usize| match (rows.get(*index).map(Vec::as_slice), rows.get(index + 1)) {
            (Some([piece]), Some(below)) => {
                piece.rect.x0 > extent.x0 + 0.25 * extent.width()
                    && piece.rect.center().x > extent.x0 + 0.56 * extent.width()
                    && piece.rect.x1 < extent.x1 + 2.0 * piece.size
                    && row_bounds(below).y0 - piece.rect.y1 < piece.size
            }
            _ => false,
        };
    (earliest..first).rev().take(3).take_while(is_overhead).last().unwrap_or(first)..end
}

fn starts_small(piece: &Piece) -> bool {
    piece.texts().next().is_some_and(|text| text.starts_with(char::is_lowercase))
}

fn cell_of(piece: &Piece, columns: Range<usize>) -> GridCell {
    let mut text = Line::of(std::slice::from_ref(piece)).text;
    if piece.is_figure() {
        text = text.replacen("$ ", "$", 1).replace("( ", "(").replace(" )", ")").replace(" %", "%");
    }
    GridCell { columns, height: 1, text }
}

fn grid_of(rows: &[Row], rules: &Rules) -> Option<Grid> {
    let columns = columns_of(rows);
    if !lines_up(rows, &columns) {
        return None;
    }
    let place = |row: &Row| {
        let mut cells: Vec<GridCell> = Vec::new();
        for piece in row {
            let cell = cell_of(piece, columns_under(piece, &columns));
            match cells.last_mut().filter(|last| last.columns.start >= cell.columns.start) {
                Some(last) => last.text.extend([" ", &cell.text]),
                None => cells.push(cell),
            }
        }
        GridRow { rect: row_bounds(row), cells }
    };
    let angle = rows.first()?.first()?.angle;
    let mut grid = Grid {
        width: columns.len(),
        rows: rows.iter().map(place).collect(),
        angle,
        is_ruled: false,
    };
    let height = grid.header_height();
    for (row, pieces) in grid.rows.iter_mut().zip(rows).take(height.saturating_sub(1)) {
        spread(row, pieces, &columns, rules);
    }
    let em = median(rows.iter().flatten().map(|piece| piece.size));
    let body = unwrapped(grid.rows.split_off(height), &columns, em);
    grid.rows.extend(body);
    Some(grid)
}

/// The fullest rows say where the columns are. A piece that reaches over two of them widens neither.
fn columns_of(rows: &[Row]) -> Vec<Column> {
    let mut rows: Vec<&Row> = rows.iter().filter(|row| row.len() >= 2).collect();
    rows.sort_by_cached_key(|row| {
        std::cmp::Reverse((row.iter().filter(|piece| piece.is_figure()).count(), row.len()))
    });
    let mut columns: Vec<Column> = Vec::new();
    for row in rows {
        for piece in row {
            let under = overlapped(piece, &columns);
            // Figures of one column need not overlap, where a dash is centred and they are not.
            let is_beside = |column: &Column| {
                (column.0 - piece.rect.x1).max(piece.rect.x0 - column.1) < 1.5 * piece.size
                    && !row.iter().any(|other| other.rect.x0 < column.1 && column.0 < other.rect.x1)
            };
            let beside = || {
                [under.start, under.start.wrapping_sub(1)]
                    .into_iter()
                    .find(|at| columns.get(*at).is_some_and(is_beside))
            };
            let own = match under.len() {
                0 => beside(),
                1 => Some(under.start),
                _ => continue,
            };
            match own.and_then(|own| columns.get_mut(own)) {
                Some(column) => {
                    *column = (column.0.min(piece.rect.x0), column.1.max(piece.rect.x1))
                }
                None => columns.insert(under.start, (piece.rect.x0, piece.rect.x1)),
            }
        }
    }
    columns
}

fn overlapped(piece: &Piece, columns: &[Column]) -> Range<usize> {
    let start = columns.partition_point(|column| column.1 <= piece.rect.x0);
    start..columns.partition_point(|column| column.0 < piece.rect.x1).max(start)
}

fn columns_under(piece: &Piece, columns: &[Column]) -> Range<usize> {
    let under = overlapped(piece, columns);
    if !under.is_empty() && (under.len() == 1 || !piece.is_figure()) {
        return under;
    }
    let distance =
        |column: &Column| (f64::midpoint(column.0, column.1) - piece.rect.center().x).abs();
    let nearest = columns.iter().enumerate().min_by(|a, b| distance(a.1).total_cmp(&distance(b.1)));
    nearest.map_or(0..1, |(index, _)| index..index + 1)
}

/// Formulas, charts and loosely set prose also have gaps in their lines, but not in the same places.
fn lines_up(rows: &[Row], columns: &[Column]) -> bool {
    let full: Vec<&Row> = rows.iter().filter(|row| row.len() >= 2).collect();
    let mut stacks: Vec<Vec<&Piece>> = vec![Vec::new(); columns.len()];
    let (mut astray, mut all) = (0, 0);
    for row in &full {
        let mut last = None;
        for piece in *row {
            let under = overlapped(piece, columns);
            let fits = under.len() == 1 && last.replace(under.start) != Some(under.start);
            match stacks.get_mut(under.start).filter(|_| fits) {
                Some(stack) => stack.push(piece),
                None => astray += 1,
            }
            all += 1;
        }
    }
    let is_straight = |stack: &&Vec<&Piece>| {
        let is_flush = |edge: fn(&Piece) -> f64| {
            let usual = median(stack.iter().map(|piece| edge(piece)));
            share(*stack, |piece| (edge(piece) - usual).abs() < 0.6 * piece.size) > 0.55
        };
        stack.len() >= 2.max(full.len() / 3)
            && (is_flush(|piece| piece.rect.x0)
                || is_flush(|piece| piece.rect.x1)
                || is_flush(|piece| piece.rect.center().x))
    };
    let straight = stacks.iter().skip(1).filter(is_straight).count();
    let is_plain_number = |piece: &&Piece| {
        piece.is_figure() && piece.texts().any(|text| text.contains(char::is_numeric))
    };
    let has_figures = stacks.iter().skip(1).any(|stack| share(stack, is_plain_number) >= 0.5);
    let is_formula = |piece: &Piece| {
        let is_sign =
            |sign| matches!(sign, '=' | '\u{2190}'..='\u{2211}' | '\u{2213}'..='\u{22ff}');
        let is_variable = |word: &str| {
            word.chars().count() == 1
                && word.starts_with(|sign: char| {
                    sign.is_lowercase() && sign != 'x' || "()*".contains(sign)
                })
        };
        piece.texts().any(|text| text.contains(is_sign))
            || piece.sole_word().is_some_and(is_variable)
    };
    let most_formulas = if has_figures && full.len() >= 3 { 0.3 } else { 0.15 };
    full.len() >= if has_figures || columns.len() >= 3 { 2 } else { 3 }
        && straight >= 1.max((columns.len() - 1) / 2)
        && 4 * astray <= all
        && 2 * all >= full.len() * columns.len()
        && share(full.iter().copied().flatten(), is_formula) < most_formulas
}

/// Gives a name in an upper row of the header all the columns that it stands over.
fn spread(row: &mut GridRow, pieces: &Row, columns: &[Column], rules: &Rules) {
    if row.cells.len() != pieces.len() {
        return;
    }
    let is_alone = row.values().count() == 1;
    let is_group = is_alone || row.values().any(|cell| cell.columns.len() > 1);
    let middles: Vec<f64> = pieces.iter().map(|piece| piece.rect.center().x).collect();
    let middle = |column: &Column| f64::midpoint(column.0, column.1);
    let within = |left: f64, right: f64| {
        let start = columns.partition_point(|column| middle(column) < left).max(1);
        start..columns.partition_point(|column| middle(column) < right)
    };
    let whole = bounds(pieces.iter().map(|piece| piece.rect));
    for (cell, piece) in row.cells.iter_mut().zip(pieces).filter(|(cell, _)| cell.columns.start > 0)
    {
        let x = piece.rect.center().x;
        let underline = rules.level.iter().find(|rule| {
            (piece.rect.center().y..whole.y1 + 0.8 * piece.size).contains(&rule.at)
                && middles.iter().filter(|middle| (rule.from..rule.to).contains(middle)).eq([&x])
        });
        let (left, right) = rules.walls(piece.rect.center());
        let boxed = left
            .filter(|_| right.is_some() || !is_alone)
            .map(|left| left..right.unwrap_or(f64::INFINITY));
        let boxed = boxed.filter(|room| {
            middles.iter().filter(|middle| room.contains(middle)).count() == 1
                && columns.first().is_some_and(|first| room.start > first.0)
        });
        let wider = match boxed.or(underline.map(|rule| rule.from..rule.to)) {
            Some(room) => within(room.start, room.end),
            None if is_group
                && (cell.columns.len() > 1 || !is_alone || cell.text.contains(' ')) =>
            {
                // It is centred, so it reaches as far one way as it can the other.
                let others = middles.iter().filter(|other| {
                    **other != x && columns.first().is_some_and(|first| **other > first.1)
                });
                let ends =
                    [columns.get(1).map(|column| column.0), columns.last().map(|column| column.1)];
                let room = others
                    .map(|other| (other - x).abs() / 2.0)
                    .chain(ends.into_iter().flatten().map(|end| (end - x).abs() + piece.size));
                let room = room.fold(f64::INFINITY, f64::min);
                within(x - room, x + room)
            }
            None => continue,
        };
        if wider.len() > cell.columns.len() {
            cell.columns = wider;
        }
    }
}

/// Joins the lines that are one row whose text wraps.
fn unwrapped(lines: Vec<GridRow>, columns: &[Column], em: f64) -> Vec<GridRow> {
    let label_end = columns.first().map_or(0.0, |column| column.0 + 0.7 * (column.1 - column.0));
    let gaps = lines.iter().zip(lines.iter().skip(1)).map(|(a, b)| (b.rect.y0 - a.rect.y1) / em);
    let tightest = gaps.clone().fold(f64::INFINITY, f64::min);
    let has_blanks = share(gaps, |gap| gap > tightest + 0.3) > 0.1;
    let mut rows: Vec<GridRow> = Vec::new();
    for line in lines {
        let wraps = |row: &&mut GridRow| {
            let gap = (line.rect.y0 - row.rect.y1) / em;
            let goes_on = line.label().is_none_or(|label| label.starts_with(char::is_lowercase));
            match row.label().filter(|_| row.cells.len() == 1) {
                // The figures stand on a long label's last line, or midway down it.
                Some(label) => {
                    let is_cut = label.ends_with([',', '-'])
                        || [" and", " of", " in", " to", " for", " from", " by"]
                            .iter()
                            .any(|word| label.ends_with(word));
                    let is_long = row.rect.x1 > label_end
                        && label.len() > 40
                        && line.rect.x0 > row.rect.x0 + 0.3 * em;
                    gap < 0.6 && !label.ends_with(':') && (goes_on || is_cut || is_long)
                }
                None => {
                    let has_figures = line.cells.iter().any(GridCell::is_amount);
                    // Where blanks part the rows, long cells go on in the lines set close below.
                    let is_long = |cell: &GridCell| {
                        cell.text.len() > 30
                            && line.cells.iter().any(|own| own.columns.start == cell.columns.start)
                    };
                    let is_close = has_blanks
                        && gap < tightest + 0.1
                        && (row.values().any(is_long)
                            || row.label().is_some_and(|label| label.len() > 100));
                    (is_close || gap < -0.1 && line.cells.len() == 1) && !has_figures
                        || gap < 0.6
                            && !has_figures
                            && goes_on
                            && line.cells.len() < row.cells.len().max(2)
                }
            }
        };
        match rows.last_mut().filter(wraps) {
            Some(row) => row.absorb(line),
            None => rows.push(line),
        }
    }
    rows
}
