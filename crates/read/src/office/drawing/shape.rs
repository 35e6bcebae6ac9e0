//! Where each shape of a drawing lies, once groups and placeholders are worked out.

use kurbo::{Affine, Rect, Size};

use super::Palette;
use crate::office::canvas::{Layer, Position};
use crate::office::paint::points;
use crate::office::parts::Part;
use crate::office::picture::Fill;
use crate::office::xml::Node;

/// One English Metric Unit, in points.
pub(in crate::office) const EMU: f64 = 1.0 / 12_700.0;

/// The part that some shapes stand in.
#[derive(Clone, Copy)]
pub(in crate::office) struct Source<'p> {
    pub part: &'p Part,
    pub palette: Palette<'p>,
    /// The layout's and the master's shape trees, from which placeholders inherit.
    pub templates: [Node<'p>; 2],
}

/// A shape, picture or frame.
#[derive(Clone, Copy)]
pub(in crate::office) struct Shape<'p> {
    pub node: Node<'p>,
    pub source: Source<'p>,
    /// The layout's and the master's placeholders for it.
    pub inherits: [Node<'p>; 2],
    /// Its size on the page. Groups stretch shapes, but not their letters.
    pub size: Size,
    /// From its own top left corner to the page.
    pub to_page: Affine,
    pub fill: Fill<'p>,
    pub hidden: bool,
}

/// The `p:ph` element that makes a shape a placeholder.
pub(in crate::office) fn placeholder(shape: Node<'_>) -> Node<'_> {
    shape.first().child("p:nvPr").child("p:ph")
}

/// The shapes in `group` in paint order. Given a `frame`, the group's own place is ignored for it.
pub(in crate::office) fn flatten<'p>(
    group: Node<'p>,
    source: Source<'p>,
    frame: Option<Rect>,
) -> Vec<Shape<'p>> {
    let mut shapes = Vec::new();
    let outer = Outer { source, to_page: Affine::IDENTITY, fill: Fill::default(), hidden: false };
    group.children().for_each(|node| outer.add(node, frame, &mut shapes));
    shapes
}

#[derive(Clone, Copy)]
struct Outer<'p> {
    source: Source<'p>,
    to_page: Affine,
    fill: Fill<'p>,
    hidden: bool,
}

impl<'p> Outer<'p> {
    fn add(self, node: Node<'p>, frame: Option<Rect>, shapes: &mut Vec<Shape<'p>>) {
        let is_group = match node.name() {
            "p:grpSp" | "p:wgp" | "p:wpc" => true,
            "p:sp" | "p:wsp" | "p:pic" | "p:cxnSp" | "p:graphicFrame" => false,
            _ => return,
        };
        let inherits = inherited(node, self.source.templates);
        let lineage = || std::iter::once(node).chain(inherits);
        let transform = lineage().find_map(transform_of).unwrap_or_default();
        let own = rectangle(transform.child("a:off"), transform.child("a:ext"));
        let bounds = frame.unwrap_or(own);
        let hidden = self.hidden || identity(node).is_set("hidden");
        let angle = transform.number::<i32>("rot").map_or(0.0, |it| f64::from(it) / 60_000.0);
        let turned = self.to_page * Affine::rotate_about(angle.to_radians(), bounds.center());
        let fill = lineage().find_map(|shape| self.fill_of(shape)).unwrap_or_default();
        if is_group {
            let inner = rectangle(transform.child("a:chOff"), transform.child("a:chExt"));
            let to_page = turned * fit(inner, bounds, transform);
            let group = Self { to_page, fill, hidden, ..self };
            return node.children().for_each(|child| group.add(child, None, shapes));
        }
        let [a, b, c, d, ..] = turned.as_coeffs();
        let size = Size::new(bounds.width() * a.hypot(b), bounds.height() * c.hypot(d));
        // Flipped groups mirror where a shape lies, but its text still reads the right way round.
        let direction = if a * d < b * c { angle.to_radians() } else { b.atan2(a) };
        let to_page = Affine::translate((turned * bounds.center()).to_vec2())
            * Affine::rotate(direction)
            * Affine::translate(-size.to_vec2() / 2.0);
        shapes.push(Shape { node, source: self.source, inherits, size, to_page, fill, hidden });
    }

    fn fill_of(&self, shape: Node<'p>) -> Option<Fill<'p>> {
        let Source { palette, part, .. } = self.source;
        let properties = properties(shape);
        if properties.child("a:grpFill").exists() {
            return Some(self.fill);
        }
        if shape.is("p:cxnSp") || properties.child("a:prstGeom").get("prst") == "line" {
            return Some(Fill::default());
        }
        let from_style = || palette.theme_fill(shape.child("p:style").child("a:fillRef"));
        let own = palette.fill_in(shape, part).or_else(|| palette.fill_in(properties, part));
        own.or_else(|| from_style().map(Fill::Paint))
    }
}

impl<'p> Shape<'p> {
    pub fn bounds(&self) -> Rect {
        self.to_page.transform_rect_bbox(self.size.to_rect())
    }

    /// The element with its id, name and description.
    pub fn identity(&self) -> Node<'p> {
        identity(self.node)
    }

    /// Its alternative text and tooltip.
    pub fn descriptions(&self) -> [&'p str; 3] {
        let identity = self.identity();
        [
            identity.get("title"),
            identity.get("descr"),
            identity.child("a:hlinkClick").get("tooltip"),
        ]
    }

    pub fn layer(&self, position: Position, covers: bool) -> Layer<'p> {
        let bounds = self.bounds();
        let lineage = std::iter::once(self.node).chain(self.inherits).map(properties);
        let mut outlines =
            lineage.flat_map(Node::children).filter(|it| it.name().ends_with("Geom"));
        let outline = outlines.next().map_or("rect", |outline| outline.get("prst"));
        let upright = bounds.area() <= self.size.area() * 1.05;
        let margin = match outline {
            "rect" | "flowChartProcess" if upright => 0.0,
            "roundRect" | "snip1Rect" | "round1Rect" | "round2SameRect" if upright => 0.05,
            "ellipse" | "octagon" if upright => 0.15,
            "rect" | "roundRect" | "ellipse" | "diamond" | "hexagon" => 0.3,
            _ => 0.5,
        };
        let core = bounds.inflate(-bounds.width() * margin, -bounds.height() * margin);
        let fill = if self.hidden { Fill::default() } else { self.fill };
        Layer { position: Position { bounds, ..position }, core, fill, covers }
    }
}

fn identity(shape: Node<'_>) -> Node<'_> {
    shape.child("p:cNvPr").or(shape.first().child("p:cNvPr"))
}

fn properties(shape: Node<'_>) -> Node<'_> {
    shape.child("p:spPr").or(shape.child("p:grpSpPr"))
}

fn transform_of(shape: Node<'_>) -> Option<Node<'_>> {
    properties(shape).child("a:xfrm").or(shape.child("p:xfrm")).present()
}

pub(super) fn rectangle(offset: Node<'_>, extent: Node<'_>) -> Rect {
    let length = |node: Node<'_>, name| points(node.get(name), EMU).unwrap_or(0.0);
    let origin = (length(offset, "x"), length(offset, "y"));
    Rect::from_origin_size(origin, (length(extent, "cx"), length(extent, "cy")))
}

/// Maps a group's own coordinates onto its bounds.
fn fit(inner: Rect, outer: Rect, transform: Node<'_>) -> Affine {
    if inner.width() <= 0.0 && inner.height() <= 0.0 {
        return Affine::translate(outer.origin() - inner.origin());
    }
    let scale = |outer: f64, inner: f64, flip| {
        let scale = if inner > 0.0 { outer / inner } else { 1.0 };
        if transform.is_set(flip) { -scale } else { scale }
    };
    let across = scale(outer.width(), inner.width(), "flipH");
    let down = scale(outer.height(), inner.height(), "flipV");
    Affine::translate(outer.center().to_vec2())
        * Affine::scale_non_uniform(across, down)
        * Affine::translate(-inner.center().to_vec2())
}

fn inherited<'p>(shape: Node<'p>, [layout, master]: [Node<'p>; 2]) -> [Node<'p>; 2] {
    let Some(own) = placeholder(shape).present() else { return Default::default() };
    let family = |placeholder: Node<'p>| match placeholder.get("type") {
        "title" | "ctrTitle" => "title",
        kind @ ("dt" | "ftr" | "sldNum" | "hdr") => kind,
        _ => "body",
    };
    let find = |tree: Node<'p>, fits: &dyn Fn(Node<'p>) -> bool| {
        let mut shapes = tree.children();
        shapes.find(|it| placeholder(*it).present().is_some_and(fits)).unwrap_or_default()
    };
    let index = |placeholder: Node<'p>| placeholder.number::<u32>("idx").unwrap_or(0);
    let in_layout = find(layout, &|it| index(it) == index(own) && family(it) == family(own))
        .or(find(layout, &|it| index(it) == index(own) && index(own) > 0))
        .or(find(layout, &|it| family(it) == family(own)));
    let wanted = family(placeholder(in_layout).or(own));
    [in_layout, find(master, &|it| family(it) == wanted)]
}
