//! Words that are printed on top of each other.

use super::geometry::{Bands, share, share_in};
use super::scene::Pen;
use super::sight::Verdict;
use super::words::Drawn;
use crate::HiddenReason;

/// A word with this many others on it is lost, and there is no need to count further.
const DEEPEST_PILE: usize = 64;

/// Keeps one of each word that is printed twice, and finds those that others make illegible.
pub fn settle(words: &mut Vec<Drawn>) {
    // Any number of words fit beside the page or in a speck, and none of them touches what is seen.
    let is_apart = |word: &Drawn| {
        matches!(word.verdict, Verdict::Hidden(HiddenReason::OffPage | HiddenReason::TooSmall))
    };
    let bands = Bands::numbered(
        words
            .iter()
            .enumerate()
            .filter(|(_, word)| !is_apart(word))
            .map(|(index, word)| (index, word.ink)),
    );
    let verdicts: Vec<_> = (words.iter().enumerate())
        .map(|(index, word)| {
            if is_apart(word) {
                return Some(word.verdict);
            }
            // Only what crosses its middle can matter.
            let middle = word.ink.inflate(0.0, -0.45 * word.ink.height());
            let near = bands.near(middle).filter(|other| *other != index);
            let near = near.filter_map(|other| Some((words.get(other)?, other > index)));
            among(word, near.take(DEEPEST_PILE))
        })
        .collect();
    let mut verdicts = verdicts.into_iter();
    words.retain_mut(|word| verdicts.next().flatten().map(|found| word.verdict = found).is_some());
}

/// `None` for a mere copy. `near` says of each word whether it was painted later.
fn among<'w>(word: &Drawn, near: impl Iterator<Item = (&'w Drawn, bool)>) -> Option<Verdict> {
    let shows = |word: &Drawn| matches!(word.verdict, Verdict::Seen | Verdict::Doubt(_));
    let erases = |word: &Drawn| {
        word.pen == Pen::Fill && word.verdict == Verdict::Hidden(HiddenReason::LowContrast)
    };
    let (mut under, mut over, mut erased) = (0.0, 0.0, 0.0);
    let mut copies: Vec<&Drawn> = Vec::new();
    for (other, is_later) in near {
        let share = share_in(word.ink, other.ink);
        if is_later && erases(other) {
            erased += share;
        }
        if other.word.text == word.word.text && share.min(share_in(other.ink, word.ink)) > 0.6 {
            let wins =
                if shows(word) { shows(other) && is_later } else { shows(other) || is_later };
            if wins {
                return None;
            }
        } else if shows(other)
            && other.word.angle == word.word.angle
            && (0.5..2.0).contains(&(other.word.size / word.word.size))
            && !is_blank_to_fill(&other.word.text)
            && !copies.iter().any(|copy| {
                copy.word.text == other.word.text && share_in(copy.ink, other.ink) > 0.6
            })
        {
            copies.push(other);
            *(if is_later { &mut over } else { &mut under }) += share;
        }
    }
    // Signs are built by overprinting, as a slash on an equals sign is.
    let is_sign = word.glyphs.len() <= 2;
    Some(match word.verdict {
        Verdict::Layer if under + over > 0.5 => Verdict::Hidden(HiddenReason::NotDisplayed),
        Verdict::Seen | Verdict::Doubt(_) if under + over > 1.5 || over > 0.6 && !is_sign => {
            Verdict::Hidden(HiddenReason::Covered)
        }
        Verdict::Seen if erased > 0.5 => Verdict::Doubt(HiddenReason::Covered),
        verdict => verdict,
    })
}

/// A line of dots or underscores, which a form's answers are written on.
fn is_blank_to_fill(text: &str) -> bool {
    share(text.chars(), |sign| "_.-–—…".contains(sign)) > 0.5
}
