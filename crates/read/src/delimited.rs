//! CSV, TSV and their relatives.
//!
//! The splitter is our own because a strict one lets a stray quote swallow the rows after it.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use rayon::prelude::*;

use crate::decode::decode;
use crate::format::FileType;
use crate::shape::Shape;
use crate::{Cell, Context, Document, Format, Limit, Place, ReadError, Table};

/// Of two that fit equally well the later wins, since commas also stand inside numbers and names.
const SEPARATORS: [u8; 4] = *b",|;\t";

/// Parts nothing, as no byte of UTF-8 has this value.
const NO_SEPARATOR: u8 = 0xff;

const SAMPLE_BYTES: usize = 64 * 1024;
const SMALLEST_SHARE_BYTES: usize = 1 << 20;
const CELLS_PER_CHECK: u64 = 4096;

pub(crate) const CSV: FileType = FileType {
    name: "CSV",
    extensions: "csv tsv tab psv",
    media_types: "text/csv text/tab-separated-values application/csv",
    shapes: &[Shape::Text],
    is_data: true,
    read,
};

fn read(bytes: &[u8], context: &Context<'_>) -> Result<Document, ReadError> {
    let text = decode(bytes);
    let (separator, body) = declared_separator(&text).unwrap_or_else(|| (separator(&text), &text));
    let mut table = Text { body, separator, context }.table()?;
    table.place = Place::Cell { sheet: String::new(), row: 0, column: 0 };
    table.separator = separator.is_ascii().then_some(separator.into());
    let mut document = Document::new(Format::Csv);
    document.push_table(table);
    Ok(document)
}

struct Text<'a> {
    body: &'a str,
    separator: u8,
    context: &'a Context<'a>,
}

impl Text<'_> {
    /// Each thread takes a share, on the guess that it starts with a row and not inside quotes.
    fn table(&self) -> Result<Table, ReadError> {
        let length = self.body.len();
        if length < 2 * SMALLEST_SHARE_BYTES {
            let (table, _) = self.rows(0..length, length)?;
            return self.context.spend_cells(table.cell_count()).map(|()| table);
        }
        let size = length.div_ceil(rayon::current_num_threads()).max(SMALLEST_SHARE_BYTES);
        let next_line = |&start: &usize| {
            let rest = self.body.as_bytes().get(start + size..)?;
            Some(start + size + memchr::memchr(b'\n', rest)? + 1)
        };
        let edges: Vec<usize> = std::iter::successors(Some(0), next_line).chain([length]).collect();
        let shares: Vec<_> = edges.array_windows().map(|&[start, end]| start..end).collect();
        let room = |share: &Range<usize>| if share.start == 0 { length } else { share.len() };
        let guesses: Vec<_> = shares.par_iter().map(|it| self.rows(it.clone(), room(it))).collect();
        let (mut whole, mut reached) = (None::<Table>, 0);
        for (share, guess) in shares.into_iter().zip(guesses) {
            let part;
            (part, reached) =
                if share.start == reached { guess? } else { self.rows(reached..share.end, 0)? };
            self.context.spend_cells(part.cell_count())?;
            match &mut whole {
                Some(whole) => whole.append_plain(&part),
                None => whole = Some(part),
            }
        }
        Ok(whole.unwrap_or_default())
    }

    /// The rows that start within `share`, and where the last ends. Room is made for `room` bytes.
    fn rows(&self, share: Range<usize>, room: usize) -> Result<(Table, usize), ReadError> {
        let (mut table, limits) = (Table::default(), &self.context.options.limits);
        let sample = sample(self.body).as_bytes();
        let ends = memchr::memchr2_iter(self.separator, b'\n', sample).count();
        let cells = (ends + ends / 8) * room.div_ceil(SAMPLE_BYTES);
        table.reserve(room, cells.min(limits.cells as usize));
        let mut fields =
            Fields::new(self.body.get(share.start..).unwrap_or_default(), self.separator);
        let mut reached = share.start;
        while reached < share.end
            && let Some(field) = fields.next()
        {
            table.push_cell(Cell::text(&field.text));
            if field.ends_row {
                table.end_row();
                reached = self.body.len() - fields.rest.map_or(0, str::len);
            }
            if table.cell_count().is_multiple_of(CELLS_PER_CHECK) {
                limits.check(Limit::Cells, table.cell_count())?;
            }
        }
        Ok((table, reached))
    }
}

/// Excel's `sep=;` first line, and the text after it.
fn declared_separator(text: &str) -> Option<(u8, &str)> {
    let (line, rest) = text.split_at_checked(text.find(['\r', '\n'])?)?;
    let rest = rest.strip_prefix('\r').unwrap_or(rest);
    let (key, value) = line.trim_matches('"').split_once('=')?;
    let separator = value.bytes().next().filter(u8::is_ascii)?;
    let alone = value.bytes().all(|byte| byte == separator || byte == b' ');
    (key.eq_ignore_ascii_case("sep") && alone)
        .then(|| (separator, rest.strip_prefix('\n').unwrap_or(rest)))
}

fn sample(text: &str) -> &str {
    text.get(..text.floor_char_boundary(SAMPLE_BYTES)).unwrap_or(text)
}

/// The separator that gives the most rows one width, and leaves the fewest with another.
fn separator(text: &str) -> u8 {
    let sample = sample(text);
    SEPARATORS
        .into_iter()
        .filter(|&separator| separator != b',' || !is_one_column_of_numbers(sample))
        .filter_map(|separator| Some((even_rows(sample, separator)?, separator)))
        .max_by_key(|&(rows, _)| rows)
        .map_or(NO_SEPARATOR, |(_, separator)| separator)
}

/// How many more rows have the commonest width than not, unless the separator looks like part of the text.
fn even_rows(sample: &str, separator: u8) -> Option<isize> {
    let (mut widths, mut width) = (Vec::new(), 0);
    for field in Fields::new(sample, separator) {
        width += 1;
        if field.ends_row {
            widths.extend((width > 1 || !field.text.trim().is_empty()).then_some(width));
            width = 0;
        }
    }
    let mut counts = BTreeMap::new();
    for &width in widths.iter().filter(|&&width| width > 1) {
        *counts.entry(width).or_insert(0) += 1;
    }
    let first = *widths.first()?;
    let titles = widths.iter().take_while(|&&width| width == 1).count();
    let parted: usize = counts.values().sum();
    let fills_the_body = parted * 2 > widths.len() - titles && parted > 1;
    let even = counts.into_values().max().filter(|_| first > 1 || fills_the_body)?;
    Some(2 * even as isize - widths.len() as isize)
}

/// A name over lines such as `1,50`, whose commas part nothing.
fn is_one_column_of_numbers(sample: &str) -> bool {
    let mut lines = sample.lines().map(str::trim).filter(|line| !line.is_empty());
    let is_number =
        |line: &str| line.chars().all(|c| c.is_ascii_digit() || ",.-+ %€$£".contains(c));
    lines.next().is_some_and(|name| !name.contains(',')) && lines.all(is_number)
}

struct Field<'a> {
    text: Cow<'a, str>,
    ends_row: bool,
}

struct Fields<'a> {
    /// `None` once the last row has ended.
    rest: Option<&'a str>,
    separator: u8,
}

impl<'a> Fields<'a> {
    fn new(text: &'a str, separator: u8) -> Self {
        Self { rest: Some(text).filter(|text| !text.is_empty()), separator }
    }

    #[inline]
    fn ends_field(&self, byte: u8) -> bool {
        byte == self.separator || byte == b'\n' || byte == b'\r'
    }

    /// A field in quotes and what follows it, if its opening quote is ever closed.
    fn quoted(&self, text: &'a str) -> Option<(Cow<'a, str>, &'a str)> {
        let inside = text.trim_start_matches(' ').strip_prefix('"')?;
        let (mut from, mut has_stray) = (0, false);
        loop {
            let quote = from + memchr::memchr(b'"', inside.as_bytes().get(from..)?)?;
            let (content, after) = (inside.get(..quote)?, inside.get(quote + 1..)?);
            let next = after.trim_start_matches(' ');
            let follows_separator = content.bytes().last().is_some_and(|b| self.ends_field(b));
            if after.starts_with('"') && !has_stray {
                from = quote + 2;
            } else if next.bytes().next().is_none_or(|byte| self.ends_field(byte)) {
                // Quotes that nobody doubled are believed only within one line.
                if has_stray && content.contains(['\r', '\n']) {
                    return None;
                }
                let plain = from == 0;
                let text =
                    if plain { content.into() } else { content.replace("\"\"", "\"").into() };
                return Some((text, next));
            } else if follows_separator {
                return None;
            } else {
                (from, has_stray) = (quote + 1, true);
            }
        }
    }
}

impl<'a> Iterator for Fields<'a> {
    type Item = Field<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Field<'a>> {
        let rest = self.rest?;
        let quoted =
            if matches!(rest.as_bytes(), [b'"' | b' ', ..]) { self.quoted(rest) } else { None };
        let (text, after) = match quoted {
            Some(field) => field,
            None => {
                let end = rest.bytes().position(|byte| self.ends_field(byte));
                let (text, after) = rest.split_at_checked(end.unwrap_or(rest.len()))?;
                (text.into(), after)
            }
        };
        let ends_row = after.as_bytes().first() != Some(&self.separator);
        let skipped = if after.starts_with("\r\n") { 2 } else { 1 };
        self.rest = after.get(skipped..).filter(|rest| !(ends_row && rest.is_empty()));
        Some(Field { text, ends_row })
    }
}
