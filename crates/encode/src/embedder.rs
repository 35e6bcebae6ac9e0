//! Texts as vectors that lie close when the texts mean much the same.

use std::path::Path;

use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

use crate::EncodeError;
use crate::bert::{Bert, Pooling};
use crate::tokens::{Tokenizer, Vocabulary};

/// Sentence encoders are trained on no more than this.
const MAX_TOKENS: usize = 256;
/// More texts than a question brings. They get threads of their own, or questions would queue
/// behind them.
const BULK_TEXTS: usize = 24;

/// A sentence-transformers model with mean pooling.
pub struct Embedder {
    tokenizer: Tokenizer,
    bert: Bert,
}

impl Embedder {
    /// Loads the model in `folder`, and its tokenizer unless `vocabulary` holds one.
    pub fn load(folder: &Path, vocabulary: &Vocabulary) -> Result<Self, EncodeError> {
        let (tokenizer, bert) =
            Bert::load_beside(folder, || Tokenizer::load(folder, vocabulary, MAX_TOKENS))?;
        Ok(Self { tokenizer, bert })
    }

    /// A vector of length 1 for each text's first 256 tokens, on all cores.
    pub fn embed(&self, texts: &[impl AsRef<str>]) -> Result<Vec<Vec<f32>>, EncodeError> {
        let texts: Vec<_> = texts.iter().map(AsRef::as_ref).collect();
        match (texts.len() > BULK_TEXTS).then(|| ThreadPoolBuilder::new().build()) {
            Some(Ok(pool)) => pool.install(|| self.vectors(&texts)),
            _ => self.vectors(&texts),
        }
    }

    fn vectors(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, EncodeError> {
        let sequences: Vec<_> =
            texts.par_iter().map(|text| self.tokenizer.encode(*text)).collect::<Result<_, _>>()?;
        let mut vectors = self.bert.encode(&sequences, Pooling::Mean)?;
        for vector in &mut vectors {
            let length = vector.iter().map(|value| value * value).sum::<f32>().sqrt();
            vector.iter_mut().for_each(|value| *value /= length.max(f32::MIN_POSITIVE));
        }
        Ok(vectors)
    }
}
