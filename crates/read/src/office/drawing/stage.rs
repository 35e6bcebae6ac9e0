//! Reads shapes where they are drawn: on a slide, on a sheet, or inside a frame.

use kurbo::{Affine, Rect};

use super::{Shape, Source, flatten};
use crate::office::canvas::{Canvas, Position, View};
use crate::office::flow::{Flow, Veil};
use crate::office::paint::Paint;
use crate::office::parts::{Parts, unless_damaged};
use crate::office::xml::Node;
use crate::{BlockKind, HiddenReason, ReadError};

/// All that surrounds some shapes.
#[derive(Clone)]
pub(in crate::office) struct Stage<'s, 'p> {
    pub parts: &'p Parts<'p>,
    pub canvas: &'s Canvas<'p>,
    pub page: Rect,
    pub background: Vec<Paint>,
    /// Hides everything, as on a skipped slide.
    pub veil: Option<Veil<'p>>,
    /// The master's `p:txStyles`.
    pub master_styles: Node<'p>,
    /// The presentation's `p:defaultTextStyle`.
    pub default_style: Node<'p>,
    pub table_styles: Node<'p>,
    /// Whether this is the inside of a diagram or a chart, where no further one is drawn.
    pub nested: bool,
}

impl<'s, 'p> Stage<'s, 'p> {
    /// A stage without edges or styles.
    pub fn new(parts: &'p Parts<'p>, canvas: &'s Canvas<'p>, background: Vec<Paint>) -> Self {
        Self {
            parts,
            canvas,
            page: Rect::new(-1e9, -1e9, 1e9, 1e9),
            background,
            veil: None,
            master_styles: Node::default(),
            default_style: Node::default(),
            table_styles: Node::default(),
            nested: false,
        }
    }

    /// A canvas on which each shape's level is its index.
    pub fn canvas_of(shapes: &[Shape<'p>], covers: impl Fn(&Shape<'p>) -> bool) -> Canvas<'p> {
        let layer = |(index, shape): (usize, &Shape<'p>)| {
            shape.layer(Position { level: (0, index), ..Position::default() }, covers(shape))
        };
        Canvas::new(shapes.iter().enumerate().map(layer).collect())
    }

    /// What becomes of text in `bounds` that belongs to the shape of this index.
    pub(super) fn view(&self, bounds: Rect, index: usize) -> View {
        let position = Position { bounds, level: (0, index), after_text: 0.0 };
        self.canvas.view(position, self.page, self.background.clone(), self.parts)
    }

    pub fn read(
        &self,
        shape: &Shape<'p>,
        index: usize,
        kind: BlockKind,
        flow: &mut Flow<'_>,
    ) -> Result<(), ReadError> {
        let hidden = shape.hidden.then_some(HiddenReason::NotDisplayed.into());
        let stage = Self { veil: self.veil.or(hidden), ..self.clone() };
        stage.text_of(shape, index, kind, flow)?;
        let content = shape.node.child("a:graphic").child("a:graphicData").first();
        if content.is("a:tbl") {
            stage.table(content, shape, index, flow)?;
        } else if content.exists() && !self.nested {
            let View { concealed, behind } = self.view(shape.bounds(), index);
            let veil = stage.veil.or(concealed.map(Veil::from));
            Self { veil, background: behind, ..stage }.graphic(
                content,
                shape.source,
                shape.bounds(),
                flow,
            )?;
        }
        shape
            .descriptions()
            .iter()
            .try_for_each(|it| flow.set_aside(it, HiddenReason::AlternativeText))
    }

    /// Reads the chart or diagram that `content` links to, drawn in `frame`.
    pub fn graphic(
        &self,
        content: Node<'p>,
        source: Source<'p>,
        frame: Rect,
        flow: &mut Flow<'_>,
    ) -> Result<(), ReadError> {
        let speck = frame.width().min(frame.height()) < 8.0;
        let veil = self.veil.or(speck.then_some(HiddenReason::TooSmall.into()));
        let stage = Self { veil, nested: true, ..self.clone() };
        let read = match content.name() {
            "c:chart" | "cx:chart" => stage.chart(content, source, flow),
            "dgm:relIds" => stage.diagram(content, source, frame, flow),
            _ => Ok(()),
        };
        if unless_damaged(read)?.is_none() {
            flow.damaged_here();
        }
        Ok(())
    }

    /// SmartArt is saved twice: as data, and as the shapes that were last drawn from it.
    fn diagram(
        &self,
        links: Node<'p>,
        source: Source<'p>,
        frame: Rect,
        flow: &mut Flow<'_>,
    ) -> Result<(), ReadError> {
        let data = self.parts.follow(source.part, links.get("r:dm"))?.root();
        let drawing = self.parts.follow(source.part, data.find("p:dataModelExt").get("relId"))?;
        let source = Source { part: drawing, templates: Default::default(), ..source };
        let mut shapes = flatten(drawing.root().child("p:spTree"), source, None);
        let points = data.child("dgm:ptLst").children().map(|point| point.child("dgm:t"));
        if shapes.is_empty() {
            return points.into_iter().try_for_each(|text| self.label(text, source, None, flow));
        }
        for shape in &mut shapes {
            shape.to_page = Affine::translate(frame.origin().to_vec2()) * shape.to_page;
        }
        let canvas = Stage::canvas_of(&shapes, |_| false);
        let stage = Stage { canvas: &canvas, ..self.clone() };
        for (index, shape) in shapes.iter().enumerate() {
            stage.read(shape, index, BlockKind::Paragraph, flow)?;
        }
        let drawn = drawing.root().words();
        let drawn: foldhash::HashSet<_> = drawn.lines().map(str::trim).collect();
        for text in points.map(Node::words) {
            for line in text.lines().filter(|line| !drawn.contains(line.trim())) {
                flow.set_aside(line, HiddenReason::UnusedPart)?;
            }
        }
        Ok(())
    }
}
