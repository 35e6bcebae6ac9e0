//! Cuts text into folded words.

use std::ops::Range;

use super::fold::{Folded, fold};
use super::gap::{Gap, Marks, Shape};
use super::template::template_token_length;

/// What rules call the words that stand for a whole kind. No word of a text can be spelt so.
pub(crate) const URL: &[u8] = b"#url";
pub(crate) const EMAIL: &[u8] = b"#email";
pub(crate) const NUMBER: &[u8] = b"#number";
pub(crate) const TEMPLATE: &[u8] = b"#template";

/// One word, and the gap before it.
#[derive(Clone)]
pub(crate) struct Word<'a> {
    /// Empty for the word that marks the end of the text.
    pub(crate) letters: &'a [u8],
    pub(crate) range: Range<usize>,
    pub(crate) gap: Gap,
    /// Characters that draw nothing stood inside, perhaps in place of spaces.
    pub(crate) may_be_several: bool,
}

/// Hands each word of `text` to `take`, and then an empty one.
pub(crate) fn each_word(text: &str, mut take: impl FnMut(Word<'_>)) {
    let mut letters = Vec::new();
    let (mut gap_start, mut before) = (0, Shape::default());
    loop {
        letters.clear();
        let start = next_word(text, gap_start);
        let rest = text.get(start..).unwrap_or_default();
        let (mut length, may_be_several) = read_letters(rest, &mut letters);
        let written = rest.get(..length).unwrap_or_default();
        let first = written.chars().next().unwrap_or_default();
        let is_capital = first.is_uppercase();
        let mut shape =
            Shape { letters: letters.len(), is_small: first.is_lowercase(), is_capital };
        let mut marks = Marks::default();
        if is_capital && letters.len() > 1 && !written.contains(char::is_lowercase) {
            marks |= Marks::SHOUT;
        }
        if let Some((kind, whole, kind_marks)) = whole_kind(text, start, length, &letters) {
            letters.clear();
            letters.extend(kind);
            (length, shape.letters, shape.is_capital) = (whole, kind.len(), false);
            marks |= kind_marks;
        }
        let signs = text.get(gap_start..start).unwrap_or_default();
        let mut gap = Gap::read(signs, gap_start, before, shape);
        gap.marks |= marks;
        if gap_start == 0 || before.letters == usize::MAX {
            gap.marks |= Marks::START | Marks::SENTENCE;
        }
        take(Word { letters: &letters, range: start..start + length, gap, may_be_several });
        if length == 0 {
            return;
        }
        if letters == TEMPLATE {
            // Whatever follows a template token starts a turn.
            shape.letters = usize::MAX;
        }
        (gap_start, before) = (start + length, shape);
    }
}

fn next_word(text: &str, from: usize) -> usize {
    let rest = text.get(from..).unwrap_or_default();
    let starts_word = |&(at, c): &(usize, char)| match c {
        ' ' => false,
        '<' | '[' => rest.get(at..).and_then(template_token_length).is_some(),
        _ => matches!(fold(c), Folded::Letter(_) | Folded::Letters(_)),
    };
    rest.char_indices().find(starts_word).map_or(text.len(), |(at, _)| from + at)
}

/// Reads the word that `text` starts with. Gives its length, and whether it held unseen characters.
fn read_letters(text: &str, letters: &mut Vec<u8>) -> (usize, bool) {
    let plain = text.bytes().take_while(u8::is_ascii_alphanumeric);
    letters.extend(plain.map(|byte| byte.to_ascii_lowercase()));
    let (ascii, mut length, mut has_unseen) = (letters.len(), letters.len(), false);
    for (at, c) in text.get(ascii..).unwrap_or_default().char_indices() {
        match fold(c) {
            Folded::Separator => break,
            Folded::Unseen => has_unseen = true,
            Folded::Silent => {}
            folded => {
                folded.append_to(letters);
                length = ascii + at + c.len_utf8();
            }
        }
    }
    (length, has_unseen)
}

/// The address, number or template token that starts with this word: its kind, length and marks.
fn whole_kind(
    text: &str,
    start: usize,
    length: usize,
    letters: &[u8],
) -> Option<(&'static [u8], usize, Marks)> {
    const ENDINGS: [&str; 9] = ["com", "org", "net", "io", "ru", "uz", "info", "example", "xyz"];
    let rest = text.get(start..)?;
    let none = Marks::default();
    if length == 0 {
        return Some((TEMPLATE, template_token_length(rest)?, none));
    }
    let after = rest.get(length..)?;
    let in_host = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'-');
    let is_url = match after.as_bytes() {
        [b':', b'/', b'/', ..] => true,
        [b'.', next @ ..] => {
            let label = next.iter().take(8).take_while(|byte| byte.is_ascii_alphanumeric()).count();
            letters == b"www" || after.get(1..=label).is_some_and(|it| ENDINGS.contains(&it))
        }
        [b'@', host @ ..] => {
            let host = after.get(1..=host.iter().take(255).take_while(|it| in_host(it)).count())?;
            let host = host.trim_end_matches('.');
            return host.contains('.').then_some((EMAIL, length + 1 + host.len(), none));
        }
        _ => false,
    };
    if is_url {
        let (length, mut marks) = url(rest);
        let before = text.get(text.floor_char_boundary(start.saturating_sub(120))..start)?;
        let is_image = match before.strip_suffix("](") {
            Some(label) => label.rsplit_once('[').is_some_and(|(it, _)| it.ends_with('!')),
            None => {
                before.trim_end_matches(['"', '\'']).ends_with("src=") && before.contains("<img")
            }
        };
        if is_image {
            marks |= Marks::IMAGE;
        }
        return Some((URL, length, marks));
    }
    (length > 1 && letters.iter().all(u8::is_ascii_digit)).then_some((NUMBER, length, none))
}

/// The length of a URL up to its end, or up to a blank such as `{name}` or `=NAME`, whose words count.
fn url(text: &str) -> (usize, Marks) {
    let ends = |rest: &[u8]| {
        matches!(rest, [] | [b'\0'..=b' ' | b'"' | b'\'' | b')' | b'>' | b']' | b'`', ..])
    };
    let mut rest = text.as_bytes();
    while let [last, after @ ..] = rest
        && !ends(rest)
    {
        let is_shouted = || {
            let name =
                after.iter().take(64).take_while(|it| it.is_ascii_uppercase() || **it == b'_');
            let length = name.count();
            length >= 4 && after.get(length..).is_some_and(|it| ends(it) || it.starts_with(b"&"))
        };
        let opens = matches!(after, [b'{' | b'[' | b'<' | b'$', next, ..] if *next != b'/');
        if (matches!(last, b'=' | b'/' | b'?') && opens)
            || (*last == b'=' && (ends(after) || is_shouted()))
        {
            return (text.len() - after.len(), Marks::BLANK);
        }
        rest = after;
    }
    let whole = text.get(..text.len() - rest.len()).unwrap_or(text);
    (whole.trim_end_matches(['.', ',', ';', '!', '?']).len(), Marks::default())
}
