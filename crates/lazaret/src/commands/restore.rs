use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use lazaret_engine::store::Backup;
use lazaret_engine::{Engine, EngineError, Settings};
use serde_json::json;

use crate::failure::Failure;
use crate::terminal;

/// Put a backup into the data folder, database and storage that the settings name
#[derive(clap::Args)]
pub struct Restore {
    /// What `lazaret backup` wrote, or - for standard input
    #[arg(value_name = "FILE")]
    file: PathBuf,
    /// Erase every account, source, chat and note that is there now
    #[arg(long)]
    replace: bool,
    /// Go on though the secret key is lost. A stored provider key must then be entered again
    #[arg(long)]
    without_key: bool,
    /// Print what was restored, as JSON
    #[arg(long)]
    json: bool,
}

impl Restore {
    pub async fn run(self, settings: Settings) -> Result<(), Failure> {
        let unopened =
            |error: io::Error| Failure::Unopened { path: self.file.clone(), cause: error.kind() };
        let mut backup =
            Backup::verify(self.open().map_err(unopened)?).map_err(EngineError::from)?;
        if self.without_key {
            backup.manifest.key_fingerprint = None;
        }
        let moved = Engine::restore(settings, &backup, self.replace).await?;
        if self.json {
            terminal::json(&json!({"backup": backup.manifest, "moved": moved}))?;
        }
        let contents = super::backup::contents(&backup.manifest);
        let time = backup.manifest.made_at.strftime("%Y-%m-%d %H:%M UTC");
        terminal::aside(format_args!("Restored {contents}, as they were at {time}."));
        Ok(())
    }

    fn open(&self) -> io::Result<File> {
        if self.file == Path::new("-") {
            return spooled(io::stdin().lock());
        }
        let file = File::open(&self.file)?;
        if file.metadata()?.is_file() { Ok(file) } else { spooled(file) }
    }
}

/// A backup is read to its end before anything changes, and a pipe can be read only once.
fn spooled(mut pipe: impl Read) -> io::Result<File> {
    let mut file = tempfile::tempfile()?;
    io::copy(&mut pipe, &mut file).map(|_| file)
}
