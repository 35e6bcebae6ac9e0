//! From a client's messages to a question and the turns before it.

use lazaret_engine::answer::Turn;
use lazaret_engine::relay::Answered;
use lazaret_guard::Untrusted;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::ApiError;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Message {
    role: Author,
    content: Option<Content>,
}

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Author {
    User,
    Assistant,
    #[serde(alias = "function")]
    Tool,
    /// It has no effect: a client writes no part of our instructions to a model.
    #[serde(alias = "developer")]
    System,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
enum Content {
    Text(String),
    Parts(Vec<ContentPart>),
}

#[derive(Deserialize, JsonSchema)]
struct ContentPart {
    text: Option<String>,
}

impl Message {
    fn text(self) -> String {
        match self.content {
            None => String::new(),
            Some(Content::Text(text)) => text,
            Some(Content::Parts(parts)) => {
                parts.into_iter().filter_map(|part| part.text).collect::<Vec<_>>().join("\n")
            }
        }
    }
}

/// The last of the user's messages, and all the others.
pub(super) fn conversation(mut messages: Vec<Message>) -> Result<(String, Vec<Turn>), ApiError> {
    let last = messages.iter().rposition(|message| message.role == Author::User);
    let question =
        messages.remove(last.ok_or_else(|| ApiError::invalid("no message is from the user"))?);
    if let Some(Content::Parts(parts)) = &question.content
        && parts.iter().any(|part| part.text.is_none())
    {
        return Err(ApiError::invalid(
            "only text can be sent here; upload files to the collection",
        ));
    }
    let mut turns: Vec<Turn> = Vec::new();
    for message in messages.into_iter().filter(|message| message.role != Author::System) {
        if message.role == Author::User {
            turns.push(Turn { question: Untrusted::new(message.text(), []), ..Turn::default() });
            continue;
        }
        let text = message.text();
        let said = text.rsplit_once(Answered::RULE).map_or(text.as_str(), |(said, _)| said);
        let answer = Untrusted::new(said, []);
        match turns.last_mut().filter(|turn| turn.answer.is_empty()) {
            Some(turn) => turn.answer = answer,
            None => turns.push(Turn { answer, ..Turn::default() }),
        }
    }
    Ok((question.text(), turns))
}
