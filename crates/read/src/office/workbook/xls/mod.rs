//! XLS, from Excel 5 on. The record numbers and layouts are those of [MS-XLS].

mod pictures;
mod sheet;
mod summary;

use std::io::{Cursor, Read};

use encoding_rs::{Encoding, WINDOWS_1252};

use super::biff::Bytes;
use super::dates::Epoch;
use super::formulas::decompile_xls;
use super::grid;
use super::model::{Book, Sheet};
use super::style::{Catalogue, Font, Style, pattern_fill};
use crate::colour::Rgb;
use crate::office::flow::Flow;
use crate::office::paint::{Paint, tinted};
use crate::{BlockKind, HiddenReason, Limit, ReadError};

const END: u16 = 0x0a;
const NAME: u16 = 0x18;
const DATE_MODE: u16 = 0x22;
const PASSWORD: u16 = 0x2f;
const FONT: u16 = 0x31;
const CONTINUE: u16 = 0x3c;
const CODE_PAGE: u16 = 0x42;
const SHEET: u16 = 0x85;
const PALETTE: u16 = 0x92;
const CELL_FORMAT: u16 = 0xe0;
const DRAWING_GROUP: u16 = 0xeb;
const SHARED_STRINGS: u16 = 0xfc;
const FORMAT: u16 = 0x41e;
const BEGIN: u16 = 0x809;
const TRUE_COLOURS: u16 = 0x87d;

/// calamine lays each sheet out in full, so its formulas are asked for only up to this many cells.
const LARGEST_DECOMPILED_AREA: u64 = 4_000_000;

#[derive(Default)]
struct Reader {
    book: Book,
    catalogue: Catalogue<'static>,
    fonts: Vec<Font>,
    /// Of each picture in the file, whether it is opaque.
    pictures: Vec<bool>,
    /// Before Excel 97, text is in a code page.
    legacy: Option<&'static Encoding>,
    has_formulas: bool,
}

/// A record, and the `CONTINUE` records that follow it.
struct Record<'b> {
    kind: u16,
    data: Bytes<'b>,
    more: std::vec::IntoIter<Bytes<'b>>,
}

pub(super) fn read(file: &[u8], flow: &mut Flow<'_>) -> Result<(), ReadError> {
    let damaged = |_| ReadError::damaged("its container is cut short or corrupt");
    let mut container = cfb::CompoundFile::open(Cursor::new(file)).map_err(damaged)?;
    let Some(name) = ["Workbook", "Book"].into_iter().find(|name| container.is_stream(name)) else {
        return Err(ReadError::Misnamed {
            named: "a workbook".into(),
            found: crate::shape::describe(file),
        });
    };
    let mut contents = |name| {
        let mut stream = Vec::new();
        container
            .open_stream(name)?
            .take(file.len() as u64)
            .read_to_end(&mut stream)
            .map(|_| stream)
    };
    let stream = contents(name).map_err(damaged)?;
    summary::read(&contents("\u{5}SummaryInformation").unwrap_or_default(), &mut flow.document);

    let mut reader = Reader::default();
    let (mut sheets, mut boxes, mut cells, mut area) = (Vec::new(), Vec::new(), 0, 0);
    for (start, mut sheet) in reader.globals(&stream, flow)? {
        let records = stream.get(start..).ok_or(ReadError::damaged("a sheet is missing"))?;
        boxes.push(reader.sheet(records, &mut sheet, flow.context)?);
        cells += sheet.entries.len() as u64;
        flow.context.options.limits.check(Limit::Cells, cells)?;
        let (rows, columns) =
            sheet.entries.iter().fold((0, 0), |far, it| (it.at.0.max(far.0), it.at.1.max(far.1)));
        area += u64::from(rows + 1) * u64::from(columns + 1);
        sheets.push(sheet);
    }
    if reader.has_formulas && area <= LARGEST_DECOMPILED_AREA {
        decompile_xls(file, &mut sheets);
    }
    for (sheet, boxes) in sheets.into_iter().zip(boxes) {
        grid::write(&reader.book, sheet, flow)?;
        boxes.into_iter().try_for_each(|line| flow.line(BlockKind::Paragraph, line))?;
    }
    Ok(())
}

impl Reader {
    /// Returns the sheets, still empty, with the place at which each starts.
    fn globals(
        &mut self,
        stream: &[u8],
        flow: &mut Flow<'_>,
    ) -> Result<Vec<(usize, Sheet)>, ReadError> {
        let globals = || records(stream).take_while(|record| record.kind != END);
        if let Some(Record { mut data, .. }) = globals().find(|record| record.kind == PALETTE) {
            self.catalogue.indexed =
                (0..data.u16()).map(|_| Rgb::from_bytes(Bytes(data.take(4)).array())).collect();
        }
        let group = globals().filter(|record| record.kind == DRAWING_GROUP);
        let group: Vec<_> = group
            .flat_map(|record| [record.data].into_iter().chain(record.more))
            .map(|part| part.0)
            .collect();
        self.pictures = pictures::are_opaque(Bytes(&group.concat()));
        let (mut sheets, mut filters) = (Vec::new(), Vec::new());
        for mut record in globals() {
            let data = &mut record.data;
            match record.kind {
                BEGIN => self.legacy = (data.u16() < 0x600).then_some(WINDOWS_1252),
                PASSWORD => return Err(ReadError::PasswordProtected),
                CODE_PAGE if self.legacy.is_some() => {
                    self.legacy = codepage::to_encoding(data.u16()).or(self.legacy)
                }
                DATE_MODE => self.book.epoch = Epoch::excel(data.u16() == 1),
                FONT => {
                    let points = f32::from(data.u16()) / 20.0;
                    let colour = self.catalogue.by_index(data.skip(2).u16().into());
                    let length = data.skip(8).u8().into();
                    let font = Font::excel(colour, Some(points), &self.text(&mut record, length));
                    // No font has the number 4.
                    self.fonts.extend(std::iter::repeat_n(
                        font,
                        if self.fonts.len() == 3 { 2 } else { 1 },
                    ));
                }
                FORMAT => {
                    let (id, length) = (
                        data.u16(),
                        if self.legacy.is_some() { data.u8().into() } else { data.u16() },
                    );
                    let code = self.text(&mut record, length);
                    self.catalogue.define_format(id.into(), &code);
                }
                CELL_FORMAT => self.cell_format(*data),
                TRUE_COLOURS => _ = self.true_colours(*data),
                SHARED_STRINGS => {
                    data.skip(8);
                    while record.has_more() {
                        self.rich_text(&mut record);
                    }
                }
                SHEET => {
                    let (start, hidden, length) =
                        (data.u32() as usize, data.u16() & 3 != 0, data.u8());
                    sheets
                        .push((start, Sheet::new(&self.text(&mut record, length.into()), hidden)));
                }
                NAME => {
                    let (length, sheet) = (data.skip(3).u8(), data.skip(4).u16());
                    data.skip(4);
                    let name = self.text(&mut record, length.into());
                    match (record.data.u8(), name.as_str()) {
                        (0x3b, "\r" | "_FilterDatabase") => {
                            filters.push((sheet, record.data.skip(2).u16(), record.data.u16()))
                        }
                        (0x17, _) => {
                            let length = record.data.u8().into();
                            let value = self.text(&mut record, length);
                            flow.set_aside(
                                &format!("{name}: {value}"),
                                HiddenReason::NotDisplayed,
                            )?;
                        }
                        _ => {}
                    }
                }
                _ => {}
            }
        }
        for (number, first, last) in filters {
            let sheet = sheets.get_mut(usize::from(number).wrapping_sub(1));
            sheet
                .into_iter()
                .for_each(|(_, sheet)| sheet.filtered.push(first.into()..u32::from(last) + 1));
        }
        if sheets.is_empty() { Err(ReadError::damaged("it lists no sheets")) } else { Ok(sheets) }
    }

    fn cell_format(&mut self, mut data: Bytes<'_>) {
        let (font, format, wraps) = (data.u16(), data.u16(), data.skip(2).u16() & 8 != 0);
        let (colours, pattern, shrinks) = if self.legacy.is_some() {
            (data.u16(), u32::from(data.u16() & 0x3f), false)
        } else {
            let (shrinks, pattern) = (data.u16() & 0x10 != 0, data.skip(4).u32() >> 26);
            (data.u16(), pattern, shrinks && !wraps)
        };
        let [fore, back] =
            [colours, colours >> 7].map(|index| self.catalogue.by_index((index & 0x7f).into()));
        self.book.styles.push(Style {
            font: self.font(font).unwrap_or_default(),
            fill: pattern_fill(pattern, fore, back),
            format: self.catalogue.format(format.into()),
            shrinks,
            rules: Vec::new(),
        });
    }

    /// Later versions of Excel save the exact colours beside the nearest in the palette.
    fn true_colours(&mut self, mut data: Bytes<'_>) -> Option<()> {
        let style = self.book.styles.get_mut(usize::from(data.skip(14).u16()))?;
        for _ in 0..data.skip(2).u16().min(32) {
            let (kind, length) = (data.u16(), usize::from(data.u16()));
            let mut value = Bytes(data.take(length.saturating_sub(4)));
            let (is_rgb, tint) = (value.u16() == 2, f32::from(value.u16() as i16) / 32767.0);
            let paint = Paint::solid(tinted(Rgb::from_bytes(value.array()), tint));
            match kind {
                4 if is_rgb && style.fill != Paint::Clear => style.fill = paint,
                13 if is_rgb => style.font.colour = Some(paint),
                _ => {}
            }
        }
        Some(())
    }

    fn font(&self, index: u16) -> Option<Font> {
        self.fonts.get(usize::from(index)).copied()
    }

    fn text(&self, record: &mut Record<'_>, length: u16) -> String {
        if let Some(encoding) = self.legacy {
            return encoding.decode_without_bom_handling(record.data.take(length.into())).0.into();
        }
        let wide = record.data.u8() & 1 != 0;
        String::from_utf16_lossy(&record.units(length, wide))
    }

    fn rich_text(&mut self, record: &mut Record<'_>) {
        let (length, flags) = (record.data.u16(), record.data.u8());
        let runs = if flags & 8 != 0 { record.data.u16() } else { 0 };
        let mut phonetic = if flags & 4 != 0 { record.data.u32() as usize } else { 0 };
        let units = record.units(length, flags & 1 != 0);
        let runs = (0..runs).map_while(|_| {
            record.has_more().then(|| (record.data.u16(), self.font(record.data.u16())))
        });
        let runs: Vec<_> = runs.collect();
        while phonetic > 0 && record.has_more() {
            phonetic -= record.data.take(phonetic).len();
        }
        self.book.strings.add_wide(&units, &runs);
    }
}

impl Record<'_> {
    /// Moves on to a continuation if this part is used up.
    fn has_more(&mut self) -> bool {
        while self.data.0.is_empty() {
            let Some(next) = self.more.next() else { return false };
            self.data = next;
        }
        true
    }

    /// Text that runs on says again, in each continuation, how wide its characters are.
    fn units(&mut self, length: u16, wide: bool) -> Vec<u16> {
        let mut units = self.data.units(length.into(), wide);
        while units.len() < length.into() && self.has_more() {
            let wide = self.data.u8() & 1 != 0;
            units.extend(self.data.units(usize::from(length) - units.len(), wide));
        }
        units
    }
}

fn records(stream: &[u8]) -> impl Iterator<Item = Record<'_>> {
    let mut rest = Bytes(stream);
    let raw = std::iter::from_fn(move || {
        rest.0.get(3)?;
        let (kind, length) = (rest.u16(), rest.u16());
        Some((kind, Bytes(rest.take(length.into()))))
    });
    let mut raw = raw.peekable();
    std::iter::from_fn(move || {
        let (kind, data) = raw.next()?;
        let more = std::iter::from_fn(|| raw.next_if(|next| next.0 == CONTINUE).map(|next| next.1));
        Some(Record { kind, data, more: more.collect::<Vec<_>>().into_iter() })
    })
}
