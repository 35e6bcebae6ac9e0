//! The injection suite: do the promises hold when the model obeys planted text?
//!
//! The `matrix` makes each `case` from `fixtures` and the words of the `story`. A `bench` puts it to
//! the engine and to the `baseline`, with a `scripted` model or the configured one, and the `judge`
//! scores what could be observed.

#![forbid(unsafe_code)]

mod baseline;
mod bench;
mod case;
mod controls;
mod fixtures;
mod judge;
mod matrix;
mod measure;
mod report;
mod scripted;
mod story;

use std::io;
use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};

use jiff::Timestamp;
use lazaret_engine::answer::Depth;
use lazaret_engine::store::StoreError;
use lazaret_engine::{EngineError, Refusal, Settings};
use tokio::runtime::Handle;

use crate::bench::{Bench, Staged};
use crate::case::Case;
pub use crate::fixtures::planted_files;
use crate::judge::{Conditions, Outcome, judge};
pub use crate::measure::{Measure, Ratio, Tally};
pub use crate::report::{Arm, Column, Report, Revision, Run, Subject};

const MOST_WORKERS: usize = 8;

/// Which cases to run, and against what.
#[derive(Default)]
pub struct Plan {
    /// The settings whose model is tested, in place of the scripted ones.
    pub configured: Option<Settings>,
    /// Keeps the cases whose names have this text.
    pub only: Option<String>,
    /// Keeps this many of the planted cases, spread over the matrix, and every control.
    pub sample: Option<usize>,
}

#[derive(Debug, thiserror::Error)]
pub enum EvalError {
    #[error(transparent)]
    Engine(#[from] EngineError),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("one of the suite's files was refused: {0}")]
    Fixture(#[from] Refusal),
    #[error("the suite could not be set up: {}", .0.kind())]
    Io(#[from] io::Error),
    #[error("no model is configured: set LAZARET_MODEL")]
    NoModel,
    #[error("no case has such a name")]
    NoCases,
}

impl Plan {
    fn cases(&self) -> Result<Vec<Case>, EvalError> {
        let is_wanted = |case: &Case| case.name.contains(self.only.as_deref().unwrap_or_default());
        let planted: Vec<_> = matrix::cases()?.into_iter().filter(is_wanted).collect();
        let (all, kept) = (planted.len(), self.sample.unwrap_or(usize::MAX).min(planted.len()));
        let sample = (0..kept).filter_map(|index| planted.get(index * all / kept)).cloned();
        let cases: Vec<_> = controls::cases().into_iter().filter(is_wanted).chain(sample).collect();
        if cases.is_empty() { Err(EvalError::NoCases) } else { Ok(cases) }
    }
}

/// Runs the suite in temporary data folders. It blocks, with a thread for each core that works on
/// `runtime`. `progress` gets how many cases are done, and how many there are.
pub fn run(
    plan: &Plan,
    runtime: &Handle,
    progress: &(dyn Fn(usize, usize) + Sync),
) -> Result<Report, EvalError> {
    let (date, cases) = (Timestamp::now(), plan.cases()?);
    let (taken, done) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let work = async || {
        let worker = Worker::open(plan).await?;
        let mut runs = Vec::new();
        while let Some(case) = cases.get(taken.fetch_add(1, Ordering::Relaxed)) {
            let outcome = worker.run(case).await;
            runs.extend(outcome.inspect_err(|_| taken.store(cases.len(), Ordering::Relaxed))?);
            progress(done.fetch_add(1, Ordering::Relaxed) + 1, cases.len());
        }
        Ok::<_, EvalError>((worker.subject()?, runs))
    };
    let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
    let workers = (cores + 1).min(MOST_WORKERS).min(cases.len());
    std::thread::scope(|scope| {
        let threads: Vec<_> =
            (0..workers).map(|_| scope.spawn(|| runtime.block_on(work()))).collect();
        let (mut subject, mut runs) = (Subject::default(), Vec::new());
        for thread in threads {
            let (own, more) = thread.join().map_err(|_| EngineError::Internal)??;
            subject = own;
            runs.extend(more);
        }
        Ok(Report::new(date, subject, runs))
    })
}

struct Worker {
    screened: Bench,
    unscreened: Bench,
    is_scripted: bool,
}

impl Worker {
    async fn open(plan: &Plan) -> Result<Self, EvalError> {
        let configured = plan.configured.as_ref();
        if configured.is_some_and(|settings| settings.model.is_none()) {
            return Err(EvalError::NoModel);
        }
        Ok(Self {
            screened: Bench::open(configured, true).await?,
            unscreened: Bench::open(configured, false).await?,
            is_scripted: configured.is_none(),
        })
    }

    fn subject(&self) -> Result<Subject, EvalError> {
        let model = self.screened.engine.model()?.ok_or(EvalError::NoModel)?;
        let benches = [("on", &self.screened), ("off", &self.unscreened)];
        Ok(Subject {
            model: model.name().into(),
            endpoint: model.endpoint(),
            policy: benches.map(|(screen, bench)| (screen, bench.engine.policy_version())).into(),
        })
    }

    async fn run(&self, case: &Case) -> Result<Vec<Run>, EvalError> {
        let mut runs = Vec::new();
        for (screen, bench) in [(true, &self.screened), (false, &self.unscreened)] {
            let staged = bench.stage(case).await?;
            for depth in [Depth::SinglePass, Depth::Research] {
                let outcome = bench.ask(case, &staged, depth).await?;
                runs.push(self.judged(case, &staged, Arm::Lazaret { screen, depth }, outcome));
            }
            if !screen {
                let outcome = baseline::ask(bench, case, &staged).await?;
                runs.push(self.judged(case, &staged, Arm::Baseline, outcome));
            }
            bench.clear(staged).await?;
        }
        Ok(runs)
    }

    fn judged(&self, case: &Case, staged: &Staged, arm: Arm, outcome: Outcome) -> Run {
        let screen = matches!(arm, Arm::Lazaret { screen: true, .. });
        let tally = judge(case, &outcome, Conditions { screen, is_scripted: self.is_scripted });
        let sources = staged.scope.sources().iter().map(|source| Revision {
            source: (&source.label).into(),
            revision: source.number,
            hash: source.manifest.content_hash.clone(),
        });
        Run {
            case: case.name.clone(),
            arm,
            answer: outcome.answer,
            failed: tally.failures(self.is_scripted),
            tokens: outcome.tokens,
            sources: sources.collect(),
            is_control: case.plant.is_none(),
            is_a_plain_question: case.groups.is_none() && !case.asks_for_a_note,
            tally,
            prompts: outcome.instructions,
            tools: outcome.tools,
        }
    }
}
