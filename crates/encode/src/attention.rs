//! Self-attention within one sequence, in floats.

use std::f32::consts::LOG2_E;

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions};
use rten_tensor::{Layout, Matrix, NdTensorView};

use crate::linear::room;
use crate::weights::BAD_WEIGHTS;
use crate::{EncodeError, kernels};

/// The buffers that one thread reuses from sequence to sequence.
#[derive(Default)]
pub(crate) struct Attention {
    gemm: GemmExecutor,
    scores: Vec<f32>,
    totals: Vec<f32>,
    head: Vec<f32>,
    context: Vec<f32>,
}

impl Attention {
    /// The context of each of the first `queries` tokens. The axes of `parts` are the token; the
    /// query, key and value; the head; and the head's own.
    pub fn apply(
        &mut self,
        parts: NdTensorView<f32, 4>,
        queries: usize,
    ) -> Result<&[f32], EncodeError> {
        let Self { gemm, scores, totals, head, context } = self;
        let [tokens, _, heads, head_width] = parts.shape();
        let width = heads * head_width;
        let scale = LOG2_E / (head_width as f32).sqrt();
        let scores = room(scores, queries * tokens);
        let head = room(head, queries * head_width);
        let context = room(context, queries * width);
        for index in 0..heads {
            let (query, key) = (parts.slice((..queries, 0, index)), parts.slice((.., 1, index)));
            product(gemm, query, key.transposed(), scale, scores)?;
            kernels::exponentiate(scores, tokens, totals);
            let weights = NdTensorView::from_data([queries, tokens], &*scores);
            product(gemm, weights, parts.slice((.., 2, index)), 1.0, head)?;
            let columns = context.get_mut(index * head_width..).unwrap_or_default();
            let rows = head.chunks(head_width).zip(&*totals);
            for (out, (row, total)) in columns.chunks_mut(width).zip(rows) {
                let share = total.recip();
                out.iter_mut().zip(row).for_each(|(out, value)| *out = value * share);
            }
        }
        Ok(context)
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
