//! Where sentences end.

use std::ops::Range;

use super::language::Language;
use super::terms;

/// Text that runs on longer than this is cut at a pause, so that a quote stays readable.
const MAX_BYTES: usize = 1200;

/// Single letters and dotted forms such as "e.g." are recognised without a list.
const ABBREVIATIONS: &str = "abs adm al approx apr art aug ave bd bspw bzw ca capt cf ch chap cit co \
    col corp dec dept dott dr dra ed eds eq eqs esp est etc evtl ext feb ff fig figs fr ft gen ggf gov hon \
    hr ibid inc incl inkl jan jr jul jun kap lt ltd messrs mio mlle mme mr mrd mrs ms mt no nos nov nr \
    oct para pp pres prof ref refs rep resp rev sec sect sen sep sept sgt sig sp spp sr sra st subsp \
    suppl tab tel usw ver vgl viz vol vols vs \
    акад англ вв гг греч др им коп лат млн млрд напр обл ок пп пр проф ред рис руб св см ст стр табл тыс ул";

/// The sentences of `text`, trimmed. A line break always ends one.
pub(super) fn split(text: &str, language: Language) -> Vec<Range<usize>> {
    let mut sentences = Vec::new();
    let mut start = 0;
    for (index, mark) in text.char_indices() {
        if index < start {
            continue;
        }
        let after_mark = index + mark.len_utf8();
        let end = match mark {
            '\n' => after_mark,
            '。' | '！' | '？' | '｡' => after_mark + closers(from(text, after_mark)),
            '.' | '!' | '?' | '…' | '؟' | '۔' | '।' | '։' | '።' => {
                let end = after_mark + closers(from(text, after_mark));
                let before = text.get(start..index).unwrap_or_default();
                if !ends_sentence(before, mark, from(text, end), language) {
                    continue;
                }
                end
            }
            _ => continue,
        };
        push(text, start..end, &mut sentences);
        start = end;
    }
    push(text, start..text.len(), &mut sentences);
    sentences
}

fn from(text: &str, start: usize) -> &str {
    text.get(start..).unwrap_or_default()
}

/// The length of what belongs to the sentence before it: closing marks, and notes such as `[12]`.
fn closers(text: &str) -> usize {
    let mut rest = text.trim_start_matches(['"', '\'', ')', '”', '’', '»', '」', '』', '）']);
    while let Some(note) = rest.strip_prefix('[')
        && let Some(length) = note.bytes().take(24).position(|byte| byte == b']')
    {
        rest = from(note, length + 1);
    }
    text.len() - rest.len()
}

fn ends_sentence(before: &str, mark: char, after: &str, language: Language) -> bool {
    if !after.starts_with(char::is_whitespace) {
        return false;
    }
    let after = after.trim_start();
    let next: String =
        after.chars().take(20).take_while(|letter| letter.is_alphanumeric()).collect();
    // "mRNA" and "p53" can open a sentence.
    let in_lower_case = !next.is_empty() && next.chars().all(char::is_lowercase);
    // Some people write no capitals at all.
    let runs_on = in_lower_case
        && (is_abbreviation(last_word(before)) || before.contains(char::is_uppercase));
    if runs_on || after.starts_with([',', ';', ':', '.', ')']) {
        return false;
    }
    if mark != '.' {
        return true;
    }
    let last = last_word(before);
    let is_number = last.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    if is_number && last.len() <= 8 && before.trim_start().len() == last.len() {
        return false;
    }
    let is_ordinal = is_number && (1..=2).contains(&last.len()) && language.has_dotted_ordinals();
    if is_ordinal || is_abbreviation(last) {
        // "in the U.S. The rest" ends one all the same, and "J. A. Smith" does not.
        let is_initial = from(after, next.len()).starts_with('.');
        let next = terms::words(&next);
        return !is_initial && next.first().is_some_and(|word| language.is_stop_word(word));
    }
    true
}

fn last_word(text: &str) -> &str {
    let mut words = text.rsplit(|letter: char| letter.is_whitespace() || "([«\"“".contains(letter));
    words.next().unwrap_or_default()
}

fn is_abbreviation(word: &str) -> bool {
    let is_short = |part: &str, most| {
        (1..=most).contains(&part.chars().count()) && part.chars().all(char::is_alphabetic)
    };
    if is_short(word, 1) || word.contains('.') && word.split('.').all(|part| is_short(part, 2)) {
        return true;
    }
    // "MS" and "CO" are acronyms.
    let is_acronym = word.chars().skip(1).any(char::is_uppercase);
    is_short(word, 6) && !is_acronym && {
        let word = word.to_lowercase();
        ABBREVIATIONS.split(' ').any(|known| known == word)
    }
}

fn push(text: &str, range: Range<usize>, sentences: &mut Vec<Range<usize>>) {
    let mut rest = text.get(range.clone()).unwrap_or_default().trim_end();
    let end = range.start + rest.len();
    loop {
        rest = rest.trim_start();
        let head = rest.get(..rest.floor_char_boundary(MAX_BYTES)).unwrap_or(rest);
        let pause = |mark: &str| {
            head.rfind(mark).filter(|at| *at > MAX_BYTES / 3).map(|at| at + mark.trim_end().len())
        };
        let pause = || ["; ", "；", ", ", "，", "、", " "].into_iter().find_map(pause);
        let length = if head.len() < rest.len() { pause() } else { None }.unwrap_or(head.len());
        if length == 0 {
            return;
        }
        let start = end - rest.len();
        sentences.push(start..start + length);
        rest = from(rest, length);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn sentences(text: &str, language: Language) -> Vec<&str> {
        split(text, language).into_iter().map(|range| text.get(range).unwrap()).collect()
    }

    #[test]
    fn sentences_end_where_a_reader_would_end_them() {
        for (code, marked) in [
            ("eng", "Dr. Okafor paid $3.50 on Jan. 5. |She left (see Fig. 2). |Why?"),
            ("eng", "It sold in the U.S. |The U.S. Army bought it, e.g. Model 4."),
            (
                "eng",
                "J. A. Smith et al. (2019) agree.[4] |mRNA is short-lived. |\"Stop!\" he said.",
            ),
            ("eng", "2.1. Scope of example.com\n|E. coli has MS. |Cells die."),
            ("eng", "meet at five. |bring keys, e.g. the spare."),
            ("deu", "Am 3. Mai kam z. B. Dr. Berg. |Er blieb."),
            ("rus", "В 1990 г. А. С. Попов получил 5 млн руб. за дом. |Он уехал."),
            ("jpn", "九時に開きます。|「いつ？」|十時です"),
        ] {
            let expected: Vec<_> = marked.split('|').map(str::trim).collect();
            assert_eq!(sentences(&marked.replace('|', ""), Language::from_code(code)), expected);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 200,
            rng_seed: RngSeed::Fixed(2),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn nothing_but_white_space_is_lost(text in "([aB3é語 ]{0,900}[.。\n?\\[\\])]{0,2}){0,6}") {
            let parts = sentences(&text, Language::ENGLISH);
            prop_assert!(parts.iter().all(|part| !part.is_empty() && part.len() <= MAX_BYTES));
            let squeeze = |text: &str| text.split_whitespace().collect::<String>();
            prop_assert_eq!(squeeze(&parts.concat()), squeeze(&text));
        }
    }
}
