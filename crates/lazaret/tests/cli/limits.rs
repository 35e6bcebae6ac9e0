//! A file that is small on disk and vast inside is refused by name, under a cap on memory and time.

use std::io::{Cursor, Write};

use pdf_writer::{Pdf, Rect, Ref};
use zip::write::SimpleFileOptions;

use crate::support::Desk;

fn zip_of(name: &str, bytes: &[u8], times: usize) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file(name, SimpleFileOptions::default().compression_level(Some(2))).unwrap();
    (0..times).for_each(|_| zip.write_all(bytes).unwrap());
    zip.finish().unwrap().into_inner()
}

/// An Office file whose main part, or first sheet, holds `piece` so many times.
fn office_of(main: &str, [start, piece, end]: [&str; 3], times: usize) -> Vec<u8> {
    let link = |kind, target| {
        format!(
            "<Relationships><Relationship Id='a' Type='/{kind}' Target='{target}'/></Relationships>"
        )
    };
    let target = if main.is_empty() { "vast" } else { "main" };
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in [
        ("_rels/.rels", link("officeDocument", target)),
        ("_rels/main.rels", link("worksheet", "vast")),
        ("main", main.into()),
        ("vast", [start, &piece.repeat(times), end].concat()),
    ] {
        zip.start_file(name, SimpleFileOptions::default().compression_level(Some(2))).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn pdf_of_blank_pages(count: i32) -> Vec<u8> {
    let (mut pdf, tree, pages) = (Pdf::new(), Ref::new(2), (3..count + 3).map(Ref::new));
    pdf.catalog(Ref::new(1)).pages(tree);
    pdf.pages(tree).kids(pages.clone()).count(count);
    for page in pages {
        pdf.page(page).parent(tree).media_box(Rect::new(0.0, 0.0, 595.0, 842.0));
    }
    pdf.finish()
}

/// The start of a grey PNG of 50,000 by 50,000 pixels.
const VAST_PNG: &[u8] = b"\x89PNG\r\n\x1a\n\0\0\0\x0dIHDR\0\0\xc3\x50\0\0\xc3\x50\x08\0\0\0\0\x6e\xc4\x62\x16\0\0\0\0IDAT\x35\xaf\x06\x1e";

#[test]
fn each_limit_refuses_before_memory_or_time_runs_out() {
    let nested =
        (0..7).fold(zip_of("a.txt", b"deep", 1), |inner, _| zip_of("inner.zip", &inner, 1));
    let in_space = |root: &str, space: &str| {
        format!(
            "<{root} xmlns='http://schemas.openxmlformats.org/{space}/2006/main' \
            xmlns:r='http://schemas.openxmlformats.org/officeDocument/2006/relationships'>"
        )
    };
    let word = in_space("document", "wordprocessingml") + "<body><tbl>";
    let deck = in_space("presentation", "presentationml") + "<sldIdLst>";
    let book =
        in_space("workbook", "spreadsheetml") + "<sheets><sheet r:id='a'/></sheets></workbook>";
    let sheet = in_space("worksheet", "spreadsheetml");
    let ods = "<content xmlns='urn:oasis:names:tc:opendocument:xmlns:office:1.0' \
        xmlns:t='urn:oasis:names:tc:opendocument:xmlns:table:1.0' xmlns:x='urn:oasis:names:tc:opendocument:xmlns:text:1.0'>\
        <body><spreadsheet><t:table><t:table-row t:number-rows-repeated='1000000'>\
        <t:table-cell t:number-columns-repeated='16000'><x:p>a</x:p></t:table-cell>\
        </t:table-row></t:table></spreadsheet></body></content>";
    for (name, bytes, setting) in [
        ("bomb.docx", office_of("", [&word, &" ".repeat(1000), ""], 110_000), "limits.unpacked_mb"),
        (
            "table.docx",
            office_of("", [&word, "<tr><tc/></tr>", "</tbl></body></document>"], 4000),
            "limits.cells",
        ),
        (
            "long.pptx",
            office_of("", [&deck, "<sldId/>", "</sldIdLst></presentation>"], 10_001),
            "limits.pages",
        ),
        (
            "rows.xlsx",
            office_of(&book, [&sheet, "<row><c><v>1</v></c></row>", "</worksheet>"], 1_000_000),
            "limits.cells",
        ),
        ("repeats.ods", zip_of("content.xml", ods.as_bytes(), 1), "limits.cells"),
        ("bomb.zip", zip_of("a.txt", &[b'a'; 1_000_000], 1100), "limits.unpacked_mb"),
        ("nested.zip", nested, "limits.nesting"),
        ("long.pdf", pdf_of_blank_pages(10_001), "limits.pages"),
        ("wide.csv", "1,2,3,4\n".repeat(1000).into(), "limits.cells"),
        ("vast.png", VAST_PNG.into(), "limits.megapixels"),
    ] {
        let desk = Desk::new()
            .with("LAZARET_PARSER__MEMORY_MB", "500")
            .with("LAZARET_PARSER__SECONDS", "30");
        // An XML part is held in memory, so its limit has to be below the cap.
        let desk = if name == "bomb.docx" {
            desk.with("LAZARET_LIMITS__UNPACKED_MB", "100")
        } else {
            desk
        };
        let outcome = desk.write(name, bytes).run(&["read", "--set", "limits.cells=3000", name]);
        assert!(outcome.mentions(&format!("{setting} raises it")), "{name}: {outcome:#?}");
    }
}
