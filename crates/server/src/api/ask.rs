//! Questions and searches. An answer comes whole, or as server-sent events.

use std::convert::Infallible;
use std::time::Duration;

use aide::axum::routing::post_with;
use aide::transform::TransformOperation;
use axum::extract::State;
use axum::http::{HeaderMap, header};
use axum::response::sse::{self, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use futures::channel::mpsc;
use futures::{StreamExt, stream};
use lazaret_engine::answer::{Answer, Event, Options, Question, Turn};
use lazaret_engine::find::{Patience, SearchResults};
use lazaret_engine::store::{
    ApprovalId, ChatId, CollectionId, CollectionKind, MessageId, Principal, RequestId, Role,
    SourceId,
};
use lazaret_engine::web::WebRequest;
use lazaret_engine::{Engine, Progress, Scope, Thread};
use lazaret_guard::Untrusted;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Reply, Routes, doc};
use crate::ApiError;
use crate::app::App;
use crate::caller::{Reads, Writes};
use crate::extract::{Given, Id};

pub(super) fn routes() -> Routes {
    Routes::new()
        .api_route("/ask", post_with(ask, gives_an_answer("Ask, and keep nothing")))
        .api_route(
            "/chats/{id}/messages",
            post_with(send_message, gives_an_answer("Ask in a chat")),
        )
        .api_route("/search", post_with(search, doc("Find passages")))
}

fn gives_an_answer(summary: &'static str) -> impl FnOnce(TransformOperation) -> TransformOperation {
    let events = "With `Accept: text/event-stream` the reply is server-sent events: `progress`, `step` and \
                  `text` as the answer is made, and last `answer` or `error`. Closing the connection stops it.";
    move |operation| {
        operation.with(doc(summary)).description(events).response::<200, Json<Answered>>()
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Asked {
    /// Past 2,000 characters, all but its opening or closing request is read as a source.
    question: String,
    /// With none, and no attachments, a model answers unchecked.
    #[serde(default)]
    collections: Vec<CollectionId>,
    /// Outside a chat: a temporary chat, whose attachments are in scope too.
    attachments_of: Option<ChatId>,
    /// Only these sources of the collections, if any are named.
    #[serde(default)]
    sources: Vec<SourceId>,
    /// Held sources that a model may see for this one question, without their flagged spans.
    #[serde(default)]
    admit: Vec<SourceId>,
    #[serde(default)]
    options: Options,
    /// Don't wait for vectors.
    #[serde(default)]
    quick: bool,
    /// Research on the web as well. `{}` turns it on.
    web: Option<OnTheWeb>,
    /// A notebook to draft a note for. Nothing is saved until the note is approved and committed.
    save_to: Option<CollectionId>,
    /// Outside a chat: the turns so far, oldest first.
    #[serde(default)]
    history: Vec<EarlierTurn>,
    /// In a chat: an earlier message that this one replaces, with all after it.
    in_place_of: Option<MessageId>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct OnTheWeb {
    /// Words of the question that may go out although they look private.
    #[serde(default)]
    allowed: Vec<String>,
    /// A suggested query that you have approved. It is sent once.
    approved: Option<ApprovalId>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct EarlierTurn {
    question: String,
    answer: String,
}

#[derive(Serialize, JsonSchema)]
struct Answered {
    /// What it is kept as, in a chat.
    message: Option<MessageId>,
    #[serde(flatten)]
    answer: Box<Answer>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Searched {
    query: String,
    collections: Vec<CollectionId>,
    /// How many passages: 5 unless given.
    top: Option<std::num::NonZeroU8>,
    /// Don't wait for vectors.
    #[serde(default)]
    quick: bool,
}

/// The sources in these collections. One that the caller may not read is an error, not an empty one,
/// and so is a chat's, whose attachments are in scope only there.
pub(crate) async fn scope_of(
    engine: &Engine,
    principal: Principal,
    collections: &[CollectionId],
) -> Result<Scope, ApiError> {
    for &collection in std::collections::BTreeSet::from_iter(collections) {
        let collection = engine.store().collection(principal, collection, Role::Reader).await?;
        if collection.kind == CollectionKind::Attachments {
            return Err(ApiError::not_found());
        }
    }
    Ok(engine.scope_with_uploads(principal, collections, &Progress::default()).await?)
}

async fn search(
    Reads(principal): Reads,
    State(app): State<App>,
    Given(searched): Given<Searched>,
) -> Reply<SearchResults> {
    let _turn = app.limits.turn(principal.user())?;
    let engine = app.engine().await?;
    let scope = scope_of(&engine, principal, &searched.collections).await?;
    let (top, patience) =
        (searched.top.map_or(5, |top| top.get().into()), Patience::unless_quick(searched.quick));
    let found = engine.find(&scope, &searched.query, top, patience, &Progress::default()).await?;
    Ok(Json(SearchResults::new(&scope, found)))
}

async fn ask(
    Reads(principal): Reads,
    State(app): State<App>,
    Extension(request): Extension<RequestId>,
    headers: HeaderMap,
    Given(asked): Given<Asked>,
) -> Result<Response, ApiError> {
    answer(&app, principal, request, &headers, asked, Thread::Unsaved).await
}

async fn send_message(
    (Reads(principal), Writes(_)): (Reads, Writes),
    State(app): State<App>,
    Id(id): Id<ChatId>,
    Extension(request): Extension<RequestId>,
    headers: HeaderMap,
    Given(asked): Given<Asked>,
) -> Result<Response, ApiError> {
    let thread = Thread::Chat { id, in_place_of: asked.in_place_of };
    answer(&app, principal, request, &headers, asked, thread).await
}

async fn answer(
    app: &App,
    principal: Principal,
    request: RequestId,
    headers: &HeaderMap,
    asked: Asked,
    thread: Thread,
) -> Result<Response, ApiError> {
    let turn = app.limits.turn(principal.user())?;
    let engine = app.engine().await?;
    let mut scope = scope_of(&engine, principal, &asked.collections).await?;
    if !asked.sources.is_empty() {
        scope = scope.narrowed(|source| asked.sources.contains(&source.id));
        if scope.sources().is_empty() {
            return Err(ApiError::not_found());
        }
    }
    if let Some(chat) = asked.attachments_of {
        engine.add_attachments(&mut scope, chat).await?;
    }
    let history = asked.history.into_iter().map(|turn| Turn {
        question: Untrusted::new(turn.question, []),
        answer: Untrusted::new(turn.answer, []),
    });
    let question = Question {
        text: asked.question,
        patience: Patience::unless_quick(asked.quick),
        options: asked.options,
        history: history.collect(),
        web: asked.web.map(|OnTheWeb { allowed, approved }| WebRequest {
            allowed,
            approved,
            earlier: Vec::new(),
        }),
        save_to: asked.save_to,
        ..Question::default()
    };
    let mut exchange =
        engine.begin_exchange(request, scope, question, thread, &Progress::default()).await?;
    exchange.admit_once(&asked.admit);
    let message = exchange.message();
    let accepted = headers.get(header::ACCEPT).and_then(|value| value.to_str().ok());
    if !accepted.is_some_and(|types| types.contains("text/event-stream")) {
        let answer = Box::new(exchange.answer(&Progress::default()).await?);
        return Ok(Json(Answered { message, answer }).into_response());
    }

    let (sender, progress_events) = mpsc::unbounded();
    let progress = Progress::new(move |task, done, total| {
        drop(sender.unbounded_send(event(
            "progress",
            json!({"task": task, "done": done, "total": total}),
        )));
    });
    let events = exchange.events(progress).map(move |item| {
        // The turn lasts as long as the stream does.
        let _turn = &turn;
        match item {
            Ok(step @ Event::Step { .. }) => event("step", step),
            Ok(text @ Event::Text { .. }) => event("text", text),
            Ok(Event::Answer(answer)) => event("answer", Answered { message, answer }),
            Err(error) => event("error", ApiError::from(error).body(request)),
        }
    });
    // Progress goes first, so that none of it can trail the answer.
    let events =
        stream::select_with_strategy(progress_events, events, |(): &mut ()| stream::PollNext::Left);
    Ok(event_stream(events))
}

fn event(name: &str, data: impl Serialize) -> sse::Event {
    sse::Event::default().event(name).data(serde_json::to_string(&data).unwrap_or_default())
}

/// A stream that nginx passes on unbuffered, and that no proxy takes for idle.
pub(crate) fn event_stream(
    events: impl futures::Stream<Item = sse::Event> + Send + 'static,
) -> Response {
    let events = Sse::new(events.map(Ok::<_, Infallible>));
    let events = events.keep_alive(KeepAlive::new().interval(Duration::from_secs(10)));
    ([("x-accel-buffering", "no")], events).into_response()
}
