//! An estimate of where boxes and text fall before anything is moved.
//!
//! There are no fonts or pictures here, so it errs one way: things are put no further right or down
//! than a browser puts them. Boxes that stand side by side all start at the same corner.

use kurbo::{Rect, Size};

use super::css::length::{Length, WINDOW_HEIGHT, WINDOW_WIDTH};
use super::page::{BoxId, Item, Page, PageBox, PerBox, Run, WINDOW};
use super::style::{Display, Extent, Position, Style};
use crate::HiddenReason;

/// The width of a narrow Latin letter, as a share of the font size.
const LETTER_WIDTH: f32 = 0.4;

/// After text of more lines than this, the estimate may be off by a line or more.
const MOST_SURE_LINES: f32 = 3.0;

/// Positions can be compared only within one stretch of the page. Each guess starts a new one.
pub type Stretch = u32;

#[derive(Clone, Copy, Default)]
pub struct Geometry {
    pub rect: Rect,
    pub stretch: Stretch,
    /// The box that its offsets count from.
    pub container: BoxId,
    /// It may stand further right or down within its parent.
    pub rough: bool,
    /// Its style sets its height, whatever is inside it.
    pub sure_height: bool,
    /// It is a picture or shape of unknown size.
    pub unsized_picture: bool,
    /// A negative margin pulls it over what came before.
    pub overlaps: bool,
}

#[derive(Clone, Copy)]
pub struct Spot {
    pub rect: Rect,
    pub stretch: Stretch,
}

/// A box that is being filled.
#[derive(Clone, Copy, Default)]
struct Filling {
    id: BoxId,
    left: f32,
    width: f32,
    height: Option<f32>,
    /// The top of the current line, where on it the next text starts, and its height.
    y: f32,
    pen: f32,
    line: f32,
    /// The margin below the last block, which has not been added to `y`.
    gap: f32,
    bottom: f32,
    widest: f32,
    /// Nothing is in it yet, and a first child's top margin passes through it.
    margin_passes: bool,
    outer_stretch: Stretch,
}

impl Filling {
    fn end_line(&mut self) {
        self.y += std::mem::take(&mut self.line);
        self.pen = 0.0;
        self.bottom = self.bottom.max(self.y);
    }
}

struct Flow<'p, 'a> {
    page: &'p Page<'a>,
    boxes: PerBox<Geometry>,
    /// For each box, the container of the absolute boxes in it, and of the fixed ones.
    containers: PerBox<(BoxId, BoxId)>,
    current: Filling,
    outer: Vec<Filling>,
    stretch: Stretch,
    stretches: Stretch,
}

/// The geometry of each box, and the spot of each run of text in order.
pub fn estimate(page: &Page<'_>) -> (PerBox<Geometry>, Vec<Spot>) {
    let count = page.boxes.0.len();
    let mut flow = Flow {
        page,
        boxes: PerBox(vec![Geometry::default(); count]),
        containers: PerBox(vec![(WINDOW, WINDOW); count]),
        current: Filling { width: WINDOW_WIDTH, height: Some(WINDOW_HEIGHT), ..Filling::default() },
        outer: Vec::new(),
        stretch: 0,
        stretches: 0,
    };
    flow.boxes[WINDOW].rect = rect(0.0, 0.0, WINDOW_WIDTH, WINDOW_HEIGHT);
    flow.boxes[WINDOW].sure_height = true;
    let (mut runs, mut spots) = (page.runs.iter(), Vec::with_capacity(page.runs.len()));
    for item in &page.items {
        match item {
            Item::Open(id) => flow.open(*id),
            Item::Close(id) => flow.close(*id),
            Item::Text => spots.extend(runs.next().map(|run| flow.write(run))),
            Item::LineBreak => {
                let style = &page.boxes[flow.current.id].look.style;
                flow.current.line = flow.current.line.max(line_height(style));
                flow.current.end_line();
            }
            Item::Aside => {}
        }
    }
    (flow.boxes, spots)
}

impl Flow<'_, '_> {
    fn guess(&mut self) {
        self.stretches += 1;
        self.stretch = self.stretches;
    }

    fn open(&mut self, id: BoxId) {
        let this = &self.page.boxes[id];
        let style = &this.look.style;
        let (absolute, fixed) = self.containers[this.parent];
        let transformed = this.look.boxed && style.whole_transform() != Default::default();
        self.containers[id] = match style.position {
            _ if transformed || style.contains_paint => (id, id),
            Position::Static => (absolute, fixed),
            _ => (id, fixed),
        };
        let container = match style.position {
            Position::Absolute => absolute,
            Position::Fixed => fixed,
            Position::Static | Position::Relative => this.parent,
        };
        self.boxes[id].container = container;
        if this.look.boxed {
            self.open_box(id, container);
        } else {
            let line = &mut self.current;
            line.pen += style.margin.left.length.of(line.width) + style.padding.left.of(line.width);
            self.boxes[id].rect = rect(line.left + line.pen, line.y + line.gap, 0.0, 0.0);
            self.boxes[id].stretch = self.stretch;
        }
    }

    fn open_box(&mut self, id: BoxId, container: BoxId) {
        let this = &self.page.boxes[id];
        let style = &this.look.style;
        let lifted = style.is_out_of_flow();
        let beside = !lifted && self.stands_beside(this);
        let outer_stretch = self.stretch;
        if lifted && style.inset.top.is_some() {
            self.stretch = self.boxes[container].stretch;
        } else if beside {
            self.guess();
        } else if !lifted && style.display != Display::None {
            self.current.end_line();
        }
        let room =
            if lifted { self.boxes[container].rect.width() as f32 } else { self.current.width };
        let (left, width) = self.across(style, room);
        let margin = style.margin.top.length.of(room);
        let mut top = self.current.y + self.current.gap + margin;
        if !lifted && !beside && margin >= 0.0 && self.current.gap >= 0.0 {
            top = self.current.y + self.current.gap.max(margin);
            if self.current.margin_passes {
                self.boxes[self.current.id].rect.y0 = top.into();
            }
        }
        let height = set_height(this, self.current.height.filter(|_| !lifted));
        self.boxes[id] = Geometry {
            rect: rect(left, top, width, 0.0),
            stretch: self.stretch,
            container,
            rough: beside || self.page.boxes[this.parent].look.style.lays_out_items(),
            sure_height: height.is_some(),
            unsized_picture: is_picture(this) && (height.is_none() || style.width.wanted.is_none()),
            overlaps: margin + self.current.gap.min(0.0) < 0.0 || style.grid_cell.is_some(),
        };
        let padding = &style.padding;
        let margin_passes = style.display == Display::Block
            && !(lifted || beside || this.parent == WINDOW)
            && padding.top == Length::ZERO
            && style.height.overflow == Default::default();
        let passed = if margin_passes { (top - self.current.y).max(0.0) } else { 0.0 };
        let inner_width = (width - padding.left.of(room) - padding.right.of(room)).max(0.0);
        let inner = Filling {
            id,
            left: left + padding.left.of(room),
            width: inner_width,
            height,
            y: top + padding.top.of(room) - passed,
            gap: passed,
            pen: style.text.indent.of(inner_width),
            bottom: top + padding.top.of(room),
            margin_passes,
            outer_stretch,
            ..Filling::default()
        };
        self.outer.push(std::mem::replace(&mut self.current, inner));
    }

    fn stands_beside(&self, this: &PageBox<'_>) -> bool {
        let (style, parent) = (&this.look.style, &self.page.boxes[this.parent].look.style);
        style.floats
            || matches!(style.display, Display::InlineBlock | Display::InlineFlex | Display::Cell)
            || parent.has_columns
            || parent.lays_out_items() && !parent.stacks_items
    }

    /// A box's left edge and width.
    fn across(&self, style: &Style, room: f32) -> (f32, f32) {
        let (mut left, right) =
            (style.margin.left.length.of(room), style.margin.right.length.of(room));
        if style.floats && left >= -room {
            // It moves back along a line of floats, whose length is not known.
            left = left.max(0.0);
        }
        let inset = |side: Option<Length>| {
            side.filter(|_| style.is_out_of_flow()).map_or(0.0, |s| s.of(room))
        };
        let padding = style.padding.left.of(room) + style.padding.right.of(room);
        let added = if style.sized_by_border { 0.0 } else { padding };
        let free = room - left - right - inset(style.inset.left) - inset(style.inset.right);
        let extent = if is_sizeable(style) { style.width } else { Extent::default() };
        let wanted =
            extent.wanted.map_or(free.max(room.min(100.0)) - added, |width| width.of(room));
        let width = (bounded(wanted, extent, Some(room)) + added).max(padding);
        if style.margin.left.auto && !style.is_out_of_flow() {
            left = (free - width).max(0.0) / if style.margin.right.auto { 2.0 } else { 1.0 };
        }
        (self.current.left + left, width)
    }

    fn close(&mut self, id: BoxId) {
        let this = &self.page.boxes[id];
        let style = &this.look.style;
        if !this.look.boxed {
            let (line, rect) = (&self.current, &mut self.boxes[id].rect);
            let wrapped = f64::from(line.y) > rect.y0;
            rect.x0 = if wrapped { line.left.into() } else { rect.x0 };
            rect.x1 = (line.left + if wrapped { line.width } else { line.pen }).into();
            rect.y1 = (line.y + line.line).into();
            return;
        }
        self.current.end_line();
        let inner = std::mem::replace(&mut self.current, self.outer.pop().unwrap_or_default());
        let room = self.current.width;
        let padding = style.padding.top.of(room) + style.padding.bottom.of(room);
        let added = if style.sized_by_border { 0.0 } else { padding };
        let geometry = &mut self.boxes[id];
        let filled = inner.bottom - geometry.rect.y0 as f32 + style.padding.bottom.of(room) - added;
        let extent = if is_sizeable(style) { style.height } else { Extent::default() };
        let height = bounded(inner.height.unwrap_or(filled), extent, self.current.height);
        geometry.sure_height |= height < filled;
        geometry.rect.y1 = geometry.rect.y0 + f64::from((height + added).max(padding));
        let stretched = style.inset.left.is_some() && style.inset.right.is_some();
        let (lifted, unsized_picture) = (style.is_out_of_flow(), geometry.unsized_picture);
        if lifted && style.width.wanted.is_none() && !stretched && !style.text.aligned {
            let width = geometry.rect.width() - f64::from((inner.width - inner.widest).max(0.0));
            geometry.rect = geometry.rect.with_size(Size::new(width, geometry.rect.height()));
        }
        let bottom = geometry.rect.y1 as f32;
        if lifted || style.display == Display::None {
            self.stretch = inner.outer_stretch;
            return;
        }
        let beside = self.stands_beside(this);
        let outer = &mut self.current;
        outer.margin_passes = false;
        outer.widest = outer.widest.max(inner.left - outer.left + inner.widest);
        outer.bottom = outer.bottom.max(bottom);
        if !beside {
            outer.y = bottom;
            let margin = style.margin.bottom.length.of(room);
            outer.gap =
                if inner.margin_passes || margin < 0.0 { margin } else { margin.max(inner.gap) };
        }
        if beside || unsized_picture {
            self.guess();
        }
    }

    fn write(&mut self, run: &Run<'_>) -> Spot {
        let style = &self.page.boxes[run.within].look.style;
        let (size, height) = (style.text.font_size, line_height(style));
        let line = &mut self.current;
        let text = if style.text.keeps_spaces { &run.text } else { run.text.trim_ascii() };
        let kept_breaks = if style.text.keeps_lines { text.matches('\n').count() } else { 0 };
        if kept_breaks > 0 {
            let rect = rect(
                line.left + line.pen.min(0.0),
                line.y + line.gap,
                line.width,
                kept_breaks as f32 * height + size,
            );
            line.y += std::mem::take(&mut line.gap) + kept_breaks as f32 * height;
            line.pen = 0.0;
            let spot = Spot { rect, stretch: self.stretch };
            self.guess();
            return spot;
        }
        if text.is_empty() || run.hidden == Some(HiddenReason::NotDisplayed) && style.text.visible {
            return Spot { rect: Rect::ZERO, stretch: self.stretch };
        }
        line.y += std::mem::take(&mut line.gap);
        line.margin_passes = false;
        let letters =
            if style.text.keeps_spaces { text.chars().count() } else { drawn_letters(text) };
        let length = letters as f32 * size * LETTER_WIDTH;
        let (start, top) = (line.pen, line.y + (height - size) / 2.0);
        let wraps = style.text.wraps && start + length > line.width && line.width >= size;
        let breaks = if wraps {
            ((start + length) / line.width).floor().min(letters as f32 / 4.0)
        } else {
            0.0
        };
        let (mut from, mut to) =
            if wraps { (start.min(0.0), line.width) } else { (start, start + length) };
        if style.text.aligned {
            (from, to) =
                (from.min(line.width - length).min(start), to + (line.width - length).max(0.0));
        }
        // A long line can be scrolled along, so its length alone takes nothing off the page.
        let furthest = start.max(line.width + size);
        line.pen = if wraps { (start + length) % line.width } else { furthest.min(start + length) };
        line.y += breaks * height;
        line.line = line.line.max(height);
        line.widest = line.widest.max(to);
        let spot = Spot {
            rect: rect(line.left + from, top, to - from, breaks * height + size),
            stretch: self.stretch,
        };
        if breaks >= MOST_SURE_LINES {
            self.guess();
        }
        spot
    }
}

fn drawn_letters(text: &str) -> usize {
    text.bytes().filter(|byte| *byte > b' ' && !(0x80..0xC0).contains(byte)).count() * 8 / 7
}

fn line_height(style: &Style) -> f32 {
    style.text.line_height.of(style.text.font_size)
}

/// Tables and their parts grow to fit their content, and flexible items to fit their container.
fn is_sizeable(style: &Style) -> bool {
    !style.grows && !matches!(style.display, Display::Table | Display::Row | Display::Cell)
}

fn is_picture(this: &PageBox<'_>) -> bool {
    matches!(
        this.tag(),
        "img"
            | "video"
            | "canvas"
            | "iframe"
            | "svg"
            | "image"
            | "path"
            | "circle"
            | "ellipse"
            | "polygon"
    )
}

/// The height that a box's style gives it, if that does not wait for its container's.
fn set_height(this: &PageBox<'_>, container: Option<f32>) -> Option<f32> {
    let style = &this.look.style;
    let wanted = style.height.wanted.or(style.contains_size.then_some(Length::ZERO));
    resolve(wanted.filter(|_| is_sizeable(style))?, container)
}

fn resolve(length: Length, whole: Option<f32>) -> Option<f32> {
    whole.or((length.share == 0.0).then_some(0.0)).map(|whole| length.of(whole))
}

fn bounded(size: f32, extent: Extent, whole: Option<f32>) -> f32 {
    let bound = |length: Option<Length>| resolve(length?, whole);
    size.min(bound(extent.most).unwrap_or(f32::MAX)).max(bound(extent.least).unwrap_or(0.0))
}

fn rect(left: f32, top: f32, width: f32, height: f32) -> Rect {
    Rect::new(left.into(), top.into(), (left + width).into(), (top + height).into())
}
