//! A dense layer in 8-bit integers, with a scale for each output and for each token.

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix, QuantParams};
use rten_tensor::NdTensorView;

use crate::weights::{BAD_WEIGHTS, Weights};
use crate::{EncodeError, kernels};

/// Few enough rows of 32-bit weights to stay in the processor's cache while they are quantised.
const ROWS_PER_READ: usize = 32;

pub(crate) struct Linear {
    packed: PackedBMatrix<i8>,
    steps: Vec<f32>,
    bias: Vec<f32>,
}

/// What one thread reuses from product to product.
#[derive(Default)]
pub(crate) struct Scratch {
    gemm: GemmExecutor<u8, i8, i32>,
    bytes: Vec<u8>,
    steps: Vec<f32>,
    zeros: Vec<u8>,
    sums: Vec<i32>,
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

    /// Replaces `output` with the layer's row for each row of `input`.
    pub fn apply(
        &self,
        input: &[f32],
        output: &mut Vec<f32>,
        scratch: &mut Scratch,
    ) -> Result<(), EncodeError> {
        let Scratch { gemm, bytes, steps, zeros, sums } = scratch;
        let (inputs, outputs) = (self.packed.rows(), self.packed.cols());
        let tokens = input.len() / inputs;
        let bytes = room(bytes, input.len());
        steps.clear();
        zeros.clear();
        for (row, out) in input.chunks(inputs).zip(bytes.chunks_mut(inputs)) {
            let (step, zero) = kernels::quantise_activations(row, out);
            steps.push(step);
            zeros.push(zero);
        }
        let sums = room(sums, tokens * outputs);
        // Packed here once, or the product would do it again for each block of columns.
        let left = NdTensorView::from_data([tokens, inputs], &*bytes);
        let left = gemm.prepack_a_quantized(left, QuantParams { zero_point: zeros });
        let (left, right) = (left.map_err(|_| BAD_WEIGHTS)?, GemmInputB::Packed(&self.packed));
        gemm.gemm(sums, GemmInputA::Packed(&left), right, GemmOptions::default())
            .map_err(|_| BAD_WEIGHTS)?;
        output.resize(sums.len(), 0.0);
        for ((sums, step), out) in sums.chunks(outputs).zip(steps).zip(output.chunks_mut(outputs)) {
            kernels::dequantise(sums, *step, &self.steps, &self.bias, out);
        }
        Ok(())
    }
}

/// The first `length` items of a buffer that only grows, so that it is seldom cleared.
pub(crate) fn room<T: Copy + Default>(buffer: &mut Vec<T>, length: usize) -> &mut [T] {
    buffer.resize(length.max(buffer.len()), T::default());
    buffer.split_at_mut(length).0
}
