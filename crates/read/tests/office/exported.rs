//! Text that is saved as `.xls`.

use lazaret_read::{Format, HiddenReason::*};

use crate::{assert_sight, read};

const PAGE: &str =
    "<table><tr><td>pier</td><td>fare</td></tr><tr><td>Süd</td><td>4.5</td></tr></table>";

fn xml(sheet: &str) -> String {
    format!(
        "<?xml version='1.0'?><?mso-application progid='Excel.Sheet'?>\
        <Workbook xmlns='urn:schemas-microsoft-com:office:spreadsheet' \
        xmlns:ss='urn:schemas-microsoft-com:office:spreadsheet'><Styles>\
        <Style ss:ID='white'><Font ss:Color='#FFFFFF'/></Style>\
        <Style ss:ID='dark' ss:Parent='white'><Interior ss:Color='#000080' ss:Pattern='Solid'/></Style>\
        <Style ss:ID='day'><NumberFormat ss:Format='Short Date'/></Style>\
        </Styles><Worksheet ss:Name='Fares'>{sheet}</Worksheet></Workbook>"
    )
}

fn cell(attributes: &str, kind: &str, text: &str) -> String {
    format!("<Cell {attributes}><Data ss:Type='{kind}'>{text}</Data></Cell>")
}

#[test]
fn each_kind_of_export_gives_the_same_table() {
    let tabbed = "pier\tfare\r\nSüd\t4.5\r\n";
    let row = |name, kind, fare| {
        format!("<Row>{}{}</Row>", cell("", "String", name), cell("", kind, fare))
    };
    let table =
        format!("<Table>{}{}</Table>", row("pier", "String", "fare"), row("Süd", "Number", "4.5"));
    for bytes in [
        tabbed.into(),
        format!("\u{feff}{tabbed}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        "pier;fare\nSüd;4.5".into(),
        PAGE.into(),
        format!("\r\n<html xmlns:x='urn:schemas-microsoft-com:office:excel'>{PAGE}").into_bytes(),
        format!("MIME-Version: 1.0\nContent-Type: text/html; charset=utf-8\n\n{PAGE}").into_bytes(),
        xml(&table).into_bytes(),
    ] {
        let document = read("fares.XLS", &bytes);
        assert_eq!(document.visible_text(), "pier\tfare\nSüd\t4.5");
        assert_eq!((document.format, document.tables.len()), (Format::Workbook, 1));
    }
}

#[test]
fn a_table_that_would_only_arrange_a_page_holds_data_in_an_export() {
    for page in [
        "<table><tr><td>fare<tr><td>4</table>",
        "<table><tr><td><h2>Fares</h2><tr><td>a<td>4</table>",
    ] {
        assert_eq!(
            (
                read("a.xls", page.as_bytes()).tables.len(),
                read("a.html", page.as_bytes()).tables.len()
            ),
            (1, 0)
        );
    }
}

#[test]
fn a_page_without_a_table_is_no_workbook() {
    let refusal = lazaret_read::read("a.xls", b"<html><p>Please sign in.", &Default::default());
    assert!(refusal.unwrap_err().to_string().ends_with("a web page without a table"));
}

#[test]
fn an_xml_spreadsheet_hides_what_a_workbook_does() {
    let text = |attributes, text| cell(attributes, "String", text);
    let table = |before: &str, row: &str, cells: String| {
        format!("<Table>{before}<Row {row}>{cells}</Row></Table>")
    };
    let hidden = "<WorksheetOptions><Visible>SheetVeryHidden</Visible></WorksheetOptions>";
    let comment = "<Cell><Comment><Data>GONE</Data></Comment></Cell>";
    for (sheet, reason) in [
        (
            table("", "", text("ss:StyleID='dark'", "SEEN") + &text("ss:StyleID='white'", "GONE")),
            LowContrast,
        ),
        (table("", "", text("", "SEEN<Font Color='#FFFFFF'>GONE</Font>")), LowContrast),
        (
            table(
                "<Column ss:Index='3' ss:Hidden='1'/>",
                "",
                text("", "SEEN") + &text("ss:Index='3'", "GONE"),
            ),
            HiddenColumn,
        ),
        (table("", "ss:Hidden='1'", text("", "GONE")), HiddenRow),
        (table("", "", text("", "GONE")) + hidden, HiddenSheet),
        (table("", "", comment.into()), Comment),
    ] {
        assert_sight(&read("a.xls", xml(&sheet).as_bytes()), &sheet, Some(reason));
    }
    let days =
        ["ss:StyleID='day'", ""].map(|style| cell(style, "DateTime", "2024-01-31T09:30:00.000"));
    let dated = read("a.xls", xml(&table("", "", days.concat())).as_bytes());
    assert_eq!(dated.visible_text(), "2024-01-31\t2024-01-31T09:30:00");
}
