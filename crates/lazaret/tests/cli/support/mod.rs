//! What the tests share.

pub mod served;

pub mod model;

use std::path::{Path, PathBuf};
use std::process::Command;

use lazaret_testing::ScratchDatabase;
use serde_json::Value;
use tempfile::TempDir;

/// A scratch folder to run in, with a data folder of its own and none of the user's settings.
pub struct Desk {
    root: TempDir,
    variables: Vec<(String, String)>,
    /// There when this run of the suite is on PostgreSQL.
    pub database: Option<ScratchDatabase>,
}

/// How a command ended.
#[derive(Debug)]
pub struct Outcome {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Desk {
    pub fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        std::fs::create_dir(root.path().join("work")).unwrap();
        Self { root, variables: Vec::new(), database: ScratchDatabase::if_asked_for() }
    }

    pub fn with(mut self, name: &str, value: &str) -> Self {
        self.variables.push((name.into(), value.into()));
        self
    }

    pub fn home(&self) -> PathBuf {
        self.root.path().join("home")
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.root.path().join("work").join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
        self
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_lazaret"));
        let names = std::env::vars_os().map(|(name, _)| name);
        for name in names.filter(|name| name.as_encoded_bytes().starts_with(b"LAZARET_")) {
            command.env_remove(name);
        }
        command.current_dir(self.path("")).args(arguments).env("LAZARET_HOME", self.home());
        command.env("HF_HUB_OFFLINE", "1").env("HF_HUB_CACHE", self.root.path().join("hub"));
        command.envs(self.database.iter().map(|database| ("LAZARET_DATABASE_URL", database.url())));
        // On PostgreSQL no key is made.
        command.envs(self.database.iter().map(|_| ("LAZARET_SECRET_KEY", "0".repeat(64))));
        command.envs(self.variables.iter().cloned());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Outcome {
        self.command(arguments).output().unwrap().into()
    }

    /// Runs with `arguments`, as a shell splits them, at a terminal where `typed` is typed.
    pub fn in_a_terminal(&self, arguments: &str, typed: &str) -> Outcome {
        self.write("typed", typed);
        let lazaret = self.command(&[]);
        let line = format!("'{}' {arguments}", lazaret.get_program().display());
        let mut terminal = Command::new("script");
        terminal.args(["-qec", &line, "/dev/null"]).current_dir(self.path(""));
        terminal.envs(lazaret.get_envs().filter_map(|(name, value)| Some((name, value?))));
        terminal.stdin(std::fs::File::open(self.path("typed")).unwrap());
        terminal.output().unwrap().into()
    }

    /// The JSON that a successful command prints with `--json`.
    pub fn json(&self, arguments: &[&str]) -> Value {
        self.run(&[arguments, &["--json"]].concat()).succeeded().json()
    }

    /// Whether the database or any file in the data folder holds `text`, in any letter case.
    pub fn keeps(&self, text: &str) -> bool {
        fn holds(path: &Path, text: &str) -> bool {
            match path.read_dir() {
                Ok(mut entries) => entries.any(|entry| holds(&entry.unwrap().path(), text)),
                Err(_) => {
                    let bytes = std::fs::read(path).unwrap_or_default();
                    String::from_utf8_lossy(&bytes).to_lowercase().contains(text)
                }
            }
        }
        let text = text.to_lowercase();
        holds(&self.home(), &text)
            || self.database.iter().any(|database| database.dump().to_lowercase().contains(&text))
    }
}

impl From<std::process::Output> for Outcome {
    fn from(output: std::process::Output) -> Self {
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

impl Outcome {
    #[track_caller]
    pub fn succeeded(self) -> Self {
        assert_eq!(self.code, 0, "{self:#?}");
        self
    }

    /// Asserts that the command ended in an error that says `cause`.
    #[track_caller]
    pub fn failed_with(self, cause: &str) -> Self {
        assert!(self.code == 2 && self.stderr.contains(cause), "expected `{cause}`: {self:#?}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("not JSON: {self:#?}"))
    }

    pub fn json_lines(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub fn mentions(&self, text: &str) -> bool {
        self.stdout.contains(text) || self.stderr.contains(text)
    }
}

/// The details of a result's notices of one kind.
pub fn notices(result: &Value, kind: &str) -> Vec<String> {
    let of_kind =
        result["notices"].as_array().unwrap().iter().filter(|notice| notice["kind"] == kind);
    of_kind.map(|notice| notice["detail"].as_str().unwrap().to_owned()).collect()
}
