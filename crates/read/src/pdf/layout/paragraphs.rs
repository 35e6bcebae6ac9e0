//! Which lines belong together.

use super::Part;
use super::lines::Line;
use crate::pdf::geometry::{bounds, shared_width};
use crate::pdf::script::is_unspaced;

const BULLETS: &str = "•◦▪▫■□●○‣⁃∙·►▶➢✓❖◆";

const MOST_FOOTNOTES: usize = 20;

/// Strokes this much thicker than others are bold.
pub const BOLD: f64 = 1.22;

/// What starts a list item: a bullet, a dash, `3.`, `(b)` or `iv)`.
pub fn is_marker(word: &str) -> bool {
    let label = word.strip_suffix(['.', ')']).map(|label| label.trim_start_matches('('));
    let counts = |label: &str| {
        (1..=3).contains(&label.len()) && label.bytes().all(|byte| byte.is_ascii_digit())
            || label.chars().count() == 1
                && label.starts_with(|letter: char| letter.is_lowercase() || word.ends_with(')'))
            || (1..=4).contains(&label.len()) && label.bytes().all(|byte| b"ivx".contains(&byte))
    };
    is_bullet(word) || label.is_some_and(counts)
}

pub fn is_bullet(word: &str) -> bool {
    word.chars().count() == 1 && (BULLETS.contains(word) || matches!(word, "-" | "–" | "*"))
}

pub fn first_word(text: &str) -> &str {
    text.split(' ').next().unwrap_or_default()
}

fn ends_sentence(text: &str) -> bool {
    text.trim_end_matches(['"', '”', '’', ')', '」'])
        .ends_with(['.', '!', '?', ':', ';', '。', '！', '？', '؟'])
}

/// Parts the lines of one column into paragraphs.
pub fn of(lines: Vec<Line>) -> Vec<Vec<Line>> {
    let steps = lines.iter().zip(lines.iter().skip(1)).map(|(a, b)| step(a, b));
    let mut steps: Vec<f64> = steps.filter(|step| *step > 0.9).collect();
    steps.sort_by(f64::total_cmp);
    // Lines that are far apart are a paragraph only in a text that is double-spaced throughout.
    let widest = if steps.len() >= 4 { 2.4 } else { 1.5 };
    let leading = steps.get(steps.len() / 4).map_or(1.2, |step| step.min(widest));

    let width = bounds(lines.iter().map(|line| line.rect)).width();
    let mut paragraphs: Vec<Vec<Line>> = Vec::new();
    let mut lines = lines.into_iter();
    while let Some(line) = lines.next() {
        let ahead = lines.as_slice();
        match paragraphs.last_mut().filter(|open| goes_on(open, &line, ahead, leading, width)) {
            Some(open) => open.push(line),
            None => paragraphs.push(vec![line]),
        }
    }
    paragraphs
}

/// From one line down to the next, in ems.
fn step(upper: &Line, lower: &Line) -> f64 {
    (lower.rect.y1 - upper.rect.y1) / upper.size.max(lower.size)
}

fn is_same_size(a: &Line, b: &Line) -> bool {
    (a.size - b.size).abs() < 0.09 * a.size.max(b.size)
}

fn goes_on(open: &[Line], line: &Line, ahead: &[Line], leading: f64, width: f64) -> bool {
    let Some(last) = open.last() else { return false };
    let is_mid_sentence = line.text.starts_with(char::is_lowercase) && !ends_sentence(&last.text);
    let slack = match is_mid_sentence {
        true if last.text.len() > 40 => 1.6,
        true => 0.7,
        false => 0.22,
    };
    if step(last, line) > leading + slack || shared_width(last.rect, line.rect) < 0.0 {
        return false;
    }
    if line.is_marked && open.first().is_some_and(|first| first.is_marked) {
        return false;
    }
    let starts_item = is_marker(first_word(&line.text));
    if is_mid_sentence && !starts_item && line.size > 0.7 * last.size {
        return true;
    }
    let is_bolder = |a: &Line, b: &Line| b.stem > 0.0 && a.stem > BOLD * b.stem;
    if !is_same_size(last, line) || is_bolder(line, last) && ends_sentence(&last.text) {
        return false;
    }
    let near = open.iter().rev().take(3).chain([line]).chain(ahead.iter().take(2));
    let measure = bounds(near.filter(|other| is_same_size(other, line)).map(|other| other.rect));
    let (indent, room) = match last.from_right {
        true => (last.rect.x1 - line.rect.x1, last.rect.x0 - measure.x0),
        false => (line.rect.x0 - last.rect.x0, measure.x1 - last.rect.x1),
    };
    let is_centred = (last.rect.center().x - line.rect.center().x).abs() < 0.3 * line.size
        && indent.abs() > line.size;
    let stands_alone = open.len() == 1 && last.rect.width() < 0.3 * width;
    let would_have_fitted =
        (stands_alone || room > line.first_word_width + 1.5 * line.size) && !is_centred;
    let is_item = open.first().is_some_and(|first| is_marker(first_word(&first.text)));
    let is_new_item = starts_item
        && (is_item
            || ends_sentence(&last.text)
            || line.text.starts_with(|sign| BULLETS.contains(sign)));
    let is_indented =
        indent > 0.7 * line.size && ends_sentence(&last.text) && !(is_item && open.len() == 1);
    let is_outdented =
        indent < -0.7 * line.size && open.len() > 1 && !is_centred && ends_sentence(&last.text);
    // A bold line is a heading, unless it is full and its sentence runs on.
    let is_heading = is_bolder(last, line)
        && (room > line.first_word_width || is_centred || ends_sentence(&last.text));
    !(is_heading || would_have_fitted || is_new_item || is_indented || is_outdented)
}

/// Joins a paragraph that ends one column in mid-sentence with its rest at the top of the next.
pub fn join_across_columns(parts: Vec<Part>) -> Vec<Part> {
    let mut joined: Vec<Part> = Vec::with_capacity(parts.len());
    for part in parts {
        let Part::Paragraph(rest) = part else {
            joined.push(part);
            continue;
        };
        // Footnotes may stand between the two.
        let size = rest.first().map_or(0.0, |line| line.size);
        let is_note = |part: &&mut Part| matches!(part, Part::Paragraph(lines) if lines.iter().all(|line| line.size < 0.91 * size));
        match joined.iter_mut().rev().take(MOST_FOOTNOTES).find(|part| !is_note(part)) {
            Some(Part::Paragraph(open)) if runs_over(open, &rest) => open.extend(rest),
            _ => joined.push(Part::Paragraph(rest)),
        }
    }
    joined
}

fn runs_over(open: &[Line], rest: &[Line]) -> bool {
    let (Some(last), Some(next)) = (open.last(), rest.first()) else { return false };
    let is_full = open.len() > 1
        && last.rect.width()
            > 0.9 * bounds(open.iter().rev().take(3).map(|line| line.rect)).width();
    let carries_on =
        next.text.starts_with(|first: char| first.is_lowercase() || is_unspaced(first)) || is_full;
    next.rect.y0 < last.rect.y0
        && last.angle == next.angle
        && is_same_size(last, next)
        && next.stem <= BOLD * last.stem
        && !ends_sentence(&last.text)
        && !is_marker(first_word(&next.text))
        && carries_on
}
