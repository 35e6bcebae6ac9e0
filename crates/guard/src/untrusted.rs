//! Text that somebody else wrote.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::Range;

crate::id_type! {
    /// Names one revision of one source.
    RevisionId
}

/// The revisions that a text came from.
pub type Origins = BTreeSet<RevisionId>;

/// Text from a source, or from a model that has seen one.
///
/// It cannot be formatted, so it cannot slip into a log, an error or a prompt:
///
/// ```compile_fail,E0277
/// let text = lazaret_guard::Untrusted::new("words", []);
/// let _ = format!("{text}");
/// ```
///
/// Nor does it pass for a string:
///
/// ```compile_fail,E0308
/// let text = lazaret_guard::Untrusted::new("words", []);
/// let _: &str = &text;
/// ```
///
/// Its `Debug` form gives only the size:
///
/// ```
/// let text = lazaret_guard::Untrusted::new("words", []);
/// assert_eq!(format!("{text:?}"), "Untrusted(5 bytes)");
/// ```
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Untrusted {
    text: String,
    origins: Origins,
}

impl Untrusted {
    /// Wraps text that came from the given revisions.
    pub fn new(text: impl Into<String>, origins: impl IntoIterator<Item = RevisionId>) -> Self {
        Self { text: text.into(), origins: origins.into_iter().collect() }
    }

    /// The one way to look at the text. Confine it with clippy's `disallowed-methods`.
    pub fn expose(&self) -> &str {
        &self.text
    }

    /// The revisions that this text came from.
    pub fn origins(&self) -> &Origins {
        &self.origins
    }

    /// The length in bytes.
    pub fn len(&self) -> usize {
        self.text.len()
    }

    /// Whether there is no text.
    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    /// Text that was made from this one, and so has its origins.
    pub fn derive(&self, text: impl Into<String>) -> Self {
        Self { text: text.into(), origins: self.origins.clone() }
    }

    /// A part of the text, if the range falls on its characters.
    pub fn slice(&self, range: Range<usize>) -> Option<Self> {
        self.text.get(range).map(|part| self.derive(part))
    }

    /// Joins texts, and their origins with them.
    pub fn join<'a>(parts: impl IntoIterator<Item = &'a Self>, separator: &str) -> Self {
        let mut joined = Self::default();
        for (index, part) in parts.into_iter().enumerate() {
            if index > 0 {
                joined.text.push_str(separator);
            }
            joined.text.push_str(&part.text);
            joined.origins.extend(&part.origins);
        }
        joined
    }
}

impl fmt::Debug for Untrusted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Untrusted({} bytes)", self.text.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn origins_follow_the_text() {
        let first = Untrusted::new("crème", [RevisionId(1)]);
        let second = Untrusted::new("brûlée", [RevisionId(2)]);
        let joined = Untrusted::join([&first, &second], " ");
        assert_eq!(joined, Untrusted::new("crème brûlée", [RevisionId(1), RevisionId(2)]));
        assert_eq!(first.slice(0..2), Some(Untrusted::new("cr", [RevisionId(1)])));
        assert_eq!(first.slice(0..3), None);
    }
}
