//! The cells of an OpenDocument sheet that lie wholly under a picture or a filled box.

use std::ops::Range;

use super::area::{Address, Area};
use crate::office::odf::Styles;
use crate::office::paint::points;
use crate::office::parts::Parts;
use crate::office::picture::Fill;
use crate::office::xml::Node;

/// So much of a cell's edge, in points, may show without any of its text.
const EDGE: f64 = 2.0;

/// Where the rows or the columns of a sheet stand, in points.
#[derive(Default)]
pub(super) struct Ruler(Vec<Stretch>);

/// Neighbours of one size.
struct Stretch {
    indexes: Range<u32>,
    start: f64,
    size: f64,
}

impl Ruler {
    pub fn push(&mut self, indexes: Range<u32>, size: f64) {
        let start = self.start_of(indexes.start);
        self.0.push(Stretch { indexes, start, size: size.max(0.0) });
    }

    fn start_of(&self, index: u32) -> f64 {
        let begun = self.0.partition_point(|it| it.indexes.start <= index);
        let stretch = begun.checked_sub(1).and_then(|last| self.0.get(last));
        stretch.map_or(0.0, |it| it.start + f64::from(index - it.indexes.start) * it.size)
    }

    /// How many rows or columns lie before a position, with the part of the one that it is in.
    fn count_to(&self, position: f64) -> f64 {
        let begun = self.0.partition_point(|it| it.start <= position);
        let stretch = begun.checked_sub(1).and_then(|last| self.0.get(last));
        stretch.map_or(0.0, |it| {
            let within = (position - it.start) / it.size;
            (f64::from(it.indexes.start) + within).min(it.indexes.end.into())
        })
    }

    fn wholly_under(&self, anchor: u32, offset: f64, length: f64) -> Range<u32> {
        let start = self.start_of(anchor) + offset;
        self.count_to(start - EDGE).ceil() as u32..self.count_to(start + length + EDGE) as u32
    }
}

pub(super) fn covered_by<'p>(
    (anchor, shape): (Address, Node<'p>),
    [rows, columns]: &[Ruler; 2],
    styles: &Styles<'p>,
    parts: &Parts<'_>,
) -> Option<Area> {
    let style = styles.chain("graphic", shape.get("draw:style-name"));
    let outline = shape.child("draw:enhanced-geometry").get("draw:type");
    let is_box = shape.is("draw:rect") || matches!(outline, "rectangle" | "ooxml-rect");
    let fill = match shape.first().attribute("xlink:href") {
        Some(name) if shape.first().is("draw:image") => Fill::Picture { name, opacity: 1.0 },
        _ if is_box => styles.fill(&style),
        _ => return None,
    };
    let lies_on_top = !shape.is_set("table:table-background")
        && shape.attribute("draw:transform").is_none()
        && matches!(shape.get("draw:display"), "" | "always" | "screen")
        && matches!(style.get("draw:image-opacity"), "" | "100%");
    let length = |name| points(shape.get(name), 1.0);
    let area = Area {
        rows: rows.wholly_under(anchor.0, length("svg:y")?, length("svg:height")?),
        columns: columns.wholly_under(anchor.1, length("svg:x")?, length("svg:width")?),
    };
    let has_cells = !area.rows.is_empty() && !area.columns.is_empty();
    (lies_on_top && has_cells && fill.is_opaque(parts)).then_some(area)
}
