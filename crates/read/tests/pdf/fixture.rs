//! Makes PDFs of 600 by 800 points from page instructions. All pages have the same resources.

use lazaret_read::{BlockKind, Document, HiddenReason, Options, ReadError};
use pdf_writer::{Dict, Name, Pdf, Rect, Ref, Str};

/// Adds entries to a dictionary.
pub type Entries<'e> = &'e dyn Fn(&mut Dict<'_>);

/// A picture's grey at a pixel.
type Shade = fn(u32, u32) -> u8;

pub const LAYER_ON: Ref = Ref::new(10);
pub const LAYER_OFF: Ref = Ref::new(11);
const LAYER_FOR_PRINT: Ref = Ref::new(12);
const NOT_LAYER_ON: Ref = Ref::new(13);

/// Draws [`Fixture::form`].
pub const FORM: Ref = Ref::new(20);

/// Holds [`Fixture::attached`].
pub const ATTACHED: Ref = Ref::new(21);

pub const PAGE: Rect = Rect { x1: 0.0, y1: 0.0, x2: 600.0, y2: 800.0 };

#[derive(Default)]
pub struct Fixture<'f> {
    pub pages: Vec<String>,
    /// What the forms `/Form`, `/Group`, `/Off` and `/NotOn` draw.
    pub form: &'f str,
    pub attached: &'f [u8],
    pub page: Option<Entries<'f>>,
    pub catalog: Option<Entries<'f>>,
}

impl Fixture<'_> {
    pub fn of(content: impl Into<String>) -> Self {
        Self { pages: vec![content.into()], ..Self::default() }
    }

    pub fn read(&self) -> Document {
        self.read_with(&Options::default()).unwrap()
    }

    pub fn read_with(&self, options: &Options<'_>) -> Result<Document, ReadError> {
        lazaret_read::read("a.pdf", &self.bytes(), options)
    }

    pub fn bytes(&self) -> Vec<u8> {
        let mut pdf = Pdf::new();
        let (tree, resources) = (Ref::new(2), Ref::new(3));
        let mut catalog = pdf.catalog(Ref::new(1));
        catalog.pages(tree);
        let mut layers = catalog.insert(Name(b"OCProperties")).dict();
        layers.insert(Name(b"OCGs")).array().items([LAYER_ON, LAYER_OFF, LAYER_FOR_PRINT]);
        layers.insert(Name(b"D")).dict().insert(Name(b"OFF")).array().item(LAYER_OFF);
        drop(layers);
        self.catalog.inspect(|entries| entries(&mut catalog));
        drop(catalog);

        let ids = (0..self.pages.len() as i32).map(|index| Ref::new(100 + 2 * index));
        pdf.pages(tree).kids(ids.clone()).count(self.pages.len() as i32);
        for (id, content) in ids.zip(&self.pages) {
            let stream = Ref::new(id.get() + 1);
            pdf.stream(stream, content.as_bytes());
            let mut page = pdf.page(id);
            page.parent(tree).media_box(PAGE).contents(stream).pair(Name(b"Resources"), resources);
            self.page.inspect(|entries| entries(&mut page));
        }
        pdf.stream(ATTACHED, self.attached);
        pdf.document_info(Ref::new(4)).title(pdf_writer::TextStr("Расписание"));
        let mut all = pdf_writer::Chunk::new();
        let mut listed = all.indirect(resources).dict();
        add_layers(&mut pdf, &mut listed);
        add_fonts(&mut pdf, &mut listed);
        add_paints(&mut pdf, &mut listed);
        add_objects(&mut pdf, &mut listed, self);
        drop(listed);
        pdf.extend(&all);
        pdf.finish()
    }
}

fn name(text: &str) -> Name<'_> {
    Name(text.as_bytes())
}

fn add_layers(pdf: &mut Pdf, resources: &mut Dict<'_>) {
    for id in [LAYER_ON, LAYER_OFF, LAYER_FOR_PRINT] {
        let mut layer = pdf.indirect(id).dict();
        layer.pair(name("Type"), name("OCG")).pair(name("Name"), Str(b"Layer"));
        if id == LAYER_FOR_PRINT {
            let mut usage = layer.insert(name("Usage")).dict();
            usage.insert(name("View")).dict().pair(name("ViewState"), name("OFF"));
        }
    }
    let mut rule = pdf.indirect(NOT_LAYER_ON).dict();
    rule.pair(name("Type"), name("OCMD"))
        .insert(name("VE"))
        .array()
        .item(name("Not"))
        .item(LAYER_ON);
    let all =
        [("On", LAYER_ON), ("Off", LAYER_OFF), ("Print", LAYER_FOR_PRINT), ("NotOn", NOT_LAYER_ON)];
    resources.insert(name("Properties")).dict().pairs(all.map(|(key, id)| (name(key), id)));
}

/// `/F` is regular and `/B` bold. `/Liar` says that `a` to `z` are `b` to `{`, and that `!` is a
/// sentence. The others draw boxes for `a` to `z`: `/Hebrew` and `/Kana` say those are their
/// letters, `/Mute` says nothing, and `/Blank`, `/White` and `/Speck` draw nothing to be seen.
fn add_fonts(pdf: &mut Pdf, resources: &mut Dict<'_>) {
    let mut fonts = resources.insert(name("Font")).dict();
    let mut ids = (30..).map(Ref::new);
    let mut next = || ids.next().unwrap();
    let map = |pdf: &mut Pdf, id, ranges: &str| {
        let cmap =
            format!("begincmap 1 begincodespacerange <00> <ff> endcodespacerange {ranges} endcmap");
        pdf.stream(id, cmap.as_bytes());
        id
    };
    let sentence: String = "MARKER is said".bytes().map(|byte| format!("{byte:04x}")).collect();
    let lies = format!(
        "1 beginbfrange <61> <7a> <0062> endbfrange 1 beginbfchar <21> <{sentence}> endbfchar"
    );
    let lies = map(pdf, next(), &lies);
    for (key, base) in [("F", "Helvetica"), ("B", "Helvetica-Bold"), ("Liar", "Times-Roman")] {
        let id = next();
        let mut font = pdf.type1_font(id);
        font.base_font(name(base)).encoding_predefined(name("WinAnsiEncoding"));
        if key == "Liar" {
            font.to_unicode(lies);
        }
        fonts.pair(name(key), id);
    }
    let boxed = "600 0 0 0 500 700 d1 50 0 400 700 re 150 100 200 500 re f*";
    for (key, first, drawing) in [
        ("Hebrew", Some(0x5d0), boxed),
        ("Kana", Some(0x3042), boxed),
        ("Mute", None, boxed),
        ("Blank", Some(0x61), "600 0 0 0 0 0 d1"),
        ("White", Some(0x61), "600 0 d0 1 g 50 0 400 700 re f"),
        ("Speck", Some(0x61), "600 0 0 0 50 50 d1 0 0 30 40 re f"),
    ] {
        let (id, glyph) = (next(), next());
        pdf.stream(glyph, drawing.as_bytes());
        let ranges =
            first.map(|first| format!("1 beginbfrange <61> <7a> <{first:04x}> endbfrange"));
        let letters = ranges.map(|ranges| map(pdf, next(), &ranges));
        let mut font = pdf.type3_font(id);
        font.bbox(Rect::new(0.0, 0.0, 600.0, 700.0)).matrix([0.001, 0.0, 0.0, 0.001, 0.0, 0.0]);
        font.first_char(b'a').last_char(b'z').widths([600.0; 26]);
        font.char_procs().pair(name("box"), glyph);
        font.encoding_custom().differences().consecutive(b'a', [name("box"); 26]);
        letters.map(|letters| font.to_unicode(letters));
        fonts.pair(name(key), id);
    }
}

/// The states `/Clear`, `/Faint`, `/Half`, `/Multiply`, `/Lighten`, `/MaskAll` and `/MaskNone`, and
/// the gradients `/Dark` and `/Pale`.
fn add_paints(pdf: &mut Pdf, resources: &mut Dict<'_>) {
    let mut states = resources.insert(name("ExtGState")).dict();
    for (key, alpha) in [("Clear", 0.0), ("Faint", 0.02), ("Half", 0.5)] {
        states.insert(name(key)).dict().pair(name("ca"), alpha).pair(name("CA"), alpha);
    }
    for mode in ["Multiply", "Lighten"] {
        states.insert(name(mode)).dict().pair(name("BM"), name(mode));
    }
    for (key, id, grey) in [("MaskAll", Ref::new(70), 0), ("MaskNone", Ref::new(71), 1)] {
        let content = format!("{grey} g 0 0 600 800 re f");
        pdf.form_xobject(id, content.as_bytes())
            .bbox(PAGE)
            .group()
            .transparency()
            .color_space()
            .device_gray();
        let mut state = states.insert(name(key)).dict();
        state.insert(name("SMask")).dict().pair(name("S"), name("Luminosity")).pair(name("G"), id);
    }
    drop(states);
    let mut shadings = resources.insert(name("Shading")).dict();
    for (key, id, from, to) in [("Dark", Ref::new(72), 0.0, 0.1), ("Pale", Ref::new(73), 1.0, 0.98)]
    {
        pdf.exponential_function(id).domain([0.0, 1.0]).c0([from]).c1([to]).n(1.0);
        let mut shading = shadings.insert(name(key)).dict();
        shading.pair(name("ShadingType"), 2).pair(name("ColorSpace"), name("DeviceGray"));
        shading.pair(name("Function"), id).insert(name("Coords")).array().items([0, 0, 600, 0]);
    }
}

/// The forms, and the pictures `/Paper`, `/Night`, `/Noise` and `/Scan`. Stretched over the page,
/// `/Scan` has strokes of ink along one line, from (100, 700) to (400, 710).
fn add_objects(pdf: &mut Pdf, resources: &mut Dict<'_>, fixture: &Fixture<'_>) {
    let mut objects = resources.insert(name("XObject")).dict();
    for (key, id) in
        [("Form", FORM), ("Group", Ref::new(22)), ("Off", Ref::new(23)), ("NotOn", Ref::new(24))]
    {
        let is_used =
            id == FORM || fixture.pages.iter().any(|page| page.contains(&format!("/{key} Do")));
        let mut object = pdf.form_xobject(id, if is_used { fixture.form.as_bytes() } else { b"" });
        object.bbox(PAGE);
        match key {
            "Group" => drop(object.group().transparency()),
            "Off" => _ = object.pair(name("OC"), LAYER_OFF),
            "NotOn" => _ = object.pair(name("OC"), NOT_LAYER_ON),
            _ => {}
        }
        objects.pair(name(key), id);
    }
    let shades: [(&str, Shade); 4] = [
        ("Paper", |_, _| 255),
        ("Night", |x, _| (x / 20) as u8),
        ("Noise", |x, y| {
            ((x * 7919 + y * 104_729).wrapping_pow(3).wrapping_mul(2_654_435_761) >> 24) as u8
        }),
        ("Scan", |x, y| {
            if (50..200).contains(&x) && (45..50).contains(&y) && x % 3 == 0 { 0 } else { 255 }
        }),
    ];
    for ((key, shade), id) in shades.into_iter().zip((80..).map(Ref::new)) {
        let pixels: Vec<u8> = (0..400).flat_map(|y| (0..300).map(move |x| shade(x, y))).collect();
        let mut image = pdf.image_xobject(id, &pixels);
        image.width(300).height(400).bits_per_component(8).color_space().device_gray();
        objects.pair(name(key), id);
    }
}

/// Shows `words` in the regular font, 10 points high.
pub fn text(x: i32, y: i32, words: &str) -> String {
    set("F", 10, x, y, words)
}

pub fn set(font: &str, size: i32, x: i32, y: i32, words: &str) -> String {
    format!("BT /{font} {size} Tf {x} {y} Td ({words}) Tj ET\n")
}

/// Shows one line under the other, 12 points apart.
pub fn lines(x: i32, top: i32, lines: &[&str]) -> String {
    lines.iter().zip(0..).map(|(line, index)| text(x, top - 12 * index, line)).collect()
}

pub fn blocks(document: &Document) -> Vec<(BlockKind, &str)> {
    document.blocks.iter().map(|block| (block.kind, block.text.as_str())).collect()
}

pub fn hidden(document: &Document) -> Vec<(HiddenReason, &str)> {
    document.hidden.iter().map(|hidden| (hidden.reason, hidden.text.as_str())).collect()
}
