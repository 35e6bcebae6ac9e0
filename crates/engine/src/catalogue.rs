//! Shows and erases what is kept.

use std::path::PathBuf;

use jiff::Timestamp;
use lazaret_read::Format;
use lazaret_store::{CollectionId, Principal, Release, Source, SourceId, Standing};
use serde::Serialize;

use crate::{Engine, EngineError, LocalFiles, Notice, Shown};

/// A source, as a list shows it.
#[derive(Clone, Debug, Serialize)]
pub struct SourceSummary {
    pub id: String,
    pub source: Shown,
    pub revision: u32,
    pub format: Format,
    pub bytes: u64,
    pub pages: Option<u32>,
    pub added_at: Timestamp,
    pub content_hash: String,
    pub standing: Standing,
    pub released_by: Option<Shown>,
    pub released_at: Option<Timestamp>,
    pub notices: Vec<Notice>,
}

impl Engine {
    /// What is kept of the files at or under `paths`, as last reviewed. No paths means all.
    pub async fn sources_under(
        &self,
        principal: Principal,
        collection: CollectionId,
        paths: &[PathBuf],
    ) -> Result<Vec<Source>, EngineError> {
        let mut sources = self.store.sources(principal, &[collection]).await?;
        if !paths.is_empty() {
            sources.retain(LocalFiles::is_under(paths));
        }
        Ok(sources)
    }

    pub async fn summarise(
        &self,
        principal: Principal,
        source: &Source,
    ) -> Result<SourceSummary, EngineError> {
        let manifest = &source.manifest;
        let release = match source.review.standing {
            Standing::Released => {
                self.store.release_of(principal, source.id, &manifest.content_hash).await?
            }
            _ => None,
        };
        let released_by = match &release {
            Some(Release { by, .. }) => self.store.user_name(principal, *by).await?,
            None => None,
        };
        Ok(SourceSummary {
            id: source.id.to_string(),
            source: (&source.label).into(),
            revision: source.number,
            format: manifest.format,
            bytes: manifest.bytes,
            pages: manifest.pages,
            added_at: manifest.added_at,
            content_hash: manifest.content_hash.clone(),
            standing: source.review.standing,
            released_by: released_by.map(Shown::plain),
            released_at: release.map(|release| release.at),
            notices: Notice::all_about(source),
        })
    }

    /// Erases the files that hold these sources: originals, text, index and releases.
    pub async fn forget(
        &self,
        principal: Principal,
        sources: &[SourceId],
    ) -> Result<(), EngineError> {
        Ok(self.store.forget(principal, sources).await?)
    }
}
