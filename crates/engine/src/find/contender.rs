//! The sentences that might be quoted, and what their words say for them.

use std::ops::Range;

use foldhash::{HashMap, HashSet};
use lazaret_store::{Passage, Sentence};

use super::language::Language;
use super::passages::clip;
use super::query::Query;
use super::ranking::Candidate;
use super::search::Quote;
use super::signals::Signals;
use super::{terms, wording};

/// Words that start alike for this long are taken to be related.
const SHARED_START: usize = 4;
/// No more of a long table cell is compared with the question.
const MOST_BYTES: usize = 4000;

/// A sentence that opens with one of these leans on the one before it.
const BACK_REFERENCES: &str = "he,she,it,they,his,her,its,their,this,these,that,those,such,both,\
    er,sie,dies,diese,dieser,dieses,il,ils,elle,elles,cela,cette,ces,esto,esta,este,ella,ellos,\
    он,она,оно,они,его,ее,их,это,этот,эта,эти,этого,этом,этой,этих,такие,такой";

/// A row or a sentence, with the sentence before it if it leans on that.
pub(super) struct Contender<'a> {
    pub passage: &'a Passage,
    /// Which of the passage's sentences.
    pub span: Range<usize>,
    /// What the encoders read.
    pub wording: String,
    pub signals: Signals,
    /// The question's letter triples that it has.
    triples: HashSet<Triple>,
}

type Triple = [char; 3];

/// Every sentence of `candidates`.
pub(super) fn contenders<'a>(query: &Query, candidates: &'a [Candidate]) -> Vec<Contender<'a>> {
    let asked = triples(&query.words);
    let mut all: Vec<_> =
        candidates.iter().flat_map(|candidate| contenders_in(query, &asked, candidate)).collect();
    // Spelling forgives what stems do not, and counts for more where few contenders share it.
    let mut holders = HashMap::<Triple, u32>::default();
    all.iter().flat_map(|each| &each.triples).for_each(|it| *holders.entry(*it).or_default() += 1);
    let count = all.len() as f32;
    let rarity = |triples: &HashSet<Triple>| {
        let holders = |triple| holders.get(triple).copied().unwrap_or(0) as f32;
        // Summed in whole numbers, so that the order of a set cannot change the result.
        let rarity = |triple| (1e3 * ((count + 1.0) / (holders(triple) + 0.5)).ln()) as u64;
        triples.iter().map(rarity).sum::<u64>() as f32
    };
    let total = rarity(&asked).max(1.0);
    let shares: Vec<_> = all.iter().map(|each| rarity(&each.triples) / total).collect();
    all.iter_mut().zip(shares).for_each(|(each, share)| each.signals.set("spelling", share));
    all
}

fn contenders_in<'a>(
    query: &Query,
    asked: &HashSet<Triple>,
    candidate: &'a Candidate,
) -> Vec<Contender<'a>> {
    let passage = &candidate.passage;
    let language = Language::from_code(&passage.language);
    let indexes = 0..passage.sentences.len();
    let worded: Vec<_> =
        indexes.map(|index| wording::sentences(passage, index..index + 1)).collect();
    let matches: Vec<_> = worded.iter().map(|text| query.matches(text, language)).collect();
    let holders = |keyword| matches.iter().filter(|has| has.get(keyword) == Some(&true)).count();
    let holders: Vec<_> =
        (0..query.keywords.len()).map(|keyword| holders(keyword).max(1)).collect();
    let in_passage = query.share(query.matches(&wording::whole(passage, &query.text), language));
    let contender = |(index, (worded, has)): (usize, (&String, &Vec<bool>))| {
        let text = clip(text_of(passage, index), MOST_BYTES);
        let words = terms::words(worded);
        let before = index.checked_sub(1).filter(|_| !wording::is_rows(passage));
        let had = before.and_then(|before| matches.get(before)).into_iter().flatten();
        let inherited = query.share(had.zip(has).map(|(had, has)| *had && !has));
        let leans_on = before.filter(|before| adjoins(passage, *before) && refers_back(text));
        let own = has.iter().zip(&holders).map(|(has, holders)| f32::from(*has) / *holders as f32);
        let mut signals = Signals::default();
        signals.set("passage_words", candidate.words);
        signals.set("passage_keywords", in_passage);
        signals.set("passage_logit", candidate.logit.unwrap_or(0.0));
        signals.set("glossary", candidate.glossary);
        signals.set("glossary_row", candidate.glossary.sqrt() * is_named_row(query, text));
        signals.set("own_keywords", query.share(own));
        signals.set("related_words", related_words(query, &words));
        signals.set("word_pairs", word_pairs(query, &words, language));
        signals.set("inherited", inherited);
        signals.set("refers_back", if leans_on.is_some() { inherited } else { 0.0 });
        signals
            .set("expected", query.expects.is_some_and(|kind| kind.is_met_by(text, &query.words)));
        // What only repeats words of the question, as a title does, cannot answer it.
        let is_echo = terms::words(text).iter().all(|word| query.words.contains(word));
        signals.set("label", is_echo || wording::is_label(passage, text));
        let span = leans_on.unwrap_or(index)..index + 1;
        let wording = wording::sentences(passage, span.clone());
        Contender { passage, span, wording, signals, triples: &triples(&words) & asked }
    };
    worded.iter().zip(&matches).enumerate().map(contender).collect()
}

pub(super) fn text_of(passage: &Passage, index: usize) -> &str {
    let sentence = passage.sentences.get(index);
    sentence.and_then(|it| passage.text.expose().get(it.range.clone())).unwrap_or_default()
}

/// Whether a sentence and the next are in one paragraph, with nothing cut out between them.
pub(super) fn adjoins(passage: &Passage, index: usize) -> bool {
    let Some([one, next]) = passage.sentences.get(index..index + 2) else { return false };
    let in_passage = next.range.start.checked_sub(one.range.start);
    one.spot == next.spot && next.offset.checked_sub(one.offset) == in_passage
}

fn refers_back(text: &str) -> bool {
    let opening = terms::words(clip(text, 60));
    opening.iter().take(2).any(|word| BACK_REFERENCES.split(',').any(|known| known == word))
}

fn triples(words: &[String]) -> HashSet<Triple> {
    let letters: Vec<_> = format!(" {} ", words.join(" ")).chars().collect();
    letters.array_windows().copied().filter(|[_, middle, _]| *middle != ' ').collect()
}

/// From 0 to 1, how nearly a row's label is made of the words that the glossary added.
fn is_named_row(query: &Query, text: &str) -> f32 {
    let mut label = terms::words(text);
    label.retain(|word| !word.starts_with(char::is_numeric));
    let named = label.iter().filter(|word| query.added.contains(word)).count();
    named as f32 / (label.len() + 1) as f32
}

/// The share of keywords that are here, perhaps with another ending.
fn related_words(query: &Query, words: &[String]) -> f32 {
    query.share(query.keywords.iter().map(|keyword| {
        let length = keyword.word.chars().count();
        let shared = |word: &String| {
            word.chars().zip(keyword.word.chars()).take_while(|(a, b)| a == b).count()
        };
        words.iter().map(shared).max().unwrap_or(0) >= SHARED_START.max(length / 2).min(length)
    }))
}

/// The share of the question's neighbouring words that are neighbours here too.
fn word_pairs(query: &Query, words: &[String], language: Language) -> f32 {
    let [asked, found] = [query.words.as_slice(), words]
        .map(|words| words.iter().take(300).map(|word| language.stem(word)).collect::<Vec<_>>());
    let shared = asked.windows(2).filter(|pair| found.windows(2).any(|other| other == *pair));
    shared.count() as f32 / asked.len().max(1) as f32
}

/// Sentences that adjoin, as one quote.
pub(super) fn quote(passage: &Passage, span: Range<usize>) -> Option<Quote> {
    let sentences = passage.sentences.get(span)?;
    let (first, last) = (sentences.first()?, sentences.last()?);
    Quote::new(passage, &Sentence { range: first.range.start..last.range.end, ..first.clone() })
}
