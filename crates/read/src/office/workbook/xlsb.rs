//! XLSB. The record numbers and layouts are those of [MS-XLSB].

use super::area::Area;
use super::biff::{self, Bytes};
use super::condition::{Rule, cell_is};
use super::dates::Epoch;
use super::drawings::{table_ground, write_sheet};
use super::formulas::decompile_xlsb;
use super::model::{Book, Entry, Sheet, Strings, Value};
use super::style::{Catalogue, Change, Font, Style, pattern_fill};
use crate::colour::Rgb;
use crate::office::drawing::Palette;
use crate::office::flow::{Flow, Veil};
use crate::office::paint::Paint;
use crate::office::parts::Parts;
use crate::office::xml::Node;
use crate::{HiddenReason, ReadError};

const ROW: u32 = 0;
const SHARED_STRING: u32 = 19;
const NAME: u32 = 39;
const FONT: u32 = 43;
const FORMAT: u32 = 44;
const FILL: u32 = 45;
const CELL_FORMAT: u32 = 47;
const COLUMNS: u32 = 60;
const RICH_CELL: u32 = 62;
const VALIDATION: u32 = 64;
const BOOK_PROPERTIES: u32 = 153;
const SHEET: u32 = 156;
const FILTER: u32 = 161;
const FILTER_COLUMN: u32 = 163;
const MERGE: u32 = 176;
const TABLE: u32 = 343;
const CONDITIONAL_AREAS: u32 = 461;
const RULE: u32 = 463;
const INDEXED_COLOUR: u32 = 475;
const DIFFERENCE: u32 = 507;
const TABLE_STYLE: u32 = 513;
const BEGIN_CELL_FORMATS: u32 = 617;
const AUTHOR: u32 = 632;
const COMMENT: u32 = 635;
const COMMENT_TEXT: u32 = 637;

#[derive(Default)]
struct Reader {
    book: Book,
    fonts: Vec<Font>,
    changes: Vec<Change>,
    has_formulas: bool,
}

pub(super) fn read<'p>(
    parts: &'p Parts<'p>,
    name: &str,
    file: &[u8],
    flow: &mut Flow<'_>,
) -> Result<(), ReadError> {
    let main = parts.links(name)?;
    let palette = Palette::new(parts.related(&main, "theme")?, Node::default());
    let mut reader = Reader::default();
    reader.styles(&parts.bytes(main.target_of("styles"))?, Catalogue::new(palette));
    for (kind, mut record) in records(&parts.bytes(main.target_of("sharedStrings"))?) {
        if kind == SHARED_STRING {
            rich_text(&mut record, &reader.fonts, &mut reader.book.strings);
        }
    }
    let (mut sheets, mut drawings) = (Vec::new(), Vec::new());
    for (kind, mut record) in records(&parts.bytes(name)?) {
        match kind {
            BOOK_PROPERTIES => reader.book.epoch = Epoch::excel(record.u32() & 1 != 0),
            SHEET => {
                let hidden = record.u32() != 0;
                let target = main.target(&text(record.skip(4)));
                let mut sheet = Sheet::new(&text(&mut record), hidden);
                let links = parts.links(target)?;
                for name in [target]
                    .into_iter()
                    .chain(links.targets_of("table"))
                    .chain(links.targets_of("comments"))
                {
                    reader.sheet(&parts.bytes(name)?, &mut sheet, parts)?;
                }
                drawings.push(parts.related(&links, "drawing")?);
                sheets.push(sheet);
            }
            NAME => {
                let name = text(record.skip(9));
                if record.skip(4).u8() == 0x17 {
                    let count = record.u16().into();
                    let value = String::from_utf16_lossy(&record.units(count, true));
                    flow.set_aside(&format!("{name}: {value}"), HiddenReason::NotDisplayed)?;
                }
            }
            _ => {}
        }
    }
    if sheets.is_empty() {
        return Err(ReadError::damaged("it lists no sheets"));
    }
    if reader.has_formulas {
        decompile_xlsb(file, &mut sheets);
    }
    let mut sheets = sheets.into_iter().zip(drawings);
    sheets.try_for_each(|(sheet, drawing)| {
        write_sheet(&reader.book, sheet, drawing, palette, parts, flow)
    })
}

impl Reader {
    fn styles(&mut self, bytes: &[u8], mut catalogue: Catalogue<'_>) {
        let own = records(bytes).filter(|(kind, _)| *kind == INDEXED_COLOUR).skip(8);
        catalogue.indexed = own.map(|(_, mut record)| Rgb::from_bytes(record.array())).collect();
        let (mut fills, mut in_cell_formats) = (Vec::new(), false);
        for (kind, mut record) in records(bytes) {
            match kind {
                FORMAT => catalogue.define_format(record.u16().into(), &text(&mut record)),
                FONT => {
                    let points = f32::from(record.u16()) / 20.0;
                    let colour = catalogue.packed(record.skip(10).array());
                    self.fonts.push(Font::excel(colour, Some(points), &text(record.skip(1))));
                }
                FILL => fills.push(pattern_fill(
                    record.u32(),
                    catalogue.packed(record.array()),
                    catalogue.packed(record.array()),
                )),
                BEGIN_CELL_FORMATS => in_cell_formats = true,
                CELL_FORMAT if in_cell_formats => self.book.styles.push(Style {
                    format: catalogue.format(record.skip(2).u16().into()),
                    font: self.fonts.get(usize::from(record.u16())).copied().unwrap_or_default(),
                    fill: fills.get(usize::from(record.u16())).copied().unwrap_or_default(),
                    shrinks: record.skip(4).u16() & 0x140 == 0x100,
                    rules: Vec::new(),
                }),
                DIFFERENCE => self.changes.push(change(record, &catalogue)),
                _ => {}
            }
        }
    }

    /// Reads a sheet, or one of its tables or comment lists.
    fn sheet(
        &mut self,
        bytes: &[u8],
        sheet: &mut Sheet,
        parts: &Parts<'_>,
    ) -> Result<(), ReadError> {
        let (mut row, mut next_column, mut authors, mut author) = (0, 0, Vec::new(), 0);
        let (mut opened, mut table, mut conditional) =
            (Area::default(), Area::default(), Vec::new());
        for (kind, mut record) in records(bytes) {
            match kind {
                ROW => {
                    (row, next_column) = (record.u32(), 0);
                    let (height, flags) =
                        (f32::from(record.skip(4).u16()) / 20.0, record.skip(1).u8());
                    let height = (flags & 0x20 != 0).then_some(height);
                    sheet.describe_rows(
                        row..row.saturating_add(1),
                        flags & 0x10 != 0,
                        height,
                        flags & 7 != 0,
                    );
                }
                1..=18 | RICH_CELL => {
                    // The short forms leave out the column.
                    let (column, kind) = if (12..=18).contains(&kind) {
                        (next_column, kind - 11)
                    } else {
                        (record.u32(), kind)
                    };
                    next_column = column.saturating_add(1);
                    let style = record.u32() & 0xff_ffff;
                    if let Some(value) = self.value(kind, record) {
                        sheet.push(Entry { at: (row, column), style, value }, parts.context)?;
                    }
                }
                COLUMNS => {
                    let (columns, width) =
                        (record.u32()..record.u32().saturating_add(1), record.u32());
                    sheet.widths.push((
                        columns,
                        if record.skip(4).u16() & 1 != 0 { 0.0 } else { width as f32 / 256.0 },
                    ));
                }
                MERGE => sheet.merges.push(area(&mut record)),
                FILTER => opened = area(&mut record),
                FILTER_COLUMN => sheet.filtered.push(opened.rows.clone()),
                TABLE => table = area(&mut record),
                TABLE_STYLE => {
                    sheet.grounds.extend(table_ground(table.clone(), &text(record.skip(2))))
                }
                CONDITIONAL_AREAS => conditional = areas(record.skip(8)),
                RULE => sheet.rules.push((conditional.clone(), self.rule(record))),
                VALIDATION => {
                    let at = areas(record.skip(4)).first().map(Area::start).unwrap_or_default();
                    (0..4).for_each(|_| {
                        sheet.note(at, &text(&mut record), HiddenReason::AlternativeText)
                    });
                }
                AUTHOR => authors.push(text(&mut record)),
                COMMENT => (author, opened) = (record.u32() as usize, area(&mut record)),
                COMMENT_TEXT => {
                    let author = authors.get(author).map(String::as_str);
                    sheet.note(
                        opened.start(),
                        &text(record.skip(1)),
                        Veil { author, ..HiddenReason::Comment.into() },
                    );
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn value(&mut self, kind: u32, mut record: Bytes<'_>) -> Option<Value> {
        let strings = &mut self.book.strings;
        self.has_formulas |= (8..=11).contains(&kind);
        Some(match kind {
            2 => record.packed_number(),
            3 | 11 => biff::error(record.u8(), strings),
            4 | 10 => Value::Boolean(record.u8() != 0),
            5 | 9 => Value::Number(record.f64()),
            6 | 8 => Value::Text(strings.add(&text(&mut record))),
            7 => Value::Text(record.u32()),
            RICH_CELL => Value::Text(rich_text(&mut record, &self.fonts, strings)),
            _ => return None,
        })
    }

    fn rule(&self, mut record: Bytes<'_>) -> Rule {
        let [kind, _, change, priority, operator] = [(); 5].map(|()| record.u32());
        let stops = record.skip(8).u16() & 2 != 0;
        text(record.skip(12));
        let [first, second] = [(); 2].map(|()| {
            let length = record.u32() as usize;
            let code = Bytes(record.take(length));
            let extra = record.u32() as usize;
            record.skip(extra);
            biff::steps(code, true)
        });
        let change = self.changes.get(change as usize).cloned().unwrap_or_default();
        let (test, change) = match kind {
            1 => (cell_is(operator, first, second), change),
            3 => (None, Change { fill: Some(Paint::Varied { opaque: true }), ..change }),
            _ => (first, change),
        };
        Rule { test, change, priority: priority.into(), stops }
    }
}

fn change(mut record: Bytes<'_>, catalogue: &Catalogue<'_>) -> Change {
    let mut change = Change::default();
    for _ in 0..record.skip(6).u16().min(64) {
        let (kind, length) = (record.u16(), usize::from(record.u16()));
        let mut value = Bytes(record.take(length.saturating_sub(4)));
        match kind {
            2 => change.fill = catalogue.packed(value.array()).map(Paint::solid),
            5 => change.colour = catalogue.packed(value.array()).map(Paint::solid),
            0x26 => {
                let count = value.u16().into();
                change.format = Some(
                    catalogue.parse_format(&String::from_utf16_lossy(&value.units(count, true))),
                );
            }
            _ => {}
        }
    }
    change
}

fn records(bytes: &[u8]) -> impl Iterator<Item = (u32, Bytes<'_>)> {
    let mut rest = Bytes(bytes);
    std::iter::from_fn(move || {
        rest.0.first()?;
        let [kind, length] = [2, 4].map(|most| {
            let mut number = 0;
            for index in 0..most {
                let byte = rest.u8();
                number |= u32::from(byte & 0x7f) << (7 * index);
                if byte < 0x80 {
                    break;
                }
            }
            number
        });
        Some((kind, Bytes(rest.take(length as usize))))
    })
}

fn units(record: &mut Bytes<'_>) -> Vec<u16> {
    let count = record.u32();
    record.units(if count == u32::MAX { 0 } else { count as usize }, true)
}

fn text(record: &mut Bytes<'_>) -> String {
    String::from_utf16_lossy(&units(record))
}

fn rich_text(record: &mut Bytes<'_>, fonts: &[Font], strings: &mut Strings) -> u32 {
    let (has_runs, units) = (record.u8() & 1 != 0, units(record));
    let count = if has_runs { (record.u32() as usize).min(record.0.len() / 4) } else { 0 };
    let runs: Vec<_> =
        (0..count).map(|_| (record.u16(), fonts.get(usize::from(record.u16())).copied())).collect();
    strings.add_wide(&units, &runs)
}

fn area(record: &mut Bytes<'_>) -> Area {
    let [top, bottom, left, right] = [(); 4].map(|()| record.u32());
    Area::spanning((top, left), (bottom, right))
}

fn areas(record: &mut Bytes<'_>) -> Vec<Area> {
    (0..(record.u32() as usize).min(record.0.len() / 16)).map(|_| area(record)).collect()
}
