//! Which tables a question may be about, by its words alone.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::sync::LazyLock;

use lazaret_tables::{Entry, Mention, spaced_words};

use super::TableSet;

/// Words that ask for something to be worked out over many rows.
const COMPUTING: &[&str] = &[
    "how many",
    "number of",
    "count",
    "sum",
    "total",
    "altogether",
    "add up",
    "average",
    "mean",
    "median",
    "percentile",
    "highest",
    "lowest",
    "largest",
    "smallest",
    "most",
    "least",
    "fewest",
    "per",
    "each",
    "wie viele",
    "summe",
    "insgesamt",
    "durchschnitt",
    "combien",
    "somme",
    "moyenne",
    "cuántos",
    "cuántas",
    "suma",
    "promedio",
    "сколько",
    "сумма",
    "среднее",
];

static STOP_WORDS: LazyLock<HashSet<&str>> =
    LazyLock::new(|| stop_words::get("en").iter().copied().collect());

/// A table, and the values in it that the question names.
pub(super) struct Choice<'a> {
    pub entry: &'a Entry,
    pub mentions: Vec<Mention>,
    /// How many of the question's words are its names or values.
    pub score: usize,
}

pub(super) fn asks_to_compute(question: &str) -> bool {
    let words = spaced_words(question);
    COMPUTING.iter().any(|phrase| words.contains(&format!(" {phrase} ")))
}

/// The words that say something, without a plural's `s`.
fn telling_words(text: &str) -> HashSet<String> {
    let words = spaced_words(text);
    let telling = words.split_whitespace().filter(|word| !STOP_WORDS.contains(word));
    telling.map(|word| word.trim_end_matches('s').to_owned()).collect()
}

impl TableSet {
    /// The tables, likeliest first. Of equally likely ones, a data file's or a larger one leads.
    pub(super) fn choices(&self, question: &str) -> Vec<Choice<'_>> {
        let asked = telling_words(question);
        let is_ordinary = |value: &str| value.chars().count() < 2 || STOP_WORDS.contains(value);
        let choice = |entry| {
            let mentions = self.catalog.mentions(entry, question, is_ordinary);
            let Entry { name, table, .. } = entry;
            let names =
                table.columns.iter().map(|column| &column.heading).chain([name, &table.title]);
            let values = mentions.iter().flat_map(|mention| &mention.values);
            let own: HashSet<String> =
                names.chain(values).flat_map(|text| telling_words(text)).collect();
            Choice { entry, score: own.intersection(&asked).count(), mentions }
        };
        let mut choices: Vec<Choice<'_>> = self.catalog.entries().iter().map(choice).collect();
        choices.sort_by_key(|choice| {
            Reverse((choice.score, choice.entry.is_data, choice.entry.table.rows))
        });
        choices
    }
}
