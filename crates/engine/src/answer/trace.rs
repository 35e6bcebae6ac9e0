//! How an answer came about, for `--explain` and the audit log.

use lazaret_llm::Usage;
use schemars::JsonSchema;
use serde::Serialize;

use super::proposal::Refusal;
use super::verify::Fault;
use crate::Shown;

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Trace {
    pub policy: String,
    /// The sources that a model saw or the answer cites.
    pub sources: Vec<TracedSource>,
    /// Lane by lane, and then the writer.
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct TracedSource {
    pub source: Shown,
    pub revision: String,
    pub number: u32,
}

/// A lane, or the writer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    Documents,
    Tables,
    Web,
    Writer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Planner,
    Extractor,
    Writer,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(tag = "step", rename_all = "snake_case")]
pub enum Step {
    /// One call to a model.
    Call {
        part: Part,
        role: Role,
        model: String,
        instructions: String,
        tools: Vec<&'static str>,
        /// Its last user turn. Those before it are in the calls before.
        sent: Shown,
        revisions: Vec<String>,
        reply: Shown,
        tokens: Usage,
        error: Option<String>,
    },
    /// A tool call that a model asked for. With no refusal, it ran.
    Proposal {
        part: Part,
        /// The lane's tool of that name, if it has one.
        tool: Option<&'static str>,
        name: Shown,
        arguments: Shown,
        refusal: Option<Refusal>,
    },
    /// A sentence that failed the verifier, and was replaced by its quote or dropped.
    Sentence { text: Shown, fault: Fault, replaced: bool },
}

impl Role {
    pub fn name(self) -> &'static str {
        match self {
            Self::Planner => "planner",
            Self::Extractor => "extractor",
            Self::Writer => "writer",
        }
    }
}

impl Trace {
    pub fn tokens(&self) -> Usage {
        let mut total = Usage::default();
        for step in &self.steps {
            if let Step::Call { tokens, .. } = step {
                total += *tokens;
            }
        }
        total
    }

    /// Only ids, counts and our own codes, as a log may hold.
    #[must_use]
    pub fn without_text(mut self) -> Self {
        self.sources.iter_mut().for_each(|source| source.source = Shown::default());
        for step in &mut self.steps {
            match step {
                Step::Call { instructions, sent, reply, .. } => {
                    (*instructions, *sent, *reply) = Default::default();
                }
                Step::Proposal { name, arguments, .. } => (*name, *arguments) = Default::default(),
                Step::Sentence { text, .. } => *text = Shown::default(),
            }
        }
        self
    }
}
