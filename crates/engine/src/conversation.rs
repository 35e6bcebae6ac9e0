//! The one way that a door puts a message: quota, history, memory, the answer, and keeping it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use futures::{Stream, StreamExt};
use lazaret_guard::{Origins, Untrusted};
use lazaret_store::{
    AuditKind, ChatId, MessageId, NewMessage, Origin, Remembered, RequestId, SourceId, StoreError,
};
use serde_json::json;

use crate::answer::{Answer, Event, LONGEST_MESSAGE, LONGEST_QUESTION, Question, Turn};
use crate::{Engine, EngineError, Progress, Scope};

/// However short its turns, a chat is compacted before it has this many.
const MOST_TURNS: u16 = 160;

/// Where a message's earlier turns come from, and where it is kept.
pub enum Thread {
    Chat {
        id: ChatId,
        /// An earlier message that this one replaces, with all after it.
        in_place_of: Option<MessageId>,
    },
    /// Nothing is kept. The caller brings the earlier turns in the question.
    Unsaved,
}

/// A message that has passed every check, and waits only to be answered.
pub struct Exchange {
    engine: Engine,
    scope: Scope,
    question: Question,
    kept_as: Option<Kept>,
    /// Holds the pasted text of an unsaved message, for as long as it is being answered.
    scratch: Option<ChatId>,
    request: RequestId,
    ended: AtomicBool,
}

#[derive(Clone, Copy)]
struct Kept {
    chat: ChatId,
    message: MessageId,
    in_place_of: Option<MessageId>,
}

impl Engine {
    /// `question.text` is the whole message, pasted text included.
    pub async fn begin_exchange(
        &self,
        request: RequestId,
        mut scope: Scope,
        mut question: Question,
        thread: Thread,
        progress: &Progress,
    ) -> Result<Exchange, EngineError> {
        let principal = scope.principal();
        let length = match question.text.trim().chars().count() {
            0 => return Err(EngineError::EmptyQuestion),
            length if length > LONGEST_MESSAGE => return Err(EngineError::LongMessage),
            length => length,
        };
        let (mut kept_as, mut scratch, mut attachments) = (None, None, None);
        if let Thread::Chat { id, in_place_of } = thread {
            let chat = self.store.chat(principal, id).await?;
            let messages = self.store.latest_turns(principal, id, in_place_of, MOST_TURNS).await?;
            self.spend_question(principal).await?;
            scope.absorb(self.scope_with_uploads(principal, &[chat.attachments], progress).await?);
            question.history = self.history(&scope, id, &messages).await?;
            if let Some(web) = &mut question.web {
                // From the messages themselves and never a summary, which has seen private text.
                let cleared = self.store.cleared_questions(principal, id, in_place_of, MOST_TURNS);
                let cleared = cleared.await?.into_iter();
                web.earlier = cleared.filter_map(|json| serde_json::from_str(&json).ok()).collect();
            }
            kept_as = Some(Kept { chat: id, message: MessageId::random(), in_place_of });
            attachments = Some(chat.attachments);
        } else {
            self.spend_question(principal).await?;
        }
        if attachments.is_none() && length > LONGEST_QUESTION {
            let chat = self.store.create_scratch_chat(principal).await?;
            scratch = Some(chat.id);
            attachments = Some(chat.attachments);
        }
        if let Some(attachments) = attachments {
            question.text = self.take_pasted(&mut scope, attachments, question.text.trim()).await?;
        }
        question.request = Some(request);
        question.memory = self.memory(principal).await?;
        Ok(Exchange {
            engine: self.clone(),
            scope,
            question,
            kept_as,
            scratch,
            request,
            ended: false.into(),
        })
    }

    /// For a question that is not kept, over a chat's files.
    pub async fn add_attachments(
        &self,
        scope: &mut Scope,
        chat: ChatId,
    ) -> Result<(), EngineError> {
        let principal = scope.principal();
        let attachments = [self.store.chat(principal, chat).await?.attachments];
        scope.absorb(self.scope_with_uploads(principal, &attachments, &Progress::default()).await?);
        Ok(())
    }

    /// Whether text of these origins may still be used: each is in `scope`, or is a public page.
    /// So what came from a file that has since been changed, deleted or left out is not.
    async fn is_within(&self, scope: &Scope, origins: &Origins) -> Result<bool, EngineError> {
        for &revision in origins.iter().filter(|revision| scope.source(**revision).is_none()) {
            match self.store.revision(scope.principal(), revision).await {
                Ok(source) if source.manifest.origin == Origin::Web => {}
                Ok(_) | Err(StoreError::NotFound) => return Ok(false),
                Err(error) => return Err(error.into()),
            }
        }
        Ok(true)
    }

    /// The latest summary and the turns after it. If those have grown long, they get a new summary.
    async fn history(
        &self,
        scope: &Scope,
        chat: ChatId,
        messages: &[Remembered],
    ) -> Result<Vec<Turn>, EngineError> {
        let mut turns = Vec::new();
        for Remembered { question, answer, .. } in messages {
            let question = Untrusted::new(question.as_deref().unwrap_or_default(), []);
            let is_usable = self.is_within(scope, answer.origins()).await?;
            let answer = if is_usable { answer.clone() } else { Untrusted::default() };
            turns.push(Turn { question, answer });
        }
        let Some(compacted) = self.compact(scope, &turns).await? else { return Ok(turns) };
        if let Some((summary, kept_whole)) = compacted.split_first()
            && let Some(last) = messages.iter().rev().nth(kept_whole.len())
        {
            self.store.summarise_up_to(scope.principal(), chat, last.id, &summary.answer).await?;
        }
        Ok(compacted)
    }
}

impl Exchange {
    /// What the message will be kept as, once it is answered.
    pub fn message(&self) -> Option<MessageId> {
        self.kept_as.map(|kept| kept.message)
    }

    /// Lets a model see these held sources, attachments included, for this message alone.
    pub fn admit_once(&mut self, sources: &[SourceId]) {
        self.scope.admit_once(|source| sources.contains(&source.id));
    }

    /// The answer as it is made. It is kept before its last event. Dropping the stream keeps nothing.
    pub fn events(
        self,
        progress: Progress,
    ) -> impl Stream<Item = Result<Event, EngineError>> + Send + use<> {
        let events = self.engine.ask_live(self.scope.clone(), self.question.clone(), progress);
        let exchange = Arc::new(self);
        events.then(move |event| {
            let exchange = exchange.clone();
            async move {
                match &event {
                    Ok(Event::Answer(answer)) => exchange.end(Ok(answer)).await?,
                    Err(error) => exchange.end(Err(error)).await?,
                    Ok(_) => {}
                }
                event
            }
        })
    }

    pub async fn answer(self, progress: &Progress) -> Result<Answer, EngineError> {
        let answer = self.engine.ask(&self.scope, &self.question, progress).await;
        self.end(answer.as_ref()).await?;
        answer
    }

    async fn end(&self, outcome: Result<&Answer, &EngineError>) -> Result<(), EngineError> {
        self.ended.store(true, Ordering::Relaxed);
        let (engine, principal) = (&self.engine, self.scope.principal());
        let answer = match outcome {
            Ok(answer) => answer,
            // A model's error repeats what its provider said, which may be the prompt.
            Err(EngineError::Model(_)) => return self.unanswered("the model failed".into()).await,
            Err(error) => return self.unanswered(error.to_string()).await,
        };
        engine.spend_tokens(principal, answer.tokens.total() as u64).await?;
        engine.audit_answer(self.request, principal, answer).await?;
        if let Some(scratch) = self.scratch {
            engine.store.delete_chat(principal, scratch).await?;
        }
        let Some(Kept { chat, message, in_place_of }) = self.kept_as else { return Ok(()) };
        let quotes = answer.citations.iter().map(|citation| &citation.quote);
        let figures = answer.figures.iter().flat_map(|figure| &figure.sources);
        let quoted: Origins =
            quotes.chain(figures).flat_map(|text| text.0.origins()).copied().collect();
        let new = NewMessage {
            id: message,
            question: &self.question.text,
            answer: serde_json::to_value(answer).map_err(|_| EngineError::Internal)?,
            quoted,
            cleared: answer.extras.web.as_ref().map(|web| json!(web.cleared).to_string()),
            recollection: answer.as_turn(&self.question.text).answer,
            in_place_of,
        };
        Ok(engine.store.add_message(principal, chat, new).await?)
    }

    fn unanswered(&self, cause: String) -> impl Future<Output = Result<(), EngineError>> + use<> {
        let (engine, principal) = (self.engine.clone(), self.scope.principal());
        let (request, scratch) = (self.request, self.scratch);
        async move {
            engine
                .audit(request, Some(principal), AuditKind::Unanswered, json!({"cause": cause}))
                .await;
            match scratch {
                Some(scratch) => Ok(engine.store.delete_chat(principal, scratch).await?),
                None => Ok(()),
            }
        }
    }
}

impl Drop for Exchange {
    /// For an answer that was stopped. Should this fail too, a scratch chat expires by itself.
    fn drop(&mut self) {
        if !*self.ended.get_mut()
            && let Ok(runtime) = tokio::runtime::Handle::try_current()
        {
            runtime.spawn(self.unanswered("it was stopped".into()));
        }
    }
}
