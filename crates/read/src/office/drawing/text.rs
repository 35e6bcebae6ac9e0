//! The text of a shape: its inherited look, and where its paragraphs fall.

use kurbo::{Affine, Rect};

use super::shape::rectangle;
use super::{EMU, Palette, Shape, Source, Stage, placeholder};
use crate::office::canvas::{Align, Extent, View};
use crate::office::equation::office_math;
use crate::office::flow::{Flow, Line, Veil};
use crate::office::numerals;
use crate::office::paint::{Ink, Paint, is_dingbat_font, points, share};
use crate::office::xml::Node;
use crate::{BlockKind, HiddenReason, ReadError};

/// A text body, and all that it inherits from.
pub(super) struct Body<'p> {
    pub node: Node<'p>,
    pub palette: Palette<'p>,
    /// The shape's own list styles, nearest first.
    pub near_styles: Vec<Node<'p>>,
    /// The colour from a shape or table style, which comes before `far_styles`.
    pub colour: Option<Paint>,
    pub far_styles: Vec<Node<'p>>,
    pub font_scale: f32,
    /// The fill of the shape or cell.
    pub ground: Paint,
}

/// One paragraph, with its properties from nearest to furthest.
struct Paragraph<'p> {
    node: Node<'p>,
    depth: u8,
    properties: Vec<Node<'p>>,
    near_count: usize,
}

impl<'p> Stage<'_, 'p> {
    pub(super) fn text_of(
        &self,
        shape: &Shape<'p>,
        index: usize,
        kind: BlockKind,
        flow: &mut Flow<'_>,
    ) -> Result<(), ReadError> {
        let Some(node) = shape.node.child("p:txBody").present() else { return Ok(()) };
        if !node.descendants().any(|it| matches!(it.name(), "a:t" | "m:t")) {
            return Ok(());
        }
        let [layout, master] = shape.inherits.map(|it| it.child("p:txBody"));
        let frames = [node, layout, master].map(|body| body.child("a:bodyPr"));
        let setting = |name| frames.iter().find_map(|frame| frame.attribute(name));
        let master_style = match placeholder(shape.node).present().map(|it| it.get("type")) {
            None => "",
            Some("title" | "ctrTitle") => "p:titleStyle",
            Some("dt" | "ftr" | "sldNum" | "hdr") => "p:otherStyle",
            Some(_) => "p:bodyStyle",
        };
        let palette = shape.source.palette;
        let autofit = node.child("a:bodyPr").child("a:normAutofit");
        let body = Body {
            node,
            palette,
            near_styles: [node, layout, master].map(|it| it.child("a:lstStyle")).into(),
            colour: palette.colour_in(shape.node.child("p:style").child("a:fontRef")),
            far_styles: vec![self.master_styles.child(master_style), self.default_style],
            font_scale: share(autofit.get("fontScale"), 100_000.0).unwrap_or(1.0),
            ground: Paint::Clear,
        };

        let inset = |name, usual| setting(name).and_then(|it| points(it, EMU)).unwrap_or(usual);
        let (area, to_page) = text_area(shape);
        let (left, top) = (area.x0 + inset("lIns", 7.2), area.y0 + inset("tIns", 3.6));
        let area = Rect::new(left, top, area.x1 - inset("rIns", 7.2), area.y1 - inset("bIns", 3.6));
        let wraps = setting("wrap") != Some("none");
        let mut boxes = body.lay_out(area, wraps, Align::named(setting("anchor").unwrap_or("t")));
        // Turned, warped or in columns, or shrunk anew to fit, the text may be anywhere in its shape.
        let roams = setting("vert").is_some_and(|it| it != "horz")
            || setting("numCol").is_some_and(|it| it != "1")
            || setting("rot").is_some_and(|it| it != "0");
        let shrinks = autofit.exists() && boxes.last().is_some_and(|it| it.y1 > area.y1);
        if roams || shrinks {
            boxes.fill(area.abs());
        }
        let clips = matches!(setting("vertOverflow"), Some("clip" | "ellipsis"));
        let mut views = boxes.into_iter().map(|bounds| {
            let mut view = self.view(to_page.transform_rect_bbox(bounds), index);
            let height = shape.size.height;
            if clips && (height.min(shape.size.width) < 3.0 || bounds.y0 > height * 1.5 + 12.0) {
                view.concealed = Some(HiddenReason::Clipped);
            }
            view
        });
        body.read(&mut views, self.veil, kind, flow)
    }

    /// Reads a text body that has no place of its own, such as a chart's title.
    pub(super) fn label(
        &self,
        node: Node<'p>,
        source: Source<'p>,
        ground: Option<Paint>,
        flow: &mut Flow<'_>,
    ) -> Result<(), ReadError> {
        let behind = ground.map_or(vec![Paint::Varied { opaque: true }], |ground| {
            self.background.iter().map(|below| ground.over(*below)).collect()
        });
        let mut views = std::iter::repeat_with(|| View { concealed: None, behind: behind.clone() });
        Body::plain(node, source.palette).read(&mut views, self.veil, BlockKind::Paragraph, flow)
    }
}

/// A diagram's shape may hold its text in a box of its own.
fn text_area(shape: &Shape<'_>) -> (Rect, Affine) {
    let bounds = |node: Node<'_>| rectangle(node.child("a:off"), node.child("a:ext"));
    let Some(own) = shape.node.child("p:txXfrm").present().map(bounds) else {
        return (shape.size.to_rect(), shape.to_page);
    };
    let outer = bounds(shape.node.child("p:spPr").child("a:xfrm"));
    (own, Affine::translate(shape.bounds().center() - outer.center()))
}

impl<'p> Body<'p> {
    pub fn plain(node: Node<'p>, palette: Palette<'p>) -> Self {
        Self {
            node,
            palette,
            near_styles: vec![node.child("a:lstStyle")],
            colour: None,
            far_styles: Vec::new(),
            font_scale: 1.0,
            ground: Paint::Clear,
        }
    }

    /// The ink that a chart's `c:txPr` gives to labels.
    pub fn label_ink(properties: Node<'p>, palette: Palette<'p>) -> Ink {
        let body = Self::plain(properties, palette);
        let first = body.paragraphs().next();
        first.map(|paragraph| body.ink(&paragraph, Node::default())).unwrap_or_default()
    }

    fn paragraphs(&self) -> impl Iterator<Item = Paragraph<'p>> {
        self.node.all("a:p").map(|node| {
            let own = node.child("a:pPr");
            let depth = own.number::<u8>("lvl").unwrap_or(0).min(8);
            let level = format!("a:lvl{}pPr", depth + 1);
            let styles = self.near_styles.iter().chain(&self.far_styles);
            let properties = std::iter::once(own).chain(styles.map(|style| style.child(&level)));
            let near_count = self.near_styles.len() + 1;
            Paragraph { node, depth, properties: properties.collect(), near_count }
        })
    }

    fn ink(&self, paragraph: &Paragraph<'p>, run: Node<'p>) -> Ink {
        let own = run.child("a:rPr");
        let inherited = paragraph.properties.iter().map(|it| it.child("a:defRPr"));
        let chain: Vec<_> = std::iter::once(own).chain(inherited).collect();
        let element =
            |name| chain.iter().find_map(|it| it.child(name).present()).unwrap_or_default();
        let number = |name| chain.iter().find_map(|it| it.number::<f32>(name));
        let (near, far) = chain.split_at(chain.len().min(paragraph.near_count + 1));
        let paint = |nodes: &[Node<'_>]| nodes.iter().find_map(|it| self.palette.paint_in(*it));
        let link = own.child("a:hlinkClick").present().filter(|it| !it.child("a:extLst").exists());
        let fill = link
            .and_then(|_| self.palette.scheme("hlink").map(Paint::solid))
            .or_else(|| paint(near).or(self.colour).or_else(|| paint(far)))
            .or_else(|| self.palette.scheme("tx1").map(Paint::solid));
        let effect = element("a:effectLst").children().find_map(|it| self.palette.colour_in(it));
        let outline = self.palette.paint_in(element("a:ln")).filter(|it| *it != Paint::Clear);
        let highlight = self.palette.colour_in(element("a:highlight")).unwrap_or_default();
        Ink {
            fill,
            edge: outline
                .or(effect.filter(|_| fill.is_some_and(Paint::is_opaque)))
                .unwrap_or_default(),
            ground: highlight.over(self.ground),
            points: number("sz").map_or(18.0, |size| size / 100.0) * self.font_scale,
            stretch: 1.0,
            spacing: number("spc").map_or(0.0, |spacing| spacing / 100.0),
            dingbats: is_dingbat_font(element("a:latin").get("typeface")),
        }
    }

    /// The box of each paragraph.
    fn lay_out(&self, area: Rect, wraps: bool, anchor: Align) -> Vec<Rect> {
        let mut bottom = 0.0;
        let place = |paragraph: Paragraph<'p>| {
            let margin = paragraph.setting("marL").and_then(|it| points(it, EMU)).unwrap_or(0.0);
            let column = area.width() - margin;
            let mut extent = Extent::new(if wraps { column } else { f64::MAX });
            for run in paragraph.node.children().filter(|run| !run.is("a:pPr")) {
                let text = if run.is("a:br") { "\n" } else { run.child("a:t").text() };
                if !text.is_empty() {
                    extent.add(text, self.ink(&paragraph, run).points);
                }
            }
            if extent.points == 0.0 {
                let mark = paragraph.node.child("a:endParaRPr").number::<f32>("sz");
                let usual = || self.ink(&paragraph, Node::default()).points;
                extent.add("", mark.map_or_else(usual, |size| size / 100.0));
            }
            let line = extent.line_height();
            let top = bottom
                + paragraph.spacing("a:spcBef", line).filter(|_| bottom > 0.0).unwrap_or(0.0);
            let height = extent.lines() * paragraph.spacing("a:lnSpc", line).unwrap_or(line);
            bottom = top + height + paragraph.spacing("a:spcAft", line).unwrap_or(0.0);
            let align = Align::named(paragraph.setting("algn").unwrap_or_default());
            let left = area.x0 + margin + align.offset(column - extent.width());
            Rect::from_origin_size((left, top), (extent.width(), height))
        };
        let boxes: Vec<_> = self.paragraphs().map(place).collect();
        let shift = kurbo::Vec2::new(0.0, area.y0 + anchor.offset(area.height() - bottom));
        boxes.into_iter().map(|bounds| bounds + shift).collect()
    }

    /// Reads each paragraph as its view leaves it.
    pub fn read(
        &self,
        views: &mut dyn Iterator<Item = View>,
        veil: Option<Veil<'p>>,
        kind: BlockKind,
        flow: &mut Flow<'_>,
    ) -> Result<(), ReadError> {
        let mut counters = Vec::new();
        for (paragraph, view) in self.paragraphs().zip(views) {
            let veil = veil.or(view.concealed.map(Veil::from));
            let judge = |run, text: &str| {
                veil.or_else(|| {
                    self.ink(&paragraph, run).conceals(text, &view.behind).map(Veil::from)
                })
            };
            let mut line = Line::default();
            for run in paragraph.node.children() {
                match run.name() {
                    "a:r" | "a:fld" => {
                        let text = run.child("a:t").text();
                        line.push(text, judge(run, text));
                        let tooltip = run.child("a:rPr").child("a:hlinkClick").get("tooltip");
                        line.attach(tooltip, HiddenReason::AlternativeText);
                    }
                    "a:br" => line.push("\n", None),
                    "a14:m" => {
                        let equation = office_math(run, &mut |run| {
                            let veil = judge(run, &run.words());
                            veil.inspect(|veil| line.attach(&run.words(), *veil));
                            if veil.is_some() { String::new() } else { run.words() }
                        });
                        line.push(&equation, veil);
                    }
                    _ => {}
                }
            }
            let mut kind = kind;
            if kind == BlockKind::Paragraph
                && !line.seen.trim().is_empty()
                && let Some(label) = paragraph.bullet(&mut counters)
            {
                line.seen.insert_str(0, &label);
                kind = BlockKind::ListItem(paragraph.depth);
            }
            flow.line(kind, line)?;
        }
        Ok(())
    }
}

impl<'p> Paragraph<'p> {
    fn setting(&self, name: &str) -> Option<&'p str> {
        self.properties.iter().find_map(|it| it.attribute(name))
    }

    fn spacing(&self, name: &str, line: f64) -> Option<f64> {
        let spacing = self.properties.iter().find_map(|it| it.child(name).present())?.first();
        let value = spacing.get("val");
        if spacing.is("a:spcPts") {
            points(value, 0.01)
        } else {
            Some(f64::from(share(value, 100_000.0)?) * line)
        }
    }

    /// What stands before a list item: its number, or nothing for a plain bullet.
    fn bullet(&self, counters: &mut Vec<u32>) -> Option<String> {
        let is_bullet = |it: &Node<'_>| {
            matches!(it.name(), "a:buNone" | "a:buChar" | "a:buBlip" | "a:buAutoNum")
        };
        let bullet =
            self.properties.iter().flat_map(|it| it.children()).find(is_bullet).unwrap_or_default();
        counters.resize(usize::from(self.depth) + 1, 0);
        let count = counters.last_mut()?;
        *count = if bullet.is("a:buAutoNum") { *count + 1 } else { 0 };
        if *count == 0 {
            return (bullet.exists() && !bullet.is("a:buNone")).then(String::new);
        }
        let style = bullet.get("type");
        let start = bullet.number::<u16>("startAt").unwrap_or(1);
        let number = numerals::write(u32::from(start) + *count - 1, style);
        Some(match style {
            _ if style.ends_with("ParenBoth") => format!("({number}) "),
            _ if style.ends_with("ParenR") => format!("{number}) "),
            _ if style.ends_with("Plain") => format!("{number} "),
            _ => format!("{number}. "),
        })
    }
}
