//! The steps between matrix products, each on one token's row.

use rten_simd::ops::{BitOps, IntOps, NumOps};
use rten_simd::{Isa, Simd, SimdOp, SimdUnaryOp};
use rten_vecmath::{MinMax, Normalize, NormalizeOptions, Sum, SumSquareSub};

/// Adding this leaves a small float's nearest integer in its low bits. Unlike a cast, which
/// saturates, that vectorises.
const ROUNDER: f32 = 12_582_912.0;

/// Attention weights are kept within so many halvings of 1, clear of the slow, tiny floats.
const MOST_HALVINGS: f32 = 100.0;

/// Compiles a plain loop for the widest vector instructions that the processor has.
struct Widest<F>(F);

impl<T, F: FnOnce() -> T> SimdOp for Widest<F> {
    type Output = T;

    #[inline(always)]
    fn eval<I: Isa>(self, _: I) -> T {
        (self.0)()
    }
}

/// Writes a row of weights as integers within `±limit`, and returns the size of one step.
pub(crate) fn quantise_weights(row: &[f32], limit: f32, out: &mut [i8]) -> f32 {
    let (min, max) = MinMax::new(row).dispatch();
    let step = (max.max(-min) / limit).max(f32::MIN_POSITIVE);
    let inverse = step.recip();
    Widest(
        #[inline(always)]
        move || {
            for (out, value) in out.iter_mut().zip(row) {
                *out = (value * inverse + ROUNDER).to_bits() as i8;
            }
        },
    )
    .dispatch();
    step
}

/// Writes a row of activations as bytes, and returns the size of one step and the byte for zero.
pub(crate) fn quantise_activations(row: &[f32], out: &mut [u8]) -> (f32, u8) {
    let (min, max) = MinMax::new(row).dispatch();
    let (min, max) = (min.min(0.0), max.max(0.0));
    // One step is spare, since rounding the zero can move the largest value up by a half.
    let step = ((max - min) / 254.0).max(f32::MIN_POSITIVE);
    let inverse = step.recip();
    let zero = (-min * inverse).ceil();
    Widest(
        #[inline(always)]
        move || {
            for (out, value) in out.iter_mut().zip(row) {
                *out = (value * inverse + (zero + ROUNDER)).to_bits() as u8;
            }
        },
    )
    .dispatch();
    (step, zero as u8)
}

/// Turns a row of integer products back into floats, and adds the bias.
pub(crate) fn dequantise(sums: &[i32], step: f32, steps: &[f32], bias: &[f32], out: &mut [f32]) {
    Widest(
        #[inline(always)]
        move || {
            for (((out, sum), column_step), bias) in out.iter_mut().zip(sums).zip(steps).zip(bias) {
                *out = *sum as f32 * (step * column_step) + bias;
            }
        },
    )
    .dispatch();
}

/// Softmax in base 2, short of its division: each row is left to be divided by its total.
pub(crate) fn exponentiate(scores: &mut [f32], columns: usize, totals: &mut Vec<f32>) {
    let (min, mut max) = MinMax::new(scores).dispatch();
    // One maximum nearly always serves all rows, which saves finding that of each.
    if max - min > MOST_HALVINGS {
        for row in scores.chunks_mut(columns) {
            let (_, highest) = MinMax::new(row).dispatch();
            row.iter_mut().for_each(|score| *score -= highest);
        }
        max = 0.0;
    }
    PowerOfTwo { less: max }.map_mut(scores);
    totals.clear();
    RowTotals { rows: scores, columns, totals }.dispatch();
}

/// `2^(x - less)` for `x` up to `less`, to one part in 10,000.
struct PowerOfTwo {
    less: f32,
}

impl SimdUnaryOp<f32> for PowerOfTwo {
    #[inline(always)]
    fn eval<I: Isa>(&self, isa: I, x: I::F32) -> I::F32 {
        const FRACTION: [f32; 4] = [0.999_928_06, 0.693_261_1, 0.242_611_2, 0.055_171_32];
        let (ops, integers) = (isa.f32(), isa.i32());
        let x = ops.max(ops.sub(x, ops.splat(self.less)), ops.splat(-MOST_HALVINGS));
        let whole = ops.add(x, ops.splat(ROUNDER));
        let power = polynomial(isa, ops.sub(x, ops.sub(whole, ops.splat(ROUNDER))), FRACTION);
        let exponent = integers.shift_left::<23>(whole.reinterpret_cast());
        integers.add(power.reinterpret_cast(), exponent).reinterpret_cast()
    }
}

struct RowTotals<'a> {
    rows: &'a [f32],
    columns: usize,
    totals: &'a mut Vec<f32>,
}

impl SimdOp for RowTotals<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) {
        let ops = isa.f32();
        for row in self.rows.chunks(self.columns) {
            let whole = row.chunks_exact(ops.len());
            let (mut total, _) = ops.load_pad(whole.remainder());
            for lanes in whole {
                total = ops.add(total, ops.load(lanes));
            }
            self.totals.push(ops.sum(total));
        }
    }
}

/// GELU to within 0.0003, far less than the step that its result is rounded to, without the
/// division and the exponential of the exact one.
pub(crate) fn gelu(row: &mut [f32]) {
    Gelu.map_mut(row);
}

struct Gelu;

impl SimdUnaryOp<f32> for Gelu {
    #[inline(always)]
    fn eval<I: Isa>(&self, isa: I, x: I::F32) -> I::F32 {
        /// A minimax fit of `(Φ(x) - 1/2) / x` in `x²`, which gives `Φ(-4) = 0` and `Φ(4) = 1`.
        const NORMAL: [f32; 7] = [
            0.397_870_3,
            -6.455_443e-2,
            8.763_694e-3,
            -8.121_881e-4,
            4.776_395e-5,
            -1.588_830_9e-6,
            2.258_829_2e-8,
        ];
        let ops = isa.f32();
        let near = ops.clamp(x, ops.splat(-4.0), ops.splat(4.0));
        let slope = polynomial(isa, ops.mul(near, near), NORMAL);
        ops.mul(x, ops.mul_add(near, slope, ops.splat(0.5)))
    }
}

/// `coefficients` start with the constant.
#[inline(always)]
fn polynomial<I: Isa, const N: usize>(isa: I, x: I::F32, coefficients: [f32; N]) -> I::F32 {
    let ops = isa.f32();
    let mut falling = coefficients.into_iter().rev();
    let mut sum = ops.splat(falling.next().unwrap_or(0.0));
    for coefficient in falling {
        sum = ops.mul_add(sum, x, ops.splat(coefficient));
    }
    sum
}

pub(crate) fn add(row: &mut [f32], other: &[f32]) {
    Widest(
        #[inline(always)]
        move || {
            for (value, other) in row.iter_mut().zip(other) {
                *value += other;
            }
        },
    )
    .dispatch();
}

pub(crate) fn dot(one: &[f32], other: &[f32]) -> f32 {
    // Separate sums, since floats added in one order cannot be added side by side.
    let mut sums = [0.0; 16];
    for (one, other) in one.chunks(sums.len()).zip(other.chunks(sums.len())) {
        sums.iter_mut().zip(one).zip(other).for_each(|((sum, one), other)| *sum += one * other);
    }
    sums.iter().sum()
}

pub(crate) fn layer_norm(row: &mut [f32], scale: &[f32], bias: &[f32], epsilon: f32) {
    let mean = Sum::new(row).dispatch() / row.len() as f32;
    let variance = SumSquareSub::new(row, mean).dispatch() / row.len() as f32;
    let options = NormalizeOptions {
        pre_scale_bias: mean,
        scale: (variance + epsilon).sqrt().recip(),
        element_scale: Some(scale),
        bias: 0.0,
        element_bias: Some(bias),
    };
    Normalize::new_mut(row, options).dispatch();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exponentiated_rows_are_a_softmax_at_any_length_and_any_distance_apart() {
        for (columns, apart) in [(1, 0.0), (7, 80.0), (16, 500.0), (37, 3.0), (37, 200.0)] {
            let logits: Vec<_> = (0..columns).map(|index| (index * 7 % 11) as f32 * 0.7).collect();
            let sum: f32 = logits.iter().map(|logit| logit.exp2()).sum();
            let row = |offset: f32| logits.iter().map(move |logit| logit - offset);
            let mut scores: Vec<_> = row(500.0).chain(row(500.0 + apart)).collect();
            let mut totals = Vec::new();
            exponentiate(&mut scores, columns, &mut totals);
            for (index, (score, logit)) in scores.iter().zip(logits.iter().cycle()).enumerate() {
                let share = score / totals[index / columns];
                assert!((share * sum / logit.exp2() - 1.0).abs() < 3e-4, "{columns}, {apart}");
            }
        }
    }

    #[test]
    fn gelu_is_close_to_the_exact_one() {
        let mut near: Vec<_> = (-5000..5000).map(|step| step as f32 / 100.0).collect();
        let mut exact = near.clone();
        gelu(&mut near);
        rten_vecmath::Gelu {}.map_mut(&mut exact);
        let worst = near.iter().zip(exact).map(|(near, exact)| (near - exact).abs());
        assert!(worst.fold(0.0, f32::max) < 3e-4);
    }

    #[test]
    fn quantised_activations_stay_within_half_a_step() {
        let rows: [&[f32]; 5] =
            [&[0.0; 3], &[1.0, 2.0, 3.0], &[-1.0, -7.5], &[-0.17, 40.0, 0.0], &[-3.3, 0.001, 3.3]];
        for row in rows {
            let mut bytes = vec![0; row.len()];
            let (step, zero) = quantise_activations(row, &mut bytes);
            for (byte, value) in bytes.iter().zip(row) {
                let restored = (f32::from(*byte) - f32::from(zero)) * step;
                assert!((restored - value).abs() <= step * 0.501, "{row:?}");
            }
        }
    }
}
