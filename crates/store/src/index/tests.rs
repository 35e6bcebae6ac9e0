use std::collections::BTreeMap;

use lazaret_read::Format;

use super::listing::FEWEST_KEPT;
use super::vectors::SHORTLIST;
use super::*;
use crate::database::tests::Scratch;
use crate::{
    Admission, CollectionChange, CollectionKind, Manifest, NewAccount, NewFile, NewRevision,
    Origin, Review, Role, Standing, new_revision_id,
};

const OWNER: Principal = Principal::LOCAL;

fn passages(terms: &str, count: usize) -> Vec<NewPassage> {
    vec![NewPassage { terms: terms.into(), wants_vector: true, ..NewPassage::default() }; count]
}

fn file(key: &str, terms: &str, count: usize) -> NewFile {
    let manifest = Manifest {
        origin: Origin::Upload,
        content_type: None,
        added_at: jiff::Timestamp::UNIX_EPOCH,
        content_hash: terms.into(),
        bytes: 0,
        parser_version: 0,
        format: Format::default(),
        pages: None,
        tables: 0,
        hidden: BTreeMap::new(),
        unread: Vec::new(),
        unchecked_pages: Vec::new(),
        refusal: None,
    };
    let (policy, flags, admission) = (String::new(), Vec::new(), Admission::default());
    let revision = NewRevision {
        id: new_revision_id(),
        member: String::new(),
        manifest,
        review: Review { policy, standing: Standing::Clean, flags, admission },
        document: Vec::new(),
        passages: passages(terms, count),
    };
    NewFile { key: key.into(), original: Vec::new(), revisions: vec![revision] }
}

async fn collection(store: &Store, files: Vec<NewFile>) -> CollectionId {
    let id = store.create_collection(OWNER, "files", CollectionKind::Files).await.unwrap();
    store.add_files(OWNER, id, files).await.unwrap();
    id
}

async fn reader_of(store: &Store, collection: CollectionId) -> Principal {
    let (tenant, name, email) = (OWNER.tenant, "reader".into(), "reader@example.org");
    let new =
        NewAccount { tenant, name, email: email.into(), password_hash: None, operator: false };
    let reader = store.create_account(new).await.unwrap().principal();
    store.share(OWNER, collection, email, Role::Reader).await.unwrap();
    reader
}

async fn indexes(store: &Store, who: Principal, collections: &[CollectionId]) -> Vec<Arc<Index>> {
    store.indexes(who, &store.shared_sources(who, collections).await.unwrap()).await.unwrap()
}

fn embedder() -> Embedder {
    Embedder::named("made up")
}

/// `around`, with so much noise.
fn vector(random: &mut fastrand::Rng, around: &[i8], noise: i8) -> Vec<i8> {
    around.iter().map(|it| it + random.i8(-noise..=noise) + random.i8(-noise..=noise)).collect()
}

async fn embed(store: &Store, index: &Arc<Index>, vectors: &[Vec<i8>]) {
    let new = |(values, ordinal): (&Vec<i8>, _)| NewVector {
        index: index.clone(),
        ordinal,
        values: values.clone(),
    };
    let vectors: Vec<_> = vectors.iter().zip(0..).map(new).collect();
    store.add_vectors(OWNER, embedder(), &vectors).await.unwrap();
}

async fn sketches(store: &Store, who: Principal, indexes: &[Arc<Index>]) -> Vec<Arc<Sketches>> {
    let expected: Vec<_> = indexes.iter().map(|index| index.contents.lengths.len()).collect();
    store.sketches(who, embedder(), indexes, &expected).await.unwrap()
}

#[tokio::test]
async fn a_reader_of_a_thousandth_finds_all_of_it_though_the_rest_is_nearer() {
    let Scratch { store, .. } = &Scratch::new().await;
    let (few, many) = (20, 19_980);
    let theirs = collection(store, vec![file("a", "", few)]).await;
    let others = collection(store, vec![file("b", "", many)]).await;
    let reader = reader_of(store, theirs).await;
    let mut random = fastrand::Rng::with_seed(1);
    let question = vector(&mut random, &[0; 16], 30);
    let far: Vec<_> = (0..few).map(|_| vector(&mut random, &[0; 16], 30)).collect();
    let near: Vec<_> = (0..many).map(|_| vector(&mut random, &question, 3)).collect();
    let all = indexes(store, OWNER, &[theirs, others]).await;
    embed(store, &all[0], &far).await;
    embed(store, &all[1], &near).await;
    let everything = sketches(store, OWNER, &all).await;

    let readable = sketches(store, reader, &indexes(store, reader, &[theirs, others]).await).await;
    let found = store.cosines(reader, &readable, &question, 10, Vec::new()).await.unwrap();
    assert_eq!(found.len(), few);
    for (seat, found) in found {
        assert!((found - cosine(&question, &far[seat.ordinal as usize])).abs() < 1e-5);
    }
    let smuggled = store.cosines(reader, &everything, &question, 10, Vec::new()).await.unwrap();
    assert!(smuggled.iter().all(|(seat, _)| seat.position == 0));
}

#[tokio::test]
async fn the_shortlist_holds_the_nearest_and_those_asked_for() {
    let Scratch { store, .. } = &Scratch::new().await;
    let count = 5 * SHORTLIST;
    let all = indexes(store, OWNER, &[collection(store, vec![file("a", "", count)]).await]).await;
    let mut random = fastrand::Rng::with_seed(2);
    let vectors: Vec<_> = (0..count).map(|_| vector(&mut random, &[0; 100], 60)).collect();
    // The first are added twice, as by two replicas, and after a search has seen them.
    embed(store, &all[0], &vectors[..200]).await;
    assert_eq!(sketches(store, OWNER, &all).await[0].ordinals().len(), 200);
    embed(store, &all[0], &vectors).await;
    let sketches = sketches(store, OWNER, &all).await;
    assert_eq!(sketches[0].ordinals().len(), count);

    for _ in 0..3 {
        let question = vector(&mut random, &[0; 100], 60);
        let mut ranked: Vec<_> =
            (0..count as u32).map(|ordinal| Seat { position: 0, ordinal }).collect();
        ranked.sort_by_cached_key(|it| {
            (-1e6 * cosine(&question, &vectors[it.ordinal as usize])) as i64
        });
        let farthest = ranked[count - 1];
        let found = store.cosines(OWNER, &sketches, &question, 50, vec![farthest]).await.unwrap();
        assert_eq!(found.len(), SHORTLIST + 1);
        let is_found = |wanted: &Seat| found.iter().any(|(seat, _)| seat == wanted);
        assert!(ranked[..50].iter().chain([&farthest]).all(is_found));
    }
}

#[tokio::test]
async fn what_is_in_memory_follows_every_change_by_another_replica() {
    let Scratch { store, .. } = &Scratch::new().await;
    let replica = store.clone().with_index_memory(1 << 30);
    let count = MOST_NAMED.max(FEWEST_KEPT) + 5;
    let files = (0..count).map(|number| file(&format!("{number:03}"), "old", 1));
    let id = collection(store, files.collect()).await;
    let reader = reader_of(store, id).await;
    let holders = async |term: &str| {
        let shared = replica.shared_sources(reader, &[id]).await.unwrap();
        assert_eq!(*shared, store.sources(reader, &[id]).await.unwrap());
        let indexes = replica.indexes(reader, &shared).await.unwrap();
        let (words, mut count) = (Vec::from_iter(indexes.iter().map(|index| &index.words)), 0);
        Words::search(&words, &[vec![term.into()]], |_, _, ordinals| count += ordinals.len());
        count
    };
    assert_eq!(holders("old").await, count);
    let sources = replica.shared_sources(reader, &[id]).await.unwrap();
    assert!(Arc::ptr_eq(&sources, &replica.shared_sources(OWNER, &[id]).await.unwrap()));

    store.add_files(OWNER, id, vec![file("000", "new", 1), file("00", "new", 1)]).await.unwrap();
    assert_eq!((holders("new").await, holders("old").await), (2, count - 1));
    let review = Review { standing: Standing::Quarantined, ..sources[1].review.clone() };
    store.renew_review(OWNER, &sources[1], &review, &passages("new", 1)).await.unwrap();
    assert_eq!(holders("new").await, 3);
    store.forget(OWNER, &[sources[1].id]).await.unwrap();
    assert_eq!(holders("new").await, 2);
    let conventions = serde_json::from_str(r#"{"date_order": "day-first"}"#).unwrap();
    assert_ne!(conventions, sources[2].conventions);
    store.settle(OWNER, sources[2].id, conventions).await.unwrap();
    assert_eq!(holders("new").await, 2);
    let change = CollectionChange { local_model_only: Some(true), ..Default::default() };
    store.change_collection(OWNER, id, change).await.unwrap();
    assert_eq!(holders("new").await, 2);
    store.unshare(OWNER, id, reader.user).await.unwrap();
    assert_eq!(holders("old").await, 0);
    assert!(replica.indexes(reader, &sources).await.unwrap().is_empty());
}

#[tokio::test]
async fn memory_stays_in_its_budget_and_a_larger_scope_is_still_searched_whole() {
    let scratch = Scratch::new().await;
    let store = &scratch.store.clone().with_index_memory(5000);
    let files = (0..20).map(|number| file(&number.to_string(), "word", 50));
    let id = collection(store, files.collect()).await;
    for _ in 0..2 {
        assert_eq!(indexes(store, OWNER, &[id]).await.len(), 20);
        assert!((1..=5000).contains(&store.index_memory()));
    }
    store.delete_collection(OWNER, id).await.unwrap();
    assert_eq!(store.index_memory(), 0);
}
