//! What stands behind an answer's figures, kept with it since a past answer cannot be run again.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Picture, QueryResult};
use crate::Shown;
use crate::answer::Figure;

const ROWS_KEPT: usize = 100;

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Workings {
    /// A figure's result is the one with the same `sql`.
    pub results: Vec<QueryResult>,
    pub pictures: Vec<Picture>,
}

impl Workings {
    pub(super) fn of(result: &QueryResult) -> Self {
        let mut result = result.clone();
        result.rows.truncate(ROWS_KEPT);
        Self { results: vec![result], pictures: Vec::new() }
    }

    pub(crate) fn merge(&mut self, other: Self) {
        self.results.extend(other.results);
        self.pictures.extend(other.pictures);
    }

    /// Only what `figures` came from. Those have passed the last check of what the user may read.
    pub(crate) fn behind(mut self, figures: &[Figure]) -> Self {
        let is_listed = |query: &Shown| figures.iter().any(|figure| figure.sql == *query);
        self.results.retain(|result| is_listed(&result.sql));
        self.pictures.retain(|picture| is_listed(&picture.code));
        self
    }
}
