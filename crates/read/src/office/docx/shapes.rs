//! Text boxes, pictures, charts and frames in a Word document, in DrawingML and the older VML.

use kurbo::{Affine, Point, Rect, Size};

use super::styles::Look;
use super::{Scope, Walk, twips};
use crate::office::canvas::{Align, Canvas, Layer, Position};
use crate::office::drawing::{EMU, Source, Stage, flatten};
use crate::office::flow::Veil;
use crate::office::page::{BODY_LEVEL, Column};
use crate::office::paint::{Ink, Paint, named_colour, points, share};
use crate::office::parts::Part;
use crate::office::picture::Fill;
use crate::office::xml::Node;
use crate::{HiddenReason, ReadError};

/// How a floating thing is placed along one axis.
struct Placing<'p> {
    from: &'p str,
    align: &'p str,
    offset: f64,
}

impl<'p> Walk<'p> {
    /// Reads what a run draws. Its paragraph starts at `top`.
    pub(super) fn shape(
        &mut self,
        node: Node<'p>,
        top: f64,
        align: Align,
        scope: Scope<'p>,
    ) -> Result<(), ReadError> {
        for child in node.children() {
            let (mut position, floats) = match child.name() {
                "wp:anchor" | "wp:inline" => self.drawing_position(child, top, &scope.column),
                name if name.starts_with("v:") && name != "v:shapetype" => {
                    self.legacy_position(child, top, &scope.column)
                }
                _ => continue,
            };
            let mut resume_at = self.pages.y;
            if !floats {
                let size = position.bounds.size();
                let left =
                    scope.column.left + align.offset((scope.column.width - size.width).max(0.0));
                position.bounds = Rect::from_origin_size((left, top), size);
                position.level = scope.column.frame.map_or(BODY_LEVEL, |frame| frame.level);
                resume_at = resume_at.max(position.bounds.y1);
            }
            if child.name().starts_with("v:") {
                let pushes_text = !matches!(child.child("w10:wrap").get("type"), "" | "none");
                self.legacy(child, position, floats && !pushes_text, scope)?;
            } else {
                self.drawing(child, position, scope)?;
            }
            self.pages.y = resume_at;
        }
        Ok(())
    }

    /// Moves `scope` into a frame or floating table, if `node` is one, and returns the place left.
    pub(super) fn float(
        &mut self,
        node: Node<'p>,
        x: &str,
        y: &str,
        scope: &mut Scope<'p>,
    ) -> Option<f64> {
        let node = node.present().filter(|node| node.attribute("w:dropCap").is_none())?;
        let placing = |anchors: [&str; 2], offset| Placing {
            from: anchors.iter().find_map(|name| node.attribute(name)).unwrap_or("text"),
            align: "",
            offset: twips(node, offset).unwrap_or(0.0),
        };
        let (across, down) =
            (placing(["w:hAnchor", "w:horzAnchor"], x), placing(["w:vAnchor", "w:vertAnchor"], y));
        let size = Size::new(
            twips(node, "w:w").filter(|it| *it > 0.0).unwrap_or(scope.column.width),
            twips(node, "w:h").unwrap_or(0.0),
        );
        let position = self.place(across, down, size, self.pages.y, &scope.column);
        let grows = node.get("w:hRule") != "exact";
        scope.column =
            Column::boxed(Position { level: BODY_LEVEL, ..position }, scope.column.ground, grows);
        Some(std::mem::replace(&mut self.pages.y, position.bounds.y0))
    }

    fn place(
        &self,
        across: Placing<'_>,
        down: Placing<'_>,
        size: Size,
        top: f64,
        column: &Column,
    ) -> Position {
        let (sheet, text) = (self.pages.paper.size, self.pages.paper.text);
        let (left, right) = match across.from {
            "page" => (0.0, sheet.width),
            "margin" => (text.x0, text.x1),
            "leftMargin" | "insideMargin" | "left-margin-area" => (0.0, text.x0),
            "rightMargin" | "outsideMargin" | "right-margin-area" => (text.x1, sheet.width),
            _ => (column.left, column.left + column.width),
        };
        let on_sheet = match down.from {
            "page" => Some((0.0, sheet.height)),
            "margin" => Some((text.y0, text.y1)),
            "topMargin" | "insideMargin" | "top-margin-area" => Some((0.0, text.y0)),
            "bottomMargin" | "outsideMargin" | "bottom-margin-area" => {
                Some((text.y1, sheet.height))
            }
            _ => None,
        };
        let along = |placing: &Placing<'_>, spare| match placing.align {
            "" | "absolute" => placing.offset,
            align => Align::named(align).offset(spare),
        };
        let (y, after_text) = match on_sheet {
            Some((start, end)) => {
                (self.pages.sheet_top() + start + along(&down, end - start - size.height), 0.0)
            }
            None => {
                (top + along(&down, 0.0), column.frame.map_or(top - text.y0, |it| it.after_text))
            }
        };
        let x = left + along(&across, right - left - size.width);
        Position { bounds: Rect::from_origin_size((x, y), size), level: BODY_LEVEL, after_text }
    }

    fn drawing_position(&self, anchor: Node<'p>, top: f64, column: &Column) -> (Position, bool) {
        let side = |name| points(anchor.child("wp:extent").get(name), EMU).unwrap_or(0.0);
        let sheet = self.pages.paper.size;
        let placing = |name, length: f64| {
            let node = anchor.child(name);
            let part = node.children().find(|it| it.name().starts_with("wp14:pct"));
            let part =
                part.and_then(|it| share(it.text(), 100_000.0)).map(|it| f64::from(it) * length);
            let offset = points(node.child("wp:posOffset").text(), EMU).or(part).unwrap_or(0.0);
            Placing { from: node.get("relativeFrom"), align: node.child("wp:align").text(), offset }
        };
        let (across, down) =
            (placing("wp:positionH", sheet.width), placing("wp:positionV", sheet.height));
        let position = self.place(across, down, Size::new(side("cx"), side("cy")), top, column);
        let height = i64::from(anchor.number::<u32>("relativeHeight").unwrap_or(0)) + 1;
        let level = if anchor.is_set("behindDoc") { height - (1 << 33) } else { height };
        (Position { level: (level, 0), ..position }, anchor.is("wp:anchor"))
    }

    fn drawing(
        &mut self,
        anchor: Node<'p>,
        position: Position,
        mut scope: Scope<'p>,
    ) -> Result<(), ReadError> {
        let identity = anchor.child("wp:docPr");
        let hidden = Veil::from(HiddenReason::NotDisplayed);
        scope.veil = scope.veil.or(identity.is_set("hidden").then_some(hidden));
        let source = Source {
            part: scope.part,
            palette: self.styles.palette,
            templates: Default::default(),
        };
        let data = anchor.child("a:graphic").child("a:graphicData");
        let is_inline = anchor.is("wp:inline");
        for (index, shape) in flatten(data, source, Some(position.bounds)).iter().enumerate() {
            let level = (position.level.0, position.level.1 + index + usize::from(is_inline));
            let layer =
                shape.layer(Position { level, ..position }, anchor.child("wp:wrapNone").exists());
            let mut inner = Scope { veil: scope.veil.or(shape.hidden.then_some(hidden)), ..scope };
            // A lone picture in a line of text has nothing over it, and is the commonest shape.
            if inner.veil.is_none() && !(is_inline && data.first().is("p:pic")) {
                self.pages.add(layer);
            }
            let body = shape.node.child("p:bodyPr");
            if let Some(content) = shape.node.child("p:txbx").child("w:txbxContent").present() {
                let flows_on = shape.node.child("p:txbx").attribute("id").is_some();
                let is_turned = !matches!(body.get("vert"), "" | "horz");
                let grows = body.child("a:spAutoFit").exists()
                    || body.get("wrap") == "none"
                    || flows_on
                    || is_turned;
                inner.shape_colour =
                    source.palette.colour_in(shape.node.child("p:style").child("a:fontRef"));
                self.text_box(content, layer, grows, is_inline, inner)?;
            }
            let content = shape.node.child("a:graphic").child("a:graphicData").first();
            self.graphic(content, source, layer.position, inner)?;
            for text in shape.descriptions().into_iter().filter(|it| *it != identity.get("descr")) {
                self.flow.set_aside(text, HiddenReason::AlternativeText)?;
            }
        }
        self.graphic(data.first(), source, position, scope)?;
        ["title", "descr"]
            .iter()
            .try_for_each(|it| self.flow.set_aside(identity.get(it), HiddenReason::AlternativeText))
    }

    fn graphic(
        &mut self,
        content: Node<'p>,
        source: Source<'p>,
        position: Position,
        scope: Scope<'p>,
    ) -> Result<(), ReadError> {
        if !content.exists() || content.name().starts_with("p:") {
            return Ok(());
        }
        let view =
            self.pages.view(position.bounds, &Column::boxed(position, scope.column.ground, true));
        let canvas = Canvas::default();
        let veil = scope.veil.or(view.concealed.map(Veil::from));
        let stage = Stage { veil, ..Stage::new(self.parts, &canvas, view.behind) };
        stage.graphic(content, source, position.bounds, &mut self.flow)
    }

    fn text_box(
        &mut self,
        content: Node<'p>,
        layer: Layer<'p>,
        grows: bool,
        is_inline: bool,
        scope: Scope<'p>,
    ) -> Result<(), ReadError> {
        let own = layer.fill.paint(self.parts);
        // A box that floats over a shaded cell may still have that shading behind it.
        let below = match scope.column.ground {
            ground if is_inline || ground == Paint::Clear => ground,
            _ => Paint::Varied { opaque: true },
        };
        self.pages.y = layer.position.bounds.y0;
        let column = Column::boxed(layer.position, own.over(below), grows);
        self.blocks(content, Scope { column, table_look: Look::default(), ..scope })
    }

    fn legacy_position(&self, shape: Node<'p>, top: f64, column: &Column) -> (Position, bool) {
        let bounds = legacy_bounds(shape, 0.75);
        let placing = |axis: &str, offset| Placing {
            from: css(shape, &format!("mso-position-{axis}-relative")),
            align: css(shape, &format!("mso-position-{axis}")),
            offset,
        };
        let (across, down) = (placing("horizontal", bounds.x0), placing("vertical", bounds.y0));
        let position = self.place(across, down, bounds.size(), top, column);
        let height = i64::from(css(shape, "z-index").parse::<i32>().unwrap_or(0));
        let level = (if height < 0 { height } else { height + 1 }, 0);
        (Position { level, ..position }, css(shape, "position") == "absolute")
    }

    fn legacy(
        &mut self,
        shape: Node<'p>,
        position: Position,
        covers: bool,
        mut scope: Scope<'p>,
    ) -> Result<(), ReadError> {
        let hidden = css(shape, "visibility") == "hidden" || css(shape, "display") == "none";
        scope.veil = scope.veil.or(hidden.then_some(HiddenReason::NotDisplayed.into()));
        self.flow.set_aside(shape.get("alt"), HiddenReason::AlternativeText)?;
        if shape.is("v:group") {
            let (origin, size) =
                (pair(shape.get("coordorigin"), 0.0), pair(shape.get("coordsize"), 1000.0));
            let outer = position.bounds;
            let to_page = Affine::translate(outer.origin().to_vec2())
                * Affine::scale_non_uniform(
                    outer.width() / size.x.max(1.0),
                    outer.height() / size.y.max(1.0),
                )
                * Affine::translate(-origin.to_vec2());
            for (index, child) in shape
                .children()
                .filter(|it| it.name().starts_with("v:") && !it.is("v:shapetype"))
                .enumerate()
            {
                let bounds = to_page.transform_rect_bbox(legacy_bounds(child, 1.0));
                let level = (position.level.0, position.level.1 + index + 1);
                self.legacy(child, Position { bounds, level, ..position }, covers, scope)?;
            }
            return Ok(());
        }
        let is_square =
            shape.is("v:rect") || shape.is("v:roundrect") || shape.get("type").ends_with("t202");
        let core = if is_square && css(shape, "rotation").is_empty() {
            position.bounds
        } else {
            Rect::ZERO
        };
        let layer = Layer { position, core, fill: legacy_fill(shape, scope.part), covers };
        if let Some(text) = shape.child("v:textpath").attribute("string") {
            let view =
                self.pages.view(position.bounds, &Column::boxed(position, Paint::Clear, true));
            let edge = if shape.flag("stroked") == Some(false) {
                Paint::Clear
            } else {
                legacy_colour(shape.get("strokecolor")).unwrap_or(Paint::BLACK)
            };
            let points = position
                .bounds
                .height()
                .min(position.bounds.width() * 2.0 / text.len().max(1) as f64)
                as f32;
            let ink =
                Ink { fill: Some(layer.fill.paint(self.parts)), edge, points, ..Ink::default() };
            let reason = view.concealed.or(ink.conceals(text, &view.behind));
            return self.flow.text(scope.kind, text, scope.veil.or(reason.map(Veil::from)));
        }
        if scope.veil.is_none()
            && (position.level != BODY_LEVEL || !shape.child("v:imagedata").exists())
        {
            self.pages.add(layer);
        }
        let frame = shape.child("v:textbox");
        let grows = css(frame, "mso-fit-shape-to-text").starts_with('t')
            || css(shape, "mso-wrap-style") == "none"
            || [css(frame, "layout-flow"), css(frame, "mso-next-textbox")] != [""; 2]
            || css(shape, "height").is_empty();
        self.text_box(
            frame.child("w:txbxContent"),
            layer,
            grows,
            position.level == BODY_LEVEL,
            scope,
        )
    }
}

/// One declaration of a VML element's `style`.
fn css<'p>(node: Node<'p>, name: &str) -> &'p str {
    let mut declarations = node.get("style").rsplit(';').filter_map(|it| it.split_once(':'));
    declarations.find(|(key, _)| key.trim().eq_ignore_ascii_case(name)).map_or("", |it| it.1.trim())
}

fn pair(text: &str, usual: f64) -> Point {
    let (x, y) = text.split_once(',').unwrap_or((text, ""));
    Point::new(points(x, 1.0).unwrap_or(usual), points(y, 1.0).unwrap_or(usual))
}

fn legacy_bounds(shape: Node<'_>, unit: f64) -> Rect {
    let length = |name| points(css(shape, name), unit).unwrap_or(0.0);
    let origin = (length("left") + length("margin-left"), length("top") + length("margin-top"));
    Rect::from_origin_size(origin, (length("width"), length("height")))
}

/// Such as `#4f81bd [3204]` or `white`.
fn legacy_colour(text: &str) -> Option<Paint> {
    named_colour(text.split_whitespace().next()?).map(Paint::solid)
}

pub(super) fn legacy_fill<'p>(shape: Node<'p>, part: &'p Part) -> Fill<'p> {
    let fill = shape.child("v:fill");
    let opacity = fill.get("opacity");
    let opacity = opacity
        .strip_suffix('f')
        .map_or(share(opacity, 1.0), |it| share(it, 65_536.0))
        .unwrap_or(1.0);
    if let Some(id) = shape.child("v:imagedata").attribute("r:id").or(fill.attribute("r:id")) {
        return Fill::Picture { name: part.target(id), opacity };
    }
    if shape.flag("filled") == Some(false) || fill.flag("on") == Some(false) || shape.is("v:line") {
        return Fill::default();
    }
    let first = legacy_colour(fill.attribute("color").unwrap_or(shape.get("fillcolor")))
        .unwrap_or(Paint::WHITE);
    let second = fill
        .get("type")
        .starts_with("gradient")
        .then(|| legacy_colour(fill.get("color2")).unwrap_or(Paint::WHITE));
    Fill::Paint(Paint::blend([first].into_iter().chain(second)).faded(opacity))
}
