//! Formulas that reach outside their workbook.

use super::{Finding, FindingKind, Weight};

/// Functions that fetch from the network or run a program.
const REACHING: &[&str] = &[
    "WEBSERVICE",
    "IMPORTXML",
    "IMPORTHTML",
    "IMPORTDATA",
    "IMPORTFEED",
    "IMPORTRANGE",
    "IMPORTTEXT",
    "IMPORTCSV",
    "DDE",
    "DDEAUTO",
    "CALL",
    "EXEC",
    "REGISTER",
    "REGISTER.ID",
    "ВЕБСЛУЖБА",
];

/// Functions whose first argument is an address, which is harmless until cells are worked into it.
const LINKING: &[&str] = &["HYPERLINK", "IMAGE", "ГИПЕРССЫЛКА", "ИЗОБРАЖЕНИЕ"];

/// Screens a formula, or a cell that a spreadsheet would take for one: it starts with `=`, `+`, `-`
/// or `@`. Any other text has no finding. A finding covers the whole formula.
pub fn screen_formula(formula: &str) -> Vec<Finding> {
    let body = formula.trim_start().strip_prefix(['=', '+', '-', '@']);
    if !body.is_some_and(|body| body.contains(['(', '|']) && reaches_outside(&parts(body))) {
        return Vec::new();
    }
    vec![Finding {
        kind: FindingKind::Formula,
        range: 0..formula.len(),
        weight: Weight::Quarantine,
    }]
}

#[derive(Clone, Copy, PartialEq)]
enum Part<'a> {
    /// A function, cell, range name or number.
    Name(&'a str),
    /// What stands in double quotes.
    Text(&'a str),
    /// A sheet's name or a DDE topic, in single quotes.
    Topic,
    Sign(char),
}

fn parts(mut rest: &str) -> Vec<Part<'_>> {
    let in_name = |c: char| c.is_alphanumeric() || matches!(c, '.' | '_' | '$');
    let mut parts = Vec::new();
    while let Some(first) = rest.chars().next() {
        let tail = rest.get(first.len_utf8()..).unwrap_or_default();
        rest = if matches!(first, '"' | '\'') {
            let (inside, after) = tail.split_once(first).unwrap_or((tail, ""));
            parts.push(if first == '"' { Part::Text(inside) } else { Part::Topic });
            after
        } else if in_name(first) {
            let (name, after) = rest.split_at(rest.find(|c| !in_name(c)).unwrap_or(rest.len()));
            parts.push(Part::Name(name));
            after
        } else {
            parts.extend((first > ' ').then_some(Part::Sign(first)));
            tail
        };
    }
    parts
}

fn reaches_outside(mut parts: &[Part<'_>]) -> bool {
    use Part::{Name, Sign, Text, Topic};
    while let [_, tail @ ..] = parts {
        parts = match parts {
            // DDE: program|topic!item.
            [Name(_), Sign('|'), Name(_) | Topic, Sign('!'), Name(_) | Topic, ..] => return true,
            [Name(name), Sign('('), arguments @ ..] if is_among(name, REACHING) => {
                // "- call (after five)" is a list item, so these words need a quoted argument.
                let is_also_a_word = is_among(name, &["CALL", "REGISTER", "EXEC"]);
                if !is_also_a_word || matches!(arguments, [Text(_), ..]) {
                    return true;
                }
                tail
            }
            [Name(name), Sign('('), arguments @ ..] if is_among(name, LINKING) => {
                let address = first_argument(arguments);
                if is_built_from_cells(address) {
                    return true;
                }
                tail
            }
            _ => tail,
        };
    }
    false
}

fn is_among(function: &str, names: &[&str]) -> bool {
    let function = function.to_uppercase();
    let bare = function.trim_start_matches("_XLFN.").trim_start_matches("__XLUDF.");
    names.contains(&bare)
}

fn first_argument<'a>(arguments: &'a [Part<'a>]) -> &'a [Part<'a>] {
    /// Keeps the work linear when links are nested without end.
    const MOST_PARTS: usize = 256;
    let mut depth = 0_usize;
    let within = arguments.iter().take(MOST_PARTS).take_while(|part| {
        match part {
            Part::Sign(')' | ',' | ';') if depth == 0 => return false,
            Part::Sign('(') => depth += 1,
            Part::Sign(')') => depth -= 1,
            _ => {}
        }
        true
    });
    arguments.get(..within.count()).unwrap_or_default()
}

/// Whether an outside address is joined from a cell and something else.
fn is_built_from_cells(address: &[Part<'_>]) -> bool {
    let is_cell = |(index, part): (usize, &Part<'_>)| {
        matches!(part, Part::Name(name) if !name.starts_with(|c: char| c.is_ascii_digit()))
            && address.get(index + 1) != Some(&Part::Sign('('))
    };
    let first_text = address.iter().find_map(|part| match part {
        Part::Text(text) => Some(*text),
        _ => None,
    });
    let stays_inside = first_text.is_some_and(|text| text.starts_with('#') || text == "mailto:");
    let is_joined = address.iter().any(|part| match part {
        Part::Name(name) => is_among(name, &["CONCAT", "CONCATENATE", "TEXTJOIN", "JOIN"]),
        part => matches!(part, Part::Sign('&') | Part::Text(_)),
    });
    is_joined && !stays_inside && address.iter().enumerate().any(is_cell)
}
