//! The limits that the parent keeps, because the kernel has none that holds for root and for others.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::Stop;

/// How often a running child is looked at.
pub(crate) const TICK: Duration = Duration::from_millis(5);

const MOST_THREADS: u64 = 64;

/// What an empty file counts as, so that their number is limited too.
const SMALLEST_FILE: u64 = 16_384;

/// A folder that a program may fill.
#[derive(Clone)]
pub(crate) struct Scratch {
    pub folder: PathBuf,
    pub bytes: u64,
}

impl Scratch {
    /// The program can neither make a folder nor remove a file, so this listing misses nothing.
    pub fn check(&self) -> Result<(), Stop> {
        let mut used = 0_u64;
        for entry in fs::read_dir(&self.folder).map_err(|_| Stop::Disk)? {
            let file = entry.and_then(|entry| entry.metadata()).map_err(|_| Stop::Disk)?;
            used = used.saturating_add(file.len().max(SMALLEST_FILE));
            if used > self.bytes {
                return Err(Stop::Disk);
            }
        }
        Ok(())
    }
}

/// Looks after one running child.
pub(crate) struct Watch {
    pid: u32,
    clock: Mutex<Clock>,
}

struct Clock {
    left: Duration,
    read_at: Instant,
    /// When the threads were last counted.
    counted_at: Instant,
    pauses: usize,
}

impl Watch {
    pub fn new(pid: u32, time: Duration) -> Self {
        let now = Instant::now();
        Self {
            pid,
            clock: Mutex::new(Clock { left: time, read_at: now, counted_at: now, pauses: 0 }),
        }
    }

    /// Cheap enough to call before every read.
    pub fn check(&self) -> Result<(), Stop> {
        let mut clock = self.clock();
        if clock.left.is_zero() {
            return Err(Stop::Time);
        }
        if clock.read_at - clock.counted_at < TICK {
            return Ok(());
        }
        clock.counted_at = clock.read_at;
        // The folder has a link for each thread, and two of its own.
        match fs::metadata(format!("/proc/{}/task", self.pid)) {
            Ok(threads) if threads.nlink() > MOST_THREADS + 2 => Err(Stop::Threads),
            _ => Ok(()),
        }
    }

    /// Stops the clock while `work` runs.
    pub fn paused<T>(&self, work: impl FnOnce() -> T) -> T {
        self.clock().pauses += 1;
        let result = work();
        self.clock().pauses -= 1;
        result
    }

    fn clock(&self) -> MutexGuard<'_, Clock> {
        let mut clock = self.clock.lock().unwrap_or_else(PoisonError::into_inner);
        let now = Instant::now();
        if clock.pauses == 0 {
            clock.left = clock.left.saturating_sub(now - clock.read_at);
        }
        clock.read_at = now;
        clock
    }
}
