//! Confinement on Linux. A means that the kernel lacks is left out; one that it has must work.

mod files;
mod syscalls;

use std::io;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};

use rustix::process::{Pid, Signal, getppid, set_parent_process_death_signal};
use rustix::thread::{CapabilitySet, CapabilitySets, set_capabilities, set_no_new_privs};

use crate::Support;
use syscalls::Filters;

pub(crate) fn support() -> Support {
    Support { landlock: files::landlock_version(), seccomp: syscalls::has_seccomp() }
}

/// This name holds even after an upgrade replaces the file, so both ends are always the same build.
pub(crate) fn own_executable() -> io::Result<PathBuf> {
    Ok("/proc/self/exe".into())
}

/// Has the kernel kill this process when the thread that started it ends.
pub(crate) fn die_with(parent: Pid) -> io::Result<()> {
    set_parent_process_death_signal(Some(Signal::KILL))?;
    if getppid() == Some(parent) { Ok(()) } else { Err(io::ErrorKind::BrokenPipe.into()) }
}

pub(crate) struct WorkerConfinement(Filters);

impl WorkerConfinement {
    /// Confines the fork server as far as it can be, which its workers then inherit at no cost.
    pub fn prepare() -> io::Result<Self> {
        rustix::thread::set_name(c"lazaret-worker")?;
        drop_privileges()?;
        files::ruleset(&[], None)?.as_ref().map_or(Ok(()), files::restrict)?;
        let for_worker = Filters::for_worker()?;
        Filters::for_fork_server()?.install()?;
        Ok(Self(for_worker))
    }

    pub fn enter(&self) -> io::Result<()> {
        self.0.install()
    }
}

pub(crate) struct ProgramConfinement {
    ruleset: Option<OwnedFd>,
    filters: Filters,
}

impl ProgramConfinement {
    pub fn prepare(readable: &[PathBuf], scratch: Option<&Path>) -> io::Result<Self> {
        Ok(Self { ruleset: files::ruleset(readable, scratch)?, filters: Filters::for_program()? })
    }

    /// Allocates nothing, as it runs between fork and exec.
    pub fn enter(&self) -> io::Result<()> {
        drop_privileges()?;
        self.ruleset.as_ref().map_or(Ok(()), files::restrict)?;
        self.filters.install()
    }
}

/// Without capabilities, root cannot raise a limit again.
fn drop_privileges() -> io::Result<()> {
    set_no_new_privs(true)?;
    let none = CapabilitySet::empty();
    Ok(set_capabilities(
        None,
        CapabilitySets { effective: none, permitted: none, inheritable: none },
    )?)
}
