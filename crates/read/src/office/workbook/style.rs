//! How cells are formatted, and Excel's three ways to name a colour.

use std::rc::Rc;

use foldhash::HashMap;

use super::condition::Rule;
use super::number_format::NumberFormat;
use crate::colour::Rgb;
use crate::office::drawing::Palette;
use crate::office::paint::{Paint, packed_colour, tinted};

#[derive(Clone, Copy, Default)]
pub(super) struct Font {
    /// `None` adapts to the fill, as LibreOffice's automatic colour does and Excel's does not.
    pub colour: Option<Paint>,
    pub points: Option<f32>,
    pub dingbats: bool,
    /// Only OpenDocument can mark text in a cell as not displayed.
    pub undisplayed: bool,
}

#[derive(Clone, Default)]
pub(super) struct Style {
    pub font: Font,
    pub fill: Paint,
    pub format: Rc<NumberFormat>,
    /// The text shrinks until it fits its column.
    pub shrinks: bool,
    /// Conditional formats that come with the style and not with an area.
    pub rules: Vec<Rule>,
}

/// What a conditional format changes.
#[derive(Clone, Default)]
pub(super) struct Change {
    pub colour: Option<Paint>,
    pub fill: Option<Paint>,
    pub format: Option<Rc<NumberFormat>>,
}

/// The colours with indexes 8 to 63, unless a workbook has its own.
const INDEXED: [u32; 56] = [
    0x000000, 0xffffff, 0xff0000, 0x00ff00, 0x0000ff, 0xffff00, 0xff00ff, 0x00ffff, 0x800000,
    0x008000, 0x000080, 0x808000, 0x800080, 0x008080, 0xc0c0c0, 0x808080, 0x9999ff, 0x993366,
    0xffffcc, 0xccffff, 0x660066, 0xff8080, 0x0066cc, 0xccccff, 0x000080, 0xff00ff, 0xffff00,
    0x00ffff, 0x800080, 0x800000, 0x008080, 0x0000ff, 0x00ccff, 0xccffff, 0xccffcc, 0xffff99,
    0x99ccff, 0xff99cc, 0xcc99ff, 0xffcc99, 0x3366ff, 0x33cccc, 0x99cc00, 0xffcc00, 0xff9900,
    0xff6600, 0x666699, 0x969696, 0x003366, 0x339966, 0x003300, 0x333300, 0x993300, 0x993366,
    0x333399, 0x333333,
];

/// How much of a cell each fill pattern covers, in the order of their numbers.
const PATTERNS: [(&str, f32); 19] = [
    ("none", 0.0),
    ("solid", 1.0),
    ("mediumGray", 0.5),
    ("darkGray", 0.75),
    ("lightGray", 0.25),
    ("darkHorizontal", 0.5),
    ("darkVertical", 0.5),
    ("darkDown", 0.5),
    ("darkUp", 0.5),
    ("darkGrid", 0.5),
    ("darkTrellis", 0.75),
    ("lightHorizontal", 0.25),
    ("lightVertical", 0.25),
    ("lightDown", 0.25),
    ("lightUp", 0.25),
    ("lightGrid", 0.44),
    ("lightTrellis", 0.38),
    ("gray125", 0.125),
    ("gray0625", 0.0625),
];

/// A workbook's colours and number formats, by their numbers.
#[derive(Default)]
pub(super) struct Catalogue<'p> {
    pub palette: Palette<'p>,
    /// The workbook's own colours, from index 8.
    pub indexed: Vec<Rgb>,
    formats: HashMap<u32, Rc<NumberFormat>>,
}

impl<'p> Catalogue<'p> {
    pub fn new(palette: Palette<'p>) -> Self {
        Self { palette, ..Self::default() }
    }

    pub fn by_index(&self, index: u32) -> Option<Rgb> {
        let index = match index as usize {
            fixed @ ..8 => return INDEXED.get(fixed).copied().map(packed_colour),
            64 => return Some(Rgb::BLACK),
            65 => return Some(Rgb::WHITE),
            index => index - 8,
        };
        self.indexed.get(index).copied().or(INDEXED.get(index).copied().map(packed_colour))
    }

    pub fn by_theme(&self, index: u32) -> Option<Rgb> {
        let names =
            "lt1 dk1 lt2 dk2 accent1 accent2 accent3 accent4 accent5 accent6 hlink folHlink";
        self.palette.scheme(names.split(' ').nth(index as usize)?)
    }

    /// A colour in the eight bytes that both binary formats use.
    pub fn packed(&self, bytes: [u8; 8]) -> Option<Rgb> {
        let [kind, index, tint_low, tint_high, red, green, blue, _] = bytes;
        let colour = match kind >> 1 {
            1 => self.by_index(index.into())?,
            2 => Rgb::from_bytes([red, green, blue]),
            3 => self.by_theme(index.into())?,
            _ => return None,
        };
        Some(tinted(colour, f32::from(i16::from_le_bytes([tint_low, tint_high])) / 32767.0))
    }

    pub fn parse_format(&self, code: &str) -> Rc<NumberFormat> {
        Rc::new(NumberFormat::parse(code, &|index| self.by_index(index + 7)))
    }

    pub fn define_format(&mut self, id: u32, code: &str) {
        self.formats.insert(id, self.parse_format(code));
    }

    pub fn format(&mut self, id: u32) -> Rc<NumberFormat> {
        if !self.formats.contains_key(&id) {
            self.define_format(id, built_in(id));
        }
        self.formats.get(&id).cloned().unwrap_or_default()
    }
}

/// As much of a built-in format as matters here. Its currency depends on the reader's computer.
fn built_in(id: u32) -> &'static str {
    match id {
        9 | 10 | 67 | 68 => "0%",
        14..=17 | 27..=31 | 34..=36 | 50..=58 | 71..=74 | 81 => "yyyy-mm-dd",
        18..=21 | 32 | 33 | 45 | 47 | 75 | 76 | 78 | 80 => "h:mm:ss",
        22 | 77 => "yyyy-mm-dd h:mm",
        46 | 79 => "[h]:mm:ss",
        _ => "General",
    }
}

pub(super) fn pattern_number(name: &str) -> u32 {
    PATTERNS.iter().position(|pattern| pattern.0 == name).unwrap_or(0) as u32
}

pub(super) fn pattern_fill(pattern: u32, fore: Option<Rgb>, back: Option<Rgb>) -> Paint {
    match PATTERNS.get(pattern as usize) {
        Some(("none", _)) => Paint::Clear,
        Some(("solid", _)) => Paint::solid(fore.unwrap_or(Rgb::WHITE)),
        Some((_, share)) => {
            Paint::solid(fore.unwrap_or(Rgb::BLACK).over(back.unwrap_or(Rgb::WHITE), *share))
        }
        None => Paint::Varied { opaque: true },
    }
}

impl Font {
    /// A font of Excel's, whose automatic colour is black.
    pub fn excel(colour: Option<Rgb>, points: Option<f32>, name: &str) -> Self {
        let dingbats = crate::office::paint::is_dingbat_font(name);
        Self {
            colour: Some(Paint::solid(colour.unwrap_or(Rgb::BLACK))),
            points,
            dingbats,
            undisplayed: false,
        }
    }
}
