//! Runs whatever handles a stranger's bytes in a confined process: parsers, OCR, SQL and Python.

mod job;
mod ocr;
mod parse;
mod reply;
mod settings;

use std::path::PathBuf;
use std::sync::OnceLock;
use std::thread;

use lazaret_read::ReadError;
use lazaret_sandbox::{Limits, Python, PythonError, Stop, Worker, WorkerPool};

use crate::Settings;
use job::Said;
pub use job::serve_if_worker;
pub(crate) use job::{AnyJob, Job, Parent};
pub use ocr::{OcrError, Tesseract};
pub use settings::{OcrSettings, ParserSettings, PythonSettings};

const MB: u64 = 1_000_000;

/// Each thread's stack counts against a worker's memory, and other files want cores too.
const MOST_THREADS: usize = 8;

/// The engine's confined processes. Every method blocks, and may be called from several threads.
pub struct Workers {
    pool: WorkerPool,
    limits: lazaret_read::Limits,
    parser: ParserSettings,
    tesseract: Option<Tesseract>,
    python_settings: PythonSettings,
    python: OnceLock<Result<Python, PythonError>>,
    private: Vec<PathBuf>,
}

/// Why a file gave no document.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum WorkerError {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error("reading it passes the limit of {0} seconds; parser.seconds raises it")]
    Time(u64),
    #[error("reading it passes the limit of {0} MB of memory; parser.memory_mb raises it")]
    Memory(u64),
    #[error("the parser {0}")]
    Stopped(Stop),
}

/// Why there is no Python tool.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NoPython {
    #[error("python.enabled is off")]
    Off,
    #[error(transparent)]
    Unusable(#[from] PythonError),
}

impl Workers {
    /// Starts the first worker, which gets ready while the caller goes on.
    pub fn new(settings: &Settings) -> Self {
        let pool = WorkerPool::new(vec![
            ("RAYON_NUM_THREADS", cores().min(MOST_THREADS).to_string()),
            // As deep as the main thread's, so that a file reads the same whichever thread takes it.
            ("RUST_MIN_STACK", (8 << 20).to_string()),
            // The allocator would claim a gigabyte of the limit at once, and clear 2 MB at a touch.
            ("MIMALLOC_ARENA_RESERVE", "64MiB".into()),
            ("MIMALLOC_ALLOW_THP", "0".into()),
        ]);
        pool.warm();
        Self {
            pool,
            limits: settings.limits,
            parser: settings.parser,
            tesseract: Tesseract::find(settings),
            python_settings: settings.python.clone(),
            python: OnceLock::new(),
            private: settings.private_folders(),
        }
    }

    /// Whether scans and images can be read.
    pub fn has_ocr(&self) -> bool {
        self.tesseract.is_some()
    }

    pub fn tesseract(&self) -> Option<&Tesseract> {
        self.tesseract.as_ref()
    }

    /// The machine's Python, which is looked for and tried on the first call.
    pub fn python(&self) -> Result<&Python, NoPython> {
        if !self.python_settings.enabled {
            return Err(NoPython::Off);
        }
        let program = self.python_settings.program.as_deref();
        let python = self.python.get_or_init(|| Python::find(program, &self.private));
        python.as_ref().map_err(|error| (*error).into())
    }

    /// Runs a job in a worker of its own. `input` is for bulk: it is sent as it is, with no copy.
    pub(crate) fn run<J: Job>(
        &self,
        job: J,
        input: &[u8],
        limits: Limits,
    ) -> Result<J::Output, Stop> {
        reply::decode(&self.run_encoded(job, input, limits)?)
    }

    fn run_encoded(&self, job: impl Job, input: &[u8], limits: Limits) -> Result<Vec<u8>, Stop> {
        let pictures = job.most_pictures();
        let job = postcard::to_stdvec(&job.into_any()).map_err(|_| Stop::Crashed)?;
        self.pool.run(limits, |worker| {
            worker.send(&[&job, input])?;
            // A large output is mostly a large table, which is about the size of its file.
            let output = Vec::with_capacity(input.len() + input.len() / 8);
            self.await_output(worker, output, limits.output_bytes, pictures)
        })
    }

    /// Gathers the worker's output, and reads its pictures for it, several at once.
    fn await_output(
        &self,
        worker: &Worker,
        mut output: Vec<u8>,
        most_bytes: u64,
        mut pictures_left: u64,
    ) -> Result<Vec<u8>, Stop> {
        thread::scope(|scope| {
            let mut listen = || loop {
                let (said, body) = (reply::decode(&worker.receive()?)?, worker.receive()?);
                let id = match said {
                    Said::Picture { id } => id,
                    _ if (output.len() + body.len()) as u64 > most_bytes => {
                        return Err(Stop::Output);
                    }
                    Said::Part | Said::Output => {
                        output.extend_from_slice(&body);
                        if matches!(said, Said::Output) {
                            return Ok(());
                        }
                        continue;
                    }
                };
                pictures_left = pictures_left.checked_sub(1).ok_or(Stop::Output)?;
                let tesseract = self.tesseract.as_ref().ok_or(Stop::Crashed)?;
                let turn = worker.off_the_clock(|| tesseract.wait_for_turn());
                scope.spawn(move || {
                    let words = worker.off_the_clock(|| turn.words(&body));
                    postcard::to_stdvec(&(id, words.ok())).map(|answer| worker.send(&[&answer]))
                });
            };
            let ending = listen();
            worker.hang_up();
            ending
        })?;
        Ok(output)
    }
}

pub(crate) fn cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}
