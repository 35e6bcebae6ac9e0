//! What is asked, and how. Options are enums, so no field of a request is pasted into a prompt.

use lazaret_guard::Untrusted;
use lazaret_store::{CollectionId, RequestId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::find::Patience;

#[derive(Clone, Default)]
pub struct Question {
    /// The user's own words. Pass a message through `Engine::take_pasted` first.
    pub text: String,
    pub patience: Patience,
    pub options: Options,
    /// The conversation so far, oldest first.
    pub history: Vec<Turn>,
    /// What the user asked to keep.
    pub memory: Vec<Untrusted>,
    /// Turns the web lane on.
    pub web: Option<crate::web::WebRequest>,
    /// The notebook for which a note is to be drafted.
    pub save_to: Option<CollectionId>,
    /// What the audit log files its proposals under. With none, they get an id of their own.
    pub request: Option<RequestId>,
}

/// An earlier question and its answer. A summary of several has no question.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Turn {
    pub question: Untrusted,
    pub answer: Untrusted,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    pub depth: Depth,
    pub audience: Audience,
    pub length: Length,
    /// The model only chooses the quotes.
    pub quotes_only: bool,
    /// Also look for evidence against.
    pub challenge: bool,
    /// Read every source through, however the question is worded.
    pub whole: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Depth {
    /// One pass, and research where that finds too little.
    #[default]
    Auto,
    NoModel,
    SinglePass,
    Research,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Audience {
    #[default]
    General,
    Expert,
    Executive,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Length {
    Brief,
    #[default]
    Normal,
    Thorough,
}
