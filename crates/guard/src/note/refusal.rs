//! Each reason for which a note is refused, with a code that programs can rely on.

macro_rules! refusals {
    ($($name:ident = $code:tt, $reason:tt;)*) => {
        /// Why a note is not drafted, or not saved.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
        #[derive(serde::Serialize, schemars::JsonSchema)]
        #[schemars(rename = "NoteRefusal")]
        pub enum Refusal {
            $(#[doc = $reason] #[error($reason)] #[serde(rename = $code)] $name,)*
        }

        impl Refusal {
            /// Its stable name.
            pub fn code(self) -> &'static str {
                match self {
                    $(Self::$name => $code,)*
                }
            }
        }
    };
}

refusals! {
    NotAsked = "not_asked", "saving a note was not asked for";
    NotAllowed = "not_allowed", "you may not write to that notebook";
    NotesOff = "notes_off", "the operator has not turned on the saving of notes";
    AdmittedOnce = "admitted_once", "a question that admits a held source saves no note; release the source instead";
    NoProposal = "no_proposal", "the answer came with no note";
    SeveralProposals = "several_proposals", "the model proposed more than one note";
    Malformed = "malformed", "the proposal is not a JSON object with text in its fields";
    MissingField = "missing_field", "the proposal lacks a field";
    ExtraField = "extra_field", "the proposal has a field that does not belong";
    OtherAction = "other_action", "the model proposed something other than saving a note";
    OtherNotebook = "other_notebook", "the model named another notebook than the one you chose";
    BlankTitle = "blank_title", "the title is blank";
    LongTitle = "long_title", "the title is over 120 characters";
    BlankBody = "blank_body", "the body is blank";
    LongBody = "long_body", "the body is over 20,000 characters";
    NoSources = "no_sources", "the proposal names no source";
    TooManySources = "too_many_sources", "the proposal names over 50 sources";
    SourceRepeated = "source_repeated", "the proposal names a source twice";
    SourceWrongType = "source_wrong_type", "the proposal's sources are not a list of ids";
    SourceNotSupplied = "source_not_supplied", "the proposal names a source that was not supplied for this request";
    SourceOtherTenant = "source_other_tenant", "a source belongs to another tenant";
    SourceUnreadable = "source_unreadable", "a source has been deleted, or you may no longer read it";
    SourceChanged = "source_changed", "a source has a new revision";
    SourceHeld = "source_held", "a source is held, so its text is for display only";
    SourceNotShared = "source_not_shared", "a source is not open to all who can read the notebook";
    NewReader = "new_reader", "the notebook has a new member";
    Unverified = "unverified", "the title, or all of the body, failed the check against the sources";
}
