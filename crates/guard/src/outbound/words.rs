//! Words, compared without regard to case or accents.

use std::ops::Range;
use std::sync::LazyLock;

use foldhash::HashSet;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

const LANGUAGES: &[&str] = &["en", "de", "fr", "es", "it", "pt", "nl", "ru", "ar"];

static STOP_WORDS: LazyLock<HashSet<String>> = LazyLock::new(|| {
    LANGUAGES.iter().filter_map(stop_words::lookup).flatten().map(|word| fold(word)).collect()
});

/// Whether a word only holds a sentence together, in the language with this ISO 639-1 code.
pub fn is_stop_word(word: &str, language: &str) -> bool {
    stop_words::lookup(language).is_some_and(|words| words.contains(&word.to_lowercase().as_str()))
}

/// In another language, that is: `Dan` and `Ed` are names in English.
pub(super) fn is_any_stop_word(folded: &str) -> bool {
    STOP_WORDS.contains(folded)
}

pub(super) fn fold(word: &str) -> String {
    if word.is_ascii() {
        return word.to_ascii_lowercase();
    }
    word.nfkd().filter(|c| !is_combining_mark(*c)).flat_map(char::to_lowercase).collect()
}

/// Thai, kana, Han and Hangul, in which a name is not set off by spaces.
pub(super) fn runs_on(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{e7f}' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}')
}

/// The words of `text`. Where a script runs on, each pair of characters counts as one.
pub(super) fn words(text: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    let in_word = |c: char| (c.is_alphanumeric() || is_combining_mark(c)) && !runs_on(c);
    let mut characters = text.char_indices().peekable();
    std::iter::from_fn(move || {
        loop {
            let (start, first) = characters.next()?;
            let end = match characters.peek().copied() {
                Some((at, second)) if runs_on(first) && runs_on(second) => at + second.len_utf8(),
                _ if in_word(first) => {
                    while characters.next_if(|(_, c)| in_word(*c)).is_some() {}
                    characters.peek().map_or(text.len(), |(at, _)| *at)
                }
                _ => continue,
            };
            return Some((start..end, text.get(start..end)?));
        }
    })
}

/// Where the words of `phrase` stand together in `text`.
pub(super) fn occurrences(text: &str, phrase: &str) -> Vec<Range<usize>> {
    let phrase: Vec<_> = words(phrase).map(|(_, word)| fold(word)).collect();
    let text: Vec<_> = words(text).map(|(range, word)| (range, fold(word))).collect();
    let matching = text
        .windows(phrase.len().max(1))
        .filter(|run| run.iter().map(|(_, word)| word).eq(&phrase));
    matching.filter_map(|run| Some(run.first()?.0.start..run.last()?.0.end)).collect()
}

/// The part of `range` from its first word to its last.
pub(super) fn trimmed(text: &str, range: &Range<usize>) -> Range<usize> {
    let inside: Vec<_> = words(text.get(range.clone()).unwrap_or_default()).collect();
    match (inside.first(), inside.last()) {
        (Some((first, _)), Some((last, _))) => range.start + first.start..range.start + last.end,
        _ => range.clone(),
    }
}
