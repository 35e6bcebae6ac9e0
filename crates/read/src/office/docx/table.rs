//! Word's tables.

use super::styles::Look;
use super::{Scope, Walk, deletion, switch, twips, unwrapped};
use crate::office::drawing::Region;
use crate::office::flow::{Grid, Veil, WIDEST_SPAN};
use crate::office::page::Column;
use crate::office::paint::Paint;
use crate::office::xml::Node;
use crate::{Cell, HiddenReason, ReadError};

/// What the cells of one table share.
struct Table<'p> {
    properties: Node<'p>,
    /// The table's styles, the most basic first.
    styles: &'p [Node<'p>],
    widths: Vec<f64>,
    rows: usize,
}

impl<'p> Walk<'p> {
    pub(super) fn table(&mut self, node: Node<'p>, mut scope: Scope<'p>) -> Result<(), ReadError> {
        let properties = node.child("w:tblPr");
        let rows = unwrapped(node, "w:tr");
        let table = Table {
            properties,
            styles: &self.styles.get(properties.child("w:tblStyle"), "table").chain,
            widths: column_widths(node, scope.column.width),
            rows: rows.len(),
        };
        for text in ["w:tblCaption", "w:tblDescription"] {
            self.flow
                .set_aside(properties.child(text).get("w:val"), HiddenReason::AlternativeText)?;
        }
        let resume_at = self.float(properties.child("w:tblpPr"), "w:tblpX", "w:tblpY", &mut scope);
        scope.column.left += twips(properties.child("w:tblInd"), "w:w").unwrap_or(0.0);
        // A table of one cell is a box round some text, whose headings and lists should survive.
        let is_box = matches!(rows.as_slice(), [row] if unwrapped(*row, "w:tc").len() == 1);
        let mut grid = Grid::new("", &self.flow);
        for (index, row) in rows.into_iter().enumerate() {
            if !is_box && !self.flow.in_cell() && scope.column.frame.is_none() {
                let breaks = |cell: &Node<'_>| cell.find_all("w:lastRenderedPageBreak").count();
                let turns = unwrapped(row, "w:tc").iter().map(breaks).max().unwrap_or(0);
                (usize::from(self.page_is_blank)..turns).for_each(|_| self.turn_page());
                if index == 0 {
                    grid = Grid::new("", &self.flow);
                }
            }
            self.row(&table, (index, row), (!is_box).then_some(&mut grid), scope)?;
        }
        self.pages.y = resume_at.unwrap_or(self.pages.y);
        self.flow.table(grid, scope.kind)
    }

    fn row(
        &mut self,
        table: &Table<'p>,
        (index, row): (usize, Node<'p>),
        mut grid: Option<&mut Grid>,
        mut scope: Scope<'p>,
    ) -> Result<(), ReadError> {
        let properties = row.child("w:trPr");
        let height = twips(properties.child("w:trHeight"), "w:val").unwrap_or(0.0);
        let is_exact = properties.child("w:trHeight").get("w:hRule") == "exact" && height > 0.0;
        let removed = properties.child("w:del").present().map(deletion);
        let is_hidden = switch(properties.child("w:hidden")) == Some(true);
        scope.veil =
            scope.veil.or(removed).or(is_hidden.then_some(HiddenReason::NotDisplayed.into()));
        if scope.veil.is_some_and(Veil::removes) {
            grid = None;
        }
        let (top, mut bottom) = (self.pages.y, self.pages.y + height);
        let cells = unwrapped(row, "w:tc");
        let skipped =
            properties.child("w:gridBefore").number("w:val").unwrap_or(0).min(WIDEST_SPAN);
        grid.iter_mut().for_each(|grid| (0..skipped).for_each(|_| grid.push(Cell::default())));
        let mut column = skipped as usize;
        let mut left = scope.column.left + table.widths.iter().take(column).sum::<f64>();
        for (position, cell) in cells.iter().enumerate() {
            let own = cell.child("w:tcPr");
            let span = own.child("w:gridSpan").number("w:val").unwrap_or(1).clamp(1, WIDEST_SPAN);
            let width: f64 = table.widths.iter().skip(column).take(span as usize).sum();
            let width = if width > 0.0 { width } else { scope.column.width / cells.len() as f64 };
            let (table_look, styled) = self.styled(table, (index, position), cells.len());
            let shadings =
                [own, row.child("w:tblPrEx"), table.properties].map(|it| it.child("w:shd"));
            let [own_shading, row_shading, table_shading] =
                shadings.map(|it| self.styles.shading(it));
            let ground = own_shading
                .or(styled)
                .unwrap_or_default()
                .over(row_shading.or(table_shading).unwrap_or_default());
            let mut inner = Scope { table_look, ..scope };
            inner.column =
                Column { left, width, ground: ground.over(scope.column.ground), ..scope.column };

            let merge = own.child("w:vMerge");
            let continues = |merge: Node<'_>| merge.exists() && merge.get("w:val") != "restart";
            let mut covered = continues(own.child("w:hMerge")) && position > 0;
            if let Some(grid) = &mut grid {
                let joined = cells
                    .iter()
                    .skip(position + 1)
                    .take(63)
                    .take_while(|it| continues(it.child("w:tcPr").child("w:hMerge")));
                if continues(merge) && grid.continue_merge() {
                    covered = true;
                } else if !covered {
                    grid.start_merge(span + joined.count() as u32);
                }
                self.flow.open_cell();
            }
            if is_exact && !merge.exists() {
                inner.column.clipped_at =
                    Some(if height < 3.0 { f64::MIN } else { top + height * 1.6 + 24.0 });
            }
            let removed = own.child("w:cellDel").present().map(deletion);
            inner.veil = inner.veil.or(removed).or(covered.then_some(HiddenReason::Covered.into()));
            if grid.is_some() {
                self.pages.y = top;
            }
            self.blocks(*cell, inner)?;
            bottom = bottom.max(self.pages.y);
            if let Some(grid) = &mut grid {
                grid.push(Cell::text(&self.flow.close_cell()));
                (1..span).for_each(|_| grid.push(Cell::default()));
            }
            column += span as usize;
            left += width;
        }
        let Some(grid) = grid else { return Ok(()) };
        self.pages.y = if is_exact { top + height } else { bottom };
        grid.end_row(switch(properties.child("w:tblHeader")) == Some(true), &self.flow)
    }

    /// The look and the shading that the table's style gives to a cell.
    fn styled(
        &self,
        table: &Table<'p>,
        cell: (usize, usize),
        columns: usize,
    ) -> (Look, Option<Paint>) {
        let switches = table.properties.child("w:tblLook");
        let bits = u16::from_str_radix(switches.get("w:val"), 16).unwrap_or(0x04a0);
        let is_on = |name, bit: u16| switches.flag(name).unwrap_or(bits & bit != 0);
        let uses = |region: &str| match region {
            "firstRow" => is_on("w:firstRow", 0x20),
            "lastRow" => is_on("w:lastRow", 0x40),
            "firstCol" => is_on("w:firstColumn", 0x80),
            "lastCol" => is_on("w:lastColumn", 0x100),
            "bandRow" => !is_on("w:noHBand", 0x200),
            _ => !is_on("w:noVBand", 0x400),
        };
        let band = |name| {
            table
                .styles
                .iter()
                .rev()
                .find_map(|it| it.child("w:tblPr").child(name).number("w:val"))
                .unwrap_or(1)
        };
        let bands = (band("w:tblStyleRowBandSize"), band("w:tblStyleColBandSize"));
        let by_region =
            Region::of_cell(cell, (table.rows, columns), bands, uses).flat_map(|region| {
                let all = table.styles.iter().flat_map(|style| style.all("w:tblStylePr"));
                all.filter(move |it| it.get("w:type") == region.word)
            });
        table.styles.iter().copied().chain(by_region).fold(
            (Look::default(), None),
            |(look, shading), style| {
                let own =
                    style.child("w:tcPr").child("w:shd").or(style.child("w:tblPr").child("w:shd"));
                (
                    self.styles.look(style.child("w:rPr")).over(look),
                    self.styles.shading(own).or(shading),
                )
            },
        )
    }
}

/// Word fits a table to its column unless the table's width is fixed.
fn column_widths(table: Node<'_>, room: f64) -> Vec<f64> {
    let properties = table.child("w:tblPr");
    let is_fixed = properties.child("w:tblLayout").get("w:type") == "fixed"
        || properties.child("w:tblW").get("w:type") == "dxa";
    let widths = table.child("w:tblGrid").children().filter_map(|it| twips(it, "w:w"));
    let total: f64 = widths.clone().sum();
    let scale = if is_fixed || total <= room { 1.0 } else { room / total };
    widths.map(|width| width * scale).collect()
}
