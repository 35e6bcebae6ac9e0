//! Finds the words of a message that are names in the private sources.
//!
//! A name is known by its capital, in the message or in the sources. In doubt a word is held back:
//! the user can let it through, but cannot call it back. So where capitals say nothing, as on a
//! German noun or in Chinese, only the words that are listed as ordinary go out.

use std::ops::Range;

use foldhash::HashMap;

use super::ordinary::{is_a_link, is_ordinary, unspaced_words};
use super::words::{fold, is_any_stop_word, runs_on, words};

/// What a capital letter says about a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prominence {
    /// Running text or a cell, where it suggests a name.
    Body,
    /// A heading, a column's name or a file's name, where any word may have one, or none.
    Title,
}

/// The message's words, and what has been seen of each.
pub(super) struct Names {
    typed: Vec<Typed>,
    seen: HashMap<String, Seen>,
}

struct Typed {
    range: Range<usize>,
    folded: String,
    has_capital: bool,
    /// It has a capital, or is of a script with spaces and no capitals.
    may_be_in_a_name: bool,
    starts_sentence: bool,
    is_ordinary: bool,
    /// Where a script runs on, it shares with the pair before it a character that is no particle.
    continues: bool,
}

#[derive(Default)]
struct Seen {
    at_all: bool,
    /// In running text: how often as a name is written, and how often as a plain word is.
    like_a_name: u64,
    plain: u64,
    /// The message's words that have followed it, both with capitals.
    followed_by: Vec<String>,
}

impl Names {
    pub fn in_message(message: &str) -> Self {
        let ordinary: Vec<_> = unspaced_words(message).collect();
        let mut end_before = 0;
        let typed = words(message).map(|(range, word)| {
            let before =
                message.get(..range.start).unwrap_or_default().trim_end_matches([' ', '"']);
            let folded = fold(word);
            let overlaps = range.start < std::mem::replace(&mut end_before, range.end);
            Typed {
                has_capital: has_capital(word),
                may_be_in_a_name: may_be_in_a_name(word),
                starts_sentence: before.is_empty() || before.ends_with(['.', '?', '!', '\n', '¿']),
                is_ordinary: is_ordinary(&folded) || super::covered(&range, &ordinary),
                continues: overlaps && !word.starts_with(is_a_link),
                range,
                folded,
            }
        });
        let typed: Vec<_> = typed.collect();
        let seen = typed.iter().map(|word| (word.folded.clone(), Seen::default())).collect();
        Self { typed, seen }
    }

    pub fn compare(&mut self, private: &str, prominence: Prominence) {
        let mut capitalised_before: Option<String> = None;
        for (range, word) in words(private) {
            let (folded, before) = (fold(word), capitalised_before.take());
            let Some(seen) = self.seen.get_mut(&folded) else { continue };
            seen.at_all = true;
            let is_plain = word.chars().all(char::is_lowercase) && !is_in_address(private, &range);
            match prominence {
                Prominence::Body if is_plain => seen.plain += 1,
                Prominence::Body => seen.like_a_name += 1,
                Prominence::Title => {}
            }
            if may_be_in_a_name(word) {
                let before = before.and_then(|before| self.seen.get_mut(&before));
                if let Some(before) = before.filter(|before| !before.followed_by.contains(&folded))
                {
                    before.followed_by.push(folded.clone());
                }
                capitalised_before = Some(folded);
            }
        }
    }

    pub fn private(&self) -> impl Iterator<Item = Range<usize>> {
        // All that the sources share around a name is a part of it, ordinary or not: `青木銀行`.
        let runs = self.typed.chunk_by(|a, b| b.continues && self.is_seen(a) && self.is_seen(b));
        let alone = runs.filter(|run| run.iter().any(|word| self.is_name(word))).flatten();
        let pairs =
            self.typed.windows(2).filter(|pair| matches!(pair, [a, b] if self.is_one_name(a, b)));
        alone.chain(pairs.flatten()).map(|word| word.range.clone())
    }

    fn is_seen(&self, word: &Typed) -> bool {
        self.seen.get(&word.folded).is_some_and(|seen| seen.at_all)
    }

    fn is_name(&self, word: &Typed) -> bool {
        let Some(seen) = self.seen.get(&word.folded).filter(|seen| seen.at_all) else {
            return false;
        };
        let letters = word.folded.chars().filter(|c| c.is_alphabetic()).count();
        // Years, `Q3`, `2nd` and single letters.
        if letters < 2 || is_ordinal(&word.folded) || word.is_ordinary {
            return false;
        }
        if word.has_capital && !word.starts_sentence {
            return true;
        }
        // Here the message's own spelling says nothing, so the sources' decides.
        let is_doubtful = word.has_capital && seen.plain == 0;
        !is_any_stop_word(&word.folded) && (is_doubtful || seen.like_a_name > seen.plain)
    }

    /// Ordinary words make a name when the sources write them together: `Project North`.
    fn is_one_name(&self, first: &Typed, second: &Typed) -> bool {
        let is_part = |word: &Typed| {
            !is_any_stop_word(&word.folded) && (word.may_be_in_a_name || self.is_name(word))
        };
        let together =
            self.seen.get(&first.folded).is_some_and(|s| s.followed_by.contains(&second.folded));
        together && is_part(first) && is_part(second)
    }
}

fn has_capital(word: &str) -> bool {
    word.chars().any(char::is_uppercase)
}

fn may_be_in_a_name(word: &str) -> bool {
    has_capital(word) || word.chars().all(|c| !c.is_lowercase() && !c.is_numeric() && !runs_on(c))
}

fn is_ordinal(word: &str) -> bool {
    matches!(word.trim_start_matches(|c: char| c.is_ascii_digit()), "st" | "nd" | "rd" | "th")
}

/// Names lose their capitals in e-mail addresses, hosts and paths.
fn is_in_address(text: &str, word: &Range<usize>) -> bool {
    let (before, after) =
        (text.get(..word.start).unwrap_or_default(), text.get(word.end..).unwrap_or_default());
    let goes_on = after.strip_prefix('.').is_some_and(|rest| rest.starts_with(char::is_lowercase));
    before.ends_with(['@', '.', '_']) || after.starts_with(['@', '_']) || goes_on
}
