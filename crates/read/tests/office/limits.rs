use lazaret_read::{Limit, Limits, Options, ReadError};

use crate::open_document::package;
use crate::word::{docx, floating};
use crate::workbook::xlsx;
use crate::zip;

#[test]
fn small_files_that_swell_are_refused() {
    let repeats = "<table:table><table:table-row table:number-rows-repeated='1000000'>\
        <table:table-cell table:number-columns-repeated='16000'><text:p>x</text:p></table:table-cell></table:table-row></table:table>";
    let cases = [
        ("a.docx", docx(&" ".repeat(2_000_000)), Limit::UnpackedMb),
        ("a.docx", docx(&"<a/>".repeat(100_000)), Limit::UnpackedMb),
        ("a.xlsx", xlsx("", &"<row><c><v>1</v></c></row>".repeat(101), ""), Limit::Cells),
        ("a.ods", package("spreadsheet", repeats), Limit::Cells),
    ];
    let options = Options {
        limits: Limits { unpacked_mb: 1, cells: 100, ..Limits::default() },
        ..Options::default()
    };
    for (name, bytes, expected) in cases {
        let error = lazaret_read::read(name, &bytes, &options).unwrap_err();
        assert!(matches!(error, ReadError::TooLarge { limit, .. } if limit == expected), "{error}");
    }
}

#[test]
fn a_file_with_shapes_pays_for_its_cells_once() {
    let table = format!(
        "<w:tbl>{}</w:tbl>",
        "<w:tr><w:tc><w:p><w:r><w:t>a</w:t></w:r></w:p></w:tc></w:tr>".repeat(80)
    );
    let options =
        Options { limits: Limits { cells: 100, ..Limits::default() }, ..Options::default() };
    let bytes = docx(&(floating(1, 0, "FFFFFF", "") + &table));
    assert_eq!(lazaret_read::read("a.docx", &bytes, &options).unwrap().tables[0].height(), 80);
}

#[test]
fn a_package_under_another_name_is_told_by_its_parts() {
    let workbook = zip(&[("[Content_Types].xml", ""), ("xl/workbook.xml", "")]);
    for (name, bytes, message) in [
        ("a.docx", &workbook, "the name says a Word document, but the content is a workbook"),
        ("a.zip", &workbook, "the name says a ZIP archive, but the content is a workbook"),
        (
            "a.ods",
            &zip(&[("a.txt", "")]),
            "the name says a workbook, but the content is a ZIP archive",
        ),
        ("a.xlsx", &workbook, "the file is damaged: its main part is missing"),
    ] {
        let error = lazaret_read::read(name, bytes, &Options::default()).unwrap_err();
        assert_eq!(error.to_string(), message);
    }
}

#[test]
fn deep_nesting_is_read_or_refused_within_the_stack() {
    let nested = |depth| {
        let (open, close) =
            ("<w:tbl><w:tr><w:tc>".repeat(depth), "</w:tc></w:tr></w:tbl>".repeat(depth));
        let bytes = docx(&format!("{open}<w:p><w:r><w:t>core</w:t></w:r></w:p>{close}"));
        lazaret_read::read("a.docx", &bytes, &Options::default())
    };
    assert_eq!(nested(64).unwrap().visible_text(), "core");
    assert!(matches!(nested(10_000), Err(ReadError::Damaged { .. })));
}

#[test]
fn text_survives_being_unpacked_in_pieces() {
    let text = "é<> ".repeat(300_000);
    let bytes = docx(&format!("<w:p><w:r><w:t><![CDATA[{text}]]>&amp;</w:t></w:r></w:p>"));
    assert_eq!(crate::read("a.docx", &bytes).visible_text(), text + "&");
}
