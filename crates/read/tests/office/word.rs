use lazaret_read::HiddenReason::*;
use lazaret_read::{BlockKind, Merge, Place};

use crate::{assert_sight, links, part, read, zip};

const STYLES: &str = "<w:style w:styleId='Secret'><w:rPr><w:vanish/></w:rPr></w:style>\
    <w:style w:styleId='Heir'><w:basedOn w:val='Secret'/></w:style>\
    <w:style w:styleId='Loop'><w:basedOn w:val='Loop'/></w:style>\
    <w:style w:styleId='H2'><w:name w:val='heading 2'/></w:style>\
    <w:style w:styleId='Dark'><w:rPr><w:color w:val='FFFFFF'/></w:rPr>\
    <w:tblStylePr w:type='firstRow'><w:tcPr><w:shd w:fill='000080'/></w:tcPr></w:tblStylePr></w:style>";
const NUMBERING: &str = "<w:abstractNum w:abstractNumId='0'><w:lvl w:ilvl='0'><w:start w:val='4'/>\
    <w:numFmt w:val='upperRoman'/><w:lvlText w:val='%1.'/></w:lvl></w:abstractNum>\
    <w:num w:numId='1'><w:abstractNumId w:val='0'/></w:num>";
const WHITE: &str = "<w:color w:val='FFFFFF'/>";

pub fn docx(body: &str) -> Vec<u8> {
    let note = format!("<w:footnote w:id='1'>{}</w:footnote>", paragraph("", "", "A note"));
    let kinds = ["styles", "numbering", "footnotes", "header"];
    zip(&[
        ("_rels/.rels", links(&[("officeDocument", "main.xml")])),
        ("_rels/main.xml.rels", links(&kinds.map(|kind| (kind, kind)))),
        ("main.xml", part("w:document", &format!("<w:body>{body}</w:body>"))),
        ("styles", part("w:styles", STYLES)),
        ("numbering", part("w:numbering", NUMBERING)),
        ("footnotes", part("w:footnotes", &note)),
        ("header", part("w:hdr", &paragraph("", "", "Letterhead"))),
    ])
}

fn paragraph(own: &str, run: &str, text: &str) -> String {
    format!("<w:p><w:pPr>{own}</w:pPr><w:r><w:rPr>{run}</w:rPr><w:t>{text}</w:t></w:r></w:p>")
}

pub fn floating(behind: u8, left: i32, fill: &str, content: &str) -> String {
    format!(
        "<w:p><w:r><w:drawing><wp:anchor behindDoc='{behind}'><wp:positionH relativeFrom='page'>\
        <wp:posOffset>{left}</wp:posOffset></wp:positionH><wp:extent cx='4000000' cy='900000'/><wp:wrapNone/>\
        <a:graphic><a:graphicData><wps:wsp><wps:spPr><a:solidFill><a:srgbClr val='{fill}'/></a:solidFill></wps:spPr>\
        <wps:txbx><w:txbxContent>{content}</w:txbxContent></wps:txbx></wps:wsp></a:graphicData></a:graphic>\
        </wp:anchor></w:drawing></w:r></w:p>"
    )
}

#[test]
fn text_is_read_only_where_word_shows_it() {
    let (seen, gone) = (|run| paragraph("", run, "SEEN"), |run| paragraph("", run, "GONE"));
    let row = |text| format!("<w:tr><w:tc>{}</w:tc></w:tr>", paragraph("", "", text));
    let choice = |first: &str, other: &str| {
        format!(
            "<mc:AlternateContent>{first}<mc:Fallback>{other}</mc:Fallback></mc:AlternateContent>"
        )
    };
    let cases = [
        (gone("<w:rStyle w:val='Heir'/>"), Some(NotDisplayed)),
        (seen("<w:rStyle w:val='Heir'/><w:vanish w:val='0'/>"), None),
        (seen("<w:rStyle w:val='Loop'/><odd:vanish/><w:webHidden/>"), None),
        (paragraph("<w:pStyle w:val='Secret'/>", "<w:rStyle w:val='Heir'/>", "SEEN"), None),
        (gone("<w:color w:val='000000' w:themeColor='background1'/>"), Some(LowContrast)),
        (seen("<w:color w:themeColor='background1' w:themeShade='80'/>"), None),
        (gone("<w:color w:val='FFFF00'/><w:highlight w:val='yellow'/>"), Some(LowContrast)),
        (paragraph("<w:shd w:val='solid' w:color='000000'/>", WHITE, "SEEN"), None),
        (gone("<w:w w:val='1'/>"), Some(TooSmall)),
        (gone("<w:spacing w:val='-100'/>"), Some(TooSmall)),
        (paragraph("<w:ind w:left='-20000' w:right='20000'/>", "", "GONE"), Some(OffPage)),
        (paragraph("<w:spacing w:line='2' w:lineRule='exact'/>", "", "GONE"), Some(Clipped)),
        (format!("<w:tbl><w:tblPr><w:tblStyle w:val='Dark'/></w:tblPr>{}{}</w:tbl>", row("SEEN"), row("GONE")), Some(LowContrast)),
        (floating(0, 0, "000080", &seen(WHITE)), None),
        (floating(0, 20_000_000, "FFFFFF", &gone("")), Some(OffPage)),
        (floating(1, 0, "000080", "") + &seen(WHITE), None),
        (floating(0, 0, "FFFFFF", "") + &gone(""), Some(Covered)),
        (choice(&format!("<mc:Choice Requires='wps'>{}</mc:Choice>", seen("")), &gone("")), Some(UnusedPart)),
        (choice(&format!("<mc:Choice Requires='odd'>{}</mc:Choice>", gone("")), &seen("")), Some(UnusedPart)),
        (format!("<w:p><w:r><w:pict><v:rect style='visibility:hidden'><v:textbox><w:txbxContent>{}</w:txbxContent></v:textbox></v:rect></w:pict></w:r></w:p>", gone("")), Some(NotDisplayed)),
        ("<w:p><w:r><w:fldChar w:fldCharType='begin'/><w:t>SET a b GONE</w:t><w:fldChar w:fldCharType='separate'/><w:t>SEEN</w:t><w:fldChar w:fldCharType='end'/></w:r></w:p>".into(), Some(NotDisplayed)),
    ];
    for (body, reason) in cases {
        assert_sight(&read("a.docx", &docx(&body)), &body, reason);
    }
}

#[test]
fn structure_survives() {
    let item = paragraph("<w:numPr><w:numId w:val='1'/></w:numPr>", "", "Item");
    let body = paragraph("<w:pStyle w:val='H2'/>", "", "Fares")
        + &item.repeat(2)
        + "<w:p><w:r><w:lastRenderedPageBreak/><w:t>Half</w:t><w:footnoteReference w:id='1'/></w:r>\
        <m:oMath><m:f><m:num><m:r><m:t>a+b</m:t></m:r></m:num><m:den><m:r><m:t>2</m:t></m:r></m:den></m:f></m:oMath>\
        <w:del w:author='Editor' w:date='2020'><w:r><w:delText>old</w:delText></w:r></w:del></w:p>\
        <w:tbl><w:tr><w:trPr><w:tblHeader/></w:trPr><w:tc><w:tcPr><w:gridSpan w:val='2'/></w:tcPr>\
        <w:p><w:r><w:t>Wide</w:t></w:r></w:p></w:tc><w:tc/></w:tr></w:tbl>\
        <w:sectPr><w:headerReference w:type='default' r:id='header'/></w:sectPr>";
    let document = read("a.docx", &docx(&body));
    let blocks: Vec<_> =
        document.blocks.iter().map(|it| (it.kind, it.text.as_str(), it.place.page())).collect();
    let expected = [
        (BlockKind::Furniture, "Letterhead", None),
        (BlockKind::Heading(2), "Fares", Some(1)),
        (BlockKind::ListItem(0), "IV. Item", Some(1)),
        (BlockKind::ListItem(0), "V. Item", Some(1)),
        (BlockKind::Paragraph, "Half[1](a+b)/2", Some(2)),
        (BlockKind::Footnote, "A note", Some(2)),
        (BlockKind::Table(0), "", Some(2)),
    ];
    assert_eq!(blocks, expected);
    assert_eq!(document.tables[0].merges, [Merge { rows: 0..1, columns: 0..2 }]);
    assert_eq!(document.tables[0].header_rows, 1);
    let deleted = &document.hidden[0];
    assert_eq!((deleted.author.as_deref(), &deleted.place), (Some("Editor"), &Place::Page(2)));
}
