//! A question as the words that matter in it.

use foldhash::HashSet;

use super::expectation::{Expectation, is_interrogative};
use super::language::Language;
use super::passages::clip;
use super::terms;

/// The encoders read no more than this of a question.
const ENCODED_BYTES: usize = 600;
const MOST_KEYWORDS: usize = 128;

pub(super) struct Query {
    pub text: String,
    /// All its words, folded.
    pub words: Vec<String>,
    /// Those of them that the glossary added.
    pub added: Vec<String>,
    pub keywords: Vec<Keyword>,
    pub expects: Option<Expectation>,
    pub may_be_english: bool,
}

pub(super) struct Keyword {
    pub word: String,
    /// Its stem in each language of the sources. A question is too short to tell its own.
    pub stems: Vec<String>,
    /// How rare it is in the sources, once they have been searched.
    pub weight: f32,
}

impl Query {
    pub fn new(text: &str, languages: &[Language]) -> Self {
        let words = terms::words(text);
        let language = Language::by_stop_words(&words, languages.iter().copied());
        // "WHO" and "IT" are names, unless the whole question is in capitals.
        let capitals = text
            .split(|letter: char| !letter.is_alphanumeric())
            .filter(|word| word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_uppercase()));
        let has_lower_case = text.contains(char::is_lowercase);
        let names: HashSet<_> =
            capitals.filter(|_| has_lower_case).map(str::to_lowercase).collect();
        let matters = |word: &&String| {
            names.contains(*word) || !language.is_stop_word(word) && !is_interrogative(word)
        };
        let any_matters = words.iter().any(|word| matters(&word));
        let mut keywords = Vec::<Keyword>::new();
        for word in words.iter().filter(|word| !any_matters || matters(word)) {
            let mut stems: Vec<_> = languages.iter().map(|each| each.stem(word).into()).collect();
            stems.sort();
            stems.dedup();
            if keywords.iter().all(|known| known.stems != stems) {
                keywords.push(Keyword { word: word.clone(), stems, weight: 0.0 });
            }
            if keywords.len() == MOST_KEYWORDS {
                break;
            }
        }
        let in_latin = words.iter().filter(|word| word.is_ascii()).count() * 3 >= words.len() * 2;
        Self {
            text: clip(text.trim(), ENCODED_BYTES).into(),
            expects: Expectation::of(&words),
            may_be_english: in_latin && language == Language::ENGLISH,
            words,
            added: Vec::new(),
            keywords,
        }
    }

    /// Adds other words for what is asked. `weighed` has their keywords, perhaps among others.
    pub fn also_asks_for(&mut self, wording: &str, weighed: Vec<Keyword>) {
        let words = terms::words(wording);
        if words.is_empty() {
            return;
        }
        for keyword in weighed.into_iter().filter(|keyword| words.contains(&keyword.word)) {
            if self.keywords.iter().all(|known| known.stems != keyword.stems) {
                self.keywords.push(keyword);
            }
        }
        self.text.extend([" (", wording, ")"]);
        self.added.extend_from_slice(&words);
        self.words.extend(words);
    }

    /// For each keyword, whether `text` has it.
    pub fn matches(&self, text: &str, language: Language) -> Vec<bool> {
        let stems: HashSet<String> =
            terms::words(text).iter().map(|word| language.stem(word).into()).collect();
        let present = |keyword: &Keyword| keyword.stems.iter().any(|stem| stems.contains(stem));
        self.keywords.iter().map(present).collect()
    }

    /// The share of the keywords' weight that is matched, where each counts from 0 to 1.
    pub fn share<T: Into<f32>>(&self, matched: impl IntoIterator<Item = T>) -> f32 {
        let weights = || self.keywords.iter().map(|keyword| keyword.weight);
        let found: f32 = weights().zip(matched).map(|(weight, part)| weight * part.into()).sum();
        found / weights().sum::<f32>().max(f32::MIN_POSITIVE)
    }
}
