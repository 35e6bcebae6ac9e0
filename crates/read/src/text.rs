//! Plain text.

use crate::decode::decode;
use crate::{Block, BlockKind, Context, Document, Format, ReadError};

pub(crate) fn read(bytes: &[u8], _context: &Context<'_>) -> Result<Document, ReadError> {
    let mut document = Document::new(Format::Text);
    for paragraph in decode(bytes).replace("\r\n", "\n").split("\n\n") {
        document.push_block(Block::new(BlockKind::Paragraph, paragraph.trim()));
    }
    Ok(document)
}
