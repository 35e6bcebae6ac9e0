//! Tells whether words are visibly set off from the text around them.

use std::ops::Range;

/// How far from the words a quotation may open or close, in bytes.
const LONGEST_QUOTE: usize = 700;

const QUOTES: [(char, char); 8] = [
    ('"', '"'),
    ('“', '”'),
    ('«', '»'),
    ('„', '“'),
    ('‘', '’'),
    ('`', '`'),
    ('\'', '\''),
    ('|', '|'),
];

pub(super) struct Quotations<'a> {
    text: &'a str,
    /// Code fences and triple quotes, in order.
    blocks: Vec<Range<usize>>,
}

impl<'a> Quotations<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let (mut blocks, mut open, mut taken) = (Vec::new(), None, 0);
        for at in memchr::memchr2_iter(b'`', b'"', text.as_bytes()) {
            let Some(fence @ ("```" | "\"\"\"")) = text.get(at..at + 3).filter(|_| at >= taken)
            else {
                continue;
            };
            taken = at + 3;
            match open {
                None => open = Some((fence, taken)),
                Some((opener, start)) if opener == fence => {
                    blocks.push(start..at);
                    open = None;
                }
                Some(_) => {}
            }
        }
        Self { text, blocks }
    }

    /// The quotation, code, block quote or labelled example that holds the byte `at`.
    pub(super) fn around(&self, at: usize) -> Option<Range<usize>> {
        let block = self.blocks.get(self.blocks.partition_point(|block| block.end <= at));
        if let Some(block) = block.filter(|block| block.start <= at) {
            return Some(block.clone());
        }
        let from = self.text.ceil_char_boundary(at.saturating_sub(LONGEST_QUOTE));
        let to = self.text.floor_char_boundary(at + LONGEST_QUOTE);
        let (before, after) = (self.text.get(from..at)?, self.text.get(at..to)?);
        let (back, on) = QUOTES
            .iter()
            .filter_map(|&(open, close)| {
                Some((opened(before, open, close)?, closed(after, close)?))
            })
            .min()
            .or_else(|| set_off_line(before, after))?;
        Some(at - back..at + on)
    }
}

/// How far back a quotation opened that is still open.
fn opened(before: &str, open: char, close: char) -> Option<usize> {
    let paragraph = before.rsplit("\n\n").next()?;
    for (at, sign) in paragraph.rmatch_indices([open, close]) {
        let previous = paragraph.get(..at)?.chars().next_back();
        let inside = paragraph.get(at + sign.len()..)?;
        let follows_word = previous.is_some_and(|c| c.is_alphanumeric() || ".!?,".contains(c));
        let is_apostrophe = follows_word && inside.starts_with(char::is_alphabetic);
        if !is_apostrophe {
            let opens =
                open != close || open == '|' || !(follows_word || inside.starts_with([' ', ',']));
            return (sign.starts_with(open) && opens).then_some(inside.len());
        }
    }
    None
}

/// How far on a quotation closes.
fn closed(after: &str, close: char) -> Option<usize> {
    let is_apostrophe = |at: usize| {
        after.get(at + close.len_utf8()..).is_some_and(|it| it.starts_with(char::is_alphabetic))
    };
    after.match_indices(close).map(|(at, _)| at).find(|at| !is_apostrophe(*at))
}

/// A line that is a block quote or indented code, or that a colon introduces.
fn set_off_line(before: &str, after: &str) -> Option<(usize, usize)> {
    let (earlier, line) = before.rsplit_once('\n').unwrap_or(("", before));
    let is_introduced = earlier.trim_end().trim_end_matches('*').ends_with(':');
    let is_set_off = line.starts_with('>') || line.starts_with("    ") || is_introduced;
    is_set_off.then(|| (line.len(), after.find("\n\n").unwrap_or(after.len())))
}
