//! Moves boxes to where their style puts them, and finds the text that ends up out of sight.

use std::rc::Rc;

use kurbo::{Rect, Vec2};

use super::css::length::{Length, WINDOW_WIDTH};
use super::effects::NARROWEST_OPENING;
use super::flow::{self, Geometry};
use super::overlap::Overlaps;
use super::page::{BoxId, Page, PerBox, Run, WINDOW};
use super::style::{Margin, Overflow, Position, Style};
use crate::HiddenReason;

/// How far off a rough position may be, in pixels.
const ROUGHNESS: f64 = 600.0;

/// Nobody scrolls across this many empty pixels to a box that was put beyond them.
const WIDEST_GAP: f64 = 4000.0;

const FAR: f64 = f64::INFINITY;

/// The part of the page in which something can be seen, by scrolling if need be.
#[derive(Clone, Copy, PartialEq)]
struct Opening {
    rect: Rect,
    /// What is in it may stand this much further right and down than was estimated.
    slack: f64,
    /// What text outside it is.
    reason: HiddenReason,
    shut: bool,
}

impl Opening {
    fn shows(&self, rect: Rect) -> bool {
        let margin = f64::from(NARROWEST_OPENING) / 2.0;
        !self.shut
            && rect.x0 + margin < self.rect.x1
            && rect.y0 + margin < self.rect.y1
            && rect.x1 + self.slack - margin > self.rect.x0
            && rect.y1 + self.slack - margin > self.rect.y0
    }

    /// Where the words start that surely lie beyond the right or bottom edge.
    fn cut(&self, run: &Run<'_>, rect: Rect, style: &Style) -> Option<usize> {
        let leeway = f64::from(style.text.font_size) * 2.0;
        let across =
            if style.text.aligned { 1.0 } else { (self.rect.x1 + leeway - rect.x0) / rect.width() };
        let share = across.min((self.rect.y1 + leeway - rect.y0) / rect.height());
        let share =
            Some(share).filter(|share| *share < 1.0 && self.reason == HiddenReason::Clipped)?;
        let shown = run.text.floor_char_boundary((run.text.len() as f64 * share) as usize);
        Some(shown + run.text.get(shown..)?.find(char::is_whitespace)?)
    }
}

/// Where a box ends up.
pub struct Placed {
    shift: Vec2,
    /// Where its content can be seen. Most boxes share their container's.
    opening: Rc<Opening>,
    /// The nearest box, from itself outwards, that was moved out of its turn.
    pub mover: BoxId,
    /// Its background is not out of sight.
    pub in_sight: bool,
}

/// Marks each run that is off the page, clipped, covered, or lost against what is behind it.
pub fn judge(page: &mut Page<'_>) {
    let (mut geometries, mut spots) = flow::estimate(page);
    let mut boxes = PerBox(Vec::with_capacity(geometries.0.len()));
    boxes.0.push(window());
    for id in 1..geometries.0.len() {
        boxes.0.push(place(page, &boxes, &mut geometries, id));
    }
    let mut runs = std::mem::take(&mut page.runs);
    let is_drawn = |run: &Run<'_>| run.hidden.is_none() && !run.text.trim_ascii().is_empty();
    let overlaps = Overlaps::new(page, &boxes, &geometries);
    for (run, spot) in runs.iter_mut().zip(&mut spots).filter(|(run, _)| is_drawn(run)) {
        let Placed { opening, shift, .. } = &boxes[run.within];
        spot.rect = spot.rect + *shift;
        run.hidden = if opening.shows(spot.rect) {
            overlaps.why_lost(run.within, *spot)
        } else {
            Some(opening.reason)
        };
        run.clipped_from = opening.cut(run, spot.rect, &page.boxes[run.within].look.style);
    }
    let is_far_down = |placed: &Placed| placed.shift.y > WIDEST_GAP;
    if boxes.0.iter().any(is_far_down) {
        let mut drawn: Vec<_> = runs.iter_mut().zip(&spots).filter(|it| is_drawn(it.0)).collect();
        drawn.sort_by(|(_, a), (_, b)| a.rect.y0.total_cmp(&b.rect.y0));
        let mut bottom: f64 = 0.0;
        for (run, spot) in drawn {
            if spot.rect.y0 > bottom + WIDEST_GAP && is_far_down(&boxes[run.within]) {
                run.hidden = Some(HiddenReason::OffPage);
            } else {
                bottom = bottom.max(spot.rect.y1);
            }
        }
    }
    page.runs = runs;
}

fn window() -> Placed {
    let rect = Rect::new(0.0, 0.0, f64::from(WINDOW_WIDTH) + WIDEST_GAP / 2.0, FAR);
    let opening = Opening { rect, slack: 0.0, reason: HiddenReason::OffPage, shut: false };
    Placed { shift: Vec2::ZERO, opening: opening.into(), mover: WINDOW, in_sight: true }
}

fn place(
    page: &Page<'_>,
    boxes: &PerBox<Placed>,
    geometries: &mut PerBox<Geometry>,
    id: BoxId,
) -> Placed {
    let (this, mut geometry) = (&page.boxes[id], geometries[id]);
    let (outer, container) = (&boxes[geometry.container].opening, geometries[geometry.container]);
    let (style, parent) = (&this.look.style, &boxes[this.parent]);
    let unmoved = geometry.rect.origin();
    geometry.rect = geometry.rect + parent.shift;
    let mut opening = **outer;
    if style.position == Position::Fixed && geometry.container == WINDOW {
        opening.rect = container.rect;
    }
    if style.position != Position::Static {
        offset(page, id, &mut geometry, &container);
    }
    let transform = if this.look.boxed { style.whole_transform() } else { Default::default() };
    let [across, down] = transform.shift;
    let size = geometry.rect.size();
    geometry.rect = geometry.rect + Vec2::new(of(across, size.width), of(down, size.height));
    if geometry.rough || !transform.only_shifts() {
        opening.slack = ROUGHNESS;
    }
    if !transform.only_shifts() && opening.shows(geometry.rect) {
        // What is inside it no longer stands in the page's own units.
        opening.rect = Rect::new(-WIDEST_GAP, -WIDEST_GAP, FAR, FAR);
    }
    let shift = geometry.rect.origin() - unmoved;
    let moved = style.is_out_of_flow()
        || geometry.overlaps
        || style.z_index.is_some_and(|z_index| z_index < 0)
        || (shift - parent.shift).hypot() > 0.5;
    let inner = if this.look.boxed { clip(page, id, &geometry, opening) } else { opening };
    let shared = [Some(outer), boxes.0.last().map(|last| &last.opening)];
    let shared = shared.into_iter().flatten().find(|other| ***other == inner);
    geometries[id] = geometry;
    Placed {
        shift,
        opening: shared.map_or_else(|| inner.into(), Rc::clone),
        mover: if moved { id } else { parent.mover },
        in_sight: opening.shows(geometry.rect) || geometry.unsized_picture && !opening.shut,
    }
}

/// Applies `top`, `right`, `bottom` and `left`.
fn offset(page: &Page<'_>, id: BoxId, geometry: &mut Geometry, container: &Geometry) {
    let style = &page.boxes[id].look.style;
    let (within, rect) = (container.rect, &mut geometry.rect);
    let across = |side: Option<Length>| side.map(|side| of(side, within.width()));
    let down = |side: Option<Length>| side.map(|side| of(side, within.height()));
    let (left, right) = (across(style.inset.left), across(style.inset.right));
    let (top, bottom) = (down(style.inset.top), down(style.inset.bottom));
    if !style.is_out_of_flow() {
        let towards =
            |start: Option<f64>, end: Option<f64>| start.or(end.map(|end| -end)).unwrap_or(0.0);
        *rect = *rect + Vec2::new(towards(left, right), towards(top, bottom));
        return;
    }
    if !page.boxes[geometry.container].look.boxed {
        // An inline container's width was not known when the flow came here.
        let between = left.zip(right).map(|(left, right)| within.width() - left - right);
        rect.x1 = rect.x0 + across(style.width.wanted).or(between).unwrap_or(rect.width());
    }
    let between = top.zip(bottom).map(|(top, bottom)| within.height() - top - bottom);
    let height = down(style.height.wanted).or(between).filter(|_| !geometry.sure_height);
    if let Some(height) = height {
        rect.y1 = rect.y0 + height.max(0.0);
        geometry.sure_height = container.sure_height;
        geometry.unsized_picture &= style.width.wanted.is_none();
    }
    let margin = |side: Margin| of(side.length, within.width());
    let x = match (left, right) {
        (Some(left), _) => within.x0 + left + margin(style.margin.left),
        (None, Some(right)) => within.x1 - right - margin(style.margin.right) - rect.width(),
        (None, None) => rect.x0,
    };
    let y = match (top, bottom) {
        (Some(top), _) => within.y0 + top + margin(style.margin.top),
        (None, Some(bottom)) => within.y1 - bottom - margin(style.margin.bottom) - rect.height(),
        (None, None) => rect.y0,
    };
    *rect = rect.with_origin((x, y));
    let needs_height = style.inset.top.map_or(bottom.is_some(), |top| top.share != 0.0);
    geometry.rough |= needs_height && !container.sure_height;
}

/// What is left of an opening inside a box that clips or scrolls.
fn clip(page: &Page<'_>, id: BoxId, geometry: &Geometry, outer: Opening) -> Opening {
    let this = &page.boxes[id];
    let style = &this.look.style;
    let (across, down) = match (style.width.overflow, style.height.overflow) {
        _ if style.contains_paint => (Overflow::Hidden, Overflow::Hidden),
        (Overflow::Visible, Overflow::Visible) => return outer,
        // The window takes these over, and scripts often let it scroll again.
        (Overflow::Hidden, _) if matches!(this.tag(), "html" | "body") => {
            let rect = Rect { x1: outer.rect.x1.min(WINDOW_WIDTH.into()), ..outer.rect };
            return Opening { rect, ..outer };
        }
        _ if matches!(this.tag(), "html" | "body") => return outer,
        both => both,
    };
    let own = geometry.rect;
    let narrow = |size: f64| size < f64::from(NARROWEST_OPENING);
    let sized_across =
        style.width.wanted.or(style.width.most).is_some_and(|width| narrow(of(width, 1000.0)));
    let has_flat_lines = narrow(of(style.text.line_height, style.text.font_size.into()));
    let shut = sized_across && narrow(own.width())
        || (geometry.sure_height || has_flat_lines) && narrow(own.height());
    let reachable = outer.shows(own.inflate(2.0, 2.0))
        || !geometry.sure_height && outer.shows(Rect { y1: FAR, ..own });
    let grown = style.width.wanted.is_none() && style.is_out_of_flow();
    let mut rect = Rect { x1: FAR, y1: FAR, ..own };
    if across == Overflow::Hidden && !grown {
        rect.x1 = own.x1.min(outer.rect.x1);
    }
    if down == Overflow::Hidden {
        rect.y1 = if geometry.sure_height { own.y1.min(outer.rect.y1) } else { outer.rect.y1 };
    }
    rect.x0 = rect.x0.max(outer.rect.x0 - outer.slack);
    rect.y0 = rect.y0.max(outer.rect.y0 - outer.slack);
    let reason = if reachable || shut { HiddenReason::Clipped } else { outer.reason };
    Opening { rect, slack: 0.0, reason, shut: shut || !reachable }
}

fn of(length: Length, whole: f64) -> f64 {
    length.of(whole as f32).into()
}
