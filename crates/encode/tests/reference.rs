//! The 8-bit forward pass against the same models in 32-bit floats.
#![cfg(test)]

use std::path::PathBuf;

use lazaret_encode::{Embedder, EncodeError, Hub, Model, Reranker, Suite, Vocabulary};

const QUESTION: &str = "When does the boat depart?";
const UNRELATED: &str = "Bread needs flour, water and salt.";

async fn folder(model: Model) -> PathBuf {
    Hub::from_env().unwrap().fetch(&model, &|_, _| ()).await.unwrap()
}

/// `start` is how the answer's vector begins, and `scores` are the answer's and an unrelated text's.
async fn check(suite: Suite, answer: &str, start: [f32; 12], scores: [f32; 2]) {
    let vocabulary = Vocabulary::default();
    let embedder = Embedder::load(&folder(suite.embedder).await, &vocabulary).unwrap();
    let alone = embedder.embed(&[answer]).unwrap().remove(0);
    assert!(alone.iter().zip(start).all(|(got, want)| (got - want).abs() < 0.008), "{alone:?}");
    let long = "word ".repeat(5000);
    assert_eq!(embedder.embed(&["", answer, UNRELATED, &long]).unwrap()[1], alone);
    assert_eq!(embedder.embed(&[answer; 40]).unwrap(), vec![alone; 40]);

    let reranker = Reranker::load(&folder(suite.reranker).await, &Vocabulary::default()).unwrap();
    let got = reranker.score(QUESTION, &[answer, UNRELATED, "", &long]).unwrap();
    assert!(got.iter().zip(scores).all(|(got, want)| (got - want).abs() < 0.35), "{got:?}");
    assert_eq!(reranker.score(&long, &[answer]).unwrap().len(), 1);

    let sharing = Reranker::load(&folder(suite.reranker).await, &vocabulary).unwrap();
    let texts = [answer, "Ünusual  SPELLINGS: naïve 港 [SEP] 3.5%", &long];
    assert_eq!(sharing.score(QUESTION, &texts), reranker.score(QUESTION, &texts));
}

#[tokio::test]
#[ignore = "needs the English encoders, which it downloads"]
async fn english_encoders_match_their_references() {
    let start =
        [0.033, 0.030, 0.049, 0.044, 0.053, 0.035, -0.007, -0.029, -0.095, -0.001, -0.052, -0.023];
    check(Suite::ENGLISH, "The ferry leaves the harbour at seven.", start, [-4.76, -11.16]).await;
}

#[tokio::test]
#[ignore = "needs the multilingual encoders, which it downloads"]
async fn multilingual_encoders_match_their_references() {
    let start =
        [0.063, -0.002, 0.046, -0.016, 0.004, -0.030, 0.006, 0.024, 0.112, -0.126, 0.037, 0.044];
    check(Suite::MULTILINGUAL, "Паром уходит из гавани в семь.", start, [-1.02, -6.44]).await;
}

#[test]
fn a_folder_without_a_model_is_named_by_its_missing_file() {
    let folder = tempfile::tempdir().unwrap();
    let error = || Embedder::load(folder.path(), &Vocabulary::default()).err().unwrap();
    assert_eq!(error(), EncodeError::Unreadable("tokenizer.json", std::io::ErrorKind::NotFound));
    std::fs::write(folder.path().join("tokenizer.json"), "{}").unwrap();
    assert_eq!(error(), EncodeError::Unsupported("tokenizer.json"));
}

#[test]
fn a_fingerprint_follows_the_weights_and_not_their_folder() {
    let of = |second_half: u8| {
        let folder = tempfile::tempdir().unwrap();
        let weights = [[7; 400_000], [second_half; 400_000]].concat();
        std::fs::write(folder.path().join("model.safetensors"), weights).unwrap();
        lazaret_encode::fingerprint(folder.path()).unwrap()
    };
    assert_eq!(of(1), of(1));
    assert_ne!(of(1), of(2));
}
