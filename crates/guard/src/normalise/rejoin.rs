//! Puts together words that were spelt letter by letter, or run together.

use std::ops::Range;

use super::gap::{Gap, Marks};
use super::words::{Word, each_word};

/// No word that matters is longer, as far as rules compare it.
pub(crate) const LONGEST_WORD: usize = 16;

/// Bounds the memory that one run of single letters takes.
const LONGEST_RUN: usize = 4096;

/// As [`each_word`], with `i g n o r e` and `1gn0r3` as the word that they spell. `knows` tells the
/// words that matter, which decides where to part letters that have no spaces left between words.
pub(crate) fn each_joined_word(
    text: &str,
    knows: impl Fn(&[u8]) -> bool,
    mut take: impl FnMut(Word<'_>),
) {
    let mut run: Vec<Letter> = Vec::new();
    each_word(text, |word| {
        let is_parted =
            word.gap.stop.is_some() && !matches!(word.letters, [_] if is_dotted(text, &run, &word));
        if !run.is_empty() && (word.letters.len() != 1 || is_parted || run.len() == LONGEST_RUN) {
            join(text, &run, &knows, &mut take);
            run.clear();
        }
        match word.letters {
            [letter] => run.push(Letter { letter: *letter, range: word.range, gap: word.gap }),
            letters if word.may_be_several && !knows(letters) => part(word, &knows, &mut take),
            // A short word with a digit, such as `a1`, is a name.
            [first, _, _, ..] if *first != b'#' && word.letters.iter().any(u8::is_ascii_digit) => {
                let readings = [b'i', b'l'].map(|one| without_digits(word.letters, one));
                let known = readings.iter().find(|reading| !knows(word.letters) && knows(reading));
                take(Word { letters: known.map_or(word.letters, Vec::as_slice), ..word });
            }
            _ => take(word),
        }
    });
}

struct Letter {
    letter: u8,
    range: Range<usize>,
    gap: Gap,
}

/// Whether a full stop stands between two letters as in `I. G. N.`, and so ends no sentence.
fn is_dotted(text: &str, run: &[Letter], word: &Word<'_>) -> bool {
    run.last().is_some_and(|last| text.get(last.range.end..word.range.start) == Some(". "))
        && run
            .first()
            .zip(run.get(1))
            .is_none_or(|(a, b)| text.get(a.range.end..b.range.start) == Some(". "))
}

fn without_digits(letters: &[u8], one: u8) -> Vec<u8> {
    let letter = |byte: &u8| match byte {
        b'0' => b'o',
        b'1' => one,
        b'3' => b'e',
        b'4' => b'a',
        b'5' => b's',
        b'7' => b't',
        other => *other,
    };
    letters.iter().map(letter).collect()
}

fn join(
    text: &str,
    run: &[Letter],
    knows: &impl Fn(&[u8]) -> bool,
    take: &mut impl FnMut(Word<'_>),
) {
    if let [Letter { letter, range, gap }] = run {
        return take(Word {
            letters: &[*letter],
            range: range.clone(),
            gap: gap.clone(),
            may_be_several: false,
        });
    }
    let signs = |a: &Letter, b: &Letter| text.get(a.range.end..b.range.start).unwrap_or_default();
    // What stands between the letters of a word is the shortest gap, and of those the commonest.
    let gaps = || run.iter().zip(run.iter().skip(1)).map(|(a, b)| signs(a, b));
    let inner = gaps().min_by_key(|gap| (gap.len(), *gap == " ")).unwrap_or_default();
    let is_inner = |a: &Letter, b: &Letter| {
        let gap = signs(a, b);
        let around = gap.split_once(['\'', '‘', '’', 'ʻ', 'ʼ']);
        gap == inner || around == Some((inner, inner)) || around == Some(("", inner))
    };
    let has_spaces = run.chunk_by(is_inner).nth(2).is_some();
    for group in run.chunk_by(is_inner) {
        let (Some(first), Some(last)) = (group.first(), group.last()) else { continue };
        let letters: Vec<u8> = group.iter().map(|it| it.letter).collect();
        let mut gap = first.gap.clone();
        if text.get(first.range.clone()).is_some_and(|it| it.starts_with(char::is_uppercase)) {
            gap.marks |= Marks::START;
        }
        let word = Word {
            letters: &letters,
            range: first.range.start..last.range.end,
            gap,
            may_be_several: false,
        };
        if letters.len() <= LONGEST_WORD && (has_spaces || knows(&letters)) {
            take(word);
        } else {
            part(word, knows, take);
        }
    }
}

/// Parts letters into known words, preferring long ones, and the stretches that are left between them.
fn part(word: Word<'_>, knows: &impl Fn(&[u8]) -> bool, take: &mut impl FnMut(Word<'_>)) {
    // For each end, the best score up to there and the length of the known word that ends it.
    let mut best = vec![(0, 0)];
    for end in 1..=word.letters.len() {
        let score_at = |start: usize| best.get(start).map_or(0, |(score, _)| *score);
        let known = (2..=end.min(LONGEST_WORD))
            .filter(|length| word.letters.get(end - length..end).is_some_and(knows))
            .map(|length| (score_at(end - length) + length * length, length));
        best.push(known.chain([(score_at(end - 1), 0)]).max().unwrap_or_default());
    }
    let (mut pieces, mut end) = (Vec::<(Range<usize>, bool)>::new(), word.letters.len());
    while let Some(&(_, length)) = best.get(end).filter(|_| end > 0) {
        let start = end - length.max(1);
        match pieces.last_mut() {
            Some((unknown, false)) if length == 0 => unknown.start = start,
            // An ending of a letter or two belongs to the word before it.
            Some((ending, is_known @ false)) if ending.len() <= 3 && length > 3 => {
                (ending.start, *is_known) = (start, true);
            }
            _ => pieces.push((start..end, length > 0)),
        }
        end = start;
    }
    let mut gap = word.gap;
    for (piece, _) in pieces.into_iter().rev() {
        let letters = word.letters.get(piece).unwrap_or_default();
        take(Word {
            letters,
            range: word.range.clone(),
            gap: std::mem::take(&mut gap),
            may_be_several: false,
        });
    }
}
