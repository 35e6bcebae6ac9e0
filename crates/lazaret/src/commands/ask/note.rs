//! `--save-to`: shows the drafted note, and saves it if the user agrees.

use std::path::{Path, PathBuf};

use lazaret_engine::answer::Answer;
use lazaret_engine::approval::Action;
use lazaret_engine::notes::{Commit, ProposedNote};
use lazaret_engine::store::{CollectionId, Decision, NoteRecord, NoteState, Principal};
use lazaret_engine::{Engine, counted};

use crate::failure::Failure;
use crate::terminal::{self, FAINT, STRONG, aside};

const USER: Principal = Principal::LOCAL;

/// The folder that the user named.
pub struct Notebook {
    pub id: CollectionId,
    folder: PathBuf,
}

impl Notebook {
    /// Says first what became of any note whose saving was cut short.
    pub async fn open(engine: &Engine, folder: &Path) -> Result<Self, Failure> {
        let notebook = Self { id: engine.local_notebook(folder).await?, folder: folder.into() };
        for earlier in engine.reconcile_notes(USER, notebook.id).await? {
            aside(format_args!("From an earlier run: {}", notebook.fate(&earlier)));
        }
        Ok(notebook)
    }

    pub async fn offer(&self, engine: &Engine, answer: &Answer) -> Result<(), Failure> {
        for pending in &answer.extras.pending {
            let Action::Note(note) = &pending.action else { continue };
            self.show(note);
            let agreed = terminal::confirm("Save exactly this note?")?;
            let decision = if agreed == Some(true) { Decision::Approve } else { Decision::Deny };
            let (approval, fingerprint) = (pending.id, pending.fingerprint.as_str());
            engine.decide(note.request, USER, approval, fingerprint, decision).await?;
            match agreed {
                Some(true) => {
                    let commit = Commit { approval, fingerprint, idempotency_key: fingerprint };
                    aside(self.fate(&engine.commit_note(USER, commit).await?.record));
                }
                Some(false) => aside("It was not saved."),
                None => aside("It was not saved, as there is no terminal to ask at."),
            }
        }
        Ok(())
    }

    /// Every line has our margin, so that none can pass for a line of ours.
    fn show(&self, note: &ProposedNote) {
        aside(format_args!(
            "{STRONG}A note, as a new file in {}:{STRONG:#}",
            self.folder.display()
        ));
        let text = format!("# {}\n\n{}", terminal::line(&note.title), terminal::text(&note.body));
        text.lines().for_each(|line| aside(format_args!("  {FAINT}|{FAINT:#} {line}")));
        if note.corrected > 0 {
            let sentences = counted(note.corrected, "sentence");
            aside(format_args!(
                "{FAINT}The check against the sources replaced or dropped {sentences}.{FAINT:#}"
            ));
        }
    }

    fn fate(&self, note: &NoteRecord) -> String {
        let fate = match note.state {
            NoteState::Committed => "was saved",
            NoteState::Uncertain => {
                "may or may not have been saved; the next --save-to there looks again"
            }
            _ => "was not saved",
        };
        format!("{} {fate}.", self.folder.join(&note.file).display())
    }
}
