//! The text boxes, pictures and charts that float over a sheet of an XLSX or XLSB workbook.

use kurbo::{Point, Rect};

use super::area::{Address, Area};
use super::grid;
use super::model::{Book, Entry, Sheet};
use super::ruler::Ruler;
use crate::office::drawing::{EMU, Palette, Source, Stage, flatten};
use crate::office::flow::Flow;
use crate::office::paint::{Paint, points};
use crate::office::parts::{Part, Parts};
use crate::office::xml::Node;
use crate::{BlockKind, HiddenReason, ReadError};

/// The size of a usual cell, in points. It serves to compare shapes with each other.
const CELL: (f64, f64) = (48.0, 15.0);

/// Adds a sheet to the document, and after its cells what `drawing` puts over them.
pub(super) fn write_sheet<'p>(
    book: &Book,
    mut sheet: Sheet,
    drawing: &'p Part,
    palette: Palette<'p>,
    parts: &'p Parts<'p>,
    flow: &mut Flow<'_>,
) -> Result<(), ReadError> {
    let source = Source { part: drawing, palette, templates: Default::default() };
    let (mut shapes, mut anchors) = (Vec::new(), Vec::new());
    let rulers = sheet.rulers();
    for anchor in drawing.root().children() {
        let (mut from, mut to) =
            (Corner::of(anchor.child("p:from")), Corner::of(anchor.child("p:to")));
        if let [Some(x), Some(y)] = ["x", "y"].map(|it| points(anchor.child("p:pos").get(it), EMU))
        {
            from = from.moved(&rulers, x, y);
        }
        let extent = ["cx", "cy"].map(|name| points(anchor.child("p:ext").get(name), EMU));
        let frame = match extent {
            [Some(width), Some(height)] => {
                to = from.moved(&rulers, width, height);
                Rect::from_origin_size(from.point(), (width, height))
            }
            _ => Rect::from_points(from.point(), to.point()),
        };
        let is_gone = anchor.child("p:to").exists()
            && is_closed(&sheet, &Area::spanning(from.cell, to.last_touched(&from)));
        for mut shape in flatten(anchor, source, Some(frame)) {
            shape.hidden |=
                is_gone || frame.width().min(frame.height()) < 1.0 && shape.node.is("p:sp");
            let layer = shape.layer(Default::default(), true);
            if layer.core.contains_rect(frame.inset(-0.5)) {
                let area = Area {
                    rows: from.first_whole().0..to.cell.0,
                    columns: from.first_whole().1..to.cell.1,
                };
                sheet.cover(|sheet| {
                    let holds = |Entry { at, .. }: &Entry| {
                        area.rows.contains(&at.0) && area.columns.contains(&at.1)
                    };
                    (sheet.entries.iter().any(holds) && layer.fill.is_opaque(parts)).then_some(area)
                });
            }
            shapes.push(shape);
            anchors.push(sheet.place(from.cell));
        }
    }
    let veil = sheet.hidden.then_some(HiddenReason::HiddenSheet.into());
    // Which cells lie behind a box without a fill is not worked out, so any of their fills may.
    let mut behind = vec![Paint::WHITE];
    for fill in book.styles.iter().map(|style| style.fill.over(Paint::WHITE)) {
        if !behind.contains(&fill) && behind.len() < 32 {
            behind.push(fill);
        }
    }
    grid::write(book, sheet, flow)?;
    let canvas = Stage::canvas_of(&shapes, |_| true);
    let stage = Stage { veil, ..Stage::new(parts, &canvas, behind) };
    for (index, (shape, place)) in shapes.iter().zip(anchors).enumerate() {
        flow.place = place;
        stage.read(shape, index, BlockKind::Paragraph, flow)?;
    }
    Ok(())
}

/// Whether all of an area's columns or all of its rows are hidden.
fn is_closed(sheet: &Sheet, area: &Area) -> bool {
    let few = area.rows.len().max(area.columns.len()) < 200;
    let column_closed =
        |column| sheet.widths.iter().any(|it| it.0.contains(&column) && it.1 == 0.0);
    let row_closed = |row| sheet.closed_rows.iter().any(|it| it.rows.contains(&row) && !it.grouped);
    few && (area.columns.clone().all(column_closed)
        || sheet.filtered.is_empty() && area.rows.clone().all(row_closed))
}

struct Corner {
    cell: Address,
    /// Down and across, within the cell.
    offset: (f64, f64),
}

impl Corner {
    fn of(node: Node<'_>) -> Self {
        let index = |name| node.child(name).text().trim().parse().unwrap_or(0);
        let offset = |name| points(node.child(name).text(), EMU).unwrap_or(0.0);
        Self {
            cell: (index("p:row"), index("p:col")),
            offset: (offset("p:rowOff"), offset("p:colOff")),
        }
    }

    /// The corner that lies so many points across and down, by the sheet's own cell sizes.
    fn moved(&self, [rows, columns]: &[Ruler; 2], across: f64, down: f64) -> Self {
        let row = rows.locate(rows.start_of(self.cell.0) + self.offset.0 + down);
        let column = columns.locate(columns.start_of(self.cell.1) + self.offset.1 + across);
        Self { cell: (row.0, column.0), offset: (row.1, column.1) }
    }

    fn point(&self) -> Point {
        Point::new(
            f64::from(self.cell.1) * CELL.0 + self.offset.1,
            f64::from(self.cell.0) * CELL.1 + self.offset.0,
        )
    }

    fn first_whole(&self) -> Address {
        let next = |index: u32, offset: f64| index.saturating_add((offset > 3.0).into());
        (next(self.cell.0, self.offset.0), next(self.cell.1, self.offset.1))
    }

    fn last_touched(&self, from: &Self) -> Address {
        let last = |index: u32, offset: f64, first| {
            index.saturating_sub((offset <= 0.0).into()).max(first)
        };
        (
            last(self.cell.0, self.offset.0, from.cell.0),
            last(self.cell.1, self.offset.1, from.cell.1),
        )
    }
}

/// What a table's style may paint behind its cells.
pub(super) fn table_ground(area: Area, style: &str) -> Option<(Area, Paint)> {
    let light = style.strip_prefix("TableStyleLight").and_then(|number| number.parse::<u8>().ok());
    let medium =
        style.strip_prefix("TableStyleMedium").and_then(|number| number.parse::<u8>().ok());
    let area = match (light, medium) {
        (Some(8..=14), _) | (_, Some(1..=7)) => {
            Area { rows: area.rows.start..area.rows.start.saturating_add(1), ..area }
        }
        (Some(_), _) => return None,
        _ if style.is_empty() => return None,
        _ => area,
    };
    Some((area, Paint::Varied { opaque: true }))
}
