//! What a person sees in each cell of a sheet.

use std::ops::Range;

use super::area::{Area, COLUMNS, Sweep};
use super::condition::Rule;
use super::model::{Book, Entry, POINTS_A_CHARACTER, Sheet, USUAL_WIDTH, Value};
use super::number_format::{NumberFormat, Section, write_digits};
use super::style::{Change, Font, Style};
use crate::office::paint::{Ink, LETTER_WIDTH, Paint};
use crate::{CellKind, HiddenReason};

/// In characters. A narrower column is a line on the screen.
const NARROWEST_COLUMN: f32 = 0.5;

/// Looks at a sheet's cells, row by row.
pub(super) struct Judge<'s> {
    book: &'s Book,
    sheet: &'s Sheet,
    plain: Style,
    /// For each of the book's styles, whether ordinary text in it is legible with nothing else at play.
    legible: Vec<Option<bool>>,
    widths: Vec<f32>,
    /// Sorted and apart.
    hidden_rows: Vec<Range<u32>>,
    row_is_hidden: bool,
    merges: Sweep<()>,
    covered: Sweep<()>,
    grounds: Sweep<Paint>,
    rules: Sweep<&'s Rule>,
}

/// One cell, judged.
#[derive(Default)]
pub(super) struct Verdict {
    pub text: String,
    pub kind: CellKind,
    /// Why `text` is not seen.
    pub unseen: Option<HiddenReason>,
    /// What the cell holds besides `text`, and does not show.
    pub aside: Vec<(HiddenReason, String)>,
}

/// A cell's format once its conditional formats are applied.
#[derive(Clone, Copy)]
struct Look<'s> {
    font: Font,
    /// Overrules the fonts of the cell and of its runs.
    colour: Option<Paint>,
    fill: Paint,
    format: &'s NumberFormat,
}

impl<'s> Judge<'s> {
    pub fn new(book: &'s Book, sheet: &'s Sheet) -> Self {
        let used = sheet.entries.iter().map(|entry| entry.at.1 + 1).max().unwrap_or(0);
        let mut widths =
            vec![sheet.usual_width.unwrap_or(USUAL_WIDTH); (used + 64).min(COLUMNS) as usize];
        for (columns, width) in sheet.widths.iter().take(COLUMNS as usize) {
            widths
                .iter_mut()
                .take(columns.end as usize)
                .skip(columns.start as usize)
                .for_each(|it| *it = *width);
        }
        let bare = |areas: &[Area]| Sweep::new(areas.iter().map(|area| (area.clone(), ())));
        let rules = sheet
            .rules
            .iter()
            .flat_map(|(areas, rule)| areas.iter().map(move |area| (area.clone(), rule)));
        Self {
            book,
            sheet,
            plain: Style::default(),
            legible: vec![None; book.styles.len()],
            widths,
            hidden_rows: hidden_by_hand(sheet),
            row_is_hidden: false,
            merges: bare(&sheet.merges),
            covered: bare(&sheet.covered),
            grounds: Sweep::new(sheet.grounds.iter().cloned()),
            rules: Sweep::new(rules),
        }
    }

    pub fn advance_to(&mut self, row: u32) {
        self.merges.advance_to(row);
        self.covered.advance_to(row);
        self.grounds.advance_to(row);
        self.rules.advance_to(row);
        self.row_is_hidden = self.are_hidden(&(row..row + 1));
    }

    fn are_hidden(&self, rows: &Range<u32>) -> bool {
        let index = self.hidden_rows.partition_point(|hidden| hidden.end <= rows.start);
        self.hidden_rows.get(index).is_some_and(|it| it.start <= rows.start && rows.end <= it.end)
    }

    pub fn judge(&mut self, entry: &Entry, verdict: &mut Verdict) {
        let column = entry.at.1;
        let merge = self.merges.at(column).next().map(|(area, ())| area.clone());
        let columns = merge.as_ref().map_or(column..column + 1, |area| area.columns.clone());
        let spanned = self.widths.iter().take(columns.end as usize).skip(columns.start as usize);
        let width: f32 = spanned.sum();
        self.show(entry, width, verdict);
        let is_text = matches!(entry.value, Value::Text(_));
        verdict.unseen = if self.sheet.hidden {
            Some(HiddenReason::HiddenSheet)
        } else if merge.as_ref().is_some_and(|area| area.start() != entry.at) {
            Some(HiddenReason::Covered)
        } else if width < NARROWEST_COLUMN {
            Some(HiddenReason::HiddenColumn)
        } else if verdict.unseen.is_some() {
            verdict.unseen
        } else if self.row_is_hidden && merge.is_none_or(|area| self.are_hidden(&area.rows)) {
            Some(HiddenReason::HiddenRow)
        } else {
            // Figures under a picture are the working behind it, and sums must still count them.
            (is_text && self.covered.at(column).next().is_some()).then_some(HiddenReason::Covered)
        };
    }

    /// Applies the cell's formats, and its conditional ones.
    fn show(&mut self, entry: &Entry, width: f32, verdict: &mut Verdict) {
        let book = self.book;
        let style = book.styles.get(entry.style as usize).unwrap_or(&self.plain);
        let column = entry.at.1;
        let ground =
            self.grounds.at(column).fold(Paint::WHITE, |below, (_, paint)| paint.over(below));
        let mut look = Look {
            font: style.font,
            colour: None,
            fill: style.fill.over(ground),
            format: &style.format,
        };
        let mut rules: Vec<_> = self.rules.at(column).map(|it| it.1).chain(&style.rules).collect();
        let mut known = None;
        if rules.is_empty() && ground == Paint::WHITE {
            known = self.legible.get_mut(entry.style as usize);
        }
        rules.sort_by_key(|rule| rule.priority);
        let (mut applied, mut doubtful) = (Vec::new(), Vec::new());
        for rule in rules {
            match rule.applies(entry.at, self.sheet, &book.strings) {
                Some(true) => applied.push(&rule.change),
                Some(false) => continue,
                None => {
                    doubtful.push(&rule.change);
                    continue;
                }
            }
            if rule.stops {
                break;
            }
        }
        applied.into_iter().rev().for_each(|change| look = look.changed(change));

        let is_legible = known.is_some_and(|it| {
            *it.get_or_insert_with(|| look.conceals(look.font, "text").is_none())
        });
        look.write(entry.value, is_legible, book, verdict);
        // A rule that cannot be evaluated may be what makes the cell legible.
        for change in doubtful {
            if verdict.unseen.is_some() {
                look.changed(change).write(entry.value, false, book, verdict);
            }
        }
        let fitted =
            || width * POINTS_A_CHARACTER / (verdict.text.chars().count() as f32 * LETTER_WIDTH);
        if style.shrinks
            && verdict.kind == CellKind::Text
            && fitted() < crate::colour::SMALLEST_LEGIBLE_POINTS
        {
            verdict.unseen = Some(HiddenReason::TooSmall);
        }
    }
}

impl<'s> Look<'s> {
    fn changed(self, change: &'s Change) -> Self {
        Self {
            colour: change.colour.or(self.colour),
            fill: change.fill.unwrap_or_default().over(self.fill),
            format: change.format.as_deref().unwrap_or(self.format),
            ..self
        }
    }

    fn conceals(&self, font: Font, text: &str) -> Option<HiddenReason> {
        let ink = Ink {
            fill: self.colour.or(font.colour).or(self.font.colour),
            points: font.points.or(self.font.points).unwrap_or(11.0),
            dingbats: font.dingbats,
            ..Ink::default()
        };
        font.undisplayed
            .then_some(HiddenReason::NotDisplayed)
            .or_else(|| ink.conceals(text, &[self.fill]))
    }

    /// `is_legible` says that the font and fill are already known to go together.
    fn write(mut self, value: Value, is_legible: bool, book: &Book, verdict: &mut Verdict) {
        let section = match value {
            Value::Number(number) => self.format.for_number(number),
            Value::Text(_) | Value::Boolean(_) => self.format.for_text(),
            Value::Error(_) | Value::Uncomputed => None,
        };
        let own_colour = section.and_then(|section| section.colour).map(Paint::solid);
        self.colour = own_colour.or(self.colour);
        let Verdict { text, kind, unseen, aside } = verdict;
        text.clear();
        aside.clear();
        *unseen = None;
        let mut is_judged = is_legible && own_colour.is_none();
        *kind = match (value, section) {
            (Value::Number(number), Some(section)) => {
                section.write_number(number, book.epoch, text)
            }
            (Value::Number(number), None) => {
                write_digits(number, text);
                CellKind::Number
            }
            (Value::Text(index), _) => {
                match book.strings.runs(index) {
                    Some(runs) => {
                        *unseen = self.write_runs(runs, text, aside);
                        is_judged = true;
                    }
                    None => text.push_str(book.strings.get(index)),
                }
                CellKind::Text
            }
            (Value::Boolean(truth), _) => {
                text.push_str(if truth { "TRUE" } else { "FALSE" });
                CellKind::Boolean
            }
            (Value::Error(index), _) => {
                // An error has a short name. Anything else in its place is not what is drawn.
                let name = book.strings.get(index);
                let is_name = name.len() <= 16 && !name.contains(' ');
                text.push_str(if is_name { name } else { "#N/A" });
                aside.extend((!is_name).then(|| (HiddenReason::NotDisplayed, name.into())));
                CellKind::Error
            }
            (Value::Uncomputed, _) => CellKind::Uncomputed,
        };
        if let Some(section) = section {
            reword(section, value, verdict);
        }
        if !is_judged && verdict.unseen.is_none() {
            verdict.unseen = self.conceals(self.font, &verdict.text);
        }
    }

    /// Writes the runs that are seen. If none is, writes them all and says why.
    fn write_runs<'t>(
        &self,
        runs: impl Iterator<Item = (&'t str, Option<Font>)>,
        text: &mut String,
        aside: &mut Vec<(HiddenReason, String)>,
    ) -> Option<HiddenReason> {
        let mut line = crate::office::flow::Line::default();
        for (run, font) in runs {
            line.push(run, self.conceals(font.unwrap_or(self.font), run).map(Into::into));
        }
        let hidden = line.aside.into_iter().map(|(veil, text)| (veil.reason, text));
        if line.seen.trim().is_empty() {
            return hidden.inspect(|(_, run)| text.push_str(run)).map(|(reason, _)| reason).min();
        }
        aside.extend(hidden);
        text.push_str(if aside.is_empty() { &line.seen } else { line.seen.trim() });
        None
    }
}

/// Applies a format that adds words to a text, or shows its own in the place of the value.
fn reword(section: &Section, value: Value, verdict: &mut Verdict) {
    match section.replacement() {
        // A dash or a blank is how accounts write zero.
        Some(words) if value == Value::Number(0.0) && !words.contains(char::is_alphabetic) => {}
        Some(words) if words.is_empty() => verdict.unseen = Some(HiddenReason::NumberFormat),
        Some(words) => {
            verdict
                .aside
                .push((HiddenReason::NumberFormat, std::mem::replace(&mut verdict.text, words)));
            verdict.kind = CellKind::Text;
        }
        None if matches!(value, Value::Text(_)) => {
            section.write_text(&std::mem::take(&mut verdict.text), &mut verdict.text)
        }
        None => {}
    }
}

/// The closed rows that no filter or outline group accounts for.
fn hidden_by_hand(sheet: &Sheet) -> Vec<Range<u32>> {
    let is_filtered = |rows: &Range<u32>| {
        sheet.filtered.iter().any(|it| it.start < rows.start && rows.end <= it.end)
    };
    let closed = sheet.closed_rows.iter().filter(|it| !it.grouped && !is_filtered(&it.rows));
    let mut hidden: Vec<_> = closed.map(|it| it.rows.clone()).collect();
    hidden.sort_by_key(|rows| rows.start);
    hidden.dedup_by(|next, last| {
        let touches = next.start <= last.end;
        if touches {
            last.end = last.end.max(next.end);
        }
        touches
    });
    hidden
}
