//! Sources of words drawn by Zipf's law, with random vectors. The same number gives the same source.

use std::ops::Range;
use std::sync::LazyLock;

use lazaret_engine::store::{
    CollectionId, CollectionKind, NewFile, NewPassage, NewRevision, NewVector, Origin, Sentence,
    Source, new_revision_id,
};
use lazaret_engine::{Engine, Incoming};
use lazaret_read::{Place, Spot};
use rust_stemmers::{Algorithm, Stemmer};

use crate::{Outcome, USER};

pub const PASSAGES_PER_SOURCE: usize = 100;
const SENTENCES_PER_PASSAGE: usize = 5;
const WORDS_PER_SENTENCE: usize = 22;
const DIMENSIONS: usize = 384;
const SOURCES_PER_COMMIT: usize = 20;
/// The size of the urn that words are drawn from. The rarest is in it once or twice.
const LOTS: f64 = 1e7;

pub struct Library<'a> {
    engine: &'a Engine,
    /// Each word with its stem.
    words: Vec<(String, String)>,
    urn: Vec<u32>,
    /// A source that was really read, whose manifest and review the others copy.
    pattern: Source,
}

impl<'a> Library<'a> {
    pub async fn new(engine: &'a Engine, words: &str) -> Outcome<Self> {
        let stemmer = Stemmer::create(Algorithm::English);
        let words: Vec<_> = words.lines().map(|it| (it.into(), stemmer.stem(it).into())).collect();
        let commonest = LOTS / (words.len() as f64).ln();
        let lots =
            |rank| std::iter::repeat_n(rank, (commonest / f64::from(rank + 1)).round() as usize);
        let urn = (0..words.len() as u32).flat_map(lots).collect();
        let (key, bytes) = ("pattern.txt".into(), b"A short text.".into());
        let file =
            Incoming { key, bytes, origin: Origin::Upload, password: None, content_type: None };
        let pattern =
            engine.add(USER, CollectionId::LOCAL, file).await??.pop().ok_or("no source")?;
        Ok(Self { engine, words, urn, pattern })
    }

    /// Two collections: the first thousandth of the sources, and the rest.
    pub async fn fill(&self, sources: usize) -> Outcome<[CollectionId; 2]> {
        let few = sources.div_ceil(1000);
        Ok([self.collection("few", 0..few).await?, self.collection("rest", few..sources).await?])
    }

    /// It gets its name once it is full, so a load that was cut short is not taken for whole.
    async fn collection(&self, name: &str, numbers: Range<usize>) -> Outcome<CollectionId> {
        let store = self.engine.store();
        if let Some(full) = store.collections(USER).await?.iter().find(|it| it.name == name) {
            return Ok(full.id);
        }
        let id = store.create_collection(USER, "unfinished", CollectionKind::Files).await?;
        for first in numbers.clone().step_by(SOURCES_PER_COMMIT) {
            self.add(id, first..numbers.end.min(first + SOURCES_PER_COMMIT)).await?;
        }
        let change =
            lazaret_engine::store::CollectionChange { name: Some(name), ..Default::default() };
        store.change_collection(USER, id, change).await?;
        Ok(id)
    }

    pub async fn add(&self, collection: CollectionId, numbers: Range<usize>) -> Outcome<()> {
        let store = self.engine.store();
        store
            .add_files(USER, collection, numbers.clone().map(|it| self.file(it)).collect())
            .await?;
        let names: Vec<_> = numbers.clone().map(name).collect();
        let names: Vec<_> = names.iter().map(String::as_str).collect();
        let indexes = store.indexes(USER, &store.files(USER, collection, &names).await?).await?;
        let mut all = Vec::new();
        for (index, number) in indexes.into_iter().zip(numbers) {
            let new = |(ordinal, values)| NewVector { index: index.clone(), ordinal, values };
            all.extend((0..).zip(vectors(number)).map(new));
        }
        Ok(store.add_vectors(USER, self.engine.embedder(), &all).await?)
    }

    fn file(&self, number: usize) -> NewFile {
        let mut random = fastrand::Rng::with_seed(number as u64);
        let blocks = 0..PASSAGES_PER_SOURCE as u32;
        let revision = NewRevision {
            id: new_revision_id(),
            member: String::new(),
            manifest: self.pattern.manifest.clone(),
            review: self.pattern.review.clone(),
            document: Vec::new(),
            passages: blocks.map(|block| self.passage(block, &mut random)).collect(),
        };
        NewFile { key: name(number), original: Vec::new(), revisions: vec![revision] }
    }

    fn passage(&self, block: u32, random: &mut fastrand::Rng) -> NewPassage {
        let mut passage =
            NewPassage { language: "eng".into(), wants_vector: true, ..NewPassage::default() };
        for _ in 0..SENTENCES_PER_PASSAGE {
            let offset = passage.text.len();
            let ranks = (0..WORDS_PER_SENTENCE).filter_map(|_| random.choice(&self.urn));
            let ranks: Vec<_> = ranks.map(|rank| *rank as usize).collect();
            for (word, stem) in ranks.into_iter().filter_map(|rank| self.words.get(rank)) {
                passage.text.extend([word, " "]);
                passage.terms.extend([stem, " "]);
                passage.length += 1;
            }
            let (range, place) = (offset..passage.text.len() - 1, Place::Page(block / 4 + 1));
            passage.sentences.push(Sentence { range, spot: Spot::Block(block), offset, place });
        }
        passage
    }
}

pub fn name(source: usize) -> String {
    format!("report {source:08}.txt")
}

pub fn vectors(source: usize) -> impl Iterator<Item = Vec<i8>> {
    (0..PASSAGES_PER_SOURCE)
        .map(move |ordinal| vector((source * PASSAGES_PER_SOURCE + ordinal) as u64))
}

/// All directions are as likely, so no neighbour stands out: the hardest case for a shortlist.
pub fn vector(seed: u64) -> Vec<i8> {
    static NORMAL: LazyLock<Vec<i8>> = LazyLock::new(|| {
        let mut random = fastrand::Rng::with_seed(0);
        let half: Vec<i8> = (0..2048).map(|_| (0..4).map(|_| random.i8(-31..=31)).sum()).collect();
        half.iter().flat_map(|value| [*value, -value]).collect()
    });
    let (mut random, normal) = (fastrand::Rng::with_seed(seed), NORMAL.as_slice());
    (0..DIMENSIONS).filter_map(|_| random.choice(normal).copied()).collect()
}
