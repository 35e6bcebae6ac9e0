//! Transforms, filters, blending and clipping shapes, reduced to what they do to text.

use super::css::length::{Length, Units};
use super::css::value::{Value, comma_separated};
use crate::colour::Rgb;

/// An opening narrower than this, in pixels, shows nothing that can be read.
pub const NARROWEST_OPENING: f32 = 2.5;

/// The size, in pixels, that a box is taken to have when a clipping shape is measured against it.
const TYPICAL_BOX: f32 = 200.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// The linear part, as in `matrix(a, b, c, d, …)`.
    linear: [f32; 4],
    /// Shares are of the box's own size.
    pub shift: [Length; 2],
    pub shows_back: bool,
}

impl Default for Transform {
    fn default() -> Self {
        Self::linear([1.0, 0.0, 0.0, 1.0])
    }
}

impl Transform {
    fn linear(linear: [f32; 4]) -> Self {
        Self { linear, shift: [Length::ZERO; 2], shows_back: false }
    }

    pub fn parse(values: &[Value], units: Units) -> Option<Self> {
        if matches!(values, [word] if word.is("none")) {
            return Some(Self::default());
        }
        values.iter().try_fold(Self::default(), |all, value| {
            let (name, arguments) = value.function()?;
            Some(all.then(Self::step(name, arguments, units)?))
        })
    }

    /// One transform function.
    pub fn step(name: &str, arguments: &[Value], units: Units) -> Option<Self> {
        let arguments = arguments.iter().filter(|value| !matches!(value, Value::Sign(',')));
        if let Some(axis) = name.strip_prefix("translate") {
            let lengths: Vec<_> = arguments.map(|a| units.length(a)).collect::<Option<_>>()?;
            let shift = match (axis, lengths.as_slice()) {
                ("z", _) => [Length::ZERO; 2],
                ("y", [y]) => [Length::ZERO, *y],
                (_, [x]) => [*x, Length::ZERO],
                (_, [x, y, ..]) => [*x, *y],
                _ => return None,
            };
            return Some(Self { shift, ..Self::default() });
        }
        let numbers: Vec<f32> = arguments.map(|a| units.evaluate(a, 1.0)).collect::<Option<_>>()?;
        let (cos, tan) = (|a: f32| a.to_radians().cos(), |a: f32| a.to_radians().tan());
        let turned =
            |x: f32, y: f32| Self { shows_back: x * y < 0.0, ..Self::linear([x, 0.0, 0.0, y]) };
        Some(match (name, numbers.as_slice()) {
            ("scale", &[both]) => Self::linear([both, 0.0, 0.0, both]),
            ("scale" | "scale3d", &[x, y, ..]) => Self::linear([x, 0.0, 0.0, y]),
            ("scalex", &[x]) => Self::linear([x, 0.0, 0.0, 1.0]),
            ("scaley", &[y]) => Self::linear([1.0, 0.0, 0.0, y]),
            ("rotatex", &[angle]) | ("rotate3d", &[_, 0.0, 0.0, angle]) => turned(1.0, cos(angle)),
            ("rotatey", &[angle]) | ("rotate3d", &[0.0, _, 0.0, angle]) => turned(cos(angle), 1.0),
            ("rotate" | "rotatez", &[angle, ..]) | ("rotate3d", &[.., angle]) => {
                let (sin, cos) = angle.to_radians().sin_cos();
                Self::linear([cos, sin, -sin, cos])
            }
            ("skew" | "skewx", &[x]) => Self::linear([1.0, 0.0, tan(x), 1.0]),
            ("skewy", &[y]) => Self::linear([1.0, tan(y), 0.0, 1.0]),
            ("skew", &[x, y]) => Self::linear([1.0, tan(y), tan(x), 1.0]),
            ("matrix", &[a, b, c, d, x, y])
            | ("matrix3d", &[a, b, _, _, c, d, _, _, _, _, _, _, x, y, _, _]) => {
                let shift = [x, y].map(|pixels| Length { pixels, share: 0.0 });
                Self { shift, ..Self::linear([a, b, c, d]) }
            }
            ("perspective" | "scalez", _) => Self::default(),
            _ => return None,
        })
    }

    /// This transform with `inner` inside it.
    pub fn then(self, inner: Self) -> Self {
        let ([a, b, c, d], [e, f, g, h]) = (self.linear, inner.linear);
        let ([x, y], [inner_x, inner_y]) = (self.shift, inner.shift);
        let moved = |from: Length, by_x: f32, by_y: f32| Length {
            pixels: from.pixels + by_x * inner_x.pixels + by_y * inner_y.pixels,
            share: from.share + by_x * inner_x.share + by_y * inner_y.share,
        };
        Self {
            linear: [a * e + c * f, b * e + d * f, a * g + c * h, b * g + d * h],
            shift: [moved(x, a, c), moved(y, b, d)],
            shows_back: self.shows_back != inner.shows_back,
        }
    }

    /// How much it scales along the direction that it shrinks most.
    pub fn least_scale(self) -> f32 {
        let [a, b, c, d] = self.linear;
        let most = ((a + d).hypot(b - c) + (a - d).hypot(b + c)) / 2.0;
        if most > 0.0 { (a * d - b * c).abs() / most } else { 0.0 }
    }

    pub fn only_shifts(self) -> bool {
        self.linear == Self::default().linear
    }
}

/// What filters do: each channel becomes `channel * gain + lift`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Filter {
    gain: f32,
    lift: f32,
    pub opacity: f32,
    pub blur: f32,
    pub casts_shadow: bool,
}

impl Default for Filter {
    fn default() -> Self {
        Self { gain: 1.0, lift: 0.0, opacity: 1.0, blur: 0.0, casts_shadow: false }
    }
}

impl Filter {
    pub fn parse(values: &[Value], units: Units) -> Option<Self> {
        let none = Self::default();
        values.iter().try_fold(none, |before, value| {
            if value.is("none") || matches!(value, Value::Url(_)) {
                return Some(before);
            }
            let (name, arguments) = value.function()?;
            let amount = arguments.first().map_or(Some(1.0), |amount| units.evaluate(amount, 1.0));
            let step = match name {
                "opacity" => Self { opacity: amount?.min(1.0), ..none },
                "blur" => Self { blur: amount?, ..none },
                "brightness" => Self { gain: amount?, ..none },
                "contrast" => Self { gain: amount?, lift: (1.0 - amount?) / 2.0, ..none },
                "invert" => {
                    let lift = amount?.min(1.0);
                    Self { gain: 1.0 - 2.0 * lift, lift, ..none }
                }
                "drop-shadow" => Self { casts_shadow: true, ..none },
                "grayscale" | "sepia" | "saturate" | "hue-rotate" => none,
                _ => return None,
            };
            Some(step.after(before))
        })
    }

    pub fn after(self, first: Self) -> Self {
        Self {
            gain: self.gain * first.gain,
            lift: self.gain * first.lift + self.lift,
            opacity: self.opacity * first.opacity,
            blur: self.blur.hypot(first.blur),
            casts_shadow: self.casts_shadow || first.casts_shadow,
        }
    }

    pub fn tint(self, colour: Rgb) -> Rgb {
        Rgb(colour.0.map(|channel| (channel * self.gain + self.lift).clamp(0.0, 1.0)))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Blend {
    #[default]
    Normal,
    Multiply,
    Screen,
    Overlay,
    Difference,
}

impl Blend {
    /// Rarer modes count as the common one that hides the same colours.
    pub fn parse(word: &str) -> Option<Self> {
        Some(match word {
            "normal" | "luminosity" | "hard-light" => Self::Normal,
            "multiply" | "darken" => Self::Multiply,
            "screen" | "lighten" | "color-dodge" | "plus-lighter" => Self::Screen,
            "overlay" | "soft-light" | "color-burn" | "hue" | "saturation" | "color" => {
                Self::Overlay
            }
            "difference" | "exclusion" => Self::Difference,
            _ => return None,
        })
    }

    pub fn mix(self, top: Rgb, below: Rgb) -> Rgb {
        let mut mixed = top.0;
        for (top, below) in mixed.iter_mut().zip(below.0) {
            *top = match self {
                Self::Normal => *top,
                Self::Multiply => *top * below,
                Self::Screen => *top + below - *top * below,
                Self::Overlay if below < 0.5 => 2.0 * *top * below,
                Self::Overlay => 1.0 - 2.0 * (1.0 - *top) * (1.0 - below),
                Self::Difference => (*top - below).abs(),
            };
        }
        Rgb(mixed)
    }
}

/// Whether a `clip` or `clip-path` leaves too little to read.
pub fn shape_is_empty(values: &[Value], units: Units) -> Option<bool> {
    let Some((name, arguments)) = values.iter().find_map(Value::function) else {
        let whole = |word: &str| matches!(word, "none" | "auto") || word.ends_with("-box");
        return values
            .iter()
            .all(|v| matches!(v, Value::Url(_)) || v.word().is_some_and(whole))
            .then_some(false);
    };
    let length = |value: &Value| units.evaluate(value, TYPICAL_BOX);
    let lengths = || -> Vec<Option<f32>> {
        let sizes = arguments.iter().take_while(|value| !value.is("round") && !value.is("at"));
        sizes.filter(|value| **value != Value::Sign(',')).map(length).collect()
    };
    let narrow = |size: f32| size < NARROWEST_OPENING;
    Some(match (name, lengths().as_slice()) {
        ("rect", &[top, right, bottom, left]) => [(top, bottom), (left, right)]
            .iter()
            .any(|(from, to)| to.is_some_and(|to| narrow(to - from.unwrap_or(0.0).max(0.0)))),
        ("inset", insets) => {
            let [top, right, bottom, left] = four_sides(insets)?.map(|inset| inset.unwrap_or(0.0));
            narrow(TYPICAL_BOX - top - bottom) || narrow(TYPICAL_BOX - left - right)
        }
        ("circle" | "ellipse", radii) => radii.iter().flatten().any(|radius| narrow(radius * 2.0)),
        ("xywh", &[_, _, width, height]) => [width, height].into_iter().flatten().any(narrow),
        ("polygon", _) => {
            let corner = |pair: &[Value]| Some((length(pair.first()?)?, length(pair.get(1)?)?));
            let corners: Vec<_> = comma_separated(arguments).filter_map(corner).collect();
            let edges = corners.iter().zip(corners.iter().cycle().skip(1));
            let twice_area: f32 = edges.map(|((x, y), (to_x, to_y))| x * to_y - to_x * y).sum();
            twice_area.abs() < TYPICAL_BOX
        }
        ("path", _) => {
            let Value::Text(path) = arguments.last()? else { return None };
            let numbers = path.split(|c: char| !c.is_ascii_digit() && c != '.');
            numbers.filter_map(|number| number.parse().ok()).all(narrow)
        }
        ("shape", _) => false,
        _ => return None,
    })
}

/// Spreads one to four values over top, right, bottom and left.
pub fn four_sides<T: Copy>(values: &[T]) -> Option<[T; 4]> {
    Some(match *values {
        [all] => [all; 4],
        [upright, across] => [upright, across, upright, across],
        [top, across, bottom] => [top, across, bottom, across],
        [top, right, bottom, left] => [top, right, bottom, left],
        _ => return None,
    })
}
