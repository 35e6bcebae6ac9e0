//! Words that are too widely used to name anything by themselves.

use std::ops::Range;
use std::sync::LazyLock;

use foldhash::HashSet;

use super::words::fold;

type List = LazyLock<HashSet<String>>;

static ENGLISH: List = LazyLock::new(|| {
    let stop_words = stop_words::lookup("en").into_iter().flatten().copied();
    listed(include_str!("english.txt")).chain(stop_words).map(fold).collect()
});
static GERMAN: List = LazyLock::new(|| listed(include_str!("german.txt")).map(fold).collect());
static ARABIC: List = LazyLock::new(|| listed(include_str!("arabic.txt")).map(fold).collect());
static UNSPACED: LazyLock<Vec<&str>> =
    LazyLock::new(|| listed(include_str!("unspaced.txt")).collect());

/// Endings, and what the stem had in their place.
const ENGLISH_ENDINGS: &[(&str, &str)] =
    &[("s", ""), ("es", ""), ("ies", "y"), ("ed", ""), ("ed", "e"), ("ing", ""), ("ing", "e")];
const GERMAN_ENDINGS: &[(&str, &str)] = &[("e", ""), ("en", ""), ("n", ""), ("s", ""), ("es", "")];
/// What a German compound of ordinary words may end in. Firms end in others: `Handelsbund`.
const GERMAN_HEADS: &str = "anspruch bedingung beitrag bericht betrag dauer entwicklung frist gebuhr \
    gesetz grenze kosten pflicht preis recht regelung richtlinie satz steuer verordnung vertrag \
    vorschrift zeit";
const LONGEST_COMPOUND: usize = 48;

/// Particles that stand between words.
const LINKS: &str = "的是在のはをがにでと";
/// Korean ones only follow their word. Before one, they may be a surname.
const SUFFIXES: &str = "은는이가을를의에";

fn listed(file: &str) -> impl Iterator<Item = &str> {
    file.lines().filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace)
}

pub(super) fn is_ordinary(folded: &str) -> bool {
    stems(folded, ENGLISH_ENDINGS).any(|stem| ENGLISH.contains(&stem))
        || stems(folded, GERMAN_ENDINGS).any(|stem| is_german(&stem))
        || ARABIC.contains(folded.strip_prefix("ال").unwrap_or(folded))
}

/// The word itself, and what is left without each ending.
fn stems(word: &str, endings: &[(&str, &str)]) -> impl Iterator<Item = String> {
    let stems = endings.iter().filter_map(move |(ending, restored)| {
        Some(format!("{}{restored}", word.strip_suffix(ending).filter(|stem| stem.len() > 3)?))
    });
    stems.chain([word.to_owned()])
}

fn is_german(word: &str) -> bool {
    let mut firsts = GERMAN_HEADS.split(' ').filter_map(|head| word.strip_suffix(head));
    GERMAN.contains(word)
        || word.len() <= LONGEST_COMPOUND
            && firsts.any(|first| stems(first, GERMAN_ENDINGS).any(|stem| is_german(&stem)))
}

pub(super) fn is_a_link(c: char) -> bool {
    LINKS.contains(c)
}

/// Where `text` has an ordinary word of a script that runs on, with the particles beside it.
pub(super) fn unspaced_words(text: &str) -> impl Iterator<Item = Range<usize>> {
    let found = UNSPACED.iter().flat_map(move |word| text.match_indices(word));
    found.filter_map(|(start, word)| {
        let end = start + word.len();
        let before = text.get(..start)?.chars().next_back().filter(|c| is_a_link(*c));
        let after =
            text.get(end..)?.chars().next().filter(|c| is_a_link(*c) || SUFFIXES.contains(*c));
        Some(start - before.map_or(0, char::len_utf8)..end + after.map_or(0, char::len_utf8))
    })
}
