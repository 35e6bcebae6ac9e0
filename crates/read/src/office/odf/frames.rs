//! OpenDocument's frames, shapes, formulas and charts.

use kurbo::{Rect, Size};

use super::{Look, Scope, Styles, Walk, words};
use crate::office::canvas::{Align, Layer, Position};
use crate::office::equation::math_ml;
use crate::office::flow::{Line, Veil};
use crate::office::page::Column;
use crate::office::paint::points;
use crate::office::parts::{resolve, unless_damaged};
use crate::office::picture::Fill;
use crate::office::xml::Node;
use crate::{HiddenReason, ReadError};

impl<'p> Walk<'_, 'p> {
    /// Reads a shape whose paragraph starts at `top`.
    pub fn shape(
        &mut self,
        node: Node<'p>,
        top: f64,
        mut scope: Scope<'p>,
    ) -> Result<(), ReadError> {
        let hidden = matches!(node.get("draw:display"), "none" | "printer");
        scope.veil = scope.veil.or(hidden.then_some(HiddenReason::NotDisplayed.into()));
        match node.name() {
            "draw:g" | "draw:a" => {
                return node.children().try_for_each(|it| self.shape(it, top, scope));
            }
            "svg:title" | "svg:desc" => {
                return self.flow.set_aside(node.text(), HiddenReason::AlternativeText);
            }
            _ => {}
        }
        let style = scope.styles.chain("graphic", node.get("draw:style-name"));
        let text_box = node.child("draw:text-box");
        let length = |name| points(node.get(name), 1.0);
        let least = |name| points(text_box.get(name), 1.0).map(|it| it.max(12.0));
        let width = length("svg:width").or(least("fo:min-width")).unwrap_or(scope.column.width);
        let size =
            Size::new(width, length("svg:height").or(least("fo:min-height")).unwrap_or(12.0));
        let floats = node.get("text:anchor-type") != "as-char";
        let on_page =
            |name| floats && (style.get(name) == "page" || node.get("text:anchor-type") == "page");
        let (left, room) = if on_page("style:horizontal-rel") {
            (0.0, self.pages.paper.size.width)
        } else {
            (scope.column.left, scope.column.width)
        };
        let across = length("svg:x")
            .unwrap_or(Align::named(style.get("style:horizontal-pos")).offset(room - width));
        let (top, after_text) = if on_page("style:vertical-rel") {
            (self.pages.sheet_top(), 0.0)
        } else {
            (top, self.pages.after_text(&scope.column))
        };
        let origin = if floats {
            (left + across, top + length("svg:y").unwrap_or(0.0))
        } else {
            (left, top)
        };
        let height = i64::from(node.number::<u32>("draw:z-index").unwrap_or(0)) + 1;
        let level = (
            if style.get("style:run-through") == "background" {
                height - (1 << 33)
            } else {
                height
            },
            0,
        );
        let position = Position { bounds: Rect::from_origin_size(origin, size), level, after_text };

        let picture = node.child("draw:image").attribute("xlink:href");
        let fill = match picture.filter(|_| !node.child("draw:object").exists()) {
            Some(name) => Fill::Picture { name, opacity: 1.0 },
            None if node.is("draw:frame") => {
                scope.styles.fill(&scope.styles.lineage("graphic", node.get("draw:style-name")))
            }
            None => scope.styles.fill(&style),
        };
        let is_square = matches!(node.name(), "draw:frame" | "draw:rect")
            || node.child("draw:enhanced-geometry").get("draw:type").ends_with("rectangle");
        let core = if is_square && node.attribute("draw:transform").is_none() {
            position.bounds
        } else {
            Rect::ZERO
        };
        if floats && scope.veil.is_none() {
            self.pages.add(Layer {
                position,
                core,
                fill,
                covers: style.get("style:wrap") == "run-through",
            });
        }
        let grows = !text_box.exists()
            || length("svg:height").is_none()
            || least("fo:min-height").is_some()
            || style.get("draw:auto-grow-height") == "true";
        let column =
            Column::boxed(position, fill.paint(self.parts).over(scope.column.ground), grows);
        let resume_at = std::mem::replace(&mut self.pages.y, position.bounds.y0);
        let inner = Scope { column, list: ("", 0), ..scope };
        for child in node.children() {
            match child.name() {
                "draw:text-box" => self.blocks(child, inner)?,
                "draw:object" => self.object(child, inner)?,
                "svg:title" | "svg:desc" => self.shape(child, top, scope)?,
                _ if node.is("draw:frame") => {}
                _ => self.block(child, inner)?,
            }
        }
        self.pages.y = if floats { resume_at } else { resume_at.max(position.bounds.y1) };
        Ok(())
    }

    /// An embedded formula, or an embedded chart's titles and figures.
    fn object(&mut self, object: Node<'p>, scope: Scope<'p>) -> Result<(), ReadError> {
        let name = resolve("", &format!("{}/content.xml", object.get("xlink:href")));
        let Some(part) = unless_damaged(self.parts.get(&name))?.filter(|_| name != "content.xml")
        else {
            return Ok(());
        };
        let view = self.pages.view(self.pages.next_line(&scope.column), &scope.column);
        let veil = scope.veil.or(view.concealed.map(Veil::from));
        if part.root().is("math:math") {
            return self.flow.text(scope.kind, &math_ml(part.root()), veil);
        }
        let styles = Styles::new(Node::default(), part.root());
        for title in part
            .root()
            .descendants()
            .filter(|it| matches!(it.name(), "chart:title" | "chart:subtitle"))
        {
            let (text, look) = (
                words(title),
                styles.chain("chart", title.get("chart:style-name")).look(Look::default()),
            );
            self.flow.text(
                scope.kind,
                &text,
                veil.or(look.ink.conceals(&text, &view.behind).map(Veil::from)),
            )?;
        }
        // A name is seen only if the legend or an axis draws it legibly.
        let unless_drawn = |owner: Node<'p>| {
            let look = styles.chain("chart", owner.get("chart:style-name")).look(Look::default());
            let absent = (!owner.exists()).then_some(HiddenReason::NotDisplayed);
            veil.or(absent.or(look.ink.conceals("name", &view.behind)).map(Veil::from))
        };
        let legend = part.root().find("chart:legend");
        let axis =
            part.root().find_all("chart:axis").find(|it| it.child("chart:categories").exists());
        let (names, categories) = (unless_drawn(legend), unless_drawn(axis.unwrap_or(legend)));
        for (index, row) in part.root().find_all("table:table-row").enumerate() {
            let mut line = Line::default();
            for (column, cell) in row.children().enumerate() {
                let value = cell.number::<f64>("office:value").filter(|it| it.is_finite());
                let (text, veil) = match (index, column, value) {
                    (_, _, Some(value)) => (value.to_string(), veil),
                    (0, 1.., _) => (cell.child("text:p").text().into(), names),
                    (1.., 0, _) => (cell.child("text:p").text().into(), categories),
                    _ => (String::new(), veil),
                };
                line.push(&(text + "\t"), veil);
            }
            self.flow.line(scope.kind, line)?;
        }
        Ok(())
    }
}
