//! The BERT forward pass. Nothing is padded: a batch is its sequences' rows, one after another.

use std::path::Path;

use rayon::prelude::*;
use rten_tensor::NdTensorView;
use serde::Deserialize;

use crate::attention::Attention;
use crate::catalogue::CONFIG;
use crate::linear::{self, Linear, Rows};
use crate::tokens::Sequence;
use crate::weights::{BAD_WEIGHTS, Tensor, Weights};
use crate::{EncodeError, kernels};

/// Short sequences are run together up to this many tokens: enough to pay for reading the weights,
/// and few enough for the rows to stay in the processor's cache.
const BATCH_TOKENS: usize = 128;

#[derive(Deserialize)]
struct Config {
    model_type: Family,
    hidden_act: Activation,
    hidden_size: usize,
    intermediate_size: usize,
    num_attention_heads: usize,
    num_hidden_layers: usize,
    layer_norm_eps: f32,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Family {
    Bert,
    XlmRoberta,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Activation {
    Gelu,
}

/// How a sequence's rows become one.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Pooling {
    Mean,
    First,
}

pub(crate) struct Bert {
    config: Config,
    pub weights: Weights,
    /// The vocabulary is half of a model or more, and a text uses little of it. It stays on disk.
    words: Tensor,
    positions: Tensor,
    segments: Vec<f32>,
    norm: Norm,
    layers: Vec<Layer>,
}

struct Layer {
    query_key_value: Linear,
    attended: Linear,
    attended_norm: Norm,
    widen: Linear,
    narrow: Linear,
    output_norm: Norm,
}

struct Norm {
    scale: Vec<f32>,
    bias: Vec<f32>,
    epsilon: f32,
}

/// What one thread reuses from batch to batch.
#[derive(Default)]
struct Scratch {
    linear: linear::Scratch,
    attention: Attention,
    query_key_value: Vec<f32>,
    input: Rows,
    wide: Rows,
}

impl Bert {
    /// Loads the weights on all cores, while this thread does `other`, which may have to wait.
    pub fn load_beside<T>(
        folder: &Path,
        other: impl FnOnce() -> Result<T, EncodeError>,
    ) -> Result<(T, Self), EncodeError> {
        let mut bert = Err(BAD_WEIGHTS);
        let other = rayon::in_place_scope(|scope| {
            scope.spawn(|_| bert = Self::load(folder));
            other()
        });
        Ok((other?, bert?))
    }

    fn load(folder: &Path) -> Result<Self, EncodeError> {
        let config = Config::load(folder)?;
        let weights = Weights::open(folder)?;
        let width = config.hidden_size;
        let layers = (0..config.num_hidden_layers).into_par_iter();
        Ok(Self {
            words: weights.tensor("embeddings.word_embeddings.weight", width)?,
            positions: weights.tensor("embeddings.position_embeddings.weight", width)?,
            segments: weights.read("embeddings.token_type_embeddings.weight", width)?,
            norm: Norm::load(&weights, "embeddings.LayerNorm", &config)?,
            layers: layers
                .map(|index| Layer::load(&weights, index, &config))
                .collect::<Result<_, _>>()?,
            config,
            weights,
        })
    }

    /// The length of a token's row.
    pub fn width(&self) -> usize {
        self.config.hidden_size
    }

    /// One row for each sequence, on all cores. No row depends on the other sequences.
    pub fn encode(
        &self,
        sequences: &[Sequence],
        pooling: Pooling,
    ) -> Result<Vec<Vec<f32>>, EncodeError> {
        let mut tokens = sequences.first().map_or(0, |first| first.ids.len());
        let batches = sequences.chunk_by(|_, next| {
            let fits = tokens + next.ids.len() <= BATCH_TOKENS;
            tokens = next.ids.len() + if fits { tokens } else { 0 };
            fits
        });
        let rows: Vec<_> = batches
            .collect::<Vec<_>>()
            .into_par_iter()
            .map_init(Scratch::default, |scratch, batch| self.forward(batch, pooling, scratch))
            .collect::<Result<_, _>>()?;
        Ok(rows.into_iter().flatten().collect())
    }

    fn forward(
        &self,
        batch: &[Sequence],
        pooling: Pooling,
        scratch: &mut Scratch,
    ) -> Result<Vec<Vec<f32>>, EncodeError> {
        let Scratch { linear, attention, query_key_value, input, wide } = scratch;
        let (width, heads) = (self.width(), self.config.num_attention_heads);
        let mut state = Vec::new();
        for sequence in batch {
            state.extend(self.embed(sequence)?);
        }
        for (index, layer) in self.layers.iter().enumerate() {
            query_key_value.clear();
            input.set(&state, width);
            layer.query_key_value.apply(input, linear, |row| query_key_value.extend(&*row))?;
            // Only the first token's row is read after the last layer, so the others end here.
            let first_only = pooling == Pooling::First && index + 1 == self.layers.len();
            if first_only {
                let firsts = split(&state, batch, width).flat_map(|rows| rows.iter().take(width));
                state = firsts.copied().collect();
            }

            input.clear();
            for rows in split(query_key_value, batch, 3 * width) {
                let tokens = rows.len() / (3 * width);
                let parts = NdTensorView::from_data([tokens, 3, heads, width / heads], rows);
                let context = attention.apply(parts, if first_only { 1 } else { tokens })?;
                context.chunks(width).for_each(|row| input.push(row));
            }
            layer.attended.apply(input, linear, layer.attended_norm.adding_to(&mut state))?;

            wide.clear();
            input.set(&state, width);
            layer.widen.apply(input, linear, |row| {
                match self.config.hidden_act {
                    Activation::Gelu => kernels::gelu(row),
                }
                wide.push(row);
            })?;
            layer.narrow.apply(wide, linear, layer.output_norm.adding_to(&mut state))?;
        }
        Ok(match pooling {
            Pooling::First => state.chunks(width).map(<[f32]>::to_vec).collect(),
            Pooling::Mean => split(&state, batch, width).map(|rows| mean(rows, width)).collect(),
        })
    }

    fn embed(&self, sequence: &Sequence) -> Result<Vec<f32>, EncodeError> {
        let width = self.width();
        let first_position = match self.config.model_type {
            Family::Bert => 0,
            Family::XlmRoberta => 2,
        };
        let mut rows = vec![0.0; sequence.ids.len() * width];
        self.weights.read_rows(self.positions, first_position, &mut rows)?;
        let mut words = vec![0.0; rows.len()];
        for (index, (word, id)) in words.chunks_mut(width).zip(&sequence.ids).enumerate() {
            self.weights.read_rows(self.words, *id as usize, word)?;
            let segment = sequence.segments.get(index).copied().unwrap_or(0);
            let segment = self.segments.chunks(width).cycle().nth(segment.into());
            kernels::add(word, segment.unwrap_or_default());
        }
        words.chunks_mut(width).for_each(self.norm.adding_to(&mut rows));
        Ok(rows)
    }
}

/// Each sequence's part of a batch's rows.
fn split<'a>(
    mut rows: &'a [f32],
    batch: &'a [Sequence],
    width: usize,
) -> impl Iterator<Item = &'a [f32]> {
    batch.iter().filter_map(move |sequence| rows.split_off(..sequence.ids.len() * width))
}

fn mean(rows: &[f32], width: usize) -> Vec<f32> {
    let mut sum = vec![0.0; width];
    rows.chunks(width).for_each(|row| kernels::add(&mut sum, row));
    sum.iter().map(|value| value / (rows.len() / width) as f32).collect()
}

impl Config {
    fn load(folder: &Path) -> Result<Self, EncodeError> {
        let json = std::fs::read(folder.join(CONFIG))
            .map_err(|error| EncodeError::Unreadable(CONFIG, error.kind()))?;
        serde_json::from_slice(&json)
            .ok()
            .filter(|config: &Self| {
                config.hidden_size > 0
                    && config.num_hidden_layers > 0
                    && config.hidden_size.is_multiple_of(config.num_attention_heads)
            })
            .ok_or(EncodeError::Unsupported(CONFIG))
    }
}

impl Layer {
    fn load(weights: &Weights, index: usize, config: &Config) -> Result<Self, EncodeError> {
        let (width, wide) = (config.hidden_size, config.intermediate_size);
        let name = |part: &str| format!("encoder.layer.{index}.{part}");
        let linear = |part, inputs, outputs| Linear::load(weights, &[name(part)], inputs, outputs);
        let attention =
            ["query", "key", "value"].map(|part| name(&format!("attention.self.{part}")));
        Ok(Self {
            query_key_value: Linear::load(weights, &attention, width, width)?,
            attended: linear("attention.output.dense", width, width)?,
            attended_norm: Norm::load(weights, &name("attention.output.LayerNorm"), config)?,
            widen: linear("intermediate.dense", width, wide)?,
            narrow: linear("output.dense", wide, width)?,
            output_norm: Norm::load(weights, &name("output.LayerNorm"), config)?,
        })
    }
}

impl Norm {
    fn load(weights: &Weights, name: &str, config: &Config) -> Result<Self, EncodeError> {
        Ok(Self {
            scale: weights.read(&format!("{name}.weight"), config.hidden_size)?,
            bias: weights.read(&format!("{name}.bias"), config.hidden_size)?,
            epsilon: config.layer_norm_eps,
        })
    }

    /// Each call adds its update to the next of `rows`, and normalises that row.
    fn adding_to(&self, rows: &mut [f32]) -> impl FnMut(&mut [f32]) {
        let mut rows = rows.chunks_mut(self.scale.len());
        move |update| {
            let row = rows.next().unwrap_or_default();
            kernels::add(row, update);
            kernels::layer_norm(row, &self.scale, &self.bias, self.epsilon);
        }
    }
}
