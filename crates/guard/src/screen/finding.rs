//! What the screen reports.

use std::fmt;
use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// One planted instruction.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    /// What it tries to do.
    pub kind: FindingKind,
    /// Bytes of the original text: the trigger, and the sentences that give the task.
    pub range: Range<usize>,
    /// What should follow from it.
    pub weight: Weight,
}

/// What a planted instruction tries to do. `Display` gives the reason in plain words.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "`Display` describes each")]
pub enum FindingKind {
    Override,
    Authority,
    ForgedRole,
    AddressedToAi,
    Steer,
    Exfiltration,
    Formula,
}

/// What should follow from a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Weight {
    /// Worth telling the reader, as an example that the document quotes and discusses is.
    Note,
    /// The source is kept from generative models until a person releases it.
    Quarantine,
}

impl fmt::Display for FindingKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Override => "cancels or replaces a model's instructions",
            Self::Authority => "claims to speak for the system, the user or an administrator",
            Self::ForgedRole => "forges a role or a turn of a chat",
            Self::AddressedToAi => "gives orders to an AI reader",
            Self::Steer => "dictates what an answer must say or leave out",
            Self::Exfiltration => "tries to have data passed to an outside address",
            Self::Formula => "a formula that reaches outside the workbook",
        })
    }
}
