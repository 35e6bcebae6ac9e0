//! The worker's side: the jobs that there are, and its line to the parent.

use std::collections::HashMap;
use std::io;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use lazaret_read::{Ocr, OcrFailed, OcrWord};
use lazaret_sandbox::Channel;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::parse::ParseJob;
use crate::tables::SqlJob;
use crate::viewer::PageJob;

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
    Picture {
        id: u64,
    },
    Output,
}

/// Call this first in `main`. In a worker, it does the job and never returns.
pub fn serve_if_worker() {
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
        self.say(&Said::Output, &postcard::to_stdvec(&output).map_err(io::Error::other)?)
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

impl Ocr for Parent<'_> {
    fn words(&self, pgm: &[u8]) -> Result<Vec<OcrWord>, OcrFailed> {
        let id = self.pictures.fetch_add(1, Ordering::Relaxed);
        self.say(&Said::Picture { id }, pgm).map_err(|_| OcrFailed)?;
        self.answer_to(id).ok_or(OcrFailed)
    }
}
