//! The worker's side: the jobs that there are, and its line to the parent.

use std::collections::HashMap;
use std::io;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use lazaret_read::{Ocr, OcrFailed, OcrWord};
use lazaret_sandbox::Channel;
use postcard::ser_flavors::Flavor;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::parse::ParseJob;
use crate::tables::SqlJob;
use crate::viewer::PageJob;

/// Output leaves in parts of this size, so that the worker never holds a copy of it all.
const PART_BYTES: usize = 128 * 1024;

/// Work for a confined process.
pub(crate) trait Job {
    type Output: Serialize + DeserializeOwned;

    /// Runs in the worker.
    fn run(self, input: Vec<u8>, parent: &Parent<'_>) -> Self::Output;

    fn into_any(self) -> AnyJob;

    /// How many pictures it may ask its parent to read.
    fn most_pictures(&self) -> u64 {
        0
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) enum AnyJob {
    Parse(ParseJob),
    Sql(SqlJob),
    Page(PageJob),
}

/// What a worker's next message is.
#[derive(Serialize, Deserialize)]
pub(super) enum Said {
    /// A picture to read. The answer has the same id.
    Picture { id: u64 },
    /// A part of the output, with more to come.
    Part,
    /// The output, or its last part.
    Output,
}

/// Call this first in `main`. In a worker, it does the job and never returns.
pub fn serve_if_worker() {
    // Libraries ask the processor for its features on first use, which is slow in a virtual
    // machine. Workers inherit the answers.
    drop(std::hint::black_box(lazaret_read::read("a.txt", b"a", &Default::default())));
    lazaret_sandbox::serve_if_worker(|channel| {
        let job = postcard::from_bytes(&channel.receive()?).map_err(io::Error::other)?;
        let parent = Parent { channel, pictures: AtomicU64::new(0), answers: Mutex::default() };
        match job {
            AnyJob::Parse(job) => parent.finish(job),
            AnyJob::Sql(job) => parent.finish(job),
            AnyJob::Page(job) => parent.finish(job),
        }
    });
}

/// What a worker can ask of the process that started it.
pub(crate) struct Parent<'a> {
    channel: &'a Channel,
    pictures: AtomicU64,
    /// Answers that one thread read while it waited for its own.
    answers: Mutex<HashMap<u64, Option<Vec<OcrWord>>>>,
}

impl Parent<'_> {
    fn finish(&self, job: impl Job) -> io::Result<()> {
        let output = job.run(self.channel.receive()?, self);
        let parts = Parts { parent: self, waiting: Vec::new() };
        let last = postcard::serialize_with_flavor(&output, parts).map_err(io::Error::other)?;
        self.say(&Said::Output, &last)
    }

    fn say(&self, said: &Said, body: &[u8]) -> io::Result<()> {
        self.channel.send(&[&postcard::to_stdvec(said).map_err(io::Error::other)?, body])
    }

    fn answer_to(&self, id: u64) -> Option<Vec<OcrWord>> {
        loop {
            let mut answers = self.answers.lock().ok()?;
            if let Some(words) = answers.remove(&id) {
                return words;
            }
            let (id, words) = postcard::from_bytes(&self.channel.receive().ok()?).ok()?;
            answers.insert(id, words);
        }
    }
}

/// Sends what is serialised as it comes, but for the last part.
struct Parts<'a> {
    parent: &'a Parent<'a>,
    waiting: Vec<u8>,
}

impl Flavor for Parts<'_> {
    type Output = Vec<u8>;

    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.waiting.push(byte);
        Ok(())
    }

    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        for part in bytes.chunks(PART_BYTES) {
            self.waiting.extend_from_slice(part);
            if self.waiting.len() >= PART_BYTES {
                let sent = self.parent.say(&Said::Part, &self.waiting);
                sent.map_err(|_| postcard::Error::SerializeBufferFull)?;
                self.waiting.clear();
            }
        }
        Ok(())
    }

    fn finalize(self) -> postcard::Result<Vec<u8>> {
        Ok(self.waiting)
    }
}

impl Ocr for Parent<'_> {
    fn words(&self, pgm: &[u8]) -> Result<Vec<OcrWord>, OcrFailed> {
        let id = self.pictures.fetch_add(1, Ordering::Relaxed);
        self.say(&Said::Picture { id }, pgm).map_err(|_| OcrFailed)?;
        self.answer_to(id).ok_or(OcrFailed)
    }
}
