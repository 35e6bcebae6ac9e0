//! Shows and erases what is kept.

#![expect(clippy::disallowed_methods, reason = "sources are looked up and downloaded by name")]

use std::path::PathBuf;

use jiff::Timestamp;
use lazaret_guard::RevisionId;
use lazaret_read::Format;
use lazaret_store::{
    Blob, CollectionId, Origin, Principal, Release, Source, SourceId, Standing, StoreError,
};
use schemars::JsonSchema;
use serde::Serialize;

use crate::review::own_name;
use crate::tables::Conventions;
use crate::{Engine, EngineError, LocalFiles, Notice, Shown};

/// A source, as a list shows it.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct SourceSummary {
    pub id: SourceId,
    pub collection: CollectionId,
    pub source: Shown,
    pub revision_id: RevisionId,
    /// Its number, from 1.
    pub revision: u32,
    pub origin: Origin,
    pub parser_version: u32,
    pub policy_version: String,
    pub tables: u32,
    /// What an editor has settled about their dates and numbers.
    pub conventions: Conventions,
    /// How many spans of hidden text were set aside.
    pub hidden: u32,
    pub format: Format,
    pub bytes: u64,
    pub pages: Option<u32>,
    #[schemars(with = "String")]
    pub added_at: Timestamp,
    pub content_hash: String,
    pub standing: Standing,
    pub released_by: Option<Shown>,
    #[schemars(with = "Option<String>")]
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

    /// The sources in a collection that have `words` in their name, in any letter case.
    pub async fn sources_named(
        &self,
        principal: Principal,
        collection: CollectionId,
        words: &str,
    ) -> Result<Vec<Source>, EngineError> {
        let (mut sources, words) =
            (self.store.sources(principal, &[collection]).await?, words.to_lowercase());
        sources.retain(|source| source.label.expose().to_lowercase().contains(&words));
        Ok(sources)
    }

    /// The name and bytes of the file that a revision was read from. A member has none of its own.
    pub async fn original(
        &self,
        principal: Principal,
        revision: RevisionId,
    ) -> Result<(String, Vec<u8>), EngineError> {
        let source = self.store.revision(principal, revision).await?;
        let bytes = self.store.blob(principal, revision, Blob::Original).await?;
        Ok((own_name(source.file_key.expose(), ""), bytes.ok_or(StoreError::NotFound)?))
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
            id: source.id,
            collection: source.collection,
            conventions: source.conventions,
            revision_id: source.revision,
            origin: manifest.origin,
            parser_version: manifest.parser_version,
            policy_version: source.review.policy.clone(),
            tables: manifest.tables,
            hidden: manifest.hidden.values().sum(),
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
