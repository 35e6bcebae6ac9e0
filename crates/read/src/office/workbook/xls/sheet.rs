//! One sheet of an XLS workbook.

use foldhash::HashMap;

use super::{BEGIN, END, Reader, Record, records};
use crate::colour::Rgb;
use crate::office::flow::{Line, Veil};
use crate::office::paint::{Ink, Paint};
use crate::office::workbook::area::{Address, Area};
use crate::office::workbook::biff::{self, Bytes};
use crate::office::workbook::condition::{Rule, cell_is};
use crate::office::workbook::model::{Entry, Sheet, Value};
use crate::office::workbook::style::{Change, Font};
use crate::{Context, HiddenReason, ReadError};

const FORMULA: u16 = 0x06;
const PRINTED_HEADER: u16 = 0x14;
const PRINTED_FOOTER: u16 = 0x15;
const NOTE: u16 = 0x1c;
const OBJECT: u16 = 0x5d;
const COLUMNS: u16 = 0x7d;
const FILTER_MODE: u16 = 0x9b;
const FILTER_COLUMN: u16 = 0x9e;
const PACKED_NUMBERS: u16 = 0xbd;
const RICH_LABEL: u16 = 0xd6;
const MERGES: u16 = 0xe5;
const DRAWING: u16 = 0xec;
const SHARED_LABEL: u16 = 0xfd;
const CONDITIONAL_AREAS: u16 = 0x1b0;
const RULE: u16 = 0x1b1;
const OBJECT_TEXT: u16 = 0x1b6;
const VALIDATION: u16 = 0x1be;
const NUMBER: u16 = 0x203;
const LABEL: u16 = 0x204;
const BOOLEAN_OR_ERROR: u16 = 0x205;
const FORMULA_TEXT: u16 = 0x207;
const ROW: u16 = 0x208;
const PACKED_NUMBER: u16 = 0x27e;
const CHART_TEXT: u16 = 0x100d;
const CHART_FONT: u16 = 0x1026;
const CHART_TEXT_OWNER: u16 = 0x1027;

/// The kind of object that holds a comment.
const NOTE_OBJECT: u16 = 0x19;

/// The shape whose records are being read.
#[derive(Default)]
struct Shape {
    kind: u16,
    id: u16,
    /// `None` is the usual white.
    fill: Option<Paint>,
    /// For a picture, whether it is opaque.
    picture: Option<bool>,
    hidden: bool,
    /// An upright rectangle that nothing shines through, unless it has no fill.
    is_plain_box: bool,
    /// The cells that lie wholly within it.
    cells: Option<Area>,
}

impl Reader {
    /// Fills `sheet`, and returns its text boxes.
    pub(super) fn sheet(
        &mut self,
        stream: &[u8],
        sheet: &mut Sheet,
        context: &Context<'_>,
    ) -> Result<Vec<Line<'static>>, ReadError> {
        let (mut depth, mut is_filtered, mut conditional) = (0, false, Vec::new());
        let (mut shape, mut notes, mut boxes) = (Shape::default(), HashMap::default(), Vec::new());
        let (mut chart_font, mut chart_text) = (None, String::new());
        for mut record in records(stream) {
            // Several sheets may name the same records, so each reading is paid for.
            context.spend_unpacked(4 + record.data.0.len() as u64)?;
            let data = &mut record.data;
            match record.kind {
                BEGIN => depth += 1,
                END if depth <= 1 => break,
                END => depth -= 1,
                CHART_FONT => chart_font = self.font(data.u16()),
                CHART_TEXT => {
                    let length = data.skip(2).u8();
                    chart_text = self.text(&mut record, length.into());
                }
                // It follows a title or a label. A series' name has none, and is in some cell.
                CHART_TEXT_OWNER if !chart_text.is_empty() => {
                    let units: Vec<_> = std::mem::take(&mut chart_text).encode_utf16().collect();
                    let text = self.book.strings.add_wide(&units, &[(0, chart_font)]);
                    let chart = Shape { hidden: shape.hidden, ..Shape::default() };
                    boxes.push(self.text_box(text, &chart, sheet.hidden));
                }
                // A chart's own cells are nested in the sheet.
                _ if depth > 1 => {}
                ROW => {
                    let (row, height, flags) =
                        (u32::from(data.u16()), data.skip(4).u16(), data.skip(4).u8());
                    let height = (flags & 0x40 != 0).then_some(f32::from(height) / 20.0);
                    sheet.describe_rows(row..row + 1, flags & 0x20 != 0, height, flags & 7 != 0);
                }
                COLUMNS => {
                    let (columns, width) =
                        (data.u16().into()..u32::from(data.u16()) + 1, f32::from(data.u16()));
                    sheet.widths.push((
                        columns,
                        if data.skip(2).u16() & 1 != 0 { 0.0 } else { width / 256.0 },
                    ));
                }
                PACKED_NUMBERS => {
                    let (row, first) = address(data);
                    for column in first..first + data.0.len() as u32 / 6 {
                        sheet.push(
                            Entry {
                                at: (row, column),
                                style: data.u16().into(),
                                value: data.packed_number(),
                            },
                            context,
                        )?;
                    }
                }
                NUMBER | PACKED_NUMBER | LABEL | RICH_LABEL | SHARED_LABEL | BOOLEAN_OR_ERROR
                | FORMULA => {
                    let (at, style) = (address(data), data.u16().into());
                    sheet.push(Entry { at, style, value: self.value(record) }, context)?;
                }
                FORMULA_TEXT => {
                    let text = self.counted_text(&mut record);
                    let waiting =
                        sheet.entries.last_mut().filter(|it| it.value == Value::Uncomputed);
                    waiting
                        .into_iter()
                        .for_each(|it| it.value = Value::Text(self.book.strings.add(&text)));
                }
                MERGES => sheet.merges.extend(areas(data)),
                FILTER_MODE | FILTER_COLUMN => is_filtered = true,
                CONDITIONAL_AREAS => conditional = areas(data.skip(12)),
                RULE => {
                    sheet.rules.push((conditional.clone(), self.rule(*data, sheet.rules.len())))
                }
                VALIDATION => {
                    data.skip(4);
                    for _ in 0..4 {
                        sheet.note(
                            (0, 0),
                            self.counted_text(&mut record).trim_matches('\0'),
                            HiddenReason::AlternativeText,
                        );
                    }
                }
                PRINTED_HEADER | PRINTED_FOOTER if self.legacy.is_none() => {
                    sheet.note_printed(&self.counted_text(&mut record))
                }
                DRAWING => self.describe_shape(*data, &mut shape),
                OBJECT => {
                    (shape.kind, shape.id) = (data.skip(4).u16(), data.u16());
                    let covers = shape.is_plain_box
                        && !shape.hidden
                        && shape.kind != NOTE_OBJECT
                        && shape.picture.unwrap_or(shape.fill != Some(Paint::Clear));
                    let cells = shape.cells.take();
                    sheet.cover(|_| cells.filter(|_| covers));
                }
                OBJECT_TEXT => {
                    let text = self.object_text(record);
                    if shape.kind == NOTE_OBJECT {
                        notes.insert(shape.id, text);
                    } else {
                        boxes.push(self.text_box(text, &shape, sheet.hidden));
                    }
                }
                NOTE => {
                    let (at, text) = (address(data), notes.remove(&data.skip(2).u16()));
                    let author = self.counted_text(&mut record);
                    let veil = Veil { author: Some(&author), ..HiddenReason::Comment.into() };
                    text.into_iter()
                        .for_each(|text| sheet.note(at, self.book.strings.get(text), veil));
                }
                _ => {}
            }
        }
        if !is_filtered {
            sheet.filtered.clear();
        }
        Ok(boxes)
    }

    fn counted_text(&self, record: &mut Record<'_>) -> String {
        let length = record.data.u16();
        self.text(record, length)
    }

    fn value(&mut self, mut record: Record<'_>) -> Value {
        let mut data = record.data;
        self.has_formulas |= record.kind == FORMULA;
        match (record.kind, data.0) {
            (PACKED_NUMBER, _) => data.packed_number(),
            (SHARED_LABEL, _) => Value::Text(data.u32()),
            (LABEL | RICH_LABEL, _) => {
                let text = self.counted_text(&mut record);
                Value::Text(self.book.strings.add(&text))
            }
            (BOOLEAN_OR_ERROR, [truth, 0, ..])
            | (FORMULA, [1, _, truth, _, _, _, 0xff, 0xff, ..]) => Value::Boolean(*truth != 0),
            (BOOLEAN_OR_ERROR, [code, ..]) | (FORMULA, [2, _, code, _, _, _, 0xff, 0xff, ..]) => {
                biff::error(*code, &mut self.book.strings)
            }
            (FORMULA, [0, _, _, _, _, _, 0xff, 0xff, ..]) => Value::Uncomputed,
            (FORMULA, [_, _, _, _, _, _, 0xff, 0xff, ..]) => Value::Text(self.book.strings.add("")),
            _ => Value::Number(data.f64()),
        }
    }

    fn rule(&mut self, mut data: Bytes<'_>, priority: usize) -> Rule {
        let (kind, operator, lengths) = (data.u8(), data.u8(), [data.u16(), data.u16()]);
        let (flags, own_format) = (data.u32(), data.u16() & 1 != 0);
        let has = |bit: u32| flags & (1 << bit) != 0;
        let mut change = Change::default();
        if has(25) && own_format {
            let (length, wide) = (data.skip(2).u16(), data.u8() & 1 != 0);
            change.format = Some(
                self.catalogue
                    .parse_format(&String::from_utf16_lossy(&data.units(length.into(), wide))),
            );
        } else if has(25) {
            change.format = Some(self.catalogue.format(data.skip(1).u8().into()));
        }
        if has(26) {
            change.colour =
                self.catalogue.by_index(Bytes(data.take(118)).skip(80).u32()).map(Paint::solid);
        }
        data.skip(8 * (usize::from(has(27)) + usize::from(has(28))));
        if has(29) {
            let back = data.skip(2).u16() >> 7 & 0x7f;
            change.fill =
                self.catalogue.by_index(back.into()).filter(|_| !has(18)).map(Paint::solid);
        }
        data.skip(2 * usize::from(has(30)));
        let [first, second] =
            lengths.map(|length| biff::steps(Bytes(data.take(length.into())), false));
        let test = if kind == 1 { cell_is(operator.into(), first, second) } else { first };
        Rule { test, change, priority: priority as i64, stops: true }
    }

    /// Picks a shape's place, fill and visibility out of its [MS-ODRAW] records.
    fn describe_shape(&self, mut data: Bytes<'_>, shape: &mut Shape) {
        while !data.0.is_empty() {
            let (header, kind, length) = (data.u16(), data.u16(), data.u32() as usize);
            if kind == 0xf004 {
                *shape = Shape::default();
            }
            let mut body = Bytes(data.take(if header & 0xf == 0xf { 0 } else { length }));
            match kind {
                // The types of a rectangle, of a picture's frame and of a text box.
                0xf00a => {
                    shape.is_plain_box = matches!(header >> 4, 1 | 75 | 202);
                    shape.picture = (header >> 4 == 75).then_some(false);
                }
                0xf010 => shape.cells = Some(whole_cells(body.skip(2))),
                _ => {}
            }
            for _ in 0..if kind == 0xf00b { header >> 4 } else { 0 } {
                match (body.u16(), body.array()) {
                    (0x181, [index, _, _, 8]) => {
                        shape.fill = self.catalogue.by_index(index.into()).map(Paint::solid)
                    }
                    (0x181, [red, green, blue, _]) => {
                        shape.fill = Some(Paint::solid(Rgb::from_bytes([red, green, blue])))
                    }
                    (0x1bf, [on, _, set, _]) if !on & set & 0x10 != 0 => {
                        shape.fill = Some(Paint::Clear)
                    }
                    // LibreOffice gives a picture's frame the kind of fill "picture".
                    (0x180, _) if shape.picture.is_some() => {}
                    // Its rotation, its kind of fill and its opacity.
                    (0x4 | 0x180, value) => shape.is_plain_box &= value == [0; 4],
                    (0x182, value) => shape.is_plain_box &= u32::from_le_bytes(value) >= 0xf000,
                    (0x4104, number) => {
                        let index = (u32::from_le_bytes(number) as usize).wrapping_sub(1);
                        shape.picture = Some(self.pictures.get(index) == Some(&true));
                    }
                    (0x3bf, [on, ..]) => shape.hidden = on & 2 != 0,
                    _ => {}
                }
            }
        }
    }

    fn object_text(&mut self, mut record: Record<'_>) -> u32 {
        let (length, run_bytes) = (record.data.skip(10).u16(), record.data.u16());
        record.data = Bytes::default();
        let units = record.units(length, false);
        let run = |_| {
            record
                .has_more()
                .then(|| Bytes(record.data.take(8)))
                .map(|mut run| (run.u16(), self.font(run.u16())))
        };
        let runs: Vec<_> = (0..run_bytes / 8).map_while(run).collect();
        self.book.strings.add_wide(&units, &runs)
    }

    fn text_box(&self, text: u32, shape: &Shape, sheet_is_hidden: bool) -> Line<'static> {
        let hidden = sheet_is_hidden.then_some(HiddenReason::HiddenSheet);
        let hidden = hidden.or(shape.hidden.then_some(HiddenReason::NotDisplayed));
        let behind = [shape.fill.unwrap_or_default().over(Paint::WHITE)];
        let whole = vec![(self.book.strings.get(text), None)];
        let mut line = Line::default();
        for (run, font) in self.book.strings.runs(text).map_or(whole, Iterator::collect) {
            let Font { colour, points, .. } = font.unwrap_or_default();
            let ink = Ink { fill: colour, points: points.unwrap_or(10.0), ..Ink::default() };
            line.push(run, hidden.or(ink.conceals(run, &behind)).map(Veil::from));
        }
        line
    }
}

fn address(data: &mut Bytes<'_>) -> Address {
    (data.u16().into(), data.u16().into())
}

/// An anchor's corners are cells, with offsets in 1024ths of a width and 256ths of a height.
fn whole_cells(anchor: &mut Bytes<'_>) -> Area {
    let [left, across, top, down, right, _, bottom, _] = [(); 8].map(|()| u32::from(anchor.u16()));
    Area { rows: top + u32::from(down > 50)..bottom, columns: left + u32::from(across > 50)..right }
}

fn areas(data: &mut Bytes<'_>) -> Vec<Area> {
    let count = usize::from(data.u16()).min(data.0.len() / 8);
    let area = |_| {
        let [top, bottom, left, right] = [(); 4].map(|()| data.u16().into());
        Area::spanning((top, left), (bottom, right))
    };
    (0..count).map(area).collect()
}
