//! Vectors at two bits a dimension: few enough bytes to compare a question with all in its scope.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use rayon::prelude::*;

use super::cache::Cached;
use super::{Embedder, Seat};
use crate::IndexId;

/// A block is this many 16-bit lanes of as many two-bit levels, which suits any processor's SIMD.
const LANES: usize = 8;
const BLOCK_DIMENSIONS: usize = LANES * LANES;
const BLOCK_BYTES: usize = LANES * 2;
/// A scope of more indexes than this is scanned on several cores.
const INDEXES_PER_TASK: usize = 512;

/// The sketches of the vectors that one embedder has made for one index.
pub struct Sketches {
    pub(super) index: IndexId,
    pub(super) embedder: Embedder,
    pub(super) ordinals: Vec<u32>,
    /// One sketch after another.
    pub(super) codes: Vec<u8>,
}

impl Sketches {
    pub(super) fn empty(index: IndexId, embedder: Embedder) -> Self {
        Self { index, embedder, ordinals: Vec::new(), codes: Vec::new() }
    }

    /// The passages that have a vector, in no order.
    pub fn ordinals(&self) -> &[u32] {
        &self.ordinals
    }
}

impl Cached for Sketches {
    fn bytes(&self) -> usize {
        size_of_val(self.ordinals()) + self.codes.capacity()
    }
}

/// Each value as one of four levels, which meet at zero and one standard deviation either side.
pub(super) fn sketch(vector: &[i8]) -> impl Iterator<Item = u8> {
    let squares: f32 = vector.iter().map(|value| f32::from(*value).powi(2)).sum();
    let deviation = (squares / vector.len() as f32).sqrt();
    let level = move |value: i8| {
        [-deviation, 0.0, deviation].iter().filter(|bound| f32::from(value) >= **bound).count()
    };
    vector.chunks(BLOCK_DIMENSIONS).flat_map(move |block| {
        let mut lanes = [0_u16; LANES];
        for (row, values) in block.chunks(LANES).enumerate() {
            for (lane, value) in lanes.iter_mut().zip(values) {
                *lane |= (level(*value) as u16) << (2 * row);
            }
        }
        lanes.into_iter().flat_map(u16::to_le_bytes)
    })
}

/// The `most` passages whose sketches are nearest to `question`. The earlier wins a tie.
pub(super) fn nearest(all: &[Arc<Sketches>], question: &[i8], most: usize) -> Vec<Seat> {
    let mut question: Vec<_> = question.iter().copied().map(i16::from).collect();
    question.resize(question.len().max(1).next_multiple_of(BLOCK_DIMENSIONS), 0);
    let question = question.as_chunks::<LANES>().0.as_chunks::<LANES>().0;
    let tasks = all.par_chunks(INDEXES_PER_TASK).enumerate();
    let mut best: Vec<_> = tasks
        .flat_map_iter(|(task, some)| scan(some, task * INDEXES_PER_TASK, question, most))
        .collect();
    best.sort_unstable();
    best.into_iter().take(most).map(|(_, seat)| seat).collect()
}

/// The `most` nearest in `some`, whose positions start at `first`.
fn scan(
    some: &[Arc<Sketches>],
    first: usize,
    question: &[[[i16; LANES]; LANES]],
    most: usize,
) -> BinaryHeap<(Reverse<i32>, Seat)> {
    let (mut kept, mut least) = (BinaryHeap::new(), i32::MIN);
    for (sketches, position) in some.iter().zip(first..) {
        let each = sketches.codes.as_chunks::<BLOCK_BYTES>().0.chunks_exact(question.len());
        for (blocks, &ordinal) in each.zip(&sketches.ordinals) {
            let score = dot(blocks, question);
            if score >= least {
                kept.push((Reverse(score), Seat { position, ordinal }));
                if kept.len() > most {
                    least = kept.pop().map_or(least, |(Reverse(worst), _)| worst);
                }
            }
        }
    }
    kept
}

fn dot(blocks: &[[u8; BLOCK_BYTES]], question: &[[[i16; LANES]; LANES]]) -> i32 {
    let mut totals = [0_i32; LANES];
    for (block, rows) in blocks.iter().zip(question) {
        let mut lanes = bytemuck::cast::<_, [i16; LANES]>(*block).map(i16::from_le);
        let mut sums = [0_i16; LANES];
        for row in rows {
            for ((sum, lane), value) in sums.iter_mut().zip(&mut lanes).zip(row) {
                *sum += (*lane & 3) * value;
                *lane >>= 2;
            }
        }
        totals.iter_mut().zip(sums).for_each(|(total, sum)| *total += i32::from(sum));
    }
    totals.iter().sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearest_keep_their_positions_when_the_scan_is_split() {
        let (question, near) = ([9, -9, 9, -9], [3, 2 * INDEXES_PER_TASK + 5]);
        let index = |position| {
            let vector = if near.contains(&position) { question } else { question.map(|it| -it) };
            let empty = Sketches::empty(IndexId::random(), Embedder::named("made up"));
            Arc::new(Sketches { ordinals: vec![7], codes: sketch(&vector).collect(), ..empty })
        };
        let all: Vec<_> = (0..3 * INDEXES_PER_TASK).map(index).collect();
        assert_eq!(nearest(&all, &question, 2), near.map(|position| Seat { position, ordinal: 7 }));
    }
}
