//! Scans, their text layers, and pictures. What the OCR engine reads is given by each test.

use std::io::Cursor;

use image::{ImageFormat, Rgba, RgbaImage};
use lazaret_read::HiddenReason::{LowContrast, NotInScan};
use lazaret_read::{
    Document, Limit, Limits, Ocr, OcrFailed, OcrWord, Options, Place, ReadError, Rect, Unread,
    UnreadCause,
};

use crate::fixture::{Fixture, hidden, lines, set, text};

const SCAN: &str = "q 600 0 0 800 0 0 cm /Scan Do Q ";

/// Reads these words, each 40 points wide from its x, on the line where `/Scan` has ink.
struct Reads(&'static [(f32, &'static str)]);

impl Ocr for Reads {
    fn words(&self, pgm: &[u8]) -> Result<Vec<OcrWord>, OcrFailed> {
        let width = pgm.split(u8::is_ascii_whitespace).nth(1).unwrap();
        let scale = str::from_utf8(width).unwrap().parse::<f32>().unwrap() / 600.0;
        let word = |(x, text): &(f32, &str)| {
            let [left, top, right, bottom] = [*x, 92.0, x + 40.0, 100.0].map(|edge| edge * scale);
            let rect = Rect { left, top, right, bottom };
            OcrWord { text: (*text).into(), rect, confidence: 95.0, paragraph: 0, line: 0 }
        };
        if self.0.is_empty() { Err(OcrFailed) } else { Ok(self.0.iter().map(word).collect()) }
    }
}

const CLOSING: Reads = Reads(&[(100.0, "Harbour"), (145.0, "closing"), (190.0, "17:30")]);

fn with(ocr: &dyn Ocr) -> Options<'_> {
    Options { ocr: Some(ocr), ..Options::default() }
}

fn layer(time: &str) -> String {
    text(100, 700, "Harbour") + &text(145, 700, "closing") + &text(190, 700, time)
}

fn unread(page: u32, cause: UnreadCause) -> [Unread; 1] {
    [Unread { place: Place::Page(page), cause }]
}

#[test]
fn a_scan_is_read_by_ocr_or_named() {
    assert_eq!(
        Fixture::of(SCAN).read_with(&with(&CLOSING)).unwrap().visible_text(),
        "Harbour closing 17:30"
    );
    assert_eq!(Fixture::of(SCAN).read_with(&Options::default()), Err(ReadError::NeedsOcr));

    let stamped = format!("{SCAN}{}", text(100, 30, "Filed 2 May"));
    let mixed = Fixture { pages: vec![text(100, 500, "Typed"), stamped], ..Fixture::default() };
    assert_eq!(mixed.read().unread, unread(2, UnreadCause::NeedsOcr));
    assert_eq!(
        mixed.read_with(&with(&Reads(&[]))).unwrap().unread,
        unread(2, UnreadCause::OcrFailed)
    );
}

#[test]
fn a_text_layer_is_checked_against_the_picture() {
    let over = |time| format!("{SCAN}3 Tr {}", layer(time));
    let under = |time| layer(time) + SCAN;
    for page in [&over as &dyn Fn(&'static str) -> String, &under] {
        let read = |time| Fixture::of(page(time)).read_with(&with(&CLOSING)).unwrap();
        let (honest, altered) = (read("17:30"), read("17:50"));
        assert_eq!(hidden(&honest), []);
        assert_eq!(hidden(&altered), [(NotInScan, "17:50")]);
        for document in [honest, altered] {
            assert_eq!(document.visible_text(), "Harbour closing 17:30");
            assert!(document.unchecked_pages.is_empty());
        }
    }
}

#[test]
fn without_ocr_a_text_layer_is_unchecked_where_there_is_ink_and_hidden_elsewhere() {
    let document =
        Fixture::of(format!("{SCAN}3 Tr {}{}", layer("17:30"), text(100, 300, "marker"))).read();
    assert_eq!(document.visible_text(), "Harbour closing 17:30");
    assert_eq!(document.unchecked_pages, [1]);
    assert_eq!(hidden(&document), [(NotInScan, "marker")]);
}

#[test]
fn a_font_that_spells_nothing_is_read_by_ocr_or_named() {
    let page = Fixture::of(
        set("Mute", 10, 100, 700, "abcdefghijklmnopqrstuv") + &lines(100, 500, &["Typed"]),
    );
    assert_eq!(page.read().unread, unread(1, UnreadCause::UnmappedFont));
    assert_eq!(page.read().visible_text(), "Typed");
    assert_eq!(
        page.read_with(&with(&CLOSING)).unwrap().visible_text(),
        "Harbour closing 17:30\n\nTyped"
    );
}

/// Reads a picture that has strokes of `ink` where [`Reads`] finds its words.
fn picture(
    format: ImageFormat,
    ink: [u8; 4],
    options: &Options<'_>,
) -> Result<Document, ReadError> {
    let is_ink = |x: u32, y| (92..100).contains(&y) && x.is_multiple_of(3);
    let pixels =
        RgbaImage::from_fn(600, 2000, |x, y| Rgba(if is_ink(x, y) { ink } else { [255; 4] }));
    let mut file = Cursor::new(Vec::new());
    image::DynamicImage::from(pixels).write_to(&mut file, format).unwrap();
    lazaret_read::read(&format!("a.{}", format.extensions_str()[0]), file.get_ref(), options)
}

#[test]
fn a_picture_is_read_by_ocr() {
    for format in [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::WebP] {
        let document = picture(format, [0, 0, 0, 255], &with(&CLOSING)).unwrap();
        assert_eq!(document.visible_text(), "Harbour closing 17:30");
    }
}

#[test]
fn what_only_ocr_can_make_out_is_set_aside() {
    for ink in [[251, 251, 251, 255], [0, 0, 0, 3]] {
        let document = picture(ImageFormat::Png, ink, &with(&CLOSING)).unwrap();
        assert_eq!(document.visible_text(), "");
        assert_eq!(hidden(&document), [(LowContrast, "Harbour closing 17:30")]);
    }
}

#[test]
fn a_picture_that_cannot_be_read_says_why() {
    let read = |options| picture(ImageFormat::Png, [0; 4], &options);
    assert_eq!(read(Options::default()), Err(ReadError::NeedsOcr));
    let limits = Limits { megapixels: 1, ..Limits::default() };
    let too_large = ReadError::TooLarge { limit: Limit::Megapixels, allowed: 1 };
    assert_eq!(read(Options { limits, ..with(&CLOSING) }), Err(too_large));
    let cut = lazaret_read::read("a.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", &with(&CLOSING));
    assert!(matches!(cut, Err(ReadError::Damaged { .. })));
}
