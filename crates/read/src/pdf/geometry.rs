//! Boxes and paths on a page, in points from its top left corner.

use kurbo::{BezPath, ParamCurveExtrema, PathEl, Rect, Shape};

/// Past this many segments, rendering is quicker than asking where each one lies.
const LONGEST_TRACED_PATH: usize = 400;

const BAND_HEIGHT: f64 = 12.0;
const MOST_BANDS: usize = 128;

/// The area that two boxes share.
pub fn shared_area(a: Rect, b: Rect) -> f64 {
    shared_width(a, b).max(0.0) * shared_height(a, b).max(0.0)
}

/// Negative where there is a gap between the boxes.
pub fn shared_width(a: Rect, b: Rect) -> f64 {
    a.x1.min(b.x1) - a.x0.max(b.x0)
}

/// Negative where there is a gap between the boxes.
pub fn shared_height(a: Rect, b: Rect) -> f64 {
    a.y1.min(b.y1) - a.y0.max(b.y0)
}

/// The share of `rect` that lies in `other`.
pub fn share_in(rect: Rect, other: Rect) -> f64 {
    shared_area(rect, other) / rect.area().max(f64::MIN_POSITIVE)
}

pub fn bounds(rects: impl IntoIterator<Item = Rect>) -> Rect {
    rects.into_iter().reduce(|a, b| a.union(b)).unwrap_or_default()
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    let middle = values.len() / 2;
    if values.is_empty() { 0.0 } else { *values.select_nth_unstable_by(middle, f64::total_cmp).1 }
}

/// The share of `items` that pass `test`; 0 of none.
pub fn share<T>(items: impl IntoIterator<Item = T>, mut test: impl FnMut(T) -> bool) -> f64 {
    let count = |(passed, all), item| (passed + u32::from(test(item)), all + 1);
    let (passed, all) = items.into_iter().fold((0, 0), count);
    f64::from(passed) / f64::from(all.max(1))
}

/// Where a box lies against an area. Of two areas, the greater says where it lies against both.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lies {
    Inside,
    Across,
    Outside,
}

/// The inside of a path.
pub struct Area {
    path: BezPath,
    even_odd: bool,
}

impl Area {
    pub fn new(open: &BezPath, even_odd: bool) -> Self {
        // Filling closes every subpath, whether the file did or not.
        let mut path = BezPath::new();
        for element in open.iter() {
            if matches!(element, PathEl::MoveTo(_)) && !path.elements().is_empty() {
                path.close_path();
            }
            path.push(element);
        }
        if !path.elements().is_empty() {
            path.close_path();
        }
        Self { path, even_odd }
    }

    pub fn holds(&self, rect: Rect) -> Lies {
        if self.path.elements().len() > LONGEST_TRACED_PATH
            || self
                .path
                .segments()
                .any(|edge| ParamCurveExtrema::bounding_box(&edge).overlaps(rect))
        {
            return Lies::Across;
        }
        let winding = self.path.winding(rect.center());
        let winding = if self.even_odd { winding % 2 } else { winding };
        if winding == 0 { Lies::Outside } else { Lies::Inside }
    }
}

/// Finds the boxes near another without looking at them all.
pub struct Bands(Vec<Vec<(usize, Rect)>>);

impl Bands {
    pub fn new(rects: impl IntoIterator<Item = Rect>) -> Self {
        Self::numbered(rects.into_iter().enumerate())
    }

    pub fn numbered(rects: impl Iterator<Item = (usize, Rect)>) -> Self {
        let mut bands = vec![Vec::new(); MOST_BANDS];
        for (index, rect) in rects {
            for band in bands.get_mut(band_of(rect.y0)..=band_of(rect.y1)).into_iter().flatten() {
                band.push((index, rect));
            }
        }
        Self(bands)
    }

    /// The indexes of the boxes that overlap `rect`, each once and in no order.
    pub fn near(&self, rect: Rect) -> impl Iterator<Item = usize> {
        let first = band_of(rect.y0);
        let bands = self.0.iter().enumerate().take(band_of(rect.y1) + 1).skip(first);
        bands.flat_map(move |(at, band)| {
            // Without branches: nearly all miss, in a way that cannot be predicted.
            let overlaps = move |other: &Rect| {
                (other.x0 <= rect.x1)
                    & (other.x1 >= rect.x0)
                    & (other.y0 <= rect.y1)
                    & (other.y1 >= rect.y0)
            };
            let is_first_met = move |other: &Rect| band_of(other.y0).max(first) == at;
            band.iter()
                .filter(move |(_, other)| overlaps(other) && is_first_met(other))
                .map(|near| near.0)
        })
    }

    /// The same, in order.
    pub fn touching(&self, rect: Rect) -> Vec<usize> {
        let mut found = Vec::new();
        self.near(rect).for_each(|index| found.push(index));
        found.sort_unstable();
        found
    }
}

fn band_of(y: f64) -> usize {
    ((y / BAND_HEIGHT) as usize).min(MOST_BANDS - 1)
}
