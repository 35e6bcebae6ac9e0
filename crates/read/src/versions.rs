//! Content that comes in several versions, of which one is shown: a mail's body, a notebook's output.

use foldhash::HashSet;

use crate::{Document, Hidden, HiddenReason, Place};

/// Sets aside the lines of the other versions that say something which the shown one does not.
pub(crate) fn set_aside_differences(shown: &mut Document, others: &[Document]) {
    if others.is_empty() {
        return;
    }
    let whole_text = |document: &Document| {
        let hidden = document.hidden.iter().map(|hidden| hidden.text.as_str());
        hidden.fold(document.visible_text(), |text, hidden| text + "\n" + hidden)
    };
    let shown_text = whole_text(shown).to_lowercase();
    let shown_words = words(&shown_text);
    let known: HashSet<&[&str]> = shown_words.windows(1).chain(shown_words.windows(2)).collect();
    for other in others.iter().map(whole_text) {
        let differs = |line: &&str| {
            let line = line.to_lowercase();
            let words = words(&line);
            words.windows(words.len().clamp(1, 2)).any(|pair| !known.contains(pair))
        };
        let lines: Vec<&str> = other.lines().filter(differs).collect();
        shown.push_hidden(Hidden::new(
            lines.join("\n"),
            HiddenReason::AlternativePart,
            Place::Flow,
        ));
    }
}

/// Addresses are left out, since the plain version spells out what the other one links to.
fn words(text: &str) -> Vec<&str> {
    let parts = text.split(|c: char| c.is_whitespace() || c == '<');
    let parts = parts.filter(|part| {
        !part.contains("://") && !part.contains("mailto:") && !part.contains("cid:")
    });
    parts
        .flat_map(|part| part.split(|c: char| !c.is_alphanumeric()))
        .filter(|word| !word.is_empty())
        .collect()
}
