//! The intent of a request, and the one place where a model is called for it.

use std::ops::ControlFlow;
use std::sync::{Mutex, MutexGuard, PoisonError};

use lazaret_guard::{Origins, Untrusted};
use lazaret_llm::{Instructions, Message, Model, Proposal, Reply, Usage};
use lazaret_store::{Principal, StoreError};

use super::models::{AnswerSettings, Models};
use super::proposal::Refusal;
use super::trace::{Part, Role, Step};
use super::{Event, Options};
use crate::evidence::{Clearance, Conversation, Prompt};
use crate::{Engine, Notice, NoticeKind, Progress};

pub(crate) type Listener<'a> = &'a (dyn Fn(Event) + Send + Sync);

/// Who asks, and what they allow. It is fixed before any model is called, and only ever copied.
#[derive(Clone, Copy)]
pub(crate) struct Intent<'a> {
    pub engine: &'a Engine,
    pub models: &'a Models,
    pub principal: Principal,
    pub options: Options,
    pub progress: &'a Progress,
    pub listener: Listener<'a>,
}

impl Intent<'_> {
    pub fn limits(&self) -> &AnswerSettings {
        &self.engine.settings.answer
    }

    pub fn allows(&self, tool: &str) -> bool {
        self.engine.allows_tool(tool)
    }
}

/// Why a model gave nothing. The question goes on without it.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Setback {
    #[error(transparent)]
    Model(#[from] lazaret_llm::Error),
    #[error("the question has used its tokens (answer.request_tokens raises the limit)")]
    Spent,
    #[error("a source is no longer readable")]
    Revoked,
    #[error("the model wrote nothing that could be used")]
    Empty,
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl Setback {
    pub fn notice(&self, consequence: &str) -> Notice {
        Notice::new(NoticeKind::Model, format!("{self}; {consequence}"))
    }

    pub fn is_overflow(&self) -> bool {
        matches!(self, Self::Model(lazaret_llm::Error::Overflow { .. }))
    }
}

/// One part's work on a request. Each has a budget of its own, so that none can tell what
/// another has spent.
pub(crate) struct Session<'a> {
    pub intent: Intent<'a>,
    part: Part,
    ledger: Mutex<Ledger>,
}

struct Ledger {
    tokens_left: usize,
    steps: Vec<Step>,
}

impl<'a> Session<'a> {
    pub fn new(intent: Intent<'a>, part: Part) -> Self {
        let tenths = if part == Part::Documents { 7 } else { 1 };
        let tokens_left = intent.limits().request_tokens / 10 * tenths;
        Self { intent, part, ledger: Mutex::new(Ledger { tokens_left, steps: Vec::new() }) }
    }

    fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.ledger.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn tokens_left(&self) -> usize {
        self.ledger().tokens_left
    }

    pub fn record(&self, step: Step) {
        self.ledger().steps.push(step);
    }

    pub fn record_proposal(
        &self,
        proposal: &Proposal,
        tool: Option<&'static str>,
        refusal: Option<Refusal>,
    ) {
        let (name, arguments) = ((&proposal.name).into(), (&proposal.arguments).into());
        self.record(Step::Proposal { part: self.part, tool, name, arguments, refusal });
    }

    pub fn into_steps(self) -> Vec<Step> {
        std::mem::take(&mut self.ledger().steps)
    }

    pub fn announce(&self, doing: &'static str) {
        (self.intent.listener)(Event::Step { part: self.part, doing });
    }

    /// Checks again which of `wanted` the user may read.
    pub async fn clear(&self, wanted: Origins) -> Result<Clearance, StoreError> {
        let Intent { engine, principal, models, .. } = self.intent;
        Clearance::check(&engine.store, principal, wanted, models.are_local, models.secrets.clone())
            .await
    }

    pub fn model(&self, role: Role) -> &Model {
        match role {
            Role::Extractor => self.intent.models.extractor(),
            Role::Planner | Role::Writer => &self.intent.models.main,
        }
    }

    /// The tokens that one call has for evidence, beside `other` text.
    pub fn evidence_room(&self, role: Role, other: usize) -> usize {
        self.model(role).room().saturating_sub(other).min(self.intent.limits().evidence_tokens)
    }

    /// One call with no tools, on texts that each stand under a tag.
    pub async fn call_on(
        &self,
        role: Role,
        instructions: Instructions,
        sections: &[(&'static str, Untrusted)],
    ) -> Result<Reply, Setback> {
        let origins = sections.iter().flat_map(|(_, text)| text.origins()).copied().collect();
        let clearance = self.clear(origins).await?;
        let mut prompt = Prompt::new(&clearance);
        sections.iter().for_each(|(tag, text)| prompt.section(tag, text));
        self.call(role, &Conversation::new(instructions, prompt)).await
    }

    pub async fn call(&self, role: Role, conversation: &Conversation) -> Result<Reply, Setback> {
        self.stream(role, conversation, |_| ControlFlow::Continue(())).await
    }

    pub async fn stream(
        &self,
        role: Role,
        conversation: &Conversation,
        listen: impl FnMut(Untrusted) -> ControlFlow<()> + Send,
    ) -> Result<Reply, Setback> {
        let (request, model) = (conversation.request(), self.model(role));
        let reserved = request.tokens();
        {
            let mut ledger = self.ledger();
            ledger.tokens_left = ledger.tokens_left.checked_sub(reserved).ok_or(Setback::Spent)?;
        }
        self.announce(role.name());
        let outcome = model.stream(request, listen).await;
        let tokens = outcome.as_ref().map_or(Usage::default(), |reply| reply.usage);
        {
            let mut ledger = self.ledger();
            ledger.tokens_left = (ledger.tokens_left + reserved).saturating_sub(tokens.total());
        }
        self.record(Step::Call {
            part: self.part,
            role,
            model: model.name().into(),
            instructions: request.instructions.text(),
            tools: request.tools.iter().map(|tool| tool.name).collect(),
            sent: match request.messages.last() {
                Some(Message::User(text, _)) => text.into(),
                _ => Default::default(),
            },
            revisions: request.origins().iter().map(ToString::to_string).collect(),
            reply: outcome.as_ref().map(|reply| (&reply.text).into()).unwrap_or_default(),
            tokens,
            error: outcome.as_ref().err().map(ToString::to_string),
        });
        let reply = outcome?;
        for proposal in reply.proposals.iter().filter(|_| request.tools.is_empty()) {
            self.record_proposal(proposal, None, Some(Refusal::NoTools));
        }
        Ok(reply)
    }
}
