//! A loopback server that gives prepared responses in order, and keeps the requests.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::sync::{Arc, Mutex};

use axum::body::{Body, Bytes};
use axum::extract::Request;
use axum::http::HeaderMap;
use axum::response::Response;
use futures::{StreamExt, stream};
use serde_json::Value;

#[derive(Clone, Default)]
pub struct Canned {
    pub status: u16,
    pub headers: Vec<(&'static str, &'static str)>,
    pub body: String,
    /// Follows the body with keep-alive lines, for ever.
    pub endless: bool,
}

impl Canned {
    pub fn ok(body: impl Into<String>) -> Self {
        Self::status(200, body)
    }

    pub fn status(status: u16, body: impl Into<String>) -> Self {
        Self { status, body: body.into(), ..Self::default() }
    }

    pub fn header(mut self, name: &'static str, value: &'static str) -> Self {
        self.headers.push((name, value));
        self
    }

    fn response(self) -> Response {
        // An odd size splits lines and characters.
        let size = if self.body.len() > 100_000 { 65_537 } else { 7 };
        let chunks: Vec<_> =
            self.body.as_bytes().chunks(size).map(Bytes::copy_from_slice).collect();
        let alive =
            stream::repeat(()).take(if self.endless { usize::MAX } else { 0 }).then(|()| async {
                tokio::time::sleep(std::time::Duration::from_millis(20)).await;
                Bytes::from("\n")
            });
        let body = Body::from_stream(stream::iter(chunks).chain(alive).map(Ok::<_, Infallible>));
        let builder = Response::builder().status(self.status);
        self.headers
            .into_iter()
            .fold(builder, |builder, (name, value)| builder.header(name, value))
            .body(body)
            .unwrap()
    }
}

#[derive(Clone)]
pub struct Seen {
    pub path: String,
    pub headers: HeaderMap,
    pub body: Value,
}

pub struct Server {
    pub url: String,
    seen: Arc<Mutex<Vec<Seen>>>,
}

impl Server {
    pub async fn start(responses: impl IntoIterator<Item = Canned>) -> Self {
        let responses = Arc::new(Mutex::new(VecDeque::from_iter(responses)));
        let seen = Arc::new(Mutex::new(Vec::new()));
        let log = seen.clone();
        let handler = move |request: Request| async move {
            let (parts, body) = request.into_parts();
            let body =
                serde_json::from_slice(&axum::body::to_bytes(body, usize::MAX).await.unwrap())
                    .unwrap();
            log.lock().unwrap().push(Seen {
                path: parts.uri.to_string(),
                headers: parts.headers,
                body,
            });
            responses.lock().unwrap().pop_front().unwrap_or(Canned::status(418, "")).response()
        };
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        tokio::spawn(axum::serve(listener, axum::Router::new().fallback(handler)).into_future());
        Self { url, seen }
    }

    pub fn seen(&self) -> Vec<Seen> {
        self.seen.lock().unwrap().clone()
    }
}
