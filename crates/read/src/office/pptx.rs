//! PowerPoint presentations.

use foldhash::{HashMap, HashSet};
use kurbo::Rect;

use super::drawing::{EMU, Palette, Shape, Source, Stage, flatten, placeholder};
use super::flow::{Flow, Veil};
use super::paint::{Paint, points};
use super::parts::{Part, Parts, unless_damaged};
use super::unused;
use super::xml::Node;
use crate::format::FileType;
use crate::{BlockKind, Context, Document, Format, HiddenReason, Place, ReadError};

pub(crate) const PPTX: FileType = FileType {
    name: "a PowerPoint presentation",
    extensions: "pptx pptm ppsx potx",
    media_types: "application/vnd.openxmlformats-officedocument.presentationml.presentation",
    shapes: &[crate::shape::Shape::Zip],
    is_data: false,
    read,
};

fn read(bytes: &[u8], context: &Context<'_>) -> Result<Document, ReadError> {
    let parts = Parts::open(bytes, context)?;
    let mut document = Document::new(Format::Pptx);
    let presentation = parts.get(&parts.main_part(&mut document)?)?;
    if !presentation.root().is("p:presentation") {
        return Err(ReadError::damaged("its main part is not a presentation"));
    }
    let slides = presentation.root().child("p:sldIdLst").all("p:sldId");
    let count = slides.clone().count();
    context.spend_pages(count as u64)?;
    document.pages = Some(count as u32);

    let mut authors = HashMap::default();
    for kind in ["commentAuthors", "authors"] {
        let listed = parts.related(presentation, kind)?.root().children();
        authors.extend(listed.map(|author| (author.get("id"), author.get("name"))));
    }
    let mut deck =
        Deck { parts: &parts, presentation, authors, templates_read: HashSet::default() };
    let mut flow = Flow::new(document, context);
    for (slide, number) in slides.zip(1..) {
        flow.place = Place::Slide(number);
        if unless_damaged(deck.slide(slide.get("r:id"), &mut flow))?.is_none() {
            flow.damaged_here();
        }
    }
    unused::set_aside(&parts, &mut flow.document)?;
    Ok(flow.document)
}

struct Deck<'p> {
    parts: &'p Parts<'p>,
    presentation: &'p Part,
    authors: HashMap<&'p str, &'p str>,
    /// The layouts and masters whose own text has been read, which every slide would repeat.
    templates_read: HashSet<&'p str>,
}

fn shape_tree(part: &Part) -> Node<'_> {
    part.root().child("p:cSld").child("p:spTree")
}

impl<'p> Deck<'p> {
    fn slide(&mut self, id: &str, flow: &mut Flow<'_>) -> Result<(), ReadError> {
        let parts = self.parts;
        let slide = parts.follow(self.presentation, id)?;
        slide.root().present().ok_or(ReadError::damaged("a slide is missing"))?;
        let (layout_name, layout) =
            (slide.target_of("slideLayout"), parts.related(slide, "slideLayout")?);
        let (master_name, master) =
            (layout.target_of("slideMaster"), parts.related(layout, "slideMaster")?);
        let remapped =
            |part: &'p Part| part.root().child("p:clrMapOvr").child("a:overrideClrMapping");
        let map = remapped(slide).or(remapped(layout)).or(master.root().child("p:clrMap"));
        let palette = Palette::new(parts.related(master, "theme")?, map);
        let skipped = slide.root().flag("show") == Some(false);

        let mut shapes = Vec::new();
        let mut to_read = Vec::new();
        let shows_template = |part: &Part| part.root().flag("showMasterSp") != Some(false);
        let templates = [
            (master_name, master, shows_template(slide) && shows_template(layout)),
            (layout_name, layout, shows_template(slide)),
        ];
        for (name, part, shown) in templates {
            let source = Source { part, palette, templates: Default::default() };
            let is_new = shown && !skipped && self.templates_read.insert(name);
            for shape in flatten(shape_tree(part), source, None) {
                if shown && !placeholder(shape.node).exists() {
                    to_read.extend(is_new.then_some((shapes.len(), BlockKind::Furniture)));
                    shapes.push(shape);
                } else if is_new {
                    let prompts = shape.node.words();
                    for prompt in prompts.lines().filter(|it| unused::is_unusual_prompt(it)) {
                        flow.set_aside(prompt, HiddenReason::UnusedPart)?;
                    }
                }
            }
        }
        let source = Source { part: slide, palette, templates: [layout, master].map(shape_tree) };
        for shape in flatten(shape_tree(slide), source, None) {
            to_read.push((shapes.len(), kind_of(&shape)));
            shapes.push(shape);
        }
        // Otherwise in paint order, which is the order in which a screen reader speaks a slide.
        to_read.sort_by_key(|(_, kind)| {
            (*kind != BlockKind::Heading(1), *kind == BlockKind::Furniture)
        });

        let passing = animated(slide.root());
        let canvas =
            Stage::canvas_of(&shapes, |shape| !passing.contains(shape.identity().get("id")));
        let background =
            [slide, layout, master].into_iter().find_map(|part| self.background(part, palette));
        let root = self.presentation.root();
        let side = |name, usual| points(root.child("p:sldSz").get(name), EMU).unwrap_or(usual);
        let stage = Stage {
            page: Rect::new(0.0, 0.0, side("cx", 720.0), side("cy", 540.0)),
            veil: skipped.then_some(HiddenReason::HiddenSlide.into()),
            master_styles: master.root().child("p:txStyles"),
            default_style: root.child("p:defaultTextStyle"),
            table_styles: parts.related(self.presentation, "tableStyles")?.root(),
            ..Stage::new(parts, &canvas, vec![background.unwrap_or_default().over(Paint::WHITE)])
        };
        for (index, kind) in to_read {
            shapes.get(index).into_iter().try_for_each(|it| stage.read(it, index, kind, flow))?;
        }
        self.notes_and_comments(slide, flow)
    }

    fn background(&self, part: &'p Part, palette: Palette<'p>) -> Option<Paint> {
        let background = part.root().child("p:cSld").child("p:bg");
        let own = palette.fill_in(background.child("p:bgPr"), part);
        own.map(|fill| fill.paint(self.parts))
            .or_else(|| palette.theme_fill(background.child("p:bgRef")))
    }

    fn notes_and_comments(&self, slide: &'p Part, flow: &mut Flow<'_>) -> Result<(), ReadError> {
        for shape in shape_tree(self.parts.related(slide, "notesSlide")?).children() {
            if !matches!(placeholder(shape).get("type"), "sldNum" | "dt") {
                flow.set_aside(&shape.words(), HiddenReason::SpeakerNotes)?;
            }
        }
        for name in slide.targets_of("comments") {
            let all = self.parts.get(name)?.root().descendants();
            for comment in all.filter(|node| matches!(node.local_name(), "cm" | "reply")) {
                let author = self.authors.get(comment.get("authorId")).copied();
                let date = comment.attribute("dt").or(comment.attribute("created"));
                let text =
                    comment.child("p:text").text().to_owned() + &comment.child("?:txBody").words();
                flow.set_aside(&text, Veil { reason: HiddenReason::Comment, author, date })?;
            }
        }
        Ok(())
    }
}

fn kind_of(shape: &Shape<'_>) -> BlockKind {
    match placeholder(shape.node).get("type") {
        "title" | "ctrTitle" => BlockKind::Heading(1),
        "dt" | "ftr" | "sldNum" | "hdr" => BlockKind::Furniture,
        _ => BlockKind::Paragraph,
    }
}

/// The ids of the shapes that enter, leave or move during the show, and so cover nothing for good.
fn animated(slide: Node<'_>) -> HashSet<&str> {
    let effects = slide.child("p:timing").find_all("p:cTn");
    let effects = effects.filter(|it| matches!(it.get("presetClass"), "entr" | "exit" | "path"));
    let mut ids: HashSet<_> = effects.map(|effect| effect.find("p:spTgt").get("spid")).collect();
    for group in slide.find_all("p:grpSp") {
        if ids.contains(group.find("p:cNvPr").get("id")) {
            ids.extend(group.find_all("p:cNvPr").map(|member| member.get("id")));
        }
    }
    ids
}
