//! What one policy made of one revision.

use std::ops::Range;

use lazaret_guard::screen::{FindingKind, Weight};
use lazaret_read::Spot;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Review {
    /// The version of the screen and the index. Another one reviews the revision again.
    pub policy: String,
    pub standing: Standing,
    pub flags: Vec<Flag>,
    pub admission: Admission,
}

/// Whether a source's prose may go to a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    Clean,
    /// The screen flagged it.
    Quarantined,
    /// It is a scan whose text layer nothing has compared with the picture.
    Unchecked,
    /// A person has let it through.
    Released,
}

impl Standing {
    pub fn may_reach_a_model(self) -> bool {
        matches!(self, Self::Clean | Self::Released)
    }
}

/// Something that the screen found, and where.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Flag {
    /// Which text. A cell's value is flagged where it first stands, and holds wherever it recurs.
    pub spot: Spot,
    /// Which bytes of that text.
    pub range: Range<usize>,
    pub kind: FindingKind,
    pub weight: Weight,
}

/// Which of a document's text is used: what is seen, with or without what is hidden, less the cuts.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Admission {
    pub hidden: bool,
    pub cuts: Vec<Cut>,
}

/// Flagged text that stays out. A cut in a cell stands for every cell with the same text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cut {
    pub spot: Spot,
    pub range: Range<usize>,
}
