//! Systems other than Linux, where a child has limits and no isolation.

use std::io;
use std::path::{Path, PathBuf};

use rustix::process::Pid;

use crate::Support;

pub(crate) fn support() -> Support {
    Support { landlock: None, seccomp: false }
}

pub(crate) fn own_executable() -> io::Result<PathBuf> {
    std::env::current_exe()
}

pub(crate) fn die_with(_parent: Pid) -> io::Result<()> {
    Ok(())
}

pub(crate) struct WorkerConfinement;

impl WorkerConfinement {
    pub fn prepare() -> io::Result<Self> {
        Ok(Self)
    }

    pub fn enter(&self) -> io::Result<()> {
        Ok(())
    }
}

pub(crate) struct ProgramConfinement;

impl ProgramConfinement {
    pub fn prepare(_readable: &[PathBuf], _scratch: Option<&Path>) -> io::Result<Self> {
        Ok(Self)
    }

    pub fn enter(&self) -> io::Result<()> {
        Ok(())
    }
}
