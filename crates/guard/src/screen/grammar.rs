//! Reads the language files. docs/screen.md describes their notation.

use std::iter::Peekable;

use foldhash::HashMap;

use super::cue::Cue;
use super::lexicon::{Lexicon, WordSet};
use super::wording::class_number;
use crate::normalise::fold::fold_word;
use crate::normalise::gap::Marks;

/// The rules of all languages, over one lexicon.
#[derive(Default)]
pub(super) struct Grammar {
    pub(super) lexicon: Lexicon,
    pub(super) classes: Vec<Pattern>,
    pub(super) rules: Vec<Rule>,
}

/// A pattern, and what a match of it is evidence of.
pub(super) struct Rule {
    pub(super) cue: Cue,
    pub(super) points: i8,
    pub(super) pattern: Pattern,
}

#[derive(Clone)]
pub(super) enum Pattern {
    /// One word of a set.
    Word(WordSet),
    /// One of `Grammar::classes`.
    Class(usize),
    /// No word, but a fact about this place.
    Mark(Marks),
    /// Up to so many words of the same sentence.
    Skip(u8),
    Sequence(Vec<Pattern>),
    Any(Vec<Pattern>),
    Optional(Box<Pattern>),
    Repeat(Box<Pattern>),
    /// No word: the next one is not of this set, or this place has not this mark.
    NotBefore(Box<Pattern>),
    /// No word: this pattern does not end here.
    NotAfter(Box<Pattern>),
}

/// The start of an entry that makes no sense.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct BadEntry(String);

impl Grammar {
    /// Adds one language, and names the entries that had to be left out.
    pub(super) fn add(&mut self, file: &str) -> Vec<BadEntry> {
        let mut language = Language {
            grammar: self,
            names: HashMap::default(),
            endings: Vec::new(),
            spelling: Vec::new(),
            misspelt: Vec::new(),
        };
        let mut entries: Vec<Vec<&str>> = Vec::new();
        for line in file.lines().filter(|line| !line.trim_start().starts_with("//")) {
            if line.starts_with(|c: char| !c.is_whitespace()) {
                entries.push(Vec::new());
            }
            if let Some(entry) = entries.last_mut() {
                entry.extend(symbols(line));
            }
        }
        let bad = entries.iter().filter(|entry| language.add(entry).is_none());
        bad.map(|entry| BadEntry(entry.iter().take(8).copied().collect::<Vec<_>>().join(" ")))
            .collect()
    }
}

fn symbols(line: &str) -> impl Iterator<Item = &str> {
    const SIGNS: [char; 9] = ['(', ')', '[', ']', '{', '}', '|', '!', '-'];
    let parts = line.split_ascii_whitespace().flat_map(|chunk| chunk.split_inclusive(SIGNS));
    parts
        .flat_map(|part| {
            <[&str; 2]>::from(part.split_at(part.strip_suffix(SIGNS).unwrap_or(part).len()))
        })
        .filter(|symbol| !symbol.is_empty())
}

type Symbols<'s, 'a> = Peekable<std::iter::Copied<std::slice::Iter<'s, &'a str>>>;

struct Language<'g, 'a> {
    grammar: &'g mut Grammar,
    names: HashMap<&'a str, Pattern>,
    /// What `~` after a word may stand for.
    endings: Vec<&'a str>,
    /// How to write each word in the language's second alphabet.
    spelling: Vec<(&'a str, &'a str)>,
    /// Words that also count with a slip in them.
    misspelt: Vec<&'a str>,
}

impl<'a> Language<'_, 'a> {
    fn add(&mut self, entry: &[&'a str]) -> Option<()> {
        match entry {
            ["endings:", endings @ ..] => self.endings = endings.to_vec(),
            ["misspelt:", words @ ..] => self.misspelt = words.to_vec(),
            ["spelling:", pairs @ ..] => {
                self.spelling =
                    pairs.iter().map(|pair| pair.split_once('=')).collect::<Option<_>>()?;
            }
            [name, "=", body @ ..] => {
                let first_new_set = self.grammar.lexicon.set_count();
                let mut pattern = self.whole(body)?;
                let single_words = match &pattern {
                    Pattern::Any(choices) => choices.last()?,
                    other => other,
                };
                if let Pattern::Word(set) = *single_words
                    && usize::from(set) >= first_new_set
                {
                    self.grammar.lexicon.name_set(set, class_number(name));
                }
                if !matches!(pattern, Pattern::Word(_)) {
                    self.grammar.classes.push(pattern);
                    pattern = Pattern::Class(self.grammar.classes.len() - 1);
                }
                self.names.insert(name, pattern).is_none().then_some(())?;
            }
            [cue, "-", points, body @ ..] => self.add_rule(cue, -1, points, body)?,
            [cue, points, body @ ..] => self.add_rule(cue, 1, points, body)?,
            _ => return None,
        }
        Some(())
    }

    fn add_rule(&mut self, cue: &str, sign: i8, points: &str, body: &[&'a str]) -> Option<()> {
        let points = sign * points.strip_suffix(':')?.parse::<i8>().ok()?;
        let rule = Rule { cue: Cue::named(cue)?, points, pattern: self.whole(body)? };
        self.grammar.rules.push(rule);
        Some(())
    }

    fn whole(&mut self, body: &[&'a str]) -> Option<Pattern> {
        self.alternatives(&mut body.iter().copied().peekable(), None)
    }

    /// Reads up to `closer`. The alternatives that are one word each become one set.
    fn alternatives(
        &mut self,
        symbols: &mut Symbols<'_, 'a>,
        closer: Option<&str>,
    ) -> Option<Pattern> {
        let ends =
            |symbol: Option<&&str>| symbol.is_none_or(|it| matches!(*it, "|" | ")" | "]" | "}"));
        let (mut set, mut choices) = (None, Vec::new());
        loop {
            let first = symbols.next()?;
            if is_word(first) && ends(symbols.peek()) {
                let set = *set.get_or_insert_with(|| self.grammar.lexicon.new_set());
                self.add_word(first, set);
            } else {
                let mut steps = vec![self.step(first, symbols)?];
                while !ends(symbols.peek()) {
                    steps.push(self.step(symbols.next()?, symbols)?);
                }
                choices.push(if steps.len() == 1 {
                    steps.pop()?
                } else {
                    Pattern::Sequence(steps)
                });
            }
            match symbols.next() {
                Some("|") => {}
                other if other == closer => break,
                _ => return None,
            }
        }
        choices.extend(set.map(Pattern::Word));
        if choices.len() == 1 { choices.pop() } else { Some(Pattern::Any(choices)) }
    }

    fn step(&mut self, symbol: &'a str, symbols: &mut Symbols<'_, 'a>) -> Option<Pattern> {
        Some(match symbol {
            "(" => self.alternatives(symbols, Some(")"))?,
            "[" => Pattern::Optional(self.alternatives(symbols, Some("]"))?.into()),
            "{" => Pattern::Repeat(self.alternatives(symbols, Some("}"))?.into()),
            "!" => match self.step(symbols.next()?, symbols)? {
                single @ (Pattern::Word(_) | Pattern::Mark(_)) => Pattern::NotBefore(single.into()),
                _ => return None,
            },
            "-" => Pattern::NotAfter(self.step(symbols.next()?, symbols)?.into()),
            word if is_word(word) => match self.names.get(word) {
                Some(known) => known.clone(),
                None => {
                    let set = self.grammar.lexicon.new_set();
                    self.add_word(word, set);
                    self.names.insert(word, Pattern::Word(set));
                    Pattern::Word(set)
                }
            },
            _ => match (symbol.strip_prefix(".."), symbol.strip_prefix('@')) {
                (Some(most), _) => Pattern::Skip(most.parse().ok()?),
                (_, Some(name)) => Pattern::Mark(Marks::NAMED.iter().find(|it| it.0 == name)?.1),
                _ => self.names.get(symbol)?.clone(),
            },
        })
    }

    fn add_word(&mut self, word: &str, set: WordSet) {
        if word.starts_with('#') {
            return self.grammar.lexicon.add_word(word.as_bytes(), set);
        }
        let bare = word.trim_end_matches(['*', '~']);
        let is_covered = |it: &str| match it.strip_prefix(bare) {
            Some("") => true,
            Some(rest) => {
                word.ends_with('*') || word.ends_with('~') && self.endings.contains(&rest)
            }
            None => false,
        };
        for letters in self.misspelt.iter().filter(|it| is_covered(it)).map(|it| fold_word(it)) {
            slips(&letters).for_each(|slip| self.grammar.lexicon.add_word(&slip, set));
        }
        let endings = if word.ends_with('~') { self.endings.as_slice() } else { &[] };
        for ending in endings.iter().chain(&[""]) {
            let form = [bare, ending].concat();
            let respelt = (!self.spelling.is_empty()).then(|| respell(&form, &self.spelling));
            for letters in respelt.iter().chain([&form]).map(|it| fold_word(it)) {
                if word.ends_with('*') {
                    self.grammar.lexicon.add_stem(&letters, set);
                } else {
                    self.grammar.lexicon.add_word(&letters, set);
                }
            }
        }
    }
}

/// Words are in small letters, and the names of classes start with a capital.
fn is_word(symbol: &str) -> bool {
    symbol.starts_with(|c: char| c == '#' || (c.is_alphanumeric() && !c.is_uppercase()))
}

/// A word with one inner letter dropped, doubled or swapped with the next.
fn slips(letters: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    let cuts = (1..letters.len()).filter_map(|at| letters.split_at_checked(at));
    cuts.flat_map(|(head, tail)| match *tail {
        [this, next, ref rest @ ..] => [&[next][..], &[this, this, next], &[next, this]]
            .map(|it| [head, it, rest].concat())
            .into(),
        _ => Vec::new(),
    })
}

fn respell(mut word: &str, spelling: &[(&str, &str)]) -> String {
    let mut respelt = String::with_capacity(word.len() * 2);
    while let Some(first) = word.as_bytes().first() {
        let mut candidates =
            spelling.iter().filter(|(from, _)| from.as_bytes().first() == Some(first));
        let Some((rest, to)) =
            candidates.find_map(|(from, to)| Some((word.strip_prefix(from)?, to)))
        else {
            break;
        };
        respelt.push_str(to);
        word = rest;
    }
    respelt + word
}
