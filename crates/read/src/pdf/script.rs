//! What writing systems ask of a reader: their direction, their spaces and their accents.

use unicode_bidi::{Level, ParagraphBidiInfo};

pub fn is_right_to_left(letter: char) -> bool {
    matches!(letter, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}')
}

/// Chinese and Japanese, which put no space between words or at the end of a line.
pub fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{2e80}'..='\u{312f}' | '\u{3190}'..='\u{9fff}' | '\u{f900}'..='\u{faff}'
        | '\u{fe10}'..='\u{fe4f}' | '\u{ff00}'..='\u{ff9f}' | '\u{20000}'..='\u{3ffff}')
}

/// Whether most of the letters are read from the right.
pub fn runs_right_to_left<'t>(texts: impl IntoIterator<Item = &'t str>) -> bool {
    let vote =
        |letter| if is_right_to_left(letter) { 1 } else { -i64::from(letter.is_alphabetic()) };
    texts.into_iter().filter_map(|text| text.chars().next()).map(vote).sum::<i64>() > 0
}

/// The reading order of texts that stand from left to right, each of which runs one way.
pub fn reading_order(texts: &[&str], right_to_left: bool) -> Vec<usize> {
    let lead = |text: &&str| {
        let letter = text.chars().find(|letter| letter.is_alphabetic());
        let digit = || text.chars().find(|letter| letter.is_numeric());
        letter.or_else(digit).or(text.chars().next()).unwrap_or(' ')
    };
    // Reordering undoes itself, given the text as it is met from the side where reading starts.
    let mut leads: Vec<(usize, char)> = texts.iter().map(lead).enumerate().collect();
    if right_to_left {
        leads.reverse();
    }
    let line: String = leads.iter().map(|(_, lead)| lead).collect();
    let base = if right_to_left { Level::rtl() } else { Level::ltr() };
    let levels = ParagraphBidiInfo::new(&line, Some(base)).reordered_levels_per_char(0..line.len());
    let mut order = ParagraphBidiInfo::reorder_visual(&levels);
    if right_to_left {
        order.reverse();
    }
    order.into_iter().filter_map(|index| Some(leads.get(index)?.0)).collect()
}

/// The combining form of an accent that is drawn as a glyph of its own, as TeX draws them.
pub fn combining(accent: &str) -> Option<char> {
    Some(match accent {
        "`" => '\u{300}',
        "´" => '\u{301}',
        "ˆ" => '\u{302}',
        "˜" => '\u{303}',
        "¯" => '\u{304}',
        "˘" => '\u{306}',
        "˙" => '\u{307}',
        "¨" => '\u{308}',
        "˚" => '\u{30a}',
        "˝" => '\u{30b}',
        "ˇ" => '\u{30c}',
        "¸" => '\u{327}',
        "˛" => '\u{328}',
        _ => return None,
    })
}
