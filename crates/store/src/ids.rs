//! Typed ids, and who a call acts for.

use lazaret_guard::{RevisionId, id_type};

macro_rules! ids {
    ($($name:ident),*) => {$(
        id_type!($name);

        impl $name {
            pub fn random() -> Self {
                Self(random_id())
            }
        }
    )*};
}

ids!(ChatId, CollectionId, IndexId, InvitationId, MemoryId, MessageId, SourceId);
ids!(ApprovalId, EventId, NoteId, RequestId, TenantId, TokenId, UploadId, UserId);
ids!(HoldId, InstallationId);

impl TenantId {
    /// The tenant that every installation starts with.
    pub const DEFAULT: Self = Self(1);
}

impl CollectionId {
    /// Holds the files that the command line has been asked about.
    pub const LOCAL: Self = Self(1);
}

/// An id for a revision that is about to be stored.
pub fn new_revision_id() -> RevisionId {
    RevisionId(random_id())
}

/// Random, so that replicas need not agree on a counter. Ids are not secrets: access is checked.
fn random_id() -> i64 {
    fastrand::i64(1 << 32..)
}

/// Who a call acts for. Only the store makes one, so no request can claim to be someone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Principal {
    pub(crate) tenant: TenantId,
    pub(crate) user: UserId,
}

impl Principal {
    /// The one user of the command line: whoever can open the data folder.
    pub const LOCAL: Self = Self { tenant: TenantId::DEFAULT, user: UserId(1) };

    pub fn tenant(self) -> TenantId {
        self.tenant
    }

    pub fn user(self) -> UserId {
        self.user
    }
}

/// Proof that a call acts for someone who runs the server. It opens no one's sources or chats.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operator(pub(crate) Principal);

impl Operator {
    /// Whoever can open the data folder runs the server too.
    pub const LOCAL: Self = Self(Principal::LOCAL);

    pub fn principal(self) -> Principal {
        self.0
    }
}
