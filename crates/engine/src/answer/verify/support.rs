//! Looks for what bears out a number, a quotation or a reference.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::known::Known;
use super::numbers::{Number, is_about_a_size};
use super::{
    Fault, Line, Passed, Verifier, Words, arithmetic, figure, figure_of, without_citations, words,
};
use crate::answer::{Figure, pattern};

/// An expression may use these beside quoted numbers: for halves, months, percents and thousands.
const CONSTANTS: [usize; 5] = [1, 2, 12, 100, 1000];
/// A quotation may run over this many sentences.
const LONGEST_QUOTATION: usize = 6;

static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"\{\s*=([^{}]*(?:\{[^{}]*\}[^{}]*)*)\}|\{\s*(R[0-9.]+)\s*\}| ?\[R[0-9]+\]")
});
static CELL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\{?R([0-9]+)(?:\.([0-9]+))?(?:\.([0-9]+))?\}?"));

impl Verifier<'_> {
    /// The accepted line that shares the most with `wording`, and at least `least` words.
    pub(super) fn closest(
        &self,
        wording: &Words,
        least: usize,
        accept: impl Fn(&Line<'_>) -> bool,
    ) -> Option<usize> {
        let lines = self.lines.iter().enumerate().filter(|(_, line)| accept(line));
        let shares = lines.map(|(position, line)| (line.words.shared_with(wording), position));
        let best = shares.rev().max_by_key(|(shared, _)| *shared);
        best.filter(|(shared, _)| *shared >= least).map(|(_, position)| position)
    }

    /// Page references, and counts of listed items or of the sources.
    pub(super) fn is_about_the_answer(&self, number: &Number, listed: Option<usize>) -> bool {
        let mut pages = self.lines.iter().filter_map(|line| line.citation.at.page);
        let sources = self.sheet.excerpts.chunk_by(|a, b| a.revision() == b.revision()).count();
        number.is_a_page && pages.any(|page| number.is(page as usize))
            || number.counts_sources && number.is(sources)
            || !number.has_a_unit && listed.is_some_and(|count| number.is(count))
    }

    /// Finds what states `number`, and notes it in `passed`.
    pub(super) fn find_number(
        &self,
        number: &Number,
        wording: &Words,
        passed: &mut Passed,
    ) -> Option<()> {
        let states = |line: &Line<'_>| line.known.states(number);
        let cited = || passed.cited.iter().filter_map(|position| self.lines.get(*position));
        let in_text = |text: &str| Known::of(text).states(number);
        if cited().any(states)
            || passed.figures.iter().any(|it| in_text(it.value.0.expose()))
            || in_text(self.question)
        {
            return Some(());
        }
        if let Some(figure) = self.find_in_results(number) {
            passed.figures.push(figure);
            return Some(());
        }
        let was_cited =
            |line: &Line<'_>| self.citations.iter().any(|it| it.is_same_as(line.citation));
        let position = self.closest(wording, 1, states).or_else(|| {
            self.closest(wording, 0, |line| {
                passed.cited.is_empty() && was_cited(line) && states(line)
            })
        });
        match position {
            Some(position) => passed.cite(position),
            None => cited().any(|line| in_text(&line.caption())).then_some(())?,
        }
        Some(())
    }

    fn find_in_results(&self, number: &Number) -> Option<Figure> {
        self.sheet.results.iter().find_map(|result| {
            let count = result.query.derive(result.total_rows.to_string());
            let mut cells =
                result.rows.iter().flatten().chain((result.total_rows > 1).then_some(&count));
            let cell = cells.find(|cell| Known::of(cell.expose()).states(number))?;
            Some(figure(result, cell.clone()))
        })
    }

    pub(super) fn find_quotation(&self, quotation: &str, passed: &mut Passed) -> Option<()> {
        let holds = |text: &str| words::spelled(text).contains(quotation);
        let mut cited = passed.cited.iter().filter_map(|position| self.lines.get(*position));
        if cited.any(|line| line.spelled.contains(quotation)) {
            return Some(());
        }
        for length in 1..=LONGEST_QUOTATION {
            let found = self.lines.windows(length).position(|run| {
                let joined: String = run.iter().map(|line| line.spelled.trim_end()).collect();
                run.iter().all(|line| {
                    Some(line.excerpt.revision()) == run.first().map(|it| it.excerpt.revision())
                }) && format!("{joined} ").contains(quotation)
            });
            if let Some(first) = found {
                (first..first + length).for_each(|position| passed.cite(position));
                return Some(());
            }
        }
        let results = self.sheet.results.iter();
        let mut cells =
            results.flat_map(|result| result.rows.iter().flatten().chain(&result.columns));
        let in_a_caption = self
            .lines
            .iter()
            .any(|line| holds(&line.caption()) || holds(line.excerpt.name().expose()));
        (holds(self.question) || in_a_caption || cells.any(|cell| holds(cell.expose())))
            .then_some(())
    }

    /// Puts values in the place of references and expressions.
    pub(super) fn fill_in(
        &self,
        text: &str,
        wording: &Words,
        passed: &mut Passed,
    ) -> Result<String, Fault> {
        let mut failed = false;
        let is_a_size = self.asks_for_a_size || is_about_a_size(text);
        let filled = REFERENCE.replace_all(text, |found: &Captures<'_>| {
            let figure = match (found.get(1), found.get(2)) {
                (Some(expression), _) => {
                    self.compute(expression.as_str(), wording, is_a_size, passed)
                }
                (_, Some(cell)) => CELL.captures(cell.as_str()).and_then(|cell| self.cell(&cell)),
                _ => return String::new(),
            };
            failed |= figure.is_none();
            let value = figure
                .as_ref()
                .map(|it| without_citations(&it.value.0.expose().replace('\n', "; ")));
            passed.figures.extend(figure);
            value.unwrap_or_default()
        });
        if failed { Err(Fault::Figure) } else { Ok(filled.into_owned()) }
    }

    fn cell(&self, reference: &Captures<'_>) -> Option<Figure> {
        let index = |group| {
            reference.get(group).map(|it| it.as_str().parse::<usize>().ok()?.checked_sub(1))
        };
        let result = self.sheet.results.get(index(1)??)?;
        let Some(row) = index(2) else { return Some(figure_of(result)) };
        let row = result.rows.get(row?)?;
        let cell = index(3).map_or(row.last(), |column| row.get(column?))?;
        Some(figure(result, cell.clone()))
    }

    /// A negative number enters an expression with a minus, unless the sentence is about its size.
    fn compute(
        &self,
        expression: &str,
        wording: &Words,
        is_a_size: bool,
        passed: &mut Passed,
    ) -> Option<Figure> {
        let mut cells = Vec::new();
        let expression = CELL.replace_all(expression.trim(), |reference: &Captures<'_>| {
            let cell = self.cell(reference);
            let value = cell.as_ref().map_or("?", |cell| cell.value.0.expose()).to_owned();
            cells.extend(cell);
            value
        });
        let (value, operands) = arithmetic::evaluate(&expression)?;
        let mut support = Passed {
            text: String::new(),
            cited: passed.cited.clone(),
            figures: cells,
            abstains: false,
        };
        let mut is_grounded = false;
        for arithmetic::Operand { value, is_negated } in operands {
            let mut operand = Number::exactly(value);
            operand.is_worded_as_negative = Some(is_negated || is_a_size);
            let found = self.find_number(&operand, wording, &mut support).is_some();
            is_grounded |= found;
            (found || CONSTANTS.iter().any(|constant| operand.is(*constant))).then_some(())?;
        }
        passed.cited = support.cited;
        passed.figures.extend(support.figures);
        let (value, sql) = (self.shown(value.to_string()), self.shown(expression.into_owned()));
        is_grounded.then_some(Figure { value, sql, sources: Vec::new() })
    }
}
