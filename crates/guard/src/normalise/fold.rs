//! Folds letters that look alike to the same byte, whatever their case, accents, form or script.

use std::sync::LazyLock;

use unicode_normalization::char::{decompose_compatible, is_combining_mark};

use super::draws_nothing;

/// Stands for a letter that resembles no Latin or Cyrillic one.
const FOREIGN: u8 = 0xff;

/// Pairs of a letter and what it passes for, where Unicode's table of confusables is silent or would
/// tell a capital from its small letter.
const LOOK_ALIKES: &str = "аaвbеeкkмmнhоoрpсcтtуyхxіiѕsјjэeқkҳxғгһhӏlεeηnκkτtυuχxωwμuβb\
    ᴀaʙbᴄcᴅdᴇeꜰfɢgʜhɪiᴊjᴋkʟlᴍmɴnᴏoᴘpǫqʀrꜱsᴛtᴜuᴠvᴡwʏyᴢz";

/// A character's part in a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Folded {
    /// One letter or digit.
    Letter(u8),
    /// Up to three, padded with zeros, as a ligature has.
    Letters([u8; 3]),
    /// An accent or apostrophe, which leaves the word as it is.
    Silent,
    /// A character that draws nothing, which may or may not stand for a space.
    Unseen,
    /// No part of a word.
    Separator,
}

/// Folds one character.
pub(crate) fn fold(c: char) -> Folded {
    static CYRILLIC: LazyLock<Vec<Folded>> =
        LazyLock::new(|| ('\u{400}'..'\u{4c0}').map(fold_slowly).collect());
    match c {
        'a'..='z' | '0'..='9' => Folded::Letter(c as u8),
        'A'..='Z' => Folded::Letter(c.to_ascii_lowercase() as u8),
        '\'' | '`' | '‘' | '’' | 'ʻ' | 'ʼ' => Folded::Silent,
        ' '..='~' | '\n' | '\u{2010}'..='\u{2027}' => Folded::Separator,
        '\u{400}'..'\u{4c0}' => {
            CYRILLIC.get(c as usize - 0x400).copied().unwrap_or(Folded::Separator)
        }
        // Chinese and Japanese put no space around a foreign word.
        '\u{3000}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' => Folded::Separator,
        '\u{ac00}'..='\u{d7a3}' => Folded::Letter(FOREIGN),
        _ => fold_slowly(c),
    }
}

/// The letters of a word, folded.
pub(crate) fn fold_word(word: &str) -> Vec<u8> {
    let mut letters = Vec::with_capacity(word.len());
    for c in word.chars() {
        fold(c).append_to(&mut letters);
    }
    letters
}

impl Folded {
    pub(crate) fn append_to(self, letters: &mut Vec<u8>) {
        match self {
            Self::Letter(letter) => letters.push(letter),
            Self::Letters(several) => letters.extend(several.into_iter().filter(|it| *it != 0)),
            Self::Silent | Self::Unseen | Self::Separator => {}
        }
    }
}

fn fold_slowly(c: char) -> Folded {
    if draws_nothing(c) {
        return Folded::Unseen;
    }
    if is_combining_mark(c) {
        return Folded::Silent;
    }
    // Squared and flag letters have no decomposition.
    if let Some(index) = (c as u32).checked_sub(0x1f150).filter(|index| *index < 0x40) {
        return Folded::Letter(b'a' + (index % 0x20) as u8);
    }
    if ('\u{1f1e6}'..='\u{1f1ff}').contains(&c) {
        return Folded::Letter(b'a' + (c as u32 - 0x1f1e6) as u8);
    }
    let (mut letters, mut count) = ([0; 3], 0);
    decompose_compatible(c, |part| {
        if part.is_alphanumeric()
            && !is_combining_mark(part)
            && let Some(slot) = letters.get_mut(count)
        {
            *slot = plain_letter(part);
            count += 1;
        }
    });
    match (count, letters) {
        (0, _) => Folded::Separator,
        (1, [letter, ..]) => Folded::Letter(letter),
        _ => Folded::Letters(letters),
    }
}

fn plain_letter(c: char) -> u8 {
    static PAIRS: LazyLock<foldhash::HashMap<char, char>> = LazyLock::new(|| {
        LOOK_ALIKES.chars().step_by(2).zip(LOOK_ALIKES.chars().skip(1).step_by(2)).collect()
    });
    let small = c.to_lowercase().next().unwrap_or(c);
    let is_cyrillic = ('\u{400}'..'\u{4c0}').contains(&c);
    // A Greek capital passes for another letter than its small form does.
    let key = if is_cyrillic || c.is_ascii() { small } else { c };
    match PAIRS.get(&key).copied().unwrap_or(key) {
        plain @ '\0'..='\x7f' => plain as u8,
        plain @ 'а'..='я' => (plain as u32 - 'а' as u32) as u8 + 0x80,
        _ => {
            let mut bytes = [0; 4];
            match unicode_security::skeleton(c.encode_utf8(&mut bytes)).next() {
                // The table folds a capital I to a small l.
                Some('l') if c.is_uppercase() => b'i',
                Some(plain) if plain.is_ascii_alphanumeric() => plain.to_ascii_lowercase() as u8,
                _ => FOREIGN,
            }
        }
    }
}
