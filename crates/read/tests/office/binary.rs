use std::io::{Cursor, Write};

use lazaret_read::HiddenReason;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{assert_sight, links, read, zip};

fn words(values: &[u16]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

/// In the 1904 system: a date, a text in white, and a text in black.
fn xls_stream() -> Vec<u8> {
    xls_stream_with(&[])
}

fn record(kind: u16, data: Vec<u8>) -> Vec<u8> {
    [words(&[kind, data.len() as u16]), data].concat()
}

fn xls_stream_with(more_globals: &[u8]) -> Vec<u8> {
    let label = |row, style, text: &str| {
        record(0x204, [words(&[row, 0, style, 4]), vec![0], text.into()].concat())
    };
    let globals = |sheet_at: u16| {
        [
            record(0x809, words(&[0x600, 5])),
            record(0x22, words(&[1])),
            record(0x31, words(&[200, 0, 8])),
            record(0x31, words(&[200, 0, 9])),
            record(0xe0, words(&[0, 14])),
            record(0xe0, words(&[1, 0])),
            record(0x85, [words(&[sheet_at, 0, 0, 1]), b"S".into()].concat()),
            more_globals.to_vec(),
            record(0x0a, Vec::new()),
        ]
        .concat()
    };
    let date = record(0x27e, words(&[0, 0, 0, 1 << 2 | 2, 0]));
    [
        globals(globals(0).len() as u16),
        record(0x809, words(&[0x600, 16])),
        date,
        label(1, 1, "GONE"),
        label(2, 0, "SEEN"),
    ]
    .concat()
}

fn xls(stream: &[u8]) -> Vec<u8> {
    let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    file.create_stream("Workbook").unwrap().write_all(stream).unwrap();
    file.into_inner().into_inner()
}

fn xlsb_record(kind: u16, data: &[u16]) -> Vec<u8> {
    [vec![kind as u8 | 0x80, (kind >> 7) as u8, data.len() as u8 * 2], words(data)].concat()
}

fn counted(text: &str) -> Vec<u16> {
    [text.len() as u16, 0].into_iter().chain(text.encode_utf16()).collect()
}

/// The same cells as in the XLS workbook.
fn xlsb_sheet() -> Vec<u8> {
    let label =
        |column, style, text| xlsb_record(6, &[vec![column, 0, style, 0], counted(text)].concat());
    [
        xlsb_record(0, &[0, 0]),
        xlsb_record(2, &[0, 0, 0, 0, 1 << 2 | 2, 0]),
        label(1, 1, "GONE"),
        label(2, 0, "SEEN"),
    ]
    .concat()
}

fn xlsb(sheet: Vec<u8>) -> Vec<u8> {
    let font = |index: u16| xlsb_record(43, &[200, 0, 0, 0, 0, 0, index << 8 | 2, 0, 0, 0]);
    let styles = [
        font(8),
        font(9),
        xlsb_record(617, &[]),
        xlsb_record(47, &[0, 14, 0]),
        xlsb_record(47, &[0, 0, 1]),
    ];
    let listed = xlsb_record(156, &[vec![0, 0, 1, 0], counted("sheet"), counted("S")].concat());
    zip(&[
        ("_rels/.rels", links(&[("officeDocument", "main.bin")]).into_bytes()),
        ("_rels/main.bin.rels", links(&[("sheet", "sheet"), ("styles", "styles")]).into_bytes()),
        ("main.bin", [xlsb_record(153, &[1, 0]), listed].concat()),
        ("styles", styles.concat()),
        ("sheet", sheet),
    ])
}

#[test]
fn binary_workbooks_keep_their_dates_and_colours() {
    for document in [read("a.xls", &xls(&xls_stream())), read("a.xlsb", &xlsb(xlsb_sheet()))] {
        assert_sight(&document, "SEEN", Some(HiddenReason::LowContrast));
        assert!(document.visible_text().starts_with("1904-01-02"));
    }
}

#[test]
fn only_an_opaque_picture_hides_the_cells_under_it_in_xls() {
    let art = |header: u16, kind: u16, body: Vec<u8>| {
        [words(&[header, kind, body.len() as u16, 0]), body].concat()
    };
    for (alpha, is_seen) in [(255, false), (60, true)] {
        let mut png = Cursor::new(Vec::new());
        let picture = image::RgbaImage::from_pixel(4, 4, image::Rgba([0, 0, 200, alpha]));
        picture.write_to(&mut png, image::ImageFormat::Png).unwrap();
        let picture = art(0x6e0 << 4, 0xf01e, [vec![0; 17], png.into_inner()].concat());
        let group = record(0xeb, art(0x62, 0xf007, [vec![0; 36], picture].concat()));
        let frame = [
            art(75 << 4 | 2, 0xf00a, vec![0; 8]),
            art(1 << 4 | 3, 0xf00b, words(&[0x4104, 1, 0])),
            art(0, 0xf010, words(&[0, 0, 0, 2, 0, 3, 0, 4, 0])),
        ];
        let object = record(0x5d, words(&[0x15, 0x12, 8, 1]));
        let stream = [xls_stream_with(&group), record(0xec, frame.concat()), object].concat();
        assert_eq!(read("a.xls", &xls(&stream)).visible_text().contains("SEEN"), is_seen);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn damaged_records_never_panic(changes: [(prop::sample::Index, u8); 4]) {
        let damage = |mut bytes: Vec<u8>| {
            changes.iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = *byte);
            bytes
        };
        let _ = lazaret_read::read("a.xls", &xls(&damage(xls_stream())), &Default::default());
        let _ = lazaret_read::read("a.xlsb", &xlsb(damage(xlsb_sheet())), &Default::default());
    }
}
