//! Reading each property's value into a [`Style`].

use std::sync::LazyLock;

use super::css::colour::{Image, Palette, Rgba};
use super::css::grammar::{self, SYSTEM_FONTS};
use super::css::length::{DEFAULT_FONT_SIZE, Length, Units};
use super::css::value::{Value, among, comma_separated, single};
use super::effects::{Blend, Filter, NARROWEST_OPENING, Transform, four_sides, shape_is_empty};
use super::style::{Display, Margin, NORMAL_LINE_HEIGHT, Overflow, Position, Sides, Strike, Style};
use crate::colour::Rgb;

pub static INITIAL: LazyLock<Style> = LazyLock::new(Style::default);

const PREFIXED_ONLY: &str =
    "text-fill-color text-stroke text-stroke-color text-stroke-width text-security";
const ALSO_PREFIXED: &str = "opacity filter transform clip-path mask mask-image backface-visibility \
    background-clip background-size box-shadow box-sizing animation animation-name \
    animation-fill-mode flex flex-grow flex-direction flex-flow columns column-count column-width";

/// One declaration, ready to be applied.
#[derive(Clone, Copy)]
pub struct Assignment<'a> {
    pub value: &'a [Value],
    /// The style to copy from instead, as `inherit` and its kin ask.
    pub copied: Option<&'a Style>,
    pub parent: &'a Style,
    pub lenient: bool,
}

/// Sets a field to what was parsed, or copies it. An invalid value leaves the function.
macro_rules! set {
    ($style:ident $(.$field:ident)+, $assignment:ident, $parsed:expr) => {
        $style$(.$field)+ = match $assignment.copied {
            Some(other) => other$(.$field)+.to_owned(),
            None => $parsed,
        }
    };
}

impl Style {
    /// Whether a property matters here.
    pub fn tracks(name: &str) -> bool {
        let copy =
            Assignment { value: &[], copied: Some(&INITIAL), parent: &INITIAL, lenient: false };
        Self::default().assign(name, copy).is_some()
    }

    pub fn accepts(name: &str, value: &[Value]) -> bool {
        let written = Assignment { value, copied: None, parent: &INITIAL, lenient: false };
        Self::default().assign(name, written).is_some()
    }

    /// Whether other properties' values depend on this one, through `em` or `currentcolor`.
    pub fn comes_first(name: &str) -> bool {
        matches!(name, "all" | "color-scheme" | "color" | "font" | "font-size")
    }

    /// Gives `None`, and changes nothing, if the property is unknown or the value invalid.
    pub fn assign(&mut self, name: &str, a: Assignment<'_>) -> Option<()> {
        if a.copied.is_none() && (a.value.is_empty() || a.value.contains(&Value::Sign('!'))) {
            return None;
        }
        let name = match name.strip_prefix("-webkit-") {
            Some(plain) if among(PREFIXED_ONLY, plain) || among(ALSO_PREFIXED, plain) => plain,
            None if !among(PREFIXED_ONLY, name) => name,
            _ => return None,
        };
        let text = if Self::comes_first(name) { &a.parent.text } else { &self.text };
        let units = Units {
            font_size: text.font_size,
            root_font_size: text.root_font_size,
            lenient: a.lenient,
        };
        let palette = Palette { current: text.colour, dark_scheme: self.text.dark_scheme, units };
        if a.copied.is_none() && !grammar::allows(name, a.value, palette) {
            return None;
        }
        if name == "all" {
            let variables = self.text.variables;
            *self = a.copied?.clone();
            self.text.variables = variables;
            return Some(());
        }
        self.assign_text(name, a, palette)
            .or_else(|| self.assign_layout(name, a))
            .or_else(|| self.assign_size(name, a, units))
            .or_else(|| self.assign_effect(name, a, palette))
            .or_else(|| self.assign_background(name, a, palette))
    }

    fn assign_text(&mut self, name: &str, a: Assignment<'_>, palette: Palette) -> Option<()> {
        let (units, value, one) = (palette.units, a.value, single(a.value));
        let word = one.and_then(Value::word);
        let has = |words| value.iter().filter_map(Value::word).any(|word| among(words, word));
        let svg_paint = || match value.first()? {
            Value::Url(_) => Some(Rgba { rgb: Rgb([0.5; 3]), alpha: 1.0 }),
            none if none.is("none") => Some(Rgba::CLEAR),
            colour => palette.colour(colour),
        };
        match name {
            "color" => set!(self.text.colour, a, palette.colour(one?)?),
            "text-fill-color" => set!(self.text.fill_colour, a, Some(palette.colour(one?)?)),
            "text-stroke-color" => set!(self.text.stroke_colour, a, Some(palette.colour(one?)?)),
            "text-stroke-width" => set!(self.text.stroke_width, a, units.length(one?)?.pixels),
            "text-stroke" => {
                set!(self.text.stroke_width, a, value.iter().find_map(|v| units.length(v))?.pixels);
                set!(self.text.stroke_colour, a, palette.colour_among(value));
            }
            "text-decoration-line" => set!(self.strike.is_drawn, a, has("line-through")),
            "text-decoration-color" => set!(self.strike.colour, a, Some(palette.colour(one?)?)),
            "text-decoration-thickness" => set!(self.strike.thickness, a, units.length(one?)?),
            "text-decoration" => set!(
                self.strike,
                a,
                Strike {
                    is_drawn: has("line-through"),
                    thickness: value.iter().find_map(|v| units.length(v)).unwrap_or(Length::ZERO),
                    colour: palette.colour_among(value),
                }
            ),
            "text-shadow" => set!(self.text.shadows, a, sharp_shadows(value, palette)),
            "fill" => set!(self.text.svg_fill, a, svg_paint()?),
            "stroke" => set!(self.text.svg_stroke, a, svg_paint()?),
            "fill-opacity" => set!(self.text.svg_fill_opacity, a, units.number(one?)?),
            "font-size" => set!(self.text.font_size, a, font_size(one?, units)?),
            "font" if has(SYSTEM_FONTS) && one.is_some() => self.text.font_size = 13.0,
            "font" => set!(self.text.font_size, a, size_in_font(value, units)?),
            "line-height" => set!(self.text.line_height, a, line_height(one?, units)?),
            "letter-spacing" if word == Some("normal") => self.text.letter_spacing = 0.0,
            "letter-spacing" => set!(self.text.letter_spacing, a, units.length(one?)?.pixels),
            "text-indent" => set!(self.text.indent, a, units.length(value.first()?)?),
            "text-align" | "text-anchor" => {
                set!(self.text.aligned, a, !among("left start justify", word?))
            }
            "direction" => set!(self.text.aligned, a, word? == "rtl" || self.text.aligned),
            "visibility" => {
                set!(self.text.visible, a, choice(word?, "visible", "hidden collapse")?)
            }
            "text-security" => {
                set!(self.text.masked, a, choice(word?, "disc circle square", "none")?)
            }
            "white-space" => {
                set!(self.text.keeps_spaces, a, has("pre pre-wrap break-spaces preserve"));
                set!(self.text.keeps_lines, a, self.text.keeps_spaces || has("pre-line"));
                set!(self.text.wraps, a, !has("pre nowrap"));
            }
            "color-scheme" => set!(self.text.dark_scheme, a, has("dark") && !has("light")),
            _ => return None,
        }
        Some(())
    }

    fn assign_layout(&mut self, name: &str, a: Assignment<'_>) -> Option<()> {
        let (value, one) = (a.value, single(a.value));
        let word = one.and_then(Value::word);
        let has = |words| value.iter().filter_map(Value::word).any(|word| among(words, word));
        let first_number = || Units::INITIAL.number(value.first()?);
        match name {
            "display" => set!(self.display, a, display(value)?),
            "position" => set!(self.position, a, position(word?)?),
            "float" => {
                set!(self.floats, a, choice(word?, "left right inline-start inline-end", "none")?)
            }
            "flex-direction" | "flex-flow" => set!(self.stacks_items, a, has("column")),
            "flex" | "flex-grow" => {
                set!(self.grows, a, first_number() != Some(0.0) && !has("none"))
            }
            "columns" | "column-count" | "column-width" | "writing-mode" => {
                set!(self.has_columns, a, !has("auto horizontal-tb"));
            }
            "grid-area" | "grid-row" => {
                set!(self.grid_cell, a, (!has("auto span")).then(|| value.to_vec()))
            }
            "grid-column" if let Some(cell) = &mut self.grid_cell => cell.extend_from_slice(value),
            "grid-column" => {}
            "grid-template-rows" => {
                set!(self.flattens_items, a, matches!(one, Some(Value::Number(0.0, _))))
            }
            "z-index" if word == Some("auto") => self.z_index = None,
            "z-index" => set!(self.z_index, a, Some(first_number()? as i32)),
            "isolation" => set!(self.isolates, a, word? == "isolate"),
            "box-sizing" => set!(self.sized_by_border, a, word? == "border-box"),
            "overflow-x" => set!(self.width.overflow, a, overflow(one?)?),
            "overflow-y" => set!(self.height.overflow, a, overflow(one?)?),
            "overflow" => {
                set!(
                    self.width.overflow,
                    a,
                    overflow(value.last()?).and(overflow(value.first()?))?
                );
                set!(self.height.overflow, a, overflow(value.last()?)?);
            }
            "contain" => {
                set!(self.contains_paint, a, has("paint content strict"));
                set!(self.contains_size, a, has("size strict"));
            }
            "content-visibility" => {
                set!(self.skips_content, a, choice(word?, "hidden", "visible auto")?)
            }
            "content" => set!(self.content, a, (!has("none normal")).then(|| content(value))),
            "animation" | "animation-name" => {
                let words = value.iter().filter_map(Value::word).map(String::from);
                set!(self.animation.words, a, words.collect());
                self.animation.stays_at_end |= has("forwards both");
            }
            "animation-fill-mode" => set!(self.animation.stays_at_end, a, has("forwards both")),
            _ => return None,
        }
        Some(())
    }

    fn assign_size(&mut self, name: &str, a: Assignment<'_>, units: Units) -> Option<()> {
        let automatic =
            "auto none min-content max-content fit-content stretch -webkit-fill-available";
        let offset = |value: &Value| match value.word() {
            Some(word) => among(automatic, word).then_some(None),
            None => units.length(value).map(Some),
        };
        let margin = |value: &Value| {
            offset(value)
                .map(|length| Margin { length: length.unwrap_or_default(), auto: length.is_none() })
        };
        let size =
            || offset(single(a.value)?).filter(|size| size.is_none_or(|s| s.of(1000.0) >= 0.0));
        match name {
            "width" | "inline-size" => set!(self.width.wanted, a, size()?),
            "min-width" | "min-inline-size" => set!(self.width.least, a, size()?),
            "max-width" | "max-inline-size" => set!(self.width.most, a, size()?),
            "height" | "block-size" => set!(self.height.wanted, a, size()?),
            "min-height" | "min-block-size" => set!(self.height.least, a, size()?),
            "max-height" | "max-block-size" => set!(self.height.most, a, size()?),
            "top" | "right" | "bottom" | "left" => {
                assign_sides(&mut self.inset, a.copied.map(|s| s.inset), name, a.value, offset)?;
            }
            _ => match name.split_once('-').unwrap_or((name, "")) {
                ("inset", side) => {
                    assign_sides(
                        &mut self.inset,
                        a.copied.map(|s| s.inset),
                        side,
                        a.value,
                        offset,
                    )?;
                }
                ("margin", side) => {
                    assign_sides(
                        &mut self.margin,
                        a.copied.map(|s| s.margin),
                        side,
                        a.value,
                        margin,
                    )?;
                }
                ("padding", side) => {
                    let copied = a.copied.map(|style| style.padding);
                    assign_sides(&mut self.padding, copied, side, a.value, |v| units.length(v))?;
                }
                _ => return None,
            },
        }
        Some(())
    }

    fn assign_effect(&mut self, name: &str, a: Assignment<'_>, palette: Palette) -> Option<()> {
        let (units, value, one) = (palette.units, a.value, single(a.value));
        let step = |name| match value {
            [none] if none.is("none") => Some(Transform::default()),
            [Value::Word(axis), angle @ ..] => {
                Transform::step(&format!("{name}{axis}"), angle, units)
            }
            _ => Transform::step(name, value, units),
        };
        let is_clear = |image: &Image| matches!(image, Image::Colours(all) if all.iter().all(|c| c.alpha < 0.05));
        match name {
            "opacity" => set!(self.transparency, a, 1.0 - units.number(one?)?.clamp(0.0, 1.0)),
            "filter" => set!(self.filter, a, Filter::parse(value, units)?),
            "mix-blend-mode" => set!(self.blend, a, Blend::parse(one?.word()?)?),
            "transform" => set!(self.transform, a, Transform::parse(value, units)?),
            "scale" => set!(self.scale, a, step("scale")?),
            "rotate" => set!(self.rotate, a, step("rotate")?),
            "translate" => set!(self.translate, a, step("translate")?),
            "zoom" => set!(self.zoom, a, Some(units.number(one?)?).filter(|zoom| *zoom > 0.0)),
            "backface-visibility" => {
                set!(self.hides_back, a, choice(one?.word()?, "hidden", "visible")?)
            }
            "clip" => set!(self.clip_is_empty, a, shape_is_empty(value, units)?),
            "clip-path" => set!(self.clip_path_is_empty, a, shape_is_empty(value, units)?),
            "mask" | "mask-image" => {
                let layers = palette.images(value);
                set!(self.mask_is_clear, a, !layers.is_empty() && layers.iter().all(is_clear));
            }
            _ => return None,
        }
        Some(())
    }

    fn assign_background(&mut self, name: &str, a: Assignment<'_>, palette: Palette) -> Option<()> {
        let value = a.value;
        let has = |wanted| value.iter().any(|value| value.is(wanted));
        let is_sliver = |size: &[Value]| {
            let mut lengths = size.iter().map_while(|v| palette.units.evaluate(v, 100.0));
            lengths.any(|length| length <= NARROWEST_OPENING)
        };
        match name {
            "background-color" => {
                set!(self.background.colour, a, Some(palette.colour(single(value)?)?))
            }
            "background-image" => set!(self.background.images, a, palette.images(value)),
            "background-size" => set!(self.background.images_are_slivers, a, is_sliver(value)),
            "background-clip" => set!(self.background.fills_text, a, has("text")),
            "background" => {
                let size = value.split(|part| *part == Value::Sign('/')).nth(1);
                set!(self.background.colour, a, palette.colour_among(value));
                set!(self.background.images, a, palette.images(value));
                set!(self.background.images_are_slivers, a, size.is_some_and(is_sliver));
                set!(self.background.fills_text, a, has("text"));
            }
            "box-shadow" => set!(self.background.inner_shadow, a, filling_shadow(value, palette)),
            _ => return None,
        }
        Some(())
    }
}

/// Sets the sides that a name such as `left` or `inline` picks, or all four for an empty name.
fn assign_sides<T: Copy>(
    sides: &mut Sides<T>,
    copied: Option<Sides<T>>,
    picked: &str,
    value: &[Value],
    parse: impl Fn(&Value) -> Option<T>,
) -> Option<()> {
    let new = match copied {
        Some(copied) => copied,
        None => {
            let parsed: Vec<T> = value.iter().map(parse).collect::<Option<_>>()?;
            let [top, right, bottom, left] = match (picked, parsed.as_slice()) {
                ("inline" | "block", &[start, end]) => [start, end, end, start],
                ("", all) | (_, all @ [_]) => four_sides(all)?,
                _ => return None,
            };
            Sides { top, right, bottom, left }
        }
    };
    match picked {
        "" => *sides = new,
        "top" | "block-start" => sides.top = new.top,
        "right" | "inline-end" => sides.right = new.right,
        "bottom" | "block-end" => sides.bottom = new.bottom,
        "left" | "inline-start" => sides.left = new.left,
        "inline" => (sides.left, sides.right) = (new.left, new.right),
        "block" => (sides.top, sides.bottom) = (new.top, new.bottom),
        _ => return None,
    }
    Some(())
}

fn choice(word: &str, yes: &str, no: &str) -> Option<bool> {
    (among(yes, word) || among(no, word)).then(|| among(yes, word))
}

fn display(value: &[Value]) -> Option<Display> {
    let words: Vec<&str> = value.iter().map(Value::word).collect::<Option<_>>()?;
    Some(match words.as_slice() {
        ["none" | "table-column" | "table-column-group"] => Display::None,
        ["contents"] => Display::Contents,
        ["inline" | "ruby" | "ruby-text" | "math"] | ["inline", "flow"] => Display::Inline,
        ["inline-block" | "inline-table"] | ["inline", "flow-root" | "table"] => {
            Display::InlineBlock
        }
        ["inline-flex" | "inline-grid" | "-webkit-inline-box" | "-webkit-inline-flex"]
        | ["inline", "flex" | "grid"] => Display::InlineFlex,
        ["block" | "flow-root" | "list-item" | "table-caption" | "-webkit-box"]
        | ["block", "flow" | "flow-root"] => Display::Block,
        ["flex" | "-webkit-flex"] | ["block", "flex"] => Display::Flex,
        ["grid"] | ["block", "grid"] => Display::Grid,
        ["table" | "table-row-group" | "table-header-group" | "table-footer-group"] => {
            Display::Table
        }
        ["table-row"] => Display::Row,
        ["table-cell"] => Display::Cell,
        _ => return None,
    })
}

fn position(word: &str) -> Option<Position> {
    Some(match word {
        "static" | "sticky" => Position::Static,
        "relative" => Position::Relative,
        "absolute" => Position::Absolute,
        "fixed" => Position::Fixed,
        _ => return None,
    })
}

fn overflow(value: &Value) -> Option<Overflow> {
    Some(match value.word()? {
        "visible" => Overflow::Visible,
        "auto" | "scroll" | "overlay" => Overflow::Scrolls,
        "hidden" | "clip" => Overflow::Hidden,
        _ => return None,
    })
}

fn font_size(value: &Value, parent: Units) -> Option<f32> {
    Some(match value.word() {
        Some("xx-small" | "x-small") => 10.0,
        Some("small") => 13.0,
        Some("medium") => DEFAULT_FONT_SIZE,
        Some("large") => 18.0,
        Some("x-large") => 24.0,
        Some("xx-large" | "xxx-large") => 32.0,
        Some("smaller") => parent.font_size / 1.2,
        Some("larger") => parent.font_size * 1.2,
        _ if matches!(value, Value::Number(size, _) if *size < 0.0) => return None,
        _ => parent.length(value).and(parent.evaluate(value, parent.font_size))?.max(0.0),
    })
}

/// The size in the `font` shorthand, where a plain number is a weight and a family must follow.
fn size_in_font(value: &[Value], parent: Units) -> Option<f32> {
    let (_, before_family) = value.split_last()?;
    before_family.iter().find_map(|part| font_size(part, Units { lenient: false, ..parent }))
}

fn line_height(value: &Value, units: Units) -> Option<Length> {
    match value {
        Value::Number(share, unit) if unit.is_empty() => {
            Some(Length { pixels: 0.0, share: *share })
        }
        _ if value.is("normal") => Some(NORMAL_LINE_HEIGHT),
        _ => Some(Length { pixels: units.evaluate(value, units.font_size)?, share: 0.0 }),
    }
}

fn content(value: &[Value]) -> String {
    let drawn = value.iter().take_while(|part| **part != Value::Sign('/'));
    drawn
        .filter_map(|part| if let Value::Text(text) = part { Some(text.as_str()) } else { None })
        .collect()
}

/// The colours of the text shadows that are near and sharp enough to outline the letters.
fn sharp_shadows(value: &[Value], palette: Palette) -> Vec<Rgba> {
    let sharp = |shadow: &&[Value]| {
        let lengths: Vec<_> = shadow.iter().filter_map(|part| palette.units.length(part)).collect();
        !lengths.is_empty()
            && lengths.iter().all(|l| l.pixels.abs() <= palette.units.font_size / 4.0)
    };
    let colour = |shadow| palette.colour_among(shadow).unwrap_or(palette.current);
    comma_separated(value).filter(sharp).map(colour).take(4).collect()
}

/// The colour of an inner shadow that is wide enough to serve as a background.
fn filling_shadow(value: &[Value], palette: Palette) -> Option<Rgba> {
    let wide = |part: &Value| palette.units.length(part).is_some_and(|l| l.pixels.abs() >= 20.0);
    comma_separated(value)
        .find(|shadow| shadow.iter().any(|part| part.is("inset")) && shadow.iter().any(wide))
        .and_then(|shadow| palette.colour_among(shadow))
}
