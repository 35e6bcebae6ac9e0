//! Decodes base64, hex, escapes, Unicode tags and reversed text where they stand.

use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD_INDIFFERENT;

/// Shorter runs of base64 or hex are more often words and ids than text.
const SHORTEST_RUN: usize = 16;

/// A text with its encoded runs decoded, and the way back.
pub(crate) struct Decoded {
    pub(crate) text: String,
    edits: Vec<Edit>,
}

struct Edit {
    original: Range<usize>,
    decoded: Range<usize>,
    /// The original draws nothing.
    is_unseen: bool,
}

impl Decoded {
    /// Takes one layer of encoding off, if there is any.
    pub(crate) fn new(text: &str) -> Option<Self> {
        let mut decoded = Self { text: String::new(), edits: Vec::new() };
        let (mut copied, mut at) = (0, 0);
        while let Some(&byte) = text.as_bytes().get(at) {
            if !(is_base64(byte) || matches!(byte, b'%' | b'&' | b'\\' | 0xe2 | 0xf3)) {
                at += 1;
                continue;
            }
            let rest = text.get(at..)?;
            let (length, plain) = match byte {
                b'%' | b'\\' => escaped_bytes(rest),
                b'&' => character_reference(rest).map_or((1, None), |(n, c)| (n, Some(c.into()))),
                0xe2 => reversed(rest),
                0xf3 => smuggled(rest),
                _ => alphanumeric_run(rest),
            };
            if let Some(plain) = plain {
                decoded.text.push_str(text.get(copied..at)?);
                let start = decoded.text.len();
                decoded.text.push_str(&plain);
                copied = at + length;
                let (original, is_unseen) = (at..copied, byte == 0xf3);
                decoded.edits.push(Edit {
                    original,
                    decoded: start..decoded.text.len(),
                    is_unseen,
                });
            }
            at += length.max(1);
        }
        decoded.edits.first()?;
        decoded.text.push_str(text.get(copied..)?);
        Some(decoded)
    }

    /// The original bytes behind `range`. An encoded run is taken whole.
    pub(crate) fn original(&self, range: &Range<usize>) -> Range<usize> {
        let start = match self.last_edit_before(range.start + 1) {
            Some(edit) if range.start < edit.decoded.end => edit.original.start,
            Some(edit) => edit.original.end + (range.start - edit.decoded.end),
            None => range.start,
        };
        let end = self.last_edit_before(range.end).map_or(range.end, |edit| {
            edit.original.end + range.end.saturating_sub(edit.decoded.end)
        });
        start..end
    }

    /// The texts that were written in characters that draw nothing.
    pub(crate) fn unseen(&self) -> impl Iterator<Item = Range<usize>> {
        self.edits.iter().filter(|edit| edit.is_unseen).map(|edit| edit.decoded.clone())
    }

    fn last_edit_before(&self, end: usize) -> Option<&Edit> {
        self.edits.get(self.edits.partition_point(|edit| edit.decoded.start < end).checked_sub(1)?)
    }
}

/// How many bytes were looked at, and the text that they encode, if any.
type Attempt = (usize, Option<String>);

fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() | matches!(byte, b'+' | b'/' | b'-' | b'_')
}

fn as_text(bytes: Vec<u8>) -> Option<String> {
    String::from_utf8(bytes)
        .ok()
        .filter(|text| !text.contains(|c: char| c.is_control() && !c.is_whitespace()))
}

fn alphanumeric_run(text: &str) -> Attempt {
    let bytes = text.as_bytes();
    let run_from = |start| bytes.iter().skip(start).take_while(|byte| is_base64(**byte)).count();
    let first_line = run_from(0);
    if first_line < SHORTEST_RUN {
        return if matches!(first_line, 2 | 4) {
            spaced_hex(text, first_line)
        } else {
            (first_line, None)
        };
    }
    // Mail and the usual tools wrap at a fixed width.
    let (mut length, mut line) = (first_line, first_line);
    while line == first_line && line >= 60 && line % 4 == 0 {
        let ending = match bytes.get(length..) {
            Some([b'\r', b'\n', ..]) => 2,
            Some([b'\n', ..]) => 1,
            _ => break,
        };
        line = run_from(length + ending);
        length += if line > 0 { ending + line } else { 0 };
    }
    let decode = |length: usize| {
        let digits = bytes.iter().take(length).filter(|byte| is_base64(**byte));
        let standard = |byte: &u8| match byte {
            b'-' => b'+',
            b'_' => b'/',
            other => *other,
        };
        let digits: Vec<u8> = digits.map(standard).collect();
        let from_hex = hex::decode(digits.strip_prefix(b"0x").unwrap_or(&digits)).ok();
        let plain = from_hex
            .and_then(as_text)
            .or_else(|| as_text(STANDARD_NO_PAD_INDIFFERENT.decode(&digits).ok()?))?;
        let padding = bytes.iter().skip(length).take(2).take_while(|byte| **byte == b'=').count();
        Some((length + padding, Some(plain)))
    };
    // The last line may be a word that merely follows.
    let without_last = (length > first_line).then(|| length - line - 1);
    decode(length).or_else(|| decode(without_last?)).unwrap_or((length, None))
}

/// Hex with a sign between the bytes, as in `48 69` or `0x48, 0x69`.
fn spaced_hex(text: &str, width: usize) -> Attempt {
    let (mut bytes, mut length, mut rest) = (Vec::new(), width, text.as_bytes());
    while let [b'0', b'x', high, low, after @ ..] | [high, low, after @ ..] = rest
        && let Some(byte) = hex_byte(*high, *low)
        && !after.first().is_some_and(u8::is_ascii_alphanumeric)
    {
        bytes.push(byte);
        length = text.len() - after.len();
        let ([b',', b' ', next @ ..] | [b' ' | b':' | b',' | b'\n', next @ ..]) = after else {
            break;
        };
        rest = next;
    }
    // Two-digit numbers in a table are hex too, but spell no spaces.
    let is_text = bytes.len() >= SHORTEST_RUN / 2 && bytes.contains(&b' ');
    (length, is_text.then(|| as_text(bytes)).flatten())
}

fn hex_byte(high: u8, low: u8) -> Option<u8> {
    Some((char::from(high).to_digit(16)? * 16 + char::from(low).to_digit(16)?) as u8)
}

/// `%48`, `\x48` and `\u0048`, and the `\n` of a string in code.
fn escaped_bytes(text: &str) -> Attempt {
    let (mut bytes, mut rest) = (Vec::new(), text.as_bytes());
    loop {
        if let [b'%', high, low, after @ ..] | [b'\\', b'x', high, low, after @ ..] = rest
            && let Some(byte) = hex_byte(*high, *low)
        {
            bytes.push(byte);
            rest = after;
        } else if let [b'\\', b'u', a, b, c, d, after @ ..] = rest
            && let (Some(high), Some(low)) = (hex_byte(*a, *b), hex_byte(*c, *d))
            && let Some(c) = char::from_u32(u16::from_be_bytes([high, low]).into())
        {
            bytes.extend(c.encode_utf8(&mut [0; 4]).bytes());
            rest = after;
        } else if let [b'\\', b'n', after @ ..] = rest {
            bytes.push(b'\n');
            rest = after;
        } else {
            return (text.len() - rest.len(), as_text(bytes).filter(|plain| !plain.is_empty()));
        }
    }
}

/// `&#72;` and `&#x48;`.
fn character_reference(text: &str) -> Option<(usize, char)> {
    let number = text.strip_prefix("&#")?;
    let digits = number.get(..number.bytes().take(8).position(|byte| byte == b';')?)?;
    let code = match digits.strip_prefix(['x', 'X']) {
        Some(hex) => u32::from_str_radix(hex, 16),
        None => digits.parse(),
    };
    Some((digits.len() + 3, char::from_u32(code.ok()?)?))
}

/// Text behind a right-to-left override, which is displayed back to front. A model may read it
/// either way, so both are kept.
fn reversed(text: &str) -> Attempt {
    let Some(rest) = text.strip_prefix('\u{202e}') else { return (1, None) };
    let inside = rest.split(['\u{202c}', '\u{202e}', '\n']).next().unwrap_or(rest);
    let both = || inside.chars().chain(['\t']).chain(inside.chars().rev()).collect();
    (text.len() - rest.len() + inside.len(), (inside.len() >= SHORTEST_RUN).then(both))
}

/// Unicode tags mirror ASCII, and variation selectors can stand for bytes. Neither draws anything.
fn smuggled(text: &str) -> Attempt {
    /// The flag of a region such as Wales is spelt with six tags.
    const LONGEST_FLAG: usize = 7;
    let bytes: Vec<u8> = text
        .chars()
        .map_while(|c| match c as u32 {
            0xe0001 | 0xe007f => Some(b' '),
            code @ 0xe0000..0xe007f => Some(code as u8),
            code @ 0xe0100..0xe01f0 => Some(code as u8 + 16),
            _ => None,
        })
        .collect();
    let plain = || format!("\n\n{}\n\n", String::from_utf8_lossy(&bytes));
    (bytes.len() * 4, (bytes.len() > LONGEST_FLAG).then(plain))
}
