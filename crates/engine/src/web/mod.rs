//! The web lane. What it sends depends on a [`Cleared`] message and on public pages, and on nothing else.

mod clearance;
mod page;
mod settings;
mod visit;

use lazaret_guard::address::Chooser;
use lazaret_guard::outbound::is_stop_word;
use lazaret_store::{ApprovalId, Principal};
use serde::Serialize;

use crate::approval::Action;
use crate::{Engine, EngineError, Scope};
pub use clearance::{Cleared, HeldBack};
pub(crate) use page::{key_of, label_of, load};
pub(crate) use settings::providers;
pub use settings::{ServiceKey, ServiceUrl, WebSettings};
pub use visit::Sent;
use visit::Visit;

/// A follow-up with fewer words of substance than this leans on the question before it.
const SELF_SUFFICIENT_WORDS: usize = 3;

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
#[derive(Clone, Debug, Default, Serialize)]
pub struct WebReport {
    pub sent: Vec<Sent>,
    pub held_back: Vec<HeldBack>,
    /// For [`WebRequest::earlier`].
    #[serde(skip)]
    pub cleared: Cleared,
}

/// All that the lane starts from.
pub(crate) struct Errand {
    principal: Principal,
    report: WebReport,
    earlier: Vec<Cleared>,
    approved: Option<String>,
}

impl Engine {
    /// Readies the lane, before any lane starts. Intranet pages that `message` names join `scope`.
    pub(crate) async fn web_errand(
        &self,
        scope: &mut Scope,
        message: &str,
        request: &WebRequest,
    ) -> Result<Errand, EngineError> {
        if !self.settings.web.enabled {
            return Err(EngineError::WebOff);
        }
        if scope.has_admitted_once() {
            return Err(EngineError::WebWithAdmitted);
        }
        let principal = scope.principal();
        let approved = match request.approved {
            Some(id) => Some(self.redeem(principal, id).await?),
            None => None,
        };
        let approved = approved.map(|Action::WebQuery { words }| words);
        self.forget_old_pages(principal).await?;
        let (cleared, held_back) = self.clear_for_web(scope, message, &request.allowed).await?;
        let report = WebReport { sent: Vec::new(), held_back, cleared };
        Ok(Errand { principal, report, earlier: request.earlier.clone(), approved })
    }

    /// The lane's fixed step. It gives the pages that it read.
    pub(crate) async fn visit_web(
        &self,
        errand: Errand,
    ) -> Result<(Scope, WebReport), EngineError> {
        let Errand { principal, report, earlier, approved } = errand;
        let (mut visit, providers) = (Visit::new(self, principal), providers(&self.settings));
        let vet = |url: &String| self.fetcher.rules().vet(url, Chooser::Stranger).ok();
        visit.read(report.cleared.urls.iter().filter_map(vet).collect()).await?;

        let query = query_of(&report.cleared, &earlier);
        if providers.is_empty() {
            visit.note("there is no search service; docs/web.md says how to set one");
        } else if substance(&query) > 0 {
            visit.search_and_read(&providers, &query).await?;
        } else if report.cleared.urls.is_empty() {
            visit.note("nothing was left of the question to search for");
        }
        if let Some(words) = approved {
            visit.search_and_read(&providers, &words).await?;
        }
        Ok((visit.pages, WebReport { sent: visit.sent, ..report }))
    }
}

fn query_of(message: &Cleared, earlier: &[Cleared]) -> String {
    let stands_alone = |message: &&Cleared| substance(&message.words) >= SELF_SUFFICIENT_WORDS;
    match earlier.iter().rfind(stands_alone).or(earlier.last()) {
        Some(subject) if !stands_alone(&message) => format!("{} {}", subject.words, message.words),
        _ => message.words.clone(),
    }
}

fn substance(words: &str) -> usize {
    words
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty() && !is_stop_word(word, "en"))
        .count()
}
