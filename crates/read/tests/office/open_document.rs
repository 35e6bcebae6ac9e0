use lazaret_read::HiddenReason::*;

use crate::{assert_sight, read, zip};

const STYLES: &str = "<style:style style:name='White' style:family='text'><style:text-properties fo:color='#ffffff'/></style:style>\
    <style:style style:name='Heir' style:family='text' style:parent-style-name='White'/>\
    <style:style style:name='None' style:family='text'><style:text-properties text:display='none'/></style:style>\
    <style:style style:name='Dark' style:family='paragraph'><style:paragraph-properties fo:background-color='#000080'/></style:style>\
    <style:style style:name='Solid' style:family='graphic'><style:graphic-properties draw:fill='solid' draw:fill-color='#ffffff'/></style:style>\
    <style:style style:name='Off' style:family='table'><style:table-properties table:display='false'/></style:style>";

pub fn package(kind: &str, body: &str) -> Vec<u8> {
    let names = [
        ("office", "office"),
        ("style", "style"),
        ("text", "text"),
        ("table", "table"),
        ("fo", "xsl-fo-compatible"),
        ("draw", "drawing"),
        ("svg", "svg-compatible"),
    ];
    let declared = names
        .map(|(prefix, name)| {
            format!(" xmlns:{prefix}='urn:oasis:names:tc:opendocument:xmlns:{name}:1.0'")
        })
        .concat();
    let content = format!(
        "<office:document-content{declared}><office:automatic-styles>{STYLES}</office:automatic-styles>\
        <office:body><office:{kind}>{body}</office:{kind}></office:body></office:document-content>"
    );
    zip(&[("content.xml", content)])
}

#[test]
fn text_is_read_only_where_it_shows() {
    let cases = [
        (
            "<text:p>SEEN<text:span text:style-name='Heir'>GONE</text:span></text:p>",
            Some(LowContrast),
        ),
        (
            "<text:p text:style-name='Dark'><text:span text:style-name='Heir'>SEEN</text:span></text:p>",
            None,
        ),
        ("<text:p><text:span text:style-name='None'>GONE</text:span></text:p>", Some(NotDisplayed)),
        (
            "<text:section text:display='none'><text:p>GONE</text:p></text:section>",
            Some(NotDisplayed),
        ),
        (
            "<text:p><office:annotation><text:p>GONE</text:p></office:annotation></text:p>",
            Some(Comment),
        ),
        (
            "<text:p><text:note><text:note-body><text:p>SEEN</text:p></text:note-body></text:note></text:p>",
            None,
        ),
    ];
    for (body, reason) in cases {
        assert_sight(&read("a.odt", &package("text", body)), body, reason);
    }
}

#[test]
fn cells_are_read_only_where_they_show() {
    let cases = [
        ("table:style-name='Off'", "", "GONE", Some(HiddenSheet)),
        ("", "table:visibility='collapse'", "GONE", Some(HiddenRow)),
        ("", "table:visibility='filter'", "SEEN", None),
        ("", "", "SEEN<text:span text:style-name='White'>GONE</text:span>", Some(LowContrast)),
    ];
    for (sheet, row, text, reason) in cases {
        let body = format!(
            "<table:table {sheet}><table:table-row {row}><table:table-cell><text:p>{text}</text:p></table:table-cell></table:table-row></table:table>"
        );
        assert_sight(&read("a.ods", &package("spreadsheet", &body)), &body, reason);
    }
}

#[test]
fn a_box_hides_the_cells_that_lie_wholly_under_it() {
    let cell = |text| format!("<table:table-cell><text:p>{text}</text:p></table:table-cell>");
    let body = format!(
        "<table:table><table:shapes><draw:rect draw:style-name='Solid' svg:x='30pt' svg:y='0pt' svg:width='130pt' svg:height='20pt'/></table:shapes>\
        <table:table-column table:number-columns-repeated='3'/><table:table-row>{}</table:table-row></table:table>",
        ["SEEN", "GONE", "SEEN"].map(cell).concat()
    );
    assert_sight(&read("a.ods", &package("spreadsheet", &body)), &body, Some(Covered));
}
