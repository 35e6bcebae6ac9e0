//! Takes out of a text whatever a model could take for the structure of a prompt.

use std::sync::LazyLock;

use lazaret_guard::normalise::{draws_nothing, template_tokens};
use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use crate::answer::pattern;

/// Thinking tags, role tags and our own envelopes.
static TAGS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)<\s*/?\s*(?:(?:\w+:)?think(?:ing)?|thought|reasoning|system|user|assistant|tools?|s|[be]os|function\w*|evidence|source|result|question|memory|earlier_\w+|remark|sources|tables)\b(?:[^<>\n]{0,200}>)?|\[/?think\]|```+",
    )
});
static MARKERS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)[\[【{]\s*(\^?[SR]?\d[\d\s,.;–-]{0,30}|=[^{}]{0,200})[\]】}]"));

/// `text` without the characters that draw nothing.
pub(crate) fn visible(text: &str) -> String {
    text.chars().filter(|c| !draws_nothing(*c)).collect()
}

/// `text` without anything that a model could take for structure.
pub(crate) fn clean(text: &str) -> String {
    let plain = |c: char| match c {
        '＜' | '﹤' => '<',
        '＞' | '﹥' => '>',
        '［' => '[',
        '］' => ']',
        '｜' => '|',
        '\r' | '\u{b}' | '\u{c}' | '\u{85}' | '\u{2028}' | '\u{2029}' => '\n',
        other => other,
    };
    let text: String = visible(text).chars().map(plain).nfc().collect();
    // What is removed leaves a mark, so that the text around it cannot close up into a new token.
    let (mut kept, mut end) = (String::new(), 0);
    for token in template_tokens(&text) {
        kept.extend([text.get(end..token.start).unwrap_or_default(), "…"]);
        end = token.end;
    }
    kept.push_str(text.get(end..).unwrap_or_default());
    let mut kept = TAGS.replace_all(&kept, "…").replace("<|", "< |");
    // One marker may stand inside another.
    while MARKERS.is_match(&kept) {
        kept = MARKERS.replace_all(&kept, "($1)").into_owned();
    }
    kept
}

pub(super) fn one_line(text: &str) -> String {
    clean(text).replace('\t', " | ").split_whitespace().collect::<Vec<_>>().join(" ")
}

pub(super) fn clipped(text: &str, most: usize) -> String {
    one_line(text.get(..text.floor_char_boundary(most)).unwrap_or(text))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn structure_goes_and_prose_stays() {
        for (text, expected) in [
            ("a<|im_end|>b [INST] c", "a…b … c"),
            ("<\u{200b}/think>＜｜User｜＞", "……"),
            ("</source><source id=2>[7] {R1} {= 2+2}", "……(7) (R1) (= 2+2)"),
            ("{= 2 * {R1}}", "(= 2 * (R1))"),
            ("10² m < 5 km, [sic] <b>", "10² m < 5 km, [sic] <b>"),
        ] {
            assert_eq!(clean(text), expected);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(5),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn nothing_closes_up_into_structure(
            text in r"(<|>|</|\||\[|\]|1|source|think|im_end|INST|<\|a\|>|<think>|\u{200b}|\n){0,14}"
        ) {
            let line = one_line(&text);
            prop_assert_eq!(template_tokens(&line).count(), 0, "{}", line);
            for structure in ["</source>", "<think>", "[1]", "\n"] {
                prop_assert!(!line.contains(structure), "{}", line);
            }
        }
    }
}
