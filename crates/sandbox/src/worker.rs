//! The parent's side of a worker.

use std::io::{self, ErrorKind, PipeReader, Read, Write};
use std::net::Shutdown;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::fork_server::{ARGUMENT, EXIT_NOT_CONFINED, EXIT_PANICKED};
use crate::watch::{TICK, Watch};
use crate::{Channel, Limits, Stop, channel, descriptors, system};

/// Only a machine in deep trouble takes this long to fork.
const LONGEST_START: Duration = Duration::from_secs(60);

/// Keeps workers ready. The program's `main` must call [`serve_if_worker`](crate::serve_if_worker).
pub struct WorkerPool {
    environment: Vec<(&'static str, String)>,
    idle: Mutex<Vec<Ready>>,
}

impl WorkerPool {
    /// A pool whose workers have these variables and no others. It grows to as many as run at once.
    pub fn new(environment: Vec<(&'static str, String)>) -> Self {
        Self { environment, idle: Mutex::default() }
    }

    /// Starts a worker without waiting for it. A failure shows when the first job is run.
    pub fn warm(&self) {
        let ready = self.start();
        self.idle().extend(ready.ok());
    }

    /// Gives `talk` a fresh worker, and ends that worker afterwards.
    pub fn run<T>(
        &self,
        limits: Limits,
        talk: impl FnOnce(&Worker) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        let (Ready { server, socket, errors, .. }, pid) = self.take().map_err(Stop::not_started)?;
        let watch = Watch::new(pid, limits.time);
        let worker = Worker { channel: Channel::new(socket), watch, limits };
        let result =
            worker.send(&[&limits.memory_bytes.to_le_bytes()]).and_then(|()| talk(&worker));

        let Ok(mut next) = server.next_worker() else { return result };
        let result = match result {
            Err(Stop::Crashed) => {
                Err(next.started().map_or(Stop::Crashed, |started| explain(started.last, errors)))
            }
            result => result,
        };
        self.idle().push(next);
        result
    }

    fn take(&self) -> io::Result<(Ready, u32)> {
        let wait = |mut ready: Ready| ready.started().map(|started| (ready, started.pid));
        let idle = self.idle().pop();
        // Something else may have killed an idle one, and the next file is not to blame for that.
        match idle.map(wait) {
            Some(Ok((ready, pid))) if ready.is_alive() => Ok((ready, pid)),
            _ => wait(self.start()?),
        }
    }

    fn start(&self) -> io::Result<Ready> {
        let (control, theirs) = UnixStream::pair()?;
        control.set_read_timeout(Some(LONGEST_START))?;
        let process = Command::new(system::own_executable()?)
            .arg0(std::env::args_os().next().unwrap_or_default())
            .arg(ARGUMENT)
            .env_clear()
            .envs(self.environment.iter().cloned())
            .current_dir("/")
            // Ctrl-C is for the parent. The server ends when its control socket closes.
            .process_group(0)
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        ForkServer { process, control }.next_worker()
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Ready>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A running worker. What it sends is as untrusted as what it was given.
pub struct Worker {
    channel: Channel,
    watch: Watch,
    limits: Limits,
}

impl Worker {
    /// Sends messages, with no other thread's between them.
    pub fn send(&self, messages: &[&[u8]]) -> Result<(), Stop> {
        self.channel.send_through(Watched(self), messages).map_err(stop_of)
    }

    /// Waits for the worker's next message.
    pub fn receive(&self) -> Result<Vec<u8>, Stop> {
        channel::receive(Watched(self), self.limits.output_bytes).map_err(stop_of)
    }

    /// Does something that the worker waits for, without counting the time against it.
    pub fn off_the_clock<T>(&self, work: impl FnOnce() -> T) -> T {
        self.watch.paused(work)
    }

    /// Makes every `send` and `receive` fail, in whichever thread it waits.
    pub fn hang_up(&self) {
        let _ = self.channel.socket().shutdown(Shutdown::Both);
    }
}

/// The worker's socket, failing with a [`Stop`] once the worker passes a limit.
struct Watched<'a>(&'a Worker);

impl Watched<'_> {
    fn retry(&self, mut io: impl FnMut(&UnixStream) -> io::Result<usize>) -> io::Result<usize> {
        loop {
            self.0.watch.check().map_err(io::Error::other)?;
            match io(self.0.channel.socket()) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                result => return result,
            }
        }
    }
}

impl Read for Watched<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.retry(|mut socket| socket.read(buffer))
    }
}

impl Write for Watched<'_> {
    fn write(&mut self, buffer: &[u8]) -> io::Result<usize> {
        // The time-out starts again whenever the worker takes a little, so a call must be short.
        let part = buffer.get(..256 * 1024).unwrap_or(buffer);
        self.retry(|mut socket| socket.write(part))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn stop_of(error: io::Error) -> Stop {
    match error.kind() {
        ErrorKind::FileTooLarge => Stop::Output,
        _ => error.downcast().unwrap_or(Stop::Crashed),
    }
}

/// Why a worker that has ended went silent.
fn explain(status: ExitStatus, errors: PipeReader) -> Stop {
    let mut last_words = Vec::new();
    let _ = errors.take(65_536).read_to_end(&mut last_words);
    match status.code() {
        // Rust says this and aborts. It gives no other sign.
        _ if String::from_utf8_lossy(&last_words).contains("memory allocation of") => Stop::Memory,
        Some(EXIT_PANICKED) => Stop::Panicked,
        Some(EXIT_NOT_CONFINED) => Stop::NotStarted(ErrorKind::PermissionDenied),
        _ => Stop::Crashed,
    }
}

struct ForkServer {
    process: Child,
    control: UnixStream,
}

impl ForkServer {
    /// Asks for the present worker to be ended and another to be started.
    fn next_worker(self) -> io::Result<Ready> {
        let (socket, their_socket) = UnixStream::pair()?;
        socket.set_read_timeout(Some(TICK))?;
        socket.set_write_timeout(Some(TICK))?;
        let (errors, their_errors) = io::pipe()?;
        rustix::io::ioctl_fionbio(&errors, true)?;
        rustix::io::ioctl_fionbio(&their_errors, true)?;
        descriptors::send(&self.control, [their_socket.as_fd(), their_errors.as_fd()])?;
        Ok(Ready { server: self, socket, errors, started: None })
    }
}

impl Drop for ForkServer {
    fn drop(&mut self) {
        let _ = self.control.shutdown(Shutdown::Both);
        let _ = self.process.wait();
    }
}

/// A worker that has been asked for, and has had no job.
struct Ready {
    server: ForkServer,
    socket: UnixStream,
    errors: PipeReader,
    started: Option<Started>,
}

#[derive(Clone, Copy)]
struct Started {
    pid: u32,
    /// How the worker before this one ended.
    last: ExitStatus,
}

impl Ready {
    fn started(&mut self) -> io::Result<Started> {
        if let Some(started) = self.started {
            return Ok(started);
        }
        let mut reply = [[0; 4]; 2];
        self.server.control.read_exact(reply.as_flattened_mut())?;
        let [status, pid] = reply;
        let last = ExitStatus::from_raw(i32::from_le_bytes(status));
        Ok(*self.started.insert(Started { pid: u32::from_le_bytes(pid), last }))
    }

    fn is_alive(&self) -> bool {
        (&self.errors).read(&mut [0]).is_err_and(|error| error.kind() == ErrorKind::WouldBlock)
    }
}
