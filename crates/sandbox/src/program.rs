//! Runs somebody else's executable.

use std::ffi::OsStr;
use std::fs;
use std::io::{self, ErrorKind, PipeReader, Read, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{Access, access};

use crate::descriptors::{self, Close};
use crate::system::{self, ProgramConfinement};
use crate::watch::{Scratch, TICK, Watch};
use crate::{Limits, Stop, limits};

/// Where the loader and shared libraries are kept.
const LIBRARIES: &[&str] = &[
    "/etc/ld.so.cache",
    "/lib",
    "/lib64",
    "/usr/lib",
    "/usr/lib64",
    "/usr/local/lib",
    "/usr/local/lib64",
    "/nix/store",
    "/home/linuxbrew/.linuxbrew",
];

/// The first executable of this name on `PATH`. The current folder may be a stranger's, so relative
/// entries are passed over.
pub fn find_on_path(name: &str) -> Option<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH")?)
        .map(|folder| folder.join(name))
        .find(|path| path.is_absolute() && path.is_file() && access(path, Access::EXEC_OK).is_ok())
}

/// An executable to run with no environment. It can read itself and its libraries, and what is added.
pub struct Program {
    command: Command,
    readable: Vec<PathBuf>,
    private: Vec<PathBuf>,
    scratch: Option<Scratch>,
    keeps_errors: bool,
}

/// A program that has ended.
#[derive(Clone, PartialEq, Eq)]
pub struct Finished {
    /// What it printed, up to the limit.
    pub output: Vec<u8>,
    /// Whether it exited with status 0, within its limits.
    pub ending: Result<(), Stop>,
}

impl Program {
    /// The executable at this absolute path.
    pub fn new(executable: &Path) -> Self {
        let mut command = Command::new(executable);
        // glibc would set aside 64 MB of the address space for each thread.
        command.env_clear().env("MALLOC_ARENA_MAX", "1").current_dir("/").process_group(0);
        let real = executable.canonicalize().unwrap_or_else(|_| executable.into());
        let own_libraries = real.ancestors().nth(2).map(|prefix| prefix.join("lib"));
        let readable =
            LIBRARIES.iter().map(PathBuf::from).chain(own_libraries).chain([real]).collect();
        let private = std::env::home_dir().into_iter().collect();
        Self { command, readable, private, scratch: None, keeps_errors: false }
    }

    /// Adds arguments.
    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(args);
        self
    }

    /// Sets a variable.
    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    /// Lets it read these files and folders. Those that don't exist are passed over.
    pub fn reading(mut self, paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        self.readable.extend(paths.into_iter().map(Into::into));
        self
    }

    /// Keeps these out of any readable folder that holds them, as the user's home always is.
    pub fn never_reading(mut self, paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        self.private.extend(paths.into_iter().map(Into::into));
        self
    }

    /// Starts it in `folder`, where it may write files of `bytes` in all.
    pub fn writing_in(mut self, folder: &Path, bytes: u64) -> Self {
        self.command.current_dir(folder);
        self.scratch = Some(Scratch { folder: folder.into(), bytes });
        self
    }

    /// Counts its standard error as output, which is otherwise thrown away.
    pub fn keeping_errors(self) -> Self {
        Self { keeps_errors: true, ..self }
    }

    /// Runs it on `input`. Nothing of it is left when this returns.
    pub fn run(self, input: &[u8], limits: Limits) -> Finished {
        let scratch = self.scratch.clone();
        let mut output = Vec::new();
        let ending = self.spawn(limits).map_err(Stop::not_started).and_then(|(mut child, pipe)| {
            let stdin = child.stdin.take().filter(|_| !input.is_empty());
            let ending = thread::scope(|scope| {
                if let Some(mut stdin) = stdin {
                    scope.spawn(move || stdin.write_all(input));
                }
                let ending = follow(&mut child, pipe, &mut output, limits, scratch.as_ref());
                let _ = child.kill();
                let _ = child.wait();
                ending
            });
            scratch.as_ref().map_or(Ok(()), Scratch::check).and(ending)
        });
        Finished { output, ending }
    }

    fn spawn(mut self, limits: Limits) -> io::Result<(Child, PipeReader)> {
        let real = |paths: &[PathBuf]| -> Vec<_> {
            paths.iter().filter_map(|path| path.canonicalize().ok()).collect()
        };
        let private = real(&self.private);
        let readable: Vec<_> =
            real(&self.readable).into_iter().flat_map(|path| without(path, &private)).collect();
        let scratch = self.scratch.as_ref();
        let confinement = ProgramConfinement::prepare(
            &readable,
            scratch.map(|scratch| scratch.folder.as_path()),
        )?;
        // One byte over, so that a single large file is seen to pass the total.
        let file_bytes = scratch.map_or(0, |scratch| scratch.bytes.saturating_add(1));
        let parent = rustix::process::getpid();
        // SAFETY: the closure only makes system calls, and closes no descriptor before the exec.
        unsafe {
            self.command.pre_exec(move || {
                descriptors::close_inherited(Close::OnExec);
                limits::limit_files(file_bytes)?;
                limits::limit_memory(limits.memory_bytes)?;
                system::die_with(parent)?;
                confinement.enter()
            });
        }
        let (pipe, theirs) = io::pipe()?;
        let errors = if self.keeps_errors { theirs.try_clone()?.into() } else { Stdio::null() };
        Ok((self.command.stdin(Stdio::piped()).stdout(theirs).stderr(errors).spawn()?, pipe))
    }
}

/// Paths that cover `path` but for the private ones in it. Landlock can only add, so a folder that
/// holds one is replaced by its other entries.
fn without(path: PathBuf, private: &[PathBuf]) -> Vec<PathBuf> {
    if !private.iter().any(|private| private.starts_with(&path)) {
        return vec![path];
    }
    if private.contains(&path) {
        return Vec::new();
    }
    let entries = fs::read_dir(path).into_iter().flatten().flatten().map(|entry| entry.path());
    entries.filter(|entry| !entry.is_symlink()).flat_map(|entry| without(entry, private)).collect()
}

/// Gathers the child's output until it exits or passes a limit.
fn follow(
    child: &mut Child,
    mut pipe: PipeReader,
    output: &mut Vec<u8>,
    limits: Limits,
    scratch: Option<&Scratch>,
) -> Result<(), Stop> {
    let watch = Watch::new(child.id(), limits.time);
    let tick = Timespec { tv_sec: 0, tv_nsec: TICK.subsec_nanos().into() };
    let mut buffer = vec![0; 65_536];
    loop {
        watch.check()?;
        scratch.map_or(Ok(()), Scratch::check)?;
        if poll(&mut [PollFd::new(&pipe, PollFlags::IN)], Some(&tick)) != Ok(1) {
            continue;
        }
        match pipe.read(&mut buffer) {
            Ok(0) => match child.try_wait().map_err(|_| Stop::Crashed)?.map(|status| status.code())
            {
                Some(Some(0)) => return Ok(()),
                Some(code) => return Err(code.map_or(Stop::Crashed, Stop::Failed)),
                None => thread::sleep(TICK / 10),
            },
            Ok(count) => output.extend(buffer.iter().take(count)),
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(_) => return Err(Stop::Crashed),
        }
        if output.len() as u64 > limits.output_bytes {
            output.truncate(limits.output_bytes as usize);
            return Err(Stop::Output);
        }
    }
}
