//! The process that workers are forked from, which is much quicker than starting the program anew.
//!
//! It has one thread, holds no secret and never sees a job, so each worker starts from the same clean
//! state. It has one worker at a time. The parent's only request is a channel and an error pipe for
//! the next one; the reply is how the last one ended, and the new one's id.

use std::convert::Infallible;
use std::io::{self, Write};
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::panic;

use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process, waitpid};

use crate::descriptors::{self, Close};
use crate::system::{self, WorkerConfinement};
use crate::{Channel, limits};

/// The first argument of a fork server.
pub(crate) const ARGUMENT: &str = "--confined-worker";

pub(crate) const EXIT_PANICKED: i32 = 101;
pub(crate) const EXIT_NOT_CONFINED: i32 = 102;

/// Call this first in `main`. In a process that a [`WorkerPool`](crate::WorkerPool) started, it runs
/// `job` once in each worker and never returns.
pub fn serve_if_worker(job: fn(&Channel) -> io::Result<()>) {
    if std::env::args_os().nth(1).is_some_and(|first| first == ARGUMENT) {
        exit(serve(job).map_or(EXIT_NOT_CONFINED, |()| 0));
    }
}

fn serve(job: fn(&Channel) -> io::Result<()>) -> io::Result<()> {
    // SAFETY: `main` has only just begun, so nothing owns a descriptor, standard input included.
    let mut control = unsafe {
        descriptors::close_inherited(Close::Now);
        UnixStream::from_raw_fd(libc::STDIN_FILENO)
    };
    // A panic's message may quote the document.
    panic::set_hook(Box::new(|_| {}));
    limits::limit_files(0)?;
    let confinement = WorkerConfinement::prepare()?;
    let server = getpid();

    let mut worker = None;
    while let Some([channel, errors]) = descriptors::receive(&control) {
        let status = worker.take().map_or(0, end);
        // SAFETY: this process has one thread.
        let pid = unsafe { libc::fork() };
        if pid == 0 {
            drop(control);
            let Err(_) = work(server, &confinement, channel, errors, job);
            exit(EXIT_NOT_CONFINED);
        }
        if pid < 0 {
            return Err(io::Error::last_os_error());
        }
        worker = Pid::from_raw(pid);
        if control.write_all([status.to_le_bytes(), pid.to_le_bytes()].as_flattened()).is_err() {
            break;
        }
    }
    worker.map(end);
    Ok(())
}

fn work(
    server: Pid,
    confinement: &WorkerConfinement,
    channel: OwnedFd,
    errors: OwnedFd,
    job: fn(&Channel) -> io::Result<()>,
) -> io::Result<Infallible> {
    // SAFETY: both descriptors are open, and nothing owns standard error.
    unsafe { libc::dup2(errors.as_raw_fd(), libc::STDERR_FILENO) };
    drop(errors);
    system::die_with(server)?;
    confinement.enter()?;

    let channel = Channel::new(channel.into());
    let memory = channel.receive()?.try_into().map_err(|_| io::ErrorKind::InvalidData)?;
    limits::limit_memory(u64::from_le_bytes(memory))?;
    exit(match panic::catch_unwind(|| job(&channel)) {
        Ok(result) => i32::from(result.is_err()),
        Err(_) => EXIT_PANICKED,
    })
}

/// Returns the worker's wait status. One that has already begun to exit keeps its own.
fn end(worker: Pid) -> i32 {
    let _ = kill_process(worker, Signal::KILL);
    let ended = waitpid(Some(worker), WaitOptions::empty()).ok().flatten();
    ended.map_or(0, |(_, status)| status.as_raw())
}

fn exit(code: i32) -> ! {
    // SAFETY: nothing is buffered, and no destructor needs to run.
    unsafe { libc::_exit(code) }
}
