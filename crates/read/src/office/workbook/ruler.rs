//! Where a sheet's rows or columns stand, in points.

use std::ops::Range;

use super::model::{POINTS_A_CHARACTER, Sheet, USUAL_HEIGHT, USUAL_WIDTH};

/// Stretches without gaps, from the first row or column to the last there can be.
pub(super) struct Ruler(Vec<Stretch>);

/// Neighbours of one size.
struct Stretch {
    indexes: Range<u32>,
    start: f64,
    size: f64,
}

impl Sheet {
    /// For its rows and its columns.
    pub fn rulers(&self) -> [Ruler; 2] {
        [
            Ruler::new(&self.heights, self.usual_height.unwrap_or(USUAL_HEIGHT), 1.0),
            Ruler::new(&self.widths, self.usual_width.unwrap_or(USUAL_WIDTH), POINTS_A_CHARACTER),
        ]
    }
}

impl Ruler {
    fn new(sizes: &[(Range<u32>, f32)], usual: f32, points_a_unit: f32) -> Self {
        let mut sizes: Vec<_> = sizes.iter().collect();
        sizes.sort_by_key(|(indexes, _)| indexes.start);
        let ends =
            sizes.into_iter().flat_map(|(span, size)| [(span.start, usual), (span.end, *size)]);
        let (mut stretches, mut first, mut start) = (Vec::new(), 0, 0.0);
        for (end, size) in ends.chain([(u32::MAX, usual)]) {
            if end > first {
                let size = f64::from(size * points_a_unit).max(0.0);
                stretches.push(Stretch { indexes: first..end, start, size });
                (first, start) = (end, start + f64::from(end - first) * size);
            }
        }
        Self(stretches)
    }

    pub fn start_of(&self, index: u32) -> f64 {
        let stretch = self.last_where(|it| it.indexes.start <= index);
        stretch.map_or(0.0, |it| it.start + f64::from(index - it.indexes.start) * it.size)
    }

    /// The row or column that a position is in, and how far into it.
    pub fn locate(&self, position: f64) -> (u32, f64) {
        let index = self.last_where(|it| it.start <= position).map_or(0, |it| {
            it.indexes.start.saturating_add(((position - it.start) / it.size) as u32)
        });
        (index, position - self.start_of(index))
    }

    fn last_where(&self, is_begun: impl Fn(&Stretch) -> bool) -> Option<&Stretch> {
        self.0.get(self.0.partition_point(is_begun).checked_sub(1)?)
    }
}
