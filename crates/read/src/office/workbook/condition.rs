//! Conditional formats, and enough of the formula language to tell whether one applies.

use std::cmp::Ordering;

use super::area::{Address, address};
use super::model::{Sheet, Strings, Value};
use super::style::Change;

/// Longer formulas are not evaluated, which also bounds the parser's recursion.
const MOST_STEPS: usize = 128;

/// A conditional format.
#[derive(Clone, Default)]
pub(super) struct Rule {
    /// In postfix order. `None` if it uses anything that is not understood.
    pub test: Option<Vec<Step>>,
    pub change: Change,
    /// The lowest comes first.
    pub priority: i64,
    /// If it applies, later rules do not.
    pub stops: bool,
}

#[derive(Clone)]
pub(super) enum Step {
    Constant(Operand),
    Cell(Axis, Axis),
    Compare(Comparison),
    /// An operator or a function in capitals, and how many operands it takes.
    Apply(String, usize),
}

#[derive(Clone, Copy)]
pub(super) enum Axis {
    Fixed(u32),
    /// From the cell being formatted.
    Offset(i64),
}

#[derive(Clone, PartialEq, PartialOrd)]
pub(super) enum Operand {
    Blank,
    Number(f64),
    Text(String),
    Boolean(bool),
    Error,
}

/// Whether less, equal and greater pass.
#[derive(Clone, Copy)]
pub(super) struct Comparison(bool, bool, bool);

pub(super) const THIS_CELL: Step = Step::Cell(Axis::Offset(0), Axis::Offset(0));

impl Comparison {
    /// Splits an operator such as `<=` off the start of `text`.
    pub fn strip(text: &str) -> Option<(Self, &str)> {
        let sign =
            ["<=", ">=", "<>", "!=", "<", ">", "="].into_iter().find(|it| text.starts_with(it))?;
        let has = |part| sign.contains(part);
        let comparison =
            if has('!') { Self(true, false, true) } else { Self(has('<'), has('='), has('>')) };
        Some((comparison, text.get(sign.len()..)?))
    }

    pub fn holds(self, order: Option<Ordering>) -> bool {
        order.is_some_and(|order| {
            order.is_lt() && self.0 || order.is_eq() && self.1 || order.is_gt() && self.2
        })
    }
}

/// A test of the cell's own value. Excel numbers the operators from 1, in the order below.
pub(super) fn cell_is(
    operator: u32,
    first: Option<Vec<Step>>,
    second: Option<Vec<Step>>,
) -> Option<Vec<Step>> {
    let compare = |sign, operand: Vec<Step>| {
        Some([vec![THIS_CELL], operand, vec![Step::Compare(Comparison::strip(sign)?.0)]].concat())
    };
    let both = |low, high, joint: &str| {
        Some(
            [
                compare(low, first.clone()?)?,
                compare(high, second?)?,
                vec![Step::Apply(joint.into(), 2)],
            ]
            .concat(),
        )
    };
    match operator {
        1 => both(">=", "<=", "AND"),
        2 => both("<", ">", "OR"),
        _ => compare(
            ["=", "<>", ">", "<", ">=", "<="].get((operator as usize).checked_sub(3)?)?,
            first?,
        ),
    }
}

/// Parses a formula whose relative references are written for the cell at `origin`.
pub(super) fn parse(formula: &str, origin: Address) -> Option<Vec<Step>> {
    let mut parser =
        Parser { rest: formula.trim_start_matches('='), origin, steps: Vec::new(), terms: 0 };
    parser.expression(0)?;
    parser.rest.trim().is_empty().then_some(parser.steps)
}

struct Parser<'f> {
    rest: &'f str,
    origin: Address,
    steps: Vec<Step>,
    terms: usize,
}

impl Parser<'_> {
    fn take(&mut self, signs: &str) -> Option<char> {
        let mut characters = self.rest.trim_start().chars();
        let sign = characters.next().filter(|sign| signs.contains(*sign))?;
        self.rest = characters.as_str();
        Some(sign)
    }

    fn expression(&mut self, level: usize) -> Option<()> {
        let Some(signs) = ["", "&", "+-", "*/"].get(level) else { return self.term() };
        self.expression(level + 1)?;
        loop {
            let step = match Comparison::strip(self.rest.trim_start()).filter(|_| level == 0) {
                Some((comparison, rest)) => {
                    self.rest = rest;
                    Step::Compare(comparison)
                }
                None => match self.take(signs) {
                    Some(sign) => Step::Apply(sign.into(), 2),
                    None => return Some(()),
                },
            };
            self.expression(level + 1)?;
            self.steps.push(step);
        }
    }

    fn term(&mut self) -> Option<()> {
        self.terms += 1;
        let step = match self.take("(-\"[").filter(|_| self.terms < MOST_STEPS) {
            _ if self.terms >= MOST_STEPS => return None,
            Some('(') => return self.expression(0).and(self.take(")")).map(drop),
            Some('-') => self.term().map(|()| Step::Apply("-".into(), 1))?,
            Some('"') => {
                let (text, rest) = self.rest.split_once('"')?;
                self.rest = rest;
                Step::Constant(Operand::Text(text.to_lowercase()))
            }
            Some(_) => {
                let (name, rest) = self.rest.split_once(']')?;
                self.rest = rest;
                self.reference(name.strip_prefix('.')?)?
            }
            None => self.word()?,
        };
        self.steps.push(step);
        Some(())
    }

    fn word(&mut self) -> Option<Step> {
        let start = self.rest.trim_start();
        self.rest = start
            .trim_start_matches(|it: char| it.is_ascii_alphanumeric() || it == '$' || it == '.');
        let word = start.get(..start.len() - self.rest.len())?.to_uppercase();
        if self.take("(").is_some() {
            let mut count = 0;
            while self.take(")").is_none() {
                self.expression(0)?;
                self.take(",;");
                count += 1;
            }
            return Some(Step::Apply(word, count));
        }
        match word.as_str() {
            "TRUE" | "FALSE" => Some(Step::Apply(word, 0)),
            _ => self
                .reference(&word)
                .or(word.parse().ok().map(|it| Step::Constant(Operand::Number(it)))),
        }
    }

    fn reference(&self, name: &str) -> Option<Step> {
        let (row, column) = address(name)?;
        let axis = |fixed, at: u32, origin: u32| {
            if fixed { Axis::Fixed(at) } else { Axis::Offset(i64::from(at) - i64::from(origin)) }
        };
        let row_is_fixed = name.trim_start_matches('$').contains('$');
        Some(Step::Cell(
            axis(row_is_fixed, row, self.origin.0),
            axis(name.starts_with('$'), column, self.origin.1),
        ))
    }
}

impl Rule {
    /// Whether the rule applies to the cell `at`, if that can be told.
    pub fn applies(&self, at: Address, sheet: &Sheet, strings: &Strings) -> Option<bool> {
        let mut stack = Vec::new();
        for step in self.test.as_ref().filter(|steps| steps.len() <= MOST_STEPS * 2)? {
            let result = match step {
                Step::Constant(operand) => operand.clone(),
                Step::Cell(row, column) => match sheet
                    .value_at((row.from(at.0)?, column.from(at.1)?))
                {
                    None => Operand::Blank,
                    Some(Value::Number(number)) => Operand::Number(number),
                    Some(Value::Text(index)) => Operand::Text(strings.get(index).to_lowercase()),
                    Some(Value::Boolean(truth)) => Operand::Boolean(truth),
                    Some(Value::Error(_)) => Operand::Error,
                    Some(Value::Uncomputed) => return None,
                },
                Step::Compare(comparison) => match (stack.pop()?, stack.pop()?) {
                    (Operand::Error, _) | (_, Operand::Error) => Operand::Error,
                    (right, left) => Operand::Boolean(
                        comparison.holds(left.like(&right).partial_cmp(&right.like(&left))),
                    ),
                },
                Step::Apply(name, count) => {
                    apply(name, &stack.split_off(stack.len().checked_sub(*count)?), at)?
                }
            };
            stack.push(result);
        }
        Some(stack.pop()?.is_true())
    }
}

impl Axis {
    fn from(self, own: u32) -> Option<u32> {
        match self {
            Self::Fixed(index) => Some(index),
            Self::Offset(offset) => u32::try_from(i64::from(own) + offset).ok(),
        }
    }
}

impl Operand {
    /// A blank compares as the other side's kind of nothing.
    fn like(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::Blank, Self::Number(_)) => Self::Number(0.0),
            (Self::Blank, Self::Text(_)) => Self::Text(String::new()),
            (Self::Blank, Self::Boolean(_)) => Self::Boolean(false),
            _ => self.clone(),
        }
    }

    fn number(&self) -> Option<f64> {
        match self {
            Self::Blank => Some(0.0),
            Self::Number(number) => Some(*number),
            Self::Boolean(truth) => Some(u8::from(*truth).into()),
            Self::Text(text) => text.parse().ok(),
            Self::Error => None,
        }
    }

    fn text(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Number(number) => number.to_string(),
            Self::Boolean(truth) => truth.to_string(),
            Self::Blank | Self::Error => String::new(),
        }
    }

    fn is_true(&self) -> bool {
        !matches!(self, Self::Text(_)) && self.number().is_some_and(|number| number != 0.0)
    }
}

fn apply(name: &str, operands: &[Operand], at: Address) -> Option<Operand> {
    use Operand::{Blank, Boolean, Error, Number, Text};
    let finite = |number: Option<f64>| number.filter(|it| it.is_finite()).map_or(Error, Number);
    let sum = |a: &Operand, b: &Operand, with: fn(f64, f64) -> f64| {
        finite(a.number().zip(b.number()).map(|(a, b)| with(a, b)))
    };
    Some(match (name, operands) {
        ("ISERROR" | "ISERR" | "ISNA", [value]) => Boolean(*value == Error),
        ("ISTEXT", [value]) => Boolean(matches!(value, Text(_))),
        ("ISNUMBER", [value]) => Boolean(matches!(value, Number(_))),
        ("ISBLANK", [value]) => Boolean(*value == Blank),
        ("IF", [test, yes, no]) if *test != Error => if test.is_true() { yes } else { no }.clone(),
        _ if operands.contains(&Error) => Error,
        ("TRUE" | "FALSE", []) => Boolean(name == "TRUE"),
        ("ROW", []) => Number(f64::from(at.0) + 1.0),
        ("COLUMN", []) => Number(f64::from(at.1) + 1.0),
        ("AND", _) => Boolean(operands.iter().all(Operand::is_true)),
        ("OR", _) => Boolean(operands.iter().any(Operand::is_true)),
        ("NOT", [value]) => Boolean(!value.is_true()),
        ("ISEVEN" | "ISODD", [value]) => {
            Boolean((value.number()?.trunc() % 2.0 == 0.0) == (name == "ISEVEN"))
        }
        ("-", [value]) => finite(value.number().map(|it| -it)),
        ("ABS", [value]) => finite(value.number().map(f64::abs)),
        ("+", [a, b]) => sum(a, b, |a, b| a + b),
        ("-", [a, b]) => sum(a, b, |a, b| a - b),
        ("*", [a, b]) => sum(a, b, |a, b| a * b),
        ("/", [a, b]) => sum(a, b, |a, b| a / b),
        ("MOD", [a, b]) => sum(a, b, |a, b| a - b * (a / b).floor()),
        ("&", [a, b]) => Text(a.text() + &b.text()),
        ("LEN", [value]) => Number(value.text().chars().count() as f64),
        ("TRIM", [value]) => Text(value.text().split_whitespace().collect::<Vec<_>>().join(" ")),
        ("LEFT", [value, count]) => {
            Text(value.text().chars().take(count.number()? as usize).collect())
        }
        ("RIGHT", [value, count]) => {
            let text = value.text();
            Text(
                text.chars()
                    .skip(text.chars().count().saturating_sub(count.number()? as usize))
                    .collect(),
            )
        }
        ("SEARCH", [part, whole]) if !part.text().contains(['*', '?']) => finite(
            whole.text().split_once(&part.text()).map(|it| it.0.chars().count() as f64 + 1.0),
        ),
        _ => return None,
    })
}
