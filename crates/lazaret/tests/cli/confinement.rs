//! A file that hangs, crashes or swells costs only itself.
#![cfg(target_os = "linux")]

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::support::{Desk, Outcome};

const NOBODY: u32 = 65_534;

/// `lazaret read` on a large file between two small ones. Root runs it as an ordinary user too.
fn readings(desk: &Desk, setting: &str) -> Vec<Command> {
    desk.write("a.txt", "first")
        .write("large.csv", "1,2,3,4\n".repeat(8_000_000))
        .write("z.txt", "last");
    let arguments = ["read", "--json", "--set", setting, "a.txt", "large.csv", "z.txt"];
    let mut commands = vec![desk.command(&arguments)];
    if fs::metadata(desk.path("")).unwrap().uid() == 0 {
        let copy = desk.path("lazaret");
        assert!(
            Command::new("cp")
                .arg(env!("CARGO_BIN_EXE_lazaret"))
                .arg(&copy)
                .status()
                .unwrap()
                .success()
        );
        fs::set_permissions(desk.path(".."), Permissions::from_mode(0o755)).unwrap();
        let mut command = Command::new(copy);
        command.args(arguments).env_clear().env("LAZARET_HOME", desk.home());
        command.current_dir(desk.path("")).uid(NOBODY).gid(NOBODY);
        commands.push(command);
    }
    commands
}

fn assert_only_the_large_file_failed(outcome: Outcome, cause: &str) {
    let lines = outcome.succeeded().json_lines();
    assert_eq!([&lines[0]["text"], &lines[2]["text"]], ["first", "last"]);
    assert!(lines[1]["error"].as_str().unwrap().contains(cause), "{}", lines[1]);
}

fn status(pid: &str, field: &str) -> Option<String> {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    status
        .lines()
        .find_map(|line| Some(line.strip_prefix(field)?.split_whitespace().next()?.into()))
}

/// The grandchild of `lazaret` that holds the large file.
fn busy_worker(lazaret: u32) -> Option<String> {
    let pids = fs::read_dir("/proc")
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    pids.into_iter().find(|pid| {
        let grandparent = status(pid, "PPid:").and_then(|parent| status(&parent, "PPid:"));
        grandparent == Some(lazaret.to_string())
            && status(pid, "RssAnon:").is_some_and(|kb| kb.parse::<u64>().unwrap() > 20_000)
    })
}

#[test]
fn a_stuck_or_crashing_file_costs_only_itself() {
    for (signal, cause) in [("STOP", "4 seconds; parser.seconds"), ("ABRT", "the parser crashed")] {
        let desk = Desk::new();
        for mut command in readings(&desk, "parser.seconds=4") {
            let mut lazaret =
                command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
            let worker = loop {
                assert_eq!(lazaret.try_wait().unwrap(), None);
                match busy_worker(lazaret.id()) {
                    Some(worker) => break worker,
                    None => std::thread::sleep(Duration::from_millis(2)),
                }
            };
            assert_eq!(status(&worker, "Seccomp:").unwrap(), "2");
            assert_eq!(status(&worker, "CapPrm:").unwrap(), "0000000000000000");
            Command::new("sh").args(["-c", &format!("kill -{signal} {worker}")]).status().unwrap();
            assert_only_the_large_file_failed(lazaret.wait_with_output().unwrap().into(), cause);
            assert_eq!(status(&worker, "State:"), None);
        }
    }
}

#[test]
fn a_file_that_takes_too_much_memory_costs_only_itself() {
    let desk = Desk::new();
    for mut command in readings(&desk, "parser.memory_mb=300") {
        let cause = "300 MB of memory; parser.memory_mb";
        assert_only_the_large_file_failed(command.output().unwrap().into(), cause);
    }
}
