//! The writer gives an expression, and code does the arithmetic.

use std::iter::Peekable;
use std::sync::LazyLock;

use regex::Regex;
use rust_decimal::{Decimal, RoundingStrategy};

use super::numbers::claims;
use crate::answer::pattern;

const LONGEST: usize = 400;

static TOKEN: LazyLock<Regex> = LazyLock::new(|| pattern(r"[0-9](?:[0-9.,]*[0-9])?|[^\s$€£%]"));

pub(super) struct Operand {
    pub value: Decimal,
    /// A minus stands before it, or before a bracket around it.
    pub is_negated: bool,
}

/// The value of an expression with `+ - * /` and brackets, and the numbers in it.
pub(super) fn evaluate(expression: &str) -> Option<(Decimal, Vec<Operand>)> {
    let tokens = TOKEN.find_iter(expression).map(|token| token.as_str()).peekable();
    let mut parser = Parser { tokens, operands: Vec::new() };
    let value = if expression.len() <= LONGEST { parser.sum(false)? } else { return None };
    let places = if value.abs() < Decimal::ONE { 4 } else { 2 };
    let value = value.round_dp_with_strategy(places, RoundingStrategy::MidpointAwayFromZero);
    parser.tokens.next().is_none().then_some((value.normalize(), parser.operands))
}

struct Parser<I: Iterator> {
    tokens: Peekable<I>,
    operands: Vec<Operand>,
}

impl<'a, I: Iterator<Item = &'a str>> Parser<I> {
    fn sum(&mut self, is_negated: bool) -> Option<Decimal> {
        let mut value = self.product(is_negated)?;
        while let Some(sign) = self.tokens.next_if(|token| matches!(*token, "+" | "-" | "−")) {
            let term = self.product(is_negated || sign != "+")?;
            value = if sign == "+" { value.checked_add(term) } else { value.checked_sub(term) }?;
        }
        Some(value)
    }

    fn product(&mut self, is_negated: bool) -> Option<Decimal> {
        let mut value = self.factor(is_negated)?;
        while let Some(sign) = self.tokens.next_if(|token| matches!(*token, "*" | "×" | "/" | "÷"))
        {
            let factor = self.factor(is_negated)?;
            value = if matches!(sign, "*" | "×") {
                value.checked_mul(factor)
            } else {
                value.checked_div(factor)
            }?;
        }
        Some(value)
    }

    fn factor(&mut self, is_negated: bool) -> Option<Decimal> {
        match self.tokens.next()? {
            "-" | "−" => Some(-self.factor(true)?),
            "(" => self.sum(is_negated).filter(|_| self.tokens.next() == Some(")")),
            digits => {
                let value = digits.parse().ok().or_else(|| claims(digits).first()?.value())?;
                self.operands.push(Operand { value, is_negated });
                Some(value)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn arithmetic_is_exact_or_refused() {
        for (expression, expected) in [
            ("0.1 + 0.2", Some("0.3")),
            ("($1,200 - 950) / 950 * 100", Some("26.32")),
            ("-2 × 3 + 1", Some("-5")),
            ("1 / 0", None),
            ("2 3", None),
            ("(2", None),
            ("x + 1", None),
            (&"(".repeat(100_000), None),
            (&["99999999999"; 4].join("*"), None),
        ] {
            let value = super::evaluate(expression).map(|(value, _)| value.to_string());
            assert_eq!(value.as_deref(), expected);
        }
    }
}
