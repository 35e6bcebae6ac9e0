//! Compares wording: what a sentence shares with a source, and whether a quotation stands in it.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use super::lexicon::among;
use crate::answer::pattern;

const COMMON: &str = "the and for are was were that this with from has have had not but its will can \
    which what when how who does they their there also than это что как для при или der die das und les des los";
const STEM: usize = 5;

static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"\p{Han}|[\p{L}\p{N}--\p{Han}]+"));
static QUOTATION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?:^|[^\d])"([^"]+)(?:"|$)|[„“]([^“”]+)(?:[“”]|$)|«([^»]+)(?:»|$)|[「『]([^」』]+)|(?:^|[\s(:])['‘](\S.*?)['’](?:$|[^\p{L}])"#,
    )
});

fn words(text: &str) -> Vec<String> {
    let text = text.nfkc().collect::<String>().to_lowercase();
    WORD.find_iter(&text).map(|word| word.as_str().to_owned()).collect()
}

/// The starts of a text's content words.
#[derive(Default)]
pub(crate) struct Words(HashSet<String>);

impl Words {
    pub fn of(text: &str) -> Self {
        let content = words(text).into_iter().filter(|word| {
            word.len() >= 3 && !among(COMMON, word) && !word.starts_with(char::is_numeric)
        });
        Self(content.map(|word| word.trim_end_matches('s').chars().take(STEM).collect()).collect())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn shared_with(&self, other: &Self) -> usize {
        self.0.intersection(&other.0).count()
    }
}

/// The words alone, with a space at each end, so that only whole words match.
pub(super) fn spelled(text: &str) -> String {
    format!(" {} ", words(text).join(" "))
}

/// The [`spelled`] runs of words that `text` puts in quotation marks.
pub(super) fn quotations(text: &str, is_a_block_quote: bool) -> Vec<String> {
    let marked =
        QUOTATION.captures_iter(text).filter_map(|found| found.iter().skip(1).flatten().next());
    let quoted = marked.map(|words| words.as_str()).chain(is_a_block_quote.then_some(text));
    let runs = quoted.flat_map(|words| words.split("...")).flat_map(|words| words.split('…'));
    runs.map(spelled).filter(|run| !run.trim().is_empty()).collect()
}
