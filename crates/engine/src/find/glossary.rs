//! People ask for "capex", and the statement says "purchases of property, plant and equipment".

use std::sync::LazyLock;

use super::language::Language;
use super::terms;

/// The stems of each name, and the words that sources use for it.
static ENTRIES: LazyLock<Vec<(String, &str)>> = LazyLock::new(|| {
    let lines = include_str!("glossary.txt").lines().filter(|line| !line.starts_with('#'));
    let entries = lines.filter_map(|line| line.split_once(" = "));
    entries
        .flat_map(|(names, words)| names.split(',').map(move |name| (stems(name), words)))
        .collect()
});

fn stems(text: &str) -> String {
    let words = terms::words(text);
    let stems: Vec<_> = words.iter().map(|word| Language::ENGLISH.stem(word)).collect();
    format!(" {} ", stems.join(" "))
}

/// The words in which sources are likely to give what `question` names, for each thing named.
pub(super) fn other_wordings(question: &str) -> Vec<&'static str> {
    let question = stems(question);
    let named = ENTRIES.iter().filter(|(name, _)| question.contains(name));
    let mut wordings: Vec<_> = named.map(|(_, words)| *words).collect();
    wordings.dedup();
    wordings
}

#[cfg(test)]
mod tests {
    use super::other_wordings;

    #[test]
    fn only_whole_names_count() {
        assert_eq!(other_wordings("What was FY2024 D&A?"), ["depreciation and amortization"]);
        assert!(other_wordings("Which road has the most steps?").is_empty());
    }
}
