//! Every provider, against a loopback server that follows its wire format.

#![cfg(test)]

mod formats;
mod server;

use std::ops::ControlFlow;
use std::time::Duration;

use formats::{FORMATS, Format, OPENAI};
use lazaret_guard::{RevisionId, Secrets, Untrusted};
use lazaret_llm::{
    ConfigError, Error, Finish, Image, Instructions, Message, Model, ModelSettings, Parameter,
    ParameterKind, Reply, Request, ToolSpec, Usage,
};
use serde_json::json;
use server::{Canned, Server};

const KEY: &str = "lettersonlykey";
const SEARCH: ToolSpec = ToolSpec {
    name: "search",
    description: "Searches.",
    parameters: &[Parameter {
        name: "query",
        description: "Words.",
        kind: ParameterKind::Text(100),
    }],
};

fn sourced(text: &str) -> Untrusted {
    Untrusted::new(text, [RevisionId(7)])
}

fn request() -> Request {
    Request::new(Instructions::new("Be brief."), sourced("When is it open?"))
}

fn settings(format: &Format, server: &Server) -> ModelSettings {
    ModelSettings {
        url: Some(server.url.clone()),
        key: Some(KEY.into()),
        ..ModelSettings::new(format.model)
    }
}

fn model(format: &Format, server: &Server) -> Model {
    Model::new(&settings(format, server), Secrets::default()).unwrap()
}

fn says(format: &Format, text: &str) -> Canned {
    Canned::ok((format.text)(text).concat())
}

/// The outcome of one call, and the number of requests that it took.
async fn outcome(
    format: &Format,
    responses: impl IntoIterator<Item = Canned>,
) -> (Result<Reply, Error>, usize) {
    let server = Server::start(responses).await;
    let result = model(format, &server).complete(&request()).await;
    (result, server.seen().len())
}

#[tokio::test]
async fn text_streams_with_its_origins_and_usage() {
    for format in FORMATS {
        let server = Server::start([says(format, "до 17:00.")]).await;
        let mut pieces = Vec::new();
        let listen = |piece| {
            pieces.push(piece);
            ControlFlow::Continue(())
        };
        let reply = model(format, &server).stream(&request(), listen).await.unwrap();
        assert_eq!(pieces, [sourced("Open "), sourced("до 17:00.")], "{}", format.model);
        assert_eq!(reply.text, sourced("Open до 17:00."));
        assert_eq!(
            (reply.finish, reply.usage),
            (Finish::Complete, Usage { input: 11, output: 7 }),
            "{}",
            format.model
        );
        let seen = &server.seen()[0];
        assert_eq!(seen.path, format.path);
        assert!(seen.headers[format.key_header].to_str().unwrap().ends_with(KEY));
        let body = seen.body.to_string();
        assert!(
            body.contains("Be brief.") && body.contains("When is it open?") && !body.contains(KEY)
        );
    }
}

#[tokio::test]
async fn a_tool_turn_is_replayed_with_its_reasoning_and_a_receipt() {
    for format in FORMATS {
        let server =
            Server::start([Canned::ok((format.call)().concat()), says(format, "late")]).await;
        let model = model(format, &server);
        let mut request = Request { tools: vec![SEARCH], ..request() };
        let reply = model.complete(&request).await.unwrap();
        let [proposal] = &reply.proposals[..] else { panic!("{}: {reply:?}", format.model) };
        assert_eq!(
            (&proposal.name, &proposal.arguments),
            (&sourced("search"), &sourced(r#"{"query":"hours"}"#))
        );
        assert_eq!(reply.finish, Finish::Complete);

        request
            .messages
            .extend([Message::Replay(reply.turn), Message::User(sourced("the result"), None)]);
        model.complete(&request).await.unwrap();
        let body = server.seen()[1].body.to_string();
        for expected in format.replayed.iter().chain(&["Received.", "hours", "the result"]) {
            assert!(body.contains(expected), "{} lacks {expected}: {body}", format.model);
        }
    }
}

#[tokio::test]
async fn an_image_goes_with_its_turn() {
    assert!(Image::new(b"GIF89a and so on").is_none());
    for format in FORMATS {
        let server = Server::start([says(format, "late")]).await;
        let messages = vec![Message::User(sourced("Read it."), Image::new(b"\x89PNG\r\n\x1a\n"))];
        model(format, &server).complete(&Request { messages, ..request() }).await.unwrap();
        assert!(server.seen()[0].body.to_string().contains("iVBORw0KGgo="), "{}", format.model);
    }
}

#[tokio::test]
async fn a_very_large_chunk_arrives_whole() {
    let large = "é".repeat(600_000);
    for format in FORMATS {
        assert_eq!(
            outcome(format, [says(format, &large)]).await.0.unwrap().text.len(),
            large.len() + 5
        );
    }
}

#[tokio::test]
async fn a_stream_that_breaks_off_is_a_failure_and_is_not_repeated() {
    for format in FORMATS {
        let mut frames = (format.text)("late");
        let last = frames.pop().unwrap();
        let half: String = last.chars().take(12).collect();
        let unavailable = Error::Unavailable { status: 500, wait: None };
        for (tail, expected) in
            [(String::new(), Error::Cut), (half, Error::Cut), ((format.error)(), unavailable)]
        {
            let (result, requests) = outcome(format, [Canned::ok(frames.concat() + &tail)]).await;
            assert_eq!((result.err(), requests), (Some(expected), 1), "{} {tail}", format.model);
        }
    }
}

#[tokio::test]
async fn retries_are_bounded_and_follow_retry_after() {
    let busy = |status, header, wait| Canned::status(status, "{}").header(header, wait);
    for format in FORMATS {
        let past = busy(529, "retry-after", "Sun, 06 Nov 1994 08:49:37 GMT");
        let (result, requests) =
            outcome(format, [busy(429, "retry-after-ms", "1"), past, says(format, "late")]).await;
        assert_eq!((result.unwrap().text, requests), (sourced("Open late"), 3));

        let (result, requests) = outcome(format, vec![busy(429, "retry-after", "0"); 9]).await;
        assert_eq!(
            (result.unwrap_err(), requests),
            (Error::RateLimited { wait: Some(Duration::ZERO) }, 3)
        );

        let (result, requests) = outcome(format, [busy(429, "retry-after", "3600")]).await;
        assert_eq!(
            (result.unwrap_err(), requests),
            (Error::RateLimited { wait: Some(Duration::from_secs(3600)) }, 1)
        );
    }
}

#[tokio::test]
async fn errors_are_named_without_the_providers_words() {
    let echo = |code: &str| {
        json!({"error": {"message": format!("{KEY}: When is it open?"), "type": code}}).to_string()
    };
    let rejected = |status, code: &str| Error::Rejected { status, code: code.into() };
    for format in FORMATS {
        for (response, expected) in [
            (Canned::status(401, echo("auth")), Error::Key(401)),
            (Canned::status(402, echo("balance")), Error::Billing),
            (Canned::status(429, echo("insufficient_quota")), Error::Billing),
            (Canned::status(404, "<html>"), Error::NotFound),
            (Canned::status(400, format.overflow), Error::Overflow { window: None }),
            (Canned::status(400, r#"{"error":"gemma does not support tools"}"#), Error::NoTools),
            (
                Canned::status(422, echo("invalid_request_error")),
                rejected(422, "invalid_request_error"),
            ),
            (Canned::status(400, echo(KEY)), rejected(400, "no code")),
            (Canned::status(307, "").header("location", "/elsewhere"), rejected(307, "no code")),
        ] {
            let (result, requests) = outcome(format, [response]).await;
            assert_eq!((result.unwrap_err(), requests), (expected, 1), "{}", format.model);
        }
    }
}

#[tokio::test]
async fn keep_alives_do_not_put_off_the_deadline() {
    for format in FORMATS {
        let server = Server::start([Canned { endless: true, ..Canned::ok("") }]).await;
        let settings =
            ModelSettings { timeout: Duration::from_millis(150), ..settings(format, &server) };
        let result = Model::new(&settings, Secrets::default()).unwrap().complete(&request()).await;
        assert_eq!(result.unwrap_err(), Error::TimedOut(0), "{}", format.model);
    }
}

#[tokio::test]
async fn the_listener_can_stop_a_reply() {
    for format in FORMATS {
        let server = Server::start([says(format, "late")]).await;
        let reply =
            model(format, &server).stream(&request(), |_| ControlFlow::Break(())).await.unwrap();
        assert_eq!((reply.text, reply.finish), (sourced("Open "), Finish::CutShort));
    }
}

#[tokio::test]
async fn a_reported_window_is_kept_and_nothing_larger_is_sent() {
    let body = json!({"error": {"type": "exceed_context_size_error", "message": "exceeds the available context size", "n_ctx": 2048}});
    let server = Server::start([Canned::status(400, body.to_string())]).await;
    let model = model(&OPENAI, &server);
    let long = Request::new(Instructions::new("Be brief."), sourced(&"word ".repeat(3000)));
    assert_eq!(model.complete(&long).await.unwrap_err(), Error::Overflow { window: Some(2048) });
    assert_eq!(model.room(), 1536);
    assert_eq!(model.complete(&long).await.unwrap_err(), Error::Overflow { window: None });
    assert_eq!(server.seen().len(), 1);
}

#[tokio::test]
async fn a_compatible_server_that_cannot_stream_is_asked_plainly() {
    let body = json!({"choices": [{"message": {"role": "assistant", "content": "Open late"}, "finish_reason": "length"}]});
    let server = Server::start(vec![
        Canned::ok(body.to_string())
            .header("content-type", "application/json");
        3
    ])
    .await;
    let model = model(&OPENAI, &server);
    for _ in 0..2 {
        let reply = model.complete(&request()).await.unwrap();
        assert_eq!((reply.text, reply.finish), (sourced("Open late"), Finish::CutShort));
        assert!(reply.usage.input > 0 && reply.usage.output > 0);
    }
    assert_eq!(
        server.seen().iter().map(|seen| seen.body["stream"] == true).collect::<Vec<_>>(),
        [true, false, false]
    );
}

#[test]
fn settings_that_cannot_work_are_refused() {
    let refusal = |settings: ModelSettings| Model::new(&settings, Secrets::default()).unwrap_err();
    let ollama = || ModelSettings::new("ollama:qwen3");
    for name in ["qwen3", "ollama:", "other:model"] {
        assert!(matches!(refusal(ModelSettings::new(name)), ConfigError::Name(_)));
    }
    for url in ["localhost:8080", "ftp://localhost", "http://user:word@localhost"] {
        assert_eq!(refusal(ModelSettings { url: Some(url.into()), ..ollama() }), ConfigError::Url);
    }
    assert_eq!(refusal(ModelSettings::new("openai:gpt-5")), ConfigError::MissingKey("openai"));
    assert_eq!(
        refusal(ModelSettings { key: Some("a\nb".into()), ..ollama() }),
        ConfigError::MalformedKey
    );
    assert_eq!(refusal(ModelSettings { window: Some(9), ..ollama() }), ConfigError::Window(1024));
}
