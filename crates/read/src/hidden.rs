//! Text that is in a file, but that a person does not see.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Place;

/// Text that a person does not see on opening the file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hidden {
    /// The text.
    pub text: String,
    /// Why it is not seen.
    pub reason: HiddenReason,
    /// Where it is.
    pub place: Place,
    /// How many blocks stand before it. [`Document::push_hidden`](crate::Document::push_hidden) sets it.
    pub after_blocks: u32,
    /// Who the file says wrote a comment or tracked change.
    pub author: Option<String>,
    /// When the file says they did.
    pub date: Option<String>,
}

impl Hidden {
    /// Hidden text with no author or date.
    pub fn new(text: impl Into<String>, reason: HiddenReason, place: Place) -> Self {
        Self { text: text.into(), reason, place, after_blocks: 0, author: None, date: None }
    }
}

/// Why text is not seen. `Display` says it in plain words.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "`Display` describes each")]
pub enum HiddenReason {
    LowContrast,
    Transparent,
    TooSmall,
    OffPage,
    Clipped,
    Covered,
    NotDisplayed,
    LayerOff,
    NotInScan,
    InvisibleCharacters,
    Comment,
    TrackedDeletion,
    SpeakerNotes,
    HiddenSlide,
    HiddenSheet,
    HiddenRow,
    HiddenColumn,
    NumberFormat,
    AlternativeText,
    AlternativePart,
    MailHeader,
    UnusedPart,
}

impl fmt::Display for HiddenReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::LowContrast => "same colour as its background",
            Self::Transparent => "transparent",
            Self::TooSmall => "too small to read",
            Self::OffPage => "outside the page",
            Self::Clipped => "clipped away",
            Self::Covered => "covered by something else",
            Self::NotDisplayed => "marked as not displayed",
            Self::LayerOff => "on a layer that is switched off",
            Self::NotInScan => "in the text layer but not in the scan",
            Self::InvisibleCharacters => "written in characters that draw nothing",
            Self::Comment => "comment",
            Self::TrackedDeletion => "tracked deletion",
            Self::SpeakerNotes => "speaker notes",
            Self::HiddenSlide => "hidden slide",
            Self::HiddenSheet => "hidden sheet",
            Self::HiddenRow => "hidden row",
            Self::HiddenColumn => "hidden column",
            Self::NumberFormat => "blanked by its number format",
            Self::AlternativeText => "alternative text or tooltip",
            Self::AlternativePart => "in a version that is not shown",
            Self::MailHeader => "mail header that is not shown",
            Self::UnusedPart => "in a part of the file that nothing displays",
        })
    }
}
