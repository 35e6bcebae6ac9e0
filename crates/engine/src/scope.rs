//! The sources that one request may use.

use std::sync::Arc;

use foldhash::HashMap;
use lazaret_guard::RevisionId;
use lazaret_store::{CollectionId, Principal, Source, Standing};

use crate::{Engine, EngineError, Notice, Progress, review};

/// Who asks, and over what. It comes from the signed-in request, and no text can widen it.
#[derive(Clone, Debug)]
pub struct Scope {
    principal: Principal,
    /// Shared between copies until one of them changes, as there may be many thousands.
    sources: Arc<Vec<Source>>,
    positions: Arc<HashMap<RevisionId, usize>>,
    /// About files that did not become sources.
    notices: Vec<Notice>,
    admitted_once: bool,
}

impl Scope {
    /// A scope with no sources in it.
    pub fn empty(principal: Principal) -> Self {
        let (sources, positions, notices) = Default::default();
        Self { principal, sources, positions, notices, admitted_once: false }
    }

    pub(crate) fn add(&mut self, sources: impl IntoIterator<Item = Source>) {
        for source in sources {
            if !self.positions.contains_key(&source.revision) {
                Arc::make_mut(&mut self.positions).insert(source.revision, self.sources.len());
                Arc::make_mut(&mut self.sources).push(source);
            }
        }
    }

    /// Takes in another scope's sources, and its notices.
    pub(crate) fn absorb(&mut self, other: Self) {
        self.add(Arc::unwrap_or_clone(other.sources));
        self.notices.extend(other.notices);
    }

    pub(crate) fn note(&mut self, notice: Notice) {
        self.notices.push(notice);
    }

    pub fn principal(&self) -> Principal {
        self.principal
    }

    pub fn sources(&self) -> &[Source] {
        &self.sources
    }

    pub fn source(&self, revision: RevisionId) -> Option<&Source> {
        self.sources.get(*self.positions.get(&revision)?)
    }

    pub fn revisions(&self) -> Vec<RevisionId> {
        self.sources.iter().map(|source| source.revision).collect()
    }

    /// The part of this scope that `keep` accepts.
    pub fn narrowed(&self, keep: impl Fn(&Source) -> bool) -> Self {
        let mut narrow = Self { admitted_once: self.admitted_once, ..Self::empty(self.principal) };
        let kept: Vec<_> = self.sources.iter().filter(|source| keep(source)).collect();
        if kept.len() == self.sources.len() {
            return Self { notices: Vec::new(), ..self.clone() };
        }
        narrow.add(kept.into_iter().cloned());
        narrow
    }

    /// Drops the sources that `keep` does not accept. The notices stay.
    pub(crate) fn retain(&mut self, keep: impl Fn(&Source) -> bool) {
        *self = Self { notices: std::mem::take(&mut self.notices), ..self.narrowed(keep) };
    }

    /// The sources whose prose a model may see.
    pub fn for_a_model(&self) -> Self {
        self.narrowed(|source| source.review.standing.may_reach_a_model())
    }

    /// Lets a model see held sources in this request alone. Hidden text and flagged spans stay out.
    pub fn admit_once(&mut self, admit: impl Fn(&Source) -> bool) {
        let let_in = |source: &Source| !source.review.standing.may_reach_a_model() && admit(source);
        if self.sources.iter().any(let_in) {
            let sources = Arc::make_mut(&mut self.sources).iter_mut();
            sources.filter(|it| let_in(it)).for_each(|it| it.review.standing = Standing::Released);
            self.admitted_once = true;
        }
    }

    /// Whether [`Scope::admit_once`] let anything in. Such a request has no web and saves no note.
    pub fn has_admitted_once(&self) -> bool {
        self.admitted_once
    }

    /// All that the user should know about these sources, and about files that were left out.
    pub fn notices(&self) -> Vec<Notice> {
        let about_sources = self.sources.iter().flat_map(Notice::all_about);
        let mut notices: Vec<_> = self.notices.iter().cloned().chain(about_sources).collect();
        notices.sort_by_key(|notice| notice.kind);
        notices
    }
}

impl Engine {
    /// Everything in the collections that `principal` may read, under today's parser and policy.
    pub async fn scope_of(
        &self,
        principal: Principal,
        collections: &[CollectionId],
        progress: &Progress,
    ) -> Result<Scope, EngineError> {
        let mut sources = self.store.shared_sources(principal, collections).await?;
        if self.read_again_if_outdated(principal, &sources, progress).await? {
            sources = self.store.shared_sources(principal, collections).await?;
        }
        let policy = review::policy(&self.settings);
        if sources.iter().any(|source| source.review.policy != policy) {
            let outdated = Arc::unwrap_or_clone(sources);
            sources = Arc::new(self.under_present_policy(principal, outdated).await?);
        }
        let positions = Arc::new(sources.iter().map(|source| source.revision).zip(0..).collect());
        Ok(Scope { sources, positions, ..Scope::empty(principal) })
    }
}
