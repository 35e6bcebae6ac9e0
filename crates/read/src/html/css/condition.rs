//! `@media` and `@supports`, as a desktop browser with scripts off answers them.

use lightningcss::properties::PropertyId;

use super::length::{Units, WINDOW_HEIGHT, WINDOW_WIDTH};
use super::value::{Value, comma_separated};
use crate::html::style::Style;

/// `None` is a question that the browser does not understand, which `not` cannot turn true.
type Answer = Option<bool>;

pub fn media_holds(queries: &[Value]) -> bool {
    queries.is_empty()
        || comma_separated(queries).any(|query| combine(query, media_test) == Some(true))
}

pub fn supports(condition: &[Value]) -> bool {
    combine(condition, supports_test) == Some(true)
}

fn combine(condition: &[Value], test: fn(&Value) -> Answer) -> Answer {
    match condition {
        [first, rest @ ..] if first.is("not") => alternatives(rest, test).map(|holds| !holds),
        [first, rest @ ..] if first.is("only") => alternatives(rest, test),
        _ => alternatives(condition, test),
    }
}

fn alternatives(condition: &[Value], test: fn(&Value) -> Answer) -> Answer {
    let term = |value: &Value| match value.function() {
        Some(("", inner @ [first, ..])) if first.is("not") || first.function().is_some() => {
            combine(inner, test)
        }
        _ => test(value),
    };
    let decisive = condition.iter().any(|value| value.is("or"));
    let answers =
        condition.split(|value| value.is("or") || value.is("and")).map(|part| match part {
            [value] => term(value),
            [not, value] if not.is("not") => term(value).map(|holds| !holds),
            _ => None,
        });
    let answers: Vec<Answer> = answers.collect();
    if answers.contains(&Some(decisive)) {
        Some(decisive)
    } else {
        (!answers.contains(&None)).then_some(!decisive)
    }
}

fn media_test(test: &Value) -> Answer {
    let Some((_, feature)) = test.function() else {
        return Some(matches!(test.word()?, "all" | "screen"));
    };
    match feature {
        [Value::Word(name)] => match keyword_feature(name) {
            Some(state) => Some(!matches!(state, "none" | "no-preference")),
            None => Some(numeric_feature(name)? != 0.0),
        },
        [Value::Word(name), Value::Sign(':'), Value::Word(wanted)] => {
            Some(keyword_feature(name)? == wanted)
        }
        [Value::Word(name), Value::Sign(':'), wanted @ ..] => {
            let (name, wanted) = (name.trim_start_matches("-webkit-"), operand(wanted)?);
            Some(match name.split_once('-') {
                Some(("min", name)) => numeric_feature(name)? >= wanted,
                Some(("max", name)) => numeric_feature(name)? <= wanted,
                _ => numeric_feature(name)? == wanted,
            })
        }
        range => range_holds(range),
    }
}

/// A test such as `400px <= width < 900px`.
fn range_holds(range: &[Value]) -> Answer {
    let is_comparison = |value: &Value| matches!(value, Value::Sign('<' | '=' | '>'));
    let mut parts = range.chunk_by(|a, b| is_comparison(a) == is_comparison(b));
    let (mut left, mut holds) = (operand(parts.next()?)?, None);
    while let Some(signs) = parts.next() {
        let right = operand(parts.next()?)?;
        let sign = if left < right {
            '<'
        } else if left > right {
            '>'
        } else {
            '='
        };
        holds = Some(holds.unwrap_or(true) && signs.contains(&Value::Sign(sign)));
        left = right;
    }
    holds
}

fn operand(values: &[Value]) -> Option<f32> {
    let number = |value| Units::INITIAL.evaluate(value, 0.0);
    match values {
        [Value::Word(name)] => numeric_feature(name),
        [value] => number(value),
        [above, Value::Sign('/'), below] => Some(number(above)? / number(below)?),
        _ => None,
    }
}

fn numeric_feature(name: &str) -> Option<f32> {
    Some(match name.trim_start_matches("device-") {
        "width" | "inline-size" => WINDOW_WIDTH,
        "height" | "block-size" => WINDOW_HEIGHT,
        "aspect-ratio" => WINDOW_WIDTH / WINDOW_HEIGHT,
        "resolution" | "pixel-ratio" => 1.0,
        "color" => 8.0,
        "monochrome" | "color-index" | "grid" => 0.0,
        _ => return None,
    })
}

fn keyword_feature(name: &str) -> Option<&'static str> {
    Some(match name {
        "orientation" => "landscape",
        "hover" | "any-hover" => "hover",
        "pointer" | "any-pointer" => "fine",
        "prefers-color-scheme" => "light",
        "scripting" | "forced-colors" => "none",
        "display-mode" => "browser",
        "color-gamut" => "srgb",
        "dynamic-range" => "standard",
        "update" => "fast",
        "overflow-block" | "overflow-inline" => "scroll",
        _ if name.starts_with("prefers-") => "no-preference",
        _ => return None,
    })
}

fn supports_test(test: &Value) -> Answer {
    Some(match test.function()? {
        ("", [Value::Word(name), Value::Sign(':'), value @ ..]) => {
            let foreign = ["-moz-", "-ms-", "-o-"].iter().any(|prefix| name.starts_with(prefix));
            if Style::tracks(name) {
                Style::accepts(name, value)
            } else {
                let known = !matches!(PropertyId::from(name.as_str()), PropertyId::Custom(_));
                name.starts_with("--") || known && !foreign
            }
        }
        (name, _) => matches!(name, "selector" | "font-tech" | "font-format"),
    })
}
