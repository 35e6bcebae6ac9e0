//! Real Python that tries each limit, against files, processes and a listener that the test made.
#![cfg(test)]
#![cfg(target_os = "linux")]

mod common;

use std::fs;
use std::net::TcpListener;
use std::os::unix::net::UnixListener;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use lazaret_sandbox::{Python, PythonError, PythonInput, PythonLimits, PythonRun, Stop};

static PYTHON: LazyLock<Python> = LazyLock::new(|| Python::find(None, &[]).unwrap());

const SALES: PythonInput = PythonInput { name: "sales.csv", bytes: b"shop,total\na,2\na,3\nb,7\n" };

fn run(code: &str) -> PythonRun {
    PYTHON.run(code, &[SALES], PythonLimits::default()).unwrap()
}

#[test]
#[ignore = "needs python3"]
fn limits_leave_ordinary_code_alone() {
    let done = run("import csv, tempfile, threading, zoneinfo, decimal, statistics, mimetypes\n\
        mimetypes.init()\n\
        with tempfile.TemporaryFile() as f: f.write(b'x')\n\
        total = lambda: print('Σ', sum(int(r['total']) for r in csv.DictReader(open('sales.csv'))))\n\
        threading.Thread(target=total).start()");
    assert_eq!((done.output.as_str(), done.ending, done.cut), ("Σ 12\n", Ok(()), false));

    let failed = run("print('before')\n1 / 0");
    assert_eq!(failed.ending, Err(Stop::Failed(1)));
    assert!(failed.output.starts_with("before\nTraceback"), "{}", failed.output);
    assert!(failed.output.contains("File \"main.py\", line 2"), "{}", failed.output);
}

#[test]
#[ignore = "needs python3"]
fn limits_keep_code_from_all_but_its_inputs() {
    let folder = tempfile::tempdir().unwrap();
    let secret = folder.path().join("secret.txt");
    fs::write(&secret, "private").unwrap();
    let socket = folder.path().join("socket");
    let _unix = UnixListener::bind(&socket).unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut bystander = Command::new("sleep").arg("600").spawn().unwrap();
    let left_open = rustix::io::dup(fs::File::open(&secret).unwrap()).unwrap();
    let names = format!(
        "import fcntl, os, resource, socket, subprocess\n\
         secret, unix, port, pid, fd = {secret:?}, {socket:?}, {}, {}, {}",
        listener.local_addr().unwrap().port(),
        bystander.id(),
        std::os::fd::AsRawFd::as_raw_fd(&left_open),
    );
    for attempt in [
        "open(secret).read()",
        "open(secret, 'a')",
        "open(secret + '.new', 'w')",
        "os.listdir(os.path.dirname(secret))",
        "os.open(secret, os.O_RDONLY | os.O_TRUNC)",
        "os.truncate(secret, 0)",
        "os.chmod(secret, 0o777)",
        "os.utime(secret)",
        "os.rename(secret, 'mine')",
        "os.link(secret, 'mine')",
        "os.symlink(secret, 'mine.png')",
        "os.remove(secret); os.stat(secret); raise OSError",
        "os.read(fd, 1)",
        "open('sales.csv', 'w')",
        "open(f'/proc/{pid}/environ').read()",
        "os.open('.', os.O_TMPFILE | os.O_WRONLY)",
        "os.memfd_create('unlisted')",
        "socket.create_connection(('127.0.0.1', port))",
        "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', port))",
        "socket.socket(socket.AF_UNIX).connect(unix)",
        "os.kill(pid, 9)",
        "fcntl.fcntl(1, fcntl.F_SETOWN, pid)",
        "os.setpriority(os.PRIO_PROCESS, pid, 19)",
        "resource.prlimit(pid, resource.RLIMIT_NOFILE, (0, 0))",
        "resource.setrlimit(resource.RLIMIT_AS, (-1, -1))",
        "os.fork()",
        "subprocess.run(['/bin/true'])",
    ] {
        let done = run(&format!(
            "{names}\ntry: {attempt}\nexcept (OSError, ValueError): print('refused')"
        ));
        assert_eq!(done.output, "refused\n", "{attempt}");
    }
    assert_eq!(fs::read_to_string(secret).unwrap(), "private");
    assert_eq!(bystander.try_wait().unwrap(), None);
    bystander.kill().unwrap();
    bystander.wait().unwrap();
    assert_eq!(run("import os; print('PATH' in os.environ)").output, "False\n");
}

#[test]
#[ignore = "needs python3"]
fn limits_stop_code_and_say_which() {
    let sleeper = "threading.Thread(target=time.sleep, args=[60]).start()";
    for (code, stop) in [
        ("x = bytearray(2_000_000_000)", Stop::Memory),
        ("while True: print('x' * 1000)", Stop::Output),
        ("open('one', 'wb').write(bytes(60_000_000))", Stop::Disk),
        ("for n in range(6): open(str(n), 'wb').write(bytes(10_000_000))", Stop::Disk),
        (
            "for n in range(6): f = open(str(n), 'wb'); os.remove(str(n)); f.write(bytes(10**7))",
            Stop::Disk,
        ),
        ("for n in range(10**5): open(str(n), 'w')", Stop::Disk),
        (&format!("threading.stack_size(65536)\nfor _ in range(200): {sleeper}"), Stop::Threads),
        ("os.abort()", Stop::Crashed),
    ] {
        assert_eq!(run(&format!("import os, threading, time\n{code}")).ending, Err(stop), "{code}");
    }
}

#[test]
#[ignore = "needs python3"]
fn limits_on_time_leave_nothing_behind() {
    let code = "import os, time\nprint(os.getpid(), os.getcwd())\nos.close(1); os.close(2)\ntime.sleep(600)";
    let done = PYTHON.run(code, &[], PythonLimits { seconds: 3, ..Default::default() }).unwrap();
    assert_eq!(done.ending, Err(Stop::Time));
    let (pid, folder) = done.output.trim().split_once(' ').unwrap();
    assert!(!Path::new("/proc").join(pid).exists() && !Path::new(folder).exists());
}

#[test]
#[ignore = "needs python3"]
fn long_output_keeps_its_start_and_end() {
    let done = run("print('first' + 'é' * 20000 + 'last')");
    assert_eq!((done.output.chars().count(), done.cut, done.ending), (8000, true, Ok(())));
    assert!(done.output.starts_with("first") && done.output.ends_with("last\n"));
}

#[test]
#[ignore = "needs python3"]
fn an_input_is_a_plain_file_name() {
    for name in ["../up.csv", "/absolute.csv", "a/b.csv", "", "..", "sales.csv"] {
        let inputs = [SALES, PythonInput { name, bytes: b"" }];
        assert_eq!(
            PYTHON.run("", &inputs, Default::default()),
            Err(PythonError::InputName),
            "{name}"
        );
    }
}

#[test]
#[ignore = "needs python3"]
fn a_virtual_environment_lends_its_packages_and_nothing_else() {
    let project = tempfile::tempdir().unwrap();
    let mut make = Command::new(PYTHON.executable());
    assert!(
        make.args(["-m", "venv", "--without-pip"]).arg(project.path()).status().unwrap().success()
    );
    let lib = fs::read_dir(project.path().join("lib")).unwrap().next().unwrap().unwrap().path();
    let data = lib.join("data");
    fs::create_dir(&data).unwrap();
    fs::write(lib.join("site-packages/greeting.py"), "print('hello')").unwrap();
    fs::write(lib.join("site-packages/editable.pth"), project.path().to_str().unwrap()).unwrap();
    let secrets: [PathBuf; 2] = [data.join("secret"), project.path().join("secret")];

    let python = Python::find(Some(&project.path().join("bin/python")), &[data]).unwrap();
    assert_eq!(python.packages(&["greeting", "absent"]), ["greeting"]);
    for secret in secrets {
        fs::write(&secret, "private").unwrap();
        let code = format!("import greeting\nopen({secret:?})");
        let output = python.run(&code, &[], Default::default()).unwrap().output;
        assert!(output.starts_with("hello") && output.contains("PermissionError"), "{output}");
    }
}

#[test]
#[ignore = "needs python3 with pandas and matplotlib"]
fn pandas_computes_and_matplotlib_draws() {
    let code = "import pandas, matplotlib.pyplot as plt\n\
        totals = pandas.read_csv('sales.csv').groupby('shop').total.sum()\n\
        print(totals.to_dict())\n\
        totals.plot.bar(); plt.savefig('chart.png'); open('fake.png', 'w').write('text')";
    let done =
        PYTHON.run(code, &[SALES], PythonLimits { seconds: 120, ..Default::default() }).unwrap();
    assert_eq!((done.output.as_str(), done.ending), ("{'a': 5, 'b': 7}\n", Ok(())));
    assert_eq!(done.pictures.iter().map(|p| p.name.as_str()).collect::<Vec<_>>(), ["chart.png"]);
}

#[test]
fn a_missing_or_wrong_program_is_named() {
    let find = |path| Python::find(Some(Path::new(path)), &[]).unwrap_err();
    if lazaret_sandbox::Support::detect().isolates_programs() {
        assert_eq!(find("/no/such/python"), PythonError::NotFound);
        assert_eq!(find("true"), PythonError::NotPython);
    } else {
        assert_eq!(find("python3"), PythonError::NoIsolation);
    }
}

#[test]
#[ignore = "needs python3"]
fn the_same_holds_for_an_ordinary_user() {
    common::again_as_an_ordinary_user(&["--ignored", "limits_"]);
}
