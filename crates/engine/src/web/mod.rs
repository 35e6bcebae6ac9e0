//! The web lane. What it sends depends on a [`Cleared`] message and on public pages, and on nothing else.

mod clearance;
mod lane;
mod leads;
mod page;
mod settings;
mod tools;
mod visit;

use jiff::Timestamp;
use lazaret_store::{ApprovalId, Origin, Source};
use schemars::JsonSchema;
use serde::Serialize;

use crate::answer::Answer;
use crate::answer::extras::Extra;
use crate::{Engine, EngineError, Scope, Shown};
pub use clearance::{Cleared, HeldBack};
use lane::Errand;
pub(crate) use lane::WebLane;
pub(crate) use page::{key_of, label_of, load};
pub(crate) use settings::providers;
pub use settings::{ServiceKey, ServiceUrl, WebSettings};
pub use visit::Sent;

/// The user's wish to research one question on the web.
#[derive(Clone, Default)]
pub struct WebRequest {
    /// Words that may go out although they look private.
    pub allowed: Vec<String>,
    /// A suggested query that the user has approved.
    pub approved: Option<ApprovalId>,
    /// The conversation's earlier questions that used the web, as they were cleared then.
    pub earlier: Vec<Cleared>,
}

/// What the web lane did, for the user to see.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct WebReport {
    pub sent: Vec<Sent>,
    /// The pages that were used. These are an answer's only links.
    pub pages: Vec<WebPage>,
    pub held_back: Vec<HeldBack>,
    /// For [`WebRequest::earlier`].
    #[serde(skip)]
    pub cleared: Cleared,
}

/// Where and when a page was fetched.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct WebPage {
    pub url: Shown,
    #[schemars(with = "String")]
    pub fetched_at: Timestamp,
}

impl WebPage {
    pub(crate) fn of(source: &Source) -> Option<Self> {
        let was_fetched = matches!(source.manifest.origin, Origin::Web | Origin::Intranet);
        was_fetched
            .then(|| Self { url: (&source.file_key).into(), fetched_at: source.manifest.added_at })
    }
}

impl Engine {
    /// Readies the lane, before any lane starts. Intranet pages that `message` names join `scope`.
    pub(crate) async fn web_lane(
        &self,
        scope: &mut Scope,
        message: &str,
        request: &WebRequest,
    ) -> Result<Web, EngineError> {
        if !self.settings.web.enabled {
            return Err(EngineError::WebOff);
        }
        if scope.has_admitted_once() {
            return Err(EngineError::WebWithAdmitted);
        }
        let principal = scope.principal();
        let approved = match request.approved {
            Some(id) => Some(self.redeem_web_query(principal, id).await?),
            None => None,
        };
        self.forget_old_pages(principal).await?;
        let (cleared, held_back) = self.clear_for_web(scope, message, &request.allowed).await?;
        let errand = Errand { cleared, earlier: request.earlier.clone(), approved };
        Ok(Web { lane: WebLane::new(self, principal, errand), held_back })
    }
}

/// One question's use of the web: the lane, and beside it what the lane may not know.
pub(crate) struct Web {
    pub lane: WebLane,
    held_back: Vec<HeldBack>,
}

impl Web {
    /// Lets the writer suggest a query. It has seen private text, so only the user can send that.
    pub const SUGGESTION: Extra = Extra {
        tag: "search",
        wording: "If one more web search would help, end with a fenced block tagged search that \
            holds only the query. The user decides whether it is sent.",
        accept: |words, _, extras| extras.suggested_query = Some(words.clone()),
    };

    /// Adds the pages to `scope`, and the report and any suggestion to `answer`.
    pub async fn conclude(
        self,
        engine: &Engine,
        scope: &mut Scope,
        answer: &mut Answer,
    ) -> Result<(), EngineError> {
        let (pages, sent, cleared) = self.lane.finish().await;
        let listed = pages.sources().iter().filter_map(WebPage::of).collect();
        answer.extras.web =
            Some(WebReport { sent, pages: listed, held_back: self.held_back, cleared });
        scope.absorb(pages);
        if let Some(words) = answer.extras.suggested_query.take() {
            answer
                .extras
                .pending
                .extend(engine.propose_web_query(scope.principal(), &words).await?);
        }
        Ok(())
    }
}
