//! The job of reading one file.

use std::time::Duration;

use lazaret_read::{BlockKind, Document, Limits, Ocr, Options, ReadError};
use lazaret_sandbox::Stop;
use secrecy::ExposeSecret;
use serde::{Deserialize, Serialize};

use super::{AnyJob, Job, MB, Parent, ParserSettings, WorkerError, Workers, reply};
use crate::Incoming;
use crate::review::own_name;

#[derive(Serialize, Deserialize)]
pub(crate) struct ParseJob {
    claim: Claim,
    password: Option<String>,
    limits: Limits,
    has_ocr: bool,
}

/// What says which format the bytes are.
#[derive(Serialize, Deserialize)]
enum Claim {
    Name(String),
    ContentType(String),
}

/// The document comes first, so that its bytes can be stored as they are.
type Parsed = (Document, Option<ReadError>);

impl Job for ParseJob {
    type Output = Parsed;

    fn run(self, bytes: Vec<u8>, parent: &Parent<'_>) -> Self::Output {
        let ocr = self.has_ocr.then_some(parent as &dyn Ocr);
        let options = Options { limits: self.limits, password: self.password.as_deref(), ocr };
        let outcome = match &self.claim {
            Claim::Name(name) => lazaret_read::read(name, &bytes, &options),
            Claim::ContentType(header) => {
                lazaret_read::read_fetched(header, &bytes, &options).map(without_menus)
            }
        };
        outcome.map_or_else(|error| (Document::default(), Some(error)), |document| (document, None))
    }

    fn into_any(self) -> AnyJob {
        AnyJob::Parse(self)
    }

    fn most_pictures(&self) -> u64 {
        // A page may be read twice: whole, and in part.
        if self.has_ocr { self.limits.pages.saturating_mul(2) } else { 0 }
    }
}

impl Workers {
    /// Parses one file or page.
    pub fn read(&self, incoming: &Incoming) -> Result<Document, WorkerError> {
        self.read_encoded(incoming).map(|(document, _)| document)
    }

    /// The same, with the bytes that the document was decoded from.
    pub(crate) fn read_encoded(
        &self,
        incoming: &Incoming,
    ) -> Result<(Document, Vec<u8>), WorkerError> {
        let Incoming { key, bytes, password, content_type, .. } = incoming;
        let claim =
            content_type.clone().map_or_else(|| Claim::Name(own_name(key, "")), Claim::ContentType);
        let password = password.as_ref().map(|password| password.expose_secret().into());
        let job = ParseJob { claim, password, limits: self.limits, has_ocr: self.has_ocr() };
        let ParserSettings { seconds, memory_mb } = self.parser;
        let memory_bytes = memory_mb.saturating_mul(MB);
        // The engine holds the document and its encoding at once.
        let output_bytes = memory_bytes / 2;
        let limits = lazaret_sandbox::Limits {
            time: Duration::from_secs(seconds),
            memory_bytes,
            output_bytes,
        };
        let outcome = self.run_encoded(job, bytes, limits).and_then(|mut encoded| {
            let (document, refusal): Parsed = reply::decode(&encoded)?;
            // With no refusal, that is the last byte, and the rest is the document.
            encoded.pop();
            Ok(refusal.map_or(Ok((document, encoded)), Err))
        });
        match outcome {
            Ok(Ok(read)) if nests_within(&read.0, self.limits.nesting) => Ok(read),
            Ok(Ok(_)) => Err(WorkerError::Stopped(Stop::Crashed)),
            Ok(Err(error)) => Err(error.into()),
            Err(Stop::Time) => Err(WorkerError::Time(seconds)),
            Err(Stop::Memory | Stop::Output) => Err(WorkerError::Memory(memory_mb)),
            Err(stop) => Err(WorkerError::Stopped(stop)),
        }
    }
}

/// The engine walks members by recursion, so it does not take the worker's word for their depth.
fn nests_within(document: &Document, depth: u64) -> bool {
    let mut members = document.members.iter().filter_map(|member| member.document.as_ref().ok());
    members.all(|member| depth > 0 && nests_within(member, depth - 1))
}

/// A fetched page's menus are still seen and screened, but are no part of any passage.
fn without_menus(mut page: Document) -> Document {
    for block in page.blocks.iter_mut().filter(|block| block.kind == BlockKind::Navigation) {
        block.kind = BlockKind::Furniture;
    }
    page
}
