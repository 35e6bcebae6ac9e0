//! Checks each of the writer's sentences against the evidence that it was given.
//!
//! Citations name supplied evidence, quoted words stand in what is cited, and every number is a
//! figure or stands in a cited quote or the question. A model that cites badly or not at all is
//! helped: code looks for the supplied sentence that bears a claim out, and cites that.

#![expect(clippy::disallowed_methods, reason = "the verifier compares an answer with its sources")]

mod arithmetic;
mod inert;
mod known;
mod lexicon;
mod note;
mod numbers;
mod publish;
mod sign;
mod support;
mod typed;
mod words;

use std::collections::HashSet;
use std::sync::LazyLock;

use lazaret_guard::{Origins, Untrusted};
use regex::Regex;
use schemars::JsonSchema;
use serde::Serialize;

pub(crate) use self::inert::inert;
use self::known::Known;
pub(super) use self::note::note_block;
pub(super) use self::typed::typed_values;
pub(crate) use self::words::Words;
use super::{Citation, Figure, pattern};
use crate::Shown;
use crate::evidence::{Computed, Excerpt, Sheet};

const ROWS_IN_A_FIGURE: usize = 20;

pub(super) static CITATION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)(?: ?[\[【]\^?(?:source |s)?[0-9]{1,3}(?: ?[,;–-] ?[0-9]{1,3})*[\]】])+")
});
static CITED: LazyLock<Regex> = LazyLock::new(|| pattern(r"([0-9]+)(?: ?[–-] ?([0-9]+))?"));
static ABSTENTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)\b(?:sources?|documents?|evidence|passages?|context|text)\b(?: \w+)? (?:do|does|did)(?: not|n['’]t) (?:say|mention|contain|specify|state|cover|provide|answer|include)|\bI (?:do not|don['’]t|cannot|can['’]t|could not|couldn['’]t) (?:know|find|answer)|\bno information (?:about|on|in)|(?:источник|документ)\w* не (?:сказано|говор|указ|содерж)",
    )
});

/// Why a sentence failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Fault {
    Citation,
    Quotation,
    Number,
    Figure,
    Address,
}

impl Fault {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Citation => "it cited evidence that was not supplied",
            Self::Quotation => "its quotation is not in the source",
            Self::Number => "a number in it is not in the source",
            Self::Figure => "a figure in it could not be computed from the sources",
            Self::Address => "an address in it is not in the sources",
        }
    }
}

/// Where a sentence stands.
#[derive(Clone, Copy, Default)]
pub(super) struct Setting {
    /// How many items the list before or after it has.
    pub listed: Option<usize>,
    pub is_a_block_quote: bool,
}

/// A sentence that passed. Only [`Verifier::check`] makes one.
pub(super) struct Passed {
    /// With its figures filled in, and the model's own citations.
    text: String,
    /// The lines that it rests on, as positions in the sheet.
    pub cited: Vec<usize>,
    figures: Vec<Figure>,
    pub abstains: bool,
}

struct Line<'a> {
    excerpt: &'a Excerpt,
    citation: &'a Citation,
    words: Words,
    spelled: String,
    known: Known,
}

pub(crate) struct Verifier<'a> {
    sheet: &'a Sheet,
    lines: Vec<Line<'a>>,
    question: &'a str,
    asks_for_a_size: bool,
    /// All that the writer saw.
    origins: Origins,
    /// In the order of their numbers in the answer.
    pub(super) citations: Vec<Citation>,
    pub(super) figures: Vec<Figure>,
}

/// The numbers that `text` cites, in order and each once.
pub(crate) fn cited_numbers(text: &str) -> Vec<usize> {
    let groups = CITATION.find_iter(text).flat_map(|group| CITED.captures_iter(group.as_str()));
    let ranges = groups.filter_map(|found| {
        let number = |index| found.get(index)?.as_str().parse::<usize>().ok();
        Some(number(1)?..=number(2).or(number(1))?)
    });
    let mut seen = HashSet::new();
    ranges.flatten().filter(|number| seen.insert(*number)).collect()
}

pub(super) fn without_citations(text: &str) -> String {
    CITATION.replace_all(text, "").into_owned()
}

/// A whole result as one figure: its value, or its first rows.
pub(super) fn figure_of(result: &Computed) -> Figure {
    let rows = result.rows.iter().take(ROWS_IN_A_FIGURE).map(|row| Untrusted::join(row, " | "));
    let mut rows: Vec<_> = rows.collect();
    rows.extend((result.total_rows > rows.len()).then(|| result.query.derive("…")));
    figure(result, Untrusted::join(&rows, "\n"))
}

fn figure(result: &Computed, value: Untrusted) -> Figure {
    Figure { value: value.into(), sql: (&result.query).into(), sources: result.sources.clone() }
}

impl Line<'_> {
    /// Its headings and column names, which a citation shows with it.
    fn caption(&self) -> String {
        let header = self.citation.header.as_ref().map_or("", |header| header.0.expose());
        format!("{}\n{header}", self.excerpt.context().expose())
    }
}

impl<'a> Verifier<'a> {
    pub(super) fn new(sheet: &'a Sheet, question: &'a str, origins: Origins) -> Self {
        let line = |(excerpt, citation): (&'a Excerpt, &'a Citation)| {
            let text = &crate::evidence::clean(citation.quote.0.expose());
            let known =
                Known::of(text).under(excerpt.context().expose(), citation.header.is_some());
            let mut line = Line {
                excerpt,
                citation,
                words: Words::default(),
                spelled: words::spelled(text),
                known,
            };
            line.words = Words::of(&format!("{text}\n{}", line.caption()));
            line
        };
        let (lines, figures) =
            (sheet.lines().map(line).collect(), sheet.results.iter().map(figure_of).collect());
        let asks_for_a_size = numbers::is_about_a_size(question);
        Self { sheet, lines, question, asks_for_a_size, origins, citations: Vec::new(), figures }
    }

    /// The results that the writer was shown. `R1` is the first.
    pub fn results(&self) -> &'a [Computed] {
        &self.sheet.results
    }

    /// One short text outside the answer's sentences, as it may be shown, if it passes.
    pub fn verified(&mut self, text: &str) -> Option<Shown> {
        let passed = self.check(&crate::evidence::visible(text), Setting::default()).ok()?;
        let text = self.publish(passed);
        Some(self.shown(text))
    }

    pub(super) fn shown(&self, text: String) -> Shown {
        let quoted = self.citations.iter().flat_map(|citation| citation.quote.0.origins());
        Untrusted::new(text, self.origins.iter().chain(quoted).copied()).into()
    }

    pub(super) fn valid_citations(&self, text: &str) -> Vec<usize> {
        let positions = cited_numbers(text).into_iter().filter_map(|number| number.checked_sub(1));
        positions.filter(|position| *position < self.lines.len()).collect()
    }

    pub(super) fn check(&self, text: &str, setting: Setting) -> Result<Passed, Fault> {
        let numbers = cited_numbers(text);
        if numbers.iter().any(|number| *number > self.lines.len()) {
            return Err(Fault::Citation);
        }
        let mut passed = Passed {
            text: String::new(),
            cited: self.valid_citations(text),
            figures: Vec::new(),
            abstains: numbers.contains(&0) || ABSTENTION.is_match(text),
        };
        let mut wording = Words::of(text);
        if wording.len() < 2 {
            wording = Words::of(&format!("{text} {}", self.question));
        }
        passed.text = inert(&self.fill_in(text, &wording, &mut passed)?);

        // What is checked is what a reader will see.
        let mut claim = without_citations(&passed.text).replace(['*', '`'], "");
        for address in inert::addresses(&without_citations(&passed.text)) {
            let holds = |line: &Line<'_>| line.citation.quote.0.expose().contains(address);
            if !self.question.contains(address) {
                passed.cite(self.lines.iter().position(holds).ok_or(Fault::Address)?);
            }
            claim = claim.replace(address, " ");
        }
        for name in
            self.sheet.excerpts.iter().map(|it| it.name().expose()).filter(|it| it.contains('.'))
        {
            claim = claim.replace(name, " ");
        }
        for quotation in words::quotations(&claim, setting.is_a_block_quote) {
            self.find_quotation(&quotation, &mut passed).ok_or(Fault::Quotation)?;
        }
        let listed = setting.listed.or_else(|| listed_inline(&claim));
        for mut number in numbers::claims(&claim) {
            // "It was 5" answers "How large was the loss?"
            number.is_worded_as_negative.get_or_insert(self.asks_for_a_size);
            if !self.is_about_the_answer(&number, listed) {
                self.find_number(&number, &wording, &mut passed).ok_or(Fault::Number)?;
            }
        }
        if passed.cited.is_empty()
            && passed.figures.is_empty()
            && !passed.abstains
            && !claim.trim_end().ends_with(':')
        {
            let own = Words::of(&claim);
            passed.cited.extend(self.closest(&own, own.len().div_ceil(2).max(2), |_| true));
        }
        Ok(passed)
    }
}

impl Passed {
    fn cite(&mut self, position: usize) {
        if !self.cited.contains(&position) {
            self.cited.push(position);
        }
    }

    pub fn is_grounded(&self) -> bool {
        !self.cited.is_empty() || !self.figures.is_empty()
    }
}

/// How many items follow the colon in "three offices: Oslo, Rome and Bern".
fn listed_inline(sentence: &str) -> Option<usize> {
    let (_, items) = sentence.split_once(": ")?;
    let items = [" and ", " or ", " и ", " und ", " et ", " y ", " va "]
        .iter()
        .fold(items.to_owned(), |items, and| items.replace(and, ", "));
    Some(items.split([',', ';']).filter(|item| item.chars().any(char::is_alphanumeric)).count())
}
