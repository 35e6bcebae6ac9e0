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
    /// How many words it counts as in ranking.
    #[serde(skip)]
    pub length: u32,
    #[serde(skip)]
    pub wants_vector: bool,
    /// How many rows after it are in no passage, since their table is too long.
    #[serde(skip)]
    pub rows_left_out: u32,
    pub language: String,
    pub text: String,
    pub heading: String,
    pub context: String,
    pub header: String,
    pub sentences: Vec<Sentence>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Passage {
    pub id: PassageId,
    pub revision: RevisionId,
    /// Its position among the revision's passages, from 0.
    pub ordinal: u32,
    /// Its ISO 639-3 code.
    pub language: String,
    pub text: Untrusted,
    /// The nearest heading above it, if any.
    pub heading: Untrusted,
    /// What it stands under, a line each: headings, the page's title and a table's caption.
    pub context: Untrusted,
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
            language: self.language,
            context: wrap(self.context),
            text: wrap(self.text),
            heading: wrap(self.heading),
            header: wrap(self.header),
            sentences: self.sentences,
        }
    }
}
