//! The cells of an OpenDocument sheet that lie wholly under a picture or a filled box.

use std::ops::Range;

use super::area::{Address, Area};
use super::ruler::Ruler;
use crate::office::odf::Styles;
use crate::office::paint::points;
use crate::office::parts::Parts;
use crate::office::picture::Fill;
use crate::office::xml::Node;

/// So much of a cell's edge, in points, may show without any of its text.
const EDGE: f64 = 2.0;

fn wholly_under(ruler: &Ruler, anchor: u32, offset: f64, length: f64) -> Range<u32> {
    let start = ruler.start_of(anchor) + offset;
    let (first, cut) = ruler.locate(start - EDGE);
    first.saturating_add((cut > 0.0).into())..ruler.locate(start + length + EDGE).0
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
        rows: wholly_under(rows, anchor.0, length("svg:y")?, length("svg:height")?),
        columns: wholly_under(columns, anchor.1, length("svg:x")?, length("svg:width")?),
    };
    let has_cells = !area.rows.is_empty() && !area.columns.is_empty();
    (lies_on_top && has_cells && fill.is_opaque(parts)).then_some(area)
}
