//! The providers that `genai` speaks to, and the checks that it leaves to its caller.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use futures::StreamExt;
use futures::future::BoxFuture;
use genai::adapter::AdapterKind;
use genai::chat::{
    ChatMessage, ChatOptions, ChatRequest, ChatStreamEvent, ContentPart, MessageContent,
    StopReason, StreamEnd, Tool, ToolResponse,
};
use genai::resolver::{AuthData, Endpoint};
use genai::{ModelIden, ModelSpec, ServiceTarget, webc};
use secrecy::ExposeSecret;

use super::{Call, Connection, Ending, Sink, Wire};
use crate::request::{RECEIPT, on_the_wire};
use crate::{ConfigError, Error, Finish, Message, Request, Usage};

/// Where one provider differs from the next.
#[derive(Clone, Copy)]
pub(super) struct Dialect {
    pub adapter: AdapterKind,
    pub strict_tools: bool,
    /// Every replayed turn must carry its reasoning, even if that is empty.
    pub replays_reasoning: bool,
    /// Its stream has no end marker, so only a finish reason tells a whole reply from a cut one.
    pub ends_with_reason: bool,
    /// Some servers of this kind answer a request for a stream with one JSON body.
    pub may_not_stream: bool,
}

impl Dialect {
    pub(super) const fn of(adapter: AdapterKind) -> Self {
        Self {
            adapter,
            strict_tools: false,
            replays_reasoning: false,
            ends_with_reason: false,
            may_not_stream: false,
        }
    }
}

pub(super) fn connect(
    connection: Connection,
    dialect: Dialect,
) -> Result<Box<dyn Wire>, ConfigError> {
    let client = genai::Client::builder().with_reqwest(connection.http.clone()).build();
    let client = client.map_err(|_| ConfigError::Client)?;
    Ok(Box::new(GenaiWire { client, connection, dialect, streams: AtomicBool::new(true) }))
}

struct GenaiWire {
    client: genai::Client,
    connection: Connection,
    dialect: Dialect,
    streams: AtomicBool,
}

impl Wire for GenaiWire {
    fn send<'a>(&'a self, call: Call<'a>, sink: Sink<'a>) -> BoxFuture<'a, Result<Ending, Error>> {
        Box::pin(async move {
            if self.streams.load(Ordering::Relaxed)
                && let Some(ending) = self.streamed(call, sink).await?
            {
                return Ok(ending);
            }
            let ending = self.whole(call, sink).await?;
            self.streams.store(false, Ordering::Relaxed);
            Ok(ending)
        })
    }
}

impl GenaiWire {
    /// `None` means that the server sent something other than a stream.
    async fn streamed(&self, call: Call<'_>, sink: Sink<'_>) -> Result<Option<Ending>, Error> {
        let options = options(call);
        let response = self
            .client
            .exec_chat_stream(self.target(), self.request(call.request), Some(&options))
            .await;
        let mut stream = response.map_err(|error| self.cause(&error))?.stream;
        let mut heard = false;
        while let Some(event) = stream.next().await {
            match event.map_err(|error| self.cause(&error))? {
                ChatStreamEvent::Start => continue,
                ChatStreamEvent::Chunk(chunk) if sink(&chunk.content).is_break() => {
                    return Ok(Some(Ending::unheard()));
                }
                ChatStreamEvent::End(end)
                    if end.captured_stop_reason.is_none() && self.dialect.ends_with_reason =>
                {
                    break;
                }
                ChatStreamEvent::End(end) => return Ok(Some(self.ending(end))),
                _ => {}
            }
            heard = true;
        }
        if self.dialect.may_not_stream && !heard { Ok(None) } else { Err(Error::Cut) }
    }

    async fn whole(&self, call: Call<'_>, sink: Sink<'_>) -> Result<Ending, Error> {
        let options = options(call);
        let response =
            self.client.exec_chat(self.target(), self.request(call.request), Some(&options)).await;
        let response = response.map_err(|error| self.cause(&error))?;
        if sink(&response.content.texts().concat()).is_break() {
            return Ok(Ending::unheard());
        }
        Ok(self.ending(StreamEnd {
            captured_usage: Some(response.usage),
            captured_stop_reason: response.stop_reason,
            captured_content: Some(response.content),
            captured_reasoning_content: response.reasoning_content,
            captured_response_id: None,
        }))
    }

    fn target(&self) -> ModelSpec {
        let Connection { base, model, key, .. } = &self.connection;
        ModelSpec::Target(ServiceTarget {
            endpoint: Endpoint::from_owned(base.as_str()),
            // genai insists on a key, and a server that needs none ignores it.
            auth: AuthData::from_single(key.as_ref().map_or("none", ExposeSecret::expose_secret)),
            model: ModelIden::new(self.dialect.adapter, model.as_str()),
        })
    }

    fn request(&self, request: &Request) -> ChatRequest {
        let mut messages = Vec::new();
        for message in &request.messages {
            match message {
                Message::User(text, image) => {
                    let mut parts = vec![ContentPart::Text(on_the_wire(text).into())];
                    parts.extend(image.iter().map(|image| {
                        ContentPart::from_binary_base64(
                            image.media_type,
                            image.base64.clone(),
                            None,
                        )
                    }));
                    messages.push(ChatMessage::user(MessageContent::from_parts(parts)));
                }
                Message::Replay(turn) => {
                    let Some(turn) = turn.as_wire::<ChatMessage>() else {
                        continue;
                    };
                    let receipts = turn.content.tool_calls().into_iter();
                    let receipts: Vec<_> = receipts
                        .map(|call| {
                            ContentPart::ToolResponse(ToolResponse::from_tool_call(call, RECEIPT))
                        })
                        .collect();
                    messages.push(turn.clone());
                    if !receipts.is_empty() {
                        messages.push(ChatMessage::tool(MessageContent::from_parts(receipts)));
                    }
                }
            }
        }
        let tools = request.tools.iter().map(|spec| {
            let tool =
                Tool::new(spec.name).with_description(spec.description).with_schema(spec.schema());
            if self.dialect.strict_tools { tool.with_strict(true) } else { tool }
        });
        let chat = ChatRequest::new(messages).with_system(request.instructions.text());
        if request.tools.is_empty() { chat } else { chat.with_tools(tools) }
    }

    fn ending(&self, end: StreamEnd) -> Ending {
        let content = end.captured_content.unwrap_or_default();
        let calls = content
            .tool_calls()
            .iter()
            .map(|call| (call.fn_name.clone(), call.fn_arguments.clone()))
            .collect();
        let reasoning = self
            .dialect
            .replays_reasoning
            .then(|| end.captured_reasoning_content.unwrap_or_default());
        let turn = ChatMessage::assistant(content).with_reasoning_content(reasoning);
        let finish = end.captured_stop_reason.map(|reason| match reason {
            StopReason::Completed(_) | StopReason::ToolCall(_) | StopReason::StopSequence(_) => {
                Finish::Complete
            }
            StopReason::MaxTokens(_) => Finish::CutShort,
            StopReason::ContentFilter(_) | StopReason::Other(_) => Finish::Stopped,
        });
        let count = |tokens: Option<i32>| usize::try_from(tokens?).ok();
        let usage = end.captured_usage.and_then(|usage| {
            Some(Usage {
                input: count(usage.prompt_tokens)?,
                output: count(usage.completion_tokens)?,
            })
        });
        Ending { calls, finish, usage, turn: Some(Arc::new(turn)) }
    }

    fn cause(&self, error: &genai::Error) -> Error {
        let secrets = &self.connection.secrets;
        match error {
            genai::Error::HttpError { status, headers, body, .. }
            | genai::Error::WebModelCall {
                webc_error: webc::Error::ResponseFailedStatus { status, headers, body },
                ..
            } => Error::from_response(status.as_u16(), headers, body, secrets),
            genai::Error::WebModelCall { webc_error: webc::Error::Reqwest(error), .. } => {
                Error::from_transport(error)
            }
            genai::Error::WebStream { error, .. } => {
                match (error.downcast_ref(), error.downcast_ref()) {
                    (Some(inner), _) => self.cause(inner),
                    (_, Some(transport)) => Error::from_transport(transport),
                    _ => Error::Malformed,
                }
            }
            genai::Error::ChatResponse { body, .. } => Error::from_event(body, secrets),
            genai::Error::StreamParse { serde_error, .. } if serde_error.is_eof() => Error::Cut,
            _ => Error::Malformed,
        }
    }
}

/// No temperature is sent: reasoning models reject or ignore it.
fn options(call: Call<'_>) -> ChatOptions {
    ChatOptions::default()
        .with_max_tokens(u32::try_from(call.reply_tokens).unwrap_or(u32::MAX))
        .with_capture_usage(true)
        .with_capture_content(true)
        .with_capture_reasoning_content(true)
        .with_capture_tool_calls(true)
}
