//! Typed ids, and who a call acts for.

use std::fmt;

use lazaret_guard::RevisionId;
use serde::{Deserialize, Serialize};

macro_rules! ids {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(pub i64);

        impl $name {
            pub fn random() -> Self {
                Self(random_id())
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{:016x}", self.0)
            }
        }
    )*};
}

ids!(ApprovalId, CollectionId, IndexId, PassageId, SourceId, TenantId, UserId);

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
    pub const LOCAL: Self = Self { tenant: TenantId(1), user: UserId(1) };

    pub fn tenant(self) -> TenantId {
        self.tenant
    }

    pub fn user(self) -> UserId {
        self.user
    }
}
