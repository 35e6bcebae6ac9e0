//! Which values a browser refuses. It skips such a declaration, so an earlier one stays in force.
//!
//! A property that is not named here is checked as its value is read.

use super::colour::Palette;
use super::length::Quantity;
use super::value::{Value, among, comma_separated, single};

pub const SYSTEM_FONTS: &str = "caption icon menu message-box small-caption status-bar";

const FONT_WORDS: &str = "normal italic oblique small-caps bold bolder lighter ultra-condensed \
    extra-condensed condensed semi-condensed semi-expanded expanded extra-expanded ultra-expanded";
const FONT_SIZES: &str =
    "xx-small x-small small medium large x-large xx-large xxx-large smaller larger";
const LAYER_WORDS: &str = "none repeat no-repeat repeat-x repeat-y space round scroll fixed local \
    left right top bottom center cover contain auto border-box padding-box content-box text";
const MASK_WORDS: &str = "alpha luminance match-source add subtract intersect exclude no-clip \
    fill-box stroke-box view-box";
const GRADIENTS: &str = "gradient linear-gradient radial-gradient conic-gradient \
    repeating-linear-gradient repeating-radial-gradient repeating-conic-gradient";
const GRADIENT_WORDS: &str = "to at from in left right top bottom center circle ellipse cover \
    contain closest-side closest-corner farthest-side farthest-corner linear radial srgb \
    srgb-linear display-p3 lab oklab lch oklch hsl hwb xyz shorter longer increasing decreasing hue";
const SHAPE_WORDS: &str = "none auto round at left right top bottom center closest-side \
    farthest-side nonzero evenodd margin-box border-box padding-box content-box fill-box \
    stroke-box view-box";
const SIZE_WORDS: &str = "min-content max-content fit-content stretch -webkit-fill-available";

pub fn allows(name: &str, value: &[Value], palette: Palette) -> bool {
    let is_length = |part: &Value| palette.units.length(part).is_some();
    let is_colour = |part: &Value| palette.colour(part).is_some();
    let only = |words: &str| value.iter().all(|part| is_among(words, part));
    let is_none = single(value).is_some_and(|part| part.is("none"));
    let are_shadows = |most_lengths, word| {
        comma_separated(value).all(|shadow| {
            let (lengths, colours) = (count(shadow, is_length), count(shadow, is_colour));
            (2..=most_lengths).contains(&lengths)
                && colours <= 1
                && lengths + colours + count(shadow, |part| part.is(word)) == shadow.len()
        })
    };
    match name {
        "background" => {
            let mut layers = comma_separated(value).rev().enumerate();
            layers.all(|(index, layer)| is_layer(layer, "", usize::from(index == 0), palette))
        }
        "mask" => comma_separated(value).all(|layer| is_layer(layer, MASK_WORDS, 0, palette)),
        "background-image" | "mask-image" => comma_separated(value).all(|layer| {
            single(layer).is_some_and(|image| image.is("none") || is_image(image, palette))
        }),
        "background-size" => comma_separated(value)
            .flatten()
            .all(|part| is_length(part) || is_among("auto cover contain", part)),
        "background-clip" => each_is_one_of("border-box padding-box content-box text", value),
        "text-shadow" => is_none || are_shadows(3, ""),
        "box-shadow" => is_none || are_shadows(4, "inset"),
        "text-stroke" => count(value, is_length) == 1 && count(value, is_colour) + 1 == value.len(),
        "font" => is_font(value, palette),
        "text-indent" => value.iter().skip(1).all(|part| is_among("hanging each-line", part)),
        "transform" => is_none || value.iter().all(is_transform),
        "filter" => is_none || value.iter().all(is_filter),
        "scale" => is_none || value.len() <= 3 && value.iter().all(|v| Quantity::NUMBER.fits(v)),
        "clip" | "clip-path" => value.iter().all(|part| match part.function() {
            Some(("shape", _)) => true,
            Some((_, inner)) => {
                inner.iter().all(|v| v.word().is_none() || is_among(SHAPE_WORDS, v))
            }
            None => matches!(part, Value::Url(_)) || is_among(SHAPE_WORDS, part),
        }),
        "overflow" => value.len() <= 2,
        "contain" => only("none strict content size inline-size layout style paint"),
        "isolation" => only("auto isolate"),
        "box-sizing" => only("content-box border-box"),
        "direction" => only("ltr rtl"),
        "flex-direction" => only("row row-reverse column column-reverse"),
        "white-space" => {
            only("normal nowrap pre pre-wrap pre-line break-spaces preserve collapse wrap")
        }
        "animation-fill-mode" => each_is_one_of("none forwards backwards both", value),
        _ => match name.split('-').next().unwrap_or_default() {
            "max" => !only("auto"),
            "min" | "width" | "height" | "inline" | "block" => !is_none,
            "top" | "right" | "bottom" | "left" | "inset" | "margin" => {
                !value.iter().any(|part| part.is("none") || is_among(SIZE_WORDS, part))
            }
            _ => true,
        },
    }
}

fn is_among(words: &str, value: &Value) -> bool {
    value.word().is_some_and(|word| among(words, word))
}

fn each_is_one_of(words: &str, list: &[Value]) -> bool {
    comma_separated(list).all(|item| single(item).is_some_and(|word| is_among(words, word)))
}

fn count(values: &[Value], test: impl Fn(&Value) -> bool) -> usize {
    values.iter().filter(|value| test(value)).count()
}

fn is_layer(layer: &[Value], more_words: &str, most_colours: usize, palette: Palette) -> bool {
    let images = count(layer, |part| is_image(part, palette));
    let colours = count(layer, |part| palette.colour(part).is_some());
    let others = count(layer, |part| {
        *part == Value::Sign('/')
            || is_among(LAYER_WORDS, part)
            || is_among(more_words, part)
            || palette.units.length(part).is_some()
    });
    images <= 1 && colours <= most_colours && images + colours + others == layer.len().max(1)
}

fn is_image(value: &Value, palette: Palette) -> bool {
    let Some((name, arguments)) = value.function() else { return matches!(value, Value::Url(_)) };
    let name = name.strip_prefix("-webkit-").unwrap_or(name);
    let belongs = |part: &Value| {
        part.word().is_none() || is_among(GRADIENT_WORDS, part) || palette.colour(part).is_some()
    };
    among("image-set cross-fade paint", name)
        || among(GRADIENTS, name) && arguments.iter().all(belongs)
}

fn is_font(value: &[Value], palette: Palette) -> bool {
    let is_style = |part: &&Value| {
        is_among(FONT_WORDS, part)
            || matches!(part, Value::Number(n, unit) if unit.is_empty() && *n >= 1.0 || unit == "deg")
    };
    let families = match value.get(value.iter().take_while(is_style).count()..) {
        Some([system]) => return is_among(SYSTEM_FONTS, system),
        Some([size, Value::Sign('/'), _, families @ ..] | [size, families @ ..])
            if is_among(FONT_SIZES, size) || palette.units.length(size).is_some() =>
        {
            families
        }
        _ => return false,
    };
    comma_separated(families).all(|family| match family {
        [Value::Text(_)] => true,
        words => !words.is_empty() && words.iter().all(|word| word.word().is_some()),
    })
}

fn is_transform(value: &Value) -> bool {
    let Some((name, arguments)) = value.function() else { return false };
    let (quantity, most) = match name {
        "translatex" | "translatey" | "translatez" | "perspective" => (Quantity::LENGTH, 1),
        "translate" => (Quantity::LENGTH, 2),
        "translate3d" => (Quantity::LENGTH, 3),
        "scalex" | "scaley" | "scalez" => (Quantity::NUMBER, 1),
        "scale" => (Quantity::NUMBER, 2),
        "scale3d" => (Quantity::NUMBER, 3),
        "matrix" | "matrix3d" => (Quantity::NUMBER, 16),
        "rotate" | "rotatex" | "rotatey" | "rotatez" | "skewx" | "skewy" => (Quantity::ANGLE, 1),
        "skew" => (Quantity::ANGLE, 2),
        _ => return name == "rotate3d",
    };
    comma_separated(arguments).count() <= most
        && comma_separated(arguments).all(|it| single(it).is_some_and(|it| quantity.fits(it)))
}

fn is_filter(value: &Value) -> bool {
    match value.function() {
        Some(("drop-shadow", _) | (_, [])) => true,
        Some((_, [Value::Number(amount, _)])) if *amount < 0.0 => {
            matches!(value.function(), Some(("hue-rotate", _)))
        }
        Some(("blur", [Value::Number(_, unit)])) if unit == "%" => false,
        Some(("blur", [radius])) => Quantity::LENGTH.fits(radius),
        Some(("hue-rotate", [angle])) => Quantity::ANGLE.fits(angle),
        Some((_, [amount])) => Quantity::NUMBER.fits(amount),
        _ => matches!(value, Value::Url(_)),
    }
}
