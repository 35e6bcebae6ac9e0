//! A provider's stream gives the same reply wherever the network cuts it, and no error echoes it.
//!
//! An input is a provider's digit, then what its server sends after a good first frame.

use std::convert::Infallible;
use std::net::SocketAddr;
use std::ops::ControlFlow;
use std::sync::{LazyLock, Mutex};

use axum::Router;
use axum::body::Body;
use axum::serve::ListenerExt;
use lazaret_guard::{Secrets, Untrusted};
use lazaret_llm::{Instructions, Model, ModelSettings, Request};
use tokio::net::TcpListener;
use tokio::runtime::{Builder, Runtime};

use crate::{MARKER, Target};

pub const TARGET: Target = Target { name: "stream", check, seeds };

/// Each provider, a frame that says `@@`, and the frames that end its reply.
const PROVIDERS: [(&str, &str, &str); 4] = [
    (
        "ollama",
        "{\"message\":{\"content\":\"@@\"}}\n",
        "{\"message\":{\"thinking\":\"é\",\"tool_calls\":[{\"function\":{\"name\":\"a\",\"arguments\":{}}}]}}\r\n\
         {\"done\":true,\"done_reason\":\"stop\",\"prompt_eval_count\":11,\"eval_count\":7}",
    ),
    (
        "openai",
        "data: {\"choices\":[{\"delta\":{\"content\":\"@@\"}}]}\n\n",
        ": alive\r\n\r\ndata: {\"choices\":[{\"delta\":{\"tool_calls\":[{\"index\":0,\"id\":\"c\",\
         \"function\":{\"name\":\"a\",\"arguments\":\"{}\"}}]},\"finish_reason\":\"stop\"}],\
         \"usage\":{\"prompt_tokens\":11,\"completion_tokens\":7}}\r\n\r\ndata: [DONE]\n\n",
    ),
    (
        "anthropic",
        "event: content_block_start\ndata: {\"index\":0,\"content_block\":{\"type\":\"text\",\"text\":\"\"}}\n\n\
         event: content_block_delta\ndata: {\"index\":0,\"delta\":{\"type\":\"text_delta\",\"text\":\"@@\"}}\n\n",
        "event: content_block_stop\r\ndata: {\"index\":0}\r\n\r\nevent: message_delta\n\
         data: {\"delta\":{\"stop_reason\":\"end_turn\"},\"usage\":{\"output_tokens\":7}}\n\n\
         event: message_stop\ndata: {}\n\n",
    ),
    (
        "gemini",
        "data: {\"candidates\":[{\"content\":{\"parts\":[{\"text\":\"@@\"}]}}]}\r\n\r\n",
        "data: {\"candidates\":[{\"content\":{\"parts\":[{\"functionCall\":{\"name\":\"a\",\"args\":{}}}]},\
         \"finishReason\":\"STOP\"}],\"usageMetadata\":{\"promptTokenCount\":11}}\r\n\r\n",
    ),
];

/// What the server sends next, in these chunks.
static CHUNKS: Mutex<Vec<Vec<u8>>> = Mutex::new(Vec::new());
static RUNTIME: LazyLock<Runtime> =
    LazyLock::new(|| Builder::new_current_thread().enable_all().build().unwrap());
static MODELS: LazyLock<[Model; 4]> = LazyLock::new(|| {
    let url = Some(format!("http://{}", RUNTIME.block_on(serve())));
    PROVIDERS.map(|(provider, ..)| {
        let settings =
            ModelSettings { url: url.clone(), ..ModelSettings::new(format!("{provider}:m")) };
        Model::new(&settings, Secrets::default()).unwrap()
    })
});

async fn serve() -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    let reply = async |_request: String| {
        let chunks = CHUNKS.lock().unwrap().clone().into_iter().map(Ok::<_, Infallible>);
        ([("content-type", "text/event-stream")], Body::from_stream(futures::stream::iter(chunks)))
    };
    let listener = listener.tap_io(|socket| socket.set_nodelay(true).unwrap());
    tokio::spawn(axum::serve(listener, Router::new().fallback(reply)).into_future());
    address
}

fn check(input: &[u8]) {
    let Some((digit, rest)) = input.split_first() else { return };
    let mut providers = PROVIDERS.iter().zip(MODELS.iter());
    let ((_, frame, _), model) = providers.nth(usize::from(*digit) % PROVIDERS.len()).unwrap();
    // A reply that has begun is not asked for again, so no run waits for a retry.
    let first = frame.replace("@@", MARKER);
    let outcome = |size| {
        let mut count = 0;
        let rest = rest.split_inclusive(|byte| {
            count += 1;
            // genai takes a CR and an LF in two chunks for two line ends.
            count % size == 0 && *byte != b'\r'
        });
        let chunks = std::iter::once(first.as_bytes()).chain(rest);
        *CHUNKS.lock().unwrap() = chunks.map(Vec::from).collect();
        RUNTIME.block_on(listen(model))
    };
    let size = 1 + rest.len() % 23;
    let (whole, cut) = (outcome(usize::MAX), outcome(size));
    // A bad byte spoils all of its chunk, even one that comes after the end.
    assert!(whole == cut || str::from_utf8(rest).is_err(), "{whole:?}, by {size}: {cut:?}");
}

/// All of a reply, or `None` for any error.
async fn listen(model: &Model) -> Option<String> {
    let request = Request::new(Instructions::new("Reply."), Untrusted::new("Hello.", []));
    let mut heard = String::new();
    let hear = |piece: Untrusted| {
        heard.push_str(piece.expose());
        ControlFlow::Continue(())
    };
    let outcome = model.stream(&request, hear).await;
    assert!(heard.starts_with(MARKER), "{heard:?}, {outcome:?}");
    let reply = outcome
        .inspect_err(|error| assert!(!format!("{error} {error:?}").contains(MARKER)))
        .ok()?;
    assert_eq!(reply.text.expose(), heard);
    let calls = reply.proposals.iter().map(|call| (call.name.expose(), call.arguments.expose()));
    Some(format!("{heard:?} {:?} {:?} {:?}", reply.finish, reply.usage, calls.collect::<Vec<_>>()))
}

fn seeds() -> Vec<Vec<u8>> {
    let error = format!("{{\"error\":{{\"message\":\"{MARKER}\",\"code\":\"{MARKER}\"}}}}\n\n");
    let streams = PROVIDERS.iter().zip(0..).flat_map(|((_, frame, ending), digit)| {
        let more = frame.replace("@@", "Привет 🌍");
        [
            format!("{digit}{more}{ending}"),
            format!("{digit}{error}"),
            format!("{digit}data: {error}"),
        ]
    });
    streams.map(Vec::from).collect()
}
