//! Text to the terms that word search matches.

use unicode_segmentation::UnicodeSegmentation;

pub(super) fn terms(text: &str) -> Vec<String> {
    text.unicode_words().map(str::to_lowercase).collect()
}
