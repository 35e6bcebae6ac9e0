//! How passages and rows are put to the encoders, whose time goes by the token.

use std::ops::Range;

use foldhash::HashSet;
use lazaret_read::Spot;
use lazaret_store::Passage;

use super::contender::text_of;
use super::language::Language;
use super::passages::clip;

/// A source with more passages than this is embedded by its keywords, in half the time.
const BRIEF_FROM_PASSAGES: usize = 120;
const MOST_KEYWORDS: usize = 56;
const MOST_BYTES: usize = 4000;

pub(super) fn is_rows(passage: &Passage) -> bool {
    passage.sentences.first().is_some_and(|first| matches!(first.spot, Spot::Row { .. }))
}

/// What a passage's vector is made from.
pub(super) fn to_embed(passage: &Passage, passages_in_source: usize) -> String {
    let whole = whole(passage, "");
    if passages_in_source <= BRIEF_FROM_PASSAGES {
        return whole;
    }
    let language = Language::from_code(&passage.language);
    let mut seen = HashSet::default();
    let words = whole.split(|letter: char| letter.is_whitespace() || letter.is_ascii_punctuation());
    let keywords = words.filter(|word| {
        let folded = word.to_lowercase();
        word.len() > 1 && !is_figure(word) && !language.is_stop_word(&folded) && seen.insert(folded)
    });
    keywords.take(MOST_KEYWORDS).collect::<Vec<_>>().join(" ")
}

/// A passage under its context. Of a table's figures, only those that `question` names are left.
pub(super) fn whole(passage: &Passage, question: &str) -> String {
    let (context, text) = (passage.context.expose(), clip(passage.text.expose(), MOST_BYTES));
    if !is_rows(passage) {
        return format!("{context}\n{text}");
    }
    let header = passage.header.expose();
    let mut whole = format!("{context}\n{header}:");
    for row in text.lines().filter(|row| !is_header(passage, row)) {
        let cells = row.split('\t').filter(|cell| !cell.is_empty());
        for cell in cells.filter(|cell| !is_figure(cell) || question.contains(cell)) {
            whole.extend([" ", cell]);
        }
        whole.push(';');
    }
    whole
}

pub(super) fn is_header(passage: &Passage, row: &str) -> bool {
    passage.header.expose().lines().any(|line| line == row)
}

/// Headings, headers and questions name a subject. The answer is what follows them.
pub(super) fn is_label(passage: &Passage, text: &str) -> bool {
    if is_rows(passage) {
        let is_section = !text.contains('\t') && passage.header.expose().contains('\t');
        return is_section || is_header(passage, text);
    }
    text.ends_with(['?', '？', ':', '：']) || text == passage.heading.expose()
}

/// Sentences under their heading and the question or lead-in before them, or a row.
pub(super) fn sentences(passage: &Passage, span: Range<usize>) -> String {
    let heading = passage.heading.expose();
    let texts: Vec<_> =
        span.clone().map(|index| clip(text_of(passage, index), MOST_BYTES)).collect();
    let text = texts.join(" ");
    if is_label(passage, &text) {
        return text;
    }
    if is_rows(passage) {
        return row(passage, &text);
    }
    let before = span.start.checked_sub(1).map(|index| text_of(passage, index));
    let lead_in = before.filter(|before| is_label(passage, before) && *before != heading);
    let separator = if heading.is_empty() { "" } else { ": " };
    format!("{heading}{separator}{} {text}", lead_in.unwrap_or_default())
}

/// Each cell after the name of its column.
fn row(passage: &Passage, text: &str) -> String {
    let header: Vec<Vec<_>> =
        passage.header.expose().lines().map(|line| line.split('\t').collect()).collect();
    let cells = text.split('\t').enumerate().filter(|(_, cell)| !cell.is_empty());
    let named = cells.map(|(column, cell)| {
        let name: Vec<_> = header.iter().filter_map(|line| line.get(column).copied()).collect();
        match name.join(" ").trim() {
            "" => cell.to_owned(),
            name => format!("{name}: {cell}"),
        }
    });
    named.collect::<Vec<_>>().join(", ")
}

fn is_figure(text: &str) -> bool {
    !text.contains(char::is_alphabetic)
}
