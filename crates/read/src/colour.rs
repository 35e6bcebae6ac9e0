//! The one rule, for every format, of when text cannot be made out.

/// Text set smaller than this, in points, cannot be read at the size that a file opens in.
pub(crate) const SMALLEST_LEGIBLE_POINTS: f32 = 2.5;

/// Below this WCAG contrast ratio, text passes for its background. Pale yellow on white is 1.07.
const FAINTEST_LEGIBLE_CONTRAST: f32 = 1.12;

/// Colours this far apart in one channel differ in hue, even where they are equally bright.
const PLAIN_HUE_DIFFERENCE: f32 = 0.35;

/// An sRGB colour, each channel from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rgb(pub [f32; 3]);

impl Rgb {
    pub const BLACK: Self = Self([0.0; 3]);
    pub const WHITE: Self = Self([1.0; 3]);

    pub fn from_bytes(channels: [u8; 3]) -> Self {
        Self(channels.map(|channel| f32::from(channel) / 255.0))
    }

    /// This colour, painted with `alpha` over `below`.
    pub fn over(self, below: Self, alpha: f32) -> Self {
        let mut mixed = below.0;
        for (channel, top) in mixed.iter_mut().zip(self.0) {
            *channel += (top - *channel) * alpha.clamp(0.0, 1.0);
        }
        Self(mixed)
    }

    pub fn luminance(self) -> f32 {
        let [r, g, b] =
            self.0.map(|c| if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) });
        0.2126 * r + 0.7152 * g + 0.0722 * b
    }

    /// Whether a person can make out text of this colour on `background`.
    pub fn legible_on(self, background: Self) -> bool {
        let (a, b) = (self.luminance() + 0.05, background.luminance() + 0.05);
        a.max(b) / a.min(b) >= FAINTEST_LEGIBLE_CONTRAST
            || self.0.iter().zip(background.0).any(|(a, b)| (a - b).abs() >= PLAIN_HUE_DIFFERENCE)
    }
}
