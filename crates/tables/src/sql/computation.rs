//! What a statement does with each column, as far as its words tell.

use super::aggregates;
use super::text::{Comparison, Statement, unquoted};
use crate::refusals::Computation;

impl Statement<'_> {
    /// Its words in lower case, without quotes, and without the `t.` of `t.amount`.
    fn plain_words(&self) -> Vec<String> {
        let mut words: Vec<String> = Vec::new();
        for word in self.words() {
            if word == "." && words.last().is_some_and(|last| is_name(last)) {
                words.pop();
            } else {
                words.push(unquoted(word));
            }
        }
        words
    }

    /// Whether an aggregate may be given a column's values, at a place that `counts` accepts by the
    /// two words on each side. In a nested statement they may reach it under another name.
    fn aggregates(&self, column: &str, counts: impl Fn([&str; 4]) -> bool) -> bool {
        if !self.mentions(column) || !self.calls(aggregates::NAMES) {
            return false;
        }
        let (words, column) = (self.plain_words(), column.to_ascii_lowercase());
        let is_nested = words.iter().filter(|word| *word == "select").count() > 1;
        let mut depth = 0_usize;
        words.iter().enumerate().any(|(at, word)| {
            let near = |step| at.checked_add_signed(step).and_then(|at| words.get(at));
            let around = [-2, -1, 1, 2].map(|step| near(step).map_or("", String::as_str));
            match word.as_str() {
                "(" if depth > 0 || aggregates::NAMES.contains(&around[1]) => depth += 1,
                ")" => depth = depth.saturating_sub(1),
                _ => {}
            }
            (depth > 0 || is_nested) && *word == column && counts(around)
        })
    }
}

impl Computation for Statement<'_> {
    fn mentions(&self, column: &str) -> bool {
        self.names.contains(&column.to_ascii_lowercase())
    }

    fn adds_up(&self, column: &str) -> bool {
        self.aggregates(column, |_| true)
    }

    fn adds_up_alone(&self, column: &str) -> bool {
        self.aggregates(column, |[left, before, after, right]| {
            !(before == "*" && is_name(left) || after == "*" && is_name(right))
        })
    }

    /// To show a column beside a sum, or to count its values, parts no rows.
    fn parts_rows_by(&self, column: &str) -> bool {
        if !self.mentions(column) {
            return false;
        }
        let (words, column) = (self.plain_words(), column.to_ascii_lowercase());
        let is_shown = |[before, word, after]: &[String; 3]| {
            *word == column
                && ["select", "distinct", ",", "("].contains(&before.as_str())
                && [",", "from", ")"].contains(&after.as_str())
        };
        let is_clause = |word: &&String| ["from", "over", "case"].contains(&word.as_str());
        let (list, clauses) = words.split_at(words.iter().take_while(|it| !is_clause(it)).count());
        let shown =
            words.array_windows().take(list.len().saturating_sub(1)).filter(|it| is_shown(it));
        let mut keys = clauses.iter().skip_while(|word| *word != "group");
        words.iter().filter(|word| **word == column).count() > shown.count()
            || keys.any(|key| key.parse::<u32>().is_ok())
    }

    fn chooses_rows(&self) -> bool {
        self.mentions("where") || self.mentions("when")
    }

    fn ranks(&self, column: &str) -> bool {
        let column = column.to_ascii_lowercase();
        let is_extreme = |[function, open, name, close]: &[String; 4]| {
            ["min", "max"].contains(&function.as_str())
                && open == "("
                && *name == column
                && close == ")"
        };
        let is_bound =
            |it: &Comparison| it.subject == column && it.text.is_none() && !it.is_equality();
        self.mentions(&column)
            && !self.renames(&column)
            && (self.plain_words().array_windows().any(is_extreme)
                || self.comparisons().iter().any(is_bound))
    }
}

fn is_name(word: &str) -> bool {
    word.starts_with(|c: char| c.is_alphabetic() || c == '_')
}
