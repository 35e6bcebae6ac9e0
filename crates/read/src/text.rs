//! Plain text and source code, placed by line.

use crate::decode::{decode, with_plain_line_ends};
use crate::format::FileType;
use crate::shape::Shape;
use crate::{Block, BlockKind, Context, Document, Format, Place, ReadError};

/// A block that has grown this long ends at the next line break that is meant, so that its line
/// number stays near its text.
const FULL_BLOCK_BYTES: usize = 1500;

/// The widths, in characters, at which editors and mail programs wrap.
const WRAP_WIDTHS: std::ops::RangeInclusive<usize> = 30..=132;

/// How far short of the longest line a wrapped one may end, beyond what its next word explains.
const RAGGEDNESS: usize = 12;

pub(crate) const TEXT: FileType = FileType {
    name: "text",
    extensions: "txt text log rst adoc org srt vtt ics vcf",
    media_types: "text/plain text/calendar",
    shapes: &[Shape::Text],
    is_data: false,
    read,
};

fn read(bytes: &[u8], _context: &Context<'_>) -> Result<Document, ReadError> {
    Ok(read_text(&decode(bytes)))
}

pub(crate) fn read_text(text: &str) -> Document {
    let mut document = Document::new(Format::Text);
    for_each_paragraph(text, |first_line, lines| {
        if let [title, rule] = lines
            && let Some(level) = underline_level(rule)
        {
            let heading = Block::new(BlockKind::Heading(level), title.trim());
            return document.push_block(heading.at(Place::Line(first_line)));
        }
        let width = lines.iter().map(|line| line.chars().count()).max().unwrap_or(0);
        let wraps = |line: &str, next: &str| only_wraps(line, next, width);
        push_lines(&mut document, BlockKind::Paragraph, first_line, lines, wraps);
    });
    document
}

pub(crate) const CODE: FileType = FileType {
    name: "source code",
    extensions: "rs py pyi js mjs cjs jsx ts tsx c h cc cpp cxx hpp cs java kt kts scala go rb \
        php swift m pl lua r jl dart ex exs erl hs ml clj zig sh bash zsh ps1 bat sql css scss \
        vue svelte xml yaml yml toml ini cfg conf properties gradle cmake tf proto graphql tex \
        diff patch",
    media_types: "",
    shapes: &[Shape::Text],
    is_data: false,
    read: read_code,
};

/// An editor shows all of a source file, its comments included.
fn read_code(bytes: &[u8], _context: &Context<'_>) -> Result<Document, ReadError> {
    let mut document = Document::new(Format::Code);
    for_each_paragraph(&decode(bytes), |first_line, lines| {
        push_lines(&mut document, BlockKind::Code, first_line, lines, |_, _| false);
    });
    Ok(document)
}

/// Gives each run of lines that are not blank, with the number of its first.
fn for_each_paragraph(text: &str, mut take: impl FnMut(u32, &[&str])) {
    let text = with_plain_line_ends(text);
    let mut lines = Vec::new();
    for (line, number) in text.split('\n').map(str::trim_end).chain([""]).zip(1..) {
        if !line.is_empty() {
            lines.push(line);
        } else if !lines.is_empty() {
            take(number - lines.len() as u32, &lines);
            lines.clear();
        }
    }
}

fn push_lines(
    document: &mut Document,
    kind: BlockKind,
    first_line: u32,
    lines: &[&str],
    wraps: impl Fn(&str, &str) -> bool,
) {
    let (mut text, mut start, mut joined) = (String::new(), first_line, false);
    for (index, line) in lines.iter().enumerate() {
        let indent_matters = kind == BlockKind::Code || !joined && !text.is_empty();
        text.push_str(if indent_matters { line } else { line.trim_start() });
        let next = lines.get(index + 1);
        joined = next.is_some_and(|next| wraps(line, next));
        let full =
            if joined && !line.ends_with('.') { 8 * FULL_BLOCK_BYTES } else { FULL_BLOCK_BYTES };
        if next.is_none() || text.len() >= full {
            document.push_block(Block::new(kind, std::mem::take(&mut text)).at(Place::Line(start)));
            start = first_line + index as u32 + 1;
        } else if !joined {
            text.push('\n');
        } else if !ends_inside_word(line) {
            text.push(' ');
        }
    }
}

/// Whether `line` ends only because the next word did not fit in `width`.
fn only_wraps(line: &str, next: &str, width: usize) -> bool {
    let (start, next) = (line.trim_start(), next.trim_start());
    let word = next.split(' ').next().unwrap_or_default();
    let is_bullet = matches!(word, "-" | "*" | "+" | "•" | "–")
        || word.len() <= 4
            && word.ends_with(['.', ')'])
            && word.starts_with(|c: char| c.is_ascii_digit());
    let is_lettered = |line: &str| line.starts_with(char::is_alphabetic);
    let has_columns = |line: &str| line.contains('\t') || line.contains("   ");
    // Log records and labelled values start alike, and are lines of their own.
    let are_records =
        !is_lettered(start) && !is_lettered(next) || word.ends_with(':') && start.contains(": ");
    WRAP_WIDTHS.contains(&width)
        && !(is_bullet || are_records || next.starts_with(['>', '|', '=', '#']))
        && line.chars().count() + word.chars().count() + RAGGEDNESS >= width
        && (start.contains(' ') || ends_inside_word(line))
        && !(has_columns(start) || has_columns(next))
}

/// After a hyphen, or in a script that puts no spaces between words.
fn ends_inside_word(line: &str) -> bool {
    let unspaced = |c| matches!(c, '\u{3000}'..='\u{9fff}' | '\u{ff00}'..='\u{ff9f}');
    line.ends_with(unspaced)
        || line.strip_suffix('-').is_some_and(|l| l.ends_with(char::is_alphabetic))
}

fn underline_level(rule: &str) -> Option<u8> {
    let is_all = |sign: &char| rule.len() >= 3 && rule.chars().all(|c| c == *sign);
    ['=', '-', '~'].iter().zip(1..).find(|(sign, _)| is_all(sign)).map(|(_, level)| level)
}
