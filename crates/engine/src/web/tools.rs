//! The planner's tools. None takes an address.

#![expect(
    clippy::disallowed_methods,
    reason = "the planner's query is sent, as it knows nothing private"
)]

use lazaret_guard::Untrusted;
use lazaret_llm::{Parameter, ParameterKind, ToolSpec};

use super::WebLane;
use super::visit::Haul;
use crate::EngineError;
use crate::answer::lane::{Gathered, Lane, Tool};
use crate::answer::session::Session;

const QUERY: &[Parameter] =
    &[Parameter { name: "query", description: "A few keywords.", kind: ParameterKind::Text(200) }];

pub(super) const WEB_SEARCH: Tool<WebLane> = Tool {
    spec: ToolSpec {
        name: "web_search",
        description: "Searches the web, reads the first results and offers others.",
        parameters: QUERY,
    },
    run: |lane, session, arguments| {
        Box::pin(search(lane, session, "web_search", arguments.text("query")))
    },
};

pub(super) const WIKIPEDIA: Tool<WebLane> = Tool {
    spec: ToolSpec {
        name: "wikipedia",
        description: "Searches Wikipedia alone, and reads the first articles.",
        parameters: QUERY,
    },
    run: |lane, session, arguments| {
        Box::pin(search(lane, session, "wikipedia", arguments.text("query")))
    },
};

pub(super) const FETCH_PAGE: Tool<WebLane> = Tool {
    spec: ToolSpec {
        name: "fetch_page",
        description: "Reads a page that was offered.",
        parameters: &[Parameter {
            name: "handle",
            description: "The page's handle.",
            kind: ParameterKind::Number(1000),
        }],
    },
    run: |lane, session, arguments| Box::pin(fetch(lane, session, arguments.number("handle"))),
};

async fn search(
    lane: &WebLane,
    session: &Session<'_>,
    tool: &str,
    query: Untrusted,
) -> Result<Gathered, EngineError> {
    let providers = lane.providers_for(tool);
    let haul = lane.visit.lock().await.search_and_read(&providers, query.expose()).await?;
    report(lane, session, haul, &query).await
}

async fn fetch(
    lane: &WebLane,
    session: &Session<'_>,
    handle: usize,
) -> Result<Gathered, EngineError> {
    let Some(address) = lane.leads.lock().await.get(handle.wrapping_sub(1)).cloned() else {
        return Ok(Gathered::remark("No page has that handle."));
    };
    let pages = lane.visit.lock().await.read(vec![address]).await?;
    report(lane, session, Haul { pages, unread: Vec::new() }, lane.question()).await
}

async fn report(
    lane: &WebLane,
    session: &Session<'_>,
    haul: Haul,
    wanted: &Untrusted,
) -> Result<Gathered, EngineError> {
    let found = lane.gather(&haul.pages, wanted.expose(), session.intent.progress).await?;
    Ok(Gathered { remarks: lane.offer_leads(session, haul).await?, ..Gathered::of(found.excerpts) })
}
