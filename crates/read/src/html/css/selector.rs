//! Selectors, for a page that nobody has touched yet.

use cssparser::{ParseError, Parser, Token};
use scraper::selector::Simple;
use selectors::parser::{ParseRelative, SelectorList, SelectorParseErrorKind};

use super::value::among;

/// Matches nothing, and weighs as much as a pseudo-class.
const NEVER: &str = "[\\ ]";

const STATES_NOT_AT_REST: &str = "hover active focus focus-within focus-visible visited target \
    fullscreen modal popover-open autofill indeterminate invalid user-invalid user-valid \
    out-of-range in-range picture-in-picture host host-context state future past";

const OTHER_PSEUDO_ELEMENTS: &str = "first-letter selection placeholder marker backdrop cue part \
    slotted file-selector-button highlight target-text spelling-error grammar-error \
    details-content view-transition";

/// These stand for `::before` and `::after`. They match anything, and can be told apart.
const BEFORE: &str = ":where(*,[\\ before])";
const AFTER: &str = ":where(*,[\\ after])";

/// What a rule styles: the element that it matches, or a box generated inside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Element,
    Before,
    After,
}

/// A rule's selectors.
#[derive(Clone)]
pub struct Selectors {
    pub list: SelectorList<Simple>,
    pub targets: Vec<Target>,
    /// The longest one's parts, with nesting written out.
    pub weight: usize,
}

struct Syntax;

impl selectors::Parser<'_> for Syntax {
    type Impl = Simple;
    type Error = SelectorParseErrorKind;

    fn parse_is_and_where(&self) -> bool {
        true
    }

    fn parse_has(&self) -> bool {
        true
    }

    fn parse_nth_child_of(&self) -> bool {
        true
    }

    fn parse_parent_selector(&self) -> bool {
        true
    }
}

impl Selectors {
    /// As in a browser, one selector that is not understood voids them all.
    pub fn parse(input: &mut Parser<'_>, outer: Option<&Self>) -> Option<Self> {
        let parts = input.parse_comma_separated(|input| {
            let mut text = String::new();
            rewrite(input, &mut text).map(|()| text)
        });
        let parts = parts.ok()?;
        let target = |part: &String| match part.trim_end() {
            part if part.ends_with(BEFORE) => Target::Before,
            part if part.ends_with(AFTER) => Target::After,
            _ => Target::Element,
        };
        let relative = if outer.is_some() { ParseRelative::ForNesting } else { ParseRelative::No };
        let text = parts.join(",");
        let list = SelectorList::parse(&Syntax, &mut Parser::new(&text), relative).ok()?;
        let weights = list.slice().iter().zip(&parts).map(|(selector, text)| {
            let outer_weight = outer.map_or(0, |outer| outer.weight);
            selector.len() + outer_weight.saturating_mul(text.matches('&').count().max(1))
        });
        Some(Self {
            weight: weights.max()?,
            targets: parts.iter().map(target).collect(),
            list: outer.map_or_else(|| list.clone(), |o| list.replace_parent_selector(&o.list)),
        })
    }
}

/// Copies a selector, with the pseudo-classes that the matcher lacks put in terms of attributes.
fn rewrite(input: &mut Parser<'_>, text: &mut String) -> Result<(), ParseError<()>> {
    let mut colons = 0;
    loop {
        let start = input.position();
        let Ok(token) = input.next_including_whitespace().cloned() else { return Ok(()) };
        if token == Token::Colon {
            colons += 1;
            continue;
        }
        let replacement = match &token {
            Token::Ident(name) | Token::Function(name) if colons > 0 => {
                at_rest(&name.to_ascii_lowercase(), colons)
            }
            _ => None,
        };
        match (&token, replacement) {
            (Token::Function(_), Some(template)) => {
                let argument = input.parse_nested_block(|input| {
                    let start = input.position();
                    while input.next().is_ok() {}
                    Ok::<_, ParseError<()>>(input.slice_from(start))
                })?;
                text.push_str(&template.replace('$', argument));
            }
            (_, Some(replacement)) => text.push_str(replacement),
            (_, None) => {
                text.extend(std::iter::repeat_n(':', colons));
                text.push_str(input.slice_from(start));
                if matches!(token, Token::Function(_) | Token::SquareBracketBlock) {
                    input.parse_nested_block(|input| rewrite(input, text))?;
                    text.push(if token == Token::SquareBracketBlock { ']' } else { ')' });
                }
            }
        }
        colons = 0;
    }
}

/// A selector that means the same as a pseudo-class or pseudo-element. `$` is its argument.
fn at_rest(name: &str, colons: usize) -> Option<&'static str> {
    Some(match name {
        "before" => BEFORE,
        "after" => AFTER,
        // Line breaks are not known, so the first line stands for the whole.
        "first-line" => ":is(*,p)",
        "first-letter" => NEVER,
        _ if colons > 1 => {
            let known = among(OTHER_PSEUDO_ELEMENTS, name) || name.starts_with("-webkit-");
            return known.then_some(NEVER);
        }
        "link" | "any-link" | "-webkit-any-link" => ":where(a,area)[href]",
        "checked" | "default" => ":is([checked],[selected])",
        "disabled" => "[disabled]",
        "enabled" => ":where(input,button,select,textarea,option):not([disabled])",
        "required" => "[required]",
        "optional" | "valid" => ":where(input,select,textarea):not([required])",
        "read-write" => ":is(:where(input,textarea):not([readonly]),[contenteditable])",
        "read-only" => ":not(:where(input,textarea):not([readonly]),[contenteditable])",
        "placeholder-shown" => "[placeholder]:where(:not([value]))",
        "open" => "[open]",
        "defined" => ":not([\\ ])",
        "lang" => ":is([lang|=$ i],[lang|=$ i] *)",
        "dir" => ":is([dir=$],[dir=$] *)",
        "-webkit-any" => ":is($)",
        _ if among(STATES_NOT_AT_REST, name) || name.starts_with("-webkit-") => NEVER,
        _ => return None,
    })
}
