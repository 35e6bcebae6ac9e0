//! What differs from language to language: stems and stop words.

use std::borrow::Cow;
use std::sync::LazyLock;

use foldhash::HashMap;
use rust_stemmers::{Algorithm, Stemmer};
use whatlang::{Lang, Script};

use super::terms;

/// Languages with a list of stop words, by its code, and the stemmers of those in Latin script.
const KNOWN: [(Lang, &str, Option<Algorithm>); 23] = [
    (Lang::Eng, "en", Some(Algorithm::English)),
    (Lang::Deu, "de", Some(Algorithm::German)),
    (Lang::Fra, "fr", Some(Algorithm::French)),
    (Lang::Spa, "es", Some(Algorithm::Spanish)),
    (Lang::Por, "pt", Some(Algorithm::Portuguese)),
    (Lang::Ita, "it", Some(Algorithm::Italian)),
    (Lang::Nld, "nl", Some(Algorithm::Dutch)),
    (Lang::Swe, "sv", Some(Algorithm::Swedish)),
    (Lang::Dan, "da", Some(Algorithm::Danish)),
    (Lang::Nob, "no", Some(Algorithm::Norwegian)),
    (Lang::Fin, "fi", Some(Algorithm::Finnish)),
    (Lang::Hun, "hu", Some(Algorithm::Hungarian)),
    (Lang::Ron, "ro", Some(Algorithm::Romanian)),
    (Lang::Tur, "tr", Some(Algorithm::Turkish)),
    (Lang::Cat, "ca", None),
    (Lang::Ind, "id", None),
    (Lang::Slv, "sl", None),
    (Lang::Rus, "ru", None),
    (Lang::Ell, "el", None),
    (Lang::Ara, "ar", None),
    (Lang::Heb, "he", None),
    (Lang::Cmn, "zh", None),
    (Lang::Tam, "ta", None),
];

/// Endings that a stemmer knows only with their accents, which a folded word has lost.
const ACCENTED_ENDINGS: [(Lang, &str, &str); 5] = [
    (Lang::Fra, "ee", "ée"),
    (Lang::Fra, "ees", "ées"),
    (Lang::Spa, "acion", "ación"),
    (Lang::Por, "acao", "ação"),
    (Lang::Por, "acoes", "ações"),
];

/// A word's first letters stand in for a missing stemmer, and make up for what Russian's misses.
const START_CHARS: usize = 6;

/// For each stop word, a bit for each of [`KNOWN`] that has it.
static STOP_WORDS: LazyLock<HashMap<String, u32>> = LazyLock::new(|| {
    let mut languages = HashMap::default();
    for (index, (_, code, _)) in KNOWN.iter().enumerate() {
        for entry in stop_words::lookup(code).unwrap_or_default() {
            if let [word] = terms::words(entry).as_mut_slice() {
                *languages.entry(std::mem::take(word)).or_default() |= 1 << index;
            }
        }
    }
    languages
});

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Language(Lang);

impl Language {
    pub const ENGLISH: Self = Self(Lang::Eng);

    /// The language of `text`, if it shows one. Names and figures alone show none.
    pub fn of(text: &str) -> Option<Self> {
        let detected = whatlang::detect(text)?;
        let language = Self(detected.lang());
        if detected.script() != Script::Latin {
            return Some(language);
        }
        // Each counts once, or a list of places around Los Angeles would be Spanish.
        let mut words = terms::words(text);
        words.sort_unstable();
        words.dedup();
        let count = |language: Self| language.stop_words_in(&words);
        let is_plausible = match language.index() {
            Some(_) => count(language) > count(Self::ENGLISH),
            None => !text.is_ascii() && count(Self::ENGLISH) < 8,
        };
        if detected.is_reliable() && is_plausible {
            return Some(language);
        }
        let favourite = Self::by_stop_words(&words, KNOWN.map(|known| Self(known.0)));
        (count(favourite) >= (words.len() / 6).clamp(2, 6)).then_some(favourite)
    }

    /// Which of `candidates` has most of `words` for stop words. English wins a tie.
    pub fn by_stop_words(words: &[String], candidates: impl IntoIterator<Item = Self>) -> Self {
        let holders: Vec<_> = words.iter().filter_map(|word| STOP_WORDS.get(word)).collect();
        let count = |language: Self| {
            let bit = language.index().map_or(0, |index| 1 << index);
            holders.iter().filter(|languages| **languages & bit != 0).count()
        };
        let better = |best, next| if count(next) > count(best) { next } else { best };
        candidates.into_iter().fold(Self::ENGLISH, better)
    }

    pub fn from_code(code: &str) -> Self {
        Self(Lang::from_code(code).unwrap_or(Lang::Eng))
    }

    pub fn code(self) -> &'static str {
        self.0.code()
    }

    pub fn is_stop_word(self, word: &str) -> bool {
        let languages = STOP_WORDS.get(word).copied().unwrap_or(0);
        self.index().is_some_and(|index| languages & (1 << index) != 0)
    }

    /// Whether it writes "3. Mai" for the third of May.
    pub fn has_dotted_ordinals(self) -> bool {
        use Lang::*;
        matches!(
            self.0,
            Deu | Dan | Nob | Fin | Hun | Tur | Ces | Slk | Slv | Pol | Hrv | Est | Lav
        )
    }

    /// The stem of a folded word. Its script decides where it can, since texts mix scripts.
    pub fn stem(self, word: &str) -> Cow<'_, str> {
        let algorithm = match word.chars().next().unwrap_or_default() {
            'a'..='z' if word.bytes().any(|byte| byte.is_ascii_digit()) => return word.into(),
            'a'..='z' => self.latin_stemmer(),
            'α'..='ω' => Some(Algorithm::Greek),
            'а'..='я' => return start_of(&Stemmer::create(Algorithm::Russian).stem(word)),
            '\u{620}'..='\u{64A}' => Some(Algorithm::Arabic),
            '\u{B80}'..='\u{BFF}' => Some(Algorithm::Tamil),
            _ => return word.into(),
        };
        let Some(stemmer) = algorithm.map(Stemmer::create) else {
            return start_of(word);
        };
        let mut endings = ACCENTED_ENDINGS.iter().filter(|ending| ending.0 == self.0);
        let accented = endings
            .find_map(|(_, plain, accented)| Some(word.strip_suffix(plain)?.to_owned() + accented));
        let stem = match accented {
            Some(word) => terms::words(&stemmer.stem(&word)).concat().into(),
            None => stemmer.stem(word),
        };
        if stem.is_empty() { word.into() } else { stem }
    }

    /// Latin words amid another script are mostly English.
    fn latin_stemmer(self) -> Option<Algorithm> {
        if !Script::Latin.langs().contains(&self.0) {
            return Some(Algorithm::English);
        }
        KNOWN.get(self.index()?)?.2
    }

    fn index(self) -> Option<usize> {
        KNOWN.iter().position(|known| known.0 == self.0)
    }

    fn stop_words_in(self, words: &[String]) -> usize {
        words.iter().filter(|word| self.is_stop_word(word)).count()
    }
}

fn start_of(word: &str) -> Cow<'static, str> {
    word.chars().take(START_CHARS).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_texts_show_their_language_and_figures_show_none() {
        for (text, expected) in [
            ("The office is open from nine.", Some("eng")),
            ("Das Büro ist ab neun Uhr geöffnet.", Some("deu")),
            ("Le bureau est ouvert dès neuf heures.", Some("fra")),
            ("Офис открыт с девяти часов утра каждый день.", Some("rus")),
            ("事務所は九時に開きます。", Some("jpn")),
            ("Alameda 12 340 Fresno 88 Sonoma 19", None),
        ] {
            assert_eq!(Language::of(text).map(Language::code), expected, "{text}");
        }
    }

    #[test]
    fn forms_of_a_word_share_a_stem() {
        for (code, one, other) in [
            ("eng", "closing", "closed"),
            ("deu", "Häuser", "Haus"),
            ("spa", "informaciones", "información"),
            ("por", "informações", "informação"),
            ("fra", "fermées", "ferme"),
            ("eng", "книгами", "книги"),
            ("pol", "dokumentów", "dokumenty"),
        ] {
            let stem = |word| Language::from_code(code).stem(&terms::words(word)[0]).into_owned();
            assert_eq!(stem(one), stem(other));
        }
    }

    #[test]
    fn every_known_language_has_stop_words() {
        assert!(KNOWN.iter().all(|known| stop_words::lookup(known.1).is_some()));
    }
}
