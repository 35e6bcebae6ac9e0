//! Lengths, numbers and angles, with `calc()` and its kin.

use super::value::{Value, among, comma_separated};

/// The desktop window that pages are judged in, in pixels.
pub const WINDOW_WIDTH: f32 = 1280.0;
pub const WINDOW_HEIGHT: f32 = 800.0;

pub const DEFAULT_FONT_SIZE: f32 = 16.0;

/// Browsers clamp lengths near here, which also keeps infinities out of the sums.
const LONGEST: f32 = 3.0e7;

/// Pixels, plus a share of something that only layout knows.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Length {
    pub pixels: f32,
    pub share: f32,
}

impl Length {
    pub const ZERO: Self = Self { pixels: 0.0, share: 0.0 };

    pub fn of(self, whole: f32) -> f32 {
        self.pixels + self.share * whole
    }
}

/// What a value measures, as the powers of length and angle in its unit.
#[derive(Clone, Copy, PartialEq)]
pub struct Quantity([i32; 2]);

impl Quantity {
    pub const NUMBER: Self = Self([0, 0]);
    pub const LENGTH: Self = Self([1, 0]);
    pub const ANGLE: Self = Self([0, 1]);

    pub fn fits(self, value: &Value) -> bool {
        matches!(value, Value::Number(0.0, unit) if unit.is_empty()) || self.of(value) == Some(self)
    }

    /// What a value measures where a percentage measures `self`. A sum of unlike things is `None`.
    fn of(self, value: &Value) -> Option<Self> {
        match value {
            Value::Number(_, unit) if unit.is_empty() => Some(Self::NUMBER),
            Value::Number(_, unit) if unit == "%" => Some(self),
            Value::Number(_, unit) if among("deg rad grad turn", unit) => Some(Self::ANGLE),
            Value::Number(..) => Some(Self::LENGTH),
            Value::Function(_, arguments) => {
                let terms = arguments.split(|part| matches!(part, Value::Sign(',' | '+' | '-')));
                let mut terms = terms.map(|term| self.of_product(term));
                let first = terms.next()?;
                first.filter(|_| terms.all(|term| term == first))
            }
            Value::Word(word) if among("infinity -infinity pi", word) => Some(Self::NUMBER),
            _ => None,
        }
    }

    fn of_product(self, factors: &[Value]) -> Option<Self> {
        let (first, rest) = factors.split_first()?;
        rest.chunks(2).try_fold(self.of(first)?, |Self([length, angle]), pair| {
            let [Value::Sign(sign), factor] = pair else { return None };
            let (Self([lengths, angles]), way) =
                (self.of(factor)?, if *sign == '/' { -1 } else { 1 });
            Some(Self([length + way * lengths, angle + way * angles]))
        })
    }
}

/// What relative units stand for.
#[derive(Clone, Copy)]
pub struct Units {
    pub font_size: f32,
    pub root_font_size: f32,
    /// Old pages and SVG may leave out `px`.
    pub lenient: bool,
}

impl Units {
    pub const INITIAL: Self =
        Self { font_size: DEFAULT_FONT_SIZE, root_font_size: DEFAULT_FONT_SIZE, lenient: false };

    pub fn length(self, value: &Value) -> Option<Length> {
        let is_bare = matches!(value, Value::Number(_, unit) if unit.is_empty());
        if !(Quantity::LENGTH.fits(value) || is_bare && self.lenient) {
            return None;
        }
        // Two samples give the line, which is exact unless min() or max() bends it.
        let pixels = self.evaluate(value, 0.0)?;
        Some(Length { pixels, share: (self.evaluate(value, 1000.0)? - pixels) / 1000.0 })
    }

    /// A plain number, or a percentage of 1.
    pub fn number(self, value: &Value) -> Option<f32> {
        self.evaluate(value, 1.0).filter(|_| Quantity::NUMBER.fits(value))
    }

    /// The value, where a percentage is of `whole`.
    pub fn evaluate(self, value: &Value, whole: f32) -> Option<f32> {
        let result = match value {
            Value::Number(number, unit) => number * self.unit(unit, whole)?,
            Value::Function(name, arguments) => {
                let terms = comma_separated(arguments).map(|term| self.sum(term, whole));
                match (name.as_str(), terms.collect::<Option<Vec<_>>>()?.as_slice()) {
                    ("" | "calc" | "-webkit-calc", [term]) => *term,
                    ("min", terms) => terms.iter().copied().reduce(f32::min)?,
                    ("max", terms) => terms.iter().copied().reduce(f32::max)?,
                    ("clamp", [least, wanted, most]) => wanted.min(*most).max(*least),
                    ("abs", [term]) => term.abs(),
                    ("sqrt", [term]) => term.sqrt(),
                    ("pow", [base, power]) => base.powf(*power),
                    ("mod" | "rem", [term, step]) => term % step,
                    ("round", [term, step]) => (term / step).round() * step,
                    _ => return None,
                }
            }
            _ => return None,
        };
        Some(if result.is_nan() { 0.0 } else { result.clamp(-LONGEST, LONGEST) })
    }

    fn sum(self, values: &[Value], whole: f32) -> Option<f32> {
        let operand = |value: &Value| match value.word() {
            Some("infinity") => Some(LONGEST),
            Some("-infinity") => Some(-LONGEST),
            Some("pi") => Some(std::f32::consts::PI),
            _ => self.evaluate(value, whole),
        };
        let (first, rest) = values.split_first()?;
        let (mut total, mut product) = (0.0, operand(first)?);
        for pair in rest.chunks(2) {
            let [Value::Sign(sign), value] = pair else { return None };
            let value = operand(value)?;
            (total, product) = match sign {
                '*' => (total, product * value),
                '/' => (total, product / value),
                '+' => (total + product, value),
                '-' => (total + product, -value),
                _ => return None,
            };
        }
        Some(total + product)
    }

    fn unit(self, unit: &str, whole: f32) -> Option<f32> {
        Some(match unit {
            "" | "px" | "deg" | "dppx" | "x" => 1.0,
            "%" => whole / 100.0,
            "em" | "ic" => self.font_size,
            "ex" | "ch" | "cap" => self.font_size / 2.0,
            "lh" => self.font_size * 1.2,
            "rem" | "ric" => self.root_font_size,
            "rex" | "rch" | "rcap" => self.root_font_size / 2.0,
            "rlh" => self.root_font_size * 1.2,
            "pt" => 96.0 / 72.0,
            "pc" => 16.0,
            "in" => 96.0,
            "cm" => 96.0 / 2.54,
            "mm" => 96.0 / 25.4,
            "q" => 96.0 / 101.6,
            "dpi" => 1.0 / 96.0,
            "rad" => 1f32.to_degrees(),
            "grad" => 0.9,
            "turn" => 360.0,
            _ => {
                let prefixes = ["v", "dv", "sv", "lv", "cq"];
                match prefixes.iter().find_map(|prefix| unit.strip_prefix(prefix))? {
                    "w" | "i" | "max" => WINDOW_WIDTH / 100.0,
                    "h" | "b" | "min" => WINDOW_HEIGHT / 100.0,
                    _ => return None,
                }
            }
        })
    }
}
