//! Which sentences of the best passages answer the question.

use lazaret_store::{Passage, Sentence};

use super::language::Language;
use super::query::Query;
use super::ranking::Candidate;
use super::search::Quote;
use super::signals::{FITS, Signals, Weights};
use super::{terms, wording};

const MOST_SENTENCES: usize = 3;
/// A further sentence is quoted if its score is this near the best. Scores are log odds.
const RUNNER_UP_MARGIN: f32 = 2.0;
const PASSAGE_LOGIT_WEIGHT: f32 = 0.7;
/// Words that start alike for this long are taken to be related.
const SHARED_START: usize = 4;

/// A sentence that opens with one of these leans on the one before it.
const BACK_REFERENCES: &str = "he,she,it,they,his,her,its,their,this,these,that,those,such,both,\
    er,sie,dies,diese,dieser,dieses,il,ils,elle,elles,cela,cette,ces,esto,esta,este,ella,ellos,\
    он,она,оно,они,его,ее,их,это,этот,эта,эти,этого,этом,этой,этих,такие,такой";

/// A sentence or row that might be quoted.
pub(super) struct Contender<'a> {
    passage: &'a Passage,
    sentence: &'a Sentence,
    /// The sentence before it, if it leans on that.
    antecedent: Option<&'a Sentence>,
    pub signals: Signals,
}

/// Every sentence of `candidates`, with what its words tell.
pub(super) fn contenders<'a>(query: &Query, candidates: &'a [Candidate]) -> Vec<Contender<'a>> {
    candidates.iter().flat_map(|candidate| contenders_in(query, candidate)).collect()
}

fn contenders_in<'a>(query: &Query, candidate: &'a Candidate) -> Vec<Contender<'a>> {
    let passage = &candidate.passage;
    let language = Language::from_code(&passage.language);
    let texts: Vec<_> = passage.sentences.iter().map(|each| text_of(passage, each)).collect();
    let worded: Vec<_> = texts.iter().map(|text| wording::sentence(passage, text)).collect();
    let matches: Vec<_> = worded.iter().map(|text| query.matches(text, language)).collect();
    let sentences_with =
        |keyword| matches.iter().filter(|has| has.get(keyword) == Some(&true)).count();
    let spread: Vec<_> = (0..query.keywords.len()).map(sentences_with).collect();
    let in_passage = query.share(query.matches(&wording::whole(passage, &query.text), language));
    let mut contenders = Vec::new();
    let mut before: Option<(&Sentence, &Vec<bool>)> = None;
    for ((sentence, text), has) in passage.sentences.iter().zip(texts).zip(&matches) {
        let words = terms::words(text);
        let had = before.map(|(_, had)| had.as_slice()).unwrap_or_default();
        let inherited = query.share(had.iter().zip(has).map(|(had, has)| *had && !has));
        let refers_back =
            words.iter().take(2).any(|word| BACK_REFERENCES.split(',').any(|known| known == word));
        let antecedent = before.map(|(before, _)| before).filter(|before| {
            refers_back && before.spot == sentence.spot && adjoins(before, sentence)
        });
        let own =
            has.iter().zip(&spread).map(|(has, spread)| f32::from(*has) / (*spread).max(1) as f32);
        let mut signals = Signals::default();
        signals.set("passage_words", candidate.words);
        signals.set("passage_keywords", in_passage);
        signals.set("passage_cosine", candidate.cosine);
        signals.set("passage_logit", candidate.logit.unwrap_or(0.0));
        signals.set("glossary", candidate.glossary);
        signals.set("keywords", query.share(has.iter().copied()));
        signals.set("own_keywords", query.share(own));
        signals.set("related_words", related_words(query, &words));
        signals.set("word_pairs", word_pairs(query, &words, language));
        signals.set("inherited", if wording::is_rows(passage) { 0.0 } else { inherited });
        signals.set("refers_back", if antecedent.is_some() { inherited } else { 0.0 });
        signals
            .set("expected", query.expects.is_some_and(|kind| kind.is_met_by(text, &query.words)));
        let new_words = words.iter().filter(|word| !query.words.contains(word)).count();
        signals.set("new_words", (1.0 + new_words.min(40) as f32).ln());
        signals.set("fragment", is_fragment(passage, text));
        contenders.push(Contender { passage, sentence, antecedent, signals });
        before = Some((sentence, has));
    }
    contenders
}

fn text_of<'a>(passage: &'a Passage, sentence: &Sentence) -> &'a str {
    passage.text.expose().get(sentence.range.clone()).unwrap_or_default()
}

/// Whether nothing was cut out between two sentences of one paragraph.
fn adjoins(before: &Sentence, after: &Sentence) -> bool {
    after.offset.checked_sub(before.offset) == after.range.start.checked_sub(before.range.start)
}

/// A heading, a header or a question names a subject, and seldom answers.
fn is_fragment(passage: &Passage, text: &str) -> bool {
    if wording::is_rows(passage) {
        return wording::is_header(passage, text);
    }
    text.ends_with(['?', '？']) || text == passage.heading.expose()
}

/// Like the share of keywords, but forgiving what a stemmer does not: derivation and spelling.
fn related_words(query: &Query, words: &[String]) -> f32 {
    query.share(query.keywords.iter().map(|keyword| {
        let length = keyword.word.chars().count();
        let shared = |word: &String| {
            word.chars().zip(keyword.word.chars()).take_while(|(a, b)| a == b).count()
        };
        let longest = words.iter().map(shared).max().unwrap_or(0);
        longest >= SHARED_START.max(length / 2).min(length)
    }))
}

/// The share of the question's neighbouring words that are neighbours here too.
fn word_pairs(query: &Query, words: &[String], language: Language) -> f32 {
    let [asked, found] = [query.words.as_slice(), words]
        .map(|words| words.iter().take(300).map(|word| language.stem(word)).collect::<Vec<_>>());
    let shared = asked.windows(2).filter(|pair| found.windows(2).any(|other| other == *pair));
    shared.count() as f32 / asked.len().max(1) as f32
}

impl Contender<'_> {
    /// What the cross-encoder reads.
    pub fn wording(&self) -> String {
        let text = self.quote().map(|quote| quote.text).unwrap_or_default();
        wording::sentence(self.passage, text.expose())
    }

    pub fn quote(&self) -> Option<Quote> {
        let first = self.antecedent.unwrap_or(self.sentence);
        let range = first.range.start..self.sentence.range.end;
        Quote::new(self.passage, &Sentence { range, ..first.clone() })
    }

    fn sentences(&self) -> impl Iterator<Item = &str> {
        self.antecedent.into_iter().chain([self.sentence]).map(|each| text_of(self.passage, each))
    }
}

pub(super) fn sort(contenders: &mut [Contender<'_>], weights: &Weights) {
    let negated = |contender: &Contender<'_>| (-1e4 * weights.apply(&contender.signals)) as i64;
    contenders.sort_by_cached_key(negated);
}

/// The best of sorted contenders, and those that come close to it. Nothing is quoted twice.
pub(super) fn choose(contenders: &[Contender<'_>], weights: &Weights) -> Vec<Quote> {
    let score = |contender: &Contender<'_>| weights.apply(&contender.signals);
    let least = contenders.first().map_or(0.0, score) - RUNNER_UP_MARGIN;
    let (mut quoted, mut quotes) = (Vec::new(), Vec::new());
    for contender in contenders.iter().take_while(|contender| score(contender) >= least) {
        let fits = quoted.len() + contender.sentences().count() <= MOST_SENTENCES;
        if fits && !contender.sentences().any(|sentence| quoted.contains(&sentence)) {
            quoted.extend(contender.sentences());
            quotes.extend(contender.quote());
        }
    }
    quotes
}

/// Keeps those that are worth the cross-encoder's time: the best by their words and their passage.
pub(super) fn shortlist(contenders: &mut Vec<Contender<'_>>, most: usize) {
    contenders.sort_by_cached_key(|Contender { signals, .. }| {
        let promise = FITS.words.sentence.apply(signals)
            + PASSAGE_LOGIT_WEIGHT * signals.get("passage_logit");
        (-1e4 * promise) as i64
    });
    contenders.truncate(most);
}
