//! A search's results, as every door shows them.

use schemars::JsonSchema;
use serde::Serialize;

use super::Found;
use crate::inspect::Location;
use crate::{Notice, Scope, Shown};

#[derive(Debug, Serialize, JsonSchema)]
pub struct SearchResults {
    /// Best first.
    pub hits: Vec<ShownHit>,
    pub notices: Vec<Notice>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ShownHit {
    pub source: Shown,
    pub revision: lazaret_guard::RevisionId,
    #[serde(flatten)]
    pub at: Location,
    pub text: Shown,
    pub heading: Option<Shown>,
    /// For rows of a table, its header.
    pub header: Option<Shown>,
}

impl SearchResults {
    pub fn new(scope: &Scope, found: Found) -> Self {
        let if_any = |text| Some(Shown(text)).filter(|text| !text.0.is_empty());
        let hits = found.hits.into_iter().filter_map(|hit| {
            Some(ShownHit {
                source: (&scope.source(hit.passage.revision)?.label).into(),
                revision: hit.passage.revision,
                at: (&hit.passage.sentences.first()?.place).into(),
                text: hit.passage.text.into(),
                heading: if_any(hit.passage.heading),
                header: if_any(hit.passage.header),
            })
        });
        Self { hits: hits.collect(), notices: [scope.notices(), found.notices].concat() }
    }
}
