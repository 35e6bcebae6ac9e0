//! Runs code that nobody has checked, with the machine's own Python and its packages.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fmt, fs, io};

use serde::{Deserialize, Serialize};

use crate::{Limits, Program, Stop, Support, find_on_path};

const MB: u64 = 1_000_000;
const MOST_PICTURES: usize = 8;
const PNG_SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";

/// Prints the version, the real executable behind any shim, the base of the user's own packages, and
/// the paths that Python needs. Not all of `sys.path`: that can name the user's projects.
const PROBE: &str = r#"
import os, site, sys
user_base = site.getuserbase() if site.ENABLE_USER_SITE else ""
paths = [os.path.dirname(os.__file__), *site.getsitepackages()]
paths += [site.getusersitepackages()] if user_base else []
for prefix in {sys.prefix, sys.base_prefix, sys.base_exec_prefix}:
    paths += [os.path.join(prefix, name) for name in ("lib", "lib64", "pyvenv.cfg", "share/zoneinfo")]
paths.append("/etc/python%d.%d" % sys.version_info[:2])
fields = ["", sys.version.split()[0], sys.executable, user_base, *paths]
sys.stdout.buffer.write(b"\0".join(map(os.fsencode, fields)))
"#;

/// Public data that the standard library and common packages expect to read.
const SHARED_DATA: &[&str] =
    &["/usr/share", "/etc/mime.types", "/etc/matplotlibrc", "/dev/urandom", "/proc/cpuinfo"];

/// What one run may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct PythonLimits {
    /// Time by the clock.
    pub seconds: u64,
    /// Memory.
    pub memory_mb: u64,
    /// All the files that it writes, together.
    pub written_mb: u64,
    /// How much of what it prints comes back.
    pub output_characters: usize,
}

impl Default for PythonLimits {
    fn default() -> Self {
        Self { seconds: 20, memory_mb: 1000, written_mb: 50, output_characters: 8000 }
    }
}

/// Why Python cannot be run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "`Display` describes each")]
pub enum PythonError {
    #[error("this system cannot isolate it, which takes Linux with Landlock and seccomp")]
    NoIsolation,
    #[error("no Python 3 was found")]
    NotFound,
    #[error("the program does not run as Python 3")]
    NotPython,
    #[error("it does not start inside the sandbox")]
    FailsConfined,
    #[error("an input's name is not a plain file name, or is used twice")]
    InputName,
    #[error("its temporary files could not be written ({0})")]
    Scratch(io::ErrorKind),
}

impl From<io::Error> for PythonError {
    fn from(error: io::Error) -> Self {
        Self::Scratch(error.kind())
    }
}

/// A file that the code finds in its current folder, and cannot change.
#[derive(Clone, Copy)]
pub struct PythonInput<'a> {
    /// A plain file name.
    pub name: &'a str,
    /// Its content.
    pub bytes: &'a [u8],
}

/// What came of one run. All of it is untrusted.
#[derive(Clone, PartialEq, Eq)]
pub struct PythonRun {
    /// What it printed, errors included. Of too much, the start and the end are kept.
    pub output: String,
    /// Whether some of the output was left out.
    pub cut: bool,
    /// [`Stop::Failed`] is an exception or an exit status of the code's own.
    pub ending: Result<(), Stop>,
    /// The first few PNG files that it wrote, by name.
    pub pictures: Vec<Picture>,
}

/// A file that starts as a PNG does.
#[derive(Clone, PartialEq, Eq)]
pub struct Picture {
    /// What the code called it.
    pub name: String,
    /// Its content.
    pub png: Vec<u8>,
}

impl fmt::Debug for PythonRun {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PythonRun").field("ending", &self.ending).finish_non_exhaustive()
    }
}

/// A Python that has been seen to run in real isolation. There is no other way to make one.
#[derive(Clone, Debug)]
pub struct Python {
    version: String,
    executable: PathBuf,
    user_base: PathBuf,
    readable: Vec<PathBuf>,
    private: Vec<PathBuf>,
}

impl Python {
    /// Finds `program`, or else `python3`, and tries it. That takes a moment, so keep the result.
    ///
    /// Code never reads the user's home or the `private` folders, but for Python's own files there.
    pub fn find(program: Option<&Path>, private: &[PathBuf]) -> Result<Self, PythonError> {
        if !Support::detect().isolates_programs() {
            return Err(PythonError::NoIsolation);
        }
        let program = match program {
            Some(path) if path.components().count() > 1 => std::path::absolute(path).ok(),
            Some(name) => name.to_str().and_then(find_on_path),
            None => find_on_path("python3"),
        };
        // Python imports from the current folder, which may hold a stranger's files.
        let probe = Command::new(program.ok_or(PythonError::NotFound)?)
            .args(["-c", PROBE])
            .current_dir("/")
            .stdin(Stdio::null())
            .output()
            .map_err(|_| PythonError::NotFound)?;
        // Whatever a shim prints comes before the first separator.
        let mut fields = probe.stdout.split(|byte| *byte == 0).skip(1).map(OsStr::from_bytes);
        let mut field = || fields.next().ok_or(PythonError::NotPython);
        let python = Self {
            version: field()?.to_string_lossy().into(),
            executable: field()?.into(),
            user_base: field()?.into(),
            readable: fields.map(PathBuf::from).collect(),
            private: private.into(),
        };
        let trial = python.run("", &[], PythonLimits::default())?;
        trial.ending.map(|()| python).map_err(|_| PythonError::FailsConfined)
    }

    /// Such as `3.13.1`.
    pub fn version(&self) -> &str {
        &self.version
    }

    /// The interpreter that runs.
    pub fn executable(&self) -> &Path {
        &self.executable
    }

    /// Those of `wanted` that the code can import.
    pub fn packages<'a>(&self, wanted: &[&'a str]) -> Vec<&'a str> {
        let code =
            format!("from importlib.util import find_spec\nprint(*filter(find_spec, {wanted:?}))");
        let found = self.run(&code, &[], PythonLimits::default()).map(|run| run.output);
        let found = found.unwrap_or_default();
        wanted.iter().copied().filter(|name| found.split_whitespace().any(|f| f == *name)).collect()
    }

    /// Runs `code` in a folder of its own, which is removed afterwards.
    pub fn run(
        &self,
        code: &str,
        inputs: &[PythonInput<'_>],
        limits: PythonLimits,
    ) -> Result<PythonRun, PythonError> {
        let root = private_folder()?;
        let [given, work] = ["given", "work"].map(|name| root.path().join(name));
        // Apart from the script, so that an input's name cannot stand in for a module.
        let originals = given.join("input-files");
        fs::create_dir_all(&originals)?;
        fs::create_dir(&work)?;
        let script = given.join("main.py");
        fs::write(&script, code)?;
        for PythonInput { name, bytes } in inputs {
            let original = originals.join(name);
            if Path::new(name).file_name() != Some(name.as_ref()) || original.exists() {
                return Err(PythonError::InputName);
            }
            fs::write(&original, bytes)?;
            symlink(original, work.join(name))?;
        }

        let finished = self
            .program(&work)
            .args([&script])
            .reading([&given])
            .writing_in(&work, limits.written_mb.saturating_mul(MB))
            .run(
                &[],
                Limits {
                    time: Duration::from_secs(limits.seconds),
                    memory_bytes: limits.memory_mb.saturating_mul(MB),
                    // Code that prints too much may still finish. Code that never stops printing may not.
                    output_bytes: (limits.output_characters as u64).saturating_mul(4).max(MB),
                },
            );
        let printed = String::from_utf8_lossy(&finished.output);
        let printed = printed.replace(&format!("{}/", given.display()), "");
        let ending = finished.ending.map_err(|stop| match stop {
            Stop::Failed(_) if ends_in_memory_error(&printed) => Stop::Memory,
            stop => stop,
        });
        let pictures = if ending == Err(Stop::Disk) { Vec::new() } else { pictures(&work)? };
        let short = shorten(&printed, limits.output_characters);
        Ok(PythonRun { cut: short.is_some(), output: short.unwrap_or(printed), ending, pictures })
    }

    fn program(&self, work: &Path) -> Program {
        let program = Program::new(&self.executable)
            .args(["-B", "-u", "-X", "utf8"])
            .reading(&self.readable)
            .reading(SHARED_DATA)
            .never_reading(&self.private)
            .keeping_errors()
            .env("HOME", work)
            .env("TMPDIR", work)
            .env("MPLCONFIGDIR", work)
            .env("MPLBACKEND", "agg")
            // Each of these would set aside memory by the number of cores, or by the gigabyte.
            .env("OMP_NUM_THREADS", "1")
            .env("POLARS_MAX_THREADS", "1")
            .env("ARROW_DEFAULT_MEMORY_POOL", "system");
        if self.user_base.as_os_str().is_empty() {
            return program;
        }
        program.env("PYTHONUSERBASE", &self.user_base)
    }
}

fn private_folder() -> io::Result<tempfile::TempDir> {
    use std::os::unix::fs::PermissionsExt;
    let owner_only = fs::Permissions::from_mode(0o700);
    tempfile::Builder::new().prefix("lazaret-python-").permissions(owner_only).tempdir()
}

/// numpy's own `_ArrayMemoryError` counts.
fn ends_in_memory_error(printed: &str) -> bool {
    let exception = printed.lines().next_back().and_then(|line| line.split(':').next());
    exception.is_some_and(|name| name.ends_with("MemoryError"))
}

/// The start and the end, where a traceback is, if all of `text` is too long.
fn shorten(text: &str, most: usize) -> Option<String> {
    const GAP: &str = "\n[...]\n";
    let length = Some(text.chars().count()).filter(|length| *length > most)?;
    let kept = most.saturating_sub(GAP.len());
    let (start, end) = (text.chars().take(kept - kept / 4), text.chars().skip(length - kept / 4));
    Some(start.chain(GAP.chars()).chain(end).take(most).collect())
}

fn pictures(folder: &Path) -> io::Result<Vec<Picture>> {
    let mut paths: Vec<_> = fs::read_dir(folder)?.flatten().map(|entry| entry.path()).collect();
    paths.retain(|path| {
        !path.is_symlink() && path.extension().is_some_and(|end| end.eq_ignore_ascii_case("png"))
    });
    paths.sort();
    let picture = |path: &PathBuf| {
        let png = fs::read(path).ok().filter(|bytes| bytes.starts_with(PNG_SIGNATURE))?;
        Some(Picture { name: path.file_name()?.to_string_lossy().into(), png })
    };
    Ok(paths.iter().filter_map(picture).take(MOST_PICTURES).collect())
}
