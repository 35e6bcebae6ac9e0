//! Takes what may be private out of the user's own words, before they go to the web.
//!
//! ```
//! use lazaret_guard::outbound::{Prominence, Sanitiser};
//!
//! let mut sanitiser = Sanitiser::new("Is Quenby Holdings certified to ISO 27001?");
//! sanitiser.compare("We owe Quenby Holdings a reply on ISO 27001.", Prominence::Body);
//! assert_eq!(sanitiser.finish(&[], &[]).text, "Is certified to ISO 27001?");
//! ```

mod names;
mod ordinary;
mod patterns;
mod words;

use std::fmt;
use std::ops::Range;

use serde::Serialize;
use unicode_normalization::UnicodeNormalization;

use crate::normalise::draws_nothing;
use names::Names;
pub use names::Prominence;
pub use words::is_stop_word;

/// What was taken out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "`Display` describes each")]
pub enum Private {
    Email,
    Key,
    FileName,
    Amount,
    Number,
    Host,
    Name,
}

impl fmt::Display for Private {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Email => "an e-mail address",
            Self::Key => "a key or password",
            Self::FileName => "a file name",
            Self::Amount => "an amount",
            Self::Number => "a phone or account number",
            Self::Host => "a machine's address",
            Self::Name => "a private name",
        })
    }
}

/// Words that were taken out.
#[derive(Clone, PartialEq, Eq)]
pub struct HeldBack {
    /// Why.
    pub kind: Private,
    /// As the user typed them.
    pub words: String,
}

/// A message, fit to go out.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Sanitised {
    /// What is left. Nothing marks the gaps, as that would say what kind of thing stood there.
    pub text: String,
    /// For the user alone.
    pub held_back: Vec<HeldBack>,
}

/// Compares one message with the private sources, then filters it.
pub struct Sanitiser {
    message: String,
    urls: Vec<String>,
    names: Names,
}

impl Sanitiser {
    /// Starts on the user's own words. No model's or page's words may be given here, or they could
    /// learn from what is removed.
    pub fn new(message: &str) -> Self {
        let visible: String =
            message.chars().filter(|c| c.is_whitespace() || !draws_nothing(*c)).collect();
        let (rest, urls) = patterns::split_off_urls(&visible);
        let message: String = rest.nfkc().collect();
        Self { names: Names::in_message(&message), message, urls }
    }

    /// The web addresses in the message, which are for fetching and no part of any query.
    pub fn urls(&self) -> &[String] {
        &self.urls
    }

    /// Notes which of the message's words stand in this text of a private source.
    pub fn compare(&mut self, private: &str, prominence: Prominence) {
        self.names.compare(private, prominence);
    }

    /// Filters the message. `listed` names are always private, and the user lets `allowed` words go.
    pub fn finish(self, listed: &[String], allowed: &[String]) -> Sanitised {
        let message = &self.message;
        let occurrences = |phrases: &[String]| -> Vec<_> {
            phrases.iter().flat_map(|phrase| words::occurrences(message, phrase)).collect()
        };
        let (allowed, public) = (occurrences(allowed), patterns::public_references(message));

        let mut found = patterns::private_values(message, &public);
        let in_sources = self.names.private().filter(|name| !covered(name, &public));
        found.extend(in_sources.chain(occurrences(listed)).map(|name| (name, Private::Name)));
        found.retain(|(range, _)| !covered(&words::trimmed(message, range), &allowed));

        let mut text = String::new();
        let (mut held_back, mut from) = (Vec::new(), 0);
        for (range, kind) in merged(message, found) {
            text.extend([message.get(from..range.start).unwrap_or_default(), " "]);
            from = range.end;
            held_back.push(HeldBack { kind, words: message.get(range).unwrap_or_default().into() });
        }
        text.push_str(message.get(from..).unwrap_or_default());
        Sanitised { text: tidy(&text), held_back }
    }
}

fn covered(range: &Range<usize>, by: &[Range<usize>]) -> bool {
    by.iter().any(|outer| outer.start <= range.start && range.end <= outer.end)
}

/// In order, with overlaps and the words of one name joined.
fn merged(message: &str, mut found: Vec<(Range<usize>, Private)>) -> Vec<(Range<usize>, Private)> {
    found.sort_by_key(|(range, _)| range.start);
    found.dedup_by(|(next, next_kind), (last, kind)| {
        let one_name = (*kind, *next_kind) == (Private::Name, Private::Name)
            && matches!(message.get(last.end..next.start), Some("" | " " | "-"));
        let joins = next.start < last.end || one_name;
        if joins {
            last.end = last.end.max(next.end);
        }
        joins
    });
    found
}

/// Drops what a removed word leaves behind: its `'s`, its quotes, and the space before a mark.
fn tidy(text: &str) -> String {
    let mut tidy = String::new();
    for word in text.split_whitespace().filter(|word| !matches!(*word, "'s" | "’s")) {
        if word.chars().any(|c| c.is_alphanumeric() || "&+=%/".contains(c)) {
            tidy.extend([if tidy.is_empty() { "" } else { " " }, word]);
        } else if word.ends_with('?') && !tidy.is_empty() {
            tidy.push('?');
        }
    }
    tidy
}
