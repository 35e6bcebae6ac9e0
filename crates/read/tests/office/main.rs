//! Office and OpenDocument files, written out as XML and records.
//!
//! In a case, each `SEEN` must come out as text and each `GONE` must be set aside.

#![cfg(test)]

mod binary;
mod exported;
mod limits;
mod open_document;
mod slides;
mod word;
mod workbook;

use std::io::{Cursor, Write};

use lazaret_read::{Document, HiddenReason};
use zip::write::{SimpleFileOptions, ZipWriter};

const OOXML: &str = "http://schemas.openxmlformats.org";

fn zip<T: AsRef<[u8]>>(files: &[(&str, T)]) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        writer.start_file(*name, SimpleFileOptions::default()).unwrap();
        writer.write_all(content.as_ref()).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

/// A part's root element, with every namespace that the cases use.
fn part(root: &str, content: &str) -> String {
    let namespaces = [
        ("", "spreadsheetml/2006/main"),
        (":w", "wordprocessingml/2006/main"),
        (":wp", "drawingml/2006/wordprocessingDrawing"),
        (":p", "presentationml/2006/main"),
        (":a", "drawingml/2006/main"),
        (":c", "drawingml/2006/chart"),
        (":m", "officeDocument/2006/math"),
        (":r", "officeDocument/2006/relationships"),
        (":mc", "markup-compatibility/2006"),
    ];
    let declared =
        namespaces.map(|(prefix, path)| format!("xmlns{prefix}='{OOXML}/{path}' ")).concat();
    let others = "xmlns:v='urn:schemas-microsoft-com:vml' xmlns:odd='urn:odd' \
        xmlns:wps='http://schemas.microsoft.com/office/word/2010/wordprocessingShape'";
    format!("<{root} {declared}{others}>{content}</{}>", root.split(' ').next().unwrap())
}

/// Relationships whose ids are their kinds.
fn links(targets: &[(&str, &str)]) -> String {
    let link = |(kind, target): &(&str, &str)| {
        format!("<Relationship Id='{kind}' Type='{OOXML}/{kind}' Target='{target}'/>")
    };
    format!("<Relationships>{}</Relationships>", targets.iter().map(link).collect::<String>())
}

fn read(name: &str, bytes: &[u8]) -> Document {
    lazaret_read::read(name, bytes, &Default::default()).unwrap()
}

#[track_caller]
fn assert_sight(document: &Document, case: &str, reason: Option<HiddenReason>) {
    let text = document.visible_text();
    assert_eq!(text.matches("SEEN").count(), case.matches("SEEN").count(), "{case}");
    assert!(!text.contains("GONE"), "{case}");
    let found = document.hidden.iter().find(|hidden| hidden.text.contains("GONE"));
    assert_eq!(found.map(|hidden| hidden.reason), reason, "{case}");
}
