//! A chart, as its titles and a table of what it plots.

use std::collections::{BTreeMap, BTreeSet};

use super::text::Body;
use super::{Source, Stage, flatten};
use crate::office::flow::{Flow, Grid};
use crate::office::paint::Ink;
use crate::office::workbook::plotted_value;
use crate::office::xml::Node;
use crate::{BlockKind, Cell, HiddenReason, ReadError};

type Points = BTreeMap<u32, String>;

impl<'p> Stage<'_, 'p> {
    pub(super) fn chart(
        &self,
        link: Node<'p>,
        source: Source<'p>,
        flow: &mut Flow<'_>,
    ) -> Result<(), ReadError> {
        let part = self.parts.follow(source.part, link.get("r:id"))?;
        let source = Source { part, templates: Default::default(), ..source };
        let space = part.root();
        let chart = space.child("c:chart").or(space.child("cx:chart"));
        let plot = chart.child("c:plotArea");
        let paint = |node: Node<'_>| source.palette.paint_in(node.child("c:spPr"));
        let ground = paint(space).unwrap_or_default();
        let axes = || plot.children().filter(|it| it.name().ends_with("Ax"));
        let is_on = |node: Node<'_>, name| {
            node.child(name).present().is_some_and(|it| it.flag("val") != Some(false))
        };

        let titles = std::iter::once(chart).chain(axes()).map(|owner| owner.child("c:title"));
        for title in titles.chain(chart.find_all("cx:title")) {
            let text = title.first();
            let ground = paint(title).unwrap_or_default().over(ground);
            let rich = title.find("c:rich").or(title.find("cx:rich"));
            self.label(rich, source, Some(ground), flow)?;
            if !rich.exists() {
                let linked = text.find("c:v").or(text.find("cx:v")).text();
                flow.text(BlockKind::Paragraph, linked, self.veil)?;
            }
        }
        for label in plot.find_all("c:dLbl").filter(|label| !is_on(*label, "c:delete")) {
            self.label(label.child("c:tx").child("c:rich"), source, None, flow)?;
        }

        // A name is seen only if a legend, an axis or a label draws it legibly.
        let draws = |owner: Node<'p>| {
            let ink = Ink {
                ground: paint(owner).unwrap_or_default().over(ground),
                ..Body::label_ink(owner.child("c:txPr").or(space.child("c:txPr")), source.palette)
            };
            owner.exists() && ink.conceals("name", &self.background).is_none()
        };
        let labelled =
            |name| plot.descendants().any(|it| it.is(name) && it.flag("val") != Some(false));
        let series: Vec<_> = plot.children().flat_map(|kind| kind.all("c:ser")).collect();
        let listed = plot.child("c:dTable").exists() || draws(chart.child("c:legend"));
        let is_title = series.len() == 1
            && !is_on(chart, "c:autoTitleDeleted")
            && !chart.child("c:title").child("c:tx").exists();
        let names_seen = listed || is_title || labelled("c:showSerName");
        let on_axis = axes()
            .filter(|axis| !axis.is("c:valAx") || plot.all("c:valAx").count() > 1)
            .any(|axis| {
                !is_on(axis, "c:delete")
                    && axis.child("c:tickLblPos").get("val") != "none"
                    && draws(axis)
            });
        let categories_seen = on_axis || listed || labelled("c:showCatName");
        self.plotted(&series, names_seen, categories_seen, flow)?;

        let drawing = self.parts.related(part, "chartUserShapes")?;
        for anchor in drawing.root().children() {
            for shape in flatten(anchor, Source { part: drawing, ..source }, None) {
                let veil = self.veil.or(shape.hidden.then_some(HiddenReason::NotDisplayed.into()));
                let ground = shape.fill.paint(self.parts).over(ground);
                Stage { veil, ..self.clone() }.label(
                    shape.node.child("p:txBody"),
                    source,
                    Some(ground),
                    flow,
                )?;
            }
        }
        Ok(())
    }

    fn plotted(
        &self,
        series: &[Node<'p>],
        names_seen: bool,
        categories_seen: bool,
        flow: &mut Flow<'_>,
    ) -> Result<(), ReadError> {
        let of = |series: Node<'p>, [usual, scattered]: [&str; 2]| {
            points(series.child(usual).or(series.child(scattered)))
        };
        let mut categories =
            series.first().map(|it| of(*it, ["c:cat", "c:xVal"])).unwrap_or_default();
        let mut names: Vec<_> =
            series.iter().map(|it| it.child("c:tx").find("c:v").text().to_owned()).collect();
        let mut columns: Vec<_> = series.iter().map(|it| of(*it, ["c:val", "c:yVal"])).collect();
        let unseen = self.veil.unwrap_or(HiddenReason::NotDisplayed.into());
        if self.veil.is_some() || !names_seen {
            flow.set_aside(&std::mem::take(&mut names).join("\n"), unseen)?;
        }
        if self.veil.is_some() || !categories_seen {
            let all: Vec<_> = std::mem::take(&mut categories).into_values().collect();
            flow.set_aside(&all.join("\n"), unseen)?;
        }
        // A value is drawn as a length, so words in its place show as nothing.
        for column in &mut columns {
            column.retain(|_, value| {
                !value.contains(char::is_alphabetic) || value.parse::<f64>().is_ok()
            });
        }
        if self.veil.is_some() {
            return Ok(());
        }
        columns.insert(0, categories);
        let mut grid = Grid::new("", flow);
        if !names.is_empty() {
            grid.push(Cell::default());
            names.iter().for_each(|name| grid.push(Cell::text(name)));
            grid.end_row(true, flow)?;
        }
        for index in columns.iter().flat_map(Points::keys).collect::<BTreeSet<_>>() {
            columns.iter().for_each(|it| grid.push(Cell::text(it.get(index).map_or("", |it| it))));
            grid.end_row(false, flow)?;
        }
        // As lines, so that a chart's copy of the figures is no second table to query.
        flow.lines_of(grid)
    }
}

/// The values that the chart has saved, by their index.
fn points(data: Node<'_>) -> Points {
    let format = data.find("c:formatCode").present().map(Node::text);
    let count = data.find("c:ptCount").number("val").unwrap_or(u32::MAX);
    let mut points = Points::new();
    for point in data.find_all("c:pt") {
        let Some(index) = point.number("idx").filter(|index| *index < count) else { continue };
        let text = point.child("c:v").text();
        let shown = format.zip(text.parse().ok()).map(|(code, value)| plotted_value(value, code));
        let entry = points.entry(index).or_default();
        if !entry.is_empty() {
            entry.push(' ');
        }
        entry.push_str(shown.as_deref().unwrap_or(text));
    }
    points
}
