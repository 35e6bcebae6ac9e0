//! Counts tokens without the provider's tokeniser.

/// A little more than most tokenisers spend on `text`.
pub fn estimate_tokens(text: &str) -> usize {
    let hundredths = |c: char| match c {
        'a'..='z' | ' ' => 25,
        'A'..='Z' => 50,
        // Many tokenisers give each digit a token of its own.
        '\0'..='\x7f' => 90,
        '\u{80}'..='\u{7ff}' => 50,
        _ => 120,
    };
    text.chars().map(hundredths).sum::<usize>().div_ceil(100)
}
