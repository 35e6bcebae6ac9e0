//! Untrusted text on its way out to the person who asked.

use lazaret_guard::Untrusted;
use schemars::JsonSchema;
use serde::{Serialize, Serializer};

/// Text in a result. It serialises, where it can only be a string, but still cannot be formatted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, JsonSchema)]
#[schemars(inline, description = "")]
pub struct Shown(#[schemars(with = "String")] pub Untrusted);

impl Shown {
    /// Text that came from no stored revision.
    pub fn plain(text: impl Into<String>) -> Self {
        Self(Untrusted::new(text, []))
    }
}

impl From<Untrusted> for Shown {
    fn from(text: Untrusted) -> Self {
        Self(text)
    }
}

impl From<&Untrusted> for Shown {
    fn from(text: &Untrusted) -> Self {
        Self(text.clone())
    }
}

impl Serialize for Shown {
    #[expect(clippy::disallowed_methods, reason = "results are for the person who asked")]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.0.expose())
    }
}
