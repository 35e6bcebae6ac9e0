//! The gate before the one write that a model can cause.
//!
//! It is a pure function of what the writer proposed, what the user asked for, and the catalogue as
//! it is now. It checks permission, not truth.

mod proposal;
mod refusal;

use std::collections::BTreeMap;

pub use proposal::{
    ACTION, Handle, LONGEST_BODY, LONGEST_TITLE, MOST_SOURCES, Proposal, check_text,
};
pub use refusal::Refusal;

use crate::{Origins, RevisionId};

/// What the user asked for, and what the writer was then given. No model has a say in it.
#[derive(Clone, Debug, Default)]
pub struct Intent {
    /// The name by which the writer knows the chosen notebook. `None` if saving was not asked for.
    pub notebook: Option<String>,
    /// The user's tenant.
    pub tenant: i64,
    /// The sources and results that the writer could name, and the revisions behind each.
    pub supplied: BTreeMap<Handle, Origins>,
    /// Every revision that the writer saw. Its word on which of them it used is not taken.
    pub seen: Origins,
}

/// The facts about a notebook and some sources, at one moment.
#[derive(Clone, Debug, Default)]
pub struct Catalogue {
    /// The user may write to the notebook.
    pub may_write: bool,
    /// Someone can read the notebook who could not when the request began.
    pub has_new_readers: bool,
    /// A revision that has been deleted is absent.
    pub sources: BTreeMap<RevisionId, Entry>,
}

/// One revision in the [`Catalogue`].
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    /// Whose it is.
    pub tenant: i64,
    /// The user may read it.
    pub is_readable: bool,
    /// No later revision has taken its place.
    pub is_current: bool,
    /// Its text is for display only.
    pub is_held: bool,
    /// Everyone, and every model, that may read the notebook may read it too.
    pub suits_notebook: bool,
}

/// Lets one proposal through, or says why not. `proposals` are the writer's, as JSON.
pub fn admit(
    proposals: &[&str],
    intent: &Intent,
    catalogue: &Catalogue,
) -> Result<Proposal, Refusal> {
    let notebook = intent.notebook.as_deref().ok_or(Refusal::NotAsked)?;
    if !catalogue.may_write {
        return Err(Refusal::NotAllowed);
    }
    let proposal = match proposals {
        [] => return Err(Refusal::NoProposal),
        [only] => Proposal::parse(only)?,
        _ => return Err(Refusal::SeveralProposals),
    };
    if proposal.notebook != notebook {
        return Err(Refusal::OtherNotebook);
    }
    let mut sources = intent.seen.clone();
    for handle in &proposal.sources {
        sources.extend(intent.supplied.get(handle).ok_or(Refusal::SourceNotSupplied)?);
    }
    match objections(intent.tenant, &sources, catalogue).first() {
        Some((refusal, _)) => Err(*refusal),
        None => Ok(proposal),
    }
}

/// All that stands against saving a note that was written from `sources`, each with the source that
/// it is about. This is the part of the gate that is run again at review, and at the commit.
pub fn objections(
    tenant: i64,
    sources: &Origins,
    catalogue: &Catalogue,
) -> Vec<(Refusal, Option<RevisionId>)> {
    let against = |revision: &RevisionId| {
        let refusal = match catalogue.sources.get(revision) {
            Some(entry) if entry.tenant != tenant => Refusal::SourceOtherTenant,
            None | Some(Entry { is_readable: false, .. }) => Refusal::SourceUnreadable,
            Some(Entry { is_current: false, .. }) => Refusal::SourceChanged,
            Some(Entry { is_held: true, .. }) => Refusal::SourceHeld,
            Some(Entry { suits_notebook: false, .. }) => Refusal::SourceNotShared,
            Some(_) => return None,
        };
        Some((refusal, Some(*revision)))
    };
    let mut found = Vec::new();
    found.extend((!catalogue.may_write).then_some((Refusal::NotAllowed, None)));
    found.extend(catalogue.has_new_readers.then_some((Refusal::NewReader, None)));
    found.extend(sources.iter().filter_map(against));
    found
}
