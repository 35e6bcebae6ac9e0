//! Whether a glyph is seen, as far as the order of painting tells without rendering.

use kurbo::Rect;

use super::geometry::{Bands, Lies, bounds, share_in};
use super::scene::{Body, Glyph, Ink, Pen, Run, Scene, Shape};
use crate::HiddenReason;
use crate::colour::{Rgb, SMALLEST_LEGIBLE_POINTS};

/// With this share of a glyph's box in question, rendering has to decide.
const DOUBTFUL_SHARE: f64 = 0.3;

/// With less of it inside the clip, a glyph cannot be made out.
const SMALLEST_LEGIBLE_SHARE: f64 = 0.4;

/// With more shapes than this around a glyph, rendering is the quicker way.
const MOST_TRACED_SHAPES: usize = 500;

/// Condensed type stays legible at this share of the smallest height.
const NARROWEST: f64 = 0.6;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Seen,
    Hidden(HiddenReason),
    /// Hidden for this reason, unless rendering shows it.
    Doubt(HiddenReason),
    /// Not painted, but lying on a picture that may show the same words.
    Layer,
}

/// A verdict for each glyph of the scene. `unit` is the size of the page's unit, in points.
pub fn judge(scene: &Scene, unit: f64) -> Vec<Verdict> {
    let bands = Bands::new(scene.shapes.iter().map(|shape| shape.rect));
    let mut verdicts = Vec::with_capacity(scene.glyphs.len());
    for run in &scene.runs {
        let glyphs = scene.glyphs_of(&run.glyphs);
        let whole = bounds(glyphs.iter().map(|glyph| glyph.rect));
        let own = run.shapes_below..run.shapes_below + run.own_shapes;
        let near = bands.touching(whole).into_iter().filter(|index| !own.contains(index));
        let near: Vec<_> =
            near.filter_map(|index| Some((scene.shapes.get(index)?, index < own.start))).collect();
        // Most text lies on one plain background, and then one verdict serves the whole run.
        let uniform = run.clip.rect.contains_rect(whole)
            && run.clip.holds(whole) == Lies::Inside
            && near.iter().all(|(shape, _)| lies_on(shape, whole) != Lies::Across);
        let shared = uniform.then(|| placed(run, whole, &near, scene.page));
        let small = is_too_small(glyphs, unit);
        verdicts.extend(glyphs.iter().map(|glyph| {
            if let Some(reason) = run.withheld {
                return Verdict::Hidden(reason);
            }
            match shared.unwrap_or_else(|| placed(run, glyph.rect, &near, scene.page)) {
                Verdict::Hidden(HiddenReason::OffPage) => Verdict::Hidden(HiddenReason::OffPage),
                _ if small => Verdict::Hidden(HiddenReason::TooSmall),
                Verdict::Layer => Verdict::Layer,
                _ if glyph.letter.is_blank() => unpainted(&near, HiddenReason::NotDisplayed),
                _ if glyph.letter.coloured => Verdict::Doubt(HiddenReason::LowContrast),
                verdict => verdict,
            }
        }));
    }
    verdicts
}

/// The size of a run's type. A font may draw far larger or smaller than its em, so ink counts too.
pub fn type_size(glyphs: &[Glyph]) -> f64 {
    let em = glyphs.first().map_or(0.0, |glyph| glyph.em().1);
    let letters = glyphs.iter().filter(|glyph| glyph.letter.is_alphanumeric);
    let tallest =
        letters.filter_map(|glyph| glyph.letter.ink).map(|ink| ink.height()).reduce(f64::max);
    match tallest.map(|height| height / super::fonts::EM) {
        // One flat stroke, as in the Chinese for "one", says nothing of the size.
        Some(height) if height > 1.6 || height < 0.25 && !is_flat(glyphs) => em * height / 0.7,
        _ => em,
    }
}

fn is_flat(glyphs: &[Glyph]) -> bool {
    let mut inks = glyphs.iter().filter_map(|glyph| glyph.letter.ink);
    inks.all(|ink| ink.width() > 1.5 * ink.height()) && glyphs.len() <= 3
}

fn is_too_small(glyphs: &[Glyph], unit: f64) -> bool {
    let Some((width, height)) = glyphs.first().map(Glyph::em) else { return false };
    let size = type_size(glyphs) * unit;
    let smallest = f64::from(SMALLEST_LEGIBLE_POINTS);
    size < smallest || size * width / height < NARROWEST * smallest || width < 0.15 * height
}

/// `near` holds the shapes around the text in the order of painting, and whether each is below it.
fn placed(run: &Run, rect: Rect, near: &[(&Shape, bool)], page: Rect) -> Verdict {
    if share_in(rect, page) < SMALLEST_LEGIBLE_SHARE && !page.contains(rect.center()) {
        return Verdict::Hidden(HiddenReason::OffPage);
    }
    let clipped = run.clip.holds(rect);
    let cut = !run.clip.rect.contains_rect(rect);
    if clipped == Lies::Outside || cut && share_in(rect, run.clip.rect) < SMALLEST_LEGIBLE_SHARE {
        return Verdict::Hidden(HiddenReason::Clipped);
    }
    match run.ink {
        _ if run.pen == Pen::Lifted => unpainted(near, HiddenReason::NotDisplayed),
        Ink::Flat { alpha: 0.0, .. } => unpainted(near, HiddenReason::Transparent),
        _ if near.len() > MOST_TRACED_SHAPES => Verdict::Doubt(HiddenReason::Covered),
        Ink::Flat { colour, alpha } => match painted(colour, alpha, rect, near) {
            Verdict::Seen if clipped == Lies::Across => Verdict::Doubt(HiddenReason::Clipped),
            verdict => verdict,
        },
        Ink::Picture | Ink::Mixed => Verdict::Doubt(HiddenReason::Transparent),
    }
}

fn unpainted(near: &[(&Shape, bool)], reason: HiddenReason) -> Verdict {
    let may_show_words = |shape: &Shape| {
        matches!(shape.body, Body::Filled(_))
            || !matches!(shape.ink, Ink::Flat { .. })
            || !shape.clip.areas.is_empty()
    };
    if near.iter().any(|(shape, _)| may_show_words(shape)) {
        Verdict::Layer
    } else {
        Verdict::Hidden(reason)
    }
}

/// Follows the colours of the text and of its background through all that is painted there.
fn painted(colour: Rgb, alpha: f32, rect: Rect, near: &[(&Shape, bool)]) -> Verdict {
    if near.is_empty() && alpha >= 1.0 && colour.0.iter().all(|channel| *channel < 0.5) {
        return Verdict::Seen;
    }
    let mut ground = Rgb::WHITE;
    let mut text = colour.over(ground, alpha);
    let mut reason =
        if alpha < 0.5 { HiddenReason::Transparent } else { HiddenReason::LowContrast };
    // The shares of the box where the text may be harder, or easier, to see than in the rest.
    let (mut worse, mut better) = (0.0, 0.0);
    for &(shape, is_below) in near {
        let lies = lies_on(shape, rect);
        if lies == Lies::Outside {
            continue;
        }
        let density = if let Body::Part(density) = shape.body { density } else { 1.0 };
        let share = share_in(rect, shape.rect) * density;
        let may_cover = !is_below && worse + share > DOUBTFUL_SHARE && text.legible_on(ground);
        let Ink::Flat { colour: paint, alpha: opacity } = shape.ink else {
            (worse, better) = (worse + share, better + share);
            reason = if may_cover { HiddenReason::Covered } else { reason };
            continue;
        };
        let new_ground = paint.over(ground, opacity);
        let new_text =
            if is_below { colour.over(new_ground, alpha) } else { paint.over(text, opacity) };
        if may_cover && !new_text.legible_on(new_ground) {
            reason = HiddenReason::Covered;
        }
        if lies == Lies::Inside {
            (ground, text) = (new_ground, new_text);
            if opacity >= 1.0 {
                (worse, better) = (0.0, 0.0);
            }
        } else if new_text.legible_on(new_ground) {
            better += share;
            // Veils that are harmless one by one add up.
            worse +=
                if is_below && opacity >= 1.0 { 0.0 } else { share * f64::from(opacity) / 4.0 };
        } else {
            worse += share;
        }
    }
    match text.legible_on(ground) {
        true if worse < DOUBTFUL_SHARE => Verdict::Seen,
        false if better < DOUBTFUL_SHARE => Verdict::Hidden(reason),
        _ => Verdict::Doubt(reason),
    }
}

fn lies_on(shape: &Shape, rect: Rect) -> Lies {
    if !shape.rect.overlaps(rect) {
        return Lies::Outside;
    }
    let in_box = if shape.rect.contains_rect(rect) { Lies::Inside } else { Lies::Across };
    let in_body = match &shape.body {
        Body::Whole => Lies::Inside,
        Body::Filled(area) => area.holds(rect),
        Body::Part(_) => Lies::Across,
    };
    in_box.max(in_body).max(shape.clip.holds(rect))
}
