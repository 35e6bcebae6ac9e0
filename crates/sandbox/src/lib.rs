//! Child processes that can reach nothing but their inputs.
//!
//! There are two kinds. A [`Worker`] is a copy of the running program that does one job over a
//! channel, and can open nothing at all. A [`Program`] is somebody else's executable, such as
//! [`Python`], which can read the paths that it is given.
//!
//! On Linux both are confined with Landlock, a seccomp allow-list and resource limits, which need no
//! privilege and hold for root as well. Other Unix systems get the limits alone: see [`Support`].

#![warn(missing_docs)]
#![expect(unsafe_code, reason = "forking and confining a process have no safe interface")]

mod channel;
mod descriptors;
mod fork_server;
mod limits;
mod program;
mod python;
mod virtual_table;
mod watch;
mod worker;

#[cfg_attr(target_os = "linux", path = "linux/mod.rs")]
#[cfg_attr(not(target_os = "linux"), path = "other_unix.rs")]
mod system;

pub use channel::Channel;
pub use fork_server::serve_if_worker;
pub use limits::{Limits, Stop};
pub use program::{Finished, Program, find_on_path};
pub use python::{Picture, Python, PythonError, PythonInput, PythonLimits, PythonRun};
pub use virtual_table::{RowSet, VirtualTable, show_table};
pub use worker::{Worker, WorkerPool};

/// The means of confinement that this system has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Support {
    /// The version of Landlock, which limits the files that a program can open.
    pub landlock: Option<u32>,
    /// Whether seccomp can limit the system calls that a process makes.
    pub seccomp: bool,
}

impl Support {
    /// Asks the kernel.
    pub fn detect() -> Self {
        system::support()
    }

    /// Whether a [`Program`] is isolated.
    pub fn isolates_programs(self) -> bool {
        self.seccomp && self.landlock.is_some()
    }
}
