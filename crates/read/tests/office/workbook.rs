use lazaret_read::CellKind;
use lazaret_read::HiddenReason::*;

use crate::{assert_sight, links, part, read, zip};

/// Style 1 has the number format, 2 is white, and 3 is white on navy.
pub fn xlsx(format: &str, rows: &str, after: &str) -> Vec<u8> {
    let styles = format!(
        "<numFmts><numFmt numFmtId='164' formatCode='{format}'/></numFmts><fonts><font/><font><color theme='0'/></font></fonts>\
        <fills><fill/><fill><patternFill patternType='solid'><fgColor indexed='18'/></patternFill></fill></fills>\
        <cellXfs><xf/><xf numFmtId='164'/><xf fontId='1'/><xf fontId='1' fillId='1'/></cellXfs>\
        <dxfs><dxf><font><color rgb='FFFFFFFF'/></font></dxf></dxfs>"
    );
    zip(&[
        ("_rels/.rels", links(&[("officeDocument", "main")])),
        ("main", part("workbook", "<sheets><sheet name='Fares' r:id='sheet'/></sheets>")),
        ("_rels/main.rels", links(&[("sheet", "sheet"), ("styles", "styles")])),
        ("styles", part("styleSheet", &styles)),
        ("sheet", part("worksheet", &format!("<sheetData>{rows}</sheetData>{after}"))),
    ])
}

fn row(own: &str, style: u8, text: &str) -> String {
    format!("<row {own}><c s='{style}' t='inlineStr'><is><t>{text}</t></is></c></row>")
}

#[test]
fn cells_are_read_only_where_the_sheet_shows_them() {
    let rule = |formula| {
        format!(
            "<conditionalFormatting sqref='A1:A9'><cfRule type='expression' dxfId='0'><formula>{formula}</formula></cfRule></conditionalFormatting>"
        )
    };
    let filter = |criteria| format!("<autoFilter ref='A1:A9'>{criteria}</autoFilter>");
    let rich = "<row><c t='inlineStr'><is><r><t>SEEN</t></r><r><rPr><sz val='1'/></rPr><t>GONE</t></r></is></c></row>";
    let cases = [
        (row("", 2, "GONE") + &row("", 3, "SEEN"), String::new(), Some(LowContrast)),
        (row("", 1, "GONE"), String::new(), Some(NumberFormat)),
        (rich.into(), String::new(), Some(TooSmall)),
        (row("ht='0.5'", 0, "GONE"), String::new(), Some(HiddenRow)),
        (row("hidden='1' outlineLevel='1'", 0, "SEEN"), String::new(), None),
        (
            row("r='2' hidden='1'", 0, "SEEN"),
            filter("<filterColumn><filters/></filterColumn>"),
            None,
        ),
        (row("r='2' hidden='1'", 0, "GONE"), filter(""), Some(HiddenRow)),
        (
            row("", 0, "GONE"),
            "<cols><col min='1' max='1' width='0.1'/></cols>".into(),
            Some(HiddenColumn),
        ),
        (
            row("", 0, "SEEN") + &row("", 0, "GONE"),
            "<mergeCells><mergeCell ref='A1:A2'/></mergeCells>".into(),
            Some(Covered),
        ),
        (
            row("", 0, "SEEN") + &row("", 0, "GONE"),
            rule("AND(LEN(A1)>0,MOD(ROW(),2)=0)"),
            Some(LowContrast),
        ),
        (row("", 0, "SEEN"), rule("COUNTIF(B:B,A1)>1"), None),
    ];
    for (rows, after, reason) in cases {
        assert_sight(&read("a.xlsx", &xlsx(";;;", &rows, &after)), &rows, reason);
    }
}

#[test]
fn values_mean_what_their_formats_say() {
    let cases = [
        ("General", "<v>0.30000000000000004</v>", "0.3", CellKind::Number),
        ("0.0%", "<v>0.07</v>", "7%", CellKind::Number),
        ("[$€-407]#,##0.00;[Red]-[$€-407]#,##0.00", "<v>-1234.5</v>", "-€1234.5", CellKind::Number),
        ("#,##0;(#,##0);\"-\"", "<v>0</v>", "0", CellKind::Number),
        ("0 \"days\"", "<v>3</v>", "3", CellKind::Number),
        ("\"Yes\";;\"No\"", "<v>1</v>", "Yes", CellKind::Text),
        ("00000", "<v>501</v>", "00501", CellKind::Text),
        ("[$-409]d-mmm-yy;@", "<v>39640</v>", "2008-07-11", CellKind::Date),
        ("d/m/yy h:mm AM/PM", "<v>59.75</v>", "1900-02-28T18:00:00", CellKind::Date),
        ("[h]:mm", "<v>1.5</v>", "36:00:00", CellKind::Text),
        ("General", "<f>B1*2</f><v/>", "", CellKind::Uncomputed),
    ];
    for (format, content, text, kind) in cases {
        let document =
            read("a.xlsx", &xlsx(format, &format!("<row><c s='1'>{content}</c></row>"), ""));
        let cell = document.tables[0].row(0).unwrap().cell(0).unwrap();
        assert_eq!((cell.seen(), cell.kind), (text, kind), "{format}");
    }
}

#[test]
fn a_filled_formula_counts_once_and_a_far_cell_stands_alone() {
    let rows = "<row><c><f>B1*2</f><v>2</v></c></row><row><c><f>B2*2</f><v>4</v></c></row>\
        <row r='1048576'><c r='XFD1048576'><v>1</v></c></row>";
    let document = read("a.xlsx", &xlsx("", rows, ""));
    assert_eq!(document.formulas.iter().map(|it| &it.text).collect::<Vec<_>>(), ["=B1*2"]);
    assert_eq!(
        document.tables.iter().map(|it| (it.height(), it.width())).collect::<Vec<_>>(),
        [(2, 1), (1, 1)]
    );
}

#[test]
fn a_shape_anchored_by_its_size_covers_the_rows_that_its_height_reaches() {
    let corner = "<p:from><p:col>0</p:col><p:row>1</p:row></p:from>";
    let position = "<p:pos x='0' y='190500'/>";
    for (kind, start) in [("oneCellAnchor", corner), ("absoluteAnchor", position)] {
        // 100 by 50 points: two usual rows and more, but not the whole of a tall second one.
        let anchor = format!(
            "<p:{kind}>{start}<p:ext cx='1270000' cy='635000'/><p:sp><p:spPr><a:prstGeom prst='rect'/>\
            <a:solidFill><a:srgbClr val='336699'/></a:solidFill></p:spPr></p:sp></p:{kind}>"
        );
        for (height, third) in [("", "GONE"), ("ht='90'", "SEEN")] {
            let rows = row("", 0, "SEEN") + &row("", 0, "GONE") + &row(height, 0, third);
            let sheet = format!("<sheetData>{rows}</sheetData><drawing r:id='drawing'/>");
            let file = zip(&[
                ("_rels/.rels", links(&[("officeDocument", "main")])),
                ("main", part("workbook", "<sheets><sheet name='Fares' r:id='sheet'/></sheets>")),
                ("_rels/main.rels", links(&[("sheet", "sheet")])),
                ("sheet", part("worksheet", &sheet)),
                ("_rels/sheet.rels", links(&[("drawing", "drawing")])),
                ("drawing", part("p:wsDr", &anchor)),
            ]);
            assert_sight(&read("a.xlsx", &file), &rows, Some(Covered));
        }
    }
}
