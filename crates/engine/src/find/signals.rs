//! Named measurements, and the weights that `bench/fit_weights.py` fitted to them.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

/// What was measured about a sentence, or about how well the sources cover a question.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Signals(BTreeMap<&'static str, f32>);

#[derive(Default, Deserialize)]
pub(super) struct Weights(BTreeMap<String, f32>);

#[derive(Default, Deserialize)]
pub(super) struct Fit {
    /// Ranks sentences.
    pub sentence: Weights,
    /// The sources cover the question if this gives zero or more.
    pub cover: Weights,
}

#[derive(Default, Deserialize)]
pub(super) struct Fits {
    pub words: Fit,
    pub encoders: Fit,
}

pub(super) static FITS: LazyLock<Fits> =
    LazyLock::new(|| serde_json::from_str(include_str!("weights.json")).unwrap_or_default());

impl Signals {
    pub(super) fn set(&mut self, name: &'static str, value: impl Into<f32>) {
        self.0.insert(name, value.into());
    }

    pub(super) fn get(&self, name: &str) -> f32 {
        self.0.get(name).copied().unwrap_or(0.0)
    }
}

impl Weights {
    pub fn apply(&self, signals: &Signals) -> f32 {
        let value = |name: &str| if name == "constant" { 1.0 } else { signals.get(name) };
        self.0.iter().map(|(name, weight)| weight * value(name)).sum()
    }
}
