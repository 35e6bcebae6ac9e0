//! How well a text answers a question, judged by reading the two together.

use std::path::Path;

use rayon::prelude::*;

use crate::bert::{Bert, Pooling};
use crate::tokens::{Tokenizer, Vocabulary};
use crate::weights::Weights;
use crate::{EncodeError, kernels};

const MAX_TOKENS: usize = 320;

/// A cross-encoder with one output.
pub struct Reranker {
    tokenizer: Tokenizer,
    bert: Bert,
    pooler: Dense,
    classifier: Dense,
}

/// A dense layer in floats, for the one row that is left at the end.
struct Dense {
    weights: Vec<f32>,
    bias: Vec<f32>,
}

impl Reranker {
    /// Loads the model in `folder`, and its tokenizer unless `vocabulary` holds one.
    pub fn load(folder: &Path, vocabulary: &Vocabulary) -> Result<Self, EncodeError> {
        let (tokenizer, bert) =
            Bert::load_beside(folder, || Tokenizer::load(folder, vocabulary, MAX_TOKENS))?;
        // BERT and RoBERTa have the same head under different names.
        let dense = |bert_name, roberta_name, outputs| {
            Dense::load(&bert.weights, bert_name, bert.width(), outputs)
                .or_else(|_| Dense::load(&bert.weights, roberta_name, bert.width(), outputs))
        };
        let pooler = dense("pooler.dense", "classifier.dense", bert.width())?;
        let classifier = dense("classifier", "classifier.out_proj", 1)?;
        Ok(Self { tokenizer, bert, pooler, classifier })
    }

    /// Each text's logit, on all cores: from about -11 for an unrelated text to 11 for an answer.
    pub fn score(
        &self,
        question: &str,
        texts: &[impl AsRef<str> + Sync],
    ) -> Result<Vec<f32>, EncodeError> {
        let sequences: Vec<_> = texts
            .par_iter()
            .map(|text| self.tokenizer.encode((question, text.as_ref())))
            .collect::<Result<_, _>>()?;
        let rows = self.bert.encode(&sequences, Pooling::First)?;
        let logit = |row: &Vec<f32>| {
            let pooled: Vec<_> = self.pooler.apply(row).map(f32::tanh).collect();
            self.classifier.apply(&pooled).sum()
        };
        Ok(rows.par_iter().map(logit).collect())
    }
}

impl Dense {
    fn load(
        weights: &Weights,
        name: &str,
        inputs: usize,
        outputs: usize,
    ) -> Result<Self, EncodeError> {
        Ok(Self {
            weights: weights.read(&format!("{name}.weight"), inputs)?,
            bias: weights.read(&format!("{name}.bias"), outputs)?,
        })
    }

    fn apply(&self, input: &[f32]) -> impl Iterator<Item = f32> {
        let rows = self.weights.chunks(input.len()).zip(&self.bias);
        rows.map(move |(row, bias)| kernels::dot(row, input) + bias)
    }
}
