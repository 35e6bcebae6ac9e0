//! Joins glyphs into words, by where they stand.

use std::ops::Range;

use kurbo::{Affine, Point, Rect};
use unicode_normalization::UnicodeNormalization;

use super::fonts::EM;
use super::layout::{Word, upright};
use super::scene::{Glyph, Pen, Run, Scene};
use super::script::{combining, is_right_to_left, is_unspaced, reading_order};
use super::sight::{Verdict, type_size};
use crate::HiddenReason;

/// A gap of this many ems parts two words.
pub const WORD_GAP: f64 = 0.14;

/// A word, and how it is painted.
pub struct Drawn {
    pub word: Word,
    pub glyphs: Range<usize>,
    pub pen: Pen,
    /// The box of its ink, on the page.
    pub ink: Rect,
    pub verdict: Verdict,
}

/// A glyph on the page turned so that its line runs from left to right.
#[derive(Clone, Copy)]
struct Placed<'s> {
    glyph: &'s Glyph,
    index: usize,
    verdict: Verdict,
    pen: Pen,
    angle: i16,
    size: f64,
    start: f64,
    end: f64,
    baseline: f64,
}

/// The scene's words, in the order of painting.
pub fn gather(scene: &Scene, verdicts: &[Verdict]) -> Vec<Drawn> {
    let mut words = Vec::with_capacity(scene.glyphs.len() / 5);
    let mut open: Vec<Placed<'_>> = Vec::new();
    let mut span = (0.0, 0.0);
    let mut close = |open: &mut Vec<Placed<'_>>, spaced| {
        words.extend(word_of(open, spaced));
        open.clear();
    };
    let mut runs: Vec<&Run> = scene.runs.iter().collect();
    runs.dedup_by(|run, kept| {
        let is_seen = |run: &Run| verdicts.get(run.glyphs.start) == Some(&Verdict::Seen);
        // A later filling that is not seen may rub the first one out.
        let is_copy =
            (is_seen(run) || is_seen(kept) && run.pen != Pen::Fill) && repeats(scene, kept, run);
        if is_copy && is_seen(run) {
            *kept = *run;
        }
        is_copy
    });
    for run in runs {
        for placed in place(scene, run, verdicts) {
            if placed.glyph.letter.is_space {
                close(&mut open, true);
                continue;
            }
            if open.last().is_some_and(|last| !continues(last, span, &placed)) {
                close(&mut open, false);
            }
            span = match open.is_empty() {
                true => (placed.start, placed.end),
                false => (placed.start.min(span.0), placed.end.max(span.1)),
            };
            open.push(placed);
        }
    }
    close(&mut open, false);
    words
}

/// Whether `run` only paints `before` again, as an outline, a shadow or for a bold look.
fn repeats(scene: &Scene, before: &Run, run: &Run) -> bool {
    let (first, second) = (scene.glyphs_of(&before.glyphs), scene.glyphs_of(&run.glyphs));
    let same = |(a, b): (&Glyph, &Glyph)| {
        let shift = a.transform.translation() - b.transform.translation();
        shift.hypot2() < (0.1 * a.em().0).powi(2) && a.letter.text == b.letter.text
    };
    first.len() == second.len() && first.iter().zip(second).all(same)
}

fn place<'s>(
    scene: &'s Scene,
    run: &Run,
    verdicts: &'s [Verdict],
) -> impl Iterator<Item = Placed<'s>> {
    let glyphs = scene.glyphs_of(&run.glyphs);
    let vertical = run.vertical || is_stacked(scene, run);
    let [a, b, ..] = glyphs.first().map_or(Affine::IDENTITY, |glyph| glyph.transform).as_coeffs();
    let slope = if b == 0.0 && a > 0.0 { 0.0 } else { b.atan2(a).to_degrees() };
    let degrees = slope + if vertical { 90.0 } else { 0.0 };
    // A skewed scan's lines still belong together.
    let square = (degrees / 90.0).round() * 90.0;
    let angle = if (degrees - square).abs() < 6.0 { square } else { degrees.round() };
    let angle = angle.rem_euclid(360.0) as i16;
    let (turn, size, pen) = (upright(angle), type_size(glyphs), run.pen);
    let verdicts = verdicts.get(run.glyphs.clone()).unwrap_or_default();
    glyphs.iter().zip(verdicts).zip(run.glyphs.clone()).map(move |((glyph, &verdict), index)| {
        let (from, to) = match vertical {
            true => (Point::new(0.2 * EM, 0.88 * EM), Point::new(0.2 * EM, -0.12 * EM)),
            false => (Point::ZERO, Point::new(glyph.letter.advance, 0.0)),
        };
        let (from, to) = (turn * (glyph.transform * from), turn * (glyph.transform * to));
        let end = match glyph.letter.stretched && !vertical {
            true => from.x + glyph.letter.advance / EM * size,
            false => to.x,
        };
        let (start, end) = (from.x.min(end), from.x.max(end));
        Placed { glyph, index, verdict, pen, angle, size, start, end, baseline: from.y }
    })
}

/// Word processors and browsers write downwards by placing each character on its own.
fn is_stacked(scene: &Scene, run: &Run) -> bool {
    let is_over = |upper: usize| {
        let Some([upper, lower]) = scene.glyphs.get(upper..upper + 2) else { return false };
        let step = lower.transform.translation() - upper.transform.translation();
        let em = upper.em().1;
        [upper, lower].iter().all(|glyph| glyph.letter.text.starts_with(is_unspaced))
            && step.x.abs() < 0.2 * em
            && (0.8 * em..1.15 * em).contains(&step.y)
    };
    let at = run.glyphs.start;
    run.glyphs.len() == 1 && (is_over(at) || at.checked_sub(1).is_some_and(is_over))
}

/// Whether `next` belongs to the word that ends in `last` and takes up `span`.
fn continues(last: &Placed<'_>, (start, end): (f64, f64), next: &Placed<'_>) -> bool {
    let size = last.size.max(next.size);
    let rise = (next.baseline - last.baseline).abs();
    let settled = |verdict| if let Verdict::Doubt(_) = verdict { Verdict::Seen } else { verdict };
    let alike = match (settled(last.verdict), settled(next.verdict)) {
        (Verdict::Hidden(_), Verdict::Hidden(_)) => true,
        (last, next) => last == next,
    };
    if !alike || last.angle != next.angle || rise > 0.6 * size {
        return false;
    }
    let text =
        |placed: &Placed<'_>, test: fn(char) -> bool| placed.glyph.letter.text.starts_with(test);
    // A footnote's mark must not become a digit of the number before it.
    if rise > 0.15 * size && text(last, char::is_numeric) && text(next, char::is_numeric) {
        return false;
    }
    let gap = WORD_GAP * size;
    if next.start > end + gap {
        return false;
    }
    next.start >= last.start - 0.3 * size && next.end >= end - 0.6 * size
        || next.end >= start - gap && (text(next, is_right_to_left) || text(last, is_right_to_left))
        || next.start >= start - gap && combining(&next.glyph.letter.text).is_some()
}

fn word_of(glyphs: &mut [Placed<'_>], spaced: bool) -> Option<Drawn> {
    let (first, last) = (*glyphs.first()?, *glyphs.last()?);
    let (mut main, mut start, mut end, mut ink) = (first, first.start, first.end, first.glyph.rect);
    let (mut stems, mut widths, mut doubts) = (0.0, 0.0, 0);
    let mut verdict = first.verdict;
    let mut text = String::with_capacity(glyphs.len());
    for placed in &*glyphs {
        text.push_str(&placed.glyph.letter.text);
        (start, end) = (start.min(placed.start), end.max(placed.end));
        ink = ink.union(placed.glyph.rect);
        stems += placed.glyph.letter.stem;
        widths += placed.end - placed.start;
        if placed.size > main.size * 1.05 {
            main = *placed;
        }
        if let Verdict::Doubt(_) = placed.verdict {
            (verdict, doubts) = (placed.verdict, doubts + 1);
        }
    }
    if doubts > 0 && 2 * doubts < glyphs.len() {
        verdict = Verdict::Seen;
    }
    let last_width = last.end - last.start;
    let is_piled = glyphs.len() >= 4
        && end - start - last_width < 0.5 * (widths - last_width)
        && glyphs.iter().all(|placed| (placed.baseline - first.baseline).abs() < 0.1 * first.size);
    if is_piled && !matches!(verdict, Verdict::Hidden(_)) {
        verdict = Verdict::Hidden(HiddenReason::Covered);
    }
    if !text.is_ascii() {
        text =
            if text.contains(is_right_to_left) { from_the_right(glyphs) } else { accented(glyphs) };
    }
    let word = Word {
        text,
        rect: Rect::new(
            start,
            main.baseline - 0.75 * main.size,
            end,
            main.baseline + 0.2 * main.size,
        ),
        angle: first.angle,
        size: main.size,
        stem: stems / glyphs.len() as f64,
        spaced,
    };
    Some(Drawn { word, glyphs: first.index..last.index + 1, pen: first.pen, ink, verdict })
}

fn from_the_right(glyphs: &mut [Placed<'_>]) -> String {
    // A vowel mark takes no room, and is read after the letter that it stands on.
    let key = |placed: &Placed<'_>| {
        placed.start - if placed.end > placed.start { 0.0 } else { 0.3 * placed.size }
    };
    glyphs.sort_by(|a, b| key(a).total_cmp(&key(b)));
    let texts: Vec<&str> = glyphs.iter().map(|placed| placed.glyph.letter.text.as_str()).collect();
    reading_order(&texts, true).into_iter().filter_map(|index| texts.get(index).copied()).collect()
}

/// Puts each accent that is drawn over a letter onto that letter.
fn accented(glyphs: &[Placed<'_>]) -> String {
    let mut text = String::new();
    let mut waiting = None;
    for (index, placed) in glyphs.iter().enumerate() {
        let middle = f64::midpoint(placed.start, placed.end);
        let is_under = |index: usize| {
            glyphs.get(index).is_some_and(|base| (base.start..base.end).contains(&middle))
        };
        match combining(&placed.glyph.letter.text) {
            Some(accent) if is_under(index + 1) => waiting = Some(accent),
            Some(accent) if is_under(index.wrapping_sub(1)) => text.push(accent),
            _ if waiting.is_some() && placed.glyph.letter.text == "ı" => {
                text.extend(['i'].into_iter().chain(waiting.take()));
            }
            _ => text.extend(placed.glyph.letter.text.chars().chain(waiting.take())),
        }
    }
    if unicode_normalization::is_nfc(&text) { text } else { text.nfc().collect() }
}
