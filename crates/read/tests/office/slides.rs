use lazaret_read::HiddenReason::*;

use crate::{assert_sight, links, part, read, zip};

fn pptx(shapes: &str) -> Vec<u8> {
    let tree = |shapes: &str| format!("<p:cSld><p:spTree>{shapes}</p:spTree></p:cSld>");
    let banner = shape([0, 400, 720, 100], &fill("000080"), "", "");
    let tiny = "<p:sp><p:nvSpPr><p:nvPr><p:ph idx='7'/></p:nvPr></p:nvSpPr><p:txBody><a:lstStyle><a:lvl1pPr>\
        <a:defRPr sz='100'/></a:lvl1pPr></a:lstStyle></p:txBody></p:sp>";
    let chart = "<c:chart><c:title><c:tx><c:rich><a:p><a:r><a:t>Riders</a:t></a:r></a:p></c:rich></c:tx></c:title>\
        <c:plotArea><c:barChart><c:ser><c:cat><c:pt idx='0'><c:v>May</c:v></c:pt></c:cat>\
        <c:val><c:pt idx='0'><c:v>12</c:v></c:pt></c:val></c:ser></c:barChart><c:catAx/></c:plotArea></c:chart>";
    zip(&[
        ("_rels/.rels", links(&[("officeDocument", "main")])),
        ("main", part("p:presentation", "<p:sldIdLst><p:sldId r:id='slide'/></p:sldIdLst>")),
        ("_rels/main.rels", links(&[("slide", "slide")])),
        ("slide", part("p:sld", &tree(shapes))),
        ("_rels/slide.rels", links(&[("slideLayout", "layout"), ("chart", "chart")])),
        ("layout", part("p:sldLayout", &tree(&(banner + tiny)))),
        ("chart", part("c:chartSpace", chart)),
    ])
}

fn fill(colour: &str) -> String {
    format!("<a:solidFill><a:srgbClr val='{colour}'/></a:solidFill>")
}

fn shape([x, y, width, height]: [i32; 4], fill: &str, run: &str, text: &str) -> String {
    format!(
        "<p:sp><p:spPr><a:xfrm><a:off x='{x}pt' y='{y}pt'/><a:ext cx='{width}pt' cy='{height}pt'/></a:xfrm>{fill}</p:spPr>\
        <p:txBody><a:p><a:r><a:rPr>{run}</a:rPr><a:t>{text}</a:t></a:r></a:p></p:txBody></p:sp>"
    )
}

#[test]
fn text_is_read_only_where_the_slide_shows_it() {
    let (top, white) = ([50, 50, 300, 50], fill("FFFFFF"));
    let glass =
        "<a:solidFill><a:srgbClr val='FFFFFF'><a:alpha val='30000'/></a:srgbClr></a:solidFill>";
    let bleached =
        "<a:solidFill><a:schemeClr val='tx1'><a:lumOff val='100000'/></a:schemeClr></a:solidFill>";
    let moved = "<p:grpSpPr><a:xfrm><a:off x='2000pt' y='0'/><a:ext cx='9' cy='9'/><a:chOff x='0' y='0'/><a:chExt cx='9' cy='9'/></a:xfrm></p:grpSpPr>";
    let inside = |marks: &str| {
        shape(top, "", "", "GONE").replace("<p:sp>", &format!("<p:sp><p:nvSpPr>{marks}</p:nvSpPr>"))
    };
    let cases = [
        (shape([50, 420, 300, 50], "", &white, "SEEN"), None),
        (shape(top, "", &white, "GONE"), Some(LowContrast)),
        (shape(top, "", bleached, "GONE"), Some(LowContrast)),
        (shape(top, "", "<a:noFill/>", "GONE"), Some(Transparent)),
        (shape(top, "", &format!("<a:ln>{}</a:ln><a:noFill/>", fill("000000")), "SEEN"), None),
        (shape(top, "", "", "GONE") + &shape(top, &white, "", ""), Some(Covered)),
        (shape(top, "", "", "SEEN") + &shape(top, glass, "", ""), None),
        (shape([50, 50, 0, 0], "", "", "SEEN"), None),
        (format!("<p:grpSp>{moved}{}</p:grpSp>", shape(top, "", "", "GONE")), Some(OffPage)),
        (inside("<p:cNvPr hidden='1'/>"), Some(NotDisplayed)),
        (inside("<p:nvPr><p:ph idx='7'/></p:nvPr>"), Some(TooSmall)),
    ];
    for (shapes, reason) in cases {
        assert_sight(&read("a.pptx", &pptx(&shapes)), &shapes, reason);
    }
}

#[test]
fn a_chart_gives_its_title_and_figures() {
    let frame = "<p:graphicFrame><p:xfrm><a:ext cx='300pt' cy='200pt'/></p:xfrm><a:graphic><a:graphicData>\
        <c:chart r:id='chart'/></a:graphicData></a:graphic></p:graphicFrame>";
    let document = read("a.pptx", &pptx(frame));
    assert!(document.visible_text().starts_with("Riders\n\nMay\t12"), "{document:?}");
    assert_eq!(document.blocks[0].place.page(), Some(1));
}
