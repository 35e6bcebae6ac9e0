//! The sources that one request may use.

use std::collections::HashMap;

use lazaret_guard::RevisionId;
use lazaret_store::{CollectionId, Principal, Source, Standing};

use crate::{Engine, EngineError, Notice, Progress};

/// Who asks, and over what. It comes from the signed-in request, and no text can widen it.
#[derive(Clone, Debug)]
pub struct Scope {
    principal: Principal,
    sources: Vec<Source>,
    positions: HashMap<RevisionId, usize>,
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
            self.positions.entry(source.revision).or_insert_with(|| {
                self.sources.push(source);
                self.sources.len() - 1
            });
        }
    }

    /// Takes in another scope's sources, and its notices.
    pub(crate) fn absorb(&mut self, other: Self) {
        self.add(other.sources);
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
        narrow.add(self.sources.iter().filter(|source| keep(source)).cloned());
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
        let held =
            self.sources.iter_mut().filter(|source| !source.review.standing.may_reach_a_model());
        for source in held.filter(|source| admit(source)) {
            source.review.standing = Standing::Released;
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
        let mut sources = self.store.sources(principal, collections).await?;
        if self.read_again_if_outdated(principal, &sources, progress).await? {
            sources = self.store.sources(principal, collections).await?;
        }
        let mut scope = Scope::empty(principal);
        scope.add(self.under_present_policy(principal, sources).await?);
        Ok(scope)
    }
}
