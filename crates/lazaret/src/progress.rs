//! A progress bar on standard error, for work that turns out to be long.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use lazaret_engine::{Progress, Task};

/// Quicker work shows nothing, so that the screen does not flicker.
const PATIENCE: Duration = Duration::from_millis(200);

struct Shown {
    task: Task,
    since: Instant,
    bar: Option<ProgressBar>,
}

pub fn bar() -> Progress {
    let state = Mutex::new(None::<Shown>);
    Progress::new(move |task, done, total| {
        let mut state = state.lock().unwrap_or_else(PoisonError::into_inner);
        state.take_if(|shown| shown.task != task || done >= total);
        if done >= total {
            return;
        }
        let shown = state.get_or_insert_with(|| Shown { task, since: Instant::now(), bar: None });
        if shown.since.elapsed() >= PATIENCE {
            let bar = shown.bar.get_or_insert_with(|| styled(task));
            bar.set_length(total);
            bar.set_position(done);
        }
    })
}

fn styled(task: Task) -> ProgressBar {
    let template = match task {
        Task::Reading => "Reading {bar:30.cyan/dim} {pos}/{len} files",
        Task::Downloading => "Downloading an encoder, once {bar:30.cyan/dim} {bytes}/{total_bytes}",
        Task::Embedding => "Indexing by meaning {bar:30.cyan/dim} {pos}/{len} passages",
    };
    let style =
        ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::no_length()
        .with_style(style.progress_chars("━╸─"))
        .with_finish(ProgressFinish::AndClear)
}
