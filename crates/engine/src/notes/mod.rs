//! Notes: the one write that a model can cause.
//!
//! ```text
//! narrow the scope -> writer -> verifier -> gate -> review -> gate again, and commit
//! ```

mod commit;
mod drafting;
mod folder;
mod review;
mod saved;

use std::collections::BTreeSet;
use std::path::Path;

pub use commit::Commit;
pub(crate) use drafting::{Drafted, Verified};
use lazaret_guard::Origins;
pub use lazaret_guard::note::Refusal;
use lazaret_store::{
    Collection, CollectionId, CollectionKind, NoteTerms, Principal, RequestId, Role, UserId,
};
pub use review::{Change, NoteReview, NoteSource};
pub use saved::Note;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::controls::Stage;
use crate::{Engine, EngineError, Shown};

/// A note that passed the gate. Its approval's fingerprint covers every field.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ProposedNote<Text = Shown> {
    pub request: RequestId,
    pub notebook: CollectionId,
    /// Who could read the notebook when the request began.
    pub readers: BTreeSet<UserId>,
    pub title: Text,
    /// Markdown with no images and no links.
    pub body: Text,
    /// Every revision that the writer saw.
    pub sources: Origins,
    /// Those of them that the note names or cites.
    pub cited: Origins,
    /// How many of the writer's sentences the verifier dropped, or replaced by their quotes.
    pub corrected: usize,
}

impl<Text> ProposedNote<Text> {
    fn terms(&self) -> NoteTerms<'_> {
        NoteTerms { notebook: self.notebook, readers: &self.readers, sources: &self.sources }
    }
}

impl From<ProposedNote<String>> for ProposedNote {
    fn from(note: ProposedNote<String>) -> Self {
        let ProposedNote { request, notebook, readers, title, body, sources, cited, corrected } =
            note;
        let (title, body) = (Shown::plain(title), Shown::plain(body));
        Self { request, notebook, readers, title, body, sources, cited, corrected }
    }
}

/// A note as its file holds it.
fn markdown(title: &str, body: &str) -> String {
    format!("# {title}\n\n{body}\n")
}

/// `text` on one line, with nothing in it that cannot be seen.
pub(crate) fn one_line(text: &str) -> String {
    crate::evidence::visible(text).split_whitespace().collect::<Vec<_>>().join(" ")
}

impl Engine {
    /// The stages are a server's. Whoever runs the command line is their own operator.
    fn has_reached(&self, stage: Stage, principal: Principal) -> bool {
        principal == Principal::LOCAL || self.controls().stage >= stage
    }

    /// With `in_a_folder`, its notes are files under the operator's `notes_root`.
    pub async fn create_notebook(
        &self,
        principal: Principal,
        name: &str,
        in_a_folder: bool,
    ) -> Result<Collection, EngineError> {
        if in_a_folder && self.settings.notes_root.is_none() {
            return Err(EngineError::NoNotesRoot);
        }
        let kind = if in_a_folder { CollectionKind::Folder } else { CollectionKind::Notebook };
        let id = self.store.create_collection(principal, name, kind).await?;
        Ok(self.store.notebook(principal, id, Role::Owner).await?)
    }

    /// The command line's notebook in `folder`, which is not made until a note is saved there.
    pub async fn local_notebook(&self, folder: &Path) -> Result<CollectionId, EngineError> {
        let folder =
            std::path::absolute(folder).map_err(|error| EngineError::NoteFile(error.kind()))?;
        if folder.exists() && !folder.is_dir() {
            return Err(EngineError::NoteFile(std::io::ErrorKind::NotADirectory));
        }
        let folder: std::path::PathBuf = folder.components().collect();
        let name =
            folder.to_str().ok_or(EngineError::NoteFile(std::io::ErrorKind::InvalidFilename))?;
        let notebooks = self.store.notebooks(Principal::LOCAL).await?;
        Ok(match notebooks.into_iter().find(|notebook| notebook.name == name) {
            Some(notebook) => notebook.id,
            None => {
                self.store.create_collection(Principal::LOCAL, name, CollectionKind::Folder).await?
            }
        })
    }
}
