//! A dense layer in 8-bit integers, with a scale for each output and for each token.

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix, QuantParams};
use rten_tensor::NdTensorView;

use crate::weights::{BAD_WEIGHTS, Weights};
use crate::{EncodeError, kernels};

/// Few enough rows of 32-bit weights to stay in the processor's cache while they are quantised.
const ROWS_PER_READ: usize = 32;
/// Few enough tokens for their sums to stay in the cache until they are used.
const ROWS_PER_PRODUCT: usize = 64;

pub(crate) struct Linear {
    packed: PackedBMatrix<i8>,
    steps: Vec<f32>,
    bias: Vec<f32>,
}

/// What one thread reuses from product to product.
#[derive(Default)]
pub(crate) struct Scratch {
    gemm: GemmExecutor<u8, i8, i32>,
    sums: Vec<i32>,
    row: Vec<f32>,
}

/// A layer's input: a row of bytes for each token, with the size of its step and its zero.
#[derive(Default)]
pub(crate) struct Rows {
    bytes: Vec<u8>,
    steps: Vec<f32>,
    zeros: Vec<u8>,
}

impl Rows {
    pub fn clear(&mut self) {
        self.steps.clear();
        self.zeros.clear();
    }

    pub fn push(&mut self, row: &[f32]) {
        let start = self.steps.len() * row.len();
        let (_, out) = room(&mut self.bytes, start + row.len()).split_at_mut(start);
        let (step, zero) = kernels::quantise_activations(row, out);
        self.steps.push(step);
        self.zeros.push(zero);
    }

    pub fn set(&mut self, rows: &[f32], width: usize) {
        self.clear();
        rows.chunks(width).for_each(|row| self.push(row));
    }
}

impl Linear {
    /// Loads the named layers, each of `inputs` by `outputs`, side by side as one.
    pub fn load(
        weights: &Weights,
        names: &[String],
        inputs: usize,
        outputs: usize,
    ) -> Result<Self, EncodeError> {
        let gemm = GemmExecutor::<u8, i8, i32>::new();
        // Without VNNI, pairs of products are summed in 16 bits, and larger weights would overflow.
        let limit = if gemm.may_saturate() { 63.0 } else { 127.0 };
        let (mut integers, mut steps, mut bias) = (Vec::new(), Vec::new(), Vec::new());
        for name in names {
            let tensor = weights.tensor(&format!("{name}.weight"), inputs)?;
            if tensor.rows != outputs {
                return Err(BAD_WEIGHTS);
            }
            bias.extend(weights.read(&format!("{name}.bias"), outputs)?);
            let start = integers.len();
            integers.resize(start + outputs * inputs, 0);
            let mut floats = vec![0.0; ROWS_PER_READ * inputs];
            let unfilled = integers.get_mut(start..).unwrap_or_default();
            for (index, rows) in unfilled.chunks_mut(floats.len()).enumerate() {
                floats.truncate(rows.len());
                weights.read_rows(tensor, index * ROWS_PER_READ, &mut floats)?;
                let rows = floats.chunks(inputs).zip(rows.chunks_mut(inputs));
                steps.extend(rows.map(|(row, out)| kernels::quantise_weights(row, limit, out)));
            }
        }
        let matrix = NdTensorView::from_data([steps.len(), inputs], integers.as_slice());
        Ok(Self { packed: gemm.prepack_b(matrix.transposed()), steps, bias })
    }

    /// Gives `take` the layer's row for each row of `input`, in order, while it is in the cache.
    pub fn apply(
        &self,
        input: &Rows,
        Scratch { gemm, sums, row }: &mut Scratch,
        mut take: impl FnMut(&mut [f32]),
    ) -> Result<(), EncodeError> {
        let (inputs, outputs) = (self.packed.rows(), self.packed.cols());
        let row = room(row, outputs);
        let scales = input.steps.chunks(ROWS_PER_PRODUCT).zip(input.zeros.chunks(ROWS_PER_PRODUCT));
        for (bytes, (steps, zeros)) in input.bytes.chunks(ROWS_PER_PRODUCT * inputs).zip(scales) {
            let bytes = bytes.get(..steps.len() * inputs).ok_or(BAD_WEIGHTS)?;
            let sums = room(sums, steps.len() * outputs);
            // Packed here once, or the product would do it again for each block of columns.
            let left = NdTensorView::from_data([steps.len(), inputs], bytes);
            let left = gemm.prepack_a_quantized(left, QuantParams { zero_point: zeros });
            let (left, right) = (left.map_err(|_| BAD_WEIGHTS)?, GemmInputB::Packed(&self.packed));
            gemm.gemm(sums, GemmInputA::Packed(&left), right, GemmOptions::default())
                .map_err(|_| BAD_WEIGHTS)?;
            for (sums, step) in sums.chunks(outputs).zip(steps) {
                kernels::dequantise(sums, *step, &self.steps, &self.bias, row);
                take(row);
            }
        }
        Ok(())
    }
}

/// The first `length` items of a buffer that only grows, so that it is seldom cleared.
pub(crate) fn room<T: Copy + Default>(buffer: &mut Vec<T>, length: usize) -> &mut [T] {
    buffer.resize(length.max(buffer.len()), T::default());
    buffer.split_at_mut(length).0
}
