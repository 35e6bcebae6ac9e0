//! What text is drawn with and on, and whether that leaves it legible.

use crate::HiddenReason;
use crate::colour::{Rgb, SMALLEST_LEGIBLE_POINTS};

/// Paint that lets less than this through hides what is under it.
pub(super) const OPAQUE: f32 = 0.95;

/// The average width of a letter, as a share of the font size.
pub(super) const LETTER_WIDTH: f32 = 0.5;

/// What fills a letter or an area.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Paint {
    #[default]
    Clear,
    /// One colour, with its alpha.
    Flat(Rgb, f32),
    /// A picture, gradient or pattern. Any text is taken to show on it.
    Varied { opaque: bool },
}

impl Paint {
    pub const WHITE: Self = Self::solid(Rgb::WHITE);
    pub const BLACK: Self = Self::solid(Rgb::BLACK);

    pub const fn solid(colour: Rgb) -> Self {
        Self::Flat(colour, 1.0)
    }

    /// A gradient or pattern, which is flat if its colours cannot be told apart.
    pub fn blend(stops: impl IntoIterator<Item = Self>) -> Self {
        let merged = stops.into_iter().reduce(|a, b| match (a, b) {
            (Self::Flat(first, x), Self::Flat(second, y))
                if (x - y).abs() < 0.1 && (x < 0.05 || !first.legible_on(second)) =>
            {
                a
            }
            _ if a == b => a,
            _ => Self::Varied { opaque: a.is_opaque() && b.is_opaque() },
        });
        merged.unwrap_or_default()
    }

    pub fn is_opaque(self) -> bool {
        match self {
            Self::Clear => false,
            Self::Flat(_, alpha) => alpha >= OPAQUE,
            Self::Varied { opaque } => opaque,
        }
    }

    fn is_faint(self) -> bool {
        match self {
            Self::Clear => true,
            Self::Flat(_, alpha) => alpha <= 1.0 - OPAQUE,
            Self::Varied { .. } => false,
        }
    }

    pub fn faded(self, opacity: f32) -> Self {
        match self {
            Self::Flat(colour, alpha) => Self::Flat(colour, alpha * opacity),
            Self::Varied { opaque } if opacity > 1.0 - OPAQUE => {
                Self::Varied { opaque: opaque && opacity >= OPAQUE }
            }
            _ => Self::Clear,
        }
    }

    /// This paint laid over `below`.
    pub fn over(self, below: Self) -> Self {
        match (self, below) {
            (Self::Clear, only) | (only, Self::Clear) => only,
            (Self::Flat(top, alpha), Self::Flat(bottom, under)) => {
                let total = alpha + under * (1.0 - alpha);
                Self::Flat(top.over(bottom, alpha / total.max(f32::EPSILON)), total)
            }
            _ if self.is_opaque() => self,
            _ => Self::Varied { opaque: below.is_opaque() },
        }
    }

    fn shows_on(self, ground: Self) -> bool {
        match (self, ground) {
            (Self::Flat(ink, alpha), Self::Flat(ground, _)) => {
                ink.over(ground, alpha).legible_on(ground)
            }
            _ => !self.is_faint(),
        }
    }
}

/// How a run of text is drawn.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ink {
    /// `None` is the automatic colour, which the application picks to stand out.
    pub fill: Option<Paint>,
    /// An outline, shadow or glow, which draws the letters even where the fill does not.
    pub edge: Paint,
    /// Shading or highlight directly behind the letters.
    pub ground: Paint,
    pub points: f32,
    /// The letters' width, as a share of the usual.
    pub stretch: f32,
    /// Points added between letters.
    pub spacing: f32,
    /// Set in a font that has pictures in the place of letters.
    pub dingbats: bool,
}

impl Default for Ink {
    fn default() -> Self {
        Self {
            fill: None,
            edge: Paint::Clear,
            ground: Paint::Clear,
            points: 10.0,
            stretch: 1.0,
            spacing: 0.0,
            dingbats: false,
        }
    }
}

impl Ink {
    /// Why `text` cannot be read on any of the paints that may lie `behind` it.
    pub fn conceals(&self, text: &str, behind: &[Paint]) -> Option<HiddenReason> {
        let letter = self.points * self.stretch * LETTER_WIDTH;
        // Tight spacing on a letter or two is kerning; on more it piles them up.
        let piled_up = letter + self.spacing < letter * 0.3 && text.chars().nth(2).is_some();
        if self.points * self.stretch.min(1.0) < SMALLEST_LEGIBLE_POINTS || piled_up {
            return Some(HiddenReason::TooSmall);
        }
        if self.dingbats && text.bytes().filter(u8::is_ascii_alphabetic).nth(3).is_some() {
            return Some(HiddenReason::InvisibleCharacters);
        }
        let fill = self.fill?;
        let mut grounds = behind.iter().map(|paint| self.ground.over(*paint));
        if grounds.any(|ground| fill.shows_on(ground) || self.edge.shows_on(ground)) {
            None
        } else if fill.is_opaque() {
            Some(HiddenReason::LowContrast)
        } else {
            Some(HiddenReason::Transparent)
        }
    }
}

pub(super) fn is_dingbat_font(name: &str) -> bool {
    let starts = |it: &&str| name.get(..it.len()).is_some_and(|s| s.eq_ignore_ascii_case(it));
    ["wingdings", "webdings", "marlett", "zapfdingbats", "adobe blank"].iter().any(starts)
}

/// `RRGGBB`, `#RRGGBB` or `AARRGGBB`. Office ignores the alpha.
pub(super) fn hex_colour(text: &str) -> Option<Rgb> {
    let digits = text.trim().trim_start_matches('#');
    let value = u32::from_str_radix(digits, 16).ok().filter(|_| matches!(digits.len(), 6 | 8))?;
    Some(packed_colour(value))
}

/// `0xRRGGBB`.
pub(super) fn packed_colour(value: u32) -> Rgb {
    let [_, red, green, blue] = value.to_be_bytes();
    Rgb::from_bytes([red, green, blue])
}

/// A colour by its CSS name, which Office's preset names follow.
pub(super) fn named_colour(name: &str) -> Option<Rgb> {
    use lightningcss::traits::Parse;
    use lightningcss::values::color::CssColor;

    let short = [("dk", "dark"), ("lt", "light"), ("med", "medium")].iter().find_map(|(a, b)| {
        let rest = name.strip_prefix(a).filter(|rest| rest.starts_with(char::is_uppercase))?;
        Some(format!("{b}{rest}"))
    });
    let name = short.as_deref().unwrap_or(name);
    let is_name = name.trim_start_matches('#').bytes().all(|byte| byte.is_ascii_alphanumeric());
    match CssColor::parse_string(is_name.then_some(name)?) {
        Ok(CssColor::RGBA(it)) => Some(Rgb::from_bytes([it.red, it.green, it.blue])),
        _ => None,
    }
}

/// The same hue and saturation at another HSL lightness.
pub(super) fn relight(colour: Rgb, change: impl Fn(f32) -> f32) -> Rgb {
    let [red, green, blue] = colour.0;
    let old = (red.max(green).max(blue) + red.min(green).min(blue)) / 2.0;
    let new = change(old).clamp(0.0, 1.0);
    let chroma = |lightness: f32| 1.0 - (2.0 * lightness - 1.0).abs();
    let scale = chroma(new) / chroma(old).max(f32::EPSILON);
    Rgb(colour.0.map(|channel| (new + (channel - old) * scale).clamp(0.0, 1.0)))
}

/// Lightens towards white at 1, and darkens towards black at -1.
pub(super) fn tinted(colour: Rgb, tint: f32) -> Rgb {
    relight(colour, |old| if tint < 0.0 { old * (1.0 + tint) } else { old + (1.0 - old) * tint })
}

/// A length such as `2.5cm` in points. A bare number counts in `unit` points.
pub(super) fn points(length: &str, unit: f64) -> Option<f64> {
    let length = length.trim();
    let number = length.trim_end_matches(char::is_alphabetic);
    let unit = match length.get(number.len()..)? {
        "" => unit,
        "pt" => 1.0,
        "in" => 72.0,
        "cm" => 72.0 / 2.54,
        "mm" => 72.0 / 25.4,
        "pc" | "pi" => 12.0,
        "px" => 0.75,
        _ => return None,
    };
    number.trim().parse::<f64>().ok().filter(|it| it.is_finite()).map(|number| number * unit)
}

/// A share such as `50%`. A bare number is divided by `whole`.
pub(super) fn share(text: &str, whole: f32) -> Option<f32> {
    let (number, whole) = text.trim().strip_suffix('%').map_or((text, whole), |it| (it, 100.0));
    number.trim().parse::<f32>().ok().filter(|it| it.is_finite()).map(|number| number / whole)
}
