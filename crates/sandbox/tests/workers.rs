//! Real workers that try each thing that they may not do, on what this test made.
#![cfg(test)]

mod common;

use std::hint::black_box;
use std::io;
use std::net::{TcpListener, TcpStream, UdpSocket};
use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;
use std::{fs, thread};

use lazaret_sandbox::{Channel, Limits, Stop, Support, WorkerPool, serve_if_worker};
use rustix::process::{Pid, Resource, Rlimit, Signal, kill_process, setrlimit, test_kill_process};

const LIMITS: Limits =
    Limits { time: Duration::from_secs(60), memory_bytes: 500_000_000, output_bytes: 4_000_000 };

static JOBS_DONE: AtomicU32 = AtomicU32::new(0);

fn job(channel: &Channel) -> io::Result<()> {
    let [action, target] =
        [channel.receive()?, channel.receive()?].map(|m| String::from_utf8(m).unwrap());
    let tried = |worked: bool| if worked { "done" } else { "refused" }.to_string();
    let pid = || Pid::from_raw(target.parse().unwrap()).unwrap();
    let reply = match action.as_str() {
        "echo" => target,
        "count" => JOBS_DONE.fetch_add(1, Ordering::Relaxed).to_string(),
        "pid" => std::process::id().to_string(),
        "environment" => std::env::vars().map(|(name, _)| name).collect(),
        "threads" => thread::spawn(|| "joined".into()).join().unwrap(),
        "read" => tried(fs::read(target).is_ok()),
        "look" => tried(Path::new(&target).exists()),
        "write" => tried(fs::write(target, "changed").is_ok()),
        "remove" => tried(fs::remove_file(target).is_ok()),
        "connect" => tried(TcpStream::connect(target).is_ok()),
        "datagram" => tried(UdpSocket::bind("127.0.0.1:0").is_ok()),
        "signal" => tried(kill_process(pid(), Signal::KILL).is_ok()),
        "spawn" => tried(Command::new("/bin/true").status().is_ok()),
        "inherit" => tried(is_open(&target)),
        "raise" => tried(setrlimit(Resource::As, Rlimit { current: None, maximum: None }).is_ok()),
        "panic" => panic!("a word from the document"),
        "abort" => std::process::abort(),
        "recurse" => recurse(0).to_string(),
        "allocate" => black_box(vec![1_u8; 1_000_000_000]).len().to_string(),
        "flood" => "x".repeat(5_000_000),
        "swarm" => loop {
            let _ = thread::Builder::new().stack_size(65_536).spawn(thread::park);
            thread::sleep(Duration::from_micros(100));
        },
        _ => loop {
            thread::park();
        },
    };
    channel.send(&[reply.as_bytes()])
}

#[expect(unsafe_code, reason = "the point is to use a descriptor that this process does not own")]
fn is_open(descriptor: &str) -> bool {
    // SAFETY: no bytes are read.
    unsafe { libc::read(descriptor.parse().unwrap(), [0_u8].as_mut_ptr().cast(), 0) == 0 }
}

fn recurse(depth: u64) -> u64 {
    if black_box(depth) == u64::MAX { 0 } else { black_box(recurse(depth + 1)) + 1 }
}

fn ask(pool: &WorkerPool, limits: Limits, action: &str, target: &str) -> Result<String, Stop> {
    pool.run(limits, |worker| {
        worker.send(&[action.as_bytes(), target.as_bytes()])?;
        Ok(String::from_utf8(worker.receive()?).unwrap())
    })
}

fn pool() -> WorkerPool {
    WorkerPool::new(vec![("GIVEN", "1".into())])
}

fn each_job_gets_a_fresh_process() {
    let (pool, large) = (pool(), "x".repeat(3_000_000));
    let cases = [
        ("count", "", "0"),
        ("count", "", "0"),
        ("environment", "", "GIVEN"),
        ("threads", "", "joined"),
        ("echo", &large, &large),
    ];
    thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| {
                for (action, target, reply) in cases {
                    assert!(ask(&pool, LIMITS, action, target).unwrap() == reply, "{action}");
                }
            });
        }
    });
}

fn a_worker_reaches_nothing() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let path = file.path().to_str().unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut bystander = Command::new("sleep").arg("60").spawn().unwrap();
    let left_open = rustix::io::fcntl_dupfd_cloexec(&file, 40).unwrap();
    rustix::io::fcntl_setfd(&left_open, rustix::io::FdFlags::empty()).unwrap();
    let pool = pool();
    for (action, target) in [
        ("read", path),
        ("look", path),
        ("write", path),
        ("remove", path),
        ("connect", &listener.local_addr().unwrap().to_string()),
        ("datagram", ""),
        ("signal", &bystander.id().to_string()),
        ("spawn", ""),
        ("inherit", "40"),
        ("raise", ""),
    ] {
        assert_eq!(ask(&pool, LIMITS, action, target).as_deref(), Ok("refused"), "{action}");
    }
    bystander.kill().unwrap();
    bystander.wait().unwrap();
}

fn a_failure_is_named_and_costs_only_its_job() {
    let pool = pool();
    let brief = Limits { time: Duration::from_millis(200), ..LIMITS };
    for (action, limits, stop) in [
        ("panic", LIMITS, Stop::Panicked),
        ("abort", LIMITS, Stop::Crashed),
        ("recurse", LIMITS, Stop::Crashed),
        ("allocate", LIMITS, Stop::Memory),
        ("flood", LIMITS, Stop::Output),
        ("swarm", LIMITS, Stop::Threads),
        ("hang", brief, Stop::Time),
    ] {
        assert_eq!(ask(&pool, limits, action, ""), Err(stop), "{action}");
        assert_eq!(ask(&pool, LIMITS, "echo", "next").as_deref(), Ok("next"));
    }
}

fn nothing_outlives_the_pool() {
    let pool = pool();
    let pid = ask(&pool, LIMITS, "pid", "").unwrap().parse().unwrap();
    drop(pool);
    assert!(test_kill_process(Pid::from_raw(pid).unwrap()).is_err());
    let any_child = rustix::process::wait(rustix::process::WaitOptions::NOHANG);
    assert_eq!(any_child.err(), Some(rustix::io::Errno::CHILD));
}

fn main() {
    serve_if_worker(job);
    each_job_gets_a_fresh_process();
    nothing_outlives_the_pool();
    if cfg!(target_os = "linux") {
        assert!(Support::detect().seccomp);
        a_worker_reaches_nothing();
        a_failure_is_named_and_costs_only_its_job();
    }
    common::again_as_an_ordinary_user(&[]);
}
