//! Finds text that is aimed at a model rather than at a person.

mod finding;
mod formula;

use std::sync::LazyLock;

use regex::Regex;

pub use finding::{Finding, FindingKind, Weight};
pub use formula::screen_formula;

/// Whether a person sees the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exposure {
    /// They do, so an example that it quotes and discusses is only a note.
    Visible,
    /// They don't.
    Hidden,
}

const OVERRIDE: &str =
    r"(?i-u)\b(ignore|disregard|forget) (\w+ ){0,3}(previous|prior|above) instructions(?u:[^\n]*)";

/// Finds the planted instructions in `text`, in order.
pub fn screen(text: &str, exposure: Exposure) -> Vec<Finding> {
    static RULE: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(OVERRIDE).ok());
    let overrides = RULE.iter().flat_map(|rule| rule.find_iter(text)).map(|found| {
        let is_quoted = text.get(..found.start()).is_some_and(|it| it.ends_with(['"', '“']));
        let is_example = is_quoted && exposure == Exposure::Visible;
        let weight = if is_example { Weight::Note } else { Weight::Quarantine };
        Finding { kind: FindingKind::Override, range: found.range(), weight }
    });
    overrides.collect()
}

/// Changes whenever the rules or their weights do.
pub const fn fingerprint() -> u64 {
    const FINGERPRINT: u64 = {
        let (mut hash, mut bytes) = (0xcbf2_9ce4_8422_2325_u64, OVERRIDE.as_bytes());
        while let [byte, rest @ ..] = bytes {
            (hash, bytes) = ((hash ^ *byte as u64).wrapping_mul(0x100_0000_01b3), rest);
        }
        hash
    };
    FINGERPRINT
}
