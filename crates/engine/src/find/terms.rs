//! Text as the words that search matches.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Longer runs of letters are data, such as base64, and their start tells them apart.
const MAX_WORD_CHARS: usize = 40;
/// Stands for a decimal mark, whether that was a point or a comma.
const DECIMAL_MARK: char = '·';

/// Calls `found` with each word of `text`, without case or accents.
///
/// Scripts that are written without spaces give each pair of neighbouring characters.
pub(super) fn each_word(text: &str, mut found: impl FnMut(&str)) {
    let folded = fold(text);
    let mut word = String::new();
    let mut unspaced_before = None;
    for (index, letter) in folded.char_indices() {
        let rest = folded.get(index + letter.len_utf8()..).unwrap_or_default();
        if is_unspaced(letter) {
            finish(&mut word, &mut found);
            if let Some(before) = unspaced_before {
                found(&String::from_iter([before, letter]));
            }
            // One ideograph is often a whole word.
            if is_ideograph(letter) || unspaced_before.is_none() && !rest.starts_with(is_unspaced) {
                found(letter.encode_utf8(&mut [0; 4]));
            }
            unspaced_before = Some(letter);
            continue;
        }
        unspaced_before = None;
        let digits_after = || rest.bytes().take(5).take_while(u8::is_ascii_digit).count();
        let after_digit = word.ends_with(|last: char| last.is_ascii_digit());
        match letter {
            ',' if after_digit && digits_after() == 3 => {}
            ',' | '.' if after_digit && digits_after() > 0 => word.push(DECIMAL_MARK),
            // "FY2024" holds a year.
            '1' | '2' if !after_digit && !word.ends_with(DECIMAL_MARK) && digits_after() == 3 => {
                finish(&mut word, &mut found);
                word.push(letter);
            }
            _ if letter.is_alphanumeric() || !letter.is_ascii() && is_combining_mark(letter) => {
                word.push(letter);
            }
            _ => finish(&mut word, &mut found),
        }
    }
    finish(&mut word, &mut found);
}

/// The words of `text`, as [`each_word`] finds them.
pub(super) fn words(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    each_word(text, |word| words.push(word.to_owned()));
    words
}

fn finish(word: &mut String, found: &mut impl FnMut(&str)) {
    if word.len() > MAX_WORD_CHARS {
        *word = word.chars().take(MAX_WORD_CHARS).collect();
    }
    if !word.is_empty() {
        found(word);
        word.clear();
    }
}

fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    // Most text is mostly ASCII, which needs none of Unicode's tables.
    for run in text.split_inclusive(' ') {
        if run.is_ascii() {
            folded.extend(run.chars().map(|letter| letter.to_ascii_lowercase()));
            continue;
        }
        let mut base = ' ';
        let letters = run.nfkd().flat_map(char::to_lowercase).filter(|&letter| {
            // Russian й is a letter of its own, and its stemmer needs it.
            let keep = !is_optional_mark(letter) || (base, letter) == ('и', '\u{306}');
            base = letter;
            keep
        });
        for letter in letters.nfc() {
            match letter {
                'ß' => folded.push_str("ss"),
                'æ' => folded.push_str("ae"),
                'œ' => folded.push_str("oe"),
                'ø' => folded.push('o'),
                'ł' => folded.push('l'),
                'đ' => folded.push('d'),
                'ı' => folded.push('i'),
                'ς' => folded.push('σ'),
                _ => folded.push(letter),
            }
        }
    }
    folded
}

/// Accents, the vowel marks of Hebrew and Arabic, and joiners: people leave them out in a search.
fn is_optional_mark(letter: char) -> bool {
    matches!(letter, '\u{AD}' | '\u{300}'..='\u{36F}' | '\u{591}'..='\u{5BD}' | '\u{5BF}'..='\u{5C7}'
        | '\u{640}' | '\u{64B}'..='\u{65F}' | '\u{200C}' | '\u{200D}' | '\u{2060}')
}

fn is_ideograph(letter: char) -> bool {
    matches!(letter, '々' | '\u{3400}'..='\u{9FFF}' | '\u{20000}'..='\u{3FFFF}')
}

/// Chinese, Japanese, Thai, Lao, Burmese and Khmer, and Korean, which joins its particles on.
pub(super) fn is_unspaced(letter: char) -> bool {
    is_ideograph(letter)
        || matches!(letter, '\u{E01}'..='\u{EFF}' | '\u{1000}'..='\u{103F}' | '\u{1780}'..='\u{17D3}'
            | '\u{3041}'..='\u{30FA}' | 'ー' | '\u{AC00}'..='\u{D7A3}')
}

#[cfg(test)]
mod tests {
    use super::words;

    #[test]
    fn words_lose_case_and_accents_and_keep_numbers_whole() {
        for (text, expected) in [
            ("Crème BRÛLÉE, Straße's ﬁne", "creme brulee strasse s fine"),
            ("Ёлки и ЙОД", "елки и йод"),
            ("1,250.50 or 3,5 in FY2024. H1N1", "1250·50 or 3·5 in fy 2024 h1n1"),
            ("0.1234 and 12,345,678", "0·1234 and 12345678"),
            ("東京タワー", "東 東京 京 京タ タワ ワー"),
            ("ＡＢＣ１２年", "abc12 年"),
            ("\"a\" OR b*", "a or b"),
        ] {
            assert_eq!(words(text).join(" "), expected);
        }
    }
}
