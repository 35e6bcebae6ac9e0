//! Tells a door how far long work has come.

use std::sync::Arc;

/// Work that may take long enough to show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Task {
    /// Counted in files.
    Reading,
    /// Counted in bytes.
    Downloading,
    /// Counted in passages.
    Embedding,
}

type Listener = dyn Fn(Task, u64, u64) + Send + Sync;

/// Where progress goes. The default is nowhere.
#[derive(Clone, Default)]
pub struct Progress(Option<Arc<Listener>>);

impl Progress {
    /// `listener` gets the task, how much is done and the total. A task ends with the two equal.
    pub fn new(listener: impl Fn(Task, u64, u64) + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(listener)))
    }

    pub(crate) fn report(&self, task: Task, done: u64, total: u64) {
        if let Some(listener) = &self.0 {
            listener(task, done, total);
        }
    }
}
