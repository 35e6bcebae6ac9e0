//! What a writer may append to its sentences: a fenced block under a tag that a lane offered.

use lazaret_guard::Untrusted;
use schemars::JsonSchema;
use serde::Serialize;

use super::verify::Verifier;

/// One kind of block.
#[derive(Clone, Copy)]
pub(crate) struct Extra {
    /// The word after the opening fence.
    pub tag: &'static str,
    /// Tells the writer when and how to use it.
    pub wording: &'static str,
    /// Checks a block's body, and keeps what passes.
    pub accept: fn(&Untrusted, &mut Verifier<'_>, &mut Extras),
}

/// The blocks that passed, a field for each kind.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Extras {
    pub widgets: Vec<crate::tables::Widget>,
    #[serde(flatten)]
    pub workings: crate::tables::Workings,
    /// What the web lane did, if it was on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub web: Option<crate::web::WebReport>,
    /// What the writer proposed, which waits for the user.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub pending: Vec<crate::approval::Pending>,
    /// Why no note is among them, although one was asked for or proposed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note_refusal: Option<crate::notes::Refusal>,
    #[serde(skip)]
    pub(crate) drafted_notes: Vec<crate::notes::Drafted>,
    #[serde(skip)]
    pub(crate) suggested_query: Option<Untrusted>,
}
