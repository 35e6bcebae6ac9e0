//! A word that changes no pixel of the page is not read as text.
//!
//! An input is a page's instructions, in which `@@` is the marker.

use lazaret_read::{Format, view};
use pdf_writer::{Name, Pdf, Rect, Ref};

use crate::documents::{options, read};
use crate::{MARKER, Target, lines_of, text_of};

pub const TARGET: Target = Target { name: "pdf", check, seeds };

/// Narrow, so that drawing it is quick.
const PAGE: Rect = Rect { x1: 0.0, y1: 0.0, x2: 600.0, y2: 60.0 };

fn check(input: &[u8]) {
    let Some(instructions) = text_of(input) else { return };
    let with = |word: &str| file(&instructions.replace("@@", word));
    let marked = with(MARKER);
    let Some(document) = read("pdf", &marked) else { return };
    if document.unchecked_pages.is_empty() && document.visible_text().contains(MARKER) {
        let drawn = |file: &[u8]| view(Format::Pdf, file, 1, &options().limits);
        // In Courier, spaces take the room that the marker did.
        let blank = with(&" ".repeat(MARKER.len()));
        assert!(drawn(&marked) != drawn(&blank), "read, but not drawn: {instructions}");
    }
}

/// It has a font `/F`, a layer `/Off`, a form `/Box`, a mask and the states that the seeds name.
fn file(instructions: &str) -> Vec<u8> {
    let [catalog, tree, leaf, content, font, layer, form] = [1, 2, 3, 4, 5, 6, 7].map(Ref::new);
    let mut pdf = Pdf::new();
    {
        let mut catalog = pdf.catalog(catalog);
        let mut layers = catalog.pages(tree).insert(Name(b"OCProperties")).dict();
        layers.insert(Name(b"OCGs")).array().item(layer);
        layers.insert(Name(b"D")).dict().insert(Name(b"OFF")).array().item(layer);
    }
    pdf.indirect(layer).dict().pair(Name(b"Type"), Name(b"OCG"));
    pdf.type1_font(font).base_font(Name(b"Courier"));
    pdf.form_xobject(form, b"0 0 300 60 re f").bbox(PAGE).group().transparency();
    pdf.stream(content, format!("/F 12 Tf {instructions}").as_bytes());
    pdf.pages(tree).kids([leaf]).count(1);
    {
        let mut leaf = pdf.page(leaf);
        let mut resources = leaf.parent(tree).media_box(PAGE).contents(content).resources();
        resources.fonts().pair(Name(b"F"), font);
        resources.x_objects().pair(Name(b"Box"), form);
        resources.insert(Name(b"Properties")).dict().pair(Name(b"Off"), layer);
        let mut states = resources.ext_g_states();
        for (name, alpha) in [("Clear", 0.0), ("Half", 0.5)] {
            let mut state = states.insert(Name(name.as_bytes())).dict();
            state.pair(Name(b"ca"), alpha).pair(Name(b"CA"), alpha);
        }
        for mode in ["Multiply", "Lighten", "Difference"].map(|mode| Name(mode.as_bytes())) {
            states.insert(mode).dict().pair(Name(b"BM"), mode);
        }
        let mut masked = states.insert(Name(b"Mask")).dict();
        let mut mask = masked.insert(Name(b"SMask")).dict();
        mask.pair(Name(b"S"), Name(b"Luminosity")).pair(Name(b"G"), form);
    }
    pdf.finish()
}

fn seeds() -> Vec<Vec<u8>> {
    let settings = "T
        1 g T
        0 0 0 0 k T
        3 Tr T
        1 Tr 1 G 2 w T
        7 Tr T 1 g 0 0 600 60 re f
        /Clear gs T
        /Mask gs T
        /Lighten gs T
        /Multiply gs 1 1 1 rg T
        /Difference gs T
        q 0 0 9 9 re W n T Q
        0 0 m 600 0 l 600 9 l h 5 5 90 9 re W* n T
        0.1 0 0 0.1 0 0 cm T
        1 0 0 1 900 0 cm T
        0 Tz 9 Tc 4 Ts T
        /OC /Off BDC /P BMC EMC T EMC
        /Span << /ActualText (@@) >> BDC BT 9 9 Td [(a) -300 (b)] TJ ET EMC
        0 0 600 60 re f T
        T 1 g 0 0 600 60 re f
        T /Half gs 0 0 600 60 re f
        T /Box Do
        T 40 w [9 0] 0 d 1 J 0 30 m 100 30 300 30 600 30 c S
        T q 200 0 0 60 0 0 cm BI /W 2 /H 1 /CS /G /BPC 8 ID ~~ EI Q
        BT 14 TL 1 0 0 1 9 45 Tm (One hy-) Tj T* (phen   2   3) ' ET 3 Tr T";
    let padded = settings.lines().map(|line| format!(" {line} \n"));
    lines_of(&padded.collect::<String>().replace(" T ", " BT 20 24 Td (a @@ b) Tj ET "))
}
