//! A table as it stands on the page, and how it becomes one with a single header row.

use std::ops::Range;

use kurbo::Rect;

use super::hyphens::Hyphens;
use super::pieces::is_figure;
use super::{blocks::page_box, on_page};
use crate::pdf::geometry::share;
use crate::pdf::script::runs_right_to_left;
use crate::{Cell, Merge, Place, Table};

const TALLEST_HEADER: usize = 8;

pub struct Grid {
    pub width: usize,
    pub rows: Vec<GridRow>,
    pub angle: i16,
    /// Rules part its rows, so no row is just the next line of the one above.
    pub is_ruled: bool,
}

pub struct GridRow {
    pub rect: Rect,
    /// Only those with text, from the left.
    pub cells: Vec<GridCell>,
}

pub struct GridCell {
    pub columns: Range<usize>,
    /// How many rows it reaches down.
    pub height: usize,
    /// With a line feed where it wraps.
    pub text: String,
}

impl GridRow {
    pub fn label(&self) -> Option<&str> {
        self.cells.first().filter(|cell| cell.columns.start == 0).map(|cell| cell.text.as_str())
    }

    /// The cells after the first column.
    pub fn values(&self) -> impl Iterator<Item = &GridCell> {
        self.cells.iter().filter(|cell| cell.columns.start > 0)
    }

    /// Takes in the row below, whose text only wraps on from this one's.
    pub fn absorb(&mut self, below: Self) {
        self.rect = self.rect.union(below.rect);
        for cell in below.cells {
            match self.cells.iter_mut().find(|own| own.columns.start == cell.columns.start) {
                Some(own) => own.text.extend(["\n", &cell.text]),
                None => self.cells.push(cell),
            }
        }
        self.cells.sort_by_key(|cell| cell.columns.start);
    }
}

impl GridCell {
    pub fn is_figure(&self) -> bool {
        self.text.split_whitespace().all(is_figure)
    }

    /// A figure that is not the kind that heads a column: a year, a span of years or a footnote.
    pub fn is_amount(&self) -> bool {
        let year = self.text.get(..4).and_then(|digits| digits.parse::<u32>().ok());
        let rest = self.text.get(4..).unwrap_or_default();
        let is_year = year.is_some_and(|year| (1900..2100).contains(&year))
            && !rest.starts_with(|sign: char| sign.is_ascii_digit() || sign == '.');
        self.is_figure()
            && self.text.contains(char::is_numeric)
            && !is_year
            && !self.text.contains(['\'', '’'])
    }
}

impl Grid {
    /// How many rows at the top name the columns.
    pub fn header_height(&self) -> usize {
        let holds_figures: Vec<bool> = (0..self.width)
            .map(|column| {
                let cells = self.rows.iter().skip(1).flat_map(|row| &row.cells);
                share(cells.filter(|cell| cell.columns.start == column), GridCell::is_amount) >= 0.4
            })
            .collect();
        let heads_figures = |cell: &GridCell| {
            let mut columns = cell.columns.clone();
            cell.text.contains(char::is_alphanumeric)
                && columns.any(|at| holds_figures.get(at) == Some(&true))
        };
        let mut height = 0;
        for (index, row) in self.rows.iter().enumerate().take(TALLEST_HEADER) {
            let is_dates = row.label().is_none()
                && row.values().all(|cell| cell.text.matches(['/', '.', '-']).count() == 2);
            let is_data = share(row.values(), GridCell::is_amount) > 0.3 && !is_dates
                || row
                    .cells
                    .first()
                    .is_some_and(|cell| cell.columns.start == 0 && cell.is_amount());
            let above = self.rows.iter().take(index).enumerate();
            let is_under_tall_cell = above
                .take(1)
                .any(|(at, row)| row.cells.iter().any(|cell| at + cell.height > index));
            let names_columns = index == 0
                && row.values().next().is_some()
                && (self.width > 2 || !row.label().is_some_and(|label| label.ends_with(':')));
            // Under a row with a label, another with one is data, unless it only goes on from it.
            let is_next_record =
                index.checked_sub(1).and_then(|above| self.rows.get(above)).is_some_and(|above| {
                    row.label().is_some()
                        && above.values().count() >= row.values().count()
                        && !row.values().all(GridCell::is_figure)
                        && (self.is_ruled || row.rect.y0 - above.rect.y1 > 0.4 * row.rect.height())
                });
            if is_data
                || is_next_record
                || !(names_columns || is_under_tall_cell || row.values().any(heads_figures))
            {
                break;
            }
            height = index + 1;
        }
        if height == self.rows.len() { height.min(1) } else { height }
    }

    /// `carried` is the header of the table that this one may be the rest of.
    pub fn into_table(
        self,
        place: Place,
        carried: Option<Vec<String>>,
        hyphens: &Hyphens,
    ) -> Table {
        let from_right = runs_right_to_left(
            self.rows.iter().flat_map(|row| &row.cells).map(|cell| cell.text.as_str()),
        );
        let mut table = Table::new("", place);
        let push = |table: &mut Table, mut texts: Vec<String>, rect: Rect| {
            if from_right {
                texts.reverse();
            }
            table.push_row(texts.iter().map(|text| Cell::text(text)));
            table.row_boxes.push(page_box(on_page(rect, self.angle)));
        };
        let height = self.header_height();
        let (header, body) = self.rows.split_at(height);
        if let (Some(first), Some(last)) = (header.first(), header.last()) {
            let name = |column| {
                let cells = header.iter().flat_map(|row| &row.cells);
                let over = cells.filter(|cell| cell.columns.contains(&column));
                hyphens.join(over.flat_map(|cell| cell.text.lines()))
            };
            push(&mut table, (0..self.width).map(name).collect(), first.rect.union(last.rect));
        } else if let Some((names, first)) =
            carried.filter(|names| names.len() == self.width).zip(body.first())
        {
            table.push_row(names.iter().map(|name| Cell::text(name)));
            table.row_boxes.push(page_box(on_page(
                first.rect.with_size((first.rect.width(), 0.0)),
                self.angle,
            )));
        }
        table.header_rows = table.height() as u32;
        for row in body {
            let mut texts = vec![String::new(); self.width];
            for cell in &row.cells {
                if let Some(text) = texts.get_mut(cell.columns.start) {
                    *text = hyphens.join(cell.text.lines());
                }
                if cell.height > 1 && !from_right {
                    let (top, left) = (table.height() as u32, cell.columns.start as u32);
                    table.merges.push(Merge {
                        rows: top..top + cell.height as u32,
                        columns: left..left + 1,
                    });
                }
            }
            push(&mut table, texts, row.rect);
        }
        table
    }
}
