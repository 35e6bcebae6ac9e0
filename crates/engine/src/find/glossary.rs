//! People ask for "capex", and the statement says "purchases of property, plant and equipment".

use std::sync::LazyLock;

use lazaret_store::Passage;

use super::corpus::{Corpus, Sparse};
use super::language::Language;
use super::query::Query;
use super::{terms, wording, words};
use crate::EngineError;

const MOST_ENTRIES: usize = 5;
/// The passages that have most of an entry's words are looked at for a table.
const INSPECTED_PASSAGES: usize = 12;
/// How much of an entry a table must have.
const LEAST_SHARE: f32 = 0.4;

struct Entry {
    /// Each as [`stems`] writes it.
    names: Vec<String>,
    rows: &'static str,
    table: &'static str,
}

static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    let entry = |line: &'static str| {
        let (names, words) = line.split_once('=')?;
        let (rows, table) = words.split_once('|')?;
        Some(Entry { names: names.split(',').map(stems).collect(), rows: rows.trim(), table })
    };
    let lines = include_str!("glossary.txt").lines();
    lines.filter(|line| !line.starts_with('#')).filter_map(entry).collect()
});

fn stems(text: &str) -> String {
    let words = terms::words(text);
    let stems: Vec<_> = words.iter().map(|word| Language::ENGLISH.stem(word)).collect();
    format!(" {} ", stems.join(" "))
}

fn named_in(question: &str) -> impl Iterator<Item = &'static Entry> + use<> {
    let question = stems(question);
    ENTRIES.iter().filter(move |entry| entry.names.iter().any(|name| question.contains(name)))
}

/// For each entry that `query` names, a score from 0 to 1 for the tables that have its words.
///
/// The query gains the names of those rows. Where no table has them, nothing changes.
pub(super) async fn consult(
    corpus: &Corpus<'_>,
    query: &mut Query,
) -> Result<Vec<Sparse>, EngineError> {
    let mut rankings = Vec::new();
    for entry in named_in(&query.text).take(MOST_ENTRIES) {
        let mut wanted = Query::new(&format!("{} {}", entry.rows, entry.table), &corpus.languages);
        let by_words = words::score(corpus, &mut wanted).await?;
        let mut scores = Sparse::new();
        for (number, passage) in corpus.fetch(&by_words.best(INSPECTED_PASSAGES)).await? {
            let text = wording::whole(&passage, "");
            let share = wanted.share(wanted.matches(&text, Language::from_code(&passage.language)));
            if share >= LEAST_SHARE && is_tabular(&passage) {
                scores.insert(number, by_words.of(number));
            }
        }
        if !scores.is_empty() {
            query.also_asks_for(entry.rows, wanted.keywords);
            rankings.push(scores);
        }
    }
    Ok(rankings)
}

/// Also true of a table that was read as lines of text.
fn is_tabular(passage: &Passage) -> bool {
    let words = terms::words(passage.text.expose());
    let figures = words.iter().filter(|word| word.starts_with(char::is_numeric)).count();
    wording::is_rows(passage) || figures * 4 > words.len()
}

#[cfg(test)]
mod tests {
    use super::named_in;

    #[test]
    fn only_whole_names_count() {
        let rows = |question| named_in(question).map(|entry| entry.rows).collect::<Vec<_>>();
        assert_eq!(rows("What was FY2024 D&A?"), ["depreciation and amortization"]);
        assert!(rows("Which road has the most steps?").is_empty());
    }
}
