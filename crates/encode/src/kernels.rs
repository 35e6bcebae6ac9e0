//! The steps between matrix products, each on one token's row.

use rten_simd::ops::{BitOps, NumOps};
use rten_simd::{Isa, Simd, SimdOp, SimdUnaryOp};
use rten_vecmath::{Exp, MinMax, Normalize, NormalizeOptions, Sum, SumSquareSub};

/// Adding this leaves a small float's nearest integer in its low bits. Unlike a cast, which
/// saturates, that vectorises.
const ROUNDER: f32 = 12_582_912.0;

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

/// Softmax short of its division: each row of `scores` is left to be divided by its total.
pub(crate) fn exponentiate(scores: &mut [f32], columns: usize, totals: &mut Vec<f32>) {
    Exponentiate { scores, columns, totals }.dispatch();
}

struct Exponentiate<'a> {
    scores: &'a mut [f32],
    columns: usize,
    totals: &'a mut Vec<f32>,
}

impl SimdOp for Exponentiate<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) {
        let ops = isa.f32();
        self.totals.clear();
        for row in self.scores.chunks_mut(self.columns) {
            let lowest = ops.splat(f32::MIN);
            let (tail, mask) = ops.load_pad(row.chunks_exact(ops.len()).remainder());
            let mut max = ops.select(tail, lowest, mask);
            for lanes in row.chunks_exact(ops.len()) {
                max = ops.max(max, ops.load(lanes));
            }
            let max = max.to_array().into_iter().fold(f32::MIN, |a, b| if a > b { a } else { b });
            let max = ops.splat(max);
            let tail = ops.select(Exp::apply(isa, ops.sub(tail, max)), ops.zero(), mask);
            let mut total = tail;
            let mut chunks = row.chunks_exact_mut(ops.len());
            for lanes in &mut chunks {
                let powers = Exp::apply(isa, ops.sub(ops.load(lanes), max));
                total = ops.add(total, powers);
                ops.store(powers, lanes);
            }
            let rest = chunks.into_remainder();
            rest.iter_mut().zip(tail.to_array()).for_each(|(out, power)| *out = power);
            self.totals.push(ops.sum(total));
        }
    }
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
    fn exponentiated_rows_are_a_softmax_at_any_length() {
        for columns in [1, 7, 16, 37] {
            let logits: Vec<_> = (0..columns).map(|index| (index * 7 % 11) as f32).collect();
            let sum: f32 = logits.iter().map(|logit| logit.exp()).sum();
            // So far below zero that they would all vanish without the row's maximum taken off.
            let mut scores: Vec<_> = logits.iter().map(|logit| logit - 500.0).collect();
            let mut totals = Vec::new();
            exponentiate(&mut scores, columns, &mut totals);
            for (score, logit) in scores.iter().zip(logits) {
                assert!((score / totals[0] - logit.exp() / sum).abs() < 1e-5);
            }
        }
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
