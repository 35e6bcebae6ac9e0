//! What the five workbook formats have in common.

use std::ops::Range;

use foldhash::HashMap;

use super::area::{Address, Area, COLUMNS};
use super::condition::Rule;
use super::dates::Epoch;
use super::formulas::Formulas;
use super::style::{Font, Style};
use crate::office::flow::Veil;
use crate::office::paint::Paint;
use crate::{Context, Hidden, Limit, Place, ReadError};

pub(super) const POINTS_A_CHARACTER: f32 = 5.25;
/// Of a column in characters, and of a row in points, where a sheet does not say.
pub(super) const USUAL_WIDTH: f32 = 8.43;
pub(super) const USUAL_HEIGHT: f32 = 15.0;

/// What a workbook's sheets share.
#[derive(Default)]
pub(super) struct Book {
    pub epoch: Epoch,
    pub styles: Vec<Style>,
    pub strings: Strings,
}

/// Texts, packed end to end.
#[derive(Default)]
pub(super) struct Strings {
    text: String,
    ends: Vec<usize>,
    /// For a text in several fonts, the byte at which each starts. `None` is the cell's own.
    runs: HashMap<u32, Vec<(usize, Option<Font>)>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Value {
    Number(f64),
    /// One of [`Strings`].
    Text(u32),
    Boolean(bool),
    /// One of [`Strings`].
    Error(u32),
    Uncomputed,
}

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub at: Address,
    pub style: u32,
    pub value: Value,
}

/// Rows that cannot be seen as the sheet stands.
pub(super) struct ClosedRows {
    pub rows: Range<u32>,
    /// In an outline group or behind a filter, whose button opens them.
    pub grouped: bool,
}

#[derive(Default)]
pub(super) struct Sheet {
    pub name: String,
    pub hidden: bool,
    pub entries: Vec<Entry>,
    pub closed_rows: Vec<ClosedRows>,
    /// The rows that a filter with some criterion applies to.
    pub filtered: Vec<Range<u32>>,
    /// In characters, and 0 where hidden.
    pub widths: Vec<(Range<u32>, f32)>,
    pub usual_width: Option<f32>,
    /// In points, and 0 where hidden.
    pub heights: Vec<(Range<u32>, f32)>,
    pub usual_height: Option<f32>,
    pub merges: Vec<Area>,
    pub rules: Vec<(Vec<Area>, Rule)>,
    /// What shows behind cells without a fill: a table style, or the sheet's picture.
    pub grounds: Vec<(Area, Paint)>,
    /// Cells that lie wholly under an opaque shape.
    pub covered: Vec<Area>,
    pub notes: Vec<Hidden>,
    pub formulas: Formulas,
}

impl Strings {
    /// Adds to the text that [`Strings::end`] will end.
    pub fn extend(&mut self, text: &str) {
        self.text.push_str(text);
    }

    /// What is added from here on is in this font.
    pub fn change_font(&mut self, font: Option<Font>) {
        let at = self.text.len() - self.ends.last().unwrap_or(&0);
        self.runs.entry(self.ends.len() as u32).or_default().push((at, font));
    }

    pub fn end(&mut self) -> u32 {
        self.ends.push(self.text.len());
        self.ends.len() as u32 - 1
    }

    pub fn add(&mut self, text: &str) -> u32 {
        self.extend(text);
        self.end()
    }

    /// Adds UTF-16 text whose font changes at the given units.
    pub fn add_wide(&mut self, mut units: &[u16], runs: &[(u16, Option<Font>)]) -> u32 {
        let mut done = 0;
        for (at, font) in runs {
            let (before, rest) =
                units.split_at(usize::from(*at).saturating_sub(done).min(units.len()));
            self.extend(&String::from_utf16_lossy(before));
            self.change_font(*font);
            (units, done) = (rest, done + before.len());
        }
        self.add(&String::from_utf16_lossy(units))
    }

    pub fn get(&self, index: u32) -> &str {
        let start =
            (index as usize).checked_sub(1).map_or(Some(&0), |before| self.ends.get(before));
        let range = start.zip(self.ends.get(index as usize));
        range.and_then(|(start, end)| self.text.get(*start..*end)).unwrap_or_default()
    }

    /// The parts of a text that is in several fonts.
    pub fn runs(&self, index: u32) -> Option<impl Iterator<Item = (&str, Option<Font>)>> {
        let (runs, text) = (self.runs.get(&index)?, self.get(index));
        let starts = std::iter::once((0, None)).chain(runs.iter().copied());
        let ends = runs.iter().map(|run| run.0).chain([text.len()]);
        Some(
            starts
                .zip(ends)
                .map(|((start, font), end)| (text.get(start..end).unwrap_or_default(), font)),
        )
    }
}

impl Sheet {
    /// Rows lower than this, in points, show nothing.
    const LOWEST_ROW: f32 = 2.5;
    /// Each is looked at for every cell beside it.
    const MOST_COVERS: usize = 1000;

    pub fn new(name: &str, hidden: bool) -> Self {
        Self { name: name.into(), hidden, ..Self::default() }
    }

    pub fn push(&mut self, entry: Entry, context: &Context<'_>) -> Result<(), ReadError> {
        if entry.at.1 < COLUMNS && entry.at.0 < u32::MAX {
            self.entries.push(entry);
        }
        context.options.limits.check(Limit::Cells, self.entries.len() as u64)
    }

    pub fn describe_rows(
        &mut self,
        rows: Range<u32>,
        hidden: bool,
        height: Option<f32>,
        grouped: bool,
    ) {
        if let Some(height) = if hidden { Some(0.0) } else { height } {
            match self.heights.last_mut() {
                Some((last, same)) if last.end == rows.start && *same == height => {
                    last.end = rows.end;
                }
                _ => self.heights.push((rows.clone(), height)),
            }
        }
        if hidden || height.is_some_and(|points| points < Self::LOWEST_ROW) {
            self.closed_rows.push(ClosedRows { rows, grouped: grouped && hidden });
        }
    }

    /// Records the cells that a shape hides, if `under` finds that it does.
    pub fn cover(&mut self, under: impl FnOnce(&Self) -> Option<Area>) {
        if self.covered.len() < Self::MOST_COVERS {
            self.covered.extend(under(self));
        }
    }

    pub fn place(&self, (row, column): Address) -> Place {
        Place::Cell { sheet: self.name.clone(), row, column }
    }

    /// Keeps a comment, a tooltip or the like, to be set aside after the cells.
    pub fn note<'t>(&mut self, at: Address, text: &str, veil: impl Into<Veil<'t>>) {
        if !text.trim().is_empty() {
            self.notes.push(veil.into().over(text.trim(), self.place(at)));
        }
    }

    /// Keeps the words of a header or footer, which only print shows, without its `&` codes.
    pub fn note_printed(&mut self, coded: &str) {
        let words = coded.split('&').enumerate().map(|(index, part)| match part.chars().next() {
            _ if index == 0 => part,
            Some('"') => part.splitn(3, '"').nth(2).unwrap_or_default(),
            Some('0'..='9') => part.trim_start_matches(|it: char| it.is_ascii_digit()),
            Some('K') => part.get(7..).unwrap_or_default(),
            _ => part.get(1..).unwrap_or(part),
        });
        let words: Vec<_> = words.flat_map(str::split_whitespace).collect();
        if words.len() > 2 {
            self.note((0, 0), &words.join(" "), crate::HiddenReason::NotDisplayed);
        }
    }

    /// Puts the cells in order. Of two at one address, the later counts.
    pub fn sort(&mut self) {
        if !self.entries.is_sorted_by(|a, b| a.at < b.at) {
            self.entries.reverse();
            self.entries.sort_by_key(|entry| entry.at);
            self.entries.dedup_by_key(|entry| entry.at);
        }
    }

    pub fn value_at(&self, at: Address) -> Option<Value> {
        let index = self.entries.binary_search_by_key(&at, |entry| entry.at).ok()?;
        Some(self.entries.get(index)?.value)
    }
}
