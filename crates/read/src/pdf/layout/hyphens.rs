//! Joins lines, and tells a hyphen that only breaks a word from one that belongs to it.
//!
//! The document is its own dictionary: it mostly has the same word elsewhere, in one piece.

use std::borrow::Cow;

use foldhash::HashSet;
use rayon::prelude::*;

use crate::pdf::script::is_unspaced;

/// First parts that nearly always keep their hyphen.
const COMPOUNDING: [&str; 12] = [
    "self", "well", "non", "half", "cross", "long", "short", "high", "low", "third", "full", "year",
];

/// Last parts that do.
const COMPOUNDED: [&str; 10] =
    ["based", "related", "specific", "term", "owned", "party", "level", "driven", "free", "year"];

/// After these, the hyphen stands for a part that comes later, as in "pre- and post-war".
const CONJUNCTIONS: [&str; 6] = ["and", "or", "und", "oder", "bzw", "и"];

#[derive(Default)]
pub struct Hyphens {
    /// Those forms of the broken words that the document has in one piece, in lower case.
    known: HashSet<String>,
    /// Whether the document breaks words at all.
    hyphenates: bool,
}

/// What goes between two lines.
enum Joint {
    Space,
    Nothing,
    DropHyphen,
}

impl Hyphens {
    /// Learns from the lines of each paragraph.
    pub fn of(paragraphs: &[Vec<&str>]) -> Self {
        let pairs = paragraphs.iter().flat_map(|lines| lines.iter().zip(lines.iter().skip(1)));
        let breaks: Vec<_> = pairs.filter_map(|(line, next)| broken(line, next)).collect();
        let forms = |(head, tail): &(String, String)| {
            [format!("{head}{tail}"), format!("{head}-{tail}"), head.clone(), tail.clone()]
        };
        let wanted: HashSet<String> = breaks.iter().flat_map(forms).collect();
        let searched = paragraphs.par_iter().filter(|_| !wanted.is_empty());
        let found = searched.fold(HashSet::default, |mut found, lines| {
            found.extend(whole_words(lines).filter_map(|word| wanted.get(&*word)));
            found
        });
        let known: HashSet<String> = found.flatten_iter().cloned().collect();
        let is_whole_elsewhere =
            |(head, tail): &(String, String)| known.contains(&format!("{head}{tail}"));
        Self { hyphenates: breaks.iter().any(is_whole_elsewhere), known }
    }

    pub fn join<'l>(&self, lines: impl Iterator<Item = &'l str>) -> String {
        let mut text = String::new();
        for line in lines {
            self.append(&mut text, line);
        }
        text
    }

    /// Adds the next line, and says where in `text` it starts.
    pub fn append(&self, text: &mut String, line: &str) -> usize {
        match self.joint(text, line) {
            Joint::Space => text.push(' '),
            Joint::Nothing => {}
            Joint::DropHyphen => drop(text.pop()),
        }
        text.push_str(line);
        text.len() - line.len()
    }

    fn joint(&self, line: &str, next: &str) -> Joint {
        let Some((head, tail)) = broken(line, next) else {
            let is_tight = line
                .strip_suffix(['-', '–', '—', '/', '@'])
                .is_some_and(|rest| rest.ends_with(char::is_alphanumeric))
                || line.ends_with("://");
            let is_unspaced = line.ends_with(is_unspaced) && next.starts_with(is_unspaced);
            return if line.is_empty() || is_tight || is_unspaced {
                Joint::Nothing
            } else {
                Joint::Space
            };
        };
        let knows = |word: &str| self.known.contains(word);
        if knows(&format!("{head}-{tail}")) {
            return Joint::Nothing;
        }
        if knows(&format!("{head}{tail}")) {
            return Joint::DropHyphen;
        }
        if CONJUNCTIONS.contains(&tail.as_str()) {
            return Joint::Space;
        }
        let is_word = |part: &str| part.chars().count() >= 3 && knows(part);
        let is_compound = head.contains('-')
            && head.rsplit('-').next().is_some_and(|part| part.len() <= 3 || knows(&tail))
            || tail.contains('-') && tail.split('-').next().is_some_and(|part| part.len() <= 3)
            || COMPOUNDING.contains(&head.as_str()) && tail.len() >= 4
            || COMPOUNDED.contains(&tail.as_str()) && head.len() >= 4
            || is_word(&head) && is_word(&tail) && (!self.hyphenates || head.len() >= 4)
            || !next.starts_with(char::is_lowercase);
        if is_compound { Joint::Nothing } else { Joint::DropHyphen }
    }
}

/// The two parts, in lower case, of a word that has a hyphen at the end of `line`.
fn broken(line: &str, next: &str) -> Option<(String, String)> {
    let parts_words = |sign: char| !sign.is_alphabetic() && sign != '-';
    let head = line.strip_suffix('-')?.rsplit(parts_words).next()?;
    let tail = next.split(parts_words).next()?.trim_end_matches('-');
    (head.chars().count() >= 2 && !tail.is_empty())
        .then(|| (head.to_lowercase(), tail.to_lowercase()))
}

/// The words that no line break parts, in lower case.
fn whole_words<'l>(lines: &[&'l str]) -> impl Iterator<Item = Cow<'l, str>> {
    let before = std::iter::once(&"").chain(lines);
    let words = lines.iter().zip(before).flat_map(|(line, before)| {
        line.split(' ').skip(usize::from(before.ends_with('-'))).filter(|word| !word.ends_with('-'))
    });
    words.map(|word| {
        let word = word.trim_matches(|sign: char| !sign.is_alphabetic());
        if word.contains(char::is_uppercase) { word.to_lowercase().into() } else { word.into() }
    })
}
