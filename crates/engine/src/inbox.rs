//! What waits for a person: held sources, and tables that may have been read wrongly.

use lazaret_store::{Principal, Role, Source, Topic};
use schemars::JsonSchema;
use serde::Serialize;

use crate::tables::Audience;
use crate::{Engine, EngineError, Notice, NoticeKind, Progress, Scope, SourceSummary};

/// It stays until its source is released, replaced or deleted, or until it is dismissed.
pub struct Waiting {
    topic: Topic,
    source: Source,
    notices: Vec<Notice>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct InboxItem {
    pub topic: Topic,
    pub source: SourceSummary,
    pub notices: Vec<Notice>,
}

impl Engine {
    /// What waits in the collections that `principal` may edit: held sources first, the newest first.
    pub async fn inbox(
        &self,
        principal: Principal,
        only: Option<Topic>,
    ) -> Result<Vec<Waiting>, EngineError> {
        let collections = self.store.collections(principal).await?.into_iter();
        let editable = collections.filter(|collection| collection.role >= Role::Editor);
        let editable: Vec<_> = editable.map(|collection| collection.id).collect();
        let scope = self.scope_of(principal, &editable, &Progress::default()).await?;
        let dismissed = self.store.dismissals(principal).await?;
        let open = |topic| {
            let is_asked_for = only.is_none_or(|only| only == topic);
            scope.narrowed(|source| is_asked_for && !dismissed.contains(&(source.revision, topic)))
        };
        let mut waiting = held(&open(Topic::Held));
        let tables = self.tables(&open(Topic::Tables), Audience::Person).await?;
        for (source, notices) in tables.doubts() {
            waiting.push(Waiting { topic: Topic::Tables, source: source.clone(), notices });
        }
        waiting.sort_by_key(|it| (it.topic, std::cmp::Reverse(it.source.manifest.added_at)));
        Ok(waiting)
    }

    pub async fn inbox_item(
        &self,
        principal: Principal,
        Waiting { topic, source, notices }: Waiting,
    ) -> Result<InboxItem, EngineError> {
        Ok(InboxItem { topic, source: self.summarise(principal, &source).await?, notices })
    }
}

fn held(scope: &Scope) -> Vec<Waiting> {
    let waiting = |source: &Source| {
        let mut notices = Notice::all_about(source);
        notices.retain(|it| matches!(it.kind, NoticeKind::Quarantined | NoticeKind::Unchecked));
        Waiting { topic: Topic::Held, source: source.clone(), notices }
    };
    let sources = scope.sources().iter();
    sources.filter(|source| !source.review.standing.may_reach_a_model()).map(waiting).collect()
}
