//! Chats and their messages. Asking in one is in `ask`.

use aide::axum::routing::{delete_with, get_with};
use axum::Json;
use axum::body::Bytes;
use axum::extract::State;
use axum::response::{NoContent, Response};
use jiff::Timestamp;
use lazaret_engine::answer::Answer;
use lazaret_engine::store::{Chat, ChatId, Message, MessageId, Principal};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::sources::download;
use super::{Done, Reply, Routes, doc};
use crate::app::App;
use crate::caller::{Reads, Writes};
use crate::extract::{Given, Id, Path, Query};
use crate::paging::{Listing, Paging};
use crate::{ApiError, Name};

pub(super) fn routes() -> Routes {
    Routes::new()
        .api_route(
            "/chats",
            get_with(list, doc("List or search chats")).post_with(create, doc("Start a chat")),
        )
        .api_route(
            "/chats/{id}",
            get_with(get, doc("Get a chat"))
                .patch_with(rename, doc("Rename a chat"))
                .delete_with(delete, doc("Delete a chat and its attachments")),
        )
        .api_route(
            "/chats/{id}/export",
            get_with(export, |op| op.with(doc("Export a chat")).response::<200, Bytes>()),
        )
        .api_route(
            "/chats/{id}/messages",
            get_with(messages, doc("List a chat's messages, the oldest first")),
        )
        .api_route(
            "/chats/{id}/messages/{message}",
            delete_with(delete_from, doc("Delete a message and all after it")),
        )
}

#[derive(Deserialize, JsonSchema)]
struct Search {
    /// Only chats with these words in a title, question or answer.
    search: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NewChat {
    /// Left out, the first question names it.
    title: Option<Name>,
    /// It is never listed, and is erased with its attachments after an hour if you don't delete it.
    #[serde(default)]
    temporary: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NewTitle {
    title: Name,
}

#[derive(Deserialize, JsonSchema)]
struct InChat {
    id: ChatId,
    message: MessageId,
}

#[derive(Deserialize, JsonSchema)]
struct Export {
    #[serde(default)]
    format: ExportFormat,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum ExportFormat {
    #[default]
    Markdown,
    Json,
}

#[derive(Serialize, JsonSchema)]
struct KeptMessage {
    id: MessageId,
    question: String,
    /// Null once a source that it quoted has been deleted.
    #[schemars(with = "Option<Answer>")]
    answer: Option<serde_json::Value>,
    #[schemars(with = "String")]
    created_at: Timestamp,
}

async fn list(
    Reads(principal): Reads,
    State(app): State<App>,
    Query(Search { search }): Query<Search>,
    Query(paging): Query<Paging>,
) -> Listing<Chat> {
    paging.reply(app.store().chats(principal, &search.unwrap_or_default()).await?)
}

async fn create(
    Writes(principal): Writes,
    State(app): State<App>,
    Given(new): Given<NewChat>,
) -> Reply<Chat> {
    Ok(Json(match new.temporary {
        true => app.store().create_scratch_chat(principal).await?,
        false => {
            app.store().create_chat(principal, new.title.as_ref().map_or("", Name::as_str)).await?
        }
    }))
}

async fn get(Reads(principal): Reads, State(app): State<App>, Id(id): Id<ChatId>) -> Reply<Chat> {
    Ok(Json(app.store().chat(principal, id).await?))
}

async fn rename(
    Writes(principal): Writes,
    State(app): State<App>,
    Id(id): Id<ChatId>,
    Given(new): Given<NewTitle>,
) -> Done {
    app.store().rename_chat(principal, id, new.title.as_str()).await?;
    Ok(NoContent)
}

async fn delete(Writes(principal): Writes, State(app): State<App>, Id(id): Id<ChatId>) -> Done {
    app.store().delete_chat(principal, id).await?;
    Ok(NoContent)
}

async fn whole_chat(
    app: &App,
    principal: Principal,
    id: ChatId,
) -> Result<(Chat, Vec<KeptMessage>), ApiError> {
    let chat = app.store().chat(principal, id).await?;
    let kept = |Message { id, question, answer, created_at, .. }| KeptMessage {
        id,
        question,
        answer,
        created_at,
    };
    Ok((chat, app.store().messages(principal, id).await?.into_iter().map(kept).collect()))
}

async fn messages(
    Reads(principal): Reads,
    State(app): State<App>,
    Id(id): Id<ChatId>,
    Query(paging): Query<Paging>,
) -> Listing<KeptMessage> {
    paging.reply(whole_chat(&app, principal, id).await?.1)
}

async fn delete_from(
    Writes(principal): Writes,
    State(app): State<App>,
    Path(at): Path<InChat>,
) -> Done {
    app.store().delete_messages_from(principal, at.id, at.message).await?;
    Ok(NoContent)
}

async fn export(
    Reads(principal): Reads,
    State(app): State<App>,
    Id(id): Id<ChatId>,
    Query(Export { format }): Query<Export>,
) -> Result<Response, ApiError> {
    let (chat, messages) = whole_chat(&app, principal, id).await?;
    Ok(match format {
        ExportFormat::Markdown => download(&format!("chat-{id}.md"), as_markdown(&chat, &messages)),
        ExportFormat::Json => {
            let whole = serde_json::json!({"title": chat.title, "messages": messages});
            download(&format!("chat-{id}.json"), format!("{whole:#}"))
        }
    })
}

/// Another program will render this, so all text but a written answer's own is escaped.
fn as_markdown(chat: &Chat, messages: &[KeptMessage]) -> String {
    use lazaret_read::escape_markdown as plain;
    let mut parts = vec![format!("# {}", plain(&chat.title))];
    for KeptMessage { question, answer, .. } in messages {
        parts.push(format!("## {}", plain(question)));
        let Some(answer) = answer else {
            parts.push("This answer quoted a source that has been deleted.".into());
            continue;
        };
        let text = |value: &serde_json::Value, name| {
            value.get(name).and_then(|it| it.as_str()).unwrap_or_default().to_owned()
        };
        let list = |name| answer.get(name).and_then(|it| it.as_array()).into_iter().flatten();
        parts.push(match text(answer, "kind").as_str() {
            "quoted" => plain(&text(answer, "answer")),
            _ => text(answer, "answer"),
        });
        for (citation, number) in list("citations").zip(1..) {
            let [quote, source, place] =
                ["quote", "source", "place"].map(|name| plain(&text(citation, name)));
            parts.push(
                format!("> \\[{number}\\] {quote}\n>\n> {source} {place}").trim_end().to_owned(),
            );
        }
        for figure in list("figures") {
            let value = figure.get("value").map(|value| value.to_string().replace('"', ""));
            parts.push(format!(
                "> {} = {}",
                plain(&value.unwrap_or_default()),
                plain(&text(figure, "sql"))
            ));
        }
    }
    parts.join("\n\n") + "\n"
}
