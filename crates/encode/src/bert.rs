//! The BERT forward pass. Nothing is padded: a batch is its sequences' rows, one after another.

use std::path::Path;

use rayon::prelude::*;
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions};
use rten_simd::SimdUnaryOp;
use rten_tensor::{Matrix, NdTensorView};
use rten_vecmath::Gelu;
use serde::Deserialize;

use crate::catalogue::CONFIG;
use crate::linear::{self, Linear, room};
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
    gemm: GemmExecutor,
    query_key_value: Vec<f32>,
    scores: Vec<f32>,
    totals: Vec<f32>,
    head: Vec<f32>,
    context: Vec<f32>,
    wide: Vec<f32>,
    update: Vec<f32>,
}

impl Bert {
    pub fn load(folder: &Path) -> Result<Self, EncodeError> {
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
        let width = self.width();
        let mut state = Vec::new();
        for sequence in batch {
            state.extend(self.embed(sequence)?);
        }
        for (index, layer) in self.layers.iter().enumerate() {
            layer.query_key_value.apply(
                &state,
                &mut scratch.query_key_value,
                &mut scratch.linear,
            )?;
            // Only the first token's row is read after the last layer, so the others end here.
            let first_only = pooling == Pooling::First && index + 1 == self.layers.len();
            if first_only {
                let firsts = split(&state, batch, width).flat_map(|rows| rows.iter().take(width));
                state = firsts.copied().collect();
            }
            self.attend(batch, first_only, scratch)?;
            let Scratch { linear, context, wide, update, .. } = scratch;
            layer.attended.apply(context, update, linear)?;
            layer.attended_norm.add_and_apply(&mut state, update);
            layer.widen.apply(&state, wide, linear)?;
            match self.config.hidden_act {
                Activation::Gelu => Gelu {}.map_mut(wide),
            }
            layer.narrow.apply(wide, update, linear)?;
            layer.output_norm.add_and_apply(&mut state, update);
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
        self.norm.add_and_apply(&mut rows, &words);
        Ok(rows)
    }

    /// Self-attention within each sequence, from `scratch.query_key_value` to `scratch.context`.
    fn attend(
        &self,
        batch: &[Sequence],
        first_only: bool,
        scratch: &mut Scratch,
    ) -> Result<(), EncodeError> {
        let Scratch { gemm, query_key_value, scores, totals, head, context, .. } = scratch;
        let (width, heads) = (self.width(), self.config.num_attention_heads);
        let head_width = width / heads;
        context.clear();
        for rows in split(query_key_value, batch, 3 * width) {
            let tokens = rows.len() / (3 * width);
            let queries = if first_only { 1 } else { tokens };
            let parts = NdTensorView::from_data([tokens, 3, heads, head_width], rows);
            let start = context.len();
            context.resize(start + queries * width, 0.0);
            for index in 0..heads {
                let scores = room(scores, queries * tokens);
                let query = parts.slice((..queries, 0, index));
                let key = parts.slice((.., 1, index));
                product(gemm, query, key.transposed(), (head_width as f32).sqrt().recip(), scores)?;
                kernels::exponentiate(scores, tokens, totals);
                let head = room(head, queries * head_width);
                let weights = NdTensorView::from_data([queries, tokens], &*scores);
                product(gemm, weights, parts.slice((.., 2, index)), 1.0, head)?;
                let columns = context.get_mut(start + index * head_width..).unwrap_or_default();
                let rows = head.chunks(head_width).zip(&*totals);
                for (out, (row, total)) in columns.chunks_mut(width).zip(rows) {
                    let share = total.recip();
                    out.iter_mut().zip(row).for_each(|(out, value)| *out = value * share);
                }
            }
        }
        Ok(())
    }
}

fn product(
    gemm: &GemmExecutor,
    left: Matrix,
    right: Matrix,
    factor: f32,
    out: &mut [f32],
) -> Result<(), EncodeError> {
    let options = GemmOptions { alpha: factor, ..Default::default() };
    gemm.gemm(out, GemmInputA::Unpacked(left), GemmInputB::Unpacked(right), options)
        .map_err(|_| BAD_WEIGHTS)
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

    fn add_and_apply(&self, rows: &mut [f32], update: &[f32]) {
        let width = self.scale.len();
        for (row, update) in rows.chunks_mut(width).zip(update.chunks(width)) {
            kernels::add(row, update);
            kernels::layer_norm(row, &self.scale, &self.bias, self.epsilon);
        }
    }
}
