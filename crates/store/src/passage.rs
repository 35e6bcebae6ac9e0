//! The unit of search: a few sentences from one place.

use std::ops::Range;

use lazaret_guard::{RevisionId, Untrusted};
use lazaret_read::{Place, Spot};
use serde::{Deserialize, Serialize};

use crate::PassageId;

/// A passage on its way into the index.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct NewPassage {
    /// What word search matches, with spaces between. It has a column of its own.
    #[serde(skip)]
    pub terms: String,
    pub text: String,
    pub heading: String,
    pub header: String,
    pub sentences: Vec<Sentence>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Passage {
    pub id: PassageId,
    pub revision: RevisionId,
    /// Its position among the revision's passages, from 0.
    pub ordinal: u32,
    pub text: Untrusted,
    /// The nearest heading above it, if any.
    pub heading: Untrusted,
    /// For rows of a table, its header.
    pub header: Untrusted,
    pub sentences: Vec<Sentence>,
}

/// A sentence or table row: the least that is quoted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sentence {
    /// Its bytes in the passage's text.
    pub range: Range<usize>,
    /// The text of the document that it stands in.
    pub spot: Spot,
    /// Where it starts in that text.
    pub offset: usize,
    pub place: Place,
}

impl NewPassage {
    pub(crate) fn stored(self, id: PassageId, revision: RevisionId, ordinal: u32) -> Passage {
        let wrap = |text| Untrusted::new(text, [revision]);
        Passage {
            id,
            revision,
            ordinal,
            text: wrap(self.text),
            heading: wrap(self.heading),
            header: wrap(self.header),
            sentences: self.sentences,
        }
    }
}
