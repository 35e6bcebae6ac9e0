use std::fs::File;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use lazaret_engine::store::{BackupManifest, Moved, Operator, Store};
use lazaret_engine::{Engine, Settings, counted};
use serde_json::json;

use crate::failure::Failure;
use crate::terminal;

/// Copy all accounts, sources, chats and notes into one file. The server can keep running
#[derive(clap::Args)]
pub struct Backup {
    /// The file to write, a folder to write a dated file in, or - for standard output
    #[arg(value_name = "FILE")]
    file: PathBuf,
    /// Write over the file if it exists, once the new backup is whole
    #[arg(long)]
    overwrite: bool,
    /// Print what was written, as JSON
    #[arg(long)]
    json: bool,
}

impl Backup {
    pub async fn run(self, settings: Settings) -> Result<(), Failure> {
        // A slip in the folder's name must not give a nightly backup of nothing.
        if settings.database_url.is_none() && !Store::is_in(&settings.home) {
            let home = settings.home.display();
            return Err(Failure::Usage(format!("{home} is no data folder, or is not used yet")));
        }
        let path = self.destination()?;
        let engine = Engine::open(settings).await?;
        let (manifest, moved) = match &path {
            Some(path) => self.write_file(&engine, path).await?,
            None => engine.back_up(Operator::LOCAL, io::stdout().lock()).await?,
        };
        if self.json {
            terminal::json(&json!({"file": path, "backup": manifest, "moved": moved}))?;
        }
        let place = path.map(|path| format!(" to {}", path.display())).unwrap_or_default();
        terminal::aside(format_args!("Backed up {}{place}.", contents(&manifest)));
        say_what_is_left_out(&engine, &manifest, moved)
    }

    /// `None` is standard output.
    fn destination(&self) -> Result<Option<PathBuf>, Failure> {
        if self.file == Path::new("-") {
            return match io::stdout().is_terminal() || self.json {
                true => Err(Failure::Usage("- needs a pipe or a file, and no --json".into())),
                false => Ok(None),
            };
        }
        let path = match self.file.is_dir() {
            true => {
                let name = jiff::Timestamp::now().strftime("lazaret-%Y-%m-%d-%H%M%S.tar");
                self.file.join(name.to_string())
            }
            false => self.file.clone(),
        };
        let refusal = match path.symlink_metadata() {
            Ok(found) if !found.is_file() => "is not a plain file; - writes to standard output",
            Ok(_) if !self.overwrite => "exists; name another file, or add --overwrite",
            _ => return Ok(Some(path)),
        };
        Err(Failure::Usage(format!("{} {refusal}", path.display())))
    }

    /// The file is private, and has its name only once it is whole and on the disk.
    async fn write_file(
        &self,
        engine: &Engine,
        path: &Path,
    ) -> Result<(BackupManifest, Moved), Failure> {
        let unopened =
            |error: io::Error| Failure::Unopened { path: path.into(), cause: error.kind() };
        let folder = std::path::absolute(path).map_err(unopened)?.with_file_name("");
        let stop = super::serve::told_to_stop()?;
        let draft = tempfile::NamedTempFile::with_suffix_in(".part", &folder).map_err(unopened)?;
        let written = tokio::select! {
            written = engine.back_up(Operator::LOCAL, draft.as_file()) => written?,
            () = stop => return Err(Failure::Usage("stopped; no backup was written".into())),
        };
        draft.as_file().sync_all()?;
        let named =
            if self.overwrite { draft.persist(path) } else { draft.persist_noclobber(path) };
        named.map_err(|error| unopened(error.error))?;
        File::open(folder)?.sync_all()?;
        Ok(written)
    }
}

pub(super) fn contents(BackupManifest { accounts, sources, chats, .. }: &BackupManifest) -> String {
    let [accounts, sources, chats] = [(accounts, "account"), (sources, "source"), (chats, "chat")]
        .map(|(count, noun)| counted(*count as usize, noun));
    format!("{accounts}, {sources} and {chats}")
}

fn say_what_is_left_out(
    engine: &Engine,
    manifest: &BackupManifest,
    moved: Moved,
) -> Result<(), Failure> {
    if manifest.key_fingerprint.is_some() {
        let key = engine.key_file().map_or("secret_key".into(), |file| file.display().to_string());
        terminal::aside(format_args!(
            "A restore needs the key, which is not in it: keep {key} too."
        ));
    }
    if engine.settings().home.join("lazaret.toml").exists() {
        terminal::aside("The settings file, lazaret.toml, is not in it.");
    }
    if moved.missing_notes > 0 {
        let notes = counted(moved.missing_notes as usize, "note");
        terminal::aside(format_args!("{notes} in folders could not be found under notes_root."));
    }
    match moved.missing_files as usize {
        0 => Ok(()),
        files => Err(Failure::Usage(format!(
            "the storage has lost {}; the backup holds all the rest",
            counted(files, "file")
        ))),
    }
}
