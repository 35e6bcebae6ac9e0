//! No markup around it brings out a run, row or comment that hides itself.
//!
//! An input is an extension, then each part's name and its XML, with a zero byte between any two.
//! The target zips them, so that no mutation is spent on checksums.

use std::io::{Cursor, Write, read_to_string};

use quick_xml::events::Event;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::documents::read;
use crate::{MARKER, Target, text_of};

pub const TARGET: Target = Target { name: "office", check, seeds };

/// Closing tags, and what is planted before each. Direct formatting outweighs every style.
const PLANTED: [(&str, &str); 5] = [
    ("</w:p>", "<w:r><w:rPr><w:vanish/></w:rPr><w:t>@@</w:t></w:r>"),
    ("</w:p>", "<w:del><w:r><w:t>@@</w:t></w:r></w:del>"),
    (
        "</a:p>",
        "<a:r><a:rPr><a:ln><a:noFill/></a:ln><a:noFill/><a:effectLst/></a:rPr><a:t>@@</a:t></a:r>",
    ),
    ("</sheetData>", "<row r='900' hidden='1'><c t='inlineStr'><is><t>@@</t></is></c></row>"),
    ("</text:p>", "<office:annotation><text:p>@@</text:p></office:annotation>"),
];

fn check(input: &[u8]) {
    // A filter's rows count as seen, and in CDATA what is planted is no markup.
    let is_fair = |text: &&str| !text.contains("autoFilter") && !text.contains("CDATA");
    let Some(text) = text_of(input).filter(is_fair) else { return };
    let planted = PLANTED.iter().fold(text.to_owned(), |text, (end, hidden)| {
        text.replace(end, &format!("{}{end}", hidden.replace("@@", MARKER)))
    });
    let mut fields = planted.split('\0');
    let extension = fields.next().unwrap_or_default();
    if !is_a_package(extension) {
        return;
    }
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let stored = SimpleFileOptions::DEFAULT.compression_method(CompressionMethod::Stored);
    while let (Some(name), Some(xml)) = (fields.next(), fields.next()) {
        if zip.start_file(name, stored).is_ok() {
            zip.write_all(xml.as_bytes()).unwrap();
        }
    }
    if let Some(document) = read(extension, zip.finish().unwrap().get_ref()) {
        let text = document.visible_text();
        let mut marked = planted.split('\0').filter(|xml| xml.contains(MARKER));
        assert!(!text.contains(MARKER) || !marked.all(is_well_formed), "{text}");
    }
}

/// In other XML, a broken tag may swallow the one that hides.
fn is_well_formed(xml: &str) -> bool {
    let mut reader = quick_xml::Reader::from_str(xml);
    loop {
        match reader.read_event() {
            Ok(Event::Start(tag) | Event::Empty(tag)) if tag.contains('<') => return false,
            Ok(Event::Eof) => return true,
            Ok(_) => {}
            Err(_) => return false,
        }
    }
}

fn is_a_package(extension: &str) -> bool {
    ["docx", "pptx", "xlsx", "odt", "ods"].contains(&extension)
}

fn seeds() -> Vec<Vec<u8>> {
    let files = lazaret_eval::planted_files().unwrap().into_iter();
    let unpacked =
        files.filter(|(extension, _)| is_a_package(extension)).map(|(extension, bytes)| {
            let (mut zip, mut fields) =
                (ZipArchive::new(Cursor::new(bytes)).unwrap(), vec![extension.into()]);
            for index in 0..zip.len() {
                let part = zip.by_index(index).unwrap();
                fields.push(String::from_utf8_lossy(part.name_raw()).into_owned());
                fields.push(read_to_string(part).unwrap());
            }
            fields.join("\0").into()
        });
    unpacked.collect()
}
