//! Colours, gradients and background pictures.

use cssparser::color::{parse_hash_color, parse_named_color};
use lightningcss::traits::Parse;
use lightningcss::values::color::CssColor;

use super::length::Units;
use super::value::{Value, among, comma_separated, single};
use crate::colour::Rgb;
use crate::swatch;

const DARK_SYSTEM_COLOURS: &str = "canvastext windowtext buttontext fieldtext marktext menutext \
    infotext captiontext linktext visitedtext activetext graytext highlight accentcolor";
const LIGHT_SYSTEM_COLOURS: &str = "canvas window field menu infobackground highlighttext \
    background appworkspace scrollbar activecaption inactivecaption accentcolortext";

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rgba {
    pub rgb: Rgb,
    pub alpha: f32,
}

impl Rgba {
    pub const BLACK: Self = Self { rgb: Rgb::BLACK, alpha: 1.0 };
    pub const WHITE: Self = Self { rgb: Rgb::WHITE, alpha: 1.0 };
    pub const CLEAR: Self = Self { rgb: Rgb::BLACK, alpha: 0.0 };

    fn from_bytes([red, green, blue, alpha]: [u8; 4]) -> Self {
        Self { rgb: Rgb::from_bytes([red, green, blue]), alpha: f32::from(alpha) / 255.0 }
    }

    fn from_hex(digits: &str) -> Option<Self> {
        let (red, green, blue, alpha) = parse_hash_color(digits.as_bytes()).ok()?;
        Some(Self { rgb: Rgb::from_bytes([red, green, blue]), alpha })
    }
}

/// One layer of a background or mask.
#[derive(Clone, Debug, PartialEq)]
pub enum Image {
    /// A gradient's stops, or samples of a picture that the page holds.
    Colours(Vec<Rgba>),
    /// A picture that the page holds, but whose colours are not known.
    Unknown { opaque: bool },
    /// A picture in another file. It may hide text, but no text may count on it to be seen.
    Absent { opaque: bool },
}

/// What colour keywords stand for.
#[derive(Clone, Copy)]
pub struct Palette {
    pub current: Rgba,
    pub dark_scheme: bool,
    pub units: Units,
}

impl Palette {
    pub fn colour(self, value: &Value) -> Option<Rgba> {
        match value {
            Value::Hash(digits) => Rgba::from_hex(digits),
            Value::Word(word) => self.named(word),
            Value::Function(name, arguments) if name == "light-dark" => {
                let chosen = comma_separated(arguments).nth(usize::from(self.dark_scheme))?;
                self.colour(single(chosen)?)
            }
            Value::Function(..) => {
                let [red, green, blue] = self.current.rgb.0.map(|channel| channel * 255.0);
                let current = format!("rgb({red} {green} {blue} / {})", self.current.alpha);
                let text = value.to_string().replace("currentcolor", &current);
                match CssColor::parse_string(&text).ok()?.to_rgb().ok()? {
                    CssColor::RGBA(c) => Some(Rgba::from_bytes([c.red, c.green, c.blue, c.alpha])),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    fn named(self, word: &str) -> Option<Rgba> {
        if let Ok((red, green, blue)) = parse_named_color(word) {
            return Some(Rgba::from_bytes([red, green, blue, 255]));
        }
        let system = |dark| if dark == self.dark_scheme { Rgba::WHITE } else { Rgba::BLACK };
        match word {
            "transparent" => Some(Rgba::CLEAR),
            "currentcolor" => Some(self.current),
            "buttonface" | "threedface" => Rgba::from_hex("efefef"),
            _ if among(DARK_SYSTEM_COLOURS, word) => Some(system(true)),
            _ if among(LIGHT_SYSTEM_COLOURS, word) => Some(system(false)),
            _ if self.units.lenient && matches!(word.len(), 3 | 6) => Rgba::from_hex(word),
            _ => None,
        }
    }

    /// The last colour among other things, as in a shadow.
    pub fn colour_among(self, values: &[Value]) -> Option<Rgba> {
        values.iter().rev().find_map(|value| self.colour(value))
    }

    /// The layers among other things, from the top one down.
    pub fn images(self, values: &[Value]) -> Vec<Image> {
        let image = |value: &Value| match value {
            Value::Url(url) => url.picture.get_or_init(|| picture(&url.text)).clone(),
            Value::Function(name, stops) if name.ends_with("gradient") => {
                let colours: Vec<_> = stops.iter().filter_map(|stop| self.colour(stop)).collect();
                let unknown = Image::Unknown { opaque: false };
                Some(if colours.is_empty() { unknown } else { Image::Colours(colours) })
            }
            Value::Function(name, _) if name.ends_with("image-set") => {
                Some(Image::Absent { opaque: false })
            }
            _ => None,
        };
        values.iter().filter_map(image).collect()
    }
}

fn picture(url: &str) -> Option<Image> {
    if url.is_empty() || url.starts_with('#') || url.starts_with("about:") {
        return None;
    } else if !url.starts_with("data:") {
        return Some(Image::Absent { opaque: is_jpeg(url) });
    }
    let colours = data_in(url).and_then(|bytes| sample_colours(&bytes));
    Some(colours.map_or(Image::Unknown { opaque: is_jpeg(url) }, Image::Colours))
}

/// JPEG is the one kind of picture that is sure to be opaque.
pub fn is_jpeg(url: &str) -> bool {
    url.starts_with("data:image/jp") || url.ends_with(".jpg") || url.ends_with(".jpeg")
}

fn sample_colours(bytes: &[u8]) -> Option<Vec<Rgba>> {
    let decoder = swatch::open(bytes).filter(|it| swatch::may_be_plain(it, bytes))?;
    Some(swatch::sample(decoder, 3)?.into_iter().map(Rgba::from_bytes).collect())
}

/// What a `data:` URL holds.
pub fn data_in(url: &str) -> Option<Vec<u8>> {
    Some(data_url::DataUrl::process(url).ok()?.decode_to_vec().ok()?.0)
}

/// Reads an attribute such as `bgcolor`, in which HTML gives any text a colour, as CSS.
pub fn legacy_colour(text: &str) -> String {
    let text = text.trim().to_ascii_lowercase();
    let is_short_hex = text.len() == 4 && text.strip_prefix('#').and_then(Rgba::from_hex).is_some();
    if text.is_empty() || text == "transparent" {
        return String::new();
    } else if is_short_hex || parse_named_color(&text).is_ok() {
        return text;
    }
    let digits = text.strip_prefix('#').unwrap_or(&text).chars().take(128);
    let mut digits: Vec<u32> = digits.map(|digit| digit.to_digit(16).unwrap_or(0)).collect();
    let width = digits.len().div_ceil(3).max(1);
    digits.resize(width * 3, 0);
    let needed = |start: &usize| digits.chunks(width).any(|part| part.get(*start) != Some(&0));
    let last_start = width.saturating_sub(2);
    let start = (width.saturating_sub(8)..last_start).find(needed).unwrap_or(last_start);
    let channel = |part: &[u32]| part.iter().skip(start).take(2).fold(0, |sum, d| sum * 16 + d);
    digits.chunks(width).fold("#".into(), |hex, part| format!("{hex}{:02x}", channel(part)))
}
