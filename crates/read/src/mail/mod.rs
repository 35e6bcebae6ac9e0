//! Mail, as a client shows it: a few headers, one version of the body, and attachments.

pub(crate) mod mailbox;
pub(crate) mod mime;
pub(crate) mod outlook;
mod rtf;

use crate::{Block, BlockKind, Document, Format};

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
