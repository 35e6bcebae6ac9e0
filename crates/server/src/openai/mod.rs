//! OpenAI's chat completions, in which a collection stands for a model.

mod messages;
mod replies;

use aide::axum::routing::{get_with, post_with};
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response, sse};
use axum::{Extension, Json};
use futures::{StreamExt, TryStreamExt, stream};
use lazaret_engine::Progress;
use lazaret_engine::store::{Collection, Principal, RequestId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::messages::{Message, conversation};
pub(crate) use self::replies::error_body;
use self::replies::{Completion, Piece, Writer};
use crate::ApiError;
use crate::api::ask::{event_stream, scope_of};
use crate::api::{Reply, Routes, doc};
use crate::app::App;
use crate::caller::Reads;
use crate::extract::{Given, Path};

pub(crate) fn routes() -> Routes {
    Routes::new()
        .api_route("/v1/models", get_with(list_models, doc("List collections as models")))
        .api_route("/v1/models/{model}", get_with(get_model, doc("Get a collection as a model")))
        .api_route(
            "/v1/chat/completions",
            post_with(complete, |operation| {
                operation.with(doc("Answer as a chat completion")).response::<200, Json<Value>>()
            }),
        )
}

#[derive(Serialize, JsonSchema)]
struct Models {
    object: &'static str,
    data: Vec<Model>,
}

#[derive(Serialize, JsonSchema)]
struct Model {
    /// The collection's name, or its id where two have that name.
    id: String,
    object: &'static str,
    created: u64,
    owned_by: &'static str,
    name: String,
    #[serde(skip)]
    collection: Collection,
}

#[derive(Deserialize, JsonSchema)]
struct ModelName {
    model: String,
}

/// Clients send many more fields, such as `temperature` and `tools`. Those have no effect.
#[derive(Deserialize, JsonSchema)]
struct Asked {
    /// A collection's name or id.
    model: String,
    messages: Vec<Message>,
    stream: Option<bool>,
    stream_options: Option<StreamOptions>,
}

#[derive(Deserialize, JsonSchema)]
struct StreamOptions {
    include_usage: Option<bool>,
}

async fn models(app: &App, principal: Principal) -> Result<Vec<Model>, ApiError> {
    let mut all = app.store().collections(principal).await?;
    all.retain(|collection| !collection.local_model_only);
    // They come sorted by name.
    let models = all.chunk_by(|a, b| a.name == b.name).flat_map(|namesakes| {
        namesakes.iter().map(|collection| Model {
            id: match namesakes.len() {
                1 => collection.name.clone(),
                _ => collection.id.to_string(),
            },
            object: "model",
            created: 0,
            owned_by: "lazaret",
            name: collection.name.clone(),
            collection: collection.clone(),
        })
    });
    Ok(models.collect())
}

async fn model(app: &App, principal: Principal, wanted: &str) -> Result<Model, ApiError> {
    let has_that_id = |model: &Model| model.collection.id.to_string() == wanted;
    let models = models(app, principal).await?.into_iter();
    // An id goes before a name, which anyone who shares a collection can choose.
    let found = models.filter(|it| has_that_id(it) || it.id == wanted).max_by_key(has_that_id);
    let message = "that names no collection that can be asked here; /v1/models lists them";
    found.ok_or_else(|| ApiError::new(StatusCode::NOT_FOUND, "model_not_found", message))
}

async fn list_models(Reads(principal): Reads, State(app): State<App>) -> Reply<Models> {
    Ok(Json(Models { object: "list", data: models(&app, principal).await? }))
}

async fn get_model(
    Reads(principal): Reads,
    State(app): State<App>,
    Path(name): Path<ModelName>,
) -> Reply<Model> {
    Ok(Json(model(&app, principal, &name.model).await?))
}

async fn complete(
    Reads(principal): Reads,
    State(app): State<App>,
    Extension(request): Extension<RequestId>,
    Given(asked): Given<Asked>,
) -> Result<Response, ApiError> {
    let model = model(&app, principal, &asked.model).await?;
    let (question, earlier) = conversation(asked.messages)?;
    let turn = app.limits.turn(principal.user())?;
    let (engine, progress) = (app.engine().await?, Progress::default());
    let relay = engine.relay(scope_of(&engine, principal, &[model.collection.id]).await?, None);
    let exchange = relay.begin_exchange(request, question, &earlier, &progress).await?;
    let mut writer = Writer::new(relay, turn);
    let pieces = exchange.events(progress).map_ok(move |event| writer.write(event));
    let completion = Completion::new(request, asked.model);
    if asked.stream != Some(true) {
        let pieces: Vec<Piece> = pieces.try_collect().await?;
        return Ok(Json(completion.whole(&pieces)).into_response());
    }

    let with_usage = asked.stream_options.is_some_and(|it| it.include_usage == Some(true));
    let opening = stream::iter([completion.opening()]);
    let chunks = pieces.flat_map(move |piece| {
        stream::iter(match piece {
            Ok(piece) => completion.chunks(&piece, with_usage),
            Err(error) => vec![error_body(&error.into(), request)],
        })
    });
    let lines = opening.chain(chunks).map(|chunk| chunk.to_string());
    let lines = lines.chain(stream::iter(["[DONE]".to_owned()]));
    Ok(event_stream(lines.map(|line| sse::Event::default().data(line))))
}
