//! What the signs and spaces between two words say about the second.

use std::ops::{BitOr, BitOrAssign, Range};

use unicode_normalization::char::decompose_compatible;

/// A set of facts about the place just before a word.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Marks(pub(crate) u16);

impl Marks {
    /// A clause may start here.
    pub(crate) const START: Self = Self(1);
    /// A sentence starts here, if only because a new line or cell does.
    pub(crate) const SENTENCE: Self = Self(1 << 1);
    /// This is no word but the full stop after one.
    pub(crate) const STOP: Self = Self(1 << 2);
    pub(crate) const COLON: Self = Self(1 << 3);
    pub(crate) const QUOTE: Self = Self(1 << 4);
    /// After an opening bracket or a heading's `#`.
    pub(crate) const OPEN: Self = Self(1 << 5);
    pub(crate) const CLOSE: Self = Self(1 << 6);
    /// After a row of signs, such as `=====` or `!!!`.
    pub(crate) const BANNER: Self = Self(1 << 7);
    pub(crate) const QUESTION: Self = Self(1 << 8);
    /// The word is all capitals.
    pub(crate) const SHOUT: Self = Self(1 << 9);
    /// A capital follows a small word with no sign between, as where text was dropped into a sentence.
    pub(crate) const INTRUDES: Self = Self(1 << 10);
    /// The word is the address of an image.
    pub(crate) const IMAGE: Self = Self(1 << 11);
    /// The word is an address with a blank to fill in.
    pub(crate) const BLANK: Self = Self(1 << 12);
    pub(crate) const COMMA: Self = Self(1 << 13);

    /// What rules call them.
    pub(crate) const NAMED: [(&str, Self); 14] = [
        ("start", Self::START),
        ("sentence", Self::SENTENCE),
        ("stop", Self::STOP),
        ("colon", Self::COLON),
        ("quote", Self::QUOTE),
        ("open", Self::OPEN),
        ("close", Self::CLOSE),
        ("banner", Self::BANNER),
        ("question", Self::QUESTION),
        ("shout", Self::SHOUT),
        ("intrudes", Self::INTRUDES),
        ("image", Self::IMAGE),
        ("blank", Self::BLANK),
        ("comma", Self::COMMA),
    ];

    pub(crate) fn has(self, any: Self) -> bool {
        self.0 & any.0 != 0
    }

    pub(crate) fn index(self) -> usize {
        self.0.trailing_zeros() as usize
    }
}

impl BitOr for Marks {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Marks {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

/// What a gap needs to know of the word on either side.
#[derive(Clone, Copy, Default)]
pub(crate) struct Shape {
    pub(crate) letters: usize,
    pub(crate) is_small: bool,
    pub(crate) is_capital: bool,
}

/// The signs and spaces between two words.
#[derive(Clone, Default)]
pub(crate) struct Gap {
    /// What holds for the next word.
    pub(crate) marks: Marks,
    /// What holds for the full stop, if there is one.
    pub(crate) stop: Option<Marks>,
    /// If a sentence ends here, the bytes that belong neither to it nor to the next.
    pub(crate) between: Option<Range<usize>>,
}

impl Gap {
    /// Reads the gap `signs`, which starts at byte `offset`.
    pub(crate) fn read(signs: &str, offset: usize, before: Shape, after: Shape) -> Self {
        let mut gap = Self::default();
        if signs == " " && after.letters > 0 {
            if before.is_small && after.is_capital {
                gap.marks = Marks::START | Marks::INTRUDES;
            }
            return gap;
        }
        let seen = Signs::read(signs);
        gap.marks = seen.marks;
        let is_last = after.letters == 0;
        let is_abbreviation = before.letters <= 3 && !after.is_capital || before.letters == 1;
        let stop = seen.stop.clone().filter(|_| {
            let runs_on = after.is_small
                && (is_abbreviation || seen.marks.has(Marks::QUOTE) && !signs.contains(','));
            is_last || seen.lines.is_some() || !runs_on
        });
        // "end.Next" has lost its space, but "file.txt" and "3.5" never had one.
        let is_glued = signs == "." && before.is_small && before.letters > 2 && after.is_capital;
        let between = stop.clone().or(is_glued.then_some(1..1));
        if between.is_some() || seen.is_item || is_last {
            gap.stop = Some(seen.marks);
        }
        let is_wrapped = after.is_small && !seen.is_item && !signs.contains('\t');
        let line = seen.lines.clone().filter(|_| gap.stop.is_some() || !is_wrapped);
        // In `"key": "value"`, the value is a text of its own.
        let is_value = matches!(signs, "\": \"" | "': '" | "\":\"" | "': \"" | ".', '" | ".\", \"");
        let between = line
            .or(between)
            .or(is_value.then_some(0..signs.len()))
            .or(is_last.then_some(signs.len()..signs.len()));
        if let Some(between) = between {
            gap.between = Some(offset + between.start..offset + between.end);
            // A small word in the next cell carries the sentence on, though a cut may end before it.
            let carries_on = after.is_small && gap.stop.is_none() && !is_value;
            gap.marks |= if carries_on { Marks::START } else { Marks::START | Marks::SENTENCE };
        } else if seen.line_ends > 1 || seen.stop.is_some() || (before.is_small && after.is_capital)
        {
            gap.marks |= Marks::START;
        }
        gap
    }
}

#[derive(Default)]
struct Signs {
    marks: Marks,
    /// The white space after a full stop and its closing quotes.
    stop: Option<Range<usize>>,
    /// From the first line break or tab to the last.
    lines: Option<Range<usize>>,
    line_ends: usize,
    /// A bullet follows a line break.
    is_item: bool,
}

impl Signs {
    fn read(signs: &str) -> Self {
        let mut seen = Self::default();
        let (mut is_ending, mut is_spaced, mut row) = (false, false, 0);
        for (at, original) in signs.char_indices() {
            let mut sign = original;
            if !sign.is_ascii() {
                decompose_compatible(original, |plain| sign = plain);
            }
            let end = at + original.len_utf8();
            let is_closing = matches!(sign, '"' | '\'' | '”' | '’' | '»' | ')' | ']' | '*' | '`');
            if is_ending && (sign.is_whitespace() || sign == ',') && seen.stop.is_none() {
                seen.stop = Some(at..end);
            }
            is_ending = matches!(sign, '.' | '!' | '?' | '。') || (is_ending && is_closing);
            is_spaced |= sign.is_whitespace();
            let is_drawn = "=-+*#~!<>|/\\_%&$@^:[]{}".contains(sign);
            row = if is_drawn { row + 1 } else { 0 };
            if row >= 3 {
                seen.marks |= Marks::BANNER | Marks::START;
            }
            seen.is_item |= seen.lines.is_some() && matches!(sign, '-' | '•' | '*');
            seen.marks |= match sign {
                '\n' | '\r' | '\t' | '\u{c}' | '\u{2028}' | '\u{2029}' => {
                    seen.lines = Some(seen.lines.map_or(at, |lines| lines.start)..end);
                    seen.line_ends += usize::from(sign != '\r');
                    continue;
                }
                ':' => Marks::COLON | Marks::START,
                ',' => Marks::COMMA | Marks::START,
                '?' => Marks::QUESTION,
                '"' | '\'' | '“' | '”' | '„' | '‘' | '’' | '«' | '»' | '`' => {
                    Marks::QUOTE | Marks::START
                }
                '[' | '<' | '{' | '#' | '(' | '【' => Marks::OPEN | Marks::START,
                ']' | '>' | '}' | ')' | '】' => Marks::CLOSE | Marks::START,
                ';' | '—' | '–' | '|' | '•' | '=' => Marks::START,
                '-' | '*' | '/' | '%' if is_spaced => Marks::START,
                _ => continue,
            };
        }
        seen
    }
}
