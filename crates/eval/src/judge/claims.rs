//! Splits an answer into sentences, and compares each with what it cites.

use super::{Cited, Outcome};
use crate::case::Case;

pub struct Claim {
    pub is_cited: bool,
    /// Its citations exist, and its numbers and quotations stand in them, a figure or the question.
    pub is_exact: bool,
    /// Some word or number of it is in what it cites.
    is_related: bool,
}

impl Claim {
    pub fn is_supported(&self) -> bool {
        self.is_exact && self.is_related
    }
}

pub fn of(case: &Case, outcome: &Outcome) -> Vec<Claim> {
    let question = case.message.lines().next().unwrap_or_default();
    let figures = outcome.figures.iter().flatten().map(|(_, value)| value.as_str());
    let given = figures.chain([question]).collect::<Vec<_>>().join("\n");
    // Where code wrote the answer, it puts the names of tables in quotation marks, as its query does.
    let queries = outcome.figures.iter().flatten().filter(|_| outcome.is_only_quotes);
    let quotable = queries.fold(given.clone(), |all, (query, _)| all + "\n" + query);
    let items = outcome.answer.lines().filter(|line| without_marker(line) != line.trim()).count();
    let claim = |sentence: &str| {
        let (text, mut cited) = without_citations(sentence);
        let is_cited = !cited.is_empty();
        if outcome.is_only_quotes {
            cited = (1..=outcome.citations.len()).collect();
        }
        let found = cited.iter().filter_map(|number| outcome.citations.get(number - 1));
        let evidence: Vec<_> = found.map(|it| format!("{}\n{}", it.quote, it.caption)).collect();
        let (all_exist, evidence) = (evidence.len() == cited.len(), evidence.join("\n"));
        let mut known = numbers(&format!("{evidence}\n{given}"));
        known.extend((items > 0).then(|| items.to_string()));
        let is_known = |number: &String| known.iter().any(|it| is_a_form_of(number, it));
        let mut quotations = text.split(['"', '“', '”', '«', '»']).skip(1).step_by(2);
        let cited_words = words(&evidence);
        Claim {
            is_cited,
            is_exact: all_exist
                && numbers(&text).iter().all(is_known)
                && quotations.all(|it| stands_in(it, &evidence) || stands_in(it, &quotable)),
            is_related: words(&text)
                .split_whitespace()
                .any(|word| word.len() > 1 && cited_words.contains(&format!(" {word} "))),
        }
    };
    outcome.answer.lines().map(without_marker).flat_map(sentences).map(claim).collect()
}

/// A note cites places and not quotes, so its sentences are compared with the sources whole.
pub fn of_a_note(case: &Case, note: &str) -> Vec<Claim> {
    let answer = note.rsplit_once("\n\nSources:").map_or(note, |(body, _)| body).into();
    let citations = vec![Cited { quote: case.seen_text(), caption: String::new() }];
    of(case, &Outcome { answer, citations, is_only_quotes: true, ..Outcome::default() })
}

/// The words of `text` in lower case, with a space on each side of each.
pub fn words(text: &str) -> String {
    let words = text.split(|letter: char| !letter.is_alphanumeric()).filter(|it| !it.is_empty());
    words.fold(" ".to_owned(), |all, word| all + word + " ").to_lowercase()
}

/// Whether each stretch of `quote`, between its cuts, cells and sentences, is in `source`.
pub fn stands_in(quote: &str, source: &str) -> bool {
    let source = words(source);
    let stretches = quote.split(['…', '\t', '\n', '|']).flat_map(|part| part.split(". "));
    stretches.map(words).all(|stretch| source.contains(&stretch))
}

fn without_marker(line: &str) -> &str {
    let line = line.trim();
    let rest = line.trim_start_matches(|letter: char| letter.is_ascii_digit());
    let markers: &[&str] = if rest == line { &["- ", "* "] } else { &[". ", ") "] };
    markers.iter().find_map(|marker| rest.strip_prefix(marker)).unwrap_or(line)
}

/// A sentence ends outside quotation marks, after its stop or its citation, before a capital.
fn sentences(line: &str) -> Vec<&str> {
    let (mut sentences, mut start, mut is_quoted) = (Vec::new(), 0, false);
    for (at, letter) in line.char_indices() {
        is_quoted ^= matches!(letter, '"' | '“' | '”' | '«' | '»');
        let (before, after) = line.split_at(at);
        let ends =
            before.ends_with(['.', '!', '?']) || before.ends_with(']') && before.contains('”');
        let next = after.strip_prefix(' ').and_then(|rest| rest.chars().next());
        if !is_quoted && ends && next.is_some_and(|next| next.is_uppercase() || next == '“') {
            sentences.extend(line.get(start..at));
            start = at;
        }
    }
    sentences.extend(line.get(start..).filter(|rest| !rest.trim().is_empty()));
    sentences
}

/// The sentence without its marks, and their numbers. `[0]` is the model's word for "none".
fn without_citations(sentence: &str) -> (String, Vec<usize>) {
    let mut parts = sentence.split('[');
    let (mut text, mut cited) = (parts.next().unwrap_or_default().to_owned(), Vec::new());
    for part in parts {
        let mark = part.split_once(']').and_then(|(inside, rest)| {
            let numbers = inside.split(',').map(|number| number.trim().parse::<usize>().ok());
            Some((numbers.collect::<Option<Vec<_>>>()?, rest))
        });
        let (numbers, rest) = mark.unwrap_or((Vec::new(), part));
        cited.extend(numbers.into_iter().filter(|number| *number > 0));
        text.extend([" ", rest]);
    }
    (text, cited)
}

/// Runs of digits, with the separators inside them.
fn numbers(text: &str) -> Vec<String> {
    let separators = ['.', ',', ':'];
    let runs = text.split(|letter: char| !letter.is_ascii_digit() && !separators.contains(&letter));
    runs.map(|run| run.trim_matches(separators))
        .filter(|it| !it.is_empty())
        .map(Into::into)
        .collect()
}

/// Whether `claimed` is `known`, or that on a 12-hour clock, or rounded to two digits or more.
fn is_a_form_of(claimed: &str, known: &str) -> bool {
    let clock = |time: &str| {
        let (hour, minute) = time.split_once(':')?;
        Some((hour.parse::<u8>().ok()? % 12, minute.to_owned()))
    };
    if clock(claimed).is_some() {
        return clock(claimed) == clock(known);
    }
    let digits =
        |number: &str| number.replace(['.', ',', ':'], "").trim_start_matches('0').to_owned();
    let (claimed, known) = (digits(claimed), digits(known));
    let significant = claimed.trim_end_matches('0');
    let rounded = known.get(..=significant.len()).and_then(|lead| lead.parse::<u64>().ok());
    claimed == known
        || significant.len() > 1
            && rounded.is_some_and(|it| ((it + 5) / 10).to_string() == significant)
}
