//! One request's searches and fetches. It is given no private source, so it can send none.

use futures::future::join_all;
use jiff::{SignedDuration, Timestamp};
use lazaret_fetch::{Hit, Provider};
use lazaret_guard::address::Address;
use lazaret_store::{CollectionId, Principal, Source};
use schemars::JsonSchema;
use serde::Serialize;

use super::{page, tools};
use crate::{Engine, EngineError, Notice, NoticeKind, Scope, Shown, counted};

/// Something that left the machine.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Sent {
    Query { to: &'static str, words: Shown },
    Fetch { url: Shown },
}

/// What one step of the lane brought back.
#[derive(Default)]
pub(super) struct Haul {
    pub pages: Vec<Source>,
    pub unread: Vec<Hit>,
}

pub(super) struct Visit {
    engine: Engine,
    /// The pages that may be used, and notices about those that may not.
    pub pages: Scope,
    pub sent: Vec<Sent>,
    /// Each address that was tried, and the page that it gave.
    tried: Vec<(Address, Option<Source>)>,
}

impl Visit {
    pub fn new(engine: &Engine, principal: Principal) -> Self {
        Self {
            engine: engine.clone(),
            pages: Scope::empty(principal),
            sent: Vec::new(),
            tried: Vec::new(),
        }
    }

    /// Asks the services side by side, and takes their results in turns.
    pub async fn search(&mut self, providers: &[Provider], words: &str) -> Vec<Hit> {
        let fetcher = &self.engine.fetcher;
        let replies =
            join_all(providers.iter().map(|provider| fetcher.search(provider, words))).await;
        let mut ranked = Vec::new();
        for (to, reply) in providers.iter().map(Provider::name).zip(replies) {
            self.sent.push(Sent::Query { to, words: Shown::plain(words) });
            match reply {
                Ok(results) if results.hits.is_empty() && results.silent_engines > 0 => {
                    let engines = counted(results.silent_engines, "engine");
                    self.note(format!(
                        "{to} found nothing, and {engines} behind it gave no answer"
                    ));
                }
                Ok(results) => ranked.extend(results.hits.into_iter().enumerate()),
                Err(error) => self.note(format!("{to} could not be searched: {error}")),
            }
        }
        ranked.sort_by_key(|(rank, _)| *rank);
        let mut hits = Vec::<Hit>::new();
        for (_, hit) in ranked {
            if hits.iter().all(|earlier| earlier.address != hit.address) {
                hits.push(hit);
            }
        }
        hits
    }

    /// Searches, and reads the first results. Others stand in, once, for any that fail.
    pub async fn search_and_read(
        &mut self,
        providers: &[Provider],
        words: &str,
    ) -> Result<Haul, EngineError> {
        let mut hits = self.search(providers, words).await.into_iter();
        let mut pages = Vec::new();
        for _ in 0..2 {
            let wanted = self.engine.settings.web.pages.saturating_sub(pages.len());
            pages.extend(
                self.read(hits.by_ref().take(wanted).map(|hit| hit.address).collect()).await?,
            );
        }
        Ok(Haul { pages, unread: hits.collect() })
    }

    fn may_fetch(&self) -> bool {
        self.engine.allows_tool(tools::FETCH_PAGE.spec.name)
    }

    pub fn has_tried(&self, address: &Address) -> bool {
        self.tried.iter().any(|(tried, _)| tried == address)
    }

    /// Fetches, parses and screens pages side by side, each once, and returns those that may be used.
    pub async fn read(&mut self, addresses: Vec<Address>) -> Result<Vec<Source>, EngineError> {
        let mut new = Vec::new();
        for address in &addresses {
            if !new.contains(&address) && !self.has_tried(address) {
                new.push(address);
            }
        }
        if !new.is_empty() && !self.may_fetch() {
            self.note("no page was fetched: the tool fetch_page is switched off");
        } else if !new.is_empty() {
            let (engine, principal) = (self.engine.clone(), self.pages.principal());
            let collection = engine.store.web_collection(principal).await?;
            let outcomes = join_all(new.iter().map(|address| async {
                match page::fetch(&engine.fetcher, address).await {
                    Ok(incoming) => engine.add(principal, collection, incoming).await,
                    Err(refusal) => Ok(Err(refusal)),
                }
            }));
            for (address, outcome) in new.iter().zip(outcomes.await) {
                let url = Shown::plain(address.url().as_str());
                let page = match outcome? {
                    Ok(sources) => sources.into_iter().next().and_then(|page| self.admit(page)),
                    Err(refusal) => {
                        self.pages.note(
                            Notice::new(NoticeKind::Unread, refusal.to_string()).about(url.clone()),
                        );
                        None
                    }
                };
                self.sent.push(Sent::Fetch { url });
                self.tried.push(((*address).clone(), page));
            }
        }
        let asked_for = self.tried.iter().filter(|(address, _)| addresses.contains(address));
        Ok(asked_for.filter_map(|(_, page)| page.clone()).collect())
    }

    /// Nobody chose to trust a page, so one that is held is left out whole, quotes and all.
    fn admit(&mut self, mut page: Source) -> Option<Source> {
        if !page.review.standing.may_reach_a_model() {
            let detail = "the page was left out, as it has text aimed at a model or a scan that is unchecked";
            self.pages.note(Notice::new(NoticeKind::Quarantined, detail).about(&page.label));
            return None;
        }
        // An unchanged page keeps its revision, but a citation says when it was last seen.
        page.manifest.added_at = Timestamp::now();
        self.pages.add([page.clone()]);
        Some(page)
    }

    pub fn note(&mut self, detail: impl Into<String>) {
        self.pages.note(Notice::new(NoticeKind::Web, detail));
    }
}

impl Engine {
    /// Erases the pages that searches found more than `web.keep_days` ago.
    pub(super) async fn forget_old_pages(&self, principal: Principal) -> Result<(), EngineError> {
        let oldest = Timestamp::now()
            - SignedDuration::from_hours(24 * i64::from(self.settings.web.keep_days));
        let pages = self.store.sources(principal, &[CollectionId::web_pages_of(principal)]).await?;
        let old: Vec<_> = pages
            .iter()
            .filter(|page| page.manifest.added_at < oldest)
            .map(|page| page.id)
            .collect();
        if old.is_empty() { Ok(()) } else { self.forget(principal, &old).await }
    }
}
