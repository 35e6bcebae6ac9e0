//! What attributes say: styles from before CSS, and words that are not drawn.

use std::fmt::Write;

use scraper::ElementRef;

use super::attribute;
use super::css::colour::{is_jpeg, legacy_colour};
use super::css::value::{Value, among, parse_text};
use crate::HiddenReason;

const SVG_PROPERTIES: &str =
    "fill fill-opacity stroke opacity display visibility font-size color text-anchor overflow";

/// The CSS that an element's attributes stand for.
pub fn presentation(element: ElementRef<'_>, quirks: bool) -> String {
    let mut css = String::new();
    let mut declare = |property: &str, value: &str| {
        if !value.contains([';', '!']) || value.starts_with("url(") {
            write!(css, "{property}:{value};").ok();
        }
    };
    let tag = element.value().name();
    if super::is_svg(element) {
        svg_presentation(element, &mut declare);
        return css;
    }
    match tag {
        "table" if quirks => declare("font-size", "medium"),
        "html" if wants_dark_scheme(element) => declare("color-scheme", "dark"),
        "img" | "video" | "canvas" | "iframe" => {
            let source = attribute(element, "src").unwrap_or_default();
            declare("background-image", &picture(source));
        }
        _ => {}
    }
    let is_table_part = || among("body table thead tbody tfoot tr td th marquee", tag);
    for (name, value) in element.value().attrs() {
        match (tag, name) {
            ("font", "color") | ("body", "text") => declare("color", &legacy_colour(value)),
            ("body", "link") => declare("--body-link-attribute", &legacy_colour(value)),
            ("font", "size") => declare("font-size", "small"),
            (_, "bgcolor") if is_table_part() => declare("background-color", &legacy_colour(value)),
            (_, "background") if is_table_part() && !value.is_empty() => {
                declare("background-image", &picture(value));
            }
            ("img" | "video" | "canvas" | "iframe" | "marquee", "width" | "height") => {
                declare(name, &pixels(value));
                declare("overflow", "hidden");
            }
            (_, "align") => declare("text-align", value),
            (_, "dir") => declare("direction", value),
            (_, "mathcolor") => declare("color", value),
            (_, "mathsize") => declare("font-size", value),
            _ => {}
        }
    }
    css
}

fn wants_dark_scheme(html: ElementRef<'_>) -> bool {
    let head = html.child_elements().take(1).flat_map(|head| head.child_elements());
    head.filter(|meta| attribute(*meta, "name") == Some("color-scheme"))
        .filter_map(|meta| attribute(meta, "content"))
        .any(|schemes| among(schemes, "dark") && !among(schemes, "light"))
}

/// Pictures whose colours are not known look alike, so that their elements share a style.
fn picture(url: &str) -> String {
    let url = match (url.starts_with("data:"), is_jpeg(url)) {
        (true, _) => url,
        (false, true) => "picture.jpg",
        (false, false) => "picture",
    };
    let mut css = String::from("url(");
    cssparser::serialize_string(url, &mut css).ok();
    css + ")"
}

fn pixels(length: &str) -> String {
    let length = length.trim();
    if length.ends_with(|c: char| c.is_ascii_digit()) {
        format!("{length}px")
    } else {
        length.into()
    }
}

/// SVG is laid out as positioned boxes, in the units of its `viewBox`.
fn svg_presentation(element: ElementRef<'_>, declare: &mut impl FnMut(&str, &str)) {
    let tag = element.value().name();
    let number = |name| attribute(element, name)?.trim_end_matches("px").parse::<f32>().ok();
    if tag == "svg" {
        declare("width", "300px");
        declare("height", "150px");
    } else if among("text rect image foreignObject", tag) {
        declare("left", "0");
        declare("top", "0");
    }
    for (name, value) in element.value().attrs() {
        let first = || pixels(value.split([' ', ',']).next().unwrap_or_default());
        match (tag, name) {
            ("tspan", "x" | "y" | "dx" | "dy") => {
                declare("position", "relative");
                // Only a far jump matters, and a near one would be counted twice.
                if number(name).is_some_and(|jump| jump.abs() > 2000.0) {
                    declare(if name.ends_with('x') { "left" } else { "top" }, &first());
                }
            }
            (_, "x") => declare("left", &first()),
            (_, "y") => declare("top", &first()),
            (_, "width" | "height") => declare(name, &pixels(value)),
            (_, "transform") => declare(name, &svg_transform(value)),
            _ if among(SVG_PROPERTIES, name) => declare(name, value),
            _ => {}
        }
    }
    if tag == "image" {
        let source = attribute(element, "href").unwrap_or_default();
        declare("background-image", &picture(source));
    }
    if let Some([_, _, width, height]) = view_box(element) {
        let zoom = [(number("width"), width), (number("height"), height)]
            .into_iter()
            .filter_map(|(drawn, units)| Some(drawn? / units))
            .reduce(f32::min);
        declare("zoom", &zoom.unwrap_or((600.0 / width).max(1.0)).max(1e-6).to_string());
        declare("width", &format!("{width}px"));
        declare("height", &format!("{height}px"));
    }
    if let Some([left, top, ..]) = element.parent().and_then(ElementRef::wrap).and_then(view_box) {
        declare("translate", &format!("{}px {}px", -left, -top));
    }
}

/// SVG leaves out the units and commas that CSS needs. The centre of a rotation is dropped.
fn svg_transform(attribute: &str) -> String {
    let steps = parse_text(attribute);
    let in_css = |(name, arguments): (&str, &[Value])| {
        let (unit, most) = match name {
            "translate" => ("px", 2),
            "rotate" | "skewx" | "skewy" => ("deg", 1),
            _ => ("", 6),
        };
        let number = |part: &Value| match part {
            Value::Number(number, _) => Some(format!("{number}{unit}")),
            _ => None,
        };
        let numbers: Vec<_> = arguments.iter().filter_map(number).take(most).collect();
        format!("{name}({}) ", numbers.join(","))
    };
    steps.iter().filter_map(Value::function).map(in_css).collect()
}

fn view_box(element: ElementRef<'_>) -> Option<[f32; 4]> {
    let numbers = attribute(element, "viewBox")?.split([' ', ',']).filter_map(|n| n.parse().ok());
    numbers.collect::<Vec<f32>>().try_into().ok()
}

/// What a form control shows.
pub fn drawn_text(element: ElementRef<'_>) -> Option<&str> {
    let kind = || attribute(element, "type").unwrap_or_default().to_ascii_lowercase();
    match element.value().name() {
        "input" if !among("hidden password checkbox radio file image range color", &kind()) => {
            let value = attribute(element, "value").filter(|value| !value.is_empty());
            value.or_else(|| attribute(element, "placeholder"))
        }
        _ => None,
    }
}

/// The words in an element's attributes that are not drawn.
pub fn undrawn_text(element: ElementRef<'_>) -> impl Iterator<Item = (&str, HiddenReason)> {
    let tag = element.value().name();
    let is_prose = |value: &str| {
        value.split(' ').filter(|w| w.chars().all(char::is_alphabetic)).nth(3).is_some()
    };
    element.value().attrs().filter_map(move |(name, value)| {
        let reason = match (tag, name) {
            (_, "alt" | "title" | "aria-label" | "aria-description" | "summary") => {
                HiddenReason::AlternativeText
            }
            ("input", "value") if drawn_text(element).is_none() => HiddenReason::NotDisplayed,
            ("meta", "content")
                if matches!(attribute(element, "name"), Some("description" | "keywords")) =>
            {
                HiddenReason::UnusedPart
            }
            ("iframe", "srcdoc") => HiddenReason::UnusedPart,
            ("meta", "content") if is_prose(value) => HiddenReason::UnusedPart,
            _ if name.starts_with("data-") && is_prose(value) => HiddenReason::UnusedPart,
            _ => return None,
        };
        Some((value, reason))
    })
}
