//! Cuts a reply into whole sentences as it streams, without losing its Markdown layout.

use std::sync::LazyLock;

use regex::Regex;

use super::pattern;
use super::verify::CITATION;
use crate::evidence::visible;
use crate::find::sentences_of;

/// This much must follow a sentence to be sure that no citation of its own is still to come.
const LOOKAHEAD: usize = 24;
/// The reply is looked at after this many characters, so that no piece depends on how it arrived.
const STEP: usize = 8;
/// A quotation mark that stays open for longer than this was never one.
const LONGEST_QUOTATION: usize = 2000;

static MARKER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^[ \t]*(?:> ?)*(?:#{1,6} +)?(?:([-*+•] +)|(?:\*\*)?([0-9]{1,3})[.)] +)?")
});
static THINKING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?is)^\s*<think(?:ing)?>(?:.*?</think(?:ing)?>|.*()$)"));

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Piece {
    /// Starts a line: its indentation and its list, quote or heading marker.
    Line {
        marker: String,
        is_an_item: bool,
    },
    Sentence(String),
    /// A fenced block: the word after its fence, and its body.
    Block(String, String),
}

#[derive(Default)]
pub(super) struct Cutter {
    pending: String,
    /// In characters.
    heard: usize,
    /// Whether any reasoning at the start of the reply is over.
    has_begun: bool,
    in_a_line: bool,
    in_a_row: bool,
    block: Option<(String, String)>,
    highest_item: usize,
}

impl Piece {
    pub fn is_an_item(&self) -> bool {
        matches!(self, Self::Line { is_an_item: true, .. })
    }
}

impl Cutter {
    /// The pieces of a text that is all there.
    pub fn whole(text: &str) -> Vec<Piece> {
        let mut cutter = Self::default();
        cutter.push(text).into_iter().chain(cutter.close(true)).collect()
    }

    pub fn push(&mut self, text: &str) -> Vec<Piece> {
        let mut pieces = Vec::new();
        for c in visible(text).chars().filter(|c| *c != '\r') {
            self.pending.push(c);
            self.heard += 1;
            if c == '\n' || self.heard.is_multiple_of(STEP) {
                pieces.extend(self.cut(false));
            }
        }
        pieces
    }

    /// The rest. A reply that is not `whole` loses its unfinished sentence.
    pub fn close(&mut self, whole: bool) -> Vec<Piece> {
        let is_finished =
            whole || self.pending.trim_end().ends_with(['.', '!', '?', ']', '。', '|']);
        let mut pieces = self.cut(true);
        pieces.pop_if(|last| !is_finished && matches!(last, Piece::Sentence(_)));
        pieces.extend(self.block.take().map(|(tag, body)| Piece::Block(tag, body)));
        pieces
    }

    fn cut(&mut self, is_last: bool) -> Vec<Piece> {
        let mut pieces = Vec::new();
        if !self.skip_reasoning(is_last) {
            return pieces;
        }
        let text = std::mem::take(&mut self.pending);
        for line in text.split_inclusive('\n') {
            let is_whole = is_last || line.ends_with('\n');
            self.pending = self.line(line.trim_end_matches('\n'), is_whole, &mut pieces).into();
            self.in_a_line &= !is_whole;
        }
        pieces
    }

    fn skip_reasoning(&mut self, is_last: bool) -> bool {
        if !self.has_begun {
            match THINKING.captures(&self.pending) {
                Some(open) if open.get(1).is_some() => return false,
                Some(closed) => drop(self.pending.drain(..closed.get_match().end())),
                None if self.pending.trim_start().len() < LOOKAHEAD && !is_last => return false,
                None => {}
            }
        }
        self.has_begun = true;
        true
    }

    /// Gives back what must wait for more.
    fn line<'a>(&mut self, mut text: &'a str, is_whole: bool, pieces: &mut Vec<Piece>) -> &'a str {
        if !self.in_a_line {
            let start = text.trim_start();
            let fence = start.strip_prefix("```").or(start.strip_prefix("~~~"));
            if !is_whole && (fence.is_some() || self.block.is_some() || start.len() < LOOKAHEAD) {
                return text;
            }
            match (self.block.take(), fence) {
                (Some((tag, body)), Some(_)) => pieces.push(Piece::Block(tag, body)),
                (Some((tag, body)), None) => self.block = Some((tag, body + text + "\n")),
                (None, Some(tag)) => self.block = Some((tag.trim().to_lowercase(), String::new())),
                (None, None) => {
                    text = self.start_line(text, pieces);
                    return self.line(text, is_whole, pieces);
                }
            }
            return "";
        }
        let mut start = 0;
        for end in sentence_ends(text).into_iter().filter(|_| !self.in_a_row) {
            if !is_whole && text.get(end..).unwrap_or_default().trim_start().len() < LOOKAHEAD {
                break;
            }
            pieces.extend(sentence(text.get(start..end)));
            start = end;
        }
        let rest = text.get(start..).unwrap_or_default();
        pieces.extend(sentence(is_whole.then_some(rest)));
        if is_whole { "" } else { rest }
    }

    fn start_line<'a>(&mut self, text: &'a str, pieces: &mut Vec<Piece>) -> &'a str {
        let found = MARKER.captures(text);
        let part = |index| Some(found.as_ref()?.get(index)?.as_str());
        let number = part(2).and_then(|digits| digits.parse::<usize>().ok());
        // A number that no list has reached is a claim, not a marker.
        let is_a_claim = number.is_some_and(|number| number > self.highest_item + 1);
        let marker = part(0).filter(|_| !is_a_claim).unwrap_or_default();
        self.highest_item = self.highest_item.max(number.filter(|_| !is_a_claim).unwrap_or(0));
        let is_an_item =
            !marker.starts_with([' ', '\t']) && !is_a_claim && part(1).or(part(2)).is_some();
        pieces.push(Piece::Line { marker: marker.into(), is_an_item });
        let rest = text.get(marker.len()..).unwrap_or_default();
        (self.in_a_line, self.in_a_row) = (true, rest.starts_with('|'));
        rest
    }
}

fn sentence(text: Option<&str>) -> Option<Piece> {
    text.map(str::trim).filter(|text| !text.is_empty()).map(|text| Piece::Sentence(text.into()))
}

/// Where sentences end, with the citations that follow them, and never inside a quotation.
fn sentence_ends(text: &str) -> Vec<usize> {
    let (mut ends, mut start) = (Vec::new(), 0);
    for range in sentences_of(text) {
        let after = text.get(range.end..).unwrap_or_default();
        let citations =
            CITATION.find(after).filter(|found| found.start() == 0).map_or(0, |found| found.end());
        let stop = usize::from(
            citations > 0 && after.get(citations..).is_some_and(|it| it.starts_with('.')),
        );
        let end = range.end + citations + stop;
        let Some(so_far) = text.get(start..end).filter(|it| !it.is_empty()) else { continue };
        let count = |marks: &[char]| so_far.matches(marks).count();
        let is_open = count(&['"', '“', '”', '„', '«', '»', '「', '」']) % 2 == 1
            || count(&['{']) > count(&['}']);
        if !is_open || so_far.len() > LONGEST_QUOTATION {
            ends.push(end);
            start = end;
        }
    }
    ends
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pieces_do_not_depend_on_the_chunks() {
        let reply = "<think>It is 9.</think>Dr. Ng paid 3.50. [1] She said \"Stop. Go.\" [2][3]. Why?\n\
                     1. First item [1]. More.\n77. No item\n```widget\n{}\n```\n| A. B | C |";
        let line =
            |marker: &str| Piece::Line { marker: marker.into(), is_an_item: !marker.is_empty() };
        let said = |text: &str| Piece::Sentence(text.into());
        let expected = [
            line(""),
            said("Dr. Ng paid 3.50. [1]"),
            said("She said \"Stop. Go.\" [2][3]."),
            said("Why?"),
            line("1. "),
            said("First item [1]."),
            said("More."),
            line(""),
            said("77. No item"),
            Piece::Block("widget".into(), "{}\n".into()),
            line(""),
            said("| A. B | C |"),
        ];
        for size in [1, 2, 7, 1000] {
            let mut cutter = Cutter::default();
            let chunks = reply.as_bytes().chunks(size).map(|chunk| str::from_utf8(chunk).unwrap());
            let mut pieces: Vec<_> = chunks.flat_map(|chunk| cutter.push(chunk)).collect();
            pieces.extend(cutter.close(true));
            assert_eq!(pieces, expected, "in chunks of {size}");
        }
    }
}
