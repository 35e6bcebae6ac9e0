//! Boxes that are painted over or under text that is not inside them.

use foldhash::HashMap;
use kurbo::Rect;

use super::flow::{Geometry, Spot};
use super::page::{BoxId, Page, PerBox, WINDOW};
use super::sight::Placed;
use super::style::{Position, Style};
use crate::HiddenReason;

/// Boxes are filed by the horizontal bands of the page that they touch or are near.
const BAND_PIXELS: f64 = 256.0;
const MOST_BANDS_A_BOX: i64 = 64;

/// These keep the time for one run of text bounded.
const MOST_BOXES_A_RUN: usize = 400;
const MOST_LEVELS: usize = 64;

/// Where a box comes in the painting order: its `z-index`, then its place in the source.
type Level = (i32, BoxId);

pub struct Overlaps<'p, 'a> {
    page: &'p Page<'a>,
    boxes: &'p PerBox<Placed>,
    geometries: &'p PerBox<Geometry>,
    bands: HashMap<i64, Vec<BoxId>>,
    /// Boxes that are too tall to file, or stay in the window while the page scrolls.
    everywhere: Vec<BoxId>,
}

#[derive(PartialEq)]
enum Reach {
    Misses,
    Perhaps,
    Whole,
}

impl<'p, 'a> Overlaps<'p, 'a> {
    pub fn new(
        page: &'p Page<'a>,
        boxes: &'p PerBox<Placed>,
        geometries: &'p PerBox<Geometry>,
    ) -> Self {
        let mut overlaps =
            Self { page, boxes, geometries, bands: HashMap::default(), everywhere: Vec::new() };
        if boxes.0.iter().all(|placed| placed.mover == WINDOW) {
            return overlaps;
        }
        for (id, (this, placed)) in page.boxes.0.iter().zip(&boxes.0).enumerate() {
            if !placed.in_sight
                || !this.look.paint.has_background()
                || matches!(this.tag(), "html" | "body")
            {
                continue;
            }
            let (first, last) =
                (band(geometries[id].rect.y0) - 1, band(geometries[id].rect.y1) + 1);
            if last - first > MOST_BANDS_A_BOX || this.look.style.position == Position::Fixed {
                overlaps.everywhere.push(id);
            } else {
                (first..=last).for_each(|band| overlaps.bands.entry(band).or_default().push(id));
            }
        }
        overlaps
    }

    /// Why text that is drawn at `spot`, directly inside the box `within`, cannot be made out.
    pub fn why_lost(&self, within: BoxId, spot: Spot) -> Option<HiddenReason> {
        let paint = &self.page.boxes[within].look.paint;
        let near = self.bands.get(&band(spot.rect.center().y)).into_iter().flatten();
        let mut topmost: Option<(Option<Level>, bool)> = None;
        let mut perhaps_legible = false;
        let left_behind = self.background_left_behind(within, spot);
        let backdrop = left_behind.map_or(&paint.backdrop, |id| {
            &self.page.boxes[self.page.boxes[id].parent].look.paint.backdrop
        });
        let stands_out = left_behind.map_or(paint.stands_out, |_| paint.legible_on(backdrop));
        for &other in self.everywhere.iter().rev().chain(near.rev()).take(MOST_BOXES_A_RUN) {
            if self.boxes[other].mover == self.boxes[within].mover {
                continue;
            }
            let reach = self.reach(other, within, spot);
            if reach == Reach::Misses {
                continue;
            }
            let other_paint = &self.page.boxes[other].look.paint;
            let ((text_level, backed), (level, _)) =
                (self.level(within, other), self.level(other, within));
            let surrounds = self.page.holds(other, within);
            let on_top = match (level, text_level) {
                (Some(level), Some(text_level)) => level > text_level,
                (Some((z_index, _)), None) => z_index >= 0,
                (None, Some((z_index, _))) => {
                    z_index < 0 && !(surrounds && stacks(&self.page.boxes[other].look.style))
                }
                (None, None) => false,
            };
            if on_top && reach == Reach::Whole && other_paint.is_opaque() {
                return Some(HiddenReason::Covered);
            } else if on_top || surrounds || backed {
                continue;
            }
            let legible = paint.legible_on(&other_paint.laid_over(backdrop));
            if reach == Reach::Perhaps || !other_paint.is_opaque() {
                perhaps_legible |= legible;
            } else if topmost.is_none_or(|(top, _)| level > top) {
                topmost = Some((level, legible));
            }
        }
        let legible = perhaps_legible || topmost.map_or(stands_out, |(_, legible)| legible);
        (!legible).then_some(HiddenReason::LowContrast)
    }

    /// The nearest ancestor with a background, if the text was surely moved clear of it.
    fn background_left_behind(&self, within: BoxId, spot: Spot) -> Option<BoxId> {
        let mover = Some(self.boxes[within].mover)
            .filter(|id| *id != WINDOW && !self.geometries[*id].rough)?;
        let id =
            self.outwards(within).find(|id| self.page.boxes[*id].look.paint.has_background())?;
        let geometry = &self.geometries[id];
        let is_clear = geometry.sure_height
            && geometry.stretch == spot.stretch
            && !geometry.rect.overlaps(spot.rect);
        (is_clear && id < mover && !matches!(self.page.boxes[id].tag(), "html" | "body"))
            .then_some(id)
    }

    fn outwards(&self, id: BoxId) -> impl Iterator<Item = BoxId> {
        std::iter::successors(Some(id), |id| Some(self.page.boxes[*id].parent)).take(MOST_LEVELS)
    }

    /// How much of the text at `spot` the box `other` shares its place with.
    fn reach(&self, other: BoxId, within: BoxId, spot: Spot) -> Reach {
        let geometry = &self.geometries[other];
        let style = &self.page.boxes[other].look.style;
        let container = self.geometries[geometry.container].rect;
        let pinned = style.position == Position::Fixed && geometry.container == WINDOW;
        let fills_container = style.is_out_of_flow()
            && self.page.holds(geometry.container, within)
            && covers(geometry.rect, container)
            && (style.height.wanted.is_none_or(|height| height.share > 0.0)
                || self.geometries[geometry.container].sure_height);
        // The ends of a line are the least sure part of the estimate.
        let core = spot.rect.inflate(-spot.rect.width() * 0.05, -spot.rect.height() * 0.15);
        if fills_container && (pinned || geometry.container != WINDOW && covers(container, core)) {
            return Reach::Whole;
        }
        let (cover, item) = (&self.page.boxes[other], &self.page.boxes[self.boxes[within].mover]);
        let fills_cell =
            cover.last == other && style.width.wanted.or(style.height.wanted).is_none();
        if fills_cell
            && cover.parent == item.parent
            && style.grid_cell.is_some()
            && style.grid_cell == item.look.style.grid_cell
        {
            return Reach::Whole;
        }
        let sure = |id: BoxId| !self.geometries[self.boxes[id].mover].rough;
        if geometry.stretch == spot.stretch
            && !geometry.unsized_picture
            && sure(other)
            && sure(within)
        {
            let scrolls_clear = pinned && geometry.rect.y0 > 0.0;
            return match geometry.rect.overlaps(core) {
                true if covers(geometry.rect, core) && !scrolls_clear => Reach::Whole,
                true => Reach::Perhaps,
                false => Reach::Misses,
            };
        }
        let roams_over = |moved: BoxId, still: BoxId| {
            let mover = self.boxes[moved].mover;
            mover != WINDOW && self.page.holds(self.geometries[mover].container, still)
        };
        if roams_over(other, within) || roams_over(within, other) {
            Reach::Perhaps
        } else {
            Reach::Misses
        }
    }

    /// Where `id` is painted within the nearest box that also holds `other`: `None` is in its turn.
    /// Also whether an opaque background of its own lies between the two.
    fn level(&self, id: BoxId, other: BoxId) -> (Option<Level>, bool) {
        let (mut level, mut backed) = (None, false);
        for id in self.outwards(id).take_while(|id| !self.page.holds(*id, other)) {
            let look = &self.page.boxes[id].look;
            backed |= look.paint.is_opaque();
            if stacks(&look.style) {
                level = Some((look.style.z_index.unwrap_or(0), id));
            } else if look.style.position != Position::Static || look.style.grid_cell.is_some() {
                level = level.or(Some((0, id)));
            }
        }
        (level, backed)
    }
}

/// Whether all that is inside a box is painted together: a stacking context.
fn stacks(style: &Style) -> bool {
    style.z_index.is_some() && (style.position != Position::Static || style.grid_cell.is_some())
        || style.position == Position::Fixed
        || style.isolates
        || style.transparency > 0.0
        || style.filter != Default::default()
        || style.whole_transform() != Default::default()
}

fn covers(outer: Rect, inner: Rect) -> bool {
    outer.inflate(0.5, 0.5).contains_rect(inner)
}

fn band(y: f64) -> i64 {
    (y / BAND_PIXELS).clamp(-1e9, 1e9) as i64
}
