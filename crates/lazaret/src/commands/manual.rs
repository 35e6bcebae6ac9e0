//! What a shell and `man` need, made from the flags themselves.

use std::io::Write;
use std::path::PathBuf;

use clap_complete::Shell;

use super::help::command;
use crate::failure::Failure;

/// Print the script that completes commands and flags in a shell
#[derive(clap::Args)]
pub struct Completions {
    shell: Shell,
}

/// Print the manual page
#[derive(clap::Args)]
pub struct Man {
    /// Write it into this folder instead, with a page for each command
    folder: Option<PathBuf>,
}

impl Completions {
    pub fn run(self) -> Result<(), Failure> {
        // The generator panics if it cannot write, as when a pipe is closed.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command(), "lazaret", &mut script);
        Ok(std::io::stdout().write_all(&script)?)
    }
}

impl Man {
    pub fn run(self) -> Result<(), Failure> {
        let Some(folder) = self.folder else {
            return Ok(clap_mangen::Man::new(command()).render(&mut std::io::stdout())?);
        };
        std::fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(command(), &folder))
            .map_err(|error| Failure::Unopened { path: folder, cause: error.kind() })
    }
}
