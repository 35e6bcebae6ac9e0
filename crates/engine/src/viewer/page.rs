//! Draws a page in a confined process, so that no browser ever parses a source's own bytes.

use std::time::Duration;

use lazaret_guard::RevisionId;
use lazaret_read::{Format, Limits, ReadError, View};
use lazaret_store::{Blob, Principal, StoreError};
use serde::{Deserialize, Serialize};

use crate::engine::blocking;
use crate::worker::{AnyJob, Job, Parent, WorkerError};
use crate::{Engine, EngineError, Refusal, Work};

/// Someone is waiting for it.
const LONGEST: Duration = Duration::from_secs(20);
const LARGEST_PNG: u64 = 50_000_000;

#[derive(Serialize, Deserialize)]
pub(crate) struct PageJob {
    format: Format,
    page: u32,
    limits: Limits,
}

impl Job for PageJob {
    type Output = Result<Option<View>, ReadError>;

    fn run(self, bytes: Vec<u8>, _: &Parent<'_>) -> Self::Output {
        lazaret_read::view(self.format, &bytes, self.page, &self.limits)
    }

    fn into_any(self) -> AnyJob {
        AnyJob::Page(self)
    }
}

impl Engine {
    /// One page of a PDF, from 1, or an image as its only page. A member has no original to draw.
    pub async fn page(
        &self,
        principal: Principal,
        revision: RevisionId,
        page: u32,
    ) -> Result<View, EngineError> {
        let format = self.store.revision(principal, revision).await?.manifest.format;
        if !matches!(format, Format::Pdf | Format::Image) {
            return Err(StoreError::NotFound.into());
        }
        let _place = self.place_for(Work::Program, principal).await?;
        let bytes = self.store.blob(principal, revision, Blob::Original).await?;
        let bytes = bytes.ok_or(StoreError::NotFound)?;
        let job = PageJob { format, page, limits: self.settings.limits };
        let limits = lazaret_sandbox::Limits {
            time: LONGEST,
            memory_bytes: self.settings.parser.memory_mb.saturating_mul(1_000_000),
            output_bytes: LARGEST_PNG,
        };
        let workers = self.workers.clone();
        let drawn = blocking(move || workers.run(job, &bytes, limits)).await?;
        let drawn = drawn.map_err(WorkerError::Stopped).and_then(|drawn| Ok(drawn?));
        Ok(drawn.map_err(Refusal::Unread)?.ok_or(StoreError::NotFound)?)
    }
}
