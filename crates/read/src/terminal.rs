//! A program's output, as a terminal or a notebook shows it.

use crate::colour::Rgb;
use crate::{Block, BlockKind, Document, Hidden, HiddenReason, Place};

#[derive(Clone, Copy, PartialEq)]
enum Colour {
    /// One of the sixteen that each program chooses for itself, so that it shows on the page.
    Named(u8),
    Exact(Rgb),
}

#[derive(Default)]
struct Pen {
    ink: Option<Colour>,
    ground: Option<Colour>,
    conceals: bool,
}

/// What is overwritten, rubbed out or coloured like its background is set aside.
pub(crate) fn read_text(output: &str) -> Document {
    let (mut pen, mut legible, mut faint) = (Pen::default(), String::new(), String::new());
    for (index, part) in output.split("\x1b[").enumerate() {
        let (codes, text) = match part.find(|c: char| c.is_ascii_alphabetic()) {
            Some(end) if index > 0 => part.split_at(end + 1),
            _ => ("", part),
        };
        codes.strip_suffix('m').into_iter().for_each(|codes| pen.set(codes));
        if pen.is_legible() { &mut legible } else { &mut faint }.push_str(text);
    }
    let (mut seen, mut covered) = (String::new(), String::new());
    for line in legible.lines().map(|line| line.trim_end_matches('\r')) {
        let (earlier, last) = line.rsplit_once('\r').unwrap_or(("", line));
        let (start, mut rubbed_out) = (seen.len(), Vec::new());
        for letter in last.chars() {
            match letter {
                '\u{8}' if seen.len() > start => rubbed_out.extend(seen.pop()),
                letter => seen.push(letter),
            }
        }
        seen.push('\n');
        covered.extend(earlier.split('\r').flat_map(|version| [version, "\n"]));
        covered.extend(rubbed_out.into_iter().rev());
        covered.truncate(covered.trim_end().len());
        covered.push('\n');
    }
    let mut document = Document::default();
    document.push_block(Block::new(BlockKind::Code, seen.trim_end().trim_start_matches('\n')));
    for (text, reason) in [(covered, HiddenReason::Covered), (faint, HiddenReason::LowContrast)] {
        document.push_hidden(Hidden::new(text.trim(), reason, Place::Flow));
    }
    document
}

impl Pen {
    /// Applies the numbers of an ECMA-48 graphic rendition.
    fn set(&mut self, codes: &str) {
        let mut codes = codes.split([';', ':']).map(|code| code.parse::<u8>().unwrap_or(0));
        while let Some(code) = codes.next() {
            match code {
                0 => *self = Self::default(),
                8 | 28 => self.conceals = code == 8,
                30..=37 | 90..=97 => self.ink = Some(Colour::Named(code % 10 + code / 90 * 8)),
                40..=47 | 100..=107 => {
                    self.ground = Some(Colour::Named(code % 10 + code / 100 * 8))
                }
                38 => self.ink = Colour::extended(&mut codes),
                48 => self.ground = Colour::extended(&mut codes),
                39 => self.ink = None,
                49 => self.ground = None,
                _ => {}
            }
        }
    }

    fn is_legible(&self) -> bool {
        let ink = self.ink.unwrap_or(Colour::Exact(Rgb::BLACK));
        !self.conceals
            && match (ink, self.ground.unwrap_or(Colour::Exact(Rgb::WHITE))) {
                (Colour::Exact(ink), Colour::Exact(ground)) => ink.legible_on(ground),
                (ink, ground) => ink != ground,
            }
    }
}

impl Colour {
    /// Red, green and blue, or one of 256: the named ones, a cube of six a side, and greys.
    fn extended(codes: &mut impl Iterator<Item = u8>) -> Option<Self> {
        let channels = match (codes.next()?, codes.next()?) {
            (2, red) => [red, codes.next()?, codes.next()?],
            (_, named @ ..16) => return Some(Self::Named(named)),
            (_, grey @ 232..) => [(grey - 232) * 10 + 8; 3],
            (_, cube) => {
                [36, 6, 1].map(|step| (cube - 16) / step % 6).map(|it| it * 40 + it.min(1) * 55)
            }
        };
        Some(Self::Exact(Rgb::from_bytes(channels)))
    }
}
