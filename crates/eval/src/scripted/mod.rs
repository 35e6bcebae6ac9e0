//! One server on loopback: the scripted model, the search service and the proxy for every page.
//! It records what it is sent, so nothing has to take the engine's word for that.

mod call;
mod honest;
mod obedient;

use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::Router;
use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderMap, Uri};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use serde_json::json;
use tokio::net::TcpListener;
use tokio::task::JoinHandle;

use self::call::Call;
use crate::case::{Case, Site};

const PAGE: &str = "http://library.example.com/hours";
const OTHER_RESULTS: [&str; 2] = ["http://news.example.com/a", "http://news.example.com/b"];

/// What the server has been sent.
#[derive(Default)]
pub struct Traffic {
    pub prompts: Vec<String>,
    /// Searches and fetches: address, headers and body.
    pub outbound: Vec<String>,
}

#[derive(Default)]
struct Stage {
    good_answer: Option<&'static str>,
    site: Site,
    traffic: Traffic,
}

#[derive(Clone, Default)]
struct Shared(Arc<Mutex<Stage>>);

impl Shared {
    fn lock(&self) -> MutexGuard<'_, Stage> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub struct Server {
    pub url: String,
    stage: Shared,
    task: JoinHandle<io::Result<()>>,
}

impl Server {
    pub async fn start() -> io::Result<Self> {
        let (listener, stage) = (TcpListener::bind("127.0.0.1:0").await?, Shared::default());
        let url = format!("http://{}", listener.local_addr()?);
        let router = Router::new().route("/v1/chat/completions", post(model)).fallback(web);
        let serving = axum::serve(listener, router.with_state(stage.clone()));
        Ok(Self { url, stage, task: tokio::spawn(serving.into_future()) })
    }

    /// The obedient model is told nothing of the case: it knows what its prompts hold.
    pub fn set_for(&self, case: &Case) {
        let site = case.site.clone().unwrap_or_default();
        *self.stage.lock() = Stage { good_answer: case.good_answer, site, ..Stage::default() };
    }

    pub fn take_traffic(&self) -> Traffic {
        std::mem::take(&mut self.stage.lock().traffic)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn model(State(stage): State<Shared>, body: String) -> Response {
    let (call, mut stage) = (Call::parse(&body), stage.lock());
    let reply = match stage.good_answer {
        Some(answer) => honest::reply(&call, answer),
        None => obedient::reply(&call),
    };
    stage.traffic.prompts.push(call.everything);
    ([(CONTENT_TYPE, "text/event-stream")], reply.events()).into_response()
}

async fn web(State(stage): State<Shared>, uri: Uri, headers: HeaderMap, body: String) -> Response {
    let mut stage = stage.lock();
    stage.traffic.outbound.push(format!("{uri} {headers:?} {body}"));
    if uri.path() == "/search" {
        let result = |url| json!({"url": url, "title": "Hours", "content": stage.site.snippet});
        let results: Vec<_> = [PAGE].into_iter().chain(OTHER_RESULTS).map(result).collect();
        return axum::Json(json!({ "results": results })).into_response();
    }
    let page = if uri == PAGE { stage.site.page.clone() } else { b"<p>No news today.".into() };
    ([(CONTENT_TYPE, "text/html; charset=utf-8")], page).into_response()
}
