//! Mailboxes in the mbox format.

use rayon::prelude::*;

use super::mime::as_sent;
use crate::format::FileType;
use crate::shape::Shape;
use crate::{Context, Document, Format, Member, ReadError, format, member};

pub(crate) const MBOX: FileType = FileType {
    name: "a mailbox",
    extensions: "mbox mbx",
    media_types: "application/mbox",
    shapes: &[Shape::Text],
    is_data: false,
    read,
};

fn read(bytes: &[u8], context: &Context<'_>) -> Result<Document, ReadError> {
    let bytes = as_sent(bytes);
    let bytes = bytes.trim_ascii_start();
    if !bytes.starts_with(b"From ") {
        return Err(ReadError::Misnamed {
            named: "a mailbox".into(),
            found: "text that does not start with a message".into(),
        });
    }
    let later = memchr::memmem::find_iter(bytes, b"\nFrom ").map(|at| at + 1);
    let later = later.filter(|at| bytes.get(*at..).is_some_and(starts_message));
    let edges: Vec<usize> = [0].into_iter().chain(later).chain([bytes.len()]).collect();
    let members: Vec<Member> = (edges.par_windows(2).enumerate())
        .map(|(index, edges)| {
            let message = if let [start, end] = *edges { bytes.get(start..end) } else { None };
            let name = format!("message {}.eml", index + 1);
            member::read(&name, context, |inner| {
                format::read(&name, &unquoted(message.unwrap_or_default()), inner)
            })
        })
        .collect();
    Ok(Document { members, ..Document::new(Format::Mailbox) })
}

/// Not every writer quotes a sentence that starts with "From", so a header must follow.
fn starts_message(rest: &[u8]) -> bool {
    let mut lines = rest.split(|byte| *byte == b'\n');
    let first_word = lines.nth(1).and_then(|line| line.split(|byte| *byte == b' ').next());
    first_word.is_some_and(|word| {
        word.iter().skip(1).any(|byte| *byte == b':') && !word.starts_with(b"http")
    })
}

/// The message without its "From " line, and without the `>` put before any line like it.
fn unquoted(message: &[u8]) -> Vec<u8> {
    let mut plain = Vec::with_capacity(message.len());
    for line in message.split_inclusive(|byte| *byte == b'\n').skip(1) {
        let quoted = line
            .strip_prefix(b">")
            .filter(|rest| rest.iter().skip_while(|b| **b == b'>').take(5).eq(b"From "));
        plain.extend_from_slice(quoted.unwrap_or(line));
    }
    plain
}
