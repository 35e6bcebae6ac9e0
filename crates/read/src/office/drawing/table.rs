//! Tables on slides, and the regions that a table style formats.

use kurbo::Rect;

use super::text::Body;
use super::{EMU, Shape, Stage};
use crate::office::canvas::View;
use crate::office::flow::{Flow, Grid};
use crate::office::paint::{Paint, points};
use crate::office::xml::Node;
use crate::{BlockKind, Cell, HiddenReason, ReadError};

/// A part of a table that its style may format, as DrawingML and Word name it.
#[derive(Clone, Copy)]
pub(in crate::office) struct Region {
    pub drawing: &'static str,
    pub word: &'static str,
}

impl Region {
    /// The regions of a cell, the weakest first. `uses` says which of `firstRow`, `lastRow`,
    /// `firstCol`, `lastCol`, `bandRow` and `bandCol` the table has switched on.
    pub fn of_cell(
        (row, column): (usize, usize),
        (rows, columns): (usize, usize),
        (row_band, column_band): (usize, usize),
        uses: impl Fn(&str) -> bool,
    ) -> impl DoubleEndedIterator<Item = Self> + Clone {
        let (top, bottom) = (uses("firstRow") && row == 0, uses("lastRow") && row + 1 == rows);
        let left = uses("firstCol") && column == 0;
        let right = uses("lastCol") && column + 1 == columns;
        let band = |index: usize, size: usize, heading, banded: bool| {
            banded.then(|| index.saturating_sub(uses(heading).into()) / size.max(1) % 2)
        };
        let across = band(row, row_band, "firstRow", uses("bandRow") && !top && !bottom);
        let down = band(column, column_band, "firstCol", uses("bandCol") && !left && !right);
        [
            (true, "a:wholeTbl", "wholeTable"),
            (down == Some(0), "a:band1V", "band1Vert"),
            (down == Some(1), "a:band2V", "band2Vert"),
            (across == Some(0), "a:band1H", "band1Horz"),
            (across == Some(1), "a:band2H", "band2Horz"),
            (right, "a:lastCol", "lastCol"),
            (left, "a:firstCol", "firstCol"),
            (bottom, "a:lastRow", "lastRow"),
            (top, "a:firstRow", "firstRow"),
            (top && left, "a:nwCell", "nwCell"),
            (top && right, "a:neCell", "neCell"),
            (bottom && left, "a:swCell", "swCell"),
            (bottom && right, "a:seCell", "seCell"),
        ]
        .into_iter()
        .filter_map(|(applies, drawing, word)| applies.then_some(Self { drawing, word }))
    }
}

impl<'p> Stage<'_, 'p> {
    pub(super) fn table(
        &self,
        table: Node<'p>,
        shape: &Shape<'p>,
        index: usize,
        flow: &mut Flow<'_>,
    ) -> Result<(), ReadError> {
        let palette = shape.source.palette;
        let settings = table.child("a:tblPr");
        let style_id = settings.child("a:tableStyleId").text();
        let listed = self.table_styles.children().find(|style| style.get("styleId") == style_id);
        let style = settings.child("a:tableStyle").or(listed.unwrap_or_default());
        let paint_of = |it: Node<'_>| {
            palette
                .paint_in(it.child("a:fill"))
                .or_else(|| palette.theme_fill(it.child("a:fillRef")))
        };
        let table_paint = palette.paint_in(settings).or_else(|| paint_of(style.child("a:tblBg")));
        let length = |node: Node<'_>, name| points(node.get(name), EMU).unwrap_or(0.0);
        let widths: Vec<_> =
            table.child("a:tblGrid").children().map(|it| length(it, "w")).collect();
        let size = (table.all("a:tr").count(), widths.len());
        let origin = shape.bounds().origin();
        let mut grid = Grid::new("", flow);
        let mut top = origin.y;
        for (row_index, row) in table.all("a:tr").enumerate() {
            let height = length(row, "h").max(8.0);
            let mut left = origin.x;
            for (column, cell) in row.all("a:tc").enumerate() {
                let regions =
                    Region::of_cell((row_index, column), size, (1, 1), |it| settings.is_set(it));
                let mut regions = regions.rev().map(|region| style.child(region.drawing));
                let colour =
                    regions.clone().find_map(|it| palette.colour_in(it.child("a:tcTxStyle")));
                let mut ground = palette
                    .paint_in(cell.child("a:tcPr"))
                    .or_else(|| regions.find_map(|it| paint_of(it.child("a:tcStyle"))));
                if !style.exists() && !style_id.is_empty() && ground.is_none() {
                    ground = built_in_ground(settings, row_index, column, size);
                }
                let body = Body {
                    colour,
                    far_styles: vec![self.master_styles.child("p:otherStyle"), self.default_style],
                    ground: ground.unwrap_or_default().over(table_paint.unwrap_or_default()),
                    ..Body::plain(cell.child("a:txBody"), palette)
                };
                let spans = ["rowSpan", "gridSpan"].map(|name| cell.number(name).unwrap_or(1_u32));
                let width: f64 = widths.iter().skip(column).take(spans[1].min(64) as usize).sum();
                let bounds =
                    Rect::from_origin_size((left, top), (width, height * f64::from(spans[0])));
                let View { mut concealed, behind } = self.view(bounds, index);
                if cell.is_set("hMerge") || cell.is_set("vMerge") || column >= widths.len() {
                    concealed = Some(HiddenReason::Covered);
                } else {
                    grid.merge(spans[0], spans[1]);
                }
                let mut views =
                    std::iter::repeat_with(|| View { concealed, behind: behind.clone() });
                flow.open_cell();
                body.read(&mut views, self.veil, BlockKind::Paragraph, flow)?;
                grid.push(Cell::text(&flow.close_cell()));
                left += widths.get(column).unwrap_or(&0.0);
            }
            grid.end_row(row_index == 0 && settings.is_set("firstRow"), flow)?;
            top += height;
        }
        flow.table(grid, BlockKind::Paragraph)
    }
}

/// PowerPoint knows its own styles without the file. Their headings may be filled with any colour.
fn built_in_ground(
    settings: Node<'_>,
    row: usize,
    column: usize,
    size: (usize, usize),
) -> Option<Paint> {
    let mut regions = Region::of_cell((row, column), size, (1, 1), |it| settings.is_set(it));
    let is_heading = regions.any(|it| it.word.starts_with("first") || it.word.starts_with("last"));
    is_heading.then_some(Paint::Varied { opaque: true })
}
