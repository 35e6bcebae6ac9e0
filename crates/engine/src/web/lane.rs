//! The lane itself. It is made from an [`Errand`] alone, and holds no private scope or history.

#![expect(clippy::disallowed_methods, reason = "its question is searched for")]

use std::sync::Arc;

use futures::lock::Mutex;
use lazaret_fetch::Provider;
use lazaret_guard::Untrusted;
use lazaret_guard::address::{Address, Chooser};
use lazaret_guard::outbound::is_stop_word;
use lazaret_store::{Passage, Principal, Source};

use super::visit::{Haul, Visit};
use super::{Cleared, Sent, providers, tools};
use crate::answer::lane::{Gathered, Lane, Tool, ToolRun};
use crate::answer::session::Session;
use crate::answer::{Citation, Depth, Part};
use crate::evidence::Excerpt;
use crate::find::Patience;
use crate::{Engine, EngineError, Progress, Scope};

const PASSAGES: usize = 8;
const EARLIER_QUESTIONS: usize = 5;

/// A question with fewer words of substance leans on the one before, or on the URL that it gives.
const SELF_SUFFICIENT_WORDS: usize = 3;

/// Pages are numbered apart from the user's sources, without regard to how many those are.
const FIRST_PAGE_NUMBER: usize = 90_001;

/// All that the lane starts from.
pub(super) struct Errand {
    pub cleared: Cleared,
    pub earlier: Vec<Cleared>,
    /// A suggested query, as the user approved it.
    pub approved: Option<String>,
}

/// Clones share one visit.
#[derive(Clone)]
pub(crate) struct WebLane {
    pub(super) engine: Engine,
    providers: Vec<Provider>,
    pub(super) visit: Arc<Mutex<Visit>>,
    /// The addresses that the planner has been offered. A handle is a place in this list, from 1.
    pub(super) leads: Arc<Mutex<Vec<Address>>>,
    errand: Arc<Errand>,
    question: Untrusted,
}

impl Lane for WebLane {
    const PART: Part = Part::Web;
    const PLANNER: &'static str = "Your tools search the public web and read its pages. Use short \
        queries. To read a page that is offered, give its handle to fetch_page.";
    const TOOLS: &'static [Tool<Self>] = &[tools::WEB_SEARCH, tools::FETCH_PAGE, tools::WIKIPEDIA];

    fn question(&self) -> &Untrusted {
        &self.question
    }

    fn briefing(&self) -> Vec<(&'static str, Untrusted)> {
        let recent = self.errand.earlier.iter().rev().take(EARLIER_QUESTIONS).rev();
        recent.map(|earlier| ("earlier_question", Untrusted::new(&earlier.words, []))).collect()
    }

    fn offers(&self, tool: &str) -> bool {
        tool == tools::FETCH_PAGE.spec.name || !self.providers_for(tool).is_empty()
    }

    fn first_step<'a>(&'a self, session: &'a Session<'_>) -> ToolRun<'a> {
        Box::pin(async move {
            session.announce(tools::WEB_SEARCH.spec.name);
            let (mut gathered, haul) = self.fixed_step(session.intent.progress).await?;
            let options = session.intent.options;
            let researches = options.depth == Depth::Research
                || options.depth == Depth::Auto && (gathered.wants_research || options.challenge);
            if researches {
                gathered.remarks = self.offer_leads(session, haul).await?;
            }
            Ok(gathered)
        })
    }
}

impl WebLane {
    pub(super) fn new(engine: &Engine, principal: Principal, errand: Errand) -> Self {
        Self {
            engine: engine.clone(),
            providers: providers(&engine.settings),
            visit: Arc::new(Mutex::new(Visit::new(engine, principal))),
            leads: Arc::default(),
            question: Untrusted::new(query_of(&errand), []),
            errand: Arc::new(errand),
        }
    }

    /// All of the lane, where there is no model.
    pub async fn quotes(&self, progress: &Progress) -> Result<Gathered, EngineError> {
        Ok(self.fixed_step(progress).await?.0)
    }

    pub(super) async fn finish(self) -> (Scope, Vec<Sent>, Cleared) {
        let visit = self.visit.lock().await;
        (visit.pages.clone(), visit.sent.clone(), self.errand.cleared.clone())
    }

    /// The services that `tool` may ask now. A search is of no use if no result may be fetched.
    pub(super) fn providers_for(&self, tool: &str) -> Vec<Provider> {
        let allows = |tool| self.engine.allows_tool(tool);
        let wikipedia = tools::WIKIPEDIA.spec.name;
        let serves = |provider: &&Provider| {
            if provider.is_wikipedia() { allows(wikipedia) } else { tool != wikipedia }
        };
        let is_on = allows(tool) && allows(tools::FETCH_PAGE.spec.name);
        self.providers.iter().filter(|_| is_on).filter(serves).cloned().collect()
    }

    /// Reads the pages that the user named, and searches for the question and for an approved query.
    async fn fixed_step(&self, progress: &Progress) -> Result<(Gathered, Haul), EngineError> {
        let (Errand { cleared, approved, .. }, question) = (&*self.errand, self.question.expose());
        let mut visit = self.visit.lock().await;
        let vet = |url: &String| self.engine.fetcher.rules().vet(url, Chooser::Stranger).ok();
        let pages = visit.read(cleared.urls.iter().filter_map(vet).collect()).await?;
        let mut haul = Haul { pages, unread: Vec::new() };

        let least = if cleared.urls.is_empty() { 1 } else { SELF_SUFFICIENT_WORDS };
        let query = (substance(question) >= least).then_some(question);
        let providers = self.providers_for(tools::WEB_SEARCH.spec.name);
        if self.providers.is_empty() {
            visit.note("there is no search service; docs/web.md says how to set one");
        } else if providers.is_empty() {
            visit.note("the question was not searched for: a tool that it needs is switched off");
        } else if query.is_none() && cleared.urls.is_empty() {
            visit.note("nothing was left of the question to search for");
        }
        for words in query.into_iter().chain(approved.as_deref()) {
            let found = visit.search_and_read(&providers, words).await?;
            haul.pages.extend(found.pages);
            haul.unread.extend(found.unread);
        }
        drop(visit);

        let mut gathered = self.gather(&haul.pages, question, progress).await?;
        if let Some(words) = approved {
            let mut more = self.gather(&haul.pages, words, progress).await?;
            more.quotes.retain(|new| !gathered.quotes.iter().any(|old| old.is_same_as(new)));
            gathered.merge(more);
        }
        gathered.wants_research = gathered.quotes.is_empty() && query.is_some();
        Ok((gathered, haul))
    }

    /// The passages of `pages` that match `words`, or else their openings.
    pub(super) async fn gather(
        &self,
        pages: &[Source],
        words: &str,
        progress: &Progress,
    ) -> Result<Gathered, EngineError> {
        let all = self.visit.lock().await.pages.clone();
        let scope =
            all.narrowed(|source| pages.iter().any(|page| page.revision == source.revision));
        let mut gathered = Gathered::default();
        let mut passages = Vec::new();
        if !(pages.is_empty() || words.trim().is_empty()) {
            // Waiting for vectors would let the other lanes' load decide what this one finds.
            let found =
                self.engine.find(&scope, words, PASSAGES, Patience::Quick, progress).await?;
            gathered
                .quotes
                .extend(found.quotes.iter().filter_map(|quote| Citation::new(&scope, quote)));
            gathered.notices = found.notices;
            passages.extend(found.hits.into_iter().map(|hit| hit.passage));
        }
        if passages.is_empty() {
            let revisions = scope.revisions();
            let each = |ordinal| revisions.iter().map(move |revision| (*revision, ordinal));
            let places: Vec<_> = (0..PASSAGES as u32).flat_map(each).take(PASSAGES).collect();
            passages = self.engine.store.passages_at(scope.principal(), &places).await?;
            passages.sort_by_key(|passage| {
                places.iter().position(|at| *at == (passage.revision, passage.ordinal))
            });
        }
        let excerpt = |passage: &Passage| {
            let is_its_page = |(page, _): &(&Source, usize)| page.revision == passage.revision;
            let (page, number) = all.sources().iter().zip(FIRST_PAGE_NUMBER..).find(is_its_page)?;
            Excerpt::new(page, number, passage)
        };
        gathered.excerpts = passages.iter().filter_map(excerpt).collect();
        Ok(gathered)
    }
}

fn query_of(Errand { cleared, earlier, .. }: &Errand) -> String {
    let stands_alone = |message: &&Cleared| {
        substance(&message.words) >= SELF_SUFFICIENT_WORDS || !message.urls.is_empty()
    };
    match earlier.iter().rfind(stands_alone).or(earlier.last()) {
        Some(subject) if !stands_alone(&cleared) => format!("{} {}", subject.words, cleared.words),
        _ => cleared.words.clone(),
    }
}

/// The words that say what a text is about, in lower case.
pub(super) fn keywords(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|c: char| !c.is_alphanumeric());
    words.filter(|word| !word.is_empty() && !is_stop_word(word, "en")).map(str::to_lowercase)
}

fn substance(text: &str) -> usize {
    keywords(text).count()
}
