//! Times searches over made-up passages, for `bench/cases/scale.py`.
//!
//! `scale PASSAGES WORDS QUESTIONS` fills the store in `LAZARET_HOME` or `LAZARET_DATABASE_URL` if
//! that is not done yet, and prints its measurements as JSON. WORDS has a word a line, the commonest
//! first, and QUESTIONS a question a line.

mod made_up;

use std::error::Error;
use std::io::Write;
use std::time::{Duration, Instant};

use lazaret_engine::find::{EncoderChoice, Patience};
use lazaret_engine::store::{CollectionId, Principal, Seat, cosine};
use lazaret_engine::{Engine, Progress, Settings};
use made_up::{Library, PASSAGES_PER_SOURCE};
use serde_json::{Value, json};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

type Outcome<T> = Result<T, Box<dyn Error>>;

const USER: Principal = Principal::LOCAL;
const RECALL_QUESTIONS: u64 = 20;

fn main() -> Outcome<()> {
    lazaret_engine::worker::serve_if_worker();
    let report = tokio::runtime::Runtime::new()?.block_on(measure())?;
    Ok(writeln!(std::io::stdout(), "{report}")?)
}

async fn open(encoders: EncoderChoice) -> Outcome<Engine> {
    let home = std::env::var("LAZARET_HOME")?.into();
    let database_url = std::env::var("LAZARET_DATABASE_URL").ok().map(Into::into);
    Ok(Engine::open(Settings { home, database_url, encoders, ..Settings::default() }).await?)
}

async fn measure() -> Outcome<Value> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [passages, words, questions] = arguments.as_slice() else {
        return Err("usage: scale PASSAGES WORDS QUESTIONS".into());
    };
    let sources = passages.parse::<usize>()? / PASSAGES_PER_SOURCE;
    let questions = std::fs::read_to_string(questions)?;
    let questions: Vec<_> = questions.lines().collect();

    let engine = open(EncoderChoice::English).await?;
    let library = Library::new(&engine, &std::fs::read_to_string(words)?).await?;
    let all @ [few, rest] = library.fill(sources).await?;
    let words = time_searches(&open(EncoderChoice::Off).await?, &all, &questions).await?;
    let thousandth = time_searches(&engine, &[few], &questions).await?;
    let hybrid = time_searches(&engine, &all, &questions).await?;
    let memory = engine.store().index_memory();

    library.add(rest, sources..sources + 1).await?;
    let after_upload = time_searches(&engine, &all, questions.get(..1).unwrap_or_default()).await?;
    let added = engine.store().files(USER, rest, &[&made_up::name(sources)]).await?;
    let start = Instant::now();
    engine.store().forget(USER, &Vec::from_iter(added.iter().map(|source| source.id))).await?;
    Ok(json!({
        "erase": milliseconds(start.elapsed()),
        "words": words,
        "hybrid": hybrid,
        "thousandth": thousandth,
        "after_upload": after_upload,
        "memory": memory,
        "recall": recall(&engine, &all).await?,
        "thousandth_recall": recall(&engine, &[few]).await?,
    }))
}

/// From naming the collections to having the candidates' text, for each question.
async fn time_searches(
    engine: &Engine,
    collections: &[CollectionId],
    questions: &[&str],
) -> Outcome<Vec<f64>> {
    let (progress, mut times, mut empty) = (Progress::default(), Vec::new(), 0);
    for question in questions {
        let start = Instant::now();
        let scope = engine.scope_with_uploads(USER, collections, &progress).await?;
        let resolving = start.elapsed();
        let found = engine.find(&scope, question, 10, Patience::Quick, &progress).await?;
        if !found.notices.is_empty() {
            return Err(format!("a search was not whole: {:?}", found.notices).into());
        }
        empty += usize::from(found.hits.is_empty());
        times.push(milliseconds(resolving + found.explanation.retrieval));
    }
    // Among few passages, a question may well have no word that any of them has.
    if empty * 20 > questions.len() {
        return Err(format!("{empty} searches found nothing").into());
    }
    Ok(times)
}

/// The shares of the true 10 and 50 nearest vectors that the index finds.
async fn recall(engine: &Engine, collections: &[CollectionId]) -> Outcome<[f64; 2]> {
    let store = engine.store();
    let sources = store.shared_sources(USER, collections).await?;
    let indexes = store.indexes(USER, &sources).await?;
    let expected = vec![PASSAGES_PER_SOURCE; indexes.len()];
    let sketches = store.sketches(USER, engine.embedder(), &indexes, &expected).await?;
    let questions: Vec<_> = (0..RECALL_QUESTIONS).map(|n| made_up::vector(u64::MAX - n)).collect();
    let mut truths = vec![Vec::new(); questions.len()];
    // The sources are in the order of their numbers.
    for position in 0..indexes.len() {
        for (ordinal, vector) in (0..).zip(made_up::vectors(position)) {
            for (question, truth) in questions.iter().zip(&mut truths) {
                truth.push((cosine(question, &vector), Seat { position, ordinal }));
            }
        }
        for truth in &mut truths {
            truth.sort_by(|a, b| b.0.total_cmp(&a.0));
            truth.truncate(50);
        }
    }
    let mut shares = [0.0; 2];
    for (question, truth) in questions.iter().zip(truths) {
        let found = store.cosines(USER, &sketches, question, 50, Vec::new()).await?;
        let is_found = |(_, wanted): &&(f32, Seat)| found.iter().any(|(seat, _)| seat == wanted);
        for (share, depth) in shares.iter_mut().zip([10, 50]) {
            let count = truth.iter().take(depth).filter(is_found).count();
            *share += count as f64 / (depth * questions.len()) as f64;
        }
    }
    Ok(shares)
}

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}
