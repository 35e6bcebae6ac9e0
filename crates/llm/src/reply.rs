//! What comes back from a model. It has the origins of all that the model was shown.

use std::any::Any;
use std::ops::AddAssign;
use std::sync::Arc;

use lazaret_guard::{Origins, Untrusted};
use schemars::JsonSchema;
use serde::Serialize;

/// A model's whole reply.
#[derive(Clone, Debug)]
pub struct Reply {
    /// What it wrote, without its reasoning.
    pub text: Untrusted,
    /// The tool calls that it asks for.
    pub proposals: Vec<Proposal>,
    /// Why it stopped.
    pub finish: Finish,
    /// The tokens spent: the provider's count, or an estimate where it gave none.
    pub usage: Usage,
    /// The reply in the form that the provider wants back.
    pub turn: Turn,
}

/// A tool call that nothing has checked yet.
#[derive(Clone, Debug)]
pub struct Proposal {
    /// Any name at all.
    pub name: Untrusted,
    /// JSON, of any shape.
    pub arguments: Untrusted,
}

/// Why a reply ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Finish {
    /// The model was done, with or without tool calls.
    Complete,
    /// It ran out of tokens, or the caller stopped listening.
    CutShort,
    /// The provider's filter, or some other cause, stopped it.
    Stopped,
}

/// Tokens spent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Usage {
    /// In prompts.
    pub input: usize,
    /// In replies, reasoning included.
    pub output: usize,
}

impl Usage {
    /// Input and output together.
    pub fn total(self) -> usize {
        self.input.saturating_add(self.output)
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.input = self.input.saturating_add(other.input);
        self.output = self.output.saturating_add(other.output);
    }
}

/// A model's turn with its reasoning and signatures. Only a reply makes one, and it cannot be
/// read or stored, so it is replayed unchanged and only within the request that it came from.
#[derive(Clone, Debug)]
pub struct Turn {
    pub(crate) wire: Option<Arc<dyn Any + Send + Sync>>,
    pub(crate) origins: Origins,
    pub(crate) tokens: usize,
}

impl Turn {
    /// The turn, if it is in this wire's form.
    pub(crate) fn as_wire<T: Any>(&self) -> Option<&T> {
        self.wire.as_ref()?.downcast_ref()
    }
}
