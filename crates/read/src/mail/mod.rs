//! Mail, as a client shows it: a few headers, one version of the body, and attachments.

pub(crate) mod mailbox;
pub(crate) mod mime;
pub(crate) mod outlook;
mod rtf;

use foldhash::HashSet;

use crate::{Block, BlockKind, Document, Format, Hidden, HiddenReason, Place};

/// A message with only its header so far. Fields with no value are left out.
fn headed(subject: &str, fields: &[(&str, String)]) -> Document {
    let mut document = Document::new(Format::Mail);
    document.push_metadata("title", subject);
    document.push_block(Block::new(BlockKind::Heading(1), subject.trim()));
    let filled = fields.iter().filter(|(_, value)| !value.trim().is_empty());
    let lines: Vec<String> =
        filled.map(|(name, value)| format!("{name}: {}", value.trim())).collect();
    document.push_block(Block::new(BlockKind::Paragraph, lines.join("\n")));
    document
}

fn mailbox_label(name: &str, address: &str) -> String {
    match (name, address) {
        ("", only) | (only, "") => only.into(),
        _ if name == address => name.into(),
        _ => format!("{name} <{address}>"),
    }
}

/// Adds a part of the body. Its line numbers are dropped, since no client shows them.
fn append(message: &mut Document, part: Document) {
    let (blocks, tables) = (message.blocks.len() as u32, message.tables.len() as u32);
    message.blocks.extend(part.blocks.into_iter().map(|block| match block.kind {
        BlockKind::Table(index) => Block { kind: BlockKind::Table(index + tables), ..block },
        _ => block.at(Place::Flow),
    }));
    let moved = |hidden: Hidden| Hidden { after_blocks: hidden.after_blocks + blocks, ..hidden };
    message.hidden.extend(part.hidden.into_iter().map(moved));
    message.tables.extend(part.tables);
    message.metadata.extend(part.metadata);
    message.members.extend(part.members);
}

/// Sets aside the lines of the body's other versions that say something which the shown one does not.
fn set_aside_differences(shown: &mut Document, others: &[Document]) {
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
